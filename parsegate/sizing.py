"""How large a grammar's network and its hardware would be, without building either."""

from __future__ import annotations

from typing import Any, Unpack

from parsegate.keywords import CoreOptions
from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.network.size import network_size
from pysim.results.swallowed import swallowed_choices
from pysim.wire.limits import MAX_LEN
from rtl_gen.arch.options import Options
from rtl_gen.flow.boards import BOARDS
from rtl_gen.flow.choice import Candidate, candidates, check_target, fastest
from rtl_gen.flow.devices import DEVICES


def info(grammar: GrammarLike, **options: Unpack[CoreOptions]) -> dict[str, Any]:
    """What `parsegate info --json` prints. Estimates are for `device`, which may be a board."""
    grammar, chosen = as_grammar(grammar), Options.of(options)
    max_len, device = chosen.max_len, chosen.device
    check_target(device)
    found: dict[str, Any] = {"rules": len(grammar.rules), "max_len": max_len}
    if max_len is not None and max_len <= MAX_LEN:
        size = network_size(grammar, max_len)
        unpruned = network_size(grammar, max_len, everywhere=True)
        found |= {
            "terminal_units": size.terminal_units,
            "nonterminal_units": size.nonterminal_units,
            "match_units": size.match_units,
            "with_a_unit_everywhere": {
                "nonterminal_units": unpruned.nonterminal_units,
                "match_units": unpruned.match_units,
            },
        }
    choices, unable = candidates(grammar, chosen)
    best = fastest(choices, device)
    return found | {
        "swallowed": swallowed_choices(grammar),
        "device": device,
        "estimates": {each.design.options.arch: _described(each, device) for each in choices},
        "unable": {arch: error.message for arch, error in unable.items()},
        "auto": best.design.options.arch if best else None,
    }


def _described(candidate: Candidate, device: str) -> dict[str, Any]:
    estimate, max_len = candidate.estimate(device), candidate.design.options.max_len
    return {
        "lut": estimate.lut,
        "ff": estimate.ff,
        "bram": estimate.bram,
        "clocks": candidate.clocks(max_len) if max_len else None,
        "devices": [name for name in DEVICES if candidate.fits(name)],
        "boards": [name for name in BOARDS if candidate.fits(name)],
        "refused": candidate.refusal,
        "passes": [effect._asdict() for effect in candidate.design.effects],
    }
