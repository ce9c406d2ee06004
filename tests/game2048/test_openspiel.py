"""Whole games beside OpenSpiel's 2048, an independent implementation in C++."""

import numpy as np
import pytest

from mplgames.game2048 import DIRECTIONS, Board, agents, slide, spawns

pytestmark = pytest.mark.slow
pyspiel = pytest.importorskip("pyspiel", reason="needs open_spiel, from the test-all extra")


def tiles_of(state):
    return np.reshape(state.observation_tensor(0), (4, 4)).astype(int)


def legal_moves_of(state):
    """Try each move. OpenSpiel's own legal_actions() misses some that merge but slide nothing."""
    tiles = state.observation_tensor(0)
    legal = [action for action in range(4) if state.child(action).observation_tensor(0) != tiles]
    assert set(state.legal_actions()) <= set(legal)
    return [DIRECTIONS[action] for action in legal]


def spawn_action(before, after):
    """OpenSpiel numbers its spawns by cell, with the 2 before the 4."""
    (cell,) = np.flatnonzero(before != after)
    return 2 * int(cell) + int(after.flat[cell] == 4)


def follow(seed, agent):
    """Play our game, give OpenSpiel the same moves and spawns, and compare at every step."""
    board = Board(seed=seed)
    state = pyspiel.load_game("2048", {"max_tile": 2**17}).new_initial_state()
    for cell in np.flatnonzero(board.tiles):
        state.apply_action(2 * int(cell) + int(board.tiles.flat[cell] == 4))
    while not board.over:
        assert not state.is_terminal()
        assert board.legal_moves == legal_moves_of(state)
        direction = agent(board.tiles)
        slid, _ = slide(board.tiles, direction)
        board.move(direction)
        state.apply_action(DIRECTIONS.index(direction))
        assert np.array_equal(slid, tiles_of(state))
        if board.turn % 10 == 0:
            ours = {spawn_action(slid, after): odds for odds, after in spawns(slid)}
            assert ours == pytest.approx(dict(state.chance_outcomes()))
        state.apply_action(spawn_action(slid, board.tiles))
        assert np.array_equal(board.tiles, tiles_of(state))
        assert board.score == state.returns()[0]
    assert state.is_terminal()
    return board


def test_random_games_agree():
    rng = np.random.default_rng(0)
    boards = [follow(seed, lambda tiles: agents.random(tiles, rng=rng)) for seed in range(60)]
    assert sum(board.turn for board in boards) > 5000


def test_a_long_game_with_large_tiles_agrees():
    assert follow(0, agents.from_network(agents.shipped())).tiles.max() >= 2048
