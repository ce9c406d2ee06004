"""Letting an agent play in a figure, one visible move at a time: for the player, or against."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from functools import partial
from math import inf
from time import perf_counter
from typing import Any

from ...core.agents import Agent, Player, play_answer
from ...core.history import History, Source
from ...core.rules import Move
from ...core.session import Session
from ...core.validation import real_number
from ..widgets.values import Button, Message
from .driver import PATIENCE, Changing, Driver, start_work

#: An opponent waits this many seconds, so that the player sees the two moves apart.
REPLY_DELAY = 0.2


class _AgentMoves:
    """One agent's moves in one game, made one at a time."""

    def __init__(self, agent: Agent, history: History[Any], source: Source) -> None:
        self._player = Player(agent, history.board.seed)
        self.board, self._play = history.board, partial(history.play, source=source)
        self._plan: Iterator[Move] = iter(())
        self._answer: Future[Any] | None = None
        self.name = self._player.name
        self.is_moving = False  # whether the move under way is this agent's

    def forget(self) -> None:
        """Drop any planned moves, because the board has changed."""
        self._plan, self._answer = iter(()), None

    def advance(self, patience: float | None) -> bool:
        """Make one move, unless the agent needs more than `patience` seconds to choose."""
        if self._play_planned():
            return True
        if self._answer is None:
            ask = partial(self._player.ask, self._player.look(self.board))
            self._answer = start_work(ask, in_background=patience is not None)
        if wait([self._answer], patience).not_done:
            return False
        answer, self._answer = self._answer, None
        self._plan = play_answer(self.board, answer.result(), self._play)
        return self._play_planned()

    def _play_planned(self) -> bool:
        self.is_moving = True
        try:
            return next(self._plan, None) is not None
        finally:
            self.is_moving = False


class Opponent(Driver):
    """An agent that answers as player 1."""

    def __init__(self, session: Session[Any], changing: Changing, agent: Agent) -> None:
        super().__init__(session, changing)
        self.moves = _AgentMoves(agent, self.history, Source.OPPONENT)
        self._due = perf_counter() + REPLY_DELAY

    @property
    def accepts_moves(self) -> bool:
        """False on the agent's turn."""
        return bool(self.history.board.to_move != 1 or self.history.board.over)

    def board_changed(self, stepped: bool) -> None:
        """Restart the delay, and drop any planned moves unless it is making one of them."""
        super().board_changed(stepped)
        self._due = perf_counter() + REPLY_DELAY
        if not self.moves.is_moving:
            self.moves.forget()

    def wake_in(self) -> float:
        """Return the seconds until it answers."""
        return inf if self.accepts_moves else super().wake_in()

    def tick(self) -> None:
        """Answer, if the agent has decided."""
        self._due = inf  # an agent that fails is not asked again until the board changes
        if not self.moves.advance(PATIENCE):
            self._due = perf_counter() + PATIENCE

    def catch_up(self) -> None:
        """Answer now."""
        while not (self.accepts_moves or self.moves.is_moving):
            self.moves.advance(None)


class Autoplay(Driver):
    """An agent that plays in place of the player. `Game.autoplay` makes one.

    Attributes
    ----------
    running : bool
        Whether moves follow each other by themselves.
    interval : float
        The seconds between moves.
    """

    has_own_pause = autoplaying = True

    def __init__(self, usual: Driver, agent: Agent, interval: float) -> None:
        super().__init__(usual._session, usual._changing)
        self._own = _AgentMoves(agent, self.history, Source.AGENT)
        self._sides, self._opponent = [self._own], Driver(self._session, self._changing)
        if isinstance(usual, Opponent):
            self._sides, self._opponent = [self._own, usual.moves], usual
        self.interval = real_number("interval", interval, 0, 60)
        self.running = True
        self._due = perf_counter()

    def pause(self) -> None:
        """Wait for `step` or `resume`."""
        with self._changing():
            self.running = False

    def resume(self) -> None:
        """Play on."""
        with self._changing():
            self.running = True

    def stop(self) -> None:
        """Give the game back to the player."""
        with self._changing():
            self.end()

    def step(self) -> bool:
        """Pause, make one move, and return whether there was one to make."""
        with self._changing():
            self.running = False
            return self._advance(None)

    def finish(self) -> None:
        """Play to the end at once, which needs no timers and so works on any backend."""
        with self._changing():
            while self.step():
                pass

    def __repr__(self) -> str:
        return f"<Autoplay by {self._own.name}: use .pause(), .step(), .resume() or .stop()>"

    @property
    def accepts_moves(self) -> bool:
        """False on an opponent's turn."""
        return self._opponent.accepts_moves

    def actions(self) -> Mapping[str, Callable[..., object]]:
        """Return what the keys of autoplay and Esc do now."""
        return {"toggle_autoplay": self.toggle, "step_autoplay": self.step, "dismiss": self.stop}

    def toggle(self) -> None:
        """Pause or resume."""
        self.running = not self.running

    def end(self) -> None:
        """Stop for good."""
        self.running, self.is_finished = False, True

    def board_changed(self, stepped: bool) -> None:
        """Drop all plans, and pause, if anyone else has moved or undone a move."""
        if not any(side.is_moving for side in self._sides):
            self.running = False
            self._own.forget()
        self._opponent.board_changed(stepped)

    def wake_in(self) -> float:
        """Return the seconds until the next move."""
        return super().wake_in() if self.running else self._opponent.wake_in()

    def catch_up(self) -> None:
        """Let any opponent answer now."""
        if not self._own.is_moving:
            self._opponent.catch_up()

    def tick(self) -> None:
        """Make the next move if it is decided. In a pause, any opponent still answers."""
        if not self.running:
            self._opponent.tick()
        else:
            began = perf_counter()
            moved = self._advance(PATIENCE)
            self._due = began + self.interval if moved else perf_counter() + PATIENCE

    def controls(self, games_own: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the buttons to pause, step and stop."""
        toggle = Button("toggle_autoplay", icon="pause" if self.running else "play")
        return toggle, Button("step_autoplay", icon="step"), Button("dismiss", icon="close")

    def message(self) -> Message:
        """Return the agent's name."""
        return Message(f"Autoplay: {self._own.name}" + ("" if self.running else " (paused)"))

    def _advance(self, patience: float | None) -> bool:
        board = self._own.board
        side = self._sides[-1] if board.to_move == 1 else self._own
        try:
            moved = not board.over and side.advance(patience)
        except BaseException:
            self.stop()
            raise
        if board.over:
            self.stop()
        return moved
