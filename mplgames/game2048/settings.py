"""The settings of 2048: the board's size, the winning tile and the probability of a 4."""

import re
from reprlib import repr as brief
from typing import Any

from ..core.settings import Chance, Number, Setting
from ..core.validation import whole_number

MIN_SIDE, MAX_SIDE = 2, 16
#: The usual probability that a new tile is a 4.
FOUR_ODDS = 0.1
#: The largest tile that a user may supply. A whole board of them still merges within 64 bits.
MAX_TILE = 2**50
#: Every valid value of a tile.
TILES = frozenset(2**power for power in range(1, MAX_TILE.bit_length()))


class Size(Setting):
    """The setting for a board's size: one number for a square, or ``(rows, cols)``."""

    def check(self, value: Any) -> list[int]:
        """Return a size as ``[rows, cols]``, or raise ValueError."""
        sides = value if isinstance(value, tuple | list) else (value, value)
        if len(sides) != 2:
            raise ValueError(f"size must be one number or (rows, cols), not {brief(value)}")
        return [whole_number("size", side, MIN_SIDE, MAX_SIDE) for side in sides]

    def parse(self, text: str) -> list[int]:
        """Read text such as "4" or "3x5" as ``[rows, cols]``, or raise ValueError."""
        match = re.fullmatch(r"\s*(\d{1,9})(?:\s*[x×]\s*(\d{1,9}))?\s*", text.lower())
        if not match:
            raise ValueError(f"size must be a whole number or ROWSxCOLS, not {brief(text)}")
        rows = int(match[1])
        cols = int(match[2]) if match[2] else rows
        return self.check((rows, cols))

    def show(self, value: list[int]) -> str:
        """Format a size as text, such as "4x4"."""
        rows, cols = value
        return f"{rows}x{cols}"

    def step(self, value: list[int], direction: int) -> list[int]:
        """Add `direction`, which is 1 or -1, to both sides, keeping them within the limits."""
        return [min(max(side + direction, MIN_SIDE), MAX_SIDE) for side in value]


class Tile(Number):
    """A setting whose value is a tile, and so a power of two."""

    def check(self, value: Any) -> int:
        """Return the value if it is a power of two within the limits, or raise ValueError."""
        tile = super().check(value)
        if tile.bit_count() != 1:
            raise ValueError(f"{self.name} must be a power of two, not {tile}")
        return tile

    def step(self, value: int, direction: int) -> int:
        """Double the tile if `direction` is positive and otherwise halve it, within the limits."""
        return min(value * 2, MAX_TILE) if direction > 0 else max(value // 2, self.low)


SIZE = Size("size", 4, "the side, or ROWSxCOLS, from 2 to 16")
SETTINGS = (
    SIZE,
    Number("rows", None, "a custom height", low=MIN_SIDE, high=MAX_SIDE, shorthand=True),
    Number("cols", None, "a custom width", low=MIN_SIDE, high=MAX_SIDE, shorthand=True),
    Tile("target", 2048, "the tile that wins", low=8, high=MAX_TILE, describe="to {}".format),
    Chance(
        "four_odds",
        FOUR_ODDS,
        "the chance that a new tile is a 4",
        title="Chance of a 4",
        describe=lambda odds: f"{odds * 100:g}% fours",
    ),
)
