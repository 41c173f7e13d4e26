"""Users' text, made harmless for Verilog, C and Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar

# IEEE 1800-2017 annex B, which includes the keywords of Verilog-2005.
_KEYWORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class
clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign
default defparam design disable dist do edge else end endcase endchecker endclass endclocking
endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram
endproperty endsequence endspecify endtable endtask enum event eventually expect export extends
extern final first_match for force foreach forever fork forkjoin function generate genvar global
highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include
initial inout input inside instance int integer interconnect interface intersect join join_any
join_none large let liblist library local localparam logic longint macromodule matches medium
modport module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or
output package packed parameter pmos posedge primitive priority program property protected pull0
pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence
rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0
rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal
showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct
super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait wait_order
wand weak weak0 weak1 while wildcard wire with within wor xnor xor
"""
_MAX_NAME = 64


def check_module_name(name: str) -> None:
    if not re.fullmatch(rf"[A-Za-z](_?[A-Za-z0-9]){{0,{_MAX_NAME - 1}}}", name):
        raise ParsegateError(
            f"{name!r} cannot name a module: use up to {_MAX_NAME} ASCII letters and digits, "
            "with single underscores between them, beginning with a letter"
        )
    if name in _KEYWORDS.split():
        raise ParsegateError(f"{name!r} cannot name a module: it is a Verilog keyword")


def module_name_for(grammar: Grammar) -> str:
    """A default name, from the grammar's file: `rfc8259-json.abnf` gives `rfc8259_json_parser`."""
    stem = Path(grammar.symbols[grammar.start].location.file).stem
    words = re.findall(r"[a-z0-9]+", stem.lower()[: _MAX_NAME // 2])
    if words and words[0][0].isdigit():
        words.insert(0, "grammar")
    return "_".join([*words, "parser"])


def in_comment(text: str) -> str:
    """Text that cannot end, continue or nest a comment, nor form a macro or a trigraph."""
    hazard = r"[`\\]|(?<=/)[*/]|(?<=\*)/|(?<=\?)\?"
    text = re.sub(hazard, lambda match: f"\\x{ord(match[0]):02x}", text)
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def c_string(text: str) -> str:
    """A C literal for the UTF-8 bytes of `text`."""
    literal = re.sub(
        rb'[^ -~]|["\\?]', lambda match: b"\\%03o" % match[0][0], text.encode(errors="replace")
    )
    return f'"{literal.decode()}"'


def identifiers(names: Sequence[str]) -> list[str]:
    """A distinct identifier suffix for each name, as near to it as C allows.

    Other characters become underscores. A name with no ASCII letter is replaced by its number,
    and the number is appended to one that would be the same as another.
    """
    spelled = ["_".join(re.findall(r"\w+", name, re.ASCII))[:_MAX_NAME] for name in names]
    taken = {name: n for n, name in reversed(list(enumerate(names))) if name == spelled[n]}
    suffixes = []
    for number, spelling in enumerate(spelled):
        suffix = spelling if re.search("[A-Za-z]", spelling) else str(number)
        while not suffix.isdigit() and taken.setdefault(suffix, number) != number:
            suffix += f"_{number}"
        suffixes.append(suffix)
    return suffixes
