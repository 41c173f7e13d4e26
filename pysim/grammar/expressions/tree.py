"""What a grammar's text says, whatever its notation. An `offset` is a place in that text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields

from pysim.grammar.expressions.utf8 import Range
from pysim.grammar.source import GrammarSource


@dataclass(slots=True, eq=False)
class Namespace:
    """One file's rule names. The grammar shows them after `prefix`."""

    source: GrammarSource
    prefix: str = ""
    ignore_case: bool = False

    def __repr__(self) -> str:
        return self.source.name


@dataclass(slots=True, eq=False, repr=False)
class Expression:
    offset: int


@dataclass(slots=True, eq=False, repr=False)
class RuleReference(Expression):
    text: str
    namespace: Namespace | None = None  # None for that of the definition around it


@dataclass(slots=True, eq=False, repr=False)
class Literal(Expression):
    """One word in a grammar of words, and otherwise characters in a row."""

    text: str
    ignore_case: bool = False


@dataclass(slots=True, eq=False, repr=False)
class CharacterSets(Expression):
    """One value from each set in turn. Whether values are characters or bytes is settled later."""

    spelling: str
    sets: list[list[Range]]


@dataclass(slots=True, eq=False, repr=False)
class Unsupported(Expression):
    """Text that no rule can stand for. It is an error only if the start rule leads to it."""

    message: str


@dataclass(slots=True, eq=False, repr=False)
class Repeat(Expression):
    item: Expression
    least: int
    most: int | None


@dataclass(slots=True, eq=False, repr=False)
class Concatenation(Expression):
    items: list[Expression]
    probability: float | None = None


@dataclass(slots=True, eq=False, repr=False)
class Choice(Expression):
    options: list[Concatenation]


@dataclass(slots=True, eq=False, repr=False)
class Definition(Expression):
    """A named rule. Inside an expression, it also stands for a reference to itself."""

    name: str
    options: list[Concatenation]
    namespace: Namespace
    sign: str = "=/"  # `=/` adds to an earlier definition, `=` warns too, and `::=` replaces it
    built_in: bool = False
    hidden: bool = False
    helper_name: str = ""  # what its helpers are named after, if not itself


@dataclass(slots=True, eq=False, repr=False)
class SyntaxTree:
    """The definitions of a `main` file and of all that it draws on. `str` gives an outline."""

    main: Namespace
    definitions: list[Definition]
    start: RuleReference | Definition | None  # None leaves it to the shape of the rules
    words: bool = False
    plain: bool = False  # each option is one rule as it stands, of references and words alone
    declared: Sequence[str] = ()  # names that are numbered before all else
    undefined: str = ""  # where a missing rule is an error, the format of its name there

    def __str__(self) -> str:
        lines = []
        stack: list[tuple[int, GrammarSource, Expression]]
        stack = [(0, rule.namespace.source, rule) for rule in reversed(self.definitions)]
        while stack:
            depth, source, node = stack.pop()
            values = {f.name: v for f in fields(node) if (v := getattr(node, f.name)) != f.default}
            parts = values.pop("options", []) + values.pop("items", [])
            parts += [values.pop("item")] if "item" in values else []
            place = source.locate(values.pop("offset"))
            shown = "".join(f" {name}={value!r}" for name, value in values.items())
            lines.append(f"{'  ' * min(depth, 40)}{type(node).__name__}{shown} at {place}")
            stack += [(depth + 1, source, part) for part in reversed(parts)]
        return "\n".join(lines)
