"""Seeded inputs for the software benchmarks."""

from __future__ import annotations

import json
import random
from pathlib import Path

ARITHMETIC = "E -> E '+' E | E '*' E | '(' E ')' | 'n'"
PALINDROMES = "S -> 'a' S 'a' | 'b' S 'b' | 'c' S 'c' | 'a' | 'b' | 'c'"


def atis_cases(corpus: Path) -> list[tuple[str, int]]:
    """Each ATIS test sentence and its published number of parses."""
    lines = (corpus / "atis/atis_sentences.txt").read_text("latin-1").splitlines()
    rows = [line.split(" : ") for line in lines if line[:1].isdigit()]
    return [(sentence, int(count)) for count, sentence in rows]


def selman_hirst(rng: random.Random, length: int = 15) -> list[str]:
    def noun_phrase() -> list[str]:
        return ["det"] * rng.randint(0, 1) + ["adj"] * rng.choice([0, 0, 1, 2]) + ["noun"]

    while True:
        words = [*noun_phrase(), "verb", *noun_phrase()]
        while len(words) < length:
            words += ["prep", *noun_phrase()]
        if len(words) == length:
            return words


def arithmetic(rng: random.Random, length: int) -> list[str]:
    if length == 1:
        return ["n"]
    if rng.random() < 0.25:
        return ["(", *arithmetic(rng, length - 2), ")"]
    left = rng.randrange(1, length - 1, 2)
    return [*arithmetic(rng, left), rng.choice("+*"), *arithmetic(rng, length - 1 - left)]


def palindrome(rng: random.Random, length: int) -> list[str]:
    half = rng.choices("abc", k=length // 2)
    return [*half, rng.choice("abc"), *reversed(half)]


def with_mistakes(rng: random.Random, sentences: list[list[str]]) -> list[str]:
    """The sentences as text, with one word changed in one in ten, so that some are rejected."""
    for words in sentences[::10]:
        words[rng.randrange(len(words))] = rng.choice(words)
    return [" ".join(words) for words in sentences]


def json_text(size: int) -> str:
    """A JSON object of at least `size` bytes, of nested records."""
    rng = random.Random(size)

    def value(depth: int) -> object:
        kind = rng.randrange(6 if depth else 4)
        if kind == 4:
            return [value(depth - 1) for _ in range(rng.randrange(5))]
        if kind == 5:
            return {f"key{i}": value(depth - 1) for i in range(rng.randrange(5))}
        return [rng.randrange(10**6), round(rng.random(), 4), "some text", None][kind]

    records, total = [], 0
    while total < size:
        records.append(value(4))
        total += len(json.dumps(records[-1])) + 2
    return json.dumps({"records": records})


def foreign_json(size: int) -> str:
    """A JSON array of about `size` bytes: long strings in four scripts, with emoji."""
    rng = random.Random(size)
    scripts = [(0x3041, 0x3096), (0x4E00, 0x9FA5), (0x430, 0x44F), (0x627, 0x64A)]

    def text() -> str:
        letters = rng.choice(scripts)
        words = [
            "".join(chr(rng.randint(*letters)) for _ in range(rng.randint(2, 9))) for _ in range(60)
        ]
        return "".join(
            word + rng.choice([" "] * 12 + [", ", ". ", " 😀", " 2024 "]) for word in words
        )

    records = [{"id": number, "text": text()} for number in range(size // 950)]
    return json.dumps(records, ensure_ascii=False)


def uris(count: int) -> list[str]:
    """Distinct URIs of every form that RFC 3986 has. One in twenty is spoilt by a space."""
    rng = random.Random(count)

    def word() -> str:
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz-_0", k=rng.randint(2, 9)))

    def sometimes(chance: float, text: str) -> str:
        return text if rng.random() < chance else ""

    def uri(number: int) -> str:
        ipv4 = ".".join(str(rng.randrange(256)) for _ in range(4))
        ipv6 = f"[2001:db8::{rng.randrange(65536):x}]"
        name = f"{sometimes(0.5, 'www.')}{word()}.{rng.choice(['com', 'org', 'co.uk'])}"
        host = rng.choices([name, ipv4, ipv6], [18, 1, 1])[0]
        authority = sometimes(0.05, f"{word()}@") + host + sometimes(0.1, ":8080")
        path = "".join(f"/{word()}{sometimes(0.05, '%20')}" for _ in range(rng.randrange(4)))
        rest = sometimes(0.5, f"?{word()}={word()}") + sometimes(0.1, f"#{word()}")
        text = f"{rng.choice(['http', 'https', 'https', 'ftp'])}://{authority}{path}/{number}{rest}"
        at = rng.randrange(len(text))
        return text[:at] + sometimes(0.05, " ") + text[at:]

    return list(map(uri, range(count)))
