"""One sentence, step by step: in Fanty's network, by its rules, or in a pushdown core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from parsegate.dynamics import design
from parsegate.keywords import DynamicsOptions
from parsegate.parser import GrammarLike, Parser, as_grammar
from pysim.arch.dynamic.growing import with_words
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.arch.network.size import network_size
from pysim.arch.network.units import MAX_LINKS, MAX_UNITS
from pysim.errors import ParsegateError, check_choice
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, SentenceLike, encode, plain_tokens
from pysim.pages.text import check_length
from pysim.results.pushdown_trace import PushdownTrace
from pysim.results.result import Result
from pysim.results.rule_trace import RuleTrace
from pysim.results.trace import Potentials, Trace, trace_learning, trace_parsing
from pysim.wire.limits import MAX_LEN, checked_limit
from pysim.wire.requests import request_for
from rtl_gen.arch.options import Options
from rtl_gen.host.carrier import ENGINES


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
    check_choice("engine", engine, ENGINES)
    grammar, max_len = as_grammar(grammar), checked_limit(max_len)
    encoded = encode(grammar.alphabet, sentence)
    if learn:
        grammar, (encoded,) = with_words(grammar, [encoded])
    _check_words(grammar, encoded)
    if not encoded.sentence:
        raise ParsegateError("the sentence is empty, and no unit spans nothing", encoded.location)
    _check_network_size(grammar, encoded)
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


def trace_rules(
    grammar: GrammarLike, sentence: SentenceLike | Encoded, *, capture: Sequence[str] = ()
) -> RuleTrace:
    """The grammar's own rules over a text, up to the fault if it has one."""
    grammar = as_grammar(grammar)
    encoded = encode(grammar.alphabet, sentence)
    check_length(len(encoded.sentence))
    rules = Options.of({"capture": capture}).capture
    return RuleTrace(Parser(grammar, one_off=True).parse(encoded), rules)


def trace_pushdown(
    grammar: GrammarLike,
    sentence: SentenceLike | Encoded,
    *,
    capture: Sequence[str] = (),
    max_depth: int = Options.max_depth,
    max_len: int | None = None,
) -> PushdownTrace:
    """The states, stack and fields of the core that `generate` makes with these options."""
    from parsegate.hardware import design as core_design
    from rtl_gen.arch.pushdown.design import PushdownDesign
    from rtl_gen.arch.pushdown.tagged import TaggedDesign

    grammar = as_grammar(grammar)
    encoded = encode(grammar.alphabet, sentence)
    check_length(len(encoded.sentence))
    _check_words(grammar, encoded)
    if (tokens := plain_tokens(encoded.sentence)) is None:
        raise ParsegateError("a pushdown core takes no alternatives", encoded.location)
    if (max_len := checked_limit(max_len)) is not None and len(tokens) > max_len:
        cause = f"the sentence has {len(tokens)} tokens, but the length limit is {max_len}"
        raise ParsegateError(cause, encoded.location)
    core = core_design(
        grammar, arch="pushdown", capture=capture, max_depth=max_depth, max_len=max_len
    )
    assert isinstance(core, PushdownDesign)
    sent = core.read(core.golden()(request_for(encoded.sentence)))
    result = Result(grammar, encoded, capture=core.paths, **sent._asdict())
    tagged = core.tagged if isinstance(core, TaggedDesign) else None
    names = core.states()
    return PushdownTrace(result, tokens, core.automaton, names, core.capacity, tagged, core.paths)


def _check_words(grammar: Grammar, encoded: Encoded) -> None:
    for position, word in encoded.unknown:
        if min(encoded.sentence[position]) >= grammar.alphabet.size:
            raise ParsegateError(f"the grammar has no word {word!r}", encoded.location)


def _check_network_size(grammar: Grammar, encoded: Encoded) -> None:
    """Here the sentence itself is too long, so that no smaller `max_len` could help."""
    length = len(encoded.sentence)
    size = network_size(grammar, length) if length <= MAX_LEN else None
    if size is None or size.units > MAX_UNITS or size.links > MAX_LINKS:
        raise ParsegateError(
            f"the network for {length:,} tokens is too large to trace; try a shorter sentence, "
            "--arch pushdown (`trace_pushdown`), or --rules (`trace_rules`)",
            encoded.location,
        )
