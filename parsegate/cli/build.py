"""`parsegate build`: place and route a bundle, and make a board's bitstream."""

from __future__ import annotations

import argparse
import dataclasses
import json
import sys

from parsegate.building import (
    MAX_SEEDS,
    Build,
    BuildError,
    build,
    default_memory,
    loader_command,
    program,
)
from parsegate.cli.options import bounded_int
from parsegate.cli.port_options import MAX_BAUD
from parsegate.cli.progress import progress_line
from pysim.errors import ParsegateError
from rtl_gen.flow.boards import BOARDS, MEMORIES
from rtl_gen.flow.devices import DEVICES
from rtl_gen.flow.outcome import RESOURCES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="DIR", help="a folder that generate wrote")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument(
        "--board",
        metavar="B",
        help=f"make a bitstream for {', '.join(BOARDS)}, or for an Amaranth platform named as "
        "module:Class or file.py:Class",
    )
    target.add_argument(
        "--device",
        choices=DEVICES,
        help="place and route the core alone, for its area and clock rate",
    )
    parser.add_argument(
        "--mhz",
        type=float,
        metavar="F",
        help="the clock rate to meet (default: the board's, or none)",
    )
    parser.add_argument(
        "--baud", type=bounded_int(MAX_BAUD), metavar="B", help="the rate of the board's UART"
    )
    parser.add_argument(
        "--raw", action="store_true", help="parse plain bytes from the UART, with no host driver"
    )
    parser.add_argument(
        "--rx-pin",
        metavar="PIN",
        help="with --raw, listen on this pin instead, such as B11 or pmod_0:1",
    )
    parser.add_argument(
        "--rx-baud",
        type=bounded_int(MAX_BAUD),
        metavar="B",
        help="the rate on that pin (default: --baud)",
    )
    parser.add_argument(
        "--seeds",
        type=bounded_int(MAX_SEEDS),
        default=1,
        metavar="N",
        help="place and route N times, and keep the fastest",
    )
    parser.add_argument(
        "--program", action="store_true", help="then load the bitstream with openFPGALoader"
    )
    parser.add_argument(
        "--memory",
        choices=MEMORIES,
        help="what --program writes (default: sram, but icebreaker has only flash)",
    )
    parser.add_argument(
        "--loader-board", metavar="NAME", help="what openFPGALoader calls a board of your own"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    if args.program:
        _check_loader(args)
    elif args.memory:
        raise ParsegateError("--memory needs --program")
    try:
        with progress_line() as progress:
            built = build(
                args.bundle,
                device=args.device,
                board=args.board,
                seeds=args.seeds,
                mhz=args.mhz,
                baud=args.baud,
                raw=args.raw,
                rx_pin=args.rx_pin,
                rx_baud=args.rx_baud,
                progress=progress,
            )
    except BuildError as error:
        print(f"parsegate: {error}", file=sys.stderr)
        if args.json:
            print(_to_json(error.build, error=error.message))
        return 1
    print(_to_json(built) if args.json else _to_text(built, args.board or args.device), flush=True)
    if args.program and built.bitstream:
        board = args.loader_board or args.board
        memory = args.memory or default_memory(board)
        print(f"writing the board's {memory or 'default memory'}", file=sys.stderr)
        program(built.bitstream, board, memory)
    return 0


def _check_loader(args: argparse.Namespace) -> None:
    """Fail now, and not after minutes of building."""
    if args.board is None:
        raise ParsegateError("--program needs --board")
    if args.board not in BOARDS and not args.loader_board:
        raise ParsegateError(
            "--program needs --loader-board for this board; see openFPGALoader --list-boards"
        )
    loader_command(args.loader_board or args.board, args.memory)


def _to_json(built: Build, **more: str) -> str:
    fields = dataclasses.asdict(built) | {"fmax_mhz": built.fmax_mhz or None}
    return json.dumps(fields | more, default=str)


def _to_text(built: Build, target: str) -> str:
    used = ", ".join(
        f"{getattr(built, key):,} {name.removesuffix('s' if getattr(built, key) == 1 else '')}"
        for key, name in RESOURCES.items()
    )
    reused = " (unchanged since the last build)" if built.reused else ""
    text = f"placed and routed on {target}{reused}: {built.fmax_mhz} MHz, {used}"
    if built.bitstream:
        text += f"\nwrote {built.bitstream}, for {built.target_mhz:g} MHz and {built.baud:,} baud"
    return text
