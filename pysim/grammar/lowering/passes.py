"""The small passes. Those that take `keep` leave the sentences of these symbols as they are."""

from __future__ import annotations

import dataclasses
import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping

from pysim.automata.partition import representatives
from pysim.grammar.analysis import shortest_lengths
from pysim.grammar.lowering.draft import Draft, Production
from pysim.grammar.model import Grammar
from pysim.grammar.prefixes import Prefixes
from pysim.graphs import components


def prune(grammar: Grammar, max_len: int | None = None) -> Grammar:
    """Drop the rules that no complete parse of at most `max_len` tokens can use."""
    shortest = shortest_lengths(grammar)
    context: dict[int, int] = {}  # the fewest tokens that a sentence has around each symbol
    queue = [(0, grammar.start)]
    used = set()
    while queue:
        around, symbol = heapq.heappop(queue)
        if symbol in context:
            continue
        context[symbol] = around
        for rule in grammar.rules_of[symbol]:
            if all(child in shortest for child in rule.rhs):
                total = around + sum(shortest[child] for child in rule.rhs)
                if max_len is None or total <= max_len:
                    used.add(rule)
                    for child in rule.rhs:
                        heapq.heappush(queue, (total - shortest[child], child))
    return dataclasses.replace(grammar, rules=tuple(r for r in grammar.rules if r in used))


def share_prefixes(grammar: Grammar) -> Grammar:
    """Cut rules to at most two symbols, with one helper for each distinct beginning."""
    draft = Draft(grammar)
    prefixes = Prefixes(len(grammar.symbols))
    productions: list[Production] = []
    for lhs, rhs, *_ in grammar.rules:
        chain = prefixes.chain(rhs[:-1])
        for helper in chain[1:]:
            draft.inherit(helper if helper < len(draft.symbols) else draft.helper(lhs), lhs)
        productions.append((lhs, (*chain[-1:], *rhs[-1:])))
    return draft.finish([*productions, *((n, pair) for pair, n in prefixes.pairs.items())])


def break_unit_cycles(grammar: Grammar) -> Grammar:
    """Symbols on a cycle of unit rules have the same sentences; let one stand for all."""
    stand_in: dict[int, int] = {}
    for cycle in components(grammar.nonterminals, grammar.unit_children):
        chosen = grammar.start if grammar.start in cycle else min(cycle)
        stand_in |= dict.fromkeys(cycle, chosen)
    return _renamed(grammar, stand_in)


def merge_token_classes(grammar: Grammar, keep: Collection[int] = ()) -> Grammar:
    """Let one terminal match all tokens that the grammar treats alike in some place."""
    draft = Draft(grammar)
    classes = {t: grammar.symbols[t].tokens or frozenset() for t in grammar.terminals}
    for symbol, *others in components(grammar.nonterminals, grammar.unit_children):
        rules = grammar.rules_of[symbol]
        replaceable = rules and not others and symbol != grammar.start and symbol not in keep
        if replaceable and all(len(rule.rhs) == 1 and rule.rhs[0] in classes for rule in rules):
            classes[symbol] = frozenset().union(*(classes[rule.rhs[0]] for rule in rules))
            draft.inherit(symbol, *grammar.children(symbol))

    def replaced(s: int) -> int:
        return draft.inherit(draft.terminal(classes[s]), s) if s in classes else s

    productions = [(r.lhs, (*map(replaced, r.rhs),)) for r in grammar.rules if r.lhs not in classes]
    productions = _merge_final_terminals(draft, productions)
    productions = _merge_final_terminals(draft, [(lhs, rhs[::-1]) for lhs, rhs in productions])
    return draft.finish((lhs, rhs[::-1]) for lhs, rhs in productions)


