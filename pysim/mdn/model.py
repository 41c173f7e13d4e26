"""A model: control rules with their weights, and a lexicon."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass
from pathlib import Path

from pysim.errors import Location, ParsegateError
from pysim.mdn.lexicon import CaseLexicon
from pysim.mdn.rules import Rules
from pysim.mdn.tables import read_toml
from pysim.modelfile import ModelFile, read_model
from pysim.text.files import PathLike

KIND, VERSION = "mdn", 1
SHIPPED = ("gsd", "paper")
DATA = Path(__file__).parent / "data"


@dataclass(frozen=True, repr=False)
class Model:
    rules: Rules
    lexicon: CaseLexicon

    def extended(self, *, rules: PathLike | None = None, lexicon: PathLike | None = None) -> Model:
        """This model, with the entries of a rule file and of a lexicon file laid over its own."""
        return Model(
            Rules.from_table(read_toml(rules), str(rules), self.rules) if rules else self.rules,
            CaseLexicon.from_table(read_toml(lexicon), str(lexicon), self.lexicon)
            if lexicon
            else self.lexicon,
        )

    def without_links(self) -> Model:
        """This model with its level rules alone, to see what spreading activation adds."""
        return Model(Rules(levels=self.rules.levels), self.lexicon)

    def save(self, path: PathLike) -> None:
        settings = {"rules": self.rules.to_table(), "lexicon": self.lexicon.to_table()}
        ModelFile(KIND, VERSION, settings, {}).write(path)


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
    )


@functools.cache
def _shipped(name: str) -> Model:
    if name == "paper":
        empty = Model(Rules(), CaseLexicon({}, {}))
        return empty.extended(rules=DATA / "rules.toml", lexicon=DATA / "lexicon.toml")
    return load_model(DATA / f"{name}.safetensors")
