"""MBF: columns, rows and a two-byte mine count, then a column and a row for each mine."""

import re
import struct

import numpy as np

from ...core.grid import Mask
from .text import TextLine

HEADER = struct.Struct(">BBH")
MAX_SIDE = 255


def from_bytes(data: bytes) -> Mask:
    """Return the mines of an MBF file."""
    if len(data) < HEADER.size:
        raise ValueError(f"an MBF board has at least {HEADER.size} bytes, not {len(data)}")
    cols, rows, count = HEADER.unpack_from(data)
    if len(data) != (needed := HEADER.size + 2 * count):
        raise ValueError(f"an MBF board of {count} mines has {needed} bytes, not {len(data)}")
    mines = np.zeros((rows, cols), bool)
    for col, row in struct.iter_unpack("BB", data[HEADER.size :]):
        if row >= rows or col >= cols:
            raise ValueError(f"the mine at ({row}, {col}) is off the {rows}x{cols} board")
        if mines[row, col]:
            raise ValueError(f"the mine at ({row}, {col}) is listed twice")
        mines[row, col] = True
    return mines


def to_bytes(mines: Mask) -> bytes:
    """Return the MBF file of a layout."""
    rows, cols = mines.shape
    if max(rows, cols) > MAX_SIDE:
        raise ValueError(f"MBF holds at most {MAX_SIDE}x{MAX_SIDE}, not {rows}x{cols}: use .txt")
    places = np.argwhere(mines)[:, ::-1].astype(np.uint8)
    return HEADER.pack(cols, rows, len(places)) + places.tobytes()


def from_hex(lines: list[TextLine]) -> Mask:
    """Return the mines of MBF that is written as pairs of hex digits."""
    data = bytearray()
    for number, text, *_ in lines:
        try:
            data += bytes.fromhex(re.sub(r"[^\S ]", " ", text))
        except ValueError:
            raise ValueError(f"line {number} is not pairs of hex digits: {text[:30]!r}") from None
    return from_bytes(bytes(data))


def to_hex(mines: Mask) -> bytes:
    """Return MBF as pairs of hex digits."""
    return to_bytes(mines).hex(" ").encode() + b"\n"
