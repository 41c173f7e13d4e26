"""A build folder that runs each tool only if its inputs have changed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from pysim.errors import Location, ParsegateError, import_extra
from pysim.text.files import write_whole
from rtl_gen.tools import find_tool, run_tool


class Workspace:
    """The yowasp tools see only what lies below their working folder, so all names are relative."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ran = False

    @classmethod
    @contextmanager
    def locked(cls, folder: Path) -> Iterator[Workspace]:
        """The folder, once no other build is at work in it."""
        filelock = import_extra("filelock", "fpga")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(folder / ".lock"):
                yield cls(folder)
        except OSError as error:
            raise ParsegateError(f"cannot build: {error.strerror}", Location(str(folder))) from None

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            write_whole(self.folder / name, text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8", errors="replace")

    def step(
        self,
        tool: str,
        arguments: Sequence[str],
        *,
        inputs: Sequence[str],
        outputs: Sequence[str],
        package: str | None = None,
    ) -> None:
        """Run a tool, unless the same version made these very outputs from the same inputs."""
        find_tool(tool)
        recipe = [tool, _version(package or tool), *arguments, self._digests(inputs)]
        stamp = self.folder / f".{outputs[0]}.stamp"
        if stamp.is_file() and self.read(stamp.name) == json.dumps(
            [recipe, self._digests(outputs)]
        ):
            return
        self.ran = True
        for name in (stamp.name, *outputs):
            (self.folder / name).unlink(missing_ok=True)
        try:
            run_tool(tool, arguments, self.folder)
        except BaseException:
            for name in outputs:
                if not name.endswith(".log"):  # which says what went wrong
                    (self.folder / name).unlink(missing_ok=True)
            raise
        write_whole(stamp, json.dumps([recipe, self._digests(outputs)]))

    def _digests(self, names: Sequence[str]) -> dict[str, str]:
        digests = {}
        for name in names:
            if (self.folder / name).is_file():
                with (self.folder / name).open("rb") as file:
                    digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None  # The tool is on PATH, in another environment.
