"""What a parser must provide to get the shell, a bundle, the simulators and the FPGA flow."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from amaranth.lib import wiring

from pysim.grammar.state_names import StateName
from pysim.wire.bus import PLAIN, Bus
from pysim.wire.protocol import Request, Response
from pysim.wire.stimulus import packet_requests
from rtl_gen.lib.streams import Core
from rtl_gen.shell import Shell


@dataclass(frozen=True)
class Datasheet:
    """What a bundle's top level, README and C header say. Users' text in it is escaped there."""

    summary: str
    protocol: Sequence[str]
    """Sentences that explain this design's requests and responses."""
    constants: Mapping[str, int] = field(default_factory=dict)
    """Numbers for the host, such as `MAX_LEN`."""
    tables: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Names in the order of their numbers, such as `{"token": ["det", "noun"]}`."""
    status_word: str = "first"
    """Which word of a response has the status."""


class Design(ABC):
    """One parameter object that gives both the hardware and the answers that it must give."""

    kind: ClassVar[str]

    input_width: int
    output_width: int
    """Widths of the core's tokens and words, in whole bytes."""

    bus: Bus = PLAIN
    """How the shell's ports carry them."""

    pipelined: bool = False
    """Whether a request sent right behind another has to wait no longer than one sent alone."""

    decides_after_status: bool = False
    """Whether the status leaves ahead of the work, so that the last word marks the decision."""

    patience: int
    """More clocks than the core ever takes between two transfers while it owes a response."""

    @abstractmethod
    def core(self) -> Core:
        """A fresh core, to be elaborated once."""

    def shell(self) -> wiring.Component:
        """A fresh core behind its ports."""
        return Shell(self.core(), self.bus)

    def shell_golden(self) -> Callable[[Request], Response]:
        """`golden`, for the requests and responses at the ports."""
        return self.bus.golden(self.golden())

    def shell_requests(self, count: int, seed: int) -> list[Request]:
        """`test_requests` and their `witnesses`, as the ports can carry them."""
        requests = self.test_requests(count, seed)
        return packet_requests(self.bus, self.witnesses(requests) + requests, seed)

    def witnesses(self, requests: Sequence[Request]) -> list[Request]:
        """What must be added to these so that no core passes by always giving one verdict."""
        return []

    @property
    def data_widths(self) -> tuple[int, int]:
        """Of TDATA in and out."""
        return self.bus.data_widths(self.input_width, self.output_width)

    @abstractmethod
    def golden(self) -> Callable[[Request], Response]:
        """A fresh golden model, which answers requests in order, as the core does from reset."""

    @abstractmethod
    def test_requests(self, count: int, seed: int) -> list[Request]:
        """About `count` requests, good and bad, that exercise the whole core."""

    @abstractmethod
    def describe(self, request: Request) -> str:
        """A request in the user's terms, for the report of a mismatch."""

    @abstractmethod
    def datasheet(self) -> Datasheet: ...

    def states(self) -> Sequence[StateName]:
        """The flip-flops that are named after the user's rules."""
        return ()

    def equations(self) -> Sequence[str]:
        """Their logic, as lines of text."""
        return ()

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """JSON values from which, with `files`, the design can be restored."""

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """The files that the bundle carries for this design, such as its grammar or model."""
