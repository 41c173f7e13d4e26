"""Marcus's machine: the stack, the buffer and the actions on them. Who picks the rules is open."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pysim.marcus.paper.lexicon import Code
from pysim.marcus.paper.rules import END, WINDOW, Action, Op, PacketGrammar
from pysim.wire.protocol import Status

BUFFER_CELLS = 5
"""As in PARSIFAL, the buffer has two cells behind its window, for what is dropped into it."""

FIRE = 7
"""In a record, in place of an `Op`: `name` is the number of a rule that fired."""


class Item(NamedTuple):
    """Node 0 is nothing, a word is 2 * position + 1, and the n-th node that is made is 2 * n."""

    node: int
    code: Code


NOTHING = Item(0, Code(END))
ROOT = 2
ROOT_TRAITS = 1


class StackFrame(NamedTuple):
    item: Item
    packets: int
    traits: int
    below: StackFrame | None
    depth: int

    def showing(self, traits: int) -> StackFrame:
        return StackFrame(self.item, self.packets, self.traits | traits, self.below, self.depth)

    def downward(self) -> Iterator[StackFrame]:
        frame: StackFrame | None = self
        while frame:
            yield frame
            frame = frame.below


class Record(NamedTuple):
    """A piece of the tree: CREATE and INSERT make `node`, LABEL adds to its label, and ATTACH
    gives it `child`."""

    op: int
    name: int
    node: int = 0
    child: int = 0


class View(NamedTuple):
    """All that a rule or a network can see: the top node, and the buffer's window."""

    packets: int
    traits: int
    codes: tuple[Code, ...]


class Configuration(NamedTuple):
    top: StackFrame
    buffer: tuple[Item, ...]
    read: int
    """How many places have entered the buffer, counting those past the last word."""
    last_node: int

    @property
    def view(self) -> View:
        codes = tuple(item.code for item in self.buffer[:WINDOW])
        return View(self.top.packets, self.top.traits, codes)


class Limits(NamedTuple):
    stack_depth: int
    records: int

    @classmethod
    def for_length(cls, words: int) -> Limits:
        """Far more than a parse needs, but finite, so that rules that loop are stopped."""
        return cls(8 * (words + 4), 32 * (words + 4))


class Halt(Exception):  # noqa: N818 - success, too, ends a parse this way
    def __init__(self, status: Status, reason: str = "") -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason


class Run(NamedTuple):
    status: Status
    reason: str
    states: list[Configuration]
    """The state in which each rule was chosen, or was sought in vain."""
    records: list[Record]

    @property
    def fired(self) -> list[int]:
        return [record.name for record in self.records if record.op == FIRE]


class Machine:
    """One parse. `word` gives the code at a position, or None past the end."""

    def __init__(
        self, grammar: PacketGrammar, word: Callable[[int], Code | None], limits: Limits
    ) -> None:
        self.grammar, self.word, self.limits = grammar, word, limits
        self.records: list[Record] = []

    def start(self) -> Configuration:
        root = StackFrame(Item(ROOT, Code(0)), self.grammar.start_packets, ROOT_TRAITS, None, 1)
        return self._filled(Configuration(root, (), 0, ROOT))

    def fire(self, state: Configuration, rule: int) -> Configuration:
        self._record(Record(FIRE, rule))
        for action in self.grammar.rules[rule].actions:
            state = self._filled(self._act(state, action))
        return state

    def _act(self, state: Configuration, action: Action) -> Configuration:
        top, buffer, read, last_node = state
        first = buffer[0]
        self._check(state, action.op)
        trait = self.grammar.trait_given[action]
        match action.op:
            case Op.CREATE | Op.INSERT:
                last_node += 2
                item = Item(last_node, Code(action.bits))
                self._record(Record(action.op, action.name, last_node))
                if action.op == Op.CREATE:
                    top = StackFrame(item, 0, trait, top, top.depth + 1)
                else:
                    buffer = (item, *buffer)
            case Op.ATTACH if first.node:
                self._record(Record(Op.ATTACH, action.name, top.item.node, first.node))
                top, buffer = top.showing(trait), buffer[1:]
            case Op.LABEL:
                self._record(Record(Op.LABEL, action.name, top.item.node))
                top = top.showing(trait)
            case Op.DROP if top.below:
                top, buffer = top.below, (top.item, *buffer)
            case Op.HOLD:
                top, buffer = StackFrame(first, 0, 0, top, top.depth + 1), buffer[1:]
            case Op.SWITCH:
                buffer = (buffer[1], first, *buffer[2:])
            case Op.MARK:
                code = Code(first.code.sure | action.bits, first.code.unsure & ~action.bits)
                buffer = (Item(first.node, code), *buffer[1:])
            case Op.ACTIVATE:
                top = StackFrame(top.item, action.bits, top.traits, top.below, top.depth)
            case Op.STOP:
                raise Halt(Status.ACCEPT)
        return Configuration(top, buffer, read, last_node)

    def _check(self, state: Configuration, op: Op) -> None:
        top, buffer = state.top, state.buffer
        if op in (Op.HOLD, Op.MARK, Op.SWITCH) and not buffer[op == Op.SWITCH].node:
            raise Halt(Status.REJECT, f"'{op.name.lower()}' finds nothing in the buffer")
        if op == Op.DROP and not top.below:
            raise Halt(Status.REJECT, "the root cannot be dropped")
        if op in (Op.ATTACH, Op.LABEL) and top.item.node % 2:
            raise Halt(Status.REJECT, f"'{op.name.lower()}' finds a word on top of the stack")
        if op == Op.STOP and (top.below or buffer[0].node):
            raise Halt(Status.REJECT, "the parse stopped before everything was attached")
        if op in (Op.CREATE, Op.HOLD) and top.depth == self.limits.stack_depth:
            raise Halt(Status.OVERFLOW, f"the stack is full, at {top.depth:,} nodes")
        if op in (Op.INSERT, Op.DROP) and len(buffer) == BUFFER_CELLS:
            raise Halt(Status.OVERFLOW, f"the buffer is full, at {BUFFER_CELLS} items")

    def _record(self, record: Record) -> None:
        if len(self.records) == self.limits.records:
            raise Halt(Status.OVERFLOW, f"no end after {self.limits.records:,} rules and actions")
        self.records.append(record)

    def _filled(self, state: Configuration) -> Configuration:
        while len(state.buffer) < WINDOW:
            code = self.word(state.read)
            item = NOTHING if code is None else Item(2 * state.read + 1, code)
            state = Configuration(state.top, (*state.buffer, item), state.read + 1, state.last_node)
        return state


def run(
    grammar: PacketGrammar,
    codes: Sequence[Code],
    choose: Callable[[View], int | None],
    limits: Limits | None = None,
) -> Run:
    """Parse a sentence, firing the rule that `choose` picks at each step."""
    machine = Machine(
        grammar,
        lambda position: codes[position] if position < len(codes) else None,
        limits or Limits.for_length(len(codes)),
    )
    states = [machine.start()]
    try:
        while (rule := choose(states[-1].view)) is not None:
            states.append(machine.fire(states[-1], rule))
    except Halt as halt:
        return Run(halt.status, halt.reason, states, machine.records)
    return Run(Status.REJECT, "no rule applies", states, machine.records)


def by_rules(grammar: PacketGrammar) -> Callable[[View], int | None]:
    """The choice of the rule-based parser, to which an ambiguous word has all its features."""
    return lambda view: grammar.choose(view.packets, [a | b for a, b in view.codes])
