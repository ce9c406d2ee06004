"""What earlier releases wrote must open whole. Each sample's `expected.json` says what it holds."""

import json
import runpy
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from sessions import lose, mines, start

from mplgames import game2048, load, minesweeper
from mplgames.core.records import Recorder, kept_game, summaries
from mplgames.toolkit import cli

RELEASED = Path(__file__).parents[2] / "released"


def facts(history):
    return {"cursor": history.cursor, "steps": len(history.steps), "text": str(history.board)}


def entries():
    return [game for summary in summaries() for game in summary.games]


def read_records(folder, key, monkeypatch):
    """Return the table of records, and check that adding a game leaves the others whole."""
    rows = [
        [s.game, s.label, len(s.games), s.win_rate, s.best_time, s.best_score] for s in summaries()
    ]
    before = entries()
    Recorder(session := start(mines()), pytest.fail)
    lose(session)
    assert [game for game in entries() if game.id != session.history.id] == before
    assert kept_game(session.history.id).board.status == "lost"
    return rows


def read_kept_games(folder, key, monkeypatch):
    return sorted(str(kept_game(game.id).board) for game in entries() if game.kept)


def read_network(folder, key, monkeypatch):
    return pytest.approx(game2048.Network.load(folder / key).weights.sum(dtype=float))


def read_save(folder, key, monkeypatch):
    for rules in folder.glob("*.py"):
        runpy.run_path(str(rules))
    return facts(load(folder / key).history)


def run_command(folder, key, monkeypatch):
    """Return the game that a command resumes, and check that it goes on being kept."""
    game, *options = key.split()
    seen = []

    def look_and_undo(game, snapshot):
        seen.append(facts(game.history))
        game.undo()
        seen.append(facts(game.history))

    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)
    monkeypatch.setattr(cli, "show_game", look_and_undo)
    for _ in range(2):
        import_module(f"mplgames.{game}.__main__").main(options)
    assert seen[1] == seen[2] != seen[0]
    return seen[0]


def call(folder, key, monkeypatch):
    """Return what a seed gives."""
    if key.startswith("puzzles"):
        return [str(each.position) for each in eval(key, {"puzzles": minesweeper.puzzles})]
    make, _, move = key.rpartition(".")
    board = eval(make, {"Board": minesweeper.Board})
    eval(f"board.{move}", {"board": board})
    return board.id


def reader_of(key):
    by_name = {"records": read_records, "kept games": read_kept_games, "network.npz": read_network}
    if key.endswith(".json"):
        return read_save
    return by_name.get(key, call if "(" in key else run_command)


@pytest.mark.parametrize(
    ("folder", "key", "expected"),
    [
        pytest.param(path.parent, key, value, id=f"{path.parent.name} {key}")
        for path in sorted(RELEASED.glob("*/expected.json"))
        for key, value in json.loads(path.read_text()).items()
    ],
)
def test_a_sample_holds_what_it_did(folder, key, expected, home, monkeypatch):
    shutil.copytree(folder / "home", home)
    for path in (home, *home.rglob("*")):
        path.chmod(0o700)
    assert reader_of(key)(folder, key, monkeypatch) == expected
