"""Finding and running outside programs."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from pysim.errors import ParsegateError
from rtl_gen.wasm import wasm_command

_FPGA_EXTRA = 'in Parsegate\'s source folder, run: pip install ".[fpga]"'
_INSTALL = {
    "iverilog": "run: apt install iverilog, or: conda install -c conda-forge iverilog",
    "verilator": "run: conda install -c conda-forge verilator ccache",
}
_LOG_LINES_SHOWN = 20


class ToolError(ParsegateError):
    """A program failed. `log` is all that it printed, and `ending` the part worth showing."""

    def __init__(self, program: str, log: str) -> None:
        self.log = log
        self.ending = "\n".join(log.splitlines()[-_LOG_LINES_SHOWN:])
        super().__init__(f"{program} failed:\n{self.ending}")


def find_tool(name: str) -> Path:
    """A program from this Python environment, even if that is not activated, or from PATH."""
    found = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    if found is None:
        advice = _FPGA_EXTRA if name.startswith("yowasp") else _INSTALL.get(name, "add it to PATH")
        raise ParsegateError(f"{name} is not installed; {advice}")
    return Path(found).resolve()


def environment_for(name: str) -> dict[str, str]:
    """An environment in which a tool finds the programs that were installed beside it."""
    path = str(find_tool(name).parent) + os.pathsep + os.environ.get("PATH", "")
    defaults = _compiler_cache(path) if name == "verilator" else {}
    return {**defaults, **os.environ, "PATH": path}


def _compiler_cache(path: str) -> dict[str, str]:
    """Most of a Verilator build is its own library, which ccache compiles only once."""
    if not shutil.which("ccache", path=path):
        return {}
    if "CCACHE_DIR" in os.environ:  # a limit on its size would evict the user's own objects
        return {"OBJCACHE": "ccache"}
    folder = platformdirs.user_cache_path("parsegate") / "ccache"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        return {}
    return {"OBJCACHE": "ccache", "CCACHE_DIR": str(folder), "CCACHE_MAXSIZE": "200M"}


@contextmanager
def scratch_folder(files: Mapping[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="parsegate-") as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        yield Path(folder)


def run(
    command: Sequence[str | Path],
    folder: Path,
    *,
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """Run a command in `folder` and return what it printed, or fail with the end of that."""
    with scratch_folder({}) as temporary:  # a tool that is killed cannot remove its own files
        done = subprocess.run(
            command,
            cwd=folder,
            env={**(environment or os.environ), "TMPDIR": str(temporary)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    if done.returncode:
        launcher = (sys.executable, "-m", wasm_command.__module__)
        program = next(word for word in command if word not in launcher)
        raise ToolError(Path(program).name, done.stdout)
    return done.stdout


def run_tool(
    name: str, arguments: Sequence[str | Path], folder: Path, timeout: float | None = None
) -> str:
    tool = find_tool(name)
    command = wasm_command(tool) if name.startswith("yowasp") else [tool]
    return run([*command, *arguments], folder, environment=environment_for(name), timeout=timeout)
