"""The neural deterministic parser: a small network that steers a stack and a buffer.

>>> from parsegate import marcus
>>> print(marcus.parse("Tom will hit Mary.").tree)
(S-decl (NP Tom) (AUX (modal will)) (VP (verb hit) (NP Mary)) (punct .))
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from pysim.errors import Location, ParsegateError, check_choice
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
from pysim.marcus.reading import SPLITS, read_sentences, sentences_in, split_text
from pysim.marcus.workload import SENTENCES
from pysim.text.files import PathLike, read_text, write_whole
from pysim.text.treebank import Sentence, Word, read_treebank
from rtl_gen.host.carrier import check_engine

if TYPE_CHECKING:
    from pysim.marcus.dependency.model import DependencyModel
    from pysim.marcus.dependency.scoring import Scores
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
    "export_tensors",
    "generate",
    "import_weights",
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
TENSOR_EXPORTS = ("tensors", "examples")
GIVEN = ("tags", "words", "text")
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
    """Parse one raw sentence, or one in words: a `Sentence` or a string of CoNLL-U."""
    if isinstance(sentence, str):
        found = list(sentences_in_text(sentence))
        if found and isinstance(found[0], Sentence):
            if len(found) > 1:
                raise ParsegateError(f"expected one sentence, not {len(found)}; use parse_all")
            sentence = found[0]
    [result] = parse_all([sentence], model, split="lines", **options)
    return result


def parse_all(
    sentences: Iterable[Input],
    model: Model | PathLike | None = None,
    *,
    split: str | None = None,
    engine: str = "model",
    port: Port | str | None = None,
    lanes: Lanes = None,
    max_len: int | None = None,
    stack_depth: int | None = None,
    batch: int = SENTENCES,
) -> Iterator[Result]:
    """Parse sentences in order. The default model is `paper` for text and `ewt` for CoNLL-U.

    With `split="lines"`, the default for a rule model, each text is one sentence. `sentences`, the
    default for a treebank model, finds the sentences in each. `paragraphs` first joins the lines
    that follow one another in a file. In software, a treebank model takes `batch` sentences at a
    time, which is faster. Pass 1 if each must be answered at once.

    The engine `model` is the fixed-point golden model, `float` the network before rounding, and
    `rules` the rule-based parser. The others simulate a core, of the sizes that `generate` takes.
    With `port`, the core is on a board at that serial port; if the `Port` names its bundle, a
    model with other weights is loaded into the core first.
    """
    if isinstance(sentences, str):
        raise ParsegateError("parse_all takes several sentences; for one, call parse")
    check_engine(engine, ENGINES, port)
    check_choice("split", split or "lines", SPLITS)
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
        loaded = load_model(model or "paper")
        return host.in_software(
            loaded, split_text(sentences, split or _usual_split(loaded)), control, batch
        )

    from rtl_gen.marcus.design import design_of
    from rtl_gen.marcus.host import loading_carrier

    built = built or design_of(models.wire_for(load_model(model or "paper"), **sizes))
    loaded = load_model(model or built.model)
    carry = loading_carrier(built, loaded, engine, port)
    wire = models.wire_for(loaded, **built.settings())
    return host.in_hardware(wire, split_text(sentences, split or _usual_split(loaded)), carry)


def _usual_split(model: Model) -> str:
    return "lines" if isinstance(model, PaperModel) else "sentences"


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
    packets: bool = False,
    seed: int = 0,
) -> PaperModel:
    """Train the papers' network on a rule file, or on the shipped one, `paper`.

    The default lexicon is the `.lexicon` file of the same name, or else the shipped one. The
    network sees the top node's packets only if asked to, or if its label and children do not tell
    which rule is to fire.
    """
    from pysim.marcus.paper.training import train

    path = models.DATA / "paper.rules" if rules == "paper" else rules
    grammar = grammar_from_text(read_text(path, max_bytes=MAX_FILE_BYTES), str(path))
    if lexicon is None:
        beside = Path(path).with_suffix(".lexicon")
        lexicon = beside if beside.exists() else models.DATA / "paper.lexicon"
    words = _read_lexicon(lexicon, grammar)
    return train(
        grammar,
        words,
        method=method,
        optimiser=optimiser,
        hidden=hidden,
        packets=packets,
        seed=seed,
    )


def train_treebank(
    treebank: PathLike,
    dev: PathLike | None = None,
    *,
    recipe: str | None = None,
    epochs: int | None = None,
    max_bytes: int | None = None,
    tagger: bool = True,
    floats: bool = True,
    credit: str = "",
    seed: int = 0,
    progress: Callable[[str], None] = lambda _: None,
) -> DependencyModel:
    """Train a tagger and a parser on CoNLL-U. With `dev`, keep the late parser that is best on it.

    The `recipe` is `fast` or `accurate`, which is the default from 100,000 words. Without
    `floats`, an `accurate` model keeps only its integers, in a third of the room.
    """
    from pysim.marcus.dependency.recipes import plan_named
    from pysim.marcus.dependency.training import train

    sentences = read_treebank(treebank, annotated=True)
    held_out = [] if dev is None else read_treebank(dev, annotated=True)
    large = sum(len(sentence.words) for sentence in sentences) >= _LARGE_TREEBANK
    chosen = plan_named(
        recipe or ("accurate" if large else "fast"), epochs, max_bytes, tagger=tagger
    )
    if not floats and chosen.parser.folded:
        raise ParsegateError("only the accurate recipe's models can do without their floats")
    model = replace(train(sentences, chosen, held_out, seed, progress), credit=credit)
    return model if floats else model.without_floats()


def evaluate(
    treebank: PathLike, model: Model | PathLike = "ewt", *, given: str = "tags", **options: Any
) -> Scores:
    """Score a treebank model on CoNLL-U. It is `given` the words with their `tags`, the `words`
    alone, or only the `text`. Takes `parse_all`'s options."""
    from pysim.marcus.dependency.result import Dependencies
    from pysim.marcus.dependency.scoring import raw_text, score, without_tags

    check_choice("given", given, GIVEN)
    loaded = load_model(model)
    if isinstance(loaded, PaperModel):
        raise ParsegateError("only a treebank model, such as atis or ewt, can be scored")
    truth = read_treebank(treebank, annotated=True)
    inputs: Iterable[Input] = truth
    if given != "tags":
        inputs = raw_text(truth) if given == "text" else map(without_tags, truth)
    return score(truth, cast(Iterator[Dependencies], parse_all(inputs, loaded, **options)))


