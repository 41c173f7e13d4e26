"""Sharing a batch among cores. The kernels release the GIL."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Part = TypeVar("Part")
T = TypeVar("T")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(job: Callable[[Part], T], parts: Sequence[Part], threads: int) -> list[T]:
    """`job` of each part, in order. The caller is one of the `threads`; 0 is one for each core."""
    threads = min(threads or available_cores(), len(parts))
    if threads < 2:
        return list(map(job, parts))
    waiting, done = enumerate(parts), {}

    def work() -> None:
        try:
            for index, part in waiting:
                done[index] = job(part)
        finally:
            deque(waiting, maxlen=0)  # after an error or Ctrl-C, the others begin nothing more

    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(work) for _ in range(threads - 1)]
        work()
        for other in others:
            other.result()
    return [done[index] for index in range(len(parts))]
