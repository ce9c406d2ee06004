"""Where the board and the bars go. Constants are pixels at 100 dpi."""

from functools import lru_cache
from typing import NamedTuple

from ...core.grid import Cell
from ..draw.camera import COMFORTABLE, LEGIBLE, Camera, fitting_size, is_zoomable
from ..draw.geometry import CellGeometry, extent
from ..draw.shapes import Box

MARGIN, RIM, TOOLBAR, HEADER, FOOTER = 18, 6, 44, 62, 66
NARROWEST, PHONE, LOWEST = 400, 390, 400
#: A new figure's board is kept within the first size where its cells allow, and always the second.
SNUG, LARGEST = (840, 448), (1100, 560)
#: The side of a button on the toolbar, for a mouse and for a finger.
TOOL, FINGER = 32, 44
#: A finger needs cells this wide. A board whose cells would be smaller starts out zoomed in.
SMALLEST_TOUCHED, ZOOMED_TOUCHED = 20, 32


class Needs(NamedTuple):
    """What a game asks of its layout.

    Attributes
    ----------
    shape : (int, int)
    hexagonal : bool
    cell_sizes : (int, int)
        The least and greatest width of a cell in a new figure.
    margins : Box
        The room for labels on each side of the board.
    bars_width : int
        The least width of the bars.
    touch : bool
        Whether it is played with fingers.
    """

    shape: Cell
    hexagonal: bool
    cell_sizes: tuple[int, int]
    margins: Box
    bars_width: int
    touch: bool = False

    @property
    def tool(self) -> int:
        """The side of a button on the toolbar."""
        return FINGER if self.touch else TOOL

    @property
    def around(self) -> Box:
        """The room that the bars and labels take on each side of the board."""
        left, top, right, bottom = self.margins
        return Box(
            MARGIN + left,
            TOOLBAR - TOOL + self.tool + HEADER + top,
            MARGIN + right,
            FOOTER + bottom,
        )

    @property
    def narrowest(self) -> int:
        """The least width of the whole game."""
        return max(self.bars_width + 2 * (MARGIN - RIM), PHONE if self.touch else NARROWEST)


class Frame(NamedTuple):
    """The boxes of the bars, and how many pixels they have for each at 100 dpi."""

    unit: float
    toolbar: Box
    header: Box
    footer: Box


class Layout(NamedTuple):
    """The cells and the bars of a game on one screen. `scale` is for its camera."""

    geometry: CellGeometry
    frame: Frame
    scale: float
    zoomable: bool


def natural_size(needs: Needs) -> tuple[int, int]:
    """Return the size of a new figure."""
    across, down = extent(needs.shape, needs.hexagonal)
    smallest, largest = needs.cell_sizes
    size = round(min(max(min(SNUG[0] / across, SNUG[1] / down), smallest), largest))
    if needs.hexagonal:
        size -= size % 2
    width = min(size * across, LARGEST[0]) + needs.around.left + needs.around.right
    height = min(size * down, LARGEST[1]) + needs.around.top + needs.around.bottom
    # Two to spare, so that rounding cannot cost every cell a pixel.
    return round(max(width, needs.narrowest)) + 2, round(height) + 2


def size_within(needs: Needs, width: float, height: float) -> tuple[int, int]:
    """Return the size of a figure that must fit in this room. It fills the width of a phone."""
    full_width, full_height = natural_size(needs)
    if width >= full_width * (1.25 if needs.touch else 1):
        return full_width, int(min(full_height, height))
    across, down = extent(needs.shape, needs.hexagonal)
    around, unit = needs.around, min(width / needs.narrowest, 1)
    cell = (width - (around.left + around.right) * unit) // across
    if cell < (SMALLEST_TOUCHED if needs.touch else LEGIBLE):
        cell = ZOOMED_TOUCHED
    wanted = min(cell * down, LARGEST[1]) + (around.top + around.bottom) * unit + 2
    return int(width), int(min(max(wanted, LOWEST * unit), height))


@lru_cache(maxsize=32)
def lay_out(needs: Needs, camera: Camera, screen: Box, scale: float) -> Layout:
    """Fit a game to a screen. The bars grow a little on a large one, and shrink only if need be."""
    width, height = natural_size(needs)
    roomy = min(screen.width / width, screen.height / height, 1.5 * scale)
    tight = min(screen.width / needs.narrowest, screen.height / LOWEST)
    unit = max(min(max(roomy, scale), tight), 0.1)
    margins = Box(*(round(margin * unit) for margin in needs.margins))
    room = _room_for_board(screen, unit, margins, needs.tool)
    if needs.touch:
        fit = fitting_size(needs.shape, needs.hexagonal, room) / scale
        scale *= ZOOMED_TOUCHED / COMFORTABLE  # the camera's sizes are meant for a mouse
        if camera.zoom is None:
            camera = camera._replace(zoom=COMFORTABLE if fit < SMALLEST_TOUCHED else 0)
    geometry = camera.geometry(needs.shape, needs.hexagonal, room, scale)
    frame = _frame_around(geometry.view, screen, unit, margins, needs)
    return Layout(geometry, frame, scale, is_zoomable(needs.shape, needs.hexagonal, room, scale))


def _room_for_board(screen: Box, unit: float, margins: Box, tool: int) -> Box:
    left = round(MARGIN * unit) + margins.left
    top = round((TOOLBAR - TOOL + tool + HEADER) * unit) + margins.top
    right = screen.right - round(MARGIN * unit) - margins.right
    bottom = screen.bottom - round(FOOTER * unit) - margins.bottom
    return Box(left, top, max(right, left + 1), max(bottom, top + 1))


def _frame_around(view: Box, screen: Box, unit: float, margins: Box, needs: Needs) -> Frame:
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

    footer = band(view.bottom + margins.bottom, 10, FOOTER - 14)
    return Frame(unit, band(header, -5 - needs.tool, needs.tool), band(header, 3, 44), footer)
