"""`manifest.json`: what a bundle holds, and how to restore its design."""

from __future__ import annotations

import dataclasses
import importlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amaranth.lib import wiring

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike, read_text
from pysim.wire.bus import PLAIN, Bus
from rtl_gen.bundle.escape import check_module_name
from rtl_gen.design import Design
from rtl_gen.shell import shell_ports

FORMAT = "parsegate-bundle"
VERSION = 2
FILE_NAME = "manifest.json"
RESET_PORTS = {"high": "rst", "low": "rst_n"}
KINDS = {
    "fanty": "rtl_gen.arch.designs",
    "dynamic": "rtl_gen.arch.dynamic.design",
    "marcus": "rtl_gen.marcus.design",
    "mdn": "rtl_gen.mdn.design",
}
"""The module whose `restore` gives each kind's design. Kinds are stored, so they never change."""
_MAX_BYTES = 1 << 24


@dataclass(frozen=True)
class Manifest:
    name: str
    kind: str
    build_id: str
    """16 hex digits that change whenever the hardware, or the meaning of its numbers, does."""
    reset: str
    input_width: int
    output_width: int
    patience: int
    settings: dict[str, Any]
    files: list[str]
    sha256: dict[str, str] = dataclasses.field(default_factory=dict)
    """Each file's checksum as it was written. Format 1 has none."""
    flag_bits: int = 0
    """The width of `m_axis_tuser`, if it marks fields."""

    @property
    def sources(self) -> list[str]:
        """The Verilog files, top level first."""
        return [f"{self.name}.v", f"{self.name}_core.v"]

    @property
    def reset_port(self) -> str:
        return RESET_PORTS[self.reset]

    @property
    def bus(self) -> Bus:
        bus = Bus.of(self.settings) if self.kind == "fanty" else PLAIN
        return dataclasses.replace(bus, flag_bits=self.flag_bits)

    @property
    def ports(self) -> dict[str, wiring.Member]:
        """All but the clock and the reset."""
        return shell_ports(self.input_width, self.output_width, self.bus)

    def to_json(self) -> str:
        fields = {"format": FORMAT, "version": VERSION, **dataclasses.asdict(self)}
        return json.dumps(fields, indent=2) + "\n"


@dataclass(frozen=True)
class Bundle:
    """A bundle on disk. Opening one, and restoring its design, runs no code from it."""

    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: PathLike) -> Bundle:
        path = Path(folder) / FILE_NAME
        if not path.is_file():
            raise ParsegateError(f"not a bundle: it has no {FILE_NAME}", Location(str(folder)))
        try:
            manifest = _checked(json.loads(read_text(path, max_bytes=_MAX_BYTES)))
        except json.JSONDecodeError as error:
            location = Location(str(path), error.lineno, error.colno)
            raise ParsegateError(error.msg, location) from None
        except ParsegateError as error:
            raise ParsegateError(error.message, Location(str(path))) from None
        except (TypeError, ValueError, RecursionError) as error:
            raise ParsegateError(f"damaged manifest: {error}", Location(str(path))) from None
        return cls(Path(folder), manifest)

    def verilog(self) -> dict[str, str]:
        """The text of each Verilog file as it is now, by name."""
        return {
            name: read_text(self.folder / name, max_bytes=1 << 30) for name in self.manifest.sources
        }

    def design(self) -> Design:
        module = importlib.import_module(KINDS[self.manifest.kind])
        location = Location(str(self.folder / FILE_NAME))
        try:
            design: Design = module.restore(self.manifest.settings, self.folder)
        except ParsegateError as error:
            raise ParsegateError(error.message, error.location or location) from None
        except (KeyError, TypeError, ValueError) as error:
            raise ParsegateError(f"damaged settings: {error!r}", location) from None
        return design


def _checked(fields: Any) -> Manifest:
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise ParsegateError("not the manifest of a Parsegate bundle")
    version = fields.pop("version", None)
    if version not in range(1, VERSION + 1):
        raise ParsegateError(f"bundle format {version!r} is not known here; upgrade Parsegate")
    manifest = Manifest(**fields)
    check_module_name(manifest.name)
    numbers = (manifest.input_width, manifest.output_width, manifest.patience)
    valid = {
        "kind": manifest.kind in KINDS,
        "reset": manifest.reset in RESET_PORTS,
        "build_id": re.fullmatch("[0-9a-f]{16}", manifest.build_id),
        "widths or patience": all(type(number) is int and number > 0 for number in numbers),
        "settings": isinstance(manifest.settings, dict) and manifest.bus,
        "flag_bits": type(manifest.flag_bits) is int and manifest.flag_bits >= 0,
        "sha256": isinstance(manifest.sha256, dict),
        "files": all(re.fullmatch(r"\w[\w.-]*", name) for name in manifest.files),
    }
    for field, good in valid.items():
        if not good:
            raise ValueError(f"bad {field}")
    return manifest
