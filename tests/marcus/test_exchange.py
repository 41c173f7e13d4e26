"""Networks out, as C and as tensors, and in from other tools."""

import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from parsegate import Status, marcus
from pysim.marcus.paper import training
from pysim.text.treebank import Sentence, Word
from rtl_gen.tools import run_tool
from tests.marcus.paper_cases import english
from tests.marcus.toy_treebank import toy_treebank

STORED = Path(__file__).parent.parent / "stored" / "models-v1"
DRIVER = r"""
#include <stdio.h>
#include "net.h"
int main(void) {
    static char line[9999];
    while (fgets(line, sizeof line, stdin)) {
        const char *forms[99];
        int count = 0;
        for (char *w = strtok(line, " \n"); w; w = strtok(NULL, " \n")) forms[count++] = w;
#ifdef NET_FLOOR
        net_record r[999];
        int length = 999;
        printf("%d", net_parse(forms, count, r, &length));
        for (int n = 0; n < length; n++)
            printf(" %d %d %d %d", r[n].op, r[n].name, r[n].node, r[n].child);
#else
        net_word words[99];
        net_node nodes[100];
        for (int n = 0; n < count / 2; n++)
            words[n].form = forms[2 * n], words[n].tag = net_tag(forms[2 * n + 1], "_", "_");
        net_parse(words, count / 2, nodes);
        for (int n = 0; n < count / 2; n++)
            printf("%s %d %s ", net_tags[words[n].tag][0], words[n].head, words[n].label);
#endif
        puts("");
    }
    return 0;
}
"""


def in_c(model, lines, folder):
    (folder / "net.h").write_text(marcus.export("header", model, name="net"))
    (folder / "main.c").write_text(DRIVER)
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -fsanitize=undefined -fno-sanitize-recover"
    run_tool("cc", [*flags.split(), "main.c"], folder)
    text = "".join(f"{line}\n" for line in lines).encode()
    done = subprocess.run([folder / "a.out"], input=text, capture_output=True, check=True)
    return [line.split() for line in done.stdout.decode().splitlines()]


@pytest.mark.parametrize("model", ["paper", STORED / "rules.safetensors"], ids=["new", "packets"])
def test_c_makes_the_rule_models_every_record(tmp_path, model):
    chance, texts = random.Random(0), english(100, seed=0)
    known = list(marcus.load_model().lexicon.common)
    for words in map(str.split, texts[:]):
        for _ in range(2):
            words[chance.randrange(len(words))] = chance.choice(["Zork", chance.choice(known)])
            texts.append(" ".join(words))
    results = list(marcus.parse_all(texts, model))
    codes = [Status.ACCEPT, Status.REJECT, Status.OVERFLOW]
    for result, row in zip(results, in_c(model, [r.text for r in results], tmp_path), strict=True):
        assert codes[int(row[0])] == result.status
        if len(result.run.records) < 100:  # the two cut off a loop at different lengths
            assert list(map(int, row[1:])) == [x for record in result.run.records for x in record]
    assert {Status.ACCEPT, Status.REJECT} <= {result.status for result in results}


@pytest.mark.parametrize(
    "model", ["atis", "accurate", STORED / "treebank.safetensors"], ids=["atis", "accurate", "v1"]
)
def test_c_tags_and_parses_exactly(tmp_path, toy, model):
    if model == "accurate":
        model = marcus.train_treebank(toy / "bank", recipe=model, epochs=1)
    model, chance = marcus.load_model(model), random.Random(0)
    odd = [
        "CAFÉ",
        "’s",
        "“",
        "—",
        ",",
        "İx",
        "猫",
        "B-52s",
        "NASA",
        "a.b@c",
        "Reblorking",
        "x" * 300,
    ]
    forms = [*model.vocabulary.words[:300], *odd * 5]
    tags = sorted(model.vocabulary.parts_of_speech) + ["_"] * (60 if model.tagger else 0)
    rows = [
        [(chance.choice(forms), chance.choice(tags)) for _ in range(n % 20 + 1)] for n in range(80)
    ]
    rows.append([(",", tags[-1])] * 2)
    sentences = [Sentence([Word(n, w, upos=t) for n, (w, t) in enumerate(row, 1)]) for row in rows]
    expected = [
        [
            str(x)
            for tag, *arc in zip(r.tags, r.heads, r.labels, strict=True)
            for x in (tag[0], *arc)
        ]
        for r in marcus.parse_all(sentences, model)
    ]
    assert in_c(model, [" ".join(map(" ".join, row)) for row in rows], tmp_path) == expected


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "bank").write_text(toy_treebank(100, seed=0))
    marcus.train_treebank(folder / "bank", epochs=4).save(folder / "model")
    return folder


