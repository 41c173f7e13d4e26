"""Grammar files in, the one grammar form out.

Each format has a reader here, imported only when needed: `AbnfReader(source).read()` gives a tree.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike as OsPath
from pathlib import Path
from typing import TypedDict, Unpack, cast

from pysim.errors import Location, ParsegateError
from pysim.grammar.collector import collector_paused
from pysim.grammar.expressions.rules import make_rules
from pysim.grammar.expressions.tree import SyntaxTree
from pysim.grammar.model import Grammar
from pysim.grammar.source import MAX_FILE_BYTES, GrammarSource, read_source
from pysim.text.files import PathLike

FORMATS = ("cfg", "pcfg", "fcfg", "abnf", "gbnf", "jsgf", "lark", "regex")
_ALIASES = {"gram": "jsgf"}
_NOT_READ = (
    f"this looks like {{}} notation, which Parsegate does not read; it reads {', '.join(FORMATS)}"
)


class GrammarOptions(TypedDict, total=False):
    start: str | Sequence[str] | None
    """The start rule, or several, of which a sentence may match any."""
    raw_bytes: bool | None
    """An ABNF value is a byte, or a character; by default a byte, unless one is above %xFF."""
    with_files: PathLike | Sequence[PathLike]
    """Further grammar files, each with its own names."""
    exclude: str | Sequence[str] | Mapping[str, str]
    """`"A=B"` or `{"A": "B"}`: rule A no longer matches what rule B matches."""


def read_grammar(
    path: PathLike, *, format: str | None = None, **options: Unpack[GrammarOptions]
) -> Grammar:
    """Read a grammar file. Its suffix gives the format, unless `format` does."""
    text = read_source(path)
    return grammar_from_text(text, format or _format_of(path, text), name=str(path), **options)


@collector_paused()
def grammar_from_text(
    text: str, format: str = "cfg", *, name: str = "<grammar>", **options: Unpack[GrammarOptions]
) -> Grammar:
    """Read a grammar from a string. Messages call it `name`."""
    if unknown := options.keys() - GrammarOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    format = _ALIASES.get(format, format)
    if format not in FORMATS:
        raise ParsegateError(f"unknown grammar format {format!r}; use {', '.join(FORMATS)}")
    sources = _sources(GrammarSource(text, name), format, _listed(options.get("with_files")))
    raw_bytes = options.get("raw_bytes")
    if raw_bytes and "abnf" not in sources.values():
        raise ParsegateError("--bytes applies only to ABNF grammars", Location(name))
    starts, exclude = _listed(options.get("start")), _pairs(options.get("exclude", ()))
    wanted = [*starts, *(rule for pair in exclude for rule in pair)]
    try:
        files = list(_read(sources, raw_bytes, wanted))
    except ParsegateError as error:
        from pysim.grammar.readers.foreign import foreign_format

        texts = (s.text for s in sources if error.location and s.name == error.location.file)
        if foreign := foreign_format(next(texts, "")):
            raise ParsegateError(_NOT_READ.format(foreign), error.location) from None
        raise
    for file in files:
        kind = sources[file.main.source]
        if file.words != files[0].words or (kind == "pcfg") != (format == "pcfg"):
            problem = f"a {kind} grammar cannot be joined to a {format} grammar"
            raise ParsegateError(problem, Location(file.main.source.name))
    return make_rules(*files, starts=starts, exclude=exclude)


def _read(
    sources: dict[GrammarSource, str], raw_bytes: bool | None, wanted: list[str]
) -> Iterator[SyntaxTree]:
    def read(source: GrammarSource, *settings: object) -> SyntaxTree:
        format = sources[source]
        module = importlib.import_module(f"{__name__}.{'cfg' if format == 'pcfg' else format}")
        reader = getattr(module, f"{format.title()}Reader")(source, *settings)
        return cast(SyntaxTree, reader.read())

    main, *others = sources
    if sources[main] == "fcfg":
        for other in others:
            if sources[other] not in ("fcfg", "cfg"):
                problem = f"a {sources[other]} grammar cannot be joined to a feature grammar"
                raise ParsegateError(problem, Location(other.name))
        yield read(main, others, wanted)
        return
    settings = {"abnf": (raw_bytes, wanted), "fcfg": ((), None)}
    for source, format in sources.items():
        yield read(source, *settings.get(format, ()))


def _sources(main: GrammarSource, format: str, paths: list[str]) -> dict[GrammarSource, str]:
    """Each file once, with its format: that of the main file, unless its suffix gives one."""
    sources, size = {main: format}, len(main.text)
    seen = {Path(main.name).resolve()} if paths else set()
    for path in paths:
        text = read_source(path)
        if Path(path).resolve() not in seen:
            seen.add(Path(path).resolve())
            if (size := size + len(text)) > MAX_FILE_BYTES:
                problem = f"the files together pass the limit of {MAX_FILE_BYTES:,} bytes"
                raise ParsegateError(problem, Location(path))
            sources[GrammarSource(text, path)] = _format_of(path, text, format)
    return sources


def _format_of(path: PathLike, text: str, default: str | None = None) -> str:
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    if (format := _ALIASES.get(suffix, suffix)) in FORMATS:
        return format
    if default is None:
        from pysim.grammar.readers.foreign import foreign_format

        problem = f"the suffix does not tell the format; give --format {'|'.join(FORMATS)}"
        if foreign := foreign_format(text, suffix):
            problem = _NOT_READ.format(foreign) + "; --format names one of those"
        raise ParsegateError(problem, Location(str(path)))
    return default


def _listed(given: PathLike | Iterable[PathLike] | None) -> list[str]:
    return list(map(str, [given] if isinstance(given, str | OsPath) else given or ()))


def _pairs(given: str | Sequence[str] | Mapping[str, str]) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return list(given.items())
    pairs = []
    for text in _listed(given):
        rule, _, without = map(str.strip, text.partition("="))
        if not (rule and without):
            raise ParsegateError(f"--exclude takes two rules, as in A=B, not {text!r}")
        pairs.append((rule, without))
    return pairs
