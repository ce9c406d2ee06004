"""The base class for the rules of puzzles and of the analysis board."""

from typing import Any

from ..core.rules import Rules
from .position import Codes, Position


class PositionRules(Rules):
    """Rules that hold only a `position`: there are no hidden mines, and no win or loss."""

    _shared_by_copies = frozenset({"position"})

    def __init__(self, position: Position, seed: int | None, **settings: Any) -> None:
        super().__init__(seed, **settings)
        self.position = position
        self.grid = position.grid

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.grid.shape

    def cell_codes(self, view: tuple[slice, slice]) -> Codes:
        """Return a code for what each cell in view shows."""
        return self.position.codes()[view]

    def observation(self) -> Position:
        """Return the position, which is all that an agent or an annotation sees."""
        return self.position
