"""Build IDs: eight hex digits that stand for a design, and eight for its Verilog.

The first half does not depend on the module's name and needs no Verilog, so a host can work it out
from a grammar and options alone.
"""

from __future__ import annotations

import hashlib
import json

from rtl_gen.bundle.manifest import Bundle
from rtl_gen.design import Design

_HALF = 8


def design_id(design: Design) -> str:
    """Changes whenever what the core is made from, or the meaning of its numbers, does."""
    sheet = design.datasheet()
    files = {name: hashlib.sha256(data).hexdigest() for name, data in design.files().items()}
    numbers = [design.input_width, design.output_width, dict(sheet.constants), dict(sheet.tables)]
    facts = json.dumps([design.kind, design.settings(), files, numbers], sort_keys=True)
    return hashlib.sha256(facts.encode()).hexdigest()[:_HALF]


def build_id(design: Design, core_verilog: bytes) -> str:
    return design_id(design) + _verilog_id(core_verilog)


def current_build_id(bundle: Bundle) -> str:
    """The manifest's ID, unless the core's Verilog has been edited since."""
    core = bundle.verilog()[bundle.manifest.sources[-1]]
    return bundle.manifest.build_id[:_HALF] + _verilog_id(core.encode())


def checksum(content: bytes) -> str:
    """Line ends do not count, since a checkout may change them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _verilog_id(verilog: bytes) -> str:
    return checksum(verilog)[:_HALF]
