"""Where a board is, and what it should hold."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike
from pysim.wire.protocol import Request, Response, Status, status_of
from rtl_gen.bundle.identity import current_build_id, design_id
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.design import Design
from rtl_gen.host.link import DEFAULT_TIMEOUT, BoardLink, Expected

_Design = TypeVar("_Design", bound=Design)


@dataclass(frozen=True)
class Port:
    name: PathLike
    bundle: PathLike | None = None
    """The bundle that the board was built from."""
    baud: int | None = None
    """By default, the rates that `build` chooses from are tried in turn."""
    timeout: float = DEFAULT_TIMEOUT
    at_hand: Callable[[], bool] = lambda: True
    """Whether more input can be had without waiting; see `Link.exchange`."""

    @classmethod
    def of(cls, port: PathLike | Port) -> Port:
        return port if isinstance(port, Port) else cls(port)

    def open_bundle(self, kind: str) -> Bundle | None:
        """The bundle, if one was named, which must hold this kind of core."""
        bundle = None if self.bundle is None else Bundle.open(self.bundle)
        if bundle and bundle.manifest.kind != kind:
            cause = f"this bundle holds a {bundle.manifest.kind} core, not a {kind} core"
            raise ParsegateError(cause, Location(str(bundle.folder)))
        return bundle

    def design(self, kind: type[_Design]) -> _Design | None:
        """The design in the bundle, if one was named."""
        if (bundle := self.open_bundle(kind.kind)) is None:
            return None
        built = bundle.design()
        assert isinstance(built, kind)
        return built

    def open(self, design: Design) -> BoardLink:
        """A link to a board with `design`; if a bundle was named, with that very build of it."""
        if not 0 < self.timeout < 1e6:
            raise ParsegateError(f"the timeout must be some seconds, not {self.timeout}")
        build_id = design_id(design)
        if bundle := self.open_bundle(design.kind):
            if not bundle.manifest.build_id.startswith(build_id):
                raise ParsegateError(
                    "this bundle was generated from another grammar or model, or with other "
                    "options, or its files have changed since",
                    Location(str(bundle.folder)),
                )
            build_id = current_build_id(bundle)
        expected = Expected(
            build_id, design.input_width, design.output_width, design.patience, design.bus
        )
        return BoardLink(os.fspath(self.name), expected, self.baud, self.timeout)

    def carry(
        self, design: Design, requests: Iterable[Request], restoring: Iterable[Request] = ()
    ) -> Iterator[tuple[Response, None]]:
        """Each response, paired as a simulator's are with its clocks, which a board cannot tell.

        If an earlier host has sent the core commands, the commands `restoring` are sent first.
        """
        with self.open(design) as link:
            for response in link.exchange(restoring if link.commanded else ()):
                if status_of(response) != Status.DONE:
                    cause = "the core refused to be restored; program the board again"
                    raise ParsegateError(cause, Location(os.fspath(self.name)))
            for response in link.exchange(requests, self.at_hand):
                yield response, None
