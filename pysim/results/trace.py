"""A record of Fanty's network at work on one sentence, and the runs that make one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.pages import embed
from pysim.pages.trace import network_page
from pysim.results.result import Result, summary_of
from pysim.results.rule_trace import RuleTrace
from pysim.results.settled import Settled
from pysim.text.files import PathLike, check_not_input, write_whole
from pysim.wire.protocol import Status

Potentials = Iterable[NDArray[np.number]]
"""Those of all units, step after step."""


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
        check_not_input(path, self.result.grammar.files)
        write_whole(path, self.history.to_vcd(lambda unit: self.units[unit][:2]))

    def to_html(self, step: int | None = None, *, units: bool = False) -> str:
        """One self-contained page, with a slider that opens at `step`.

        Over bytes it draws the rules over the text, unless given a step, `units` or dynamics.
        """
        result = self.result
        asks_for_units = units or step is not None or self.dynamics
        if result.grammar.alphabet.words is None and not asks_for_units:
            return RuleTrace(result).to_html()
        tokens = [result.text_of(start, 1) for start in range(len(result.encoded.sentence))]
        outcomes = {first: summary_of(each) for first, each in self.results.items()}
        step = self.stable_after if step is None else min(step, self.stable_after)
        shown = (result.text, tokens, self.units, self.history, outcomes, self.phases, step)
        return network_page(*shown, inhibition=self.dynamics.inhibition if self.dynamics else None)

    def write_html(self, path: PathLike, step: int | None = None, *, units: bool = False) -> None:
        check_not_input(path, self.result.grammar.files)
        write_whole(path, self.to_html(step, units=units))

    def _repr_html_(self) -> str:
        return embed(self.to_html(), height=760)


def trace_parsing(
    grammar: Grammar,
    encoded: Encoded,
    max_len: int,
    dynamics: Dynamics | None,
    probe: Callable[[int], Potentials] | None,
) -> Trace:
    """`probe` watches hardware for a number of steps, and what it sees replaces the model's run."""
    network = build_network(grammar, max_len)
    if dynamics:
        circuit = Circuit.wire(network.size, strips_of(network), Ranking(network.grammar, dynamics))
        settling = Settling.of(network, circuit, encoded.sentence)
        history = History(network.size, settling.run())
    else:
        history = History(network.size, run_three_level(network, encoded.sentence))
    if probe:  # one step more, so that hardware that goes on changing is seen to
        history = History(network.size, probe(history.stable_after + 1))
    on = history.at(history.stable_after) == ON
    if dynamics:
        result: Result = Settled(TreeReader(grammar), encoded, settling.status, circuit.matches(on))
    else:
        result = Result(grammar, encoded, Status.ACCEPT if on.any() else Status.REJECT)
    return Trace(network, history, {1: result}, dynamics)


def trace_learning(grammar: Grammar, encoded: Encoded, max_len: int, dynamics: Dynamics) -> Trace:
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
    results[1] = taught = Settled(reader, encoded, *lesson)
    if lesson.rules:
        first = len(history.changes) + 1
        again = learner.parse(encoded.sentence)
        results[first] = Settled(reader, encoded, again.status, again.winners)
        if again.status is not Status.ACCEPT:
            taught.discard()
    return Trace(learner.network, history, results, dynamics, learner.added, phases)
