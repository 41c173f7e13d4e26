"""Marcus's grammar: rules with patterns and actions, in packets, and the file that holds them."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.marcus.paper.statements import Statement, statements

WINDOW = 3
"""Patterns see this many places of the buffer."""
END = 1
"""The built-in feature `end`, which only the places after the last word have."""

MAX_RULES = 255
MAX_NAMES = 255
MAX_FEATURES = 62
MAX_PACKETS = 62
MAX_PER_RULE = 32
_DEFAULT_PRIORITY = 10
_TOKEN = r"->|[][|,:]|(?:(?!->)[^][|,:\s])+"


class Op(enum.IntEnum):
    CREATE = 0
    INSERT = 1
    ATTACH = 2
    LABEL = 3
    DROP = 4
    HOLD = 5
    SWITCH = 6
    MARK = 7
    ACTIVATE = 8
    STOP = 9


class Action(NamedTuple):
    op: Op
    name: int = 0
    """An index into `PacketGrammar.names`."""
    bits: int = 0
    """A set of features, or for ACTIVATE of packets."""


class Test(NamedTuple):
    """The features that one place must have, and must lack. The rest do not matter."""

    present: int = 0
    absent: int = 0

    def passes(self, features: int) -> bool:
        return features & self.present == self.present and not features & self.absent


Template = tuple[Test, ...]


class PacketRule(NamedTuple):
    name: str
    packets: int
    priority: int
    templates: tuple[Template, ...]
    actions: tuple[Action, ...]

    def matching(self, window: Sequence[int]) -> Template | None:
        return next((t for t in self.templates if all(map(Test.passes, t, window))), None)


@dataclass(frozen=True, eq=False)
class PacketGrammar:
    """A set of features, packets or traits is an integer, with a bit for each in its list."""

    features: Sequence[str]
    packets: Sequence[str]
    names: Sequence[str]
    """Labels, roles and inserted words. Name 0 is empty, and name 1 labels the root."""
    start_packets: int
    rules: Sequence[PacketRule]
    text: str
    _active: dict[int, list[int]] = field(default_factory=dict, init=False, repr=False)

    def active(self, packets: int) -> list[int]:
        """The numbers of the rules in `packets`, in the order in which they are tried."""
        if packets not in self._active:
            ranked = sorted(enumerate(self.rules), key=lambda entry: entry[1].priority)
            self._active[packets] = [number for number, rule in ranked if rule.packets & packets]
        return self._active[packets]

    def choose(self, packets: int, window: Sequence[int]) -> int | None:
        """The rule that fires, given the features of each place."""
        return next((n for n in self.active(packets) if self.rules[n].matching(window)), None)

    @cached_property
    def inputs(self) -> list[tuple[int, int]]:
        """The network's inputs from the buffer: each place and feature that some rule tests."""
        tested = [0] * WINDOW
        for rule in self.rules:
            for template in rule.templates:
                for place, test in enumerate(template):
                    tested[place] |= test.present | test.absent
        return [(place, bit) for place in range(WINDOW) for bit in members(tested[place])]

    @property
    def actions(self) -> list[Action]:
        return [action for rule in self.rules for action in rule.actions]

    @cached_property
    def traits(self) -> list[str]:
        """All that the actions can make a node show. The first is the root's label."""
        return list(dict.fromkeys([self.names[1], *filter(None, map(self._trait, self.actions))]))

    @cached_property
    def trait_given(self) -> dict[Action, int]:
        """The set of traits, one at most, that each action gives to the node that it acts on."""
        traits = {action: self._trait(action) for action in self.actions}
        return {a: 1 << self.traits.index(name) if name else 0 for a, name in traits.items()}

    def _trait(self, action: Action) -> str | None:
        name = self.names[action.name]
        names = {Op.CREATE: name, Op.LABEL: f"-{name}", Op.ATTACH: f"has {name or '*'}"}
        return names.get(action.op)

    def feature_set(self, names: Iterable[str]) -> int:
        return sum({1 << self.features.index(name) for name in names})


def members(bits: int) -> list[int]:
    return [index for index in range(bits.bit_length()) if bits >> index & 1]


def grammar_from_text(text: str, source: str = "<rules>") -> PacketGrammar:
    reader = _RuleReader()
    for statement in statements(text, source, _TOKEN, starts=r"(features|start|rule)\s"):
        reader.read(statement)
    return reader.finish(text, Location(source))


