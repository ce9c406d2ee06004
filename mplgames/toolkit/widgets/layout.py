"""Where the board and the bars go. Constants are pixels at 100 dpi."""

from functools import lru_cache
from typing import NamedTuple

from ...core.grid import Cell
from ..draw.geometry import COMFORTABLE, Camera, CellGeometry, extent, fitting_size, is_zoomable
from ..draw.shapes import Box
from .buttons import keypad_rows

MARGIN, RIM, TOOLBAR, HEADER, FOOTER = 18, 6, 44, 62, 66
#: The least width of a game, for a mouse and on a phone.
NARROWEST, PHONE = 400, 390
#: On a screen lower than the first, the bars shrink. A new figure has room for its panels.
LOWEST, LOWEST_FIGURE = 400, 440
#: A new figure's board is kept within the first size where its cells allow, and always the second.
SNUG, LARGEST = (840, 448), (1100, 560)
#: The side of a button on the toolbar, for a mouse and for a finger.
TOOL, FINGER = 32, 44
#: The height of a row of the keypad, with the space above it.
KEYPAD_ROW = FINGER + 6
#: The least width of a cell that can be read, and of one that can be touched.
LEGIBLE, TOUCHABLE = 8, 20
#: The least width of a cell whose outline is easy to spot.
SMALLEST_OUTLINED = 10
#: The width of cells on a board that starts zoomed in, for a mouse and for a finger.
ZOOMED, ZOOMED_FOR_TOUCH = 20, 32


class Needs(NamedTuple):
    """What a game asks of its layout."""

    shape: Cell
    hexagonal: bool
    cell_sizes: tuple[int, int]  #: The least and greatest width of a cell in a new figure.
    margins: Box  #: The room for labels on each side of the board.
    bars_width: int  #: The least width of the bars.
    touch: bool = False  #: Whether it is played with fingers.
    keys: int = 0  #: The number of keys on a keypad under the board.

    @property
    def tool(self) -> int:
        """The side of a button on the toolbar."""
        return FINGER if self.touch else TOOL

    @property
    def footer(self) -> int:
        """The height of the footer. A phone is narrow, so its messages take more lines."""
        return FOOTER + (32 if self.touch else 0)

    @property
    def least_cell(self) -> int:
        """The board starts whole if its cells can be this wide, and otherwise zoomed in."""
        least = self.cell_sizes[0]
        return least if least < LEGIBLE else TOUCHABLE if self.touch else LEGIBLE

    @property
    def keypad_rows(self) -> int:
        """The number of rows of the keypad."""
        return keypad_rows(self.keys, self.narrowest - 2 * (MARGIN - RIM))

    @property
    def around(self) -> Box:
        """The room that the bars and labels take on each side of the board."""
        left, top, right, bottom = self.margins
        top += TOOLBAR - TOOL + self.tool + HEADER
        bottom += self.footer + KEYPAD_ROW * self.keypad_rows
        return Box(MARGIN + left, top, MARGIN + right, bottom)

    @property
    def narrowest(self) -> int:
        """The least width of the whole game."""
        return max(self.bars_width + 2 * (MARGIN - RIM), PHONE if self.touch else NARROWEST)


class BarBoxes(NamedTuple):
    """The boxes of the bars, and how many pixels they have for each at 100 dpi."""

    unit: float
    toolbar: Box
    header: Box
    footer: Box
    keypad: Box
    keypad_rows: int


class Layout(NamedTuple):
    """The cells and the bars of a game on one screen. `scale` is for its camera."""

    geometry: CellGeometry
    frame: BarBoxes
    scale: float
    zoomable: bool


