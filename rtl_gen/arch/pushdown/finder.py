"""From beats to what each token means for the fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.automata.pushdown import Ending
from pysim.automata.tagged import TaggedAutomaton
from pysim.graphs import set_bits
from pysim.wire.protocol import Status
from rtl_gen.arch.pushdown.cell import PushdownCell
from rtl_gen.arch.pushdown.core import feed
from rtl_gen.lib.intake import STATUS_SHAPE, Intake
from rtl_gen.lib.streams import beat_layout
from rtl_gen.lib.words import delayed

FLAGS = data.StructLayout({"ended": 1, "confirmed": 1, "first": 1, "inside": 1})
"""`pysim.automata.tagged.FieldFlag`."""

Watch = tuple[str, int]
"""What the cell looks for, and for which path, start rule or state."""


def watches_for(tagged: TaggedAutomaton, *, locate: bool) -> dict[Watch, list[Ending]]:
    def any_of(states: int) -> list[Ending]:
        return list(map(Ending, set_bits(states)))

    watches = {("accepted", 0): list(tagged.automaton.endings)}
    watches |= {("viable", 0): any_of(tagged.readings)} if locate else {}
    watches |= {("matched", n): tagged.endings_in(each) for n, each in enumerate(tagged.starts)}
    for index, tags in enumerate(tagged.tags):
        if tagged.needs_storing:
            watches |= {("live", state): [Ending(state)] for state in set_bits(tags.first)}
            watches |= {("final", s): tagged.endings_in(1 << s) for s, _ in watches["accepted", 0]}
        else:
            named = tags._asdict().items()
            watches |= {(name, index): any_of(each) for name, each in named if name != "waiting"}
            watches["ends_inside", index] = tagged.endings_in(tags.first | tags.later)
            watches["ends_waiting", index] = tagged.endings_in(tags.waiting)
    return watches


class FinderParts(NamedTuple):
    tagged: TaggedAutomaton
    watches: Sequence[Watch]
    cell: PushdownCell
    intake: Intake
    matched_if_empty: int


class Observed(NamedTuple):
    """What the cell says about one token."""

    valid: Value
    token: Value
    seen: dict[Watch, Value]
    """All low once the sentence has an early status, or has overflowed."""
    counts: Value
    status: Value
    matched: Value


class Finder(wiring.Component):
    """Gives each token of a request on `o`, with its flags, while `valid`.

    `counts` says that the token adds to the position. With `last`, the rest is valid too: `final`
    has the flags of the sentence's end. A token may follow `latency` clocks after `room`.
    """

    latency: int

    def __init__(self, parts: FinderParts) -> None:
        self._parts = parts
        width, flags = len(parts.cell.token), data.ArrayLayout(FLAGS, len(parts.tagged.tags))
        each = {"token": width, "counts": 1, "flags": flags, "last": 1}
        ending = {"final": flags, "status": STATUS_SHAPE, "matched": len(parts.tagged.starts)}
        ports = {"i": In(stream.Signature(beat_layout(width))), "room": In(1), "valid": Out(1)}
        super().__init__(ports | {"o": Out(data.StructLayout(each | ending))})

    def observe(self, m: Module) -> Observed:
        """Run the cell on each beat that is taken."""
        tagged, watches, cell, intake, matched_if_empty = self._parts
        take = self.i.valid & self.i.ready
        status, failed = feed(m, cell, intake, self.i.payload, take)
        seen = {watch: bit & ~failed for watch, bit in zip(watches, cell.seen, strict=True)}
        matched = Cat(seen["matched", n] for n in range(len(tagged.starts)))
        return Observed(
            valid=delayed(m, take, "taken", cell.latency, reset=True),
            token=delayed(m, cell.token, "token", cell.latency),
            seen=seen,
            counts=seen.get(("viable", 0), ~failed),
            status=status,
            matched=Mux(failed & (status == Status.ACCEPT), matched_if_empty, matched),
        )


class OnePassFinder(Finder):
    """A token a clock. It is `TaggedAutomaton.flags` and `final_flags` as logic."""

    def __init__(self, parts: FinderParts) -> None:
        super().__init__(parts)
        self.latency = parts.cell.latency + 1

    def elaborate(self, platform: object) -> Module:
        m = Module()
        valid, token, seen, counts, status, matched = self.observe(m)
        found = Signal.like(self.o)
        m.d.comb += [
            self.i.ready.eq(self.room),
            found.token.eq(token),
            found.counts.eq(counts),
            found.last.eq(self._parts.cell.done),
            found.status.eq(status),
            found.matched.eq(matched),
            self.valid.eq(delayed(m, valid, "found_valid", reset=True)),
            self.o.eq(delayed(m, Value.cast(found), "found")),
        ]
        for n, (flags, final) in enumerate(zip(found.flags, found.final, strict=True)):
            pending = Signal(name=f"pending{n}", reset_less=True)
            confirmed = seen["settles", n] | (pending & seen["confirms", n])
            still_pending = (pending | seen["ends", n]) & ~confirmed
            with m.If(valid):
                m.d.sync += pending.eq(still_pending)
            m.d.comb += [
                flags.ended.eq(seen["settles", n] | seen["ends", n]),
                flags.confirmed.eq(confirmed),
                flags.first.eq(seen["first", n] & ~seen["later", n]),
                flags.inside.eq(seen["first", n] | seen["later", n]),
                final.ended.eq(seen["ends_inside", n]),
                final.confirmed.eq(
                    seen["ends_inside", n] | still_pending & seen["ends_waiting", n]
                ),
            ]
        return m
