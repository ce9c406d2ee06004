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

from .cells import LABEL_PLACES, LONGEST_LABEL, Cells, color_behind_label
from .pen import Pen, Placement
from .shapes import Box, Drawing
from .text import measure, text_with_placeholders
from .theme import ink_on
from .tiles import Look, TileGeometry, tile

#: An atlas is emptied when it would hold more images or more bytes than this.
KEPT_IMAGES = 2**14
KEPT_BYTES = 2**25
#: Cells narrower than this many pixels show no labels, which would only be smudges.
NARROWEST_LABELLED = 10
#: Letters are sized and placed in steps of a quarter of a pixel.
STEPS_PER_PIXEL = 4
#: A letter's cache key packs four integers with these ranges: its code point, whether it is in a
#: badge, its size and its x.
_LETTER_KEY_RANGES = (0x110000, 2, 2**16, 2**16)
_lock = threading.Lock()  # games share atlases, and may be painted on different threads


class Atlas:
    """A cache of equally sized images in one array. ``draw(key)`` makes an image on first use."""

    def __init__(self, draw: Callable[[Any], np.ndarray]) -> None:
        self._draw = draw
        self._images = np.empty(0)
        self._slots: dict[Any, int] = {}

    def find(self, keys: list[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the array of all images, and the index of each key's image. Draw any missing."""
        with _lock:
            if len(self._slots) + len(keys) > len(self._images):
                sample = self._draw(keys[0])
                capacity = min(KEPT_IMAGES, KEPT_BYTES // sample.nbytes) + len(keys)
                self._slots = {}
                self._images = np.empty((capacity, *sample.shape), sample.dtype)
            for key in keys:
                if key not in self._slots:
                    self._images[len(self._slots)] = self._draw(key)
                    self._slots[key] = len(self._slots)
            return self._images, np.array([self._slots[key] for key in keys])


def cell_pixels(cells: Cells, tiling: TileGeometry, tray: str) -> np.ndarray:
    """Render square cells and their labels as one image. `tray` is the colour between tiles."""
    side = tiling.width
    shape = cells.codes.shape
    stacks, look_indices = cells.grouped()
    look_indices = look_indices.reshape(shape)
    looks = [cells.look_of(stack) for stack in stacks]
    tile_atlas, letter_atlas = _atlases(tiling, tray)
    images, slots = tile_atlas.find(looks)
    pixels = _join_images(images, slots.take(look_indices))

    layer = cells.lowest
    if layer and layer.values is not None and side >= NARROWEST_LABELLED:
        is_shown = layer.codes > 0
        texts = np.zeros(shape, f"U{LONGEST_LABEL}")
        texts[is_shown] = list(map(layer.write, layer.values[is_shown].tolist()))
        in_badge = np.array([bool(look.glyph) for look in looks]).take(look_indices)
        masks = _label_coverage(texts.ravel(), in_badge.ravel(), letter_atlas, tiling)
        coverage = _join_images(masks, np.arange(len(masks)).reshape(shape))
        inked = np.flatnonzero(coverage != 0)
        # Each pixel of text is looked up in a table of 256 blends of its cell's colour and the ink.
        blends, slots = _INK_BLENDS.find([color_behind_label(look) for look in looks])
        table_starts = 256 * slots.take(look_indices).repeat(side, axis=0)
        blend_indices = table_starts.take(inked // side) + coverage.take(inked)
        pixels.ravel()[inked] = blends.take(blend_indices)
    return pixels


def _join_images(images: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Join square images into one. `chosen` is a 2-D grid of indices into `images`."""
    side = images.shape[1]
    lines = chosen[:, None] * side + np.arange(side)[:, None]
    return np.reshape(images.reshape(-1, side).take(lines, axis=0), (len(chosen) * side, -1))


def _label_coverage(
    texts: np.ndarray, in_badge: np.ndarray, atlas: Atlas, tiling: TileGeometry
) -> np.ndarray:
    """Lay out all cells' labels at once, and return an alpha mask from 0 to 255 for each cell."""
    # `letters` holds code points, with a column for each cell. Short texts are padded with zeros.
    longest = max(np.strings.str_len(texts).max(), 1)
    letters = texts.view(np.uint32).reshape(len(texts), -1).T[:longest]
    letter_widths = np.zeros(letters.max() + 1)
    for code in np.flatnonzero(np.bincount(letters.ravel())).tolist():
        letter_widths[code] = measure(chr(code)) if code else 0
    advances = letter_widths.take(letters)

    # Shrink each label to fit, and centre it. Sizes and positions are in fractions of a pixel.
    unit = STEPS_PER_PIXEL * tiling.glyph_scale
    usual_size, _, max_width = np.take(LABEL_PLACES, in_badge, axis=0).T
    width = advances.sum(axis=0)
    size = (np.minimum(usual_size, max_width / np.maximum(width, 1e-9)) * unit).astype(int)
    offsets = advances.cumsum(axis=0) - advances - width / 2
    x = np.rint(offsets * size + unit / 2).astype(int)

    # Fetch each letter's mask from the atlas, and combine the masks of each cell.
    keys = np.ravel_multi_index((letters, in_badge, size, x), _LETTER_KEY_RANGES) * (letters > 0)
    distinct, inverse = np.unique(keys, return_inverse=True)
    masks, slots = atlas.find(distinct.tolist())
    first, *others = slots.take(inverse).reshape(keys.shape)
    coverage: np.ndarray = masks.take(first, axis=0)
    for nth_letters in others:
        np.maximum(coverage, masks.take(nth_letters, axis=0), out=coverage)
    return coverage


@lru_cache(maxsize=6)
def _atlases(tiling: TileGeometry, tray: str) -> tuple[Atlas, Atlas]:
    """Return two image caches for one tile size: tiles keyed by look, and letters by packed key."""
    side = tiling.width
    square = Box(0, 0, side, side)
    pen = Pen(RendererAgg(side, side, 1), Placement(0, side, square, 1), square)

    def render(drawing: Drawing) -> np.ndarray:
        """Clear the tile-sized buffer, paint a drawing in it and return the pixels."""
        pen.pixels(square)[:] = 0
        pen.repeat(drawing, [(0, 0)])
        return pen.pixels(square)

    def draw_tile(look: Look) -> np.ndarray:
        """Return the pixels of a tile with this look, on the tray's colour."""
        return render(tiling.blank(tray) + tile(tiling, look))

    def draw_letter(key: int) -> np.ndarray:
        """Return a cell-sized alpha mask, from 0 to 255, of the letter with this packed key."""
        code, in_badge, size, x = map(int, np.unravel_index(key, _LETTER_KEY_RANGES))
        unit = STEPS_PER_PIXEL * tiling.glyph_scale
        y = LABEL_PLACES[in_badge][1]
        letter = text_with_placeholders(
            chr(code), "black", size / unit, x / unit - 0.5, y, align=0, bold=False
        )
        pixels = render(tiling.glyph((letter,)) if code else ())
        return pixels.view(np.uint8)[:, 3::4]  # the alpha channel

    return Atlas(draw_tile), Atlas(draw_letter)


def _ink_blends(color: str) -> np.ndarray:
    """Return 256 pixel values that fade from `color` to the text colour that is legible on it."""
    blends = np.linspace(to_rgba(color), to_rgba(ink_on(color)), 256)
    return np.frombuffer(np.rint(blends * 255).astype(np.uint8).tobytes(), np.uint32)


_INK_BLENDS = Atlas(_ink_blends)
