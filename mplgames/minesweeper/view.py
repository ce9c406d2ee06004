"""Minesweeper in a figure: the hooks that draw it and handle input, and the public class."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..core.agents import Agent
from ..core.grid import Cell
from ..core.validation import UnplayableError
from ..toolkit import (
    AGENT,
    COMMON,
    CURSOR,
    REVIEW,
    ZOOM,
    Binding,
    Button,
    Cue,
    Drawing,
    Game,
    Message,
    Readout,
    Reviewer,
)
from .appearance import Odds, face
from .board import Board
from .position import Position
from .proof_view import PROOF_KEYS, Explanation, ProofView
from .settings import LEVELS

if TYPE_CHECKING:  # the solver is imported when it is needed, after the first frame
    from .analysis.editor import Editor
    from .solver import Hint

FLAG_CUE = Cue((440, 587), 0.05)


class MinesweeperView(ProofView[Board]):
    """The hooks of `Minesweeper`: what keys and clicks do, and how the cells and bars look."""

    rules = Board
    title = "Minesweeper"
    goal = (
        "Open every cell that has no mine. A number says how many mines touch its cell. "
        "Flag the mines to keep count.\n\n"
        "When a number has all its flags, one click on it opens its other neighbours. "
        "That is called a chord."
    )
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
        *PROOF_KEYS,
        Binding("o", "Odds of a mine", "toggle_odds"),
        Binding("1 ctrl+b", "Level", "choose_level", ("beginner",)),
        Binding("2 ctrl+i", "Level", "choose_level", ("intermediate",)),
        Binding("3 ctrl+e ctrl+a", "Level", "choose_level", ("expert",)),
        Binding("e", "No-guess boards", "toggle_no_guess"),
        Binding("q", "Analyse this position", "analyse"),
        *REVIEW,
        *AGENT,
        *ZOOM,
        *COMMON,
    )

    flag_mode = False
    _odds: Odds | None = None  # None while the odds are switched off
    # The `History.id` of the game displayed at the last change, and whether it was a replay.
    _last_shown_id = ""
    _was_replaying = False
    _explanation: Explanation | None = None  # a hint, or the message at the end of the game

    # Input

    def click(self, row: int, col: int, button: str) -> None:
        """Open, flag or chord the clicked cell, depending on the button and on flag mode."""
        is_open = self.board.clicked[row, col]
        ui = self.ui
        if button == "middle" or (button == "left" and is_open):
            # The second half of a double click must not chord the number that was just opened.
            if not (ui.double_click and self._last_move() == ("reveal", row, col)):
                self.play("chord", row, col)
        elif button == "right" or (self.flag_mode and not ui.cursor):
            if not is_open:
                self.play("flag", row, col)
        else:
            try:
                self.play("reveal", row, col)
            except UnplayableError as error:  # no board without guesses was found
                self.say(str(error), "danger")

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cells that a release would open, or the covered cell under the mouse."""
        board = self.board
        cells = [(row, col)]
        if button == "middle" or (button and board.clicked[row, col]):
            cells += board.grid.neighbours(row, col)
        elif button and self.flag_mode:
            return ()
        return [cell for cell in cells if not (board.clicked[cell] or board.flags[cell])]

    def toggle_flag_mode(self) -> None:
        """Switch the left button between opening cells and flagging them."""
        self.flag_mode = not self.flag_mode

    # Appearance

    def changed(self, stepped: bool) -> None:
        """Clear any hint. If the game is over, build its message and pan to the cells it names."""
        super().changed(stepped)
        self._hide_odds_if_game_changed()
        self._explanation = self._end_message() if self.shown.over else None
        if self._explanation and self._explanation.outlines:
            cells = np.argwhere(self.shown.mines & self.shown.clicked).tolist()
            exploded = [(row, col) for row, col in cells]
            self.look_at(*exploded, *self._explanation.outlines)

    def explanation(self) -> Explanation | None:
        """Return the hint, the review's remark on the next move, or the end-of-game message."""
        ui = self.ui
        remark = ui.remark
        if remark and remark.proof and not self._explanation:
            words = f"Move {remark.turn:,}. {remark.on_screen}"
            return Explanation(words, dict(remark.outlines), remark.proof.steps, "danger")
        return None if ui.paused else self._explanation

    def own_annotation(self) -> Odds | None:
        """Return the odds, if they are switched on and are valid for this board's rules."""
        return self._odds if self.shown.has_usual_odds and not self.shown.over else None

    def heading(self) -> str:
        """Return the menu button's label: the level, with "no guess" on such a board."""
        level = self.shown.level.title()
        return f"{level} · no guess" if self.shown.needs_no_guess else level

    def choices(self) -> tuple[Button, ...]:
        """Return the menu's rows for the levels, no-guess boards and the analysis board."""
        levels = [
            Button("choose_level", (level,), label=level.title(), lit=level == self.board.level)
            for level in LEVELS
        ]
        return (
            *levels,
            Button("toggle_no_guess", label="No guessing", lit=self.board.settings["no_guess"]),
            Button("analyse", label="Analyse this position"),
        )

    def tools(self) -> tuple[Button, ...]:
        """Return the toolbar's buttons for flag mode, a hint, the odds and pause."""
        board = self.shown
        shows_odds = self._odds is not None
        can_hint = board.has_usual_numbers and not (board.over or self.ui.paused)
        return (
            Button("toggle_flag_mode", icon="flag", lit=self.flag_mode),
            Button("hint", icon="hint", enabled=can_hint),
            Button("toggle_odds", icon="%", lit=shows_odds, enabled=board.has_usual_odds),
            *super().tools(),
        )

    def readouts(self) -> tuple[Readout, ...]:
        """Return the counters for the mines left and the time."""
        return Readout("MINES", str(self.shown.mines_left)), Readout("TIME", str(int(self.elapsed)))

    def face(self) -> Drawing:
        """Return the face, which looks surprised while a cell is pressed."""
        ui = self.ui
        board = self.shown
        if ui.pressed and not (board.over or ui.replaying):
            (row, col), button = ui.pressed
            if self.preview(row, col, button):
                return face("pressing")
        return face(board.status)

    def message(self) -> Message:
        """Return the current explanation or, before the first move, how to begin."""
        board = self.shown
        if self.explanation() or self._odds or (self.history.cursor and board.started):
            return super().message()
        purpose = "flag it" if self.flag_mode else "begin"
        words = [f"{self.click_word} a cell to {purpose}."]
        if board.status != "ready" and not board.clicked.any():
            words.append("The mines are already laid, so the first cell can be one.")
        if board.needs_no_guess:
            words.append("This board needs no guessing.")
        if board.grid.wrap:
            words.append("Opposite edges meet.")
        if self.ui.zoomable:
            gesture = "Pinch" if self.ui.touch else "Scroll"
            words.append(f"{gesture} to zoom and drag to pan.")
        return Message(" ".join(words))

    def cue(self) -> Cue | None:
        """Return the sound of the last move."""
        return FLAG_CUE if self._last_move()[0] == "flag" else super().cue()

    @classmethod
    def agents(cls) -> dict[str, Agent]:
        """Return the agents by name."""
        from . import agents

        return {name: getattr(agents, name) for name in ("random", "simple", "safest", "best")}

    def reviewer(self) -> Reviewer | None:
        """Return the function that reviews a game, or None if a subclass changed the moves."""
        from .review import review_game

        return review_game if self.shown.has_usual_moves else None

    def board_id(self) -> str | None:
        """Return the board's shareable ID, or None until its mines are laid."""
        return None if self.shown.status == "ready" else self.shown.id

    def _hide_odds_if_game_changed(self) -> None:
        """Switch the odds off if they would otherwise count as help in a different game.

        That is when the figure changes to a game that could still set a record. The odds stay on
        only for a new game that follows the player's own game.
        """
        history = self.history
        is_other_game = history.id != self._last_shown_id
        if is_other_game and history.help_used is None and (history.cursor or self._was_replaying):
            self._odds = None
        self._last_shown_id = history.id
        self._was_replaying = self.ui.replaying

    def _end_message(self) -> Explanation:
        """Return the message for a finished game: its statistics, and why a lost game was lost."""
        from .review import format_statistics

        history = self.history
        outcome = "" if self.ui.replaying else self.recorder.outcome
        statistics = format_statistics(history.figures)
        parts = [f"{self.elapsed:.2f} s"] if self.elapsed else []
        if self.shown.status == "won":
            parts.append("1 click" if history.clicks <= 1 else f"{history.clicks} clicks")
            templates = {"3BV": "3BV {}", "3BV/s": "{} 3BV/s", "efficiency": "{} efficiency"}
            parts += [templates[name].format(value) for name, value in statistics.items()]
            summary = " · ".join(parts)
            return Explanation(f"Cleared! {outcome}\n{summary}", {}, tone="good")

        if "3BV" in statistics:
            parts.append(f"3BV {statistics['3BV']}")
        if outcome:
            parts.append(outcome)
        summary = " · ".join(parts)
        reason, outlines = self._explain_loss()
        return Explanation(f"{reason}\n{summary}", outlines)

    def _explain_loss(self) -> tuple[str, dict[Cell, str]]:
        """Return the solver's verdict on the move that lost the game, and the cells to outline."""
        from . import solver

        board = self.shown
        history = self.history
        if not (history.cursor and board.has_usual_moves):
            return "That was a mine.", {}
        before = history.board_at(history.cursor - 1).position
        match self._last_move():
            case ("chord", row, col):
                wrong_flags = [(r, c) for r, c in np.argwhere(board.flags & ~board.mines).tolist()]
                verdict = solver.review_chord(before, (row, col), wrong_flags)
            case _:
                row, col = np.argwhere(board.mines & board.clicked)[0].tolist()
                verdict = solver.review(before, (row, col))
        return verdict.on_screen, verdict.outlines


