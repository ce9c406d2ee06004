"""Drivers that show an agent's moves one at a time: as an opponent, or in the player's place."""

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
from .driver import POLL_SECONDS, ActionTable, Driver, UpdateContext, start_task

#: An opponent waits this many seconds before it moves, so that the player sees two separate moves.
REPLY_DELAY = 0.2
#: The longest `interval` between the moves of autoplay, in seconds.
MAX_INTERVAL = 60
#: An agent's error is cut to this many characters when it is shown under the board.
MAX_ERROR_LENGTH = 300


class AgentDriver(Driver):
    """The driver of a turn-based game. If there is an `opponent`, it plays the opponent's moves.

    The subclass `Autoplay` adds an agent for the person's side.
    """

    def __init__(self, session: Session[Any], opponent: Player | None) -> None:
        super().__init__(session.history)
        self._opponents_side = 1 - session.player
        self._players = {Source.OPPONENT: opponent} if opponent else {}
        self._answer: Future[Any] | None = None  # the answer that an agent is computing
        self._plan: Iterator[Move] = iter(())  # plays the remaining moves of the last answer
        self._is_moving = False  # True while this driver is playing an agent's move
        self._has_failed = False  # if True, the opponent is not asked until the board changes

    @property
    def accepts_moves(self) -> bool:
        """Whether the player may move, which is always except on the opponent's turn."""
        board = self.history.board
        if Source.OPPONENT not in self._players or board.over:
            return True
        return bool(board.to_move != self._opponents_side)

    def board_changed(self, stepped: bool) -> None:
        """Discard the agent's pending moves and pause, unless this driver made the change."""
        self._has_failed = False
        if not self._is_moving:
            self._plan = iter(())
            self._answer = None
            self.running = False

    def delay(self) -> float:
        """Return the seconds until the opponent is asked for a move, or polled while it thinks."""
        if self.accepts_moves or self._has_failed:
            return inf
        return POLL_SECONDS if self._answer else REPLY_DELAY

    def tick(self) -> None:
        """Play the agent's next move, if the agent has decided on one."""
        self._has_failed = True  # stays True if the next line raises
        self._play_next_move(POLL_SECONDS)
        self._has_failed = False

    def catch_up(self) -> None:
        """Play the opponent's moves now, until it is the player's turn."""
        while not (self.accepts_moves or self._is_moving):
            self._play_next_move(None)

    def _play_next_move(self, timeout: float | None) -> bool:
        """Play one move for the agent whose turn it is, and return whether a move was played.

        If the agent needs more than `timeout` seconds, it keeps thinking on a thread until the
        next call. A `timeout` of None waits for as long as it takes.
        """
        if self._play_planned_move():
            return True
        source = Source.AGENT if self.accepts_moves else Source.OPPONENT
        player = self._players[source]
        board = self.history.board
        if self._answer is None:
            ask = partial(player.ask, player.look(board))
            self._answer = start_task(ask, in_background=timeout is not None)
        if wait([self._answer], timeout).not_done:
            return False
        answer = self._answer
        self._answer = None
        self._plan = play_answer(board, answer.result(), partial(self.history.play, source=source))
        return self._play_planned_move()

    def _play_planned_move(self) -> bool:
        """Play the next move of the agent's last answer, and return False if none is left."""
        self._is_moving = True
        try:
            return next(self._plan, None) is not None
        finally:
            self._is_moving = False


class Autoplay(AgentDriver):
    """Controls an agent that plays in place of the player. `Game.autoplay` returns one.

    Attributes
    ----------
    running : bool
        True while the agent keeps moving, and False while autoplay is paused.
    interval : float
        The seconds between moves.
    """

    has_own_pause = True
    autoplaying = True

    def __init__(
        self,
        session: Session[Any],
        opponent: Player | None,
        updating: UpdateContext,
        agent: Agent,
        interval: float,
        show_error: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__(session, opponent)
        player = Player(agent, session.board.seed)
        self._players[Source.AGENT] = player
        self._agent_name = player.name
        self._updating = updating
        self._show_error = show_error  # if given, an agent's ValueError is shown and not raised
        self.interval = real_number("interval", interval, 0, MAX_INTERVAL)
        self.running = True

    def pause(self) -> None:
        """Pause until `step` or `resume` is called. An opponent still replies to the last move."""
        with self._updating():
            self.running = False

    def resume(self) -> None:
        """Continue after a pause."""
        with self._updating():
            self.running = True

    def stop(self) -> None:
        """End autoplay, and give the game back to the player."""
        with self._updating():
            self.end()

    def step(self) -> bool:
        """Pause, play one move, and return whether there was a move to play."""
        with self._updating():
            self.running = False
            return self._play_next_move(None)

    def finish(self) -> None:
        """Play to the end of the game at once. This needs no timers, so it works on any backend."""
        with self._updating():
            while self.step():
                pass

    def __repr__(self) -> str:
        return f"<Autoplay by {self._agent_name}: use .pause(), .step(), .resume() or .stop()>"

    def actions(self) -> ActionTable:
        """Return the actions that pause, step and stop autoplay, by name."""
        return {"toggle_autoplay": self.toggle, "step_autoplay": self.step, "dismiss": self.stop}

    def toggle(self) -> None:
        """Pause or resume."""
        self.running = not self.running

    def delay(self) -> float:
        """Return the seconds until the next move. While paused, only an opponent's reply is due."""
        if not self.running:
            return super().delay()
        return POLL_SECONDS if self._answer else self.interval

    def controls(self, game_controls: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the buttons that pause, step and stop autoplay, in place of the game's buttons."""
        return (
            Button("toggle_autoplay", icon="pause" if self.running else "play"),
            Button("step_autoplay", icon="step"),
            Button("dismiss", icon="close"),
        )

    def message(self) -> Message:
        """Return a message that names the agent, and says if autoplay is paused."""
        suffix = "" if self.running else " (paused)"
        return Message(f"Autoplay: {self._agent_name}{suffix}")

    def _play_next_move(self, timeout: float | None) -> bool:
        """Play one move as the base class does. Stop autoplay if the game ends or on an error."""
        try:
            moved = not self.history.board.over and super()._play_next_move(timeout)
        except BaseException as error:
            self.stop()
            if self._show_error is None or not isinstance(error, ValueError):
                raise
            self._show_error(f"With these rules, autoplay has to stop: {error}"[:MAX_ERROR_LENGTH])
            return False
        if self.history.board.over:
            self.stop()
        return moved
