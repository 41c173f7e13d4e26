"""From a list of sentences to one buffer, and from statuses to a list of verdicts.

These steps need the GIL, so their time limits what threads can gain. Kernels that call CPython's
stable ABI take half as long as `join`, `encode` and `tolist`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numba import types

from pysim.engine.jit import kernel
from pysim.engine.table.kernels import ACCEPT, Bytes, Offsets
from pysim.grammar.sentences import terminated


def _external(name: str, arguments: int) -> Any:
    """A C function whose arguments and result are pointers or sizes."""
    return types.ExternalFunction(name, types.intp(*[types.intp] * arguments))


_item = _external("PyList_GetItem", 2)
_utf8 = _external("PyUnicode_AsUTF8AndSize", 2)
_characters = _external("PyUnicode_GetLength", 1)
_bytes = _external("PyBytes_AsString", 1)
_size = _external("PyBytes_Size", 1)
_copy = _external("memcpy", 3)
_clear_error: Any = types.ExternalFunction("PyErr_Clear", types.void())
_hold: Any = types.ExternalFunction("Py_IncRef", types.void(types.intp))
_set_item: Any = types.ExternalFunction("PyList_SetItem", types.intc(*[types.intp] * 3))
_kernel_with_gil = partial(kernel, nogil=False, _nrt=False)


def verdicts(parts: Iterable[bytes]) -> list[bool]:
    """Whether each status is ACCEPT. Repeating the commoner answer is quicker than appending."""
    accepted = np.frombuffer(b"".join(parts), np.uint8) == ACCEPT
    usual = 2 * int(np.count_nonzero(accepted)) > len(accepted)
    found = [usual] * len(accepted)
    _set_items(id(found), np.flatnonzero(accepted != usual), id(not usual))
    return found


@_kernel_with_gil
def _set_items(found: int, places: Offsets, value: int) -> None:
    for place in places:
        _hold(value)  # the list takes over this reference
        _set_item(found, place, value)


def joined(sentences: Sequence[Any], part: range, usual_size: int) -> Bytes:
    """Each with a NUL after it. Raises TypeError unless all of the part are text, or all bytes."""
    first = sentences[part.start]
    is_text = isinstance(first, str)
    if type(sentences) is list and (not is_text or first.isascii()):
        data = np.empty(2 * usual_size, np.uint8)
        scratch = np.empty(1, np.intp)
        size = _join(id(sentences), part.start, part.stop, is_text, data, scratch)
        if size >= 0:
            return data[:size]
    return np.frombuffer(terminated(sentences[part.start : part.stop], "\0"), np.uint8)


@_kernel_with_gil
def _join(
    sentences: int, first: int, past: int, is_text: bool, data: Bytes, scratch: Offsets
) -> int:
    """How many bytes it wrote, or -1 unless all are bytes, or all ASCII text, and all fit."""
    at, start, size_at = 0, np.intp(data.ctypes.data), np.intp(scratch.ctypes.data)
    for index in range(first, past):
        item = _item(sentences, index)
        source = item and (_utf8(item, size_at) if is_text else _bytes(item))
        if not source:
            _clear_error()
            return -1
        size = scratch[0] if is_text else _size(item)
        # Other text keeps its UTF-8 for as long as it lives, so the first such is the last.
        if at + size >= len(data) or (is_text and _characters(item) != size):
            return -1
        _copy(start + at, source, size + 1)  # CPython ends both kinds with a NUL
        at += size + 1
    return at
