"""A still picture of a board, with no bars and no input."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_hex

from ...core.grid import Cell
from ...core.validation import cell_on
from ..display.choose import new_figure
from ..display.notebook import hide_clutter
from ..draw.annotation import Mark
from ..draw.camera import Camera
from ..draw.cells import Cells
from ..draw.geometry import extent
from ..draw.scene import Scene, rings
from ..draw.shapes import Box, Picture, place
from ..draw.text import LINE_HEIGHT, paragraph, wrap
from ..draw.theme import Theme
from ..draw.tiles import Cut, Look, Outline, TileGeometry
from ..widgets import bars, margins
from .artist import BoardArtist

#: The margin around a still, the height of its legend and its caption's font size, at 100 dpi.
MARGIN, LEGEND, FONT = 8, 30, 11


@dataclass
class StaticBoard:
    """Cells that never change. It holds only plain values, so that its figure can be pickled.

    Attributes
    ----------
    codes : numpy.ndarray
        Each cell's place in `looks`.
    """

    codes: np.ndarray
    looks: list[Look]
    theme: Theme
    cut: Cut
    hexagonal: bool
    labels: margins.EdgeLabels
    borders: Mapping[str, Iterable[int]]
    outlines: Mapping[Cell, Outline]
    legend: tuple[Mark, ...] = ()
    caption: str = ""

    def size(self) -> tuple[float, float]:
        """Return the size of a figure that suits it, in inches."""
        across, down = extent(self.codes.shape, self.hexagonal)
        cell, (left, _, right, _) = min(44, 840 / across, 600 / down), self._margins(0)
        width = max(across * cell + left + right + 2, 240 if self.legend or self.caption else 0)
        _, top, _, bottom = self._margins(width)
        return width / 100, (down * cell + top + bottom + 2) / 100

    def show(self, ax: Axes | None) -> Axes:
        """Fill an Axes, or a new figure, and return the Axes."""
        if ax is None:
            hide_clutter(fig := new_figure(self.size(), "Board"))
            fig.set_facecolor(self.theme.background)
            ax = fig.add_axes((0, 0, 1, 1))
        BoardArtist(ax, self)
        return ax

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the scene."""
        left, top, right, bottom = (
            round(each * scale) for each in self._margins(screen.width / scale)
        )
        room = Box(left, top, screen.right - right, screen.bottom - bottom)
        geometry = Camera(zoom=0).geometry(self.codes.shape, self.hexagonal, room, scale)
        tiling = TileGeometry.of(geometry, self.cut._replace(bevel=self.theme.bevel))
        under = margins.surround(self.theme, geometry, tiling, scale, self.labels)
        over = [
            *margins.borders(self.theme, geometry, self.borders),
            *rings(self.outlines, geometry, tiling),
        ]
        y = geometry.view.bottom + (MARGIN + margins.margins_for(self.labels).bottom) * scale
        height, inset = self._caption_height(screen.width / scale) * scale, MARGIN * scale
        words = paragraph(
            self.caption, self.theme.muted, FONT * scale, screen.width - 2 * inset, height + 1
        )
        over.append(place(Picture(words), inset, y))
        if self.legend:
            middle, y = screen.width // 2, round(y + height + 2 * scale)
            over += bars.legend(scale, middle, y, screen.width, self.legend)
        cells = Cells(geometry.visible, self.codes[geometry.visible], self._look, {})
        return Scene("none", under, geometry, tiling, cells, tuple(over), tray=self.theme.tray)

    def color_of(self, row: int, col: int) -> str:
        """Return the colour of a cell."""
        return self._look(self.codes[row, col]).color

    def is_covered(self, x: int, y: int) -> bool:
        """Return False: nothing lies over a still."""
        return False

    def _look(self, code: int) -> Look:
        return self.looks[code]

    def _caption_height(self, width: float) -> int:
        lines = len(wrap(self.caption, (width - 2 * MARGIN) / FONT))
        return lines and ceil(lines * FONT * LINE_HEIGHT) + 5

    def _margins(self, width: float) -> Box:
        left, top, right, bottom = (MARGIN + each for each in margins.margins_for(self.labels))
        bottom += (LEGEND if self.legend else 0) + self._caption_height(width)
        return Box(left, top, right, bottom)


def frozen(cells: Cells) -> tuple[np.ndarray, list[Look]]:
    """Return the `StaticBoard.codes` and `StaticBoard.looks` of a whole board's cells."""
    codes, looks = np.zeros(cells.codes.shape, np.intp), []
    for code, (look, rows, cols) in enumerate(cells.by_look()):
        codes[rows, cols] = code
        looks.append(look)
    return codes, looks


def outlines_for(highlight: Any, shape: Cell, theme: Theme) -> dict[Cell, Outline]:
    """Read cells to outline: one, several, a boolean array, or a dict of cells to colours."""
    if isinstance(highlight, np.ndarray) and highlight.dtype == bool:
        if highlight.shape != shape:
            raise ValueError(f"highlight has shape {highlight.shape}, not {shape}")
        highlight = np.argwhere(highlight)
    if not isinstance(highlight, Mapping):
        pairs = np.array(list(highlight), object)
        if pairs.size and (pairs.ndim > 2 or pairs.shape[-1] != 2):
            raise ValueError(f"highlight must be (row, col) pairs, not {highlight!r:.60}")
        highlight = dict.fromkeys(map(tuple, pairs.reshape(-1, 2)), "accent")
    outlines = {}
    for cell, given in highlight.items():
        color, dashed, glyph = given if isinstance(given, Outline) else Outline(given)
        color = getattr(theme, color) if color in ("accent", "good", "danger", "text") else color
        if not is_color_like(color):
            raise ValueError(f"a highlight must be a colour, not {color!r:.60}")
        outlines[cell_on(shape, *cell)] = Outline(to_hex(color), dashed, glyph)
    return outlines
