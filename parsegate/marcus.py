"""The neural deterministic parser: a small network that steers a stack and a buffer.

>>> from parsegate import marcus
>>> print(marcus.parse("Tom will hit Mary.").tree)
(S-decl (NP Tom) (AUX (modal will)) (VP (verb hit) (NP Mary)) (punct .))
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pysim.errors import ParsegateError, check_choice
from pysim.marcus import host, models
from pysim.marcus.host import Input, Result
from pysim.marcus.models import Lanes, Model
from pysim.marcus.page import picture
from pysim.marcus.paper.agreement import agreement
from pysim.marcus.paper.lexicon import EnglishLexicon, lexicon_from_text
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.paper.result import Parse, UnknownWord
from pysim.marcus.paper.rules import PacketGrammar, grammar_from_text
from pysim.marcus.paper.statements import MAX_FILE_BYTES
from pysim.marcus.reading import read_sentences, sentences_in
from pysim.text.files import PathLike, read_text, write_whole
from pysim.text.treebank import Sentence, Word, read_treebank
from rtl_gen.host.carrier import check_engine

if TYPE_CHECKING:
    from pysim.marcus.dependency.model import DependencyModel, Scores
    from rtl_gen.bundle.manifest import Bundle
    from rtl_gen.host.port import Port

__all__ = [
    "PaperModel",
    "Parse",
    "Sentence",
    "UnknownWord",
    "Word",
    "agreement",
    "evaluate",
    "export",
    "generate",
    "load_model",
    "parse",
    "parse_all",
    "read_sentences",
    "sentences_in_text",
    "train_rules",
    "train_treebank",
    "write_html",
]

ENGINES = ("model", "float", "rules", "amaranth", "icarus", "verilator")
EXPORTS = ("header", "memory", "rules", "lexicon")
_LARGE_TREEBANK = 100_000


def load_model(model: Model | PathLike = "paper", *, lexicon: PathLike | None = None) -> Model:
    """A model file, or `paper`, `atis` or `ewt`. A `lexicon` file replaces the model's own."""
    loaded = models.load_model(model)
    if lexicon is None:
        return loaded
    if not isinstance(loaded, PaperModel):
        raise ParsegateError("a treebank model takes no lexicon")
    return replace(loaded, lexicon=_read_lexicon(lexicon, loaded.grammar))


def sentences_in_text(text: str) -> Iterator[Input]:
    """The sentences in a string of CoNLL-U, or on its lines."""
    return sentences_in(iter(text.split("\n")), "<text>")


def parse(sentence: Input, model: Model | PathLike | None = None, **options: Any) -> Result:
    """Parse one raw sentence, or one tagged sentence as a `Sentence` or a string of CoNLL-U."""
    if isinstance(sentence, str):
        found = list(sentences_in_text(sentence))
        if found and isinstance(found[0], Sentence):
            if len(found) > 1:
                raise ParsegateError(f"expected one sentence, not {len(found)}; use parse_all")
            sentence = found[0]
    [result] = parse_all([sentence], model, **options)
    return result


def parse_all(
    sentences: Iterable[Input],
    model: Model | PathLike | None = None,
    *,
    engine: str = "model",
    port: Port | str | None = None,
    lanes: Lanes = None,
    max_len: int | None = None,
    stack_depth: int | None = None,
) -> Iterator[Result]:
    """Parse sentences in order. The default model is `paper` for text and `ewt` for CoNLL-U.

    The engine `model` is the fixed-point golden model, `float` the network before rounding, and
    `rules` the rule-based parser. The others simulate a core, of the sizes that `generate` takes.
    With `port`, the core is on a board at that serial port; if the `Port` names its bundle, a
    model with other weights is loaded into the core first.
    """
    if isinstance(sentences, str):
        raise ParsegateError("parse_all takes several sentences; for one, call parse")
    check_engine(engine, ENGINES, port)
    sizes: dict[str, Any] = {"lanes": lanes, "max_len": max_len, "stack_depth": stack_depth}
    built = None
    if port is not None:
        from rtl_gen.host.port import Port
        from rtl_gen.marcus.design import MarcusDesign

        port = Port.of(port)
        built = port.design(MarcusDesign)  # type: ignore[type-abstract]
    if model is None and built is None:
        remaining = iter(sentences)
        if (first := next(remaining, None)) is None:
            return iter(())
        model = "ewt" if isinstance(first, Sentence) else "paper"
        sentences = chain([first], remaining)
    if port is None and engine in ("model", "float", "rules"):
        if any(size is not None for size in sizes.values()):
            raise ParsegateError("lanes, length and stack depth size a core; choose a simulator")
        control = "fixed" if engine == "model" else engine
        return host.in_software(load_model(model or "paper"), sentences, control)

    from rtl_gen.marcus.design import design_of
    from rtl_gen.marcus.host import loading_carrier

    built = built or design_of(models.wire_for(load_model(model or "paper"), **sizes))
    loaded = load_model(model or built.model)
    carry = loading_carrier(built, loaded, engine, port)
    return host.in_hardware(models.wire_for(loaded, **built.settings()), sentences, carry)


