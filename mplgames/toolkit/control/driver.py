"""Drivers. One is in charge at a time: it says which game is on show, and moves it by itself."""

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

#: A figure waits this many seconds for an answer. After that it goes on, and looks again as often.
PATIENCE = 0.03
#: Returns a context at whose end the controller shows what a driver has done.
Changing = Callable[[], AbstractContextManager[None]]
#: Functions by the name of the action that each performs.
ActionTable = Mapping[str, Callable[..., object]]
_T = TypeVar("_T")


class Driver:
    """The driver of a game that waits for the player's moves, and the base of all others."""

    refused: tuple[str, ...] = ()  #: The actions that do not apply.
    has_own_pause = False  #: Whether it goes on regardless of the game's pause and panel.
    shows_overlay = True  #: Whether the game's own panel is shown.
    running = False  #: If it has its own pause, whether it goes on by itself.
    is_finished = False  #: Whether it has stopped for good, so that the usual driver takes over.
    source = Source.HAND  #: Who is recorded as making a move that a hook plays now.
    replaying = autoplaying = False  # for `UiInfo`

    def __init__(self, history: History[Any]) -> None:
        self.history = history  #: The game on show, at the move on show.
        self.whole = history  #: That game at its latest move, to retry, review or save.

    @property
    def accepts_moves(self) -> bool:
        """Whether the player may move."""
        return True

    @property
    def hides_board(self) -> bool:
        """Whether the cells are hidden, so that a pause gives no time to think."""
        return self.history.paused

    @property
    def can_review(self) -> bool:
        """Whether to offer a review of the game on show."""
        return self.history.board.over and self.history.cursor > 0

    @property
    def remark(self) -> ReviewedMove | None:
        """What a review says of the position on show."""
        return None

    def actions(self) -> ActionTable:
        """Return the actions that mean something else while this driver is in charge."""
        return {}

    def toggle(self) -> None:
        """Pause or go on, if this driver `has_own_pause`."""

    def step(self) -> object:
        """Pause, and make one tick or one of the agent's moves, if this driver has any."""

    # What the controller tells a driver

    def end(self) -> None:
        """Stop for good."""
        self.running, self.is_finished = False, True

    def board_changed(self, stepped: bool) -> None:
        """Respond to a move in the player's game if `stepped`, or else to an undo or a redo."""

    def delay(self) -> float:
        """Return the seconds from one `tick` to the next, or `inf` while there is nothing to do."""
        return inf

    def tick(self) -> None:
        """Take the next step. The controller keeps the time."""

    def catch_up(self) -> None:
        """Do now what would otherwise wait for a timer, in a figure that has none."""

    # The bars

    def toolbar(self) -> tuple[tuple[Button, ...], Slider] | None:
        """Return buttons and a slider, or None to leave the toolbar to the game."""
        return None

    def controls(self, games_own: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the buttons under the board."""
        return games_own

    def message(self) -> Message | None:
        """Return the words under the board, or None to leave them to the game."""
        return None


class Ticker(Driver):
    """Calls a real-time game's `tick` every `tick_seconds`, while it runs."""

    hides_board = False  # the player must see where to go on

    def __init__(self, session: Session[Any], game: GameView[Any], pause: Pause) -> None:
        super().__init__(session.history)
        self._session = session
        self._game = game
        self._pause = pause

    def step(self) -> None:
        """Pause, and tick once."""
        if self._pause.can_tick:
            self._pause.interrupted()
            self.tick()

    def delay(self) -> float:
        """Return the game's `tick_seconds` while it runs. Of a board's views, the latest ticks."""
        if self._pause.can_tick and not self.history.paused and self._session.is_latest_view:
            return self._game.tick_seconds or inf
        return inf

    def tick(self) -> None:
        """Call the game's `tick`, whose moves are the clock's."""
        self.source = Source.CLOCK
        try:
            self._game.tick()
        except Exception:
            self._pause.interrupted()  # or it would fail again at every tick
            raise
        finally:
            self.source = Source.HAND

    def controls(self, games_own: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the buttons to run or pause and to step, and then the game's own."""
        paused, over = self.history.paused, self.history.board.over
        run = Button("pause", icon="play" if paused else "pause", lit=paused, enabled=not over)
        return run, Button("step_once", icon="step", enabled=self._pause.can_tick), *games_own

    def message(self) -> Message | None:
        """Say that a game is paused. A simulation keeps its own words."""
        is_waiting = self.history.paused and self.history.board.has_ending
        return Message("Paused.", "accent") if is_waiting else None


def start_work(work: Callable[[], _T], in_background: bool) -> Future[_T]:
    """Begin slow work, such as an agent's, `in_background` if it must not hold up the figure."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # or an agent that exits would be awaited for ever
            future.set_exception(error)

    if in_background:  # a daemon, so that an endless loop cannot keep Python from exiting
        threading.Thread(target=run, daemon=True).start()
    else:
        run()
    return future