class Minesweeper(Game[Board], MinesweeperView):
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
        """Open the neighbours of a number that has all its flags, as `Board.chord` does."""
        with self.updating():
            return self.board.chord(row, col)

    def hint(self) -> "Hint | None":
        """Show a safe cell with its proof, or the best guess if none is safe, and return the hint.

        Returns None while the game is paused, once it is over, or if a subclass has changed the
        rules so that the hint could be wrong.
        """
        from . import solver

        board = self.shown
        if board.over or self.ui.paused:
            return None
        hint = solver.hint(board.position, want="safe") if board.has_usual_numbers else None
        if hint is None or (hint.kind == "guess" and not board.has_usual_odds):
            self.say("With these rules, there is no hint to give here.")
            return None
        with self.updating():
            self.note_help("a hint")
            self._explanation = Explanation.of(hint)
            self._step_number = 0
            self.step_proof(0)
        return hint

    @property
    def show_odds(self) -> bool:
        """Whether covered cells show their probability of a mine. This property can be set."""
        return self._odds is not None

    @show_odds.setter
    def show_odds(self, show: bool) -> None:
        with self.updating():
            self._odds = Odds() if show else None
            self.refresh()
            if show and not self.shown.has_usual_odds:
                self.say("With these rules, the odds cannot be worked out.")

    def annotate(self, values: Any, *args: Any, **options: Any) -> None:
        """Show your own values, as `Game.annotate` does, in place of the odds."""
        showed_odds = self._odds is not None
        self._odds = None
        try:
            super().annotate(values, *args, **options)
        except Exception:
            self.show_odds = showed_odds
            raise

    def toggle_odds(self) -> None:
        """Show or hide the odds."""
        self.show_odds = not self.show_odds

    def toggle_no_guess(self) -> None:
        """Switch between ordinary boards and boards that can be solved without guessing."""
        self.change_settings(no_guess=not self.board.settings["no_guess"], head_start=0)

    def choose_level(self, level: str) -> None:
        """Switch to a standard level, resuming its unfinished game if there is one."""
        rows, cols, mines = LEVELS[level]
        head_start = min(self.board.settings["head_start"], rows * cols - mines - 1)
        self.change_settings(level=level, head_start=head_start)

    def analyse(self) -> None:
        """Show the position on an analysis board, in place of the game until Back is pressed."""
        if not self.shown.has_usual_numbers:
            self.say("With these rules, the position cannot be analysed.")
            return
        self.note_help("the analysis board")
        self._open_editor(self.shown.position)

    def offer_backup(self) -> None:
        """Offer to open the analysis board's latest unsaved position, unless offered before."""
        from .analysis.backups import offer_for_game

        panel = offer_for_game()
        if panel:
            self.show_panel(panel)

    def open_backup(self, path: Path) -> None:
        """Open an unsaved position on an analysis board. It does not count as help in this game."""
        self._open_editor(Board().position).open(path)

    def _open_editor(self, position: Position) -> "Editor":
        """Put an analysis board in place of the game, until Back is pressed."""
        ax = self.ax.figure.add_axes(self.ax.get_position().bounds)
        self.ax.set_visible(False)

        def return_to_game() -> None:
            ax.remove()
            self.ax.set_visible(True)
            if editor.backups:
                self.say("Your edits are kept. Open, on the analysis board, brings them back.")
            self.fig.canvas.draw_idle()

        editor: Editor = position.edit(
            keep=True, on_leave=return_to_game, ax=ax, theme=self.theme, labels=self.ui.labels
        )
        self.fig.canvas.draw_idle()
        return editor
