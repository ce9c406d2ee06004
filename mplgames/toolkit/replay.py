"""Stepping through a game that was played."""

from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ..core.history import History
from ..core.validation import whole_number
from .widgets import Button, Message

if TYPE_CHECKING:
    from .game import Game

#: Moves come at the pace that they were made, but no faster or slower than this, in seconds.
SHORTEST, LONGEST = 0.12, 1.0


class Replay:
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
    """

    def __init__(self, game: "Game[Any]", history: History[Any]) -> None:
        self._game = game
        self.history = history.copy()
        self.length = self.history.cursor
        self.history.board, self.history.cursor = self.history.start.copy(), 0
        self.speed = 1.0
        self.running = False
        self._due = inf

    @property
    def elapsed(self) -> float:
        """What the clock read at the move on show."""
        cursor = self.history.cursor
        return self.history.steps[cursor - 1].time if cursor else 0.0

    def seek(self, cursor: int) -> None:
        """Pause, and show the board after `cursor` moves."""
        cursor = whole_number("move", cursor, 0, self.length)
        with self._game.updating():
            self.running = False
            self._show(cursor)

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

    def toggle(self) -> None:
        """Play or pause. At the end, play from the start."""
        with self._game.updating():
            self.running = not self.running and self.length > 0
            if self.running and self.history.cursor == self.length:
                self._show(0)
            self._due = perf_counter() + 0.3

    def close(self) -> None:
        """Go back to the game."""
        with self._game.updating():
            if self._game.replayer is self:
                self._game.replayer = None
                self._game.show_change(stepped=False)

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do."""
        return max(self._due - perf_counter(), 0) if self.running else inf

    def tick(self) -> None:
        """Show the move that is due, skipping any that there was no time to show."""
        steps, cursor, now = self.history.steps, self.history.cursor, perf_counter()
        self._due = max(self._due, now - 0.25)  # do not race to make up for a stall
        while self.running and self._due <= now + 0.003:
            cursor += 1
            self.running = cursor < self.length
            if self.running:
                thought = steps[cursor].time - steps[cursor - 1].time
                self._due += min(max(thought, SHORTEST), LONGEST) / self.speed
        self._show(cursor)

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for the footer."""
        return (
            Button("pause", icon="pause" if self.running else "play"),
            Button("steer", ("left",), "left", enabled=self.history.cursor > 0),
            Button("steer", ("right",), "right", enabled=self.history.cursor < self.length),
            Button("toggle_replay", icon="close"),
        )

    def message(self) -> Message:
        """Return the words for the footer."""
        speed = f" at {self.speed:g}×" * (self.speed != 1)
        return Message(f"Move {self.history.cursor:,} of {self.length:,}{speed}")

    def _show(self, cursor: int) -> None:
        before = self.history.cursor
        if cursor != before:
            self.history.seek(cursor)
            self._game.show_change(stepped=cursor == before + 1)
