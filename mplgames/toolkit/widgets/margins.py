"""What lies along a board's edges and between its cells: the tray, labels and heavy borders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from ...core.validation import one_of
from ..draw.geometry import CellGeometry
from ..draw.shapes import Box, Picture, bevelled, place, rectangle
from ..draw.text import LINE_HEIGHT, any_text, measure
from ..draw.theme import Theme, mix
from ..draw.tiles import TileGeometry

Labels = tuple[str, ...] | range

SIDES = ("left", "top", "right", "bottom")
#: The room for row or column numbers, and the font sizes of those and of a game's own labels.
NUMBERS_MARGIN, NUMBER_FONT, LABEL_FONT = 22, 11, 13


class EdgeLabels(NamedTuple):
    """A text for each row or column, on any side. Above and below the board, words are stacked.

    A `range` only numbers the cells, and may skip some where they are small.
    """

    left: Labels = ()
    top: Labels = ()
    right: Labels = ()
    bottom: Labels = ()

    @classmethod
    def of(
        cls, own: Mapping[str, Sequence[object]], shape: tuple[int, int], numbers: bool
    ) -> "EdgeLabels":
        """Combine a game's own labels with row and column numbers, if those are wanted."""
        given = {one_of("edge", side, SIDES): tuple(map(str, own[side])) for side in own}
        for side, count in zip(SIDES, shape * 2, strict=True):
            if side in given and len(given[side]) != count:
                raise ValueError(f"the {side} edge needs {count} labels, not {len(given[side])}")
        return (cls(*map(range, shape)) if numbers else cls())._replace(**given)


@lru_cache(maxsize=16)
def margins_for(labels: EdgeLabels) -> Box:
    """Return the room that labels need on each side, in pixels at 100 dpi."""

    def room(side: str, texts: Labels) -> int:
        if isinstance(texts, range) or not texts:
            return NUMBERS_MARGIN if texts else 0
        if side in ("left", "right"):
            return ceil(max(measure(_spaced(words), True) for words in texts) * LABEL_FONT) + 8
        return ceil(max(len(words.split()) for words in texts) * LINE_HEIGHT * LABEL_FONT) + 6

    return Box(*map(room, SIDES, labels))


@lru_cache(maxsize=16)
def tray_and_labels(
    theme: Theme, geometry: CellGeometry, tiling: TileGeometry, unit: float, labels: EdgeLabels
) -> tuple[Picture, ...]:
    """Return what lies under and around the cells: their tray, scroll marks and edge labels."""
    view, whole = geometry.view, geometry.whole
    rim = max(round(4 * unit), min(tiling.gap // 2, round(7 * unit)))
    sides = Box(0, 0, view.width, view.height).grown(rim)
    if theme.bevel:
        well = bevelled(sides, theme.background, round(4 * unit), sunken=True)
        shapes = [*well, rectangle(sides.grown(-round(4 * unit)), theme.tray)]
    else:
        radius = min(rim + tiling.width * tiling.cut.rounding, 3 * rim)
        shapes = [rectangle(sides, theme.tray, radius)]

    def thumb(start: int, length: int, total: int) -> tuple[float, float]:
        return start * length / total, (start + length) * length / total

    if view.width < whole.width:
        low, high = thumb(view.left - whole.left, view.width, whole.width)
        shapes.append(rectangle((low, view.height + 1, high, sides.bottom), theme.accent, rim))
    if view.height < whole.height:
        low, high = thumb(view.top - whole.top, view.height, whole.height)
        shapes.append(rectangle((view.width + 1, low, sides.right, high), theme.accent, rim))
    tray = place(shapes, view.left, view.top)
    return (tray, *_labels(theme, geometry, unit, view.grown(rim), labels))


def borders(
    theme: Theme, geometry: CellGeometry, lines: Mapping[str, Iterable[int]]
) -> tuple[Picture, ...]:
    """Return heavy lines above some "rows" and to the left of some "cols"."""
    given = {one_of("border", key, ("rows", "cols")): map(int, lines[key]) for key in lines}
    view, width = geometry.view, max(round(geometry.size / 13), 2)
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


def _labels(
    theme: Theme, geometry: CellGeometry, unit: float, tray: Box, labels: EdgeLabels
) -> Iterator[Picture]:
    view = geometry.view
    widest_number = measure(str(max(geometry.shape) - 1)) * NUMBER_FONT * unit * 1.15
    every = next((n for n in (1, 2, 5, 10, 20, 50) if n * geometry.pitch >= widest_number), 100)

    for side, texts in zip(SIDES, labels, strict=True):
        is_own = not isinstance(texts, range)
        color = theme.text if is_own else theme.muted
        size = min(LABEL_FONT * unit, geometry.pitch * 0.8) if is_own else NUMBER_FONT * unit
        outwards = -1 if side in ("left", "top") else 1
        for index in range(0, len(texts), 1 if is_own else every):
            if side in ("left", "right"):
                x = getattr(tray, side) + outwards * 5 * unit
                y = geometry.box(index, 0).top + geometry.cell_height / 2
                in_view = view.holds(view.left, y)
                align = 1 if side == "left" else 0
                shapes = [
                    any_text(_spaced(str(texts[index])), color, size, align=align, bold=is_own)
                ]
            else:
                x = geometry.box(0, index).left + geometry.size / 2
                y = getattr(tray, side) + outwards * 10 * unit
                in_view = view.holds(x, view.top)
                shapes = [
                    any_text(
                        word, color, size, 0, outwards * line * size * LINE_HEIGHT, bold=is_own
                    )
                    for line, word in enumerate(str(texts[index]).split()[::outwards])
                ]
            if in_view:
                yield place(shapes, x, y)


def _spaced(words: str) -> str:
    """Set words well apart, so that "1 2" cannot be read as 12."""
    return "  ".join(words.split())
