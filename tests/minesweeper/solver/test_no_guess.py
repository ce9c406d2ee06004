import ms_toollib
import numpy as np
import pytest
from parametrizing import one_quick_case
from solver_oracles import GEOMETRIES, play, solvable

from mplgames.minesweeper import Board, Grid, agents, mine_placement
from mplgames.minesweeper.solver import NoBoardFoundError, no_guess_mines
from mplgames.minesweeper.solver.bitboards import neighbourhoods, to_bits, to_mask


@pytest.mark.parametrize("geometry", GEOMETRIES)
@pytest.mark.parametrize("shape", [(4, 3), (4, 4), (6, 9)])
def test_bitboards_agree_with_the_grid(geometry, shape):
    grid = Grid(*shape, *geometry)
    for mask in np.random.default_rng(0).random((30, *shape)) < 0.1:
        touched = neighbourhoods(grid).touching(to_bits(mask))
        assert np.array_equal(to_mask(touched, grid.size), grid.count(mask).ravel() > 0)


@one_quick_case("geometry", GEOMETRIES)
@pytest.mark.parametrize(("rows", "cols", "count", "boards"), [(8, 8, 18, 64), (16, 30, 170, 8)])
def test_boards_are_solvable_from_any_start(geometry, rows, cols, count, boards):
    grid = Grid(rows, cols, *geometry)
    for seed, index in enumerate(np.linspace(0, grid.size - 1, boards, dtype=int).tolist()):
        start = divmod(index, cols)
        mines = no_guess_mines(grid, count, seed, start)
        assert mines.dtype == bool and mines.sum() == count and grid.count(mines)[start] == 0
        assert solvable(grid, mines, start)


@one_quick_case(
    ("grid", "count", "start"),
    [
        (Grid(16, 16), 150, (8, 8)),
        (Grid(16, 16), 246, (5, 9)),
        (Grid(16, 30), 400, (0, 0)),
        (Grid(16, 16, "hex", wrap=True), 170, (0, 3)),
    ],
)
def test_crowded_boards_are_solvable_too(grid, count, start):
    mines = no_guess_mines(grid, count, 1, start)
    assert mines.sum() == count and grid.count(mines)[start] == 0
    assert solvable(grid, mines, start)


@pytest.mark.slow
def test_the_oracle_rejects_most_ordinary_boards():
    grid = Grid(16, 30)
    boards = [mine_placement.place_mines(grid, 99, seed, (3, 3), True) for seed in range(20)]
    assert sum(solvable(grid, mines, (3, 3)) for mines in boards) < 8


def test_ms_toollib_solves_them_too():
    grid = Grid(16, 30)
    for seed in range(30):
        start = seed % 16, seed
        mines = no_guess_mines(grid, 99, seed, start)
        assert ms_toollib.is_solvable(np.where(mines, -1, grid.count(mines)).tolist(), *start)


def test_an_agent_never_has_to_guess_on_a_large_board():
    board = Board(rows=60, cols=60, mines=750, no_guess=True, seed=1)
    board.reveal(59, 0)
    assert all(isinstance(answer, np.ndarray) for _, answer in play(board, agents.safest))
    assert board.status == "won"


def test_a_seed_gives_the_same_board_for_good():
    assert mine_placement.to_hex(no_guess_mines(Grid(8, 8), 20, 7, (0, 0))) == "0601198434243b21"
    # One of the few this crowded that are found with no digging, so digging must not come first.
    assert mine_placement.to_hex(no_guess_mines(Grid(16, 16), 150, 129, (8, 8))) == (
        "fdff31ff1bbf8c38883ce872e393ee17c8274c273aa31feb7f111f1f11ffe1ff"
    )


@pytest.mark.parametrize(("rows", "cols", "count"), [(1, 1, 0), (3, 3, 0), (3, 3, 8), (1, 5, 1)])
def test_trivial_boards(rows, cols, count):
    mines = no_guess_mines(Grid(rows, cols), count, 0, (0, 0))
    assert mines.sum() == count and solvable(Grid(rows, cols), mines, (0, 0))


@pytest.mark.parametrize(
    ("rows", "cols", "count", "message"),
    [(2, 2, 1, "fewer mines"), (8, 8, 61, "fewer mines"), (300, 300, 10, "at most 65,536")],
)
def test_no_ordinary_board_is_handed_over_instead(rows, cols, count, message):
    board = Board(rows=rows, cols=cols, mines=count, no_guess=True, seed=0)
    with pytest.raises(NoBoardFoundError, match=message):
        board.reveal(0, 0)
    assert board.status == "ready"
