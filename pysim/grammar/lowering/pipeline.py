"""The order of the passes for the `stream` architecture, and the choice among their results.

empty rules      Replaces each by copies of the rules that use it.
prune            Drops rules that no complete parse within L can use.
automata         Turns each nonterminal into a finite automaton, and copies it into its callers.
shared prefixes  Cuts rules to two symbols, with one helper for each distinct beginning.
token classes    Lets one terminal match all the bytes or words that are treated alike.
equal pasts      Merges symbols that are built alike; equal futures, those that are used alike.
shared joins     Builds `B D` and `C D` as one join.
unit cycles      Lets one symbol stand for a cycle of unit rules.

Copying can cost more than the joins that it saves, so the passes are tried with all automata, with
small ones only, and with none. In `Symbol.origins`, a state of an automaton stands for the rule
that read the last token and for those that it returns to; a merged one, for all that it replaces.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from pysim.errors import NeedsOtherCoreError
from pysim.grammar.analysis import nullable
from pysim.grammar.collector import collector_paused
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.lengths import possible_lengths
from pysim.grammar.lowering import passes
from pysim.grammar.lowering.anchoring import floating_symbols
from pysim.grammar.lowering.draft import with_origins
from pysim.grammar.lowering.edits import with_edits
from pysim.grammar.lowering.inlining import MAX_EDGES, inline_automata
from pysim.grammar.model import Grammar
from pysim.graphs import set_bits

Pass = tuple[str, Callable[[Grammar], Grammar]]
# With this many edges for each term of the best form so far, an automaton will not shrink enough.
_SHRINKAGE = 8


class Effect(NamedTuple):
    """The grammar's size after one pass."""

    name: str
    nonterminals: int
    terminals: int
    rules: int
    joins: int


class Rewriting(NamedTuple):
    """A grammar on its way through the passes, and the effect of each so far."""

    grammar: Grammar
    effects: tuple[Effect, ...] = ()

    @classmethod
    @lru_cache(maxsize=1)
    def begin(cls, grammar: Grammar, max_len: int | None) -> Rewriting:
        """Run the passes that every architecture opens with."""
        begun = cls(grammar).after("as written", with_origins(grammar))
        prune = partial(passes.prune, max_len=max_len)
        return begun.run(("empty rules", remove_empty_rules), ("prune", prune))

    @collector_paused()
    def run(self, *plan: Pass) -> Rewriting:
        for name, rewrite in plan:
            self = self.after(name, rewrite(self.grammar))
        return self

    def after(self, name: str, grammar: Grammar) -> Rewriting:
        rules = grammar.rules
        terminals = {s for rule in rules for s in rule.rhs if grammar.is_terminal(s)}
        joins = sum(max(sum(s not in terminals for s in rule.rhs) - 1, 0) for rule in rules)
        effect = Effect(name, len({rule.lhs for rule in rules}), len(terminals), len(rules), joins)
        return Rewriting(grammar, (*self.effects, effect))


@dataclass(frozen=True)
class Lowered:
    """A grammar whose rules have one or two symbols, with no cycle of unit rules."""

    grammar: Grammar
    floating: frozenset[int]
    """Nonterminals with a unit for every length; the others always begin at the first token."""
    terms: int
    """About how many AND terms one column of the network has."""
    effects: tuple[Effect, ...]


def lower(
    grammar: Grammar, max_len: int | None, *, anchored: bool = True, optimise: bool = True
) -> Lowered:
    """The cheapest form that the passes find. Unless `anchored`, a match may begin anywhere."""
    finish = partial(_finished, max_len=max_len, anchored=anchored, optimise=optimise)
    opened = Rewriting.begin(grammar, max_len)
    best = finish(opened)
    # Copying a large automaton into every caller can cost more than the joins that it saves.
    sizes = {"small automata": max_len // 2} if max_len else {}
    for name, max_states in (sizes | {"automata": MAX_EDGES} if optimise else {}).items():
        max_edges = min(_SHRINKAGE * best.terms, MAX_EDGES) if best else MAX_EDGES
        inlined = inline_automata(opened.grammar, max_states, max_edges)
        lowered = finish(opened.after(name, inlined)) if inlined else None
        if lowered and (best is None or lowered.terms <= best.terms):
            best = lowered
    if best is None:
        raise NeedsOtherCoreError(
            "this grammar needs --max-len, of at most 1,024: only one that becomes a finite "
            "automaton of moderate size can take longer sentences"
        )
    return best


def lower_with_edits(
    grammar: Grammar, max_len: int | None, limit: int, *, anchored: bool, optimise: bool
) -> Lowered:
    """With a start for each distance up to `limit`. Edits come last, when the grammar is small."""
    exact = lower(grammar, max_len and max_len + limit, anchored=anchored, optimise=optimise)
    empty = grammar.start in nullable(grammar)
    edited = with_edits(exact.grammar, limit, accepts_empty=empty, tight=not anchored).grammar
    begun = Rewriting(exact.grammar, exact.effects).after("edits", edited)
    lowered = _finished(begun, max_len, anchored, optimise, keep=edited.starts)
    assert lowered, "edits leave a finite automaton finite"
    # The core's words are still the user's; only the class of all tokens holds one more.
    own_words = dataclasses.replace(lowered.grammar, alphabet=grammar.alphabet)
    return dataclasses.replace(lowered, grammar=own_words)


def _finished(
    begun: Rewriting,
    max_len: int | None,
    anchored: bool,
    optimise: bool,
    keep: Collection[int] = (),
) -> Lowered | None:
    merging: list[Pass] = [
        ("token classes", partial(passes.merge_token_classes, keep=keep)),
        ("equal pasts", partial(passes.merge_equal_pasts, keep=keep)),
        ("equal futures", partial(passes.merge_equal_futures, keep=keep)),
        ("shared joins", passes.share_joins),
        ("unit cycles", passes.break_unit_cycles),
        ("prune again", partial(passes.prune, max_len=max_len)),
    ]
    plan = merging if optimise else [("unit cycles", passes.break_unit_cycles)]
    result, effects = begun.run(("shared prefixes", passes.share_prefixes), *plan)
    defined = {rule.lhs for rule in result.rules}
    floating = frozenset(floating_symbols(result) if anchored and optimise else defined)
    if floating and max_len is None:
        return None
    return Lowered(result, floating, _terms(result, floating, max_len or 1), effects)


def is_regular(grammar: Grammar) -> bool:
    """Whether the passes make a finite automaton of it."""
    try:
        lower(grammar, None)
    except NeedsOtherCoreError:
        return False
    return True


def _terms(grammar: Grammar, floating: frozenset[int], max_len: int) -> int:
    if not floating:
        return len(grammar.rules)
    lengths = possible_lengths(grammar, max_len)
    pairs: dict[tuple[int, ...], int] = {}
    total = 0
    for rule in grammar.rules:
        parts = tuple(lengths[symbol] for symbol in rule.rhs)
        if rule.lhs not in floating:
            total += 1 + sum(2 * lengths[s].bit_count() for s in rule.rhs if s in floating)
        elif len(parts) == 1:
            total += parts[0].bit_count()
        else:
            if parts not in pairs:
                fitting = (parts[1] & (2 << max_len - n) - 1 for n in set_bits(parts[0]))
                pairs[parts] = sum(mask.bit_count() for mask in fitting)
            total += pairs[parts]
    return total
