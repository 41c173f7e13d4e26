"""Grammars that come out of learning: with new rules, or with preferences as probabilities."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence

from pysim.arch.dynamic.ranking import Production
from pysim.arch.dynamic.reading import TreeReader
from pysim.engine import Recogniser
from pysim.grammar.model import Alphabet, Grammar, Rule, Sentence, Symbol
from pysim.grammar.sentences import Encoded, split_words


def with_rules(grammar: Grammar, learned: Sequence[Rule]) -> Grammar:
    """In a PCFG, a new rule gets an equal share among its left side's, and the others make room."""
    rules = [*grammar.rules, *learned]
    if grammar.weighted:
        before, after = Counter(r.lhs for r in grammar.rules), Counter(r.lhs for r in rules)
        rules = [
            rule._replace(
                probability=1 / after[rule.lhs]
                if rule.probability is None
                else rule.probability * (before[rule.lhs] / after[rule.lhs])
            )
            for rule in rules
        ]
    return dataclasses.replace(grammar, rules=tuple(rules))


def with_words(
    grammar: Grammar, sentences: Sequence[Encoded], most: int | None = None
) -> tuple[Grammar, list[Encoded]]:
    """With a terminal, in no rule yet, for up to `most` new words; and the sentences in it."""
    known = grammar.alphabet.words
    found = dict.fromkeys(word for each in sentences for _, word in each.unknown)
    words = [word for word in found if split_words(word) == [word]][:most]
    if known is None or not words:
        return grammar, list(sentences)
    grown = _with_terminals(grammar, words)
    numbers, size = grown.alphabet.numbers, grown.alphabet.size

    def renumbered(each: Encoded) -> Encoded:
        positions = [[t for t in tokens if t < len(known)] for tokens in each.sentence]
        for position, word in each.unknown:
            positions[position].append(numbers.get(word, size))
        unknown = tuple(entry for entry in each.unknown if entry[1] not in numbers)
        return Encoded([tuple(dict.fromkeys(t)) for t in positions], unknown, each.location)

    return grown, list(map(renumbered, sentences))


def _with_terminals(grammar: Grammar, words: Sequence[str]) -> Grammar:
    known, location = grammar.alphabet.words or (), grammar.symbols[grammar.start].location
    added = (Symbol(w, location, frozenset([n])) for n, w in enumerate(words, len(known)))
    alphabet = Alphabet((*known, *words)) if words else grammar.alphabet
    return dataclasses.replace(grammar, symbols=(*grammar.symbols, *added), alphabet=alphabet)


def grown_by(grammar: Grammar, taught: Grammar, learned: Sequence[Rule]) -> Grammar:
    """`grammar` with rules learned in `taught`, and only those new words that they use."""
    first = len(grammar.symbols)
    used = sorted({symbol for rule in learned for symbol in rule.rhs if symbol >= first})
    numbers = {old: new for new, old in enumerate(used, first)}
    rules = [rule._replace(rhs=tuple(numbers.get(s, s) for s in rule.rhs)) for rule in learned]
    return with_rules(_with_terminals(grammar, [taught.symbols[s].name for s in used]), rules)


def credited(grammar: Grammar, rule: Rule) -> Rule:
    """What the group `[<room>]` has learned goes to `<room>`, where its user would put it."""
    sides = [each.rhs for each in grammar.rules_of[rule.lhs] if each.rhs]
    if grammar.symbols[rule.lhs].hidden and len(sides) == 1 and len(sides[0]) == 1:
        (inner,) = sides[0]
        if not (grammar.is_terminal(inner) or grammar.symbols[inner].hidden):
            return rule._replace(lhs=inner, location=grammar.symbols[inner].location)
    return rule


def parses_with(grammar: Grammar, learned: Sequence[Rule], sentence: Sentence) -> bool:
    return Recogniser(with_rules(grammar, learned)).accepts(sentence)


class Preferences:
    """How often each rule's match units have won (section 3).

    Each left side starts with one win for each of its rules; a PCFG shares them by probability.
    """

    def __init__(self, reader: TreeReader) -> None:
        self._reader = reader
        self.wins: Counter[Production] = Counter()
        self._totals: Counter[int] = Counter()

    def note(self, winners: Iterable[Rule]) -> None:
        for rule in winners:
            self.wins[rule[:2]] += 1
            self._totals[rule.lhs] += 1

    def of_match(self, rule: Rule) -> float | None:
        """The share of the user's rule behind one of the network's."""
        source = self._reader.source(rule[:2])
        return self._share(source[0]) if source else None

    def grammar(self) -> Grammar:
        grammar = self._reader.grammar
        rules = tuple(rule._replace(probability=self._share(rule)) for rule in grammar.rules)
        return dataclasses.replace(grammar, rules=rules)

    def _share(self, rule: Rule) -> float:
        rivals = len(self._reader.grammar.rules_of[rule.lhs])
        prior = 1 if rule.probability is None else rule.probability * rivals
        return (self.wins[rule[:2]] + prior) / (self._totals[rule.lhs] + rivals)
