"""Positions as text: ``.mine`` files, what ``print`` shows, and the patterns of textbooks."""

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
CELLS = ".H?#_-F*" + parsing.DIGITS
_PLAIN_SYMBOLS = str.maketrans("□■⬜⬛·⚑🚩", ".....FF", "\ufe0f")


def header_of(picture: str, lines: list[parsing.TextLine]) -> dict[str, str]:
    """Return what a position's header says of its size, mines and grid, if it has one."""
    found = (HEADER.fullmatch(lines[0].text) if lines else None) or REPR.search(picture)
    return found.groupdict() if found else {}


def read(picture: str, mine_count: int | None, **options: Any) -> dict[str, Any]:
    """Return the arguments of the `Position` that a picture shows."""
    picture = picture.translate(_PLAIN_SYMBOLS)
    lines = parsing.content_lines(picture, CELLS)
    header = header_of(picture, lines)
    rows = lines[1:] if lines and HEADER.fullmatch(lines[0].text) else lines
    if not header:
        parsing.refuse_spaces_for_blanks(picture, rows)
    symbols = parsing.read_symbols(rows, CELLS)
    if header and symbols.shape != Grid(int(header["rows"]), int(header["cols"])).shape:
        raise ValueError(
            f"the header says {header['cols']} columns and {header['rows']} rows, "
            f"but there are {symbols.shape[1]} and {symbols.shape[0]}"
        )
    numbers = np.where(
        parsing.any_of(symbols, parsing.DIGITS), symbols.view(np.int8) - ord("0"), -1
    )
    grid = options.pop("grid", "hex" if header.get("hex") else parsing.grid_kind(rows))
    if not isinstance(grid, Grid):
        wrap = options.get("wrap", bool(header.get("torus")))
        grid = Grid(len(rows), numbers.shape[1], grid, wrap)
    if mine_count is None:
        known = parsing.any_of(symbols, "*")
        mine_count = int(header["mines"]) if header else _count_known_mines(numbers, known, grid)
    flags = parsing.any_of(symbols, "F*")
    return {"numbers": numbers, "mine_count": mine_count, "flags": flags, "grid": grid, **options}


def _count_known_mines(numbers: np.ndarray, known: Mask, grid: Grid) -> int:
    """Return how many mines are shown, if the numbers leave no room for another."""
    is_open = numbers >= 0
    is_settled = np.where(is_open, numbers == grid.count(known), known | (grid.count(is_open) > 0))
    if known.any() and is_settled.all():
        return int(known.sum())
    raise ValueError(
        "the number of mines is missing: give mine_count or --mines, or begin with a line of "
        f"columns, rows and mines, such as {grid.cols}x{grid.rows}x{max(grid.size // 6, 1)}"
    )


def with_notes(new: str, old: str) -> str:
    """Return the text of a `new` position among the titles and notes of an `old` one."""
    lines, rows = parsing.every_line(old), new.splitlines()
    data = parsing.content_lines(old.translate(_PLAIN_SYMBOLS), CELLS)
    start, stop = data[0].number - 1, data[-1].number
    above = [REPR.sub("", line.raw) for line in lines[:start] if not REPR.fullmatch(line.text)]
    below = [line.raw for line in lines[stop:]] or [""]
    notes = [line.note for line in data if not HEADER.fullmatch(line.text)]
    for index, note in enumerate(notes[: len(rows) - 1], 1):
        rows[index] += note and f"  {note}"
    rows += filter(None, notes[len(rows) - 1 :])  # of rows that the board no longer has
    return ("\r\n" if "\r\n" in old else "\n").join([*above, *rows, *below])
