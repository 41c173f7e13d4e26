"""Sentences as request packets, and what every grammar core does with one before parsing it."""

from __future__ import annotations

from pysim.grammar.model import Alphabet, Sentence
from pysim.grammar.sentences import to_text, token_name
from pysim.wire.protocol import Beat, Kind, Request, Status, bus_width


def token_width(alphabet: Alphabet) -> int:
    """Over words, TDATA leaves room for at least one number that is no word's."""
    return 8 if alphabet.words is None else bus_width(alphabet.size.bit_length())


def request_for(sentence: Sentence) -> list[Beat]:
    beats = []
    for *alternatives, token in sentence:
        beats += [Beat(alternative, Kind.ALTERNATIVE) for alternative in alternatives]
        beats.append(Beat(token))
    return beats or [Beat(0, Kind.EMPTY)]


def sentence_in(request: Request) -> list[list[int]]:
    """A request's positions. A beat that carries no token gives a position that nothing matches."""
    positions: list[list[int]] = [[]]
    for index, (data, kind) in enumerate(request, 1):
        if kind in (Kind.TOKEN, Kind.ALTERNATIVE):
            positions[-1].append(data)
        if kind != Kind.ALTERNATIVE and index < len(request):
            positions.append([])
    return positions


def early_status(
    request: Request, alphabet: Alphabet, max_len: int | None, accepts_empty: bool
) -> Status | None:
    """The status of a request that needs no parsing, or None."""
    kinds = [beat.kind for beat in request]
    if kinds == [Kind.EMPTY]:
        return Status.ACCEPT if accepts_empty else Status.REJECT
    if Kind.EMPTY in kinds or Kind.COMMAND in kinds:
        return Status.BAD_COMMAND
    sentence = sentence_in(request)
    if max_len is not None and len(sentence) > max_len:
        return Status.TOO_LONG
    if any(min(tokens) >= alphabet.size for tokens in sentence):
        return Status.UNKNOWN_TOKEN
    return None


def describe(alphabet: Alphabet, request: Request) -> str:
    if all(beat.kind == Kind.TOKEN for beat in request):
        return to_text(alphabet, [beat.data for beat in request])
    endings = {Kind.TOKEN: " ", Kind.ALTERNATIVE: "|"}
    return "".join(
        token_name(alphabet, data) + endings[kind] if kind in endings else f"<{kind.name}> "
        for data, kind in request
    ).rstrip()
