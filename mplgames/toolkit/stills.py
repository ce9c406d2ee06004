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
from .control.hook_calls import checked_codes, checked_look
from .display.choose import new_figure, offscreen_axes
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
#: A strip of stills starts a new row after this many inches.
STRIP_WIDTH = 10
# These lengths are in pixels at 100 dpi.
MARGIN = 8
LEGEND_HEIGHT = 30
FONT_SIZE = 11
MAX_CELL_WIDTH = 44
MAX_BOARD_WIDTH, MAX_BOARD_HEIGHT = 840, 600
MIN_WIDTH_WITH_TEXT = 240


class Still:
    """A static picture of a whole board. It holds only plain data, so its figure can be pickled.

    If `annotate` is a function, it is called with `seen`, the board's observation. `Rules.plot`
    explains the other options.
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
        self.theme = theme
        self.shape = cast(Cell, cells.codes.shape)
        self._cut = cut._replace(bevel=theme.bevel)
        self._hexagonal = hexagonal
        self._labels = labels
        self._caption = caption
        self._borders = {key: list(lines) for key, lines in (borders or {}).items()}
        self._outlines = _read_highlight(() if highlight is None else highlight, self.shape, theme)
        self._legend: tuple[Mark, ...] = ()
        if annotate is not None:
            if not isinstance(annotate, Annotation):
                annotate = Annotation(annotate, **scale)
            values, values_caption = annotate.checked_values(seen, self.shape)
            annotated = annotate.show(values, values_caption)
            cells = cells._replace(layers={"values": annotated.layer})
            self._legend = annotated.legend
            self._caption = caption or annotated.caption
        elif scale:
            raise ValueError(f"{next(iter(scale))} applies only to the values given as annotate")
        # Compute every look now, so that the still keeps no reference to a game or a callback.
        codes = np.zeros(self.shape, np.intp)
        looks: list[Look] = []
        for look, rows, cols in cells.by_look():
            codes[rows, cols] = len(looks)
            looks.append(look)
        self._cells = Cells(cells.view, codes, looks.__getitem__, {})

    def size(self) -> tuple[float, float]:
        """Return the width and height, in inches, of a figure that fits this still."""
        across, down = extent(self.shape, self._hexagonal)
        cell = min(MAX_CELL_WIDTH, MAX_BOARD_WIDTH / across, MAX_BOARD_HEIGHT / down)
        left, _, right, _ = self._margins(0)
        min_width = MIN_WIDTH_WITH_TEXT if self._legend or self._caption else 0
        width = max(across * cell + left + right + 2, min_width)
        _, top, _, bottom = self._margins(width)
        return width / 100, (down * cell + top + bottom + 2) / 100

    def show(self, ax: Axes | None) -> Axes:
        """Draw the still in an Axes, or in a new figure if `ax` is None, and return the Axes."""
        if ax is None:
            return strip([self]).axes[0]
        BoardArtist(ax, self)
        return ax

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the `Scene` to paint on a screen of this size. A still ignores `live`."""
        theme = self.theme
        width = screen.width / scale
        left, top, right, bottom = (round(side * scale) for side in self._margins(width))
        room = Box(left, top, screen.right - right, screen.bottom - bottom)
        geometry = Camera().geometry(self.shape, self._hexagonal, room, scale)
        tiling = TileGeometry.of(geometry, self._cut)
        under = margins.tray_and_labels(theme, geometry, tiling, scale, self._labels)
        y = geometry.view.bottom + (MARGIN + margins.margins_for(self._labels).bottom) * scale
        text_width = (width - 2 * MARGIN) * scale
        text_height = self._caption_height(width) * scale
        caption = paragraph(
            self._caption, theme.muted, FONT_SIZE * scale, text_width, text_height + 1
        )
        legend_top = y + text_height + 2 * scale
        over = (
            *margins.borders(theme, geometry, self._borders),
            *rings(self._outlines, geometry, tiling),
            place(caption, MARGIN * scale, y),
            *bars.legend(scale, screen.width // 2, legend_top, text_width, self._legend),
        )
        cells = self._cells.within(geometry.visible)
        return Scene("none", under, geometry, tiling, cells, over, animated=False, tray=theme.tray)

    def color_of(self, row: int, col: int) -> str:
        """Return the colour of a cell."""
        return self._cells.look_at(row, col).color

    def _caption_height(self, width: float) -> int:
        """Return the height of the caption when it is wrapped for a still of this width."""
        lines = len(wrap(self._caption, (width - 2 * MARGIN) / FONT_SIZE))
        return ceil(lines * FONT_SIZE * LINE_HEIGHT) + 5 if lines else 0

    def _margins(self, width: float) -> Box:
        """Return the room on each side of the board for the labels, the caption and the legend."""
        left, top, right, bottom = (MARGIN + room for room in margins.margins_for(self._labels))
        bottom += (LEGEND_HEIGHT if self._legend else 0) + self._caption_height(width)
        return Box(left, top, right, bottom)


def still_of(
    board: Rules, *, theme: str | Theme = "light", labels: bool = False, **options: Any
) -> Still:
    """Return a still of a board, as its `Game` class shows it. `Rules.plot` lists the options."""
    view = view_for(board)
    with closing(view(board=board.copy(), ax=offscreen_axes((4, 5)), theme=theme)) as game:
        whole = (slice(0, board.shape[0]), slice(0, board.shape[1]))
        codes = checked_codes(game.codes, game.shown, whole)
        cells = Cells(whole, codes, lru_cache(None)(partial(checked_look, game.look)), {})
        edges = margins.EdgeLabels.of(game.edge_labels(), board.shape, labels)
        borders = game.borders()
        seen = board.observation()
        return Still(cells, seen, game.theme, game.cut, game.hexagonal, edges, borders, **options)


def strip(stills: Sequence[Still], fig: Figure | None = None) -> Figure:
    """Draw stills side by side, in as many rows as they need, and return the figure."""
    sizes = [still.size() for still in stills]
    width = max(size[0] for size in sizes)
    height = max(size[1] for size in sizes)
    rows = ceil(len(stills) / max(STRIP_WIDTH // width, 1))
    cols = ceil(len(stills) / rows)
    if fig is None:
        fig = new_figure((cols * width, rows * height), "Board")
    fig.set(size_inches=(cols * width, rows * height), facecolor=stills[0].theme.background)
    for index, still in enumerate(stills):
        row, col = divmod(index, cols)
        fraction = sizes[index][1] / height  # a shorter still is aligned with the top of its row
        bottom = 1 - (row + fraction) / rows
        still.show(fig.add_axes((col / cols, bottom, 1 / cols, fraction / rows)))
    return fig


def as_png(*stills: Still) -> bytes:
    """Return one still, or a `strip` of several, as the bytes of a PNG file."""
    fig = strip(stills, Figure(dpi=100, layout="none"))  # type: ignore[arg-type]
    file = io.BytesIO()
    fig.savefig(file, format="png", dpi=100, facecolor=fig.get_facecolor())
    return file.getvalue()


def notebook_picture(board: Rules) -> bytes | None:
    """Return a board as PNG bytes, or None if it is too large or has no `Game` class."""
    try:
        view_for(board)
    except ValueError:
        return None
    return as_png(still_of(board)) if max(board.shape) <= LARGEST_IN_NOTEBOOK else None


def _read_highlight(highlight: Any, shape: Cell, theme: Theme) -> dict[Cell, Outline]:
    """Convert the ``highlight`` option to an `Outline` for each cell, or raise ValueError.

    The option may be one cell, several cells, a boolean mask, or a dict of cells to colours.
    """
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
        if color in ("accent", "good", "danger", "text"):
            color = getattr(theme, color)
        if not is_color_like(color):
            raise ValueError(f"a highlight must be a colour, not {color!r:.60}")
        outlines[cell_on(shape, *cell)] = Outline(to_hex(color), dashed)
    return outlines
