"""The headless rules, against examples, invariants and a merge that is written another way."""

import subprocess
import sys
from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import chisquare

from mplgames.core.validation import IllegalMoveError
from mplgames.game2048 import DIRECTIONS, Board, merge_line, slide, spawns

faces = st.sampled_from([0, 0, 2, 2, 4, 8, 16, 131072, 2**40])
sides = array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=16)
grids = arrays(np.int64, st.sampled_from([(2, 2), (4, 4)]) | sides, elements=faces)
directions = st.sampled_from(DIRECTIONS)
seeds = st.integers(0, 2**64)
TURNS_TO_LEFT = {"left": 0, "up": 1, "right": 2, "down": 3}


def slide_by_runs(tiles, direction):
    """A run of n equal tiles becomes n // 2 doubles, and then the odd one out."""
    rows, points = [], 0
    for row in np.rot90(tiles, TURNS_TO_LEFT[direction]).tolist():
        new = []
        for tile, run in groupby(filter(None, row)):
            pairs, odd = divmod(len(list(run)), 2)
            new += [2 * tile] * pairs + [tile] * odd
            points += 2 * tile * pairs
        rows.append(new + [0] * (len(row) - len(new)))
    return np.rot90(rows, -TURNS_TO_LEFT[direction]), points


@pytest.mark.parametrize(
    ("line", "merged", "points"),
    [
        ((2, 2, 4, 0), (4, 4, 0, 0), 4),
        ((2, 2, 2, 0), (4, 2, 0, 0), 4),
        ((2, 2, 2, 2), (4, 4, 0, 0), 8),
        ((4, 0, 0, 4), (8, 0, 0, 0), 8),
        ((4, 2, 2, 4), (4, 4, 4, 0), 4),
        ((2, 4, 2, 4), (2, 4, 2, 4), 0),
        ((131072, 131072), (262144, 0), 262144),
    ],
)
def test_merges(line, merged, points):
    assert merge_line(line) == (merged, points)


def test_the_pair_nearest_the_wall_merges():
    tiles = np.array([[2, 2, 2], [0, 0, 0]])
    assert slide(tiles, "right")[0][0].tolist() == [0, 2, 4]
    assert slide(tiles[:1], "right")[0].tolist() == [[0, 2, 4]]
    assert slide(tiles.T, "up")[0][:, 0].tolist() == [4, 2, 0]
    assert slide(tiles.T, "down")[0][:, 0].tolist() == [0, 2, 4]


@given(grids, directions)
def test_slide_is_pure_keeps_the_sum_and_agrees_with_merging_by_runs(tiles, direction):
    before = tiles.copy()
    after, points = slide(tiles, direction)
    expected, expected_points = slide_by_runs(tiles, direction)
    assert (after.tolist(), points) == (expected.tolist(), expected_points)
    assert after.sum() == tiles.sum()
    assert np.array_equal(tiles, before)


@given(grids, directions, seeds)
def test_a_move_is_a_slide_and_one_spawn_or_else_nothing(tiles, direction, seed):
    board = Board.from_tiles(tiles, seed=seed)
    slid, points = slide_by_runs(tiles, direction)
    changes = not np.array_equal(slid, tiles)
    assert (direction in board.legal_moves) is changes
    assert board.move(direction) is changes
    new = board.tiles != slid
    assert board.tiles[new].tolist() in ([[2], [4]] if changes else [[]])
    assert not slid[new].any()
    assert board.score == points


@given(arrays(np.int64, (3, 2), elements=st.sampled_from([0, 2, 4, 8, 16, 32]), fill=st.nothing()))
def test_over_means_full_with_no_equal_neighbours(tiles):
    stuck = tiles.all() and np.diff(tiles, axis=0).all() and np.diff(tiles, axis=1).all()
    board = Board.from_tiles(tiles)
    assert board.over == (stuck or not tiles.any()) == (board.status == "lost")


@given(seeds, st.integers(2, 4), st.integers(2, 4))
def test_a_whole_game_scores_what_its_tiles_took_to_build(seed, rows, cols):
    board = Board((rows, cols), seed=seed, four_odds=0)
    while not board.over:
        board.move(board.legal_moves[board.turn % len(board.legal_moves)])
    tiles = board.tiles.ravel().tolist()
    assert sum(tiles) == 2 * (board.turn + 2)
    assert board.score == sum(tile * (tile.bit_length() - 2) for tile in tiles)


@given(grids, st.sampled_from([0, 0.1, 1]))
def test_spawns_lists_each_outcome_once(tiles, four_odds):
    outcomes, empty = spawns(tiles, four_odds), np.count_nonzero(tiles == 0)
    assert len({after.tobytes() for _, after in outcomes}) == empty * (1 + (four_odds == 0.1))
    for odds, after in outcomes:
        (value,) = after[after != tiles]
        assert after.sum() == tiles.sum() + value
        assert odds == pytest.approx({2: 1 - four_odds, 4: four_odds}[value] / empty)


