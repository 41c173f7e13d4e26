"""The software parser: load a grammar, then parse sentences or scan a stream."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Unpack

from pysim.engine import longest_matches
from pysim.engine.choice import PROGRAM_WEIGHT
from pysim.engine.dispatch import Dispatcher
from pysim.errors import Diagnostic, ParsegateError
from pysim.forest import Forest
from pysim.grammar.checks import warnings
from pysim.grammar.model import Grammar
from pysim.grammar.readers import GrammarOptions, grammar_from_text, read_grammar
from pysim.grammar.sentences import Encoded, SentenceLike, encode, in_chunks
from pysim.results.result import Result
from pysim.text.files import PathLike
from pysim.wire.limits import check_edits, checked_limit
from pysim.wire.protocol import Status

if TYPE_CHECKING:  # these, repair and streams are imported on use, which keeps start-up short
    from pysim.results.captured import Captures
    from pysim.results.streamed import Feed

_STATUSES = tuple(sorted(Status))
_ACCEPT = Status.ACCEPT


class Parser:
    """A parser for any context-free grammar.

    A sentence is text, bytes, or a list of tokens in which an inner list gives the alternatives at
    one position. One of more than `max_len` tokens is too long, as it is for hardware. `threads`
    limits the cores that a batch may use. With `repair`, a sentence within so many edits of an
    accepted one is a near miss, whose result is a `Repaired`. `one_off` says that no more input
    will follow what it is given now, so that the parser waits longer before it compiles.
    """

    def __init__(
        self,
        grammar: Grammar,
        *,
        max_len: int | None = None,
        threads: int | None = None,
        repair: int = 0,
        one_off: bool = False,
    ) -> None:
        max_len = checked_limit(max_len)
        check_edits(repair)
        self.grammar = grammar
        self.repair = repair
        self.max_len = max_len
        self._weight = 1 if one_off else PROGRAM_WEIGHT
        self._dispatcher = Dispatcher(grammar, max_len, threads or 0, self._weight)

    @property
    def warnings(self) -> Sequence[Diagnostic]:
        """Symbols that are undefined, unreachable or unproductive."""
        return warnings(self.grammar)

    def accepts(self, sentence: SentenceLike | Encoded) -> bool:
        return self._dispatcher.status(sentence) is _ACCEPT

    def parse(self, sentence: SentenceLike | Encoded) -> Result:
        if self.repair:  # as tokens, it never waits for the batch engine to load
            sentence = encode(self.grammar.alphabet, sentence)
        result = Result(self.grammar, sentence, self._dispatcher.status(sentence))
        return self._repaired(result) if self.repair else result

    def _repaired(self, result: Result) -> Result:
        from pysim.results.repaired import with_repair

        return with_repair(result, self.repair)

    def count(self, sentence: SentenceLike | Encoded) -> int | float:
        """The exact number of parses, or `math.inf`. This skips the separate verdict of `parse`."""
        sentence = encode(self.grammar.alphabet, sentence)
        if self.max_len is not None and len(sentence.sentence) > self.max_len:
            return 0
        return Forest(self.grammar, sentence.sentence).count

    def accepts_many(self, sentences: Iterable[SentenceLike | Encoded]) -> list[bool]:
        """The verdict on each sentence."""
        if isinstance(sentences, list):
            return self._dispatcher.verdicts(sentences)
        chunks = map(self._dispatcher.verdicts, in_chunks(sentences))
        return list(itertools.chain.from_iterable(chunks))

    def accepts_lines(self, data: bytes) -> list[bool]:
        """The verdict on each line, blank ones too, without making an object for any."""
        if not isinstance(data, bytes):
            raise ParsegateError("expected the lines as one `bytes`")
        return self._dispatcher.line_verdicts(data)

    def capture(self, sentences: Iterable[SentenceLike | Encoded], *rules: str) -> Captures:
        """The verdicts on many sentences, and their fields of each `RULE` or `PARENT/RULE`."""
        from pysim.results.captured import Captures

        if not isinstance(sentences, list):
            sentences = list(itertools.chain.from_iterable(in_chunks(sentences)))
        return Captures(self.grammar, self._dispatcher, sentences.copy(), rules)

    def begin(self) -> Feed:
        """Begin a sentence that comes in pieces: `feed` it each, and then `finish` it."""
        if self.repair:
            raise ParsegateError("a repair needs the whole sentence at once; call parse")
        from pysim.results.streamed import Feed

        return Feed(self.grammar, self.max_len, weight=self._weight)

    def statuses(self, sentences: Iterable[SentenceLike | Encoded]) -> Iterator[Status]:
        """The status of each sentence, in constant memory."""
        if self.repair:
            return (result.status for result in self.parse_many(sentences))
        chunks = (statuses for _, statuses in self._judged(sentences, bulk=True))
        return map(_STATUSES.__getitem__, itertools.chain.from_iterable(chunks))

    def parse_many(self, sentences: Iterable[SentenceLike | Encoded]) -> Iterator[Result]:
        """A result for each sentence, in order and in constant memory."""
        for chunk, statuses in self._judged(sentences):
            for sentence, value in zip(chunk, statuses, strict=False):
                result = Result(self.grammar, sentence, _STATUSES[value])
                yield self._repaired(result) if self.repair else result

    def _judged(
        self, sentences: Iterable[SentenceLike | Encoded], bulk: bool = False
    ) -> Iterator[tuple[Sequence[SentenceLike | Encoded], bytes]]:
        """Chunks with their statuses, which stop short before an error."""
        for chunk in in_chunks(sentences):
            statuses, error = judged(self._dispatcher, chunk, bulk)
            yield chunk, statuses
            if error:
                raise error

    def scan(
        self, stream: str | bytes | Iterable[str | bytes], max_len: int | None = None
    ) -> Iterator[tuple[int, ...]]:
        """(end, length) of the longest match at each position where one of up to `max_len` ends.

        The stream is text or bytes, whole or as pieces, such as the lines of an open file. Over
        words, a piece must not end in the middle of one. With `repair`, the distance comes third.
        """
        from pysim.grammar.streams import stream_tokens

        max_len = self.max_len if max_len is None else max_len
        if max_len is None or max_len < 1:
            raise ParsegateError("scanning needs a max_len of at least 1")
        pieces = [stream] if isinstance(stream, str | bytes | bytearray) else stream
        tokens = itertools.chain.from_iterable(stream_tokens(self.grammar, p) for p in pieces)
        if self.repair:
            from pysim.engine.near_scan import near_matches

            return near_matches(self.grammar, tokens, max_len, self.repair)
        return longest_matches(self.grammar, tokens, max_len, self._weight)


def judged(
    dispatcher: Dispatcher, sentences: Sequence[SentenceLike | Encoded], bulk: bool = False
) -> tuple[bytes, ParsegateError | None]:
    """The statuses of the sentences before the first bad one, and the error in that."""
    with suppress(ParsegateError):
        return dispatcher.statuses(sentences, bulk=bulk), None
    statuses = bytearray()
    for sentence in sentences:
        try:
            statuses.append(dispatcher.status(sentence))
        except ParsegateError as error:
            place = sentence.location if isinstance(sentence, Encoded) else None
            return bytes(statuses), ParsegateError(error.message, error.location or place)
    return bytes(statuses), None


def load(
    path: PathLike,
    *,
    format: str | None = None,
    max_len: int | None = None,
    threads: int | None = None,
    repair: int = 0,
    **options: Unpack[GrammarOptions],
) -> Parser:
    """A parser for a grammar file, whose suffix gives the format unless `format` does."""
    grammar = read_grammar(path, format=format, **options)
    return Parser(grammar, max_len=max_len, threads=threads, repair=repair)


def loads(
    text: str,
    format: str = "cfg",
    *,
    max_len: int | None = None,
    threads: int | None = None,
    repair: int = 0,
    **options: Unpack[GrammarOptions],
) -> Parser:
    """A parser for a grammar given as a string."""
    grammar = grammar_from_text(text, format, **options)
    return Parser(grammar, max_len=max_len, threads=threads, repair=repair)


GrammarLike = Parser | Grammar | PathLike
"""What `load` or `loads` returned, its `grammar`, or the path of a grammar file."""


def as_grammar(grammar: GrammarLike) -> Grammar:
    if isinstance(grammar, Parser):
        return grammar.grammar
    return grammar if isinstance(grammar, Grammar) else read_grammar(grammar)
