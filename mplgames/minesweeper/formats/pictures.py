"""A board as a picture of ``*`` and ``.``, which may show a game under way."""

import re
from textwrap import dedent
from typing import Any, TypeVar

import numpy as np

from ...core.grid import MAX_SIDE, Grid, Mask
from ..board import Board
from ..mine_placement import to_hex
from .text import Line, any_of, content_lines, every_line, grid_kind, read_symbols, write_symbols

B = TypeVar("B", bound=Board)
DIGITS = "012345678"
#: Two sides, and perhaps the number of mines.
SIZE_LINE = re.compile(r"(\d{1,12})[\s,x×]+(\d{1,12})(?:[\s,x×/]+(\d{1,12}))?", re.IGNORECASE)


def unindented(picture: str) -> str:
    """Return a string from a program without the indentation of its code."""
    if not isinstance(picture, str):
        raise ValueError(f"a picture is a string, not {type(picture).__name__}")
    return dedent(picture)


def board_from_text(cls: type[B], picture: str, **options: Any) -> B:
    """Return the board that a picture shows. `Board.from_text` lists the symbols."""
    size, lines = _split_off_size(content_lines(picture))
    refuse_spaces_for_blanks(picture, lines)
    symbols = read_symbols(lines, "*.FX!" + DIGITS)
    if not any_of(symbols, "*F!").any():  # with no other mine, an X is one and not a wrong flag
        symbols = np.where(any_of(symbols, "X"), np.uint8(ord("*")), symbols)
    mines = any_of(symbols, "*F!")
    if size and (sorted(size[:2]) != sorted(mines.shape) or size[2:] not in ([], [mines.sum()])):
        raise ValueError(
            f"the size line says {' '.join(map(str, size))}, but there are {mines.shape[0]} rows "
            f"of {mines.shape[1]} cells, with {mines.sum()} mines"
        )
    board = cls.from_mines(mines, **{"grid": grid_kind(lines)} | options)
    numbered, flags = any_of(symbols, DIGITS), any_of(symbols, "FX")
    wrong = numbered & (symbols - ord("0") != board.counts)
    if wrong.any():
        row, col = np.argwhere(wrong)[0]
        raise ValueError(
            f"cell ({row}, {col}) shows {chr(symbols[row, col])}, "
            f"but the mines around it make {board.counts[row, col]}"
        )
    clicked = numbered | any_of(symbols, "!")
    if clicked.any() or flags.any():
        board.set_state(board.get_state() | {"clicked": to_hex(clicked), "flags": to_hex(flags)})
    return board


def refuse_spaces_for_blanks(picture: str, lines: list[Line]) -> None:
    """Refuse a picture whose spaces could all be open cells. Without them it is another board."""
    if not lines or any("0" in line.text for line in lines):
        return
    width = max(len(line.raw) for line in lines)
    # A row of blanks is a line of spaces, as wide as the others.
    nearby = every_line(picture)[max(lines[0].number - 2, 0) : lines[-1].number + 1]
    inside = {line.number for line in lines}
    rows = [line.raw for line in nearby if line.number in inside or line.raw == " " * width]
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


def _split_off_size(lines: list[Line]) -> tuple[list[int], list[Line]]:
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
