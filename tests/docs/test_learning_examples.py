"""The examples that search and learn."""

import runpy
from functools import cache, partial

import numpy as np
import pytest
from browser import ROOT

from mplgames import evaluate, game2048
from mplgames.core import agents

pytest.importorskip("gymnasium")
pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")

# The utilities of this world in Russell and Norvig, 3rd edition, with 0 for the wall and the exits.
TEXTBOOK = [[0.812, 0.868, 0.918, 0], [0.762, 0, 0.660, 0], [0.705, 0.655, 0.611, 0.388]]


@cache
def example(name, run_name=None):
    return runpy.run_path(ROOT / "examples" / f"{name}.py", run_name=run_name)


@pytest.mark.parametrize("name", ["gridworld", "mcts"])
def test_each_is_short(name):
    assert len((ROOT / "examples" / f"{name}.py").read_text().splitlines()) <= 120


def test_value_iteration_gives_the_textbooks_values():
    names = example("gridworld")
    values = names["value_iteration"](names["GridWorld"]()).max(axis=2)
    np.testing.assert_allclose(values, TEXTBOOK, atol=0.001)


@pytest.mark.slow
def test_q_learning_comes_near_them_and_they_are_shown():
    names = example("gridworld", "__main__")
    np.testing.assert_allclose(names["values"], TEXTBOOK, atol=0.06)
    names["game"].autoplay().finish()
    assert names["game"].board.over


@pytest.mark.slow
def test_the_best_walk_earns_its_value():
    names = example("gridworld")
    q = names["value_iteration"](names["GridWorld"]())

    def best(board):
        return q[board.place].argmax()

    sure, slippery = (evaluate(best, names["GridWorld"](slip), 300) for slip in (0, 0.2))
    assert sure.mean_score == pytest.approx(0.8)
    assert slippery.mean_score == pytest.approx(0.705, abs=0.05)


@pytest.mark.parametrize(
    ("columns", "best"),
    [([0, 6, 0, 6, 0, 5], 0), ([0, 6, 0, 6, 0], 0), ([0, 4, 1, 4, 6, 4], 4)],
    ids=["wins", "blocks as player 1", "blocks as player 0"],
)
def test_the_search_wins_and_blocks_at_connect_four(columns, best):
    board = example("connect_four")["ConnectFour"]()
    for col in columns:
        board.drop(col)
    assert example("mcts")["search"](board, rng=np.random.default_rng(1), simulations=400) == (
        "drop",
        best,
    )
    assert board.turn == len(columns)


@pytest.mark.slow
def test_the_same_search_beats_random_play_at_2048():
    search = partial(example("mcts")["search_2048"], simulations=16)
    scores = [evaluate(each, game2048.Board(3), 3).mean_score for each in (search, agents.random)]
    assert scores[0] > 1.5 * scores[1]


@pytest.mark.slow
def test_the_search_answers_in_the_figure():
    four = example("mcts", "__main__")["four"]
    four.play("drop", 3)
    assert four.board.turn == 2
