"""Any board as a still picture, with no bars and no input, for slides and notebooks."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import lru_cache, partial
from math import ceil
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_hex
from matplotlib.figure import Figure

from ..core.grid import Cell
from ..core.rules import Rules
from ..core.validation import cell_on
from .control.checks import checked_codes, checked_look
from .display.choose import new_figure, unseen_axes
from .draw.annotation import Annotation, Mark
from .draw.cells import Cells
from .draw.geometry import Camera, extent
from .draw.scene import Scene, rings
from .draw.shapes import Box, place
from .draw.text import LINE_HEIGHT, paragraph, wrap
from .draw.theme import Theme
from .draw.tiles import Cut, Look, Outline, TileGeometry
from .figure.artist import BoardArtist
from .registry import view_for
from .widgets import bars, margins

#: A notebook shows boards up to this many cells a side as pictures.
LARGEST_IN_NOTEBOOK = 100
#: The inches after which a strip of stills starts a new row.
STRIP_WIDTH = 10
#: The margin around a still, the height of its legend and its caption's font size, at 100 dpi.
MARGIN, LEGEND, FONT = 8, 30, 11


class Still:
    """A whole board's cells. It keeps only plain values, so that its figure can be pickled.

    A function to `annotate` it is given `seen`. `Rules.plot` explains the other options.
    """

    def __init__(
        self,
        cells: Cells,
        seen: Any,
        theme: Theme,
        cut: Cut,
        hexagonal: bool,
        labels: margins.EdgeLabels,
        borders: Mapping[str, Iterable[int]] | None = None,
        *,
        annotate: Any = None,
        highlight: Any = None,
        caption: str = "",
        **scale: Any,
    ) -> None:
        self.theme, self.shape = theme, cast(Cell, cells.codes.shape)
        self._cut, self._hexagonal = cut._replace(bevel=theme.bevel), hexagonal
        self._labels, self._caption = labels, caption
        self._borders = {key: list(lines) for key, lines in (borders or {}).items()}
        self._outlines = _outlines(() if highlight is None else highlight, self.shape, theme)
        self._legend: tuple[Mark, ...] = ()
        if annotate is not None:
            if not isinstance(annotate, Annotation):
                annotate = Annotation(annotate, **scale)
            layer, self._legend, words = annotate.show(*annotate.checked_values(seen, self.shape))
            cells, self._caption = cells._replace(layers={"values": layer}), caption or words
        elif scale:
            raise ValueError(f"{next(iter(scale))} applies only to the values given as annotate")
        codes, looks = np.zeros(self.shape, np.intp), list[Look]()
        for look, rows, cols in cells.by_look():
            codes[rows, cols] = len(looks)
            looks.append(look)
        self._cells = Cells(cells.view, codes, looks.__getitem__, {})

    def size(self) -> tuple[float, float]:
        """Return the size of a figure that suits it, in inches."""
        across, down = extent(self.shape, self._hexagonal)
        cell, (left, _, right, _) = min(44, 840 / across, 600 / down), self._margins(0)
        width = max(across * cell + left + right + 2, 240 if self._legend or self._caption else 0)
        _, top, _, bottom = self._margins(width)
        return width / 100, (down * cell + top + bottom + 2) / 100

    def show(self, ax: Axes | None) -> Axes:
        """Fill an Axes, or a new figure, and return the Axes."""
        if ax is None:
            return strip([self]).axes[0]
        BoardArtist(ax, self)
        return ax

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the scene."""
        theme, width = self.theme, screen.width / scale
        left, top, right, bottom = (round(side * scale) for side in self._margins(width))
        room = Box(left, top, screen.right - right, screen.bottom - bottom)
        geometry = Camera().geometry(self.shape, self._hexagonal, room, scale)
        tiling = TileGeometry.of(geometry, self._cut)
        under = margins.tray_and_labels(theme, geometry, tiling, scale, self._labels)
        y = geometry.view.bottom + (MARGIN + margins.margins_for(self._labels).bottom) * scale
        across, down = (width - 2 * MARGIN) * scale, self._caption_height(width) * scale
        words = paragraph(self._caption, theme.muted, FONT * scale, across, down + 1)
        over = (
            *margins.borders(theme, geometry, self._borders),
            *rings(self._outlines, geometry, tiling),
            place(words, MARGIN * scale, y),
            *bars.legend(scale, screen.width // 2, y + down + 2 * scale, across, self._legend),
        )
        cells = self._cells.within(geometry.visible)
        return Scene("none", under, geometry, tiling, cells, over, False, theme.tray)

    def color_of(self, row: int, col: int) -> str:
        """Return the colour of a cell."""
        return self._cells.look_at(row, col).color

    def _caption_height(self, width: float) -> int:
        lines = len(wrap(self._caption, (width - 2 * MARGIN) / FONT))
        return lines and ceil(lines * FONT * LINE_HEIGHT) + 5

    def _margins(self, width: float) -> Box:
        left, top, right, bottom = (MARGIN + each for each in margins.margins_for(self._labels))
        bottom += (LEGEND if self._legend else 0) + self._caption_height(width)
        return Box(left, top, right, bottom)


def still_of(
    board: Rules, *, theme: str | Theme = "light", labels: bool = False, **options: Any
) -> Still:
    """Return a still of a board, as its `Game` class shows it. `Rules.plot` lists the options."""
    view = view_for(board)
    with closing(view(board=board.copy(), ax=unseen_axes((4, 5)), theme=theme)) as game:
        whole = (slice(0, board.shape[0]), slice(0, board.shape[1]))
        codes = checked_codes(game.codes, game.shown, whole)
        cells = Cells(whole, codes, lru_cache(None)(partial(checked_look, game.look)), {})
        edges = margins.EdgeLabels.of(game.edge_labels(), board.shape, labels)
        style = game.theme, game.cut, game.hexagonal, edges, game.borders()
        return Still(cells, board.observation(), *style, **options)


def strip(stills: Sequence[Still], fig: Figure | None = None) -> Figure:
    """Lay stills side by side, in as many rows as they need, by default on a new figure."""
    width, height = map(max, zip(*(still.size() for still in stills), strict=True))
    rows = ceil(len(stills) / max(STRIP_WIDTH // width, 1))
    cols = ceil(len(stills) / rows)
    if fig is None:
        fig = new_figure((cols * width, rows * height), "Board")
    fig.set(size_inches=(cols * width, rows * height), facecolor=stills[0].theme.background)
    for index, still in enumerate(stills):
        (row, col), share = divmod(index, cols), still.size()[1] / height  # their tops are level
        still.show(fig.add_axes((col / cols, 1 - (row + share) / rows, 1 / cols, share / rows)))
    return fig


def as_png(*stills: Still) -> bytes:
    """Return a still, or a `strip` of several, as a picture for a notebook."""
    fig = strip(stills, Figure(dpi=100, layout="none"))  # type: ignore[arg-type]
    fig.savefig(file := io.BytesIO(), format="png", dpi=100, facecolor=fig.get_facecolor())
    return file.getvalue()


def notebook_picture(board: Rules) -> bytes | None:
    """Return a board's picture, or None if it is too large or no `Game` class shows it."""
    try:
        view_for(board)
    except ValueError:
        return None
    return as_png(still_of(board)) if max(board.shape) <= LARGEST_IN_NOTEBOOK else None


def _outlines(highlight: Any, shape: Cell, theme: Theme) -> dict[Cell, Outline]:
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
        color, dashed = given if isinstance(given, Outline) else Outline(given)
        color = getattr(theme, color) if color in ("accent", "good", "danger", "text") else color
        if not is_color_like(color):
            raise ValueError(f"a highlight must be a colour, not {color!r:.60}")
        outlines[cell_on(shape, *cell)] = Outline(to_hex(color), dashed)
    return outlines
