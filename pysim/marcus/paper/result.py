"""What one sentence's parse gives: its tree, strength, rules and unknown words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from string import punctuation
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pysim.marcus.page import FRAMES_SHOWN, RIVALS_SHOWN, Stepwise
from pysim.marcus.paper.lexicon import MAX_WORDS, Code, Token, WordReading
from pysim.marcus.paper.machine import FIRE, ROOT, Item, Run, run
from pysim.marcus.paper.model import PaperModel, Verdict, strength
from pysim.marcus.paper.rules import WINDOW, Op, PacketRule, members
from pysim.wire.protocol import Status

# Trees bring the whole grammar engine with them, which a treebank model should not wait for.
if TYPE_CHECKING:
    from pysim.forest.tree import Tree

_WORDS_PER_UNKNOWN = 3


class UnknownWord(NamedTuple):
    word: str
    position: int
    category: str | None
    entry: str | None
    """A line for the lexicon. Both are None if the sentence has no tree."""


@dataclass(frozen=True, eq=False, repr=False)
class Parse(Stepwise):
    model: PaperModel
    tokens: Sequence[Token]
    control: str
    run: Run
    cycles: int | None = None

    @classmethod
    def of(cls, model: PaperModel, tokens: Sequence[Token], control: str) -> Parse:
        if len(tokens) > MAX_WORDS:
            reason = f"longer than the limit of {MAX_WORDS:,} words"
            return cls(model, (), control, Run(Status.TOO_LONG, reason, [], []))
        judge, codes = model.judge(control), [token.code for token in tokens]
        return cls(model, tokens, control, run(model.grammar, codes, lambda view: judge(view).rule))

    @property
    def status(self) -> Status:
        return Status.REJECT if self._too_many_unknown else self.run.status

    @cached_property
    def _too_many_unknown(self) -> str | None:
        """An unknown word can be nearly anything, so enough of them fit some wrong tree."""
        unknown = sum(not token.known for token in self.tokens)
        if unknown < 2 or not self.run.states:
            return None
        words = sum(not token.known or token.text[0] not in punctuation for token in self.tokens)
        cause = f"the lexicon lacks {unknown:,} of the {words:,} words, too many to guess"
        return cause if _WORDS_PER_UNKNOWN * unknown > words else None

    @property
    def accepted(self) -> bool:
        return self.status == Status.ACCEPT

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def rules(self) -> list[str]:
        return [self.model.grammar.rules[number].name for number in self.run.fired]

    @cached_property
    def verdicts(self) -> list[Verdict]:
        judge = self.model.judge(self.control)
        return [judge(state.view) for state in self.run.states]

    @property
    def strength(self) -> float | None:
        """How firmly the network chose, or None if it had no say."""
        return strength(self.verdicts) if self.control != "rules" and self.verdicts else None

    @property
    def reason(self) -> str | None:
        """Why there is no tree."""
        if self.accepted:
            return None
        if self._too_many_unknown or not self.run.states:
            return self._too_many_unknown or self.run.reason
        words = [item.node // 2 for item in self.run.states[-1].buffer if item.node % 2]
        if not words:
            return f"{self.run.reason}, at the end of the sentence"
        return f"{self.run.reason}, at word {words[0] + 1} ({self.tokens[words[0]].text!r})"

    @property
    def unknown(self) -> list[UnknownWord]:
        """The words that the lexicon lacks, with the category that the parse implies for each."""
        found = []
        for position, token in enumerate(self.tokens):
            if not token.known:
                category = entry = None
                if self.accepted and (reading := self.reading(position)):
                    category, entry = reading.names[0], f"{token.text}: {' '.join(reading.names)}"
                found.append(UnknownWord(token.text, position, category, entry))
        return found

    def reading(self, position: int) -> WordReading | None:
        """The reading that meets the most patterns of the rules that fired in sight of a word."""
        readings = self.tokens[position].readings
        if len(readings) < 2:
            return readings[0] if readings else None

        def fit(reading: WordReading) -> int:
            total = 0
            for rule, codes, place in self._sightings[position]:
                window = [sure | unsure for sure, unsure in codes]
                window[place] = reading.features | codes[place].sure
                # The rule that takes the word up says most about it.
                total += (1 if place else WINDOW) * (rule.matching(window) is not None)
            return total

        return max(readings, key=fit)

    @cached_property
    def _sightings(self) -> dict[int, list[tuple[PacketRule, tuple[Code, ...], int]]]:
        """For each word, the rules that fired in sight of it, with the window and its place."""
        sightings = defaultdict(list)
        for number, state in zip(self.run.fired, self.run.states, strict=False):
            rule, codes = self.model.grammar.rules[number], state.view.codes
            for place, item in enumerate(state.buffer[:WINDOW]):
                if item.node % 2:
                    sightings[item.node // 2].append((rule, codes, place))
        return sightings

    @cached_property
    def tree(self) -> Tree | None:
        from pysim.forest.tree import Tree

        if not self.accepted:
            return None
        names = self.model.grammar.names
        nodes = {ROOT: Tree(names[1], [], 0, 0)}
        inserted = set()
        for op, name, node, child in self.run.records:
            if op == Op.CREATE:
                nodes[node] = Tree(names[name], [], 0, 0)
            elif op == Op.INSERT:
                nodes[node] = Tree("inserted", [names[name]], 0, 0)
                inserted.add(node)
            elif op == Op.LABEL:
                nodes[node].label += f"-{names[name]}"
            elif op == Op.ATTACH:
                subtree = self.word(child // 2, names[name]) if child % 2 else nodes[child]
                if child in inserted and name:
                    subtree.label = names[name]
                _adopt(nodes[node], subtree)
        return nodes[ROOT]

    def word(self, position: int, role: str = "") -> Tree:
        from pysim.forest.tree import Tree

        if not role:
            reading = self.reading(position)
            role = reading.names[0] if reading else "word"
        return Tree(role, [self.tokens[position].text], position, position + 1)

    def to_json(self) -> dict[str, Any]:
        fields = {
            "status": self.status.label,
            "tree": self.tree and str(self.tree),
            "strength": self.strength,
            "rules": self.rules,
            "unknown": [word._asdict() for word in self.unknown],
        }
        optional = {"reason": self.reason, "cycles": self.cycles}
        return fields | {name: value for name, value in optional.items() if value is not None}

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    def page_data(self) -> dict[str, Any]:
        """Steps name nodes by number; the page grows their trees from the records made so far."""
        grammar, sight, run = self.model.grammar, self.model.sight, self.run

        def cell(item: Item, seen: int = 0) -> dict[str, Any]:
            notes = [sight.stack_names[bit] for bit in members(seen)]
            if not seen:
                notes += [grammar.features[bit] for bit in members(item.code.sure)]
                notes += [f"{grammar.features[bit]}?" for bit in members(item.code.unsure)]
            return {"node": item.node, "notes": " ".join(notes)}

        starts = [index for index, record in enumerate(run.records) if record.op == FIRE]
        starts.append(len(run.records))
        steps = []
        for state, verdict, start in zip(run.states, self.verdicts, starts, strict=False):
            active = grammar.active(state.top.packets)
            ranked = np.argsort(-verdict.activations, kind="stable")[:RIVALS_SHOWN].tolist()
            steps.append(
                {
                    "made": start,
                    "stack": [
                        cell(f.item, sight.stack_bits(f.packets, f.traits))
                        for f in islice(state.top.downward(), FRAMES_SHOWN)
                    ],
                    "depth": state.top.depth,
                    "buffer": [cell(item) for item in state.buffer[:WINDOW]],
                    "rivals": [
                        {
                            "name": grammar.rules[rule].name,
                            "share": round(float(verdict.activations[rule] + 1) / 2, 3),
                            "value": f"{verdict.activations[rule]:+.2f}",
                            "idle": rule not in active,
                        }
                        for rule in ranked
                    ],
                    "chosen": None if verdict.rule is None else grammar.rules[verdict.rule].name,
                }
            )
        notes = [] if self.strength is None else [f"strength {self.strength:.1f}"]
        notes += [f"new entry “{word.entry}”" for word in self.unknown if word.entry]
        if self.accepted or not steps:
            root = [{"node": ROOT, "notes": ""}] if steps else []
            steps.append({"made": len(run.records), "stack": root, "buffer": [], "rivals": []})
        records = []
        for op, name, node, child in run.records:
            word = op == Op.ATTACH and child % 2
            label = self.word(child // 2, grammar.names[name]).label if word else None
            records.append(
                None if op == FIRE else [Op(op).name, label or grammar.names[name], node, child]
            )
        return {
            "outcome": ", ".join([self.reason or self.status.label, *notes]),
            "failed": not self.accepted,
            "unknown": list(dict.fromkeys(word.word for word in self.unknown)),
            "root": grammar.names[1],
            "records": records,
            "steps": steps,
        }

    def __str__(self) -> str:
        """The tree or the failure, then a few indented lines."""
        lines = [str(self.tree) if self.accepted else f"{self.status.label}: {self.reason}"]
        lines += [f"rules: {' '.join(self.rules)}"] if self.rules else []
        lines += [] if self.strength is None else [f"strength: {self.strength:.1f}"]
        for word in self.unknown:
            offer = f"; for the lexicon: {word.entry}" if word.entry else ""
            lines.append(f"unknown word {word.word!r}{offer}")
        lines += [] if self.cycles is None else [f"cycles: {self.cycles}"]
        return "\n  ".join(lines)

    def __repr__(self) -> str:
        return f"<Parse {self.status.label}: {self.tree or self.reason}>"


def _adopt(parent: Tree, child: Tree) -> None:
    """Attach `child`, and stretch the parent's span over it. Inserted words have no span."""
    parent.children.append(child)
    if child.end:
        parent.start = min(parent.start, child.start) if parent.end else child.start
        parent.end = max(parent.end, child.end)
