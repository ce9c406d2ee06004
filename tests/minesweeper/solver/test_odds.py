import pickle
import subprocess
import sys
from fractions import Fraction
from math import comb

import ms_toollib
import numpy as np
import pytest
from parametrizing import one_quick_case
from solver_oracles import GEOMETRIES, all_layouts, seen, small_position, stuck_positions, tangle

from mplgames.minesweeper import Board, Position, agents, hint, probabilities
from mplgames.minesweeper.solver import ContradictionError, TooTangledError, certain, clues


@one_quick_case("geometry", GEOMETRIES)
@pytest.mark.parametrize("pairs_first", [False, True])
def test_odds_equal_brute_force(geometry, pairs_first, monkeypatch):
    if pairs_first:
        monkeypatch.setattr(clues, "MANY_CLUES", 0)
    for seed in range(100):
        position = small_position(seed, *geometry)
        expected = all_layouts(position).mean(axis=0).reshape(position.shape)
        np.testing.assert_allclose(probabilities(position), expected, rtol=0, atol=1e-12)
        safe, mines = certain(position)
        assert np.array_equal(safe, position.covered & (expected == 0))
        assert np.array_equal(mines, expected == 1)


@one_quick_case("geometry", GEOMETRIES, quick=3)
@pytest.mark.parametrize("pairs_first", [False, True])
def test_a_position_is_refused_exactly_when_no_layout_fits(geometry, pairs_first, monkeypatch):
    if pairs_first:
        monkeypatch.setattr(clues, "MANY_CLUES", 0)
    rng, refused = np.random.default_rng(1), 0
    for seed in range(150):
        true = small_position(seed, *geometry)
        numbers = true.numbers.copy()
        if seed % 2 and len(shown := np.flatnonzero(numbers >= 0)):
            numbers.flat[rng.choice(shown)] = rng.integers(4)
        position = Position(numbers, true.mine_count + rng.integers(-1, 2), grid=true.grid)
        if len(layouts := all_layouts(position)):
            np.testing.assert_allclose(probabilities(position).ravel(), layouts.mean(axis=0))
        else:
            refused += 1
            with pytest.raises(ContradictionError):
                probabilities(position)
    assert 30 < refused < 140


@pytest.mark.slow
def test_odds_equal_ms_toollib_on_expert():
    positions = stuck_positions(40)
    assert len(positions) > 80
    for position in positions:
        board = np.where(position.covered, 10, position.numbers).tolist()
        theirs = np.array(ms_toollib.cal_probability_onboard(board, 99)[0])
        assert np.abs(probabilities(position) - theirs)[position.covered].max() < 1e-9


@pytest.mark.parametrize(
    ("picture", "mines", "message"),
    [
        ("0 0 0\n0 3 .", 1, r"the 3 at \(1, 1\) touches too few"),
        ("1 . 1 . 1", 2, r"the 1 at \(0, 2\) touches too many"),
        (". . . .\n1 3 1 .", 3, r"\(1, \d\)"),
        (". . . . .\n. 1 5 . .\n. . . . .", 4, r"numbers around \(1, \d\)"),
        (". 1 . . 1 .", 1, "is 1, but the numbers need at least 2"),
        (". 1 . .", 3, "is 3, but the numbers leave room for at most 2"),
    ],
)
def test_a_contradiction_says_where(picture, mines, message):
    with pytest.raises(ContradictionError, match=message):
        probabilities(seen(picture, mines))


@pytest.mark.parametrize(
    ("picture", "mines", "cells"),
    [
        ("3 . . 4", 1, ((0, 0), (0, 3))),
        (". . . . .\n. 1 5 . .\n. . . . .", 4, ((1, 1), (1, 2))),
        (". 1 . . 1 .", 1, ()),
    ],
)
def test_a_contradiction_has_the_numbers_at_fault(picture, mines, cells):
    with pytest.raises(ContradictionError) as caught:
        probabilities(seen(picture, mines))
    assert caught.value.cells == pickle.loads(pickle.dumps(caught.value)).cells == cells
    assert "(" not in caught.value.on_screen
    assert ("outlined" in caught.value.on_screen) == bool(cells)


def test_numbers_that_count_another_way_are_refused():
    position = Position([[1, -1, -1, -1]], 2, usual_numbers=False)
    for function in (probabilities, certain, hint, agents.simple, agents.safest, agents.best):
        with pytest.raises(ValueError, match="counts mines its own way"):
            function(position)
    assert position.covered[agents.random(position)]


def test_flags_are_not_trusted():
    assert probabilities(seen("F 1 . F", 1)).tolist() == [[0.5, 0, 0.5, 0]]


def test_boards_with_nothing_or_everything_open():
    np.testing.assert_allclose(probabilities(Board("expert").position), 99 / 480)
    assert probabilities(seen("0 0", 0)).tolist() == [[0, 0]]
    assert probabilities(seen(". .", 2)).tolist() == [[1, 1]]


def islands(count):
    """Pairs of 1s far apart on 200x200. Each has a mine in 4 shared cells, or two in 3 and 3."""
    numbers = np.full((200, 200), -1)
    for island in range(count):
        row, col = divmod(island, 40)
        numbers[4 * row + 1, 5 * col + 1 : 5 * col + 3] = 1
    return numbers


@pytest.mark.parametrize("mines", [1500, 1501, 1700, 8000, 24_500, 24_999, 25_000])
def test_odds_stay_exact_where_counts_overflow_floats(mines):
    count, interior = 1500, 40_000 - 12 * 1500
    # Whole numbers, by how many islands have two mines. Each term follows from the one before.
    first = max(0, mines - count - interior)
    term = (
        comb(count, first) * 9**first * 4 ** (count - first) * comb(interior, mines - count - first)
    )
    total = doubles = 0
    for two in range(first, min(count, mines - count) + 1):
        total, doubles, rest = total + term, doubles + two * term, mines - count - two
        term = term * (count - two) * 9 * rest // ((two + 1) * 4 * (interior - rest + 1))
    double = Fraction(doubles, total * count)
    expected = [double / 3, (1 - double) / 4, (mines - count * (1 + double)) / interior]

    chances = probabilities(Position(islands(count), mines))
    found = [chances[0, 0], chances[0, 1], chances[-1, -1]]
    assert found == pytest.approx([float(value) for value in expected], rel=1e-9, abs=0)
    assert chances.sum() == pytest.approx(mines, rel=1e-9)


def test_a_long_frontier_is_counted_in_one_piece():
    numbers = np.full((3, 300), -1)
    numbers[1, ::2] = 2
    chances = probabilities(Position(numbers, 220))
    assert chances.sum() == pytest.approx(220)
    for col in range(2, 298, 2):
        assert chances[:, col - 1 : col + 2].sum() == pytest.approx(2)


def test_a_tangle_is_refused_but_certainties_remain():
    position, mines = tangle()
    with pytest.raises(TooTangledError, match=r"around \(\d+, \d+\).*500,000 steps"):
        probabilities(position)
    safe, mined = certain(position)
    assert safe[0, 0] and mined[-1, -1]
    assert not (safe & mines).any() and not (mined & ~mines).any()


def test_the_solver_needs_no_matplotlib():
    code = "import sys, mplgames.minesweeper.agents; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
