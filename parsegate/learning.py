"""Growing a grammar from near misses, and learning which of its rules to prefer."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Unpack

from parsegate.dynamics import Tuning, design, encode_all, settle
from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.dynamic.growing import with_words
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.arch.dynamic.templates import NO_SYMBOL
from pysim.errors import ParsegateError
from pysim.grammar.sentences import Encoded, SentenceLike
from pysim.results.learned import Learned, count_wins, longest_fitting, teach_model
from pysim.text.files import PathLike

if TYPE_CHECKING:
    from rtl_gen.host.port import Port

DEFAULT_SPARE_RULES = 8


def learn(
    grammar: GrammarLike,
    sentences: Iterable[SentenceLike | Encoded],
    *,
    max_len: int | None = None,
    engine: str = "model",
    spare_rules: int = 0,
    port: PathLike | Port | None = None,
    **tuning: Unpack[Tuning],
) -> Learned:
    """Present the sentences in order. Each near miss teaches the rules that would fill its gaps.

    They are kept only if the sentence then parses. They may hold new words, except on a board. The
    model can learn any number of rules. A core learns as many as it has `spare_rules`. A sentence
    that would need too large a network is `too-long`.
    """
    grammar = as_grammar(grammar)
    encoded = list(encode_all(grammar, sentences))
    if engine == "model" and port is None and not spare_rules:
        dynamics = choose_dynamics(grammar, near_miss=True, **tuning)
        return Learned.of(grammar, teach_model(*with_words(grammar, encoded), max_len, dynamics))
    count, taught = spare_rules or DEFAULT_SPARE_RULES, grammar
    if port is None:
        taught, encoded = with_words(grammar, encoded, max(NO_SYMBOL - 1 - len(grammar.symbols), 0))

        def fits(length: int) -> bool:
            with suppress(ParsegateError):  # any other fault is raised again below
                return bool(design(taught, max_len=length, spare_rules=count, **tuning))
            return False

        max_len = max_len or longest_fitting((len(each.sentence) for each in encoded), None, fits)
    results = settle(
        taught, encoded, engine=engine, max_len=max_len, spare_rules=count, port=port, **tuning
    )
    return Learned.of(grammar, list(results))


def learn_preferences(
    grammar: GrammarLike,
    sentences: Iterable[SentenceLike | Encoded],
    *,
    max_len: int | None = None,
    **tuning: Unpack[Tuning],
) -> Learned:
    """Disambiguate the sentences in order, each time strengthening the rules that won.

    The new grammar is a PCFG, whose probabilities rank the match units of any later network.
    """
    grammar = as_grammar(grammar)
    dynamics = choose_dynamics(grammar, disambiguate=False, **tuning)
    return count_wins(grammar, encode_all(grammar, sentences), max_len, dynamics)