def test_spawns_are_uniform_and_one_in_ten_is_a_four():
    tiles, games = [[0, 8, 16], [0, 0, 32], [0, 0, 0]], 6000
    seen = Counter()
    for seed in range(games):
        board = Board.from_tiles(tiles, seed=seed)
        board.move("left")
        seen[board.tiles.tobytes()] += 1
    outcomes = spawns(slide(tiles, "left")[0])
    counts = [seen[after.tobytes()] for _, after in outcomes]
    assert chisquare(counts, [games * odds for odds, _ in outcomes]).pvalue > 0.001


@given(seeds, sides)
def test_a_game_starts_with_two_tiles(seed, shape):
    tiles = Board(shape, seed=seed).tiles
    assert tiles.shape == shape
    assert sorted(tiles[tiles > 0]) in ([2, 2], [2, 4], [4, 4])


def test_loss_is_judged_after_the_spawn():
    for four_odds, status in ((0, "playing"), (1, "lost")):
        board = Board.from_tiles([[0, 8], [16, 2]], four_odds=four_odds)
        board.move("left")
        assert board.status == status


def test_a_win_stays_while_play_goes_on():
    board = Board.from_tiles([[4, 4], [0, 0]], target=8, seed=1)
    assert board.status == "playing"
    board.move("left")
    assert (board.status, board.over) == ("won", False)
    while not board.over:
        board.move(board.legal_moves[0])
    assert board.status == "won"


@given(seeds, st.lists(directions, max_size=20), directions)
def test_going_back_cannot_change_the_next_spawn(seed, moves, detour):
    straight, wandering = Board(seed=seed), Board(seed=seed)
    for direction in moves:
        kept = wandering.copy()
        wandering.move(detour)
        wandering.restore(kept)
        assert straight.move(direction) == wandering.move(direction)
    assert straight.get_state() == wandering.get_state()


def test_a_seed_keeps_its_game_from_release_to_release():
    board = Board(seed=1)
    for direction in DIRECTIONS * 10:
        board.move(direction)
    assert (board.tiles.tolist(), board.score) == (
        [[0, 0, 0, 0], [2, 16, 0, 0], [64, 2, 0, 0], [8, 8, 0, 0]],
        364,
    )


def test_a_subclass_merge_decides_moves_and_what_is_legal():
    class NoMerging(Board):
        def merge(self, line):
            return sorted(line, key=lambda tile: tile == 0), 0

    assert NoMerging.from_tiles([[2, 2], [2, 2]]).over
    board = NoMerging.from_tiles([[2, 2], [0, 0]])
    assert (board.legal_moves, board.move("left")) == (["down"], False)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Board(1), "size"),
        (lambda: Board((4, 17)), "size"),
        (lambda: Board(2.5), "size"),
        (lambda: Board(target=100), "power of two"),
        (lambda: Board(four_odds=2), "four_odds"),
        (lambda: Board(seed=-1), "seed"),
        (lambda: Board.from_tiles([[3, 0], [0, 0]]), "power of two"),
        (lambda: Board.from_tiles([[-2, 0], [0, 0]]), "power of two"),
        (lambda: slide([2, 2], "left"), "grid"),
        (lambda: slide([[2, 2], [2]], "left"), "rows"),
        (lambda: spawns([[1, 0], [0, 0]]), "power of two"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("direction", ["north", 0, None, ["left"]])
def test_a_bad_direction_changes_nothing(direction):
    board = Board(seed=1)
    with pytest.raises(IllegalMoveError, match="direction"):
        board.move(direction)
    assert board.get_state() == Board(seed=1).get_state()


@pytest.mark.slow
def test_rules_and_agents_need_no_matplotlib():
    code = (
        "import sys; from mplgames.game2048 import Batch, Board, agents, train; "
        "agents.best(Board().tiles); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_move_calls_a_subclass_merge_once_for_each_line():
    seen = []

    class Watched(Board):
        def merge(self, line):
            seen.append(line)
            return super().merge(line)

    Watched.from_tiles([[2, 4, 0], [8, 0, 0]]).move("right")
    assert seen == [(0, 4, 2), (0, 0, 8)]


def test_the_shortcuts_for_4x4_agree_with_the_general_rule():
    class General(Board):
        def merge(self, line):
            return super().merge(line)

    rng = np.random.default_rng(1)
    for tiles in rng.choice([0, 2, 4, 8, 16], (60, 4, 4), p=[0.08, 0.23, 0.23, 0.23, 0.23]):
        for direction in DIRECTIONS * 2:  # the second time, every line is remembered
            quick, general = (rules.from_tiles(tiles, seed=1) for rules in (Board, General))
            assert quick.legal_moves == general.legal_moves
            assert quick.move(direction) == general.move(direction)
            assert quick.get_state() == general.get_state()
