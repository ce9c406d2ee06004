"""One move as an animation: tiles slide, then merged ones pop and the new one fades in."""

from collections.abc import Iterator
from math import pi, sin

import numpy as np

from ..core.grid import Cell
from ..toolkit.draw.animation import Sprite
from .board import DIRECTIONS, Board, checked_direction

SLIDE, POP = 0.1, 0.1


def tile_paths(board: Board, direction: str) -> Iterator[tuple[Cell, Cell]]:
    """Yield where each tile starts and ends when `board` slides.

    This reads the answer off `Board.merge`, so it follows a student's own rule too: in order,
    each resulting tile takes as many of the old ones as add up to it.
    """
    tiles = board.tiles
    places = np.indices(tiles.shape).transpose(1, 2, 0)  # each cell's (row, col)
    # Turn the board so that it slides to the left.
    for line in np.rot90(places, 1 + DIRECTIONS.index(direction)).tolist():
        cells = [(row, col) for row, col in line]
        merged, _ = board.merge(tuple(int(tiles[cell]) for cell in cells))
        waiting = [cell for cell in cells if tiles[cell]]
        for end, value in zip(cells, merged, strict=False):
            while value > 0 and waiting:
                value -= int(tiles[waiting[0]])
                yield waiting.pop(0), end


class Motion:
    """The frames between two boards that are one move apart."""

    def __init__(self, before: Board, direction: str, after: Board) -> None:
        self._before, self._after = before.tiles, after.tiles
        self._paths = list(tile_paths(before, checked_direction(direction)))
        self._arrivals = np.zeros(after.shape, int)
        for _, end in self._paths:
            self._arrivals[end] += 1

    def __call__(self, seconds: float) -> tuple[np.ndarray, list[Sprite]]:
        """Return the tiles at rest and those in motion."""
        return self._sliding(seconds / SLIDE) if seconds < SLIDE else self._landing(seconds - SLIDE)

    def _sliding(self, progress: float) -> tuple[np.ndarray, list[Sprite]]:
        eased = progress * progress * (3 - 2 * progress)
        resting, sprites = self._before.copy(), []
        for (row, col), (end_row, end_col) in self._paths:
            if (row, col) != (end_row, end_col):
                place = row + (end_row - row) * eased, col + (end_col - col) * eased
                sprites.append(Sprite(int(resting[row, col]), *place))
                resting[row, col] = 0
        return resting, sprites

    def _landing(self, seconds: float) -> tuple[np.ndarray, list[Sprite]]:
        progress, sprites = seconds / POP, []
        for row, col in np.argwhere((self._after > 0) & (self._arrivals != 1)).tolist():
            value = int(self._after[row, col])
            if self._arrivals[row, col]:
                sprites.append(Sprite(value, row, col, scale=1 + 0.16 * sin(pi * progress)))
            else:
                sprites.append(Sprite(value, row, col, scale=0.4 + 0.6 * progress, alpha=progress))
        return np.where(self._arrivals == 1, self._after, 0), sprites
