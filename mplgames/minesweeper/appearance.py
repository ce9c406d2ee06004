"""How Minesweeper looks: its glyphs, the look of each cell code, the odds, and static pictures."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ..core.grid import Cell
from ..toolkit import Annotation, Cut, Look, Theme, ink_on, mix, text
from ..toolkit.draw.annotation import AnnotationLayer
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
#: Extra cell codes, for what a proof says about a covered cell.
SAFE = -7
PROVED_MINE = -8
SAFE_UNDER_FLAG = -9
SUPPOSED_SAFE = -10
SUPPOSED_MINE = -11
#: A cell that a proof labels with a letter has ``LETTER * ord(letter)`` added to its code. The
#: letter is encoded in lower case if it labels a group of several cells.
LETTER = -16
#: What a screen reader says for each code that is not a number.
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
#: Pictures of a proof show the whole board up to this many cells a side. A larger one is cropped.
_LARGEST_UNCROPPED = 9
#: How many cells a cropped picture shows around the cells of the proof.
_CROP_MARGIN = 2
#: Colours that distinguish neighbouring groups of cells in a proof.
_GROUP_TINTS = "#ffe48a", "#9fdcf5", "#ffc896", "#c9ced6"
_SUPPOSED_COLOR = "#e0bcff"
_NO_RISK_COLOR = "#8fe3c2"
# The colours of the face.
_SKIN = "#ffd23f"
_RIM = "#c98f00"
_INK = "#33280a"
#: This colormap darkens steadily, so colour-blind players can still compare the odds.
_RISK_COLORMAP = colormaps["YlOrRd"]
#: The per cent sign's size relative to the digits. A smaller sign leaves the digits more room.
_PERCENT_SIGN_SCALE = 0.62


def flag(cloth: str, pole: str) -> Drawing:
    """Return the drawing of a flag on a stand, given the colours of its cloth and its pole."""
    return (
        rectangle((-0.15, -0.31, -0.075, 0.26), pole),
        rectangle((-0.27, 0.22, 0.07, 0.31), pole, 0.03),
        polygon([(-0.15, -0.34), (0.33, -0.14), (-0.15, 0.07)], cloth),
    )


def mine(color: str, shine: str) -> Drawing:
    """Return the drawing of a mine: a spiked ball with a highlight of the colour `shine`."""
    spikes = [(tip, -tip) for tip in arc(0, 0, 0.31, 0, 180)[:-1:4]]
    return (
        lines([np.array(spike) for spike in spikes], color, 0.07),
        circle(0, 0, 0.23, color),
        circle(-0.075, -0.075, 0.06, shine),
    )


def cross(color: str, size: float = 0.3, x: float = 0, y: float = 0, pen: float = 0.1) -> Drawing:
    """Return the drawing of an X that extends `size` each way from (x, y), in lines `pen` wide."""
    strokes = [
        [(x - size, y - size), (x + size, y + size)],
        [(x - size, y + size), (x + size, y - size)],
    ]
    return (lines(strokes, color, pen),)


@lru_cache
def face(mood: str) -> Drawing:
    """Return the drawing of the smiley face for "playing", "pressing" a cell, "won" or "lost"."""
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


def codes_with_step(codes: Codes, view: View, step: "ProofStep") -> Codes:
    """Return a copy of the codes of the cells in `view`, with a proof step's marks and letters."""
    codes = codes.astype(np.int32)
    group_sizes = Counter(step.labels.values())
    for cell in {*step.known, *step.supposed, *step.labels}:
        row, col = cell[0] - view[0].start, cell[1] - view[1].start
        if not (0 <= row < len(codes) and 0 <= col < codes.shape[1]):
            continue
        if cell in step.supposed:
            codes[row, col] = SUPPOSED_MINE if step.supposed[cell] else SUPPOSED_SAFE
        elif cell in step.known:
            safe_code = SAFE_UNDER_FLAG if codes[row, col] == FLAG else SAFE
            codes[row, col] = PROVED_MINE if step.known[cell] else safe_code
        letter = step.labels.get(cell)
        if letter:
            is_group = group_sizes[letter] > 1
            codes[row, col] += LETTER * ord(letter.lower() if is_group else letter)
    return codes


