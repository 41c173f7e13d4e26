"""Small grammars over bytes, whose answers `re` and a counter can give."""

import re

import parsegate

LIST = parsegate.loads('list = *(item ",") ["!"]\nitem = 1*%x61-63\n', "abnf")
NEST = parsegate.loads('nest = "(" *nest ")"\n', "abnf")


def is_list(packet):
    return re.fullmatch(rb"([abc]+,)*!?", packet) is not None


def a_list(length):
    """Valid, for any length from 2."""
    return b"a" * (length - 1) + b","
