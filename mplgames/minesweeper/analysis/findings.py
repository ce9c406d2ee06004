"""What the solver finds in a position on the analysis board, worked out while editing goes on."""

import numpy as np

from ...core.grid import Cell
from .. import solver
from ..base_view import Explanation
from ..odds_layer import Odds
from ..position import Position


class Findings(Odds):
    """The odds, and with them an explanation: where the position is impossible, or else a hint.

    It looks for contradictions even if it neither `wants_odds` nor `wants_hint`.
    """

    name = "the position"
    #: The cell that was set last, which is the first to be blamed for a contradiction.
    edited: Cell | None = None

    def __init__(self, odds: bool, hint: bool) -> None:
        super().__init__()
        self.wants_odds, self.wants_hint = odds, hint
        # One attribute, because another thread sets it.
        self._latest: tuple[Position | None, Explanation | None] = None, None

    def explanation_of(self, position: Position) -> Explanation | None:
        """Return what there is to say of a position, once it has been evaluated."""
        evaluated, explanation = self._latest
        return explanation if evaluated is position else None

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the odds if they are wanted and there are any, and keep the explanation."""
        values, caption, edited = np.full(position.shape, np.nan), "", self.edited
        try:
            odds = super().evaluate(position)
            explanation = _hint(position) if self.wants_hint else None
            if self.wants_odds:
                values, caption = odds
        except solver.ContradictionError as error:
            fault = (edited and solver.contradiction_at(position, edited)) or error
            outlines = dict.fromkeys(reversed(fault.cells), "danger")
            explanation = Explanation(f"Impossible: {fault.on_screen}.", outlines, tone="danger")
        self._latest = position, explanation
        return values, caption


def _hint(position: Position) -> Explanation:
    if np.count_nonzero(position.covered) == position.mine_count:
        return Explanation("Every safe cell is open.", {}, tone="good")
    hint = solver.hint(position, want="safe")
    if hint.kind == "guess":  # its usual outline is that of the cursor, which always shows here
        return Explanation(hint.on_screen, {hint.cell: "accent"})
    return Explanation.of(hint)
