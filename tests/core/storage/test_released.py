"""What earlier releases wrote must open whole."""

import json
import shutil
from pathlib import Path

import pytest
from sessions import lose, mines, slide, start

from mplgames import game2048, load, minesweeper
from mplgames.core.records import Recorder, kept_game, summaries
from mplgames.core.storage.journal import Journal, resume

RELEASED = Path(__file__).parents[4] / "shared" / "released"
pytestmark = pytest.mark.skipif(not RELEASED.is_dir(), reason="needs the released samples")


@pytest.fixture(params=sorted(RELEASED.glob("*/expected.json")), ids=lambda path: path.parent.name)
def folder(request, home):
    shutil.copytree(request.param.parent / "home", home)
    for path in (home, *home.rglob("*")):
        path.chmod(0o700)
    return request.param.parent


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def facts(history):
    return {"cursor": history.cursor, "steps": len(history.steps), "text": str(history.board)}


def table():
    return [
        [s.game, s.label, len(s.games), s.win_rate, s.best_time, s.best_score] for s in summaries()
    ]


@pytest.mark.parametrize("name", ["2048.json", "hex-torus.json"])
def test_saves(folder, expected, name):
    assert facts(load(folder / name).history) == expected[name]


def test_unfinished_games_resume_and_go_on(expected):
    session = resume(minesweeper.Board("expert"), pytest.fail)
    assert facts(session.history) == expected["minesweeper --level expert"]
    session = resume(game2048.Board(5), pytest.fail)
    assert facts(session.history) == expected["game2048 --size 5"]
    Journal(session, pytest.fail)
    slide(session, 5)
    session.close()
    assert facts(resume(game2048.Board(5), pytest.fail).history) == facts(session.history)


def test_records_stay_whole_as_games_are_added(expected):
    assert table() == expected["records"]
    before = [game for summary in summaries() for game in summary.games]
    Recorder(session := start(mines()), pytest.fail)
    lose(session)
    *after, new = [game for summary in summaries() for game in summary.games]
    assert after == before
    assert not any(game.kept for game in after)
    assert kept_game(new.id).board.status == "lost"


def test_a_seed_keeps_its_game(expected):
    board = minesweeper.Board("expert", seed=31, no_guess=True)
    board.reveal(8, 8)
    assert board.id == expected['Board("expert", seed=31, no_guess=True).reveal(8, 8)']


def test_a_network(folder, expected):
    network = game2048.Network.load(folder / "network.npz")
    assert network.weights.sum(dtype=float) == pytest.approx(expected["network.npz"])
