"""The result for one sentence: its attachments, and the rules that decided each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pysim.mdn.network import LEVELS, START_LEVEL, STEPS, THRESHOLD, Equilibrium, relations
from pysim.mdn.problem import Arc, Corrections, Problem, main_heads
from pysim.mdn.tree import complete_tree
from pysim.pages import asset, embed, page
from pysim.wire.protocol import Status

RULES_SHOWN = 3
VOTES_SHOWN = 8


class Link(NamedTuple):
    """A chosen candidate. `rules` favoured it most over its strongest rival."""

    phrase: int
    verb: int
    frame: int
    meaning: str
    slot: int
    case: str
    rules: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Analysis:
    original: Problem  # before any corrections
    problem: Problem
    outcome: Equilibrium
    fixed: bool = True
    core_status: Status | None = None  # what a hardware engine answered
    cycles: int | None = None

    @classmethod
    def of(
        cls, original: Problem, corrections: Corrections | None = None, *, fixed: bool = True
    ) -> Analysis:
        problem = original.corrected(corrections) if corrections else original
        return cls(original, *problem.solvable(fixed=fixed), fixed)

    def correct(self, *, forbid: Iterable[Arc] = (), force: Iterable[Arc] = ()) -> Analysis:
        """Settle again with more corrections, each of which overrides an opposite one."""
        old = self.problem.corrections
        new = Corrections.of(forbid, force)
        moved = {phrase for phrase, _ in new.force}
        kept = {arc for arc in old.force - new.forbid if arc[0] not in moved}
        merged = Corrections(old.forbid - new.force | new.forbid, new.force | kept)
        return Analysis.of(self.original, merged, fixed=self.fixed)

    @property
    def status(self) -> Status:
        return Status.TOO_LONG if self.problem.too_long else Status.ACCEPT

    @property
    def text(self) -> str:
        return self.problem.sentence.text

    @cached_property
    def bunsetsu(self) -> list[str]:
        if self.problem.too_long:
            return []
        return [each.text.strip() for each in self.problem.sentence.bunsetsu]

    @cached_property
    def heads(self) -> list[int | None]:
        """For each bunsetsu, the index of its main head; None for the end of a sentence."""
        if self.problem.too_long:
            return []
        candidates, chosen = self.problem.candidates, self.outcome.chosen
        arcs = [(candidates[node].phrase, candidates[node].verb) for node in chosen]
        return complete_tree(self.problem.sentence, self._main_heads, arcs)

    @cached_property
    def links(self) -> list[Link]:
        """Every chosen candidate, in the order of the sentence."""
        candidates, scores = self.problem.candidates, self.problem.scores
        rivals: dict[int, int] = {}
        for node in sorted({*range(len(candidates))} - {*self.outcome.chosen}):
            phrase = candidates[node].phrase
            if phrase not in rivals or scores[node] > scores[rivals[phrase]]:
                rivals[phrase] = node
        links = []
        for node in sorted(self.outcome.chosen):
            each = candidates[node]
            rules = self._deciding_rules(node, rivals.get(each.phrase))
            links.append(
                Link(each.phrase, each.verb, each.frame, each.meaning, each.slot, each.case, rules)
            )
        return links

    def _deciding_rules(self, node: int, rival: int | None) -> tuple[str, ...]:
        """Level rules if they prefer the node to its rival; otherwise the links overruled them."""
        problem = self.problem
        each = problem.candidates[node]
        if (each.phrase, each.verb) in problem.corrections.force:
            return ("forced",)
        names: tuple[str, ...] = ()
        if each.shared and (rival is None or self._main_heads[each.phrase] != each.verb):
            names = self._link_rules(node, None)
        elif rival is not None and problem.scores[node] > problem.scores[rival]:
            margins = problem.votes[:, node] - problem.votes[:, rival]
            strongest = (-margins).argsort(kind="stable")[:RULES_SHOWN].tolist()
            rules = problem.model.rules.weighted
            names = tuple([rules[index].name for index in strongest if margins[index] > 0])
        elif rival is not None:
            names = self._link_rules(node, rival) or ("average-level",)
        if any(phrase == each.phrase for phrase, _ in problem.corrections.forbid):
            return ("forbidden-rival", *names)
        return names or ("only-candidate",)

    @cached_property
    def _main_heads(self) -> dict[int, int]:
        return main_heads(self.problem.candidates, self.outcome.chosen)

    def _link_rules(self, node: int, rival: int | None) -> tuple[str, ...]:
        """The link rules through which the other winners helped `node` more than `rival`."""
        nodes = self.problem.network.nodes
        others = [each for each in self.outcome.chosen if each != node]
        relation = relations(nodes[[node, node if rival is None else rival, *others]])[:2, 2:]
        margins = {}
        for rule in self.problem.model.rules.links:
            own, rivals = rule.holds[relation].sum(axis=1).tolist()
            margins[rule.name] = rule.weight * (own if rival is None else own - rivals)
        helpful = [name for name in margins if margins[name] > 0]
        return tuple(sorted(helpful, key=lambda name: -margins[name])[:RULES_SHOWN])

    def to_json(self) -> dict[str, Any]:
        result = {
            "status": self.status.label,
            "text": self.text,
            "bunsetsu": self.bunsetsu,
            "heads": self.heads,
            "links": [link._asdict() for link in self.links],
            "nodes": len(self.problem.candidates),
            "rounds": self.outcome.rounds,
        }
        if self.problem.too_long:
            result["message"] = self.problem.too_long
        if self.core_status is not None:
            result |= {"core_status": self.core_status.label, "cycles": self.cycles}
        return result

    def __str__(self) -> str:
        if self.problem.too_long:
            return f"too-long: {self.problem.too_long}"
        names = [f"{index} {text}" for index, text in enumerate(self.bunsetsu)]
        lines = [self.text]
        for index, head in enumerate(self.heads):
            links = [link for link in self.links if link.phrase == index]
            lines += [
                f"  {names[index]} -> {names[link.verb]}  {link.case} of "
                f'"{link.meaning}"  [{", ".join(link.rules)}]'
                for link in sorted(links, key=lambda link: link.verb != head)
            ] or [f"  {names[index]}" + ("" if head is None else f" -> {names[head]}")]
        if self.core_status is Status.OVERFLOW:
            nodes = len(self.problem.candidates)
            lines.append(f"  overflow: {nodes} nodes do not fit the core; settled in software")
        elif self.cycles is not None:
            lines.append(f"  {self.cycles:,} clocks")
        return "\n".join(lines)

    __repr__ = __str__

    def page_data(self) -> dict[str, Any]:
        problem = self.problem
        levels = self.outcome.levels
        if levels is None:
            levels = problem.settle().levels
        assert levels is not None
        decided = dict(zip(sorted(self.outcome.chosen), self.links, strict=True))
        rules = problem.model.rules.weighted
        nodes = []
        for node, each in enumerate(problem.candidates):
            votes = problem.votes[:, node]
            largest = np.argsort(-abs(votes), kind="stable")[:VOTES_SHOWN]
            nodes.append(
                {
                    **{"phrase": each.phrase, "verb": each.verb, "sense": each.sense},
                    **{"meaning": each.meaning, "case": each.case},
                    "drive": round(problem.network.drives[node]),
                    "levels": [START_LEVEL, *np.rint(levels[:, node]).astype(int).tolist()],
                    "votes": [
                        (rules[row].name, round(votes[row], 2)) for row in largest if votes[row]
                    ],
                    "decidedBy": decided[node].rules if node in decided else None,
                }
            )
        return {
            **{"text": self.text, "bunsetsu": self.bunsetsu, "heads": self.heads},
            **{"nodes": nodes, "steps": len(levels) + 1, "message": problem.too_long},
        }

    def _repr_html_(self) -> str:
        return embed(picture([self]), height=720)


def picture(analyses: Sequence[Analysis]) -> str:
    """One self-contained HTML page, with a menu if there are several sentences."""
    sentences = [analysis.page_data() for analysis in analyses]
    data = {"sentences": sentences, "steps": STEPS, "threshold": THRESHOLD, "top": LEVELS.high}
    script, style = asset("pysim.mdn", "page.js"), asset("pysim.mdn", "page.css")
    return page("Modification Deciding Network", data, script, style, steps=sentences[0]["steps"])
