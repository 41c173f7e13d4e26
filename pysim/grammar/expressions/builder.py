"""Collects the symbols and plain rules that expressions stand for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from pysim.errors import Diagnostic, Location, ParsegateError
from pysim.grammar.byte_classes import class_name
from pysim.grammar.expressions import utf8
from pysim.grammar.model import Rule, Symbol
from pysim.grammar.source import GrammarSource, check_size
from pysim.graphs import closure, closure_by_levels, set_bits

Run = tuple[int, ...]
"""Symbols in a row."""

NO_ORIGINS: frozenset[int] = frozenset()
_NAME_KEPT = 60  # characters of a rule's name that its helpers repeat
_SEARCH_EFFORT = 200_000  # symbols visited in looking for the start rule


class Builder:
    """Symbols and rules under construction. Equal terminals and equal helpers are shared.

    New symbols and errors are placed at `source` and `offset`, which the caller keeps current.
    """

    def __init__(self, source: GrammarSource) -> None:
        self.source = source
        self.offset = 0
        self.rule_name = ""  # helpers are named after the rule that first needs them
        self.symbols: list[Symbol] = []
        self.choices: dict[int, dict[Run, Location]] = {}
        self.words: dict[str, int] = {}
        self._byte_classes: dict[int, int] = {}
        self._letters: list[dict[int, int]] = [{}, {}]  # classes by byte: in its case, and in both
        self._masks: dict[int, int] = {}
        self._character_classes: dict[tuple[utf8.Range, ...], Run] = {}
        self._helpers: dict[object, int] = {}
        self._faults: dict[int, ParsegateError] = {}
        self._notes: list[tuple[int, Diagnostic]] = []
        self._rule_count = 0
        self._symbol_uses = 0

    @property
    def location(self) -> Location:
        return self.source.locate(self.offset)

    def charge(self, rules: int, symbol_uses: int) -> None:
        """Count what is about to be built against the limits."""
        self._rule_count += rules
        self._symbol_uses += symbol_uses
        if problem := check_size(self._rule_count, self._symbol_uses):
            raise ParsegateError(problem, self.location)

    def add(self, name: str, tokens: frozenset[int] | None = None, *, hidden: bool = False) -> int:
        location = self.source.locate(self.offset)
        self.symbols.append(tuple.__new__(Symbol, (name, location, tokens, hidden, NO_ORIGINS, "")))
        return len(self.symbols) - 1

    def word(self, word: str) -> int:
        if word not in self.words:
            self.words[word] = self.add(word, frozenset([len(self.words)]))
        return self.words[word]

    def byte_class(self, mask: int) -> int:
        if mask not in self._byte_classes:
            values = list(set_bits(mask))
            symbol = self._byte_classes[mask] = self.add(class_name(values), frozenset(values))
            self._masks[symbol] = mask
        return self._byte_classes[mask]

    def string(self, text: str, ignore_case: bool) -> Run:
        """These characters, as UTF-8. As in ABNF, only ASCII letters have two cases."""
        if problem := check_size(0, self._symbol_uses + len(text)):
            raise ParsegateError(problem, self.location)
        if not (ignore_case or text.isascii()):
            return tuple(s for code in map(ord, text) for s in self.characters([(code, code)]))
        data, known = text.encode(), self._letters[ignore_case]
        if not known.keys() >= set(data):
            for byte, other in zip(data, data.swapcase() if ignore_case else data, strict=True):
                known[byte] = self.byte_class(1 << byte | 1 << other)
        return tuple(map(known.__getitem__, data))

    def characters(self, ranges: Iterable[utf8.Range]) -> Run:
        """Any one of these characters, as UTF-8."""
        key = tuple(ranges)
        if key not in self._character_classes:
            patterns = utf8.byte_patterns(key)
            runs = [tuple(map(self.byte_class, pattern)) for pattern in patterns]
            self._character_classes[key] = self.either(runs)
        return self._character_classes[key]

    def either(self, runs: Sequence[Run]) -> Run:
        """Any one of these runs. With none, nothing matches."""
        if len(runs) > 1:
            runs = list(self._join_bytes(dict.fromkeys(runs, self.location)))
        return runs[0] if len(runs) == 1 else (self.helper(runs),)

    def helper(self, runs: Sequence[Run], *, then: Run | None = None) -> int:
        """A hidden nonterminal for any one of `runs`, followed by any number of `then`."""
        key = tuple(runs), then
        if (symbol := self._helpers.get(key)) is None:
            name = f"{self.rule_name[:_NAME_KEPT]}<{len(self._helpers)}>"
            symbol = self._helpers[key] = self.add(name, hidden=True)
            rules = runs if then is None else [*runs, (symbol, *then)]
            self.charge(len(rules), sum(map(len, rules)))
            self.choices[symbol] = dict.fromkeys(rules, self.symbols[symbol].location)
        return symbol

    def fault(self, message: str) -> int:
        """A symbol that matches nothing, and is an error only if the start rule leads to it."""
        name = f"{self.rule_name[:_NAME_KEPT]}<fault{len(self._faults)}>"
        symbol = self.add(name, hidden=True)
        self._faults[symbol] = ParsegateError(message, self.location)
        return symbol

    def note(self, symbol: int, message: str, location: Location) -> None:
        """A warning, which is given only if the start rule leads to `symbol`."""
        self._notes.append((symbol, Diagnostic(location, message)))

    def reached_from(self, roots: Iterable[int]) -> set[int]:
        def children(symbols: set[int]) -> Iterable[int]:
            runs = chain.from_iterable(filter(None, map(self.choices.get, symbols)))
            return chain.from_iterable(runs)

        return closure_by_levels(roots, children)

    def first_undefined(self, roots: Iterable[int]) -> Symbol | None:
        """The first named rule that `roots` lead to and that has no definition."""
        named = (n for n, s in enumerate(self.symbols) if s.tokens is None and not s.hidden)
        undefined = set(named) - self.choices.keys()
        met = undefined and undefined & self.reached_from(roots)
        return self.symbols[min(met)] if met else None

    def guess_start(self, own_rules: dict[int, None]) -> int:
        """The first rule, unless the grammar is written bottom-up, as RFC 3339's is.

        The first rule is then a small part of a later one, which no other rule uses.
        """

        def size(rule: int) -> int:
            return len(self.reached_from([rule]) & own_rules.keys())

        first = next(iter(own_rules))
        large = 2 * size(first) + 1
        if large > len(own_rules):
            return first
        users: defaultdict[int, list[int]] = defaultdict(list)
        for lhs, runs in self.choices.items():
            for symbol in set().union(*runs) - {lhs}:
                users[symbol].append(lhs)
        above = closure([first], users.__getitem__)
        tops = [rule for rule in own_rules if rule in above and not users[rule]]
        tries = 1 + _SEARCH_EFFORT // len(self.symbols)
        sizes = {top: size(top) for top in tops[-tries:]}
        best = max(sizes, key=sizes.__getitem__, default=first)
        if sizes.get(best, 0) < large:
            return first
        top, part = self.symbols[best], self.symbols[first].name
        message = f"starting from {top.name!r}, since the first rule, {part!r}, is a small part"
        self.note(best, f"{message} of it; --start picks another", top.location)
        return best

    def check_in_use(self, roots: Iterable[int]) -> tuple[Diagnostic, ...]:
        """Raise the first fault that `roots` lead to, or else give the notes that they lead to."""
        in_use = self.reached_from(roots) if self._faults or self._notes else set()
        if met := self._faults.keys() & in_use:
            raise self._faults[min(met)]
        return tuple(note for symbol, note in self._notes if symbol in in_use)

    def rules(self) -> tuple[Rule, ...]:
        for lhs, choices in self.choices.items():
            if not self.symbols[lhs].hidden:  # `either` has joined those of helpers
                self.choices[lhs] = self._join_bytes(choices)
        fields = [
            (lhs, run, location, None)
            for lhs, choices in self.choices.items()
            for run, location in choices.items()
        ]
        return tuple(map(tuple.__new__, repeat(Rule), fields))

    def _join_bytes(self, choices: dict[Run, Location]) -> dict[Run, Location]:
        """Make one class of the one-byte choices. Those that overlap stay apart, to be counted."""
        if len(choices) < 2 or not self._masks:
            return choices
        joined: list[Run] = []
        mask = 0
        for run in choices:
            if len(run) == 1 and run[0] in self._masks and not mask & self._masks[run[0]]:
                mask |= self._masks[run[0]]
                joined.append(run)
        if len(joined) < 2:
            return choices
        is_new = mask not in self._byte_classes
        union = self.byte_class(mask)
        if (union,) in choices:
            return choices
        if is_new:
            self.symbols[union] = self.symbols[union]._replace(location=choices[joined[0]])
        dropped = set(joined[1:])
        return {
            (union,) if run == joined[0] else run: location
            for run, location in choices.items()
            if run not in dropped
        }
