import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from mplgames.core.history import History
from mplgames.game2048 import Board, agents, slide, spawns
from mplgames.game2048.review import hint_for, review_game

# Left loses at once. Up leaves the 16s side by side.
RISKY = [[0, 8, 16, 32], [16, 32, 64, 128], [8, 16, 32, 64], [16, 32, 64, 128]]
RISKY_3X3 = [[0, 8, 16], [64, 32, 128], [32, 4, 8]]


def played(board, agent, moves=10**6):
    history = History(board)
    history.listen(lambda *events: None)
    while not board.over and board.turn < moves:
        board.move(agent(board.tiles))
    return history


def first_legal(tiles):
    return Board.from_tiles(tiles).legal_moves[0]


@cache
def textbook_risk(after, moves):
    """The least chance of being stuck after one of the next `moves` spawns."""

    def least(tiles):
        slid = [slide(tiles, way)[0] for way in Board.from_tiles(tiles).legal_moves]
        return min((textbook_risk(as_tuples(each), moves - 1) for each in slid), default=1)

    return sum(odds * least(tiles) for odds, tiles in spawns(after)) if moves else 0


def as_tuples(tiles):
    return tuple(map(tuple, tiles.tolist()))


def test_a_move_costs_its_share_of_the_best_moves_value():
    history = played(Board(seed=3), first_legal)
    review = review_game(history)
    assert [move.move for move in review.moves] == [step.move for step in history.steps]
    for move in review.moves:
        values = agents.move_values(history.board_at(move.turn - 1).tiles)
        best = max(values, key=values.get)
        if values[best]:
            assert move.cost == pytest.approx(1 - values[move.move[1]] / values[best])
        if move.is_mistake:
            assert f"{move.cost:.1%}" in move.reason
            assert f"{best} was better" in move.reason
    others = [move.cost for move in review.moves if not move.is_mistake]
    assert 0 < len(review.mistakes) <= 20
    assert min(move.cost for move in review.mistakes) >= max(others)


@pytest.mark.slow
def test_on_other_sizes_a_move_costs_the_risk_that_it_adds():
    history = played(Board((2, 3), seed=2), first_legal)
    review = review_game(history)
    assert review.mistakes
    for move in review.moves:
        board = history.board_at(move.turn - 1)
        risks = {
            way: textbook_risk(as_tuples(slide(board.tiles, way)[0]), 4)
            for way in board.legal_moves
        }
        assert move.cost == pytest.approx(risks[move.move[1]] - min(risks.values()), abs=0.0005)


@pytest.mark.parametrize("size", [3, 4, 16])
def test_the_best_agent_makes_no_mistake(size):
    assert review_game(played(Board(size, seed=1), agents.best, 100)).mistakes == []


@pytest.mark.parametrize("tiles", [RISKY, RISKY_3X3])
def test_a_move_that_loses_at_once_is_a_blunder(tiles):
    history = played(Board.from_tiles(tiles, seed=1), lambda tiles: "left")
    [blunder] = review_game(history).mistakes
    assert (blunder.turn, blunder.kind) == (1, "blunder")
    assert "up was better" in blunder.reason
    best, words = hint_for(tiles)
    assert best == "up"
    assert words.endswith(f"left\N{NO-BREAK SPACE}{blunder.cost:.1%}")


def test_progress_is_reported_and_undone_moves_are_left_out():
    history, calls = played(Board(5, seed=1), first_legal, 120), []
    history.seek(100)
    state = history.board.get_state()
    review = review_game(history, calls.append)
    assert len(review.moves) == 100
    assert len(calls) > 2 and calls == sorted(calls) and calls[-1] == 1
    assert (history.cursor, history.board.get_state()) == (100, state)


def test_a_game_with_no_moves_has_an_empty_review():
    assert review_game(History(Board())).moves == []


def test_other_rules_get_no_review():
    with pytest.raises(ValueError, match="usual rules"):
        review_game(played(Board(four_odds=0.5), first_legal, 5))


@pytest.mark.parametrize("size", [2, 3, 4, (2, 8), 16])
def test_a_hint_names_the_move_of_the_best_agent(size):
    history = played(Board(size, seed=1), first_legal, 40)
    for turn in range(0, history.cursor, 3):
        tiles = history.board_at(turn).tiles
        assert hint_for(tiles)[0] == agents.best(tiles)


def test_a_board_that_no_network_can_judge_is_judged_by_risk():
    tiles = np.append(2 ** np.arange(1, 16), 0).reshape(4, 4)
    assert "risk" in hint_for(tiles)[1]


def test_a_hint_says_when_there_is_no_choice():
    assert hint_for([[2, 4], [0, 0]]) == ("down", "It is the only move.")
    with pytest.raises(ValueError, match="no legal move"):
        hint_for([[2, 4, 2, 4], [4, 2, 4, 2]] * 2)


def test_a_review_needs_no_matplotlib():
    code = "import sys, mplgames.game2048.review; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
