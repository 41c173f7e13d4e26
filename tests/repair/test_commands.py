import json

import pytest

import parsegate
from parsegate.board import Port, scan_on_board
from tests.arch.support import BRACKETS, EXAMPLES
from tests.boards.support import PATIENT

COMMANDS = EXAMPLES / "commands.gram"
SAID = ["--repair", 1, "--report", "device", "--json", "--text", "turn on uh the light"]


def test_a_core_sends_the_distance_and_the_host_adds_the_repair(command):
    status, output, _ = command("parse", COMMANDS, *SAID)
    software = json.loads(output)
    assert status == 1
    assert software == {
        "status": "near-miss",
        "line": 1,
        "distance": 1,
        "repaired": "turn on the light",
        "edits": [{"kind": "delete", "position": 2, "old": "uh", "new": None}],
        "slots": [{"rule": "device", "start": 2, "length": 2, "text": "the light"}],
        "unknown": ["uh"],
    }
    status, output, _ = command("parse", COMMANDS, *SAID, "--engine", "icarus")
    core = json.loads(output)
    assert status == 1 and software.items() <= core.items()
    assert core["input_slots"] == [{"rule": "device", "start": 3, "length": 2, "text": "the light"}]
    assert core["from_host"] == ["slots", "unknown", "repaired", "edits"]


@pytest.mark.parametrize("more", [[], ["--brief"]])
def test_each_line_of_a_file(command, tmp_path, more):
    (path := tmp_path / "said.txt").write_text("turn on fan\n\nturn fan\nfan\n")
    status, output, _ = command("parse", COMMANDS, path, "--repair", 1, "--json", *more)
    found = [
        (r["line"], r["status"], r.get("distance")) for r in map(json.loads, output.splitlines())
    ]
    assert (status, found) == (1, [(1, "accept", 0), (3, "near-miss", 1), (4, "reject", None)])


def test_a_whole_file(command, tmp_path):
    (path := tmp_path / "a.json").write_text("[1,\n2\n")
    _, output, _ = command("parse", EXAMPLES / "json.abnf", path, "--whole", "--repair", 1)
    assert 'token 7: insert "]"' in output


@pytest.mark.parametrize("engine", ["model", "icarus"])
def test_scan(command, tmp_path, engine):
    (path := tmp_path / "a.abnf").write_text('a = "needle"\n')
    arguments = ["--text", "a noodle, neXdle", "--max-len", 7, "--repair", 1, "--engine", engine]
    assert command("scan", path, *arguments)[1] == "[10:16] length 6, distance 1\n"
    found = json.loads(command("scan", path, *arguments, "--json")[1])
    assert found == {"end": 16, "length": 6, "status": "near-miss", "distance": 1}


def test_boards(command, tmp_path):
    parsegate.generate(COMMANDS, tmp_path / "a", repair=1, max_len=6, report="device")
    with parsegate.virtual_board(tmp_path / "a", simulator="icarus") as board:
        port = Port(board.port, tmp_path / "a", timeout=PATIENT)
        (result,) = parsegate.parse_on_board(COMMANDS, ["turn on uh fan"], port)
    assert (result.distance, result.repaired) == (1, "turn on fan")
    parser = parsegate.loads('a = "abc"', "abnf", repair=1)
    parsegate.generate(parser, tmp_path / "b", repair=1, max_len=4, scan=True)
    with parsegate.virtual_board(tmp_path / "b", simulator="icarus") as board:
        port = Port(board.port, tmp_path / "b", timeout=PATIENT)
        found = list(scan_on_board(parser, [b"xabc axc"], port))
    assert found == list(parser.scan("xabc axc", 4)) and {m[2] for m in found} == {0, 1}


def test_info_counts_the_edits():
    plain, repairing = (parsegate.info(COMMANDS, max_len=10, repair=k)["estimates"] for k in (0, 1))
    assert set(repairing) == {"stream", "folded"}
    assert all(repairing[arch]["lut"] > plain[arch]["lut"] for arch in repairing)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--near-miss"], "--repair cannot go with"),
        (["--arch", "pushdown"], "--repair needs --arch folded or --arch stream"),
        (["--arch", "network", "--max-len", 4], "--repair needs --arch folded or --arch stream"),
    ],
)
def test_cores_that_cannot_repair_say_so(command, arguments, cause):
    status, _, error = command("parse", BRACKETS, "--text", "(", "--repair", 1, *arguments)
    assert status == 2 and cause in error


def test_limits(monkeypatch):
    with pytest.raises(parsegate.ParsegateError, match="takes 0 to 8"):
        parsegate.load(BRACKETS, repair=9)
    monkeypatch.setattr("pysim.engine.repair.MAX_WORK", 1000)
    with pytest.raises(parsegate.ParsegateError, match="search for a repair passes the limit"):
        parsegate.load(EXAMPLES / "json.abnf", repair=2).parse("[" * 500)
