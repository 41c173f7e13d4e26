"""A Lark file as Lark itself compiles it, with located errors and limits on what it expands."""

from __future__ import annotations

import math
import re
import warnings
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from pysim.errors import Location, ParsegateError, import_extra
from pysim.grammar.source import GrammarSource, read_source
from pysim.graphs import components

MAX_TEXT = 1_000_000  # characters, with the imports
MAX_EXPANSION = 300_000  # symbols in all rules, and characters in all terminals and template names

_WORD = re.compile(
    r'//.*|"(?:[^"\\\n]|\\.)*+"|(?P<head>^[ \t]*[?!]*)?\b(?P<name>\w+)', re.MULTILINE
)
_MAX_TERMINAL_USES = 5_000  # in one terminal
_WRITTEN_OUT = 50  # Lark builds larger counts from factors


def _check_terminals(source: GrammarSource) -> None:
    """Lark writes out terminals within terminals even as it loads a file."""
    uses: dict[str, list[str]] = defaultdict(list)
    offsets, name = {"": 0}, ""
    for word in _WORD.finditer(source.text):
        if word["head"] is not None:
            name = word["name"]
            offsets[name] = word.start("name")
        elif name.isupper() and (word["name"] or "").isupper():
            uses[name].append(word["name"])
    sizes: dict[str, int] = defaultdict(int)
    for name, *_ in components(list(uses), uses.__getitem__):
        sizes[name] = 1 + sum(sizes[used] for used in uses[name])
        if sizes[name] > _MAX_TERMINAL_USES:
            message = f"as Lark expands it, {name!r} passes the limit of {_MAX_TERMINAL_USES:,}"
            raise source.error(f"{message} terminals", offsets[name])


