"""Sharing a batch among cores. The kernels release the GIL."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

Part = TypeVar("Part")
T = TypeVar("T")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(job: Callable[[Part], T], parts: Sequence[Part], threads: int) -> Iterator[T]:
    """`job` of each part, in order. The caller is one of the `threads`; 0 is one for each core.

    Results come as they are ready, so the other threads work on while the caller takes them.
    """
    threads = min(threads or available_cores(), len(parts))
    if threads < 2:
        yield from map(job, parts)
        return
    waiting, given = enumerate(parts), 0
    done: dict[int, T] = {}

    def work() -> Generator[None]:
        try:
            for index, part in waiting:
                done[index] = job(part)
                yield
        finally:
            deque(waiting, maxlen=0)  # after an error or Ctrl-C, the others begin nothing more

    with ThreadPoolExecutor(threads - 1) as pool, closing(work()) as own_work:
        others = [pool.submit(deque, work(), 0) for _ in range(threads - 1)]
        for _ in own_work:
            while given in done:
                yield done.pop(given)
                given += 1
        for other in others:
            other.result()
    yield from map(done.pop, range(given, len(parts)))
