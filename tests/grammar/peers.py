"""Random patterns and grammars, checked against the tools whose notations they use.

Each check takes a seed and gives how many sentences it compared. The benchmarks run many more.
"""

import functools
import itertools
import random
import re

import lark
import nltk

from parsegate.parser import loads
from pysim.grammar.sampling import Sampler

ATOMS = [*"aaabbc1 .", "[ab]", "[^a]", "[a-c1]", r"\n", "A", "é", "ſ", r"\x61", "[K-k]"]
CATEGORIES = [r"\d", r"\w", r"\s", r"\W", r"[^\d\s]"]
CONDITIONS = [*"^$", r"\A", r"\Z", r"\b", r"\B", "(?<=a)", "(?<![b ])"]
COUNTS = ["*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}"]
GROUPS = ["(", "(?:", "(?i:", "(?s:", "(?m:", "(?a:", "(?>", "(?=", "(?!"]


def random_pattern(rng, depth, atoms, groups, moods):
    def part(depth):
        roll = rng.random()
        if depth == 0 or roll < 0.15:
            return rng.choice(atoms)
        if roll < 0.5:
            return "".join(part(depth - 1) for _ in range(rng.randint(2, 3)))
        if roll < 0.75:
            options = [part(depth - 1) for _ in range(rng.randint(1, 3))] + [""] * (roll < 0.54)
            return f"{rng.choice(groups)}{'|'.join(options)})"
        return f"(?:{part(depth - 1)}){rng.choice(COUNTS)}{rng.choice(moods)}"

    return part(depth)


def sentences(parser, rng, letters, longest):
    """Our own samples and near misses, and all the shortest texts, so that a loss shows too."""
    sampler, found = Sampler(parser.grammar, longest, rng.randrange(1 << 30)), set()
    for _ in range(12 if sampler.lengths else 0):
        text = bytes(sampler.sentence()).decode()
        at = rng.randint(0, len(text))
        edits = [rng.choice(["", *letters]) + text[at + rng.randint(0, 1) :] for _ in range(3)]
        found.update([text, *(text[:at] + edit for edit in edits)])
    found.update(map("".join, itertools.product(["", *letters], repeat=2)))
    found.update("".join(rng.choices(letters, k=rng.randint(3, 6))) for _ in range(40))
    return sorted(found)


def check_regex(seed):
    rng = random.Random(seed)
    atoms = ATOMS + CATEGORIES * (seed % 3 == 0) + CONDITIONS * (seed % 2)
    groups, moods = (GROUPS, ["", "", "?", "+"]) if seed % 2 else (GROUPS[:6], ["", "?"])
    pattern = rng.choice(["", "", "", "(?i)", "(?ms)"]) + random_pattern(
        rng, 3, atoms, groups, moods
    )
    parser = loads(pattern, "regex")
    texts = sentences(parser, rng, "aabc1 \nAÉsK", 12)
    for text in texts:
        assert parser.accepts(text) == bool(re.fullmatch(pattern, text)), (seed, pattern, text)
    return len(texts)


def random_lark(rng):
    def terminal():
        atoms = [*"aabbc", "[ab]", "[^a]", " ", "#"]
        while re.match(text := random_pattern(rng, 2, atoms, ["("], ["", "?"]), ""):
            pass
        return f"/{text}/{rng.choice(['', '', 'i'])}"

    def item(depth):
        roll = rng.random()
        if depth == 0 or roll < 0.6:
            leaves = ['"a"', '"b"', '"ab"i', '" "', '"a".."c"', "A", "B", "x", "_y", "INT"]
            return rng.choice([*leaves, 'list{A, "c"}', "list{x, B}"])
        return rng.choice(["({})", "[{}]", "({})?", "({})*", "({})+", "({})~1..2"]).format(
            choices(depth - 1)
        )

    def choices(depth):
        rows = (range(rng.randint(1, 2)) for _ in range(rng.randint(1, 2)))
        return " | ".join(" ".join(item(depth) for _ in row) for row in rows)

    ignored = ['" "', "WS", "/#[^c]*/", "/ +b?/", "B", '"ab"', "/a(bb)*/"]
    lines = [f"{name}: {choices(1)}" for name in ("start", "?x", "_y")]
    lines += [f"A: {terminal()}", f'B: {terminal()} | "c" A?', "list{p, q}: p (q p)*"]
    lines += [f"%ignore {each}" for each in rng.sample(ignored, rng.randint(0, 2))]
    return "\n".join([*lines, "%import common (INT, WS)"])


