"""What every Minesweeper figure shares: its looks, and stepping through a proof on the board."""

from functools import partial
from math import dist
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from ..core.grid import Cell
from ..core.history import B
from ..toolkit import Binding, Button, GameView, Look, Message
from ..toolkit.draw.cells import View
from ..toolkit.draw.tiles import Outline
from . import appearance

if TYPE_CHECKING:  # the solver is imported when it is needed, after the first frame
    from .solver import Hint, ProofStep

PROOF_KEYS = (
    Binding("< pageup", "Step through a proof", "step_proof", (-1,)),
    Binding("> pagedown", "Step through a proof", "step_proof", (1,)),
)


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
        """Return a hint's explanation. A single step says it all, so needs no claim before it."""
        words = hint.on_screen if len(hint.steps) > 1 else ""
        return cls(words, hint.outlines, hint.steps)


class ProofView(GameView[B]):
    """The hooks for Minesweeper's cells. A subclass gives `cell_codes` and `explanation`."""

    cut = appearance.CUT
    cell_sizes = (20, 45)
    _place: tuple[Explanation | None, int] = None, 0

    def cell_codes(self, board: B, view: View) -> appearance.Codes:
        """Return the codes of the cells in view, with no proof on them."""
        raise NotImplementedError

    def explanation(self) -> Explanation | None:
        """Return what is being explained now, if anything."""
        raise NotImplementedError

    @property
    def proof_step(self) -> "ProofStep | None":
        """The step of a proof that is on show, if any."""
        explanation, number = self._present_place()
        return explanation.steps[number - 1] if explanation and number else None

    @property
    def click_word(self) -> str:
        """What messages call a click: "Tap" for a finger, or else "Click"."""
        return "Tap" if self.ui.touch else "Click"

    def step_proof(self, by: int = 1) -> None:
        """Go forward or back through the proof that is on show, and pan to its middle cell."""
        explanation, number = self._present_place()
        if explanation is None:
            return
        with self.updating():
            self._place = explanation, min(max(number + by, 0), len(explanation.steps))
            step = self.proof_step
            if cells := [*step.outlines] if step else [*explanation.outlines][-1:]:
                self.look_at(min(cells, key=partial(dist, np.mean(cells, axis=0))))
            # Said, and not left to `message`, so that the name of a button cannot cover it.
            if explanation.steps:
                self.say(*ProofView.message(self)[:2])

    def changed(self, stepped: bool) -> None:
        """Go back to the start of any proof."""
        self._place = None, 0

    def codes(self, board: B, view: View) -> appearance.Codes:
        """Return the codes of the cells in view, with what a proof knows and supposes."""
        codes, step = self.cell_codes(board, view), self.proof_step
        return appearance.with_step(codes, view, step) if step else codes

    def look(self, code: int) -> Look:
        """Return the look of a code."""
        return appearance.look(code, self.theme)

    def describe(self, row: int, col: int) -> str:
        """Return a cell's number, or in words what it shows instead."""
        codes = self.codes(self.shown, np.s_[row : row + 1, col : col + 1])
        return appearance.name(codes.item())

    def highlights(self) -> dict[Cell, str | Outline]:
        """Return the cells that the words under the board point at."""
        if step := self.proof_step:
            return appearance.step_outlines(step, self.theme)
        outlines = explanation.outlines if (explanation := self.explanation()) else {}
        return {cell: getattr(self.theme, tone) for cell, tone in outlines.items()}

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for the previous step and the next, if there is more than one page."""
        explanation, number = self._present_place()
        if not (explanation and explanation.words and explanation.steps):
            return ()
        has_more = number < len(explanation.steps)
        return (
            Button("step_proof", (-1,), icon="<", enabled=number > 0),
            Button("step_proof", (1,), icon=">", enabled=has_more, lit=has_more),
        )

    def message(self) -> Message:
        """Return the claim, or the step that is on show."""
        explanation, number = self._present_place()
        if explanation is None:
            return Message("")
        steps = explanation.steps
        if not number:
            invitation = " Press > to see why." if steps else ""
            return Message(explanation.words + invitation, explanation.tone)
        count = f"{number}/{len(steps)}. " if len(steps) > 1 else ""
        return Message(count + steps[number - 1].words, "text")

    def _present_place(self) -> tuple[Explanation | None, int]:
        """Return the explanation and the number of its step on show, which is 0 for the claim."""
        explanation = self.explanation()
        number = self._place[1] if self._place[0] == explanation else 0
        return explanation, 1 if explanation and not explanation.words else number
