"""Fanty's network, step by step."""

from __future__ import annotations

from typing import Unpack

from parsegate.dynamics import DynamicsOptions, design
from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.dynamic.growing import with_words
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.errors import ParsegateError
from pysim.grammar.sentences import Encoded, SentenceLike, encode
from pysim.results.trace import Potentials, Trace, trace_learning, trace_parsing


def trace(
    grammar: GrammarLike,
    sentence: SentenceLike | Encoded,
    *,
    max_len: int | None = None,
    engine: str = "model",
    learn: bool = False,
    **options: Unpack[DynamicsOptions],
) -> Trace:
    """Run the paper's network on a sentence, in the model or as simulated hardware.

    The network is built for `max_len` tokens; by default, for as many as the sentence has. With
    `learn`, it learns from a near miss, spreads the rules, and then parses the sentence again.
    """
    grammar = as_grammar(grammar)
    encoded = encode(grammar.alphabet, sentence)
    if learn:
        grammar, (encoded,) = with_words(grammar, [encoded])
    for position, word in encoded.unknown:
        if min(encoded.sentence[position]) >= grammar.alphabet.size:
            raise ParsegateError(f"the grammar has no word {word!r}", encoded.location)
    if not encoded.sentence:
        raise ParsegateError("the sentence is empty, and no unit spans nothing", encoded.location)
    max_len = max_len or len(encoded.sentence)
    if learn and engine != "model":
        raise ParsegateError(
            "only the model has free match units and pools to trace; a core learns with spare "
            "rules, as `parsegate learn --engine` shows"
        )
    if learn:
        options["near_miss"] = True
    dynamics = choose_dynamics(grammar, **options)
    if learn:
        return trace_learning(grammar, encoded, max_len, dynamics)
    settles = options.get("disambiguate") or options.get("near_miss")

    def in_hardware(steps: int) -> Potentials:
        from rtl_gen.arch.dynamic.probe import watch_potentials
        from rtl_gen.arch.network.probe import watch_units

        if settles:
            hardware = design(grammar, max_len=max_len, **options)
            return watch_potentials(hardware, encoded.sentence, steps, engine)
        return watch_units(grammar, max_len, encoded.sentence, steps, engine)

    probe = None if engine == "model" else in_hardware
    return trace_parsing(grammar, encoded, max_len, dynamics if settles else None, probe)
