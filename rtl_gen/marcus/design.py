"""Both parsers as designs for the common shell, bundle, simulators and FPGA flow."""

from __future__ import annotations

import random
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from pysim.errors import Location, ParsegateError
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.transitions import LEFT, RIGHT, SHIFT
from pysim.marcus.dependency.vocabulary import RESERVED, UNTAGGED
from pysim.marcus.dependency.wire import DependencyWire
from pysim.marcus.models import Model, load_model, wire_for
from pysim.marcus.paper.generation import sentences
from pysim.marcus.paper.lexicon import Code
from pysim.marcus.paper.machine import FIRE
from pysim.marcus.paper.rules import Op, members
from pysim.marcus.paper.wire import PaperWire
from pysim.marcus.wire import Golden, MarcusWire, sentence_request
from pysim.wire.protocol import Beat, Kind, Request, Response
from rtl_gen.design import Datasheet, Design
from rtl_gen.marcus.dependency_machine import DependencyMachine
from rtl_gen.marcus.images import memory_images
from rtl_gen.marcus.packets import ParserCore
from rtl_gen.marcus.paper_machine import PaperMachine

MODEL_FILE = "model.safetensors"
_CLOCKS_PER_PASS = 40
"""More than a pass ever takes beyond its inputs, or an action."""
_TAGGING = (
    "With tag 0, the core guesses the tag. Above the tag are the numbers of the word's longest "
    "listed suffix and prefix, or 1 if it has none, and then its shape: 2, plus 1 for a first "
    "capital (A to Z), 2 for a later one, 4 for capitals but no small letter, 8 for a digit, 16 "
    "for a hyphen and 32 for any of . / : @ _ and the comma."
)


