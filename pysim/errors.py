"""Problems that users can mend, each with the place where it arose."""

from __future__ import annotations

import importlib
from collections.abc import Collection
from types import ModuleType
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a user's file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class Diagnostic(NamedTuple):
    """A warning: the input is usable, but probably not what its author meant."""

    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: warning: {self.message}"


class ParsegateError(Exception):
    """Bad input, a request past a limit, or a missing tool. The command exits with 2."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class NeedsOtherCoreError(ParsegateError):
    """One architecture cannot serve this grammar with these options, though another may."""


def check_choice(what: str, name: str, choices: Collection[str]) -> None:
    if name not in choices:
        raise ParsegateError(f"no {what} {name!r}; choose from {', '.join(choices)}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install the extra that provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ParsegateError(
            f"{error.name} is not installed; in Parsegate's source folder, "
            f'run: pip install ".[{extra}]"'
        ) from None
