"""Many sentences to a status each, in parts that fit the cache, on several cores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pysim.engine.table.kernels import Bytes, Offsets
from pysim.engine.table.machine import TableMachine, find_ends
from pysim.engine.threads import in_threads
from pysim.grammar.sentences import text_bytes

PART_BYTES = 1 << 20
_USUAL_LINE = 32


def judge_texts(
    machine: TableMachine, texts: Sequence[Any], size: int, max_len: int, threads: int
) -> tuple[bytes, Offsets]:
    """The statuses and fields of sentences of about `size` bytes in all.

    Raises TypeError unless all are text, or all bytes.
    """
    count = max(1, PART_BYTES * len(texts) // max(1, size))

    def judge(first: int) -> tuple[bytes, Offsets]:
        part = texts[first : first + count]
        if len(part) == 1 and type(part[0]) is bytes:  # a document, which is not worth copying
            whole = np.frombuffer(part[0], np.uint8)
            return _judged(machine, whole, np.array([len(whole)], np.int64), None, max_len, first)
        part = part if isinstance(part, list) else list(part)
        part.append("" if isinstance(part[0], str) else b"")
        joined = text_bytes("\0".join(part)) if isinstance(part[0], str) else b"\0".join(part)
        data = np.frombuffer(joined, np.uint8)
        ends = find_ends(data, 0, len(part) - 1)
        if len(ends) < len(part):
            return _judged(machine, data, ends, 0, max_len, first)
        # Some hold the separator themselves.
        sizes = map(len, map(text_bytes, part) if isinstance(part[0], str) else part)
        ends = np.cumsum(np.fromiter(sizes, np.int64, len(part) - 1) + 1) - 1
        return _judged(machine, data, ends, None, max_len, first)

    statuses, fields = zip(*in_threads(judge, range(0, len(texts), count), threads), strict=True)
    return b"".join(statuses), np.concatenate(fields) if fields[1:] else fields[0]


def judge_lines(machine: TableMachine, data: bytes, max_len: int, threads: int) -> bytes:
    """For lines that end with LF or CRLF. The last need not."""
    cuts = [0]
    while cuts[-1] < len(data):
        cuts.append(data.find(b"\n", cuts[-1] + PART_BYTES) + 1 or len(data))

    def judge(index: int) -> bytes:
        start, end = cuts[index : index + 2]
        part = np.frombuffer(data, np.uint8, end - start, start)
        if data[end - 1] != 0x0A or data.find(b"\r", start, end) >= 0:
            lines = data[start:end].replace(b"\r\n", b"\n").removesuffix(b"\n")
            part = np.frombuffer(lines + b"\n", np.uint8)
        ends = find_ends(part, 0x0A, len(part) // _USUAL_LINE)
        return _judged(machine, part, ends, 0x0A, max_len, 0)[0]

    return b"".join(in_threads(judge, range(len(cuts) - 1), threads))


def _judged(
    machine: TableMachine,
    data: Bytes,
    ends: Offsets,
    separator: int | None,
    max_len: int,
    first: int,
) -> tuple[bytes, Offsets]:
    statuses, fields = machine.judge(data, ends, separator, max_len)
    if first:
        fields[:, 0] += first
    return statuses.tobytes(), fields