def lark_accepts(peer, text):
    try:
        peer.parse(text)
    except lark.UnexpectedInput:
        return False
    except RuntimeError as error:  # Lark 1.3 has parsed it, but cannot build the forest
        assert "multiple start symbol items" in str(error)
    return True


def check_lark(seed):
    rng = random.Random(seed)
    while True:
        try:
            text = random_lark(rng)
            peer = lark.Lark(text, lexer="dynamic_complete", ambiguity="forest")
            break
        except lark.GrammarError:  # options that collide
            continue
    parser = loads(text, "lark")
    texts = sentences(parser, rng, "aabbc  #1A", 9)
    for each in texts:
        assert parser.accepts(each) == lark_accepts(peer, each), (seed, text, each)
    return len(texts)


def random_fcfg(rng):
    def category(name, is_lexical=False):
        atoms = ["p", "q"] if is_lexical else ["p", "q", "?u", "?u", "?v"]
        features = [f"{f}={rng.choice(atoms)}" for f in "FG" if rng.random() < 0.5]
        features += rng.choice([[], [], ["+H"], ["-H"], [f"I=[F={rng.choice(atoms)}]"], ["I=?w"]])
        slash = "" if is_lexical else rng.choice(["", "", "", "", "/?x", "/C"])
        return f"{name}[{', '.join(features)}]{slash}"

    lines = ["% start S", "C/C ->"]
    for name in "SSSAAB":
        below = {"S": "ABC", "A": "BC", "B": "C"}[name]
        row = [category(rng.choice(below)) for _ in range(rng.randint(1, 2))]
        lines.append(f"{category(name)} -> {' '.join(row)}")
    lines.append(f"{category('S')} -> {category('S')} 'c'")
    lines += [f"{category(name, True)} -> '{rng.choice('ab')}'" for name in "AABBCCC"]
    return "\n".join([*lines, "Unused -> 'a' 'b' 'c'"])


def nltk_trees(peer, words):
    """NLTK gives a tree twice if two rules that differ only on their right sides both build it."""
    return {str(tree) for tree in peer.parse(words)}


def check_fcfg(seed):
    text = random_fcfg(random.Random(seed))
    peer = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(text))
    parser, rows = loads(text, "fcfg"), (itertools.product("abc", repeat=n) for n in (1, 2, 3))
    rows = [list(row) for row in itertools.chain(*rows) if row[0] != "c"]
    for words in rows:
        assert parser.count(words) == len(nltk_trees(peer, words)), (seed, text, words)
    return len(rows)


def check_exclusion(seed):
    """Against counting by hand, on a rule that holds itself, which every level must respect."""
    rng = random.Random(seed)

    def row():
        return tuple(rng.choices(["a", "b", "S", "A"], [3, 3, 1, 2], k=rng.randint(2, 3)))

    rules = {name: {row(), row(), (rng.choice("ab"),)} for name in "SA"}
    rules["S"].add(("A",))
    pattern = random_pattern(rng, 2, ["a", "b", "[ab]"], ["("], [""])
    gbnf = re.sub(r"\[ab\]|[ab]", lambda m: m[0] if m[0][1:] else f'"{m[0]}"', pattern)
    lines = [
        f"{name} ::= " + " | ".join(" ".join(f'"{s}"' if s in "ab" else s for s in r) for r in rows)
        for name, rows in zip(rules, map(sorted, rules.values()), strict=True)
    ]
    text = "\n".join([*lines, f"B ::= {gbnf.replace('?:', '')}"])

    @functools.cache
    def count(symbols, part):
        if len(symbols) > 1:
            cuts = range(1, len(part))
            return sum(count(symbols[:1], part[:n]) * count(symbols[1:], part[n:]) for n in cuts)
        (name,) = symbols
        if name in "ab" or (name == "A" and re.fullmatch(pattern, part)):
            return int(name == part)
        return sum(count(each, part) for each in rules[name])

    parser = loads(text, "gbnf", start="S", exclude="A=B")
    texts = ["".join(row) for n in range(1, 7) for row in itertools.product("ab", repeat=n)]
    for each in texts:
        assert parser.count(each) == count(("S",), each), (seed, text, each)
    return len(texts)
