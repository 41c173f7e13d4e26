"""Fanty's network, step by step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from parsegate.dynamics import DynamicsOptions, choose_dynamics, design
from parsegate.grammars import GrammarLike, as_grammar
from parsegate.pictures import outcome_of
from parsegate.result import Result
from parsegate.settled import Settled
from pysim.arch.dynamic.catalogue import Catalogue
from pysim.arch.dynamic.circuit import Circuit, strips_of
from pysim.arch.dynamic.learning import AddedUnit, LearningNetwork
from pysim.arch.dynamic.ranking import Ranking
from pysim.arch.dynamic.reading import TreeReader
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.history import History
from pysim.arch.network.three_level import ON, PRIMED, run_three_level
from pysim.arch.network.units import Network, UnitKind, build_network
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, SentenceLike, encode
from pysim.pages import embed
from pysim.pages.trace import network_page
from pysim.text.files import PathLike, write_whole
from pysim.wire.protocol import Status


@dataclass(frozen=True)
class Trace:
    """Units are named `SYMBOL.start.length`, with the start counted from 1, as in the paper.

    The input is primed at step 1. Where a method takes a step, the default is the last. In Jupyter,
    a trace shows itself as the page that `write_html` writes.
    """

    network: Network
    history: History
    results: Mapping[int, Result]
    """What each parse gave, by its first step. Only a network that learns parses twice."""
    dynamics: Dynamics | None = None
    added: Sequence[AddedUnit] = ()
    phases: Mapping[int, str] = field(default_factory=dict)
    """The phases of learning, by first step: `parse`, `local`, `global`, `deferred` or `again`."""

    @property
    def result(self) -> Result:
        return self.results[1]

    @property
    def stable_after(self) -> int:
        return self.history.stable_after

    @property
    def units(self) -> Catalogue:
        return Catalogue(self.network, self.added)

    def potentials(self, step: int | None = None) -> dict[str, float]:
        """The nonterminal units that are not at rest: 5 is primed, and 10 is on."""
        potentials = self.history.at(self.stable_after if step is None else step)
        nonterminal = self.network.kinds == UnitKind.NONTERMINAL
        units = np.flatnonzero((potentials[: self.network.size] > 0) & nonterminal)
        return {self.network.name(unit): float(potentials[unit]) for unit in units.tolist()}

    def course(self, name: str) -> list[float]:
        """The potential of a unit of any kind, such as `NP.1.2 -> det.1 NP2.2.1`, from step 0."""
        units = [unit for unit in self.history.active if self.units[unit].name == name]
        course = [0.0]
        for changed, values in self.history.changes[: self.stable_after]:
            course.append(float(max(values[np.isin(changed, units)], default=course[-1])))
        return course

    def primed(self, step: int | None = None) -> list[str]:
        """The nonterminal units that are primed or on."""
        return [name for name, level in self.potentials(step).items() if level >= PRIMED]

    def on(self, step: int | None = None) -> list[str]:
        return [name for name, level in self.potentials(step).items() if level >= ON]

    def to_json(self, step: int | None = None) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "step": self.stable_after if step is None else step,
            "primed": self.primed(step),
            "on": self.on(step),
            "stable_after": self.stable_after,
        }
        if self.dynamics and self.dynamics.near_miss:
            potentials = self.potentials(step).items()
            fields["partial"] = {name: round(p, 4) for name, p in potentials if p < PRIMED}
        return fields | (self.result.to_json() if self.dynamics else {})

    def write_vcd(self, path: PathLike) -> None:
        """Write a waveform of every unit that ever leaves rest, at 10 ns a step."""
        write_whole(path, self.history.to_vcd(lambda unit: self.units[unit][:2]))

    def to_html(self, step: int | None = None) -> str:
        """One self-contained page, with a slider that opens at `step`."""
        result = self.result
        tokens = [result.text_of(start, 1) for start in range(len(result.encoded.sentence))]
        outcomes = {first: outcome_of(each) for first, each in self.results.items()}
        step = self.stable_after if step is None else min(step, self.stable_after)
        return network_page(
            result.text, tokens, self.units, self.history, outcomes, self.phases, step
        )

    def write_html(self, path: PathLike, step: int | None = None) -> None:
        write_whole(path, self.to_html(step))

    def _repr_html_(self) -> str:
        return embed(self.to_html(), height=760)


def trace(
    grammar: GrammarLike,
    sentence: SentenceLike | Encoded,
    *,
    max_len: int | None = None,
    engine: str = "model",
    learn: bool = False,
    **options: Unpack[DynamicsOptions],
) -> Trace:
    """Run the paper's network on a sentence, in the model or as simulated hardware.

    The network is built for `max_len` tokens; by default, for as many as the sentence has. With
    `learn`, it learns from a near miss, spreads the rules, and then parses the sentence again.
    """
    grammar = as_grammar(grammar)
    encoded = encode(grammar.alphabet, sentence)
    for position, word in encoded.unknown:
        if min(encoded.sentence[position]) >= grammar.alphabet.size:
            raise ParsegateError(f"the grammar has no word {word!r}", encoded.location)
    if not encoded.sentence:
        raise ParsegateError("the sentence is empty, and no unit spans nothing", encoded.location)
    max_len = max_len or len(encoded.sentence)
    if learn and engine != "model":
        raise ParsegateError(
            "only the model has free match units and pools to trace; a core learns with spare "
            "rules, as `parsegate learn --engine` shows"
        )
    if learn:
        options["near_miss"] = True
    dynamics = choose_dynamics(grammar, **options)
    if learn:
        return _trace_learning(grammar, encoded, max_len, dynamics)
    if not (options.get("disambiguate") or options.get("near_miss")):
        return _trace_plain(grammar, encoded, max_len, engine)

    network = build_network(grammar, max_len)
    circuit = Circuit.wire(network.size, strips_of(network), Ranking(network.grammar, dynamics))
    settling = Settling.of(network, circuit, encoded.sentence)
    history = History(network.size, settling.run())
    if engine != "model":
        from rtl_gen.arch.dynamic.probe import watch_potentials

        hardware = design(grammar, max_len=max_len, **options)
        watched = watch_potentials(hardware, encoded.sentence, _steps_to_watch(history), engine)
        history = History(network.size, watched)
    winners = circuit.matches(history.at(history.stable_after) == ON)
    result = Settled(TreeReader(grammar), encoded, settling.status, winners)
    return Trace(network, history, {1: result}, dynamics)


def _steps_to_watch(model: History) -> int:
    """One more than the model took, so that hardware that goes on changing is seen to."""
    return model.stable_after + 1


def _trace_plain(grammar: Grammar, encoded: Encoded, max_len: int, engine: str) -> Trace:
    network = build_network(grammar, max_len)
    history = History(network.size, run_three_level(network, encoded.sentence))
    if engine != "model":
        from rtl_gen.arch.network.probe import watch_units

        watched = watch_units(grammar, max_len, encoded.sentence, _steps_to_watch(history), engine)
        history = History(network.size, (np.where(on, ON, PRIMED * up) for up, on in watched))
    status = Status.ACCEPT if ON in history.at(history.stable_after) else Status.REJECT
    return Trace(network, history, {1: Result(grammar, encoded, status)})


def _trace_learning(grammar: Grammar, encoded: Encoded, max_len: int, dynamics: Dynamics) -> Trace:
    history, reader = History(0), TreeReader(grammar)
    phases = {1: "parse"}
    results: dict[int, Result] = {}

    def watch(phase: str, potentials: NDArray[np.float64]) -> None:
        history.append(potentials)
        phase = "again" if results else phase
        if phase != phases[max(phases)]:
            phases[len(history.changes)] = phase

    learner = LearningNetwork(grammar, max_len, dynamics, watch)
    lesson = learner.teach(encoded.sentence)
    results[1] = Settled(reader, encoded, *lesson)
    if lesson.rules:
        first = len(history.changes) + 1
        again = learner.parse(encoded.sentence)
        results[first] = Settled(reader, encoded, again.status, again.winners)
    return Trace(learner.network, history, results, dynamics, learner.added, phases)
