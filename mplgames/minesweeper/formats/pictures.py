"""A board as a picture of ``*`` and ``.``, which may show a game under way."""

import re
from textwrap import dedent
from typing import Any, NamedTuple

import numpy as np

from ...core.grid import MAX_SIDE, Cell, Grid, Mask
from .text import (
    DIGITS,
    Symbols,
    TextLine,
    any_of,
    content_lines,
    every_line,
    grid_kind,
    read_symbols,
    write_symbols,
)

CELLS = "*.FX!" + DIGITS
#: Two sides, and perhaps the number of mines.
SIZE_LINE = re.compile(r"(\d{1,12})[\s,x×]+(\d{1,12})(?:[\s,x×/]+(\d{1,12}))?", re.IGNORECASE)


class MineLayout(NamedTuple):
    """What a text or a file says of a board."""

    mines: Mask
    symbols: Symbols | None = None  #: A picture's characters, which show open cells and flags.
    kind: str = "square"  #: Or "hex", if that is what the cells look like.
    grid: Grid | None = None  #: Where the format states it.
    start: Cell | None = None  #: The cell to open first.

    def settings(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the `given` settings with this layout's grid, unless they contradict it."""
        grid = self.grid
        settings: dict[str, Any] = {"grid": self.kind, "wrap": bool(grid and grid.wrap), **given}
        if grid and grid != Grid(*grid.shape, settings["grid"], settings["wrap"]):
            raise ValueError(f"this ID is of a {grid.label or 'plain'} board: drop grid and wrap")
        return settings

    def marks(self, counts: np.ndarray) -> dict[str, Mask]:
        """Return the "clicked" cells and the "flags", if any. Each digit must be its count."""
        if (symbols := self.symbols) is None:
            return {}
        numbered = any_of(symbols, DIGITS)
        if (wrong := numbered & (symbols - ord("0") != counts)).any():
            row, col = np.argwhere(wrong)[0]
            raise ValueError(
                f"cell ({row}, {col}) shows {chr(symbols[row, col])}, "
                f"but the mines around it make {counts[row, col]}"
            )
        marks = {"clicked": numbered | any_of(symbols, "!"), "flags": any_of(symbols, "FX")}
        return {name: cells for name, cells in marks.items() if cells.any()}


def unindented(picture: str) -> str:
    """Return a string from a program without the indentation of its code."""
    if not isinstance(picture, str):
        raise ValueError(f"a picture is a string, not {type(picture).__name__}")
    return dedent(picture)


def layout_from_text(picture: str) -> MineLayout:
    """Return the board that a picture shows. `Board.from_text` lists the symbols."""
    size, lines = _split_off_size(content_lines(picture, CELLS))
    refuse_spaces_for_blanks(picture, lines)
    symbols = read_symbols(lines, CELLS)
    if not any_of(symbols, "*F!").any():  # with no other mine, an X is one and not a wrong flag
        symbols = np.where(any_of(symbols, "X"), np.uint8(ord("*")), symbols)
    mines = any_of(symbols, "*F!")
    if size and (sorted(size[:2]) != sorted(mines.shape) or size[2:] not in ([], [mines.sum()])):
        raise ValueError(
            f"the size line says {' '.join(map(str, size))}, but there are {mines.shape[0]} rows "
            f"of {mines.shape[1]} cells, with {mines.sum()} mines"
        )
    return MineLayout(mines, symbols, grid_kind(lines))


def refuse_spaces_for_blanks(picture: str, lines: list[TextLine]) -> None:
    """Refuse a picture whose spaces could all be open blanks, which would be left out."""
    if not lines or any("0" in line.text for line in lines):
        return
    width = max(len(line.raw) for line in lines)
    # A row of blanks is a line of spaces, as wide as the others.
    nearby = every_line(picture)[max(lines[0].number - 2, 0) : lines[-1].number + 1]
    blanks = [line for line in nearby if line.raw == " " * width]
    rows = [line.raw for line in sorted(lines + blanks)]
    if max(width, len(rows)) > MAX_SIDE or not any(" " in row for row in rows):
        return
    text = "".join(row.ljust(width) for row in rows).encode("ascii", "replace")
    symbols = np.frombuffer(text, np.uint8).reshape(len(rows), width)
    # An open blank touches nothing but numbers and other blanks.
    touches_covered = Grid(*symbols.shape).count(~any_of(symbols, " " + DIGITS)) > 0
    if not (any_of(symbols, " ") & touches_covered).any():
        raise ValueError(
            "the spaces may be blank cells: write each blank as 0, or else remove the spaces"
        )


def _split_off_size(lines: list[TextLine]) -> tuple[list[int], list[TextLine]]:
    """Return the numbers of a first line that gives the size, if any, and the rows."""
    if len(lines) < 2 or not (found := SIZE_LINE.fullmatch(lines[0].text)):
        return [], lines
    first, second = (line.text.split(maxsplit=3) for line in lines[:2])
    if list(map(len, first)) == list(map(len, second)):  # it is a row of open cells
        return [], lines
    return [int(number) for number in found.groups() if number], lines[1:]


def to_picture(mines: Mask) -> bytes:
    """Return a plain grid of ``*`` and ``.``."""
    return write_symbols(np.where(mines, np.uint8(ord("*")), np.uint8(ord("."))))
