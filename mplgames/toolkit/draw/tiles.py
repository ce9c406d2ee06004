"""The appearance of a cell, and how to draw it as a tile of a given size."""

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
        The colour of the tile's face.
    glyph : tuple of Shape
        The shapes drawn on the tile, within a square of side 1 around the origin.
    raised : bool
        Whether the tile stands out like a button.
    """

    color: str
    glyph: Drawing = ()
    raised: bool = False


class Outline(NamedTuple):
    """A ring that highlights a cell. A `dashed` ring marks an assumption, as in a proof."""

    color: str
    dashed: bool = False


class Cut(NamedTuple):
    """The shape of a game's tiles.

    Attributes
    ----------
    gap, rounding : float
        The space between tiles and the radius of their corners, as fractions of a cell's width.
    bevel : bool
        Whether raised tiles have square corners, and light and dark edges.
    """

    gap: float = 0.06
    rounding: float = 0.1
    bevel: bool = False


class TileGeometry(NamedTuple):
    """The size of a game's tiles in pixels, and their shape. Its methods draw parts of a tile."""

    width: int
    height: int
    hexagonal: bool
    cut: Cut

    @classmethod
    def of(cls, geometry: CellGeometry, cut: Cut) -> "TileGeometry":
        """Return the geometry of tiles that have the shape `cut` and fit a board's cells."""
        return cls(geometry.size, geometry.cell_height, geometry.hexagonal, cut)

    @property
    def gap(self) -> int:
        """The space between tiles, in pixels. The smallest tiles have no gap."""
        return max(round(self.width * self.cut.gap), 1) if self.width > 4 else 0

    @property
    def sides(self) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of a tile's face, within its cell's box."""
        near, far = (self.gap + 1) // 2, self.gap // 2
        return near, near, self.width - far, self.height - far

    @property
    def glyph_scale(self) -> float:
        """The side, in pixels, of the square that a glyph is scaled to."""
        return (self.width - self.gap) * (0.9 if self.hexagonal else 1)

    def outline(self, color: str, inset: float = 0, width: float = 0) -> Drawing:
        """Return a tile's shape, made smaller by `inset`. It is filled unless given a `width`."""
        if self.hexagonal:
            return (polygon(self._hexagon(self.gap / 2 + inset), color, width),)
        radius = 0 if self.cut.bevel or self.width < 12 else self.width * self.cut.rounding - inset
        sides = np.add(self.sides, (inset, inset, -inset, -inset)).tolist()
        return (rectangle(sides, color, radius, width),)

    def blank(self, color: str) -> Drawing:
        """Return a filled shape that covers a whole cell, including the gaps around its tile."""
        if self.hexagonal:
            return (polygon(self._hexagon(0), color),)
        return (rectangle((0, 0, self.width, self.height), color),)

    def face(self, look: Look) -> Drawing:
        """Return a tile's background, flat or bevelled, without its glyph."""
        if not (look.raised and self.cut.bevel and self.width > 7):
            return self.outline(look.color)
        depth = max(round(self.width**0.5 / 2), 1)
        if self.hexagonal:
            light, dark = bevel_edges(look.color)
            lit = polygon(self._hexagon(self.gap / 2)[2:], light)
            top = mix(look.color, "black", 0.14)  # the edges alone would be too hard to see
            return (*self.outline(dark), lit, *self.outline(top, depth))
        # A gap of one pixel serves as the border of flat tiles, so a bevelled tile covers it.
        sides = (0, 0, self.width, self.height) if self.gap == 1 else self.sides
        return bevelled(sides, look.color, depth)

    def glyph(self, glyph: Drawing) -> Drawing:
        """Return a glyph scaled to pixels and centred on the tile."""
        shift = 0 if self.hexagonal else self.gap % 2 / 2
        x, y = self.width / 2 + shift, self.height / 2 + shift
        return transformed(glyph, self.glyph_scale, x, y)

    def corners(self, color: str, width: float) -> Drawing:
        """Return a dashed outline of a tile: its corners, with a gap in the middle of each side."""
        if self.hexagonal:
            points = self._hexagon((self.gap + width) / 2)
        else:
            left, top, right, bottom = np.add(self.sides, np.multiply((1, 1, -1, -1), width / 2))
            points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        # From each corner, a line runs about a quarter of the way to each neighbouring corner.
        before = 0.76 * points + 0.24 * np.roll(points, 1, axis=0)
        after = 0.76 * points + 0.24 * np.roll(points, -1, axis=0)
        return (lines(np.stack([before, points, after], axis=1), color, width),)

    def _hexagon(self, inset: float) -> np.ndarray:
        """Return a hexagon's corners, moved in by `inset`, clockwise from the upper right."""
        corners = np.array([(1, -0.5), (1, 0.5), (0, 1), (-1, 0.5), (-1, -0.5), (0, -1)])
        half = np.array([self.width, self.height]) / 2
        return np.asarray(half + corners * half * (1 - inset / half[0]))


@lru_cache(maxsize=4096)
def tile(tiling: TileGeometry, look: Look) -> Drawing:
    """Return the drawing of a tile's face and glyph, with its origin at the cell's top left."""
    return *tiling.face(look), *tiling.glyph(look.glyph)


@lru_cache(maxsize=64)
def ring(tiling: TileGeometry, outline: Outline, inner: bool = False) -> Drawing:
    """Return the drawing that highlights a cell: a coloured outline around a translucent tint.

    A solid outline has a contrasting lining, so that it is visible on any colour. An `inner` ring
    has no tint or lining, and fits inside an ordinary ring.
    """
    color = outline.color
    width = max(round(tiling.width**0.5 / 2), 1)
    if inner:
        return tiling.outline(color, width + 2, 2)
    tint = tiling.outline(faded(color, 0.16))
    if outline.dashed:
        return tint + tiling.corners(color, width)
    lining = tiling.outline(ink_on(color), width + 0.5, 1) if tiling.width >= 12 else ()
    return tint + lining + tiling.outline(color, width / 2, width)
