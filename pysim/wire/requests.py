"""Sentences as request packets, and what every grammar core does with one before parsing it."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator

from pysim.grammar.model import Alphabet, Grammar, Sentence
from pysim.grammar.sampling import Sampler
from pysim.grammar.sentences import to_text, token_name
from pysim.wire.limits import span_limit
from pysim.wire.protocol import Beat, Kind, Request, Status, bus_width

UNLIMITED_TEST_LEN = 80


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


def varied_requests(grammar: Grammar, max_len: int | None, count: int, seed: int) -> list[Request]:
    """Sentences and near misses, a fifth of them odd, and then requests that are malformed."""
    rng = random.Random(seed)
    length = span_limit(max_len) or UNLIMITED_TEST_LEN
    overlong = (max_len or length) + 1
    sampler = Sampler(grammar, length, seed)
    numbers = range(1 << token_width(grammar.alphabet))
    unknown = numbers[grammar.alphabet.size :] or numbers

    def sample() -> list[int]:
        return sampler.sentence() or rng.choices(numbers[: grammar.alphabet.size + 1], k=1)

    def long_sample() -> list[int]:
        """Most units serve only the longest sentences."""
        return max(sample(), sample(), sample(), key=len)

    def damaged(tokens: list[int]) -> list[int]:
        return sampler.mutate(tokens) if grammar.alphabet.size else tokens

    def odd(tokens: list[int]) -> Iterator[Sentence]:
        others = sample()
        yield [[token, rng.choice(others)] for token in damaged(tokens) or tokens]
        yield [[token] for token in itertools.islice(itertools.cycle(tokens), overlong)]
        at = rng.randrange(len(tokens))
        yield [[rng.choice(unknown) if i == at else token] for i, token in enumerate(tokens)]
        yield []
        yield [list(choices) for choices in zip(long_sample(), long_sample(), strict=False)]
        yield [rng.sample([token, rng.choice(numbers), rng.choice(others)], 3) for token in tokens]
        yield [[token] for token in rng.choices(tokens, k=3 * length) + tokens]

    sentences: list[Sentence] = []
    while len(sentences) < count:
        for unusual in odd(sample()):
            plain = [sample(), damaged(sample()), long_sample(), damaged(long_sample())]
            sentences += [*([[token] for token in tokens] for tokens in plain), unusual]
    requests: list[Request] = [request_for(sentence) for sentence in sentences[:count]]
    for index, kind in zip(range(count - 2, count // 2, -2), list(Kind)[:0:-1], strict=False):
        beats = request_for([[token] for token in sample()])
        at = -1 if kind == Kind.ALTERNATIVE else rng.randrange(len(beats))
        beats[at] = beats[at]._replace(kind=kind)
        requests[index] = beats
    return requests
