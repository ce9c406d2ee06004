"""Moving tiles. Animations follow the clock, so a slow display skips frames and does not lag."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np

from .geometry import CellGeometry
from .shapes import Picture, place
from .tiles import Look, TileGeometry, tile

#: The seconds between frames. A little under 1/60, because timers run late.
FRAME_SECONDS = 0.014


class Sprite(NamedTuple):
    """A tile that is drawn on top of the grid, so that it can be between cells, scaled or faded.

    Attributes
    ----------
    code : int
        The code that selects the tile's look, as for a cell.
    row, col : float
        The position, which may be between cells.
    scale, alpha : float
        The size relative to a cell, and the opacity.
    """

    code: int
    row: float
    col: float
    scale: float = 1.0
    alpha: float = 1.0

    def place(self, geometry: CellGeometry, tiling: TileGeometry, look: Look) -> Picture:
        """Return the sprite as a picture at its position on screen, scaled about its centre."""
        inset = (1 - self.scale) / 2
        x = geometry.left + (self.col + inset) * geometry.size
        y = geometry.top + (self.row + inset) * geometry.pitch
        return place(tile(tiling, look), x, y, self.scale, self.alpha)


#: Takes the seconds since an animation began. Returns all cells' codes, and the sprites on top.
Frames = Callable[[float], tuple[np.ndarray, Sequence[Sprite]]]


class Animation:
    """Frames that are shown instead of the board's normal appearance for `duration` seconds."""

    def __init__(self, frames: Frames, duration: float) -> None:
        self._frames = frames
        self._duration = duration
        self._start_time = (
            perf_counter() - FRAME_SECONDS
        )  # the very first frame would show no change
        self.advance()

    def advance(self) -> None:
        """Move the animation to the current time. Redraws repeat that frame until the next call."""
        self._seconds = perf_counter() - self._start_time

    def end_if_stalled(self) -> None:
        """Skip to the end if the animation is long overdue, because timers have stalled."""
        if perf_counter() - self._start_time > 2 * self._duration:
            self.advance()

    def frame(self) -> tuple[np.ndarray, Sequence[Sprite]] | None:
        """Return the current frame's codes and sprites, or None once the animation is over."""
        return self._frames(self._seconds) if self._seconds < self._duration else None
