"""What a Marcus core's requests and responses hold, whatever carries them.

A sentence is a packet of TOKEN beats, among which EMPTY beats count for nothing. Its response is a
status, then the results. A packet of COMMAND beats loads one row of the weight memory: the row's
number, then one weight for each lane. Any other packet gets BAD_COMMAND, and changes nothing.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pysim.errors import ParsegateError
from pysim.fixed import sign_extend
from pysim.marcus.network import Perceptron
from pysim.wire.protocol import Beat, Kind, Request, Response, Status, bus_width

MAX_LEN = 4096


def lane_shares(networks: Sequence[Perceptron], lanes: int) -> list[int]:
    """The lanes of each network. A tagger runs once a word and a parser twice, on more units."""
    return [lanes, *(min(-(-lanes // 3), max(tagger.sizes[1:])) for tagger in networks[1:])]


def memory_image(networks: Sequence[Perceptron], lanes: int) -> NDArray[np.int8]:
    """The networks' weight memories, one after another, with each row padded to `lanes`."""
    images = map(Perceptron.image, networks, lane_shares(networks, lanes))
    return np.concatenate([np.pad(rows, ((0, 0), (0, lanes - rows.shape[1]))) for rows in images])


def split_fields(word: int, widths: Iterable[int]) -> list[int]:
    """The lowest first."""
    fields = []
    for bits in widths:
        word, value = divmod(word, 1 << bits)
        fields.append(value)
    return fields


def join_fields(fields: Iterable[int], widths: Iterable[int]) -> int:
    word = shift = 0
    for value, bits in zip(fields, widths, strict=False):
        word, shift = word | value << shift, shift + bits
    return word


class MarcusWire(ABC):
    """The sizes of one core. With `lanes` None, the weights are constants that cannot be loaded."""

    token_bits: int
    max_results: int
    result_fields: dict[str, int]
    """The widths of the fields of a result, the lowest first."""

    def __init__(self, networks: Sequence[Perceptron], lanes: int | None, max_len: int) -> None:
        """`networks` are the parser's, then any tagger's."""
        network = networks[0]
        widest = max(network.sizes[1:])
        if lanes is not None and not 0 < lanes <= widest:
            raise ParsegateError(f"the lanes must number from 1 to {widest}, the widest layer")
        if not 0 < max_len <= MAX_LEN:
            raise ParsegateError(f"the longest sentence must be from 1 to {MAX_LEN:,} words")
        self.network, self.lanes, self.max_len = network, lanes, max_len
        self.weight_bits = network.weight_bits
        self.networks, self.shares = networks, lane_shares(networks, lanes or 1)
        self.rows = len(memory_image(networks, lanes)) if lanes else 0

    @property
    def result_bits(self) -> int:
        return sum(self.result_fields.values())

    @property
    def input_width(self) -> int:
        return bus_width(max(self.token_bits, self.rows.bit_length()))

    @property
    def output_width(self) -> int:
        return bus_width(self.result_bits)

    @abstractmethod
    def knows(self, token: int) -> bool: ...

    @abstractmethod
    def parser(self, networks: Sequence[Perceptron]) -> Callable[[Sequence[int]], Response]:
        """What answers a sentence of valid tokens, while the core holds these weights."""

    def pack(self, fields: Iterable[int]) -> int:
        return join_fields(fields, self.result_fields.values())

    def unpack(self, word: int) -> list[int]:
        return split_fields(word, self.result_fields.values())

    def networks_in(self, image: NDArray[np.int8]) -> list[Perceptron]:
        """Networks of the core's shapes, with the weights of a `memory_image`."""
        networks = []
        for network, lanes in zip(self.networks, self.shares, strict=True):
            networks.append(network.with_image(image[:, :lanes]))
            image = image[len(network.image(lanes)) :]
        return networks

    def load_requests(self, networks: Sequence[Perceptron]) -> list[Request]:
        """The commands that put the weights of networks of the same shapes into the core."""
        if self.lanes is None:
            raise ParsegateError("a fully parallel core has its weights built in")
        if [each.shape for each in networks] != [each.shape for each in self.networks]:
            raise ParsegateError("this network's sizes or shifts are not those of the core")
        mask = (1 << self.weight_bits) - 1
        return [
            [Beat(word, Kind.COMMAND) for word in (row, *(weight & mask for weight in weights))]
            for row, weights in enumerate(memory_image(networks, self.lanes).tolist())
        ]


def sentence_request(tokens: Iterable[int]) -> Request:
    return [Beat(token) for token in tokens] or [Beat(0, Kind.EMPTY)]


class Golden:
    """Answers requests in order, as the core must."""

    def __init__(self, wire: MarcusWire) -> None:
        self.wire = wire
        self.image = memory_image(wire.networks, wire.lanes or 1)
        self.parse: Callable[[Sequence[int]], Response] | None = wire.parser(wire.networks)

    def __call__(self, request: Request) -> Response:
        wire = self.wire
        kinds = {beat.kind for beat in request}
        if kinds == {Kind.COMMAND}:
            return [self._load(*(beat.data for beat in request))]
        if kinds - {Kind.TOKEN, Kind.EMPTY}:
            return [Status.BAD_COMMAND]
        tokens = [beat.data for beat in request if beat.kind == Kind.TOKEN]
        if len(tokens) > wire.max_len:
            return [Status.TOO_LONG]
        if not all(map(wire.knows, tokens)):
            return [Status.UNKNOWN_TOKEN]
        self.parse = self.parse or wire.parser(wire.networks_in(self.image))
        return self.parse(tokens)

    def _load(self, row: int, *weights: int) -> Status:
        if row >= self.wire.rows or len(weights) != self.wire.lanes:
            return Status.BAD_COMMAND
        self.image[row] = np.array([sign_extend(w, self.wire.weight_bits) for w in weights])
        self.parse = None
        return Status.DONE
