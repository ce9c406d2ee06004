"""How Minesweeper's cells look: a code for each cell, and a look for each code."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..core.grid import Cell
from ..toolkit import Cut, Look, Theme, ink_on, mix, text
from ..toolkit.draw.cells import Cells, View
from ..toolkit.draw.shapes import transformed
from ..toolkit.draw.tiles import Outline
from ..toolkit.stills import LARGEST_IN_NOTEBOOK, Still, as_png
from ..toolkit.widgets.icons import icon
from ..toolkit.widgets.margins import EdgeLabels
from . import glyphs
from .board import Board
from .odds_layer import Odds
from .position import Position

if TYPE_CHECKING:
    from .solver import ProofStep

Codes = NDArray[np.signedinteger[Any]]

CUT = Cut(gap=0.045, rounding=0.11)
# An open cell's code is its number. The last five are what a proof says of a covered cell.
COVERED, FLAG, QUESTION, MINE, EXPLODED, WRONG_FLAG = range(-1, -7, -1)
SAFE, PROVED_MINE, SAFE_UNDER_FLAG, SUPPOSED_SAFE, SUPPOSED_MINE = range(-7, -12, -1)
#: A cell with a letter adds ``LETTER * ord(letter)`` to its code. A group's letter is lower case.
LETTER = -16
NAMES = {
    COVERED: "Covered",
    FLAG: "Flag",
    QUESTION: "Question mark",
    MINE: "Mine",
    EXPLODED: "Exploded mine",
    WRONG_FLAG: "Wrong flag",
    SAFE: "Proved safe",
    PROVED_MINE: "Proved a mine",
    SAFE_UNDER_FLAG: "Flagged, but proved safe",
    SUPPOSED_SAFE: "Supposed safe",
    SUPPOSED_MINE: "Supposed a mine",
}
#: A strip of pictures shows the whole of a board up to this size, and else only the proof's part.
_UNCROPPED = 9
#: These tell apart groups of cells that lie side by side.
_GROUP_TINTS = "#ffe48a", "#9fdcf5", "#ffc896", "#c9ced6"
_SUPPOSED = "#e0bcff"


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


def with_step(codes: Codes, view: View, step: "ProofStep") -> Codes:
    """Return the codes of the cells in view, with the marks and letters of a step of a proof."""
    codes, sizes = codes.astype(np.int32), Counter(step.labels.values())
    for cell in {*step.known, *step.supposed, *step.labels}:
        row, col = cell[0] - view[0].start, cell[1] - view[1].start
        if not (0 <= row < len(codes) and 0 <= col < codes.shape[1]):
            continue
        if cell in step.supposed:
            codes[row, col] = SUPPOSED_MINE if step.supposed[cell] else SUPPOSED_SAFE
        elif cell in step.known:
            safe = SAFE_UNDER_FLAG if codes[row, col] == FLAG else SAFE
            codes[row, col] = PROVED_MINE if step.known[cell] else safe
        if letter := step.labels.get(cell):
            codes[row, col] += LETTER * ord(letter.lower() if sizes[letter] > 1 else letter)
    return codes


def step_outlines(step: "ProofStep", theme: Theme) -> dict[Cell, str | Outline]:
    """Return the outlines of a step of a proof. A cell that is only supposed has a dashed one."""
    colors = {cell: getattr(theme, tone) for cell, tone in step.outlines.items()}
    return colors | {cell: Outline(colors[cell], True) for cell in colors if cell in step.supposed}


def name(code: int) -> str:
    """Return what a screen reader calls a code."""
    if code < LETTER:
        letter, code = divmod(code, LETTER)
        return f"{NAMES[code]}, marked {chr(letter).upper()}"
    return NAMES.get(code, str(code))


def look(code: int, theme: Theme) -> Look:
    """Return the look of a code."""
    if code > 0:
        return Look(theme.opened, (text(str(code), theme.digits[(code - 1) % 8], 0.68, fit=0.85),))
    if code < LETTER:
        number, code = divmod(code, LETTER)
        below, letter = look(code, theme), chr(number).upper()
        if not below.glyph:
            tint = _GROUP_TINTS[number % 4] if chr(number).islower() else below.color
            return Look(tint, (text(letter, ink_on(tint), 0.6),), raised=True)
        corner = text(letter, ink_on(below.color), 0.46, -0.18, -0.15)
        return below._replace(glyph=(*transformed(below.glyph, 0.62, 0.16, 0.16), corner))
    safe, mined = (mix(color, "white", 0.72) for color in (theme.good, theme.danger))
    ink = ink_on(_SUPPOSED)
    faint = mix(_SUPPOSED, ink, 0.45)
    wrong_flag = glyphs.flag(theme.muted, theme.muted) + glyphs.cross(theme.danger)
    return {
        COVERED: Look(theme.covered, raised=True),
        FLAG: Look(theme.covered, glyphs.flag(theme.flag, theme.mine), raised=True),
        QUESTION: Look(theme.covered, (text("?", ink_on(theme.covered), 0.68),), raised=True),
        MINE: Look(mix(theme.opened, theme.danger, 0.14), glyphs.mine(theme.mine, theme.opened)),
        EXPLODED: Look(theme.danger, glyphs.mine(ink_on(theme.danger), theme.danger)),
        WRONG_FLAG: Look(theme.opened, wrong_flag),
        SAFE: Look(safe, icon("tick", ink), raised=True),
        PROVED_MINE: Look(mined, glyphs.mine(ink, mined), raised=True),
        SAFE_UNDER_FLAG: Look(safe, wrong_flag, raised=True),
        SUPPOSED_SAFE: Look(_SUPPOSED, icon("tick", faint), raised=True),
        SUPPOSED_MINE: Look(_SUPPOSED, glyphs.mine(faint, _SUPPOSED), raised=True),
    }.get(code, Look(theme.opened))


def still_of_position(
    position: Position,
    view: View | None = None,
    *,
    theme: str | Theme = "light",
    labels: bool = False,
    odds: bool = False,
    step: "ProofStep | None" = None,
    **options: Any,
) -> Still:
    """Return a still of a position, or of a `view` of it. `Position.plot` lists the options."""
    if odds:
        if options.get("annotate") is not None:
            raise ValueError("give either odds or annotate, not both")
        options["annotate"] = Odds()
    theme, view = Theme.named(theme), view or np.s_[0 : position.grid.rows, 0 : position.grid.cols]
    rows, cols = (range(side.start, side.stop) for side in view)
    codes = position_codes(position)[view]
    if step:
        codes, rings = with_step(codes, view, step), step_outlines(step, theme)
        moved = {(row - rows[0], col - cols[0]): ring for (row, col), ring in rings.items()}
        options = {"highlight": moved, "caption": step.words} | options
    cells = Cells(np.s_[0 : len(rows), 0 : len(cols)], codes, partial(look, theme=theme), {})
    edges = EdgeLabels.of({"left": rows, "top": cols} if labels else {}, codes.shape, False)
    is_hex = position.grid.kind == "hex"
    return Still(cells, position, theme, CUT, is_hex, edges, **options)


def notebook_picture(position: Position, steps: "Sequence[ProofStep]") -> bytes | None:
    """Return a position as a PNG, or a picture for each of some steps, unless it is too large."""
    low, high = np.zeros(2, int), np.array(position.shape)
    cells = [cell for step in steps for cell in step.outlines]
    if is_cropped := bool(cells) and max(position.shape) > _UNCROPPED:
        low, high = np.maximum(np.min(cells, 0) - 2, 0), np.minimum(np.max(cells, 0) + 3, high)
        low[0] -= low[0] % 2  # hexagons are offset by the parity of their row
    if max(high - low) > LARGEST_IN_NOTEBOOK:
        return None
    still = partial(still_of_position, position, np.s_[low[0] : high[0], low[1] : high[1]])
    numbered = ((f"{n}. " * (len(steps) > 1) + step.words, step) for n, step in enumerate(steps, 1))
    stills = [still(step=step, caption=words, labels=is_cropped) for words, step in numbered]
    return as_png(*stills or [still()])
