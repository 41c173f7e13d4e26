"""The golden model of spare rules on a chip, and the commands that a host sends them.

A template holds one production, and drives a match unit at every position at once, so a chip needs
no global learning phase. It learns the same rules as `LearningNetwork`, in the same order.
"""

from __future__ import annotations

import enum
from collections.abc import Sequence

from pysim.arch.dynamic.circuit import Circuit, Match, strip_at, strips_of
from pysim.arch.dynamic.gaps import ParseInputs, Roles
from pysim.arch.dynamic.learning import divisions_of
from pysim.arch.dynamic.ranking import Division, Production, Ranking
from pysim.arch.dynamic.recruiting import lessons
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.units import Network
from pysim.grammar.model import Sentence
from pysim.wire.protocol import Beat, Kind, Request, Status

COMMAND_BEATS = 4
NO_SYMBOL = 255
"""In place of the second symbol of a rule that has one. Symbols' numbers are below this."""
IN_USE, FRESH = 1, 2
"""Flags in a template's word: it holds a rule, and this very request put it there."""


class Command(enum.IntEnum):
    READ = 0
    WRITE = 1  # the left side, and two symbols
    CLEAR = 2  # a template's number
    CLEAR_ALL = 3
    LEARN = 4  # 0 stops the core from recruiting by itself, and 1 lets it again


def command(code: Command, *operands: int) -> list[Beat]:
    fields = [code, *operands, *[0] * (COMMAND_BEATS - 1 - len(operands))]
    return [Beat(int(field), Kind.COMMAND) for field in fields]


def write_command(production: Production) -> list[Beat]:
    lhs, rhs = production
    return command(Command.WRITE, lhs, *(*rhs, NO_SYMBOL)[:2])


def is_command(request: Request) -> bool:
    return len(request) == COMMAND_BEATS and all(beat.kind == Kind.COMMAND for beat in request)


def production_of(lhs: int, left: int, right: int) -> Production:
    return lhs, (left,) if right == NO_SYMBOL else (left, right)


def production_in(word: int) -> Production | None:
    flags, *symbols = word.to_bytes(4, "little")
    return production_of(*symbols) if flags & IN_USE else None


def spare_rows(network: Network, count: int) -> dict[tuple[int, Division], int]:
    """The first unit of each template's match units for each division, after the network's own."""
    rows, first = {}, network.size
    for template in range(count):
        for length in range(1, network.max_len + 1):
            splits: list[Division] = [(split, length - split) for split in range(1, length)]
            for division in splits or [(1,)]:
                rows[template, division] = first
                first += network.max_len - length + 1
    return rows


class Templates:
    """A network with `count` spare rules, from reset."""

    def __init__(self, network: Network, roles: Roles, dynamics: Dynamics, count: int) -> None:
        self.network = network
        self._roles = roles
        self._dynamics = dynamics
        self._rows = spare_rows(network, count)
        self._written = strips_of(network)
        self.size = max(self._rows.values(), default=network.size - 1) + 1
        self.productions: list[Production | None] = [None] * count
        self._fresh: set[int] = set()
        self._learning = bool(count)
        self._wired: tuple[list[Production | None], Circuit] | None = None

    def circuit_for(self, productions: Sequence[Production | None]) -> Circuit:
        if self._wired is None or self._wired[0] != productions:
            self._wired = list(productions), self._wire(productions)
        return self._wired[1]

    def _wire(self, productions: Sequence[Production | None]) -> Circuit:
        network = self.network
        ranking = Ranking(network.grammar, self._dynamics)
        strips = self._written.copy()
        for template, production in enumerate(productions):
            if production:
                ranking.append(rule := self._roles.rule(production))
                for division in divisions_of(network, rule.rhs):
                    first, width = self._rows[template, division], network.max_len - sum(division)
                    strips.append(strip_at(network, first, width + 1, Match(rule, 0, division)))
        return Circuit.wire(self.size, strips, ranking)

    def words(self) -> list[int]:
        """A word for each template: flags in the low byte, then its three symbols. Free is 0."""
        words = [0] * len(self.productions)
        for template, production in enumerate(self.productions):
            if production:
                flags = IN_USE | FRESH * (template in self._fresh)
                symbols = [beat.data for beat in write_command(production)[1:]]
                words[template] = int.from_bytes(bytes([flags, *symbols]), "little")
        return words

    def parse(self, sentence: Sentence) -> tuple[Status, Settling]:
        """The status is OVERFLOW for a near miss that had more to teach than there was room for."""
        self._fresh.clear()
        settling = Settling.of(self.network, self.circuit_for(self.productions), sentence).settle()
        status = settling.status
        if status is Status.NEAR_MISS and self._learning:
            for production in lessons(ParseInputs(self.network, self._roles, settling)):
                status = status if self._store(production) else Status.OVERFLOW
        return status, settling

    def obey(self, request: Request) -> Status:
        self._fresh.clear()
        code, first, left, right = (beat.data for beat in request)
        count = len(self.productions)
        if code == Command.WRITE and self._roles.allow(rule := production_of(first, left, right)):
            return Status.DONE if self._store(rule) else Status.OVERFLOW
        if code == Command.CLEAR and first < count:
            self.productions[first] = None
        elif code == Command.CLEAR_ALL:
            self.productions = [None] * count
        elif code == Command.LEARN and first <= 1:
            self._learning = bool(first)
        elif code != Command.READ:
            return Status.BAD_COMMAND
        return Status.DONE

    def _store(self, production: Production) -> bool:
        """Put a rule in the first free template, unless one holds it. False if none is free."""
        if production not in self.productions and None in self.productions:
            self._fresh.add(template := self.productions.index(None))
            self.productions[template] = production
        return production in self.productions