def step_outlines(step: "ProofStep", theme: Theme) -> dict[Cell, str | Outline]:
    """Return the outline of each cell that a proof step mentions. A supposed cell's is dashed."""
    outlines: dict[Cell, str | Outline] = {}
    for cell, tone in step.outlines.items():
        color = getattr(theme, tone)
        outlines[cell] = Outline(color, dashed=True) if cell in step.supposed else color
    return outlines


def look(code: int, theme: Theme) -> Look:
    """Return the colour and glyph of a cell with this code."""
    if code > 0:
        digit_color = theme.digits[(code - 1) % 8]
        return Look(theme.opened, (text(str(code), digit_color, 0.68, fit=0.85),))
    if code < LETTER:
        return _lettered_look(code, theme)
    safe_color = mix(theme.good, "white", 0.72)
    mine_color = mix(theme.danger, "white", 0.72)
    ink = ink_on(_SUPPOSED_COLOR)
    faint_ink = mix(_SUPPOSED_COLOR, ink, 0.45)
    wrong_flag = flag(theme.muted, theme.muted) + cross(theme.danger)
    looks = {
        COVERED: Look(theme.covered, raised=True),
        FLAG: Look(theme.covered, flag(theme.flag, theme.mine), raised=True),
        QUESTION: Look(theme.covered, (text("?", ink_on(theme.covered), 0.68),), raised=True),
        MINE: Look(mix(theme.opened, theme.danger, 0.14), mine(theme.mine, theme.opened)),
        EXPLODED: Look(theme.danger, mine(ink_on(theme.danger), theme.danger)),
        WRONG_FLAG: Look(theme.opened, wrong_flag),
        SAFE: Look(safe_color, icon("tick", ink), raised=True),
        PROVED_MINE: Look(mine_color, mine(ink, mine_color), raised=True),
        SAFE_UNDER_FLAG: Look(safe_color, wrong_flag, raised=True),
        SUPPOSED_SAFE: Look(_SUPPOSED_COLOR, icon("tick", faint_ink), raised=True),
        SUPPOSED_MINE: Look(_SUPPOSED_COLOR, mine(faint_ink, _SUPPOSED_COLOR), raised=True),
    }
    return looks.get(code, Look(theme.opened))


def _lettered_look(code: int, theme: Theme) -> Look:
    """Return the look of a cell that a proof labels. The letter shares the cell with any glyph."""
    code_point, plain_code = divmod(code, LETTER)
    plain = look(plain_code, theme)
    letter = chr(code_point).upper()
    if not plain.glyph:
        is_group = chr(code_point).islower()
        tint = _GROUP_TINTS[code_point % len(_GROUP_TINTS)] if is_group else plain.color
        return Look(tint, (text(letter, ink_on(tint), 0.6),), raised=True)
    small_glyph = transformed(plain.glyph, 0.62, 0.16, 0.16)
    corner_letter = text(letter, ink_on(plain.color), 0.46, -0.18, -0.15)
    return plain._replace(glyph=(*small_glyph, corner_letter))


