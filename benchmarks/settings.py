"""A made-up language of nested settings, and grammars of any size in each notation."""

from __future__ import annotations

import random
import string
from pathlib import Path

GRAMMAR = """\
settings = 1*(entry [LF])
entry    = key ("=" value ";" / "{" *entry "}")
key      = %x61-7A *(%x61-7A / DIGIT / "_")
value    = number / quoted / "on" / "off" / "(" value *("," value) ")"
number   = ["-"] 1*DIGIT ["ms" / "kb"]
quoted   = "'" *(%x20-26 / %x28-7E) "'"
"""


def _word(rng: random.Random, least: int, most: int) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(least, most)))


def entries(count: int, length: range = range(20, 100)) -> list[str]:
    """Sentences of `GRAMMAR`, such as `net{port=80;tags=('a',on);}`."""
    rng = random.Random(0)

    def value(depth: int) -> str:
        if depth and rng.random() < 0.25:
            return f"({','.join(value(depth - 1) for _ in range(rng.randint(1, 3)))})"
        number = f"{rng.randint(-9, 999)}{rng.choice(['', 'ms', 'kb'])}"
        return rng.choice([number, f"'{_word(rng, 0, 8)}'", "on", "off"])

    def entry(depth: int) -> str:
        key = _word(rng, 1, 6)
        if depth and rng.random() < 0.5:
            return f"{key}{{{''.join(entry(depth - 1) for _ in range(rng.randint(0, 3)))}}}"
        return f"{key}={value(2)};"

    found: list[str] = []
    while len(found) < count:
        if len(text := entry(3)) in length:
            found.append(text)
    return found


def with_typos(texts: list[str]) -> list[str]:
    """Each with one character replaced by one that only a quoted value may hold."""
    rng = random.Random(0)
    places = [rng.randrange(len(text)) for text in texts]
    return [f"{text[:at]}?{text[at + 1 :]}" for text, at in zip(texts, places, strict=True)]


def keys(count: int) -> list[str]:
    rng = random.Random(0)
    return [_word(rng, 5, 10) for _ in range(count)]


def write_grammars(scratch: Path, count: int) -> Path:
    """A folder with `settings.abnf`, and with `keys.*`, which name `count` keys."""
    names = keys(count)
    quoted = [f'"{key}"' for key in names]
    files = {
        "settings.abnf": GRAMMAR,
        "keys.abnf": f"known = {' / '.join(quoted)}\n",
        "keys.regex": rf"(?:(?:{'|'.join(names)})=(?:-?\d{{1,6}}|on|off|'[^']*');)+",
        "keys.lark": (
            'start: entry+\nentry: key "=" value ";" | NAME "{" entry* "}"\n'
            f'key: {" | ".join(quoted)}\nvalue: INT | "on" | "off"\nNAME: /[A-Z]+/\n'
            "%import common.INT\n%import common.WS\n%ignore WS\n"
        ),
        "keys.fcfg": (
            "% start S\nS -> NP[NUM=?n] V[NUM=?n] 'on'\n"
            "NP[NUM=?n] -> N[NUM=?n] | N[NUM=?n] 'of' NP\n"
            "V[NUM=sg] -> 'is'\nV[NUM=pl] -> 'are'\n"
            + "".join(f"N[NUM=sg] -> '{key}'\nN[NUM=pl] -> '{key}s'\n" for key in names)
        ),
    }
    folder = scratch / f"keys{count}"
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
