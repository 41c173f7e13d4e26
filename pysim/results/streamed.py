"""Parsing one sentence that is given in pieces and is not kept."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cached_property

from pysim.engine.pieces import Prefix
from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, encode, text_bytes
from pysim.grammar.streams import WordCutter
from pysim.results.rejection import CONTEXT, Rejection, rejection_at
from pysim.results.result import Result
from pysim.wire.protocol import Status

MAX_UNKNOWN = 100


class Feed:
    """One sentence, given to `feed` in pieces that may be cut anywhere, and ended by `finish`."""

    def __init__(
        self,
        grammar: Grammar,
        max_len: int | None = None,
        location: Location | None = None,
        weight: int = 1,
    ) -> None:
        self._grammar, self._location = grammar, location
        self._max_len = sys.maxsize if max_len is None else max_len
        self._prefix = Prefix(grammar, weight)
        self._cutter = None if grammar.alphabet.words is None else WordCutter(location)
        self._length = 0
        self._unknown: dict[str, None] = {}
        self._before: list[int] = []  # the last tokens that were taken
        self._after: list[int] = []  # and the first that were not
        self._finished = False

    def feed(self, piece: str | bytes | bytearray | memoryview) -> bool:
        """False once the sentence can no longer be accepted, whatever follows."""
        if self._finished:
            raise ParsegateError("the sentence is finished; begin another")
        if not isinstance(piece, str | bytes | bytearray | memoryview):
            raise ParsegateError("a piece is text or bytes")
        data = text_bytes(piece) if isinstance(piece, str) else bytes(piece)
        self._take(self._words(self._cutter.cut(data)) if self._cutter else data)
        return not self._after and self._length <= self._max_len

    @property
    def settled(self) -> bool:
        """Whether no further piece can change the result."""
        return len(self._after) == CONTEXT and not self._cutter and self._max_len == sys.maxsize

    def finish(self) -> Result:
        """The status and its reason. Trees, counts and spans need the sentence itself."""
        if self._cutter:
            self._take(self._words(self._cutter.rest()))
        self._finished = True
        stop, rejection = self._prefix.stop, None
        if self._length > self._max_len:
            status = Status.TOO_LONG
        elif self._unknown:
            status = Status.UNKNOWN_TOKEN
        elif stop.could_end and not self._after:
            status = Status.ACCEPT
        else:
            status = Status.REJECT
            around = [(token,) for token in self._before + self._after]
            rejection = rejection_at(self._grammar, stop, around, len(self._before))
        given = Encoded((), (), self._location)
        return _Streamed(self._grammar, given, status, self._length, [*self._unknown], rejection)

    def _words(self, data: bytes) -> list[int]:
        try:
            text = data.decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise ParsegateError("the pieces are not UTF-8", self._location) from None
        encoded = encode(self._grammar.alphabet, text)
        for _, word in encoded.unknown:
            if len(self._unknown) < MAX_UNKNOWN:
                self._unknown[word] = None
        return [token for (token,) in encoded.sentence]

    def _take(self, tokens: Sequence[int]) -> None:
        self._length += len(tokens)
        taken = 0 if self._after or self._length > self._max_len else self._prefix.extend(tokens)
        self._before = [*self._before, *tokens[max(0, taken - CONTEXT) : taken]][-CONTEXT:]
        self._after += tokens[taken : taken + CONTEXT - len(self._after)]


class _Streamed(Result):
    is_kept = False

    def __init__(
        self,
        grammar: Grammar,
        given: Encoded,
        status: Status,
        length: int,
        unknown: list[str],
        rejection: Rejection | None,
    ) -> None:
        super().__init__(grammar, given, status)
        self.length, self.rejection, self._unknown = length, rejection, unknown

    @cached_property
    def encoded(self) -> Encoded:
        raise ParsegateError("a sentence that came in pieces is not kept; give it whole to `parse`")

    @property
    def text(self) -> str:
        return self.size

    @property
    def unknown(self) -> list[str]:
        return self._unknown

    @property
    def probability(self) -> None:
        return None
