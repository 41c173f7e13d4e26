"""An automaton's terms as gates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from amaranth import Const, Module, Signal, Value

from pysim.arch.pushdown.listing import factored, ranges
from pysim.automata.pushdown import PushdownAutomaton, StackOp, Term
from pysim.graphs import set_bits
from rtl_gen.lib.classes import memberships
from rtl_gen.lib.words import delayed, joined

DECODING = 2
"""Clocks from a token until its classes are known."""
_NAMED_RANGES = 3


class TermLogic:
    """Sums of an automaton's terms, over its states, its token's classes and its stack."""

    def __init__(
        self,
        m: Module,
        automaton: PushdownAutomaton,
        live: Mapping[int, Value],
        classes: dict[int, Value],
    ) -> None:
        self._live = live
        self._classes = classes
        self.push, self.pop, self.keep = Signal(), Signal(), Signal()
        self.top = Signal(len(automaton.marks))
        m.d.comb += self.keep.eq(~self.push & ~self.pop)

    def any_of(self, terms: Iterable[Term]) -> Value:
        ops = {StackOp.KEEP: self.keep, StackOp.PUSH: self.push, StackOp.POP: self.pop}
        products = []
        for (tokens, mark, op), states in factored(terms).items():
            product = any_bit([self._live[state] for state in states]) & self._classes[tokens]
            product = product if mark is None else product & self.top[mark]
            products.append(product if op is None else product & ops[op])
        return any_bit(products)


def token_classes(automaton: PushdownAutomaton) -> list[int]:
    return sorted({term.tokens for _, _, term in automaton.terms()})


def class_signals(
    m: Module, token: Value, valid: Value, automaton: PushdownAutomaton
) -> dict[int, Value]:
    """For each set of tokens in a term: whether it holds the token of `DECODING` clocks ago.

    Those that move the stack are low where that token was not `valid`.
    """
    moving = {term.tokens for role, _, term in automaton.terms() if role in ("pop", "mark")}
    was_valid = delayed(m, valid, "was_valid", reset=True)
    classes = token_classes(automaton)
    decoded = memberships(m, token, [list(set_bits(tokens)) for tokens in classes])
    return {
        tokens: delayed(m, member & was_valid if tokens in moving else member, _class_name(tokens))
        for tokens, member in zip(classes, decoded, strict=True)
    }


def _class_name(tokens: int) -> str:
    """Its ranges in hexadecimal, such as `is_30to39_5f`."""
    runs = [f"{first:02x}" + f"to{last:02x}" * (last > first) for first, last in ranges(tokens)]
    return "_".join(["is", *runs[:_NAMED_RANGES], *["etc"] * (len(runs) > _NAMED_RANGES)])


def any_bit(bits: Sequence[Value]) -> Value:
    return bits[0] if len(bits) == 1 else joined(bits).any() if bits else Const(0)
