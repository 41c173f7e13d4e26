"""A deterministic automaton for a pattern with look-around or atomic groups.

A state is a formula over the places in the program that wait for a character. Look-ahead makes a
conjunction or a negation. In an atomic group, an option counts only if no earlier one reaches the
group's end, which is a negation too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from pysim.automata.partition import representatives
from pysim.grammar.regex.parts import Part, PatternError
from pysim.grammar.regex.program import Instruction, Program

MAX_STEPS = 1_000_000

_Thread = tuple[Instruction, Instruction | None]
"""A place in the program, and the end of an atomic group if reaching that counts as success."""


class _Term(NamedTuple):
    """All of `threads` succeed, and `unless` does not."""

    threads: frozenset[_Thread]
    unless: _Formula


_Formula = frozenset[_Term]  # any one of them
_FALSE: _Formula = frozenset()
_ALWAYS = _Term(frozenset(), _FALSE)
_TRUE: _Formula = frozenset([_ALWAYS])


class _Place(NamedTuple):
    """Between two characters."""

    before: int | None  # a class; -1 at the start of the text, and None at that of a token
    after: int  # a class; -1 at the end
    stops: bool  # whether the pattern is to end here


class _State(NamedTuple):
    formula: _Formula
    before: int | None
    phase: str  # "match", then "stop" where the match ends, and "beyond" after it


class Automaton:
    """States are numbers, from 0 for the entry; `moves[state][c]` follows the class `c`.

    A match may end in `finals`, if the text ends too. With `beyond`, `sequels` gives for each final
    state another, from which to read the text after the match. If that leads to one of `spoilt`,
    `re` would have taken a longer match. A pattern that `is_token` cannot see what precedes it.
    """

    def __init__(self, pattern: Part, *, is_token: bool = False, beyond: bool = False) -> None:
        program = Program(pattern)
        self.classes = program.classes
        self._budget = MAX_STEPS
        self._known: dict[
            tuple[Instruction, Instruction | None, frozenset[Instruction], _Place], _Formula
        ] = {}
        # Of the classes that look-behind cannot tell apart, one stands for all.
        firsts: dict[tuple[int, ...], int] = {(0,) * len(program.behinds): -1}
        marks = (tuple(m >> c & 1 for m in program.behinds) for c in range(len(self.classes)))
        self._as_before = [firsts.setdefault(mark, c) for c, mark in enumerate(marks)]
        self.moves: dict[int, list[int]] = {}
        self.finals: set[int] = set()
        self.sequels: dict[int, int] = {}
        self.spoilt: set[int] = set()
        entry = _State(_waiting(program.entry, None), None if is_token else -1, "match")
        self._explore(entry, beyond)
        self._minimise()

    def _explore(self, entry: _State, beyond: bool) -> None:
        states, numbers = [entry], {entry: 0}

        def number(state: _State) -> int:
            if numbers.setdefault(state, len(states)) == len(states):
                states.append(state)
            return numbers[state]

        for source, state in enumerate(states):
            formula, before, phase = state
            holds = self._step(formula, _Place(before, -1, phase != "beyond")) == _TRUE
            if phase != "match" and not holds:
                self.spoilt.add(source)
                self.moves[source] = []
                continue
            if phase == "match" and holds:
                self.finals.add(source)
                if beyond:
                    self.sequels[source] = number(state._replace(phase="stop"))
            onward = "match" if phase == "match" else "beyond"
            self.moves[source] = [
                number(
                    _State(self._step(formula, _Place(before, c, phase == "stop")), as_c, onward)
                )
                for c, as_c in enumerate(self._as_before)
            ]

    def _minimise(self) -> None:
        users: dict[int, set[int]] = defaultdict(set)
        ahead = {s: [*to, *filter(None, [self.sequels.get(s)])] for s, to in self.moves.items()}
        for source, targets in ahead.items():
            for target in targets:
                users[target].add(source)

        def signature(state: int, block_of: Mapping[int, int]) -> Hashable:
            return state in self.finals, *map(block_of.__getitem__, ahead[state])

        chosen = representatives(self.moves, signature, users.__getitem__)
        self.moves = {s: [chosen[t] for t in to] for s, to in self.moves.items() if chosen[s] == s}
        self.sequels = {s: chosen[t] for s, t in self.sequels.items() if chosen[s] == s}
        self.finals &= self.moves.keys()
        self.spoilt &= self.moves.keys()

    def _spend(self, steps: int) -> None:
        self._budget -= steps
        if self._budget < 0:
            raise PatternError(f"its automaton passes the limit of {MAX_STEPS:,} steps")

    def _step(self, formula: _Formula, place: _Place) -> _Formula:
        """What is left to hold once the next character is read."""
        results = []
        self._spend(1 + len(formula))
        for threads, unless in formula:
            result = _TRUE
            for node, goal in threads:
                result = self._both(result, self._follow(node, goal, frozenset(), place))
            if result and unless:
                result = self._both(result, _not(self._step(unless, place)))
            results.append(result)
        return _any(results)

    def _both(self, left: _Formula, right: _Formula) -> _Formula:
        if left is _TRUE or right is _TRUE:
            return right if left is _TRUE else left
        self._spend(len(left) * len(right))
        return frozenset(
            _Term(a.threads | b.threads, a.unless | b.unless) for a in left for b in right
        )

    def _follow(
        self,
        node: Instruction,
        goal: Instruction | None,
        fresh: frozenset[Instruction],
        place: _Place,
    ) -> _Formula:
        """`fresh` holds the rounds begun here: as in `re`, an empty round is a loop's last."""
        if node is goal or node.kind == "accept":
            return _TRUE
        if node.kind == "read":
            fits = place.after >= 0 and node.classes >> place.after & 1
            return _waiting(node.options[0], goal) if fits else _FALSE
        if (key := (node, goal, fresh, place)) not in self._known:
            self._spend(1 + len(node.options))
            self._known[key] = self._pass(node, goal, fresh, place)
        return self._known[key]

    def _pass(
        self,
        node: Instruction,
        goal: Instruction | None,
        fresh: frozenset[Instruction],
        place: _Place,
    ) -> _Formula:
        condition, options = _TRUE, node.options
        match node.kind:
            case "stop":
                return _TRUE if place.stops else _FALSE
            case "split":
                return self._split(node, goal, fresh, place)
            case "round":
                fresh |= {node}
            case "again" if node.other in fresh:
                fresh, options = fresh - {node.other}, options[1:]
            case "ahead" if node.other:
                condition = self._follow(node.other, None, frozenset(), place)
            case "behind":
                if place.before is None:
                    raise PatternError("it looks behind its own first character")
                condition = (
                    _TRUE if place.before >= 0 and node.classes >> place.before & 1 else _FALSE
                )
        if node.negated:
            condition = _not(condition)
        return condition and self._both(condition, self._follow(options[0], goal, fresh, place))

    def _split(
        self,
        node: Instruction,
        goal: Instruction | None,
        fresh: frozenset[Instruction],
        place: _Place,
    ) -> _Formula:
        results, earlier = [], _FALSE
        for option in node.options:
            results.append(self._both(_not(earlier), self._follow(option, goal, fresh, place)))
            if node.other not in (None, goal):
                earlier = _any([earlier, self._follow(option, node.other, fresh, place)])
        return _any(results)


def _waiting(node: Instruction, goal: Instruction | None) -> _Formula:
    return frozenset([_Term(frozenset([(node, goal)]), _FALSE)])


def _any(formulas: Iterable[_Formula]) -> _Formula:
    terms = _FALSE.union(*formulas)
    return _TRUE if _ALWAYS in terms else terms


def _not(formula: _Formula) -> _Formula:
    if not formula or _ALWAYS in formula:
        return _FALSE if formula else _TRUE
    return frozenset([_Term(frozenset(), formula)])
