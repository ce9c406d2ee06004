"""How 2048's tiles look. A cell's code is its face value."""

from ..toolkit.lettering import text
from ..toolkit.theme import Theme, ink_on, mix
from ..toolkit.tiles import Cut, Look

CUT = Cut(gap=0.1, rounding=0.09)


def look(value: int, theme: Theme) -> Look:
    """Return the look of a tile, or of an empty cell."""
    if value == 0:
        return Look(mix(theme.tray, theme.covered, 0.36))
    color = theme.tiles[(value.bit_length() - 2) % len(theme.tiles)]
    # Past eight digits a number would shrink to a smudge.
    is_huge = value >= 10**8 and value.bit_count() == 1
    words = f"2^{value.bit_length() - 1}" if is_huge else str(value)
    return Look(color, (text(words, ink_on(color), 0.46, fit=0.82),), raised=True)
