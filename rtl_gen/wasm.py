"""Running a WebAssembly tool, such as Yosys, under a limit on address space (`ulimit -v`).

Wasmtime reserves over 4 GB for each program so that it can leave out bounds checks. Run as
`python -m rtl_gen.wasm TOOL ARGUMENTS`, a module or a script gets the checks instead.
"""

from __future__ import annotations

import runpy
import sys
from os import environ
from pathlib import Path

import platformdirs

_AMPLE_BYTES = 8 << 30
_GROWTH_BYTES = 1 << 29


def wasm_command(tool: str | Path) -> list[str | Path]:
    """The command that starts a tool, given as its module's name or its script's path."""
    if _address_space_is_short():
        return [sys.executable, "-m", __name__, tool]
    return [tool] if isinstance(tool, Path) else [sys.executable, "-m", tool]


def _address_space_is_short() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _AMPLE_BYTES


def _main() -> None:
    import wasmtime

    class SmallReservation(wasmtime.Config):
        def __init__(self) -> None:
            super().__init__()
            self.memory_reservation = 0
            self.memory_reservation_for_growth = _GROWTH_BYTES
            self.parallel_compilation = False  # each thread would reserve a heap of its own

    # The tools make their own Config, and have no option for this.
    vars(wasmtime)["Config"] = SmallReservation
    # Machine code with the checks must not replace that without them.
    environ["YOWASP_CACHE_DIR"] = str(platformdirs.user_cache_path("parsegate") / "wasm")
    del sys.argv[0]
    if Path(sys.argv[0]).is_absolute():
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        runpy.run_module(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _main()
