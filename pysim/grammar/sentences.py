"""Sentences as users write them, to token numbers and back, and files of sentences."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from operator import length_hint
from typing import Any, NamedTuple, overload

from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Alphabet, Sentence
from pysim.text.decoding import decode, is_utf8
from pysim.text.files import PathLike
from pysim.text.lines import BLOCK_BYTES, Block, read_blocks

CHUNK_SENTENCES = 1 << 14
CHUNK_SIZE = 1 << 20  # characters or tokens, and 64 for each sentence
SentenceLike = str | bytes | Sequence[str | int | Sequence[str | int]]
"""Text, bytes, or a list of tokens in which an inner list gives one position's alternatives."""

_BYTE_POSITIONS = tuple((value,) for value in range(256))
_WIDE_SPACES = [
    *"\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff",
    *map(chr, range(0x2000, 0x200B)),
]
_WORD = re.compile(r"[^ \t\n\r\f\v]+")
_ESCAPED_BYTE = "[\udc80-\udcff]"
_CONTROL = "[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ufeff]"


class Encoded(NamedTuple):
    """A sentence as token numbers. An unknown word has the number `alphabet.size`."""

    sentence: Sentence
    unknown: tuple[tuple[int, str], ...] = ()  # each unknown word, after its position from 0
    location: Location | None = None


class BytePositions(Sequence[Sequence[int]]):
    """A sentence with one byte at each position, held as just those bytes."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator[Sequence[int]]:
        return map(_BYTE_POSITIONS.__getitem__, self.data)

    @overload
    def __getitem__(self, index: int) -> Sequence[int]: ...
    @overload
    def __getitem__(self, index: slice) -> BytePositions: ...
    def __getitem__(self, index: int | slice) -> Sequence[int] | BytePositions:
        if isinstance(index, slice):
            return BytePositions(self.data[index])
        return _BYTE_POSITIONS[self.data[index]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def plain_tokens(sentence: Sentence) -> Sequence[int] | None:
    """The token at each position, unless some position has alternatives."""
    if isinstance(sentence, BytePositions):
        return sentence.data
    return None if any(len(tokens) != 1 for tokens in sentence) else [t for (t,) in sentence]


def normal_word(word: str) -> str:
    """The spelling by which words are compared: an accent may be typed as one character or two."""
    return unicodedata.normalize("NFC", word)


def split_words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def _plain(text: str) -> str:
    if text.isascii():
        return text
    for space in _WIDE_SPACES:  # on a long text, far quicker than one regular expression
        if space in text:
            text = text.replace(space, " ")
    return normal_word(text)


def encode(
    alphabet: Alphabet, value: SentenceLike | Encoded, location: Location | None = None
) -> Encoded:
    """Number a sentence's tokens. Text is split into words, or taken as UTF-8 bytes."""
    if not isinstance(value, str | bytes | bytearray | Sequence):
        raise ParsegateError("a sentence is text, bytes or a list of tokens", location)
    if isinstance(value, Encoded):
        return value
    if alphabet.words is None:
        return Encoded(_byte_positions(value, location), (), location)
    if isinstance(value, bytes | bytearray):
        value = decode(bytes(value))
    numbers, size = alphabet.numbers, alphabet.size
    if isinstance(value, str):
        words = split_words(value)
        missing = tuple((i, word) for i, word in enumerate(words) if word not in numbers)
        return Encoded([(numbers.get(word, size),) for word in words], missing, location)
    sentence: list[tuple[int, ...]] = []
    unknown: list[tuple[int, str]] = []
    for position, item in enumerate(value):
        words = [_word(choice, location) for choice in _choices(item, location)]
        if len(words) > 1:
            _check_single_words(alphabet, words, location)
        sentence.append(tuple(dict.fromkeys(numbers.get(word, size) for word in words)))
        unknown += [(position, word) for word in words if word not in numbers]
    return Encoded(sentence, tuple(unknown), location)


def encode_all(
    alphabet: Alphabet, sentences: Iterable[SentenceLike | Encoded]
) -> Iterator[Encoded]:
    _check_many(sentences)
    return (encode(alphabet, sentence) for sentence in sentences)


