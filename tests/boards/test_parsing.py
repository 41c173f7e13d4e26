"""`--port`, through virtual boards, against the software parsers."""

import itertools
import json
import random
import re
import select
import shutil
import subprocess
import sys

import pytest

import parsegate
from parsegate.board import Noise, Port, parse_on_board, scan_on_board, virtual_board
from pysim.engine import longest_matches
from pysim.grammar.readers import read_grammar
from tests.boards.support import PATIENT, ROOT, SELMAN_HIRST

PARSEGATE = [sys.executable, "-m", "parsegate"]
MAX_LEN = 8


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards") / "my parser"
    return parsegate.generate(SELMAN_HIRST, folder, max_len=MAX_LEN).folder


@pytest.fixture(scope="module")
def shared_board(bundle):
    with virtual_board(bundle) as board:
        yield board


@pytest.fixture
def board(shared_board):
    shared_board.noise = None
    return shared_board


def on(board):
    return "--port", board.port, "--timeout", PATIENT


def sentences(count, seed):
    rng = random.Random(seed)
    words = [*["noun", "verb"] * 8, *["det", "adj", "prep"] * 3, "zebra"]
    return [" ".join(rng.choices(words, k=rng.choice([1, 2, 3, 3, 5, 8, 9]))) for _ in range(count)]


def less_from_host(done):
    """A command's outcome without what only a core's results say."""
    status, output, errors = done
    output, notes = re.subn(r', "from_host": \[.*?\]|  from the host.*\n', "", output)
    assert notes
    return status, output, errors


def test_ten_thousand_sentences(command, bundle, board, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(sentences(10_000, 1)))
    parse = ("parse", SELMAN_HIRST, tmp_path / "in.txt", "--json")
    found = command(*parse, *on(board), "--bundle", bundle)
    assert less_from_host(found) == command(*parse, "--max-len", MAX_LEN)
    statuses = [json.loads(line)["status"] for line in found[1].splitlines()]
    assert len(statuses) == 10_000
    assert set(statuses) == {"accept", "reject", "too-long", "unknown-token"}


def test_a_thousand_line_faults(bundle, board):
    software = parsegate.load(SELMAN_HIRST, max_len=MAX_LEN)
    board.noise = Noise(0.01, seed=1)
    for seed in itertools.count():
        texts = sentences(500, seed)
        results = parse_on_board(SELMAN_HIRST, texts, Port(board.port, bundle, timeout=PATIENT))
        assert [each.status for each in results] == [software.parse(t).status for t in texts]
        if board.noise.injected.total() >= 1000:
            break


def test_the_options_of_generate_stand_for_the_bundle(command, board):
    parse = ("parse", SELMAN_HIRST, "--text", "noun verb", *on(board), "--max-len")
    assert command(*parse, MAX_LEN)[0] == 0
    status, output, error = command(*parse, MAX_LEN + 1)
    assert (status, output) == (2, "")
    assert error.startswith(f"{board.port}: the board holds build")


def test_another_symbol_table_is_never_used(command, bundle, board, tmp_path):
    swapped = tmp_path / "swapped.cfg"
    swapped.write_text(SELMAN_HIRST.read_text().replace("'adj'", "'big'"))
    parse = ("parse", swapped, "--text", "noun verb", *on(board))
    assert "another grammar" in command(*parse, "--bundle", bundle)[2]
    assert "the board holds build" in command(*parse, "--max-len", MAX_LEN)[2]

    edited = parsegate.generate(SELMAN_HIRST, tmp_path / "edited", max_len=MAX_LEN).folder
    stored = edited / "grammar.json"
    stored.write_text(stored.read_text().replace("adj", "big"))
    assert "files have changed" in command(*parse, "--bundle", edited)[2]


