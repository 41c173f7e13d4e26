"""Stages 4 to 7 together: a sentence's candidates, scored and compiled into a network."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.errors import ParsegateError
from pysim.mdn.candidates import CandidateArc, find_candidates
from pysim.mdn.lexicon import DEEP_CASES
from pysim.mdn.model import Model
from pysim.mdn.network import CandidateNetwork, Equilibrium, Node, relations, settle
from pysim.mdn.sentences import MAX_CHARACTERS, JapaneseSentence

MAX_NODES = 4096
# A node's drive is GAIN * (its share of its phrase's preference - FLOOR), so an unlikely one fades.
GAIN = 500
FLOOR = 0.05
_MAX_ATTEMPTS = 200
_CASE_NUMBERS = {case: number for number, case in enumerate(DEEP_CASES)}

Arc = tuple[int, int]  # the bunsetsu indices of a phrase and a predicate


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
    votes: NDArray[np.float64]
    too_long: str = ""  # the limit that the sentence is past, if any
    corrections: Corrections = field(default_factory=Corrections)

    @classmethod
    def of(cls, sentence: JapaneseSentence, model: Model) -> Problem:
        candidates: list[CandidateArc] = []
        offset = 0
        for part in sentence.parts:
            candidates += find_candidates(part, model.lexicon, offset)
            offset += len(part)
        too_long = ""
        if not sentence.parts:
            too_long = f"longer than the limit of {MAX_CHARACTERS:,} characters"
        elif len(candidates) > MAX_NODES:
            too_long = f"{len(candidates):,} candidates are more than the limit of {MAX_NODES:,}"
            candidates = []
        return cls(sentence, model, candidates, model.rules.votes(candidates), too_long)

    @cached_property
    def scores(self) -> list[float]:
        return list(self.votes.sum(axis=0).tolist())

    @cached_property
    def network(self) -> CandidateNetwork:
        nodes = [
            (
                each.phrase,
                each.verb,
                each.sense,
                _CASE_NUMBERS[each.case],
                each.obligatory,
                each.shared,
            )
            for each in self.candidates
        ]
        drives = GAIN * (np.array(_shares(self.candidates, self.scores)) - FLOOR)
        return CandidateNetwork(np.array(nodes, np.int64).reshape(-1, len(Node._fields)), drives)

    def settle(self, *, fixed: bool = True) -> Equilibrium:
        network = self.network.quantised() if fixed else self.network
        return settle(network, self.model.rules.link_table)

    def corrected(self, corrections: Corrections) -> Problem:
        """This problem without the candidates that `corrections` rule out.

        The paper only starts a wrong candidate at zero, from where it could recover.
        """
        if self.too_long or corrections == Corrections():
            return self
        arcs = {(each.phrase, each.verb) for each in self.candidates}
        for arc in sorted(corrections.forbid | corrections.force):
            if arc not in arcs:
                raise ParsegateError(self._why_no_candidate(arc), self.sentence.location)
        problem = self._keeping([_allows(corrections, each) for each in self.candidates])
        left = {(each.phrase, each.verb) for each in problem.candidates}
        if not corrections.force <= left or problem._phrases() != self._phrases():
            raise self._contradiction()
        return replace(problem, corrections=corrections)

    def solvable(self, *, fixed: bool = True) -> tuple[Problem, Equilibrium]:
        """Settle, narrowing the problem if that is what gives every phrase a head.

        The paper's rules always leave a head. Corrections and users' complete exclusions may not,
        and then each candidate of the stranded phrase is tried in turn as its only one.
        """
        phrases = self._phrases()
        waiting = [(self, -1)]
        for _ in range(_MAX_ATTEMPTS):
            if not waiting:
                break
            problem, pinned = waiting.pop()
            problem = problem._pinning(pinned) if pinned >= 0 else problem
            if problem is not self and problem._phrases() != phrases:
                continue
            outcome = problem.settle(fixed=fixed)
            stranded = problem.stranded(outcome)
            if not stranded:
                return problem, outcome
            nodes = [n for n, each in enumerate(problem.candidates) if each.phrase == min(stranded)]
            waiting += [(problem, node) for node in sorted(nodes, key=problem.scores.__getitem__)]
        raise self._contradiction()

    def stranded(self, outcome: Equilibrium) -> set[int]:
        """The phrases that `outcome` leaves without a head."""
        return self._phrases() - {self.candidates[node].phrase for node in outcome.chosen}

    def _pinning(self, node: int) -> Problem:
        excluded = self.model.rules.link_table.complete[relations(self.network.nodes)[node]]
        return self._keeping((~excluded).tolist())

    def _keeping(self, kept: Sequence[bool]) -> Problem:
        candidates = [each for each, keep in zip(self.candidates, kept, strict=True) if keep]
        return replace(self, candidates=candidates, votes=self.votes[:, np.array(kept, bool)])

    def _phrases(self) -> set[int]:
        return {each.phrase for each in self.candidates}

    def _contradiction(self) -> ParsegateError:
        cause = (
            "no reading meets the corrections and complete exclusions with a head for each phrase"
        )
        return ParsegateError(cause, self.sentence.location)

    def _why_no_candidate(self, arc: Arc) -> str:
        names = [f"{index} ({each.text})" for index, each in enumerate(self.sentence.bunsetsu)]
        choices = {each.verb: names[each.verb] for each in self.candidates if each.phrase == arc[0]}
        if choices:
            cause = f"the candidates of {names[arc[0]]} are {', '.join(choices.values())}"
        else:
            phrases = ", ".join(names[phrase] for phrase in sorted(self._phrases()))
            cause = f"the phrases are {phrases}" if phrases else "the sentence has no phrase"
        return f"{arc[0]}:{arc[1]} is no candidate: {cause}"


def _allows(corrections: Corrections, candidate: CandidateArc) -> bool:
    phrase, verb = arc = candidate.phrase, candidate.verb
    return arc not in corrections.forbid and not any(
        (phrase == start and arc not in corrections.force)
        or phrase < start < verb < end
        or start < phrase < end < verb
        for start, end in corrections.force
    )


def _shares(candidates: Sequence[CandidateArc], scores: Sequence[float]) -> list[float]:
    """A softmax over each phrase's verbs, in which a verb counts once, by its best frame."""
    best: dict[int, dict[int, float]] = {}
    for each, score in zip(candidates, scores, strict=True):
        verbs = best.setdefault(each.phrase, {})
        verbs[each.verb] = max(score, verbs.get(each.verb, score))
    normalisers = {}
    for phrase, verbs in best.items():
        top = max(verbs.values())
        normalisers[phrase] = top + math.log(sum([math.exp(s - top) for s in verbs.values()]))
    pairs = zip(candidates, scores, strict=True)
    return [math.exp(score - normalisers[each.phrase]) for each, score in pairs]


def main_heads(candidates: Sequence[CandidateArc], chosen: Sequence[int]) -> dict[int, int]:
    """For each phrase, the verb of its strongest winner."""
    return {candidates[node].phrase: candidates[node].verb for node in reversed(chosen)}
