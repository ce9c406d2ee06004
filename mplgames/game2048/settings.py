"""2048's settings."""

import re
from reprlib import repr as brief
from typing import Any

from ..core.settings import Chance, Number, Setting
from ..core.validation import whole_number

MIN_SIDE, MAX_SIDE = 2, 16
#: The usual chance that a new tile is a 4.
FOUR_ODDS = 0.1
#: The largest tile that may be given. A whole board of them still merges within 64 bits.
MAX_TILE = 2**50
#: Every face value.
TILES = frozenset(2**power for power in range(1, MAX_TILE.bit_length()))


class Size(Setting):
    """The side of a square board, or its rows and columns."""

    def check(self, value: Any) -> list[int]:
        sides = value if isinstance(value, tuple | list) else (value, value)
        if len(sides) != 2:
            raise ValueError(f"size must be one number or (rows, cols), not {brief(value)}")
        return [whole_number("size", side, MIN_SIDE, MAX_SIDE) for side in sides]

    def parse(self, text: str) -> list[int]:
        if not (match := re.fullmatch(r"\s*(\d{1,9})(?:\s*[x×]\s*(\d{1,9}))?\s*", text.lower())):
            raise ValueError(f"size must be a whole number or ROWSxCOLS, not {brief(text)}")
        return self.check((int(match[1]), int(match[2] or match[1])))

    def show(self, value: list[int]) -> str:
        return "{}x{}".format(*value)

    def step(self, value: list[int], direction: int) -> list[int]:
        return [min(max(side + direction, MIN_SIDE), MAX_SIDE) for side in value]


class Tile(Number):
    """A power of two."""

    def check(self, value: Any) -> int:
        if (tile := super().check(value)).bit_count() != 1:
            raise ValueError(f"{self.name} must be a power of two, not {tile}")
        return tile

    def step(self, value: int, direction: int) -> int:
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