def test_a_board_is_stale_once_its_verilog_is_edited(command, bundle, board, tmp_path):
    core = shutil.copytree(bundle, tmp_path / "copy") / "selman_hirst_parser_core.v"
    parse = ("parse", SELMAN_HIRST, "--text", "verb", *on(board), "--bundle", core.parent)
    core.write_bytes(core.read_bytes().replace(b"\n", b"\r\n"))
    assert command(*parse)[0] == 0
    core.write_bytes(core.read_bytes().replace(b" & ", b" | ", 1))
    assert "the board holds build" in command(*parse)[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--max-len", 9], "generated with max_len = 8, not 9"),
        (["--engine", "icarus"], "--port takes the place of --engine"),
        (["--timeout", "nan"], "the timeout must be"),
    ],
)
def test_options_that_cannot_hold_are_refused(command, bundle, board, options, cause):
    parse = ("parse", SELMAN_HIRST, "--text", "verb", *on(board), "--bundle", bundle)
    status, _, error = command(*parse, *options)
    assert status == 2
    assert cause in error


def test_the_two_commands_answer_each_line_of_a_pipe_as_it_comes(bundle, board):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PARSEGATE, "board", bundle], **pipes) as served:
        try:
            port = served.stdout.readline().strip()
            options = ["--port", port, "--bundle", bundle, "--timeout", str(PATIENT)]
            with subprocess.Popen([*PARSEGATE, "parse", SELMAN_HIRST, *options], **pipes) as host:
                for sentence in ("noun verb", "verb det noun"):
                    print(sentence, file=host.stdin, flush=True)
                    assert select.select([host.stdout], [], [], PATIENT)[0]
                    assert host.stdout.readline() == f"accept: {sentence}\n"
        finally:
            served.terminate()
    assert (served.returncode, host.returncode) == (0, 0)


def test_a_forest_comes_back_through_icarus(command, tmp_path):
    parsegate.generate(SELMAN_HIRST, tmp_path, arch="network", max_len=5)
    parse = ("parse", SELMAN_HIRST, "--text", "verb noun prep det noun", "--trees", 5, "--count")
    with virtual_board(tmp_path, simulator="icarus") as board:
        assert less_from_host(command(*parse, *on(board), "--bundle", tmp_path)) == command(*parse)


def test_a_folded_core_gives_the_spans_that_it_was_built_to_report(command, tmp_path):
    parsegate.generate(SELMAN_HIRST, tmp_path, max_len=5, report=["NP", "VP"])
    parse = ("parse", SELMAN_HIRST, "--text", "det noun verb noun", "--json", "--report")
    with virtual_board(tmp_path, simulator="icarus") as board:
        there = (*on(board), "--bundle", tmp_path)
        assert less_from_host(command(*parse, "NP", *there)) == command(*parse, "NP")
        assert "this bundle reports NP, VP, not NP2" in command(*parse, "NP2", *there)[2]


@pytest.mark.parametrize(
    ("parser", "sizes", "text"),
    [
        ("marcus", ["--max-len", 8], "Tom will hit Mary."),
        ("mdn", ["--nodes", 4], "彼が作曲した曲を聞いた。"),
    ],
)
def test_the_neural_parsers(command, tmp_path, parser, sizes, text):
    def parsed(*options):
        return command(parser, "parse", "--text", text, *options)

    assert command(parser, "generate", *sizes, "-o", tmp_path)[0] == 0
    with virtual_board(tmp_path, simulator="icarus") as board:
        assert parsed(*on(board), "--bundle", tmp_path) == parsed()
        assert "the board holds build" in parsed(*on(board))[2]
    assert parsed()[0] == 0


def test_a_scan_finds_matches_across_the_pieces_of_its_stream(command, tmp_path):
    grammar = read_grammar(ROOT / "examples" / "brackets.cfg")
    parsegate.generate(grammar, tmp_path, max_len=6, scan=True)
    tokens = random.Random(1).choices([0, 1, 0, 1, 0, 1, 2], k=120)
    cuts = [0, 1, 1, 3, *range(10, 121, 5)]
    pieces = [tokens[start:end] for start, end in itertools.pairwise(cuts)]
    with virtual_board(tmp_path, simulator="icarus") as board:
        found = list(scan_on_board(grammar, pieces, Port(board.port, tmp_path, timeout=PATIENT)))
        scan = ("scan", ROOT / "examples" / "brackets.cfg", "--text", ") ( ( ) ) (", "--max-len", 6)
        assert command(*scan, *on(board)) == command(*scan)
    assert found == [tuple(match) for match in longest_matches(grammar, tokens, 6)]
    assert {length for _, length in found} == {2, 4, 6}
