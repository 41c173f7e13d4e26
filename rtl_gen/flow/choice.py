"""Comparing the architectures for a grammar, and choosing one for a device."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from pysim.errors import NeedsOtherCoreError, ParsegateError
from pysim.grammar.model import Grammar
from rtl_gen.arch.base import GrammarDesign, TooLargeError
from rtl_gen.arch.designs import preferred, unchecked_design
from rtl_gen.arch.options import Options
from rtl_gen.arch.registry import offering, ways_to_shrink
from rtl_gen.flow.boards import BOARDS
from rtl_gen.flow.devices import Device, device_named
from rtl_gen.lib.estimate import Estimate, buffers_estimate
from rtl_gen.packets.estimate import bus_estimate

# Estimates can be low, and nextpnr seldom routes a device that is wholly full.
_USABLE_SHARE = 0.85


class MisfitWarning(UserWarning):
    """Only an estimate says so; `build` has the last word."""


@dataclass(frozen=True)
class Candidate:
    design: GrammarDesign
    refusal: str | None
    """Why it cannot be built, if it cannot."""

    @cached_property
    def _lane_estimate(self) -> Callable[[str], Estimate]:
        return cache(self.design.estimate)

    def estimate(self, target: str) -> Estimate:
        """All lanes and the shell, on a device, or on a board with its serial bridge."""
        design, lanes = self.design, self.design.options.lanes
        board = BOARDS.get(target)
        family = _device_of(target).family
        buffers = buffers_estimate(design.input_width, design.output_bits)
        lane = self._lane_estimate(family)
        core = (lane + buffers) * lanes if lanes > 1 else lane
        if design.bus.plain:
            total = buffers + core
        else:
            cell = design.cell_estimate(family) if design.sends_only_status else None
            total = bus_estimate(design.bus, cell, core, design.output_bits, family)
        return total + Estimate(*board.bridge) if board else total

    def fits(self, target: str) -> bool:
        device = _device_of(target)
        if self.refusal:
            return False
        needs = self.estimate(target)
        return (
            needs.lut <= _USABLE_SHARE * device.lut
            and needs.ff <= _USABLE_SHARE * device.ff
            and needs.bram <= device.bram
        )

    def clocks(self, length: int) -> int:
        """Clocks a sentence, back to back. No number of lanes takes more than a beat a clock."""
        design, bus = self.design, self.design.bus
        beats = -(-bus.packet_bytes(length) // bus.width)
        parsing = -(-design.clocks(length) // (design.options.lanes * bus.width))
        # However wide the input, a sideband's tokens and status leave one a clock.
        return max(beats, parsing, length + 1 if design.options.sideband else 0)


def candidates(
    grammar: Grammar, options: Options
) -> tuple[list[Candidate], dict[str, NeedsOtherCoreError]]:
    """Every architecture that offers what the options ask for, and those that cannot serve."""
    limit = options.max_len
    able = [
        each
        for each in offering(options)
        if (not each.needs_max_len if limit is None else limit <= each.longest)
    ]
    found, unable = [], {}
    for architecture in able or [preferred(grammar, options)]:  # which will say what is wrong
        try:
            design = unchecked_design(architecture, grammar, options)
            design.check_size()
            found.append(Candidate(design, None))
        except TooLargeError as error:
            found.append(Candidate(design, error.message))
        except NeedsOtherCoreError as error:
            unable[architecture.arch] = error
    if not found:
        raise unable.popitem()[1]
    return found, unable


def fastest(choices: list[Candidate], target: str) -> Candidate | None:
    """The one that fits the device or board and takes the least time for a sentence."""

    def microseconds(candidate: Candidate) -> float:
        return (
            candidate.clocks(candidate.design.options.max_len or 1) / candidate.estimate(target).mhz
        )

    return min((each for each in choices if each.fits(target)), key=microseconds, default=None)


def auto_design(grammar: Grammar, options: Options) -> GrammarDesign:
    choices, target = candidates(grammar, options)[0], options.device
    if not choices[0].design.architecture.estimated:
        return choices[0].design
    if chosen := fastest(choices, target):
        return chosen.design
    needs = [(each.design.options.arch, each.estimate(target)) for each in choices]
    sizes = "; ".join(f"{arch} needs about {_resources(need)}" for arch, need in needs)
    raise TooLargeError(
        f"nothing fits {target}: {sizes}. Try a smaller --max-len or a larger device"
    )


def warn_of_misfit(design: GrammarDesign, target: str) -> None:
    candidate = Candidate(design, None)
    if design.architecture.estimated and not candidate.fits(target):
        device, ways = _device_of(target), ways_to_shrink(design.architecture, design.options)
        warnings.warn(
            f"this core is not expected to fit {target}: it needs about "
            f"{_resources(candidate.estimate(target))}, and there are {_resources(device)}. "
            f"Try --arch auto, {', '.join(ways)} or a larger device",
            MisfitWarning,
            stacklevel=3,
        )


def _device_of(target: str) -> Device:
    return device_named(BOARDS[target].device if target in BOARDS else target)


def _resources(of: Estimate | Device) -> str:
    return f"{of.lut:,} LUTs, {of.ff:,} flip-flops and {of.bram} block RAMs"


def check_target(target: str) -> None:
    if target not in BOARDS:
        try:
            device_named(target)
        except ParsegateError as error:
            raise ParsegateError(f"{error.message}, or a board: {', '.join(BOARDS)}") from None
