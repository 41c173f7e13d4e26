"""The front of every grammar core: from beats to positions, and the statuses that need no parse."""

from __future__ import annotations

from collections.abc import Sequence, Set

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.grammar.model import Alphabet
from pysim.wire.protocol import Kind, Status
from pysim.wire.requests import token_width
from rtl_gen.lib.classes import memberships
from rtl_gen.lib.streams import beat_layout
from rtl_gen.lib.words import delayed, joined

STATUS_SHAPE = range(max(Status) + 1)


class Intake(wiring.Component):
    """The hardware twin of `pysim.wire.requests.early_status`. It never stalls.

    `LATENCY` clocks after `take`, `taken` is high and `token` is the beat's. If the beat completes
    a position, `closed` is high too, and `classes` tells which of the token sets contain any of its
    alternatives; `first` and `last` place it in the sentence. At the last position, `status` is
    REJECT unless the result is `known` without parsing. Unless `alternatives`, a request that has
    any is a BAD_COMMAND. A set that holds the number after the alphabet's last matches every
    token, known or not.
    """

    LATENCY = 4

    def __init__(
        self,
        alphabet: Alphabet,
        classes: Sequence[Set[int]],
        max_len: int | None,
        accepts_empty: bool,
        *,
        alternatives: bool = True,
    ) -> None:
        self._token_kinds = (Kind.TOKEN, Kind.ALTERNATIVE) if alternatives else (Kind.TOKEN,)
        self._sets = [*classes, frozenset(range(alphabet.size))]
        self._unknown = alphabet.size
        self._max_len = max_len
        self._accepts_empty = accepts_empty
        super().__init__(
            {
                "beat": In(beat_layout(token_width(alphabet))),
                "take": In(1),
                "taken": Out(1),
                "token": Out(token_width(alphabet)),
                "closed": Out(1),
                "classes": Out(len(classes)),
                "first": Out(1),
                "last": Out(1),
                "status": Out(STATUS_SHAPE),
                "known": Out(1),
            }
        )

    @property
    def closes_position(self) -> Value:
        """Whether `beat`, if taken, completes a position."""
        if Kind.ALTERNATIVE not in self._token_kinds:
            return Const(1)
        return (self.beat.kind != Kind.ALTERNATIVE) | self.beat.last

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = self.beat

        # Clocks 1 and 2: decode the token.
        taken = delayed(m, self.take, "taken", 2, reset=True)
        closes = delayed(m, self.take & self.closes_position, "closes", 2, reset=True)
        last = delayed(m, beat.last, "last", 2)
        is_empty = delayed(m, beat.kind == Kind.EMPTY, "is_empty", 2)
        is_token = delayed(m, beat.kind.matches(*self._token_kinds), "is_token", 2)
        members = memberships(m, beat.data, [() if self._unknown in s else s for s in self._sets])
        members = [
            Const(1) if self._unknown in tokens else member
            for tokens, member in zip(self._sets, members, strict=True)
        ]
        hits = delayed(m, joined(members), "hits")

        # Clock 3: gather a position's alternatives, and count positions.
        position_open = Signal()
        packet_open = Signal()
        sentence_open = Signal()
        found = Signal(len(hits), reset_less=True)
        malformed = Signal(reset_less=True)
        with m.If(taken):
            lone_empty = is_empty & last & ~packet_open
            m.d.sync += [
                found.eq(Mux(position_open, found, 0) | Mux(is_token, hits, 0)),
                malformed.eq((malformed & packet_open) | ~(is_token | lone_empty)),
                position_open.eq(~closes),
                packet_open.eq(~last),
            ]
        with m.If(closes):
            m.d.sync += sentence_open.eq(~last)
        past_limit = delayed(m, self._is_full(m, closes), "past_limit")
        continued = delayed(m, sentence_open, "continued")
        closed = delayed(m, closes, "closed", reset=True)

        # Clock 4: remember what went wrong anywhere in the sentence.
        too_long = Signal(reset_less=True)
        unknown = Signal(reset_less=True)
        with m.If(closed):
            if self._max_len is not None:
                m.d.sync += too_long.eq((too_long & continued) | past_limit)
            if len(self._sets[-1]) < 1 << len(beat.data):
                m.d.sync += unknown.eq((unknown & continued) | ~found[-1])

        refused, was_empty = delayed(m, malformed, "refused"), delayed(m, is_empty, "was_empty", 2)
        with m.If(refused):
            m.d.comb += self.status.eq(Status.BAD_COMMAND)
        with m.Elif(was_empty):
            m.d.comb += self.status.eq(Status.ACCEPT if self._accepts_empty else Status.REJECT)
        with m.Elif(too_long):
            m.d.comb += self.status.eq(Status.TOO_LONG)
        with m.Elif(unknown):
            m.d.comb += self.status.eq(Status.UNKNOWN_TOKEN)
        m.d.comb += [
            self.known.eq(refused | was_empty | too_long | unknown),
            self.taken.eq(delayed(m, taken, "taken_out", 2, reset=True)),
            self.token.eq(delayed(m, beat.data, "token", self.LATENCY)),
            self.closed.eq(delayed(m, closed, "closed_out", reset=True)),
            self.classes.eq(delayed(m, found, "found_out")),
            self.first.eq(delayed(m, ~continued, "first_out")),
            self.last.eq(delayed(m, last, "last_out", 2)),
        ]
        return m

    def _is_full(self, m: Module, closes: Value) -> Value:
        """Whether the sentence has no room for the position that `closes`. The count may wrap."""
        if self._max_len is None:
            return Const(0)
        # Starting again is a flip-flop's own reset, so nothing lies behind the carry chain.
        room = Signal(range(-1, self._max_len), init=self._max_len - 1)
        with m.If(delayed(m, self.take & self.beat.last, "ends", 2, reset=True)):
            m.d.sync += room.eq(room.init)
        with m.Elif(closes):
            m.d.sync += room.eq(room - 1)
        return room[-1]
