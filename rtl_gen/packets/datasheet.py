"""What a bundle's top level, README and C header say of its bus."""

from __future__ import annotations

from pysim.wire.bus import Bus


def bus_notes(bus: Bus) -> list[str]:
    """Paragraphs that take the place of those on plain requests."""
    notes = [_input_note(bus)]
    if bus.filter:
        notes.append(
            "m_axis carries the accepted packets, unchanged and in order, with TUSER, which is "
            "yours. For every packet, in order, verdict_valid is high for one clock, with its "
            f"status on verdict_status. A packet of more than {bus.buffer} beats is dropped as "
            "TOO_LONG, and counted in oversize_count, which wraps."
        )
    else:
        notes.append("Each sentence gets one response packet on m_axis, in order.")
    notes.append("Reset is synchronous; one clock of it drops every packet in progress.")
    return notes


def _input_note(bus: Bus) -> str:
    parts = ["A beat on s_axis is one byte."]
    if bus.wide:
        parts = [
            f"A beat on s_axis is {bus.width} bytes, lowest first. A byte whose bit of TKEEP is "
            "low is skipped."
        ]
    if bus.delimiter is None:
        parts.append("A packet ends with TLAST, and is one sentence.")
    else:
        parts.append(
            f"A packet ends with the byte {bus.delimiter:#04x}, and what comes before that is one "
            "sentence. TLAST is not read."
        )
    if bus.offset:
        parts.append(
            f"The first {bus.offset} bytes of each packet are not parsed; a packet with no more is "
            "the empty sentence."
        )
    if bus.reads_user:
        parts.append("Tie s_axis_tuser to 0, or set it to EMPTY for a beat with no bytes.")
    elif not bus.filter:
        parts.append("Nor is TUSER.")
    return " ".join(parts)


def bus_constants(bus: Bus) -> dict[str, int]:
    if bus.plain:
        return {}
    constants = {"BYTES_PER_BEAT": bus.width, "OFFSET": bus.offset}
    if bus.delimiter is not None:
        constants["DELIMITER"] = bus.delimiter
    if bus.filter:
        constants |= {"MAX_PACKET_BYTES": bus.capacity, "USER_BITS": bus.user_bits}
    return constants
