"""What an architecture declares. It loads no hardware, since every command's help reads it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from pysim.grammar.model import Grammar
from pysim.wire.limits import MAX_LEN
from rtl_gen.arch.options import Options


class Architecture(NamedTuple):
    arch: str
    """Its value of `--arch`."""
    design: str
    """`module:name` of what makes its `GrammarDesign` from a grammar and options."""
    takes: Collection[str]
    """Its options, besides `arch`, `max_len` and `device`. Any other is refused."""
    chosen_by: Collection[str] = ()
    """For a variant, which shares another's `--arch`: the options that ask for it."""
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
