"""The cores that send what a finder finds: as a word for each field, or beside the tokens."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring

from pysim.wire.fields import (
    FIELD_WORD,
    START_SHIFT,
    FieldWords,
    SidebandWords,
)
from rtl_gen.arch.pushdown.finder import Finder
from rtl_gen.lib.result_queue import ResultQueue
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import any_of, delayed, lowest_bit, selected

TO_QUEUE = 2
"""The most clocks from a finder's token until the last entry that it causes is pushed."""


class _FinderCore(Core):
    def __init__(self, finder: Finder, output_width: int) -> None:
        self._finder = finder
        super().__init__(len(finder.o.token), output_width)

    def queued(self, m: Module, push: Value, entry: Value) -> ResultQueue:
        """Add the finder, and a queue that has room for whatever is still on its way."""
        m.submodules.finder = finder = self._finder
        wiring.connect(m, wiring.flipped(self.i), finder.i)
        m.submodules.queue = queue = ResultQueue(len(entry), 0, finder.latency + TO_QUEUE)
        m.d.comb += [
            queue.push.eq(delayed(m, push, "push", reset=True)),
            queue.reserve.eq(queue.push),
            queue.entry.eq(delayed(m, entry, "entry")),
        ]
        return queue

    def closing(self, m: Module) -> tuple[Value, data.View[data.StructLayout]]:
        """High a clock after a last token, and what the finder gave with that."""
        finder = self._finder
        last = data.View(finder.o.shape(), delayed(m, Value.cast(finder.o), "last"))
        return delayed(m, finder.valid & finder.o.last, "closing", reset=True), last


class SidebandCore(_FinderCore):
    """A word for each token, and one for the verdict: n + 1 clocks for n tokens.

    Each token leaves 5 clocks after the finder gives it.
    """

    def __init__(self, finder: Finder, words: SidebandWords) -> None:
        super().__init__(finder, words.width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        found, (closing, last) = self._finder.o, self.closing(m)
        verdict = Signal(len(found.token))
        m.d.comb += verdict.eq(last.status)
        entry = Mux(closing, Cat(1, verdict, last.final), Cat(0, found.token, found.flags))
        queue = self.queued(m, closing | self._finder.valid, entry)
        just_ended = delayed(m, self.i.valid & self.i.ready & self.i.payload.last, "just_ended")
        m.d.comb += [
            self._finder.room.eq(queue.room & ~just_ended),
            Cat(self.o.payload.last, self.o.payload.data).eq(queue.o.payload),
            self.o.valid.eq(queue.o.valid),
            queue.o.ready.eq(self.o.ready),
        ]
        return m


class FieldCore(_FinderCore):
    """A token a clock, with no gap between sentences, and at most a word a clock.

    Only tokens that change a register or give a word are queued. The end of a sentence takes the
    place of the next one's first token, which can only set a start to 0. Only a path that `waits`
    has a register for its end.

    With no field before it, the status leaves `finder.latency` + 9 clocks after TLAST.
    """

    def __init__(
        self, finder: Finder, words: FieldWords, position_bits: int, waits: Sequence[bool]
    ) -> None:
        super().__init__(finder, words.width)
        self._words = words
        self._waits = waits
        self._position_bits = position_bits

    def elaborate(self, platform: object) -> Module:
        m = Module()
        finder, (closing, last) = self._finder, self.closing(m)
        position = Signal(self._position_bits)
        begun = Signal()
        with m.If(finder.valid):
            m.d.sync += begun.eq(~finder.o.last)
        with m.If(closing):
            m.d.sync += position.eq(finder.valid & finder.o.counts)
        with m.Elif(finder.valid & finder.o.counts):
            m.d.sync += position.eq(position + 1)

        paths = self._words.paths
        masks = dict.fromkeys(("ended", "confirmed", "first"), paths)
        verdict = {"closes": 1, "status": len(last.status), "matched": len(last.matched)}
        entry = Signal(data.StructLayout(masks | verdict | {"position": len(position)}))
        for name in masks:
            now, final = (Cat(each[name] for each in part) for part in (finder.o.flags, last.final))
            m.d.comb += entry[name].eq(Mux(closing, final, now))
        m.d.comb += [
            entry.closes.eq(closing),
            entry.status.eq(last.status),
            entry.matched.eq(last.matched),
            entry.position.eq(position),
        ]
        eventful = Cat(each[name] for each in finder.o.flags for name in masks).any()
        queue = self.queued(m, closing | (finder.valid & begun & eventful), Value.cast(entry))
        m.d.comb += finder.room.eq(queue.room)
        self._send(m, queue, data.View(entry.shape(), queue.o.payload))
        return m

    def _send(
        self, m: Module, queue: ResultQueue, next_entry: data.View[data.StructLayout]
    ) -> None:
        """Three stages: choose an entry's next word, read its registers, and subtract."""
        words, advance = self._words, self.o.ready | ~self.o.valid
        entry = Signal.like(next_entry, reset_less=True)
        # A bit for each word of the entry, the verdict highest: this clock's, and the later ones.
        chosen, later = Signal(words.paths + 1), Signal(words.paths + 1)
        fresh, none_later = Signal(), Signal(init=1)
        arriving = Mux(queue.o.valid, Cat(next_entry.confirmed, next_entry.closes), 0)
        owed = Mux(none_later, arriving, later)
        finishes, rest = advance & none_later, owed & ~lowest_bit(owed)
        m.d.comb += queue.o.ready.eq(finishes)
        with m.If(advance):
            m.d.sync += [chosen.eq(lowest_bit(owed)), later.eq(rest), none_later.eq(~rest.any())]
        with m.If(finishes):
            m.d.sync += [entry.eq(next_entry), fresh.eq(queue.o.valid)]

        starts = [Mux(chosen[-1] & words.locate, entry.position, 0)]
        end = entry.position
        for n, waits in enumerate(self._waits):
            start = Signal.like(entry.position, name=f"start{n}")
            with m.If(finishes & fresh & entry.closes):
                m.d.sync += start.eq(0)
            with m.Elif(finishes & fresh & entry.first[n]):
                m.d.sync += start.eq(entry.position)
            starts.append(Mux(chosen[n], start, 0))
            if waits:
                earlier = Signal.like(entry.position, name=f"end{n}", reset_less=True)
                with m.If(fresh & entry.ended[n]):
                    m.d.sync += earlier.eq(entry.position)
                end = Mux(chosen[n] & ~entry.ended[n], earlier, end)

        def staged(value: Value, name: str, *, reset: bool = False) -> Signal:
            register = Signal(len(value), name=name, reset_less=not reset)
            with m.If(advance):
                m.d.sync += register.eq(value)
            return register

        index = selected(chosen, [*(FIELD_WORD | n for n in range(words.paths)), 0])
        kind = staged(Mux(chosen[-1], entry.status, index), "kind")
        is_verdict, start = staged(chosen[-1], "is_verdict"), staged(any_of(starts), "start")
        length = (staged(end, "end") - start)[: len(start)] if words.paths else 0
        upper = Mux(is_verdict, staged(entry.matched, "matched"), length)
        word = kind | start.shift_left(START_SHIFT) | upper.shift_left(words.matched_shift)
        m.d.comb += [
            self.o.payload.data.eq(staged(word, "word")),
            self.o.payload.last.eq(staged(is_verdict, "ends_response")),
            self.o.valid.eq(
                staged(staged(chosen.any(), "has_word", reset=True), "valid", reset=True)
            ),
        ]
