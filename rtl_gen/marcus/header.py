"""A model as one C99 header that parses a sentence. This writes the tables; `c/` has the code."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from string import Template

import numpy as np

from pysim.errors import ParsegateError
from pysim.marcus.dependency import spelling, tagging, transitions
from pysim.marcus.dependency.classifier import Classifier
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.result import tag_names
from pysim.marcus.dependency.vocabulary import RESERVED
from pysim.marcus.models import Model
from pysim.marcus.network import Perceptron
from pysim.marcus.paper.lexicon import Code, word_key
from pysim.marcus.paper.machine import ROOT_TRAITS
from pysim.marcus.paper.model import FLOOR, OUTPUT_SCALE, PaperModel
from rtl_gen.bundle.escape import c_string, in_comment

_CHARACTERS = [*range(1, 0xD800), *range(0xE000, 0x20000)]
"""No later character has a case or is punctuation."""


def c_header(model: Model, name: str) -> str:
    """`NAME_parse` gives exactly the golden model's parse, and `NAME_infer` its scores."""
    upper, rules = name.upper(), isinstance(model, PaperModel)
    credit = "" if isinstance(model, PaperModel) else in_comment(model.credit)
    parts = [
        f"/* A parser in integers, written by Parsegate. See {name}_parse, at the end. {credit} */",
        f"#ifndef {upper}_WEIGHTS_H\n#define {upper}_WEIGHTS_H",
        "#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>",
        _code("types", name),
        *_network(model.network, name),
        *(_rules(model, name) if isinstance(model, PaperModel) else _treebank(model, name)),
        _code("words", name),
        _code("rules" if rules else "dependency", name),
    ]
    return "\n\n".join([*parts, "#endif\n"])


def _code(file: str, name: str) -> str:
    text = (Path(__file__).parent / "c" / f"{file}.h").read_text(encoding="utf-8")
    return Template(text).substitute(name=name, NAME=name.upper()).strip()


def _network(network: Perceptron, name: str) -> list[str]:
    return [
        _defines(name, INPUTS=network.sizes[0], OUTPUTS=network.sizes[-1]),
        "/* A layer has a row for each input, then one for the bias. */",
        *(_matrix(f"{name}_layer{n}", layer) for n, layer in enumerate(network.layers)),
        _inference(network, name),
    ]


def _rules(model: PaperModel, name: str) -> list[str]:
    grammar, sight, lexicon = model.grammar, model.sight, model.lexicon
    readings = {**lexicon.rare, **lexicon.common}
    words = {word: Code.of(each) for word, each in readings.items()}
    codes = [lexicon.default_code, *dict.fromkeys(words.values())]
    actions = [(int(a.op), a.name, *map(_bits, sight.operands(a))) for a in grammar.actions]
    firsts = accumulate((len(rule.actions) for rule in grammar.rules), initial=0)
    return [
        "/* An input is 2 if its trait, packet or feature is on, 1 if it may be, and 0 if not.\n"
        "   No rule fires if the best score is below FLOOR.\n"
        "   An output's activation is tanh(score / (2.0 * SCALE)). */",
        _defines(
            name,
            FLOOR=f"({FLOOR})",
            SCALE=OUTPUT_SCALE,
            SEES_PACKETS=int(model.traits is None),
            STACK_INPUTS=len(sight.stack_names),
            ROOT_SEEN=_bits(sight.stack_bits(grammar.start_packets, ROOT_TRAITS)),
        ),
        _strings(f"{name}_input_names", sight.input_names),
        _strings(f"{name}_output_names", [rule.name for rule in grammar.rules]),
        _strings(f"{name}_names", grammar.names),
        _table("uint8_t", f"{name}_buffer_inputs[][2]", [*grammar.inputs, (0, 0)]),
        _table(f"{name}_action", f"{name}_actions[]", actions),
        _table("int", f"{name}_first_actions[]", firsts),
        _table(f"{name}_code", f"{name}_codes[]", [tuple(map(_bits, code)) for code in codes]),
        *_word_lists(name, word_key, words={w: codes.index(code, 1) for w, code in words.items()}),
    ]


def _treebank(model: DependencyModel, name: str) -> list[str]:
    vocabulary, parser = model.vocabulary, model.parser
    layout = (
        "The inputs are the features' embeddings, one after another."
        if parser.embeddings
        else f"Each value of a feature has an input: {parser.network.bias_input} if so, else 0."
    )
    lists = {"words": vocabulary.word_numbers}
    parts = [
        f"/* {layout}\n   Each feature is named with the number of its values. */",
        _strings(f"{name}_features", [f"{p}.{field} {n}" for p, field, n in parser.features]),
        _strings(f"{name}_output_names", ["shift", *vocabulary.labels[1:]]),
        "/* Outputs 1 to LEFT_MOVES are left moves, and the later ones are right moves. */",
        _defines(
            name,
            LEFT_MOVES=vocabulary.left_moves,
            ROOT_LABEL=c_string(vocabulary.labels[0]),
            TAGS=vocabulary.size("tag"),
            HAS_TAGGER=int(model.tagger is not None),
            FIRST_GUESS=vocabulary.first_guess,
            SKIPS_PUNCTUATION=int(model.skips_punctuation),
        ),
        "/* UPOS, XPOS and FEATS. The last is for punctuation that the parser skips. */",
        _table(
            "char *const",
            f"{name}_tags[][3]",
            [tuple(map(c_string, tag)) for tag in [*tag_names(model), ("PUNCT", "_", "_")]],
        ),
        *_features(parser, transitions.feature_array(parser.features), name),
    ]
    if tagger := model.tagger:
        parts += _network(tagger.network, f"{name}_tagger")
        parts += _features(tagger, tagging.feature_array(tagger.features), name, "_tagger")
        lists["suffixes"] = {text: n for n, text in enumerate(vocabulary.suffixes, RESERVED)}
        lists["prefixes"] = {text: n for n, text in enumerate(vocabulary.prefixes, RESERVED)}
    if model.skips_punctuation:
        marks = "".join(filter(spelling.is_punctuation, map(chr, _CHARACTERS)))
        parts.append(f"static const char {name}_punctuation[] = {c_string(marks)};")
    return [*parts, *_word_lists(name, vocabulary.normal_form, **lists)]


