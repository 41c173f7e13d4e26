"""Reading the TOML files that users edit, with errors that name the entry at fault."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike, read_text

VERSION = 1
MAX_BYTES = 32 << 20
Table = dict[str, Any]


def read_toml(path: PathLike) -> Table:
    """The file's table, with its kana composed, as those of sentences are."""
    try:
        text = read_text(path, max_bytes=MAX_BYTES, encoding="utf-8")
        return tomllib.loads(unicodedata.normalize("NFC", text))
    except RecursionError:
        raise ParsegateError("nested too deeply", Location(str(path))) from None
    except tomllib.TOMLDecodeError as error:
        cause, _, at = str(error).partition(" (at ")
        numbers = [int(number) for number in re.findall(r"\d+", at)]
        raise ParsegateError(cause, Location(str(path), *numbers)) from None


@contextmanager
def entry(name: str, file: str) -> Iterator[None]:
    """Report a `ValueError` as a fault in the entry `name` of `file`."""
    try:
        yield
    except ValueError as error:
        raise ParsegateError(f"{name}: {error}", Location(file)) from None


def checked(table: object, required: Collection[str], **types: type | tuple[type, ...]) -> Table:
    """`table`, if it has the `required` keys, and only keys of `types` with values of that type."""
    if not isinstance(table, dict):
        raise ValueError(f"expected a table, not {table!r}")
    for key in required:
        if key not in table:
            raise ValueError(f"{key} is missing")
    for key, value in table.items():
        if not isinstance(value, types[one_of(key, types, "key")]):
            raise ValueError(f"{key} cannot be {value!r}")
    if table.get("version", VERSION) != VERSION:
        raise ValueError(f"version {table['version']} is unknown; this Parsegate reads {VERSION}")
    return table


def one_of(value: object, choices: Collection[str], what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")
    return value


def words(value: object) -> list[str]:
    """Words given as a list, or as one string with spaces between them."""
    if isinstance(value, str):
        return value.split()
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return value
    raise ValueError(f"expected words, not {value!r}")