def write_html(results: Result | Iterable[Result], path: PathLike) -> None:
    """Write one self-contained page that steps through the stack, buffer and competing rules."""
    write_whole(path, picture(results if isinstance(results, Iterable) else [results]))


def train_rules(
    rules: PathLike = "paper",
    lexicon: PathLike | None = None,
    *,
    method: str = "both",
    optimiser: str = "momentum",
    hidden: int | None = None,
    seed: int = 0,
) -> PaperModel:
    """Train the papers' network on a rule file, or on the shipped one, `paper`.

    The default lexicon is the `.lexicon` file of the same name, or else the shipped one.
    """
    from pysim.marcus.paper.training import train

    path = models.DATA / "paper.rules" if rules == "paper" else rules
    grammar = grammar_from_text(read_text(path, max_bytes=MAX_FILE_BYTES), str(path))
    if lexicon is None:
        beside = Path(path).with_suffix(".lexicon")
        lexicon = beside if beside.exists() else models.DATA / "paper.lexicon"
    words = _read_lexicon(lexicon, grammar)
    return train(grammar, words, method=method, optimiser=optimiser, hidden=hidden, seed=seed)


def train_treebank(
    treebank: PathLike,
    dev: PathLike | None = None,
    *,
    recipe: str | None = None,
    epochs: int | None = None,
    max_bytes: int | None = None,
    credit: str = "",
    seed: int = 0,
    progress: Callable[[str], None] = lambda _: None,
) -> DependencyModel:
    """Train a dependency parser on CoNLL-U. With `dev`, keep the late model that is best on it.

    The `recipe` is `fast` or `accurate`, which is the default from 100,000 words.
    """
    from pysim.marcus.dependency.recipes import recipe_named
    from pysim.marcus.dependency.training import train

    sentences = read_treebank(treebank, annotated=True)
    held_out = [] if dev is None else read_treebank(dev, annotated=True)
    large = sum(len(sentence.words) for sentence in sentences) >= _LARGE_TREEBANK
    chosen = recipe_named(recipe or ("accurate" if large else "fast"), epochs, max_bytes)
    return replace(train(sentences, chosen, held_out, seed, progress), credit=credit)


def evaluate(treebank: PathLike, model: Model | PathLike = "ewt", **options: Any) -> Scores:
    """Score a treebank model on CoNLL-U, given its words and tags. Takes `parse_all`'s options."""
    from pysim.marcus.dependency.model import score

    loaded = load_model(model)
    if isinstance(loaded, PaperModel):
        raise ParsegateError("only a treebank model, such as atis or ewt, can be scored")
    sentences = read_treebank(treebank, annotated=True)
    heads: list[int] = []
    labels: list[str] = []
    for sentence, result in zip(sentences, parse_all(sentences, loaded, **options), strict=True):
        assert not isinstance(result, Parse)
        # A sentence that is too long for a core counts as wholly wrong.
        heads += result.heads or [-1] * len(sentence.words)
        labels += result.labels or [""] * len(sentence.words)
    return score(sentences, heads, labels)


def generate(
    folder: PathLike,
    model: Model | PathLike = "paper",
    *,
    lanes: Lanes = None,
    max_len: int | None = None,
    stack_depth: int | None = None,
    name: str = "marcus",
    reset: str = "high",
    force: bool = False,
) -> Bundle:
    """Write a bundle with the whole parser, whose network computes `lanes` units at a time.

    With `lanes="all"`, a rule model's network is fully parallel and its weights are built in.
    """
    from rtl_gen.bundle.writer import write_bundle
    from rtl_gen.marcus.design import design_of

    wire = models.wire_for(load_model(model), lanes, max_len, stack_depth)
    return write_bundle(design_of(wire), folder, name=name, reset=reset, force=force)


def export(part: str, model: Model | PathLike = "paper", *, name: str = "marcus") -> str:
    """The text of a C `header` with weights and inference, of a `$readmemh` `memory` image, or of
    a rule model's `rules` or `lexicon`. `name` prefixes the names in C."""
    loaded = load_model(model)
    check_choice("part", part, EXPORTS)
    if part in ("rules", "lexicon"):
        if not isinstance(loaded, PaperModel):
            raise ParsegateError(f"a treebank model has no {part}")
        return loaded.grammar.text if part == "rules" else loaded.lexicon.text
    from rtl_gen.marcus.images import c_header, memory_images

    if not re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII):
        raise ParsegateError(f"{name!r} is no C identifier")
    return (
        c_header(loaded, name) if part == "header" else memory_images(loaded, None)["weights.mem"]
    )


def _read_lexicon(path: PathLike, grammar: PacketGrammar) -> EnglishLexicon:
    return lexicon_from_text(read_text(path, max_bytes=MAX_FILE_BYTES), grammar, str(path))
