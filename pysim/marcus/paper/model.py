"""The hybrid parser: Marcus's machine, with a network to pick each rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.errors import check_choice
from pysim.fixed import Range, winner
from pysim.marcus.network import Perceptron
from pysim.marcus.paper.lexicon import EnglishLexicon, lexicon_from_text
from pysim.marcus.paper.machine import View, by_rules
from pysim.marcus.paper.rules import PacketGrammar, grammar_from_text
from pysim.marcus.paper.sight import OFF, ON, Sight
from pysim.modelfile import ModelFile
from pysim.text.files import PathLike

INPUTS = Range(OFF, ON)

OUTPUT_SCALE = 6
"""An integer output is the float output's sum times this."""
FLOOR = -9
"""If no integer output reaches this, which is an activation of -0.64, no rule fires."""

RAMP = 5.0
"""In fixed point, a straight ramp over this range of sums stands in for the logistic curve."""

CONTROLS = ("fixed", "float", "rules")
"""What can pick the rules: the network in either arithmetic, or their own patterns."""

_LEAST_ERROR = 1e-6


class Verdict(NamedTuple):
    rule: int | None
    activations: NDArray[Any]
    """Each rule's output, from -1 to 1."""
    error: float
    """The distance from the ideal output, which is 1 for the winner and -1 for the rest."""


def logistic(sums: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(0.5 + 0.5 * np.tanh(sums / 2))


def ramp(sums: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.clip(sums / RAMP, 0, 1))


ACTIVATIONS = {"logistic": logistic, "ramp": ramp}


def strength(verdicts: Sequence[Verdict]) -> float:
    """The reciprocal of the mean error of the steps."""
    return 1 / max(sum(verdict.error for verdict in verdicts) / len(verdicts), _LEAST_ERROR)


@dataclass(frozen=True, eq=False)
class PaperModel:
    grammar: PacketGrammar
    lexicon: EnglishLexicon
    network: Perceptron
    float_layers: Sequence[NDArray[np.float32]]
    traits: Sequence[str] | None = None
    """What the network sees of the stack's top node. With None, it sees the node's packets."""
    activation: str = "logistic"
    """Of the float network's hidden units."""

    KIND: ClassVar[str] = "marcus-rules"

    @cached_property
    def sight(self) -> Sight:
        return Sight(self.grammar, self.traits)

    @property
    def networks(self) -> list[Perceptron]:
        return [self.network]

    @property
    def weight_bytes(self) -> int:
        return sum(layer.size for layer in self.network.layers)

    def judge(self, control: str = "fixed") -> Callable[[View], Verdict]:
        check_choice("control", control, CONTROLS)
        return self._judges[control]

    @cached_property
    def _judges(self) -> dict[str, Callable[[View], Verdict]]:
        # Sentences differ far more than the views that they give, so most steps are look-ups.
        judges = self._by_integers, self._by_floats, self._by_rules
        return {name: lru_cache(1 << 15)(j) for name, j in zip(CONTROLS, judges, strict=True)}

    def _by_integers(self, view: View) -> Verdict:
        scores = self.network.scores(self.sight.encode(view))
        best = int(winner(scores))
        return _verdict(scores / OUTPUT_SCALE, best, fires=scores[best] >= FLOOR)

    def _by_floats(self, view: View) -> Verdict:
        first, second = self.float_layers
        inputs = np.divide(self.sight.encode(view), ON)
        hidden = ACTIVATIONS[self.activation](inputs @ first[:-1] + first[-1])
        sums = hidden @ second[:-1] + second[-1]
        return _verdict(sums, int(sums.argmax()), fires=sums.max() * OUTPUT_SCALE >= FLOOR)

    def _by_rules(self, view: View) -> Verdict:
        rule = by_rules(self.grammar)(view)
        return Verdict(rule, np.where(np.arange(len(self.grammar.rules)) == rule, 1.0, -1.0), 0)

    def save(self, path: PathLike) -> None:
        self.to_file().write(path)

    def to_file(self) -> ModelFile:
        """A model that format 1 can hold keeps its bytes, and so its build ID."""
        texts = {"rules": self.grammar.text, "lexicon": self.lexicon.text}
        floats = {f"float.layer{index}": layer for index, layer in enumerate(self.float_layers)}
        settings, arrays = texts | self.network.settings(), self.network.arrays() | floats
        if self.traits is None and self.activation == "logistic":
            return ModelFile(self.KIND, 1, settings, arrays)
        settings["activation"] = self.activation
        settings |= {} if self.traits is None else {"traits": list(self.traits)}
        return ModelFile(self.KIND, 2, settings, arrays)

    @classmethod
    def from_file(cls, file: ModelFile) -> PaperModel:
        grammar = grammar_from_text(file.setting("rules", str), f"{file.source} (rules)")
        lexicon = lexicon_from_text(
            file.setting("lexicon", str), grammar, f"{file.source} (lexicon)"
        )
        traits = file.strings("traits") if "traits" in file.settings else None
        activation = file.setting("activation", str) if file.version > 1 else "logistic"
        if activation not in ACTIVATIONS or not set(traits or ()) <= set(grammar.traits):
            raise file.damaged("its activation or one of its traits is unknown")
        inputs = len(Sight(grammar, traits).input_names)
        network = Perceptron.from_file(file, inputs, len(grammar.rules))
        if len(network.layers) != 2:
            raise file.damaged("it must have one hidden layer")
        floats = [
            file.array(f"float.layer{n}", layer.shape) for n, layer in enumerate(network.layers)
        ]
        return cls(grammar, lexicon, network, floats, traits, activation)


def _verdict(sums: NDArray[Any], best: int, *, fires: bool) -> Verdict:
    activations = 2 * logistic(sums) - 1
    ideal = np.where(np.arange(len(sums)) == best, 1, -1)
    return Verdict(best if fires else None, activations, float(np.linalg.norm(activations - ideal)))
