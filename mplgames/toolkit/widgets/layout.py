"""The layout of a game: where the board and the bars go. Lengths are in pixels at 100 dpi."""

from functools import lru_cache
from typing import NamedTuple

from ...core.grid import Cell
from ..draw.geometry import (
    COMFORTABLE_CELL,
    Camera,
    CellGeometry,
    extent,
    fitting_size,
    is_zoomable,
)
from ..draw.shapes import Box
from .buttons import keypad_rows

#: The space to the left and right of the board.
MARGIN = 18
#: How far the bars reach into that space.
RIM = 6
#: The heights of the three bars, with the space around them.
TOOLBAR, HEADER, FOOTER = 44, 62, 66
#: The minimum width of a game, for a mouse and on a phone.
MIN_WIDTH = 400
PHONE_WIDTH = 390
#: On a screen that is shorter than this, the bars shrink.
MIN_HEIGHT = 400
#: A new figure is at least this tall, so that it has room for its panels.
MIN_FIGURE_HEIGHT = 440
#: A new figure's board is kept within this size, unless that would make its cells too small.
PREFERRED_BOARD_SIZE = (840, 448)
#: A new figure never gives its board more than this size.
MAX_BOARD_SIZE = (1100, 560)
#: The side of a button on the toolbar, for a mouse and for a finger.
BUTTON_SIZE = 32
TOUCH_BUTTON_SIZE = 44
#: The height of a row of the keypad, with the space above it.
KEYPAD_ROW = TOUCH_BUTTON_SIZE + 6
#: The minimum width of a cell that can be read, and of a cell that can be tapped.
LEGIBLE, TOUCHABLE = 8, 20
#: The minimum width of a cell whose outline is easy to see.
SMALLEST_OUTLINED = 10
#: The width of cells on a board that starts zoomed in, for a mouse and for a finger.
ZOOMED, ZOOMED_FOR_TOUCH = 20, 32


class LayoutNeeds(NamedTuple):
    """A game's requirements for its layout: the board's shape, and the room for bars and labels."""

    shape: Cell
    hexagonal: bool
    cell_sizes: tuple[int, int]  #: The minimum and maximum width of a cell in a new figure.
    margins: Box  #: The room for labels on each side of the board.
    bars_width: int  #: The minimum width of the bars.
    touch: bool = False  #: Whether the game is played on a touch screen.
    keys: int = 0  #: The number of keys on a keypad under the board.

    @property
    def tool_size(self) -> int:
        """The side of a button on the toolbar."""
        return TOUCH_BUTTON_SIZE if self.touch else BUTTON_SIZE

    @property
    def footer(self) -> int:
        """The height of the footer. A phone is narrow, so its messages take more lines."""
        return FOOTER + (32 if self.touch else 0)

    @property
    def min_cell_size(self) -> int:
        """The smallest cell width at which a board starts whole. Below that, it starts zoomed."""
        game_minimum = self.cell_sizes[0]
        if game_minimum < LEGIBLE:
            return game_minimum
        return TOUCHABLE if self.touch else LEGIBLE

    @property
    def keypad_rows(self) -> int:
        """The number of rows of the keypad."""
        return keypad_rows(self.keys, self.min_width - 2 * (MARGIN - RIM))

    @property
    def around(self) -> Box:
        """The room that the bars and labels take on each side of the board."""
        left, top, right, bottom = self.margins
        top += TOOLBAR - BUTTON_SIZE + self.tool_size + HEADER
        bottom += self.footer + KEYPAD_ROW * self.keypad_rows
        return Box(MARGIN + left, top, MARGIN + right, bottom)

    @property
    def min_width(self) -> int:
        """The minimum width of the whole game."""
        return max(self.bars_width + 2 * (MARGIN - RIM), PHONE_WIDTH if self.touch else MIN_WIDTH)


class BarBoxes(NamedTuple):
    """Where the bars are on screen. `unit` is the number of real pixels for each at 100 dpi."""

    unit: float
    toolbar: Box
    header: Box
    footer: Box
    keypad: Box
    keypad_rows: int


class Layout(NamedTuple):
    """Where a game's cells and bars are on one screen. `scale` is the one that `Camera` needs."""

    geometry: CellGeometry
    frame: BarBoxes
    scale: float
    zoomable: bool


