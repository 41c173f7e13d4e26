"""A record of the pushdown core's golden model at work on one sentence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from pysim.arch.pushdown.listing import token_set_text
from pysim.arch.pushdown.model import findings
from pysim.arch.pushdown.steps import FieldChange, PushdownRun, field_changes, record
from pysim.automata.pushdown import PushdownAutomaton, StackOp
from pysim.automata.tagged import TaggedAutomaton
from pysim.grammar.captures import RulePath, path_name
from pysim.grammar.state_names import StateName
from pysim.graphs import set_bits
from pysim.pages.text import text_page
from pysim.results.result import Result
from pysim.results.text_trace import TextTrace
from pysim.wire.protocol import Status

_TAKES_SHOWN = 160  # characters


@dataclass(frozen=True)
class PushdownTrace(TextTrace):
    """Step n is after n tokens, and the last step is the verdict, which is the default.

    States have the names of their flip-flops in the Verilog.
    """

    result: Result
    tokens: Sequence[int]
    automaton: PushdownAutomaton
    names: Sequence[StateName]
    capacity: int
    tagged: TaggedAutomaton | None = None
    paths: Sequence[RulePath] = ()

    @property
    def _readings(self) -> int:
        """All states but those that only signal a field."""
        return self.tagged.readings if self.tagged else -1

    @cached_property
    def _run(self) -> PushdownRun:
        steps, entries = record(self.automaton, self.capacity, self.tokens, self._readings)
        return PushdownRun([*steps, steps[-1]._replace(op=StackOp.KEEP)], entries)

    @property
    def last_step(self) -> int:
        return len(self._run.steps) - 1

    def _step(self, step: int | None) -> int:
        return self.last_step if step is None else min(step, self.last_step)

    def states(self, step: int | None = None) -> list[str]:
        """Those that are live."""
        live = self._run.steps[self._step(step)].live
        return [self.names[state].signal for state in set_bits(live)]

    def stack(self, step: int | None = None) -> list[dict[str, Any]]:
        """From the top: the position of the token that pushed each entry, and where it returns."""
        return [
            {"position": entry.position, "returns_to": self._returns[entry.symbol]}
            for entry in self._run.stack(self._step(step))
        ]

    @cached_property
    def _returns(self) -> dict[int, list[str]]:
        """For each stack symbol, the states that its marks lead to."""
        targets: defaultdict[int | None, set[int]] = defaultdict(set)
        for state, terms in enumerate(self.automaton.entering):
            for term in terms:
                targets[term.mark].add(state)
        ending = {mark for _, mark in self.automaton.endings}
        returns = {}
        for symbol in {entry.symbol for entry in self._run.entries}:
            marks = list(set_bits(symbol))
            states = sorted({state for mark in marks for state in targets[mark]})
            returns[symbol] = [self.names[s].signal for s in states if self._readings >> s & 1]
            returns[symbol] += ["the end"] * (not ending.isdisjoint(marks))
        return returns

    @property
    def _stores(self) -> bool:
        return bool(self.tagged and self.tagged.needs_storing)

    @cached_property
    def _changes(self) -> list[FieldChange]:
        if not (self.tagged and self.paths and self.tokens):
            return []
        if self._stores:
            numbers = {path_name(self.result.grammar, p): n for n, p in enumerate(self.paths)}
            return [
                FieldChange(self.last_step, numbers[rule], "confirmed", start, start + length)
                for rule, start, length, _ in self.result.fields_of()
            ]
        flags = findings(self.tagged, self.capacity, self.tokens).flags
        return field_changes(self.tagged, self._run.steps, flags)

    def _rule(self, change: FieldChange) -> str:
        return path_name(self.result.grammar, self.paths[change.path])

    @property
    def reason(self) -> str | None:
        if self.result.status is not Status.OVERFLOW:
            return self.result.reason
        return (
            f"token {self.last_step - 1:,} needs more than the stack's {self.capacity:,} entries; "
            "raise --max-depth"
        )

    def to_json(self, step: int | None = None) -> dict[str, Any]:
        """The state after `step`, and the result as `parse --json` gives it."""
        state = {"states": self.states(step), "stack": self.stack(step)}
        return {
            "step": self._step(step),
            "last_step": self.last_step,
            **state,
        } | self.result.to_json()

    def lines(self, step: int | None = None) -> Iterator[str]:
        """A line for each token up to `step`, and for each field as it is confirmed."""
        result, run, confirmed = self.result, self._run, defaultdict(list)
        for change in self._changes:
            if change.state == "confirmed" and change.end is not None:
                text = result.text_of(change.start, change.end - change.start)
                line = f"  field {self._rule(change)} [{change.start}:{change.end}]: {text}"
                confirmed[change.step].append(line)
        for number, (_, top, op) in islice(enumerate(run.steps), 1, self._step(step) + 1):
            if number < self.last_step:
                token = token_set_text(result.grammar.alphabet, 1 << self.tokens[number - 1])
                move = op.name.lower() if op else ""
                depth = run.entries[top].depth if top >= 0 else 0
                states = " ".join(self.states(number)) or "no state"
                yield f"step {number:3}  {token:5} {move:4}  depth {depth:<2}  {states}"
            yield from confirmed[number]
        if self._step(step) == self.last_step:
            yield self.verdict

    def to_html(self, step: int | None = None) -> str:
        """By default it opens at the verdict, or at the last step before a bad token."""
        result, run = self.result, self._run
        fault = result.rejection.position if result.rejection else None
        if result.status is Status.OVERFLOW:
            fault = self.last_step - 2
        if step is None and result.rejection:
            step = result.rejection.position
        sets = {live: n for n, live in enumerate(dict.fromkeys(each.live for each in run.steps))}
        data = self._text_data(fault) | {
            "steps": [(sets[live], top, int(op)) for live, top, op in run.steps],
            "liveSets": [list(set_bits(live)) for live in sets],
            "states": self._described({state for live in sets for state in set_bits(live)}),
            "entries": [entry._asdict() | {"symbol": str(entry.symbol)} for entry in run.entries],
            "symbols": self._returns,
            "capacity": self.capacity,
            "captures": len(self.paths),
            "stores": self._stores,
            "changes": [each._asdict() | {"rule": self._rule(each)} for each in self._changes],
        }
        return text_page("pushdown_page.js", self._title, data, len(run.steps), self._step(step))

    def _described(self, states: set[int]) -> dict[int, dict[str, Any]]:
        takes = dict.fromkeys(states, 0)
        for _, _, term in self.automaton.terms():
            if term.state in takes:
                takes[term.state] |= term.tokens
        described = {}
        for state, tokens in takes.items():
            text = token_set_text(self.result.grammar.alphabet, tokens)
            text = text[:_TAKES_SHOWN] + "…" * (len(text) > _TAKES_SHOWN)
            described[state] = self.names[state]._asdict() | {"takes": text}
        return described
