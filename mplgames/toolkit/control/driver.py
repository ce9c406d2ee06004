"""Drivers, which decide what game is displayed and advance it on a timer.

Exactly one driver is active at a time. `Ticker` runs a real-time game, `AgentDriver` a turn-based
game with any opponent, `Autoplay` an agent in the player's place, and `Replay` a playback.
"""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from math import inf
from typing import Any, TypeVar

from ...core.history import History, Source
from ...core.session import Session
from ..review import ReviewedMove
from ..view import GameView
from ..widgets.values import Button, Message, Slider
from .pause import Pause

#: The figure blocks for this many seconds on a background task, and then polls at this interval.
POLL_SECONDS = 0.03
#: Returns a context manager that updates and repaints the figure on exit.
UpdateContext = Callable[[], AbstractContextManager[None]]
#: Maps the name of an action to the function that performs it.
ActionTable = Mapping[str, Callable[..., object]]
_T = TypeVar("_T")


class Driver:
    """The base class of drivers. By itself it never ticks, and only the player makes moves."""

    #: The names of the actions that are unavailable while this driver is active.
    refused_actions: tuple[str, ...] = ()
    #: True if `toggle` pauses this driver, and the game's pause and `overlay` do not.
    has_own_pause = False
    #: In a driver that `has_own_pause`, True while it is not paused.
    running = False
    #: Whether the panel from the game's `overlay` hook is shown.
    shows_overlay = True
    #: True after `end`. The controller then switches to the game's default driver.
    is_finished = False
    #: Who is recorded as the maker of a move that a hook plays now.
    source = Source.HAND
    # The values of the `UiInfo` fields with these names.
    replaying = False
    autoplaying = False

    def __init__(self, history: History[Any]) -> None:
        #: The displayed game, with its cursor at the displayed move.
        self.history = history
        #: The same game with its cursor at the latest move, to retry, review or save.
        self.full_history = history

    @property
    def accepts_moves(self) -> bool:
        """Whether the player may move."""
        return True

    @property
    def hides_board(self) -> bool:
        """Whether the cells are hidden, so that the player cannot study them during a pause."""
        return self.history.paused

    @property
    def can_review(self) -> bool:
        """Whether to offer a review of the displayed game."""
        return self.history.board.over and self.history.cursor > 0

    @property
    def remark(self) -> ReviewedMove | None:
        """The review's comment on the next move from the displayed position, if there is one."""
        return None

    def actions(self) -> ActionTable:
        """Return the actions that this driver overrides while it is active, by name."""
        return {}

    def toggle(self) -> None:
        """Pause or resume, if this driver `has_own_pause`."""

    def step(self) -> object:
        """Pause, and advance by one tick or one agent's move. The base class does nothing."""

    # Called by the controller

    def end(self) -> None:
        """Stop this driver permanently."""
        self.running = False
        self.is_finished = True

    def board_changed(self, stepped: bool) -> None:
        """Respond to a change in the player's game: a move if `stepped`, or else undo or redo."""

    def delay(self) -> float:
        """Return the seconds from one `tick` to the next, or `inf` while there is nothing to do."""
        return inf

    def tick(self) -> None:
        """Advance by one step. The controller calls this when `delay` has passed."""

    def catch_up(self) -> None:
        """Do at once the work that would wait for a timer, because the figure has no timers."""

    # The toolbar and the footer

    def toolbar(self) -> tuple[tuple[Button, ...], Slider] | None:
        """Return buttons and a slider that replace the game's toolbar, or None to keep that."""
        return None

    def controls(self, game_controls: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the buttons under the board, given those from the game's `controls` hook."""
        return game_controls

    def message(self) -> Message | None:
        """Return a message that replaces the game's message under the board, or None."""
        return None


class Ticker(Driver):
    """The driver of a real-time game. It calls the game's `tick` every `tick_seconds`."""

    hides_board = False  # the player needs to see the board before resuming

    def __init__(self, session: Session[Any], game: GameView[Any], pause: Pause) -> None:
        super().__init__(session.history)
        self._session = session
        self._game = game
        self._pause = pause

    def step(self) -> None:
        """Pause, and tick once."""
        if self._pause.can_tick:
            self._pause.interrupt()
            self.tick()

    def delay(self) -> float:
        """Return the game's `tick_seconds` while it runs, and otherwise `inf`.

        If several figures show one board, only the newest figure ticks.
        """
        if self._pause.can_tick and not self.history.paused and self._session.is_newest_on_board:
            return self._game.tick_seconds or inf
        return inf

    def tick(self) -> None:
        """Call the game's `tick` hook, and record its moves as made by the clock."""
        self.source = Source.CLOCK
        try:
            self._game.tick()
        except Exception:
            self._pause.interrupt()  # otherwise the hook would raise again at every tick
            raise
        finally:
            self.source = Source.HAND

    def controls(self, game_controls: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return a run or pause button and a step button, followed by the game's buttons."""
        paused = self.history.paused
        icon = "play" if paused else "pause"
        run = Button("pause", icon=icon, lit=paused, enabled=not self.history.board.over)
        step = Button("step_once", icon="step", enabled=self._pause.can_tick)
        return (run, step, *game_controls)

    def message(self) -> Message | None:
        """Return "Paused." during a pause. A simulation, which has no ending, keeps its message."""
        if self.history.paused and self.history.board.has_ending:
            return Message("Paused.", "accent")
        return None


def start_task(task: Callable[[], _T], in_background: bool) -> Future[_T]:
    """Call `task`, on a new thread if `in_background`, and return a future for its result."""
    future: Future[_T] = Future()

    def run_task() -> None:
        """Call the task, and store its result or its exception in the future."""
        try:
            future.set_result(task())
        except BaseException as error:  # SystemExit too, or the future would never be done
            future.set_exception(error)

    if in_background:
        # A daemon thread, so that an agent's endless loop cannot keep Python from exiting.
        threading.Thread(target=run_task, daemon=True).start()
    else:
        run_task()
    return future
