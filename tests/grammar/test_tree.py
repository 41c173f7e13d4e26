"""The tree between a grammar's text and its rules."""

from pysim.grammar.expressions.rules import make_rules
from pysim.grammar.readers.abnf import AbnfReader
from pysim.grammar.readers.cfg import PcfgReader
from pysim.grammar.readers.gbnf import GbnfReader
from pysim.grammar.readers.jsgf import JsgfReader
from pysim.grammar.source import MAX_NESTING, GrammarSource


def read(reader, text, name="g"):
    return reader(GrammarSource(text, name)).read()


def test_the_outline_gives_each_part_and_its_place():
    assert str(read(GbnfReader, 'root ::= "a"\n  | ([0-9] root)+')).splitlines() == [
        "Definition name='root' namespace=g sign='::=' at g:1:1",
        "  Concatenation at g:1:10",
        "    Literal text='a' at g:1:10",
        "  Concatenation at g:2:5",
        "    Repeat least=1 most=None at g:2:17",
        "      Choice at g:2:5",
        "        Concatenation at g:2:6",
        "          CharacterSets spelling='[0-9]' sets=[[(48, 57)]] at g:2:6",
        "          RuleReference text='root' at g:2:12",
    ]


def test_a_continued_line_keeps_its_places():
    assert str(read(PcfgReader, "S -> A \\\n  'b' [1]")).splitlines()[1:] == [
        "  Concatenation probability=1.0 at g:1:1",
        "    RuleReference text='A' at g:1:6",
        "    Literal text='b' at g:2:3",
    ]


def test_each_file_has_its_own_names(tmp_path):
    (tmp_path / "lib.gram").write_text("grammar lib; public <x> = <y>; <y> = b;")
    tree = read(JsgfReader, "import <lib.x>; <r> = <x> <y>; <y> = a;", str(tmp_path / "g.gram"))
    assert f"Literal text='b' at {tmp_path / 'lib.gram'}:1:38" in str(tree)
    assert {s.name for s in make_rules(tree).symbols} == {"r", "y", "lib.x", "lib.y", "a", "b"}


def test_the_deepest_tree_can_be_printed():
    tree = read(AbnfReader, f"r = {'(' * MAX_NESTING}r{')' * MAX_NESTING}")
    assert str(tree).count("Choice") == MAX_NESTING


def test_repetitions_of_repetitions_do_not_recurse():
    assert len(make_rules(read(GbnfReader, 'root ::= "a"' + "{1}" * 20_000)).rules) == 1
