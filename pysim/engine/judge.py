"""From sentences as users write them to a status each, by whichever method is quicker."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from functools import reduce
from operator import getitem
from typing import Any

from pysim.engine.recogniser import Recogniser
from pysim.engine.tables import UNDECIDED, tables_for
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, SentenceLike, encode, text_bytes
from pysim.wire.protocol import Status

_ACCEPT, _REJECT = Status.ACCEPT, Status.REJECT  # an enum's members are slow to look up

# Work is counted in the automaton's items, which take about a microsecond each.
WORK_BEFORE_BATCH = 800_000  # about as long as Numba takes to load
SENTENCES_BEFORE_BATCH = 20_000  # so many promise more, and memory is then the same for any number
WORK_BEFORE_SWITCH = 10_000  # once it is loaded
WORK_IN_ADVANCE = 3_000

LONGEST_SINGLE = 64  # for the network, which then has a bit for each position
LONG = 1_000
SMALLEST_BATCH = 32


class Judge:
    """Statuses in bulk are returned as bytes, one `Status` value for each sentence."""

    def __init__(self, grammar: Grammar, max_len: int | None = None, threads: int = 0) -> None:
        """`threads` is the most that the batch engine may use; 0 means one for each core."""
        self._alphabet = grammar.alphabet
        self._max_len = sys.maxsize if max_len is None else max_len
        self._threads = threads
        self._recogniser = Recogniser(grammar)
        self._tables = tables_for(grammar)
        self._automaton = self._tables.automaton
        self._number = None if grammar.alphabet.words is None else self._tables.word_numbers.get
        self._automaton.explore(WORK_IN_ADVANCE)
        loaded = "pysim.engine.batch" in sys.modules
        self._patience = WORK_BEFORE_SWITCH if loaded else WORK_BEFORE_BATCH  # for batches
        self._allowance = self._automaton.work + self._patience  # for single sentences

    def status(self, sentence: SentenceLike | Encoded) -> Status:
        tokens: Any
        if type(sentence) is str:
            tokens = data = sentence.encode("utf-8", "surrogatepass")
        elif type(sentence) is bytes:
            tokens = data = sentence
        else:
            return self._status_in_full(sentence)
        if self._number:
            tokens = list(map(self._number, data.split()))
            if None in tokens:  # unknown, unless it is another spelling of a known word
                return self._status_in_full(sentence)
        if len(tokens) > self._max_len:
            return Status.TOO_LONG
        self._allowance += 1
        if self._automaton.work > self._allowance or len(tokens) > LONG:
            return _ACCEPT if self._accepts_with_care(tokens) else _REJECT
        return _ACCEPT if reduce(getitem, tokens, self._automaton.start).accepts else _REJECT

    def _accepts_with_care(self, tokens: Sequence[int]) -> bool:
        """Judge a sentence that is long, or that comes while the automaton is over its allowance.

        The automaton earns a share of the network's time, so that it takes over if it can.
        """
        if not 0 < len(tokens) <= LONGEST_SINGLE:
            return self._automaton.run(tokens).accepts
        start = time.perf_counter()
        accepted = self._tables.batch.accepts_one(tokens)
        earned = min(1000, int((time.perf_counter() - start) * 1e6 / 8))
        self._allowance = max(self._allowance, self._automaton.work - WORK_BEFORE_SWITCH) + earned
        return accepted

    def _status_in_full(self, given: SentenceLike | Encoded) -> Status:
        sentence = (given if isinstance(given, Encoded) else encode(self._alphabet, given)).sentence
        if len(sentence) > self._max_len:
            return Status.TOO_LONG
        if any(min(tokens) >= self._alphabet.size for tokens in sentence):
            return Status.UNKNOWN_TOKEN
        return _ACCEPT if self._recogniser.accepts(sentence) else _REJECT

    def load_batch_engine(self) -> None:
        """Use the batch engine from now on, not only once enough work has come to repay it."""
        self._patience = 0

    def statuses(self, sentences: Sequence[SentenceLike | Encoded]) -> bytes:
        done = self._by_automaton(sentences)
        rest = sentences[len(done) :] if done else sentences
        if not rest:
            return done
        try:
            found = self._by_network(_joined(rest))
        except TypeError:  # they are not all text, or all bytes
            found = bytearray()
        if len(found) != len(rest):  # or some hold a line feed
            lines = [self._as_line(sentence) for sentence in rest]
            found = self._by_network(b"\n".join([*(line or b"" for line in lines), b""]))
            for index, line in enumerate(lines):
                if line is None:
                    found[index] = UNDECIDED
        return done + self._decide(found, rest)

    def _by_automaton(self, sentences: Sequence[SentenceLike | Encoded]) -> bytes:
        """Judge the first sentences, as many as the batch engine would not do better.

        Over words, the batch engine wins as soon as it is loaded. Over bytes, sentences are longer
        and the automaton wins unless it keeps meeting new states.
        """
        if len(sentences) < SMALLEST_BATCH:
            return bytes(map(self.status, sentences))
        cost = WORK_BEFORE_BATCH // SENTENCES_BEFORE_BATCH if self._number else 0
        allowance = max(self._patience, 0 if self._number else WORK_BEFORE_SWITCH + len(sentences))
        found = bytearray()
        while len(found) < len(sentences) and allowance > 0:
            before = self._automaton.work
            self._allowance = max(self._allowance, before + allowance)
            piece = sentences[len(found) : len(found) + 8 + len(found) // 8]
            found.extend(map(self.status, piece))
            spent = self._automaton.work - before + cost * len(piece)
            allowance -= spent
            self._patience -= spent
        return bytes(found)

    def _as_line(self, sentence: SentenceLike | Encoded) -> bytes | None:
        """A line that means the same, if there is one."""
        if isinstance(sentence, str):
            sentence = text_bytes(sentence)
        elif isinstance(sentence, Encoded) and not sentence.unknown:
            if any(len(tokens) > 1 for tokens in sentence.sentence):
                return None
            tokens = [token for (token,) in sentence.sentence]
            words = self._alphabet.words
            sentence = bytes(tokens) if words is None else [words[token] for token in tokens]
        if isinstance(sentence, bytes):
            if self._number:
                return sentence.replace(b"\n", b" ")
            return None if b"\n" in sentence else sentence
        if self._number and isinstance(sentence, list | tuple):
            parts = [text_bytes(word) if isinstance(word, str) else b"" for word in sentence]
            return None if None in map(self._number, parts) else b" ".join(parts)
        return None

    def _decide(self, found: bytearray, sentences: Sequence[SentenceLike | Encoded]) -> bytes:
        index = -1
        while (index := found.find(UNDECIDED, index + 1)) >= 0:
            found[index] = self.status(sentences[index])
        return bytes(found)

    def _by_network(self, data: bytes) -> bytearray:
        from pysim.engine.bulk import judge_lines

        return judge_lines(self._tables, data, self._max_len, self._threads)


def _joined(sentences: Sequence[Any]) -> bytes:
    if isinstance(sentences[0], bytes):
        return b"\n".join([*sentences, b""])
    return text_bytes("\n".join([*sentences, ""]))
