"""From a grammar to an automaton with one stack, or to the reason why there is none."""

from __future__ import annotations

import dataclasses
from weakref import WeakKeyDictionary

from pysim.automata.pushdown import PushdownAutomaton
from pysim.automata.readings import TooManySetsError
from pysim.automata.sharing import DriftError
from pysim.automata.terms import share_stack
from pysim.errors import ParsegateError
from pysim.grammar.analysis import nullable
from pysim.grammar.collector import collector_paused
from pysim.grammar.lowering.inlining import recursive_automata
from pysim.grammar.lowering.pipeline import Rewriting
from pysim.grammar.model import Alphabet, Grammar
from pysim.grammar.sentences import to_text
from pysim.graphs import set_bits

_ADVICE = "With --max-len, the other architectures take any grammar; `parsegate info` compares them"
_compiled: WeakKeyDictionary[Grammar, PushdownAutomaton | ParsegateError] = WeakKeyDictionary()


class NoPushdownError(ParsegateError):
    """One stack cannot serve this grammar, or its automaton would be too large."""


def to_pushdown(grammar: Grammar) -> PushdownAutomaton:
    """Exactly the grammar's language. Its `origins` and `recursive` name the user's rules."""
    if grammar not in _compiled:
        try:
            _compiled[grammar] = _compile(grammar)
        except NoPushdownError as error:
            _compiled[grammar] = NoPushdownError(error.message, error.location)
    found = _compiled[grammar]
    if isinstance(found, ParsegateError):
        raise NoPushdownError(found.message, found.location)
    return found


@collector_paused()
def _compile(grammar: Grammar) -> PushdownAutomaton:
    opened = Rewriting.begin(grammar, None).grammar
    network = recursive_automata(opened)
    try:
        if network is None:
            raise TooManySetsError
        automaton = share_stack(network)
    except TooManySetsError:
        start = grammar.symbols[grammar.start]
        cause = f"the automaton of {start.name!r} is too large for one stack and no length limit"
        raise NoPushdownError(f"{cause}. {_ADVICE}", start.location) from None
    except DriftError as drift:
        rule = grammar.symbols[min(opened.symbols[drift.callee].origins)]
        text = to_text(grammar.alphabet, [_plainest(grammar.alphabet, each) for each in drift.path])
        raise NoPushdownError(
            f"one stack cannot follow the recursion in {rule.name!r}: after {text!r}, the ways to "
            f"read the input disagree about how deeply it is nested, and drift further apart. "
            f"{_ADVICE}",
            rule.location,
        ) from None

    def users_rules(symbols: int) -> int:
        rules = {rule for symbol in set_bits(symbols) for rule in opened.symbols[symbol].origins}
        return sum(1 << rule for rule in rules)

    return dataclasses.replace(
        automaton,
        recursive=tuple(min(opened.symbols[symbol].origins) for symbol in automaton.recursive),
        origins=tuple(map(users_rules, automaton.origins)),
        accepts_empty=grammar.start in nullable(grammar),
    )


def _plainest(alphabet: Alphabet, tokens: int) -> int:
    """The token of a set that reads best in a message."""
    if alphabet.words is not None:
        return next(set_bits(tokens))
    return max(set_bits(tokens), key=lambda b: (0x20 <= b < 0x7F, bytes([b]).islower(), -b))
