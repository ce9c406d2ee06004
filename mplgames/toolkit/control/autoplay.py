"""Letting an agent play in a figure, one visible move at a time: for the player, or against."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from functools import partial
from math import inf
from time import perf_counter
from typing import Any

from ...core.agents import Agent, Player, play_answer
from ...core.history import History, Source
from ...core.rules import Move
from ...core.validation import real_number
from ..widgets.values import Button, Message
from . import background
from .driver import EARLY, Driver, Owner

#: An opponent waits this many seconds, so that the player sees the two moves apart.
REPLY_DELAY = 0.2


class AgentMoves:
    """One agent's moves in one game, made one at a time.

    Attributes
    ----------
    name : str
    is_moving : bool
        Whether the move under way is this agent's.
    """

    def __init__(self, agent: Agent, history: History[Any], source: Source) -> None:
        self._player = Player(agent, history.board.seed)
        self._history, self._source = history, source
        self._plan: Iterator[Move] = iter(())
        self._thought: Future[Any] | None = None
        self.name, self.is_moving = self._player.name, False

    def forget(self) -> None:
        """Drop what was meant for the board as it used to be."""
        self._plan, self._thought = iter(()), None

    def advance(self, patience: float | None) -> bool:
        """Make one move, unless the agent needs more than `patience` seconds to choose."""
        if self._play_planned():
            return True
        board = self._history.board
        if self._thought is None:
            ask = partial(self._player.ask, self._player.look(board))
            self._thought = background.start(ask, in_background=patience is not None)
        if wait([self._thought], patience).not_done:
            return False
        thought, self._thought = self._thought, None
        play = partial(self._history.play, source=self._source)
        self._plan = play_answer(board, thought.result(), play)
        return self._play_planned()

    def _play_planned(self) -> bool:
        self.is_moving = True
        try:
            return next(self._plan, None) is not None
        finally:
            self.is_moving = False


class Opponent(Driver):
    """An agent that answers as player 1."""

    def __init__(self, owner: Owner, agent: Agent) -> None:
        self._owner = owner
        self.moves = AgentMoves(agent, owner.session.history, Source.OPPONENT)
        self._due = perf_counter() + REPLY_DELAY

    @property
    def is_to_move(self) -> bool:
        """Whether it is this agent's turn."""
        board = self._owner.session.board
        return board.to_move == 1 and not board.over

    def board_changed(self) -> None:
        """Begin to think afresh, unless the move was its own."""
        self._due = perf_counter() + REPLY_DELAY
        if not self.moves.is_moving:
            self.moves.forget()

    def wake_in(self) -> float:
        """Return the seconds until it answers."""
        is_due = self.is_to_move and not self._owner.is_held
        return max(self._due - perf_counter(), 0) if is_due else inf

    def tick(self) -> None:
        """Answer, if that is due and decided."""
        if self.wake_in() < EARLY:
            self._due = inf  # an agent that fails is not asked again until the board changes
            if not self.moves.advance(background.PATIENCE):
                self._due = perf_counter() + background.PATIENCE

    def catch_up(self) -> None:
        """Answer now."""
        while self.is_to_move and not self.moves.is_moving:
            self.moves.advance(None)


class Autoplay(Driver):
    """An agent at the controls. `Game.autoplay` makes one.

    Attributes
    ----------
    running : bool
        Whether moves follow each other by themselves.
    interval : float
        The seconds between moves.
    """

    def __init__(
        self, owner: Owner, agent: Agent, interval: float, opponent: Opponent | None
    ) -> None:
        self._owner, self._opponent = owner, opponent or Driver()
        self._history = owner.session.history
        self._own = AgentMoves(agent, self._history, Source.AGENT)
        self._sides = [self._own, opponent.moves] if opponent else [self._own]
        self.interval = real_number("interval", interval, 0, 60)
        self.running = True
        self._due = perf_counter()

    def pause(self) -> None:
        """Wait for `step` or `resume`."""
        with self._owner.updating():
            self.running = False

    def resume(self) -> None:
        """Play on."""
        with self._owner.updating():
            self.running = True

    def stop(self) -> None:
        """Give the game back to the player."""
        with self._owner.updating():
            self.running = False
            self._owner.release(self)

    def step(self) -> bool:
        """Pause, make one move, and return whether there was one to make."""
        with self._owner.updating():
            self.running = False
            return self._advance(None)

    def finish(self) -> None:
        """Play to the end at once, which needs no timers and so works on any backend."""
        with self._owner.updating():
            while self.step():
                pass

    def __repr__(self) -> str:
        return f"<Autoplay by {self._own.name}: use .pause(), .step(), .resume() or .stop()>"

    def board_changed(self) -> None:
        """Drop all plans, and pause, if anyone else has moved or undone a move."""
        if not any(side.is_moving for side in self._sides):
            self.running = False
            self._own.forget()
        self._opponent.board_changed()

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do."""
        if not self.running:
            return self._opponent.wake_in()
        return inf if self._owner.is_held else max(self._due - perf_counter(), 0)

    def catch_up(self) -> None:
        """Let any opponent answer now."""
        if not self._own.is_moving:
            self._opponent.catch_up()

    def tick(self) -> None:
        """Make the next move if it is due and decided. In a pause, any opponent still answers."""
        if not self.running:
            self._opponent.tick()
        elif self.wake_in() < EARLY:
            began = perf_counter()
            moved = self._advance(background.PATIENCE)
            self._due = began + self.interval if moved else perf_counter() + background.PATIENCE

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for the footer."""
        toggle = Button("toggle_autoplay", icon="pause" if self.running else "play")
        return toggle, Button("step_autoplay", icon="step"), Button("dismiss", icon="close")

    def message(self) -> Message:
        """Return the words for the footer."""
        return Message(f"Autoplay: {self._own.name}" + ("" if self.running else " (paused)"))

    def _advance(self, patience: float | None) -> bool:
        board = self._history.board
        side = self._sides[-1] if board.to_move == 1 else self._own
        try:
            moved = not board.over and side.advance(patience)
        except BaseException:
            self.stop()
            raise
        if board.over:
            self.stop()
        return moved
