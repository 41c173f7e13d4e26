"""Requests and responses of the papers' parser: coded words in, the records of a tree out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from pysim.errors import ParsegateError
from pysim.marcus.network import Perceptron
from pysim.marcus.paper.lexicon import Code, Token
from pysim.marcus.paper.machine import FIRE, Limits, Record, Run, run
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.paper.result import Parse
from pysim.marcus.wire import MAX_LEN, MarcusWire, sentence_request
from pysim.wire.protocol import Request, Response, Status, status_of

_RECORDS_PER_WORD = 8


class PaperWire(MarcusWire):
    """A token is a word's sure features, then its unsure ones. A result is a `Record`."""

    def __init__(
        self, model: PaperModel, lanes: int | None, max_len: int, stack_depth: int
    ) -> None:
        super().__init__(model.networks, lanes, max_len)
        if not 0 < stack_depth <= MAX_LEN:
            raise ParsegateError(f"the stack's depth must be from 1 to {MAX_LEN:,}")
        self.model = model
        self.feature_bits = len(model.grammar.features)
        self.token_bits = 2 * self.feature_bits
        self.max_results = _RECORDS_PER_WORD * max(max_len, 8)
        self.limits = Limits(stack_depth, self.max_results)
        self.node_bits = (2 * self.max_results + 2).bit_length()
        self.result_fields = {"op": 3, "name": 8, "node": self.node_bits, "child": self.node_bits}

    def knows(self, token: int) -> bool:
        return not token >> self.token_bits

    def code(self, token: int) -> Code:
        unsure, sure = divmod(token, 1 << self.feature_bits)
        return Code(sure, unsure)

    def token(self, code: Code) -> int:
        return code.sure | code.unsure << self.feature_bits

    def parser(self, networks: Sequence[Perceptron]) -> Callable[[Sequence[int]], Response]:
        judge = replace(self.model, network=networks[0]).judge()

        def parse(tokens: Sequence[int]) -> Response:
            codes = [self.code(token) for token in tokens]
            outcome = run(self.model.grammar, codes, lambda view: judge(view).rule, self.limits)
            return [outcome.status, *map(self.pack, outcome.records)]

        return parse

    def request(self, tokens: Sequence[Token]) -> Request:
        return sentence_request(self.token(token.code) for token in tokens)

    def decode(
        self, tokens: Sequence[Token], response: Response, cycles: int | None = None
    ) -> Parse:
        """The tree and the rules are the core's. The host retraces those rules' steps only to find
        the strength, the unknown words' categories and the reason for a failure."""
        status = status_of(response)
        if status not in (Status.ACCEPT, Status.REJECT, Status.OVERFLOW):
            too_long = f"longer than the core's limit of {self.max_len:,} words"
            reason = too_long if status == Status.TOO_LONG else "the core refused the request"
            return Parse(self.model, tokens, "fixed", Run(status, reason, [], []), cycles)
        records = [Record(*self.unpack(word)) for word in response[1:]]
        fired = (record.name for record in records if record.op == FIRE)
        # A core whose records are full stops at the next rule without naming it: any will do.
        beyond = 0 if status == Status.OVERFLOW else None
        codes = [token.code for token in tokens]
        try:
            retraced = run(self.model.grammar, codes, lambda _: next(fired, beyond), self.limits)
        except IndexError:
            retraced = None
        if retraced is None or (retraced.status, retraced.records) != (status, records):
            raise ParsegateError("the core's response does not follow from this model's rules")
        return Parse(self.model, tokens, "fixed", retraced._replace(records=records), cycles)
