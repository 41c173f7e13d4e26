"""Stage 5: which candidates become nodes, and how hard each is driven."""

from __future__ import annotations

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.candidates import Candidates
from pysim.mdn.facts import over_gaps
from pysim.mdn.network import Flags, Numbers

# A node's drive is GAIN * (its share of its modifier's preference - FLOOR): an unlikely one fades.
GAIN = 500
FLOOR = 0.05
MIN_SHARE = 0.02  # below which a candidate cannot win against its rivals, and needs no node


def run_starts(*keys: Numbers) -> Integers:
    """Where each run of equal keys starts."""
    changes = np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0)
    return np.flatnonzero(changes)


def over_runs(reduce: np.ufunc, values: Numbers, starts: Integers) -> Numbers:
    """For each value, the reduction of the run that it is in."""
    return reduce.reduceat(values, starts).repeat(np.diff(starts, append=len(values)))


def best_of_runs(scores: Numbers, runs: Integers) -> Integers:
    """The place of the first highest score in each run."""
    best = scores == over_runs(np.maximum, scores, runs)
    return np.minimum.reduceat(np.where(best, np.arange(len(scores)), len(scores)), runs)


class Selection:
    """The `allowed` candidates with their shares. `rows` are theirs among all the candidates."""

    def __init__(self, candidates: Candidates, scores: Numbers, allowed: Flags) -> None:
        self.rows = np.flatnonzero(allowed)
        self._size = candidates.context.size
        self._start, self._end = candidates.modifier[self.rows], candidates.head[self.rows]
        self._shared = candidates.fact("shared").which[self.rows] > 0
        self._modifiers = run_starts(self._start)
        self._arcs = run_starts(self._start, self._end)
        scores = scores[self.rows]
        # A softmax over each modifier's heads, in which a head counts once, by its best frame.
        odds = np.exp(scores - over_runs(np.maximum, scores, self._modifiers))
        counted = np.zeros(len(odds))
        counted[self._arcs] = np.maximum.reduceat(odds, self._arcs)
        self._shares = odds / over_runs(np.add, counted, self._modifiers)
        self.drives = GAIN * (self._shares - FLOOR)

    def plausible(self) -> Flags:
        """The likely candidates, a topic's chained verbs, and a way out for every modifier.

        A modifier whose every node crosses another also keeps its best candidate that crosses none.
        """
        kept = self._in_every_frame((self._shares >= MIN_SHARE) | self._shared)
        kept[best_of_runs(self._shares, self._modifiers)] = True
        start, end = self._start, self._end
        farthest, earliest = np.zeros(self._size, np.int64), np.full(self._size, self._size)
        np.maximum.at(farthest, start[kept], end[kept])
        np.minimum.at(earliest, end[kept], start[kept])
        safe = over_gaps(np.maximum, farthest, start, end) <= end
        safe &= over_gaps(np.minimum, earliest, start, end) >= start
        safe |= end == start + 1
        ways_out = best_of_runs(np.where(safe, self._shares + kept, -1), self._modifiers)
        kept[ways_out] |= safe[ways_out]
        return self._in_every_frame(kept)

    def runners_up(self, kept: Flags) -> Integers:
        """The row of each modifier's best candidate that is not kept, if it has one."""
        best = best_of_runs(np.where(kept, -1, self._shares), self._modifiers)
        return self.rows[best[~kept[best]]]

    def _in_every_frame(self, kept: Flags) -> Flags:
        return over_runs(np.logical_or, kept, self._arcs)
