"""A whole board design in a simulator, behind a pseudo-terminal."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
import tempfile
import threading
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from pysim.errors import ParsegateError, check_choice
from rtl_gen.board.system import system_sources
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.flow.boards import FAST_BAUD
from rtl_gen.host.noise import RESET, SETTLE, Noise
from rtl_gen.sim.verilog_engine import compile_program

SIMULATORS = ("verilator", "icarus")
_TOP = "parsegate__virtual"
_CLOCKS_PER_BIT = 4  # the fewest that the UART can work with
_CHUNK_BYTES = 4096
_UNKNOWN_AS_ZERO = bytes.maketrans(b"xXzZ", b"0000")


class VirtualBoard(contextlib.AbstractContextManager["VirtualBoard"]):
    """Open `port` as you would a board's. The simulated clock runs only while bytes travel."""

    port: str

    def __init__(
        self,
        bundle: Bundle,
        simulator: str = "verilator",
        noise: Noise | None = None,
        raw: bool = False,
    ):
        check_choice("simulator", simulator, SIMULATORS)
        if not hasattr(os, "openpty"):
            raise ParsegateError("a virtual board needs pseudo-terminals; on Windows, use WSL")
        self.noise = noise
        self._reset_wanted = threading.Event()
        with contextlib.ExitStack() as stack:
            self._start_simulator(stack, bundle, simulator, raw)
            self._open_terminal(stack)
            self._woken, wake = os.pipe()
            stack.callback(os.close, self._woken)
            self._relay = threading.Thread(target=self._serve, daemon=True)
            self._relay.start()
            stack.callback(self._relay.join)
            stack.callback(self._process.kill)
            stack.callback(os.close, wake)
            self._resources = stack.pop_all()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def reset(self) -> None:
        """Reset the board just before the next bytes reach it."""
        self._reset_wanted.set()

    def wait(self) -> None:
        """Block until the board is closed, or its simulator ends."""
        self._process.wait()

    def _start_simulator(
        self, stack: contextlib.ExitStack, bundle: Bundle, simulator: str, raw: bool
    ) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parsegate-")))
        sources = system_sources(
            bundle, _CLOCKS_PER_BIT * FAST_BAUD, FAST_BAUD, FAST_BAUD if raw else None
        )
        sources[f"{_TOP}.v"] = (resources.files(__package__) / "virtual.v").read_text("utf-8")
        parameters = [f"CLOCKS_PER_BIT={_CLOCKS_PER_BIT}"]
        if raw:  # No host polls it, so its clock must run until the core has surely answered.
            parameters.append(f"PATIENCE={bundle.manifest.patience}")
        command = compile_program(simulator, folder, sources, parameters, top=_TOP)
        # In a session of its own, Ctrl-C does not reach it; it ends when its input does.
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        stack.enter_context(self._process)

    def _open_terminal(self, stack: contextlib.ExitStack) -> None:
        import tty  # Windows has none.

        self._terminal, far_end = os.openpty()
        # Our copy of the far end stays open, so that hosts can come and go.
        stack.callback(os.close, far_end)
        stack.callback(os.close, self._terminal)
        tty.setraw(far_end)
        os.set_blocking(self._terminal, False)
        self.port = os.ttyname(far_end)

    def _serve(self) -> None:
        with contextlib.suppress(BrokenPipeError, EOFError):
            while self._woken not in select.select([self._terminal, self._woken], [], [])[0]:
                with contextlib.suppress(BlockingIOError):  # A host may have flushed its bytes.
                    self._play(os.read(self._terminal, _CHUNK_BYTES))

    def _play(self, data: bytes) -> None:
        assert self._process.stdin and self._process.stdout
        events = [*self._disturbed(data, to_board=True), SETTLE]
        if self._reset_wanted.is_set():
            self._reset_wanted.clear()
            events.insert(0, RESET)
        self._process.stdin.write(b"".join([b"%x\n" % event for event in events]))
        printed, settled = b"", False
        while not settled:
            more = self._process.stdout.read(_CHUNK_BYTES)
            if not more:
                raise EOFError
            lines, _, printed = (printed + more).rpartition(b"\n")
            settled = lines.endswith(b"-")
            # An unknown bit, which only an edited core can send, damages its frame.
            sent = bytes.fromhex(lines.rstrip(b"-").translate(_UNKNOWN_AS_ZERO).decode())
            # As on a real line, what the host does not read in time is lost.
            with contextlib.suppress(BlockingIOError):
                os.write(self._terminal, bytes(self._disturbed(sent, to_board=False)))

    def _disturbed(self, data: bytes, *, to_board: bool) -> Iterable[int]:
        return self.noise.disturb(data, to_board=to_board) if self.noise else data
