"""Prints the fixes that a board finds in a GPS receiver's output. See docs/fields.md.

    python examples/packets/read_fixes.py /dev/ttyUSB1

The board has done all the parsing. It sends each byte with four flags for each captured rule, and
then the line's status.
"""

import sys

import serial

CAPTURES = ("time", "latitude", "longitude", "satellites")
ENDED, CONFIRMED, FIRST, INSIDE = 1, 2, 4, 8
ACCEPT, WORD_BYTES = 1, 3


def responses(line):
    """The words of each. The first may have begun before the port was opened, and is left out."""
    line.read_until(b"\xc0")
    while packet := line.read_until(b"\xc0")[:-1]:
        packet = packet.replace(b"\xdb\xe0", b"\xc0").replace(b"\xdb\xfb", b"\xdb")
        places = range(0, len(packet), WORD_BYTES)
        yield [int.from_bytes(packet[at : at + WORD_BYTES], "little") for at in places]


def field(words, index):
    running = saved = confirmed = ""
    for word in words:
        flags = word >> 8 + 4 * index
        if flags & ENDED:
            saved = running
        if flags & CONFIRMED:
            confirmed = saved
        if flags & FIRST:
            running = ""
        if flags & INSIDE:
            running += chr(word & 0xFF)
    return confirmed


def fixes(line):
    for words in responses(line):
        if words[-1] & 0xFF == ACCEPT:  # Until now, the fields were provisional.
            yield {name: field(words, index) for index, name in enumerate(CAPTURES)}


if __name__ == "__main__":
    with serial.Serial(sys.argv[1], 1_000_000) as port:
        for fix in fixes(port):
            print(fix, flush=True)
