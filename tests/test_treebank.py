import gzip

import pytest

from pysim.errors import ParsegateError
from pysim.text.treebank import read_treebank

TEXT = """\
# text = Café's open
1-2 Café's _ _ _ _ _ _ _ _
1 Café café NOUN _ _ 3 nsubj _ SpaceAfter=No
2 's be AUX _ _ 3 cop _ _
2.1 x _ _ _ _ _ _ _ _
3 open open ADJ _ _ 0 root _ _

""".replace(" ", "\t")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.conllu", TEXT.encode()),
        ("a.conllu", TEXT.strip().encode("utf-8-sig")),
        ("a.conllu", TEXT.replace("\n", "\r\n").encode("utf-16")),
        ("a.conllu.gz", gzip.compress(TEXT.encode())),
    ],
    ids=["plain", "bom", "windows", "gzip"],
)
def test_a_sentence_is_written_back_as_it_was(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    [sentence] = read_treebank(tmp_path / name, annotated=True)
    assert [word.head for word in sentence.words] == [3, 3, 0]
    assert sentence.words[0].notes == {"SpaceAfter": "No"}
    assert sentence.to_conllu() == TEXT


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tcop\t_", "\tcop", ":4: .* this has 9"),
        ("\tcop", "\tcop\t_", ":4: .* this has 11"),
        ("3\tcop", "x\tcop", ":4: HEAD must be a number or _"),
        ("0\troot", "7\troot", ":6: HEAD must be a number from 0 to 3"),
        ("0\troot", "2\troot", ":6: the heads form a cycle"),
        ("3\topen", "1\topen", ":6: expected the ID 3"),
        (TEXT, "# nothing", "holds no sentences"),
    ],
)
def test_errors_name_the_line(tmp_path, old, new, message):
    (tmp_path / "a").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(ParsegateError, match=message):
        read_treebank(tmp_path / "a", annotated=True)


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_a_final_space_that_is_not_ascii_is_data(tmp_path, space):
    text = TEXT.replace("SpaceAfter=No", f"SpacesAfter={space}").replace("open\n", f"open{space}\n")
    (tmp_path / "a").write_text(text.replace("\n", " \n"), encoding="utf-8")
    assert read_treebank(tmp_path / "a")[0].to_conllu() == text


def test_new_arcs_leave_none_of_the_enhanced_graph(tmp_path):
    text = TEXT.replace("nsubj\t_", "nsubj\t2.1:nsubj")
    (tmp_path / "a").write_text(text, encoding="utf-8")
    [sentence] = read_treebank(tmp_path / "a")
    assert sentence.to_conllu() == text
    arcs = [(word.head, word.deprel) for word in sentence.words]
    assert sentence.to_conllu(arcs) == TEXT.replace("2.1\tx" + "\t_" * 8 + "\n", "")


def test_a_broken_archive_is_refused(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(TEXT.encode())[:-9])
    with pytest.raises(ParsegateError, match=r"a\.gz"):
        read_treebank(tmp_path / "a.gz")
