"""Why each node won or lost, in the names of rules."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pysim.mdn.network import Node, Numbers, entries, relate
from pysim.mdn.problem import Problem

RULES_SHOWN = 3


class Reasons:
    def __init__(self, problem: Problem, chosen: Sequence[int]) -> None:
        self.problem, self.chosen = problem, chosen
        self._main = problem.main_heads(chosen)
        self._voters = problem.model.voters

    def for_winner(self, node: int) -> tuple[str, ...]:
        """Level rules if they prefer the node to its rival; otherwise the links overruled them."""
        problem = self.problem
        each = problem.candidates[node]
        if (each.phrase, each.verb) in problem.corrections.force:
            return ("forced",)
        rival = self._rivals.get(each.phrase)
        names: tuple[str, ...] = ()
        if self._main[each.phrase] != each.verb:
            names = self._link_rules(node, None)
        elif rival is not None:
            names = self._against(node, rival)
        elif (runner_up := problem.runner_up(node)) is not None:
            names = self._level_rules(problem.votes[:, node] - runner_up)
            names = names or ("average-level",)
        elif problem.network.nodes[node, Node._fields.index("shared")]:
            names = self._link_rules(node, None)
        if any(phrase == each.phrase for phrase, _ in problem.corrections.forbid):
            return ("forbidden-rival", *names)
        return names or ("only-candidate",)

    def for_loser(self, node: int) -> tuple[int, tuple[str, ...]]:
        """The winner that it lost to, and the rules by which it did."""
        candidates, nodes = self.problem.candidates, self.problem.network.nodes
        own = next(
            each for each in self.chosen if candidates[each].phrase == candidates[node].phrase
        )
        if self.problem.scores[own] <= self.problem.scores[node]:
            others = [each for each in self.chosen if each != own]
            relations = relate(nodes[node], nodes[others].T)
            for rule in self.problem.model.rules.links:
                if rule.complete and (holds := rule.holds[relations]).any():
                    return others[holds.argmax()], (rule.name,)
        return own, self._against(own, node)

    @cached_property
    def _rivals(self) -> dict[int, int]:
        """Each modifier's best loser. Another frame is no rival unless a slot is at stake."""
        candidates, scores = self.problem.candidates, self.problem.scores
        losers = sorted({*range(len(candidates))} - {*self.chosen}, key=lambda n: (scores[n], -n))
        return {
            each.phrase: node
            for node in losers
            if (each := candidates[node]).case or each.verb != self._main[each.phrase]
        }

    def _against(self, node: int, rival: int) -> tuple[str, ...]:
        votes, scores = self.problem.votes, self.problem.scores
        if scores[node] > scores[rival]:
            return self._level_rules(votes[:, node] - votes[:, rival])
        return self._link_rules(node, rival) or ("average-level",)

    def _level_rules(self, margins: Numbers) -> tuple[str, ...]:
        strongest = (-margins).argsort(kind="stable")[:RULES_SHOWN].tolist()
        return tuple([self._voters[index] for index in strongest if margins[index] > 0])

    def _link_rules(self, node: int, rival: int | None) -> tuple[str, ...]:
        """The link rules through which the other winners helped `node` more than `rival`."""
        nodes = self.problem.network.nodes
        others = nodes[[each for each in self.chosen if each != node]].T
        own = entries(nodes[node], others)
        theirs = own[:0] if rival is None else entries(nodes[rival], others)
        margins = {
            rule.name: np.take(rule.weights, own).sum() - np.take(rule.weights, theirs).sum()
            for rule in self.problem.model.rules.links
        }
        helpful = [name for name in margins if margins[name] > 0]
        return tuple(sorted(helpful, key=lambda name: -margins[name])[:RULES_SHOWN])
