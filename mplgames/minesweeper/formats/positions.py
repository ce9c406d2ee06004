"""Positions as text: ``.mine`` files, what ``print`` shows, and the patterns of textbooks."""

import re
from typing import Any

import numpy as np

from ...core.grid import Grid
from ...core.storage.files import FilePath, decode, naming, read_bytes, write_atomically
from ..position import COVERED, Position
from . import text
from .pictures import DIGITS, refuse_spaces_for_blanks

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
COVERED_SYMBOLS = ".H?#_-"
_PLAIN_SYMBOLS = str.maketrans("□■⬜⬛·⚑🚩", ".....FF", "\ufe0f")


def header_of(picture: str, lines: list[text.Line]) -> re.Match[str] | None:
    """Return the line that gives a position's size and mines, if it has one."""
    return (HEADER.fullmatch(lines[0].text) if lines else None) or REPR.search(picture)


def position_from_text(picture: str, mine_count: int | None = None, **options: Any) -> Position:
    """Return the position that a picture shows. `Position.from_text` lists the symbols."""
    picture = picture.translate(_PLAIN_SYMBOLS)
    lines = text.content_lines(picture)
    header = header_of(picture, lines)
    stated = header.groupdict() if header else {}
    if header and header.re is HEADER:
        lines = lines[1:]
    if not header:
        refuse_spaces_for_blanks(picture, lines)
    shape = Grid(int(stated["rows"]), int(stated["cols"])).shape if header else None
    symbols = text.read_symbols(lines, COVERED_SYMBOLS + "F" + DIGITS)
    if shape and symbols.shape != shape:
        raise ValueError(
            f"the header says {shape[1]} columns and {shape[0]} rows, "
            f"but there are {symbols.shape[1]} and {symbols.shape[0]}"
        )
    if mine_count is None and not header:
        rows, cols = symbols.shape
        raise ValueError(
            "the number of mines is missing: give mine_count, or begin with a line of "
            f"columns, rows and mines, such as {cols}x{rows}x{max(symbols.size // 6, 1)}"
        )
    kind = "hex" if stated.get("hex") else text.grid_kind(lines)
    options.setdefault("grid", kind)
    options.setdefault("wrap", bool(stated.get("torus")))
    return Position(
        np.where(text.any_of(symbols, DIGITS), symbols.view(np.int8) - ord("0"), COVERED),
        int(stated["mines"]) if mine_count is None else mine_count,
        text.any_of(symbols, "F"),
        **options,
    )


def read_position(path: FilePath, mine_count: int | None = None, **options: Any) -> Position:
    """Read a file that holds what `position_from_text` takes."""
    with naming(path):
        picture = decode(read_bytes(path, text.MAX_MEGABYTES))
        return position_from_text(picture, mine_count, **options)


def write_position(position: Position, path: FilePath) -> None:
    """Write a ``.mine`` file."""
    text.need_plain_grid(position.grid, "a .mine file", instead="game.save")
    symbols = (position.numbers + ord("0")).astype(np.uint8)
    symbols[position.covered] = ord("H")
    symbols[position.covered & position.flags] = ord("F")
    header = f"{position.grid.cols}x{position.grid.rows}x{position.mine_count}\n"
    write_atomically(path, header.encode() + text.write_symbols(symbols))
