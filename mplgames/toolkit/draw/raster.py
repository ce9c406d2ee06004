"""Square cells as an array of pixels. Agg draws each distinct tile once, and numpy repeats it."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba_array

from ...core.grid import Cell
from .cells import LABEL_PLACES, Cells, Labels
from .pen import Pen
from .shapes import Picture, place
from .text import measure, text
from .tiles import Look, TileGeometry, tile

#: The most pixels that are kept of tiles, and of letters, of one size.
KEPT_PIXELS = 2**23
#: Cells narrower than this many pixels show no labels, which would only be smudges.
NARROWEST_LABELLED = 10
#: Letters are sized and placed in steps of a quarter of a pixel.
STEPS = 4


class TileImages:
    """The pixels of tiles and of letters at one size. A pixel is RGBA in one 32-bit integer."""

    def __init__(self, tiling: TileGeometry, tray: str) -> None:
        self._tiling, self._tray = tiling, tray
        self._renderer = RendererAgg(tiling.width, tiling.width, 72)
        self._pen = Pen(self._renderer, 0, tiling.width)
        cached = lru_cache(max(KEPT_PIXELS // tiling.width**2, 64))
        self.tile, self.letter = cached(self._tile), cached(self._letter)

    def _tile(self, look: Look | None) -> bytes:
        """Return the pixels of a tile on the tray, or for None those of the bare tray."""
        np.asarray(self._renderer.buffer_rgba()).view(np.uint32)[:] = _packed((self._tray,))
        if look:
            self._pen.picture(place(tile(self._tiling, look), 0, 0))
        return bytes(self._renderer.buffer_rgba())

    def _letter(self, key: int) -> bytes:
        """Return how much of each pixel a letter covers, in a byte. `_coverage` makes its key."""
        code, in_badge, size, x = map(int, np.unravel_index(key, _KEY_SHAPE))
        unit = STEPS * self._tiling.glyph_scale
        shape = text(
            chr(code) if code else "",
            "black",
            size / unit,
            x / unit - 0.5,
            LABEL_PLACES[in_badge][1],
            align=0,
            bold=False,
        )
        self._renderer.clear()
        self._pen.picture(place(Picture(self._tiling.glyph(Look("none", (shape,)))), 0, 0))
        return np.asarray(self._renderer.buffer_rgba())[..., 3].tobytes()


_KEY_SHAPE = (0x110000, 2, 2**16, 2**16)
_images = lru_cache(maxsize=6)(TileImages)


def cell_pixels(
    cells: Cells, tiling: TileGeometry, tray: str, left_out: Iterable[Cell]
) -> np.ndarray:
    """Return an image of square cells, with bare tray in place of those that are `left_out`."""
    images, side, (rows, cols) = _images(tiling, tray), tiling.width, cells.codes.shape
    stacks, numbers = cells.grouped()
    for row, col in left_out:
        down, across = row - cells.view[0].start, col - cells.view[1].start
        if 0 <= down < rows and 0 <= across < cols:
            numbers[down * cols + across] = len(stacks)
    distinct = b"".join([*(images.tile(cells.look_of(each)) for each in stacks), images.tile(None)])
    # Each line of pixels across a tile is copied to its place in the image as one item.
    lines = numbers.reshape(rows, 1, cols) * side + np.arange(side)[:, None]
    pixels = np.frombuffer(distinct, f"V{4 * side}").take(lines).view(np.uint32)
    if (labels := cells.labels) and side >= NARROWEST_LABELLED:
        codes = np.array([*(stack[1] for stack in stacks), 0]).take(numbers)
        in_badge = np.array([*(bool(cells.look(stack[0]).glyph) for stack in stacks), False])
        if (chosen := np.flatnonzero(codes)).size:
            coverage = _coverage(labels, chosen, in_badge[numbers[chosen]], images, tiling)
            inked = np.flatnonzero(coverage != 0)
            label = inked // side**2
            corners = chosen // cols * (cols * side * side) + chosen % cols * side
            offsets = np.add.outer(np.arange(side) * cols * side, np.arange(side)).ravel()
            places = corners.take(label) + offsets.take(inked - label * side**2)
            inks = _packed(tuple(labels.colors)).take(codes[chosen]).take(label)
            pixels.ravel()[places] = _blend(pixels.take(places), inks, coverage.take(inked))
    return pixels.reshape(rows * side, cols * side)


def _coverage(
    labels: Labels,
    chosen: np.ndarray,
    in_badge: np.ndarray,
    images: TileImages,
    tiling: TileGeometry,
) -> np.ndarray:
    """Typeset the chosen cells' labels all at once. Return how much ink each pixel has."""
    texts = np.array([*map(labels.write, labels.values.take(chosen).tolist())])
    letters = texts.view(np.uint32).reshape(len(texts), -1).T  # short texts end in zeros
    widths = np.zeros(letters.max() + 1)
    for code in np.flatnonzero(np.bincount(letters.ravel())).tolist():
        widths[code] = measure(chr(code)) if code else 0
    advances, unit = widths.take(letters), STEPS * tiling.glyph_scale
    usual_size, _, room = np.take(LABEL_PLACES, in_badge, axis=0).T
    width = advances.sum(axis=0)
    size = (np.minimum(usual_size, room / np.maximum(width, 1e-9)) * unit).astype(int)
    x = np.rint((advances.cumsum(axis=0) - advances - width / 2) * size + unit / 2).astype(int)
    keys = np.ravel_multi_index((letters, in_badge, size, x), _KEY_SHAPE) * (letters > 0)
    distinct, which = np.unique(keys, return_inverse=True)
    masks = np.frombuffer(b"".join(map(images.letter, distinct.tolist())), np.uint8)
    masks, (first, *others) = masks.reshape(len(distinct), -1), which.reshape(keys.shape)
    coverage: np.ndarray = masks.take(first, axis=0)
    for column in others:
        np.maximum(coverage, masks.take(column, axis=0), out=coverage)
    return coverage


@lru_cache(maxsize=16)
def _packed(colors: tuple[str, ...]) -> np.ndarray:
    return np.rint(to_rgba_array(colors) * 255).astype(np.uint8).view(np.uint32).ravel()


def _blend(below: np.ndarray, above: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    """Mix pixels. Every other byte is masked out, which leaves room to multiply two at a time."""
    share = coverage.astype(np.uint32) + (coverage >> 7)  # from 0 to 256
    rest, bytes_ = 256 - share, 0x00FF00FF
    even = (below & bytes_) * rest + (above & bytes_) * share
    odd = (below >> 8 & bytes_) * rest + (above >> 8 & bytes_) * share
    return np.asarray(even >> 8 & bytes_ | odd & bytes_ << 8)
