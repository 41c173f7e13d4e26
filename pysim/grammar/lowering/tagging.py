"""From a grammar, and the paths to capture, to a tagged automaton."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from pysim.automata.deciding import UndecidedError, decide
from pysim.automata.nfa import ENTRY
from pysim.automata.pairs import Letters
from pysim.automata.pushdown import Ending, PushdownAutomaton, Term
from pysim.automata.readings import Budget, OverBudgetError
from pysim.automata.tagged import TaggedAutomaton, Tags
from pysim.errors import Diagnostic, NeedsOtherCoreError
from pysim.grammar.captures import RulePath, path_name, rule_paths
from pysim.grammar.collector import collector_paused
from pysim.grammar.lowering.pushdown import NoPushdownError, compile_pushdown, to_pushdown
from pysim.grammar.lowering.tinting import Part, Tint, Tinter, rules_above
from pysim.grammar.model import Grammar
from pysim.graphs import set_bits

_MAX_WORK = 60_000_000


def to_tagged(grammar: Grammar, paths: tuple[RulePath, ...], *, storing: bool) -> TaggedAutomaton:
    """For one pass if that can decide, or else, if `storing` is allowed, for a stored packet."""
    found = _outcome(grammar, paths)
    if isinstance(found, NeedsOtherCoreError):
        raise NeedsOtherCoreError(found.message, found.location)
    if found.needs_storing and not storing:
        location, cause = found.needs_storing
        raise NeedsOtherCoreError(f"{cause}; with --max-len, the core stores the packet", location)
    return found


@lru_cache(maxsize=4)
def _outcome(
    grammar: Grammar, paths: tuple[RulePath, ...]
) -> TaggedAutomaton | NeedsOtherCoreError:
    try:
        return _compiled(grammar, paths)
    except NeedsOtherCoreError as error:
        return NeedsOtherCoreError(error.message, error.location)


@collector_paused()
def _compiled(grammar: Grammar, paths: tuple[RulePath, ...]) -> TaggedAutomaton:
    if not (paths or grammar.starts):
        return _tagged(grammar, to_pushdown(grammar), [])
    try:
        tinted = _Tinted(grammar, paths)
    except NoPushdownError as error:
        to_pushdown(grammar)  # whose own refusal says more
        what = "these fields" if paths else "the start rules"
        raise NoPushdownError(f"with {what} told apart, {error.message}", error.location) from None
    try:
        return tinted.in_one_pass()
    except UndecidedError as error:
        path = paths[error.index]
        location = grammar.symbols[path[-1]].location
        cause = f"one pass cannot decide {path_name(grammar, path)!r}, since a field {error.cause}"

    # The fewer readings share a place on the stack, the more can be said about each.
    if tinted.has_stack:
        with suppress(UndecidedError, NoPushdownError):
            return _Tinted(grammar, paths, only_at_brackets=True).in_one_pass()
    try:
        if not tinted.paths_are_parses:
            tinted = _Tinted(grammar, paths, apart=True)
            with suppress(UndecidedError):
                return tinted.in_one_pass()
        if nested := tinted.overlapping_and_nested():
            tinted = _Tinted(grammar, paths, nested, apart=True)
    except (NoPushdownError, OverBudgetError):
        cause += ", and one stack cannot keep its readings apart"
        raise NeedsOtherCoreError(
            f"{cause}; with --max-len, the folded core can", location
        ) from None
    return dataclasses.replace(tinted.whole(), needs_storing=Diagnostic(location, cause))


def can_tag(grammar: Grammar, names: Iterable[str]) -> bool:
    """Whether these can be captured, if need be from a stored packet."""
    try:
        to_tagged(grammar, rule_paths(grammar, names), storing=True)
    except NeedsOtherCoreError:
        return False
    return True


class _Tinted:
    def __init__(
        self,
        grammar: Grammar,
        paths: Sequence[RulePath],
        nested: Collection[int] = (),
        *,
        apart: bool = False,
        only_at_brackets: bool = False,
    ) -> None:
        self._grammar, self._paths = grammar, paths
        tinter = Tinter(grammar, paths, nested)
        self._automaton = compile_pushdown(
            grammar, tinter, apart=apart, only_at_brackets=only_at_brackets
        )
        self.has_stack = bool(self._automaton.symbols)
        self._tints = list(tinter.tints)
        self.paths_are_parses = apart or all(s.bit_count() == 1 for s in self._automaton.symbols)

    def whole(self) -> TaggedAutomaton:
        return _tagged(self._grammar, self._automaton, self._tints)

    def in_one_pass(self) -> TaggedAutomaton:
        longest = _without_shorter_fields(self._automaton, self._tints)
        tagged = _tagged(self._grammar, longest, self._tints)
        if not self._paths:
            return tagged
        try:
            automaton, tags = decide(
                tagged.automaton,
                tagged.tags,
                Budget(_MAX_WORK, 0),
                paths_are_parses=self.paths_are_parses,
            )
        except OverBudgetError:
            raise UndecidedError(0, "has too many readings to follow") from None
        return dataclasses.replace(tagged, automaton=automaton, tags=tags)

    def overlapping_and_nested(self) -> list[int]:
        """The paths of which an inner span may be a field, since its outer one overlaps a field."""
        grammar, tagged = self._grammar, self.whole()
        above = rules_above(grammar, grammar, {path[-1] for path in self._paths})
        recursive = [
            index
            for index, (*_, rule) in enumerate(self._paths)
            if any(above[rule].intersection(grammar.children(s)) for s in grammar.copies_of(rule))
        ]
        companions = Letters(tagged.automaton).companions(Budget(_MAX_WORK, 0)) if recursive else []
        return [
            index
            for index in recursive
            if any(
                companions[s] & tagged.tags[index].later for s in set_bits(tagged.tags[index].first)
            )
        ]


def _without_shorter_fields(
    automaton: PushdownAutomaton, tints: Sequence[Tint]
) -> PushdownAutomaton:
    """Of two ways from one state to another, drop the one whose fields lie within the other's.

    That settles `1*word`. It loses no field as long as the spans that are left do not overlap.
    """

    def outdoes(long: Term, short: Term) -> bool:
        one, other = tints[long.tint], tints[short.tint]
        longer = all(a >= b for a, b in zip(one.parts, other.parts, strict=True))
        return one != other and one.start == other.start and longer

    def pruned(terms: Sequence[Term]) -> Iterable[Term]:
        alike = defaultdict(list)
        for term in terms:
            alike[term.state, term.mark, term.op].append(term)
        for term in terms:
            tokens = term.tokens
            for other in alike[term.state, term.mark, term.op]:
                if outdoes(other, term):
                    tokens &= ~other.tokens
            if tokens:
                yield term._replace(tokens=tokens)

    entering = tuple(tuple(pruned(terms)) for terms in automaton.entering)
    return dataclasses.replace(automaton, entering=entering)


def _tagged(
    grammar: Grammar, automaton: PushdownAutomaton, tints: Sequence[Tint]
) -> TaggedAutomaton:
    """Each state is split, so that it tells the tint of the last token."""
    if not tints:
        return TaggedAutomaton(
            automaton, (), (), (1 << len(automaton.entering)) - 1 & ~(1 << ENTRY)
        )
    entered = {(s, term.tint) for s, terms in enumerate(automaton.entering) for term in terms}
    states = [(ENTRY, 0), *sorted(entered)]
    copies = defaultdict(list)
    for number, (state, _) in enumerate(states):
        copies[state].append(number)

    def copied(terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(t._replace(state=copy, tint=0) for t in terms for copy in copies[t.state])

    def where(wanted: Collection[Tint]) -> int:
        return sum(1 << n for n, (_, tint) in enumerate(states) if n and tints[tint] in wanted)

    split = dataclasses.replace(
        automaton,
        entering=tuple(copied(t for t in automaton.entering[s] if t.tint == n) for s, n in states),
        pops=copied(automaton.pops),
        marks=tuple(map(copied, automaton.marks)),
        holds=copied(automaton.holds),
        endings=tuple(Ending(copy, mark) for s, mark in automaton.endings for copy in copies[s]),
        origins=tuple(automaton.origins[state] for state, _ in states),
    )
    tags = tuple(
        Tags(
            *(where({t for t in tints if t.parts[n] == part}) for part in (Part.FIRST, Part.LATER))
        )
        for n in range(len(tints[0].parts))
    )
    starts = tuple(where({t for t in tints if t.start == n}) for n in range(len(grammar.starts)))
    return TaggedAutomaton(split, tags, starts, where(tints))
