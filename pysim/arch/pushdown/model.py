"""What the core answers, overflow included."""

from __future__ import annotations

from collections.abc import Iterable

from pysim.automata.pushdown import PushdownAutomaton
from pysim.wire.protocol import Status


def verdict(automaton: PushdownAutomaton, capacity: int, tokens: Iterable[int]) -> Status:
    for live, stack in automaton.run(tokens):
        if len(stack) > capacity:
            return Status.OVERFLOW
        if not live:
            return Status.REJECT
    return Status.ACCEPT if automaton.may_end(live, stack[-1] if stack else 0) else Status.REJECT
