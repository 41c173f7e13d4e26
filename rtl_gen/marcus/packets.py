"""What both parsers' cores do with packets: pass tokens on, load weights, and send the result."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, ResetInserter, ShapeLike, Signal, Value
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from pysim.marcus.wire import MarcusWire
from pysim.wire.protocol import Kind, Status
from rtl_gen.lib.streams import Core
from rtl_gen.marcus.folded import load_layout


def token_feed(shape: ShapeLike) -> wiring.Signature:
    """`token` waits, with `offered`, until it is `taken`; `ended` says that no more will come."""
    return wiring.Signature(
        {"token": Out(shape), "offered": Out(1), "ended": Out(1), "taken": In(1)}
    )


class ParsingMachine(wiring.Component):
    """Parses one sentence after each reset.

    It has the ports of a `token_feed`. It writes its results with `store`, and at last holds
    `finished` with their `count`.
    """

    def __init__(self, wire: MarcusWire) -> None:
        super().__init__(
            {
                **token_feed(wire.token_bits).flip().members,
                "load": In(load_layout(wire.rows, (wire.lanes or 0) * wire.weight_bits)),
                "store": Out(1),
                "place": Out(range(wire.max_results)),
                "result": Out(wire.result_bits),
                "finished": Out(1),
                "status": Out(range(len(Status))),
                "count": Out(range(wire.max_results + 1)),
            }
        )

    def knows(self, token: Value) -> Value:
        """Whether the data of a beat is a valid token."""
        raise NotImplementedError


class ParserCore(Core):
    """Answers requests one at a time, as `pysim.marcus.wire` describes."""

    def __init__(self, wire: MarcusWire, machine: ParsingMachine) -> None:
        self.wire, self.machine = wire, machine
        super().__init__(wire.input_width, wire.output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        machine, beat = self.machine, self.i.payload
        restart = Signal()
        m.submodules.machine = ResetInserter(restart)(machine)

        begun, complete, is_command = Signal(), Signal(), Signal()
        malformed, too_long, unknown = Signal(), Signal(), Signal()
        tokens = Signal(range(self.wire.max_len + 1))
        arrives = self.i.valid & self.i.ready
        m.d.comb += self.i.ready.eq(~complete & ~machine.offered)
        m.d.comb += machine.ended.eq(complete & ~machine.offered & ~is_command)
        with m.If(machine.taken | machine.finished):
            m.d.sync += machine.offered.eq(0)
        with m.If(arrives):
            m.d.sync += [begun.eq(1), complete.eq(beat.last), machine.token.eq(beat.data)]
            with m.If(Mux(begun, is_command, beat.kind == Kind.COMMAND)):
                m.d.sync += [
                    is_command.eq(1),
                    malformed.eq(malformed | (beat.kind != Kind.COMMAND)),
                ]
            with m.Elif(beat.kind != Kind.TOKEN):
                m.d.sync += malformed.eq(malformed | (beat.kind != Kind.EMPTY))
            with m.Elif(tokens == self.wire.max_len):
                m.d.sync += too_long.eq(1)
            with m.Else():
                known = machine.knows(beat.data)
                m.d.sync += [tokens.eq(tokens + 1), machine.offered.eq(known)]
                m.d.sync += unknown.eq(unknown | ~known)

        loadable = self._collect_weights(m, arrives, begun)
        refusal = Signal(range(len(Status)))
        with m.If(malformed | (is_command & ~loadable)):
            m.d.comb += refusal.eq(Status.BAD_COMMAND)
        with m.Elif(is_command):
            m.d.comb += refusal.eq(Status.DONE)
        with m.Elif(too_long | unknown):
            m.d.comb += refusal.eq(Mux(too_long, Status.TOO_LONG, Status.UNKNOWN_TOKEN))
        self._respond(m, complete & (is_command | machine.finished), refusal, restart)
        with m.If(restart):
            m.d.sync += Cat(begun, complete, is_command, malformed, too_long, unknown, tokens).eq(0)
        return m

    def _collect_weights(self, m: Module, arrives: Value, begun: Value) -> Value:
        """Gather each packet as if it were a command. Returns whether it was a whole row."""
        wire, load, word = self.wire, self.machine.load, self.i.payload.data
        exists = Signal()
        count = Signal(range((wire.lanes or 0) + 2))
        if wire.lanes is not None:
            # The row's register spans the chip, so what moves it is itself registered.
            shifting, weight = Signal(), Signal(wire.weight_bits)
            m.d.sync += [shifting.eq(0), weight.eq(word)]
            with m.If(arrives & ~begun):
                m.d.sync += [load.row.eq(word), exists.eq(word < wire.rows), count.eq(0)]
            with m.Elif(arrives & (count <= wire.lanes)):
                m.d.sync += [shifting.eq(1), count.eq(count + 1)]
            row = Signal(len(load.weights), reset_less=True)
            with m.If(shifting):
                m.d.sync += row.eq(Cat(row[wire.weight_bits :], weight))
            m.d.comb += load.weights.eq(row)
        return exists & (count == (wire.lanes or 0))

    def _respond(self, m: Module, due: Value, refusal: Value, restart: Value) -> None:
        """Send the status and, unless there is a `refusal`, the machine's results."""
        machine, word = self.machine, self.o.payload
        m.submodules.results = results = memory.Memory(
            shape=self.wire.result_bits, depth=max(self.wire.max_results, 2), init=[]
        )
        read, write = results.read_port(), results.write_port()
        sent = Signal.like(machine.count)
        m.d.comb += [write.en.eq(machine.store), write.addr.eq(machine.place)]
        m.d.comb += [write.data.eq(machine.result), read.addr.eq(sent), read.en.eq(~machine.store)]
        m.d.sync += [machine.load.enable.eq(0), restart.eq(0)]
        with m.FSM():
            with m.State("parse"), m.If(due & ~restart):
                m.d.sync += word.data.eq(Mux(refusal, refusal, machine.status))
                m.d.sync += word.last.eq((refusal != 0) | (machine.count == 0))
                m.d.sync += machine.load.enable.eq(refusal == Status.DONE)
                m.next = "send"
            with m.State("send"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready & word.last):
                    m.d.sync += [sent.eq(0), restart.eq(1)]
                    m.next = "parse"
                with m.Elif(self.o.ready):
                    m.next = "read"
            with m.State("read"):
                m.d.sync += [word.data.eq(read.data), sent.eq(sent + 1)]
                m.d.sync += word.last.eq(sent + 1 == machine.count)
                m.next = "send"
