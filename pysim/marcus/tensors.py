"""Float networks as other tools save them: safetensors or `.npz`, laid out as by PyTorch."""

from __future__ import annotations

import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from pysim.errors import Location, ParsegateError
from pysim.marcus.network import MAX_LAYERS, MAX_WIDTH
from pysim.modelfile import MAX_BYTES
from pysim.text.files import PathLike

Array = NDArray[Any]
ACTIVATIONS = ("relu", "relu6", "sigmoid", "tanh")
_LARGEST = 1e6


def tensor_bytes(tensors: Mapping[str, Array]) -> bytes:
    return safetensors.numpy.save({name: np.ascontiguousarray(t) for name, t in tensors.items()})


def linear_tensors(layers: Sequence[Array], prefix: str = "") -> dict[str, Array]:
    tensors = {}
    for index, layer in enumerate(layers):
        tensors[f"{prefix}layers.{index}.weight"] = layer[:-1].T.astype(np.float32)
        tensors[f"{prefix}layers.{index}.bias"] = layer[-1].astype(np.float32)
    return tensors


def read_tensors(path: PathLike) -> dict[str, Array]:
    import zipfile  # slow to import, and every command reads ACTIVATIONS

    place = Location(str(path))
    try:
        _check_size(Path(path).stat().st_size, place)
        if zipfile.is_zipfile(path):
            with np.load(path, allow_pickle=False) as archive:
                _check_size(sum(entry.file_size for entry in archive.zip.infolist()), place)
                tensors = dict(archive)
        else:
            tensors = safetensors.numpy.load_file(path)
    except OSError as error:
        raise ParsegateError(error.strerror or str(error), place) from None
    except (
        safetensors.SafetensorError,
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        TypeError,
    ) as error:
        raise ParsegateError(f"not safetensors or .npz of plain floats ({error})", place) from None
    for name, tensor in tensors.items():
        floats = isinstance(tensor, np.ndarray) and tensor.dtype.kind == "f"
        if not floats or not (np.abs(tensor, dtype=np.float64) < _LARGEST).all():
            cause = f"{name!r} is no tensor of floats below {_LARGEST:,.0f}"
            raise ParsegateError(f"{cause}; save only the weights, as safetensors or .npz", place)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def _check_size(size: int, place: Location) -> None:
    if size > MAX_BYTES:
        raise ParsegateError(f"larger than the limit of {MAX_BYTES:,} bytes", place)


def linear_layers(tensors: Mapping[str, Array], inputs: int, outputs: int) -> list[Array]:
    """Each `NAME.weight` with its `NAME.bias` as a last row, in the order of the names' numbers."""
    names = [name.removesuffix(".weight") for name in tensors if name.endswith(".weight")]
    names.sort(key=lambda name: (list(map(float, re.findall(r"\d+", name))) or [np.inf], name))
    if others := set(tensors) - {f"{n}.{part}" for n in names for part in ("weight", "bias")}:
        raise ParsegateError(f"{min(others)!r} is not the NAME.weight or NAME.bias of a layer")
    if not 1 < len(names) <= MAX_LAYERS:
        raise ParsegateError(f"a network has from 2 to {MAX_LAYERS} layers, not {len(names)}")
    layers = []
    for name in names:
        weight = np.atleast_1d(tensors[f"{name}.weight"])
        units = outputs if name == names[-1] else min(max(len(weight), 1), MAX_WIDTH)
        bias = tensors.get(f"{name}.bias", np.zeros(units, np.float32))
        if (weight.shape, bias.shape) != ((units, inputs), (units,)):
            found = f"{name!r} has a weight of shape {weight.shape} and a bias of {bias.shape}"
            raise ParsegateError(f"{found}, but needs {(units, inputs)} and {(units,)}")
        layers.append(np.vstack([weight.T, bias]))
        inputs = units
    return layers


def forward(layers: Sequence[Array], activation: str, inputs: Array) -> list[Array]:
    """Each hidden layer's levels, then the scores, as the other tool computes them."""
    results = []
    for layer in layers[:-1]:
        sums = inputs @ layer[:-1] + layer[-1]
        if activation.startswith("relu"):
            inputs = sums.clip(0, 6 if activation == "relu6" else None)
        else:
            inputs = np.tanh(sums) if activation == "tanh" else 0.5 + 0.5 * np.tanh(sums / 2)
        results.append(inputs)
    return [*results, inputs @ layers[-1][:-1] + layers[-1][-1]]


def rescaled(layers: Sequence[Array], peaks: Sequence[float], ceiling: float) -> list[Array]:
    """The same function of rectified units, in which each layer's peak level is `ceiling`."""
    layers = [layer.copy() for layer in layers]
    for index, peak in enumerate(peaks):
        layers[index] *= ceiling / (peak or ceiling)
        layers[index + 1][:-1] /= ceiling / (peak or ceiling)
    return layers
