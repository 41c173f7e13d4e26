"""The file that holds a trained model: JSON settings and named arrays, and never any code.

It is a safetensors file. One tensor, `parsegate.json`, holds the kind of model, the version of that
kind's layout, the settings and a checksum. The same model always gives the same bytes.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from pysim.errors import Location, ParsegateError
from pysim.fixed import Range
from pysim.text.files import PathLike, write_whole

MAX_BYTES = 256 << 20
_HEADER = "parsegate.json"
_T = TypeVar("_T")


@dataclass(frozen=True)
class ModelFile:
    kind: str
    version: int
    settings: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    source: str = "<model>"

    def to_bytes(self) -> bytes:
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        header = {
            "kind": self.kind,
            "version": self.version,
            "settings": self.settings,
            "crc32": _checksum(self.settings, arrays),
        }
        arrays[_HEADER] = np.frombuffer(_canonical(header), np.uint8)
        return safetensors.numpy.save(arrays)

    def write(self, path: PathLike) -> None:
        write_whole(path, self.to_bytes())

    def damaged(self, cause: str) -> ParsegateError:
        return ParsegateError(f"damaged model: {cause}", Location(self.source))

    def setting(self, name: str, kind: type[_T]) -> _T:
        value = self.settings.get(name)
        if type(value) is not kind:
            raise self.damaged(f"the setting {name!r} is missing or is no {kind.__name__}")
        return value

    def integer(self, name: str, limits: Range) -> int:
        value = self.setting(name, int)
        if not limits.low <= value <= limits.high:
            raise self.damaged(f"the setting {name!r} is outside {limits.low}..{limits.high}")
        return value

    def strings(self, name: str) -> list[str]:
        values = self.setting(name, list)
        if not all(isinstance(value, str) for value in values):
            raise self.damaged(f"the setting {name!r} is no list of strings")
        return values

    def array(
        self, name: str, shape: Sequence[int | None], limits: Range | None = None
    ) -> NDArray[Any]:
        """Integers within `limits`, or without them finite reals. None in `shape` is any size."""
        array = self.arrays.get(name)
        if array is None or array.dtype.kind not in ("iu" if limits else "f"):
            raise self.damaged(f"the array {name!r} is missing or has the wrong type")
        sizes = zip(shape, array.shape, strict=False)
        if array.ndim != len(shape) or any(want not in (None, size) for want, size in sizes):
            raise self.damaged(f"the array {name!r} has the wrong shape, {array.shape}")
        if not (limits.holds(array) if limits else np.isfinite(array).all()):
            raise self.damaged(f"the array {name!r} has a value out of range")
        return array

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Turns errors from taking nested settings apart into a report of a damaged model."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise self.damaged(f"bad settings ({error})") from None


def read_model(path: PathLike, versions: Mapping[str, int]) -> ModelFile:
    """Read a model whose kind is a key of `versions`, which gives its newest version."""
    try:
        with Path(path).open("rb") as file:
            too_large = Path(path).stat().st_size > MAX_BYTES
            data = b"" if too_large else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ParsegateError(str(error.strerror), Location(str(path))) from None
    if too_large or len(data) > MAX_BYTES:
        raise ParsegateError(f"larger than the limit of {MAX_BYTES:,} bytes", Location(str(path)))
    return model_from_bytes(data, versions, str(path))


def model_from_bytes(
    data: bytes, versions: Mapping[str, int], source: str = "<model>"
) -> ModelFile:
    place = Location(source)
    try:
        arrays = safetensors.numpy.load(data)
        header = json.loads(arrays.pop(_HEADER).tobytes())
        kind, version, settings = str(header["kind"]), header["version"], dict(header["settings"])
        intact = header["crc32"] == _checksum(settings, arrays)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        raise ParsegateError("not a Parsegate model file, or cut short", place) from None
    if kind not in versions:
        wanted = " or ".join(map(repr, versions))
        raise ParsegateError(f"this is a {kind!r} model, but a {wanted} model is needed", place)
    if type(version) is not int or not 1 <= version <= versions[kind]:
        raise ParsegateError(
            f"the model's format is version {version!r}, but this Parsegate reads up to "
            f"version {versions[kind]}; use the release that made it, or a later one",
            place,
        )
    model = ModelFile(kind, version, settings, arrays, source)
    if not intact:
        raise model.damaged("its checksum is wrong")
    return model


def _canonical(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def _checksum(settings: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> int:
    checksum = zlib.crc32(_canonical(settings))
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].tobytes(), checksum)
    return checksum
