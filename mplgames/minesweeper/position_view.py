"""What the puzzles and the analysis board share: a position on show, with no game to win."""

from typing import TypeVar

from ..core.rules import Rules
from ..toolkit import COMMON, Binding, Button, Game
from ..toolkit.draw.cells import View
from . import appearance
from .position import Position
from .proof_view import PROOF_KEYS, ProofView

#: The keys of every game that are of use here.
KEYS: tuple[Binding, ...] = PROOF_KEYS + tuple(
    binding
    for binding in COMMON
    if binding.action not in ("new_game", "pause", "toggle_replay")
    and "records" not in binding.args
)


class PositionRules(Rules):
    """Rules whose state is a `position`, with no mines behind it. They have no end."""

    position: Position

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.position.shape

    def observation(self) -> Position:
        """Return the position."""
        return self.position


R = TypeVar("R", bound=PositionRules)


class PositionView(Game[R], ProofView[R]):
    """A position in Minesweeper's looks, with no clock and no records."""

    @property
    def position(self) -> Position:
        """The position as it stands."""
        return self.board.position

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return self.shown.position.grid.kind == "hex"

    def cell_codes(self, board: R, view: View) -> appearance.Codes:
        """Return the position's codes."""
        return appearance.position_codes(board.position)[view]

    def menu(self, usual: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the `choices`, the settings and the theme."""
        kept = (row for row in usual if row.action in ("open_settings", "next_theme"))
        return *self.choices(), *kept
