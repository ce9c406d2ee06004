"""The glyphs on buttons, drawn from lines and arcs so that they need no font."""

from functools import lru_cache

import numpy as np

from ..draw.shapes import Drawing, Point, arc, circle, lines, polygon, rectangle, transformed
from ..draw.text import text

_LINE_WIDTH = 0.095
_UNDO_CURVE = np.vstack([[(-0.36, -0.16)], arc(0.12, 0.08, 0.24, -90, 90), [(-0.14, 0.32)]])
_UNDO = [_UNDO_CURVE, np.array([(-0.17, -0.36), (-0.37, -0.16), (-0.17, 0.04)])]
_ARROW = [np.array([(-0.32, 0), (0.32, 0)]), np.array([(0.05, -0.28), (0.33, 0), (0.05, 0.28)])]
_QUARTER_TURN = np.array([(0, 1), (-1, 0)])
_LENS = [arc(-0.07, -0.07, 0.34, 0, 360), np.array([(0.19, 0.19), (0.42, 0.42)])]
_MINUS = np.array([(-0.21, -0.07), (0.07, -0.07)])

#: The icons that are made only of lines, each as a list of strokes.
_STROKES: dict[str, list[np.ndarray] | list[list[Point]]] = {
    "undo": _UNDO,
    "redo": [stroke * (-1, 1) for stroke in _UNDO],
    "restart": [
        arc(0, 0.02, 0.33, 15, 325),
        np.array([(0.33, -0.39), (0.33, -0.12), (0.06, -0.12)]),
    ],
    "close": [[(-0.25, -0.25), (0.25, 0.25)], [(-0.25, 0.25), (0.25, -0.25)]],
    "menu": [[(-0.32, y), (0.32, y)] for y in (-0.25, 0, 0.25)],
    "tick": [[(-0.3, 0.02), (-0.09, 0.23), (0.3, -0.22)]],
    "review": [arc(-0.07, -0.07, 0.26, 0, 360), np.array([(0.13, 0.13), (0.36, 0.36)])],
    "zoom_out": [*_LENS, _MINUS],
    "zoom_in": [*_LENS, _MINUS, _MINUS[:, ::-1]],
    "erase": [
        [(-0.5, 0), (-0.22, -0.32), (0.46, -0.32), (0.46, 0.32), (-0.22, 0.32), (-0.5, 0)],
        *([(-0.03, y), (0.21, -y)] for y in (-0.12, 0.12)),
    ],
    "hint": [
        np.vstack([[(-0.13, 0.2)], arc(0, -0.14, 0.27, 128, 412), [(0.13, 0.2), (-0.13, 0.2)]]),
        np.array([(-0.1, 0.39), (0.1, 0.39)]),
    ],
    **{
        direction: [stroke @ np.linalg.matrix_power(_QUARTER_TURN, turns) for stroke in _ARROW]
        for turns, direction in enumerate(("right", "down", "left", "up"))
    },
}


@lru_cache(maxsize=64)
def icon(name: str, color: str, size: float = 1, x: float = 0, y: float = 0) -> Drawing:
    """Return the named icon, centred on ``(x, y)``. An unknown name is drawn as text."""
    return transformed(_icon_shapes(name, color), size, x, y)


def _icon_shapes(name: str, color: str) -> Drawing:
    """Return the shapes of the named icon, within a square of side 1 around the origin."""
    if name in _STROKES:
        return (lines(_STROKES[name], color, _LINE_WIDTH),)
    match name:
        case "play":
            return (polygon([(-0.24, -0.34), (0.34, 0), (-0.24, 0.34)], color),)
        case "pause":
            return tuple(rectangle((x, -0.32, x + 0.19, 0.32), color, 0.04) for x in (-0.27, 0.08))
        case "step":
            triangle = polygon([(-0.3, -0.3), (0.16, 0), (-0.3, 0.3)], color)
            return triangle, rectangle((0.18, -0.3, 0.31, 0.3), color, 0.03)
        case "flag":
            cloth = polygon([(-0.24, -0.38), (0.38, -0.15), (-0.24, 0.08)], color)
            return cloth, lines([[(-0.24, -0.35), (-0.24, 0.37)]], color, _LINE_WIDTH)
        case "help":
            return circle(0, 0, 0.42, color, _LINE_WIDTH * 0.85), text("?", color, 0.62)
    return (text(name, color, 0.85, fit=1),)
