"""Random requests, good and bad, with which to test a grammar's core."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator

from pysim.grammar.model import Grammar, Sentence
from pysim.grammar.sampling import Sampler
from pysim.wire.bus import Bus, bytes_in, request_of
from pysim.wire.limits import span_limit
from pysim.wire.protocol import Kind, Request
from pysim.wire.requests import request_for, token_width

UNLIMITED_TEST_LEN = 80
_LONGEST_TEST = 32_768  # bytes; a simulator spends a clock on each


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


def packet_requests(bus: Bus, sentences: list[Request], seed: int) -> list[Request]:
    """As many packets: the sentences behind headers, and some that try the bus's own limits."""
    if bus.plain:
        return sentences
    rng = random.Random(seed)
    usable = [byte for byte in range(0x100) if byte != bus.delimiter]
    packets = [
        rng.choices(usable, k=bus.offset)
        + [byte for byte in bytes_in(sentence) if byte != bus.delimiter]
        for sentence in sentences
    ]
    lengths = [bus.offset // 2, bus.offset]
    if (bus.filter or bus.wide) and bus.capacity <= _LONGEST_TEST:
        lengths.append(bus.capacity + 2 * bus.width)
    # The bench sends the later cases only once.
    for index, length in zip(range(len(packets) - 2, 2, -2), lengths, strict=False):
        packets[index] = rng.choices(usable, k=length)
    requests = map(request_of, packets)
    return [request_of(usable[:1]) if bus.fault(each) else each for each in requests]
