"""How a cell looks, and the picture that makes at a given size."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .geometry import CellGeometry
from .shapes import Drawing, bevelled, lines, polygon, rectangle, transformed
from .theme import bevel_edges, faded, ink_on, mix


class Look(NamedTuple):
    """The appearance of a cell.

    Attributes
    ----------
    color : str
        The colour of its face.
    glyph : tuple of Shape
        What is drawn on it, within a square of side 1 around the origin.
    raised : bool
        Whether it stands out like a button.
    """

    color: str
    glyph: Drawing = ()
    raised: bool = False


class Outline(NamedTuple):
    """A ring that highlights a cell. It is `dashed` for something that is only supposed."""

    color: str
    dashed: bool = False


class Cut(NamedTuple):
    """The shape of a game's tiles.

    Attributes
    ----------
    gap, rounding : float
        The space between tiles and the radius of their corners, as shares of a cell's width.
    bevel : bool
        Whether raised tiles are square slabs with lit and shaded edges.
    """

    gap: float = 0.06
    rounding: float = 0.1
    bevel: bool = False


class TileGeometry(NamedTuple):
    """A `Cut` at one size, in pixels: all that a tile's picture needs besides its look."""

    width: int
    height: int
    hexagonal: bool
    cut: Cut

    @classmethod
    def of(cls, geometry: CellGeometry, cut: Cut) -> "TileGeometry":
        """Return the tiles that fit a board's cells."""
        return cls(geometry.size, geometry.cell_height, geometry.hexagonal, cut)

    @property
    def gap(self) -> int:
        """The space between tiles. The smallest tiles have none to spare."""
        return max(round(self.width * self.cut.gap), 1) if self.width > 4 else 0

    @property
    def sides(self) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of a tile's face, within its cell's box."""
        near, far = (self.gap + 1) // 2, self.gap // 2
        return near, near, self.width - far, self.height - far

    @property
    def glyph_scale(self) -> float:
        """The side of a glyph's square."""
        return (self.width - self.gap) * (0.9 if self.hexagonal else 1)

    def outline(self, color: str, inset: float = 0, width: float = 0) -> Drawing:
        """Return a tile's shape, filled or stroked, made smaller by `inset`."""
        if self.hexagonal:
            return (polygon(self._hexagon(self.gap / 2 + inset), color, width),)
        radius = 0 if self.cut.bevel or self.width < 12 else self.width * self.cut.rounding - inset
        sides = np.add(self.sides, (inset, inset, -inset, -inset)).tolist()
        return (rectangle(sides, color, radius, width),)

    def blank(self, color: str) -> Drawing:
        """Return a shape that covers a tile and its share of the gaps."""
        if self.hexagonal:
            return (polygon(self._hexagon(0), color),)
        return (rectangle((0, 0, self.width, self.height), color),)

    def face(self, look: Look) -> Drawing:
        """Return a tile without its glyph."""
        if not (look.raised and self.cut.bevel and self.width > 7):
            return self.outline(look.color)
        depth = max(round(self.width**0.5 / 2), 1)
        if self.hexagonal:
            light, dark = bevel_edges(look.color)
            lit = polygon(self._hexagon(self.gap / 2)[2:], light)
            top = mix(look.color, "black", 0.14)  # slanted edges alone are too faint a sign
            return (*self.outline(dark), lit, *self.outline(top, depth))
        shared = self.gap == 1  # a hairline is a flat tile's border, which a slab covers
        sides = (0, 0, self.width, self.height) if shared else self.sides
        return bevelled(sides, look.color, depth)

    def glyph(self, glyph: Drawing) -> Drawing:
        """Return a tile's glyph, in place."""
        shift = 0 if self.hexagonal else self.gap % 2 / 2
        x, y = self.width / 2 + shift, self.height / 2 + shift
        return transformed(glyph, self.glyph_scale, x, y)

    def corners(self, color: str, width: float) -> Drawing:
        """Return a tile's outline with a gap in the middle of each side."""
        if self.hexagonal:
            points = self._hexagon((self.gap + width) / 2)
        else:
            left, top, right, bottom = np.add(self.sides, np.multiply((1, 1, -1, -1), width / 2))
            points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        before, after = (0.76 * points + 0.24 * np.roll(points, n, axis=0) for n in (1, -1))
        return (lines(np.stack([before, points, after], axis=1), color, width),)

    def _hexagon(self, inset: float) -> np.ndarray:
        """Return corners clockwise from the upper right one."""
        corners = np.array([(1, -0.5), (1, 0.5), (0, 1), (-1, 0.5), (-1, -0.5), (0, -1)])
        half = np.array([self.width, self.height]) / 2
        return np.asarray(half + corners * half * (1 - inset / half[0]))


@lru_cache(maxsize=4096)
def tile(tiling: TileGeometry, look: Look) -> Drawing:
    """Return a tile, with its origin at the corner of its cell's box."""
    return *tiling.face(look), *tiling.glyph(look.glyph)


@lru_cache(maxsize=64)
def ring(tiling: TileGeometry, outline: Outline, inner: bool = False) -> Drawing:
    """Return a tinted outline that highlights a cell. Its lining shows it on any colour.

    An `inner` one is bare, and fits inside another.
    """
    color, width = outline.color, max(round(tiling.width**0.5 / 2), 1)
    if inner:
        return tiling.outline(color, width + 2, 2)
    lining = tiling.outline(ink_on(color), width + 0.5, 1) if tiling.width >= 12 else ()
    line = (*lining, *tiling.outline(color, width / 2, width))
    tint = tiling.outline(faded(color, 0.16))
    return tint + (tiling.corners(color, width) if outline.dashed else line)
