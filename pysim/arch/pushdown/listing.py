"""A pushdown automaton as equations that people can read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pysim.automata.pushdown import PushdownAutomaton, StackOp, Term
from pysim.grammar.model import Alphabet
from pysim.grammar.sentences import token_name
from pysim.graphs import set_bits


def factored(terms: Iterable[Term]) -> dict[tuple[int, int | None, StackOp | None], list[int]]:
    """Terms that differ only in their state share one AND."""
    groups = defaultdict(list)
    for state, tokens, mark, op, _ in terms:
        groups[tokens, mark, op].append(state)
    return groups


def ranges(tokens: int) -> list[tuple[int, int]]:
    """The first and last of each run."""
    firsts, lasts = set_bits(tokens & ~(tokens << 1)), set_bits(tokens & ~(tokens >> 1))
    return list(zip(firsts, lasts, strict=True))


def token_set_text(alphabet: Alphabet, tokens: int) -> str:
    """Words, or bytes and ranges of bytes."""

    def byte(value: int) -> str:
        return (
            f"'{chr(value)}'" if 0x20 < value < 0x7F and value not in b"'\\`" else f"0x{value:02x}"
        )

    if alphabet.words is not None:
        return " ".join(token_name(alphabet, token) for token in set_bits(tokens))
    return " ".join(byte(a) + f"-{byte(b)}" * (b > a) for a, b in ranges(tokens))


def equations(
    automaton: PushdownAutomaton, names: Sequence[str], alphabet: Alphabet
) -> Iterator[str]:
    """A line for each product, under the name of its sum."""
    sums = dict(zip(names, automaton.entering, strict=True))
    sums |= {f"symbol[{mark}]": terms for mark, terms in enumerate(automaton.marks)}
    sums |= {"hold": automaton.holds, "pop": automaton.pops}
    for name, terms in sums.items():
        for index, ((tokens, mark, op), states) in enumerate(factored(terms).items()):
            sources = " | ".join(names[state] for state in states)
            factors = [f"({sources})" if len(states) > 1 else sources]
            factors += [f"[{token_set_text(alphabet, tokens)}]"]
            factors += [] if mark is None else [f"top[{mark}]"]
            factors += [] if op is None else [op.name.lower()]
            yield f"{'    |' if index else f'{name} ='} {' & '.join(factors)}"
    for index, (state, mark) in enumerate(automaton.endings):
        on_top = "" if mark is None else f" & top[{mark}]"
        yield f"{'    |' if index else 'accepted ='} {names[state]}{on_top}"
