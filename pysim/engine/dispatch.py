"""From sentences as users write them to a status each, by the method that `choice` gives."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import repeat
from operator import getitem, length_hint
from typing import TYPE_CHECKING, Any, cast

from pysim.engine import choice
from pysim.engine.choice import LONGEST_SINGLE, SHORTEST_FOR_TABLE
from pysim.engine.recogniser import Recogniser
from pysim.engine.tables import UNDECIDED, Paths, tables_for
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import (
    CHUNK_SENTENCES,
    BytePositions,
    Encoded,
    SentenceLike,
    encode,
    plain_tokens,
    terminated,
    text_bytes,
)
from pysim.wire.protocol import Status

if TYPE_CHECKING:
    from pysim.engine.table.machine import Judged

_ACCEPT, _REJECT = Status.ACCEPT, Status.REJECT  # an enum's members are slow to look up
_ACCEPTED = bytes(value == Status.ACCEPT for value in range(256))

WORK_IN_ADVANCE = 3_000

Sentences = Sequence[SentenceLike | Encoded]


class Dispatcher:
    """Statuses in bulk are returned as bytes, one `Status` value for each sentence."""

    @collector_paused()
    def __init__(
        self, grammar: Grammar, max_len: int | None = None, threads: int = 0, weight: int = 1
    ) -> None:
        """`threads` is the most that a batch may use; 0 means one for each core.

        `weight` is how often the input counts towards a quicker method.
        """
        self._weight = weight
        self._alphabet = grammar.alphabet
        self._max_len = sys.maxsize if max_len is None else max_len
        self._threads = threads
        self._recogniser = Recogniser(grammar)
        self._tables = tables_for(grammar)
        self._automaton = self._tables.automaton
        self._number = None if grammar.alphabet.words is None else self._tables.word_numbers.get
        self._automaton.explore(WORK_IN_ADVANCE)
        self._network_work = 1 + len(grammar.rules) // choice.RULES_PER_ITEM
        # What the automaton may still spend on batches, and the work at which single sentences
        # leave it.
        self._patience = choice.WORK_BEFORE_BATCH
        self._allowance = self._automaton.work + choice.lead_before_switch(grammar, weight)

    def status(self, sentence: SentenceLike | Encoded, is_counted: bool = False) -> Status:
        """`is_counted` says that the sentence's bytes have been counted towards the table."""
        tokens: Any
        if type(sentence) is str:
            tokens = data = sentence.encode("utf-8", "surrogatepass")
        elif type(sentence) is bytes:
            tokens = data = sentence
        else:
            return self._status_in_full(sentence, is_counted)
        if self._number:
            tokens = list(map(self._number, data.split()))
            if None in tokens:  # unknown, unless it is another spelling of a known word
                return self._status_in_full(sentence, is_counted)
        if len(tokens) > self._max_len:
            return Status.TOO_LONG
        self._allowance += 1
        if len(tokens) >= SHORTEST_FOR_TABLE:
            machine = self._tables.machine(0 if is_counted else self._weight * len(tokens))
            accepted = machine.accepts(data) if machine else self._accepts_long(tokens)
        elif self._automaton.work > self._allowance and 0 < len(tokens) <= LONGEST_SINGLE:
            floor = self._automaton.work - choice.WORK_BEFORE_SWITCH
            self._allowance = max(self._allowance, floor) + self._network_work
            accepted = self._tables.batch.accepts_one(tokens)
        else:
            accepted = reduce(getitem, tokens, self._automaton.start).accepts
        return _ACCEPT if accepted else _REJECT

    @collector_paused()
    def _accepts_long(self, tokens: Any) -> bool:
        """By the automaton, unless it has so much to learn that the table pays after all."""
        automaton, state = self._automaton, self._automaton.start
        for first in range(0, len(tokens), choice.STRETCH):
            before = automaton.work
            state = reduce(getitem, tokens[first : first + choice.STRETCH], state)
            learned = automaton.work - before
            if learned and (machine := self._tables.machine(choice.BYTES_PER_ITEM * learned)):
                return machine.accepts(tokens)
        return state.accepts

    def _status_in_full(self, given: SentenceLike | Encoded, is_counted: bool) -> Status:
        sentence = encode(self._alphabet, given).sentence
        if isinstance(sentence, BytePositions):
            return self.status(sentence.data, is_counted)
        if len(sentence) > self._max_len:
            return Status.TOO_LONG
        if any(min(tokens) >= self._alphabet.size for tokens in sentence):
            return Status.UNKNOWN_TOKEN
        return _ACCEPT if self._recogniser.accepts(sentence) else _REJECT

    def statuses(self, sentences: Sentences, *, bulk: bool = False) -> bytes:
        """`bulk` says that the caller wants the steady rate, and expects to wait for it."""
        if parts := self._by_table(sentences, bulk=bulk):
            return b"".join(statuses for statuses, _ in parts)
        return self._in_chunks(sentences, bulk)

    def verdicts(self, sentences: Sentences) -> list[bool]:
        """In bulk, whether each is accepted."""
        if parts := self._by_table(sentences, bulk=True):
            return _verdicts(parts)
        flags = self._in_chunks(sentences, True).translate(_ACCEPTED)
        return cast(list[bool], memoryview(flags).cast("?").tolist())

    def line_verdicts(self, data: bytes) -> list[bool]:
        """The same for each line. Lines end with LF or CRLF, and the last need not."""
        machine = self._tables.machine(len(data) * self._weight * choice.BULK_WEIGHT)
        if machine and not machine.overflowed:
            from pysim.engine.table.batches import judge_lines

            return _verdicts(judge_lines(machine, data, self._max_len, self._threads))
        lines = data.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")
        return self.verdicts(lines if data else [])

    def fields(self, sentences: Sentences, paths: Paths) -> Judged | None:
        """If the table serves: the statuses and the fields, in one pass."""
        parts = self._by_table(sentences, paths)
        return _with_fields(parts) if parts else None

    def _in_chunks(self, sentences: Sentences, bulk: bool) -> bytes:
        if bulk:
            self._patience = 0
        firsts = range(0, len(sentences), CHUNK_SENTENCES)
        return b"".join(self._without_table(sentences[i : i + CHUNK_SENTENCES]) for i in firsts)

    def _by_table(
        self, sentences: Sentences, paths: Paths = (), *, bulk: bool = False
    ) -> list[Judged] | None:
        """If the table serves: the statuses and fields of each part of the batch."""
        if self._number or not sentences:
            return None
        sample = sentences[:: 1 + len(sentences) // 16]
        size = sum(map(_size, sample)) * len(sentences) // len(sample)
        weight = self._weight * (choice.BULK_WEIGHT if bulk else 1)
        machine = self._tables.machine(size * weight, paths)
        if not machine or machine.overflowed:
            return None
        from pysim.engine.table.batches import judge_texts

        with suppress(TypeError):  # they are not all text, or all bytes
            return judge_texts(machine, sentences, size, self._max_len, self._threads)
        texts = list(map(self._as_bytes, sentences))
        if None in texts:  # some have alternatives
            return None
        return judge_texts(machine, texts, size, self._max_len, self._threads)

    def _without_table(self, sentences: Sentences) -> bytes:
        done = self._by_automaton(sentences)
        rest = sentences[len(done) :] if done else sentences
        if not rest:
            return done
        try:
            found = self._by_network(terminated(rest, "\n"))
        except TypeError:
            found = bytearray()
        if len(found) != len(rest):  # or some hold a line feed
            lines = list(map(self._as_line, rest))
            found = self._by_network(b"\n".join([*(line or b"" for line in lines), b""]))
            for index, line in enumerate(lines):
                if line is None:
                    found[index] = UNDECIDED
        return done + self._decide(found, rest)

    def _by_automaton(self, sentences: Sentences) -> bytes:
        """Judge the first sentences, as many as the network would not do better.

        Over words, the network wins as soon as it is loaded. Over bytes, sentences are longer and
        the automaton wins unless it keeps meeting new states.
        """
        cost = choice.WORK_BEFORE_BATCH // choice.SENTENCES_BEFORE_BATCH if self._number else 0
        least = 0 if self._number else choice.WORK_BEFORE_SWITCH + len(sentences)
        allowance = max(self._patience, least)
        found = bytearray()
        few = len(sentences) < choice.SMALLEST_BATCH
        while len(found) < len(sentences) and (few or allowance > 0):
            before = self._automaton.work
            if allowance > 0:
                self._allowance = max(self._allowance, before + allowance)
            piece = sentences[len(found) : len(found) + 8 + len(found) // 8]
            found.extend(map(self.status, piece, repeat(True)))
            spent = self._automaton.work - before + cost * len(piece)
            allowance -= spent
            self._patience -= spent
        return bytes(found)

    def _by_network(self, data: bytes) -> bytearray:
        from pysim.engine.bulk import judge_lines

        return judge_lines(self._tables, data, self._max_len, self._threads)

    def _as_bytes(self, sentence: SentenceLike | Encoded) -> bytes | None:
        """For a grammar over bytes: the sentence's own, unless it has alternatives."""
        tokens = plain_tokens(encode(self._alphabet, sentence).sentence)
        return None if tokens is None else bytes(tokens)

    def _as_line(self, sentence: SentenceLike | Encoded) -> bytes | None:
        """A line that means the same, if there is one."""
        if not self._number:
            data = self._as_bytes(sentence)
            return None if data is None or b"\n" in data else data
        if isinstance(sentence, Encoded):
            words = self._alphabet.words or ()
            if sentence.unknown or (tokens := plain_tokens(sentence.sentence)) is None:
                return None
            sentence = [words[token] for token in tokens]
        if isinstance(sentence, str | bytes):
            data = text_bytes(sentence) if isinstance(sentence, str) else sentence
            return data.replace(b"\n", b" ")
        if isinstance(sentence, list | tuple):
            parts = [text_bytes(word) if isinstance(word, str) else b"" for word in sentence]
            return None if None in map(self._number, parts) else b" ".join(parts)
        return None

    def _decide(self, found: bytearray, sentences: Sentences) -> bytes:
        index = -1
        while (index := found.find(UNDECIDED, index + 1)) >= 0:
            found[index] = self.status(sentences[index], True)
        return bytes(found)


def _verdicts(parts: Iterable[Judged]) -> list[bool]:
    from pysim.engine.table.lists import verdicts

    return verdicts(statuses for statuses, _ in parts)


def _with_fields(parts: Iterable[Judged]) -> Judged:
    import numpy as np

    statuses, fields = zip(*parts, strict=True)
    return b"".join(statuses), np.concatenate(fields) if fields[1:] else fields[0]


def _size(sentence: SentenceLike | Encoded) -> int:
    return 1 + length_hint(sentence.sentence if isinstance(sentence, Encoded) else sentence)