def natural_size(needs: Needs) -> tuple[int, int]:
    """Return the size of a new figure."""
    across, down = extent(needs.shape, needs.hexagonal)
    smallest, largest = needs.cell_sizes
    snug, most = (min(width / across, height / down) for width, height in (SNUG, LARGEST))
    least = max(smallest, min(ZOOMED, int(most)))
    size = round(min(max(snug, least), largest))
    if needs.hexagonal:
        size -= size % 2
    width = min(size * across, LARGEST[0]) + needs.around.left + needs.around.right
    height = min(size * down, LARGEST[1]) + needs.around.top + needs.around.bottom
    # Two to spare, so that rounding cannot cost every cell a pixel.
    return round(max(width, needs.narrowest)) + 2, round(max(height, LOWEST_FIGURE)) + 2


def size_within(needs: Needs, width: float, height: float) -> tuple[int, int]:
    """Return the size of a figure that must fit in this room. It fills the width of a phone."""
    full_width, full_height = natural_size(needs)
    if width >= full_width * (1.25 if needs.touch else 1):
        return full_width, int(min(full_height, height))
    across, down = extent(needs.shape, needs.hexagonal)
    around, unit = needs.around, min(width / needs.narrowest, 1)
    cell = (width - (around.left + around.right) * unit) // across
    if cell < needs.least_cell:
        cell = ZOOMED_FOR_TOUCH
    wanted = min(cell * down, LARGEST[1]) + (around.top + around.bottom) * unit + 2
    return int(width), int(min(max(wanted, LOWEST_FIGURE * unit), height))


@lru_cache(maxsize=32)
def lay_out(needs: Needs, camera: Camera, screen: Box, scale: float) -> Layout:
    """Fit a game to a screen. The bars grow a little on a large one, and shrink only if need be."""
    width, height = natural_size(needs)
    roomy = min(screen.width / width, screen.height / height, 1.5 * scale)
    lowest = LOWEST + KEYPAD_ROW * needs.keypad_rows
    tight = min(screen.width / needs.narrowest, screen.height / lowest)
    unit = max(min(max(roomy, scale), tight), 0.1)
    margins = Box(*(round(margin * unit) for margin in needs.margins))
    left, top, right, bottom = (round(side * unit) for side in needs.around)
    room = Box(left, top, max(screen.right - right, left + 1), max(screen.bottom - bottom, top + 1))
    fit = fitting_size(needs.shape, needs.hexagonal, room) / scale
    smallest = SMALLEST_OUTLINED * scale
    if needs.touch:
        scale *= ZOOMED_FOR_TOUCH / COMFORTABLE  # the camera's sizes are meant for a mouse
    # A small board in a small Axes stays whole.
    is_big = needs.touch or max(needs.shape) > 2 * COMFORTABLE
    if camera.zoom is None and fit < needs.least_cell and is_big:
        camera = camera._replace(zoom=COMFORTABLE if needs.touch else ZOOMED)
    geometry = camera.geometry(needs.shape, needs.hexagonal, room, scale, smallest)
    frame = _frame_around(geometry.view, screen, unit, margins, needs)
    return Layout(geometry, frame, scale, is_zoomable(needs.shape, needs.hexagonal, room, scale))


def _frame_around(view: Box, screen: Box, unit: float, margins: Box, needs: Needs) -> BarBoxes:
    """Return a frame that hugs the board, so that spare room ends up outside it."""
    inner = max(
        view.width + margins.left + margins.right, round((needs.narrowest - 2 * MARGIN) * unit)
    )
    width = inner + 2 * round(RIM * unit)
    left = (screen.width - width) // 2
    header = view.top - margins.top - round(HEADER * unit)

    def band(top: int, start: float, height: float) -> Box:
        top += round(start * unit)
        return Box(left, top, left + width, top + round(height * unit))

    below, keys = view.bottom + margins.bottom, KEYPAD_ROW * needs.keypad_rows
    toolbar, status = band(header, -5 - needs.tool, needs.tool), band(header, 3, 44)
    footer, keypad = band(below, 10 + keys, needs.footer - 14), band(below, 12, keys - 6)
    return BarBoxes(unit, toolbar, status, footer, keypad, needs.keypad_rows)
