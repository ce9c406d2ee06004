"""Board IDs, in the format of Simon Tatham's Mines: ``9x9n10:2,7,maf6abf438925e8b63cb18``.

The numbers of columns, rows and mines come first, then the start cell's column and row, and then
the mines as a bitmap in hex digits. The bitmap is plain after ``u``. After ``m`` it is "masked",
which means scrambled so that a player cannot read it. The ID of a hex or wrapped board has ``hex-``
or ``torus-`` in front.
"""

import hashlib
import re
from urllib.parse import unquote

import numpy as np

from ...core.grid import Cell, Grid, Mask
from ...core.validation import cell_on
from ..mine_placement import from_hex

#: The start of an ID. It ends in ":" before a layout, or in "#" before a random seed.
SETTINGS = re.compile(
    r"(?P<hex>hex-)?(?P<torus>torus-)?(?P<cols>\d{1,12})x(?P<rows>\d{1,12})"
    r"(?:n(?P<mines>\d{1,12}))?(?:[a-z]\w{0,20})?(?P<sign>[:#])"
)
#: The rest of an ID: an optional start cell, and the bitmap.
LAYOUT = re.compile(r"(?:(?P<col>\d{1,12}),(?P<row>\d{1,12}),)?(?P<form>[mu]?)(?P<bits>[0-9a-f]*)")
#: A URL with an ID as its fragment.
LINK = re.compile(r"<?https?://[^#]*#([^>]*)>?")


def is_id(text: str) -> bool:
    """Return whether a text's first word starts like a board ID, or is a link to one."""
    words = text.split(maxsplit=1)
    return bool(words and SETTINGS.match(_normalize(words[0])))


def write(mines: Mask, grid: Grid, start: Cell | None) -> str:
    """Return the ID of a board with these mines, this grid and an optional start cell."""
    geometry = "".join(f"{word}-" for word in grid.label.split())
    opened = f"{start[1]},{start[0]}," if start and not mines[start] else ""
    bitmap = _scramble(np.packbits(mines).tobytes(), grid.size)
    digits = bitmap.hex()[: _hex_digit_count(grid)]
    return f"{geometry}{grid.cols}x{grid.rows}n{np.count_nonzero(mines)}:{opened}m{digits}"


def read(text: str) -> tuple[Mask, Grid, Cell | None]:
    """Parse a board ID into its mask of mines, its grid, and its start cell or None."""
    line = _normalize(text) if isinstance(text, str) else ""
    settings = SETTINGS.match(line)
    if not settings:
        raise ValueError(f"{text!r:.40} is not a board ID, which starts like 9x9n10:2,7,m")
    kind = "hex" if settings["hex"] else "square"
    grid = Grid(int(settings["rows"]), int(settings["cols"]), kind, bool(settings["torus"]))
    if settings["sign"] == "#" or line.startswith("r", settings.end()):
        raise ValueError("this ID holds a seed, not mines: copy the game ID after the first click")
    layout = LAYOUT.fullmatch(line, settings.end())
    if not layout:
        raise ValueError("a board ID ends in a start cell, then m or u, then only hex digits")
    digits = layout["bits"]
    needed = _hex_digit_count(grid)
    if len(digits) != needed:
        size = f"{grid.rows}x{grid.cols}"
        raise ValueError(f"the ID of a {size} board ends in {needed} hex digits, not {len(digits)}")

    data = bytes.fromhex(digits + "0" * (needed % 2))  # padded to whole bytes
    if layout["form"] == "m":
        data = _unscramble(data, grid.size)
    mines = from_hex(data.hex(), grid)
    # One wrong digit changes the whole of a masked bitmap, so the mine count serves as a checksum.
    if settings["mines"] and int(settings["mines"]) != mines.sum():
        raise ValueError(f"the ID is mistyped: it has {mines.sum()} mines, not {settings['mines']}")
    start = cell_on(grid.shape, int(layout["row"]), int(layout["col"])) if layout["row"] else None
    if start and mines[start]:
        raise ValueError(f"the ID is mistyped: its start cell {start} is a mine")
    return mines, grid, start


def _hex_digit_count(grid: Grid) -> int:
    """Return how many hex digits a bitmap of the grid takes, at four cells to a digit."""
    return (grid.size + 3) // 4


def _normalize(text: str) -> str:
    """Return an ID in lower case, without any URL around it and without white space.

    Email programs insert white space when they break a long line.
    """
    line = re.sub(r"[\s\ufeff]+", "", text).lower()
    link = LINK.fullmatch(line)
    return unquote(link[1]) if link else line


def _scramble(data: bytes, bit_count: int) -> bytes:
    """Scramble a bitmap of `bit_count` bits, using each half as the key for the other half."""
    middle = len(data) // 2
    first, second = data[:middle], data[middle:]
    first = _xor_with_key_stream(first, key=second)
    second = _xor_with_key_stream(second, key=first)
    return first + _clear_padding(second, bit_count)


def _unscramble(data: bytes, bit_count: int) -> bytes:
    """Recover the bitmap of `bit_count` bits from the result of `_scramble`."""
    middle = len(data) // 2
    first, second = data[:middle], data[middle:]
    second = _clear_padding(_xor_with_key_stream(second, key=first), bit_count)
    first = _xor_with_key_stream(first, key=second)
    return first + second


def _xor_with_key_stream(data: bytes, key: bytes) -> bytes:
    """XOR `data` with the bytes of SHA-1(key + "0"), SHA-1(key + "1"), and so on."""
    key_hash = hashlib.sha1(key, usedforsecurity=False)
    stream = bytearray()
    while len(stream) < len(data):
        block = key_hash.copy()
        block_number = len(stream) // block.digest_size
        block.update(b"%d" % block_number)
        stream += block.digest()
    return (int.from_bytes(data) ^ int.from_bytes(stream[: len(data)])).to_bytes(len(data))


def _clear_padding(data: bytes, bit_count: int) -> bytes:
    """Zero the unused low bits of the last byte of a bitmap that has `bit_count` bits in all."""
    unused_bits = -bit_count % 8
    return data[:-1] + bytes([data[-1] >> unused_bits << unused_bits])
