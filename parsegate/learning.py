"""Growing a grammar from near misses, and learning which of its rules to prefer."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Unpack

from parsegate.dynamics import Tuning, encode_all, settle
from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.grammar.sentences import Encoded, SentenceLike
from pysim.results.learned import Learned, count_wins, sound_lessons, teach_model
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

    They are kept only if the sentence then parses. The model can learn any number of rules. A core
    learns as many as it has `spare_rules`.
    """
    grammar = as_grammar(grammar)
    encoded = list(encode_all(grammar, sentences))
    if engine == "model" and port is None and not spare_rules:
        dynamics = choose_dynamics(grammar, near_miss=True, **tuning)
        return sound_lessons(
            grammar, encoded, partial(teach_model, grammar, max_len=max_len, dynamics=dynamics)
        )
    count = spare_rules or DEFAULT_SPARE_RULES
    teach = partial(
        settle, grammar, engine=engine, max_len=max_len, spare_rules=count, port=port, **tuning
    )
    return sound_lessons(grammar, encoded, lambda some: list(teach(some)))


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
