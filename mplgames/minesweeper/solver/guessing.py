"""Which risk to take when no cell is safe."""

import numpy as np

from ..grid import Cell, Grid
from ..position import Position
from .odds import Analysis


def check_unfinished(position: Position) -> None:
    """Raise ValueError if there is no cell left to open."""
    if np.count_nonzero(position.covered) <= position.mine_count:
        raise ValueError("the game is over: every safe cell is open")


def first_cell(grid: Grid, opening: bool = True) -> Cell:
    """Return the best cell to begin with."""
    return (min(3, grid.rows // 3), min(3, grid.cols // 3)) if opening else (0, 0)


def safest_guess(analysis: Analysis) -> int:
    """Return a cell with the lowest chance of a mine."""
    return int(np.where(analysis.frontier.covered, analysis.chances, 2).argmin())


def best_guess(analysis: Analysis) -> int:
    """Return the cell that gives the best prospect of winning."""
    return safest_guess(analysis)
