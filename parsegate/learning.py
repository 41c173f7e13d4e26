"""Growing a grammar from near misses, and learning which of its rules to prefer."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Unpack

from parsegate.backend import can_design
from parsegate.dynamics import design, settle
from parsegate.keywords import Tuning
from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.dynamic.growing import with_words
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.arch.dynamic.templates import NO_SYMBOL
from pysim.grammar.sentences import Encoded, SentenceLike, encode_all
from pysim.results.learned import Learned
from pysim.results.teaching import count_wins, longest_fitting, teach_model
from pysim.text.files import PathLike
from pysim.wire.limits import checked_limit

if TYPE_CHECKING:
    from rtl_gen.arch.dynamic.design import DynamicDesign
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
    grammar, max_len = as_grammar(grammar), checked_limit(max_len)
    encoded = list(encode_all(grammar.alphabet, sentences))
    if engine == "model" and port is None and not spare_rules:
        dynamics = choose_dynamics(grammar, near_miss=True, **tuning)
        return Learned.of(grammar, teach_model(*with_words(grammar, encoded), max_len, dynamics))
    count, taught = spare_rules or DEFAULT_SPARE_RULES, grammar
    if port is None:
        taught, encoded = with_words(grammar, encoded, max(NO_SYMBOL - 1 - len(grammar.symbols), 0))

        def design_for(length: int) -> DynamicDesign:
            return design(taught, max_len=length, spare_rules=count, **tuning)

        lengths = (len(each.sentence) for each in encoded)
        max_len = max_len or longest_fitting(lengths, None, partial(can_design, design_for))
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
    grammar, max_len = as_grammar(grammar), checked_limit(max_len)
    dynamics = choose_dynamics(grammar, disambiguate=False, **tuning)
    return count_wins(grammar, encode_all(grammar.alphabet, sentences), max_len, dynamics)
