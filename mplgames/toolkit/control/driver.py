"""Drivers: whatever changes the board on show by itself. One is in charge at a time."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from math import inf
from time import perf_counter
from typing import Any, Protocol

from ...core.session import Session
from ..widgets.values import Button, Message

#: A timer may ring this many seconds early.
EARLY = 0.003


class Owner(Protocol):
    """What a driver needs of the controller."""

    session: Session[Any]

    @property
    def driver(self) -> "Driver":
        """The driver that is in charge."""

    @property
    def is_held(self) -> bool:
        """Whether a panel or a pause keeps the game from going on."""

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted."""

    def release(self, driver: "Driver") -> None:
        """Take a driver out of the slot, if it is there."""

    def show_change(self, stepped: bool) -> None:
        """Take note that the board on show has changed."""


class Driver:
    """The driver of a game that waits for the player: it does nothing.

    Attributes
    ----------
    running : bool
        Whether moves are following each other by themselves.
    """

    running = False

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do."""
        return inf

    def tick(self) -> None:
        """Do what is due."""

    def catch_up(self) -> None:
        """Do at once what cannot be left for a timer, because there is none."""

    def board_changed(self) -> None:
        """Take note of a move, an undo or a redo."""

    def controls(self) -> tuple[Button, ...] | None:
        """Return the buttons for the footer, or None to leave it to the game."""
        return None

    def message(self) -> Message | None:
        """Return the words for the footer, or None to leave them to the game."""
        return None


class Ticker(Driver):
    """Calls `tick` every ``seconds()`` while a game in real time runs."""

    def __init__(
        self,
        owner: Owner,
        tick: Callable[[], None],
        seconds: Callable[[], float | None],
    ) -> None:
        self._owner, self._tick, self._seconds = owner, tick, seconds
        self._due: float | None = None

    def wake_in(self) -> float:
        """Return the seconds until the next tick. After any stop, that is a whole period."""
        board, seconds = self._owner.session.board, self._seconds()
        is_on = not (self._owner.is_held or board.over or board.status == "ready")
        self.running = is_on and self._owner.session.is_latest_view  # one clock for each board
        if not (self.running and seconds):
            self._due = None
            return inf
        if self._due is None:
            self._due = perf_counter() + seconds
        return max(self._due - perf_counter(), 0)

    def tick(self) -> None:
        """Tick if it is time. A stalled figure does not race to make up for it."""
        if self.wake_in() < EARLY and self._due is not None:
            seconds = self._seconds() or 0
            self._due = max(self._due + seconds, perf_counter() + seconds / 2)
            self._tick()

    def message(self) -> Message | None:
        """Say so in a pause, which leaves the board in view."""
        return (
            Message("Paused. Move, or press P.", "accent")
            if self._owner.session.history.paused
            else None
        )
