"""The architectures, and which of them can do what the options ask for.

This loads no hardware, since every command's help reads it.

A new architecture's model goes in `pysim/arch/NAME/` and its hardware in `rtl_gen/arch/NAME/`,
where a `GrammarDesign` gives the core, its size check and its estimate. Its entry in
`ARCHITECTURES` declares the options that it takes, its limits, when it is the default, its advice
and what can be proved. A variant, such as the scanning or the dynamic core, shares another's
`--arch` and is chosen by an option. Say what it is for in docs/architectures.md and CHANGELOG.md.

Nothing else changes: the command line, `info`, `--arch auto`, the advice in errors, proofs and
`tb/test_conformance.py` all read the registry. `tests/arch/test_registry.py` fails if another
source file names an architecture, and lists the exceptions.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from pysim.errors import ParsegateError, check_choice
from pysim.grammar.model import Grammar
from pysim.wire.bus import BUS_OPTIONS
from pysim.wire.limits import MAX_COUNTED_LEN, MAX_LEN, span_limit
from rtl_gen.arch.options import DYNAMICS, TAGGING, Options, flag


class Architecture(NamedTuple):
    arch: str
    """Its value of `--arch`."""
    design: str
    """`module:name` of what makes its `GrammarDesign` from a grammar and options."""
    takes: Collection[str]
    """Its options, besides `arch`, `max_len` and `device`. Any other is refused."""
    chosen_by: Collection[str] = ()
    """For a variant, which shares another's `--arch`: the options that ask for it."""
    repairing: str = ""
    """If it takes `repair`: what makes its design when that is given."""
    kind: str = "fanty"
    longest: int = MAX_LEN
    needs_max_len: bool = True
    preference: Callable[[Grammar, Options], int] = lambda grammar, options: 0
    """Of those that take the options, the one with the highest is the default."""
    default_help: str = ""
    advice: str = "a smaller --max-len"
    """How to make the core smaller."""
    estimated: bool = True
    """Whether its design has `estimate` and `clocks`, for `info` and `--arch auto`."""
    proves_responses: bool = True
    """Otherwise a proof covers only the handshake."""
    proves_history: bool = False
    """Whether constants and equalities of registers are enough to say that a lane is idle."""


def _suits_stack(grammar: Grammar, options: Options) -> bool:
    from pysim.grammar.lowering.pipeline import is_regular
    from pysim.grammar.lowering.tagging import can_tag

    unlimited = span_limit(options.max_len) is None
    if options.arch is not None:
        return False
    if options.tagging:
        return unlimited or can_tag(grammar, options.capture)
    return unlimited and not is_regular(grammar)


# From the largest core to the smallest, which is the order of the advice; variants come last.
ARCHITECTURES = {
    "network": Architecture(
        "network",
        "rtl_gen.arch.network.design:NetworkDesign",
        takes=("report", "lanes", "optimise"),
        proves_history=True,
    ),
    "stream": Architecture(
        "stream",
        "rtl_gen.arch.stream.tagged:from_options",
        takes=(*BUS_OPTIONS, *TAGGING, "optimise", "repair"),
        repairing="rtl_gen.arch.stream.repair:RepairingStreamDesign",
        longest=MAX_COUNTED_LEN,
        needs_max_len=False,
        preference=lambda grammar, options: -2 if options.tagging else 2,
        default_help="stream",
        proves_history=True,
    ),
    "folded": Architecture(
        "folded",
        "rtl_gen.arch.folded.fields:from_options",
        takes=("report", "capture", "lanes", "optimise", "repair"),
        repairing="rtl_gen.arch.folded.repair:RepairingFoldedDesign",
        preference=lambda grammar, options: 1,
        default_help="folded with --report",
    ),
    "pushdown": Architecture(
        "pushdown",
        "rtl_gen.arch.pushdown.tagged:from_options",
        takes=(*BUS_OPTIONS, *TAGGING, "max_depth"),
        longest=MAX_COUNTED_LEN,
        needs_max_len=False,
        preference=lambda grammar, options: 3 if _suits_stack(grammar, options) else -1,
        default_help="pushdown for a grammar that is not regular, given no --max-len",
        advice="a simpler grammar",
    ),
    "scan": Architecture(
        "stream",
        "rtl_gen.arch.stream.scan:ScanDesign",
        takes=("scan", "optimise", "repair"),
        repairing="rtl_gen.arch.stream.repair:RepairingScanDesign",
        chosen_by=("scan",),
    ),
    "dynamic": Architecture(
        "network",
        "rtl_gen.arch.dynamic.design:from_options",
        takes=(*DYNAMICS, "report"),
        chosen_by=("disambiguate", "near_miss", "spare_rules"),
        kind="dynamic",
        estimated=False,
        proves_responses=False,
    ),
}


def arch_names() -> list[str]:
    return list(dict.fromkeys(each.arch for each in ARCHITECTURES.values()))


def offering(options: Options) -> list[Architecture]:
    """Those that go by the options' `arch` and take all the rest. It is an error if none does."""
    if options.arch not in (None, "auto"):
        check_choice("architecture", str(options.arch), arch_names())
    asked, everything = _asked(options), ARCHITECTURES.values()
    variants = [each for each in everything if any(name in each.chosen_by for name in asked)]
    able = variants or [each for each in everything if not each.chosen_by]
    found = [each for each in able if options.arch in (None, "auto", each.arch)]
    for name in sorted(asked, key=lambda name: not any(name in v.chosen_by for v in variants)):
        found = [each for each in found if name in each.takes]
        if not found:
            raise ParsegateError(_refusal(name, options, variants))
    return found


def smaller_than(architecture: Architecture, options: Options) -> list[str]:
    """The `--arch` of each that takes the same options and gives a smaller core."""
    order = list(ARCHITECTURES.values())
    return [
        f"--arch {each.arch}"
        for each in order[order.index(architecture) + 1 :]
        if not each.chosen_by and all(name in each.takes for name in _asked(options))
    ]


def ways_to_shrink(architecture: Architecture, options: Options) -> list[str]:
    """The changes of option that make a core of this architecture smaller."""
    ways = {
        architecture.advice if options.max_len else "a simpler grammar": True,
        "fewer --lanes": options.lanes > 1,
        "a smaller --width": options.width > 1,
        "a smaller --buffer": options.width > 1 or options.filter,
    }
    return [way for way, helps in ways.items() if helps]


def stored_as(kind: str, settings: Mapping[str, Any]) -> Architecture | None:
    """The architecture of a manifest, if it is a grammar's."""
    found = [
        each
        for each in ARCHITECTURES.values()
        if (each.kind, each.arch) == (kind, settings.get("arch", each.arch))
    ]
    return max(found, key=lambda each: any(map(settings.get, each.chosen_by)), default=None)


def any_of_flags(names: Iterable[str]) -> str:
    return " or ".join(map(flag, names))


def _asked(options: Options) -> list[str]:
    return [name for name in options.given() if name not in ("arch", "max_len", "device")]


def _refusal(name: str, options: Options, variants: list[Architecture]) -> str:
    takers = [each for each in reversed(ARCHITECTURES.values()) if name in each.takes]
    if variants and name not in variants[0].takes:
        return f"{flag(name)} cannot go with {any_of_flags(variants[0].chosen_by)}"
    if variants and options.arch not in (None, "auto", variants[0].arch):
        return f"only --arch {variants[0].arch} takes {flag(name)}, not {options.arch}"
    ways = [f"--arch {each.arch}" for each in takers if not each.chosen_by]
    ways = ways or [any_of_flags(each.chosen_by) for each in takers]
    return f"{flag(name)} needs {' or '.join(ways)}"
