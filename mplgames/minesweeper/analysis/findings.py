"""What the solver finds in a position on the analysis board, worked out while editing goes on."""

from typing import NamedTuple

import numpy as np

from ...core.grid import Cell
from ...toolkit import Message
from .. import solver
from ..odds_layer import Odds
from ..position import Position


class Remark(NamedTuple):
    """Words about a position, and the cells that they point at, each with a colour of the theme.

    The cell that matters most is the last.
    """

    message: Message
    outlines: dict[Cell, str]


class Findings(Odds):
    """The odds, and with them a remark: where the position is impossible, or else a hint.

    Parameters
    ----------
    odds, hint : bool
        Whether each is wanted. Contradictions are looked for anyway.
    """

    name = "the position"

    def __init__(self, odds: bool, hint: bool) -> None:
        super().__init__()
        self.wants_odds, self.wants_hint = odds, hint
        # One attribute, because another thread sets it.
        self._latest: tuple[Position | None, Remark | None] = None, None

    def remark_on(self, position: Position) -> Remark | None:
        """Return the remark on a position, if it has been evaluated and has one."""
        evaluated, remark = self._latest
        return remark if evaluated is position else None

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the odds if they are wanted and there are any, and keep the remark."""
        values, caption = np.full(position.shape, np.nan), ""
        try:
            odds = super().evaluate(position)
            remark = _hint(position) if self.wants_hint else None
            if self.wants_odds:
                values, caption = odds
        except solver.ContradictionError as error:
            remark = _contradiction(error)
        self._latest = position, remark
        return values, caption


def _hint(position: Position) -> Remark:
    if np.count_nonzero(position.covered) == position.mine_count:
        return Remark(Message("Every safe cell is open.", "good"), {})
    hint = solver.hint(position, want="safe")
    # A guess's usual outline is that of the cursor, which always shows here.
    outlines = {hint.cell: "accent"} if hint.kind == "guess" else hint.outlines
    return Remark(Message(hint.on_screen, "text"), outlines)


def _contradiction(error: solver.ContradictionError) -> Remark:
    outlines = dict.fromkeys(reversed(error.cells), "danger")
    return Remark(Message(f"Impossible: {error.on_screen}.", "danger"), outlines)
