"""Distances by brute force, which share no code with the product, and checks against them."""

import functools
import itertools
import random

import parsegate
from parsegate.simulation import simulate_scans
from pysim.grammar.streams import stream_tokens
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

MAX_LEN = 5
UNKNOWN = "zz"


class BruteForce:
    """Tries every way to make 0, 1, 2... edits. A new word is all the words, as alternatives."""

    def __init__(self, text):
        self.oracle = Oracle(text)
        self.wildcard = tuple(self.oracle.words)
        self.accepts = functools.cache(lambda sentence: self.oracle.accepts(sentence))

    def edited(self, pairs):
        """One edit more. Each word goes with its place in the input, or None if it is new."""
        for at in range(len(pairs) + 1):
            yield (*pairs[:at], (self.wildcard, None), *pairs[at:])
        for at, (_, place) in enumerate(pairs):
            yield pairs[:at] + pairs[at + 1 :]
            yield (*pairs[:at], (self.wildcard, place), *pairs[at + 1 :])

    def repairs(self, words, limit):
        """The least distance and all the repairs that have it, or None and none."""
        candidates = {tuple((word, place) for place, word in enumerate(words))}
        for distance in range(limit + 1):
            if distance:
                candidates = {each for pairs in candidates for each in self.edited(pairs)}
            if found := [c for c in candidates if self.accepts(tuple(word for word, _ in c))]:
                return distance, found
        return None, []

    def distance(self, words, limit):
        return self.repairs(words, limit)[0]

    def input_spans(self, words, limit):
        """In any best repair, each rule's span from its first word of the input to its last."""
        spans = set()
        for pairs in self.repairs(words, limit)[1]:
            for rule, start, length in self.oracle.spans([word for word, _ in pairs]):
                if places := [p for _, p in pairs[start : start + length] if p is not None]:
                    spans.add((rule, places[0], places[-1] + 1 - places[0]))
        return spans

    def matches(self, words, max_len, limit):
        found = []
        for end in range(1, len(words) + 1):
            lengths = range(1, min(end, max_len) + 1)
            near = [(self.distance(words[end - n : end], limit), -n) for n in lengths]
            if near := [pair for pair in near if pair[0] is not None]:
                found.append((end, -min(near)[1], min(near)[0]))
        return found


def damaged_sentences(text, seed, count):
    """The empty one, and others with up to three edits, some of them unknown words."""
    rng, pool = random.Random(seed), [*Oracle(text).words, UNKNOWN]
    sentences = [[]]
    for words in random_sentences(text, seed, count=count, max_len=MAX_LEN):
        for _ in range(rng.randint(0, 2)):
            at = rng.randint(0, len(words))
            words[at : at + rng.randint(0, 1)] = rng.choices(pool, k=rng.randint(0, 1))
        sentences.append(words[:MAX_LEN])
    return sentences


def applied(words, edits):
    words = list(words)
    for edit in reversed(edits):
        assert edit.old == (None if edit.kind == "insert" else words[edit.position])
        end = edit.position + (edit.kind != "insert")
        words[edit.position : end] = [] if edit.kind == "delete" else [edit.new]
    return words


class Trial:
    """One random grammar. Each check returns the distances that it has compared."""

    def __init__(self, seed, count=8):
        self.text = random_grammar(seed)
        self.brute = BruteForce(self.text)
        self.grammar = parsegate.loads(self.text).grammar
        self.sentences = damaged_sentences(self.text, seed, count)

    def _compare(self, results, limit):
        distances = [self.brute.distance(words, limit) for words in self.sentences]
        for words, distance, result in zip(self.sentences, distances, results, strict=True):
            failure = "unknown-token" if UNKNOWN in words else "reject"
            status = {0: "accept", None: failure}.get(distance, "near-miss")
            assert (result.status.label, result.distance) == (status, distance), (self.text, words)
            assert bool(result) == (distance == 0)
        return distances

    def in_software(self, limit):
        results = list(parsegate.Parser(self.grammar, repair=limit).parse_many(self.sentences))
        distances = self._compare(results, limit)
        for words, result in zip(self.sentences, results, strict=True):
            if result.distance:
                repaired = applied(words, result.edits)
                assert (len(result.edits), " ".join(repaired)) == (result.distance, result.repaired)
                assert self.brute.accepts(tuple(repaired))
        return distances

    def in_core(self, limit, engine, **options):
        options |= {"engine": engine, "repair": limit, "max_len": MAX_LEN}
        results = list(parsegate.simulate(self.grammar, self.sentences, **options))
        distances = self._compare(results, limit)
        for words, result in zip(self.sentences, results, strict=True):
            if result.distance and (rules := options.get("report")):
                spans = {s for s in self.brute.input_spans(words, limit) if s[0] in rules}
                assert {slot[:3] for slot in result.input_slots} == spans, (self.text, words)
        return distances

    def in_scans(self, limit, engine):
        words = list(itertools.chain(*self.sentences))[:10] or [UNKNOWN]
        expected, text = self.brute.matches(words, 4, limit), " ".join(words)
        assert list(parsegate.Parser(self.grammar, repair=limit).scan(text, 4)) == expected
        tokens = stream_tokens(self.grammar, text)
        assert next(simulate_scans(self.grammar, [tokens], 4, engine, limit)) == expected
        return [distance for _, _, distance in expected]
