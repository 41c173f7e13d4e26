"""A model: control rules with their weights, and a lexicon."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pysim.errors import Location, ParsegateError
from pysim.mdn import context_rule
from pysim.mdn.candidates import Candidates
from pysim.mdn.context_rule import ContextRule
from pysim.mdn.level_table import LevelTable, Votes
from pysim.mdn.lexicon import CaseLexicon
from pysim.mdn.rules import LinkRule, Rules
from pysim.mdn.tables import read_toml
from pysim.modelfile import ModelFile, read_model
from pysim.text.files import PathLike

KIND, VERSION = "mdn", 2
SHIPPED = ("gsd", "paper")
DATA = Path(__file__).parent / "data"
_EARLIER_LINKS = "earlier_links.toml"


@dataclass(frozen=True, repr=False)
class Model:
    rules: Rules
    lexicon: CaseLexicon
    context: ContextRule | None = None
    phrases_only: bool = False  # format 1, whose weights know only phrases and predicates

    @property
    def voters(self) -> list[str]:
        """The names of the rules in `votes`."""
        names = [rule.name for rule in self.rules.weighted]
        return [*names, context_rule.NAME] if self.context else names

    def votes(self, candidates: Candidates) -> Iterator[Votes]:
        """For each level rule, what it adds to each candidate's score."""
        yield from self._levels.votes(candidates)
        if self.context:
            yield self.context.votes(candidates)

    def scores(self, candidates: Candidates) -> Votes:
        scores = np.zeros(len(candidates))
        for votes in self.votes(candidates):
            scores += votes
        return scores

    @functools.cached_property
    def _levels(self) -> LevelTable:
        return LevelTable(self.rules.weighted)

    def extended(self, *, rules: PathLike | None = None, lexicon: PathLike | None = None) -> Model:
        """This model, with the entries of a rule file and of a lexicon file laid over its own."""
        model = self
        if rules:
            model = replace(model, rules=Rules.from_table(read_toml(rules), str(rules), self.rules))
        if lexicon:
            entries = CaseLexicon.from_table(read_toml(lexicon), str(lexicon), self.lexicon)
            model = replace(model, lexicon=entries)
        return model

    def with_links(self, links: tuple[LinkRule, ...]) -> Model:
        return replace(self, rules=Rules(links, self.rules.levels))

    def without_links(self) -> Model:
        """This model with its level rules alone, to see what spreading activation adds."""
        return self.with_links(())

    def save(self, path: PathLike) -> None:
        settings = {"rules": self.rules.to_table(), "lexicon": self.lexicon.to_table()}
        if self.context:
            settings[context_rule.NAME] = self.context.vocabulary.values
        arrays = self.context.arrays if self.context else {}
        ModelFile(KIND, 1 if self.phrases_only else VERSION, settings, arrays).write(path)


def load_model(model: Model | PathLike = "gsd") -> Model:
    """A shipped model by name, or a model file that `train` wrote."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and model in SHIPPED:
        return _shipped(model)
    if not os.path.exists(model):  # noqa: PTH110 (pathlib raises for an overlong name)
        cause = f"no such model file; the shipped models are {' and '.join(SHIPPED)}"
        raise ParsegateError(cause, Location(str(model)))
    file = read_model(model, {KIND: VERSION})
    return Model(
        Rules.from_table(file.setting("rules", dict), file.source),
        CaseLexicon.from_table(file.setting("lexicon", dict), file.source),
        ContextRule.from_file(file) if context_rule.NAME in file.settings else None,
        phrases_only=file.version == 1,
    )


def for_core(model: Model, built_in: Rules) -> Model:
    """The core of any shipped model serves the others, with its own links."""
    if built_in == model.rules.built_in:
        return model
    shipped = [*map(_shipped, SHIPPED), _shipped("paper").extended(rules=DATA / _EARLIER_LINKS)]
    known = [each.rules.built_in for each in shipped]
    serves = built_in in known and model.rules.built_in in known
    return model.with_links(built_in.links) if serves else model


@functools.cache
def _shipped(name: str) -> Model:
    if name == "paper":
        empty = Model(Rules(), CaseLexicon({}, {}))
        return empty.extended(rules=DATA / "rules.toml", lexicon=DATA / "lexicon.toml")
    return load_model(DATA / f"{name}.safetensors")
