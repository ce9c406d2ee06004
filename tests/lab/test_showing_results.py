import argparse
import csv
import io
import sys
import time

import pytest
from matplotlib.figure import Figure

from mplgames import compare, evaluate, game2048, minesweeper
from mplgames.lab import cli as command
from mplgames.minesweeper import agents

ODD_NAME = r"<b>$\oops$"


@pytest.fixture(scope="module")
def mines():
    return compare({ODD_NAME: agents.simple, "safest": agents.safest}, minesweeper.Board(), 20)


@pytest.fixture(scope="module")
def tiles():
    return compare([game2048.agents.random, game2048.agents.greedy], game2048.Board(3), 20)


def test_tables(mines, tiles):
    for text in (str(mines), mines._repr_html_(), mines["safest"]._repr_html_()):
        assert f"{mines['safest'].win_rate:.1%}" in text
    assert "<b>" not in mines._repr_html_()
    assert ODD_NAME in str(mines)
    assert "reached" not in str(mines)
    assert f"reached {tiles['greedy'].top_tiles.max()}" in str(tiles["greedy"])


def test_plots_show_every_game_and_take_names_literally(mines, tiles):
    for results in (mines[ODD_NAME], tiles["greedy"]):
        ax = results.plot(Figure().add_subplot())
        assert sum(bar.get_height() for bar in ax.patches) == 20
        ax.figure.savefig(io.BytesIO())
    for comparison, measure in ((mines, "win_rate"), (tiles, "mean_score")):
        ax = comparison.plot(Figure().add_subplot())
        expected = [getattr(results, measure) for results in comparison.values()]
        assert [bar.get_width() for bar in ax.patches] == expected
        ax.figure.savefig(io.BytesIO())


def test_pandas(tiles):
    pandas = pytest.importorskip("pandas")
    results = tiles["greedy"]
    assert results.to_pandas().to_dict() == pandas.DataFrame(results).to_dict()
    assert tiles.to_pandas().groupby("agent").score.mean()["greedy"] == results.mean_score


def test_replay_shows_the_game_and_sets_no_record(mines, tiles, home):
    for results in (mines["safest"], tiles["random"]):
        game = results.replay(3)
        game.replayer.seek(game.replayer.length)
        assert game.replayer.history.board.get_state() == results.history(3).board.get_state()
        game.close()
    assert not home.exists()


@pytest.mark.parametrize("progress", [True, False])
def test_progress_bar(capsys, progress):
    def slow(tiles):
        time.sleep(0.3)

    evaluate(slow, game2048.Board(), 2, progress=progress)
    assert ("2/2" in capsys.readouterr().err) == progress


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_bot.py").write_text("from mplgames.minesweeper.agents import simple as play")
    (tmp_path / "broken_bot.py").write_text("def play(:")

    def run(line):
        command.add_arguments(parser := argparse.ArgumentParser())
        command.run(parser.parse_args(["--games", "5", "--jobs", "1", *line.split()]))
        return capsys.readouterr().out

    yield run
    sys.modules.pop("my_bot", None)


def test_the_command_compares_a_local_module_and_writes_files(run, tmp_path):
    output = run("my_bot:play safest --level Intermediate --grid hex --csv a.csv --plot a.png")
    assert output.split()[:4] == ["intermediate,", "hex", "my_bot:play", "safest"]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    expected = evaluate(agents.simple, minesweeper.Board("intermediate", grid="hex"), 5)
    assert [int(row["score"]) for row in rows[:5]] == expected.scores.tolist()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("greedy --size 2x3", "2x3"),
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
        ("my_bot", "give module:function"),
        ("best --level nightmare", "unknown level"),
        ("best --game 2048 --mines 3", "--mines is a setting of minesweeper"),
        ("best --csv nowhere/a.csv", "cannot write"),
        ("best --plot a.doc", "end the name"),
    ],
)
def test_bad_commands(run, line, cause):
    with pytest.raises(ValueError, match=cause):
        run(line)
