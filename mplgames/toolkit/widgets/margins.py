"""Decoration around and between a board's cells: the tray, edge labels and heavy borders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from ...core.validation import one_of
from ..draw.geometry import CellGeometry
from ..draw.shapes import Box, Picture, bevelled, place, rectangle
from ..draw.text import LINE_HEIGHT, measure, text_with_placeholders
from ..draw.theme import Theme, mix
from ..draw.tiles import TileGeometry

Labels = tuple[str, ...] | range

SIDES = ("left", "top", "right", "bottom")
#: The room for row or column numbers, in pixels at 100 dpi.
NUMBERS_MARGIN = 22
#: The font sizes of row and column numbers, and of the labels that a game supplies.
NUMBER_FONT, LABEL_FONT = 11, 13


class EdgeLabels(NamedTuple):
    """The labels along each side of a board, one for each row or column.

    Above and below the board, the words of a label are stacked. A `range` stands for plain row or
    column numbers, of which some are skipped when cells are small.
    """

    left: Labels = ()
    top: Labels = ()
    right: Labels = ()
    bottom: Labels = ()

    @classmethod
    def of(
        cls, own: Mapping[str, Sequence[object]], shape: tuple[int, int], numbers: bool
    ) -> "EdgeLabels":
        """Return the game's `own` labels, keyed by side, with row and column numbers if wanted.

        The numbers go on the left and the top, unless the game has labels there.
        """
        rows, cols = shape
        given = {one_of("edge", side, SIDES): tuple(map(str, own[side])) for side in own}
        for side, count in zip(SIDES, (rows, cols, rows, cols), strict=True):
            if side in given and len(given[side]) != count:
                raise ValueError(f"the {side} edge needs {count} labels, not {len(given[side])}")
        defaults = cls(left=range(rows), top=range(cols)) if numbers else cls()
        return defaults._replace(**given)


@lru_cache(maxsize=16)
def margins_for(labels: EdgeLabels) -> Box:
    """Return the room that labels need on each side, in pixels at 100 dpi."""

    def margin_for(side: str, texts: Labels) -> int:
        """Return the room that one side's labels need."""
        if not texts:
            return 0
        if isinstance(texts, range):
            return NUMBERS_MARGIN
        if side in ("left", "right"):
            widest = max(measure(_double_spaced(label), bold=True) for label in texts)
            return ceil(widest * LABEL_FONT) + 8
        most_lines = max(len(label.split()) for label in texts)
        return ceil(most_lines * LINE_HEIGHT * LABEL_FONT) + 6

    return Box(*map(margin_for, SIDES, labels))


@lru_cache(maxsize=16)
def tray_and_labels(
    theme: Theme, geometry: CellGeometry, tiling: TileGeometry, unit: float, labels: EdgeLabels
) -> tuple[Picture, ...]:
    """Draw the tray behind the cells, the scroll bars of a zoomed board, and the edge labels."""
    view = geometry.view
    whole = geometry.whole
    rim = max(round(4 * unit), min(tiling.gap // 2, round(7 * unit)))
    sides = Box(0, 0, view.width, view.height).grown(rim)
    if theme.bevel:
        well = bevelled(sides, theme.background, round(4 * unit), sunken=True)
        shapes = [*well, rectangle(sides.grown(-round(4 * unit)), theme.tray)]
    else:
        radius = min(rim + tiling.width * tiling.cut.rounding, 3 * rim)
        shapes = [rectangle(sides, theme.tray, radius)]

    def scroll_bar_ends(start: int, length: int, total: int) -> tuple[float, float]:
        """Return a scroll bar's two ends, when `length` of `total` pixels show from `start`."""
        return start * length / total, (start + length) * length / total

    if view.width < whole.width:
        low, high = scroll_bar_ends(view.left - whole.left, view.width, whole.width)
        shapes.append(rectangle((low, view.height + 1, high, sides.bottom), theme.accent, rim))
    if view.height < whole.height:
        low, high = scroll_bar_ends(view.top - whole.top, view.height, whole.height)
        shapes.append(rectangle((view.width + 1, low, sides.right, high), theme.accent, rim))
    tray = place(shapes, view.left, view.top)
    return (tray, *_draw_edge_labels(theme, geometry, unit, view.grown(rim), labels))


def borders(
    theme: Theme, geometry: CellGeometry, lines: Mapping[str, Iterable[int]]
) -> tuple[Picture, ...]:
    """Draw heavy lines above each row in ``lines["rows"]`` and left of each in ``"cols"``."""
    given = {one_of("border", key, ("rows", "cols")): map(int, lines[key]) for key in lines}
    view = geometry.view
    width = max(round(geometry.size / 13), 2)
    color = mix(theme.muted, theme.text, 0.4)
    ys = (geometry.top + row * geometry.pitch - width // 2 for row in given.get("rows", ()))
    xs = (geometry.left + col * geometry.size - width // 2 for col in given.get("cols", ()))
    boxes = [Box(view.left, y, view.right, y + width) & view for y in ys]
    boxes += [Box(x, view.top, x + width, view.bottom) & view for x in xs]
    return tuple(
        place([rectangle((0, 0, box.width, box.height), color)], box.left, box.top)
        for box in boxes
        if not box.empty
    )


def _draw_edge_labels(
    theme: Theme, geometry: CellGeometry, unit: float, tray: Box, labels: EdgeLabels
) -> Iterator[Picture]:
    """Yield a picture of each row or column label that is in view, just outside the `tray`."""
    view = geometry.view
    # Where cells are small, show only every nth number, so that the numbers do not overlap.
    widest_number = measure(str(max(geometry.shape) - 1)) * NUMBER_FONT * unit * 1.15
    steps = (1, 2, 5, 10, 20, 50)
    number_step = next((step for step in steps if step * geometry.pitch >= widest_number), 100)

    for side, texts in zip(SIDES, labels, strict=True):
        is_custom = not isinstance(texts, range)
        color = theme.text if is_custom else theme.muted
        size = min(LABEL_FONT * unit, geometry.pitch * 0.8) if is_custom else NUMBER_FONT * unit
        outwards = -1 if side in ("left", "top") else 1
        for index in range(0, len(texts), 1 if is_custom else number_step):
            label = str(texts[index])
            if side in ("left", "right"):
                x = getattr(tray, side) + outwards * 5 * unit
                y = geometry.box(index, 0).top + geometry.cell_height / 2
                in_view = view.holds(view.left, y)
                align = 1 if side == "left" else 0
                shapes = [
                    text_with_placeholders(
                        _double_spaced(label), color, size, align=align, bold=is_custom
                    )
                ]
            else:
                x = geometry.box(0, index).left + geometry.size / 2
                y = getattr(tray, side) + outwards * 10 * unit
                in_view = view.holds(x, view.top)
                # Stack the words, starting with the one nearest to the board.
                shapes = []
                for line, word in enumerate(label.split()[::outwards]):
                    offset = outwards * line * size * LINE_HEIGHT
                    shapes.append(
                        text_with_placeholders(word, color, size, 0, offset, bold=is_custom)
                    )
            if in_view:
                yield place(shapes, x, y)


def _double_spaced(words: str) -> str:
    """Put two spaces between words, so that "1 2" cannot be read as 12."""
    return "  ".join(words.split())
