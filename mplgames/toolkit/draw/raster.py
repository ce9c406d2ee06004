"""Square cells as an array of pixels. Agg draws each distinct tile once, and numpy repeats it.

A pixel is RGBA in one 32-bit integer.
"""

import threading
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path

from ...core.grid import Cell
from .cells import LABEL_PLACES, LONGEST_LABEL, Cells, Labels
from .pen import Pen
from .text import measure, text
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
_ORIGIN = Path([(0, 0)])
_lock = threading.Lock()  # games share atlases, and may be painted on different threads


class Atlas:
    """Images of one size in one array. `draw` makes each from its key, when it is first needed."""

    def __init__(self, draw: Callable[[Any], np.ndarray]) -> None:
        self._draw, self._images = draw, np.array([draw(None)])
        self._slots: dict[Any, int] = {}

    def find(self, keys: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the array, and where in it the image of each key is."""
        slots, known = self._slots, len(self._slots)
        if known > min(KEPT_IMAGES, KEPT_BYTES / self._images[0].nbytes):
            slots, known = {}, 0
        self._slots = {}  # in case drawing is interrupted
        places = np.array([slots.setdefault(key, len(slots)) for key in keys])
        if len(slots) > len(self._images):
            self._images = np.resize(self._images, (2 * len(slots), *self._images.shape[1:]))
        for slot, key in enumerate(list(slots)[known:] if len(slots) > known else (), known):
            self._images[slot] = self._draw(key)
        self._slots = slots
        return self._images, places


def cell_pixels(
    cells: Cells, tiling: TileGeometry, tray: str, left_out: Iterable[Cell]
) -> np.ndarray:
    """Return an image of square cells, with bare tray in place of those that are `left_out`."""
    side, (rows, cols) = tiling.width, cells.codes.shape
    stacks, numbers = cells.grouped()
    for row, col in left_out:
        down, across = row - cells.view[0].start, col - cells.view[1].start
        if 0 <= down < rows and 0 <= across < cols:
            numbers[down * cols + across] = len(stacks)
    looks = [*map(cells.look_of, stacks), None]
    with _lock:
        tiles, letters = _atlases(tiling, tray)
        images, slots = tiles.find(looks)
        pixels = _tiled(images, slots.take(numbers).reshape(rows, cols))
        if (labels := cells.labels) and side >= NARROWEST_LABELLED:
            codes = np.array([*(stack[1] for stack in stacks), 0]).take(numbers)
            in_badge = np.array([*(bool(cells.look(stack[0]).glyph) for stack in stacks), False])
            masks = _typeset(labels, codes > 0, in_badge.take(numbers), letters, tiling)
            coverage = _tiled(masks, np.arange(rows * cols).reshape(rows, cols))
            inked = np.flatnonzero(coverage != 0)
            blends = 256 * codes.reshape(rows, cols).repeat(side, axis=0)
            shades = blends.take(inked // side) + coverage.take(inked)
            pixels.ravel()[inked] = _ink_blends(labels.colors).take(shades)
    return pixels


def _tiled(images: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Return one image made of a grid of the `chosen` square images, copied line by line."""
    side = images.shape[1]
    lines = chosen[:, None] * side + np.arange(side)[:, None]
    return np.reshape(images.reshape(-1, side).take(lines, axis=0), (len(chosen) * side, -1))


def _typeset(
    labels: Labels, is_shown: np.ndarray, in_badge: np.ndarray, atlas: Atlas, tiling: TileGeometry
) -> np.ndarray:
    """Lay out the labels of all cells at once. Return for each how much ink its pixels have."""
    texts = np.zeros(len(is_shown), f"U{LONGEST_LABEL}")
    texts[is_shown] = [*map(labels.write, labels.values.ravel()[is_shown].tolist())]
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
    """Return the atlas of tiles, by look, and that of how much ink letters have, by key."""
    renderer = RendererAgg(tiling.width, tiling.width, 72)
    pen, rgba = Pen(renderer, 0, tiling.width), np.asarray(renderer.buffer_rgba())
    pixels, bare_tray = rgba.view(np.uint32)[..., 0], _ink_blends((tray,))[0]

    def draw_tile(look: Look | None) -> np.ndarray:
        pixels[:] = bare_tray
        if look:
            pen.repeat(tile(tiling, look), _ORIGIN)
        return pixels

    def draw_letter(key: int | None) -> np.ndarray:
        pixels[:] = 0
        if key:
            code, in_badge, size, x = map(int, np.unravel_index(key, _LETTER_KEY))
            unit, y = STEPS * tiling.glyph_scale, LABEL_PLACES[in_badge][1]
            letter = text(chr(code), "black", size / unit, x / unit - 0.5, y, align=0, bold=False)
            pen.repeat(tiling.glyph((letter,)), _ORIGIN)
        return rgba[..., 3]

    return Atlas(draw_tile), Atlas(draw_letter)


@lru_cache(maxsize=16)
def _ink_blends(colors: tuple[str, ...]) -> np.ndarray:
    """Return for each colour the 256 pixels from that colour to the ink that is legible on it."""
    blends = np.linspace(to_rgba_array(colors), to_rgba_array([*map(ink_on, colors)]), 256, axis=1)
    return np.frombuffer(np.rint(blends * 255).astype(np.uint8).tobytes(), np.uint32)
