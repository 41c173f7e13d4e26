"""The core's states, stack and fields after each token. Step n is after n tokens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pysim.automata.pushdown import PushdownAutomaton, StackOp
from pysim.automata.tagged import FLAG_BITS, FieldFlag, TaggedAutomaton


class StackEntry(NamedTuple):
    """Of the stack. Entries are shared between steps, so a run takes linear space."""

    symbol: int
    position: int
    """Of the token that pushed it."""
    depth: int
    below: int
    """Its place in `PushdownRun.entries`, or -1."""


class PushdownStep(NamedTuple):
    live: int
    top: int
    """Its place in `PushdownRun.entries`, or -1."""
    op: StackOp


class PushdownRun(NamedTuple):
    steps: list[PushdownStep]
    entries: list[StackEntry]

    def stack(self, step: int) -> Iterator[StackEntry]:
        """From the top down."""
        place = self.steps[step].top
        while place >= 0:
            yield self.entries[place]
            place = self.entries[place].below


class FieldChange(NamedTuple):
    step: int
    path: int
    state: Literal["open", "waiting", "confirmed", "dropped"]
    start: int
    end: int | None


def record(
    automaton: PushdownAutomaton, capacity: int, tokens: Sequence[int], readings: int
) -> PushdownRun:
    """It stops at an overflow, or when none of the states in `readings` is live."""
    walk = automaton.run(tokens)
    steps, entries = [PushdownStep(next(walk)[0], -1, StackOp.KEEP)], list[StackEntry]()
    ops: dict[tuple[int, int], StackOp] = {}  # which never depend on the stack's contents
    for position, (live, stack) in enumerate(walk):
        before, top, _ = steps[-1]
        if (key := (before, tokens[position])) not in ops:
            ops[key] = automaton.step(*key, entries[top].symbol if top >= 0 else 0).op
        if ops[key] == StackOp.POP:
            top = entries[top].below
        elif ops[key] == StackOp.PUSH:
            entries.append(
                StackEntry(stack[-1], position, len(stack), top if len(stack) > 1 else -1)
            )
            top = len(entries) - 1
        steps.append(PushdownStep(live, top, ops[key]))
        if len(stack) > capacity or not live & readings:
            break
    return PushdownRun(steps, entries)


def field_changes(
    tagged: TaggedAutomaton, steps: Sequence[PushdownStep], flags: Sequence[int]
) -> list[FieldChange]:
    """What `flags` do to each path's candidate. The last of `steps` is the verdict's."""
    changes = []
    for path, tags in enumerate(tagged.tags):
        start, end, state = 0, 0, "dropped"
        for step, ((live, _, _), packed) in enumerate(zip(steps[1:], flags, strict=False), 1):
            own = packed >> FLAG_BITS * path
            if own & FieldFlag.ENDED:
                end = step - 1
            if own & FieldFlag.CONFIRMED:
                changes.append(FieldChange(step, path, "confirmed", start, end))
                state = "dropped"
            if own & FieldFlag.FIRST:
                start, state = step - 1, "dropped"
            change = FieldChange(step, path, "dropped", start, None)
            if own & FieldFlag.INSIDE:
                change = change._replace(state="open")
            elif state != "dropped" and live & tags.waiting and step < len(steps) - 1:
                change = change._replace(state="waiting", end=end)
            if change.state != state:
                changes.append(change)
                state = change.state
    return sorted(changes, key=lambda change: change.step)
