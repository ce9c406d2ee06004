"""Minesweeper in a figure."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..toolkit.bindings import AGENT, COMMON, CURSOR, ZOOM, Binding
from ..toolkit.game import Game
from ..toolkit.lattice import Cell
from ..toolkit.shapes import Drawing
from ..toolkit.tiles import Look
from ..toolkit.widgets import Button, Message, Readout
from . import appearance, glyphs
from .appearance import COVERED, HOVERED, PRESSED
from .board import Board
from .settings import LEVELS

if TYPE_CHECKING:  # the solver is imported when it is needed, after the first frame
    from .solver import Hint

LEGEND = tuple(
    (appearance.heat(percent), f"{percent}%" if percent else "safe")
    for percent in (0, 10, 25, 50, 75, 100)
)


class Minesweeper(Game[Board]):
    """Minesweeper, played with the mouse or the keyboard.

    Parameters
    ----------
    level : {"beginner", "intermediate", "expert"}, optional
    **options
        The settings of `Board`, such as ``rows``, ``cols``, ``mines``, ``seed`` and ``no_guess``,
        and the options of `Game`, such as ``board``, ``ax``, ``theme`` and ``labels``. A figure
        shows at most 255x255 cells.

    Attributes
    ----------
    flag_mode : bool
        Whether the left button flags, for trackpads and tablets.

    Examples
    --------
    >>> game = Minesweeper("expert", seed=1)
    >>> game.reveal(3, 3)
    True
    """

    rules = Board
    title = "Minesweeper"
    cut = appearance.CUT
    cell_sizes = (20, 45)
    slow_imports = ("scipy.signal", "mplgames.minesweeper.solver")
    mouse_help = (
        ("Click", "Open a cell, or chord a number"),
        ("Right click, Ctrl+click", "Flag"),
        ("Middle, both buttons", "Chord"),
    )
    bindings = (
        *CURSOR,
        Binding("space enter", "Open or chord", "confirm"),
        Binding("f", "Flag", "click_cursor", ("right",)),
        Binding("x", "Flag mode", "toggle_flag_mode"),
        Binding("i", "Hint", "hint"),
        Binding("o", "Odds of a mine", "toggle_odds"),
        Binding("1 ctrl+b", "Level", "choose_level", ("beginner",)),
        Binding("2 ctrl+i", "Level", "choose_level", ("intermediate",)),
        Binding("3 ctrl+e ctrl+a", "Level", "choose_level", ("expert",)),
        Binding("e", "No-guess boards", "toggle_no_guess"),
        *AGENT,
        *ZOOM,
        *COMMON,
    )

    flag_mode = False
    _show_odds = False
    _odds: tuple[appearance.Codes, bool] | None = None
    _marks: dict[Cell, str]
    _ending: Message | None

    def __init__(self, level: str | None = None, **options: Any) -> None:
        super().__init__(level=level, **options)

    @classmethod
    def beginner(cls, **options: Any) -> Self:
        """Return a game of 8x8 cells with 10 mines."""
        return cls("beginner", **options)

    @classmethod
    def intermediate(cls, **options: Any) -> Self:
        """Return a game of 16x16 cells with 40 mines."""
        return cls("intermediate", **options)

    @classmethod
    def expert(cls, **options: Any) -> Self:
        """Return a game of 16x30 cells with 99 mines."""
        return cls("expert", **options)

    def reveal(self, row: int, col: int) -> bool:
        """Open a cell, as `Board.reveal` does."""
        with self.updating():
            return self.board.reveal(row, col)

    def flag(self, row: int, col: int) -> bool:
        """Put a flag on a cell or take it off, as `Board.flag` does."""
        with self.updating():
            return self.board.flag(row, col)

    def chord(self, row: int, col: int) -> bool:
        """Open the neighbours of a number that has its flags, as `Board.chord` does."""
        with self.updating():
            return self.board.chord(row, col)

    def hint(self) -> "Hint | None":
        """Show the simplest next step and the cells that it rests on, and return it."""
        from . import solver

        if self.shown.over or self.session.history.paused:
            return None
        hint = solver.hint(self.shown.position)
        tone = {"safe": "good", "mine": "danger"}.get(hint.kind, "text")
        with self.updating():
            self._take_help("a hint")
            self._marks = dict.fromkeys(hint.evidence, "accent") | {hint.cell: tone}
            self.look_at(hint.cell)
            self.say(hint.reason)
        return hint

    @property
    def show_odds(self) -> bool:
        """Whether covered cells show their chance of a mine. Set it to change that."""
        return self._show_odds

    @show_odds.setter
    def show_odds(self, show: bool) -> None:
        with self.updating():
            self._show_odds = bool(show)
            self.show_change(stepped=False)

    # Input

    def click(self, row: int, col: int, button: str) -> None:
        """Open, flag or chord."""
        is_open = self.board.clicked[row, col]
        if button == "middle" or (button == "left" and is_open):
            self.play("chord", row, col)
        elif button == "right" or (self.flag_mode and not self.commands.cursor):
            if not is_open:
                self.play("flag", row, col)
        elif self._reveal_by_hand(row, col):
            self.pointer.ignore_double_click()  # its second half would chord the new number

    def toggle_flag_mode(self) -> None:
        """Make the left button flag, or open again."""
        self.flag_mode = not self.flag_mode

    def toggle_odds(self) -> None:
        """Show or hide the odds."""
        self.show_odds = not self.show_odds

    def toggle_no_guess(self) -> None:
        """Start a game that needs no guessing, or an ordinary one."""
        self.new_game(no_guess=not self.board.settings["no_guess"], head_start=0)

    def choose_level(self, level: str) -> None:
        """Start a game at one of the standard levels."""
        rows, cols, mines = LEVELS[level]
        head_start = min(self.board.settings["head_start"], rows * cols - mines - 1)
        self.new_game(level=level, head_start=head_start)

    # Appearance

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return self.shown.grid.kind == "hex"

    def codes(self, board: Board, view: tuple[slice, slice]) -> appearance.Codes:
        """Return the board's codes, with the odds and the mouse's effects on covered cells."""
        codes = appearance.board_codes(board, view)
        if self._odds:
            codes = np.where(codes == COVERED, self._odds[0][view], codes)
        rows, cols = view
        for (row, col), effect in self._under_mouse().items():
            if rows.start <= row < rows.stop and cols.start <= col < cols.stop:
                cell = row - rows.start, col - cols.start
                if effect == PRESSED or codes[cell] == COVERED:
                    codes[cell] = effect
        return codes

    def look(self, code: int) -> Look:
        """Return the look of a code."""
        return appearance.look(code, self.theme)

    def changed(self, stepped: bool) -> None:
        """Work out the odds and the closing words, once for each position."""
        self._marks, self._odds, self._ending = {}, None, None
        if self.shown.over:
            self._ending = self._closing_words()
        elif self._show_odds:
            self._take_help("the odds")
            self._odds = appearance.odds_codes(self.shown.position)

    def highlights(self) -> dict[Cell, str]:
        """Return the cells of a hint, or the safe cell that a loss overlooked."""
        return {cell: getattr(self.theme, tone) for cell, tone in self._marks.items()}

    def heading(self) -> str:
        """Return the level."""
        return self.shown.level.title()

    def choices(self) -> tuple[Button, ...]:
        """Return the levels and the no-guess switch."""
        now, settings = self.board.level, self.board.settings
        levels = (Button("choose_level", (n,), label=n.title(), lit=n == now) for n in LEVELS)
        return *levels, Button("toggle_no_guess", label="No guessing", lit=settings["no_guess"])

    def tools(self) -> tuple[Button, ...]:
        """Return flag mode, hint, odds and pause."""
        paused, ticking = self.session.history.paused, self.session.history.clock.running
        return (
            Button("toggle_flag_mode", icon="flag", lit=self.flag_mode),
            Button("hint", icon="hint", enabled=not self.shown.over),
            Button("toggle_odds", icon="%", lit=self._show_odds),
            Button("pause", icon="pause", lit=paused, enabled=paused or ticking),
        )

    def readouts(self) -> tuple[Readout, Readout]:
        """Return the mines left and the clock."""
        return Readout("MINES", str(self.shown.mines_left)), super().readouts()[1]

    def face(self) -> Drawing:
        """Return a face that holds its breath while a cell is pressed."""
        pressing = PRESSED in self._under_mouse().values()
        return glyphs.face("pressing" if pressing else self.shown.status)

    def message(self) -> Message:
        """Return the closing words, the legend of the odds, or how to begin."""
        if self._ending:
            return self._ending
        if self._odds:
            tangled = "Too tangled for exact odds: only what is certain is shown"
            return Message("Chance of a mine" if self._odds[1] else tangled, legend=LEGEND)
        if self.session.history.cursor:
            return Message("")
        words = ["Tap a cell to flag it." if self.flag_mode else "Click a cell to begin."]
        words += ["This board needs no guessing."] * self.board.settings["no_guess"]
        words += ["Opposite edges meet."] * self.board.grid.wrap
        words += ["Scroll to zoom and drag to pan."] * self.screen.camera.zoomable
        return Message(" ".join(words))

    def cue(self) -> str | None:
        """Return the sound of the last move."""
        return "flag" if self.history.steps[-1].move[0] == "flag" else super().cue()

    @classmethod
    def agents(cls) -> dict[str, Callable[..., Any]]:
        """Return the agents by name."""
        from . import agents

        return {name: getattr(agents, name) for name in ("random", "simple", "safest", "best")}

    def _reveal_by_hand(self, row: int, col: int) -> bool:
        try:
            return self.play("reveal", row, col)
        except ValueError as error:
            if self.board.status != "ready":  # not the refusal of a no-guess board, then
                raise
            self.say(str(error), "danger")
            return False

    def _take_help(self, aid: str) -> None:
        if not self.board.over:
            self.session.history.note_aid(aid)

    def _under_mouse(self) -> dict[Cell, int]:
        """Return the cells that the mouse is over or would open, and their code."""
        board, pointer = self.board, self.pointer
        if board.over or self.replayer:
            return {}
        if pointer.pressed is None:
            return {pointer.hovered: HOVERED} if pointer.hovered else {}
        cell, button = pointer.pressed
        if button == "middle" or board.clicked[cell]:
            cells = [cell, *board.grid.neighbours(*cell)]
        else:
            cells = [] if self.flag_mode else [cell]
        return {each: PRESSED for each in cells if not (board.clicked[each] or board.flags[each])}

    def _closing_words(self) -> Message:
        board, history, seconds = self.shown, self.history, self.elapsed
        done, total, clicks = board.bbbv_done, board.bbbv, max(history.clicks, 1)
        figures = [
            f"{seconds:.2f} s",
            f"{history.clicks} click" + "s" * (history.clicks != 1),
            f"3BV {total}" if done == total else f"3BV {done}/{total}",
            *([f"{done / seconds:.2f} 3BV/s"] if seconds >= 0.01 else []),
            f"{done / clicks:.0%} efficiency",
        ]
        line = " · ".join(figures)
        if board.status == "won":
            record = self.recorder.new_record and not self.replayer
            return Message(f"{'New best time!' if record else 'Cleared!'}\n{line}", "good")
        if history.cursor == 0:
            return Message(line, "text")
        from . import solver

        row, col = np.argwhere(board.mines & board.clicked)[0].tolist()
        verdict = solver.review(history.board_at(history.cursor - 1).position, (row, col))
        self._marks = {verdict.safe_cell: "good"} if verdict.safe_cell else {}
        return Message(f"{verdict.reason}\n{line}", "text")