def _merge_final_terminals(draft: Draft, productions: list[Production]) -> list[Production]:
    endings: dict[Production, set[int]] = defaultdict(set)
    merged = []
    for lhs, rhs in productions:
        if draft.symbols[rhs[-1]].tokens is None:
            merged.append((lhs, rhs))
        else:
            endings[lhs, rhs[:-1]].add(rhs[-1])
    for (lhs, beginning), ending in endings.items():
        tokens = frozenset().union(*(draft.symbols[each].tokens or () for each in ending))
        merged.append((lhs, (*beginning, draft.inherit(draft.terminal(tokens), *ending))))
    return merged


def merge_equal_pasts(grammar: Grammar, keep: Collection[int] = ()) -> Grammar:
    """Merge symbols that are built in the same way, and so always span the same tokens."""
    fixed = {grammar.start, *keep}

    def past(symbol: int, block_of: Mapping[int, int]) -> Hashable:
        sides = frozenset(tuple(block_of[s] for s in r.rhs) for r in grammar.rules_of[symbol])
        return sides, grammar.symbols[symbol].tokens, symbol if symbol in fixed else None

    symbols = range(len(grammar.symbols))
    return _renamed(grammar, representatives(symbols, past, grammar.parents_of.__getitem__))


def merge_equal_futures(grammar: Grammar, keep: Collection[int] = ()) -> Grammar:
    """Merge symbols that are used in the same way, so that it cannot matter which was found."""
    fixed = {grammar.start, *keep, *grammar.terminals}
    uses: dict[int, list[tuple[int, Hashable]]] = defaultdict(list)
    for rule in grammar.rules:
        for index, child in enumerate(rule.rhs):
            uses[child].append((rule.lhs, (rule.rhs[:index], rule.rhs[index + 1 :])))

    def future(symbol: int, block_of: Mapping[int, int]) -> Hashable:
        if symbol in fixed:
            return symbol
        return frozenset((block_of[parent], siblings) for parent, siblings in uses[symbol])

    symbols = range(len(grammar.symbols))
    return _renamed(grammar, representatives(symbols, future, grammar.children))


def share_joins(grammar: Grammar) -> Grammar:
    """Build each join of two nonterminals once: `A -> B D | C D` becomes `A -> (B | C) D`."""
    draft = Draft(grammar)
    productions: list[Production] = []
    lefts: dict[tuple[int, int], list[int]] = defaultdict(list)
    for rule in grammar.rules:
        if is_join(grammar, rule.rhs):
            lefts[rule.lhs, rule.rhs[1]].append(rule.rhs[0])
        else:
            productions.append((rule.lhs, rule.rhs))
    unions: dict[frozenset[int], int] = {}
    joins: list[Production] = []
    for (lhs, right), choices in lefts.items():
        key = frozenset(choices)
        if key not in unions:
            unions[key] = draft.helper(lhs) if len(key) > 1 else choices[0]
            productions += [(unions[key], (left,)) for left in choices]
        if len(key) > 1:
            draft.inherit(unions[key], lhs)
        joins.append((lhs, (unions[key], right)))
    uses = Counter(rhs for _, rhs in joins)
    shared: dict[tuple[int, ...], int] = {}
    for lhs, rhs in joins:
        if uses[rhs] > 1 and rhs not in shared:
            shared[rhs] = draft.helper(lhs)
            productions.append((shared[rhs], rhs))
        productions.append((lhs, (draft.inherit(shared[rhs], lhs),) if rhs in shared else rhs))
    return draft.finish(productions)


def is_join(grammar: Grammar, rhs: tuple[int, ...]) -> bool:
    """Whether a right side of at most two symbols needs a gate for every way to split a span."""
    return len(rhs) == 2 and not any(map(grammar.is_terminal, rhs))


def _renamed(grammar: Grammar, stand_in: Mapping[int, int]) -> Grammar:
    draft = Draft(grammar)
    for symbol, heir in stand_in.items():
        if heir != symbol:
            draft.inherit(heir, symbol)
    return draft.finish(
        (stand_in.get(rule.lhs, rule.lhs), tuple(stand_in.get(s, s) for s in rule.rhs))
        for rule in grammar.rules
    )