def natural_size(needs: LayoutNeeds) -> tuple[int, int]:
    """Return the width and height, in pixels, that a new figure has when nothing limits it."""
    across, down = extent(needs.shape, needs.hexagonal)
    smallest, largest = needs.cell_sizes
    preferred_cell = min(PREFERRED_BOARD_SIZE[0] / across, PREFERRED_BOARD_SIZE[1] / down)
    largest_fitting_cell = min(MAX_BOARD_SIZE[0] / across, MAX_BOARD_SIZE[1] / down)
    smallest = max(smallest, min(ZOOMED, int(largest_fitting_cell)))
    size = round(min(max(preferred_cell, smallest), largest))
    if needs.hexagonal:
        size -= size % 2
    width = min(size * across, MAX_BOARD_SIZE[0]) + needs.around.left + needs.around.right
    height = min(size * down, MAX_BOARD_SIZE[1]) + needs.around.top + needs.around.bottom
    # Add two spare pixels, so that rounding cannot make every cell a pixel smaller.
    return round(max(width, needs.min_width)) + 2, round(max(height, MIN_FIGURE_HEIGHT)) + 2


def size_within(needs: LayoutNeeds, width: float, height: float) -> tuple[int, int]:
    """Return a figure's size in pixels, at most `width` by `height`. It fills a phone's width."""
    full_width, full_height = natural_size(needs)
    if width >= full_width * (1.25 if needs.touch else 1):
        return full_width, int(min(full_height, height))
    across, down = extent(needs.shape, needs.hexagonal)
    around = needs.around
    unit = min(width / needs.min_width, 1)
    cell = (width - (around.left + around.right) * unit) // across
    if cell < needs.min_cell_size:
        cell = ZOOMED_FOR_TOUCH
    wanted = min(cell * down, MAX_BOARD_SIZE[1]) + (around.top + around.bottom) * unit + 2
    return int(width), int(min(max(wanted, MIN_FIGURE_HEIGHT * unit), height))


@lru_cache(maxsize=32)
def lay_out(needs: LayoutNeeds, camera: Camera, screen: Box, scale: float) -> Layout:
    """Position a game's cells and bars on a screen.

    The bars grow a little on a large screen, and shrink only if they would not fit.
    """
    width, height = natural_size(needs)
    enlarged_unit = min(screen.width / width, screen.height / height, 1.5 * scale)
    min_height = MIN_HEIGHT + KEYPAD_ROW * needs.keypad_rows
    max_unit = min(screen.width / needs.min_width, screen.height / min_height)
    unit = max(min(max(enlarged_unit, scale), max_unit), 0.1)
    margins = Box(*(round(margin * unit) for margin in needs.margins))
    left, top, right, bottom = (round(side * unit) for side in needs.around)
    room = Box(left, top, max(screen.right - right, left + 1), max(screen.bottom - bottom, top + 1))
    fitting_cell = fitting_size(needs.shape, needs.hexagonal, room) / scale
    smallest = SMALLEST_OUTLINED * scale
    if needs.touch:
        scale *= ZOOMED_FOR_TOUCH / COMFORTABLE_CELL  # the camera's sizes are meant for a mouse
    # A board with few cells is shown whole, even in a small Axes.
    is_big = needs.touch or max(needs.shape) > 2 * COMFORTABLE_CELL
    if camera.zoom is None and fitting_cell < needs.min_cell_size and is_big:
        camera = camera._replace(zoom=COMFORTABLE_CELL if needs.touch else ZOOMED)
    geometry = camera.geometry(needs.shape, needs.hexagonal, room, scale, smallest)
    frame = _bar_boxes_around(geometry.view, screen, unit, margins, needs)
    return Layout(geometry, frame, scale, is_zoomable(needs.shape, needs.hexagonal, room, scale))


def _bar_boxes_around(
    view: Box, screen: Box, unit: float, margins: Box, needs: LayoutNeeds
) -> BarBoxes:
    """Return the bars' boxes, close around the board's `view`, so that spare room is outside."""
    inner = max(
        view.width + margins.left + margins.right, round((needs.min_width - 2 * MARGIN) * unit)
    )
    width = inner + 2 * round(RIM * unit)
    left = (screen.width - width) // 2
    header_top = view.top - margins.top - round(HEADER * unit)
    board_bottom = view.bottom + margins.bottom
    keypad_height = KEYPAD_ROW * needs.keypad_rows

    def bar_box(y: int, offset: float, height: float) -> Box:
        """Return a full-width box `offset` below the pixel `y`. Both lengths are at 100 dpi."""
        top = y + round(offset * unit)
        return Box(left, top, left + width, top + round(height * unit))

    return BarBoxes(
        unit,
        toolbar=bar_box(header_top, -5 - needs.tool_size, needs.tool_size),
        header=bar_box(header_top, 3, 44),
        footer=bar_box(board_bottom, 10 + keypad_height, needs.footer - 14),
        keypad=bar_box(board_bottom, 12, keypad_height - 6),
        keypad_rows=needs.keypad_rows,
    )
