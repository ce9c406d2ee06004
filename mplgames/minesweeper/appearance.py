"""How Minesweeper's cells look: a code for each cell, and a look for each code."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from ..toolkit.lettering import measure, text
from ..toolkit.shapes import Drawing
from ..toolkit.theme import Theme, ink_on, mix
from ..toolkit.tiles import Cut, Look
from . import glyphs
from .board import Board
from .position import Position

Codes = NDArray[np.int16]

CUT = Cut(gap=0.045, rounding=0.11)
# An open cell's code is its number. A covered cell that shows its odds has ODDS plus a percentage.
COVERED, HOVERED, PRESSED, FLAG, QUESTION, MINE, EXPLODED, WRONG_FLAG = range(-1, -9, -1)
ODDS = 1000


def board_codes(board: Board, view: tuple[slice, slice]) -> Codes:
    """Return the codes of the cells in view."""
    clicked, flags = board.clicked[view], board.flags[view]
    codes = np.where(clicked, board.counts[view], np.int16(COVERED))
    codes[flags] = FLAG
    if board.settings["question_marks"]:
        codes[board.questions[view]] = QUESTION
    if board.status == "lost":
        mines = board.mines[view]
        codes[mines & ~flags] = MINE
        codes[mines & clicked] = EXPLODED
        codes[flags & ~mines] = WRONG_FLAG
    return codes


def odds_codes(position: Position) -> tuple[Codes, bool]:
    """Return codes that show each cell's odds, and whether all of them could be worked out."""
    from .solver import TooTangledError, certain, probabilities

    try:
        odds = probabilities(position)
    except TooTangledError:
        safe, mines = certain(position)
        return np.select([safe, mines], [ODDS, ODDS + 100], COVERED).astype(np.int16), False
    # 0 and 100 are kept for what is certain.
    percent = np.where((odds > 0) & (odds < 1), np.clip(np.round(odds * 100), 1, 99), odds * 100)
    return (ODDS + percent).astype(np.int16), True


def heat(percent: int) -> str:
    """Return the colour of some odds. Lightness alone orders them, for the colour-blind."""
    return "#8fe3c2" if percent == 0 else to_hex(colormaps["YlOrRd"](0.05 + 0.95 * percent / 100))


def look(code: int, theme: Theme) -> Look:
    """Return the look of a code."""
    flag = glyphs.flag(theme.flag, theme.mine)
    if code >= ODDS:
        color = heat(code - ODDS)
        return Look(color, _percentage(code - ODDS, ink_on(color)), raised=True)
    if code > 0:
        return Look(theme.opened, (text(str(code), theme.digits[(code - 1) % 8], 0.68, fit=0.85),))
    return {
        COVERED: Look(theme.covered, raised=True),
        HOVERED: Look(mix(theme.covered, "white", 0.25), raised=True),
        PRESSED: Look(mix(theme.covered, theme.opened, 0.7)),
        FLAG: Look(theme.covered, flag, raised=True),
        QUESTION: Look(theme.covered, (text("?", ink_on(theme.covered), 0.68),), raised=True),
        MINE: Look(mix(theme.opened, theme.danger, 0.14), glyphs.mine(theme.mine, theme.opened)),
        EXPLODED: Look(theme.danger, glyphs.mine(ink_on(theme.danger), theme.danger)),
        WRONG_FLAG: Look(
            theme.opened, glyphs.flag(theme.muted, theme.muted) + glyphs.cross(theme.danger)
        ),
    }.get(code, Look(theme.opened))


def _percentage(percent: int, color: str) -> Drawing:
    """Return a number with a smaller per cent sign, which leaves the digits more room."""
    digits, sign = measure(str(percent)), 0.62 * measure("%")
    size = min(0.45, 0.88 / (digits + sign))
    join = size * (digits - sign) / 2
    return (
        text(str(percent), color, size, join, align=1, bold=False),
        text("%", color, 0.62 * size, join, 0.13 * size, align=0, bold=False),
    )