def _check_many(sentences: object) -> None:
    """Each character of a text would pass for a sentence."""
    if isinstance(sentences, str | bytes):
        raise ParsegateError("expected many sentences, but this is one; put it in a list")


def _check_single_words(alphabet: Alphabet, words: list[str], location: Location | None) -> None:
    """A phrase would pass for an unknown word, and the other alternatives would hide that."""
    for word in words:
        if word not in alphabet.numbers and split_words(word) != [word]:
            cause = f"the alternative {word!r} is not one word; give each reading as a sentence"
            raise ParsegateError(cause, location)


def _choices(item: object, location: Location | None) -> Sequence[object]:
    if not isinstance(item, list | tuple):
        return [item]
    if not item:
        raise ParsegateError("a list of alternatives is empty", location)
    return item


def _word(choice: object, location: Location | None) -> str:
    if not isinstance(choice, str):
        raise ParsegateError("a token must be a string, or a list of strings", location)
    return normal_word(choice)


def _byte_positions(value: SentenceLike, location: Location | None) -> Sentence:
    if isinstance(value, str):
        value = text_bytes(value)
    if isinstance(value, bytes | bytearray):
        return BytePositions(bytes(value))
    sentence: list[Sequence[int]] = []
    for item in value:
        if isinstance(item, str):
            sentence += _byte_positions(item, location)
        else:
            choices = [_byte(choice, location) for choice in _choices(item, location)]
            sentence.append(tuple(dict.fromkeys(choices)))
    return sentence


def _byte(choice: object, location: Location | None) -> int:
    if isinstance(choice, str) and len(choice) == 1 and choice.isascii():
        return ord(choice)
    if type(choice) is int and 0 <= choice < 256:
        return choice
    raise ParsegateError("a byte must be an ASCII character, or a number from 0 to 255", location)


def text_bytes(text: str) -> bytes:
    """UTF-8. A lone surrogate becomes bytes that no strict UTF-8 grammar accepts."""
    return text.encode(errors="surrogatepass")


def terminated(sentences: Sequence[Any], end: str) -> bytes:
    """Each with `end` after it. Raises TypeError unless all are text, or all bytes."""
    if sentences and isinstance(sentences[0], str):
        return text_bytes(end.join([*sentences, ""]))
    if not set(map(type, sentences)) <= {bytes, bytearray}:  # `join` takes any array's memory
        raise TypeError("expected only text, or only bytes")
    return end.encode().join([*sentences, b""])


def token_name(alphabet: Alphabet, token: int) -> str:
    """A token as messages show it: a word, a printable character, or an escape such as `\\x00`."""
    if token >= alphabet.size:
        return "<unknown>"
    if alphabet.words is not None:
        return alphabet.words[token]
    return chr(token) if 0x20 <= token < 0x7F else f"\\x{token:02x}"


def to_text(alphabet: Alphabet, tokens: Sequence[int]) -> str:
    """A sentence for people to read. Bytes that are not UTF-8 are shown as escapes."""
    if alphabet.words is None:
        return bytes(tokens).decode(errors="backslashreplace")
    return " ".join(token_name(alphabet, token) for token in tokens)


def to_value(alphabet: Alphabet, tokens: Sequence[int]) -> str | bytes | list[str]:
    """A sentence in the plainest form that `encode` reads back exactly."""
    if alphabet.words is None:
        data = bytes(tokens)
        return data.decode() if is_utf8(data) else data
    words = [token_name(alphabet, token) for token in tokens]
    text = " ".join(words)
    return text if split_words(text) == words else words


def record_of(value: str | bytes | list[str]) -> dict[str, str | list[str]]:
    """A sentence as a JSON object that `parse_record` reads back exactly."""
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    return {"text" if isinstance(value, str) else "tokens": value}


def fits_a_line(value: str | bytes | list[str]) -> bool:
    """Whether a sentence can be a plain line: text, not blank, with no control character."""
    return isinstance(value, str) and bool(value.strip(" \t")) and not re.search(_CONTROL, value)