class MarcusDesign(Design):
    kind = "marcus"

    def __init__(self, model: Model, wire: MarcusWire, terms: list[int], steps: int) -> None:
        """`terms` has the most inputs that are not 0 in each network."""
        self.model, self.wire = model, wire
        self.input_width, self.output_width = wire.input_width, wire.output_width
        self.patience = steps * sum(
            [first, *network.sizes[1:]][layer] + _CLOCKS_PER_PASS
            for network, lanes, first in zip(wire.networks, wire.shares, terms, strict=True)
            for layer, _ in network.passes(lanes if wire.lanes else max(network.sizes))
        )

    def golden(self) -> Callable[[Request], Response]:
        return Golden(self.wire)

    def files(self) -> dict[str, bytes]:
        images = memory_images(self.model, self.wire.lanes)
        return {MODEL_FILE: self.model.to_file().to_bytes()} | {
            name: text.encode() for name, text in images.items()
        }

    def settings(self) -> dict[str, Any]:
        return {"lanes": self.wire.lanes or "all", "max_len": self.wire.max_len}

    @abstractmethod
    def _sentences(self, chance: random.Random) -> Iterator[list[int]]:
        """Tokens of sentences, good and damaged, without end."""

    @abstractmethod
    def _token_name(self, token: int) -> str: ...

    def test_requests(self, count: int, seed: int) -> list[Request]:
        chance, wire = random.Random(seed), self.wire
        source = self._sentences(chance)
        token = Beat(next(source)[0])
        requests: list[Request] = [
            sentence_request([]),
            [token, Beat(0, Kind.EMPTY), token],
            [token, token._replace(kind=Kind.ALTERNATIVE), token],
            [token, Beat((1 << self.input_width) - 1)],
        ]
        # One long sentence takes as many clocks as all the others, unless the model is small.
        if wire.max_len <= 64 or count >= 1000:
            requests += [[token] * wire.max_len, [token] * (wire.max_len + 1)]
        plain = max(count - len(requests) - 6, 4)
        requests += map(sentence_request, islice(source, plain - plain // 4))
        chance.shuffle(requests)

        def command(*words: int) -> Request:
            return [Beat(word, Kind.COMMAND) for word in words]

        weights = [chance.getrandbits(wire.weight_bits) for _ in range(wire.lanes or 1)]
        requests += [command(wire.rows, *weights), command(0), command(0, 1, *weights)]
        requests += [[*command(0, *weights[1:]), token], [token, *command(0)]]
        requests.append(command(max(wire.rows - 1, 0), *weights))
        return [*requests, *map(sentence_request, islice(source, plain // 4))]

    def describe(self, request: Request) -> str:
        return " ".join(
            self._token_name(beat.data)
            if beat.kind == Kind.TOKEN and self.wire.knows(beat.data)
            else f"<{beat.kind.name.lower()} {beat.data}>"
            for beat in request
        )

    def _datasheet(
        self,
        summary: str,
        protocol: list[str],
        constants: Mapping[str, int],
        tables: Mapping[str, list[str]],
    ) -> Datasheet:
        wire = self.wire
        fields = ", ".join(f"{name} ({bits} bits)" for name, bits in wire.result_fields.items())
        protocol.append(f"From the lowest bit, a result holds: {fields}.")
        numbers = {"MAX_LEN": wire.max_len, **constants}
        numbers |= {f"{name.upper()}_BITS": bits for name, bits in wire.result_fields.items()}
        if wire.lanes:
            numbers |= {"LANES": wire.lanes, "ROWS": wire.rows, "WEIGHT_BITS": wire.weight_bits}
            protocol.append(
                "A packet of COMMAND beats replaces one row of weights.mem: the row's number, then "
                "LANES weights in two's complement, from the lowest. A reset does not undo it."
            )
        return Datasheet(summary, protocol, numbers, tables)


class PaperDesign(MarcusDesign):
    wire: PaperWire

    def __init__(self, wire: PaperWire) -> None:
        super().__init__(wire.model, wire, wire.network.sizes[:1], 2 * wire.limits.records)
        self.grammar, self.lexicon = wire.model.grammar, wire.model.lexicon
        self.patience += wire.limits.records * 3 * max(len(r.actions) for r in self.grammar.rules)

    def core(self) -> ParserCore:
        return ParserCore(self.wire, PaperMachine(self.wire))

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"stack_depth": self.wire.limits.stack_depth}

    def _sentences(self, chance: random.Random) -> Iterator[list[int]]:
        readings = list(self.lexicon.counts)
        for sentence in sentences(self.grammar, self.lexicon, chance.getrandbits(32)):
            codes = [Code(reading.features) for reading in sentence[: self.wire.max_len]]
            place, other = chance.randrange(len(codes)), chance.choice(readings)
            noise = self.wire.code(chance.getrandbits(self.wire.token_bits))
            changes = [self.lexicon.default_code, Code.of([sentence[place], other])]
            changes += [Code(other.features), noise]
            if chance.random() < 0.5:
                codes[place] = chance.choice(changes)
            yield [self.wire.token(code) for code in codes]

    def _token_name(self, token: int) -> str:
        sure, unsure = (
            [self.grammar.features[b] for b in members(x)] for x in self.wire.code(token)
        )
        return f"[{' '.join(sure + [f'{name}?' for name in unsure])}]"

    def datasheet(self) -> Datasheet:
        ops = {op.name: int(op) for op in (Op.CREATE, Op.INSERT, Op.ATTACH, Op.LABEL)}
        return self._datasheet(
            f"Marcus's parser with {len(self.grammar.rules)} rules, picked by a neural network.",
            [
                "A token has a bit for each feature that the word surely has, and above those "
                "FEATURES bits, a bit for each that it may have.",
                "The response is the status, then the records of the tree in the order of their "
                "making. Node 2 is the root, and the word at position p is node 2p + 1.",
                "OP_CREATE and OP_INSERT make a node, OP_LABEL adds to its label, OP_ATTACH gives "
                "it a child, and OP_FIRE has a rule's number in place of a name's.",
                "OVERFLOW means that the stack, the buffer or the memory of records was full.",
            ],
            {
                "FEATURES": self.wire.feature_bits,
                "STACK_DEPTH": self.wire.limits.stack_depth,
                **{f"OP_{name}": number for name, number in (ops | {"FIRE": FIRE}).items()},
            },
            {
                "feature": list(self.grammar.features),
                "name": list(self.grammar.names),
                "rule": [rule.name for rule in self.grammar.rules],
            },
        )


class DependencyDesign(MarcusDesign):
    wire: DependencyWire

    def __init__(self, wire: DependencyWire) -> None:
        terms = [classifier.terms for classifier in wire.model.classifiers.values()]
        super().__init__(wire.model, wire, terms, 2 * wire.max_len + 8)
        vocabulary = wire.model.vocabulary
        reserved = ["<none>", "<unknown>"]
        self.words = [*reserved, *vocabulary.words]
        self.tags = [*reserved, *(" ".join(tag) for tag in vocabulary.tags)]

    def core(self) -> ParserCore:
        return ParserCore(self.wire, DependencyMachine(self.wire))

    def _sentences(self, chance: random.Random) -> Iterator[list[int]]:
        sizes = list(map(self.wire.model.vocabulary.size, self.wire.token_fields))
        while True:
            length = min(1 + int(chance.expovariate(0.3)), self.wire.max_len)
            words = [[int(size * chance.random() ** 2) for size in sizes] for _ in range(length)]
            for numbers in words if self.wire.model.tagger else ():
                numbers[1] = numbers[1] if chance.random() < 0.3 else UNTAGGED
            yield list(map(self.wire.token, words))

    def _token_name(self, token: int) -> str:
        word, tag, *_ = self.wire.numbers(token)
        return f"{self.words[word]}/{self.tags[tag]}"

    def datasheet(self) -> Datasheet:
        model: DependencyModel = self.wire.model
        kinds = {SHIFT: "root", LEFT: "left", RIGHT: "right"}
        moves = zip(model.vocabulary.kinds.tolist(), model.vocabulary.labels, strict=True)
        protocol = [
            "A token has the word's number in its low WORD_BITS bits, and the tag's above. "
            "Words are looked up in lower case, with every digit as 0.",
            "The response is the status, then a result for each word. Heads count from 1, with "
            "0 for the root, and the move gives the label.",
        ]
        constants = {"WORD_BITS": self.wire.WORD_BITS}
        tables = {
            "word": self.words,
            "tag": self.tags,
            "move": [f"{kinds[k]} {x}" for k, x in moves],
        }
        if model.tagger:
            protocol.insert(1, _TAGGING)
            constants |= {f"{name.upper()}_BITS": n for name, n in self.wire.token_fields.items()}
            tables["suffix"] = [*self.words[:RESERVED], *model.vocabulary.suffixes]
            tables["prefix"] = [*self.words[:RESERVED], *model.vocabulary.prefixes]
        summary = f"A dependency parser steered by an integer neural network. {model.credit}"
        return self._datasheet(summary.strip(), protocol, constants, tables)


def design_of(wire: PaperWire | DependencyWire) -> MarcusDesign:
    return PaperDesign(wire) if isinstance(wire, PaperWire) else DependencyDesign(wire)


def restore(settings: dict[str, Any], folder: Path) -> MarcusDesign:
    try:
        return design_of(wire_for(load_model(folder / MODEL_FILE), **settings))
    except TypeError:
        raise ParsegateError("the manifest's settings are damaged", Location(str(folder))) from None
