"""Stages 6 and 7: link control rules and level control rules, each named and weighted."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
import tomli_w
from numpy.typing import NDArray

from pysim.mdn.candidates import CandidateArc
from pysim.mdn.facts import CHOICES, FACTS
from pysim.mdn.network import RELATIONS, SAME_NODE, WEIGHTS, Flags, LinkTable
from pysim.mdn.tables import VERSION, Table, checked, entry, one_of

Key = tuple[str, ...]
MAX_LEVEL_WEIGHT = 1000
MAX_COMBINATIONS = 100_000
SEPARATOR = "|"  # between the values of several facts, in the key of a weight


@dataclass(frozen=True)
class LinkRule:
    """Links every two nodes whose relation is as `when` says."""

    name: str
    when: dict[str, bool]
    weight: int
    complete: bool = False
    unless: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def holds(self) -> Flags:
        """For each relation, whether the rule applies."""
        relation = np.arange(1 << len(RELATIONS))

        def meets(answers: dict[str, bool]) -> Flags:
            mask = sum(1 << RELATIONS.index(name) for name in answers)
            value = sum(answer << RELATIONS.index(name) for name, answer in answers.items())
            return np.asarray(relation & mask == value)

        excepted = meets(self.unless) & bool(self.unless)
        return np.asarray(meets(self.when) & ~excepted & (relation & SAME_NODE != SAME_NODE))


@dataclass(frozen=True)
class LevelRule:
    """Adds `weights[values]` to the score of a candidate whose `facts` have those values.

    A rule written with `when` has one weight for all its combinations of values, and is `tied`.
    """

    name: str
    facts: tuple[str, ...]
    weights: dict[Key, float]
    tied: bool = False

    def keys(self, rows: Sequence[Key]) -> Iterator[Key]:
        """The values of this rule's facts in each row of all the facts."""
        return map(self._select, rows)

    @cached_property
    def _select(self) -> Any:
        first, *others = (FACTS.index(fact) for fact in self.facts)
        return itemgetter(first, *others) if others else itemgetter(slice(first, first + 1))


@dataclass(frozen=True)
class Rules:
    links: tuple[LinkRule, ...] = ()
    levels: tuple[LevelRule, ...] = ()

    @classmethod
    def from_table(cls, table: Table, file: str, base: Rules | None = None) -> Rules:
        """Read rules over `base`. A rule replaces one of the same name."""
        with entry("rules", file):
            checked(table, (), version=int, link=list, level=list)
        base = base or cls()
        found: dict[str, LinkRule | LevelRule] = {}
        for section in ("link", "level"):
            for number, row in enumerate(table.get(section, []), 1):
                with entry(f"{section} rule {number}", file):
                    rule = _read_link(row) if section == "link" else _read_level(row)
                    if row["name"] in found:
                        raise ValueError(f"there is already a rule named {row['name']!r}")
                    found[row["name"]] = rule
        inherited: list[LinkRule | LevelRule] = [*base.links, *base.levels]
        merged = ({rule.name: rule for rule in inherited} | found).values()
        return cls(
            tuple(rule for rule in merged if isinstance(rule, LinkRule)),
            tuple(rule for rule in merged if isinstance(rule, LevelRule)),
        )

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_table())

    def to_table(self) -> Table:
        return {
            "version": VERSION,
            "link": [_write_link(rule) for rule in self.links],
            "level": [_write_level(rule) for rule in self.levels],
        }

    @cached_property
    def link_table(self) -> LinkTable:
        weights = np.zeros(1 << len(RELATIONS), np.int64)
        complete = np.zeros(len(weights), bool)
        for rule in self.links:
            weights += rule.weight * rule.holds
            complete |= rule.holds & rule.complete
        return LinkTable(np.clip(weights, WEIGHTS.low, WEIGHTS.high), complete)

    @cached_property
    def weighted(self) -> list[LevelRule]:
        """The level rules, less those that training has yet to fill."""
        return [rule for rule in self.levels if rule.weights]

    def votes(self, candidates: Sequence[CandidateArc]) -> NDArray[np.float64]:
        """What each weighted level rule (a row) adds to each candidate's score (a column)."""
        rows = [candidate.facts for candidate in candidates]
        zeros = itertools.repeat(0.0)
        votes = [map(rule.weights.get, rule.keys(rows), zeros) for rule in self.weighted]
        flat = np.fromiter(itertools.chain(*votes), np.float64, len(votes) * len(rows))
        return flat.reshape(len(votes), len(rows))


def _read_link(row: Table) -> LinkRule:
    required = ("name", "when", "weight")
    checked(row, required, name=str, when=dict, unless=dict, weight=int, complete=bool)
    for answers in (row["when"], row.get("unless", {})):
        checked(answers, (), **dict.fromkeys(RELATIONS, bool))
    if not WEIGHTS.low <= row["weight"] <= WEIGHTS.high:
        raise ValueError(f"the weight must be from {WEIGHTS.low} to {WEIGHTS.high}")
    return LinkRule(**row)


def _write_link(rule: LinkRule) -> Table:
    table = {"name": rule.name, "when": rule.when, "weight": rule.weight, "complete": rule.complete}
    return table | ({"unless": rule.unless} if rule.unless else {})


def _read_level(row: Table) -> LevelRule:
    if isinstance(row, dict) and "by" in row:
        checked(row, ("name",), name=str, by=list, weights=dict)
        facts = _facts(row["by"])
        weights = {
            tuple(key.split(SEPARATOR)): _weight(weight)
            for key, weight in row.get("weights", {}).items()
        }
        if any(len(key) != len(facts) for key in weights):
            raise ValueError(f"each weight's key needs {len(facts)} values, joined by {SEPARATOR}")
        for fact, values in zip(facts, zip(*weights, strict=True), strict=False):
            _values(fact, list(set(values)))
        return LevelRule(row["name"], facts, weights)
    checked(row, ("name", "when", "weight"), name=str, when=dict, weight=(int, float))
    facts = _facts(list(row["when"]))
    choices = [_values(fact, values) for fact, values in row["when"].items()]
    if not 0 < math.prod(map(len, choices)) <= MAX_COMBINATIONS:
        raise ValueError(f"`when` must allow from 1 to {MAX_COMBINATIONS:,} combinations")
    weights = dict.fromkeys(itertools.product(*choices), _weight(row["weight"]))
    return LevelRule(row["name"], facts, weights, tied=True)


def _write_level(rule: LevelRule) -> Table:
    if not rule.tied:
        weights = {SEPARATOR.join(key): weight for key, weight in rule.weights.items()}
        return {"name": rule.name, "by": list(rule.facts), "weights": weights}
    choices = [list(dict.fromkeys(values)) for values in zip(*rule.weights, strict=True)]
    when = dict(zip(rule.facts, choices, strict=True))
    return {"name": rule.name, "when": when, "weight": next(iter(rule.weights.values()))}


def _facts(names: list[Any]) -> tuple[str, ...]:
    if not names:
        raise ValueError("a level rule must test at least one fact")
    return tuple(one_of(name, FACTS, "fact") for name in names)


def _values(fact: str, given: object) -> list[str]:
    values = [
        ("yes" if value else "no") if isinstance(value, bool) else str(value)
        for value in (given if isinstance(given, list) else [given])
    ]
    return [one_of(value, CHOICES[fact], fact) for value in values] if CHOICES[fact] else values


def _weight(value: object) -> float:
    if not isinstance(value, int | float) or not abs(value) <= MAX_LEVEL_WEIGHT:
        raise ValueError(f"a weight is a number within ±{MAX_LEVEL_WEIGHT}, not {value!r}")
    return float(value)
