"""Pages that show Fanty's network step by step, and parse trees."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pysim.arch.dynamic.catalogue import Catalogue
from pysim.arch.dynamic.circuit import unit_at
from pysim.arch.network.history import History
from pysim.arch.network.three_level import PRIMED
from pysim.arch.network.units import Network, UnitKind
from pysim.errors import ParsegateError
from pysim.forest.tree import Tree, TreeSummary, leaf_text
from pysim.pages import asset, embed, page

MAX_UNITS = 50_000
"""The most units that may leave rest in one page."""
_Change = tuple[int, float]  # a step and a potential
_HELPER_SUFFIX = re.compile(r"(?<=.)[<~].*")
PHASES = {
    "parse": "parsing",
    "local": "local learning",
    "global": "global learning",
    "deferred": "rehearsing",
    "again": "parsing again",
}


def trees_frame(title: str, outcome: TreeSummary) -> str:
    """What a result shows in Jupyter: a page whose slider goes through the trees."""
    script = asset(__name__, "tree.js", "trees_page.js")
    steps = max(len(outcome.trees), 1)
    style = asset(__name__, "style.css")
    document = page(title, _outcome(outcome), script, style, steps=steps, start=0)
    return embed(document, height=460 if outcome.trees else 150)


def network_page(
    title: str,
    tokens: Sequence[str],
    catalogue: Catalogue,
    history: History,
    outcomes: Mapping[int, TreeSummary],
    phases: Mapping[int, str],
    step: int,
    *,
    inhibition: str | None,
) -> str:
    """The table of the units that ever leave rest. `outcomes` and `phases` are by first step."""
    data = {
        "tokens": tokens,
        "units": _units(catalogue, history, competes=inhibition is not None),
        "outcomes": [{"from": first, **_outcome(each)} for first, each in outcomes.items()],
        "phases": [(first, PHASES[phase]) for first, phase in phases.items()],
        "inhibition": inhibition,
        "last": history.stable_after,
    }
    scripts = ("tree.js", "units.js", "table.js", "reasons.js", "inspector.js", "network_page.js")
    script = asset(__name__, *scripts)
    style = asset(__name__, "style.css")
    return page(title, data, script, style, steps=history.stable_after + 1, start=step)


def _units(catalogue: Catalogue, history: History, competes: bool) -> list[dict[str, Any]]:
    """Those that leave rest, and their parents and children; each refers to others by place."""
    units = history.active
    if len(units) > MAX_UNITS:
        raise ParsegateError(
            f"{len(units):,} units take part, and a page can show {MAX_UNITS:,}; try a shorter "
            "sentence, --rules or --vcd"
        )
    changes: dict[int, list[_Change]] = defaultdict(list)
    for step, (changed, potentials) in enumerate(history.changes, 1):
        for unit, potential in zip(changed.tolist(), potentials.tolist(), strict=True):
            changes[unit].append((step, round(potential, 4)))
    places = {unit: place for place, unit in enumerate(units)}

    def place_of(unit: int) -> int:
        if unit not in places:
            places[unit] = len(units)
            units.append(unit)
        return places[unit]

    network, described = catalogue.network, []
    for unit in _complete_matches(network, changes) if competes else ():
        place_of(unit)  # a loser may be inhibited before it ever leaves rest
    for unit in units:  # grows as silent inputs are found
        kind, name, span, children = catalogue[unit]
        fields: dict[str, Any] = {"kind": kind, "name": name, "changes": changes[unit]}
        if span and kind in ("match", "learn"):
            fields["parent"] = place_of(unit_at(network, span))
            fields["children"] = list(map(place_of, children))
            fields["recruited"] = unit >= network.size
        elif span:
            symbol, fields["start"], fields["length"] = span
            fields["label"] = "$" if symbol < 0 else network.grammar.symbols[symbol].name
            if kind == "nonterminal" and network.grammar.symbols[symbol].hidden:
                fields["helper"] = True
                fields["label"] = f"part of {_HELPER_SUFFIX.sub('', fields['label'])}"
                fields["name"] = f"{fields['label']}.{span[1] + 1}.{span[2]}"
        described.append(fields)
    return described


def _complete_matches(network: Network, changes: Mapping[int, list[_Change]]) -> list[int]:
    """The match units whose parts are all primed at some step."""
    primed = np.zeros(network.size, np.bool_)
    for unit, course in changes.items():
        if unit < network.size:
            primed[unit] = any(potential >= PRIMED for _, potential in course)
    lower, upper = network.links
    lacking = np.bincount(upper, weights=~primed[lower], minlength=network.size)
    return np.flatnonzero((network.kinds == UnitKind.MATCH) & (lacking == 0)).tolist()


def _outcome(outcome: TreeSummary) -> dict[str, Any]:
    trees = list(map(_nodes, outcome.trees))
    return {
        "status": outcome.status,
        "notes": outcome.notes,
        "trees": trees,
        "total": outcome.total,
    }


def _nodes(tree: Tree) -> list[dict[str, Any]]:
    """A flat list, parents first, since a tree can be deeper than JSON may nest."""
    nodes: list[dict[str, Any]] = []
    path, position = [-1], 0
    for part in tree.walk():
        if part is None:
            path.pop()
        elif isinstance(part, Tree):
            place = {"start": part.start, "length": part.end - part.start}
            nodes.append({"label": part.label, "parent": path[-1], **place})
            path.append(len(nodes) - 1)
        else:
            length = len(part) if isinstance(part, bytes) else 1
            place = {"start": position, "length": length, "leaf": True}
            nodes.append({"label": leaf_text(part), "parent": path[-1], **place})
            position += length
    return nodes
