"""Dependency parsing: the oracle, training, the integer kernel and the shipped models."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import conllu
import numpy as np
import pytest

from parsegate import ParsegateError, marcus
from pysim.marcus.dependency import tagging, transitions
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.result import Dependencies
from pysim.marcus.dependency.scoring import score
from pysim.marcus.dependency.transitions import HEAD, TAG
from pysim.marcus.dependency.vocabulary import COLUMNS
from pysim.marcus.models import DATA
from pysim.marcus.workload import WORKLOAD, Workload
from pysim.text.treebank import Sentence, Word, parse_conllu, read_treebank
from tests.marcus.toy_treebank import toy_treebank


def test_a_move_is_free_just_when_exhaustive_search_can_still_reach_the_tree():
    size, end = 4, 5

    @cache
    def state(moves):
        if not moves:
            return transitions.new_nodes(np.ones(size), np.ones(size)), 0, 1
        nodes, top, front = state(moves[:-1])
        nodes = nodes.copy()
        return nodes, *transitions.advance(nodes, top, front, 0, moves[-1])

    def onward(moves):
        return [k for k, can in enumerate(transitions.allowed(*state(moves), end)) if can]

    @cache
    def trees(moves):
        if not onward(moves):
            return {tuple(head or end for head in state(moves)[0][1:, HEAD].tolist())}
        return set().union(*(trees((*moves, kind)) for kind in onward(moves)))

    def prefixes(moves):
        yield moves
        for kind in onward(moves):
            yield from prefixes((*moves, kind))

    assert len(trees(())) == 30  # the projective trees of four words with one root
    for moves in prefixes(()):
        for truth in trees(moves):
            lost = transitions.arcs_lost(*state(moves), end, np.array([-1, *truth]))
            for kind in onward(moves):
                assert (lost[kind] == 0) == (truth in trees((*moves, kind)))


@pytest.mark.parametrize("recipe", ["fast", "accurate"])
def test_a_toy_treebank_is_learned_and_its_model_survives_its_file(tmp_path, recipe):
    (tmp_path / "train").write_text(toy_treebank(100, seed=0))
    (tmp_path / "test").write_text(toy_treebank(40, seed=1))
    models = [marcus.train_treebank(tmp_path / "train", recipe=recipe, epochs=4) for _ in range(2)]
    models[0].save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == models[1].to_file().to_bytes()
    for engine in ("model", "float"):
        assert marcus.evaluate(tmp_path / "test", tmp_path / "model", engine=engine).las > 97


@pytest.fixture(params=["numpy", "numba"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(WORKLOAD, "lost", np.inf if request.param == "numba" else -np.inf)


@pytest.mark.parametrize("name", ["atis", "ewt"])
def test_scores_in_floats_equal_the_integer_network(name):
    chance = np.random.default_rng(0)
    for classifier in marcus.load_model(name).classifiers.values():
        network = classifier.network
        full = [np.where(chance.random(x.shape) < 0.5, 127, x) for x in network.layers]
        values = chance.integers(
            0, [feature.size for feature in classifier.features], (20, len(classifier.features))
        )
        for each in (classifier, replace(classifier, network=replace(network, layers=full))):
            plain = [each.network.scores(each.inputs(row)).tolist() for row in values]
            assert each.scores(values, use_float=False).tolist() == plain


@pytest.mark.parametrize("name", ["atis", "ewt"])
def test_a_sentence_is_parsed_alike_in_any_company(name, either_way):
    texts = ["Go", "show me the cheap flights from Boston to Denver", "Dogs bark .", "a " * 40]
    together = list(marcus.parse_all(texts, name))
    assert [r.to_json() for r in together] == [marcus.parse(t, name).to_json() for t in texts]


def test_a_small_input_loads_neither_numba_nor_scipy():
    script = (
        "import sys; from parsegate.cli import main;"
        "main(['marcus', 'parse', '--model', 'ewt', '--text', 'Dogs bark.']);"
        "sys.exit(bool({'numba', 'scipy', 'amaranth'} & set(sys.modules)))"
    )
    assert b"nsubj" in subprocess.check_output([sys.executable, "-c", script])


def test_numba_is_used_at_once_for_a_large_file_and_in_time_for_many_small_inputs(
    tmp_path, monkeypatch
):
    workload = Workload()
    choices = [workload.repays_compiling([20], folded=True) for _ in range(1000)]
    assert choices == sorted(choices) and (choices[10], choices[-1]) == (False, True)
    for copies, compiling in ((1000, False), (400_000, True)):
        monkeypatch.setattr(WORKLOAD, "lost", 0)
        (tmp_path / "in").write_text("show me flights\n" * copies)
        next(marcus.read_sentences(tmp_path / "in"))
        assert WORKLOAD.repays_compiling([3], folded=True) == compiling


@pytest.mark.parametrize("tagger", [True, False])
def test_a_model_without_floats_keeps_its_integers_and_survives_its_file(tmp_path, tagger):
    (tmp_path / "train").write_text(toy_treebank(60, seed=0))
    options = {"recipe": "accurate", "epochs": 3, "tagger": tagger}
    whole = marcus.train_treebank(tmp_path / "train", **options)
    marcus.train_treebank(tmp_path / "train", floats=False, **options).save(tmp_path / "model")
    bare = marcus.load_model(tmp_path / "model")
    file = bare.to_file()
    assert (file.version, file.to_bytes()) == (3, (tmp_path / "model").read_bytes())
    integers = {n: a.tolist() for n, a in whole.to_file().arrays.items() if "fixed." in n}
    assert {name: array.tolist() for name, array in file.arrays.items()} == integers
    values = np.random.default_rng(0).integers(0, 2, (50, len(bare.parser.features)))
    before, after = (model.parser.scores(values, use_float=True) for model in (whole, bare))
    assert np.abs(after - before).max() < 0.05 * np.abs(before).max()
    with pytest.raises(ParsegateError, match="only the accurate recipe"):
        marcus.train_treebank(tmp_path / "train", floats=False)


def test_the_shipped_models_files_are_under_a_megabyte():
    assert max(path.stat().st_size for path in DATA.glob("*.safetensors")) < 1_000_000


@pytest.mark.parametrize("name", ["atis", "ewt"])
def test_a_batch_equals_single_steps_and_always_gives_a_tree(name, either_way):
    model = marcus.load_model(name)
    chance = np.random.default_rng(0)
    for length in (1, 2, 3, 9, 25):
        rows = np.column_stack(
            [chance.integers(0, model.vocabulary.size(c), length) for c in COLUMNS]
        ).astype(np.int32)
        rows[::2, TAG] = 0
        heads, moves, tags = model.arcs(rows, [length])
        guesses = tagging.guess(model.tagger, rows, [length])
        nodes = transitions.new_nodes(rows[:, 0], tags)
        rows[:, tagging.GUESS] = guesses + 2
        features = tagging.feature_array(model.tagger.features)
        seen = tagging.observe_all(rows, np.array([0, length]), features)
        assert [model.tagger.scores(v, use_float=False).argmax() for v in seen] == guesses.tolist()
        assert len(list(model.steps(nodes, 1, length + 1, use_float=False))) == 2 * length - 1
        assert (heads.tolist(), moves.tolist()) == tuple(nodes[1:, HEAD:].T.tolist())
        assert heads.tolist().count(0) == 1
        Sentence([Word(n, "x", head=head) for n, head in enumerate(heads.tolist(), 1)]).check_tree()


def test_only_heads_and_labels_change_and_the_old_ones_are_not_read():
    text = "# sent_id = 1\n" + toy_treebank(1, seed=0)
    [sentence] = parse_conllu(text.split("\n"))
    blank = sentence.to_conllu([(None, "_")] * len(sentence.words))
    result = marcus.parse(blank)
    assert result.heads == marcus.parse(text).heads
    [before], [after] = conllu.parse(text), conllu.parse(result.to_conllu())
    assert after.metadata == before.metadata
    assert [token["head"] for token in after] == result.heads
    for old, new in zip(before, after, strict=True):
        assert {**old, "head": new["head"], "deprel": new["deprel"]} == new
    assert result.labels[:2] == ["nsubj", "root"]


def test_scores_count_every_word():
    arcs = [(2, "nmod:poss"), (0, "root"), (2, "obj"), (2, "punct")]
    words = [Word(n, "x", head=head, deprel=label) for n, (head, label) in enumerate(arcs, 1)]
    labels = ["nmod", "root", "obl", "punct"]
    found = Dependencies(None, Sentence(words), [2, 0, 2, 3], labels, [])
    assert score([Sentence(words)], [found]) == (75, 25, 50, 4, 1, 100, 100)
    joined = Dependencies(None, Sentence([*words[:2], Word(3, "xx")]), [2, 0, 2], labels[:3], [])
    assert score([Sentence(words)], [joined]).uas == pytest.approx(100 * 2 * 2 / (4 + 3))


@pytest.mark.parametrize(
    "change",
    [
        {"features": [["s9", "word", 5]]},
        {"tagger.features": [["w+1", "guess", 5]]},
        {"guesses": 0},
        {"left_moves": 0},
        {"tags": ["x"]},
        {"shifts": [99]},
    ],
)
def test_a_model_with_bad_settings_is_refused(change):
    file = marcus.load_model("atis").to_file()
    with pytest.raises(ParsegateError, match="damaged model"):
        DependencyModel.from_file(replace(file, settings=file.settings | change))


@pytest.mark.parametrize(
    ("name", "folder", "las", "from_words", "size"),
    [("atis", "Atis", 89.4, 88.5, 260_000), ("ewt", "EWT", 88.4, 82, 760_000)],
)
def test_the_shipped_models_accuracy(corpus, name, folder, las, from_words, size):
    dev = corpus / f"UD_English-{folder}" / "dev.conllu.gz"
    model = marcus.load_model(name)
    assert marcus.evaluate(dev, model).las >= las
    assert marcus.evaluate(dev, model, given="words").las >= from_words
    assert marcus.evaluate(dev, model, given="text").word_splits >= 98
    assert model.weight_bytes <= size
    assert "CC BY-SA 4.0" in model.credit

    sentences = read_treebank(dev)[:500]
    bare = [Sentence([w._replace(xpos="_", feats="_") for w in s.words]) for s in sentences]
    assert score(sentences, marcus.parse_all(bare, model)).las > las - 4
