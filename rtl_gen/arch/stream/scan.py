"""`--scan`: the stream core with every position as a start, reporting each match as it ends."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence

from amaranth import Cat, Const, Module, Mux, Signal, Value

from pysim.arch.stream.column import Unit
from pysim.engine import Recogniser, longest_matches
from pysim.grammar.model import Grammar, Sentence
from pysim.wire.matches import END_BITS, LENGTH_BITS, match_word
from pysim.wire.protocol import STATUS_BITS, Request, Response, Status
from pysim.wire.requests import sentence_in
from rtl_gen.arch.stream.design import StreamDesign
from rtl_gen.lib.estimate import Estimate, queue_estimate, registers
from rtl_gen.lib.result_queue import ResultQueue
from rtl_gen.lib.streams import Core, SkidBuffer
from rtl_gen.lib.words import delayed

_COUNTER_PIECE = 8


def longest_at_each_end(grammar: Grammar, positions: Sentence, max_len: int) -> dict[int, int]:
    stream = [[t for t in tokens if t < grammar.alphabet.size] for tokens in positions]
    if all(len(tokens) == 1 for tokens in stream):
        return dict(longest_matches(grammar, (t for (t,) in stream), max_len))
    accepts = Recogniser(grammar).accepts
    return {
        end: length
        for end in range(1, len(stream) + 1)
        for length in range(1, min(end, max_len) + 1)
        if all(part := stream[end - length : end]) and accepts(part)
    }


class ScanDesign(StreamDesign):
    output_width = STATUS_BITS + LENGTH_BITS + END_BITS
    response_notes: Sequence[str] = (
        "A request is a stream, which need never end. One word leaves for each position where "
        "a match ends, as soon as it is found: ACCEPT in bits 7:0, the length of the longest "
        "match in bits 23:8, and the count of tokens, modulo 2**40, in bits 63:24. The token with "
        "TLAST always gives a word, with REJECT and length 0 if no match ends there. No match "
        "spans two requests. An unknown token matches nothing.",
    )

    def outputs(self) -> list[Unit]:
        return self.column.matches

    def golden(self) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            stream = sentence_in(request)
            found = longest_at_each_end(self.grammar, stream, self.max_len)
            found.setdefault(len(stream), 0)
            return [match_word(end, length) for end, length in found.items()]

        return respond

    def test_requests(self, count: int, seed: int) -> list[Request]:
        """Sentences and near misses, some of them run together into longer streams."""
        rng = random.Random(seed)
        requests = super().test_requests(count, seed)
        return [
            [
                beat
                for part in requests[max(index - rng.randrange(3), 0) : index + 1]
                for beat in part
            ]
            for index in range(len(requests))
        ]

    @property
    def output_bits(self) -> int:
        return 1 + self.max_len.bit_length() + END_BITS

    def _results_estimate(self, family: str) -> Estimate:
        length_bits = self.max_len.bit_length()
        longest = Estimate(lut=len(self.plan.outputs) * length_bits // 2, ff=0)
        carried = registers(len(self.plan.stages) * (length_bits + 2), family)
        counter = Estimate(lut=2 * END_BITS, ff=2 * END_BITS + 2 * length_bits)
        return longest + carried + counter + queue_estimate(length_bits + 1, self.latency, family)

    def lane(self) -> Core:
        return ScanCore(self)


class ScanCore(Core):
    """One token a clock. Under back-pressure it stops taking tokens, and loses no match.

    A match leaves `StreamDesign.latency` + 5 clocks after its last token.
    """

    def __init__(self, design: ScanDesign) -> None:
        self._design = design
        self._length_bits = design.max_len.bit_length()
        super().__init__(design.input_width, design.output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        design = self._design
        m.submodules.column = column = design.pipeline()
        intake = column.intake

        # Outputs lie in rising stages, so the last match that a token passes is the longest.
        longest = self._first_choice()
        reached = 0
        for unit, wire, match in zip(
            design.outputs(), design.plan.outputs, column.outputs, strict=True
        ):
            longest = delayed(m, longest, "longest", wire.stage - reached)
            longest, reached = self._better(longest, unit, match), wire.stage
        last = delayed(m, intake.last, "last", len(column.occupied))
        entry = delayed(m, Cat(last, longest), "entry")

        # Every position is queued, so that only one counter is needed, behind the queue.
        m.submodules.positions = positions = ResultQueue(len(entry), design.latency)
        m.submodules.buffer = buffer = SkidBuffer(len(entry) + 1)
        queued = positions.o.payload
        m.d.comb += [
            self.i.ready.eq(positions.room),
            intake.beat.eq(self.i.payload),
            intake.take.eq(self.i.valid & positions.room),
            positions.reserve.eq(intake.take & intake.closes_position),
            positions.push.eq(delayed(m, column.occupied[-1], "push", reset=True)),
            positions.entry.eq(entry),
            positions.o.ready.eq(buffer.i.ready),
            buffer.i.valid.eq(positions.o.valid),
            buffer.i.payload.eq(Cat(queued[1 : 1 + self._length_bits].any(), queued)),
        ]

        matched, ends, best = buffer.o.payload[0], buffer.o.payload[1], buffer.o.payload[2:]
        end = _counter(m, step=buffer.o.valid & self.o.ready, restart=ends)
        status, above = self._fields(matched, best)
        word, length_end = self.o.payload.data, STATUS_BITS + LENGTH_BITS
        m.d.comb += [
            buffer.o.ready.eq(self.o.ready),
            self.o.valid.eq(buffer.o.valid & (matched | ends)),
            self.o.payload.last.eq(ends),
            word[:STATUS_BITS].eq(status),
            word[STATUS_BITS:length_end].eq(best[: self._length_bits]),
            word[length_end:].eq(Cat(end, above)),
        ]
        return m

    def _first_choice(self) -> Value:
        """What a token carries until it passes a match. The length is its low end."""
        return Const(0, self._length_bits)

    def _better(self, best: Value, unit: Unit, match: Value) -> Value:
        return Mux(match, unit.length, best)

    def _fields(self, matched: Value, best: Value) -> tuple[Value, Value]:
        """The status, and what lies above the end."""
        return Mux(matched, Status.ACCEPT, Status.REJECT), Cat()


def _counter(m: Module, step: Value, restart: Value) -> Value:
    """Counts from 1. The carry out of the low piece is worked out ahead, to keep paths short."""
    low = Signal(_COUNTER_PIECE, init=1)
    high = Signal(END_BITS - _COUNTER_PIECE)
    following = Signal.like(high, reset_less=True)
    wraps = Signal()
    half = len(high) // 2
    carries = Signal(reset_less=True)
    m.d.sync += [
        carries.eq(high[:half].all()),
        following.eq(Cat((high[:half] + 1)[:half], high[half:] + carries)),
    ]
    with m.If(step & restart):
        m.d.sync += [low.eq(1), high.eq(0), wraps.eq(0)]
    with m.Elif(step):
        m.d.sync += [low.eq(low + 1), wraps.eq(low == (1 << _COUNTER_PIECE) - 2)]
        with m.If(wraps):
            m.d.sync += high.eq(following)
    return Cat(low, high)
