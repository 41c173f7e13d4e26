"""From a grammar to an automaton with one stack, or to the reason why there is none."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from pysim.automata.pushdown import PushdownAutomaton
from pysim.automata.readings import Budget, OverBudgetError
from pysim.automata.sharing import DriftError
from pysim.automata.terms import share_stack
from pysim.errors import NeedsOtherCoreError, ParsegateError
from pysim.grammar.analysis import nullable
from pysim.grammar.collector import collector_paused
from pysim.grammar.lowering.inlining import recursive_automata
from pysim.grammar.lowering.nesting import cut_out_nested
from pysim.grammar.lowering.pipeline import Rewriting
from pysim.grammar.lowering.tinting import Tinter
from pysim.grammar.model import Alphabet, Grammar
from pysim.grammar.sentences import to_text
from pysim.graphs import set_bits

_ADVICE = "With --max-len, the other architectures take any grammar; `parsegate info` compares them"
_MAX_WORK = 10_000_000
# Tints are tried in several ways, so each try gets only what a grammar of its size should need.
_TINTED_WORK, _TINTED_WORK_PER_PLACE = 500_000, 4_000
_MAX_READINGS = 50_000
# Readings for each state of the NFAs: past the first bound, calls of the rules are given up; below
# the second, calls at brackets are not tried.
_HOPEFUL_GROWTH = 5
_FRUGAL_GROWTH = 1.05
_compiled: WeakKeyDictionary[Grammar, PushdownAutomaton | ParsegateError] = WeakKeyDictionary()


class NoPushdownError(NeedsOtherCoreError):
    """One stack cannot serve this grammar, or its automaton would be too large."""


def to_pushdown(grammar: Grammar) -> PushdownAutomaton:
    """Exactly the grammar's language. Its `origins` and `recursive` name the user's rules."""
    if grammar not in _compiled:
        try:
            _compiled[grammar] = compile_pushdown(grammar)
        except NoPushdownError as error:
            _compiled[grammar] = NoPushdownError(error.message, error.location)
    found = _compiled[grammar]
    if isinstance(found, ParsegateError):
        raise NoPushdownError(found.message, found.location)
    return found


@collector_paused()
def compile_pushdown(
    grammar: Grammar,
    tinter: Tinter | None = None,
    *,
    apart: bool = False,
    only_at_brackets: bool = False,
) -> PushdownAutomaton:
    """Calls of the recursive rules share the most logic; calls at brackets drift the least.

    With `apart`, a state returns only to its own caller, so that every path of terms is a parse.
    """
    found: list[PushdownAutomaton] = []
    refusal, budget = _too_large(grammar), Budget(_MAX_WORK, _MAX_READINGS)
    whole = tinter.rules if tinter else ()
    for at_brackets in (True,) if only_at_brackets else (False, True):
        cut, nested = cut_out_nested(grammar, whole) if at_brackets else (grammar, set())
        opened = Rewriting.begin(cut, None).grammar
        sources: Sequence[int] = range(len(opened.symbols))
        if tinter:
            opened, sources = tinter.tinted(opened)
        copies = {symbol for symbol, source in enumerate(sources) if source in nested}
        if (network := recursive_automata(opened, copies)) is None:
            break
        network = dataclasses.replace(network, tints=len(tinter.tints) if tinter else 1)
        places = sum(len(each.states) for each in (network.root, *network.callees.values()))
        if tinter:
            budget.work = _TINTED_WORK + _TINTED_WORK_PER_PLACE * places
        budget.readings = _MAX_READINGS if at_brackets else _HOPEFUL_GROWTH * max(places, 250)
        try:
            automaton = share_stack(network, budget, apart=apart)
            found.append(_in_users_terms(automaton, opened, sources, nested))
        except DriftError as drift:
            refusal = _drifting(grammar, opened, drift)
        except OverBudgetError:
            pass
        spent = budget.work < 0 and not tinter
        if spent or (found and len(found[0].entering) <= _FRUGAL_GROWTH * places):
            break
    if not found:
        raise refusal
    best = min(found, key=lambda automaton: sum(1 for _ in automaton.terms()))
    return dataclasses.replace(best, accepts_empty=grammar.start in nullable(grammar))


def _in_users_terms(
    automaton: PushdownAutomaton, opened: Grammar, sources: Sequence[int], nested: set[int]
) -> PushdownAutomaton:
    def users_rules(symbols: int) -> int:
        rules = {rule for symbol in set_bits(symbols) for rule in opened.symbols[symbol].origins}
        return sum(1 << rule for rule in rules)

    callees = {sources[symbol] for symbol in automaton.recursive}
    return dataclasses.replace(
        automaton,
        recursive=tuple(sorted({min(opened.symbols[symbol].origins) for symbol in callees})),
        origins=tuple(map(users_rules, automaton.origins)),
        # A level is one pair of brackets, or a rule inside itself by way of all the others.
        entries_per_level=len(callees - nested) + bool(callees & nested),
        pushes_at_brackets=bool(callees & nested),
    )


def _too_large(grammar: Grammar) -> NoPushdownError:
    start = grammar.symbols[grammar.start]
    cause = f"the automaton of {start.name!r} is too large for one stack and no length limit"
    return NoPushdownError(f"{cause}. {_ADVICE}", start.location)


def _drifting(grammar: Grammar, opened: Grammar, drift: DriftError) -> NoPushdownError:
    rule = grammar.symbols[min(opened.symbols[drift.callee].origins)]
    text = to_text(grammar.alphabet, [_plainest(grammar.alphabet, each) for each in drift.path])
    return NoPushdownError(
        f"one stack cannot follow the recursion in {rule.name!r}: after {text!r}, the ways to "
        f"read the input disagree about how deeply it is nested. {_ADVICE}",
        rule.location,
    )


def _plainest(alphabet: Alphabet, tokens: int) -> int:
    """The token of a set that reads best in a message."""
    if alphabet.words is not None:
        return next(set_bits(tokens))
    return max(set_bits(tokens), key=lambda b: (0x20 <= b < 0x7F, bytes([b]).islower(), -b))
