"""What a grammar's text says, whatever its notation. An `offset` is a place in that text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields

from pysim.errors import Diagnostic
from pysim.grammar.expressions.utf8 import Range
from pysim.grammar.source import GrammarSource


@dataclass(slots=True, eq=False)
class Namespace:
    """One file's rule names. The grammar shows them after `prefix`.

    With `raw_bytes`, its character sets hold bytes, not characters to be written as UTF-8.
    """

    source: GrammarSource
    prefix: str = ""
    ignore_case: bool = False
    raw_bytes: bool = False
    title: str = ""  # the name that the file gives itself

    def key(self, name: str) -> str:
        return name.lower() if self.ignore_case else name

    def __repr__(self) -> str:
        return self.source.name


@dataclass(slots=True, eq=False, repr=False)
class Expression:
    """Any part of a rule."""

    offset: int


@dataclass(slots=True, eq=False, repr=False)
class RuleReference(Expression):
    """A rule's name."""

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
class Prose(Expression):
    """Words in place of an expression. They may `name` a rule, and the `document` that has it."""

    text: str
    name: str
    document: str


@dataclass(slots=True, eq=False, repr=False)
class NotBefore(Expression):
    """Matches no text, and only where `item` does not come next. None lifts all such bans."""

    item: Expression | None


@dataclass(slots=True, eq=False, repr=False)
class Repeat(Expression):
    """From `least` to `most` of an item, where None is no limit."""

    item: Expression
    least: int
    most: int | None
    gap: Expression | None = None  # must stand between two items, and may stand at either end


@dataclass(slots=True, eq=False, repr=False)
class Concatenation(Expression):
    """Items in a row."""

    items: list[Expression]
    probability: float | None = None


@dataclass(slots=True, eq=False, repr=False)
class Choice(Expression):
    """Any one of the options."""

    options: list[Concatenation]


@dataclass(slots=True, eq=False, repr=False)
class Definition(Expression):
    """A named rule. Inside an expression, it also stands for a reference to itself."""

    name: str
    options: list[Concatenation]
    namespace: Namespace
    # After an earlier definition, `->` adds choices, `::=` replaces it, and `=` must be alike.
    # `=/` adds choices too, even to another file's rule.
    sign: str = "->"
    built_in: bool = False
    on_demand: bool = False  # kept only if the start rule leads to it, as one that is built in
    hidden: bool = False
    helper_name: str = ""  # what its helpers are named after, if not itself
    rule: str = ""  # as in `Symbol`


@dataclass(slots=True, eq=False, repr=False)
class SyntaxTree:
    """The definitions of a `main` file and of all that it draws on. `str` gives an outline."""

    main: Namespace
    definitions: list[Definition]
    start: Expression | None  # unless the user names one; None leaves it to the shape of the rules
    words: bool = False
    plain: bool = False  # each option is one rule as it stands, of references and words alone
    declared: Sequence[str] = ()  # names that are numbered before all else
    undefined: str = ""  # where a missing rule is an error, the format of its name there
    notes: Sequence[Diagnostic] = ()

    def __str__(self) -> str:
        lines = []
        stack: list[tuple[int, GrammarSource, Expression]]
        stack = [(0, rule.namespace.source, rule) for rule in reversed(self.definitions)]
        while stack:
            depth, source, node = stack.pop()
            values = {f.name: v for f in fields(node) if (v := getattr(node, f.name)) != f.default}
            parts = values.pop("options", []) + values.pop("items", [])
            parts += [values.pop(name) for name in ("item", "gap") if name in values]
            place = source.locate(values.pop("offset"))
            shown = "".join(f" {name}={value!r}" for name, value in values.items())
            lines.append(f"{'  ' * min(depth, 40)}{type(node).__name__}{shown} at {place}")
            stack += [(depth + 1, source, part) for part in reversed(parts)]
        return "\n".join(lines)
