"""Positions as text: ``.mine`` files, the output of ``print``, and typed patterns."""

import re
from typing import Any

import numpy as np

from ...core.grid import Grid, Mask
from . import parsing

#: The first line of a ``.mine`` file, such as ``30x16x99``.
HEADER = re.compile(
    r"(?P<cols>\d{1,12})\s*[x×]\s*(?P<rows>\d{1,12})\s*[x×]\s*(?P<mines>\d{1,12})", re.IGNORECASE
)
#: The first line of ``repr(position)``.
REPR = re.compile(
    r"<Position (?P<rows>\d{1,12})x(?P<cols>\d{1,12})(?P<hex> hex)?(?P<torus> torus)?, "
    r"(?P<mines>\d{1,12}) mines>",
    re.IGNORECASE,
)
#: The characters of a picture: six for a covered cell, a flag, a known mine, and the open numbers.
CELLS = ".H?#_-F*" + parsing.DIGITS
# Replaces the emoji and other Unicode symbols that people use for covered cells and flags.
_TO_ASCII = str.maketrans("□■⬜⬛·⚑🚩", ".....FF", "\ufe0f")


def read_header(picture: str, lines: list[parsing.TextLine]) -> dict[str, str]:
    """Return the named groups of a picture's `HEADER` or `REPR` line, or an empty dict.

    `lines` are the picture's lines of data.
    """
    match = HEADER.fullmatch(lines[0].text) if lines else None
    if not match:
        match = REPR.search(picture)
    return match.groupdict() if match else {}


def read(picture: str, mine_count: int | None, **options: Any) -> dict[str, Any]:
    """Parse a picture of a position, and return the keyword arguments for `Position`."""
    picture = picture.translate(_TO_ASCII)
    lines = parsing.content_lines(picture, CELLS)
    header = read_header(picture, lines)
    rows = lines[1:] if lines and HEADER.fullmatch(lines[0].text) else lines
    if not header:
        parsing.refuse_spaces_for_blanks(picture, rows)
    symbols = parsing.read_symbols(rows, CELLS)
    if header and symbols.shape != Grid(int(header["rows"]), int(header["cols"])).shape:
        raise ValueError(
            f"the header says {header['cols']} columns and {header['rows']} rows, "
            f"but there are {symbols.shape[1]} and {symbols.shape[0]}"
        )
    is_open = parsing.cells_showing(symbols, parsing.DIGITS)
    numbers = np.where(is_open, symbols.view(np.int8) - ord("0"), -1)
    kind = "hex" if header.get("hex") else parsing.grid_kind(rows)
    grid = options.pop("grid", kind)
    if not isinstance(grid, Grid):
        wrap = options.get("wrap", bool(header.get("torus")))
        grid = Grid(len(rows), numbers.shape[1], grid, wrap)
    if mine_count is None:
        if header:
            mine_count = int(header["mines"])
        else:
            mine_count = _infer_mine_count(numbers, parsing.cells_showing(symbols, "*"), grid)
    flags = parsing.cells_showing(symbols, "F*")
    return {"numbers": numbers, "mine_count": mine_count, "flags": flags, "grid": grid, **options}


def _infer_mine_count(numbers: np.ndarray, known_mines: Mask, grid: Grid) -> int:
    """Return the number of `known_mines`, or raise ValueError if the board could have more."""
    is_open = numbers >= 0
    has_all_its_mines = numbers == grid.count(known_mines)
    # If every number has all its mines, each other covered cell next to a number is safe.
    is_decided = known_mines | (grid.count(is_open) > 0)
    if known_mines.any() and np.where(is_open, has_all_its_mines, is_decided).all():
        return int(known_mines.sum())
    raise ValueError(
        "the number of mines is missing: give mine_count or --mines, or begin with a line of "
        f"columns, rows and mines, such as {grid.cols}x{grid.rows}x{max(grid.size // 6, 1)}"
    )


def with_notes(new: str, old: str) -> str:
    """Return the text of the position `new`, with the titles and notes of the text `old` kept.

    `new` is a header line followed by rows. A note beside a row stays beside the same row.
    """
    old_lines = parsing.split_lines(old)
    old_data = parsing.content_lines(old.translate(_TO_ASCII), CELLS)
    start = old_data[0].number - 1
    stop = old_data[-1].number
    above = [REPR.sub("", line.raw) for line in old_lines[:start] if not REPR.fullmatch(line.text)]
    below = [line.raw for line in old_lines[stop:]] or [""]  # "" ends the text with a newline
    notes = [line.note for line in old_data if not HEADER.fullmatch(line.text)]
    header, *rows = new.splitlines()
    for index, note in enumerate(notes[: len(rows)]):
        if note:
            rows[index] += f"  {note}"
    # The notes of rows that the board no longer has go on lines of their own.
    leftover_notes = [note for note in notes[len(rows) :] if note]
    newline = "\r\n" if "\r\n" in old else "\n"
    return newline.join([*above, header, *rows, *leftover_notes, *below])
