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
    """A claim about the board, the cells that it refers to, and the steps that prove it.

    `outlines` maps each cell to the name of a theme colour, with the most important cell last.
    `tone` names the theme colour of the claim's `words`.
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
    """A base class that draws Minesweeper's cells and steps through a subclass's `explanation`."""

    cut = appearance.CUT
    cell_sizes = (20, 45)
    _step_number = 0  # the displayed step of the proof, counted from 1; 0 is the claim

    def explanation(self) -> Explanation | None:
        """Return the explanation to display now, or None. Subclasses must implement this."""
        raise NotImplementedError

    @property
    def proof_step(self) -> "ProofStep | None":
        """The proof step that is displayed, or None if the claim or nothing is displayed."""
        explanation = self.explanation()
        if explanation and (self._step_number or not explanation.words):
            return explanation.steps[max(self._step_number - 1, 0)]
        return None

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return self.shown.grid.kind == "hex"

    @property
    def click_word(self) -> str:
        """The verb for messages to use: "Tap" on a touch screen, and otherwise "Click"."""
        return "Tap" if self.ui.touch else "Click"

    def step_proof(self, by: int = 1) -> None:
        """Move `by` steps through the displayed proof, and bring that step's cells into view."""
        explanation = self.explanation()
        if not explanation:
            return
        with self.updating():
            self._step_number = min(max(self._step_number + by, 0), len(explanation.steps))
            step = self.proof_step
            cells = list(step.outlines if step else explanation.outlines)
            if step and cells:
                # If the cells are too far apart to show, `look_at` keeps the last, most central.
                centre = np.mean(cells, axis=0)
                cells.sort(key=partial(dist, centre), reverse=True)
            if cells:
                self.look_at(*cells)
            # A button's tooltip would hide `message`, but it does not hide `say`.
            if explanation.steps:
                message = ProofView.message(self)
                self.say(message.words, message.tone)

    def changed(self, stepped: bool) -> None:
        """Go back to the start of any proof."""
        self._step_number = 0

    def codes(self, board: B, view: View) -> Codes:
        """Return the codes of the cells in view, with the marks of the displayed proof step."""
        codes = board.cell_codes(view)
        step = self.proof_step
        return appearance.codes_with_step(codes, view, step) if step else codes

    def look(self, code: int) -> Look:
        """Return the colour and glyph of a cell with this code."""
        return appearance.look(code, self.theme)

    def describe(self, row: int, col: int) -> str:
        """Return a screen reader's text for a cell: its number, or a name such as "Flag"."""
        code = self.codes(self.shown, np.s_[row : row + 1, col : col + 1]).item()
        if code < appearance.LETTER:
            code_point, plain_code = divmod(code, appearance.LETTER)
            return f"{appearance.NAMES[plain_code]}, marked {chr(code_point).upper()}"
        return appearance.NAMES.get(code, str(code))

    def highlights(self) -> dict[Cell, str | Outline]:
        """Return the outlines of the cells that the message under the board refers to."""
        step = self.proof_step
        if step:
            return appearance.step_outlines(step, self.theme)
        explanation = self.explanation()
        outlines = explanation.outlines if explanation else {}
        return {cell: getattr(self.theme, tone) for cell, tone in outlines.items()}

    def controls(self) -> tuple[Button, ...]:
        """Return the previous and next buttons, if there is a claim with a proof to go through."""
        explanation = self.explanation()
        number = self._step_number
        if not (explanation and explanation.words and explanation.steps):
            return ()
        has_more = number < len(explanation.steps)
        return (
            Button("step_proof", (-1,), icon="<", enabled=number > 0),
            Button("step_proof", (1,), icon=">", enabled=has_more, lit=has_more),
        )

    def message(self) -> Message:
        """Return the text of the displayed proof step, or else of the claim."""
        explanation = self.explanation()
        if not explanation:
            return Message("")
        step = self.proof_step
        if step:
            total = len(explanation.steps)
            count = f"{self._step_number}/{total}. " if total > 1 else ""
            return Message(count + step.words, "text")
        invitation = " Press > to see why." if explanation.steps else ""
        return Message(explanation.words + invitation, explanation.tone)

    def _last_move(self) -> Move:
        """Return the move that led to the displayed board, or ``("",)`` before the first move."""
        history = self.history
        return history.steps[history.cursor - 1].move if history.cursor else ("",)
