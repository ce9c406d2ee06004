"""examples/search.py, against scipy's shortest paths."""

import runpy

import numpy as np
import pytest
from browser import ROOT
from playing import Player
from scipy.sparse.csgraph import shortest_path

from mplgames import evaluate


@pytest.fixture(scope="module")
def names():
    return runpy.run_path(ROOT / "examples" / "search.py")


def distances(board):
    """Return the fewest steps from the walker to each cell of the floor."""
    cells = np.argwhere(~board.walls)
    are_neighbours = np.abs(cells[:, None] - cells).sum(axis=2) == 1
    steps = shortest_path(are_neighbours, indices=cells.tolist().index(list(board.place)))
    return dict(zip(map(tuple, cells.tolist()), steps, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_both_searches_find_shortest_plans_and_a_star_explores_less(names, seed):
    start, explored = names["Maze"](seed=seed), []
    fewest = distances(start)
    assert np.isfinite(list(fewest.values())).all()
    for search in ("breadth_first", "a_star"):
        places = []
        for board, plan in names[search](start):
            assert len(plan) == fewest[board.place]
            places.append(board.place)
            if board.over:
                break
        assert places[-1] == names["GOAL"] and len(set(places)) == len(places)
        explored.append(len(places))
    assert explored[1] < explored[0] and start.turn == 0


def test_a_plan_is_an_agents_answer(names):
    def agent(start):
        return next(plan for board, plan in names["a_star"](start) if board.over)

    assert evaluate(agent, names["Maze"](), 2).wins == 2


def test_the_search_spreads_and_then_the_plan_is_walked(names, timers):
    game = names["AStarGame"](seed=1)
    player, fewest = Player(game), distances(game.board)
    timers.wait(0.51)
    assert (game.readouts()[0].value, game.board.turn, player.stale_pixels()) == ("10", 0, 0)
    timers.wait(20)
    assert (game.board.status, game.board.turn) == ("won", fewest[names["GOAL"]])
    player.keys("n", ".")
    assert (game.explored.sum(), game.ui.paused, game.board.turn) == (1, True, 0)
