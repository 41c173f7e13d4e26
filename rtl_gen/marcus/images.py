"""A model's integer weights for other people's hardware and firmware: `$readmemh` images and C."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from pysim.fixed import pack
from pysim.marcus.models import Model
from pysim.marcus.network import Perceptron
from pysim.marcus.paper.model import FLOOR, OUTPUT_SCALE, PaperModel
from rtl_gen.bundle.escape import c_string, in_comment


def memory_images(model: Model, lanes: int | None) -> dict[str, str]:
    """The text of `weights.mem`, which is a core's weight memory, and of any embedding tables."""
    network = model.network
    lanes = lanes or max(network.sizes[1:])
    bits = network.weight_bits
    notes = [f"Each row has {lanes} weights of {bits} bits in two's complement, the first lowest."]
    start = 0
    for layer, first in network.passes(lanes):
        end = start + len(network.layers[layer])
        notes.append(
            f"Rows {start} to {end - 1}: layer {layer}, units from {first}; "
            "a row for each input, then the bias."
        )
        start = end
    images = {"weights.mem": _image([_credit(model), *notes], network.image(lanes), bits)}
    if not isinstance(model, PaperModel):
        for name, table in model.embeddings.items():
            note = f"Each {name}'s embedding: {table.shape[1]} signed bytes, the first lowest."
            images[f"{name}_embeddings.mem"] = _image([_credit(model), note], table, 8)
    return images


def _credit(model: Model) -> str:
    return "" if isinstance(model, PaperModel) else model.credit


def _image(notes: Iterable[str], rows: np.ndarray, bits: int) -> str:
    digits = -(-rows.shape[1] * bits // 4)
    lines = [f"// {in_comment(note)}" for note in notes if note]
    return "\n".join([*lines, *(f"{pack(row, bits):0{digits}x}" for row in rows)]) + "\n"


def c_header(model: Model, name: str) -> str:
    """C99 with the weights, and `NAME_infer`, which gives exactly `Perceptron.scores`."""
    network, upper = model.network, name.upper()
    parts = [
        f"/* Integer weights and inference, written by Parsegate. {in_comment(_credit(model))} */",
        f"#ifndef {upper}_WEIGHTS_H\n#define {upper}_WEIGHTS_H\n\n#include <stdint.h>",
        f"#define {upper}_INPUTS {network.sizes[0]}\n#define {upper}_OUTPUTS {network.sizes[-1]}",
    ]
    if isinstance(model, PaperModel):
        parts += [
            "/* An input is 2 if its packet or feature is on, 1 if it may be, and 0 if it is off.\n"
            "   No rule fires if the best score is below FLOOR.\n"
            "   An output's activation is tanh(score / (2.0 * SCALE)). */\n"
            f"#define {upper}_FLOOR ({FLOOR})\n#define {upper}_SCALE {OUTPUT_SCALE}",
            _strings(f"{name}_input_names", model.grammar.input_names),
            _strings(f"{name}_output_names", [rule.name for rule in model.grammar.rules]),
        ]
    else:
        layout = (
            "The inputs are the features' embeddings, one after another."
            if model.embeddings
            else f"A feature has an input for each value: {network.bias_input} for its own, else 0."
        )
        parts += [
            f"/* {layout}\n   Each feature is named with the number of its values. */",
            _strings(f"{name}_features", [f"{p}.{field} {n}" for p, field, n in model.features]),
            _strings(f"{name}_output_names", ["shift", *model.vocabulary.labels[1:]]),
            f"#define {upper}_LEFT_MOVES {model.vocabulary.left_moves} /* outputs 1 to this one */",
            *(
                _matrix(f"{name}_{kind}_embeddings", rows)
                for kind, rows in model.embeddings.items()
            ),
        ]
    parts.append("/* A layer has a row for each input, then one for the bias. */")
    parts += [_matrix(f"{name}_layer{n}", layer) for n, layer in enumerate(network.layers)]
    return "\n\n".join([*parts, _inference(network, name), "#endif\n"])


def _strings(name: str, texts: Iterable[str]) -> str:
    entries = "".join(f"    {c_string(text)},\n" for text in texts)
    return f"static const char *const {name}[] = {{\n{entries}}};"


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
