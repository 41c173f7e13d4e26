"""What users stored with a released format still opens, and means the same.

Never regenerate the files in `stored/`. Only one bundle of each format keeps its Verilog.
"""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

import parsegate
from parsegate import hardware
from pysim.wire.protocol import Beat, Kind
from pysim.wire.requests import request_for
from rtl_gen.arch import designs
from rtl_gen.arch.options import Options
from rtl_gen.bundle.identity import current_build_id, design_id
from rtl_gen.bundle.manifest import Bundle
from tests.marcus.toy_treebank import toy_treebank

STORED = Path(__file__).parent / "stored"
BUILD_IDS = {
    "bundle-v1-disambiguating": "21f4f9b27f2e9e65",
    "bundle-v1-folded": "a39a929e2ed330e6",
    "bundle-v1-lanes": "85c426edb98f3f71",
    "bundle-v1-learning": "08dc5354725185e2",
    "bundle-v1-marcus-parallel": "1b905383b3d52b8a",
    "bundle-v1-marcus-rules": "04ee70459e60f677",
    "bundle-v1-marcus-treebank": "dee45e6e27a0f554",
    "bundle-v1-mdn": "01802c05be5ffa7c",
    "bundle-v1-near-miss": "8a849ff5cbd44958",
    "bundle-v1-network": "384f1ec0246b8c78",
    "bundle-v1-scan": "a17a07dee2d92826",
    "bundle-v1-stream": "405159e05bbc578b",
    "bundle-v1-unlimited": "1da267a7d3d2819b",
    "bundle-v2-fields": "92e2eeb9b99f9cb0",
    "bundle-v2-filter": "6e6e58197c0bce43",
    "bundle-v2-folded-fields": "b534de21fbbd6f0b",
    "bundle-v2-lines": "3438076fc1cba808",
    "bundle-v2-marcus-rules": "7d26a97d20a0c106",
    "bundle-v2-marcus-tagger": "8b9ebc303636fcfd",
    "bundle-v2-mdn": "01802c05a0c0c1c3",
    "bundle-v2-pushdown": "2ea741d1b864c5e5",
    "bundle-v2-repair": "9b88bf10c16bf1ab",
    "bundle-v2-repair-scan": "df2534ff08d1ca2d",
    "bundle-v2-repair-slots": "ca144b67a1c71115",
    "bundle-v2-sideband": "bfabc5ecc0f10eec",
    "bundle-v2-starts": "b78f2d8a2a2e0951",
}


@pytest.mark.parametrize("folder", sorted(STORED.glob("bundle-*")), ids=lambda path: path.name)
def test_a_released_bundle_keeps_its_id_and_its_answers(folder):
    bundle = Bundle.open(folder)
    design = bundle.design()
    assert bundle.manifest.build_id == BUILD_IDS[folder.name]
    assert design_id(design) == BUILD_IDS[folder.name][:8]
    respond = design.shell_golden()
    for case in json.loads((folder / "vectors.json").read_text()):
        if design.bus.plain:
            request = list(map(Beat, case["tdata"], map(Kind, case["tuser"])))
        else:
            request = request_for(
                [[byte] for byte in case["tdata"] if byte != design.bus.delimiter]
            )
        assert list(respond(request)) == case["response"]


@pytest.mark.parametrize("name", ["folded", "lanes", "network", "scan", "stream", "unlimited"])
def test_a_new_option_changes_no_id_until_it_is_used(monkeypatch, name):
    @dataclasses.dataclass(frozen=True)
    class Later(Options):
        novelty: int = 64

    monkeypatch.setattr(designs, "Options", Later)
    monkeypatch.setattr(hardware, "Options", Later)
    bundle = Bundle.open(STORED / f"bundle-v1-{name}")
    restored = bundle.design()
    asked = hardware.design(restored.grammar, device="icebreaker", **bundle.manifest.settings)
    assert restored.options.novelty == asked.options.novelty == 64
    assert design_id(restored) == design_id(asked) == bundle.manifest.build_id[:8]
    asked.options = dataclasses.replace(asked.options, novelty=65)
    assert design_id(asked) != design_id(restored)


@pytest.mark.parametrize("name", ["bundle-v1-unlimited", "bundle-v2-pushdown"])
def test_a_whole_released_bundle_verifies_and_can_be_replaced(tmp_path, name):
    folder = shutil.copytree(STORED / name, tmp_path / "bundle")
    assert current_build_id(Bundle.open(folder)) == BUILD_IDS[name]
    assert parsegate.verify(folder, cases=30).passed
    parsegate.generate(parsegate.loads("S -> 'a'"), folder, name="later")
    assert not list(folder.glob("v?.v"))


@pytest.mark.parametrize(("version", "strength"), [(1, 9.376849228709844), (2, 9.786236489997242)])
def test_a_released_model_of_rules_parses_as_it_did(command, version, strength):
    text = "John should have scheduled the meeting."
    model = STORED / f"models-v{version}/rules.safetensors"
    result = json.loads(command("marcus", "parse", "--model", model, "--json", "--text", text)[1])
    assert result["tree"] == (
        "(S-decl (NP John) (AUX (modal should) (perf have)) "
        "(VP (verb scheduled) (NP (det the) (noun meeting))) (punct .))"
    )
    assert result["strength"] == pytest.approx(strength)


def test_a_released_treebank_model_parses_as_it_did(command, tmp_path):
    (tmp_path / "in.conllu").write_text(toy_treebank(3, seed=1))
    model = STORED / "models-v1/treebank.safetensors"
    output = command("marcus", "parse", "--model", model, "--json", tmp_path / "in.conllu")[1]
    assert [json.loads(line)["heads"] for line in output.splitlines()] == [
        [2, 0, 5, 5, 2, 9, 9, 9, 2, 13, 13, 13, 2],
        [2, 0, 4, 2],
        [2, 0, 4, 2, 8, 8, 8, 4],
    ]


def test_a_released_model_with_a_tagger_parses_as_it_did(command):
    text = "she saw the big cat of the hat on the pie"
    model = STORED / "models-v2/treebank.safetensors"
    result = json.loads(command("marcus", "parse", "--model", model, "--json", "--text", text)[1])
    assert " ".join(result["upos"]) == "PRON VERB DET ADJ NOUN ADP DET NOUN ADP DET NOUN"
    assert result["heads"] == [2, 0, 5, 5, 2, 8, 8, 5, 11, 11, 2]


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_japanese_model_parses_as_it_did(command, version):
    text = "太郎が店で買った本を読んだ。"
    model = STORED / f"models-v{version}/mdn.safetensors"
    result = json.loads(command("mdn", "parse", "--model", model, "--json", "--text", text)[1])
    assert result["heads"] == [2, 2, 3, 4, None]
    assert [link["case"] for link in result["links"]] == ["subject", "location", "object"]
