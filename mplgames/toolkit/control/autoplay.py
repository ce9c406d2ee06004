"""Letting an agent play in a figure, one visible move at a time: for the player, or against."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from math import inf
from typing import Any

from ...core.agents import Agent, Player, play_answer
from ...core.history import Source
from ...core.rules import Move
from ...core.session import Session
from ...core.validation import real_number
from ..widgets.values import Button, Message
from .driver import PATIENCE, ActionTable, Changing, Driver, start_work

#: An opponent waits this many seconds, so that the player sees the two moves apart.
REPLY_DELAY = 0.2


class AgentDriver(Driver):
    """Has any `opponent` make the moves of its side. `Autoplay` adds an agent for the person's."""

    def __init__(self, session: Session[Any], opponent: Player | None) -> None:
        super().__init__(session.history)
        self._opponents_side = 1 - session.player
        self._players = {Source.OPPONENT: opponent} if opponent else {}
        self._answer: Future[Any] | None = None  # what an agent is working on
        self._plan: Iterator[Move] = iter(())  # the moves that are left of the last answer
        self._is_moving = False  # whether the move under way is an agent's
        self._has_failed = False  # then the opponent is not asked again until the board changes

    @property
    def accepts_moves(self) -> bool:
        """False on the opponent's turn."""
        board = self.history.board
        if Source.OPPONENT not in self._players or board.over:
            return True
        return bool(board.to_move != self._opponents_side)

    def board_changed(self, stepped: bool) -> None:
        """Drop all plans, and pause, if anyone else has moved or undone a move."""
        self._has_failed = False
        if not self._is_moving:
            self._plan, self._answer, self.running = iter(()), None, False

    def delay(self) -> float:
        """Return the seconds before the opponent is asked, or looked at again while it thinks."""
        if self.accepts_moves or self._has_failed:
            return inf
        return PATIENCE if self._answer else REPLY_DELAY

    def tick(self) -> None:
        """Make the next move, if the agent has decided."""
        self._has_failed = True  # unless the next line returns
        self._advance(PATIENCE)
        self._has_failed = False

    def catch_up(self) -> None:
        """Let the opponent answer now."""
        while not (self.accepts_moves or self._is_moving):
            self._advance(None)

    def _advance(self, patience: float | None) -> bool:
        """Make one move, unless the agent needs more than `patience` seconds to choose."""
        if self._play_planned():
            return True
        source = Source.AGENT if self.accepts_moves else Source.OPPONENT
        player, board = self._players[source], self.history.board
        if self._answer is None:
            ask = partial(player.ask, player.look(board))
            self._answer = start_work(ask, in_background=patience is not None)
        if wait([self._answer], patience).not_done:
            return False
        answer, self._answer = self._answer, None
        self._plan = play_answer(board, answer.result(), partial(self.history.play, source=source))
        return self._play_planned()

    def _play_planned(self) -> bool:
        self._is_moving = True
        try:
            return next(self._plan, None) is not None
        finally:
            self._is_moving = False


class Autoplay(AgentDriver):
    """An agent that plays in place of the player. `Game.autoplay` makes one.

    Attributes
    ----------
    running : bool
        Whether moves follow each other by themselves.
    interval : float
        The seconds between moves.
    """

    has_own_pause = autoplaying = True

    def __init__(
        self,
        session: Session[Any],
        opponent: Player | None,
        changing: Changing,
        agent: Agent,
        interval: float,
        explain: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__(session, opponent)
        player = self._players[Source.AGENT] = Player(agent, session.board.seed)
        self._changing, self._name = changing, player.name
        self._explain = explain  # if given, shows why the agent cannot go on, in place of an error
        self.interval = real_number("interval", interval, 0, 60)
        self.running = True

    def pause(self) -> None:
        """Wait for `step` or `resume`. Any opponent still answers."""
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
        return f"<Autoplay by {self._name}: use .pause(), .step(), .resume() or .stop()>"

    def actions(self) -> ActionTable:
        """Return what the keys of autoplay and Esc do now."""
        return {"toggle_autoplay": self.toggle, "step_autoplay": self.step, "dismiss": self.stop}

    def toggle(self) -> None:
        """Pause or resume."""
        self.running = not self.running

    def delay(self) -> float:
        """Return the `interval` while it runs. In a pause, any opponent still answers."""
        if not self.running:
            return super().delay()
        return PATIENCE if self._answer else self.interval

    def controls(self, games_own: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the buttons to pause, step and stop."""
        toggle = Button("toggle_autoplay", icon="pause" if self.running else "play")
        return toggle, Button("step_autoplay", icon="step"), Button("dismiss", icon="close")

    def message(self) -> Message:
        """Return the agent's name."""
        return Message(f"Autoplay: {self._name}" + ("" if self.running else " (paused)"))

    def _advance(self, patience: float | None) -> bool:
        """Make one move. The end of the game and an agent's error both end autoplay."""
        try:
            moved = not self.history.board.over and super()._advance(patience)
        except BaseException as error:
            self.stop()
            if self._explain is None or not isinstance(error, ValueError):
                raise
            self._explain(f"With these rules, autoplay has to stop: {error}"[:300])
            return False
        if self.history.board.over:
            self.stop()
        return moved
