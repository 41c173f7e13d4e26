"""The network with competing match units: the twin of `pysim.arch.dynamic.settling`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from amaranth import Cat, Const, Elaboratable, Module, Mux, Signal, Value

from pysim.arch.dynamic.settings import MARKER_DELAY
from pysim.arch.network.units import Row
from rtl_gen.arch.dynamic.contest import Contest
from rtl_gen.arch.dynamic.layout import Key, Layout, MatchWord, UnitRow
from rtl_gen.arch.dynamic.levels import PRIMED, Levels, claim
from rtl_gen.arch.dynamic.spare import Weights
from rtl_gen.lib.words import any_of, delayed, joined

# Bit n of `calm` is set from n + 3 clocks after the last change, and acts one clock later.
_MARKER_BIT = MARKER_DELAY - 4
_SETTLED_BIT = MARKER_DELAY  # late enough to be cleared if the end marker turns the root on


class Units(Elaboratable):
    """One step of the paper a clock, from reset. `settled` rises some clocks after the last change.

    `stimulus` has the input to each terminal row and to the end markers, and is steady from a clock
    before the first step. `expected` has each terminal and nonterminal row's top-down input.
    """

    def __init__(
        self, layout: Layout, stimulus: Mapping[Row, Value], templates: Sequence[Weights] = ()
    ) -> None:
        self.layout = layout
        self.templates = templates
        self._stimulus = stimulus
        self.settled = Signal()
        self.expected = {
            key: Signal(word.width, name=f"{word.name}_expected")
            for key, word in layout.symbols.items()
        }
        self._siblings = [Signal(len(templates), reset_less=True) for _ in templates]
        self._within = Signal(layout.network.max_len)
        self._from_above: dict[Key, list[Value]] = defaultdict(list)
        self._stirring: list[Value] = []

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for template, siblings in zip(self.templates, self._siblings, strict=True):
            same = [Cat(template.parent.values()) & Cat(t.parent.values()) for t in self.templates]
            m.d.sync += siblings.eq(Cat(parents.any() for parents in same))
        for length in range(1, self.layout.network.max_len + 1):
            # With a module for each length, Amaranth's simulator evaluates only what can change.
            m.submodules[f"length{length}"] = part = Module()
            self._add_length(part, length)

        calm = Signal(_SETTLED_BIT + 1)
        busy = delayed(m, joined(self._stirring).any(), "busy", reset=True)
        m.d.sync += calm.eq(Mux(busy, 0, Cat(1, calm)))
        m.d.comb += self.settled.eq(calm[_SETTLED_BIT])
        self._add_markers(m, calm[_MARKER_BIT])

        m.submodules.top_down = top_down = Module()
        for key, expected in self.expected.items():
            top_down.d.comb += expected.eq(any_of(self._from_above[key]))
        return m

    def _add_markers(self, m: Module, quiet: Value) -> None:
        layout, dynamics = self.layout, self.layout.dynamics
        markers, ends = layout.markers, self._stimulus[layout.network.end_markers]
        m.d.sync += markers.level.primed.eq(ends)
        m.d.sync += self._within.eq(Cat(ends[token + 1 :].any() for token in range(len(ends) - 1)))
        for (symbol, length), root in layout.symbols.items():
            if symbol == layout.network.grammar.start:
                signal = markers.level.primed[length]
                if dynamics.delays_marker:
                    ready = quiet | root.level.primed[0] if dynamics.mutual else quiet
                    with m.If(signal & root.level.active[0] & ready):
                        m.d.sync += markers.on[length].eq(1)
                    signal = markers.on[length]
                self._from_above[symbol, length].append(signal)

    def _add_length(self, m: Module, length: int) -> None:
        layout, network = self.layout, self.layout.network
        width = network.max_len - length + 1
        spare = [
            Levels.largest(m, [w.level for w in layout.spares[n, length]], width, f"spare{n}_best")
            for n in range(len(self.templates))
        ]
        written: dict[int, Levels] = {}  # for each nonterminal, the best of the grammar's own rules
        for (symbol, _), word in (item for item in layout.symbols.items() if item[0][1] == length):
            key, name = (symbol, length), f"{word.name}_best"
            if network.grammar.is_terminal(symbol):
                self._add_symbol(m, key, Levels({PRIMED: self._stimulus[network.symbol_rows[key]]}))
                continue
            total = Levels.largest(m, [w.level for _, w in layout.matches[key]], width, name)
            if self.templates and symbol in layout.roles.parents:
                written[symbol] = total
                theirs = [
                    best.gated(t.parent[symbol])
                    for best, t in zip(spare, self.templates, strict=True)
                ]
                total = Levels.largest(m, [total, *theirs], width, name)
            self._add_symbol(m, key, total)
            self._add_matches(m, key, total)

        # A template ranks below its parent's own rules and below the templates before it.
        for number, template in enumerate(self.templates):
            name = f"spare{number}_{length}"
            own = [best.gated(template.parent[symbol]) for symbol, best in written.items()]
            siblings = [best.gated(self._siblings[number][n]) for n, best in enumerate(spare)]
            above = Levels.largest(m, own + siblings[:number], width, f"{name}_above")
            total = Levels.largest(m, [above, *siblings[number:]], width, f"{name}_total")
            self._add_spares(m, number, length, above, total)

    def _add_symbol(self, m: Module, key: Key, level: Levels) -> None:
        """Levels only rise, and a unit that is on stays on."""
        word = self.layout.symbols[key]
        changes = [(wire, level.at_least(step)) for step, wire in word.level.wires.items()]
        changes.append((word.on, self.expected[key] & word.level.active))
        m.d.sync += [wire.eq(following) for wire, following in changes]
        rose = any_of([following[: word.width] & ~wire for wire, following in changes])
        self._stirring.append(delayed(m, rose, f"{word.name}_rose", reset=True))

    def _add_matches(self, m: Module, key: Key, total: Levels) -> None:
        layout, parent = self.layout, self.layout.symbols[key]
        rivals = layout.matches[key]
        claims = [claim(m, layout.children_of(r, w), layout.cutoff(r), w.name) for r, w in rivals]
        primed = self._add_contests(m, key, claims) if key in layout.contests else None
        above = Levels.largest(m, [], parent.width, f"{parent.name}_above")
        for place, ((rule, word), claimed) in enumerate(zip(rivals, claims, strict=True)):
            wins = self._wins(m, word, claimed, above, total)
            parent_on = parent.on
            if primed:
                wins = (wins & ~claimed.primed) | primed[place]
                others = [other.level.active for _, other in rivals if other is not word]
                parent_on &= ~any_of(others)
            elif layout.ranking.is_cyclic(rule):
                wins &= word.level.primed | ~total.primed
            _update(m, word, claimed, wins, parent_on)
            above = Levels.largest(m, [above, word.level], word.width, f"{word.name}_above")
            for son, length, offset in zip(rule.rhs, word.division, word.offsets, strict=True):
                self._from_above[son, length].append(word.on.shift_left(offset))

    def _wins(
        self, m: Module, word: MatchWord, claimed: Levels, above: Levels, total: Levels
    ) -> Value:
        """No sibling of higher rank is at the claimed level, and none at all is above it."""
        wins = Signal(word.width, name=f"{word.name}_wins")
        unbeaten = [
            wire & ~above.at_least(step) & ~total.above(step)
            for step, wire in claimed.wires.items()
        ]
        # The end marker inhibits what reaches past it, which only a partial match could.
        fits = (
            self._within[sum(word.division) - 1 :] if len(unbeaten) > 1 else ~Const(0, word.width)
        )
        m.d.comb += wins.eq(any_of(unbeaten) & fits)
        return wins

    def _add_contests(self, m: Module, key: Key, claims: list[Levels]) -> list[Value]:
        """Which of each word's units are primed at the next step."""
        layout = self.layout
        words = [word for _, word in layout.matches[key]]
        real = [layout.ranking.weight(rule, word.division) for rule, word in layout.matches[key]]
        weights = layout.dynamics.arithmetic.weights(real).tolist()
        contests = [Contest(weights, potentials) for potentials in layout.contests[key]]
        for start, contest in enumerate(contests):
            m.submodules[f"contest{key[0]}_{start}"] = contest
            m.d.comb += [
                contest.satisfied.eq(Cat(claimed.primed[start] for claimed in claims)),
                contest.primed.eq(Cat(word.level.primed[start] for word in words)),
            ]
        self._stirring.append(Cat(contest.contested for contest in contests).any())
        return [Cat(contest.following[n] for contest in contests) for n in range(len(words))]

    def _add_spares(
        self, m: Module, number: int, length: int, above: Levels, total: Levels
    ) -> None:
        """A template's match units of one length, whose links all pass through its weights."""
        layout, template = self.layout, self.templates[number]
        words = layout.spares[number, length]
        width = words[0].width
        for side, weights in enumerate(template.sons):
            heard = [layout.symbols[s, length].level.gated(weights[s]) for s in layout.sons(length)]
            for step, wire in layout.sites[number, side, length].wires.items():
                m.d.comb += wire.eq(any_of([levels.at_least(step) for levels in heard]))
            from_above = Signal(width, name=f"spare{number}_{length}_down{side}")
            users = layout.users(number, side, length)
            m.d.comb += from_above.eq(any_of([w.on.shift_left(w.offsets[side]) for w in users]))
            for son in layout.sons(length):
                self._from_above[son, length].append(Mux(weights[son], from_above, 0))
        parent_on = Signal(width, name=f"spare{number}_{length}_parent_on")
        parents = [
            Mux(is_it, layout.symbols[p, length].on, 0) for p, is_it in template.parent.items()
        ]
        m.d.comb += parent_on.eq(any_of(parents))

        for word in words:
            children = layout.heard_by(number, word)
            if length == 1:
                claimed, exists = Levels({PRIMED: children[0].primed}), ~template.is_binary
            else:
                claimed = claim(m, children, layout.dynamics.cutoff, word.name)
                # A terminal spans one token, so the other divisions have no match unit.
                phrases = [template.is_phrase[side] for side in (0, 1) if word.division[side] > 1]
                exists = Cat(template.is_binary, *phrases).all()
            wins = self._wins(m, word, claimed, above, total)
            _update(m, word, claimed, Mux(exists, wins, 0), parent_on)
            above = Levels.largest(m, [above, word.level], width, f"{word.name}_above")


def _update(m: Module, word: UnitRow, claimed: Levels, wins: Value, parent_on: Value) -> None:
    m.d.sync += [wire.eq(claimed.wires[step] & wins) for step, wire in word.level.wires.items()]
    m.d.sync += word.on.eq(parent_on & word.level.active)
