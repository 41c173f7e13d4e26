"""Finding the files of a bundle that have changed since it was written."""

from __future__ import annotations

import dataclasses
import json
import re

from pysim.errors import ParsegateError
from pysim.wire.protocol import Beat, Kind
from rtl_gen.bundle import documents
from rtl_gen.bundle.identity import checksum, current_build_id, design_id
from rtl_gen.bundle.manifest import FILE_NAME, Bundle, Manifest
from rtl_gen.bundle.vectors import STORED_CASES, vectors_text

_CHECKED_FIELDS = (
    "name",
    "reset",
    "input_width",
    "output_width",
    "flag_bits",
    "patience",
    "settings",
)
_FORMAT_1_BENCH = "ee7b34b9cf08fdb64b7eb088a422f29410ee12e1257cfcfbbf8ccc6326603fd6"
# Format 1 put a number in place of a name that was not a C identifier.
_NUMBERED_CONSTANT = re.compile(r"    \w+_(\d+) = \1,")


def with_checksums(manifest: Manifest, files: dict[str, bytes]) -> Manifest:
    """The manifest that lists these files. Its own checksum is of what users might set in it."""
    sums = {name: checksum(files[name]) for name in sorted(files)}
    own = {FILE_NAME: _own_checksum(manifest)}
    return dataclasses.replace(manifest, files=list(sums), sha256=sums | own)


def edited_files(bundle: Bundle) -> list[str]:
    """Those that are not known to be as `generate` left them. A missing file is not edited."""
    manifest, paths = bundle.manifest, (bundle.folder / name for name in bundle.manifest.files)
    contents = {path.name: path.read_bytes() for path in paths if path.exists()}
    found = {name: checksum(content) for name, content in contents.items()}
    if manifest.sha256:
        expected = manifest.sha256
        found[FILE_NAME] = _own_checksum(manifest)
    else:
        expected = _format_1_checksums(bundle, contents)
    return [name for name in found if found[name] != expected.get(name)]


def _own_checksum(manifest: Manifest) -> str:
    fields = [getattr(manifest, name) for name in _CHECKED_FIELDS]
    return checksum(json.dumps(fields, sort_keys=True).encode())


def _format_1_checksums(bundle: Bundle, contents: dict[str, bytes]) -> dict[str, str]:
    """Format 1 stored none. The build ID covers the logic and the design, which gives the rest."""
    manifest, sums = bundle.manifest, {"bench.py": _FORMAT_1_BENCH}
    try:
        core = manifest.sources[-1]
        if current_build_id(bundle) == manifest.build_id:
            sums[core] = checksum(contents[core])
        design = bundle.design()
        if not manifest.build_id.startswith(design_id(design)):
            return sums
        sums |= {name: checksum(content) for name, content in design.files().items()}
        texts = documents.all_texts(manifest, design.datasheet())
        header = f"{manifest.name}.h"
        texts[header] = _numbered_like(contents.get(header, b"").decode(), texts[header])
        sums |= {name: checksum(text.encode()) for name, text in texts.items()}
        cases = json.loads(contents["vectors.json"])[: len(design.test_requests(STORED_CASES, 0))]
        requests = [list(map(Beat, case["tdata"], map(Kind, case["tuser"]))) for case in cases]
        sums["vectors.json"] = checksum(vectors_text(design, requests).encode())
    except (ParsegateError, LookupError, TypeError, ValueError):
        pass  # Whatever has no checksum yet counts as edited.
    return sums


def _numbered_like(stored: str, header: str) -> str:
    pairs = zip(stored.splitlines(), header.splitlines(), strict=False)
    numbered = {new: old for old, new in pairs if _NUMBERED_CONSTANT.fullmatch(old)}
    return "".join(f"{numbered.get(line, line)}\n" for line in header.splitlines())
