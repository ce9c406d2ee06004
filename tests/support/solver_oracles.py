"""Slow, simple oracles for the solver's answers, which share no code with the solver."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from mplgames.minesweeper import Board, Grid, Position, agents

GEOMETRIES = [("square", False), ("square", True), ("hex", False), ("hex", True)]


def seen(picture, mines, **geometry):
    """A position from a picture in which `.` is covered and `F` flagged."""
    symbols = np.array([line.split() for line in picture.strip().splitlines()])
    numbers = [[int(s) if s.isdigit() else -1 for s in row] for row in symbols]
    return Position(numbers, mines, symbols == "F", **geometry)


@cache
def adjacency(grid):
    """The adjacency matrix of a grid's cells, by flat index."""
    touches = np.zeros((*grid.shape, *grid.shape), np.int8)
    for cell in np.ndindex(grid.shape):
        for other in grid.neighbours(*cell):
            touches[cell][other] = 1
    return touches.reshape(grid.size, grid.size)


def small_position(seed, kind="square", wrap=False, most_covered=14):
    """A consistent position on a small board, with cells opened at random."""
    rng = np.random.default_rng(seed)
    grid = Grid(4, int(rng.integers(3, 7)), kind, wrap)
    covered = rng.permutation(grid.size)[: rng.integers(5, min(most_covered, grid.size) + 1)]
    mines = np.zeros(grid.size, int)
    mines[covered[: rng.integers(1, len(covered) // 2 + 2)]] = 1
    numbers = adjacency(grid) @ mines
    numbers[covered] = -1
    return Position(numbers.reshape(grid.shape), mines.sum(), grid=grid)


def all_layouts(position):
    """Every layout of mines that fits a position, by brute force, with one layout in each row."""
    numbers = position.numbers.ravel()
    choices = list(combinations(np.flatnonzero(numbers < 0), position.mine_count))
    layouts = np.zeros((len(choices), numbers.size), np.int8)
    for layout, choice in zip(layouts, choices, strict=True):
        layout[list(choice)] = 1
    shown = layouts @ adjacency(position.grid)
    return layouts[(shown == numbers)[:, numbers >= 0].all(axis=1)]


def plain_sweep(clues):
    """Count the layouts that fit some clues, each (cells, mines), for each total of mines.

    This is the solver's sweep with tuples for states, and one cell at a time. A state is the total
    so far, and each clue's tally.
    """
    states = Counter({(0, (0,) * len(clues)): 1})
    for cell in sorted({cell for cells, _ in clues for cell in cells}):
        after = Counter()
        for (total, tallies), count in states.items():
            for mine in (0, 1):
                new = tuple(n + mine * (cell in c[0]) for n, c in zip(tallies, clues, strict=True))
                if all(
                    tally <= need <= tally + sum(other > cell for other in cells)
                    for tally, (cells, need) in zip(new, clues, strict=True)
                ):
                    after[total + mine, new] += count
        states = after
    return {total: count for (total, _), count in states.items()}


def proves(position, evidence, cell, mine, with_total):
    """Whether the numbers in `evidence` prove that `cell` is a mine, or safe if `mine` is false.

    Uses integer programming. With `with_total`, the mine count is a constraint too.
    """
    at = [np.ravel_multi_index(number, position.shape) for number in evidence]
    rows = list(adjacency(position.grid)[at])
    sums = list(position.numbers.flat[at])
    if with_total:
        rows.append(np.ones(position.grid.size))
        sums.append(position.mine_count)
    low, high = np.zeros(position.shape), position.covered.astype(float)
    low[cell] = high[cell] = not mine
    result = milp(
        np.zeros(position.grid.size),
        constraints=LinearConstraint(np.array(rows), sums, sums),
        integrality=1,
        bounds=Bounds(low.ravel(), high.ravel()),
    )
    assert result.status in (0, 2), result.message
    return result.status == 2


def easiest_safe_rule(position):
    """1 to 4 for the easiest rule that proves some cell safe, and 5 if none does."""
    covered = np.flatnonzero(position.covered)
    shown = np.flatnonzero(~position.covered)
    touches = adjacency(position.grid)[shown][:, covered]
    clues = [
        (frozenset(covered[row > 0].tolist()), int(number))
        for row, number in zip(touches, position.numbers.flat[shown], strict=True)
    ]
    mined = set()
    for rule in (1, 2):
        while True:
            left = [(cells - mined, need - len(cells & mined)) for cells, need in clues]
            safe, more = compare_clues(left, pairs=rule == 2)
            if safe:
                return rule
            if not more:
                break
            mined |= more
    numbers = np.argwhere(~position.covered)
    cells = np.argwhere(position.covered)
    for rule in (3, 4):
        if (len(numbers) or rule == 4) and any(
            proves(position, numbers, tuple(cell), False, rule == 4) for cell in cells
        ):
            return rule
    return 5


def compare_clues(clues, pairs=True):
    """The safe cells and the mines that follow from one clue, (cells, mines), or from two."""
    nothing = [(frozenset(), 0)]
    safe, mined = set(), set()
    for first in clues:
        for second in nothing + clues if pairs else nothing:
            for (these, need), (those, other_need) in ((first, second), (second, first)):
                if need - other_need == len(these - those):
                    mined |= these - those
                    safe |= those - these
    return safe, mined


def solvable(grid, mines, start):
    """Whether a player who sees only the numbers clears the board by comparing pairs."""
    counts = grid.count(mines)
    near = cache(lambda cell: frozenset(grid.neighbours(*cell)))
    opened = {start}
    flagged = set()
    unknown = set(np.ndindex(grid.shape)) - opened
    while len(opened) + mines.sum() < grid.size:
        clues = {
            (near(cell) & unknown, int(counts[cell]) - len(near(cell) & flagged)) for cell in opened
        }
        safe, mined = compare_clues([(cells, need) for cells, need in clues if cells])
        if not safe | mined:
            return False
        assert not any(mines[cell] for cell in safe)
        opened |= safe
        flagged |= mined
        unknown -= safe | mined
    return not mines[start]


def play(board, agent):
    """Play a game out, and yield each position with the agent's answer before it is made."""
    while not board.over:
        position = board.position
        answer = agent(position)
        yield position, answer
        for move in board.moves_for(answer):
            board.play(move)


@cache
def stuck_positions(games, level="expert", **options):
    """The positions of real games in which no cell was safe."""
    boards = (Board(level, seed=seed, **options) for seed in range(games))
    return [
        position
        for board in boards
        for position, answer in play(board, agents.safest)
        if isinstance(answer, tuple) and not position.covered.all()
    ]


def tangle():
    """A position that is too tangled to count, apart from its corners, and its mines."""
    mines = np.random.default_rng(0).random((41, 41)) < 0.4
    mines[:3, :3] = False
    mines[-3:, -3:] = True
    mines[-2, -2] = False
    numbers = np.full(mines.shape, -1)
    numbers[1::2, 1::2] = Grid(41, 41).count(mines)[1::2, 1::2]
    return Position(numbers, mines.sum()), mines
