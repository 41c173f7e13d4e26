"""Sentences through a parser, whether it is in software or at the far end of a carrier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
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


def in_software(model: Model, sentences: Iterable[Input], control: str) -> Iterator[Result]:
    if isinstance(model, PaperModel):
        return (Parse.of(model, _tokens(model, sentence), control) for sentence in sentences)
    from pysim.marcus.dependency.result import parse_all

    if control == "rules":
        raise ParsegateError("a treebank model has no rules to parse by")
    tagged = (_tagged(model, sentence) for sentence in sentences)
    return parse_all(model, tagged, use_float=control == "float")


def in_hardware(
    wire: PaperWire | DependencyWire, sentences: Iterable[Input], carry: Carrier
) -> Iterator[Result]:
    prepared: Iterable[Any]
    if isinstance(wire, PaperWire):
        prepared = (_tokens(wire.model, sentence) for sentence in sentences)
    else:
        prepared = (_tagged(wire.model, sentence) for sentence in sentences)
    for sentence, response, cycles in carried(carry, prepared, wire.request):
        yield wire.decode(sentence, response, cycles)


def _tokens(model: PaperModel, sentence: Input) -> list[Token]:
    if isinstance(sentence, Sentence):
        cause = "this model parses raw sentences; for CoNLL-U, use one such as atis or ewt"
        raise ParsegateError(cause, sentence.location)
    text, location = TextLine(sentence) if isinstance(sentence, str) else sentence
    try:
        return model.lexicon.tokens(text)
    except ParsegateError as error:
        raise ParsegateError(error.message, location) from None


def _tagged(model: DependencyModel, sentence: Input) -> Sentence:
    if not isinstance(sentence, Sentence):
        cause = "a treebank model needs tagged words in CoNLL-U, ten columns separated by tabs"
        raise ParsegateError(cause, sentence.location if isinstance(sentence, TextLine) else None)
    words = sentence.words
    untagged = words and words[0].upos == "_" and all(word.upos == "_" for word in words)
    if untagged and all(upos != "_" for upos, _, _ in model.vocabulary.tags):
        cause = "this sentence has no UPOS tags, which the model needs; run a tagger first"
        raise ParsegateError(cause, sentence.locate(words[0]))
    return sentence
