"""Vector drawings as immutable values: boxes, shapes, and pictures (shapes with a position).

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

#: A cubic Bézier curve whose handles are this fraction of the radius is close to a quarter circle.
_CIRCLE_HANDLE = 0.5523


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
        """Whether the box contains no pixels."""
        return self.right <= self.left or self.bottom <= self.top

    def holds(self, x: float, y: float) -> bool:
        """Return whether the point ``(x, y)`` is inside the box."""
        return self.left <= x < self.right and self.top <= y < self.bottom

    def touches(self, other: "Box") -> bool:
        """Return whether the two boxes share a pixel."""
        left, top, right, bottom = self
        return (
            left < other.right and other.left < right and top < other.bottom and other.top < bottom
        )

    def grown(self, margin: int) -> "Box":
        """Return the box enlarged by `margin` on every side. A negative margin shrinks it."""
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def slices(self, left: int, top: int) -> tuple[slice, slice]:
        """Return the box as row and column slices of an image that starts at ``(left, top)``."""
        return slice(self.top - top, self.bottom - top), slice(self.left - left, self.right - left)

    def __and__(self, other: "Box") -> "Box":
        """Return the intersection of two boxes, which may be empty."""
        left, top, right, bottom = self
        other_left, other_top, other_right, other_bottom = other
        return Box(
            max(left, other_left),
            max(top, other_top),
            min(right, other_right),
            min(bottom, other_bottom),
        )

    def __or__(self, other: "Box") -> "Box":
        """Return the smallest box that contains both boxes."""
        left, top, right, bottom = self
        other_left, other_top, other_right, other_bottom = other
        return Box(
            min(left, other_left),
            min(top, other_top),
            max(right, other_right),
            max(bottom, other_bottom),
        )


class Shape(NamedTuple):
    """A path in one colour: filled, or stroked if `width` is not 0."""

    path: Path
    color: str
    width: float = 0.0


#: Shapes in painting order. A glyph is a drawing within a square of side 1 around the origin.
Drawing = tuple[Shape, ...]


class Picture(NamedTuple):
    """A drawing in pixels, with its origin on a pixel of the screen. Make one with `place`.

    Only pictures that differ from those of the previous scene are repainted. Paths are compared by
    identity, so the functions that make paths are cached.
    """

    shapes: Drawing
    x: int
    y: int
    scale: float
    alpha: float
    box: Box  #: The bounding box of the shapes and the origin.


def place(
    shapes: Iterable[Shape], x: float, y: float, scale: float = 1, alpha: float = 1
) -> Picture:
    """Return a picture of shapes with their origin at the pixel nearest to ``(x, y)``.

    `scale` enlarges the shapes about their origin, and `alpha` is their opacity.
    """
    shapes = tuple(shapes)
    x, y = round(x), round(y)
    left, top, right, bottom = (side * scale for side in _bounds(shapes))
    box = Box(x + floor(left), y + floor(top), x + ceil(right), y + ceil(bottom))
    return Picture(shapes, x, y, scale, alpha, box)


@lru_cache(maxsize=1024)
def _bounds(drawing: Drawing) -> list[float]:
    """Return the left, top, right and bottom of the box around a drawing and its origin."""
    extremes = []
    for path, _, width in drawing:  # a stroke reaches half its width to either side
        extremes += [np.add(path.vertices, -width / 2), np.add(path.vertices, width / 2)]
    points = np.vstack([(0, 0), *extremes])
    return [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()]


def transformed(drawing: Iterable[Shape], scale: float = 1, x: float = 0, y: float = 0) -> Drawing:
    """Return a drawing scaled about its origin, and then moved by ``(x, y)``."""
    return tuple(
        Shape(Path(np.asarray(path.vertices) * scale + (x, y), path.codes), color, width * scale)
        for path, color, width in drawing
    )


def polygon(points: Sequence[Point] | np.ndarray, color: str, width: float = 0) -> Shape:
    """Return a closed polygon. It is filled, or outlined if a line `width` is given."""
    return Shape(Path([*points, points[0]], closed=True), color, width)


def lines(strokes: Iterable[Sequence[Point] | np.ndarray], color: str, width: float) -> Shape:
    """Return open lines with round ends. Each stroke is a sequence of ``(x, y)`` points."""
    return Shape(Path.make_compound_path(*(Path(stroke) for stroke in strokes)), color, width)


def circle(x: float, y: float, radius: float, color: str, width: float = 0) -> Shape:
    """Return a circle around ``(x, y)``. It is filled, or outlined if a line `width` is given."""
    return Shape(Path.circle((x, y), radius), color, width)


def arc(x: float, y: float, radius: float, start: float, stop: float) -> np.ndarray:
    """Return points along an arc around ``(x, y)``. Angles are degrees clockwise from the right."""
    angles = np.radians(np.linspace(start, stop, 17))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def rectangle(sides: Sequence[float], color: str, radius: float = 0, width: float = 0) -> Shape:
    """Return a rectangle whose `sides` are its left, top, right and bottom.

    `radius` rounds the corners. The rectangle is filled, or outlined if a line `width` is given.
    """
    return Shape(_rectangle_path(*sides, radius), color, width)


@lru_cache(maxsize=256)
def _rectangle_path(left: float, top: float, right: float, bottom: float, radius: float) -> Path:
    """Return the closed path of a rectangle whose corners are rounded to `radius`."""
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    radius = min(radius, (right - left) / 2, (bottom - top) / 2)
    if radius <= 0:
        return Path([*corners, corners[0]], closed=True)
    # Each corner is a cubic curve. These vectors lead from the corner to the curve's two ends.
    to_end = radius * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    to_start = -np.roll(to_end, 1, axis=0)
    handle = 1 - _CIRCLE_HANDLE
    offsets = np.stack([to_start, to_start * handle, to_end * handle, to_end], axis=1)
    curves = corners[:, None] + offsets
    points = curves.reshape(-1, 2)
    codes = [Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4] * 4
    return Path([*points, points[0]], [Path.MOVETO, *codes[1:], Path.CLOSEPOLY])


@lru_cache(maxsize=256)
def bevelled(sides: tuple[int, ...], color: str, depth: float, sunken: bool = False) -> Drawing:
    """Return a raised or `sunken` rectangle with edges `depth` wide, lit from the top left."""
    left, top, right, bottom = sides
    outer = np.array([(left, bottom), (left, top), (right, top)])
    inner = outer + np.multiply([(1, -1), (1, 1), (-1, 1)], depth)
    upper = np.vstack([outer, inner[::-1]])
    lower = (left + right, top + bottom) - upper  # the same edges, rotated by 180 degrees
    lit, shaded = (lower, upper) if sunken else (upper, lower)
    light, dark = bevel_edges(color)
    return rectangle(sides, color), polygon(lit, light), polygon(shaded, dark)
