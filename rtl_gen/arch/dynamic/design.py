"""The design of a core that returns one parse, finds near misses, or learns."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from pysim.arch.dynamic import stimulus
from pysim.arch.dynamic.gaps import Roles
from pysim.arch.dynamic.model import CoreModel, MatchOrder
from pysim.arch.dynamic.settings import Dynamics, choose_dynamics
from pysim.arch.dynamic.templates import NO_SYMBOL, Command, Templates, is_command, spare_rows
from pysim.arch.network.depth import priming_steps
from pysim.arch.network.readout import WORD_BITS
from pysim.arch.network.size import network_size
from pysim.arch.network.units import Network, build_network
from pysim.errors import ParsegateError
from pysim.grammar import stored
from pysim.grammar.model import Grammar
from pysim.wire.protocol import Request, Response
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.dynamic.core import DynamicCore
from rtl_gen.arch.dynamic.layout import Layout
from rtl_gen.arch.options import DYNAMICS, Options
from rtl_gen.design import Datasheet
from rtl_gen.lib.streams import Core

MAX_UNITS = 40_000
"""More than the largest supported device holds, even without near misses."""
_CONTEST_STEPS = 16  # more than any contest lasts: the trailing units lose over half at each step


class DynamicDesign(GrammarDesign):
    kind = "dynamic"
    output_width = WORD_BITS

    def __init__(
        self, grammar: Grammar, max_len: int, dynamics: Dynamics, spare_rules: int = 0
    ) -> None:
        super().__init__(grammar, Options("network", max_len, spare_rules=spare_rules))
        self.dynamics, self.spare_rules = dynamics, self.options.spare_rules
        self.check_size()
        self.roles = Roles(grammar)

    def check_size(self) -> None:
        dynamics, spare_rules, max_len = self.dynamics, self.spare_rules, self.max_len
        if not dynamics.fixed_point:
            raise ParsegateError("hardware works in fixed point; --float is for the model alone")
        if spare_rules and (dynamics.mutual or not dynamics.near_miss):
            raise ParsegateError("spare rules need near misses and ranked inhibition")
        if spare_rules and len(self.grammar.symbols) >= NO_SYMBOL:
            raise ParsegateError(f"spare rules need a grammar of under {NO_SYMBOL} symbols")
        units = network_size(self.grammar, max_len, everywhere=bool(spare_rules)).units
        units += spare_rules * (max_len + (max_len**3 - max_len) // 6)
        if units > MAX_UNITS:
            raise ParsegateError(
                f"too large to build: the network needs {units:,} units, and the limit is "
                f"{MAX_UNITS:,}; try a smaller --max-len"
            )

    @cached_property
    def network(self) -> Network:
        return build_network(self.grammar, self.max_len, everywhere=bool(self.spare_rules))

    @cached_property
    def order(self) -> MatchOrder:
        return MatchOrder(self.network, self.spare_rules)

    def lane_patience(self) -> int:
        # Each spare rule can add a level to the tree at each length, and take four clocks to store.
        depth = max(priming_steps(self.network)) * (1 + self.max_len * bool(self.spare_rules))
        depth += 2 * self.max_len
        return (2 + _CONTEST_STEPS * self.dynamics.mutual) * depth + 4 * self.max_len + 64

    def layout(self) -> Layout:
        """Fresh registers for every unit."""
        return Layout(self.network, self.dynamics, self.roles, self.spare_rules)

    def model(self) -> CoreModel:
        """A fresh golden model, which can also read responses."""
        templates = Templates(self.network, self.roles, self.dynamics, self.spare_rules)
        return CoreModel(templates, self.accepts_empty)

    def lane(self) -> Core:
        return DynamicCore(self, self.layout(), self.order)

    def golden(self) -> Callable[[Request], Response]:
        return self.model().respond

    def test_requests(self, count: int, seed: int) -> list[Request]:
        requests = super().test_requests(count, seed)
        if self.spare_rules:
            return stimulus.with_commands(requests, self.grammar, self.model(), seed)
        return requests

    def describe(self, request: Request) -> str:
        if is_command(request):
            return f"command {' '.join(str(beat.data) for beat in request)}"
        return super().describe(request)

    def datasheet(self) -> Datasheet:
        grammar, alphabet = self.grammar, self.grammar.alphabet
        unit = "bytes" if alphabet.words is None else "words"
        job = "one parse or near miss" if self.dynamics.near_miss else "one parse"
        summary = f"Finds {job} of {grammar.symbols[grammar.start].name}, of up to "
        summary += f"{self.max_len} {unit}, with {self.dynamics.inhibition} inhibition"
        constants = {"MAX_LEN": self.max_len}
        tables = {"token": list(alphabet.words or ()), "unit": self._unit_names()}
        protocol = [_REQUESTS, _RESPONSES.format(_TEMPLATES_FIRST * bool(self.spare_rules))]
        protocol += [_NEAR_MISSES] * self.dynamics.near_miss
        if self.spare_rules:
            summary += f" and {self.spare_rules} spare rules"
            protocol += _SPARE_RULES
            constants |= {"SPARE_RULES": self.spare_rules, "NO_SYMBOL": NO_SYMBOL}
            constants |= {f"COMMAND_{code.name}": int(code) for code in Command}
            tables["symbol"] = [symbol.name for symbol in grammar.symbols]
        return Datasheet(f"{summary}.", protocol, constants, tables)

    def _unit_names(self) -> list[str]:
        spares = {
            first + start: f"spare{template}.{start + 1}.{'+'.join(map(str, division))}"
            for (template, division), first in spare_rows(self.network, self.spare_rules).items()
            for start in range(self.max_len - sum(division) + 1)
        }
        return [spares.get(unit) or self.network.name(unit) for unit in self.order.units]

    def settings(self) -> dict[str, Any]:
        shape = {"max_len": self.max_len, "spare_rules": self.spare_rules}
        return shape | dataclasses.asdict(self.dynamics)


def from_options(grammar: Grammar, options: Options) -> DynamicDesign:
    assert options.max_len
    dynamics = choose_dynamics(grammar, **{name: getattr(options, name) for name in DYNAMICS})
    return DynamicDesign(grammar, options.max_len, dynamics, options.spare_rules)


def restore(settings: dict[str, Any], folder: Path) -> DynamicDesign:
    fields = dict(settings)
    max_len, spare_rules = fields.pop("max_len"), fields.pop("spare_rules")
    grammar = stored.load_grammar(folder / stored.FILE_NAME)
    return DynamicDesign(grammar, max_len, Dynamics(**fields), spare_rules)


_REQUESTS = (
    "Each beat of a request is one token. TUSER = ALTERNATIVE says that the next beat is another "
    "choice for the same position. A lone beat with TUSER = EMPTY is the empty sentence."
)
_RESPONSES = (
    "The response's first word is the status. If a sentence of n > 0 tokens has a tree, {}more "
    "words follow with one bit, lowest first, for each match unit that ends within n tokens, as "
    "numbered in the table of units. The set bits are the rules of the tree. A.s.k is the symbol "
    "A over k tokens from token s, counted from 1."
)
_TEMPLATES_FIRST = "a word for each spare rule comes next, and then "
_NEAR_MISSES = (
    "With the status NEAR_MISS, the sentence is not accepted, and the tree has gaps: each "
    "nonterminal child that has no rule of its own there, and each terminal that differs from its "
    "token, was expected but not found."
)
_SPARE_RULES = (
    "After a near miss, the core puts each rule that would fill a gap in the first free template. "
    "If none is free, the status is OVERFLOW in place of NEAR_MISS. A reset frees every template.",
    "A template's word is 0 if it is free. Otherwise its bytes, lowest first, are: 1, plus 2 if "
    "this request filled it; the left side; and the two symbols of the right side, as numbered in "
    "the table of symbols. A rule has two symbols, or one terminal and NO_SYMBOL. In the table of "
    "units, spareT.s.j+k is template T from token s, with children of j and k tokens.",
    "A command is four beats with TUSER = COMMAND: a code and three operands, 0 where unused. READ "
    "changes nothing. WRITE takes a rule's three symbols. CLEAR takes a template's number, and "
    "CLEAR_ALL none. LEARN 0 stops the core from learning by itself, and LEARN 1 lets it again. "
    "The response is DONE, or OVERFLOW if no template is free, and then every template's word; "
    "or BAD_COMMAND alone.",
)
