"""A still picture of a board, with no chrome and no input."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from . import chrome, notebook
from .lattice import Camera, extent
from .scene import Scene
from .shapes import Box
from .stage import Stage
from .theme import Theme
from .tiles import Cut, Look, Mould


@dataclass
class Still:
    """Cells that never change, and the director of a `Stage` that shows them."""

    codes: np.ndarray
    look: Callable[[int], Look]
    theme: Theme
    cut: Cut
    hexagonal: bool = False
    labels: bool = False

    def show(self, ax: Axes | None = None) -> Axes:
        """Fill an Axes, or a new figure, and return the Axes."""
        if ax is None:
            import matplotlib.pyplot as plt

            across, down = extent(self.codes.shape, self.hexagonal)
            cell, margin = min(0.44, 8.4 / across, 6 / down), 0.18 + self.labels * 0.22
            fig = plt.figure(None, (across * cell + margin, down * cell + margin), layout="none")
            notebook.hide_clutter(fig)
            ax = fig.add_axes((0, 0, 1, 1))
        Stage.clear(ax)
        Stage(ax, self)
        return ax

    def compose(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the scene."""
        room = screen.grown(-round(8 * scale))
        extra = round(chrome.LABELS * scale) * self.labels
        room = room._replace(left=room.left + extra, top=room.top + extra)
        lattice = Camera(zoom=0).lattice(self.codes.shape, self.hexagonal, room, scale)
        mould = Mould.of(lattice, self.cut._replace(bevel=self.theme.bevel))
        under = chrome.surround(self.theme, lattice, mould, scale, self.labels)
        return Scene("none", under, lattice, mould, self.codes[lattice.visible], self.look, ())

    def color_of(self, row: int, col: int) -> str:
        """Return the colour of a cell."""
        return self.look(self.codes[row, col].item()).color
