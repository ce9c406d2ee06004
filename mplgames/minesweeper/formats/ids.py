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
from ..mine_placement import from_hex

SETTINGS = re.compile(
    r"(?P<hex>hex-)?(?P<torus>torus-)?(?P<cols>\d{1,12})x(?P<rows>\d{1,12})"
    r"(?:n(?P<mines>\d{1,12}))?(?:[a-z]\w{0,20})?(?P<sign>[:#])"
)
LAYOUT = re.compile(r"(?:(?P<col>\d{1,12}),(?P<row>\d{1,12}),)?(?P<form>[mu]?)(?P<bits>[0-9a-f]*)")
LINK = re.compile(r"<?https?://[^#]*#([^>]*)>?")


def is_id(text: str) -> bool:
    """Return whether a text's first word begins as an ID does, or is a link to one."""
    return any(SETTINGS.match(_bare(word)) for word in text.split(maxsplit=1)[:1])


def write(mines: Mask, grid: Grid, start: Cell | None) -> str:
    """Return the ID of a board."""
    geometry = "".join(f"{word}-" for word in grid.label.split())
    opened = f"{start[1]},{start[0]}," if start and not mines[start] else ""
    masked = _mask(np.packbits(mines).tobytes(), grid.size).hex()[: (grid.size + 3) // 4]
    return f"{geometry}{grid.cols}x{grid.rows}n{np.count_nonzero(mines)}:{opened}m{masked}"


def read(text: str) -> tuple[Mask, Grid, Cell | None]:
    """Return the mines, the grid and any start cell of an ID."""
    line = _bare(text) if isinstance(text, str) else ""
    if not (settings := SETTINGS.match(line)):
        raise ValueError(f"{text!r:.40} is not a board ID, which starts like 9x9n10:2,7,m")
    kind = "hex" if settings["hex"] else "square"
    grid = Grid(int(settings["rows"]), int(settings["cols"]), kind, bool(settings["torus"]))
    if settings["sign"] == "#" or line.startswith("r", settings.end()):
        raise ValueError("this ID holds a seed, not mines: copy the game ID after the first click")
    if not (found := LAYOUT.fullmatch(line, settings.end())):
        raise ValueError("a board ID ends in a start cell, then m or u, then only hex digits")
    digits, needed = found["bits"], (grid.size + 3) // 4
    if len(digits) != needed:
        size = f"{grid.rows}x{grid.cols}"
        raise ValueError(f"the ID of a {size} board ends in {needed} hex digits, not {len(digits)}")

    data = bytes.fromhex(digits + "0" * (needed % 2))
    mines = from_hex((_unmask(data, grid.size) if found["form"] == "m" else data).hex(), grid)
    # One wrong digit scrambles a masked bitmap, so the count serves as a checksum.
    if settings["mines"] and int(settings["mines"]) != mines.sum():
        raise ValueError(f"the ID is mistyped: it has {mines.sum()} mines, not {settings['mines']}")
    start = cell_on(grid.shape, int(found["row"]), int(found["col"])) if found["row"] else None
    if start and mines[start]:
        raise ValueError(f"the ID is mistyped: its start cell {start} is a mine")
    return mines, grid, start


def _bare(text: str) -> str:
    """Take off any link around an ID, and the white space with which mail breaks long lines."""
    line = re.sub(r"[\s\ufeff]+", "", text).lower()
    link = LINK.fullmatch(line)
    return unquote(link[1]) if link else line


def _mask(data: bytes, bits: int) -> bytes:
    """Scramble each half with the other, so that the mines cannot be read at a glance."""
    first, second = data[: len(data) // 2], data[len(data) // 2 :]
    first = _scramble(first, key=second)
    return first + _clear_padding(_scramble(second, key=first), bits)


def _unmask(data: bytes, bits: int) -> bytes:
    first, second = data[: len(data) // 2], data[len(data) // 2 :]
    second = _clear_padding(_scramble(second, key=first), bits)
    return _scramble(first, key=second) + second


def _scramble(data: bytes, key: bytes) -> bytes:
    """XOR `data` with SHA-1(key + "0"), SHA-1(key + "1"), and so on."""
    keyed, stream = hashlib.sha1(key, usedforsecurity=False), bytearray()
    while len(stream) < len(data):
        block = keyed.copy()
        block.update(b"%d" % (len(stream) // block.digest_size))
        stream += block.digest()
    return (int.from_bytes(data) ^ int.from_bytes(stream[: len(data)])).to_bytes(len(data))


def _clear_padding(data: bytes, bits: int) -> bytes:
    spare = -bits % 8
    return data[:-1] + bytes([data[-1] >> spare << spare])
