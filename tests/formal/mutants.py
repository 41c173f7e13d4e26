"""Bundles with one gate of their Verilog changed."""

import dataclasses
import random
import re
import shutil

from pysim.wire.protocol import Status
from rtl_gen.bundle.manifest import Bundle

_NAME = r"\\\S+ |\w+"
_DECLARATION = re.compile(rf"\s*wire (?:\[(\d+):0\] )?({_NAME});")
_ASSIGNMENT = re.compile(rf"\s*assign ({_NAME}) = (.*);")
_OPERATOR = re.compile(r"^[~!|&^] | (?:[&|^?+<>-]|[=!<>]=|&&|\|\||<<|>>) ")
_OTHER_GATE = {" & ": " | ", " | ": " & ", " ^ ": " | "}


@dataclasses.dataclass(frozen=True)
class Gate:
    """One bit of the result of one operator."""

    line: int
    wire: str
    width: int
    bit: int
    expression: str
    operator: str


def gates_in(lines):
    widths = {}
    for number, line in enumerate(lines):
        if match := _DECLARATION.fullmatch(line):
            widths[match[2]] = int(match[1] or 0) + 1
        elif (match := _ASSIGNMENT.fullmatch(line)) and (operator := _OPERATOR.search(match[2])):
            width = widths[match[1]]
            yield from (
                Gate(number, match[1], width, bit, match[2], operator[0]) for bit in range(width)
            )


def edited(bundle, folder, edit, *, top=False):
    """A copy of the bundle, in which `edit` has rewritten the core's Verilog, or the top level."""
    shutil.copytree(bundle.folder, folder, dirs_exist_ok=True)
    path = folder / bundle.manifest.sources[0 if top else 1]
    before = path.read_text()
    after = edit(before)
    assert after != before
    path.write_text(after)
    return Bundle.open(folder)


def mutant(bundle, folder, seed):
    """A copy with a gate stuck, inverted or swapped for another kind, and what was done."""
    rng = random.Random(seed)
    lines = bundle.verilog()[bundle.manifest.sources[1]].splitlines()
    gate = rng.choice(list(gates_in(lines)))
    faults = {"stuck at 0": "0", "stuck at 1": "-1", "inverted": "~healthy"}
    if other := _OTHER_GATE.get(gate.operator):
        faults[f"made {other.strip()}"] = gate.expression.replace(gate.operator, other)
    fault = rng.choice(list(faults))
    size, mask = f"[{gate.width - 1}:0]", f"{gate.width}'h{1 << gate.bit:x}"
    lines[gate.line] = (
        f"  wire {size} healthy = {gate.expression};\n"
        f"  wire {size} faulty = {faults[fault]};\n"
        f"  assign {gate.wire} = healthy & ~{mask} | faulty & {mask};"
    )
    description = f"line {gate.line + 1}, bit {gate.bit} of `{gate.expression[:60]}`, {fault}"
    return edited(bundle, folder, lambda _: "\n".join(lines)), description


def rewired(bundle, folder, logic, **connections):
    """The bundle with some logic between its ports and its core. `count` counts responses."""

    def edit(text):
        for port, wire in connections.items():
            text = text.replace(f".{port}({port})", f".{port}({wire})")
        return text.replace(
            "    top_core core",
            f"""
            wire taken = s_axis_tvalid & s_axis_tready;
            wire [7:0] word;
            wire flag;
            reg [9:0] count;
            always @(posedge clk) count <= rst ? 0 : count + (m_axis_tvalid & m_axis_tready);
            {logic}
            top_core core""",
        )

    return edited(bundle, folder, edit, top=True)


def with_one_verdict(bundle, folder, accepting, refusal=Status.REJECT):
    """A copy whose status is ACCEPT where it would be `refusal`, or the other way round."""
    old, new = (refusal, Status.ACCEPT) if accepting else (Status.ACCEPT, refusal)
    name, width = bundle.manifest.name, bundle.manifest.ports["m_axis_tdata"].shape
    logic = f"""
        wire [{width - 1}:0] word;
        reg later;
        always @(posedge clk)
            later <= rst ? 0 : m_axis_tvalid & m_axis_tready ? ~m_axis_tlast : later;
        assign m_axis_tdata = word ^ (~later && word[7:0] == {old:d} ? {old ^ new:d} : 0);
    """

    def edit(text):
        text = text.replace(".m_axis_tdata(m_axis_tdata)", ".m_axis_tdata(word)")
        return text.replace(f"    {name}_core core", f"{logic}\n    {name}_core core")

    return edited(bundle, folder, edit, top=True)
