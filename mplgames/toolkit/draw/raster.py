"""Square cells as an array of pixels. Agg draws each distinct tile once, and numpy repeats it.

A pixel is RGBA in one 32-bit integer.
"""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba

from .cells import LABEL_PLACES, LONGEST_LABEL, Cells, behind_label
from .pen import Pen, Placement
from .shapes import Box, Drawing
from .text import any_text, measure
from .theme import ink_on
from .tiles import Look, TileGeometry, tile

#: An atlas starts afresh when it has more images or bytes than this.
KEPT_IMAGES, KEPT_BYTES = 2**14, 2**25
#: Cells narrower than this many pixels show no labels, which would only be smudges.
NARROWEST_LABELLED = 10
#: Letters are sized and placed in steps of a quarter of a pixel.
STEPS = 4
#: A letter's key packs its code point, whether it is in a badge, its size and its x.
_LETTER_KEY = (0x110000, 2, 2**16, 2**16)
_lock = threading.Lock()  # games share atlases, and may be painted on different threads


class Atlas:
    """Images of one size in one array. `draw` makes each from its key, when it is first needed."""

    def __init__(self, draw: Callable[[Any], np.ndarray]) -> None:
        self._draw, self._images = draw, np.empty(0)
        self._slots: dict[Any, int] = {}

    def find(self, keys: list[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the array, and where in it the image of each key is."""
        with _lock:
            if len(self._slots) + len(keys) > len(self._images):
                sample = self._draw(keys[0])
                room = min(KEPT_IMAGES, KEPT_BYTES // sample.nbytes) + len(keys)
                self._slots, self._images = {}, np.empty((room, *sample.shape), sample.dtype)
            for key in keys:
                if key not in self._slots:
                    self._images[len(self._slots)] = self._draw(key)
                    self._slots[key] = len(self._slots)
            return self._images, np.array([self._slots[key] for key in keys])


def cell_pixels(cells: Cells, tiling: TileGeometry, tray: str) -> np.ndarray:
    """Return an image of square cells."""
    side, shape, layer = tiling.width, cells.codes.shape, cells.lowest
    stacks, numbers = cells.grouped()
    looks, numbers = [*map(cells.look_of, stacks)], numbers.reshape(shape)
    tiles, letters = _atlases(tiling, tray)
    images, slots = tiles.find(looks)
    pixels = _tiled(images, slots.take(numbers))
    if layer and layer.values is not None and side >= NARROWEST_LABELLED:
        texts, is_shown = np.zeros(shape, f"U{LONGEST_LABEL}"), layer.codes > 0
        texts[is_shown] = [*map(layer.write, layer.values[is_shown].tolist())]
        in_badge = np.array([bool(look.glyph) for look in looks]).take(numbers)
        masks = _typeset(texts.ravel(), in_badge.ravel(), letters, tiling)
        coverage = _tiled(masks, np.arange(len(masks)).reshape(shape))
        inked = np.flatnonzero(coverage != 0)
        # Each inked pixel is looked up among the blends of its cell's colour.
        blends, slots = _INKS.find([*map(behind_label, looks)])
        starts = 256 * slots.take(numbers).repeat(side, axis=0)
        pixels.ravel()[inked] = blends.take(starts.take(inked // side) + coverage.take(inked))
    return pixels


def _tiled(images: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Return one image made of a grid of the `chosen` square images, copied line by line."""
    side = images.shape[1]
    lines = chosen[:, None] * side + np.arange(side)[:, None]
    return np.reshape(images.reshape(-1, side).take(lines, axis=0), (len(chosen) * side, -1))


def _typeset(
    texts: np.ndarray, in_badge: np.ndarray, atlas: Atlas, tiling: TileGeometry
) -> np.ndarray:
    """Lay out the labels of all cells at once. Return for each how much ink its pixels have."""
    longest = max(np.strings.str_len(texts).max(), 1)
    letters = texts.view(np.uint32).reshape(len(texts), -1).T[:longest]  # short texts end in zeros
    widths = np.zeros(letters.max() + 1)
    for code in np.flatnonzero(np.bincount(letters.ravel())).tolist():
        widths[code] = measure(chr(code)) if code else 0
    advances, unit = widths.take(letters), STEPS * tiling.glyph_scale
    usual_size, _, room = np.take(LABEL_PLACES, in_badge, axis=0).T
    width = advances.sum(axis=0)
    size = (np.minimum(usual_size, room / np.maximum(width, 1e-9)) * unit).astype(int)
    x = np.rint((advances.cumsum(axis=0) - advances - width / 2) * size + unit / 2).astype(int)
    keys = np.ravel_multi_index((letters, in_badge, size, x), _LETTER_KEY) * (letters > 0)
    distinct, which = np.unique(keys, return_inverse=True)
    masks, slots = atlas.find(distinct.tolist())
    first, *others = slots.take(which).reshape(keys.shape)
    coverage: np.ndarray = masks.take(first, axis=0)
    for nth_letters in others:
        np.maximum(coverage, masks.take(nth_letters, axis=0), out=coverage)
    return coverage


@lru_cache(maxsize=6)
def _atlases(tiling: TileGeometry, tray: str) -> tuple[Atlas, Atlas]:
    """Return the atlases of tiles, by look, and of letters, by key."""
    side, square = tiling.width, Box(0, 0, tiling.width, tiling.width)
    pen = Pen(RendererAgg(side, side, 1), Placement(0, side, square, 1), square)

    def render(drawing: Drawing) -> np.ndarray:
        pen.pixels(square)[:] = 0
        pen.repeat(drawing, [(0, 0)])
        return pen.pixels(square)

    def draw_tile(look: Look) -> np.ndarray:
        return render(tiling.blank(tray) + tile(tiling, look))

    def draw_letter(key: int) -> np.ndarray:
        """Return how much ink a letter puts on each pixel of a cell, from 0 to 255."""
        code, in_badge, size, x = map(int, np.unravel_index(key, _LETTER_KEY))
        unit, y = STEPS * tiling.glyph_scale, LABEL_PLACES[in_badge][1]
        letter = any_text(chr(code), "black", size / unit, x / unit - 0.5, y, align=0, bold=False)
        return render(tiling.glyph((letter,)) if code else ()).view(np.uint8)[:, 3::4]

    return Atlas(draw_tile), Atlas(draw_letter)


def _ink_blends(color: str) -> np.ndarray:
    """Return the 256 pixels from a colour to the ink that is legible on it."""
    blends = np.linspace(to_rgba(color), to_rgba(ink_on(color)), 256)
    return np.frombuffer(np.rint(blends * 255).astype(np.uint8).tobytes(), np.uint32)


_INKS = Atlas(_ink_blends)
