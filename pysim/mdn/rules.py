"""Stages 6 and 7: link control rules and level control rules, each named and weighted."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import tomli_w

from pysim.fixed import Integers
from pysim.mdn.facts import CHOICES, FACTS
from pysim.mdn.lexicon import DEEP_CASES
from pysim.mdn.network import RELATIONS, SAME_NODE, TABLE_SHAPE, WEIGHTS, Flags, LinkTable
from pysim.mdn.tables import VERSION, Table, checked, entry, one_of

Key = tuple[str, ...]
MAX_LEVEL_WEIGHT = 1000
MAX_COMBINATIONS = 100_000
SEPARATOR = "|"  # between the values of several facts, in the key of a weight


@dataclass(frozen=True)
class LinkRule:
    """Links every two nodes whose relation is as `when` says.

    With `cases`, the weight goes by the deep cases of the earlier and the later phrase instead.
    """

    name: str
    when: dict[str, bool]
    weight: int
    complete: bool = False
    unless: dict[str, bool] = field(default_factory=dict)
    cases: dict[Key, int] | None = None
    fixed: bool = False  # training leaves the weight alone

    @cached_property
    def weights(self) -> Integers:
        """What the rule adds to each entry of a `LinkTable`."""
        by_cases = np.full(TABLE_SHAPE[1:], self.weight)
        for (earlier, later), weight in (self.cases or {}).items():
            by_cases[DEEP_CASES.index(earlier), DEEP_CASES.index(later)] = weight
        return np.where(self.holds[:, None, None], by_cases, 0)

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
    fixed: bool = False  # training leaves the weights alone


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
        weights = np.zeros(TABLE_SHAPE, np.int64)
        complete = np.zeros(len(weights), bool)
        for rule in self.links:
            weights += rule.weights
            complete |= rule.holds & rule.complete
        return LinkTable(np.clip(weights, WEIGHTS.low, WEIGHTS.high), complete)

    @cached_property
    def weighted(self) -> list[LevelRule]:
        """The level rules, less those that training has yet to fill."""
        return [rule for rule in self.levels if rule.weights]

    @cached_property
    def built_in(self) -> Rules:
        """What a core is made from: the link rules, less those that training has yet to fill."""
        filled = [rule for rule in self.links if rule.cases != {} or rule.complete]
        return Rules(tuple(replace(rule, fixed=False) for rule in filled))


def _read_link(row: Table) -> LinkRule:
    by_cases = isinstance(row, dict) and "cases" in row
    types = {"name": str, "when": dict, "unless": dict, "complete": bool, "fixed": bool}
    key, kind = ("cases", dict) if by_cases else ("weight", int)
    checked(row, ("name", "when", key), **types, **{key: kind})
    for answers in (row["when"], row.get("unless", {})):
        checked(answers, (), **dict.fromkeys(RELATIONS, bool))
    for weight in row["cases"].values() if by_cases else [row["weight"]]:
        if not isinstance(weight, int) or not WEIGHTS.low <= weight <= WEIGHTS.high:
            raise ValueError(f"a weight is a whole number from {WEIGHTS.low} to {WEIGHTS.high}")
    if not by_cases:
        return LinkRule(**row)
    cases = _keyed(row["cases"], ("case", "case"))
    for case in itertools.chain(*cases):
        one_of(case, DEEP_CASES, "deep case")
    return LinkRule(**{**row, "weight": 0, "cases": cases})


def _write_link(rule: LinkRule) -> Table:
    weight = {"weight": rule.weight} if rule.cases is None else {"cases": _joined(rule.cases)}
    table = {"name": rule.name, "when": rule.when, **weight, "complete": rule.complete}
    return table | ({"unless": rule.unless} if rule.unless else {}) | _write_fixed(rule)


def _write_fixed(rule: LinkRule | LevelRule) -> Table:
    return {"fixed": True} if rule.fixed else {}


def _keyed(weights: Table, facts: Sequence[str]) -> dict[Key, Any]:
    keyed = {tuple(key.split(SEPARATOR)): weight for key, weight in weights.items()}
    if any(len(key) != len(facts) for key in keyed):
        raise ValueError(f"each weight's key needs {len(facts)} values, joined by {SEPARATOR}")
    for fact, values in zip(facts, zip(*keyed, strict=True), strict=False):
        if fact in CHOICES:
            _values(fact, list(set(values)))
    return keyed


def _joined(weights: Mapping[Key, float]) -> Table:
    return {SEPARATOR.join(key): weight for key, weight in weights.items()}


def _read_level(row: Table) -> LevelRule:
    if isinstance(row, dict) and "by" in row:
        checked(row, ("name",), name=str, by=list, weights=dict, fixed=bool)
        facts = _facts(row["by"])
        given = {key: _weight(weight) for key, weight in row.get("weights", {}).items()}
        return LevelRule(row["name"], facts, _keyed(given, facts), fixed=row.get("fixed", False))
    checked(row, ("name", "when", "weight"), name=str, when=dict, weight=(int, float), fixed=bool)
    facts = _facts(list(row["when"]))
    choices = [_values(fact, values) for fact, values in row["when"].items()]
    if not 0 < math.prod(map(len, choices)) <= MAX_COMBINATIONS:
        raise ValueError(f"`when` must allow from 1 to {MAX_COMBINATIONS:,} combinations")
    weights = dict.fromkeys(itertools.product(*choices), _weight(row["weight"]))
    return LevelRule(row["name"], facts, weights, tied=True, fixed=row.get("fixed", False))


def _write_level(rule: LevelRule) -> Table:
    if not rule.tied:
        table = {"name": rule.name, "by": list(rule.facts), "weights": _joined(rule.weights)}
        return table | _write_fixed(rule)
    choices = [list(dict.fromkeys(values)) for values in zip(*rule.weights, strict=True)]
    when = dict(zip(rule.facts, choices, strict=True))
    weight = next(iter(rule.weights.values()))
    return {"name": rule.name, "when": when, "weight": weight} | _write_fixed(rule)


def _facts(names: list[Any]) -> tuple[str, ...]:
    if not names:
        raise ValueError("a level rule must test at least one fact")
    return tuple(one_of(name, FACTS, "fact") for name in names)


def _values(fact: str, given: object) -> list[str]:
    values = [
        ("yes" if value else "no") if isinstance(value, bool) else str(value)
        for value in (given if isinstance(given, list) else [given])
    ]
    return [one_of(value, CHOICES[fact], fact) for value in values] if fact in CHOICES else values


def _weight(value: object) -> float:
    if not isinstance(value, int | float) or not abs(value) <= MAX_LEVEL_WEIGHT:
        raise ValueError(f"a weight is a number within ±{MAX_LEVEL_WEIGHT}, not {value!r}")
    return float(value)
