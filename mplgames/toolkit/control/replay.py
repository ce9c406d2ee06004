"""The driver that plays back a game's moves, and shows its review on request."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from math import ceil, inf
from typing import Any

from ...core.history import History, Stopwatch
from ...core.validation import whole_number
from ..review import Review, ReviewedMove
from ..widgets.values import Button, Message, Slider
from .driver import POLL_SECONDS, ActionTable, Driver, UpdateContext, start_task

# Moves are played back at their original pace, but with delays between these limits, in seconds.
MIN_DELAY = 0.12
MAX_DELAY = 1.0
# The limits of the speed that the arrow keys set.
MIN_SPEED = 0.25
MAX_SPEED = 256
#: Above this speed there is no time to draw every move, so each tick advances by several.
MAX_SPEED_WITHOUT_SKIPS = 4
#: The seconds between updates of the progress message while a review is being computed.
PROGRESS_INTERVAL = 0.1


class Replay(Driver):
    """Plays back a game's moves on a separate board. `Game.replay` creates one.

    Attributes
    ----------
    history : History
        A copy of the game's history, whose cursor is at the displayed move.
    length : int
        The number of moves.
    running : bool
        True while it is playing, and False while it is paused.
    speed : float
        The playback speed, as a multiple of the game's original pace.
    review : Review or None
        The game's review, once it has been computed.
    """

    has_own_pause = True
    replaying = True
    can_review = True
    accepts_moves = False
    shows_overlay = False

    def __init__(self, history: History[Any], updating: UpdateContext, is_other_game: bool) -> None:
        super().__init__(history)
        history.board_at(history.cursor)  # raise now if the latest moves cannot be played again
        if is_other_game:  # these actions would change the player's game, which is hidden
            self.refused_actions = ("undo", "redo", "autoplay", "toggle_autoplay", "step_autoplay")
        self._updating = updating
        self.length = history.cursor
        self.history = history.copy()
        self.history.seek(0)
        self.history.clock = Stopwatch()
        self.speed = 1.0
        self.review: Review | None = None
        self._pending_review: Future[Review] | None = None
        self._review_progress = 0.0  # from 0 to 1, written by the review's thread
        self._shown_progress = 0.0  # copied at each tick, so that all redraws in between agree

    def seek(self, cursor: int) -> None:
        """Pause, and show the board after `cursor` moves."""
        cursor = whole_number("move", cursor, 0, self.length)
        with self._updating():
            self.running = False
            self._go_to_move(cursor)

    def toggle(self) -> None:
        """Play or pause. At the end, play from the start."""
        with self._updating():
            self.running = not self.running and self.length > 0
            if self.running and self.history.cursor == self.length:
                self._go_to_move(0)

    def close(self) -> None:
        """End the replay, and go back to the game."""
        with self._updating():
            self.end()

    def scrub(self, share: float) -> None:
        """Seek to a fraction of the way through the game, from 0 to 1, as the slider does."""
        share = min(max(share, 0), 1)
        self.seek(round(share * self.length))

    def steer(self, direction: str) -> None:
        """Step a move for "left" or "right". Double the speed for "up", or halve it for "down"."""
        if direction in ("left", "right"):
            cursor = self.history.cursor + (1 if direction == "right" else -1)
            self.seek(min(max(cursor, 0), self.length))
        else:
            speed = self.speed * (2 if direction == "up" else 0.5)
            self.speed = min(max(speed, MIN_SPEED), MAX_SPEED)

    def next_mistake(self, review: Callable[..., Review], in_background: bool) -> None:
        """Seek to the position before the next mistake, or to the end if no mistake is left.

        The first call computes the review, and seeks to the end, where its summary is shown.
        `review` is the function that computes it, and is called with a progress callback.
        """
        if self.review:
            cursor = self.history.cursor
            if cursor == self.length:
                cursor = -1  # wrap around to the first mistake
            positions = (move.turn - 1 for move in self.review.mistakes)
            later_positions = (position for position in positions if position > cursor)
            self.seek(next(later_positions, self.length))
        elif not self._pending_review:
            self.seek(self.length)
            task = partial(review, self._on_review_progress)
            self._pending_review = start_task(task, in_background)
            self._collect_review(POLL_SECONDS)

    @property
    def remark(self) -> ReviewedMove | None:
        """The review's comment on the next move, or None if that is an ordinary move."""
        cursor = self.history.cursor
        if self.review and cursor < self.length and self.review.moves[cursor].kind:
            return self.review.moves[cursor]
        return None

    def actions(self) -> ActionTable:
        """Return the actions of the arrow keys, the slider, Space and Esc in a replay, by name."""
        return {
            "steer": self.steer,
            "scrub": self.scrub,
            "confirm": self.toggle,
            "dismiss": self.close,
            "toggle_replay": self.close,
        }

    def delay(self) -> float:
        """Return the seconds until the next move, or the next update of a review's progress."""
        if self._pending_review:
            return PROGRESS_INTERVAL
        if not self.running:
            return inf
        next_step = self.history.steps[self.history.cursor]
        original_delay = next_step.time - self.history.clock.elapsed
        delay = min(max(original_delay, MIN_DELAY), MAX_DELAY)
        return delay * self._moves_per_tick / self.speed

    def tick(self) -> None:
        """Poll a review that is being computed, and show the next move if the replay is playing."""
        self._shown_progress = self._review_progress
        self._collect_review(0)
        if self.running:
            self.running = False  # stays False if the next line raises, so it raises only once
            self._go_to_move(min(self.history.cursor + self._moves_per_tick, self.length))
            self.running = self.history.cursor < self.length

    def toolbar(self) -> tuple[tuple[Button, ...], Slider]:
        """Return the playback buttons, and a slider with a mark just before each mistake."""
        cursor = self.history.cursor
        buttons = (
            Button("pause", icon="pause" if self.running else "play"),
            Button("steer", ("left",), "left", enabled=cursor > 0),
            Button("steer", ("right",), "right", enabled=cursor < self.length),
            Button("toggle_replay", icon="close"),
        )
        length = max(self.length, 1)
        mistakes = self.review.mistakes if self.review else ()
        marks = tuple((mistake.turn - 1) / length for mistake in mistakes)
        return buttons, Slider(cursor / length, marks)

    def controls(self, game_controls: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the game's buttons while it shows a review's proof, and otherwise no buttons."""
        return game_controls if self.remark and self.remark.proof else ()

    def message(self) -> Message | None:
        """Return the review's progress, comment or summary, or else the move's number.

        Returns None during a proof and at the end of a finished game, so the game's message shows.
        """
        cursor = self.history.cursor
        if self._pending_review:
            return Message(f"Reviewing: {self._shown_progress:.0%}", "accent")
        remark = self.remark
        if remark:
            if remark.proof:
                return None
            words = f"Move {remark.turn:,}. {remark.on_screen or remark.reason}"
            return Message(words, "danger" if remark.is_mistake else "text")
        if self.review and cursor == self.length:
            statistics = (f"{name}: {value}" for name, value in self.review.summary.items())
            return Message(" · ".join(statistics), "text")
        if cursor == self.length and self.history.board.over:
            return None
        speed = f" at {self.speed:g}×" if self.speed != 1 else ""
        return Message(f"Move {cursor:,} of {self.length:,}{speed}")

    @property
    def _moves_per_tick(self) -> int:
        """How many moves each tick advances by: more than one at high speeds."""
        return ceil(self.speed / MAX_SPEED_WITHOUT_SKIPS)

    def _on_review_progress(self, fraction: float) -> None:
        """Store the review's progress, or cancel the review if this replay has been closed.

        This callback runs on the review's thread.
        """
        if self.is_finished:
            raise CancelledError
        self._review_progress = fraction

    def _collect_review(self, timeout: float) -> None:
        """Set `review` if the pending review finishes within `timeout` seconds."""
        future = self._pending_review
        if future and wait([future], timeout).done:
            self._pending_review = None
            self.review = future.result()

    def _go_to_move(self, cursor: int) -> None:
        """Set the replay's board and clock to how they stood after `cursor` moves."""
        if cursor != self.history.cursor:
            self.history.seek(cursor)
            elapsed = self.history.steps[cursor - 1].time if cursor else 0.0
            self.history.clock = Stopwatch(elapsed)
