from fractions import Fraction
from functools import cache

import cloudpickle
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mplgames.game2048 import DIRECTIONS, Board, agents, bitboards, slide, spawns
from mplgames.game2048.ai.network_search import network_values

STUCK = [[2, 4, 2, 4], [4, 2, 4, 2]] * 2
CROWDED = [[512, 256, 64, 4], [4, 32, 16, 2], [8, 4, 2, 2], [2, 0, 16, 4]]
LATE = [[8192, 4096, 2048, 1024], [64, 128, 256, 512], [32, 8, 4, 2], [4, 2, 2, 0]]
# Left leaves a gap that no tile can merge from. Up leaves the 16s side by side.
RISKY = [[0, 8, 16, 32], [16, 32, 64, 128], [4, 16, 32, 64], [16, 32, 64, 128]]

faces = st.sampled_from([0] + [2**rank for rank in (*range(1, 18), 50)])
sides = array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=16)
grids = arrays(np.int64, st.just((4, 4)) | sides, elements=faces)


def empty_cells(tiles):
    return np.count_nonzero(tiles == 0)


def slides(tiles):
    return {way: slide(tiles, way) for way in Board.from_tiles(tiles).legal_moves}


def textbook_values(tiles, depth, judge, *, count_points, four_odds=0.1):
    """Expectimax as a textbook has it, on nothing but `slide` and `spawns`."""

    def deeper(spawned):
        options = {"count_points": count_points, "four_odds": four_odds}
        return max(textbook_values(spawned, depth - 1, judge, **options).values(), default=0)

    def chance(after):
        return sum(odds * deeper(spawned) for odds, spawned in spawns(after, four_odds))

    return {
        way: points * count_points + (judge(after) if depth == 1 else chance(after))
        for way, (after, points) in slides(tiles).items()
    }


def play(agent, board, moves=10**6):
    while not board.over and board.turn < moves:
        assert board.move(agent(board.tiles))
    return board


@settings(max_examples=120)
@given(grids)
def test_every_agent_moves_legally_on_any_size_and_any_tiles(tiles):
    legal = Board.from_tiles(tiles).legal_moves
    values = agents.move_values(tiles)
    assert list(values) == legal
    assert all(type(value) is float and np.isfinite(value) for value in values.values())
    if legal:
        assert values[agents.best(tiles)] == max(values.values())
        for agent in (agents.random, agents.greedy, agents.expectimax(empty_cells, 1)):
            assert agent(tiles) in legal


@pytest.mark.parametrize(
    "agent", [agents.random, agents.greedy, agents.expectimax(empty_cells), agents.best]
)
def test_agents_refuse_finished_and_impossible_boards(agent):
    with pytest.raises(ValueError, match="no legal move"):
        agent(STUCK)
    with pytest.raises(ValueError, match="power of two"):
        agent(np.full((4, 4), 3))


def test_random_uses_the_given_generator():
    def moves(seed):
        rng = np.random.default_rng(seed)
        return [agents.random([[0, 0, 0], [0, 2, 0], [0, 0, 0]], rng=rng) for _ in range(40)]

    assert moves(1) == moves(1) != moves(2)
    assert set(moves(1)) == set(DIRECTIONS)


def test_greedy_takes_the_most_points():
    assert agents.greedy([[2, 2, 8], [0, 0, 8]]) in ("up", "down")
    assert agents.greedy([[8, 8, 2], [0, 0, 2]]) in ("left", "right")


@pytest.mark.parametrize(
    ("depth", "four_odds"),
    [(1, 0.1), (2, 0.1), pytest.param(3, 0.1, marks=pytest.mark.slow), (2, 0.8), (3, 1)],
)
def test_expectimax_agrees_with_the_textbook(depth, four_odds):
    rng = np.random.default_rng(depth)
    for _ in range(12):
        weights = rng.random((2, 3))
        tiles = rng.permutation([0, 0, 0, *rng.choice([2, 2, 4], 3)]).reshape(2, 3)

        def heuristic(tiles, weights=weights):
            return (weights * tiles).sum()

        values = textbook_values(tiles, depth, heuristic, count_points=False, four_odds=four_odds)
        chosen = agents.expectimax(heuristic, depth, four_odds=four_odds)(tiles)
        assert values[chosen] == pytest.approx(max(values.values()))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_expectimax_avoids_a_loss_whatever_the_heuristic_offers(scale):
    def likes_the_corner_empty(tiles):
        return scale * (tiles[0, 3] <= 4)

    assert agents.expectimax(likes_the_corner_empty, 1)(RISKY) == "left"
    assert agents.expectimax(likes_the_corner_empty, 2)(RISKY) == "up"


