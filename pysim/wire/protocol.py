"""The wire protocol that every core speaks: beats, packets and status codes.

A request is one AXI4-Stream packet, ended by TLAST. Every request gets exactly one response
packet, in order, and the low byte of its first word is a `Status`; with
`pysim.wire.fields`, that of its last word is.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple, TypeVar


class Kind(enum.IntEnum):
    """What an input beat carries, sent on TUSER. Plain input ties TUSER to zero."""

    TOKEN = 0
    ALTERNATIVE = 1  # a token, and the next beat is another choice for the same position
    EMPTY = 2  # no token; alone in a packet, the empty sentence
    COMMAND = 3  # a word for the core itself, such as a weight or a rule


class Status(enum.IntEnum):
    REJECT = 0
    ACCEPT = 1
    TOO_LONG = 2
    UNKNOWN_TOKEN = 3
    NEAR_MISS = 4
    OVERFLOW = 5  # the core ran out of something other than length: stack, nodes or spare rules
    DONE = 6  # a command was carried out
    BAD_COMMAND = 7

    @property
    def label(self) -> str:
        """The name in JSON output and messages, such as `too-long`."""
        return self.name.lower().replace("_", "-")


STATUS_BITS = 8
STATUS_CODE_BITS = max(Status).bit_length()
"""How many of those a status ever sets."""


class Beat(NamedTuple):
    data: int
    kind: Kind = Kind.TOKEN


Request = Sequence[Beat]
Response = Sequence[int]
Carrier = Callable[[Iterable[Request]], Iterable[tuple[Response, int | None]]]
"""Takes requests to a core, and gives each response with its `cycles`, if they are known."""
_Item = TypeVar("_Item")


def carried(
    carry: Carrier, items: Iterable[_Item], request: Callable[[_Item], Request]
) -> Iterator[tuple[_Item, Response, int | None]]:
    """Each item, with the response to its request and the cycles that it took."""
    to_send, to_read = tee(items)
    answers = zip(carry(map(request, to_send)), to_read, strict=True)
    return ((item, response, cycles) for (response, cycles), item in answers)


def status_of(response: Response) -> Status:
    return Status(response[0] % (1 << STATUS_BITS))


def bus_width(bits: int) -> int:
    """The narrowest TDATA that holds `bits`: AXI4-Stream carries whole bytes."""
    return max(8, -(-bits // 8) * 8)
