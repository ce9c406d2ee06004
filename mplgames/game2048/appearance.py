"""How 2048's tiles look. A cell's code is its face value."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..toolkit.draw.text import text
from ..toolkit.draw.theme import Theme, ink_on, mix
from ..toolkit.draw.tiles import Cut, Look
from .sliding import MAX_TILE

CUT = Cut(gap=0.1, rounding=0.09)


def recolored(theme: Theme, colors: Sequence[Any] | Mapping[int, Any]) -> Theme:
    """Return a theme with other tile colours: all of them in order, or some by face value."""
    if not isinstance(colors, Mapping):
        return theme.replace(tiles=colors)
    values = [2**power for power in range(1, MAX_TILE.bit_length())]
    if strangers := [value for value in colors if value not in values]:
        raise ValueError(f"colors must be keyed by tiles such as 2 and 4, not {strangers[0]!r}")
    return theme.replace(tiles=[colors.get(value, _color(value, theme)) for value in values])


def look(value: int, theme: Theme) -> Look:
    """Return the look of a tile, or of an empty cell."""
    if value == 0:
        return Look(mix(theme.tray, theme.covered, 0.36))
    color = _color(value, theme)
    # Past eight digits a number would shrink to a smudge.
    is_huge = value >= 10**8 and value.bit_count() == 1
    words = f"2^{value.bit_length() - 1}" if is_huge else str(value)
    return Look(color, (text(words, ink_on(color), 0.46, fit=0.82),), raised=True)


def _color(value: int, theme: Theme) -> str:
    return str(theme.tiles[(value.bit_length() - 2) % len(theme.tiles)])
