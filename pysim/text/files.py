"""Reading users' files, and writing files whole or not at all."""

from __future__ import annotations

import io
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

from pysim.errors import Location, ParsegateError
from pysim.text.decoding import decode

PathLike = str | os.PathLike[str]

_GZIP_MAGIC = b"\x1f\x8b"
_IS_INPUT = "this file is also an input, and would be lost; name a new file"

_Identity = tuple[int, ...]
_inputs: ContextVar[set[_Identity] | None] = ContextVar("inputs", default=None)


def _identity(status: os.stat_result) -> _Identity:
    """The same by any name or link, until the file is changed."""
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this, no file that has been read is replaced.

    A command's arguments do not name all its inputs: there are imports, and standard input.
    """
    outer = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(outer)


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    if any(same_file(path, each) for each in inputs):
        raise ParsegateError(_IS_INPUT, Location(str(path)))


def same_file(first: PathLike, second: PathLike) -> bool:
    """Whether two names lead to one ordinary file, which need not exist yet."""
    try:
        return Path(first).samefile(second) and Path(first).is_file()
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def input_name(path: PathLike | None) -> str:
    """What messages call an input. None and `-` stand for standard input."""
    return "<stdin>" if _is_standard_input(path) else str(path)


def _is_standard_input(path: PathLike | None) -> bool:
    return path is None or path == "-"


@contextmanager
def open_input(path: PathLike | None, *, raw: bool = False) -> Iterator[io.BufferedIOBase]:
    """A file's bytes or standard input's, with gzip unpacked. Errors in reading name the file.

    `raw` data may begin like gzip by chance, so it is unpacked only if its name ends in `.gz`.
    """
    name = input_name(path)
    try:
        with ExitStack() as stack:
            file: Any
            if not _is_standard_input(path):
                file = stack.enter_context(Path(name).open("rb"))
            elif sys.stdin is None:
                raise ParsegateError("standard input is closed")
            else:
                file = sys.stdin.buffer
            with suppress(OSError):  # a stand-in for standard input may have no descriptor
                _note_input(file.fileno())
            may_be_packed = hasattr(file, "peek") and (not raw or name.endswith(".gz"))
            if may_be_packed and file.peek(2).startswith(_GZIP_MAGIC):
                import gzip

                file = stack.enter_context(gzip.GzipFile(fileobj=file))
            yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"cannot read: {error}"
        raise ParsegateError(cause, Location(name)) from None


def _note_input(descriptor: int) -> None:
    inputs, status = _inputs.get(), os.fstat(descriptor)
    if inputs is not None and stat.S_ISREG(status.st_mode):
        inputs.add(_identity(status))


def read_bytes(path: PathLike | None, *, max_bytes: int) -> bytes:
    """The content of a file that holds at most `max_bytes` once unpacked."""
    with open_input(path) as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise ParsegateError(
            f"larger than the limit of {max_bytes:,} bytes", Location(input_name(path))
        )
    return data


def read_text(path: PathLike | None, *, max_bytes: int, encoding: str | None = None) -> str:
    """The text of a file of at most `max_bytes`."""
    return decode(read_bytes(path, max_bytes=max_bytes), input_name(path), encoding)


@contextmanager
def open_whole(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write piece by piece, which replaces the old one only if all goes well."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as device:  # such as /dev/null, which must not be replaced
                yield device
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:50]}.{os.getpid()}.tmp")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
            if target.exists() and _identity(target.stat()) in (_inputs.get() or ()):
                raise ParsegateError(_IS_INPUT, Location(str(path)))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ParsegateError(f"cannot write: {error.strerror}", Location(str(path))) from None


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one."""
    with open_whole(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
