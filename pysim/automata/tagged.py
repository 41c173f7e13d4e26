"""An automaton whose live states also say where fields begin and end.

One pass keeps two registers for each captured path, the start and the end of one candidate. While
readings that do not hold the candidate are live, it waits. It is confirmed on the token after which
every live reading holds it, since it is then a field if the sentence is accepted at all.
"""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pysim.automata.pushdown import Ending, PushdownAutomaton
from pysim.errors import Diagnostic

FLAG_BITS = 4


class FieldFlag(enum.IntEnum):
    """What a token, or the end of the sentence, means for one path. Apply them in this order."""

    ENDED = 1  # the candidate ended before this token
    CONFIRMED = 2  # the candidate, as it last ended, is a field
    FIRST = 4  # a new candidate begins with this token
    INSIDE = 8  # this token is in the candidate, unless that is confirmed with an earlier end


class Tags(NamedTuple):
    """For one path: sets of states. The last three are live for one token, and lead nowhere."""

    first: int
    later: int
    waiting: int = 0
    """Copies of other states, for the readings that hold an ended candidate."""
    settles: int = 0
    """The candidate has ended and is confirmed at once."""
    ends: int = 0
    """It has ended, and must wait."""
    confirms: int = 0
    """It has waited, and is confirmed unless it has been already."""


@dataclass(frozen=True, eq=False)
class TaggedAutomaton:
    automaton: PushdownAutomaton
    tags: tuple[Tags, ...]
    starts: tuple[int, ...]
    """For each of several start rules, the states that read it."""
    readings: int
    """The states of which one is live as long as the tokens begin some sentence."""
    needs_storing: Diagnostic | None = None
    """Why one pass cannot decide. The tags are then only `first` and `later`, and every path of
    terms is a parse."""

    def endings_in(self, states: int) -> list[Ending]:
        return [ending for ending in self.automaton.endings if states >> ending.state & 1]

    def flags(self, live: int, pending: int) -> tuple[int, int]:
        """For the token that made these states live: the flags, lowest path first, and `pending`.

        That has a bit for each path whose candidate has ended but is not confirmed. It begins as 0.
        """
        flags = 0
        for index, tags in enumerate(self.tags):
            waits = pending >> index & 1
            confirmed = live & tags.settles or (waits and live & tags.confirms)
            found = [live & (tags.settles | tags.ends), confirmed]
            opens = live & tags.first and not live & tags.later
            flags |= _packed([*found, opens, live & (tags.first | tags.later)], index)
            still_waits = bool(waits or live & tags.ends) and not confirmed
            pending ^= (waits ^ still_waits) << index
        return flags, pending

    def final_flags(self, live: int, top: int, pending: int) -> int:
        """For the end of an accepted sentence that is not empty."""
        flags, may_end = 0, self.automaton.may_end
        for index, tags in enumerate(self.tags):
            ended = may_end(live & (tags.first | tags.later), top)
            waited = pending >> index & 1 and may_end(live & tags.waiting, top)
            flags |= _packed([ended, ended or waited, False, False], index)
        return flags


def _packed(truths: Sequence[object], index: int) -> int:
    flags = sum(flag for flag, true in zip(FieldFlag, truths, strict=True) if true)
    return flags << FLAG_BITS * index
