"""Minesweeper's flag, mine and face, as vector drawings."""

from functools import lru_cache

import numpy as np

from ..toolkit.draw.shapes import Drawing, arc, circle, lines, polygon, rectangle

_SKIN, _RIM, _INK = "#ffd23f", "#c98f00", "#33280a"


def flag(cloth: str, pole: str) -> Drawing:
    """Return a flag on its stand."""
    return (
        rectangle((-0.15, -0.31, -0.075, 0.26), pole),
        rectangle((-0.27, 0.22, 0.07, 0.31), pole, 0.03),
        polygon([(-0.15, -0.34), (0.33, -0.14), (-0.15, 0.07)], cloth),
    )


def mine(color: str, shine: str) -> Drawing:
    """Return a spiked ball."""
    spikes = [(tip, -tip) for tip in arc(0, 0, 0.31, 0, 180)[:-1:4]]
    return (
        lines([np.array(spike) for spike in spikes], color, 0.07),
        circle(0, 0, 0.23, color),
        circle(-0.075, -0.075, 0.06, shine),
    )


def cross(color: str, size: float = 0.3, x: float = 0, y: float = 0, pen: float = 0.1) -> Drawing:
    """Return an X."""
    strokes = [[(x - size, y - way * size), (x + size, y + way * size)] for way in (1, -1)]
    return (lines(strokes, color, pen),)


@lru_cache
def face(mood: str) -> Drawing:
    """Return the face while "playing", "pressing" a cell, or having "won" or "lost"."""
    head = circle(0, 0, 0.48, _RIM), circle(0, 0, 0.445, _SKIN)
    eyes = tuple(circle(x, -0.11, 0.06, _INK) for x in (-0.16, 0.16))
    smile = lines([arc(0, 0.02, 0.25, 30, 150)], _INK, 0.06)
    match mood:
        case "pressing":
            return (*head, *eyes, circle(0, 0.19, 0.09, _INK, 0.055))
        case "won":
            lenses = (rectangle((x, -0.2, x + 0.29, 0.03), _INK, 0.09) for x in (-0.33, 0.04))
            return (*head, lines([[(-0.4, -0.17), (0.4, -0.17)]], _INK, 0.055), *lenses, smile)
        case "lost":
            left, right = (cross(_INK, 0.07, x, -0.11, 0.055) for x in (-0.17, 0.17))
            return (*head, *left, *right, lines([arc(0, 0.38, 0.24, 220, 320)], _INK, 0.06))
    return (*head, *eyes, smile)
