"""The base class for the figures of puzzles and of the analysis board."""

from typing import TypeVar

from ..toolkit import COMMON, Binding, Button, Game
from .position import Position
from .position_rules import PositionRules
from .proof_view import PROOF_KEYS, ProofView

#: The keys for proofs, and the common keys except New game, Pause, Replay and Records.
POSITION_KEYS: tuple[Binding, ...] = PROOF_KEYS + tuple(
    binding
    for binding in COMMON
    if binding.action not in ("new_game", "pause", "toggle_replay") and binding.args != ("records",)
)

R = TypeVar("R", bound=PositionRules)


class PositionView(Game[R], ProofView[R]):
    """A figure that draws a position as Minesweeper does, with no clock and no records."""

    @property
    def position(self) -> Position:
        """The current position."""
        return self.board.position

    def menu(self, usual: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return a short menu: the rows from `choices`, then those for settings and the theme."""
        kept = (row for row in usual if row.action in ("open_settings", "next_theme"))
        return *self.choices(), *kept
