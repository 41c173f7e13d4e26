"""What ABNF and GBNF share: rules that end by layout, where the next one begins."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from pysim.grammar.expressions.tree import Definition, Namespace
from pysim.grammar.readers.stack import ExpressionStack
from pysim.grammar.source import GrammarSource


class LayoutReader(ABC):
    """Splits the text into rules, and hands their tokens to a subclass.

    `TOKEN` has a named group for each kind of token. Four kinds are known here: `skip`, `head`
    (a line that begins with a `defined` name and a `sign`), `bar` and `stray` (all else).
    """

    TOKEN: ClassVar[re.Pattern[str]]
    EXAMPLE: ClassVar[str]
    STRAY_HINTS: ClassVar[Mapping[str, str]]
    ALLOW_EMPTY = False
    IGNORE_CASE = False

    def __init__(self, source: GrammarSource) -> None:
        self.source = source
        self.namespace = Namespace(source, ignore_case=self.IGNORE_CASE)
        self.stack = ExpressionStack(source, allow_empty=self.ALLOW_EMPTY)
        self.definitions: list[Definition] = []

    @abstractmethod
    def read_token(self, kind: str, text: str) -> None: ...

    def end_rule(self, head: re.Match[str]) -> None:
        offset, name, options = head.start("defined"), head["defined"], self.stack.finish()
        self.definitions.append(Definition(offset, name, options, self.namespace, head["sign"]))

    def read_rules(self) -> None:
        stack, text = self.stack, self.source.text
        head = None
        head_indent = previous_end = 0
        for token in self.TOKEN.finditer(text):
            kind = token.lastgroup or ""
            if kind == "skip":
                continue
            if kind == "head":
                if head:
                    self.end_rule(head)
                head = token
                stack.offset = head.start("defined")
                head_indent = self._indent(stack.offset)
                self.read_token(kind, head["defined"])
            else:
                stack.offset = token.start()
                if head is None:
                    raise stack.error(f"expected a rule such as {self.EXAMPLE}")
                if kind == "stray":
                    hint = "; use straight quotes" * (token[kind] in "“”‘’")
                    message = f"unexpected {token[kind]!r}{hint}"
                    raise stack.error(self.STRAY_HINTS.get(token[kind], message))
                if kind not in ("bar", "more") and text.find("\n", previous_end, stack.offset) >= 0:
                    self._check_continuation(head_indent)
                self.read_token(kind, token[kind])
            previous_end = token.end()
        if head is None:
            raise self.source.error("the grammar has no rules", 0)
        self.end_rule(head)

    def _indent(self, offset: int) -> int:
        text = self.source.text
        return len(text[text.rfind("\n", 0, offset) + 1 : offset].expandtabs())

    def _check_continuation(self, head_indent: int) -> None:
        """A rule whose head is mistyped must not pass for more of the rule before it."""
        could_have_ended = self.stack.items and not self.stack.groups
        if could_have_ended and self._indent(self.stack.offset) <= head_indent:
            raise self.stack.error(
                f"expected a rule such as {self.EXAMPLE}; indent a line that continues a rule"
            )
