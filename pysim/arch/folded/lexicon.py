"""From tokens to terminal units, through the classes of tokens that the grammar treats alike."""

from __future__ import annotations

from collections.abc import Sequence, Set

from pysim.arch.folded.contexts import seam_token
from pysim.grammar.model import Alphabet

NO_CLASS = 0
"""The class that turns no terminal on."""


class TokenClasses:
    """Of `alphabet`'s tokens the first `known` are the user's. One more is any unknown word."""

    def __init__(self, alphabet: Alphabet, terminals: Sequence[Set[int]], known: int) -> None:
        masks = [0] * (seam_token(alphabet) + 1)
        for index, tokens in enumerate(terminals):
            for token in tokens:
                masks[token] |= 1 << index
        numbers = {0: NO_CLASS}
        classes = [numbers.setdefault(mask, len(numbers)) for mask in masks]
        self.class_of = classes[:known]
        self.unknown = classes[known] if known < alphabet.size else NO_CLASS
        self.seam = classes[seam_token(alphabet)]
        self.terminals_of = list(numbers)
        """For each class, a bit for each terminal."""
        self.class_bits = max((len(numbers) - 1).bit_length(), 1)
