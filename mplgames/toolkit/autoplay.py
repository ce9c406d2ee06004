"""Letting an agent play in a figure, one visible move at a time."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ..core.agents import Player
from ..core.rules import Move
from ..core.validation import real_number
from .widgets import Button, Message

if TYPE_CHECKING:
    from .game import Game

#: An agent that takes longer than this many seconds thinks on while the window stays alive.
PATIENCE = 0.015


class Autoplay:
    """An agent at the controls. `Game.autoplay` makes one.

    Attributes
    ----------
    running : bool
        Whether moves follow each other by themselves.
    interval : float
        The seconds between moves.
    """

    def __init__(
        self, game: "Game[Any]", agent: Callable[..., Any] | None, interval: float
    ) -> None:
        if not callable(agent):
            raise ValueError(f"an agent is a function of what a player sees, not {agent!r:.60}")
        self.interval = real_number("interval", interval, 0, 60)
        self.running = True
        self._game, self._name = game, getattr(agent, "__name__", "The agent")
        self._agent = Player(agent, game.board.seed).ask
        self._plan: deque[Move] = deque()
        self._thought: Future[Any] | None = None
        self._own_move = False
        self._due = perf_counter()

    def pause(self) -> None:
        """Wait for `step` or `resume`."""
        with self._game.updating():
            self.running = False

    def resume(self) -> None:
        """Play on."""
        with self._game.updating():
            self.running = True

    def stop(self) -> None:
        """Give the game back to the player."""
        with self._game.updating():
            self.running = False
            if self._game.pilot is self:
                self._game.pilot = None

    def step(self) -> bool:
        """Pause, make one move, and return whether there was one to make."""
        with self._game.updating():
            self.running = False
            return self._advance(None)

    def finish(self) -> None:
        """Play to the end at once, which needs no timers and so works on any backend."""
        with self._game.updating():
            while self.step():
                pass

    def __repr__(self) -> str:
        return f"<Autoplay by {self._name}: use .pause(), .step(), .resume() or .stop()>"

    def board_changed(self) -> None:
        """Drop all plans, and pause, if anyone else has moved or undone a move."""
        if not self._own_move:
            self._plan.clear()
            self._thought, self.running = None, False

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do."""
        return max(self._due - perf_counter(), 0) if self.running else inf

    def tick(self) -> None:
        """Make the next move if it is due and decided."""
        if self.wake_in() < 0.003:
            began = perf_counter()
            moved = self._advance(PATIENCE)
            self._due = began + self.interval if moved else perf_counter() + 2 * PATIENCE

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for the footer."""
        toggle = Button("toggle_autoplay", icon="pause" if self.running else "play")
        return toggle, Button("step", icon="step"), Button("dismiss", icon="close")

    def message(self) -> Message:
        """Return the words for the footer."""
        return Message(f"Autoplay: {self._name}" + ("" if self.running else " (paused)"))

    def _advance(self, patience: float | None) -> bool:
        """Make one move, unless the game is over or the agent needs more than `patience`."""
        board = self._game.board
        try:
            moved = not board.over and (self._play_planned() or self._play_new_plan(patience))
        except BaseException:
            self.stop()
            raise
        if board.over:
            self.stop()
        return moved

    def _play_new_plan(self, patience: float | None) -> bool:
        board = self._game.board
        self._thought = self._thought or _ask(self._agent, board.observation(), patience)
        if wait([self._thought], patience).not_done:
            return False
        answer, self._thought = self._thought.result(), None
        self._plan.extend(board.moves_for(answer))
        if not self._play_planned():
            raise ValueError(f"{self._name} made no progress with {answer!r:.60}")
        return True

    def _play_planned(self) -> bool:
        """Make the next planned move that still changes something."""
        self._own_move = True
        try:
            while self._plan:
                if self._game.board.play(self._plan.popleft()):
                    return True
            return False
        finally:
            self._own_move = False


def _ask(agent: Callable[[Any], Any], seen: Any, patience: float | None) -> "Future[Any]":
    """Ask an agent. Only a caller that cannot wait needs a thread."""
    future: Future[Any] = Future()

    def think() -> None:
        try:
            future.set_result(agent(seen))
        except Exception as error:
            future.set_exception(error)

    if patience is None:
        think()
    else:  # a daemon, so that an agent in an endless loop cannot keep Python from exiting
        threading.Thread(target=think, daemon=True).start()
    return future
