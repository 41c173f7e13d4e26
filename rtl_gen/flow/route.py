"""Synthesis, placement and routing of a bundle's core alone."""

from __future__ import annotations

from rtl_gen.bundle.manifest import Bundle, Manifest
from rtl_gen.flow.devices import device_named
from rtl_gen.flow.families import FAMILIES, PINS_FILE
from rtl_gen.flow.job import Job
from rtl_gen.shell import shell_ports

_CONTROL_PINS = 10
_AIM_MHZ = 300  # out of reach, so that nextpnr tries its best


def device_job(bundle: Bundle, device_name: str, target_mhz: float | None = None) -> Job:
    device, manifest = device_named(device_name), bundle.manifest
    family = FAMILIES[device.family]
    script = [f"read_verilog {' '.join(manifest.sources)}"]
    script.append(family.synthesis_command(manifest.name, multipliers=device.dsp > 0))
    with_data = manifest.input_width + manifest.output_width + _CONTROL_PINS <= device.pins
    if not with_data:
        # A small package cannot bring out wide buses. The registers behind them stay.
        if device.family == "gowin":  # whose synthesis adds the pins' buffers
            script.append(f"delete {manifest.name}/w:?_axis_tdata %x t:?BUF %i")
        script.append(f"delete -port {manifest.name}/?_axis_tdata")
    pins = zip(_port_bits(manifest, with_data), device.pin_names, strict=False)
    placement = "".join(family.pin_constraint.format(port=port, pin=pin) for port, pin in pins)
    return Job(
        bundle=bundle,
        target=device_name,
        family=family,
        top=manifest.name,
        sources=bundle.verilog(),
        constraints={PINS_FILE: placement} if placement else {},
        script=script,
        nextpnr_options=[*device.nextpnr_options, *family.pin_options, "--freq", str(_AIM_MHZ)],
        target_mhz=target_mhz,
    )


def _port_bits(manifest: Manifest, with_data: bool) -> list[str]:
    """Every bit of the ports, with the handshakes, which are hardest to time, before the data."""
    ports = shell_ports(manifest.input_width, manifest.output_width)
    bits = ["clk", manifest.reset_port]
    for name in sorted(ports, key=lambda name: ports[name].shape):
        width = ports[name].shape
        if with_data or not name.endswith("tdata"):
            bits += [f"{name}[{bit}]" for bit in range(width)] if width > 1 else [name]
    return bits
