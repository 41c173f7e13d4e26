"""`parsegate marcus`, its exports and its page."""

import json
import subprocess

import numpy as np
import pytest

from parsegate import marcus
from pysim.text.treebank import Sentence, Word
from rtl_gen.tools import run_tool
from tests.browser import HOSTILE, opened, slide
from tests.marcus.paper_cases import CASES
from tests.marcus.toy_treebank import toy_treebank


def test_parse_reports_each_sentence(command, tmp_path):
    (tmp_path / "in").write_bytes("John did clobber Mary.\r\n\r\nthe the\r\n".encode("utf-16"))
    status, out, _ = command("marcus", "parse", tmp_path / "in", "--json")
    good, bad = map(json.loads, out.splitlines())
    assert status == 1
    assert (good["status"], good["tree"]) == ("accept", CASES[22][1])
    assert (good["rules"][0], good["unknown"][0]["category"]) == ("declarative", "verb")
    assert good["strength"] > 1
    assert (bad["status"], bad["tree"]) == ("reject", None)
    assert command("marcus", "parse", "--text", CASES[9][0])[1].startswith(CASES[9][1])


def test_train_then_parse_and_eval(command, tmp_path):
    bank, model = tmp_path / "toy.conllu", tmp_path / "model"
    bank.write_text(toy_treebank(100, seed=0))
    status, out, _ = command(
        "marcus", "train", "--treebank", bank, "--dev", bank, "--epochs", 5, "-o", model, "--json"
    )
    assert (status, json.loads(out)["las"]) == (0, 100)
    assert command("marcus", "parse", bank, "--model", model)[:2] == (0, bank.read_text())
    assert json.loads(command("marcus", "eval", bank, "--model", model, "--json")[1])["uas"] == 100
    for given in ("words", "text"):
        out = command("marcus", "eval", bank, "--model", model, "--given", given, "--json")[1]
        assert [json.loads(out)[name] for name in ("las", "upos", "word_splits")] == [100] * 3


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["export", "examples", "--model", "atis", "-o", "OUT"], "needs a treebank"),
        (["export", "tensors"], "name a file with -o"),
        (["parse", "BANK", "--model", "paper"], "bank:1: this model parses raw sentences"),
        (["parse", "--text", "fish(det)"], "'fish' has no reading 'det'"),
        (["parse", "--text", "a", "--model", "nope"], "nope: no such file"),
        (["parse", "--text", "a", "--model", "BANK"], "not a Parsegate model"),
        (["parse", "--text", "a", "--lanes", "3"], "choose a simulator"),
        (["eval", "BANK", "--model", "paper"], "only a treebank model"),
        (["train", "--rules", "BANK", "-o", "OUT"], "bank:1:1: expected 'features'"),
        (["train", "--rules", "paper", "--epochs", "2", "-o", "OUT"], "only with --treebank"),
        (["train", "--treebank", "BANK", "--max-bytes", "9", "-o", "OUT"], "alone need"),
        (["generate", "--lanes", "99", "-o", "OUT"], "lanes must number from 1 to"),
        (["export", "header", "--name", "a;b", "-o", "OUT"], "no C identifier"),
    ],
)
def test_bad_requests_are_refused(command, tmp_path, args, message):
    (tmp_path / "bank").write_text(toy_treebank(2, seed=0))
    paths = {"BANK": tmp_path / "bank", "OUT": tmp_path / "out"}
    status, out, err = command("marcus", *(paths.get(arg, arg) for arg in args))
    assert (status, out) == (2, "")
    assert message in err
    assert not (tmp_path / "out").exists()


DRIVER = """
#include <stdio.h>
#include "weights.h"
int main(void) {
    int8_t inputs[NET_INPUTS];
    int32_t scores[NET_OUTPUTS];
    while (fread(inputs, sizeof inputs, 1, stdin)) {
        printf("%d", net_infer(inputs, scores));
        for (int j = 0; j < NET_OUTPUTS; j++) printf(" %ld", (long)scores[j]);
        puts("");
    }
    return 0;
}
"""