class _RuleReader:
    def __init__(self) -> None:
        self.features = ["end"]
        self.packets: list[str] = []
        self.names = ["", ""]
        self.start_packets = 0
        self.rules: list[PacketRule] = []
        self.activated: dict[str, Location] = {}
        self.filled: dict[str, Location] = {}

    def read(self, statement: Statement) -> None:
        if statement.accept("features"):
            while statement.next:
                _number(self.features, statement, "a feature", MAX_FEATURES)
        elif statement.next == "start" and self.start_packets:
            raise statement.error("there is a 'start' already")
        elif statement.accept("start"):
            self.names[1] = statement.name("the root's label")
            self.start_packets = self._packets(statement, self.activated)
        elif statement.accept("rule"):
            self.rules.append(self._rule(statement))
        else:
            raise statement.expected("'features', 'start' or 'rule'")
        statement.expect_end()

    def finish(self, text: str, place: Location) -> PacketGrammar:
        if not self.start_packets:
            raise ParsegateError("a line 'start LABEL PACKETS' is missing", place)
        for packet in self.packets:
            if packet not in self.filled:
                raise ParsegateError(f"no rule is in the packet {packet!r}", self.activated[packet])
        for packet in self.packets:
            if packet not in self.activated:
                raise ParsegateError(
                    f"nothing activates the packet {packet!r}", self.filled[packet]
                )
        if not any(rule.actions[-1].op == Op.STOP for rule in self.rules):
            raise ParsegateError("no rule has the action 'stop', so no parse can end", place)
        return PacketGrammar(
            self.features, self.packets, self.names, self.start_packets, self.rules, text
        )

    def _rule(self, statement: Statement) -> PacketRule:
        if any(rule.name == statement.next for rule in self.rules):
            raise statement.error(f"there is a rule {statement.next!r} already")
        if len(self.rules) == MAX_RULES:
            raise statement.error(f"more than the limit of {MAX_RULES} rules")
        name = statement.name("the rule's name")
        statement.expect("in")
        packets = self._packets(statement, self.filled)
        priority = _DEFAULT_PRIORITY
        if statement.accept("priority"):
            if not (statement.at_name() and statement.next.isdecimal()):
                raise statement.expected("a whole number")
            priority = int(statement.take())
        statement.expect(":")
        templates = [self._template(statement)]
        while statement.accept("|"):
            templates.append(self._template(statement))
        statement.expect("->")
        actions = [self._action(statement)]
        while statement.accept(","):
            if actions[-1].op == Op.STOP:
                raise statement.error("no action can follow 'stop'")
            actions.append(self._action(statement))
        if max(len(templates), len(actions)) > MAX_PER_RULE:
            raise statement.error(f"more than the limit of {MAX_PER_RULE} patterns or actions")
        return PacketRule(name, packets, priority, tuple(templates), tuple(actions))

    def _template(self, statement: Statement) -> Template:
        tests: list[Test] = []
        while statement.next == "[" or not tests:
            if len(tests) == WINDOW:
                raise statement.error(f"a pattern sees only {WINDOW} places")
            statement.expect("[")
            present = absent = 0
            while not statement.accept("]"):
                feature = statement.next.removeprefix("-")
                if feature not in self.features:
                    raise statement.expected("']' or a feature from the 'features' line")
                bit = 1 << self.features.index(feature)
                if bit & (present | absent):
                    raise statement.error(f"{feature!r} is tested twice")
                if statement.take().startswith("-"):
                    absent |= bit
                else:
                    present |= bit
            tests.append(Test(present, absent))
        return tuple(tests)

    def _action(self, statement: Statement) -> Action:
        op = Op.__members__.get(statement.next.upper())
        if op is None:
            raise statement.expected(f"an action ({', '.join(op.name.lower() for op in Op)})")
        statement.take()
        name = bits = 0
        if op == Op.INSERT:
            if statement.next in ("", ","):
                raise statement.expected("a word")
            name = _number(self.names, statement, "", MAX_NAMES)
        elif op in (Op.CREATE, Op.LABEL) or (op == Op.ATTACH and statement.at_name()):
            name = _number(self.names, statement, "a label", MAX_NAMES)
        if op == Op.ACTIVATE:
            bits = self._packets(statement, self.activated)
        elif op in (Op.CREATE, Op.INSERT, Op.MARK):
            while statement.at_name() or (op == Op.MARK and not bits):
                bits |= 1 << self.features.index(statement.feature(self.features[1:]))
        return Action(op, name, bits)

    def _packets(self, statement: Statement, uses: dict[str, Location]) -> int:
        bits = 0
        while not bits or (statement.at_name() and statement.next != "priority"):
            uses.setdefault(statement.next, statement.location)
            bits |= 1 << _number(self.packets, statement, "a packet", MAX_PACKETS)
        return bits


def _number(table: list[str], statement: Statement, what: str, limit: int) -> int:
    """The next token's number in `table`, where it is added if new. With `what`, it is a name."""
    if statement.next not in table and len(table) == limit:
        raise statement.error(f"more than the limit of {limit} names of this kind")
    name = statement.name(what) if what else statement.take()
    if name not in table:
        table.append(name)
    return table.index(name)
