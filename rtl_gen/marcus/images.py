"""A model's integer weights as `$readmemh` images."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pysim.fixed import pack
from pysim.marcus.models import Model
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.wire import lane_shares, memory_image
from rtl_gen.bundle.escape import in_comment


def memory_images(model: Model, lanes: int | None) -> dict[str, str]:
    """The text of `weights.mem`, which is a core's weight memory, and of any embedding tables."""
    networks, credit = model.networks, "" if isinstance(model, PaperModel) else model.credit
    lanes = lanes or max(model.network.sizes[1:])
    bits = model.network.weight_bits
    notes = [f"Each row has {lanes} weights of {bits} bits in two's complement, the first lowest."]
    start = 0
    for network, share in zip(networks, lane_shares(networks, lanes), strict=True):
        notes += [f"The tagger uses the first {share} weights of these rows:"] if start else []
        for layer, first in network.passes(share):
            end = start + len(network.layers[layer])
            notes.append(
                f"Rows {start} to {end - 1}: layer {layer}, units from {first}; "
                "a row for each input, then the bias."
            )
            start = end
    images = {"weights.mem": _image([credit, *notes], memory_image(networks, lanes), bits)}
    if not isinstance(model, PaperModel):
        for prefix, classifier in zip(("", "tagger_"), model.classifiers.values(), strict=False):
            for name, table in classifier.embeddings.items():
                note = f"Each {name}'s embedding: {table.shape[1]} signed bytes, the first lowest."
                images[f"{prefix}{name}_embeddings.mem"] = _image([credit, note], table, 8)
    return images


def _image(notes: Iterable[str], rows: np.ndarray, bits: int) -> str:
    digits = -(-rows.shape[1] * bits // 4)
    lines = [f"// {in_comment(note)}" for note in notes if note]
    return "\n".join([*lines, *(f"{pack(row, bits):0{digits}x}" for row in rows)]) + "\n"
