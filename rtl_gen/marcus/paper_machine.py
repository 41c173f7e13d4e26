"""Marcus's machine in hardware: the twin of `pysim.marcus.paper.machine`."""

from __future__ import annotations

from itertools import accumulate

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, memory

from pysim.marcus.paper.machine import BUFFER_CELLS, FIRE, ROOT, ROOT_TRAITS
from pysim.marcus.paper.model import FLOOR, INPUTS, PaperModel
from pysim.marcus.paper.rules import END, WINDOW, Op
from pysim.marcus.paper.sight import OFF, ON, UNSURE
from pysim.marcus.paper.wire import PaperWire
from pysim.wire.protocol import Status
from rtl_gen.marcus.arrays import array_register
from rtl_gen.marcus.folded import FoldedNetwork
from rtl_gen.marcus.packets import ParsingMachine
from rtl_gen.marcus.parallel import ParallelNetwork
from rtl_gen.marcus.stack import Stack
from rtl_gen.marcus.terms import TermScanner


def parallel_network(model: PaperModel) -> ParallelNetwork:
    of_stack, features = len(model.sight.stack_names), len(model.grammar.inputs)
    return ParallelNetwork(model.network, [(OFF, ON)] * of_stack + [(OFF, UNSURE, ON)] * features)


class PaperMachine(ParsingMachine):
    """A step is one run of the network, then two or three clocks for each of the rule's actions.

    A node on the stack keeps only what is `seen` by the network: its traits, or else its packets.
    """

    def __init__(self, wire: PaperWire) -> None:
        super().__init__(wire)
        self.wire, self.grammar = wire, wire.model.grammar
        self.sight = wire.model.sight
        features, seen = len(self.grammar.features), len(self.sight.stack_names)
        self.item = data.StructLayout(
            {"node": wire.node_bits, "sure": features, "unsure": features}
        )
        frame = data.StructLayout({"item": self.item, "seen": seen})
        self.stack = Stack(frame, 1, wire.limits.stack_depth)
        self.buffer = array_register(self.item, BUFFER_CELLS, "buffer")
        self.filled = Signal(range(BUFFER_CELLS + 1))
        self.last_node = Signal(wire.node_bits, init=ROOT)
        self.action_layout = data.StructLayout(
            {"op": range(len(Op)), "name": 8, "bits": features, "seen": seen, "last": 1}
        )

    def knows(self, token: Value) -> Value:
        return token[self.wire.token_bits :] == 0

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.stack = stack = self.stack
        network = self._network(m)
        rules = self.grammar.rules
        program = [
            {"op": int(action.op), "name": action.name, "last": index == len(rule.actions)}
            | dict(zip(("bits", "seen"), self.sight.operands(action), strict=True))
            for rule in rules
            for index, action in enumerate(rule.actions, 1)
        ]
        entries = Array([0, *accumulate(len(rule.actions) for rule in rules[:-1])])
        m.submodules.actions = actions = memory.Memory(
            shape=self.action_layout, depth=max(len(program), 2), init=program
        )
        reader = actions.read_port()
        action, acting = reader.data, Signal()
        choice, weak = Signal.like(network.choice), Signal()
        illegal, overflows = Signal(), Signal()
        full = self.count == self.wire.limits.records
        m.d.comb += [self.place.eq(self.count), stack.value.eq(stack.top[0])]
        with m.If(self.store):
            m.d.sync += self.count.eq(self.count + 1)

        with m.FSM():
            with m.State("begin"):
                m.d.comb += [stack.push.eq(1), stack.write.eq(1), stack.value.item.node.eq(ROOT)]
                seen = self.sight.stack_bits(self.grammar.start_packets, ROOT_TRAITS)
                m.d.comb += stack.value.seen.eq(seen)
                m.next = "fill"
            with m.State("fill"):
                with m.If(self.filled < WINDOW):
                    self._fill(m)
                with m.Elif(acting):
                    m.next = "check"
                with m.Else():
                    m.d.comb += network.start.eq(1)
                    m.next = "think"
            with m.State("think"), m.If(network.done):
                m.d.sync += [choice.eq(network.choice), weak.eq(network.score < FLOOR)]
                m.next = "fire"
            with m.State("fire"):
                with m.If(weak | full):
                    m.d.sync += self.status.eq(Mux(weak, Status.REJECT, Status.OVERFLOW))
                    m.next = "finished"
                with m.Else():
                    self._record(m, FIRE, choice)
                    m.d.sync += [reader.addr.eq(entries[choice]), acting.eq(1)]
                    m.next = "fill"
            with m.State("check"):
                m.d.sync += illegal.eq(self._illegal(action.op))
                m.d.sync += overflows.eq(self._overflows(action.op, full))
                m.next = "act"
            with m.State("act"):
                with m.If(illegal | overflows | (action.op == Op.STOP)):
                    halt = Mux(overflows, Status.OVERFLOW, Status.ACCEPT)
                    m.d.sync += self.status.eq(Mux(illegal, Status.REJECT, halt))
                    m.next = "finished"
                with m.Else():
                    self._act(m, action)
                    m.d.sync += [
                        reader.addr.eq(reader.addr + ~action.last),
                        acting.eq(~action.last),
                    ]
                    m.next = "fill"
            with m.State("finished"):
                m.d.comb += self.finished.eq(1)
        return m

    def _network(self, m: Module) -> FoldedNetwork | ParallelNetwork:
        """The network, with the top node and the buffer's features as its inputs."""
        model, lanes = self.wire.model, self.wire.lanes
        inputs = [Mux(bit, ON, OFF) for bit in self.stack.top[0].seen]
        for place, bit in self.grammar.inputs:
            item = self.buffer[place]
            inputs.append(Mux(item.sure[bit], ON, item.unsure[bit]))
        if lanes is None:
            m.submodules.network = parallel = parallel_network(model)
            m.d.comb += parallel.vector.eq(Cat(inputs))
            return parallel
        scanner = TermScanner(len(inputs), INPUTS.bits)
        sums = model.network.sum_range(INPUTS, len(inputs))
        m.submodules.network = folded = FoldedNetwork(model.network, scanner, lanes, sums)
        m.d.comb += [
            scanner.vector.eq(Cat(inputs)),
            folded.allowed.eq(-1),
            folded.load.eq(self.load),
        ]
        return folded

    def _fill(self, m: Module) -> None:
        position = Signal(range(self.wire.max_len + 1))
        word = Cat(Const(1), position, Const(0, self.wire.node_bits))[: self.wire.node_bits]
        nothing = self.item.const({"sure": END})
        with m.If(self.offered | self.ended):
            m.d.comb += self.taken.eq(self.offered)
            m.d.sync += [self.filled.eq(self.filled + 1), position.eq(position + self.offered)]
            for cell in range(WINDOW):
                with m.If(self.filled == cell):
                    m.d.sync += self.buffer[cell].eq(
                        Mux(self.offered, Cat(word, self.token), nothing)
                    )

    def _illegal(self, op: Value) -> Value:
        has_first, has_second = (self.buffer[cell].node != 0 for cell in (0, 1))
        at_root, word_on_top = self.stack.count == 1, self.stack.top[0].item.node[0]
        return Cat(
            op.matches(Op.HOLD, Op.MARK) & ~has_first,
            op.matches(Op.SWITCH) & ~has_second,
            op.matches(Op.DROP) & at_root,
            op.matches(Op.ATTACH, Op.LABEL) & word_on_top,
            op.matches(Op.STOP) & (~at_root | has_first),
        ).any()

    def _overflows(self, op: Value, records_full: Value) -> Value:
        attaches = op.matches(Op.ATTACH) & (self.buffer[0].node != 0)
        return Cat(
            op.matches(Op.CREATE, Op.HOLD) & (self.stack.count == self.stack.depth),
            op.matches(Op.INSERT, Op.DROP) & (self.filled == BUFFER_CELLS),
            (op.matches(Op.CREATE, Op.INSERT, Op.LABEL) | attaches) & records_full,
        ).any()

    def _act(self, m: Module, action: data.View) -> None:
        stack, op = self.stack, action.op
        top, first = stack.top[0], self.buffer[0]
        cells, size = self.buffer.as_value(), self.item.size
        made = Signal(self.item)
        m.d.comb += [made.node.eq(self.last_node + 2), made.sure.eq(action.bits)]
        attaches = op.matches(Op.ATTACH) & (first.node != 0)

        with m.If(op.matches(Op.CREATE, Op.INSERT)):
            m.d.sync += self.last_node.eq(made.node)
            self._record(m, op, action.name, made.node)
        with m.If(op.matches(Op.LABEL) | attaches):
            self._record(m, op, action.name, top.item.node, Mux(attaches, first.node, 0))

        with m.If(op.matches(Op.CREATE, Op.HOLD)):
            m.d.comb += [stack.push.eq(1), stack.write.eq(1), stack.value.seen.eq(action.seen)]
            m.d.comb += stack.value.item.eq(Mux(op == Op.HOLD, first, made))
        if self.sight.traits is None:
            with m.If(op.matches(Op.ACTIVATE)):
                m.d.comb += [stack.write.eq(1), stack.value.seen.eq(action.seen)]
        else:
            with m.If(op.matches(Op.LABEL) | attaches):
                m.d.comb += [stack.write.eq(1), stack.value.seen.eq(top.seen | action.seen)]
        m.d.comb += stack.pop.eq(op == Op.DROP)

        with m.If(op.matches(Op.INSERT, Op.DROP)):
            m.d.sync += cells.eq(Cat(Mux(op == Op.DROP, top.item, made), cells))
            m.d.sync += self.filled.eq(self.filled + 1)
        with m.If(op.matches(Op.HOLD) | attaches):
            m.d.sync += [cells[:-size].eq(cells[size:]), self.filled.eq(self.filled - 1)]
        with m.If(op.matches(Op.SWITCH)):
            m.d.sync += [first.eq(self.buffer[1]), self.buffer[1].eq(first)]
        with m.If(op.matches(Op.MARK)):
            m.d.sync += first.sure.eq(first.sure | action.bits)

    def _record(
        self, m: Module, op: Value | int, name: Value, node: Value | int = 0, child: Value | int = 0
    ) -> None:
        record = data.View(data.StructLayout(self.wire.result_fields), self.result)
        m.d.comb += [self.store.eq(1), record.op.eq(op), record.name.eq(name)]
        m.d.comb += [record.node.eq(node), record.child.eq(child)]