@pytest.mark.parametrize("name", ["paper", "atis"])
def test_the_c_header_infers_exactly(command, tmp_path, name):
    header = tmp_path / "weights.h"
    assert (
        command("marcus", "export", "header", "--model", name, "--name", "net", "-o", header)[0]
        == 0
    )
    (tmp_path / "main.c").write_text(DRIVER)
    run_tool("cc", ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c"], tmp_path)
    network = marcus.load_model(name).network
    chance, shape = np.random.default_rng(0), (200, network.sizes[0])
    values = chance.integers(*((0, 3) if name == "paper" else (-128, 128)), shape)
    inputs = (values * (chance.random(shape) < chance.random((200, 1)))).astype(np.int8)
    out = subprocess.run([tmp_path / "a.out"], input=inputs.tobytes(), capture_output=True).stdout
    expected = [[row.argmax(), *row] for row in network.scores(inputs)]
    assert [list(map(int, line.split())) for line in out.splitlines()] == expected


def test_verilog_reads_the_memory_image(tmp_path):
    network = marcus.load_model().network
    rows, lanes = network.image(max(network.sizes[1:])).shape
    bits = network.weight_bits
    (tmp_path / "w.mem").write_text(marcus.export("memory"))
    (tmp_path / "t.v").write_text(f"""
        module t; reg [{lanes * bits - 1}:0] w [0:{rows - 1}]; integer i, j;
        initial begin $readmemh("w.mem", w);
            for (i = 0; i < {rows}; i = i + 1) for (j = 0; j < {lanes}; j = j + 1)
                $display("%0d", $signed(w[i][j * {bits} +: {bits}]));
        end endmodule""")
    run_tool("iverilog", ["t.v"], tmp_path)
    found = list(map(int, run_tool("vvp", ["a.out"], tmp_path).split()))
    assert (
        found
        == np.vstack([np.pad(w, ((0, 0), (0, lanes - w.shape[1]))) for w in network.layers])
        .ravel()
        .tolist()
    )


def test_the_page_steps_through_both_kinds_of_parse(command, tmp_path):
    path = tmp_path / "page.html"
    assert command("marcus", "parse", "--text", CASES[3][0], "--html", path)[0] == 0
    parse = marcus.parse(CASES[3][0])
    assert path.read_text(encoding="utf-8") == parse.to_html()
    assert parse._repr_html_().startswith("<iframe")

    tagged = Sentence([Word(1, HOSTILE, upos="PRON"), Word(2, "sleeps", upos="VERB")])
    marcus.write_html(
        [parse, marcus.parse(tagged), marcus.parse("the </script>", engine="rules")], path
    )
    with opened(path.read_text(encoding="utf-8")) as tab:
        for step, rule in enumerate(parse.rules):
            slide(tab, step)
            assert tab.locator(".rival.chosen span").first.inner_text() == rule
        slide(tab, parse.rules.index("aux-inversion"))
        assert tab.locator("#buffer .word").all_inner_texts() == ["Has", "John", "scheduled"]
        slide(tab, len(parse.rules))
        assert tab.locator("#final .word").all_inner_texts() == parse.tree.leaves()
        assert tab.locator("#stack .cell").count() == 0
        labels = [subtree.label for subtree in parse.tree.subtrees()]
        assert tab.locator("#final .label").all_inner_texts() == labels

        tab.locator("select").select_option(index=1)
        assert tab.locator("#buffer .word").first.inner_text() == HOSTILE
        slide(tab, 3)
        assert tab.locator("#arcs .arc text").all_text_contents() == ["nsubj", "root"]

        tab.locator("select").select_option(index=2)
        assert "the lexicon lacks 4" in tab.locator("#outcome.failed").inner_text()
