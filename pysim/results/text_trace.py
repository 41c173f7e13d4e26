"""What the traces have in common that are drawn over the text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from pysim.grammar.sentences import plain_tokens
from pysim.pages import embed
from pysim.pages.text import byte_cells
from pysim.results.result import Result
from pysim.text.files import PathLike, check_not_input, write_whole


class TextTrace(ABC):
    """In Jupyter, it shows itself as the page that `write_html` writes."""

    result: Result

    @property
    def reason(self) -> str | None:
        return self.result.reason

    @property
    def verdict(self) -> str:
        """The status and its reason, in one line."""
        return ": ".join(filter(None, [self.result.status.label, self.reason]))

    @abstractmethod
    def to_html(self, step: int | None = None) -> str:
        """One self-contained page, with a slider that opens at `step`."""

    def write_html(self, path: PathLike, step: int | None = None) -> None:
        check_not_input(path, self.result.grammar.files)
        write_whole(path, self.to_html(step))

    def _repr_html_(self) -> str:
        return embed(self.to_html(), height=760)

    def _text_data(self, fault: int | None) -> dict[str, Any]:
        result = self.result
        over_bytes = result.grammar.alphabet.words is None
        if over_bytes and (tokens := plain_tokens(result.encoded.sentence)) is not None:
            cells = byte_cells(bytes(tokens))
        else:
            cells = [result.text_of(position, 1) for position in range(result.length)]
        return {
            "cells": cells,
            "unit": "byte" if over_bytes else "word",
            "fault": fault,
            "status": result.status.label,
            "notes": [self.reason or result.size],
        }

    @property
    def _title(self) -> str:
        """The name of the file that the text came from, or else the text."""
        place = self.result.location
        return place.file if place and not place.file.startswith("<") else self.result.text
