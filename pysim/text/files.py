"""Reading users' files, and writing files whole or not at all."""

from __future__ import annotations

import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pysim.errors import Location, ParsegateError
from pysim.text.decoding import decode

PathLike = str | os.PathLike[str]

_GZIP_MAGIC = b"\x1f\x8b"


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
            may_be_packed = hasattr(file, "peek") and (not raw or name.endswith(".gz"))
            if may_be_packed and file.peek(2).startswith(_GZIP_MAGIC):
                import gzip

                file = stack.enter_context(gzip.GzipFile(fileobj=file))
            yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"cannot read: {error}"
        raise ParsegateError(cause, Location(name)) from None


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
