"""What the puzzles and the analysis board share: a position on show, with no game to win."""

from typing import TypeVar

from ..toolkit import COMMON, Binding, Button, Game, Look
from ..toolkit.draw.cells import View
from . import appearance
from .position import Position
from .position_rules import PositionRules

#: The keys of every game that are of use here.
KEYS: tuple[Binding, ...] = tuple(
    binding
    for binding in COMMON
    if binding.action not in ("new_game", "pause", "toggle_replay")
    and "records" not in binding.args
)


R = TypeVar("R", bound=PositionRules)


class PositionView(Game[R]):
    """A position in Minesweeper's looks, with no clock and no records."""

    cut = appearance.CUT
    cell_sizes = (20, 45)
    timed = keeps_records = False

    @property
    def position(self) -> Position:
        """The position as it stands."""
        return self.board.position

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return self.shown.position.grid.kind == "hex"

    def codes(self, board: R, view: View) -> appearance.Codes:
        """Return the position's codes."""
        return appearance.position_codes(board.position)[view]

    def look(self, code: int) -> Look:
        """Return the look of a code."""
        return appearance.look(code, self.theme)

    def menu(self, usual: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the `choices`, the settings and the theme."""
        kept = (row for row in usual if row.action in ("open_settings", "next_theme"))
        return *self.choices(), *kept