class LarkFile:
    """`terminals`, `rules` and `ignored` are Lark's own objects."""

    def __init__(self, source: GrammarSource) -> None:
        self.source = self._last_read = source
        self._text_left, self._expansion_left = MAX_TEXT, MAX_EXPANSION
        lark, loader = (import_extra(name, "lark") for name in ("lark", "lark.load_grammar"))
        self._tree_type = lark.Tree
        try:
            with warnings.catch_warnings(action="ignore"):
                builder = loader.GrammarBuilder(import_paths=[self._import])
                builder.load_grammar(self._counted(source), source.name)
                # Lark's own checks take time in step with the expanded size, so they come second.
                validate, builder.validate = builder.validate, lambda: None
                self._check_size(grammar := builder.build())
                validate()
                self.names = [str(name) for name, params, *_ in grammar.rule_defs if not params]
                self.named_terminals = {str(name) for name, _ in grammar.term_defs}
                self.terminals, self.rules, self.ignored = grammar.compile(self.names, "*")
        except OSError as error:
            name = Path(error.filename or "").stem
            raise self.error(f"cannot find {error.filename} to import", name) from None
        except RecursionError:
            raise source.error("the grammar nests too deeply, or imports itself", 0) from None
        except (ParsegateError, MemoryError):
            raise
        except Exception as error:  # Lark also reports bad grammars by failed assertions
            raise self._located(error) from None

    def offset_of(self, name: str) -> int:
        """Where a name is defined, or else first stands, or else the start of the file."""
        return self._offsets.get(name, 0)

    def error(self, message: str, name: str) -> ParsegateError:
        return self.source.error(message, self.offset_of(name))

    @cached_property
    def _offsets(self) -> dict[str, int]:
        words = [word for word in _WORD.finditer(self.source.text) if word["name"]]
        heads = [word for word in words if word["head"] is not None]
        return {word["name"]: word.start("name") for word in reversed(heads + words)}

    def _counted(self, source: GrammarSource) -> str:
        self._last_read, self._text_left = source, self._text_left - len(source.text)
        if self._text_left < 0:
            raise source.error(f"the grammar passes the limit of {MAX_TEXT:,} characters", 0)
        _check_terminals(source)
        return source.text

    def _import(self, folder: object, name: str) -> tuple[str, str]:
        """A file beside the one that imports it. Lark's own library is left to Lark."""
        if not isinstance(folder, str) or not (path := Path(folder, name)).is_file():
            raise FileNotFoundError(name)
        return str(path), self._counted(GrammarSource(read_source(path), str(path)))

    def _located(self, error: Exception) -> ParsegateError:
        message = str(getattr(error, "orig_exc", error)).strip().partition("\n")[0]
        message = re.sub(r",? at line \d+,? column \d+.*", "", message) or "Lark cannot read this"
        for cause in (error, error.__context__):
            if getattr(cause, "pos_in_stream", None) is not None:
                line, column = (max(getattr(cause, name), 1) for name in ("line", "column"))
                return ParsegateError(message, Location(self._last_read.name, line, column))
        names = re.findall(r"['`(<](\w+)", str(error))
        return self.error(message, next((name for name in names if name in self._offsets), ""))

    def _spend(self, size: int, name: str) -> None:
        self._expansion_left -= size
        if self._expansion_left < 0:
            message = f"as Lark expands it, {name!r} passes the limit of {MAX_EXPANSION:,} symbols"
            raise self.error(message, name)

    def _check_size(self, grammar: Any) -> None:
        """Lark writes out terminals, options and templates, each of which can be exponential."""
        lengths: dict[int, int] = {}
        for name, (body, _) in grammar.term_defs:
            for node in body.iter_subtrees() if body else ():
                lengths[id(node)] = sum(lengths.get(id(c)) or len(str(c)) for c in node.children)
            self._spend(lengths.get(id(body), 0), str(name))
        bodies = {str(name): (params, body) for name, params, body, _ in grammar.rule_defs if body}
        due: list[tuple[str, ...]] = [(name,) for name, (params, _) in bodies.items() if not params]
        seen = set(due)
        for name, *arguments in due:
            params, body = bodies[name]
            self._spend(self._written_out(body, name), name)
            for use in self._uses(body, dict(zip(params, arguments, strict=False)), name):
                if use not in seen and use[0] in bodies:
                    seen.add(use)
                    due.append(use)

    def _written_out(self, body: Any, name: str) -> int:
        """About how many symbols a rule has, once each option is taken and left."""
        sizes: dict[int, tuple[int, int]] = {}  # rows, and the longest
        for node in body.iter_subtrees():
            inner = [sizes[id(c)] for c in node.children if isinstance(c, self._tree_type)]
            rows, length = sum(r for r, _ in inner) or 1, max((n for _, n in inner), default=1)
            operator = node.children[1:] if node.data == "expr" else ["?"] * (node.data == "maybe")
            if node.data == "expansion":
                rows, length = math.prod(r for r, _ in inner), sum(n for _, n in inner)
            elif operator[:1] == ["?"]:
                rows += 1
            elif operator[:1] == ["~"] and 0 <= (most := int(operator[-1])) < _WRITTEN_OUT:
                counts = range(max(int(operator[1]), 0), most + 1)
                rows, length = sum(rows**count for count in counts), length * most
            elif operator:
                self._spend(2 * rows * length, name)
                rows, length = 1 + (operator == ["*"]), 1
            sizes[id(node)] = min(rows, MAX_EXPANSION + 1), min(length, MAX_EXPANSION + 1)
        return math.prod(sizes[id(body)])

    def _uses(self, body: Any, arguments: dict[str, str], name: str) -> list[tuple[str, ...]]:
        """Each template that a rule uses, with its arguments as text."""
        texts: dict[int, str] = {}
        uses = []
        for node in body.iter_subtrees():
            leaves = ((id(c), getattr(c, "name", c)) for c in node.children)
            row = [texts[key] if key in texts else arguments.get(c, str(c)) for key, c in leaves]
            is_use = node.data == "template_usage"
            texts[id(node)] = ",".join(row) if is_use or node.data in ("value", "literal") else ""
            if is_use:
                self._spend(len(texts[id(node)]), name)
                uses.append(tuple(row))
        return uses
