"""The Modification Deciding Network: Japanese text in, attachments out.

>>> from parsegate import mdn
>>> mdn.parse("私は彼が昨日作曲した曲を聞いた。").heads
[5, 3, 3, 4, 5, None]
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from pysim.errors import Location, ParsegateError
from pysim.mdn.analysis import Analysis, Attachment, Link, PlacedMorpheme
from pysim.mdn.host import BATCH, batches, in_core, in_software
from pysim.mdn.model import Model, for_core, load_model
from pysim.mdn.page import picture
from pysim.mdn.problem import Arc, Corrections
from pysim.mdn.scoring import Evaluation, read_scorable
from pysim.mdn.sentences import JapaneseSentence, read_sentences
from pysim.mdn.wire import DEFAULT_NODES
from pysim.text.files import PathLike, write_whole
from rtl_gen.host.carrier import carrier, check_engine

if TYPE_CHECKING:
    from rtl_gen.bundle.manifest import Bundle
    from rtl_gen.host.port import Port

__all__ = [
    "Analysis",
    "Attachment",
    "Evaluation",
    "Link",
    "Model",
    "PlacedMorpheme",
    "evaluate",
    "generate",
    "load_model",
    "parse",
    "parse_all",
    "read_sentences",
    "train",
    "write_html",
]

ENGINES = ("model", "float", "amaranth", "icarus", "verilator")
MAX_PAGE_SENTENCES = 1000


def parse(
    text: str | JapaneseSentence,
    model: Model | PathLike = "gsd",
    *,
    forbid: Iterable[Arc] = (),
    force: Iterable[Arc] = (),
    engine: str = "model",
    nodes: int = DEFAULT_NODES,
    port: Port | PathLike | None = None,
) -> Analysis:
    """Analyse one sentence. `forbid` and `force` take (modifier, head) bunsetsu indices.

    The engine `model` is the fixed-point golden model; the simulators run a core of `nodes` nodes.
    With `port`, the core is on a board; if the `Port` names its bundle, that gives the nodes.
    """
    [analysis] = parse_all(
        [text], model, forbid=forbid, force=force, engine=engine, nodes=nodes, port=port
    )
    return analysis


def parse_all(
    texts: Iterable[str | JapaneseSentence],
    model: Model | PathLike = "gsd",
    *,
    forbid: Iterable[Arc] = (),
    force: Iterable[Arc] = (),
    engine: str = "model",
    nodes: int = DEFAULT_NODES,
    port: Port | PathLike | None = None,
    batch: int = BATCH,
) -> Iterator[Analysis]:
    """Analyse sentences, such as those of `read_sentences`, in order and with one simulation.

    Sentences are taken `batch` at a time, which is faster. Pass 1 if each must be answered at once.
    """
    if isinstance(texts, str):
        raise ParsegateError("parse_all takes several sentences; for one, call parse")
    check_engine(engine, ENGINES, port)
    loaded = load_model(model)
    corrections = Corrections.of(forbid, force)
    if port is None and engine in ("model", "float"):
        return in_software(batches(texts, loaded, corrections, batch), fixed=engine == "model")

    from rtl_gen.host.port import Port
    from rtl_gen.mdn.design import MdnDesign

    port = None if port is None else Port.of(port)
    built = port.design(MdnDesign) if port else None
    loaded = for_core(loaded, built.rules) if built else loaded
    design = MdnDesign(loaded.rules, built.wire.nodes if built else nodes)
    problems = batches(texts, loaded, corrections, batch)
    return in_core(problems, design.wire, carrier(design, engine, port))


def write_html(analyses: Analysis | Iterable[Analysis], path: PathLike) -> None:
    """Write one self-contained page with the candidate arcs and their activation curves."""
    several = [analyses] if isinstance(analyses, Analysis) else analyses
    shown = list(itertools.islice(several, MAX_PAGE_SENTENCES + 1))
    if not 1 <= len(shown) <= MAX_PAGE_SENTENCES:
        cause = f"a page shows from 1 to {MAX_PAGE_SENTENCES:,} sentences"
        raise ParsegateError(cause, Location(str(path)))
    write_whole(path, picture(shown))


def train(
    treebank: PathLike,
    start: Model | PathLike = "paper",
    *,
    progress: Callable[[str], None] = lambda _: None,
) -> Model:
    """Induce case frames from a CoNLL-U treebank, and fit the weights of `start`'s rules to it."""
    from pysim.mdn import training

    model = load_model(start)
    return training.train(read_scorable(treebank), model, progress)


def evaluate(
    treebank: PathLike,
    model: Model | PathLike = "gsd",
    *,
    engine: str = "model",
    nodes: int = DEFAULT_NODES,
) -> Evaluation:
    """Score a model on a CoNLL-U treebank, given its words and bunsetsu."""
    loaded = load_model(model)
    examples = read_scorable(treebank)
    sentences = [example.sentence for example in examples]

    def heads(model: Model, engine: str) -> list[dict[int, int | None]]:
        analyses = parse_all(sentences, model, engine=engine, nodes=nodes)
        return [dict(enumerate(each.heads)) for each in analyses]

    return Evaluation.of(examples, heads(loaded, engine), heads(loaded.without_links(), "model"))


def generate(
    folder: PathLike,
    model: Model | PathLike = "gsd",
    *,
    nodes: int = DEFAULT_NODES,
    name: str = "mdn",
    reset: str = "high",
    force: bool = False,
) -> Bundle:
    """Write a bundle with a core of `nodes` nodes that has the model's link rules built in."""
    from rtl_gen.bundle.writer import write_bundle
    from rtl_gen.mdn.design import MdnDesign

    design = MdnDesign(load_model(model).rules, nodes)
    return write_bundle(design, folder, name=name, reset=reset, force=force)
