"""Stages 4 to 7 together: a sentence's candidates, scored and compiled into a network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from pysim.errors import ParsegateError
from pysim.mdn.candidates import CandidateArc, Candidates
from pysim.mdn.level_table import Votes
from pysim.mdn.model import Model
from pysim.mdn.network import CandidateNetwork, Equilibrium, Flags, relate, settle, settle_all
from pysim.mdn.selection import Selection
from pysim.mdn.sentences import MAX_CHARACTERS, JapaneseSentence

MAX_NODES = 4096
_MAX_ATTEMPTS = 200
_BATCH_BUNSETSU = 3000  # a batch ends once it has this many, which bounds its memory

Arc = tuple[int, int]  # the bunsetsu indices of a modifier and its head


class Corrections(NamedTuple):
    """What a user has said about the attachments (section 8.3)."""

    forbid: frozenset[Arc] = frozenset()
    force: frozenset[Arc] = frozenset()

    @classmethod
    def of(cls, forbid: Iterable[Arc] = (), force: Iterable[Arc] = ()) -> Corrections:
        return cls(
            *(frozenset((phrase, verb) for phrase, verb in arcs) for arcs in (forbid, force))
        )


class _Batch:
    """The candidates of some sentences, and the reasons for their scores when those are asked for.

    `rows` are the candidates that became nodes.
    """

    def __init__(self, model: Model, found: Candidates, selection: Selection, kept: Flags) -> None:
        self.model, self.found = model, found
        self._selection, self._kept = selection, kept
        self.rows = selection.rows[kept]

    @cached_property
    def arcs(self) -> list[CandidateArc]:
        return self.found.arcs(self.rows)

    @cached_property
    def votes(self) -> tuple[Votes, dict[int, Votes]]:
        """A column for each node; and by its place, that of each modifier's best non-node."""
        others = self._selection.runners_up(self._kept)
        rows = np.append(self.rows, others)
        votes = np.array([each[rows] for each in self.model.votes(self.found)])
        votes = votes.reshape(len(self.model.voters), len(rows))
        places = self.found.modifier[others].tolist()
        return votes, dict(zip(places, votes.T[len(self.rows) :], strict=True))


@dataclass(eq=False)
class Problem:
    """A sentence that is ready to settle. Candidate k is node k of the network."""

    sentence: JapaneseSentence
    network: CandidateNetwork
    too_long: str  # the limit that the sentence is past, if any
    corrections: Corrections
    _batch: _Batch
    _nodes: Sequence[int]  # among those of the batch

    @property
    def model(self) -> Model:
        return self._batch.model

    @cached_property
    def candidates(self) -> list[CandidateArc]:
        return list(map(self._batch.arcs.__getitem__, self._nodes))

    @cached_property
    def votes(self) -> Votes:
        """A row for each of the model's voters, and a column for each node."""
        return self._batch.votes[0].take(np.array(self._nodes, np.int64), axis=1)

    def runner_up(self, node: int) -> Votes | None:
        """The votes for the best candidate of this node's modifier that became no node."""
        batch = self._batch
        return batch.votes[1].get(batch.found.modifier[batch.rows[self._nodes[node]]])

    @cached_property
    def scores(self) -> list[float]:
        return list(self.votes.sum(axis=0).round(9).tolist())

    def main_heads(self, chosen: Sequence[int]) -> dict[int, int]:
        """For each modifier, the head of its strongest winner."""
        phrases, verbs = self.network.nodes.T[:2].tolist()
        return {phrases[node]: verbs[node] for node in reversed(chosen)}

    def settle(self, *, fixed: bool = True) -> Equilibrium:
        network = self.network.quantised() if fixed else self.network
        return settle(network, self.model.rules.link_table)

    def search(self, *, fixed: bool = True) -> tuple[Problem, Equilibrium]:
        """Find a head for every modifier, when settling left one without.

        All the candidates become nodes, and each of the stranded modifier's is tried in turn as its
        only one. Corrections and users' complete exclusions make this necessary.
        """
        [whole] = _problems([self.sentence], self.model, self.corrections, prune=False)
        phrases = self._phrases()
        waiting = [(self if whole.too_long else whole, -1)]
        for _ in range(_MAX_ATTEMPTS):
            if not waiting:
                break
            problem, pinned = waiting.pop()
            problem = problem._pinning(pinned) if pinned >= 0 else problem
            if problem._phrases() != phrases:
                continue
            outcome = problem.settle(fixed=fixed)
            stranded = problem.stranded(outcome)
            if not stranded:
                return problem, outcome
            nodes = [n for n, each in enumerate(problem.candidates) if each.phrase == min(stranded)]
            waiting += [(problem, node) for node in sorted(nodes, key=problem.scores.__getitem__)]
        raise _contradiction(self.sentence)

    def stranded(self, outcome: Equilibrium) -> set[int]:
        """The modifiers that `outcome` leaves without a head."""
        phrases = self.network.nodes[:, 0].tolist()
        return set(phrases).difference(map(phrases.__getitem__, outcome.chosen))

    def _pinning(self, node: int) -> Problem:
        nodes, drives = self.network
        kept = ~self.model.rules.link_table.complete[relate(nodes[node], nodes.T)]
        network = CandidateNetwork(nodes[kept], drives[kept])
        return replace(self, network=network, _nodes=list(compress(self._nodes, kept)))

    def _phrases(self) -> set[int]:
        return set(self.network.nodes[:, 0].tolist())