def _features(classifier: Classifier, rows: np.ndarray, name: str, infix: str = "") -> list[str]:
    prefix, tables = name + infix, classifier.embeddings
    entries = [
        (*row, tables[f.table].shape[1], f"(const int8_t *){prefix}_{f.table}_embeddings")
        if tables
        else (*row, classifier.network.bias_input, "NULL")
        for f, row in zip(classifier.features, rows.tolist(), strict=True)
    ]
    return [
        *(_matrix(f"{prefix}_{kind}_embeddings", table) for kind, table in tables.items()),
        _table(f"{name}_feature", f"{prefix}_feature_table[]", entries),
    ]


def _word_lists(name: str, normal: Callable[[str], str], **lists: Mapping[str, int]) -> list[str]:
    """Sorted lists, and how to normalise each character that could then match one of theirs."""
    texts = [text for entries in lists.values() for text in entries]
    alphabet = set("".join(texts))
    changes = {c: n for c in map(chr, _CHARACTERS) if (n := normal(c)) != c and alphabet & set(n)}
    parts = [
        _defines(name, LONGEST=max([64, *(len(text.encode()) for text in texts)])),
        _strings(f"{name}_replacements", [*changes.values(), ""]),
    ]
    for kind, entries in {"replaced": {c: n for n, c in enumerate(changes)}, **lists}.items():
        # C has no empty arrays, and no word is empty.
        rows = [(c_string(text), n) for text, n in sorted(entries.items()) or [("", 0)]]
        parts.append(_table(f"{name}_entry", f"{name}_{kind}[]", rows))
    return parts


def _bits(bits: int) -> str:
    if bits >> 64:
        raise ParsegateError("the C export takes at most 64 traits")
    return f"UINT64_C({bits:#x})"


def _defines(name: str, **values: object) -> str:
    return "\n".join(f"#define {name.upper()}_{key} {value}" for key, value in values.items())


def _table(kind: str, declarator: str, rows: Iterable[Sequence[object] | int | str]) -> str:
    texts = (
        row if isinstance(row, int | str) else f"{{{', '.join(map(str, row))}}}" for row in rows
    )
    body = "".join(f"    {text},\n" for text in texts)
    return f"static const {kind} {declarator} = {{\n{body}}};"


def _strings(name: str, texts: Iterable[str]) -> str:
    return _table("char *const", f"{name}[]", map(c_string, texts))


def _matrix(name: str, rows: np.ndarray) -> str:
    lines = (
        textwrap.fill(
            f"{{{str(row)[1:-1]}}},", 100, initial_indent=" " * 4, subsequent_indent=" " * 5
        )
        for row in rows.tolist()
    )
    body = "\n".join(lines)
    return f"static const int8_t {name}[{len(rows)}][{rows.shape[1]}] = {{\n{body}\n}};"


def _inference(network: Perceptron, name: str) -> str:
    sizes, upper, top = network.sizes, name.upper(), network.activations.high
    lines = [
        "/* Fills `scores` and returns the index of the largest; the first wins a tie. */",
        f"static inline int {name}_infer(const int8_t inputs[{upper}_INPUTS],",
        f"    int32_t scores[{upper}_OUTPUTS])",
        "{",
        *(f"    int32_t hidden{n}[{width}];" for n, width in enumerate(sizes[1:-1])),
        "    int32_t i, j;",
        "    int best = 0;",
    ]
    values = ["inputs", *(f"hidden{n}" for n in range(len(network.shifts))), "scores"]
    for n, (source, sums) in enumerate(pairwise(values)):
        units = f"for (j = 0; j < {sizes[n + 1]}; j++)"
        bias = f"(int32_t){network.bias_input} * {name}_layer{n}[{sizes[n]}][j]"
        lines += [
            f"    {units} {sums}[j] = {bias};",
            f"    for (i = 0; i < {sizes[n]}; i++)",
            f"        if ({source}[i])",
            f"            {units} {sums}[j] += (int32_t){source}[i] * {name}_layer{n}[i][j];",
        ]
        if n < len(network.shifts):
            rounded = f"({sums}[j] + {1 << network.shifts[n] >> 1}) >> {network.shifts[n]}"
            lines += [
                f"    {units} {{",
                f"        int32_t level = {sums}[j] < 0 ? 0 : {rounded};",
                f"        {sums}[j] = level > {top} ? {top} : level;",
                "    }",
            ]
    lines += [
        f"    for (j = 1; j < {upper}_OUTPUTS; j++)",
        "        if (scores[j] > scores[best]) best = (int)j;",
        "    return best;",
        "}",
    ]
    return "\n".join(lines)
