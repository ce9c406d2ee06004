import csv
import sys
import zipfile
from pathlib import Path

import pytest

from mplgames import evaluate, minesweeper
from mplgames.__main__ import main
from mplgames.minesweeper import agents


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_bot.py").write_text("from mplgames.minesweeper.agents import simple as play")
    (tmp_path / "broken_bot.py").write_text("def play(:")

    def run(line):
        main(["evaluate", "--games", "5", "--jobs", "1", *line.split()])
        return capsys.readouterr().out

    yield run
    sys.modules.pop("my_bot", None)


def test_the_command_compares_a_local_module_and_writes_files(run, tmp_path):
    output = run("my_bot:play safest --level Intermediate --grid hex --csv a.csv --plot a.png")
    names = [line.split("  ")[0] for line in output.splitlines()[:3]]
    assert names == ["intermediate, hex, 5 games", "my_bot:play", "safest"]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    expected = evaluate(agents.simple, minesweeper.Board("intermediate", grid="hex"), 5)
    assert [int(row["score"]) for row in rows[:5]] == expected.scores.tolist()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("greedy --size 2x3", "2x3"),
        ("greedy --size 4×5", "4x5"),
        ("greedy --game 2048 --rows 2", "2x4"),
        ("simple --rows 4 --mines 3", "4x8/3"),
        ("mplgames.game2048.agents:greedy", "4x4"),
        ("random --game 2048", "4x4"),
        ("my_bot.py:play", "beginner"),
    ],
)
def test_the_command_finds_the_game(run, line, label):
    output = run(line)
    assert (output.split()[0], output.split()[-2:]) == (label, ["forfeits", "0"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nowhere:play", "cannot import nowhere"),
        ("broken_bot:play", "SyntaxError"),
        ("my_bot:missing", "no function 'missing'"),
        ("nowhere.py:play", "No such file"),
        ("my_bot.py:missing", "no function or class 'missing'"),
        ("my_bot", "give module:function"),
        ("best --level nightmare", "unknown level"),
        ("best --game 2048 --mines 3", "--mines is a setting of minesweeper"),
        ("best --csv nowhere/a.csv", "cannot write"),
        ("best --plot a.doc", "end the name"),
    ],
)
def test_bad_commands(run, line, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(line)
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_files_of_one_name_each_get_their_own_neighbours(run, tmp_path, jobs):
    for student in ("ann", "bo"):
        (tmp_path / student / "kit").mkdir(parents=True)
        (tmp_path / student / "early.py").write_text(f"WORD = '{student}-early'")
        (tmp_path / student / "kit" / "late.py").write_text(f"WORD = '{student}-late'")
        (tmp_path / student / "agent.py").write_text(
            "import early\n"
            "def play(position):\n"
            "    from kit import late\n"
            f"    raise ValueError(' '.join(['{student}', early.WORD, late.WORD]))\n"
        )
    output = run(f"ann/agent.py:play bo/agent.py:play --jobs {jobs}")
    for student in ("ann", "bo"):
        words = f"{student} {student}-early {student}-late"
        assert (
            f"{student}/agent.py:play forfeited 5, first game 0: raised ValueError: {words}"
            in output
        )
    assert not {"agent", "early", "kit", "kit.late"} & set(sys.modules)


def test_ctrl_c_shows_the_finished_games_and_exits_with_130(run, tmp_path, capsys):
    (tmp_path / "stopped.py").write_text("def play(position): raise KeyboardInterrupt")
    (tmp_path / "games.csv").write_text("a whole run")
    with pytest.raises(SystemExit, match="130"):
        run("simple stopped.py:play --csv games.csv")
    assert (tmp_path / "games.csv").read_text() == "a whole run"
    assert len((tmp_path / "games-unfinished.csv").read_text().splitlines()) == 1 + 5
    assert "stopped.py:play was interrupted" in capsys.readouterr().out


@pytest.mark.parametrize(("jobs", "name"), [(1, "ConnectFour"), (2, "ConnectFourGame")])
def test_an_agent_and_its_opponent_each_have_their_own_helpers(run, tmp_path, jobs, name):
    for student, col in (("ann", 0), ("bo", 9)):
        (tmp_path / student).mkdir()
        (tmp_path / student / "helpers.py").write_text(f"COL = {col}")
        agent = "import helpers\ndef play(board): return 'drop', helpers.COL"
        (tmp_path / student / "agent.py").write_text(agent)
    game = Path(__file__).parents[2] / "examples" / "connect_four.py"
    (tmp_path / "four.py").write_bytes(game.read_bytes())
    players = "ann/agent.py:play --opponent bo/agent.py:play"
    output = run(f"{players} --game four.py:{name} --jobs {jobs} --csv games.csv")
    assert "the opponent of ann/agent.py:play forfeited 5" in output
    for row in csv.DictReader((tmp_path / "games.csv").read_text().splitlines()):
        assert (row["won"], row["opponent_forfeit"][:12]) == ("True", "illegal move")
        assert "score" not in row


EXPORT = "Student,ID,Section,Lab (7)\nAnn,11,A,{}\nBo,12,A,{}\nCy,13,A,\n"


@pytest.fixture
def run_on_class(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "export.csv").write_text(EXPORT.format("", ""))

    def run_on_class(line, ann="", bo=""):
        with zipfile.ZipFile("class.zip", "w") as download:
            download.writestr("ann_11_1_work.py", ann)
            download.writestr("bo_12_2_work.py", bo)
        command, *options = line.split()
        main([command, "class.zip", "--jobs", "1", *options])
        return capsys.readouterr().out

    return run_on_class


@pytest.mark.slow
def test_checks_fill_a_gradebook_and_a_zip_of_feedback(run_on_class, tmp_path):
    (tmp_path / "teacher.py").write_text("CHECKS = {'double': lambda double: double(3) == 6}")
    output = run_on_class(
        "grade --checks teacher.py:CHECKS --check merge=check_merge --plot a.png "
        "--gradebook export.csv upload.csv --column Lab --feedback pages.zip",
        ann="def double(n): return 2 * n",
        bo="def double(n): return n * n",
    )
    assert output.split()[:6] == ["2", "checks", "mark", "double", "merge", "file"]
    assert "Read as a Canvas download: 2 students" in output
    assert "Not in the download: Cy (13)" in output
    assert (tmp_path / "upload.csv").read_text() == EXPORT.format("50.00", "0.00")
    with zipfile.ZipFile("pages.zip") as pages:
        assert pages.namelist() == ["ann.html", "bo.html"]


@pytest.mark.slow
def test_a_tournament_fills_a_gradebook(run_on_class, tmp_path):
    game = Path(__file__).parents[2] / "examples" / "connect_four.py"
    (tmp_path / "four.py").write_bytes(game.read_bytes())
    output = run_on_class(
        "tournament --game four.py:ConnectFour --games 2 --csv league.csv --plot league.png "
        "--gradebook export.csv upload.csv --column Lab",
        ann="def play(board): raise NotImplementedError",
        bo="def play(board): return board.legal_moves[0]",
    )
    assert output.splitlines()[1].split()[:3] == ["bo", "1", "100.00"]
    assert (tmp_path / "upload.csv").read_text() == EXPORT.format("0.00", "100.00")
    assert (tmp_path / "league.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grade --gradebook export.csv upload.csv --column Quiz", "one of 'Lab (7)'"),
        ("grade --gradebook missing.csv upload.csv", "No such file"),
        ("grade --gradebook export.csv nowhere/upload.csv --column Lab", "cannot write"),
        ("grade --gradebook export.csv upload.csv --column Lab --csv export.csv", "would replace"),
        ("grade --feedback class.zip", "would replace"),
        ("grade --column Lab", "goes with --gradebook"),
        ("grade --layout moodle", "nothing in it is named as in a Moodle download"),
        ("grade --check merge", "FUNCTION=CHECK"),
        ("grade --checks check_merge", "must be a dict"),
        ("tournament", "--game"),
        ("tournament --game 2048", "is a game for one"),
    ],
)
def test_bad_commands_for_a_class_are_refused_before_any_game(run_on_class, line, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        run_on_class(line)
    output = capsys.readouterr()
    assert (output.out, cause in output.err) == ("", True)


def test_two_checks_of_one_function_are_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["grade", str(tmp_path), *["--check", "merge=check_merge"] * 2])
    assert "merge has two checks" in capsys.readouterr().err
