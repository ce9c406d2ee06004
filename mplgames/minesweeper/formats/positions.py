"""Positions as text: ``.mine`` files, what ``print`` shows, and the patterns of textbooks."""

import re
from typing import Any

import numpy as np

from ...core.grid import Grid, Mask
from . import text
from .pictures import refuse_spaces_for_blanks
from .text import DIGITS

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
CELLS = ".H?#_-F*" + DIGITS
_PLAIN_SYMBOLS = str.maketrans("□■⬜⬛·⚑🚩", ".....FF", "\ufe0f")


def header_of(picture: str, lines: list[text.TextLine]) -> re.Match[str] | None:
    """Return the line that gives a position's size and mines, if it has one."""
    return (HEADER.fullmatch(lines[0].text) if lines else None) or REPR.search(picture)


def position_from_text(picture: str, mine_count: int | None, **options: Any) -> dict[str, Any]:
    """Return the arguments of the `Position` that a picture shows."""
    picture = picture.translate(_PLAIN_SYMBOLS)
    lines = text.content_lines(picture, CELLS)
    header = header_of(picture, lines)
    stated = header.groupdict() if header else {}
    if header and header.re is HEADER:
        lines = lines[1:]
    if not header:
        refuse_spaces_for_blanks(picture, lines)
    shape = Grid(int(stated["rows"]), int(stated["cols"])).shape if header else None
    symbols = text.read_symbols(lines, CELLS)
    if shape and symbols.shape != shape:
        raise ValueError(
            f"the header says {shape[1]} columns and {shape[0]} rows, "
            f"but there are {symbols.shape[1]} and {symbols.shape[0]}"
        )
    numbers = np.where(text.any_of(symbols, DIGITS), symbols.view(np.int8) - ord("0"), -1)
    kind = "hex" if stated.get("hex") else text.grid_kind(lines)
    options.setdefault("wrap", bool(stated.get("torus")))
    if not isinstance(grid := options.pop("grid", kind), Grid):
        grid = Grid(len(numbers), numbers.shape[1], grid, options["wrap"])
    if mine_count is None and header:
        mine_count = int(stated["mines"])
    elif mine_count is None:
        mine_count = _count_known_mines(numbers, text.any_of(symbols, "*"), grid)
    flags = text.any_of(symbols, "F*")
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


def position_to_text(numbers: np.ndarray, flags: Mask, mine_count: int, grid: Grid) -> str:
    """Return the text of a ``.mine`` file."""
    text.need_plain_grid(grid, "a .mine file", instead="game.save")
    symbols = np.where(numbers >= 0, numbers + ord("0"), np.where(flags, ord("F"), ord("H")))
    rows = text.write_symbols(symbols.astype(np.uint8)).decode()
    return f"{grid.cols}x{grid.rows}x{mine_count}\n{rows}"


def with_notes(new: str, old: str) -> str:
    """Return the text of a `new` position among the titles and notes of an `old` one."""
    lines, rows = text.every_line(old), new.splitlines()
    data = text.content_lines(old.translate(_PLAIN_SYMBOLS), CELLS)
    start, stop = data[0].number - 1, data[-1].number
    above = [REPR.sub("", line.raw) for line in lines[:start] if not REPR.fullmatch(line.text)]
    below = [line.raw for line in lines[stop:]] or [""]
    notes = [line.note for line in data if not HEADER.fullmatch(line.text)]
    for index, note in enumerate(notes[: len(rows) - 1], 1):
        rows[index] += note and f"  {note}"
    rows += filter(None, notes[len(rows) - 1 :])  # of rows that the board no longer has
    return ("\r\n" if "\r\n" in old else "\n").join([*above, *rows, *below])
