"""Stages 4 to 7 together: a sentence's candidates, scored and compiled into a network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.errors import ParsegateError
from pysim.mdn.candidates import CandidateArc, Candidates
from pysim.mdn.model import Model
from pysim.mdn.network import CandidateNetwork, Equilibrium, Flags, relate, settle, settle_all
from pysim.mdn.selection import Selection
from pysim.mdn.sentences import MAX_CHARACTERS, JapaneseSentence

MAX_NODES = 4096
_MAX_ATTEMPTS = 200
_BATCH_BUNSETSU = 1000  # a batch ends once it has this many, which bounds its memory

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


@dataclass(frozen=True)
class Problem:
    """A sentence that is ready to settle. Candidate k is node k of the network."""

    sentence: JapaneseSentence
    model: Model
    candidates: list[CandidateArc]
    network: CandidateNetwork
    votes: NDArray[np.float64]  # a row for each of the model's voters, a column for each node
    runners_up: Mapping[int, NDArray[np.float64]]  # votes for a modifier's best non-node
    too_long: str = ""  # the limit that the sentence is past, if any
    corrections: Corrections = field(default_factory=Corrections)

    @cached_property
    def scores(self) -> list[float]:
        return list(self.votes.sum(axis=0).tolist())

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
        return self._phrases() - {self.candidates[node].phrase for node in outcome.chosen}

    def _pinning(self, node: int) -> Problem:
        nodes, drives = self.network
        kept = ~self.model.rules.link_table.complete[relate(nodes[node], nodes.T)]
        return replace(
            self,
            candidates=[self.candidates[each] for each in np.flatnonzero(kept)],
            network=CandidateNetwork(nodes[kept], drives[kept]),
            votes=self.votes[:, kept],
        )

    def _phrases(self) -> set[int]:
        return {each.phrase for each in self.candidates}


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
    networks = [each.network.quantised() if fixed else each.network for each in problems]
    outcomes = settle_all(networks, problems[0].model.rules.link_table)
    for problem, outcome in zip(problems, outcomes, strict=True):
        yield problem.search(fixed=fixed) if problem.stranded(outcome) else (problem, outcome)


def _problems(
    sentences: Sequence[JapaneseSentence],
    model: Model,
    corrections: Corrections,
    *,
    prune: bool = True,
) -> list[Problem]:
    found = Candidates(sentences, [model.lexicon] * len(sentences), phrases_only=model.phrases_only)
    votes = model.votes(found)
    allowed = np.ones(len(found), bool)
    if any(corrections) and sentences[0].parts:
        allowed = _allowed(found, corrections, *sentences)
    selection = Selection(found, votes.sum(axis=0), allowed)
    everything = np.ones(len(selection.rows), bool)
    kept = selection.plausible() if prune and not model.phrases_only else everything
    rows, others = selection.rows[kept], selection.runners_up(kept)
    arcs, nodes, drives = found.arcs(rows), found.nodes(rows), selection.drives[kept]
    rivals = list(zip(found.number[found.modifier[others]].tolist(), votes.T[others], strict=True))
    votes = votes[:, rows]

    def slices(rows: NDArray[np.int64]) -> Iterator[slice]:
        bounds = found.modifier[rows].searchsorted(found.bounds).tolist()
        return (slice(*ends) for ends in pairwise(bounds))

    problems = []
    for sentence, own, theirs in zip(sentences, slices(rows), slices(others), strict=True):
        too_long = _past_limit(sentence, own.stop - own.start)
        own = slice(0) if too_long else own
        network = CandidateNetwork(nodes[own], drives[own])
        scored = votes[:, own], dict(rivals[theirs])
        problems.append(
            Problem(sentence, model, arcs[own], network, *scored, too_long, corrections)
        )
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


def main_heads(candidates: Sequence[CandidateArc], chosen: Sequence[int]) -> dict[int, int]:
    """For each modifier, the head of its strongest winner."""
    return {candidates[node].phrase: candidates[node].verb for node in reversed(chosen)}
