"""Tiles in motion, driven by the clock so that a slow display skips frames instead of lagging."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np

from .geometry import CellGeometry
from .shapes import Picture, place
from .tiles import Look, TileGeometry, tile

#: The seconds between frames. A little under 1/60, because timers run late.
FRAME = 0.014


class Sprite(NamedTuple):
    """A tile away from the grid: between cells, enlarged or faded.

    Attributes
    ----------
    code : int
        Decides its look, as for a cell.
    row, col : float
    scale, alpha : float
    """

    code: int
    row: float
    col: float
    scale: float = 1.0
    alpha: float = 1.0

    def place(self, geometry: CellGeometry, tiling: TileGeometry, look: Look) -> Picture:
        """Return the tile in place, enlarged about its middle."""
        inset = (1 - self.scale) / 2
        x = geometry.left + (self.col + inset) * geometry.size
        y = geometry.top + (self.row + inset) * geometry.pitch
        return place(tile(tiling, look), x, y, self.scale, self.alpha)


#: Gives the whole board's codes, and the sprites above them, some seconds into an animation.
Frames = Callable[[float], tuple[np.ndarray, Sequence[Sprite]]]


class Animation:
    """Frames that take the place of the board's own appearance for `duration` seconds."""

    def __init__(self, frames: Frames, duration: float) -> None:
        self._frames, self._duration = frames, duration
        self._began = perf_counter() - FRAME  # the very first frame would show no change
        self.advance()

    def advance(self) -> None:
        """Catch up with the clock. In between, every redraw shows the same frame."""
        self._seconds = perf_counter() - self._began

    def frame(self) -> tuple[np.ndarray, Sequence[Sprite]] | None:
        """Return the present frame, or None once the animation is over."""
        if perf_counter() - self._began > 2 * self._duration:  # timers have stalled
            self.advance()
        return self._frames(self._seconds) if self._seconds < self._duration else None
