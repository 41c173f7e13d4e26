"""Test vectors: sentences of a grammar, and near misses that it rejects."""

from __future__ import annotations

from collections.abc import Iterator

from parsegate.parser import GrammarLike, as_grammar
from pysim.engine.samples import samples


def sample(
    grammar: GrammarLike,
    count: int = 10,
    *,
    max_len: int | None = None,
    seed: int = 0,
    near_miss: bool = False,
    one_line: bool = False,
) -> Iterator[str | bytes | list[str]]:
    """Random sentences of all lengths up to `max_len`, the same for the same seed.

    Each is text, unless it must be bytes (not UTF-8) or a list (a word with white space in it).
    With `near_miss`, each is one edit away from a sentence, and the parser rejects it. With
    `one_line`, each is text that is not blank and has no line end or control character.
    """
    return samples(as_grammar(grammar), count, max_len, seed, near_miss, one_line)
