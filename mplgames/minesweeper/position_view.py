"""The base of the figures of puzzles and of the analysis board."""

from typing import TypeVar

from ..toolkit import COMMON, Binding, Button, Game
from .position import Position
from .position_rules import PositionRules
from .proof_view import PROOF_KEYS, ProofView

#: The usual keys, less those that need a game to win.
POSITION_KEYS: tuple[Binding, ...] = PROOF_KEYS + tuple(
    binding
    for binding in COMMON
    if binding.action not in ("new_game", "pause", "toggle_replay") and binding.args != ("records",)
)

R = TypeVar("R", bound=PositionRules)


class PositionView(Game[R], ProofView[R]):
    """A position in Minesweeper's looks, with no clock and no records."""

    @property
    def position(self) -> Position:
        """The position as it stands."""
        return self.board.position

    def menu(self, usual: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the `choices`, the settings and the theme."""
        kept = (row for row in usual if row.action in ("open_settings", "next_theme"))
        return *self.choices(), *kept
