"""What the game, the puzzles and the analysis board share: their looks, and showing a proof."""

from functools import partial
from math import dist
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

import numpy as np

from ..core.grid import Cell
from ..core.history import B
from ..core.rules import Move, Rules
from ..toolkit import COMMON, Binding, Button, Game, GameView, Look, Message
from ..toolkit.draw.cells import View
from ..toolkit.draw.tiles import Outline
from . import appearance
from .position import Position

if TYPE_CHECKING:  # the solver is imported when it is needed, after the first frame
    from .solver import Hint, ProofStep

PROOF_KEYS = (
    Binding("< pageup", "Step through a proof", "step_proof", (-1,)),
    Binding("> pagedown", "Step through a proof", "step_proof", (1,)),
)
#: The usual keys, less those that need a game to win.
POSITION_KEYS: tuple[Binding, ...] = PROOF_KEYS + tuple(
    binding
    for binding in COMMON
    if binding.action not in ("new_game", "pause", "toggle_replay")
    and "records" not in binding.args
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
        """Return a hint's explanation. A proof of one step is shown at once, with no claim."""
        words = hint.on_screen if len(hint.steps) > 1 else ""
        return cls(words, hint.outlines, hint.steps)


class ProofView(GameView[B]):
    """The hooks for Minesweeper's cells. A subclass gives `cell_codes` and `explanation`."""

    cut = appearance.CUT
    cell_sizes = (20, 45)
    _chosen_step: tuple[Explanation | None, int] = None, 0

    def cell_codes(self, board: B, view: View) -> appearance.Codes:
        """Return the codes of the cells in view, with no proof on them."""
        raise NotImplementedError

    def explanation(self) -> Explanation | None:
        """Return what is being explained now, if anything."""
        raise NotImplementedError

    @property
    def proof_step(self) -> "ProofStep | None":
        """The step of a proof that is on show, if any."""
        explanation, number = self._current_step()
        return explanation.steps[number - 1] if explanation and number else None

    @property
    def click_word(self) -> str:
        """What messages call a click: "Tap" for a finger, or else "Click"."""
        return "Tap" if self.ui.touch else "Click"

    def step_proof(self, by: int = 1) -> None:
        """Go forward or back through the proof that is on show, and pan to its middle cell."""
        explanation, number = self._current_step()
        if explanation is None:
            return
        with self.updating():
            self._chosen_step = explanation, min(max(number + by, 0), len(explanation.steps))
            step = self.proof_step
            if cells := [*step.outlines] if step else [*explanation.outlines][-1:]:
                self.look_at(min(cells, key=partial(dist, np.mean(cells, axis=0))))
            # A button's tooltip would hide `message`, but it does not hide `say`.
            if explanation.steps:
                self.say(*ProofView.message(self)[:2])

    def changed(self, stepped: bool) -> None:
        """Go back to the start of any proof."""
        self._chosen_step = None, 0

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
        explanation, number = self._current_step()
        if not (explanation and explanation.words and explanation.steps):
            return ()
        has_more = number < len(explanation.steps)
        return (
            Button("step_proof", (-1,), icon="<", enabled=number > 0),
            Button("step_proof", (1,), icon=">", enabled=has_more, lit=has_more),
        )

    def message(self) -> Message:
        """Return the claim, or the step that is on show."""
        explanation, number = self._current_step()
        if explanation is None:
            return Message("")
        steps = explanation.steps
        if not number:
            invitation = " Press > to see why." if steps else ""
            return Message(explanation.words + invitation, explanation.tone)
        count = f"{number}/{len(steps)}. " if len(steps) > 1 else ""
        return Message(count + steps[number - 1].words, "text")

    def _current_step(self) -> tuple[Explanation | None, int]:
        """Return the explanation and the number of its step on show, which is 0 for the claim."""
        explanation = self.explanation()
        number = self._chosen_step[1] if self._chosen_step[0] == explanation else 0
        return explanation, 1 if explanation and not explanation.words else number

    def _last_move(self) -> Move:
        history = self.history
        return history.steps[history.cursor - 1].move if history.cursor else ("",)


class PositionRules(Rules):
    """Rules that hold only a `position`: there are no hidden mines, and no win or loss."""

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
