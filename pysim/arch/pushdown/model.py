"""What the core answers, overflow included."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from pysim.automata.pushdown import PushdownAutomaton
from pysim.automata.tagged import TaggedAutomaton
from pysim.wire.fields import Findings
from pysim.wire.protocol import Status


def verdict(automaton: PushdownAutomaton, capacity: int, tokens: Iterable[int]) -> Status:
    for live, stack in automaton.run(tokens):
        if len(stack) > capacity:
            return Status.OVERFLOW
        if not live:
            return Status.REJECT
    return Status.ACCEPT if automaton.may_end(live, stack[-1] if stack else 0) else Status.REJECT


def findings(tagged: TaggedAutomaton, capacity: int, tokens: Sequence[int]) -> Findings:
    """What one pass finds. From an overflow on, it finds nothing."""
    automaton, flags_of = tagged.automaton, cache(tagged.flags)
    flags = [0] * (len(tokens) + 1)
    pending = position = 0
    run = automaton.run(tokens)
    live, stack = next(run)
    for live, stack in run:
        if len(stack) > capacity:
            return Findings(Status.OVERFLOW, flags, position, 0)
        flags[position], pending = flags_of(live, pending)
        if not live & tagged.readings:
            return Findings(Status.REJECT, flags, position, 0)
        position += 1
    top = stack[-1] if stack else 0
    if not automaton.may_end(live, top):
        return Findings(Status.REJECT, flags, position, 0)
    flags[-1] = tagged.final_flags(live, top, pending)
    ending = (automaton.may_end(live & states, top) for states in tagged.starts)
    return Findings(Status.ACCEPT, flags, position, sum(bit << n for n, bit in enumerate(ending)))
