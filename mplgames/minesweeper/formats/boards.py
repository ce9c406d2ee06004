"""Files that say where the mines are: pictures of ``*`` and ``.``, and MBF.

MBF is the columns, the rows and a two-byte mine count, then a column and a row for each mine.
"""

import re
import struct
from pathlib import Path

import numpy as np

from ...core.grid import Grid, Mask
from ...core.storage.files import FilePath, decode, read_bytes, write_atomically
from . import ids, parsing, positions

CELLS = "*.FX!" + parsing.DIGITS
#: Two sides, and perhaps the number of mines.
SIZE_LINE = re.compile(r"(\d{1,12})[\s,x×]+(\d{1,12})(?:[\s,x×/]+(\d{1,12}))?", re.IGNORECASE)
MBF_HEADER = struct.Struct(">BBH")
HEX_PAIRS = re.compile(r"(?:[0-9a-f]{2}\s+){3}[0-9a-f]{2}\b", re.IGNORECASE)


def read(path: FilePath) -> Mask | str:
    """Return the mines of an MBF or MBF hex file, or else the ID or the picture that it holds."""
    data, suffix = read_bytes(path, parsing.MAX_MEGABYTES), Path(path).suffix.lower()
    if suffix in (".mbf", ".abf") and not HEX_PAIRS.match(data[:20].decode("latin-1")):
        return _from_mbf(data)
    whole = decode(data)
    lines = parsing.content_lines(whole, CELLS)
    content = "\n".join(line.text for line in lines)
    if ids.is_id(content):
        return content
    if positions.header_of(whole, lines) and "*" not in content:
        raise ValueError("this is a position, which does not say where the mines are")
    if suffix == ".hex" or HEX_PAIRS.match(content):
        return _from_mbf(b"".join(map(_hex_bytes, lines)))
    return whole


def write(path: FilePath, mines: Mask, grid: Grid) -> None:
    """Write the mines in the format that the suffix names."""
    match suffix := Path(path).suffix.lower():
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
    """Return a picture's mines, its symbols and its kind of grid. See `Board.from_text`."""
    lines = parsing.content_lines(picture, CELLS)
    size = _stated_size(lines)
    rows = lines[1:] if size else lines
    parsing.refuse_spaces_for_blanks(picture, rows)
    symbols = parsing.read_symbols(rows, CELLS)
    if not parsing.any_of(symbols, "*F!").any():  # with no other mine, an X is one and not a flag
        symbols = np.where(symbols == ord("X"), np.uint8(ord("*")), symbols)
    mines = parsing.any_of(symbols, "*F!")
    if size and (sorted(size[:2]) != sorted(mines.shape) or size[2:] not in ([], [mines.sum()])):
        raise ValueError(
            f"the size line says {' '.join(map(str, size))}, but there are {mines.shape[0]} rows "
            f"of {mines.shape[1]} cells, with {mines.sum()} mines"
        )
    return mines, symbols, parsing.grid_kind(rows)


def read_marks(symbols: parsing.Symbols, counts: np.ndarray) -> tuple[Mask, Mask]:
    """Return a picture's open cells and its flags. Each digit must equal its cell's count."""
    numbered = parsing.any_of(symbols, parsing.DIGITS)
    if (wrong := numbered & (symbols - ord("0") != counts)).any():
        row, col = np.argwhere(wrong)[0]
        shown = f"cell ({row}, {col}) shows {chr(symbols[row, col])}"
        raise ValueError(f"{shown}, but the mines around it make {counts[row, col]}")
    return numbered | parsing.any_of(symbols, "!"), parsing.any_of(symbols, "FX")


def _stated_size(lines: list[parsing.TextLine]) -> list[int]:
    """Return the numbers of a size line. One that is spaced like the next is a row of cells."""
    if len(lines) < 2 or not (found := SIZE_LINE.fullmatch(lines[0].text)):
        return []
    first, second = ([len(part) for part in line.text.split(maxsplit=3)] for line in lines[:2])
    return [] if first == second else [int(number) for number in found.groups() if number]


def _from_mbf(data: bytes) -> Mask:
    if len(data) < MBF_HEADER.size:
        raise ValueError(f"an MBF board has at least {MBF_HEADER.size} bytes, not {len(data)}")
    cols, rows, count = MBF_HEADER.unpack_from(data)
    if len(data) != (needed := MBF_HEADER.size + 2 * count):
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
    rows, cols = mines.shape
    if max(rows, cols) > 255:
        raise ValueError(f"MBF holds at most 255x255, not {rows}x{cols}: use .txt")
    places = np.argwhere(mines)[:, ::-1].astype(np.uint8)
    return MBF_HEADER.pack(cols, rows, len(places)) + places.tobytes()


def _hex_bytes(line: parsing.TextLine) -> bytes:
    try:
        return bytes.fromhex(re.sub(r"[^\S ]", " ", line.text))
    except ValueError:
        message = f"line {line.number} is not pairs of hex digits: {line.text[:30]!r}"
        raise ValueError(message) from None
