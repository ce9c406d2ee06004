"""``.mine`` files: a line such as ``30x16x99``, then what the player sees of each row."""

import re

import numpy as np

from ...core.grid import Grid
from ...core.storage.files import FilePath, decode, naming, read_bytes, write_atomically
from ..position import COVERED, Position
from .pictures import DIGITS
from .text import MAX_MEGABYTES, any_of, content_lines, need_plain_grid, read_symbols, write_symbols

HEADER = re.compile(r"(\d{1,12})\s*[x×]\s*(\d{1,12})\s*[x×]\s*(\d{1,12})", re.IGNORECASE)


def read_position(path: FilePath) -> Position:
    """Read a ``.mine`` file. A shown mine, ``?``, becomes a covered cell."""
    with naming(path):
        lines = content_lines(decode(read_bytes(path, MAX_MEGABYTES)))
        if not lines or not (header := HEADER.fullmatch(lines[0].text)):
            raise ValueError("a position starts with its columns, rows and mines, as in 30x16x99")
        cols, rows, mine_count = map(int, header.groups())
        grid = Grid(rows, cols)
        symbols = read_symbols(lines[1:], "HF?" + DIGITS)
        if symbols.shape != grid.shape:
            raise ValueError(
                f"the header says {cols} columns and {rows} rows, "
                f"but there are {symbols.shape[1]} and {symbols.shape[0]}"
            )
        numbers = np.where(any_of(symbols, DIGITS), symbols.view(np.int8) - ord("0"), COVERED)
        return Position(numbers, mine_count, any_of(symbols, "F"))


def write_position(position: Position, path: FilePath) -> None:
    """Write a ``.mine`` file."""
    need_plain_grid(position.grid, "a .mine file", instead="game.save")
    symbols = (position.numbers + ord("0")).astype(np.uint8)
    symbols[position.covered] = ord("H")
    symbols[position.covered & position.flags] = ord("F")
    header = f"{position.grid.cols}x{position.grid.rows}x{position.mine_count}\n"
    write_atomically(path, header.encode() + write_symbols(symbols))
