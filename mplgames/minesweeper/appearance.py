"""How Minesweeper looks: its glyphs, a look for each code of a cell, the odds, and stills."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ..core.grid import Cell
from ..toolkit import Annotation, Cut, Look, Theme, ink_on, mix, text
from ..toolkit.draw.annotation import Annotated
from ..toolkit.draw.cells import CellLayer, Cells, View
from ..toolkit.draw.shapes import Drawing, arc, circle, lines, polygon, rectangle, transformed
from ..toolkit.draw.text import measure
from ..toolkit.draw.tiles import Outline
from ..toolkit.stills import LARGEST_IN_NOTEBOOK, Still, as_png
from ..toolkit.widgets.icons import icon
from ..toolkit.widgets.margins import EdgeLabels
from .position import COVERED, EXPLODED, FLAG, MINE, QUESTION, WRONG_FLAG, Codes, Position

if TYPE_CHECKING:
    from .solver import ProofStep

CUT = Cut(gap=0.045, rounding=0.11)
#: More codes, for what a proof says of a covered cell.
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
_SUPPOSED, _NO_RISK = "#e0bcff", "#8fe3c2"
_SKIN, _RIM, _INK = "#ffd23f", "#c98f00", "#33280a"
_RISK = colormaps["YlOrRd"]  # its lightness alone orders the odds, for the colour-blind


def flag(cloth: str, pole: str) -> Drawing:
    """Return a flag on its stand."""
    return (
        rectangle((-0.15, -0.31, -0.075, 0.26), pole),
        rectangle((-0.27, 0.22, 0.07, 0.31), pole, 0.03),
        polygon([(-0.15, -0.34), (0.33, -0.14), (-0.15, 0.07)], cloth),
    )


def mine(color: str, shine: str) -> Drawing:
    """Return a spiked ball."""
    spikes = [(tip, -tip) for tip in arc(0, 0, 0.31, 0, 180)[:-1:4]]
    return (
        lines([np.array(spike) for spike in spikes], color, 0.07),
        circle(0, 0, 0.23, color),
        circle(-0.075, -0.075, 0.06, shine),
    )


def cross(color: str, size: float = 0.3, x: float = 0, y: float = 0, pen: float = 0.1) -> Drawing:
    """Return an X."""
    strokes = [[(x - size, y - way * size), (x + size, y + way * size)] for way in (1, -1)]
    return (lines(strokes, color, pen),)


@lru_cache
def face(mood: str) -> Drawing:
    """Return the face while "playing", "pressing" a cell, or having "won" or "lost"."""
    head = circle(0, 0, 0.48, _RIM), circle(0, 0, 0.445, _SKIN)
    eyes = tuple(circle(x, -0.11, 0.06, _INK) for x in (-0.16, 0.16))
    smile = lines([arc(0, 0.02, 0.25, 30, 150)], _INK, 0.06)
    match mood:
        case "pressing":
            return (*head, *eyes, circle(0, 0.19, 0.09, _INK, 0.055))
        case "won":
            lenses = (rectangle((x, -0.2, x + 0.29, 0.03), _INK, 0.09) for x in (-0.33, 0.04))
            return (*head, lines([[(-0.4, -0.17), (0.4, -0.17)]], _INK, 0.055), *lenses, smile)
        case "lost":
            left, right = (cross(_INK, 0.07, x, -0.11, 0.055) for x in (-0.17, 0.17))
            return (*head, *left, *right, lines([arc(0, 0.38, 0.24, 220, 320)], _INK, 0.06))
    return (*head, *eyes, smile)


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
    wrong_flag = flag(theme.muted, theme.muted) + cross(theme.danger)
    return {
        COVERED: Look(theme.covered, raised=True),
        FLAG: Look(theme.covered, flag(theme.flag, theme.mine), raised=True),
        QUESTION: Look(theme.covered, (text("?", ink_on(theme.covered), 0.68),), raised=True),
        MINE: Look(mix(theme.opened, theme.danger, 0.14), mine(theme.mine, theme.opened)),
        EXPLODED: Look(theme.danger, mine(ink_on(theme.danger), theme.danger)),
        WRONG_FLAG: Look(theme.opened, wrong_flag),
        SAFE: Look(safe, icon("tick", ink), raised=True),
        PROVED_MINE: Look(mined, mine(ink, mined), raised=True),
        SAFE_UNDER_FLAG: Look(safe, wrong_flag, raised=True),
        SUPPOSED_SAFE: Look(_SUPPOSED, icon("tick", faint), raised=True),
        SUPPOSED_MINE: Look(_SUPPOSED, mine(faint, _SUPPOSED), raised=True),
    }.get(code, Look(theme.opened))


class Odds(Annotation):
    """Each cell's chance of a mine. The many cells that touch no number share one figure."""

    name = "the odds"
    is_slow = True

    def __init__(self) -> None:
        super().__init__(self.evaluate)

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the odds where there is something to say, and the words for the other cells."""
        from .solver import TooTangledError, certain, probabilities

        shown = position.covered & ~position.flags
        try:
            odds = probabilities(position)
        except TooTangledError:
            safe, mines = certain(position)
            odds = np.select([safe, mines], [0.0, 1.0], np.nan)
            return np.where(shown, odds, np.nan), "Too tangled for odds: only what is certain"
        interior = shown & (position.grid.count(~position.covered) == 0) & (odds > 0) & (odds < 1)
        caption = "Chance of a mine"
        if interior.any():
            caption += f": {_percent(odds[interior][0])}% on each plain cell"
        return np.where(shown & ~interior, odds, np.nan), caption

    def show(self, values: np.ndarray, caption: str) -> Annotated:
        """Give each cell a code of its percentage plus 1, with the same legend for any position."""
        shown, codes = ~np.isnan(values), np.zeros(values.shape, np.intp)
        codes[shown] = [_percent(chance) + 1 for chance in values[shown].tolist()]
        return Annotated(CellLayer(codes, _odds_look), _LEGEND if shown.any() else (), caption)


def _percent(chance: float) -> int:
    """Round a chance, keeping 0 and 100 for what is certain."""
    return min(max(round(chance * 100), 1), 99) if 0 < chance < 1 else round(chance * 100)


def _risk_color(percent: int) -> str:
    return to_hex(_RISK(0.05 + 0.95 * percent / 100)) if percent else _NO_RISK


_LEGEND = ((_NO_RISK, "safe"), *((_risk_color(each), f"{each}%") for each in (10, 25, 50, 75, 90)))


@lru_cache(maxsize=1024)
def _odds_look(code: int, below: Look) -> Look:
    """Colour a cell by its odds. A proven mine is settled, so it is only marked faintly."""
    percent = code - 1
    if below.glyph:  # a question mark
        return below
    if percent == 100:
        ink = mix(below.color, ink_on(below.color), 0.42)
        return below._replace(glyph=transformed(mine(ink, ink), 0.75))
    # The per cent sign is smaller, which leaves the digits more room.
    color, width, sign_width = _risk_color(percent), measure(str(percent)), 0.62 * measure("%")
    size = min(0.45, 0.88 / (width + sign_width))
    join = size * (width - sign_width) / 2
    digits = text(str(percent), ink_on(color), size, join, align=1, bold=False)
    sign = text("%", ink_on(color), 0.62 * size, join, 0.13 * size, align=0, bold=False)
    return Look(color, (digits, sign), raised=True)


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
    codes = position.codes()[view]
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
