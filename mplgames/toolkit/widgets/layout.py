"""Where the board and the bars go. Constants are pixels at 100 dpi."""

from functools import lru_cache
from typing import NamedTuple

from ...core.grid import Cell
from ..draw.camera import Camera, is_zoomable
from ..draw.geometry import CellGeometry, extent
from ..draw.shapes import Box

MARGIN, RIM, TOOLBAR, HEADER, FOOTER = 18, 6, 44, 62, 66
NARROWEST, LOWEST = 400, 400
#: A new figure's board is kept within the first size where its cells allow, and always the second.
SNUG, LARGEST = (840, 448), (1100, 560)
#: For a display that pays for every pixel of every frame.
COMPACT = (600, 384)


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
    """

    shape: Cell
    hexagonal: bool
    cell_sizes: tuple[int, int]
    margins: Box
    bars_width: int

    @property
    def narrowest(self) -> int:
        """The least width of the whole game."""
        return max(self.bars_width + 2 * (MARGIN - RIM), NARROWEST)


class Frame(NamedTuple):
    """The boxes of the bars, and how many pixels they have for each at 100 dpi."""

    unit: float
    toolbar: Box
    header: Box
    footer: Box


class Layout(NamedTuple):
    """The cells and the bars of a game on one screen. `scale` is its dpi / 100."""

    geometry: CellGeometry
    frame: Frame
    scale: float
    zoomable: bool


def natural_size(needs: Needs, compact: bool = False) -> tuple[int, int]:
    """Return the size of a new figure."""
    across, down = extent(needs.shape, needs.hexagonal)
    smallest, largest = needs.cell_sizes
    snug, margins = COMPACT if compact else SNUG, needs.margins
    size = round(min(max(min(snug[0] / across, snug[1] / down), smallest), largest))
    if needs.hexagonal:
        size -= size % 2
    width = min(size * across, LARGEST[0]) + 2 * MARGIN + margins.left + margins.right
    height = min(size * down, LARGEST[1]) + TOOLBAR + HEADER + FOOTER + margins.top + margins.bottom
    # Two to spare, so that rounding cannot cost every cell a pixel.
    return round(max(width, needs.narrowest)) + 2, round(height) + 2


@lru_cache(maxsize=32)
def lay_out(needs: Needs, camera: Camera, screen: Box, scale: float) -> Layout:
    """Fit a game to a screen. The bars grow a little on a large one, and shrink only if need be."""
    width, height = natural_size(needs)
    roomy = min(screen.width / width, screen.height / height, 1.5 * scale)
    tight = min(screen.width / needs.narrowest, screen.height / LOWEST)
    unit = max(min(max(roomy, scale), tight), 0.1)
    margins = Box(*(round(margin * unit) for margin in needs.margins))
    room = _room_for_board(screen, unit, margins)
    geometry = camera.geometry(needs.shape, needs.hexagonal, room, scale)
    frame = _frame_around(geometry.view, screen, unit, margins, needs.narrowest)
    return Layout(geometry, frame, scale, is_zoomable(needs.shape, needs.hexagonal, room, scale))


def _room_for_board(screen: Box, unit: float, margins: Box) -> Box:
    left = round(MARGIN * unit) + margins.left
    top = round((TOOLBAR + HEADER) * unit) + margins.top
    right = screen.right - round(MARGIN * unit) - margins.right
    bottom = screen.bottom - round(FOOTER * unit) - margins.bottom
    return Box(left, top, max(right, left + 1), max(bottom, top + 1))


def _frame_around(view: Box, screen: Box, unit: float, margins: Box, narrowest: int) -> Frame:
    """Return a frame that hugs the board, so that spare room ends up outside it."""
    inner = max(view.width + margins.left + margins.right, round((narrowest - 2 * MARGIN) * unit))
    width = inner + 2 * round(RIM * unit)
    left = (screen.width - width) // 2
    header = view.top - margins.top - round(HEADER * unit)

    def band(top: int, start: float, height: float) -> Box:
        top += round(start * unit)
        return Box(left, top, left + width, top + round(height * unit))

    footer = band(view.bottom + margins.bottom, 10, FOOTER - 14)
    return Frame(unit, band(header, 7 - TOOLBAR, 32), band(header, 3, 44), footer)
