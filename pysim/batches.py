"""Taking a stream a batch at a time, without losing what came before bad input."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from pysim.errors import ParsegateError

_Item = TypeVar("_Item")


def batched(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    """Lists of up to `size` items. Those before a bad one are given before its error is raised."""
    batch: list[_Item] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) >= size:
                yield batch
                batch = []
    except ParsegateError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
