"""Responses that say more than a status: fields, the place of a rejection, and start rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pysim.automata.tagged import FLAG_BITS, FieldFlag
from pysim.grammar.captures import Field
from pysim.wire.protocol import STATUS_BITS, Response, Status, bus_width

POSITION_BITS = 32
FIELD_WORD = 0x80
"""In place of a status, plus the index of the field's path."""
MAX_CAPTURES = 32
START_SHIFT = STATUS_BITS
LENGTH_SHIFT = START_SHIFT + POSITION_BITS
_WRAP = 1 << POSITION_BITS
_PROVISIONAL = "Fields are provisional: drop them all unless the status is ACCEPT."


class Findings(NamedTuple):
    """All that a core finds out about a request."""

    status: Status
    flags: Sequence[int]
    """For each token and then for the end, `FLAG_BITS` for each path."""
    position: int
    """How many of the tokens begin some sentence."""
    matched: int
    """A bit for each start rule."""


def fields_in(flags: Iterable[int], paths: int) -> Iterator[Field]:
    """In the order in which they are confirmed."""
    starts, ends = [0] * paths, [0] * paths
    for position, packed in enumerate(flags):
        for index in range(paths if packed else 0):
            own = packed >> FLAG_BITS * index
            if own & FieldFlag.ENDED:
                ends[index] = position
            if own & FieldFlag.CONFIRMED:
                yield index, starts[index], ends[index] - starts[index]
            if own & FieldFlag.FIRST:
                starts[index] = position


def flags_for(fields: Iterable[Field], tokens: int) -> list[int]:
    """Those of fields that were never in doubt."""
    flags = [0] * (tokens + 1)
    for index, start, length in fields:
        shift = FLAG_BITS * index
        flags[start] |= FieldFlag.FIRST << shift
        flags[start + length] |= (FieldFlag.ENDED | FieldFlag.CONFIRMED) << shift
        for position in range(start, start + length):
            flags[position] |= FieldFlag.INSIDE << shift
    return flags


@dataclass(frozen=True)
class FieldWords:
    """A word for each field, and then one for the verdict."""

    paths: int
    locate: bool
    starts: int

    @property
    def matched_shift(self) -> int:
        return LENGTH_SHIFT if self.paths or self.locate else STATUS_BITS

    @property
    def width(self) -> int:
        return bus_width(self.matched_shift + max(self.starts, POSITION_BITS * bool(self.paths)))

    @property
    def constants(self) -> dict[str, int]:
        fields = {
            "FIELD_WORD": FIELD_WORD,
            "START_SHIFT": START_SHIFT,
            "LENGTH_SHIFT": LENGTH_SHIFT,
        }
        return {
            **(fields if self.paths else {}),
            **({"POSITION_SHIFT": START_SHIFT} if self.locate else {}),
            **({"MATCHED_SHIFT": self.matched_shift} if self.starts else {}),
        }

    @property
    def notes(self) -> list[str]:
        start, length = (f"{low + POSITION_BITS - 1}:{low}" for low in (START_SHIFT, LENGTH_SHIFT))
        fields = (
            f"Before it comes a word for each field, as soon as it is known: FIELD_WORD plus the "
            f"number of its capture in bits 7:0, its start in {start}, counted from 0, and its "
            f"length in {length}. {_PROVISIONAL}"
        )
        position = f"With REJECT, bits {start} of the last word count the tokens before the fault."
        matched = f"Bit {self.matched_shift} + n of the last word is set if start rule n matches."
        more = {fields: self.paths, position: self.locate, matched: self.starts}
        return ["The status is in the last word.", *filter(more.get, more)]

    @staticmethod
    def word_for(field: Field) -> int:
        index, start, length = field
        return FIELD_WORD | index | start % _WRAP << START_SHIFT | length % _WRAP << LENGTH_SHIFT

    def response(self, tokens: Sequence[int], found: Findings) -> Response:
        words = map(self.word_for, fields_in(found.flags, self.paths))
        position = found.position % _WRAP if self.locate else 0
        return [
            *words,
            found.status | position << START_SHIFT | found.matched << self.matched_shift,
        ]

    def fields(self, response: Response) -> list[Field]:
        return [
            (word % FIELD_WORD, self.position(word), word >> LENGTH_SHIFT) for word in response[:-1]
        ]

    def position(self, word: int) -> int:
        return (word >> START_SHIFT) % _WRAP


@dataclass(frozen=True)
class SidebandWords:
    """Each token, and then the status, below its flags. At the ports, the flags are TUSER."""

    paths: int
    token_width: int

    @property
    def width(self) -> int:
        return bus_width(self.token_width + FLAG_BITS * self.paths)

    @property
    def constants(self) -> dict[str, int]:
        return {"FLAG_BITS": FLAG_BITS} | {f"FLAG_{flag.name}": flag.value for flag in FieldFlag}

    @property
    def notes(self) -> list[str]:
        return [
            "The response has each token, and then a last word with the status. m_axis_tuser has "
            "FLAG_BITS for each capture, the first lowest; apply them in this order. ENDED: the "
            "candidate for a field ended before this word. CONFIRMED: the candidate, as it last "
            "ended, is a field. FIRST: a new candidate begins with this token. INSIDE: this token "
            f"is part of it, unless it is confirmed with an earlier end. {_PROVISIONAL}"
        ]

    def response(self, tokens: Sequence[int], found: Findings) -> Response:
        data = [*tokens[: len(found.flags) - 1], found.status]
        return [
            low | flags << self.token_width for low, flags in zip(data, found.flags, strict=True)
        ]

    def fields(self, response: Response) -> list[Field]:
        return list(fields_in((word >> self.token_width for word in response), self.paths))
