"""How long a request to a grammar core may be."""

import operator
from typing import Any

from pysim.errors import ParsegateError

MAX_LEN = 1024
"""The longest sentence for a network, or for any core whose size grows with the length."""
MAX_COUNTED_LEN = 65_535
"""The highest limit for a finite automaton, which only has to count."""
MAX_EDITS = 8
"""The most edits that a repair may take."""


def whole_number(name: str, value: Any) -> int:
    """A Python integer, from any kind, such as NumPy's."""
    try:
        return value if isinstance(value, int) else operator.index(value)
    except TypeError:
        raise ParsegateError(f"{name} takes a whole number, not {value!r}") from None


def checked_limit(max_len: int | None) -> int | None:
    """A limit that a user gave for a sentence's length, if any."""
    if max_len is not None and (max_len := whole_number("max_len", max_len)) < 1:
        raise ParsegateError(f"the length limit must be at least 1, not {max_len:,}")
    return max_len


def check_edits(limit: int) -> None:
    if type(limit) is not int or not 0 <= limit <= MAX_EDITS:
        raise ParsegateError(f"--repair takes 0 to {MAX_EDITS}, not {limit}")


def check_max_len(max_len: int, highest: int = MAX_LEN) -> None:
    if not 1 <= max_len <= highest:
        raise ParsegateError(f"the length limit must be from 1 to {highest:,}, not {max_len:,}")


def span_limit(max_len: int | None) -> int | None:
    """The limit that a core's logic is built for; None if it must serve for any length."""
    return max_len if max_len is not None and max_len <= MAX_LEN else None