def test_an_mlp_fitted_elsewhere_is_quantised_checked_and_built(command, toy, tmp_path):
    base = "--model", toy / "model"
    bank = "--treebank", toy / "bank"
    assert command("marcus", "export", "examples", *base, *bank, "-o", tmp_path / "x")[0] == 0
    examples = safetensors.numpy.load_file(tmp_path / "x")
    # Its own embeddings, a random layer whose levels far pass 6, and outputs by least squares.
    chance, features = np.random.default_rng(0), marcus.load_model(toy / "model").parser.features
    tables = {f.table: chance.normal(size=(40, 3)) for f in features}
    inputs = np.hstack(
        [tables[f.table][v] for f, v in zip(features, examples["values"].T, strict=True)]
    )
    first = chance.normal(size=(120, inputs.shape[1]))
    levels = np.maximum(inputs @ first.T, 0)
    second = np.linalg.solve(levels.T @ levels + 3e3 * np.eye(120), levels.T @ examples["best"])
    tensors = {f"embed.{name}.weight": table for name, table in tables.items()}
    np.savez(tmp_path / "w.npz", **tensors, **{"mlp.10.weight": second.T, "mlp.2.weight": first})

    args = "marcus", "import", tmp_path / "w.npz", *base, *bank, "--activation", "relu", "--json"
    status, out, _ = command(*args, "-o", tmp_path / "new")
    summary = json.loads(out)
    assert (status, summary["layers"][1]) == (0, 120)
    assert summary["same_parser_choices"] > 97
    assert summary["las"] > 90
    text = "she ate the pie"
    core = marcus.parse(text, tmp_path / "new", engine="icarus", lanes=12, max_len=4)
    assert core.heads == marcus.parse(text, tmp_path / "new").heads == [2, 0, 4, 2]


def test_exported_tensors_come_back_and_a_network_that_rounding_ruins_does_not(
    command, toy, tmp_path
):
    base = "--model", toy / "model"
    assert command("marcus", "export", "tensors", *base, "-o", tmp_path / "w")[0] == 0
    args = "marcus", "import", tmp_path / "w", *base, "--treebank", toy / "bank", "--json"
    status, out, _ = command(*args, "--activation", "relu6", "-o", tmp_path / "same")
    assert (status, json.loads(out)["same_tagger_choices"], json.loads(out)["las"]) == (0, 100, 100)

    tensors = safetensors.numpy.load_file(tmp_path / "w")
    tensors["layers.1.bias"] += 1e5  # changes no choice, but leaves the weights no bits
    safetensors.numpy.save_file(tensors, tmp_path / "w")
    status, _, err = command(*args, "--activation", "relu6", "-o", tmp_path / "ruined")
    assert (status, (tmp_path / "ruined").exists()) == (1, False)
    assert "nothing was written" in err


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"0.weight": np.array([print])}, "plain floats"),
        ({"0.weight": np.array([np.nan])}, "'0.weight' is no tensor of floats"),
        ({"0.kernel": np.ones(1)}, "'0.kernel' is not the NAME.weight"),
        ({"0.weight": np.ones((3, 5)), "1.weight": np.ones((26, 3))}, "but needs (3, 39)"),
        ({"0.weight": np.ones((3, 39))}, "layers, not 1"),
    ],
)
def test_bad_tensors_are_refused(command, tmp_path, tensors, message):
    np.savez(tmp_path / "w.npz", **tensors)
    args = tmp_path / "w.npz", "--model", "paper", "--activation", "relu", "-o", tmp_path / "out"
    status, _, err = command("marcus", "import", *args)
    assert (status, (tmp_path / "out").exists()) == (2, False)
    assert "w.npz: " in err
    assert message in err


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_rule_model_takes_a_network_of_other_units(tmp_path, monkeypatch, activation):
    monkeypatch.setattr(training, "_STEPS", 1500)
    monkeypatch.setattr("pysim.marcus.paper.patterns._SENTENCES", 30)
    (tmp_path / "b.lexicon").write_text("x: a\n")
    rules = "features a\nstart S p\nrule take in p: [a] -> attach\nrule done in p: [end] -> stop\n"
    (tmp_path / "b.rules").write_text(rules)
    base = marcus.train_rules(tmp_path / "b.rules")
    assert base.sight.input_names == ["stack:S", "1:end", "1:a"]
    first, second = (
        np.array([[0, 0, 20.0], [0, 20, 0]]),
        np.eye(2) * (8 if activation == "tanh" else 0.4),
    )
    np.savez(tmp_path / "w.npz", **{"0.weight": first, "2.weight": second, "2.bias": [-4.0, -4]})
    model, same = marcus.import_weights(tmp_path / "w.npz", base, activation=activation)
    model.save(tmp_path / "model")
    assert (same, model.network.sizes) == ({"parser": 100}, [3, 2, 2])
    real, fixed = (marcus.parse("x x", tmp_path / "model", engine=e) for e in ("float", "model"))
    assert real.rules == fixed.rules == ["take", "take", "done"]
    assert real.verdicts[0].activations == pytest.approx(np.tanh([2, -2]), abs=1e-4)