def import_weights(
    weights: PathLike,
    model: Model | PathLike,
    *,
    activation: str = "relu",
    treebank: PathLike | None = None,
) -> tuple[Model, dict[str, float]]:
    """`model` with networks that were trained elsewhere, from safetensors or `.npz`, in integers.

    Also gives, for each network, the percentage of steps at which the integers choose as the given
    floats do. A treebank model needs a `treebank` to take those steps through.
    """
    from pysim.marcus.tensors import ACTIVATIONS, read_tensors

    check_choice("activation", activation, ACTIVATIONS)
    loaded, given = load_model(model), read_tensors(weights)
    exchange, sentences = _exchange(loaded, treebank, needed=True)
    try:
        new, same = exchange.imported(loaded, given, activation, *sentences)
    except ParsegateError as error:
        raise ParsegateError(error.message, Location(str(weights))) from None
    return new, same


def export_tensors(
    part: str, model: Model | PathLike = "paper", *, treebank: PathLike | None = None
) -> bytes:
    """A safetensors file for training elsewhere: the float `tensors`, as `import_weights` takes
    them, or the `examples` to learn from, which for a treebank model come from a `treebank`."""
    from pysim.marcus.tensors import tensor_bytes

    check_choice("part", part, TENSOR_EXPORTS)
    loaded = load_model(model)
    exchange, sentences = _exchange(loaded, treebank, needed=part == "examples")
    return tensor_bytes(getattr(exchange, part)(loaded, *sentences))


def _exchange(
    model: Model, treebank: PathLike | None, *, needed: bool
) -> tuple[ModuleType, list[list[Sentence]]]:
    """The model's kind's `exchange` module, and the treebank if that is to take one."""
    rules = isinstance(model, PaperModel)
    if (treebank is None) == (needed and not rules):
        raise ParsegateError(
            "this needs a treebank" if treebank is None else "this takes no treebank"
        )
    module = import_module(f"pysim.marcus.{'paper' if rules else 'dependency'}.exchange")
    return module, [] if treebank is None else [read_treebank(treebank, annotated=True)]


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
    """The text of a C `header` that parses a sentence, of a `$readmemh` `memory` image, or of
    a rule model's `rules` or `lexicon`. `name` prefixes the names in C."""
    loaded = load_model(model)
    check_choice("part", part, EXPORTS)
    if part in ("rules", "lexicon"):
        if not isinstance(loaded, PaperModel):
            raise ParsegateError(f"a treebank model has no {part}")
        return loaded.grammar.text if part == "rules" else loaded.lexicon.text
    from rtl_gen.marcus.header import c_header
    from rtl_gen.marcus.images import memory_images

    if not re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII):
        raise ParsegateError(f"{name!r} is no C identifier")
    return (
        c_header(loaded, name) if part == "header" else memory_images(loaded, None)["weights.mem"]
    )


def _read_lexicon(path: PathLike, grammar: PacketGrammar) -> EnglishLexicon:
    return lexicon_from_text(read_text(path, max_bytes=MAX_FILE_BYTES), grammar, str(path))
