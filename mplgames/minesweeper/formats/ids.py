"""Board IDs, in the format of Simon Tatham's Mines: ``9x9n10:2,7,maf6abf438925e8b63cb18``.

Columns, rows and mines come first, then the start cell's column and row, then the mines as a
bitmap: plain after ``u``, masked after ``m``. Other grids put ``hex-`` or ``torus-`` in front.
"""

import hashlib
import re
from urllib.parse import unquote

import numpy as np

from ...core.grid import Cell, Grid, Mask
from ...core.validation import cell_on
from .pictures import MineLayout

SETTINGS = re.compile(
    r"(?P<hex>hex-)?(?P<torus>torus-)?(?P<cols>\d{1,12})x(?P<rows>\d{1,12})"
    r"(?:n(?P<mines>\d{1,12}))?(?:[a-z]\w{0,20})?(?P<sign>[:#])",
    re.IGNORECASE,
)
LINK = re.compile(r"<?https?://[^#]*#([^>]*)>?")
LAYOUT = re.compile(r"(?:(?P<col>\d{1,12}),(?P<row>\d{1,12}),)?(?P<form>[mu]?)(?P<bits>[0-9a-f]*)")


def board_id(mines: Mask, grid: Grid, start: Cell | None) -> str:
    """Return the ID of a board."""
    geometry = "".join(f"{word}-" for word in grid.label.split())
    opened = f"{start[1]},{start[0]}," if start and not mines[start] else ""
    masked = _mask(np.packbits(mines).tobytes(), grid.size).hex()[: _digits(grid)]
    return f"{geometry}{grid.cols}x{grid.rows}n{np.count_nonzero(mines)}:{opened}m{masked}"


def bare(text: str) -> str:
    """Return an ID without white space, or the ID that a link ends in."""
    # Mail and chat programs break long lines, so white space means nothing.
    line = re.sub(r"[\s\ufeff]+", "", text).lower()
    link = LINK.fullmatch(line)
    return unquote(link[1]) if link else line


def layout_from_id(text: str) -> MineLayout:
    """Return the board of an ID."""
    line = bare(text) if isinstance(text, str) else ""
    if not (settings := SETTINGS.match(line)):
        raise ValueError(f"{text!r:.40} is not a board ID, which starts like 9x9n10:2,7,m")
    kind = "hex" if settings["hex"] else "square"
    grid = Grid(int(settings["rows"]), int(settings["cols"]), kind, bool(settings["torus"]))
    if settings["sign"] == "#" or line.startswith("r", settings.end()):
        raise ValueError("this ID holds a seed, not mines: copy the game ID after the first click")
    if not (found := LAYOUT.fullmatch(line, settings.end())):
        raise ValueError("a board ID ends in a start cell, then m or u, then only hex digits")

    mines = _read_bitmap(found["bits"], grid, masked=found["form"] == "m")
    # One wrong digit scrambles a masked bitmap, so the count serves as a checksum.
    if settings["mines"] and int(settings["mines"]) != mines.sum():
        raise ValueError(f"the ID is mistyped: it has {mines.sum()} mines, not {settings['mines']}")
    start = cell_on(grid.shape, int(found["row"]), int(found["col"])) if found["row"] else None
    if start and mines[start]:
        raise ValueError(f"the ID is mistyped: its start cell {start} is a mine")
    return MineLayout(mines, kind=kind, grid=grid, start=start)


def _digits(grid: Grid) -> int:
    return (grid.size + 3) // 4


def _read_bitmap(digits: str, grid: Grid, masked: bool) -> Mask:
    if len(digits) != _digits(grid):
        raise ValueError(
            f"the ID of a {grid.rows}x{grid.cols} board ends in {_digits(grid)} hex digits, "
            f"not {len(digits)}"
        )
    data = bytes.fromhex(digits + "0" * (len(digits) % 2))
    packed = np.frombuffer(_unmask(data, grid.size) if masked else data, np.uint8)
    return np.unpackbits(packed, count=grid.size).astype(bool).reshape(grid.shape)


# Masking only stops the mines being read at a glance. Each half scrambles the other.


def _mask(data: bytes, bits: int) -> bytes:
    first, second = data[: len(data) // 2], data[len(data) // 2 :]
    first = _scramble(first, key=second)
    return first + _clear_padding(_scramble(second, key=first), bits)


def _unmask(data: bytes, bits: int) -> bytes:
    first, second = data[: len(data) // 2], data[len(data) // 2 :]
    second = _clear_padding(_scramble(second, key=first), bits)
    return _scramble(first, key=second) + second


def _scramble(data: bytes, key: bytes) -> bytes:
    """XOR `data` with SHA-1(key + "0"), SHA-1(key + "1"), and so on."""
    keyed = hashlib.sha1(key, usedforsecurity=False)
    stream = bytearray()
    while len(stream) < len(data):
        block = keyed.copy()
        block.update(b"%d" % (len(stream) // block.digest_size))
        stream += block.digest()
    return (int.from_bytes(data) ^ int.from_bytes(stream[: len(data)])).to_bytes(len(data))


def _clear_padding(data: bytes, bits: int) -> bytes:
    spare = -bits % 8
    return data[:-1] + bytes([data[-1] >> spare << spare])
