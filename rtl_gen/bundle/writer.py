"""Writing a design out as a bundle."""

from __future__ import annotations

import tempfile
from pathlib import Path

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike
from rtl_gen.bundle import documents
from rtl_gen.bundle.edits import edited_files, with_checksums
from rtl_gen.bundle.escape import check_module_name
from rtl_gen.bundle.identity import build_id
from rtl_gen.bundle.manifest import FILE_NAME, RESET_PORTS, Bundle, Manifest
from rtl_gen.bundle.vectors import STORED_CASES, bench_source, golden_vectors
from rtl_gen.design import Design
from rtl_gen.export import to_verilog


def write_bundle(
    design: Design, folder: PathLike, *, name: str, reset: str = "high", force: bool = False
) -> Bundle:
    """Write a bundle. The same design always gives the same bytes.

    It replaces an earlier one, but only with `force` if any of that one's files has been edited.
    """
    check_module_name(name)
    if reset not in RESET_PORTS:
        raise ParsegateError(f"reset is active 'high' or 'low', not {reset!r}")
    if not force:
        _check_unedited(Path(folder))
    core = to_verilog(design.shell(), f"{name}_core").encode()
    files = {f"{name}_core.v": core, **design.files()}
    manifest = Manifest(
        name=name,
        kind=design.kind,
        build_id=build_id(design, core),
        reset=reset,
        input_width=design.data_widths[0],
        output_width=design.data_widths[1],
        patience=design.patience,
        settings=design.settings(),
        files=[],
        flag_bits=design.bus.flag_bits,
    )
    texts = {
        **documents.all_texts(manifest, design.datasheet()),
        "bench.py": bench_source(),
        "vectors.json": golden_vectors(design, STORED_CASES, seed=0),
    }
    if states := design.states():
        texts["states.md"] = documents.state_list(states, design.equations())
    if clashes := texts.keys() & files.keys():
        raise ParsegateError(f"the name {name!r} is taken by the bundle's {min(clashes)}")
    files |= {file: text.encode() for file, text in texts.items()}
    manifest = with_checksums(manifest, files)
    _install(Path(folder), files | {FILE_NAME: manifest.to_json().encode()})
    return Bundle(Path(folder), manifest)


def _check_unedited(folder: Path) -> None:
    try:
        edited = edited_files(Bundle.open(folder)) if (folder / FILE_NAME).exists() else []
    except OSError as error:
        location = Location(str(error.filename))
        raise ParsegateError(f"cannot read: {error.strerror}", location) from None
    if edited:
        cause = f"this would lose edits to {', '.join(edited)}"
        raise ParsegateError(
            f"{cause}; choose another folder, or give --force", Location(str(folder))
        )


def _install(folder: Path, files: dict[str, bytes]) -> None:
    """Move finished files into place, touching none that an earlier bundle did not write."""
    earlier = set()
    if (folder / FILE_NAME).exists():
        earlier = {FILE_NAME, *Bundle.open(folder).manifest.files}
    for name in sorted(files.keys() - earlier):
        if (folder / name).exists():
            raise ParsegateError(
                "already exists and is not part of a bundle; choose another folder",
                Location(str(folder / name)),
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
            for name, content in files.items():
                Path(draft, name).write_bytes(content)
            for name in files:
                Path(draft, name).replace(folder / name)
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise ParsegateError(f"cannot write: {error.strerror}", Location(str(folder))) from None