def test_a_search_too_wide_for_one_stack_agrees_with_the_textbook(monkeypatch):
    monkeypatch.setattr("mplgames.game2048.ai.expectimax._MAX_CELLS", 200)
    weights = np.random.default_rng(0).random((4, 4))

    def heuristic(tiles):
        return (weights * tiles).sum()

    tiles = [[64, 32, 8, 0], [4, 16, 2, 0], [8, 2, 0, 0], [2, 4, 8, 0]]
    values = textbook_values(tiles, 3, heuristic, count_points=False)
    assert agents.expectimax(heuristic, 3)(tiles) == max(values, key=values.get)


def test_a_heuristic_may_change_the_tiles_that_it_is_given():
    def destructive(tiles):
        value = empty_cells(tiles)
        tiles[:] = 0
        return value

    for tiles in (CROWDED, RISKY):
        assert agents.expectimax(destructive, 3)(tiles) == agents.expectimax(empty_cells, 3)(tiles)


def test_an_expectimax_agent_has_a_name_and_travels_to_workers():
    agent = agents.expectimax(empty_cells, depth=3)
    assert agent.__name__ == "expectimax(empty_cells, 3)"
    copy = cloudpickle.loads(cloudpickle.dumps(agents.expectimax(lambda t: Fraction(int(t[3, 0])))))
    assert copy.__name__ == "expectimax(<lambda>, 2)"
    assert copy(CROWDED) == agents.expectimax(lambda tiles: tiles[3, 0])(CROWDED)


@pytest.mark.parametrize("answer", [None, "3", float("nan"), np.zeros(4), (1, 2), [[1], []]])
def test_a_heuristic_must_return_a_number(answer):
    with pytest.raises(ValueError, match="heuristic must return one number"):
        agents.expectimax(lambda tiles: answer)(CROWDED)


def test_bad_arguments_name_their_cause():
    with pytest.raises(ValueError, match="depth"):
        agents.expectimax(empty_cells, 0)
    with pytest.raises(ValueError, match="heuristic"):
        agents.expectimax(2)
    with pytest.raises(ValueError, match="four_odds"):
        agents.expectimax(empty_cells, four_odds=10)
    with pytest.raises(ValueError, match="network"):
        agents.from_network("weights.npz")
    with pytest.raises(ValueError, match="only 4x4"):
        agents.from_network(agents.shipped())(Board(5).tiles)


@pytest.mark.parametrize(("tiles", "depth"), [(CROWDED, 3), (RISKY, 3), (LATE, 4)])
def test_the_vectorised_search_agrees_with_the_textbook(tiles, depth):
    network = agents.shipped()

    def judge(after):
        return max(network.total(network.features(bitboards.pack(after)))[0], 0)

    expected = textbook_values(tiles, depth, judge, count_points=True)
    assert network_values(network, [tiles], depth) == [pytest.approx(expected, rel=1e-4)]


@pytest.mark.parametrize(("tiles", "depth"), [(CROWDED, 4), (RISKY, 3), (LATE, 7)])
def test_the_pruned_search_agrees_with_a_plain_recursion(tiles, depth):
    network = agents.shipped()

    def options(tiles):
        moves = {way: slide(tiles, way) for way in DIRECTIONS}
        return {way: (a.tobytes(), p) for way, (a, p) in moves.items() if (a != tiles).any()}

    @cache
    def future(key, depth):
        after = np.frombuffer(key, np.int64).reshape(4, 4)
        if depth <= 0:
            return max(float(network.total(network.features(bitboards.pack(after)))[0]), 0)
        total = 0
        for odds, spawned in spawns(after):
            moves, left = options(spawned).values(), depth - (spawned.sum() - after.sum()) // 2
            enough = 0.97 * max((p + future(a, 0) for a, p in moves), default=0)
            values = [p + future(a, left if p + future(a, 0) >= enough else 0) for a, p in moves]
            total += odds * max(values, default=0)
        return total

    expected = {way: p + future(a, depth - 1) for way, (a, p) in options(np.array(tiles)).items()}
    assert agents.move_values(tiles) == pytest.approx(expected, rel=1e-4)


def test_tiles_past_the_tables_are_judged_as_smaller_ones():
    small = np.array([[16384, 8192, 64, 4], *CROWDED[1:]])
    assert agents.move_values(np.where(small > 64, small * 16, small)) == agents.move_values(small)


@pytest.mark.parametrize(
    "tile",
    [
        pytest.param(16384, marks=pytest.mark.slow),
        32768,
        pytest.param(65536, marks=pytest.mark.slow),
    ],
)
def test_best_keeps_legal_while_huge_tiles_merge(tile):
    board = play(agents.best, Board.from_tiles([[tile] * 4] * 2 + [[0] * 4] * 2, seed=1), 40)
    assert board.tiles.max() > tile


@pytest.mark.slow
def test_best_wins():
    assert play(agents.best, Board(seed=1), 1100).status == "won"


@pytest.mark.slow
def test_best_beats_greedy_on_other_sizes():
    def total(agent):
        return sum(play(agent, Board(3, seed=seed)).score for seed in range(3))

    assert total(agents.best) > 3 * total(agents.greedy)
