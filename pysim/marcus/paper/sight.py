"""What the network sees of a parse, and whether it can do without the rules' packets.

Kwasny and Faisal's network sees no packets. Ours sees the top node's traits in their place: its
label, such as `S` and `-ynq`, and what is attached to it, such as `has NP`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pysim.marcus.paper.machine import View
from pysim.marcus.paper.rules import Action, Op, PacketGrammar

OFF, UNSURE, ON = range(3)
"""The papers' input values -1, 0 and +1, moved up by one so that most inputs are 0."""

Top = tuple[int, int]
"""A node's packets and traits."""


@dataclass(frozen=True)
class Sight:
    grammar: PacketGrammar
    traits: Sequence[str] | None = None
    """With None, the network sees the packets."""

    @property
    def stack_names(self) -> Sequence[str]:
        return self.grammar.packets if self.traits is None else self.traits

    @property
    def input_names(self) -> list[str]:
        features = self.grammar.features
        places = [f"{place + 1}:{features[bit]}" for place, bit in self.grammar.inputs]
        return [f"stack:{name}" for name in self.stack_names] + places

    def stack_bits(self, packets: int, traits: int) -> int:
        """Which of `stack_names` a node has."""
        if self.traits is None:
            return packets
        return sum((traits >> bit & 1) << place for place, bit in enumerate(self._trait_bits))

    def operands(self, action: Action) -> tuple[int, int]:
        """The features that an action gives to an item, and the `stack_bits` to a node."""
        features, packets = (0, action.bits) if action.op == Op.ACTIVATE else (action.bits, 0)
        return features, self.stack_bits(packets, self.grammar.trait_given[action])

    @cached_property
    def _trait_bits(self) -> list[int]:
        return [self.grammar.traits.index(name) for name in self.traits or ()]

    def encode(self, view: View) -> list[int]:
        """The network's inputs: those of the stack's top, then features of the buffer's places."""
        bits = self.stack_bits(view.packets, view.traits)
        values = [ON * (bits >> place & 1) for place in range(len(self.stack_names))]
        for place, bit in self.grammar.inputs:
            sure, unsure = view.codes[place]
            values.append(ON if sure >> bit & 1 else unsure >> bit & 1)
        return values

    def merged(self, tops: Iterable[Top]) -> dict[Top, Top]:
        """For each of `tops`, one that looks the same and has the packets of all that do."""
        groups = defaultdict(list)
        for top in sorted(tops):
            groups[self.stack_bits(*top)].append(top)
        merged: dict[Top, Top] = {}
        for group in groups.values():
            packets = 0
            for each, _ in group:
                packets |= each
            merged |= dict.fromkeys(group, (packets, group[0][1]))
        return merged

    @classmethod
    def without_packets(
        cls, grammar: PacketGrammar, steps: Collection[tuple[View, int]]
    ) -> Sight | None:
        """The labels, and as few other traits as say all that traits can about the packets.

        None if the rule that fired in one of the `steps` does not follow from those.
        """
        tops = {view[:2] for view, _ in steps}
        sight = cls(grammar, grammar.traits)
        fullest = sight.merged(tops)
        for view, rule in steps:
            if grammar.choose(fullest[view[:2]][0], [code.sure for code in view.codes]) != rule:
                return None
        labels = {grammar.names[1]}
        labels |= {grammar.names[a.name] for a in grammar.actions if a.op == Op.CREATE}
        for trait in reversed([trait for trait in grammar.traits if trait not in labels]):
            fewer = cls(grammar, [name for name in sight.stack_names if name != trait])
            if all(fullest[top][0] == packets for top, (packets, _) in fewer.merged(tops).items()):
                sight = fewer
        return sight
