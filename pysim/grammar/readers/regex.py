"""One regular expression, matched whole, with the syntax and meaning of Python's `re`."""

from __future__ import annotations

import re

from pysim.errors import Diagnostic
from pysim.grammar.expressions import tree
from pysim.grammar.regex.parts import PatternError
from pysim.grammar.regex.rules import PatternRules
from pysim.grammar.source import GrammarSource

_VERBOSE = re.compile(r"\(\?[a-z]*x[a-z]*\)")


class RegexReader:
    """The rule is named after the file, and each named group is a rule too."""

    def __init__(self, source: GrammarSource) -> None:
        self.source = source

    def read(self) -> tree.SyntaxTree:
        source, namespace = self.source, tree.Namespace(self.source)
        name, pattern = source.stem, source.text.removesuffix("\n")
        if not pattern:
            raise source.error("the pattern is empty", 0)
        if f"(?P<{name}>" in pattern:
            name += ".regex"
        rules: list[tree.Definition] = []
        try:
            body = PatternRules(namespace, name, 0, rules).whole(pattern)
        except PatternError as error:
            raise source.error(str(error), error.position) from None
        except RecursionError:
            raise source.error("the pattern nests too deeply", 0) from None
        whole = tree.Definition(0, name, [tree.Concatenation(0, [body])], namespace)
        notes = []
        shown = pattern.rstrip(" \t\n")
        if shown != pattern and not shown.endswith("\\") and not _VERBOSE.match(pattern):
            message = (
                "the white space from here on is a part of the pattern; delete it, or escape it"
            )
            notes.append(Diagnostic(source.locate(len(shown)), message))
        start = tree.RuleReference(0, name)
        return tree.SyntaxTree(namespace, [whole, *rules], start, notes=notes)
