"""Printing the results of `parse`, for people or as JSON."""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from parsegate.cli.hardware_options import add_option
from parsegate.cli.options import bounded_int
from pysim.errors import Location
from pysim.grammar.captures import rule_paths
from pysim.grammar.model import Grammar
from pysim.grammar.names import rule_named
from pysim.results.result import Result
from pysim.wire.protocol import Status

# A sentence is shown on one line, and must not command the terminal.
_ESCAPES = {code: f"\\x{code:02x}" for code in [*range(0x20), *range(0x7F, 0xA0)]}
_ESCAPES |= {0x09: "\\t", 0x0A: "\\n", 0x0D: "\\r"}

_to_json = json.JSONEncoder(default=str).encode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="one JSON object for each sentence")
    output.add_argument("--count", action="store_true", help="give the exact number of parses")
    output.add_argument(
        "--trees",
        type=bounded_int(10**9, minimum=0),
        metavar="N",
        help="give up to N trees, the most probable first (default: 1 for a readable --text)",
    )
    add_option(output, "report", help="give this rule's spans in complete parses; may be repeated")
    add_option(output, "capture")
    output.add_argument(
        "--brief",
        action="store_true",
        help="leave out reasons and probabilities, which cost more than the status itself",
    )


class Printer:
    """Turns results into text. Each piece of text ends with a line feed."""

    def __init__(self, args: argparse.Namespace, grammar: Grammar) -> None:
        for rule in args.report:
            rule_named(grammar, rule)  # a misspelt name fails before any output
        rule_paths(grammar, args.capture)
        self._json, self._brief = args.json, args.brief
        self._words = grammar.alphabet.words is not None
        self._count, self._report, self._capture = args.count, args.report, args.capture
        self._trees = args.trees or 0
        if args.trees is None and args.text is not None and not (args.json or args.brief):
            self._trees = 1
        sys.set_int_max_str_digits(0)  # counts are exact, however long

        # The statuses about which there is nothing more to say, so that no `Result` is needed.
        self.plain: dict[int, str] = {}
        asked = self._count or self._trees or self._report or self._capture or args.repair
        if not (asked or grammar.starts):
            for status in Status:
                if self._brief or (status is Status.ACCEPT and not grammar.weighted):
                    label = status.label
                    self.plain[status] = (
                        f'{{"status": "{label}", "line": %d}}\n' if self._json else f"{label}: "
                    )

    def plain_text(
        self, statuses: Iterable[int], lines: Iterable[bytes], numbers: Iterable[int]
    ) -> str:
        """The text for sentences whose statuses are all in `plain`, given their line numbers."""
        heads = map(self.plain.__getitem__, statuses)
        if self._json:
            return "".join(heads) % tuple(numbers)  # far quicker than formatting each line
        if self._words:
            lines = map(b" ".join, map(bytes.split, lines))
        texts = (line.decode(errors="backslashreplace") for line in lines)
        return "".join([f"{head}{shown(text)}\n" for head, text in zip(heads, texts, strict=True)])

    def text(self, result: Result, title: str = "", place: Location | None = None) -> str:
        """For a whole file, `title` stands for the sentence, and `place` is where it fails."""
        fields = result.to_json(
            count=self._count,
            trees=self._trees,
            report=self._report,
            capture=self._capture,
            brief=self._brief,
        )
        if self._json:
            return _to_json(fields) + "\n"
        lines = [
            f"{result.status.label}: {title or result.text}",
            *self._details(result, fields, place, bool(title)),
        ]
        return "\n  ".join(map(shown, lines)) + "\n"

    def _details(
        self, result: Result, fields: dict[str, Any], place: Location | None, whole_file: bool
    ) -> Iterator[str]:
        if not self._brief and result.reason:
            start = result.location and result.location._replace(column=0)
            line = place if whole_file else start  # a whole file's fault may be on any line
            named = line and line.file != "<text>"
            yield f"{line}: {result.reason}" if named else result.reason
        if fields.get("distance"):
            as_text = f", repaired: {fields['repaired']}" if "repaired" in fields else ""
            yield f"distance: {fields['distance']}{'' if whole_file else as_text}"
        if fields.get("matched"):
            yield f"matched: {', '.join(fields['matched'])}"
        if "parses" in fields:
            yield f"parses: {fields['parses']}"
        if "log_probability" in fields and fields["probability"] < 1e-300:
            yield f"probability: 10^{fields['log_probability'] / math.log(10):.2f}"
        elif "probability" in fields:
            yield f"probability: {fields['probability']:.6g}"
        yield from fields.get("trees", ())
        yield from _spans(fields)
        if "cycles" in fields:
            yield f"cycles: {fields['cycles']}"
        for name, value in result.extra.items():
            for each in value if isinstance(value, list) else [value]:
                yield f"{name}: {each}"
        if fields.get("from_host"):
            yield f"from the host, not the core: {', '.join(fields['from_host'])}"


def _spans(fields: dict[str, Any]) -> Iterator[str]:
    for name, where in (("slots", ""), ("fields", ""), ("input_slots", " in the input")):
        for slot in fields.get(name, ()):
            start, end = slot["start"], slot["start"] + slot["length"]
            yield f"{slot['rule']}{where} [{start}:{end}]: {slot['text']}"


def shown(text: str) -> str:
    return text if text.isprintable() else text.translate(_ESCAPES)
