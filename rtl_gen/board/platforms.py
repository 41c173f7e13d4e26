"""Finding the Amaranth platform that `--board` names."""

from __future__ import annotations

import importlib
import re
import runpy
from typing import Any, NamedTuple

from amaranth.build import Platform

from pysim.errors import Location, ParsegateError, import_extra
from rtl_gen.flow.boards import BOARDS, BoardType

_FAMILIES = {"IceStorm": "ice40", "Trellis": "ecp5", "Apicula": "gowin"}

BoardLike = str | type[Platform]
"""A name in `BOARDS`, `module:Class`, `file.py:Class`, or a platform class."""


class Board(NamedTuple):
    name: str
    platform: Any
    family: str
    known: BoardType | None
    model: BoardType | None
    """The known board of which this is a variant or a subclass, and whose wiring it has."""


def find_board(board: BoardLike) -> Board:
    known = BOARDS.get(board) if isinstance(board, str) else None
    if known:
        import_extra("amaranth_boards", "fpga")
    cls = _load(known.platform if known else board) if isinstance(board, str) else board
    if not (isinstance(cls, type) and issubclass(cls, Platform)):
        raise ParsegateError(f"{board} is not an Amaranth platform class")
    try:
        platform = cls()
    except (TypeError, ValueError, AssertionError) as error:
        raise ParsegateError(f"cannot make a {cls.__name__}: {error}") from None

    family = _FAMILIES.get(getattr(platform, "toolchain", ""))
    if family is None or (family == "ecp5" and platform.family != "ecp5"):
        raise ParsegateError(f"{cls.__name__} is not an iCE40, ECP5 or Gowin board")
    oscillator = platform.resources.get((platform.default_clk, 0))
    if oscillator is None or oscillator.clock is None:
        raise ParsegateError(f"{cls.__name__} needs a default_clk that names a pin with a Clock")
    if ("uart", 0) not in platform.resources:
        raise ParsegateError(f"{cls.__name__} has no UART; add a UARTResource(0, ...) to it")
    name = str(board) if known else re.sub(r"\W", "_", cls.__name__, flags=re.ASCII)
    modules = {base.__module__ for base in cls.__mro__}
    models = (each for each in BOARDS.values() if each.platform.partition(":")[0] in modules)
    return Board(name, platform, family, known, next(models, None))


def _load(name: str) -> object:
    source, _, class_name = name.rpartition(":")
    if not source:
        raise ParsegateError(
            f"no board {name!r}; choose from {', '.join(BOARDS)}, or name an Amaranth platform "
            "as module:Class or file.py:Class"
        )
    try:
        if source.endswith(".py"):
            names = runpy.run_path(source)
        else:
            names = vars(importlib.import_module(source))
    except Exception as error:  # The user's own code may fail in any way.
        cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise ParsegateError(cause, Location(source)) from None
    if class_name not in names:
        raise ParsegateError(f"defines no {class_name!r}", Location(source))
    return names[class_name]
