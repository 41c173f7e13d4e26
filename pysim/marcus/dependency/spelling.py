"""What the tagger sees of a word's spelling. `rtl_gen/marcus/c/dependency.h` has the twins."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

LONGEST_SUFFIX, LONGEST_PREFIX = 5, 3

_DIGITS = str.maketrans("123456789", "0" * 9)
_TYPESET = str.maketrans("‘’“”", "''\"\"")
_TRAITS = tuple(
    map(re.compile, ("^[A-Z]", ".[A-Z]", "^(?=.*[A-Z])[^a-z]*$", "[0-9]", "-", "[./:@_,]"))
)
SHAPE_BITS = len(_TRAITS)


def normal_form(form: str, *, plain: bool) -> str:
    """Lower case, with every digit 0. If `plain`, also composed, and with straight quotes."""
    if plain and not form.isascii():
        form = unicodedata.normalize("NFC", form).translate(_TYPESET)
    return form.lower().translate(_DIGITS)


def shape(form: str) -> int:
    """A bit each for a first capital, a later one, only capitals, a digit, a hyphen and a stop."""
    form = unicodedata.normalize("NFC", form)
    return sum(bool(trait.search(form)) << bit for bit, trait in enumerate(_TRAITS))


def suffixes(form: str) -> list[str]:
    """The longest first."""
    return [form[-length:] for length in range(min(len(form), LONGEST_SUFFIX), 0, -1)]


def prefixes(form: str) -> list[str]:
    """The longest first."""
    return [form[:length] for length in range(min(len(form), LONGEST_PREFIX), 0, -1)]


def commonest(affixes: Callable[[str], list[str]], forms: Iterable[str]) -> list[str]:
    """First those that most of the distinct `forms` share, since they stand for unseen words."""
    counts = Counter(affix for form in forms for affix in reversed(affixes(form)))
    return [affix for affix, count in counts.most_common() if count > 1]


@lru_cache(1 << 14)
def is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in form)
