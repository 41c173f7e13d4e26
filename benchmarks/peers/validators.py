"""Peers for documents and URIs. Each function gives None if its peer is not installed."""

from __future__ import annotations

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).parent
GENERATORS = {
    "Ragel": (["ragel", "-G2"], "validators.rl"),
    "re2c": (["re2c", "-b"], "validators.re"),
}
Accepts = Callable[[bytes], bool]

# Lark and llguidance both read this.
JSON_LARK = r"""
start: value
?value: object | array | STRING | NUMBER | "true" | "false" | "null"
array: "[" (value ("," value)*)? "]"
object: "{" (member ("," member)*)? "}"
member: STRING ":" value
STRING: /"([^"\\\x00-\x1f]|\\(["\\\/bfnrt]|u[0-9a-fA-F]{4}))*"/
NUMBER: /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?/
%ignore /[ \t\r\n]+/
"""


@cache
def _library(generator: str) -> ctypes.CDLL | None:
    command, name = GENERATORS[generator]
    if not (shutil.which(command[0]) and shutil.which("cc")):
        return None
    text = (HERE / name).read_text().replace("    uri.defs", (HERE / "uri.defs").read_text())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text)
        subprocess.run([*command, name, "-o", "peer.c"], cwd=folder, check=True)
        build = ["cc", "-O3", "-march=native", "-shared", "-fPIC", "peer.c", "-o", "peer.so"]
        subprocess.run(build, cwd=folder, check=True)
        return ctypes.CDLL(f"{folder}/peer.so")


def generated_json(generator: str) -> Accepts | None:
    library = _library(generator)
    return library and (lambda text: bool(library.json(text, ctypes.c_size_t(len(text)))))


def generated_uris(generator: str, count: int) -> Callable[[bytes], list[bool]] | None:
    """From `count` lines to a verdict on each."""
    from pysim.engine.table import lists  # not above, or a first call would find Numba loaded

    library = _library(generator)

    def verdicts(lines: bytes) -> list[bool]:
        found = ctypes.create_string_buffer(count)
        library.uris(lines, ctypes.c_size_t(len(lines)), found)
        return lists.verdicts([found.raw])  # as quickly as Parsegate makes its own

    return library and verdicts


def orjson_json() -> Accepts | None:
    if not find_spec("orjson"):
        return None
    import orjson

    def accepts(text: bytes) -> bool:
        try:
            orjson.loads(text)
        except orjson.JSONDecodeError:
            return False
        return True

    return accepts


def llguidance_json() -> Accepts | None:
    if not find_spec("llguidance"):
        return None
    from llguidance import LLMatcher, LLTokenizer

    tokenizer = LLTokenizer("byte")
    matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_lark(JSON_LARK), log_level=0)
    # The end token is valid only after a whole sentence. It ignores no space at the very end.
    as_tokens = cache(lambda text: [*text.strip(), tokenizer.eos_token])
    return lambda text: matcher.validate_tokens(as_tokens(text)) == len(as_tokens(text))


def lark_tree() -> Callable[[bytes], object] | None:
    if not find_spec("lark"):
        return None
    import lark

    parser = lark.Lark(JSON_LARK, parser="lalr", lexer="basic")
    return lambda text: parser.parse(text.decode())
