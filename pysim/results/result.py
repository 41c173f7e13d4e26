"""The outcome of parsing one sentence, from whichever engine."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pysim.engine.starts import starts_matched
from pysim.engine.tables import tables_for
from pysim.errors import Location
from pysim.forest import Forest, Tree, readback
from pysim.forest.tree import TreeSummary
from pysim.grammar.captures import (
    Field,
    RulePath,
    in_order,
    leftmost_longest,
    path_name,
    rule_paths,
)
from pysim.grammar.model import Grammar, Span
from pysim.grammar.names import rule_named
from pysim.grammar.sentences import (
    BytePositions,
    Encoded,
    SentenceLike,
    encode,
    to_text,
    token_name,
)
from pysim.results.rejection import Rejection, explain
from pysim.wire.protocol import Status

MAX_TREES = 20


class Slot(NamedTuple):
    """A span of a named rule in some complete parse. Positions count tokens, from 0."""

    rule: str
    start: int
    length: int
    text: str


class Result:
    """True if the sentence was accepted. All but the status is worked out when first asked for.

    A hardware engine adds what its core sent: `spans`, the units that are on, from which alone the
    trees are then built; `slots`, the spans of reported rules; `fields`, those of the paths in
    `capture`; the `position` of a rejection; `matched`, a bit for each start rule; and `cycles`.
    `extra` holds further members for `to_json`. `distance` is set only where repairs were asked
    for.
    """

    on_core = False
    """Whether a simulator or a board gave the result."""
    is_kept = True
    """Whether the sentence itself is at hand."""

    def __init__(
        self,
        grammar: Grammar,
        sentence: SentenceLike | Encoded,
        status: Status,
        *,
        spans: Iterable[Span] | None = None,
        slots: Iterable[Span] | None = None,
        capture: Sequence[RulePath] = (),
        fields: Iterable[Field] | None = None,
        distance: int | None = None,
        position: int | None = None,
        matched: int | None = None,
        cycles: int | None = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.grammar = grammar
        self.status = status
        self.slots = None if slots is None else sorted(slots)
        self.distance = distance
        self.cycles = cycles
        self.extra = extra or {}
        self._spans = None if spans is None else frozenset(spans)
        self._position, self._matched = position, matched
        self._capture = tuple(capture)
        self._captured = None if fields is None else in_order(fields)
        # A list could change before it is read, so it is read now.
        fixed = isinstance(sentence, str | bytes | Encoded)
        self._sentence = sentence if fixed else encode(grammar.alphabet, sentence)

    def __bool__(self) -> bool:
        return self.status is Status.ACCEPT

    def __repr__(self) -> str:
        return f"<Result {self.status.label}: {self.text!r}>"

    def _repr_html_(self) -> str:
        from pysim.pages.trace import trees_frame  # only notebooks need it

        return trees_frame(self.text, summary_of(self))

    @cached_property
    def encoded(self) -> Encoded:
        return encode(self.grammar.alphabet, self._sentence)

    @cached_property
    def length(self) -> int:
        return len(self.encoded.sentence)

    @property
    def size(self) -> str:
        return f"{self.length:,} {'bytes' if self.grammar.alphabet.words is None else 'words'}"

    @property
    def location(self) -> Location | None:
        return self._sentence.location if isinstance(self._sentence, Encoded) else None

    @property
    def text(self) -> str:
        """The sentence as people read it, with alternatives as `{can|fish}`."""
        return self.text_of(0, self.length)

    def text_of(self, start: int, length: int) -> str:
        alphabet, sentence = self.grammar.alphabet, self.encoded.sentence
        if isinstance(sentence, BytePositions):
            return to_text(alphabet, sentence.data[start : start + length])
        part = sentence[start : start + length]
        if alphabet.words is None and all(len(tokens) == 1 for tokens in part):
            return to_text(alphabet, [token for (token,) in part])
        pieces = []
        for position, tokens in enumerate(part, start):
            names = [token_name(alphabet, token) for token in tokens if token < alphabet.size]
            names += self._unknown_at.get(position, ())
            pieces.append(names[0] if len(names) == 1 else "{" + "|".join(names) + "}")
        return ("" if alphabet.words is None else " ").join(pieces)

    @cached_property
    def _unknown_at(self) -> dict[int, list[str]]:
        groups = itertools.groupby(self.encoded.unknown, lambda entry: entry[0])
        return {position: [word for _, word in group] for position, group in groups}

    @property
    def unknown(self) -> list[str]:
        """The words that the grammar lacks, in order, each once."""
        return list(dict.fromkeys(word for _, word in self.encoded.unknown))

    @cached_property
    def forest(self) -> Forest | None:
        """All the parses, or None if the sentence was not accepted."""
        return Forest(self.grammar, self.encoded.sentence, self._spans) if self else None

    @property
    def parses(self) -> int | float:
        """The exact number of parses, or `math.inf`."""
        return self.forest.count if self.forest else 0

    def trees(self, limit: int | None = None) -> Iterator[Tree]:
        """The trees, each built when asked for; those of a PCFG from most to least probable."""
        return itertools.islice(self._trees(), limit)

    def _trees(self) -> Iterator[Tree]:
        if first := self._first_tree:
            yield first
        for tree in self.forest.trees() if self.forest else ():
            if first and tree == first:
                first = None
            else:
                yield tree

    @cached_property
    def _first_tree(self) -> Tree | None:
        if not self._reads_back:
            return None
        return readback.first_tree(self.grammar, self.encoded.sentence)

    @property
    def _reads_back(self) -> bool:
        """Whether all the sentence's parses count, so that the forest may be spared."""
        return bool(self) and self._spans is None

    @property
    def tree(self) -> Tree | None:
        """The first tree: for a PCFG, the most probable."""
        if self._first_tree:
            return self._first_tree
        return self.forest.best[0] if self.forest and self.forest.best else None

    @property
    def probability(self) -> float | None:
        """That of the best tree, if there is one and the grammar has probabilities."""
        if self.grammar.weighted and self.forest and self.forest.best:
            return self.forest.best[1]
        return None

    def spans_of(self, *rules: str) -> list[Slot]:
        """The non-empty spans of these rules in all complete parses, from left to right."""
        symbols = {rule_named(self.grammar, rule) for rule in rules}
        if self.slots is None and self._reads_back:
            paths = tuple((symbol,) for symbol in sorted(symbols))
            return self._slots(in_order(set(self._path_spans(paths))), paths)
        principals = self.grammar.principals
        spans = {(principals[symbol], start, n) for symbol, start, n in self._used_spans()}
        return self._named(span for span in spans if span[0] in symbols)

    def fields_of(self, *rules: str) -> list[Slot]:
        """Of each `RULE` or `PARENT/RULE`, the leftmost and longest spans that do not overlap."""
        paths = rule_paths(self.grammar, rules) or self._capture
        if self._captured is not None and paths == self._capture:
            return self._slots(self._captured, paths)
        if paths and self._reads_back and isinstance(self.encoded.sentence, BytePositions):
            data = self.encoded.sentence.data
            if machine := tables_for(self.grammar).machine(len(data), paths):
                return self._slots(machine.fields(data), paths)
        return self._slots(leftmost_longest(self._path_spans(paths), paths), paths)

    def _path_spans(self, paths: tuple[RulePath, ...]) -> list[Field]:
        if not paths:
            return []
        if self._reads_back and "forest" not in vars(self):
            spans = readback.path_spans(self.grammar, self.encoded.sentence, paths)
            if spans is not None:
                return spans
        return self.forest.path_spans(paths) if self.forest else []

    def _slots(self, spans: Iterable[Field], paths: Sequence[RulePath]) -> list[Slot]:
        names = [path_name(self.grammar, path) for path in paths]
        return [Slot(names[path], start, n, self.text_of(start, n)) for path, start, n in spans]

    @cached_property
    def matched(self) -> list[str]:
        """The names of the start rules that match, in the order given."""
        grammar = self.grammar
        if not self:
            return []
        if self._matched is None:
            starts = starts_matched(grammar, self.encoded.sentence)
        else:
            starts = [start for n, start in enumerate(grammar.starts) if self._matched >> n & 1]
        return [grammar.symbols[symbol].rule_name for symbol in starts]

    def _used_spans(self) -> Iterable[Span]:
        if self.slots is not None:
            return self.slots
        return self.forest.spans if self.forest else ()

    def _named(self, spans: Iterable[Span]) -> list[Slot]:
        return [
            Slot(self.grammar.symbols[symbol].rule_name, start, length, self.text_of(start, length))
            for symbol, start, length in sorted(spans, key=lambda s: (s[1], -s[2], s[0]))
        ]

    @cached_property
    def rejection(self) -> Rejection | None:
        """For a rejected sentence: where it went wrong, and what could have come there."""
        if self.status is not Status.REJECT:
            return None
        found = explain(self.grammar, self.encoded)
        if self._position is None or self._position == found.position:
            return found
        return found._replace(position=self._position)

    @property
    def reason(self) -> str | None:
        """One line on why the sentence was not accepted."""
        if self.status is Status.UNKNOWN_TOKEN:
            words = ", ".join(json.dumps(word, ensure_ascii=False) for word in self.unknown)
            return f"unknown word{'s' * (len(self.unknown) > 1)} {words}"
        if self.status is Status.TOO_LONG:
            return f"{self.size}, past the length limit"
        if self.status is Status.OVERFLOW:
            return "nested too deeply for the core's stack; raise --max-depth"
        if self.status is Status.BAD_COMMAND:
            return "this core takes no alternatives at a position"
        return str(self.rejection) if self.rejection else None

    def to_json(
        self,
        *,
        count: bool = False,
        trees: int = 0,
        report: Sequence[str] = (),
        capture: Sequence[str] = (),
        brief: bool = False,
    ) -> dict[str, Any]:
        """The object that `parsegate parse --json` prints, given the options of the same names."""
        fields = self._fields(count=count, trees=trees, report=report, capture=capture, brief=brief)
        if self.on_core:
            fields["from_host"] = _not_sent(fields, self.sent() | {"line"})
        return fields

    def sent(self) -> set[str]:
        """The fields that a core sent. One part of a field is named as in `rejection.position`."""
        spans = self.slots is not None or self._spans is not None
        more = {
            "fields": self._captured,
            "rejection.position": self._position,
            "matched": self._matched,
        }
        given = [name for name, value in more.items() if value is not None]
        return {
            "status",
            "distance",
            "cycles",
            *self.extra,
            *["slots"] * spans,
            *given,
        }

    def _fields(
        self, *, count: bool, trees: int, report: Sequence[str], capture: Sequence[str], brief: bool
    ) -> dict[str, Any]:
        fields: dict[str, Any] = {"status": self.status.label}
        if self.location and self.location.line:
            fields["line"] = self.location.line
        if self.distance is not None:
            fields["distance"] = self.distance
        if self.grammar.starts and self.is_kept:
            fields["matched"] = self.matched
        if count:
            fields["parses"] = "infinite" if self.parses == math.inf else self.parses
        if trees:
            fields["trees"] = [str(tree) for tree in self.trees(trees)]
        if not brief:
            fields |= self._probability_fields()
        if report or self.slots:
            slots = self.spans_of(*report) if report else self._named(self.slots or ())
            fields["slots"] = [slot._asdict() for slot in slots]
        if capture or self._capture:
            fields["fields"] = [slot._asdict() for slot in self.fields_of(*capture)]
        if not brief and self.rejection:
            fields["rejection"] = self.rejection.to_json()
        if not brief and self.unknown:
            fields["unknown"] = self.unknown
        if self.cycles is not None:
            fields["cycles"] = self.cycles
        return fields | self.extra

    def _probability_fields(self) -> dict[str, float]:
        if self.probability is None or not self.forest:
            return {}
        logarithm = self.forest.log_probability
        finite = {"log_probability": logarithm} if logarithm > -math.inf else {}
        return {"probability": self.probability} | finite


