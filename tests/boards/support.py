"""A core that is hard on a bridge, and serial ports whose far end is a function."""

import contextlib
import os
import random
import select
import threading
import tty
from pathlib import Path

from amaranth import Module, Signal

from pysim.wire.protocol import Beat, Kind, Status
from rtl_gen.design import Datasheet, Design
from rtl_gen.lib.streams import Core

ROOT = Path(__file__).parents[2]
SELMAN_HIRST = ROOT / "examples" / "selman_hirst.cfg"
PATIENT = 600  # seconds; a busy machine must not look like a dead board
STALL = 0xDEAD00


class LedgerCore(Core):
    def elaborate(self, platform):
        m = Module()
        total, beat = Signal(32, reset_less=True), self.i.payload
        repeats, stalled = Signal(8), Signal()
        finished = repeats == beat.data[:8] * (beat.kind == Kind.ALTERNATIVE)
        m.d.comb += [
            self.o.valid.eq(self.i.valid & ~stalled),
            self.o.payload.data[:8].eq(beat.kind + (Status.DONE - Kind.COMMAND)),
            self.o.payload.data[8:].eq(total + beat.data),
            self.o.payload.last.eq(beat.last & finished),
            self.i.ready.eq(self.o.ready & finished & ~stalled),
        ]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [repeats.eq(repeats + 1), stalled.eq(beat.data == STALL)]
            with m.If(finished):
                m.d.sync += repeats.eq(0)
                with m.If(beat.kind == Kind.COMMAND):
                    m.d.sync += total.eq(total + beat.data)
        return m


class Ledger(Design):
    """Commands add to a total that outlasts a reset, so one that ran twice shows for ever after.

    Each beat is answered with a word, and an ALTERNATIVE with up to 256. `STALL` hangs the core.
    """

    kind = "fanty"
    input_width, output_width, patience = 24, 40, 10

    def core(self):
        return LedgerCore(self.input_width, self.output_width)

    def golden(self, total=0):
        def respond(request):
            nonlocal total
            words = []
            for data, kind in request:
                word = kind + (Status.DONE - Kind.COMMAND) | (total + data) % 2**32 << 8
                words += [word] * (1 + data % 256 * (kind == Kind.ALTERNATIVE))
                total += data * (kind == Kind.COMMAND)
            return words

        return respond

    def test_requests(self, count, seed, kinds=(Kind.TOKEN, Kind.EMPTY, Kind.COMMAND)):
        rng = random.Random(seed)

        def beat():
            # Half of all bytes are those that the protocol has to escape.
            data = [
                rng.choice([rng.randrange(256), rng.choice(b"\x7e\x7d\xc0\xdb")]) for _ in "abc"
            ]
            return Beat(int.from_bytes(bytes(data)), rng.choice(kinds))

        return [[beat() for _ in range(rng.randint(1, 6))] for _ in range(count)]

    def describe(self, request):
        return str(request)

    def datasheet(self):
        return Datasheet("A ledger.", [])

    def settings(self):
        return {}

    def files(self):
        return {}


@contextlib.contextmanager
def port_served_by(answer):
    """A new pseudo-terminal, on which `answer(bytes heard)` is written every millisecond or so."""
    near, far = os.openpty()
    tty.setraw(far)
    os.set_blocking(near, False)
    stop = threading.Event()

    def serve():
        while not stop.is_set():
            with contextlib.suppress(BlockingIOError):
                heard = os.read(near, 4096) if select.select([near], [], [], 0.001)[0] else b""
                os.write(near, answer(heard))

    server = threading.Thread(target=serve)
    server.start()
    try:
        yield os.ttyname(far)
    finally:
        stop.set()
        server.join()
        os.close(near)
        os.close(far)
