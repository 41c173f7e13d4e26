"""The result for one sentence: its attachments, and the rules that decided each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pysim.mdn import formats
from pysim.mdn.bunsetsu import Bunsetsu
from pysim.mdn.candidates import CandidateArc
from pysim.mdn.network import Equilibrium
from pysim.mdn.page import picture
from pysim.mdn.problem import Arc, Corrections, Problem, problems_of, solve
from pysim.mdn.reasons import Reasons
from pysim.mdn.sentences import JapaneseSentence
from pysim.mdn.tree import complete_tree
from pysim.pages import embed
from pysim.wire.protocol import Status


class Attachment(NamedTuple):
    """A bunsetsu and its main head. `rules` favoured that most over its strongest rival."""

    modifier: int
    head: int
    relation: str  # a deep case, or adnominal, coordinate or adverbial
    rules: tuple[str, ...]


class PlacedMorpheme(NamedTuple):
    """A morpheme, which is `text[start:end]` but for any spaces."""

    surface: str
    lemma: str
    pos: str
    start: int
    end: int
    bunsetsu: int


class Link(NamedTuple):
    """A chosen candidate that fills a slot of a predicate."""

    phrase: int
    verb: int
    frame: int
    meaning: str
    slot: int
    case: str
    rules: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Analysis:
    problem: Problem
    outcome: Equilibrium
    fixed: bool = True
    core_status: Status | None = None  # what a hardware engine answered
    cycles: int | None = None

    def correct(self, *, forbid: Iterable[Arc] = (), force: Iterable[Arc] = ()) -> Analysis:
        """Settle again with more corrections, each of which overrides an opposite one."""
        old = self.problem.corrections
        new = Corrections.of(forbid, force)
        moved = {phrase for phrase, _ in new.force}
        kept = {arc for arc in old.force - new.forbid if arc[0] not in moved}
        merged = Corrections(old.forbid - new.force | new.forbid, new.force | kept)
        [problems] = problems_of([self.problem.sentence], self.problem.model, merged)
        return Analysis(*next(solve(problems, fixed=self.fixed)), self.fixed)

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
        chosen = self.outcome.chosen
        main = self.problem.main_heads(chosen)
        if not self.problem.model.phrases_only:
            return list(map(main.get, range(sum(map(len, self.problem.sentence.parts)))))
        arcs = [self.problem.candidates[node][:2] for node in chosen]
        return complete_tree(self.problem.sentence, main, arcs)

    @cached_property
    def links(self) -> list[Link]:
        """Every chosen candidate with a deep case, in the order of the sentence."""
        return [
            Link(each.phrase, each.verb, each.frame, each.meaning, each.slot, each.case, rules)
            for each, rules in self._winners
            if each.case
        ]

    @property
    def attachments(self) -> list[Attachment]:
        """One for each bunsetsu that has a head."""
        return list(self.attachment_of.values())

    @cached_property
    def attachment_of(self) -> dict[int, Attachment]:
        winners = {each[:2]: (each, rules) for each, rules in self._winners}
        attachments = {}
        for at, head in enumerate(self.heads):
            if head is not None:
                by_kind = CandidateArc(at, head, 0, 0, "", 0, ""), ()
                each, rules = winners.get((at, head), by_kind)
                attachments[at] = Attachment(at, head, self.relation(each), rules)
        return attachments

    def relation(self, candidate: CandidateArc) -> str:
        if candidate.case:
            return candidate.case
        modifier, head = self._bunsetsu[candidate.phrase], self._bunsetsu[candidate.verb]
        if modifier.shape.role in ("genitive", "adnominal"):
            return "adnominal"
        if head.shape.kind == "noun" and modifier.shape.role == "coordinate":
            return "coordinate"
        return (
            "adverbial" if head.shape.is_predicate or modifier.shape.kind != "noun" else "adnominal"
        )

    @cached_property
    def morphemes(self) -> list[PlacedMorpheme]:
        spans = self.problem.sentence.spans() if self.heads else []
        return [
            PlacedMorpheme(word.surface, word.lemma, word.pos, start, end, at)
            for at, (each, own) in enumerate(zip(self._bunsetsu, spans, strict=False))
            for word, (start, end) in zip(each.tokens, own, strict=True)
        ]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Where each bunsetsu starts and ends in the text."""
        starts = {word.bunsetsu: word.start for word in reversed(self.morphemes)}
        ends = {word.bunsetsu: word.end for word in self.morphemes}
        return [(starts[at], end) for at, end in ends.items()]

    @cached_property
    def reasons(self) -> Reasons:
        return Reasons(self.problem, self.outcome.chosen)

    @cached_property
    def _bunsetsu(self) -> list[Bunsetsu]:
        return self.problem.sentence.bunsetsu

    @cached_property
    def _winners(self) -> list[tuple[CandidateArc, tuple[str, ...]]]:
        candidates = self.problem.candidates
        return [(candidates[n], self.reasons.for_winner(n)) for n in sorted(self.outcome.chosen)]

    def to_cabocha(self) -> str:
        return formats.to_cabocha(*self._tree())

    def to_conllu(self) -> str:
        return formats.to_conllu(*self._tree())

    def _tree(self) -> tuple[JapaneseSentence, formats.Arcs]:
        sentence = self.problem.sentence
        heads = {each.modifier: (each.head, each.relation) for each in self.attachments}
        return sentence._replace(parts=[]) if self.problem.too_long else sentence, heads

    def to_json(self) -> dict[str, Any]:
        result = {
            "status": self.status.label,
            "text": self.text,
            "bunsetsu": self.bunsetsu,
            "heads": self.heads,
            "links": [link._asdict() for link in self.links],
            "attachments": [each._asdict() for each in self.attachments],
            "offsets": self.offsets,
            "morphemes": [word._asdict() for word in self.morphemes],
            "nodes": len(self.problem.network.nodes),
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
            ]
            if head is None:
                lines.append(f"  {names[index]}")
            elif not any(link.verb == head for link in links):
                _, _, relation, rules = self.attachment_of[index]
                reasons = f"  [{', '.join(rules)}]" if rules else ""
                lines.append(f"  {names[index]} -> {names[head]}  {relation}{reasons}")
        if self.core_status is Status.OVERFLOW:
            nodes = len(self.problem.network.nodes)
            lines.append(f"  overflow: {nodes} nodes do not fit the core; settled in software")
        elif self.cycles is not None:
            lines.append(f"  {self.cycles:,} clocks")
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return embed(picture([self]), height=720)
