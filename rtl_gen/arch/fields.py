"""What the cores have in common whose response ends with the verdict, after any fields."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from pysim.grammar.captures import path_name
from pysim.wire.fields import FieldWords, SidebandWords
from pysim.wire.protocol import Response, Status, status_of
from rtl_gen.arch.base import DecodedResponse, GrammarDesign
from rtl_gen.design import Datasheet


class FieldsDesign(GrammarDesign):
    decides_after_status = True
    proves_responses = False
    words: FieldWords | SidebandWords

    @property
    def output_width(self) -> int:  # type: ignore[override]
        return self.words.width

    @property
    def response_notes(self) -> Sequence[str]:  # type: ignore[override]
        return [*self.words.notes, *(f"Note: {remark}." for remark in self.remarks)]

    def read(self, response: Response) -> DecodedResponse:
        status, words = status_of(response[-1:]), self.words
        fields = (words.fields(response) if status == Status.ACCEPT else []) if self.paths else None
        if isinstance(words, SidebandWords):
            return DecodedResponse(status, fields=fields)
        position = words.position(response[-1]) if words.locate else None
        matched = response[-1] >> words.matched_shift if words.starts else None
        return DecodedResponse(status, fields=fields, position=position, matched=matched)

    def tables(self) -> dict[str, list[str]]:
        sent = isinstance(self.words, FieldWords) and self.words.starts
        starts = [self.grammar.symbols[start].rule_name for start in self.grammar.starts if sent]
        captures = [path_name(self.grammar, path) for path in self.paths]
        return super().tables() | {"capture": captures, "start": starts}

    def datasheet(self) -> Datasheet:
        sheet = super().datasheet()
        constants = {**sheet.constants, **self.words.constants}
        return dataclasses.replace(sheet, constants=constants, status_word="last")
