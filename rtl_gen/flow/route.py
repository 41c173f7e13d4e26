"""Synthesis, placement and routing of a bundle's core alone."""

from __future__ import annotations

from rtl_gen.bundle.manifest import Bundle, Manifest
from rtl_gen.flow.devices import device_named
from rtl_gen.flow.families import FAMILIES, PINS_FILE
from rtl_gen.flow.job import Job

_BUSES = ("tdata", "tkeep", "tuser", "count")  # in the order in which they lose their pins
_AIM_MHZ = 300  # out of reach, so that nextpnr tries its best


def device_job(bundle: Bundle, device_name: str, target_mhz: float | None = None) -> Job:
    device, manifest = device_named(device_name), bundle.manifest
    family = FAMILIES[device.family]
    script = [f"read_verilog {' '.join(manifest.sources)}"]
    script.append(family.synthesis_command(manifest.name, multipliers=device.dsp > 0))
    widths = {name: member.shape for name, member in manifest.ports.items()}
    # A few bits of a wide response, on pins far from the rest, would set a small core's clock rate.
    room = len(device.pin_names) if device.pin_names and manifest.bus.plain else device.pins
    for suffix in _BUSES:
        names = [name for name in widths if name.endswith(suffix)]
        if not names or 2 + sum(widths.values()) <= room:
            continue
        # A small package cannot bring out wide buses. The registers behind them stay.
        pattern = names[0] if len(names) == 1 else f"?_axis_{suffix}"
        if device.family == "gowin":  # whose synthesis adds the pins' buffers
            script.append(f"delete {manifest.name}/w:{pattern} %x t:?BUF %i")
        script.append(f"delete -port {manifest.name}/{pattern}")
        widths = {name: width for name, width in widths.items() if name not in names}
    pins = zip(_port_bits(manifest, widths), device.pin_names, strict=False)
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


def _port_bits(manifest: Manifest, widths: dict[str, int]) -> list[str]:
    """Every bit of the ports, with the handshakes, which are hardest to time, before the data."""
    bits = ["clk", manifest.reset_port]
    for name, width in sorted(widths.items(), key=lambda port: port[1]):
        bits += [f"{name}[{bit}]" for bit in range(width)] if width > 1 else [name]
    return bits
