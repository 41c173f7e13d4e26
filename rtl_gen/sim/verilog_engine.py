"""Driving a design's exported Verilog in Icarus or Verilator, from files."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path

import platformdirs

from pysim.errors import ParsegateError
from pysim.text.files import write_whole
from pysim.wire.bus import Bus
from pysim.wire.protocol import Request
from rtl_gen import tools
from rtl_gen.design import Design
from rtl_gen.export import to_verilog
from rtl_gen.sim.events import CoreHangError, Event, Started, VerdictEvent, WordEvent

_CACHED_PROGRAMS = 32


def run(design: Design, requests: Iterable[Request], overlap: bool, engine: str) -> Iterator[Event]:
    bus, host = design.bus, (resources.files("rtl_gen.sim") / "host.v").read_text(encoding="utf-8")
    has = {"WIDE": bus.wide, "FILTER": bus.filter, "FLAGS": bus.flag_bits}
    defines = "".join(f"`define {name}\n" for name in has if has[name])
    sources = {"host.v": defines + host, "dut.v": to_verilog(design.shell(), "dut")}
    parameters = [
        f"INPUT_WIDTH={design.data_widths[0]}",
        f"OUTPUT_WIDTH={design.data_widths[1]}",
        f"FLAG_BITS={bus.flag_bits}",
        f"KEEP_WIDTH={bus.width}",
        f"USER_WIDTH={bus.user_bits}",
        f"PATIENCE={design.patience}",
    ]
    with tools.scratch_folder({}) as folder:
        _write_requests(folder / "requests.txt", requests, bus)
        command = compile_program(engine, folder, sources, parameters)
        tools.run([*command, *(["+overlap"] if overlap else [])], folder)
        yield from _read_events(folder / "events.txt")


def compile_program(
    engine: str, folder: Path, sources: dict[str, str], parameters: list[str], top: str = "host"
) -> list[str | Path]:
    """Write Verilog to `folder` and compile it. Returns the command that runs it there."""
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    if engine == "verilator":
        return _build_verilator(folder, sources, parameters, top)
    options = [f"-P{top}.{parameter}" for parameter in parameters]
    tools.run_tool("iverilog", ["-g2012", "-s", top, "-o", "host", *options, *sources], folder)
    return [tools.find_tool("iverilog").with_name("vvp"), "-n", "host"]


def _build_verilator(
    folder: Path, sources: dict[str, str], parameters: list[str], top: str
) -> list[str | Path]:
    """Compile, or reuse the program from an earlier run: compiling takes far longer than most."""
    arguments = ["--binary", "-Wno-fatal", "--top-module", top, "-o", "host"]
    # One C++ file: reading the headers again for each of several would be most of the work.
    arguments += ["--output-split", "0", "--output-split-cfuncs", "2000"]
    arguments += ["-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0"]
    arguments += [*(f"-G{parameter}" for parameter in parameters), *sources]
    key = repr((tools.find_tool("verilator"), arguments, sources)).encode()
    cache = platformdirs.user_cache_path("parsegate") / "verilator"
    cached = cache / hashlib.sha256(key).hexdigest()
    if os.access(cached, os.X_OK):
        return [cached]
    tools.run_tool("verilator", [*arguments, "-j", "0"], folder)
    program = folder / "obj_dir" / "host"
    try:
        write_whole(cached, program.read_bytes())
        cached.chmod(0o700)
        for old in sorted(cache.iterdir(), key=lambda p: p.stat().st_mtime)[:-_CACHED_PROGRAMS]:
            old.unlink()
    except (ParsegateError, OSError):
        pass  # Without a cache, the next run compiles again.
    return [program]


def _write_requests(path: Path, requests: Iterable[Request], bus: Bus) -> None:
    with path.open("w", encoding="ascii") as file:
        for request in requests:
            file.writelines(
                f"{data:x} {keep:x} {user:x} {last:x}\n"
                for data, keep, user, last in bus.transfers(request)
            )


def _read_events(path: Path) -> Iterator[Event]:
    with path.open(encoding="ascii") as file:
        for line in file:
            match line.split():
                case ["hang"]:
                    raise CoreHangError("the core stopped answering")
                case [clock]:
                    yield Started(int(clock, 16))
                case [clock, status]:
                    yield VerdictEvent(int(clock, 16), int(status, 16))
                case [clock, data, last, keep]:
                    yield WordEvent(int(clock, 16), int(data, 16), last == "1", int(keep, 16))
