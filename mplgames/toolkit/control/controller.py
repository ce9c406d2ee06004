"""The one owner of what is on show. It follows the session, and keeps the interface in step."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import lru_cache
from math import inf
from time import perf_counter
from typing import Any, Generic

from ...core.agents import Agent, name_of
from ...core.grid import Cell
from ...core.history import B, Event, History, Source
from ...core.records import Recorder
from ...core.rules import Move
from ...core.session import Session
from ...core.storage.files import FilePath
from ..draw.annotation import Annotation
from ..draw.camera import Camera
from ..draw.geometry import MAX_SIDE
from ..draw.scene import Scene
from ..draw.shapes import Box
from ..draw.theme import Theme
from ..hooks import GameHooks, UiInfo
from ..input.intents import HitMap
from ..input.pointer import Pointer
from ..sound import Sound
from ..widgets.layout import Needs
from ..widgets.values import Message
from . import background
from .autoplay import Autoplay, Opponent
from .compose import Composer
from .driver import Driver, Ticker
from .replay import Replay
from .state import Surface, UiState

#: The events that users can follow. A change is any move, undo, redo or restart.
EVENTS = ("move", "win", "loss", "draw", "end", "change")
#: A warning stays for this many seconds, however the board changes.
WARNING_SECONDS = 5


def check_board(game: GameHooks[Any], board: object) -> None:
    """Raise ValueError unless a game's figure can show a board."""
    if not isinstance(board, game.rules):
        raise ValueError(f"board must be a {game.title} board, not {board!r:.60}")
    if max(board.shape) > MAX_SIDE:
        size = "{}x{}".format(*board.shape)
        raise ValueError(f"a figure shows at most {MAX_SIDE}x{MAX_SIDE} cells, not {size}")


def has_hook(game: GameHooks[Any], name: str) -> bool:
    """Return whether a game has its own version of a hook."""
    return getattr(type(game), name) is not getattr(GameHooks, name)


