"""Feature structures: unified as graphs, and kept, compared and hashed in a frozen form."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

MAX_VALUES = 250  # in one category
_LONGEST_LABEL = 2_000

TYPE, SLASH = "*type*", "*slash*"

Frozen = tuple[str, Any]
"""An `atom` or a `variable` with its text, a `structure` with its features in order, or a `link`
to the variable or structure that came nth."""


class TooManyValuesError(Exception):
    pass


@dataclass(eq=False, slots=True)
class Value:
    kind: str
    text: str = ""
    features: dict[str, Value] | None = None
    merged_into: Value | None = None

    def resolved(self) -> Value:
        while self.merged_into:
            self = self.merged_into
        return self


def unify(first: Value, second: Value) -> bool:
    """Make the two one, in place. As in NLTK, a slash never matches the lack of one."""
    pairs = [(first, second)]
    while pairs:
        a, b = (value.resolved() for value in pairs.pop())
        if a is b:
            continue
        if b.kind == "variable":
            b.merged_into = a
        elif a.kind == "variable":
            a.merged_into = b
        elif a.features is None or b.features is None:
            if (a.kind, a.text) != (b.kind, b.text):
                return False
        elif (SLASH in a.features) != (SLASH in b.features):
            return False
        else:
            b.merged_into = a
            pairs += [(a.features.setdefault(name, v), v) for name, v in b.features.items()]
    return True


def freeze(values: Iterable[Value]) -> tuple[Frozen, ...]:
    """What the values share among them is kept too."""
    numbers: dict[Value, int] = {}
    room = 0

    def frozen(value: Value) -> Frozen:
        nonlocal room
        if (room := room - 1) < 0:
            raise TooManyValuesError
        value = value.resolved()
        if value in numbers:
            return "link", numbers[value]
        if value.kind != "atom":
            numbers[value] = len(numbers)
        if value.features is None:
            return value.kind, value.text
        features = value.features
        return value.kind, tuple([(name, frozen(features[name])) for name in sorted(features)])

    result = []
    for value in values:
        room = MAX_VALUES
        result.append(frozen(value))
    return tuple(result)


def thaw(frozen: Iterable[Frozen]) -> list[Value]:
    made: list[Value] = []

    def thawed(kind: str, content: Any) -> Value:
        if kind == "link":
            return made[int(content)]
        value = Value(kind, "" if kind == "structure" else content)
        if kind != "atom":
            made.append(value)
        if kind == "structure":
            value.features = {name: thawed(*each) for name, each in content}
        return value

    return [thawed(*each) for each in frozen]


def label(category: Frozen) -> str:
    """As NLTK prints it, but with no spaces: `VP[+AUX,NUM='sg']/NP[]`."""
    (root,) = thaw([category])
    known: dict[Value, str] = {}

    def shown(value: Value) -> str:
        if value.features is None or value in known:
            return known.get(value, value.text)
        known[value] = "..."  # if it holds itself
        texts = {name: shown(each) for name, each in value.features.items()}
        kind, slash = texts.pop(TYPE, "").strip("'"), texts.pop(SLASH, "")
        signs = {"True": "+", "False": "-"}
        pairs = (signs[t] + name if t in signs else f"{name}={t}" for name, t in texts.items())
        known[value] = f"{kind}[{','.join(pairs)}]{'/' * bool(slash)}{slash}"[:_LONGEST_LABEL]
        return known[value]

    return shown(root)
