"""A board as a picture of ``*`` and ``.``, which may show a game under way."""

from typing import Any, TypeVar

import numpy as np

from ...core.grid import Mask
from ..board import Board
from ..mine_placement import to_hex
from .text import any_of, content_lines, read_symbols, write_symbols

B = TypeVar("B", bound=Board)
DIGITS = "012345678"


def board_from_text(cls: type[B], picture: str, **options: Any) -> B:
    """Return the board that a picture shows. `Board.from_text` lists the symbols."""
    if not isinstance(picture, str):
        raise ValueError(f"a picture is a string, not {type(picture).__name__}")
    symbols = read_symbols(content_lines(picture), "*.FX!" + DIGITS)
    board = cls.from_mines(any_of(symbols, "*F!"), **options)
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


def to_picture(mines: Mask) -> bytes:
    """Return a plain grid of ``*`` and ``.``."""
    return write_symbols(np.where(mines, np.uint8(ord("*")), np.uint8(ord("."))))