def problems_of(
    sentences: Iterable[JapaneseSentence], model: Model, corrections: Corrections
) -> Iterator[list[Problem]]:
    """The sentences' problems, in batches."""
    batch: list[JapaneseSentence] = []
    size = 0
    for sentence in sentences:
        batch.append(sentence)
        size += sum(map(len, sentence.parts))
        # A correction may not fit a sentence, and those before it must still be answered.
        if size >= _BATCH_BUNSETSU or any(corrections):
            yield _problems(batch, model, corrections)
            batch, size = [], 0
    if batch:
        yield _problems(batch, model, corrections)


def solve(problems: Sequence[Problem], *, fixed: bool) -> Iterator[tuple[Problem, Equilibrium]]:
    """Settle the problems, which have one model, so that every modifier has a head."""
    networks = [each.network for each in problems]
    outcomes = settle_all(networks, problems[0].model.rules.link_table, rounded=fixed)
    for problem, outcome in zip(problems, outcomes, strict=True):
        yield problem.search(fixed=fixed) if problem.stranded(outcome) else (problem, outcome)


def _problems(
    sentences: Sequence[JapaneseSentence],
    model: Model,
    corrections: Corrections,
    *,
    prune: bool = True,
) -> list[Problem]:
    lexicons, named = [model.lexicon] * len(sentences), corrections.forbid | corrections.force
    found = Candidates(sentences, lexicons, phrases_only=model.phrases_only, also=named)
    allowed = np.ones(len(found), bool)
    if any(corrections) and sentences[0].parts:
        allowed = _allowed(found, corrections, *sentences)
    selection = Selection(found, model.scores(found), allowed)
    everything = np.ones(len(selection.rows), bool)
    kept = selection.plausible() if prune and not model.phrases_only else everything
    batch = _Batch(model, found, selection, kept)
    nodes, drives = found.nodes(batch.rows), selection.drives[kept]
    bounds = found.modifier[batch.rows].searchsorted(found.bounds).tolist()
    problems = []
    for sentence, (start, end) in zip(sentences, pairwise(bounds), strict=True):
        too_long = _past_limit(sentence, end - start)
        end = start if too_long else end
        network = CandidateNetwork(nodes[start:end], drives[start:end])
        problems.append(Problem(sentence, network, too_long, corrections, batch, range(start, end)))
    return problems


def _past_limit(sentence: JapaneseSentence, nodes: int) -> str:
    if not sentence.parts:
        return f"longer than the limit of {MAX_CHARACTERS:,} characters"
    if nodes > MAX_NODES:
        return f"{nodes:,} candidates are more than the limit of {MAX_NODES:,}"
    return ""


def _allowed(found: Candidates, corrections: Corrections, sentence: JapaneseSentence) -> Flags:
    """The candidates that the corrections leave.

    The paper only starts a wrong candidate at zero, from where it could recover.
    """
    phrase, verb = found.number[found.modifier], found.number[found.head]
    arcs = set(zip(phrase.tolist(), verb.tolist(), strict=True))
    for arc in sorted((corrections.forbid | corrections.force) - arcs):
        raise ParsegateError(_why_no_candidate(arc, arcs, sentence), sentence.location)
    allowed = np.ones(len(found), bool)
    for start, end in corrections.forbid:
        allowed &= (phrase != start) | (verb != end)
    for start, end in corrections.force:
        forced = [head for modifier, head in corrections.force if modifier == start]
        allowed &= (phrase != start) | np.isin(verb, forced)
        allowed &= ~((start < phrase) & (phrase < end) & (end < verb))
    # Nothing can land under a modifier's shortest arc, so no share should go to such a candidate.
    for start in np.unique(phrase)[::-1].tolist():
        own = slice(*phrase.searchsorted([start, start + 1]))
        if (end := verb[own][allowed[own]].min(initial=len(found.number))) > start + 1:
            allowed &= ~((phrase < start) & (start < verb) & (verb < end))
    left = set(zip(phrase[allowed].tolist(), verb[allowed].tolist(), strict=True))
    if not corrections.force <= left or dict(left).keys() != dict(arcs).keys():
        raise _contradiction(sentence)
    return allowed


def _contradiction(sentence: JapaneseSentence) -> ParsegateError:
    cause = "no reading meets the corrections and complete exclusions with a head for each phrase"
    return ParsegateError(cause, sentence.location)


def _why_no_candidate(arc: Arc, arcs: set[Arc], sentence: JapaneseSentence) -> str:
    names = [f"{index} ({each.text})" for index, each in enumerate(sentence.bunsetsu)]
    if heads := [names[head] for modifier, head in sorted(arcs) if modifier == arc[0]]:
        cause = f"the candidates of {names[arc[0]]} are {', '.join(heads)}"
    else:
        modifiers = ", ".join(names[modifier] for modifier in sorted(dict(arcs)))
        cause = f"the modifiers are {modifiers}" if modifiers else "the sentence has no modifier"
    return f"{arc[0]}:{arc[1]} is no candidate: {cause}"
