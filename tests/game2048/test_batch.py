from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare

from mplgames.game2048 import DIRECTIONS, Batch, Board, bitboards, slide, spawns

FACES = [0] + [2**rank for rank in range(1, 15)]
LAST_MOVE = [[0, 8, 16, 32], [16, 32, 64, 128], [8, 16, 32, 64], [16, 32, 64, 128]]  # left loses
NEAR_THE_LIMIT = [[16384] * 4, [0] * 4, [0] * 4, [0] * 4]
UP, RIGHT, DOWN, LEFT = range(4)


@pytest.mark.slow
def test_every_possible_line_slides_as_slide_does():
    lines = np.array(list(product(FACES, repeat=4)))
    tiles = np.resize(lines, (len(lines) // 4 + 1, 4, 4))
    for boards, actions in ((tiles, (LEFT, RIGHT)), (tiles.transpose(0, 2, 1), (UP, DOWN))):
        after, points = Batch.from_tiles(boards).afterstates
        for action in actions:
            slid, gained = zip(*(slide(each, DIRECTIONS[action]) for each in boards), strict=True)
            assert np.array_equal(bitboards.unpack(after[action]), slid)
            assert np.array_equal(points[action], gained)


def test_steps_follow_the_rules_with_illegal_actions_and_restarts():
    batch, rng = Batch(16, seed=1), np.random.default_rng(1)
    scores, ended = np.zeros(16, int), 0
    for _ in range(300):
        before, actions = batch.tiles, rng.integers(4, size=16)
        points, done = batch.step(actions, restart=False)
        scores += points
        for game, after in enumerate(batch.tiles):
            slid, gained = slide(before[game], DIRECTIONS[actions[game]])
            new = after != slid
            stuck = np.array_equal(slid, before[game])
            assert after[new].tolist() in ([[]] if stuck else [[2], [4]])
            assert not slid[new].any()
            board = Board.from_tiles(after)
            assert batch.legal[game].tolist() == [way in board.legal_moves for way in DIRECTIONS]
            assert (points[game], done[game]) == (gained, board.over)
        assert np.array_equal(batch.final_scores[done], scores[done])
        batch.restart(done)
        scores[done], ended = 0, ended + done.sum()
        assert np.array_equal(batch.scores, scores)
    assert ended > 16


def test_finished_boards_restart_by_default():
    batch = Batch.from_tiles([LAST_MOVE] * 2, seed=1)
    _, done = batch.step([LEFT, RIGHT])
    assert done.tolist() == [True, False]
    assert np.count_nonzero(batch.tiles[0]) == 2
    assert batch.tiles[1].tolist() == LAST_MOVE
    assert np.array_equal(batch.legal, Batch.from_tiles(batch.tiles).legal)


@pytest.mark.parametrize("filled", [1, 7, 15])
def test_spawns_have_the_right_odds(filled):
    tiles = np.resize([8, 16, 32, 64, 128], 16) * (np.arange(16) >= 16 - filled)
    tiles, games = tiles.reshape(4, 4), 40_000
    batch = Batch.from_tiles(np.tile(tiles, (games, 1, 1)), seed=filled)
    batch.step(np.full(games, UP), restart=False)
    seen = Counter(after.tobytes() for after in batch.tiles)
    outcomes = spawns(slide(tiles, "up")[0])
    counts = [seen[after.tobytes()] for _, after in outcomes]
    assert chisquare(counts, [games * odds for odds, _ in outcomes]).pvalue > 0.001


@pytest.mark.parametrize(("four_odds", "value"), [(0, 2), (1, 4)])
def test_games_start_with_two_tiles_anywhere(four_odds, value):
    tiles = Batch(20_000, seed=1, four_odds=four_odds).tiles
    assert (np.count_nonzero(tiles, axis=(1, 2)) == 2).all()
    assert set(np.unique(tiles)) == {0, value}
    assert chisquare(np.count_nonzero(tiles, axis=0).ravel()).pvalue > 0.001


def test_random_actions_are_legal_and_even():
    batch = Batch.from_tiles([[[2, 2, 0, 0]] + [[0] * 4] * 3] * 9000, seed=1)
    counts = np.bincount(batch.random_actions())
    assert counts[UP] == 0
    assert chisquare(counts[1:]).pvalue > 0.001
    for _ in range(150):
        actions = batch.random_actions()
        assert batch.legal[np.arange(len(batch)), actions].all()
        batch.step(actions)


def test_the_tile_limit_ends_a_game_with_its_board_and_score_right():
    batch = Batch.from_tiles([NEAR_THE_LIMIT] * 2, seed=1)
    points, done = batch.step([LEFT, DOWN], restart=False)
    assert points.tolist() == [65536, 0]
    assert done.tolist() == batch.truncated.tolist() == [True, False]
    ended = batch.tiles[0]
    assert ended[0, :2].tolist() == [Batch.TILE_LIMIT] * 2
    points, _ = batch.step([LEFT, DOWN], restart=False)
    assert (points[0], batch.final_scores[0]) == (0, 65536)
    assert np.array_equal(batch.tiles[0], ended)
    batch.step([LEFT, DOWN])
    assert np.count_nonzero(batch.tiles[0]) == 2


def test_a_seed_repeats_its_games_and_what_was_returned_stays_put():
    def play(seed):
        batch, seen = Batch(8, seed=seed), []
        for _ in range(300):
            arrays = (
                batch.tiles,
                batch.legal,
                batch.scores,
                batch.final_scores,
                *batch.afterstates,
            )
            seen += [(array, array.tolist()) for array in arrays]
            batch.restart(np.arange(8) == 0)
            batch.step(batch.random_actions())
        assert all(array.tolist() == values for array, values in seen)
        return [values for _, values in seen]

    assert play(1) == play(1) != play(2)


def test_games_restart_from_given_tiles():
    batch = Batch(3, seed=1)
    for _ in range(20):
        batch.step(batch.random_actions())
    middle = batch.tiles[1]
    batch.restart([True, False, True], [LAST_MOVE, NEAR_THE_LIMIT])
    assert batch.tiles.tolist() == [LAST_MOVE, middle.tolist(), NEAR_THE_LIMIT]
    assert (batch.scores > 0).tolist() == [False, True, False]
    assert batch.legal[2].tolist() == [False, True, True, True]
    with pytest.raises(ValueError, match="tiles for 2 games, not 1"):
        batch.restart([True, False, True], [LAST_MOVE])


@pytest.mark.parametrize("actions", [[0], 0, [0, 4], [-1, 0], [0.0, 1.0], ["up", "up"], [True] * 2])
def test_bad_actions_change_nothing(actions):
    batch = Batch(2, seed=1)
    with pytest.raises(ValueError, match="action"):
        batch.step(actions)
    assert np.array_equal(batch.tiles, Batch(2, seed=1).tiles)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Batch(0), "games"),
        (lambda: Batch(10**12), "games"),
        (lambda: Batch(2).restart([0, 1]), "booleans"),
        (lambda: Batch.from_tiles(np.zeros((4, 4))), "shape"),
        (lambda: Batch.from_tiles(np.full((1, 4, 4), 3)), "not 3"),
        (lambda: Batch.from_tiles(np.full((1, 4, 4), 32768)), "not 32768"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
