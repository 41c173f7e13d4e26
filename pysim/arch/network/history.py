"""A record of every unit's potential at every step, which can be written as a waveform."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from vcd import VCDWriter

from pysim.arch.network.units import Indices

_NANOSECONDS_PER_STEP = 10


class History:
    """Kept as each step's changes, since few units ever leave rest. Steps count from 1."""

    def __init__(self, size: int, steps: Iterable[NDArray[np.number]] = ()) -> None:
        self.changes: list[tuple[Indices, NDArray[np.float64]]] = []
        self.stable_after = 0
        """The last step at which anything changes."""
        self._latest = np.zeros(size)
        for potentials in steps:
            self.append(potentials)

    def append(self, potentials: NDArray[np.number]) -> None:
        """Record the next step. A network that learns may have gained units."""
        self._latest = np.pad(self._latest, (0, len(potentials) - self.size))
        units = np.flatnonzero(potentials != self._latest)
        self._latest[units] = potentials[units]
        self.changes.append((units, self._latest[units]))
        if len(units):
            self.stable_after = len(self.changes)

    @property
    def size(self) -> int:
        return len(self._latest)

    @property
    def active(self) -> list[int]:
        """The units that ever leave rest."""
        return sorted({int(unit) for units, _ in self.changes for unit in units})

    def at(self, step: int) -> NDArray[np.float64]:
        potentials = np.zeros(self.size)
        for units, values in self.changes[:step]:
            potentials[units] = values
        return potentials

    def to_vcd(self, place: Callable[[int], tuple[str, str]]) -> str:
        """The potentials of the active units; `place` gives each a scope and a name."""
        text = io.StringIO()
        with VCDWriter(text, timescale="1 ns", date="") as writer:
            counter = writer.register_var("network", "step", "integer", init=0)
            variables = {}
            taken = set()
            for unit in self.active:
                scope, name = place(unit)
                # White space ends a name in VCD, and viewers read dots and brackets as structure.
                name = re.sub(r"[^\w>-]+", "_", name.replace("$", "end"), flags=re.ASCII)
                name = f"{name}_unit{unit}" if (scope, name) in taken else name
                taken.add((scope, name))
                variables[unit] = writer.register_var(("network", scope), name, "real", init=0.0)
            for step, (units, values) in enumerate(self.changes[: self.stable_after], 1):
                writer.change(counter, step * _NANOSECONDS_PER_STEP, step)
                for unit, value in zip(units.tolist(), values.tolist(), strict=True):
                    writer.change(variables[unit], step * _NANOSECONDS_PER_STEP, value)
            writer.flush((self.stable_after + 1) * _NANOSECONDS_PER_STEP)
        return text.getvalue()
