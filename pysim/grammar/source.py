"""A grammar's text, the places in it, and the limits that every reader keeps to."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from pysim.errors import Location, ParsegateError
from pysim.text.decoding import NOT_TEXT, decode, is_utf8
from pysim.text.files import PathLike, read_bytes

MAX_FILE_BYTES = 20_000_000
MAX_RULES = 1_000_000
MAX_SYMBOL_USES = 10_000_000
MAX_NESTING = 10_000
MAX_REPEAT = 2**32

# NLTK's `\w` takes combining marks and joiners too. Quotes, dashes and arrows stay errors.
LETTER = r"[^\x00-/:-@\[-^`{-\xa9\xab-\xb1\xb4\xb6-\xb8\xbb\xbf\s\u2010-\u2027\u2190-\u21ff]"

_JSGF_ENCODING = rb"#JSGF[ \t]+[vV][0-9.]+[ \t]+([\w-]+)"


def read_source(path: PathLike) -> str:
    """A grammar file's text. Only JSGF has a way to declare an encoding, in its header."""
    data = read_bytes(path, max_bytes=MAX_FILE_BYTES)
    # Editors save as UTF-8 whatever the header says.
    header = None if is_utf8(data) else re.match(_JSGF_ENCODING, data)
    return decode(data, str(path), header[1].decode() if header else None)


class GrammarSource:
    """The text, with every line ended by LF alone."""

    def __init__(self, text: str, name: str) -> None:
        if len(text) > MAX_FILE_BYTES:
            raise ParsegateError(
                f"larger than the limit of {MAX_FILE_BYTES:,} characters", Location(name)
            )
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.name = name
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]
        before_nul = self.text.partition("\0")[0]
        try:
            before_nul.encode()
        except UnicodeEncodeError as surrogate:
            raise self.error(NOT_TEXT, surrogate.start) from None
        if len(before_nul) < len(self.text):
            raise self.error(NOT_TEXT, len(before_nul))

    @property
    def stem(self) -> str:
        """The file's name, without its folder and suffix."""
        return Path(self.name.removesuffix(".gz")).stem.strip("<>")

    def locate(self, offset: int) -> Location:
        line = bisect_right(self.line_starts, offset)
        # Here and for symbols and rules, calling the class would take twice as long.
        return tuple.__new__(Location, (self.name, line, offset - self.line_starts[line - 1] + 1))

    def error(self, message: str, offset: int) -> ParsegateError:
        return ParsegateError(message, self.locate(offset))


def suggest(name: str, names: Iterable[str]) -> str:
    """The end of a message about a name that may be misspelt."""
    import difflib

    folded = {known[:100].lower(): known for known in names}
    close = difflib.get_close_matches(name[:100].lower(), folded, n=1)
    return f"; did you mean {folded[close[0]]!r}?" if close else ""


def check_size(rules: int, symbol_uses: int) -> str | None:
    """The limit that a grammar of this size passes, as a message."""
    if rules > MAX_RULES:
        return f"the grammar passes the limit of {MAX_RULES:,} rules"
    if symbol_uses > MAX_SYMBOL_USES:
        return f"the rules pass the limit of {MAX_SYMBOL_USES:,} symbols in all"
    return None
