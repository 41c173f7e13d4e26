"""Placing and routing a bundle, alone on a device or with a serial bridge on a board."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from pysim.errors import ParsegateError, check_choice
from pysim.text.files import PathLike
from rtl_gen.board.plan import RawInput, board_job
from rtl_gen.board.platforms import BoardLike, find_board
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.flow.boards import BOARDS, MEMORIES
from rtl_gen.flow.job import Progress, run_job
from rtl_gen.flow.outcome import Build, BuildError
from rtl_gen.flow.route import device_job
from rtl_gen.tools import find_tool

__all__ = ["Build", "BuildError", "build", "loader_command", "program"]

MAX_SEEDS = 1000
MAX_MHZ = 1000


def build(
    folder: PathLike,
    *,
    device: str | None = None,
    board: BoardLike | None = None,
    seeds: int = 1,
    mhz: float | None = None,
    baud: int | None = None,
    raw: bool = False,
    rx_pin: str | None = None,
    rx_baud: int | None = None,
    progress: Progress = lambda _: None,
) -> Build:
    """Place and route a bundle's Verilog as it is on disk, and keep the fastest of some seeds.

    On a `device` the core stands alone. A `board` adds a clock and a serial bridge, and gives a
    bitstream. Raises `BuildError` if the design does not fit, or cannot run at `mhz`.

    With `raw`, the board parses plain bytes from its UART, or from `rx_pin` at `rx_baud`.
    """
    if not 1 <= seeds <= MAX_SEEDS:
        raise ParsegateError(f"there can be 1 to {MAX_SEEDS} seeds, not {seeds}")
    if mhz is not None and not 1 <= mhz <= MAX_MHZ:
        raise ParsegateError(f"the clock can be 1 to {MAX_MHZ} MHz, not {mhz:g}")
    if not raw and (rx_pin is not None or rx_baud is not None):
        raise ParsegateError("--rx-pin and --rx-baud need --raw")
    bundle = Bundle.open(folder)
    if board is not None and device is None:
        progress("preparing the board")
        job = board_job(
            bundle, find_board(board), mhz, baud, RawInput(rx_pin, rx_baud) if raw else None
        )
    elif device is not None and board is None:
        if baud is not None or raw:
            flag = "--raw" if raw else "--baud"
            raise ParsegateError(f"{flag} needs --board; a device has no serial bridge")
        job = device_job(bundle, device, mhz)
    else:
        raise ParsegateError("name either a device or a board")
    return run_job(job, range(1, seeds + 1), progress)


def loader_command(board: str, memory: str | None = None) -> list[str | Path]:
    """openFPGALoader and its options, for one of Parsegate's boards or by its own name for one."""
    known, memory = BOARDS.get(board), memory or default_memory(board)
    if memory:
        check_choice("memory", memory, MEMORIES)
    if known and memory not in known.memories:
        raise ParsegateError(f"{board} can be loaded only through its {known.memories[0]}")
    options = ["--board", known.loader_name if known else board]
    return [find_tool("openFPGALoader"), *options, *([f"--write-{memory}"] if memory else [])]


def default_memory(board: str) -> str | None:
    """None for a board of the user's own, where openFPGALoader chooses."""
    return BOARDS[board].memories[0] if board in BOARDS else None


def program(bitstream: PathLike, board: str, memory: str | None = None) -> None:
    """Load a bitstream into `sram`, until power is lost, or into `flash`, replacing what it held.

    openFPGALoader does so, and its messages go to standard error.
    """
    command = [*loader_command(board, memory), Path(bitstream).resolve()]
    sys.stderr.flush()
    status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2).returncode
    if status:
        raise ParsegateError(f"openFPGALoader failed with status {status}")