def _not_sent(fields: dict[str, Any], sent: set[str]) -> list[str]:
    names = []
    for name, value in fields.items():
        parts = [f"{name}.{part}" for part in value] if isinstance(value, dict) else []
        if name not in sent:
            names += [name] if sent.isdisjoint(parts) else [p for p in parts if p not in sent]
    return names


_AnyResult = TypeVar("_AnyResult", bound=Result)


def from_core(results: Iterable[_AnyResult]) -> Iterator[_AnyResult]:
    """Mark results as a simulator's or a board's, so that their JSON has `from_host`."""
    for result in results:
        result.on_core = True
        yield result


def lesson_of(result: Result) -> list[str]:
    """A line for each rule that the sentence taught, whether or not it was kept."""
    why = "since the sentence would still not parse"
    return [
        *(f"learned {rule}" for rule in result.extra.get("learned", ())),
        *(f"discarded {rule}, {why}" for rule in result.extra.get("discarded", ())),
    ]


def summary_of(result: Result) -> TreeSummary:
    """What a page says about a result: its status, what went wrong, and its first trees."""
    trees = list(result.trees(MAX_TREES))
    notes = [result.reason] if result.reason else []
    notes += lesson_of(result)
    count = f"{result.parses:,}" if result.parses < 10**15 else "more than 10^15"
    count = "infinitely many" if result.parses == math.inf else count
    if result.parses > 1:
        notes.append(f"the sentence has {count} parses")
    if result.probability is not None:
        notes.append(f"probability {result.probability:.4g}")
    is_cut = len(trees) == MAX_TREES and result.parses > MAX_TREES
    return TreeSummary(result.status.label, notes, trees, count if is_cut else None)
