"""The hooks that draw Minesweeper's cells and step through a proof on them.

The game, the puzzles and the analysis board all use them.
"""

from functools import partial
from math import dist
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

import numpy as np

from ..core.grid import Cell
from ..core.rules import Move
from ..toolkit import Binding, Button, GameView, Look, Message
from ..toolkit.draw.cells import View
from ..toolkit.draw.tiles import Outline
from . import appearance
from .board import Board
from .position import Codes
from .position_rules import PositionRules

if TYPE_CHECKING:  # the solver is imported when it is needed, after the first frame
    from .solver import Hint, ProofStep

PROOF_KEYS = (
    Binding("< pageup", "Step through a proof", "step_proof", (-1,)),
    Binding("> pagedown", "Step through a proof", "step_proof", (1,)),
)

B = TypeVar("B", bound=Board | PositionRules)


class Explanation(NamedTuple):
    """A claim about the board, the cells that it points at, and the steps that prove it.

    Each outline is the name of a colour of the theme. The cell that matters most is the last.
    """

    words: str
    outlines: dict[Cell, str]
    steps: "tuple[ProofStep, ...]" = ()
    tone: str = "text"

    @classmethod
    def of(cls, hint: "Hint") -> Self:
        """Return a hint's explanation. A proof of one step is shown at once, with no claim."""
        words = hint.on_screen if len(hint.steps) > 1 else ""
        return cls(words, hint.outlines, hint.steps)


class ProofView(GameView[B]):
    """The hooks for Minesweeper's cells, and for stepping through a subclass's `explanation`."""

    cut = appearance.CUT
    cell_sizes = (20, 45)
    _step_number = 0  # of the step on show, where 0 is the claim

    def explanation(self) -> Explanation | None:
        """Return what is being explained now, if anything."""
        raise NotImplementedError

    @property
    def proof_step(self) -> "ProofStep | None":
        """The step of a proof that is on show, if any."""
        if (explanation := self.explanation()) and (self._step_number or not explanation.words):
            return explanation.steps[max(self._step_number - 1, 0)]
        return None

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return self.shown.grid.kind == "hex"

    @property
    def click_word(self) -> str:
        """What messages call a click: "Tap" for a finger, or else "Click"."""
        return "Tap" if self.ui.touch else "Click"

    def step_proof(self, by: int = 1) -> None:
        """Go forward or back through the proof that is on show, and bring its cells into view."""
        if not (explanation := self.explanation()):
            return
        with self.updating():
            self._step_number = min(max(self._step_number + by, 0), len(explanation.steps))
            step = self.proof_step
            cells = list(step.outlines if step else explanation.outlines)
            if step and cells:  # if they are too far apart to show, the middle one matters most
                cells.sort(key=partial(dist, np.mean(cells, axis=0)), reverse=True)
            if cells:
                self.look_at(*cells)
            # A button's tooltip would hide `message`, but it does not hide `say`.
            if explanation.steps:
                self.say(*ProofView.message(self)[:2])

    def changed(self, stepped: bool) -> None:
        """Go back to the start of any proof."""
        self._step_number = 0

    def codes(self, board: B, view: View) -> Codes:
        """Return the codes of the cells in view, with what a proof knows and supposes."""
        codes, step = board.cell_codes(view), self.proof_step
        return appearance.with_step(codes, view, step) if step else codes

    def look(self, code: int) -> Look:
        """Return the look of a code."""
        return appearance.look(code, self.theme)

    def describe(self, row: int, col: int) -> str:
        """Return a cell's number, or in words what it shows instead."""
        code = self.codes(self.shown, np.s_[row : row + 1, col : col + 1]).item()
        if code < appearance.LETTER:
            letter, code = divmod(code, appearance.LETTER)
            return f"{appearance.NAMES[code]}, marked {chr(letter).upper()}"
        return appearance.NAMES.get(code, str(code))

    def highlights(self) -> dict[Cell, str | Outline]:
        """Return the cells that the words under the board point at."""
        if step := self.proof_step:
            return appearance.step_outlines(step, self.theme)
        outlines = explanation.outlines if (explanation := self.explanation()) else {}
        return {cell: getattr(self.theme, tone) for cell, tone in outlines.items()}

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for the previous step and the next, if there is more than one page."""
        explanation, number = self.explanation(), self._step_number
        if not (explanation and explanation.words and explanation.steps):
            return ()
        has_more = number < len(explanation.steps)
        return (
            Button("step_proof", (-1,), icon="<", enabled=number > 0),
            Button("step_proof", (1,), icon=">", enabled=has_more, lit=has_more),
        )

    def message(self) -> Message:
        """Return the claim, or the step that is on show."""
        if not (explanation := self.explanation()):
            return Message("")
        if step := self.proof_step:
            total = len(explanation.steps)
            count = f"{self._step_number}/{total}. " if total > 1 else ""
            return Message(count + step.words, "text")
        invitation = " Press > to see why." if explanation.steps else ""
        return Message(explanation.words + invitation, explanation.tone)

    def _last_move(self) -> Move:
        history = self.history
        return history.steps[history.cursor - 1].move if history.cursor else ("",)
