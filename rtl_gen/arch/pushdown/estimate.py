"""What the parts will take on an FPGA."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pysim.arch.pushdown.listing import factored
from pysim.automata.pushdown import Ending, PushdownAutomaton, Term
from pysim.automata.tagged import FLAG_BITS, TaggedAutomaton
from pysim.graphs import set_bits
from pysim.wire.fields import FieldWords
from rtl_gen.arch.pushdown.logic import token_classes
from rtl_gen.arch.pushdown.senders import TO_QUEUE
from rtl_gen.arch.pushdown.stored import backward_terms, field_states, following_terms
from rtl_gen.lib.estimate import (
    Estimate,
    classes_estimate,
    clock_rate,
    gate_luts,
    queue_estimate,
    ram_estimate,
    registers,
    stack_estimate,
)

_PIPELINE_REGISTERS = 12
_UNSHARED = 0.85  # of the gates; synthesis finds the rest in others. Fitted to routed designs


def sums_luts(sums: Iterable[Iterable[Term]]) -> int:
    """Synthesis builds the OR of a set of states once, however many sums use it."""
    shared: set[frozenset[int]] = set()
    luts = 0
    for terms in sums:
        inputs: set[object] = set()
        for (tokens, mark, op), states in factored(terms).items():
            shared.add(frozenset(states))
            inputs |= {frozenset(states), tokens, ("mark", mark), ("op", op)}
        luts += gate_luts(len(inputs - {("mark", None), ("op", None)}))
    return round(_UNSHARED * (luts + sum(gate_luts(len(states)) for states in shared)))


def cell_estimate(
    automaton: PushdownAutomaton,
    watches: Sequence[Sequence[Ending]],
    token_width: int,
    capacity: int,
    family: str,
) -> Estimate:
    sums = [*automaton.entering, *automaton.marks, automaton.pops, automaton.holds]
    luts = sums_luts(sums) + sum(gate_luts(len(endings)) for endings in watches)
    watched = {ending.state for endings in watches for ending in endings}
    total = (
        Estimate(luts, len(automaton.entering), mhz=clock_rate(200, family))
        + _decoder_estimate(automaton, token_width)
        + registers(len(watched) + 2 * len(watches) + _PIPELINE_REGISTERS, family)
    )
    if not automaton.symbols:
        return total
    return total + stack_estimate(len(automaton.marks), capacity, len(automaton.symbols), family)


def _decoder_estimate(automaton: PushdownAutomaton, token_width: int) -> Estimate:
    classes = [list(set_bits(tokens)) for tokens in token_classes(automaton)]
    return classes_estimate(classes, token_width)


def stored_estimate(
    tagged: TaggedAutomaton, token_width: int, max_len: int, family: str
) -> Estimate:
    """The two later passes, and their memories."""
    automaton, kept = tagged.automaton, len(field_states(tagged))
    following = [
        terms for tags in tagged.tags for terms in following_terms(automaton, tags).values()
    ]
    opening = sum(tags.first.bit_count() for tags in tagged.tags)
    record = token_width + 3 + len(automaton.marks) + opening
    luts = (
        sums_luts(backward_terms(automaton)) + sums_luts(following) + len(following) + 2 * opening
    )
    address = max_len.bit_length()
    return (
        Estimate(luts + 5 * address + 30, len(automaton.entering) + len(following) + opening)
        + _decoder_estimate(automaton, token_width)
        + ram_estimate(record, max_len, family)
        + ram_estimate(kept, max_len, family)
        + registers(3 * (record + kept) + 6 * address + 40, family)
    )


def sideband_estimate(word_bits: int, token_width: int, latency: int, family: str) -> Estimate:
    flags = word_bits - token_width
    finder = Estimate(lut=word_bits + 2 * flags, ff=word_bits + flags)
    delays = registers(latency * (token_width + 1) + word_bits + flags, family)
    return finder + delays + queue_estimate(word_bits + 1, latency + 1 + TO_QUEUE, family)


def fields_estimate(
    words: FieldWords, position_bits: int, ends: int, latency: int, family: str
) -> Estimate:
    """`ends` counts the paths that have a register for their end."""
    flags = FLAG_BITS * words.paths + words.starts + 4
    entry = position_bits + flags
    choosing = gate_luts(2 * (words.paths + words.locate)) + ends + bool(words.paths)
    held = words.paths + ends + (6 if words.paths else 4)
    return (
        Estimate(lut=position_bits * (1 + choosing) + 3 * flags, ff=3 * flags)
        + registers(position_bits * held + 2 * flags, family)
        + queue_estimate(entry, latency + 1 + TO_QUEUE, family)
    )
