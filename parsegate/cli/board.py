"""`parsegate board`: a virtual board behind a pseudo-terminal."""

from __future__ import annotations

import argparse
import contextlib
import json
import signal
import sys

from parsegate.board import Noise, virtual_board
from parsegate.cli.progress import progress_line
from pysim.errors import ParsegateError
from rtl_gen.host.virtual import SIMULATORS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="DIR", help="a folder that generate wrote")
    parser.add_argument(
        "--sim",
        choices=SIMULATORS,
        default=SIMULATORS[0],
        help="the simulator (default: %(default)s)",
    )
    parser.add_argument(
        "--faults",
        type=float,
        default=0,
        metavar="P",
        help="damage each byte on the line with this chance",
    )
    parser.add_argument("--raw", action="store_true", help="simulate what build --raw makes")
    parser.add_argument("--seed", type=int, default=0, help="picks the faults (default: 0)")
    parser.add_argument("--json", action="store_true", help='print {"port": ...}')


def run(args: argparse.Namespace) -> int:
    noise = Noise(args.faults, args.seed) if args.faults else None
    with progress_line() as progress:
        progress("compiling the board")
        board = virtual_board(args.bundle, simulator=args.sim, noise=noise, raw=args.raw)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with board, contextlib.suppress(KeyboardInterrupt):
        print(json.dumps({"port": board.port}) if args.json else board.port, flush=True)
        if sys.stderr.isatty():
            print("Give that to --port in another terminal. Ctrl-C stops it.", file=sys.stderr)
        board.wait()
        raise ParsegateError("the simulator ended by itself")
    if noise:
        print(f"injected {noise.injected.total():,} faults", file=sys.stderr)
    return 0
