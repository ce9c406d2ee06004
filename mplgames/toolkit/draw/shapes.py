"""Vector drawings as plain values: boxes, shapes, and pictures, which are shapes put in place.

On screen, x runs right and y runs down, in pixels from the top left corner of a game's Axes.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from .theme import bevel_edges

Point = tuple[float, float]


class Box(NamedTuple):
    """A rectangle of whole pixels. `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        """The number of pixels across."""
        return self.right - self.left

    @property
    def height(self) -> int:
        """The number of pixels down."""
        return self.bottom - self.top

    @property
    def empty(self) -> bool:
        """Whether it has no pixels."""
        return self.right <= self.left or self.bottom <= self.top

    def holds(self, x: float, y: float) -> bool:
        """Return whether a point is inside."""
        return self.left <= x < self.right and self.top <= y < self.bottom

    def touches(self, other: "Box") -> bool:
        """Return whether the two boxes share a pixel."""
        left, top, right, bottom = self
        return (
            left < other.right and other.left < right and top < other.bottom and other.top < bottom
        )

    def grown(self, margin: int) -> "Box":
        """Return the box with a margin on every side."""
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def slices(self, left: int, top: int) -> tuple[slice, slice]:
        """Return its rows and columns in an image whose corner lies at ``(left, top)``."""
        return slice(self.top - top, self.bottom - top), slice(self.left - left, self.right - left)

    def __and__(self, other: "Box") -> "Box":
        (a, b, c, d), (e, f, g, h) = self, other
        return Box(max(a, e), max(b, f), min(c, g), min(d, h))

    def __or__(self, other: "Box") -> "Box":
        (a, b, c, d), (e, f, g, h) = self, other
        return Box(min(a, e), min(b, f), max(c, g), max(d, h))


class Shape(NamedTuple):
    """A path in one colour: filled, or stroked if `width` is not 0."""

    path: Path
    color: str
    width: float = 0.0


#: Shapes in painting order. A glyph is a drawing within a square of side 1 around the origin.
Drawing = tuple[Shape, ...]


class Picture(NamedTuple):
    """A drawing in pixels, with its origin on a pixel of the screen. Make one with `place`.

    Only pictures that differ from the last scene's are painted again. Paths compare by identity,
    so the functions that make them are cached.
    """

    shapes: Drawing
    x: int
    y: int
    scale: float
    alpha: float
    box: Box  #: The pixels that it inks, and its origin.


def place(
    shapes: Iterable[Shape], x: float, y: float, scale: float = 1, alpha: float = 1
) -> Picture:
    """Put shapes in place, perhaps enlarged about their origin or faded."""
    shapes, x, y = tuple(shapes), round(x), round(y)
    left, top, right, bottom = (side * scale for side in _sides(shapes))
    box = Box(x + floor(left), y + floor(top), x + ceil(right), y + ceil(bottom))
    return Picture(shapes, x, y, scale, alpha, box)


@lru_cache(maxsize=1024)
def _sides(drawing: Drawing) -> list[float]:
    """Return the left, top, right and bottom of a drawing's ink and its origin."""
    edges = [
        np.add(path.vertices, way * width / 2) for path, _, width in drawing for way in (-1, 1)
    ]
    points = np.vstack([(0, 0), *edges])
    return [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()]


def transformed(drawing: Iterable[Shape], scale: float = 1, x: float = 0, y: float = 0) -> Drawing:
    """Return a drawing enlarged about its origin, then moved."""
    return tuple(
        Shape(Path(np.asarray(path.vertices) * scale + (x, y), path.codes), color, width * scale)
        for path, color, width in drawing
    )


def polygon(points: Sequence[Point] | np.ndarray, color: str, width: float = 0) -> Shape:
    """Return a closed polygon, filled or outlined."""
    return Shape(Path([*points, points[0]], closed=True), color, width)


def lines(strokes: Iterable[Sequence[Point] | np.ndarray], color: str, width: float) -> Shape:
    """Return open lines with round ends."""
    return Shape(Path.make_compound_path(*(Path(stroke) for stroke in strokes)), color, width)


def circle(x: float, y: float, radius: float, color: str, width: float = 0) -> Shape:
    """Return a disc, or a ring."""
    return Shape(Path.circle((x, y), radius), color, width)


def arc(x: float, y: float, radius: float, start: float, stop: float) -> np.ndarray:
    """Return points along a circle, between angles in degrees clockwise from the right."""
    angles = np.radians(np.linspace(start, stop, 17))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def rectangle(sides: Sequence[float], color: str, radius: float = 0, width: float = 0) -> Shape:
    """Return a rectangle, given as left, top, right and bottom, with corners of some radius."""
    return Shape(_rectangle_path(*sides, radius), color, width)


@lru_cache(maxsize=256)
def _rectangle_path(left: float, top: float, right: float, bottom: float, radius: float) -> Path:
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    radius = min(radius, (right - left) / 2, (bottom - top) / 2)
    if radius <= 0:
        return Path([*corners, corners[0]], closed=True)
    onward = radius * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    inward = -np.roll(onward, 1, axis=0)
    # Each corner is a cubic curve. Handles of this length make it a quarter circle.
    handle = 1 - 0.5523
    curves = corners[:, None] + np.stack([inward, inward * handle, onward * handle, onward], axis=1)
    points = curves.reshape(-1, 2)
    codes = [Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4] * 4
    return Path([*points, points[0]], [Path.MOVETO, *codes[1:], Path.CLOSEPOLY])


@lru_cache(maxsize=256)
def bevelled(sides: tuple[int, ...], color: str, depth: float, sunken: bool = False) -> Drawing:
    """Return a slab that is lit from above and the left."""
    left, top, right, bottom = sides
    outer = np.array([(left, bottom), (left, top), (right, top)])
    inner = outer + np.multiply([(1, -1), (1, 1), (-1, 1)], depth)
    upper = np.vstack([outer, inner[::-1]])
    lower = (left + right, top + bottom) - upper  # the same edges, turned half around
    lit, shaded = (lower, upper) if sunken else (upper, lower)
    light, dark = bevel_edges(color)
    return rectangle(sides, color), polygon(lit, light), polygon(shaded, dark)
