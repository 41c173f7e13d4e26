"""Repetitions as plain rules, with exactly one derivation for each number of rounds."""

from __future__ import annotations

from pysim.grammar.expressions.builder import Builder, Run

WRITTEN_OUT = 64  # larger counts are built by doubling
_CROWDED = 20_000  # symbols; from here on small counts are doubled too, to save time and memory


def repeat(builder: Builder, run: Run, low: int, high: int | None) -> Run:
    if not run:
        return ()
    if high is None:
        loop = builder.helper([run if low else ()], then=run)
        return (*_exactly(builder, run, low - 1), loop) if low > 1 else (loop,)
    return _exactly(builder, run, low) + _up_to(builder, run, high - low)


def listed(builder: Builder, run: Run, gap: Run, low: int, high: int | None) -> Run:
    """Items with a gap between them, and perhaps one before and one after."""
    edge = repeat(builder, gap, 0, 1)
    if high == 0:
        return edge
    run = _single(builder, run)
    more = repeat(builder, gap + run, max(low - 1, 0), None if high is None else high - 1)
    return edge + repeat(builder, run + more + edge, min(low, 1), 1)


def _is_small(builder: Builder, count: int) -> bool:
    return count <= 8 or (count <= WRITTEN_OUT and len(builder.symbols) < _CROWDED)


def _single(builder: Builder, run: Run) -> Run:
    return run if len(run) == 1 else (builder.helper([run]),)


def _doubled(builder: Builder, run: Run) -> Run:
    return (builder.helper([_single(builder, run) * 2]),)


def _exactly(builder: Builder, run: Run, count: int) -> Run:
    if count <= 1:
        return run * count
    if _is_small(builder, count):
        return _single(builder, run) * count
    result: Run = ()
    while count:
        if count % 2:
            result = run + result
        run, count = _doubled(builder, run), count // 2
    return result


def _up_to(builder: Builder, run: Run, count: int) -> Run:
    if not _is_small(builder, count):
        return _up_to_by_doubling(builder, run, count)
    if count > 1:
        run = _single(builder, run)
    rest: Run = ()
    for _ in range(count):
        rest = (builder.helper([(), run + rest]),)
    return rest


def _up_to_by_doubling(builder: Builder, run: Run, count: int) -> Run:
    if count == 0:
        return ()
    if count % 2 == 0:
        return (builder.helper([(), run + _up_to_by_doubling(builder, run, count - 1)]),)
    pairs = _up_to_by_doubling(builder, _doubled(builder, run), count // 2)
    return (builder.helper([pairs, pairs + run]),)
