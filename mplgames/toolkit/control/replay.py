"""Stepping through a game that was played, with its review if that is asked for."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from math import ceil, inf
from typing import Any

from ...core.history import Clock, History
from ...core.validation import whole_number
from ..review import Review, ReviewedMove
from ..widgets.values import Button, Message, Slider
from .driver import PATIENCE, ActionTable, Changing, Driver, start_work

#: Moves come at the pace that they were made, but no faster or slower than this, in seconds.
SHORTEST, LONGEST = 0.12, 1.0
#: The seconds between reports on a review that is being worked out.
REPORT_EVERY = 0.1


class Replay(Driver):
    """A game's moves on a board of their own. `Game.replay` makes one.

    Attributes
    ----------
    history : History
        A copy of the game's history, whose cursor is the move on show.
    length : int
        The number of moves.
    running : bool
        Whether it is playing back.
    speed : float
        How much faster than the game it plays.
    review : Review or None
    """

    has_own_pause = replaying = can_review = True
    accepts_moves = shows_overlay = False

    def __init__(self, whole: History[Any], changing: Changing, hides_own_game: bool) -> None:
        super().__init__(whole)
        whole.board_at(whole.cursor)  # fail now if the rules cannot play the latest moves again
        if hides_own_game:
            self.refused = ("undo", "redo", "autoplay", "toggle_autoplay", "step_autoplay")
        self._changing, self.history, self.length = changing, whole.copy(), whole.cursor
        self.history.seek(0)
        self.history.clock = Clock()
        self.speed = 1.0
        self.review: Review | None = None
        self._reviewing: Future[Review] | None = None
        self._share_reviewed = self._share_shown = 0.0

    def seek(self, cursor: int) -> None:
        """Pause, and show the board after `cursor` moves."""
        cursor = whole_number("move", cursor, 0, self.length)
        with self._changing():
            self.running = False
            self._show(cursor)

    def toggle(self) -> None:
        """Play or pause. At the end, play from the start."""
        with self._changing():
            self.running = not self.running and self.length > 0
            if self.running and self.history.cursor == self.length:
                self._show(0)

    def close(self) -> None:
        """Go back to the game."""
        with self._changing():
            self.end()

    def scrub(self, share: float) -> None:
        """Seek to a share of the way through."""
        self.seek(round(min(max(share, 0), 1) * self.length))

    def steer(self, direction: str) -> None:
        """Step with left and right, and change the speed with up and down."""
        if direction in ("left", "right"):
            wanted = self.history.cursor + (1 if direction == "right" else -1)
            self.seek(min(max(wanted, 0), self.length))
        else:
            self.speed = min(max(self.speed * (2 if direction == "up" else 0.5), 0.25), 256)

    def next_mistake(self, review: Callable[..., Review], in_background: bool) -> None:
        """Show the review's summary, which is at the end, and from then on each mistake in turn.

        `review` works it out, given a function to call with its progress.
        """
        if self.review:
            cursor = -1 if self.history.cursor == self.length else self.history.cursor
            before_each = (move.turn - 1 for move in self.review.mistakes)
            self.seek(next((place for place in before_each if place > cursor), self.length))
        elif not self._reviewing:
            self.seek(self.length)
            work = partial(review, self._note_progress)
            self._reviewing = start_work(work, in_background)
            self._take_review(PATIENCE)

    @property
    def remark(self) -> ReviewedMove | None:
        """The review's verdict on the move that comes next, if it has one worth reading."""
        cursor = self.history.cursor
        if self.review and cursor < self.length and self.review.moves[cursor].kind:
            return self.review.moves[cursor]
        return None

    def actions(self) -> ActionTable:
        """Return what the arrows, Space, Esc and the slider do in a replay."""
        leave = dict.fromkeys(["dismiss", "toggle_replay"], self.close)
        return {"steer": self.steer, "scrub": self.scrub, "confirm": self.toggle, **leave}

    def delay(self) -> float:
        """Return the seconds until the next move, or the next report on a review."""
        if self._reviewing or not self.running:
            return REPORT_EVERY if self._reviewing else inf
        waited = self.history.steps[self.history.cursor].time - self.history.clock.elapsed
        return min(max(waited, SHORTEST), LONGEST) * self._stride / self.speed

    def tick(self) -> None:
        """Report on a review, and show the next move."""
        self._share_shown = self._share_reviewed
        self._take_review(0)
        if self.running:
            self.running = False  # a move that cannot be played again must not fail at each tick
            self._show(min(self.history.cursor + self._stride, self.length))
            self.running = self.history.cursor < self.length

    def toolbar(self) -> tuple[tuple[Button, ...], Slider]:
        """Return the buttons, and the slider with a mark just before each mistake."""
        cursor, length = self.history.cursor, max(self.length, 1)
        buttons = (
            Button("pause", icon="pause" if self.running else "play"),
            Button("steer", ("left",), "left", enabled=cursor > 0),
            Button("steer", ("right",), "right", enabled=cursor < self.length),
            Button("toggle_replay", icon="close"),
        )
        mistakes = self.review.mistakes if self.review else ()
        return buttons, Slider(cursor / length, tuple((m.turn - 1) / length for m in mistakes))

    def controls(self, games_own: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return no buttons, unless the game is showing a proof."""
        return games_own if self.remark and self.remark.proof else ()

    def message(self) -> Message | None:
        """Return the review's words or the move's number. A proof and the end are the game's."""
        cursor = self.history.cursor
        if self._reviewing:
            return Message(f"Reviewing: {self._share_shown:.0%}", "accent")
        if remark := self.remark:
            words = f"Move {remark.turn:,}. {remark.on_screen or remark.reason}"
            tone = "danger" if remark.is_mistake else "text"
            return None if remark.proof else Message(words, tone)
        if self.review and cursor == self.length:
            figures = (f"{name}: {value}" for name, value in self.review.summary.items())
            return Message(" · ".join(figures), "text")
        if cursor == self.length and self.history.board.over:
            return None
        speed = f" at {self.speed:g}×" if self.speed != 1 else ""
        return Message(f"Move {cursor:,} of {self.length:,}{speed}")

    @property
    def _stride(self) -> int:
        """The moves in each tick. At a high speed there is no time to show them all."""
        return ceil(self.speed / 4)

    def _note_progress(self, share: float) -> None:
        """Hear from the review's thread, and stop it if nobody is waiting any more."""
        if self.is_finished:
            raise CancelledError
        self._share_reviewed = share

    def _take_review(self, patience: float) -> None:
        if self._reviewing and wait([self._reviewing], patience).done:
            finished, self._reviewing = self._reviewing, None
            self.review = finished.result()

    def _show(self, cursor: int) -> None:
        if cursor != self.history.cursor:
            self.history.seek(cursor)
            self.history.clock = Clock(self.history.steps[cursor - 1].time if cursor else 0.0)