def parse_record(line: str, location: Location) -> SentenceLike:
    """The sentence on a line of JSON: its `tokens`, or else its `hex`, or else its `text`."""
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        place = location._replace(column=error.pos + 1)
        cause = error.msg.removesuffix(" at")
        raise ParsegateError(f"expected one JSON object a line: {cause}", place) from None
    except (RecursionError, ValueError):
        raise ParsegateError("the JSON nests too deeply or has a huge number", location) from None
    match record:
        case {"tokens": list(tokens)}:
            return tokens
        case {"tokens": other} if other is not None:
            raise ParsegateError('"tokens" must be a list', location)
        case {"hex": digits} if digits is not None:
            try:
                return bytes.fromhex(digits)
            except (TypeError, ValueError):
                raise ParsegateError('"hex" must be a string of digit pairs', location) from None
        case {"text": str(text)}:
            return text
    raise ParsegateError(
        'expected an object with a string "text", a string "hex" or a list "tokens"', location
    )


def read_sentence_blocks(
    alphabet: Alphabet,
    path: PathLike | None,
    *,
    raw: bool = False,
    encoding: str | None = None,
    block_bytes: int = BLOCK_BYTES,
) -> Iterator[Block]:
    """Plain sentences in bulk, one a line, for callers that tokenise them.

    A line's words are exactly `line.split()`, and its bytes exactly the line. A line with no
    token is no sentence, and must be skipped.
    """
    binary = alphabet.words is None
    for block in read_blocks(path, encoding, binary=binary, raw=raw, block_bytes=block_bytes):
        if binary or block.data.isascii():
            yield block
        else:
            yield block._replace(data=_plain(block.data.decode()).encode())


def read_sentences(
    alphabet: Alphabet,
    path: PathLike | None = None,
    *,
    text: str | None = None,
    jsonl: bool = False,
    raw: bool = False,
    encoding: str | None = None,
) -> Iterator[Encoded]:
    """The sentence `text`, or else those of a file or of standard input, one at a time.

    A byte grammar sees the file's own bytes, unless a byte order mark or `encoding` says how to
    make UTF-8 of them. In `raw` lines, a mark is data too.
    """
    if text is not None:
        location = Location("<text>", 1, 1)
        value = parse_record(text, location) if jsonl else text
        yield encode(alphabet, _as_given(value, text), location)
    elif jsonl:
        for block in read_blocks(path, encoding, binary=alphabet.words is None):
            for index, line in enumerate(block.lines()):
                if line.strip():
                    location, record = block.locate(index), line.decode(errors="surrogateescape")
                    value = _as_given(parse_record(record, location), record)
                    yield encode(alphabet, value, location)
    else:
        for block in read_sentence_blocks(alphabet, path, raw=raw, encoding=encoding):
            for index, line in enumerate(block.lines()):
                value = line if alphabet.words is None else line.decode()
                encoded = encode(alphabet, value, block.locate(index))
                if encoded.sentence:
                    yield encoded


def _as_given(value: SentenceLike, source: str) -> SentenceLike:
    """Restore the bytes of `source` that were not UTF-8, which Python holds as surrogates."""
    if isinstance(value, str) and not source.isascii() and re.search(_ESCAPED_BYTE, source):
        with suppress(UnicodeEncodeError):
            return value.encode(errors="surrogateescape")
    return value


def in_chunks(
    sentences: Iterable[SentenceLike | Encoded],
) -> Iterator[Sequence[SentenceLike | Encoded]]:
    """Lists of sentences, limited in number and, where they are still to be read, in size."""
    _check_many(sentences)
    if isinstance(sentences, list):
        for first in range(0, len(sentences), CHUNK_SENTENCES):
            yield sentences[first : first + CHUNK_SENTENCES]
        return
    chunk: list[SentenceLike | Encoded] = []
    size = 0
    try:
        for sentence in sentences:
            chunk.append(sentence)
            size += length_hint(sentence.sentence if type(sentence) is Encoded else sentence) + 64
            if size > CHUNK_SIZE:
                yield chunk
                chunk, size = [], 0
    except ParsegateError:
        yield chunk  # the sentences before a bad one still get their results
        raise
    yield chunk
