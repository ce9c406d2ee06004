"""Encoding a series of similar images as PNG files, quickly.

A PNG file holds one deflate stream, which can be joined from separately compressed parts.
So the image is cut into bands of rows, and only the bands that changed are compressed again.
"""

import struct
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BAND_ROWS = 16

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ZLIB_HEADER = b"\x78\x01"
_EMPTY_LAST_BLOCK = b"\x03\x00"
_ADLER_MODULUS = 65521
_RGBA = 6  # PNG's number for the colour type
_BIT_DEPTH = 8
_FILTER_SUB = 1  # each pixel is stored as its difference from the pixel to its left
_FILTER_UP = 2  # each pixel is stored as its difference from the pixel above


class _Band(NamedTuple):
    """A few rows of an image, compressed."""

    deflated: bytes
    length: int  # before compression
    checksum: int  # the Adler-32 of those bytes


class PngEncoder:
    """Encodes one picture after another, and reuses the work on rows that have not changed."""

    def __init__(self) -> None:
        #: The latest picture, with each RGBA pixel as one number.
        self.pixels: NDArray[np.uint32] = np.zeros((0, 0), np.uint32)
        self._bands: dict[int, _Band] = {}  # keyed by the index of the top row

    def encode(self, rgba: NDArray[np.uint8]) -> bytes:
        """Return a whole PNG file of an array with the shape ``(height, width, 4)``."""
        pixels = rgba.view(np.uint32)[..., 0]
        height, width = pixels.shape
        if pixels.shape != self.pixels.shape:
            self.pixels = np.empty_like(pixels)
            self._bands = {}
        for top in range(0, height, BAND_ROWS):
            rows = slice(top, top + BAND_ROWS)
            if top not in self._bands or not np.array_equal(pixels[rows], self.pixels[rows]):
                self.pixels[rows] = pixels[rows]
                self._bands[top] = _compress(rgba[rows])
        header = struct.pack(">IIBBBBB", width, height, _BIT_DEPTH, _RGBA, 0, 0, 0)
        stream = _join_bands(list(self._bands.values()))
        return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", stream) + _chunk(b"IEND", b"")


def _compress(rgba: NDArray[np.uint8]) -> _Band:
    """Apply PNG's row filters to a band of RGBA rows, and deflate it on its own."""
    rows = rgba.reshape(len(rgba), -1)
    lines = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)  # each begins with its filter
    # The first row must not depend on the row above, which belongs to another band.
    lines[0, 0] = _FILTER_SUB
    lines[0, 1:] = rows[0]
    lines[0, 5:] -= rows[0, :-4]
    lines[1:, 0] = _FILTER_UP
    lines[1:, 1:] = rows[1:] - rows[:-1]
    compressor = zlib.compressobj(level=1, wbits=-zlib.MAX_WBITS)  # negative for no header
    deflated = compressor.compress(lines.data) + compressor.flush(zlib.Z_FULL_FLUSH)
    return _Band(deflated, lines.size, zlib.adler32(lines.data))


def _join_bands(bands: list[_Band]) -> bytes:
    """Join compressed bands into one zlib stream, with their combined Adler-32 (RFC 1950)."""
    low, high = 1, 0
    for band in bands:
        band_high, band_low = divmod(band.checksum, 1 << 16)
        high = (high + band_high + band.length * (low - 1)) % _ADLER_MODULUS
        low = (low + band_low - 1) % _ADLER_MODULUS
    blocks = b"".join(band.deflated for band in bands)
    return _ZLIB_HEADER + blocks + _EMPTY_LAST_BLOCK + struct.pack(">HH", high, low)


def _chunk(kind: bytes, data: bytes) -> bytes:
    """Return a PNG chunk: the length, the four-letter `kind`, the data and a CRC."""
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
