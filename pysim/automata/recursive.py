"""Automata that call each other, in a form where a token opens or closes one call at most.

A letter is a token's number, or, for a call, `first_call` plus the callee's symbol. Where
tokens have tints, the alphabet is repeated for each.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pysim.automata.nfa import ENTRY, Edge, Nfa
from pysim.graphs import closure, set_bits

_MAX_INCLUSION_PAIRS = 2_000


@dataclass(frozen=True)
class RecursiveNfa:
    """`root` reads the sentence, and nothing calls it. No automaton takes the empty sentence."""

    root: Nfa
    callees: Mapping[int, Nfa]
    first_call: int
    tints: int = 1

    def tokens(self, label: int) -> int:
        return label & (1 << self.first_call) - 1

    @property
    def alphabet_size(self) -> int:
        return max(self.first_call // self.tints, 1)

    def tinted(self, label: int) -> Iterator[tuple[int, int]]:
        """Each tint in a label, with its tokens."""
        size = self.alphabet_size
        parts = (label >> tint * size & (1 << size) - 1 for tint in range(self.tints))
        return ((tint, tokens) for tint, tokens in enumerate(parts) if self.first_call and tokens)

    def calls(self, label: int) -> Iterator[int]:
        return set_bits(label >> self.first_call)

    def real_time(self) -> RecursiveNfa:
        """The same language, with no callee that begins or ends with a call."""
        begun = self._with({symbol: self._without_left_calls(symbol) for symbol in self.callees})
        return begun._with({symbol: begun._without_tail_calls(symbol) for symbol in begun.callees})

    def determinised(self) -> RecursiveNfa:
        """As far as each automaton stays small. Fewer readings then make the same call."""

        def of(automaton: Nfa) -> Nfa:
            return (automaton.determinised() or automaton).merged()

        return replace(
            self, root=of(self.root), callees={s: of(a) for s, a in self.callees.items()}
        )

    def _with(self, callees: Mapping[int, Nfa]) -> RecursiveNfa:
        used = closure(self.calls(self.root.letters), lambda s: self.calls(callees[s].letters))
        return replace(self, callees={s: callees[s] for s in sorted(used)})

    def _without_left_calls(self, symbol: int) -> Nfa:
        """The left-corner transform: read the innermost callee, then go on in one that began so."""

        def left_calls(caller: int) -> list[tuple[int, int]]:
            first_edges = self.callees[caller].successors[ENTRY].items()
            return [(callee, after) for after, label in first_edges for callee in self.calls(label)]

        if not left_calls(symbol):
            return self.callees[symbol]
        bases, origins = self._copies(closure([symbol], lambda s: dict(left_calls(s))))
        edges, jumps = [], []
        for member, base in bases.items():
            jumps.append((ENTRY, base))
            for source, target, label in self.callees[member].edges:
                kept = self.tokens(label) if source == ENTRY else label
                edges.append((base + source, base + target, kept))
            for callee, after in left_calls(member):
                jumps += [
                    (bases[callee] + end, base + after) for end in self.callees[callee].finals
                ]
        finals = [bases[symbol] + end for end in self.callees[symbol].finals]
        return Nfa.build(edges, finals, origins, jumps).reduced()

    def _without_tail_calls(self, symbol: int) -> Nfa:
        """Split each call that may be the last into a jump, and a call that something follows."""

        def tail_calls(caller: int) -> list[tuple[int, int, int]]:
            automaton = self.callees[caller]
            ending = (edge for edge in automaton.edges if edge[1] in automaton.finals)
            return [(s, t, callee) for s, t, label in ending for callee in self.calls(label)]

        if not tail_calls(symbol):
            return self.callees[symbol]
        members = closure([symbol], lambda s: (callee for _, _, callee in tail_calls(s)))
        bases, origins = self._copies(members)
        edges: list[Edge] = []
        finals: list[int] = []
        jumps = [(ENTRY, bases[symbol])]
        twins: dict[int, int] = {}
        for member, base in bases.items():
            automaton = self.callees[member]
            finals += [base + end for end in automaton.finals]
            for source, target, label in automaton.edges:
                kept = self.tokens(label) if target in automaton.finals else label
                edges.append((base + source, base + target, kept))
            for source, target, callee in tail_calls(member):
                jumps.append((base + source, bases[callee]))
                if not _absorbs(self.callees[callee], automaton, target):
                    twin = twins.setdefault(base + target, len(origins) + len(twins))
                    edges.append((base + source, twin, 1 << self.first_call + callee))
        # A twin goes on as its state does, but is not final.
        origins += [origins[state] for state in twins]
        edges += [(twins[s], t, label) for s, t, label in edges if s in twins]
        jumps += [(twins[s], t) for s, t in jumps if s in twins]
        return Nfa.build(edges, finals, origins, jumps).reduced()

    def _copies(self, members: set[int]) -> tuple[dict[int, int], list[int]]:
        """Where each member's states begin, after a new entry, and all those states' origins."""
        bases, origins = {}, [0]
        for member in sorted(members):
            bases[member] = len(origins)
            origins += self.callees[member].origins
        return bases, origins


def _absorbs(callee: Nfa, caller: Nfa, after: int) -> bool:
    """Whether the callee could as well read whatever its caller reads from `after` on.

    That is so in `E -> '-' E | E '+' 'n' | 'n'`, and the call then needs no return.
    """
    subsets = callee.subsets(_MAX_INCLUSION_PAIRS)
    if subsets is None:
        return False
    pairs = [(after, subset) for subset in subsets if subset & callee.finals]
    seen = set(pairs)
    for state, subset in pairs:
        ends_alone = state in caller.finals and not subset & callee.finals
        if ends_alone or len(seen) > _MAX_INCLUSION_PAIRS:
            return False
        for target, label in caller.successors[state].items():
            for letters, reached in subsets[subset]:
                if label & letters and (target, reached) not in seen:
                    seen.add((target, reached))
                    pairs.append((target, reached))
                label &= ~letters
            if label:
                return False
    return True
