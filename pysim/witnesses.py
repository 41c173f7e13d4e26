"""Sentences that tell a core from one that never accepts, and from one that always does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pysim.engine import Recogniser
from pysim.grammar.model import Grammar
from pysim.grammar.sampling import MAX_SAMPLE_LEN, Sampler
from pysim.reference import ReferenceAutomaton
from pysim.wire.protocol import Kind, Request
from pysim.wire.requests import request_for

_FIRST_LENGTH_TRIED = 16
_SIZE_FOR_A_REJECTION = 20_000
_SIZE_FOR_A_LONG_SENTENCE = 1_000_000


def shortest_accepted(grammar: Grammar, max_len: int | None) -> list[int] | None:
    """A shortest sentence that is not empty, if there is one within `max_len`."""
    limit, longest = _FIRST_LENGTH_TRIED, min(max_len or MAX_SAMPLE_LEN, MAX_SAMPLE_LEN)
    while not (lengths := [n for n in Sampler(grammar, min(limit, longest)).lengths if n]):
        if limit >= longest:
            reference = ReferenceAutomaton(grammar)
            beyond = longest != max_len
            return reference.shortest(True, max_len, _SIZE_FOR_A_LONG_SENTENCE * beyond)
        limit *= 4
    sampler = Sampler(grammar, lengths[0])
    return sampler.sentence() or sampler.sentence()


def missing_verdicts(
    grammar: Grammar, max_len: int | None, requests: Sequence[Request]
) -> Iterator[Request]:
    """An accepted sentence and a rejected one, where random requests have not come upon them."""
    accepts, verdicts = Recogniser(grammar).accepts, set()
    for request in sorted(requests, key=len):
        plain = all(kind == Kind.TOKEN and data < grammar.alphabet.size for data, kind in request)
        if plain and len(request) <= (max_len or len(request)):
            verdicts.add(accepts([[data] for data, _ in request]))
            if len(verdicts) == 2:
                return
    found = []
    if True not in verdicts:
        found.append(shortest_accepted(grammar, max_len))
    if False not in verdicts:
        found.append(ReferenceAutomaton(grammar).shortest(False, max_len, _SIZE_FOR_A_REJECTION))
    yield from (request_for([[token] for token in tokens]) for tokens in found if tokens)