class Controller(Generic[B]):
    """Holds a game's `UiState` and its one `Driver`.

    Attributes
    ----------
    game : GameHooks
    session : Session
    surface : Surface
    ui : UiState
    composer : Composer
    recorder : Recorder
    hits : HitMap or None
        Where things are in the latest scene for the screen.
    callbacks : dict
        The user's functions for each of the `EVENTS`.
    annotation : Annotation or None
        The user's values.
    sound : Sound or None
    first_theme : Theme
    plays : int
        How many moves the game's hooks have tried.
    """

    def __init__(
        self,
        game: GameHooks[B],
        session: Session[B],
        surface: Surface,
        theme: Theme,
        labels: bool,
        opponent: Agent | None,
    ) -> None:
        if opponent is not None and (session.board.to_move is None or game.tick_seconds):
            raise ValueError(f"{game.title} takes no opponent: it has no turns for two players")
        self.game, self.session, self.surface = game, session, surface
        pointer = Pointer(game.swipes, has_hook(game, "drag"))
        self.ui = UiState(theme, lru_cache(1024)(game.look), labels, pointer)
        self.composer = Composer(game, session, self.ui, surface)
        self.hits: HitMap | None = None
        self.callbacks: dict[str, list[Callable[[Any], object]]] = {name: [] for name in EVENTS}
        self.annotation: Annotation | None = None
        self.sound: Sound | None = None
        self.plays = 0
        self._resumes = False  # whether the pause ends when the player comes back
        self.first_theme = theme
        self._opponent_agent, self._source = opponent, Source.HAND
        self._opponent_name = None if opponent is None else name_of(opponent)
        self._shape = session.board.shape
        self._seat_usual_driver()
        self.recorder = Recorder(
            session, self.warn, listen=game.keeps_records, opponent=self._opponent_name
        )

    def start(self) -> None:
        """Begin to follow the session, now that there is a figure."""
        if self.session.history.cursor:
            self._pause_real_time()
        self.session.listeners.append(self._hear)
        self._let_driver_catch_up()

    def shut_down(self) -> None:
        """Let go of everything, because the figure is gone."""
        self.ui.driver, self.ui.animation = Driver(), None
        self.session.close()
        if self.sound:
            self.sound.close()

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted."""
        return self.surface.updating()

    # What there is

    @property
    def history(self) -> History[B]:
        """The game on show, which during a replay is the replay's."""
        return self.ui.replay.history if self.ui.replay else self.session.history

    @property
    def driver(self) -> Driver:
        """The driver that is in charge."""
        return self.ui.driver

    @property
    def autoplay(self) -> Autoplay | None:
        """The driver, if it is autoplay."""
        return self.ui.driver if isinstance(self.ui.driver, Autoplay) else None

    @property
    def is_held(self) -> bool:
        """Whether a panel or a pause keeps the driver from going on."""
        if self.ui.driver is not self._usual_driver:  # these have a pause of their own
            return self.ui.panel is not None
        composer = self.composer
        return bool(self.session.history.paused or composer.panel() or composer.waits_for_keys)

    @property
    def is_zoomable(self) -> bool:
        """Whether the board is too big for comfortable cells."""
        return self.hits is not None and self.hits.layout.zoomable

    def info(self) -> UiInfo:
        """Return what hooks may know of the interface."""
        ui = self.ui
        return UiInfo(
            cursor=ui.cursor if ui.cursor_shows else None,
            pressed=ui.pointer.pressed,
            double_click=ui.double_click,
            drag_start=ui.drag_start,
            paused=self.session.history.paused and not ui.replay,
            replaying=ui.replay is not None,
            autoplaying=self.autoplay is not None,
            labels=ui.labels,
            sound=self.sound is not None and not self.sound.muted,
            zoomable=self.is_zoomable,
            can_animate=self.surface.can_animate,
            opponent=self._opponent_name,
        )

    # Scenes, for the figure

    def needs(self) -> Needs:
        """Return what the game asks of its layout."""
        return self.composer.needs()

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the present scene. One that is not `live` is for a file."""
        if not live:
            self.ui.annotator.collect(None)
        scene, hits = self.composer.scene(screen, scale, live)
        if live:
            was_zoomable, self.hits = self.is_zoomable, hits
            if self.is_zoomable != was_zoomable:  # hooks have read the old value
                return self.scene(screen, scale, live)
            if not scene.animated:
                self.ui.animation = None
        return scene

    def color_of(self, row: int, col: int) -> str:
        """Return the present colour of a cell."""
        view = slice(row, row + 1), slice(col, col + 1)
        return self.composer.cells(view).look_at(row, col).color

    def is_covered(self, x: int, y: int) -> bool:
        """Return whether a panel or a button lies over a pixel."""
        return self.hits is not None and self.hits.widgets.button_at(x, y) is not None

    def set_abandoned(self, abandoned: bool) -> None:
        """Stop the clock while the player is away. A game in real time then waits for a key."""
        history = self.session.history
        if abandoned and history.clock.running:
            history.paused, self._resumes = True, not self.game.tick_seconds
        elif self._resumes and not abandoned:
            history.paused = self._resumes = False

    def advance_animation(self) -> None:
        """Bring any animation up to the clock."""
        if self.ui.animation:
            self.ui.animation.advance()

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do, or the clock on show changes."""
        clock = self.session.history.clock
        return min(
            1 - clock.elapsed % 1 if clock.running and self.game.timed else inf,
            background.PATIENCE if self.ui.annotator.is_busy else inf,
            self.ui.driver.wake_in(),
        )

    def tick(self) -> None:
        """Do what is due."""
        self.ui.annotator.collect(0)
        self.ui.driver.tick()

    # Playing

    def play(self, move: Move) -> bool:
        """Make the player's move, or in a tick the clock's, unless something is in the way."""
        self.plays += 1
        opponent = self._opponent
        if self.ui.replay or self.composer.panel() or (opponent and opponent.is_to_move):
            return False
        history = self.session.history
        if self.ui.annotator.annotation and not history.board.over:
            history.note_aid(self.ui.annotator.name)
        history.paused = False  # in real time, even a key that changes nothing goes on
        return history.play(move, self._source)

    def note_help(self, help: str) -> None:
        """Bar an unfinished game from the records, if it is the one on show."""
        own = self.session.history
        if self.history.id == own.id and not own.board.over:
            own.note_aid(help)

    def history_to_review(self) -> History[B]:
        """Return a copy of all of the game on show. For an unfinished game, a review is help."""
        self.note_help("a review")
        return (self.ui.replay.whole if self.ui.replay else self.session.history).copy()

    def restart(self, board: B, resume: bool = False) -> None:
        """Begin a game on `board` or, to `resume`, go back to one with its settings."""
        check_board(self.game, board)
        (self.session.change_settings if resume else self.session.restart)(board)

    def step_through_history(self, forwards: bool) -> bool:
        """Redo or undo: against an opponent a pair of moves, and in real time with a pause."""
        if self.ui.replay and self.history.id != self.session.history.id:
            return False  # the game is out of sight, behind another one's replay
        player = 0 if self._opponent else None
        moved = self.session.redo(player) if forwards else self.session.undo(player)
        if moved:
            self._pause_real_time()
        return moved

    def retry(self) -> None:
        """Begin the game on show again."""
        self.session.retry(self.ui.replay.whole if self.ui.replay else self.session.history)

    def pause(self) -> None:
        """Pause or go on: a replay, autoplay, or else the game."""
        history = self.session.history
        if self.ui.replay:
            self.ui.replay.toggle()
        elif self.autoplay:
            self.autoplay.running = not self.autoplay.running
        elif history.paused:
            history.paused = False
        else:
            history.paused = history.clock.running or self.ui.driver.running

    def start_autoplay(self, agent: Agent, interval: float) -> Autoplay:
        """Put an agent at the controls."""
        autoplay = Autoplay(self, agent, interval, self._opponent)
        self._seat(autoplay)
        return autoplay

    def start_replay(self, history: History[B] | None = None) -> Replay:
        """Show a game from its start: by default, this one."""
        own = self.session.history
        if history is None and self.composer.hides_board and own.under_way and self.game.timed:
            own.note_aid("a replay in a pause")  # it shows the board while the clock stands
        replay = Replay(self, history or own)
        self._seat(replay)
        return replay

    def release(self, driver: Driver) -> None:
        """Take a driver out of the slot, if it is there."""
        if self.ui.driver is driver:
            self._usual_driver.board_changed()
            self._seat(self._usual_driver)
            self._pause_real_time()
            self._let_driver_catch_up()

    # The interface

    def say(self, message: Message, at_least: float = 0) -> None:
        """Show a message until the board changes, and for `at_least` some seconds."""
        self.ui.notice, self.ui.notice_until = message, perf_counter() + at_least

    def warn(self, words: str) -> None:
        """Tell the player of trouble that does not stop play."""
        print(f"mplgames: {words}", file=sys.stderr)
        self.say(Message(words, "danger"), WARNING_SECONDS)

    def show_error(self, error: Exception) -> None:
        """Show what went wrong in a hook or a callback."""
        self.say(Message(f"{type(error).__name__}: {error}"[:300], "danger"))

    def set_theme(self, theme: Theme) -> None:
        """Change the colours, and ask the game again what each code looks like."""
        self.ui.theme, self.ui.look = theme, lru_cache(1024)(self.game.look)

    def set_sound(self, on: bool, music: FilePath | None = None) -> None:
        """Turn sounds on or off."""
        if on and self.sound is None:
            self.sound = Sound(self.warn, music)
        if self.sound:
            self.sound.muted = not on

    def look_at(self, cell: Cell) -> None:
        """Pan a zoomed board so that a cell is in view."""
        if self.hits:
            self.ui.camera = self.ui.camera.following(self.hits.layout.geometry, cell)

    def zoom(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """Zoom about a pixel, or else the cursor or the middle. A factor of 0 shows everything."""
        ui = self.ui
        if not factor or self.hits is None:
            ui.camera = ui.camera._replace(zoom=0)
            return
        geometry = self.hits.layout.geometry
        box = geometry.box(*ui.cursor) if ui.cursor and ui.cursor_shows else geometry.view
        x, y = about or ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        ui.camera = ui.camera.zoomed(geometry, self.hits.layout.scale, factor, x, y)

    def annotate(self, annotation: Annotation | None) -> None:
        """Show the user's values. If they cannot be shown, those from before stay."""
        before, self.annotation = self.annotation, annotation
        try:
            self._refresh_annotation()
        except Exception:
            self.annotation = before
            self._refresh_annotation()
            raise

    def _refresh_annotation(self) -> None:
        """Evaluate the game's own values, or else the user's, for the board on show."""
        board = self.history.board
        annotation = self.game.own_annotation() or self.annotation
        try:
            self.ui.annotator.update(annotation, board, self.ui.theme, self.surface.timers_run)
        except Exception:
            self.annotation = None
            raise
        if annotation and self.session.history.under_way:
            self.note_help(annotation.name)

    def show_change(self, stepped: bool) -> None:
        """Drop what was about the board as it used to be, and tell the game."""
        ui = self.ui
        ui.animation, ui.overlay_closed = None, False
        if perf_counter() >= ui.notice_until:
            ui.notice = None
        try:
            self.game.changed(stepped)
        finally:
            self._refresh_annotation()

    def _hear(self, event: Event) -> None:
        if event in (Event.AID, Event.CLOSE):
            return
        is_change = event in (Event.MOVE, Event.SEEK, Event.SWITCH)
        callbacks = self.callbacks.get(event, []) + (self.callbacks["change"] if is_change else [])
        # A stack, so that an error in a user's function cannot keep the later steps from running.
        with self.updating(), ExitStack() as later:
            later.callback(self._let_driver_catch_up)
            for callback in reversed(callbacks):
                later.callback(callback, self.game)
            if is_change:
                self._follow(event)
            if event is Event.SWITCH and self.session.history.cursor:
                self._pause_real_time()

    def _follow(self, event: Event) -> None:
        ui = self.ui
        if event is Event.SWITCH:
            self._seat_usual_driver()
            ui.pointer.reset()
            self.surface.reset_patches()
        elif ui.replay:
            ui.driver = self._usual_driver
        ui.driver.board_changed()
        ui.panel = None
        if self.session.board.shape != self._shape:
            ui.camera, ui.cursor, ui.cursor_shows = Camera(), None, False
            if self.annotation and not callable(self.annotation.values):
                self.annotation = None
        self.show_change(stepped=event is Event.MOVE)
        self._shape = self.session.board.shape
        if event is Event.SWITCH:
            self.surface.fit_figure()
        if event is Event.MOVE and self.sound and (cue := self.game.cue()):
            self.sound.play(cue)

    def _seat_usual_driver(self) -> None:
        """Make the driver that a new game has when neither autoplay nor a replay is on."""
        agent = self._opponent_agent
        self._opponent = None if agent is None else Opponent(self, agent)
        self._usual_driver: Driver = self._opponent or Driver()
        if self.game.tick_seconds:
            self._usual_driver = Ticker(self, self._tick_game, lambda: self.game.tick_seconds)
        self.ui.driver = self._usual_driver

    def _seat(self, driver: Driver) -> None:
        before = self.history
        self.ui.driver = driver
        if self.history is not before:
            self.show_change(stepped=False)

    def _let_driver_catch_up(self) -> None:
        if not self.surface.has_timers:
            self.ui.driver.catch_up()

    def _pause_real_time(self) -> None:
        """Let the player see where things stand before the ticks go on."""
        board = self.session.board
        if self.game.tick_seconds and not board.over and board.status != "ready":
            self.session.history.paused = True

    def _tick_game(self) -> None:
        self._source = Source.CLOCK
        try:
            self.game.tick()
        except Exception:
            self.session.history.paused = True  # or it would fail again at every tick
            raise
        finally:
            self._source = Source.HAND
