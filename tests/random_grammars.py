"""Seeded random `.cfg` grammars with every awkward feature, and sentences to try on them."""

import random

from tests.oracle import Oracle, Word


def random_grammar(seed):
    """Long rules, mixed rules, recursion on both sides, empty rules, unit chains and cycles."""
    rng = random.Random(seed)
    names = list("SABCD"[: rng.randint(2, 5)])
    words = [f"'{word}'" for word in "abcd"[: rng.randint(2, 4)]]
    empty_rules, unit_rules = rng.random() < 0.5, rng.random() < 0.6

    def mixed(shortest, longest, nonterminals=names):
        pools = [words, nonterminals or words]
        return [rng.choice(rng.choice(pools)) for _ in range(rng.randint(shortest, longest))]

    lines = []
    for index, name in enumerate(names):
        later = names[index + 1 :]
        shapes = [mixed(2, 3), mixed(2, 5), [name, *mixed(1, 2)], [*mixed(1, 2), name]]
        shapes += [[]] * empty_rules + [[rng.choice(names)], later[:1] or ["S"]] * unit_rules
        sides = rng.sample(shapes, rng.randint(1, 3))
        if rng.random() < 0.95:  # a way out of the recursion; a few symbols go without
            sides.append(mixed(1, 2, later))
        if later and not any(later[0] in side for side in sides):
            sides.append(rng.sample([later[0], *mixed(1, 1)], 2))
        rng.shuffle(sides)
        lines.append(f"{name} -> " + " | ".join(dict.fromkeys(map(" ".join, sides))))
    return "\n".join(lines) + "\n"


def bracketed_grammar(seed):
    """Like a real language: ambiguous at the ends of its rules, but nested only in brackets."""
    rng = random.Random(seed)
    names, words = "SABC"[: rng.randint(1, 4)], ["'a'", "'b'", "'c'"]

    def plain(shortest, longest):
        return rng.choices(words, k=rng.randint(shortest, longest))

    def bracketed():
        opener, closer = rng.choice(["()", "()", "[]"])
        inside = rng.choices([*names, *names, *words], k=rng.randint(0, 3))
        return [*plain(0, 1), f"'{opener}'", *inside, f"'{closer}'", *plain(0, 1)]

    lines = []
    for index, name in enumerate(names):
        lower = names[index + 1 :] or words
        shapes = [[], [name, *plain(0, 1), name], [name, *plain(1, 2)], [*plain(1, 2), name]]
        shapes += [bracketed(), [name, *bracketed()], [rng.choice(lower), *bracketed(), name]]
        sides = [*rng.sample(shapes, rng.randint(0, 3)), bracketed(), [lower[0], *plain(0, 1)]]
        lines.append(f"{name} -> " + " | ".join(dict.fromkeys(map(" ".join, sides))))
    return "\n".join(lines) + "\n"


def random_sentences(text, seed=0, *, count=12, max_len=6):
    """Up to `count` different lists of known words, each of 0 to `max_len` words.

    About half are derived from the grammar. The rest are those with one edit, or noise; ask the
    oracle which of them are accepted.
    """
    rng = random.Random(seed)
    oracle = Oracle(text)
    derived = {_derive(oracle, rng, max_len): None for _ in range(20 * count)}
    good = [sentence for sentence in derived if sentence is not None]
    good = rng.sample(good, min(len(good), (count + 1) // 2))
    found = dict.fromkeys(good)
    for _ in range(5 * count if oracle.words else 0):
        if good and rng.random() < 0.7:
            words = list(rng.choice(good))
            at = rng.randint(0, len(words))
            words[at : at + rng.randint(0, 1)] = rng.choices(oracle.words, k=rng.randint(0, 1))
        else:
            words = rng.choices(oracle.words, k=rng.randint(0, max_len))
        found[tuple(words[:max_len])] = None
    sentences = [list(sentence) for sentence in found][:count]
    rng.shuffle(sentences)
    return sentences


def _derive(oracle, rng, max_len):
    """One random leftmost derivation, or None if it grows too long."""
    words, stack = [], [oracle.start]
    for _ in range(10 * max_len + 10):
        if not stack:
            return tuple(words) if len(words) <= max_len else None
        symbol = stack.pop()
        if isinstance(symbol, Word):
            words.append(symbol.text)
        elif symbol in oracle.rules:
            stack += reversed(rng.choice(list(oracle.rules[symbol])))
        else:
            break
    return None
