"""The main job from end to end: python examples/demo.py OUTPUT_FOLDER"""

import json
import sys
from collections import Counter
from pathlib import Path

import parsegate

SENTENCE = "noun verb det noun prep noun"  # John hit the man with Tom
MAX_LEN = 8


def json_of_any_length(folder: Path) -> None:
    parser = parsegate.load(Path(__file__).with_name("json.abnf"))
    bundle = parsegate.generate(parser, folder)
    print(f"Wrote a JSON core with no length limit: {folder / bundle.manifest.sources[0]}")

    text = json.dumps([{"id": n, "tags": ["a", [n / 8, None]]} for n in range(100)])
    texts = [text, text.replace("null", "nul")]
    for each, result in zip(texts, parsegate.simulate(parser, texts), strict=True):
        print(f"  {result.status.label}: {len(each):,} bytes in {result.cycles:,} simulated clocks")
        if result.status != parser.parse(each).status:
            sys.exit("The hardware and the software parser disagree")

    cases = [*parsegate.sample(parser, 50), *parsegate.sample(parser, 50, near_miss=True)]
    cases += ["[" * levels + "0" + "]" * levels for levels in (64, 1000)]
    core, model = (
        [result.status.label for result in parsegate.simulate(parser, cases, engine=engine)]
        for engine in ("amaranth", "model")
    )
    if core != model:
        sys.exit("The hardware and the golden model disagree")
    counts = ", ".join(f"{count} {status}" for status, count in Counter(core).items())
    print(f"  The golden model agrees on {len(cases)} more: {counts}")


def fantys_network(folder: Path) -> None:
    parser = parsegate.load(Path(__file__).with_name("selman_hirst.cfg"))
    bundle = parsegate.generate(parser, folder, arch="network", max_len=MAX_LEN)
    print(f"Wrote Fanty's network for {MAX_LEN} words: {folder / bundle.manifest.sources[0]}")

    (hardware,) = parsegate.simulate(parser, [SENTENCE], arch="network", max_len=MAX_LEN)
    print(f"  {hardware.status.label}: {SENTENCE!r} in {hardware.cycles} simulated clocks, as")
    for tree in hardware.trees():
        print(f"    {tree}")

    model = parsegate.trace(parser, SENTENCE, max_len=MAX_LEN)
    watched = parsegate.trace(parser, SENTENCE, max_len=MAX_LEN, engine="amaranth")
    steps = range(1, model.stable_after + 2)
    same_units = all((model.history.at(step) == watched.history.at(step)).all() for step in steps)
    same_trees = set(map(str, hardware.trees())) == set(map(str, parser.parse(SENTENCE).trees()))
    if not (same_units and same_trees):
        sys.exit("The hardware and the golden model disagree")
    print(
        f"  The golden model agrees: the same trees, and all {model.network.size} units alike "
        f"at each of {model.stable_after} steps"
    )


json_of_any_length(Path(sys.argv[1], "json"))
fantys_network(Path(sys.argv[1], "network"))
