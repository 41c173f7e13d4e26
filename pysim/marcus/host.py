"""Sentences through a parser, whether it is in software or at the far end of a carrier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from pysim.errors import ParsegateError
from pysim.marcus.models import Model
from pysim.marcus.paper.lexicon import Token
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.paper.result import Parse
from pysim.marcus.paper.wire import PaperWire
from pysim.marcus.reading import TextLine
from pysim.text.treebank import Sentence
from pysim.wire.protocol import Carrier, carried

if TYPE_CHECKING:
    from pysim.marcus.dependency.model import DependencyModel
    from pysim.marcus.dependency.result import Dependencies
    from pysim.marcus.dependency.wire import DependencyWire

Input: TypeAlias = str | TextLine | Sentence
Result: TypeAlias = "Parse | Dependencies"


_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_UPOS = itemgetter(3)


def in_software(
    model: Model, sentences: Iterable[TextLine | Sentence], control: str, batch: int
) -> Iterator[Result]:
    if isinstance(model, PaperModel):
        return (Parse.of(model, _tokens(model, sentence), control) for sentence in sentences)
    from pysim.marcus.dependency.result import parse_all

    if control == "rules":
        raise ParsegateError("a treebank model has no rules to parse by")
    return parse_all(model, _in_words(model, sentences), use_float=control == "float", batch=batch)


def in_hardware(
    wire: PaperWire | DependencyWire, sentences: Iterable[TextLine | Sentence], carry: Carrier
) -> Iterator[Result]:
    prepared: Iterable[Any] = (
        (_tokens(wire.model, sentence) for sentence in sentences)
        if isinstance(wire, PaperWire)
        else _in_words(wire.model, sentences)
    )
    for sentence, response, cycles in carried(carry, prepared, wire.request):
        yield wire.decode(sentence, response, cycles)


def _tokens(model: PaperModel, sentence: TextLine | Sentence) -> list[Token]:
    if isinstance(sentence, Sentence):
        cause = "this model parses raw sentences; for CoNLL-U, use one such as atis or ewt"
        raise ParsegateError(cause, sentence.location)
    text, location = sentence
    try:
        return model.lexicon.tokens(text)
    except ParsegateError as error:
        raise ParsegateError(error.message, location) from None


def _in_words(
    model: DependencyModel, sentences: Iterable[TextLine | Sentence]
) -> Iterator[Sentence]:
    from pysim.marcus.dependency.splitting import WordSplitter

    splitter, own = WordSplitter(model.vocabulary), model.vocabulary.parts_of_speech
    # A treebank may be too small to have every universal tag. Any other is from another tag set.
    usable = own | ({"_"} if model.tagger else set())
    usable |= _UNIVERSAL_TAGS if 2 * len(own & _UNIVERSAL_TAGS) > len(own) else set()
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, Sentence):
            if not usable.issuperset(map(_UPOS, sentence.words)):
                word = next(word for word in sentence.words if word.upos not in usable)
                raise ParsegateError(_lacks_tag(model, word.upos), sentence.locate(word))
            yield sentence
        elif model.tagger:
            yield splitter.sentence(sentence.text, number, sentence.location)
        else:
            cause = "this model has no tagger, so it needs tagged words in CoNLL-U"
            raise ParsegateError(cause, sentence.location)


def _lacks_tag(model: DependencyModel, upos: str) -> str:
    if upos == "_":
        return "this word has no UPOS tag, and the model has no tagger"
    known = " ".join(sorted(model.vocabulary.parts_of_speech)[:40])
    advice = ", and it guesses where UPOS is _" if model.tagger else ""
    return f"the model has no UPOS tag {upos[:64]!r}; it has {known}{advice}"