class Odds(Annotation):
    """An annotation that shows each covered cell's probability of a mine.

    The many cells that touch no number all have the same probability, which the caption gives.
    """

    name = "the odds"
    is_slow = True

    def __init__(self) -> None:
        super().__init__(self.evaluate)

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the probabilities, with NaN for the cells to leave plain, and the caption."""
        from .solver import TooTangledError, certain, probabilities

        shown = position.covered & ~position.flags
        try:
            odds = probabilities(position)
        except TooTangledError:
            safe, mines = certain(position)
            odds = np.select([safe, mines], [0.0, 1.0], np.nan)
            return np.where(shown, odds, np.nan), "Too tangled for odds: only what is certain"
        touches_no_number = position.grid.count(~position.covered) == 0
        interior = shown & touches_no_number & (odds > 0) & (odds < 1)
        caption = "Chance of a mine"
        if interior.any():
            caption += f": {_percent(odds[interior][0])}% on each plain cell"
        return np.where(shown & ~interior, odds, np.nan), caption

    def show(self, values: np.ndarray, caption: str) -> AnnotationLayer:
        """Turn probabilities into a layer to draw, with a legend that is the same for any position.

        A cell's code in the layer is its percentage plus 1, or 0 if the cell is left plain.
        """
        shown = ~np.isnan(values)
        codes = np.zeros(values.shape, np.intp)
        codes[shown] = [_percent(probability) + 1 for probability in values[shown].tolist()]
        return AnnotationLayer(
            CellLayer(codes, _odds_look), _LEGEND if shown.any() else (), caption
        )


def _percent(probability: float) -> int:
    """Round a probability to a whole percentage. Only a certainty gives 0 or 100."""
    percent = round(probability * 100)
    if 0 < probability < 1:
        return min(max(percent, 1), 99)
    return percent


def _risk_color(percent: int) -> str:
    """Return the colour of a cell that has this percentage chance of a mine."""
    if percent == 0:
        return _NO_RISK_COLOR
    return to_hex(_RISK_COLORMAP(0.05 + 0.95 * percent / 100))


_LEGEND = (
    (_NO_RISK_COLOR, "safe"),
    *((_risk_color(percent), f"{percent}%") for percent in (10, 25, 50, 75, 90)),
)


@lru_cache(maxsize=1024)
def _odds_look(code: int, below: Look) -> Look:
    """Return the look of a cell with its odds, given its look `below`, without them.

    A certain mine needs no more attention, so it gets only a faint mine and no colour.
    """
    percent = code - 1
    if below.glyph:  # the player's question mark stays
        return below
    if percent == 100:
        ink = mix(below.color, ink_on(below.color), 0.42)
        return below._replace(glyph=transformed(mine(ink, ink), 0.75))
    color = _risk_color(percent)
    ink = ink_on(color)
    digits_width = measure(str(percent))
    sign_width = _PERCENT_SIGN_SCALE * measure("%")
    size = min(0.45, 0.88 / (digits_width + sign_width))
    x = size * (digits_width - sign_width) / 2  # where the digits end and the sign begins
    digits = text(str(percent), ink, size, x, align=1, bold=False)
    sign = text("%", ink, _PERCENT_SIGN_SCALE * size, x, 0.13 * size, align=0, bold=False)
    return Look(color, (digits, sign), raised=True)


def position_picture(
    position: Position,
    view: View | None = None,
    *,
    theme: str | Theme = "light",
    labels: bool = False,
    odds: bool = False,
    step: "ProofStep | None" = None,
    **options: Any,
) -> Still:
    """Return a static picture of a position, or of only the cells in `view`.

    `Position.plot` documents the options.
    """
    if odds:
        if options.get("annotate") is not None:
            raise ValueError("give either odds or annotate, not both")
        options["annotate"] = Odds()
    theme = Theme.named(theme)
    if view is None:
        view = np.s_[0 : position.grid.rows, 0 : position.grid.cols]
    rows, cols = (range(side.start, side.stop) for side in view)
    codes = position.codes()[view]
    if step:
        codes = codes_with_step(codes, view, step)
        outlines_in_view = {
            (row - rows[0], col - cols[0]): outline
            for (row, col), outline in step_outlines(step, theme).items()
        }
        options.setdefault("highlight", outlines_in_view)
        options.setdefault("caption", step.words)
    cells = Cells(np.s_[0 : len(rows), 0 : len(cols)], codes, partial(look, theme=theme), {})
    edges = EdgeLabels.of({"left": rows, "top": cols} if labels else {}, codes.shape, False)
    is_hex = position.grid.kind == "hex"
    return Still(cells, position, theme, CUT, is_hex, edges, **options)


def notebook_picture(position: Position, steps: "Sequence[ProofStep]") -> bytes | None:
    """Return a PNG of a position, with one picture for each proof step if `steps` has any.

    Returns None if the picture would have too many cells for a notebook.
    """
    start = np.zeros(2, int)  # the first row and column to show
    stop = np.array(position.shape)
    cells = [cell for step in steps for cell in step.outlines]
    is_cropped = bool(cells) and max(position.shape) > _LARGEST_UNCROPPED
    if is_cropped:
        start = np.maximum(np.min(cells, axis=0) - _CROP_MARGIN, 0)
        stop = np.minimum(np.max(cells, axis=0) + _CROP_MARGIN + 1, stop)
        start[0] -= start[0] % 2  # start on an even row, since odd rows of hexagons are offset
    if max(stop - start) > LARGEST_IN_NOTEBOOK:
        return None
    view = np.s_[start[0] : stop[0], start[1] : stop[1]]
    if not steps:
        return as_png(position_picture(position, view))
    stills = []
    for number, step in enumerate(steps, 1):
        caption = f"{number}. {step.words}" if len(steps) > 1 else step.words
        still = position_picture(position, view, step=step, caption=caption, labels=is_cropped)
        stills.append(still)
    return as_png(*stills)
