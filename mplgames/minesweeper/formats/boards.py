"""Board files, which say where the mines are: text pictures of ``*`` and ``.``, and MBF.

An MBF file is binary. It has a byte each for the numbers of columns and rows, and two bytes for the
number of mines. Then each mine has a byte for its column and a byte for its row.
"""

import re
import struct
from pathlib import Path

import numpy as np

from ...core.grid import Grid, Mask
from ...core.storage.files import FilePath, decode, read_bytes, write_atomically
from . import ids, parsing, positions

#: The characters of a picture: a mine, a covered safe cell, a flag on a mine, a flag on a safe
#: cell, an exploded mine, and the open numbers.
CELLS = "*.FX!" + parsing.DIGITS
#: A line above a picture that gives the lengths of its two sides, and perhaps the number of mines.
SIZE_LINE = re.compile(r"(\d{1,12})[\s,x×]+(\d{1,12})(?:[\s,x×/]+(\d{1,12}))?", re.IGNORECASE)
MBF_HEADER = struct.Struct(">BBH")
#: The start of an MBF file that is written as pairs of hex digits.
HEX_PAIRS = re.compile(r"(?:[0-9a-f]{2}\s+){3}[0-9a-f]{2}\b", re.IGNORECASE)

_MBF_MAX_SIDE = 255


def read(path: FilePath) -> Mask | str:
    """Read a board file, and return either its mines or text that is still to be parsed.

    An MBF file, binary or in hex digits, gives a mask of mines. Any other file gives its text,
    which is a board ID or a picture.
    """
    data = read_bytes(path, parsing.MAX_MEGABYTES)
    suffix = Path(path).suffix.lower()
    if suffix in (".mbf", ".abf") and not HEX_PAIRS.match(data[:20].decode("latin-1")):
        return _from_mbf(data)
    text = decode(data)
    lines = parsing.content_lines(text, CELLS)
    content = "\n".join(line.text for line in lines)
    if ids.is_id(content):
        return content
    if positions.read_header(text, lines) and "*" not in content:
        raise ValueError("this is a position, which does not say where the mines are")
    if suffix == ".hex" or HEX_PAIRS.match(content):
        return _from_mbf(b"".join(map(_decode_hex_line, lines)))
    return text


def write(path: FilePath, mines: Mask, grid: Grid) -> None:
    """Save a mask of mines in the format that the path's suffix names."""
    suffix = Path(path).suffix.lower()
    match suffix:
        case ".mbf" | ".abf":
            data = _to_mbf(mines)
        case ".hex":
            data = _to_mbf(mines).hex(" ").encode() + b"\n"
        case ".txt":
            data = b"".join(row.tobytes() + b"\n" for row in np.where(mines, b"*", b"."))
        case _:
            raise ValueError(f"{path}: end the name in one of .mbf, .abf, .hex, .txt")
    if grid.label:
        instead = "use board.id or game.save"
        raise ValueError(f"a {suffix} file cannot hold a {grid.label} board: {instead}")
    write_atomically(path, data)


def read_picture(picture: str) -> tuple[Mask, parsing.Symbols, str]:
    """Parse a picture into its mines, its symbols and its kind of grid. See `Board.from_text`."""
    lines = parsing.content_lines(picture, CELLS)
    size = _read_size_line(lines)
    rows = lines[1:] if size else lines
    parsing.refuse_spaces_for_blanks(picture, rows)
    symbols = parsing.read_symbols(rows, CELLS)
    # X usually means a wrong flag, but in a picture with no other symbol for a mine it is a mine.
    if not parsing.cells_showing(symbols, "*F!").any():
        symbols = np.where(symbols == ord("X"), np.uint8(ord("*")), symbols)
    mines = parsing.cells_showing(symbols, "*F!")
    if size and not _size_matches(size, mines):
        raise ValueError(
            f"the size line says {' '.join(map(str, size))}, but there are {mines.shape[0]} rows "
            f"of {mines.shape[1]} cells, with {mines.sum()} mines"
        )
    return mines, symbols, parsing.grid_kind(rows)


def read_marks(symbols: parsing.Symbols, counts: np.ndarray) -> tuple[Mask, Mask]:
    """Return the masks of a picture's open cells and of its flags.

    `counts` gives the mines around each cell. Raise ValueError if a digit differs from its count.
    """
    numbered = parsing.cells_showing(symbols, parsing.DIGITS)
    wrong = numbered & (symbols - ord("0") != counts)
    if wrong.any():
        row, col = np.argwhere(wrong)[0]
        shown = f"cell ({row}, {col}) shows {chr(symbols[row, col])}"
        raise ValueError(f"{shown}, but the mines around it make {counts[row, col]}")
    opened = numbered | parsing.cells_showing(symbols, "!")
    flags = parsing.cells_showing(symbols, "FX")
    return opened, flags


def _read_size_line(lines: list[parsing.TextLine]) -> list[int]:
    """Return the numbers in the first line if it is a `SIZE_LINE`, or else an empty list."""
    if len(lines) < 2:
        return []
    match = SIZE_LINE.fullmatch(lines[0].text)
    if not match:
        return []
    # A first line that is spaced like the second, such as "1 2 1", is a row of cells.
    first_lengths = [len(word) for word in lines[0].text.split(maxsplit=3)]
    second_lengths = [len(word) for word in lines[1].text.split(maxsplit=3)]
    if first_lengths == second_lengths:
        return []
    return [int(number) for number in match.groups() if number]


def _size_matches(size: list[int], mines: Mask) -> bool:
    """Return whether a size line's two sides, in either order, and any mine count are right."""
    if sorted(size[:2]) != sorted(mines.shape):
        return False
    return len(size) == 2 or size[2] == int(mines.sum())


def _from_mbf(data: bytes) -> Mask:
    """Decode the bytes of an MBF file into a mask of mines."""
    if len(data) < MBF_HEADER.size:
        raise ValueError(f"an MBF board has at least {MBF_HEADER.size} bytes, not {len(data)}")
    cols, rows, count = MBF_HEADER.unpack_from(data)
    needed = MBF_HEADER.size + 2 * count
    if len(data) != needed:
        raise ValueError(f"an MBF board of {count} mines has {needed} bytes, not {len(data)}")
    mines = np.zeros((rows, cols), bool)
    for col, row in struct.iter_unpack("BB", data[MBF_HEADER.size :]):
        if row >= rows or col >= cols:
            raise ValueError(f"the mine at ({row}, {col}) is off the {rows}x{cols} board")
        if mines[row, col]:
            raise ValueError(f"the mine at ({row}, {col}) is listed twice")
        mines[row, col] = True
    return mines


def _to_mbf(mines: Mask) -> bytes:
    """Encode a mask of mines as the bytes of an MBF file."""
    rows, cols = mines.shape
    if max(rows, cols) > _MBF_MAX_SIDE:
        raise ValueError(f"MBF holds at most 255x255, not {rows}x{cols}: use .txt")
    coordinates = np.argwhere(mines)[:, ::-1].astype(np.uint8)  # as (col, row)
    return MBF_HEADER.pack(cols, rows, len(coordinates)) + coordinates.tobytes()


def _decode_hex_line(line: parsing.TextLine) -> bytes:
    """Decode a line of pairs of hex digits, which may be separated by any white space."""
    try:
        return bytes.fromhex(re.sub(r"[^\S ]", " ", line.text))
    except ValueError:
        message = f"line {line.number} is not pairs of hex digits: {line.text[:30]!r}"
        raise ValueError(message) from None
