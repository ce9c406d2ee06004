"""How Minesweeper's cells look: a code for each cell, and a look for each code."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..toolkit import Cut, Look, Theme, ink_on, mix, text
from ..toolkit.draw.cells import Cells, View
from ..toolkit.figure.static import StaticBoard
from ..toolkit.stills import LARGEST_IN_NOTEBOOK, as_png, still_of_cells
from ..toolkit.widgets.margins import EdgeLabels
from . import glyphs
from .board import Board
from .odds_layer import Odds
from .position import Position

Codes = NDArray[np.int8]

CUT = Cut(gap=0.045, rounding=0.11)
# An open cell's code is its number.
COVERED, FLAG, QUESTION, MINE, EXPLODED, WRONG_FLAG = range(-1, -7, -1)
NAMES = {
    COVERED: "Covered",
    FLAG: "Flag",
    QUESTION: "Question mark",
    MINE: "Mine",
    EXPLODED: "Exploded mine",
    WRONG_FLAG: "Wrong flag",
}


def board_codes(board: Board, view: View) -> Codes:
    """Return the codes of the cells in view."""
    clicked, flags = board.clicked[view], board.flags[view]
    codes = np.where(clicked, board.counts[view], np.int8(COVERED))
    codes[flags] = FLAG
    if board.settings["question_marks"]:
        codes[board.questions[view]] = QUESTION
    if board.status == "lost":
        mines = board.mines[view]
        codes[mines & ~flags] = MINE
        codes[mines & clicked] = EXPLODED
        codes[flags & ~mines] = WRONG_FLAG
    return codes


def position_codes(position: Position) -> Codes:
    """Return the codes of what a player sees."""
    return np.where(position.flags, np.int8(FLAG), position.numbers)


def look(code: int, theme: Theme) -> Look:
    """Return the look of a code."""
    if code > 0:
        return Look(theme.opened, (text(str(code), theme.digits[(code - 1) % 8], 0.68, fit=0.85),))
    return {
        COVERED: Look(theme.covered, raised=True),
        FLAG: Look(theme.covered, glyphs.flag(theme.flag, theme.mine), raised=True),
        QUESTION: Look(theme.covered, (text("?", ink_on(theme.covered), 0.68),), raised=True),
        MINE: Look(mix(theme.opened, theme.danger, 0.14), glyphs.mine(theme.mine, theme.opened)),
        EXPLODED: Look(theme.danger, glyphs.mine(ink_on(theme.danger), theme.danger)),
        WRONG_FLAG: Look(
            theme.opened, glyphs.flag(theme.muted, theme.muted) + glyphs.cross(theme.danger)
        ),
    }.get(code, Look(theme.opened))


def still_of_position(
    position: Position,
    *,
    theme: str | Theme = "light",
    labels: bool = False,
    odds: bool = False,
    **options: Any,
) -> StaticBoard:
    """Return a still of a position. `Position.plot` lists the options."""
    if odds:
        if options.get("annotate") is not None:
            raise ValueError("give either odds or annotate, not both")
        options["annotate"] = Odds()
    theme, (rows, cols) = Theme.named(theme), position.shape
    cells = Cells(np.s_[0:rows, 0:cols], position_codes(position), partial(look, theme=theme), {})
    edges = EdgeLabels.of({}, position.shape, labels)
    return still_of_cells(
        cells, position, theme, CUT, position.grid.kind == "hex", edges, **options
    )


def notebook_picture(position: Position) -> bytes | None:
    """Return a position as a PNG, unless it is too large."""
    fits = max(position.shape) <= LARGEST_IN_NOTEBOOK
    return as_png(still_of_position(position)) if fits else None
