"""Finding and loading either kind of model, and sizing a core for it."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from pysim.errors import Location, ParsegateError
from pysim.marcus.network import VERSIONS
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.paper.wire import PaperWire
from pysim.modelfile import read_model
from pysim.text.files import PathLike

# A rule model's command should not wait while the dependency parser is imported.
if TYPE_CHECKING:
    from pysim.marcus.dependency.model import DependencyModel
    from pysim.marcus.dependency.wire import DependencyWire

Model: TypeAlias = "PaperModel | DependencyModel"
Lanes: TypeAlias = int | Literal["all"] | None

DATA = Path(__file__).parent / "data"
SHIPPED = ("paper", "atis", "ewt")


def load_model(model: Model | PathLike) -> Model:
    """A model file, or a shipped model: `paper`, `atis` or `ewt`. A model is returned as it is."""
    if not isinstance(model, str | os.PathLike):
        return model
    if model in SHIPPED:
        return _shipped(str(model))
    if not Path(model).exists():
        cause = f"no such file, nor one of the shipped models ({', '.join(SHIPPED)})"
        raise ParsegateError(cause, Location(str(model)))
    file = read_model(model, VERSIONS)
    if file.kind == PaperModel.KIND:
        return PaperModel.from_file(file)
    from pysim.marcus.dependency.model import DependencyModel

    return DependencyModel.from_file(file)


@cache
def _shipped(name: str) -> Model:
    return load_model(DATA / f"{name}.safetensors")


def wire_for(
    model: Model, lanes: Lanes = None, max_len: int | None = None, stack_depth: int | None = None
) -> PaperWire | DependencyWire:
    """The sizes of a core. By default the paper's fits an iCE40 UP5K, and a treebank's an ECP5."""
    widest = max(model.network.sizes[1:])
    if isinstance(model, PaperModel):
        count = None if lanes == "all" else min(widest, 7) if lanes is None else lanes
        depth = 32 if stack_depth is None else stack_depth
        return PaperWire(model, count, 64 if max_len is None else max_len, depth)
    from pysim.marcus.dependency.wire import DependencyWire

    if lanes == "all":
        raise ParsegateError(f"a treebank model cannot be fully parallel; use up to {widest} lanes")
    if stack_depth is not None:
        raise ParsegateError("a treebank model's stack is as deep as its longest sentence")
    count = min(widest, 96) if lanes is None else lanes
    return DependencyWire(model, count, 255 if max_len is None else max_len)
