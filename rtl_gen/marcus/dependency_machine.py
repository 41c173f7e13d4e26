"""The arc-hybrid parser in hardware: the twin of `pysim.marcus.dependency.transitions`."""

from __future__ import annotations

from amaranth import C, Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from pysim.marcus.dependency.classifier import INPUTS
from pysim.marcus.dependency.transitions import FAR, PLACES, SIDE_FIELDS, STACK_PLACES, UNKNOWN
from pysim.marcus.dependency.vocabulary import Feature
from pysim.marcus.dependency.wire import DependencyWire
from pysim.wire.protocol import Status
from rtl_gen.marcus.arrays import array_register
from rtl_gen.marcus.features import FeatureTerms
from rtl_gen.marcus.folded import FoldedNetwork
from rtl_gen.marcus.packets import ParsingMachine
from rtl_gen.marcus.stack import Stack
from rtl_gen.marcus.tagger import Tagger, token_layout

# When a word takes a new dependent, these fields of that side take the values of the others.
_INHERITS = {"2_tag": "_tag", "2_label": "_label", "3_label": "2_label"}


class DependencyMachine(ParsingMachine):
    """Each node carries all that the features ask about its dependents, so a step reads no memory
    but the weights. A node's `position` counts from 1, and is 0 for no word."""

    def __init__(self, wire: DependencyWire) -> None:
        super().__init__(wire)
        self.wire, self.model = wire, wire.model
        kept = {"word", "tag"} | {
            f.field for f in self.model.parser.features if f.field != "distance"
        }
        for side in ("left", "right"):
            for field, source in reversed(_INHERITS.items()):
                kept |= {side + source} if side + field in kept else set()
        sizes = {name: self.model.vocabulary.size(name.rpartition("_")[2]) for name in sorted(kept)}
        self.node = data.StructLayout(
            {"position": range(wire.max_len + 1)} | {name: range(n) for name, n in sizes.items()}
        )
        # The buffer ends at the last place that a feature looks at.
        places = max(STACK_PLACES, *(PLACES.index(f.place) for f in self.model.parser.features)) + 1
        self.stack = Stack(self.node, STACK_PLACES, wire.max_len)
        self.buffer = array_register(self.node, places - STACK_PLACES, "buffer", reset=True)
        self.fields = token_layout(wire)
        self.tagger = Tagger(wire) if self.model.tagger else None
        self.feed = self.tagger.o if self.tagger else self

    def knows(self, token: Value) -> Value:
        fields, size = self.fields(token[: self.fields.size]), self.model.vocabulary.size
        known = Cat(fields[f"{name}_number"] < size(name) for name in self.wire.token_fields)
        return known.all() & (token[self.fields.size :] == 0)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        model, buffer, feed = self.model, self.buffer, self.feed
        m.submodules.stack = stack = self.stack
        terms = FeatureTerms(model.parser)
        sums = model.network.sum_range(INPUTS, model.parser.terms)
        m.submodules.network = network = FoldedNetwork(model.network, terms, self.wire.lanes, sums)
        for value, feature in zip(terms.values, model.parser.features, strict=True):
            m.d.comb += value.eq(self._observe(feature))

        top, second, front = stack.top[0], stack.top[1], buffer[0]
        has_top, has_second, has_front = (node.position != 0 for node in (top, second, front))
        can = has_front, has_top & has_front, has_second
        m.d.comb += network.allowed.eq(Cat(can[kind] for kind in model.vocabulary.kinds.tolist()))
        m.d.comb += self.status.eq(Status.ACCEPT)
        self._connect(m, network)

        # Decisions are registered, since each steers hundreds of flip-flops.
        shift, left, right = Signal(), Signal(), Signal()
        move = Signal.like(network.choice)
        m.d.sync += Cat(shift, left, right, network.start, self.store).eq(0)
        fed = feed.offered | feed.ended
        with m.FSM():
            with m.State("look"):
                drained = feed.ended & ~Cat(node.position for node in buffer).any()
                with m.If(drained & ~has_second):
                    m.d.sync += [self.store.eq(has_top), self.place.eq(top.position - 1)]
                    m.d.sync += self.result.eq(Cat(C(0, len(top.position) + len(move)), top.tag))
                    m.next = "finished"
                with m.Elif(has_top):
                    m.d.sync += network.start.eq(1)
                    m.next = "think"
                with m.Elif(fed):
                    m.d.sync += shift.eq(1)
                    m.next = "move"
            with m.State("think"), m.If(network.done):
                leftward = network.choice <= model.vocabulary.left_moves
                m.d.sync += [move.eq(network.choice), shift.eq(fed & (network.choice == 0))]
                m.d.sync += [left.eq(leftward & (network.choice != 0)), right.eq(~leftward)]
                with m.If(fed | (network.choice != 0)):
                    m.next = "move"
                with m.Else():
                    m.next = "starved"
            with m.State("starved"), m.If(fed):
                m.d.sync += shift.eq(1)
                m.next = "move"
            with m.State("move"):
                m.next = "look"
            with m.State("finished"):
                m.d.comb += self.finished.eq(1)

        m.d.comb += stack.value.eq(Mux(shift, front, self._adopting(m, second, "right", move)))
        m.d.comb += [stack.push.eq(shift & has_front), stack.pop.eq(left | right)]
        m.d.comb += stack.write.eq(shift | right)
        with m.If(shift):
            self._shift(m)
        with m.If(left):
            m.d.sync += front.eq(self._adopting(m, front, "left", move))
        with m.If(left | right):
            m.d.sync += [self.store.eq(1), self.place.eq(top.position - 1)]
            m.d.sync += self.result.eq(
                Cat(Mux(left, front.position, second.position), move, top.tag)
            )
        return m

    def _connect(self, m: Module, network: FoldedNetwork) -> None:
        """Tokens pass through any tagger, whose rows of weights follow the parser's."""
        load, rows = self.load, len(network.image)
        m.d.comb += [network.load.row.eq(load.row), network.load.weights.eq(load.weights)]
        m.d.comb += network.load.enable.eq(load.enable & (load.row < rows))
        if tagger := self.tagger:
            m.submodules.tagger = tagger
            m.d.comb += [tagger.load.row.eq(load.row - rows), tagger.load.weights.eq(load.weights)]
            m.d.comb += tagger.load.enable.eq(load.enable & (load.row >= rows))
            m.d.comb += [tagger.i.token.eq(self.token), tagger.i.offered.eq(self.offered)]
            m.d.comb += [tagger.i.ended.eq(self.ended), self.taken.eq(tagger.i.taken)]

    def _observe(self, feature: Feature) -> Value:
        nodes = dict(zip(PLACES, [*self.stack.top, *self.buffer], strict=False))
        node = nodes[feature.place]
        if feature.field == "distance":
            following = nodes["b0" if feature.place == "s0" else "s0"].position
            gap = (following - node.position)[: len(following)]
            value = Mux((node.position != 0) & (following != 0), Mux(gap > FAR, FAR, gap), 0)
        else:
            value = node[feature.field]
        if feature.size == self.model.vocabulary.size(feature.table):
            return value
        return Mux(value < feature.size, value, UNKNOWN)

    def _adopting(self, m: Module, head: data.View, side: str, move: Value) -> data.View:
        """What `head` becomes when the top of the stack is attached to it on `side`."""
        dependent = self.stack.top[0]
        fresh = {"_word": dependent.word, "_tag": dependent.tag, "_label": move}
        result = Signal(self.node, name=f"{side}_head")
        m.d.comb += result.eq(head)
        for field in SIDE_FIELDS:
            if side + field in self.node.members:
                value = fresh[field] if field in fresh else head[side + _INHERITS[field]]
                m.d.comb += result[side + field].eq(value)
        return result

    def _shift(self, m: Module) -> None:
        cells, last = self.buffer.as_value(), self.buffer[-1]
        m.d.sync += cells.eq(cells.shift_right(self.node.size))
        token = self.fields(self.feed.token)
        m.d.comb += self.feed.taken.eq(self.feed.offered)
        with m.If(self.feed.offered):
            m.d.sync += [self.count.eq(self.count + 1), last.position.eq(self.count + 1)]
            m.d.sync += [last.word.eq(token.word_number), last.tag.eq(token.tag_number)]
