"""The state of a game's interface, such as its panel, its message and its driver."""

import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from math import inf
from time import perf_counter
from typing import Any, Generic

from ...core.agents import Agent, Player
from ...core.history import B, Event, History, Source, call_all
from ...core.records import Recorder
from ...core.rules import Move, is_built_in
from ...core.session import Session
from ..cues import Cue
from ..draw.animation import Animation
from ..draw.annotation import Annotation
from ..events import DisplayInfo
from ..input.pointer import HitMap, OnCell, Pointer
from ..sound import Sound
from ..view import GameView, UiInfo
from ..widgets.values import Button, Message, Panel
from .annotator import Annotator
from .autoplay import AgentDriver, Autoplay
from .checks import call_for_one, check_board, checked_look, overrides
from .driver import PATIENCE, Changing, Driver, Ticker
from .pause import Pause
from .replay import Replay
from .settings_form import SettingsForm
from .viewpoint import Viewpoint

#: The events that users can follow. A change is any move, undo, redo or restart.
EVENTS = ("move", "win", "loss", "draw", "end", "change", "options")
#: A warning stays for this many seconds, however the board changes.
WARNING_SECONDS = 5
#: What the player is told at a game's first help.
NO_RECORD = "This game now sets no record."
#: A timer may ring this many seconds early.
EARLY = 0.003
PAUSED = Panel("Paused", buttons=(Button("pause", label="Resume", lit=True),), on_board=True)
#: The board's results are player 0's, so they change places for a person who is player 1.
_FOR_PLAYER_1 = {Event.WIN: Event.LOSS, Event.LOSS: Event.WIN}


class Controller(Generic[B]):
    """The state of one game's interface. Others read its attributes, and only it writes them.

    `updating` returns a context at whose end the figure is repainted, and `display` returns what
    the figure can do now. No hook is called until `start`, since hooks read from the controller.
    """

    def __init__(
        self,
        game: GameView[B],
        session: Session[B],
        options: dict[str, Any],
        opponent: Agent | None,
        updating: Changing,
        display: Callable[[], DisplayInfo],
    ) -> None:
        self.game, self.session, self.updating, self.display = game, session, updating, display
        self.takes_typing = overrides(game, "typed")
        self.pointer = Pointer(game.swipes, drags=overrides(game, "drag"))
        self.viewpoint, self.annotator = Viewpoint(session.board.shape), Annotator()
        self.callbacks: dict[str, list[Callable[[Any], object]]] = {name: [] for name in EVENTS}
        self.opened: Panel | SettingsForm | None = None  #: The panel that the player opened.
        self.notice: Message | None = None  #: The latest message from `say` or `warn`.
        self.says_no_record = False  #: Whether the game's first help was a moment ago.
        self._no_record_until = 0.0
        self.animation: Animation | None = None
        self.annotation: Annotation | None = None  #: The user's. A game's own takes its place.
        self._notice_until, self._overlay_closed = 0.0, False
        self._sound: Sound | None = None
        # Of the hook that is running: what called it, and how many moves it has tried.
        self._intent: OnCell | None = None
        self._moves_tried = 0
        self._stroke_end: int | None = None  # the history's cursor after a drag's latest move
        self._waiting_since = inf  # when the driver's present delay began, by `perf_counter`
        self._is_away = False
        self._pause = Pause(session, real_time=bool(game.tick_seconds))
        self._agent = opponent
        self._opponent = self._new_opponent()
        self.driver = self._usual_driver()
        self.options = options
        self._on_show = session.history, session.history.cursor  # what the game was last told of

    def start(self) -> None:
        """Show the game, and follow it from now on."""
        game, session = self.game, self.session
        self._pause.figure_opened(game.timed)
        self._pause.game_shown()
        self.set_options()
        self.recorder = Recorder(session, self.warn, listen=game.keeps_records)
        self.show_change(stepped=False)
        session.listeners.append(self._on_session_event)
        self._follow_driver()
        if overrides(game, "tick") and not overrides(game, "tick_seconds"):
            self.warn(f"{type(game).__name__}.tick is never called: set `tick_seconds` too.")

    def shut_down(self) -> None:
        """Stop the driver, the clock and the sound, because the figure is gone."""
        self._use_idle_driver()
        self.session.close()
        self.session.listeners.append(self._use_idle_driver)  # code may still restart and save
        if self._sound:
            self._sound.close()

    # What is on show

    @property
    def form(self) -> SettingsForm | None:
        """The settings panel, if it is open."""
        return self.opened if isinstance(self.opened, SettingsForm) else None

    @property
    def menu_rows(self) -> list[Button]:
        """The rows of the open panel that can be chosen."""
        menu = self.opened.menu if isinstance(self.opened, Panel) else ()
        return [row for row, _ in menu if row.enabled]

    @property
    def chosen_row(self) -> Button | None:
        """The one of those that the mouse or the arrow keys are on."""
        row = self.pointer.hovered_button
        return row if row in self.menu_rows else None

    @property
    def waits_for_keys(self) -> bool:
        """Whether a game that is played with the keys has yet to be clicked, and to begin."""
        has_begun = self.driver.history.cursor or self.driver.has_own_pause
        return self.game.needs_keys and not has_begun and self.display().lacks_keys

    def panel(self) -> Panel | None:
        """Return the panel that is on top."""
        if isinstance(self.opened, SettingsForm):
            return self.opened.panel()
        if self.opened or not self.driver.shows_overlay:
            return self.opened
        if self.driver.hides_board:
            return PAUSED
        return None if self._overlay_closed else call_for_one(Panel | None, self.game.overlay)

    def info(self) -> UiInfo:
        """Return what hooks may know of the interface."""
        intent, driver, display = self._intent, self.driver, self.display()
        return UiInfo(
            cursor=self.viewpoint.cursor,
            pressed=self.pointer.pressed,
            double_click=bool(intent and intent.double),
            drag_start=intent and intent.start,
            paused=driver.history.paused,
            replaying=driver.replaying,
            autoplaying=driver.autoplaying,
            labels=self.options["labels"],
            sound=self.options["sound"],
            annotated=self.annotation is not None,
            zoomable=self.viewpoint.is_zoomable,
            can_animate=display.can_animate,
            opponent=self.session.opponent,
            touch=display.uses_touch,
            remark=driver.remark,
            player=self.session.player,
        )

    def set_options(self, **changes: Any) -> None:
        """Change the theme, the labels or the sound."""
        options = self.options | changes
        with self.updating():
            if options["sound"] and self._sound is None:
                self._sound = Sound(self.warn, options["music"])
                weakref.finalize(self, self._sound.close)  # also at exit, which it must not outlive
            if self._sound:
                self._sound.muted = not options["sound"]
            self.options = options
            self.look = lru_cache(1024)(partial(checked_look, self.game.look))
            for callback in list(self.callbacks["options"]):
                callback(self.game)

    def open_panel(self, panel: Panel | SettingsForm | None) -> None:
        """Lay a panel over the game, or close the open one with None."""
        self.opened, self.pointer.hovered_button = panel, None

    def close_overlay(self) -> None:
        """Hide the game's own panel until the board changes."""
        self._overlay_closed = True

    def say(self, words: str, tone: str = "muted", at_least: float = 0) -> None:
        """Show a message until the board changes, and for `at_least` some seconds."""
        self.notice, self._notice_until = Message(words, tone), perf_counter() + at_least

    def unsay(self, words: str) -> None:
        """Take back a message from `say` that no longer holds, if it is still on show."""
        if self.notice and self.notice.words == words:
            self.notice = None

    def drop_no_record(self) -> None:
        """Stop saying that help has been used, since the player has gone on."""
        self.says_no_record = False

    def warn(self, words: str) -> None:
        """Tell the player of trouble that does not stop play."""
        print(f"mplgames: {words}", file=sys.stderr)
        self.say(words, "danger", WARNING_SECONDS)

    def animate(self, animation: Animation) -> None:
        """Show an animation in place of the board."""
        self.animation = animation

    def prepare_file(self) -> None:
        """Wait for any values that are being worked out, since a file is drawn only once."""
        if not self.display().is_taking_picture:
            self.annotator.collect(None)

    def note_scene(self, hits: HitMap, animated: bool) -> None:
        """Take note of where the scene on the screen has put things, and if it is still moving."""
        self.viewpoint.hits = hits
        if not animated:
            self.animation = None

    def annotate(self, annotation: Annotation | None) -> None:
        """Show the user's values. If they cannot be shown, those from before stay."""
        before, self.annotation = self.annotation, annotation
        self._refresh_annotation(fallback=before)

    def show_change(self, stepped: bool) -> None:
        """Clear the message, animation and values of the previous position, and tell the game."""
        history, remark = self.driver.history, self.driver.remark
        self._on_show, self.animation, self._overlay_closed = (history, history.cursor), None, False
        self._drop_notice()
        if perf_counter() >= self._no_record_until:
            self.says_no_record = False
        if history.board.shape != self.viewpoint.shape:
            self.viewpoint = Viewpoint(history.board.shape)
            if self.annotation and not callable(self.annotation.values):
                self.annotation = None
        self.viewpoint.look_at(*(remark.outlines if remark else ()))
        try:
            self.game.changed(stepped)
        finally:
            self._refresh_annotation()

    # Moves

    def act_on_cell(self, intent: OnCell) -> bool:
        """Pass a click, a drag or a character to its hook, and return whether that used it."""
        self._intent, self._moves_tried = intent, 0
        if intent.cell == intent.start:
            self._stroke_end = None
        try:
            used = getattr(self.game, intent.hook)(*intent.cell, intent.argument)
        finally:
            self._intent = None
        return bool(used or self._moves_tried)

    def make_move(self, move: Move) -> bool:
        """Make the player's move, or in a tick the clock's, unless something is in the way."""
        self._moves_tried += 1
        if not self.driver.accepts_moves or self.panel():
            return False
        history, source = self.session.history, self.driver.source
        # Only a game in real time gets here in a pause. Steering it plays on, and editing does not.
        if source is Source.HAND and not self._intent and history.board.has_ending:
            self._pause.played_on()
        if history.paused:
            self.note_help("moves in a pause")
        if values := self.annotator.annotation:
            self.note_help(values.name)
        is_drag = bool(self._intent and self._intent.start)
        moved = history.play(move, source, is_drag and self._stroke_end == history.cursor)
        if moved and is_drag:
            self._stroke_end = history.cursor
        return moved

    def note_help(self, words: str) -> None:
        """Bar the player's unfinished game from the records, if it is the one on show."""
        own = self.session.history
        if self.driver.history.id == own.id and not own.board.over:
            own.note_help(words)

    def history_to_review(self) -> History[B]:
        """Return a copy of all of the game on show. For an unfinished game, a review is help."""
        self.note_help("a review")
        return self.driver.whole.copy()

    def restart(self, board: B, resume: bool = False) -> None:
        """Begin a game on `board` or, to `resume`, go back to one with its settings."""
        check_board(self.game, board)
        (self.session.change_settings if resume else self.session.restart)(board)

    def undo_or_redo(self, action: str) -> bool:
        """Take back a move or make it again. Against an opponent, that is a pair of moves."""
        step = self.session.undo if action == "undo" else self.session.redo
        return action not in self.driver.refused and step()

    # Drivers and time

    def start_autoplay(self, agent: Agent, interval: float) -> Autoplay:
        """Let an agent play in place of the player."""
        if "autoplay" in self.driver.refused:
            raise ValueError("another game is on show: close its replay first")
        # The built-in agents assume the usual rules, so failing on a variant is no bug.
        is_built_in_agent = str(getattr(agent, "__module__", "")).startswith("mplgames.")
        may_fail = is_built_in_agent and not is_built_in(type(self.session.board))
        explain = self.say if may_fail and agent in self.game.agents().values() else None
        autoplay = Autoplay(self.session, self._opponent, self._changing, agent, interval, explain)
        with self._changing():
            self._put_in_charge(autoplay)
            self._waiting_since = -inf  # its first move is due at once
        return autoplay

    def start_replay(self, history: History[B] | None = None) -> Replay:
        """Show a game from its start: by default, the one on show."""
        whole = history or self.driver.whole
        is_own_game = whole.id == self.session.history.id
        replay = Replay(whole, self._changing, hides_own_game=not is_own_game)
        if is_own_game and self.driver.hides_board and self.game.timed:
            self.note_help("a replay in a pause")  # it shows the board while the clock stands
        with self._changing():
            self._put_in_charge(replay)
        return replay

    def toggle_pause(self) -> None:
        """Pause whatever runs, or go on."""
        if self.driver.has_own_pause:
            self.driver.toggle()
        else:
            self._pause.toggled()

    def set_away(self, away: bool) -> None:
        """Take note of whether the player has left the page."""
        self._is_away = away
        if away:
            self._interrupt()
        self._hold_clock()

    def keys_lost(self) -> None:
        """Take note that the keys now go elsewhere."""
        with self.updating():
            self.viewpoint.hide_cursor()
            self._interrupt()

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do, or the clock on show changes."""
        clock = self.driver.history.clock
        next_second = 1 - clock.elapsed % 1 if clock.running and self.game.timed else inf
        next_values = PATIENCE if self.annotator.is_busy else inf
        return min(max(self._driver_wait(), 0), next_second, next_values)

    def tick(self) -> bool:
        """Do what is due, and return whether more than the clock may have changed."""
        wait, was_busy = self._driver_wait(), self.annotator.is_busy
        self.annotator.collect(0)
        if wait < EARLY:
            # Keep the beat, but do not race to make up for a stall.
            self._waiting_since = perf_counter() + (wait if -wait < self.driver.delay() / 2 else 0)
            with self._changing():
                self.driver.tick()
        return wait < inf or was_busy or self.animation is not None

    def _driver_wait(self) -> float:
        """Return the seconds until the driver's tick. After any stop, that is its whole delay."""
        delay, now = self.driver.delay(), perf_counter()
        if delay == inf or self.opened or (not self.driver.has_own_pause and self._needs_player()):
            self._waiting_since = inf
            return inf
        self._waiting_since = min(self._waiting_since, now)
        return self._waiting_since + delay - now

    def _needs_player(self) -> bool:
        """Return whether the player must first answer a panel, click, or finish a stroke."""
        return bool(self.panel() or self.waits_for_keys or self.pointer.is_dragging)

    def _new_opponent(self) -> Player | None:
        return None if self._agent is None else Player(self._agent, self.session.board.seed)

    def _usual_driver(self) -> Driver:
        """Return a driver for the game while neither autoplay nor a replay is on."""
        if self.game.tick_seconds:
            return Ticker(self.session, self.game, self._pause)
        return AgentDriver(self.session, self._opponent)

    def _use_usual_driver(self) -> None:
        self._put_in_charge(self._usual_driver())
        self._pause.game_shown()

    def _use_idle_driver(self, event: Event | None = None) -> None:
        self.animation = None
        self._put_in_charge(Driver(self.session.history))

    def _put_in_charge(self, driver: Driver) -> None:
        self.driver.end()
        self.driver, self._waiting_since = driver, inf
        self._hold_clock()

    def _interrupt(self) -> None:
        if not self.driver.has_own_pause:
            self._pause.interrupted()

    def _hold_clock(self) -> None:
        watches_another = self.driver.history.id != self.session.history.id
        self._pause.set_absent(self._is_away or watches_another)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self.updating():
            try:
                yield
            finally:
                self._follow_driver()

    def _follow_driver(self) -> None:
        if self.driver.is_finished:
            self._use_usual_driver()
        (before, cursor), history = self._on_show, self.driver.history
        # The session tells of its own game's moves, but nothing tells of a replay's.
        has_moved = history.cursor != cursor and history is not self.session.history
        if has_moved or history is not before:
            self.show_change(stepped=history is before and history.cursor == cursor + 1)
        if not self.display().has_timers:
            self.driver.catch_up()

    # Following the session

    def _on_session_event(self, event: Event) -> None:
        if event is Event.HELP:
            self._say_no_record()
        elif event is Event.PAUSE:
            with self.updating():
                if self.driver.hides_board:  # the words may point at cells
                    self._drop_notice()
                    self.says_no_record = False
                self._count_values_as_help()
        elif event is not Event.CLOSE:
            with self.updating():
                call_all(self._steps_after(event))

    def _steps_after(self, event: Event) -> list[Callable[[], object]]:
        """Return what to do after a move, a result, an undo or a restart, with users' callbacks."""
        if self.session.player == 1:
            event = _FOR_PLAYER_1.get(event, event)
        steps: list[Callable[[], object]] = []
        callbacks = list(self.callbacks.get(event, []))
        if event in (Event.MOVE, Event.SEEK, Event.SWITCH):
            steps.append(partial(self._follow_change, event))
            callbacks += self.callbacks["change"]
        steps += [partial(callback, self.game) for callback in callbacks]
        return [*steps, self._follow_driver]

    def _say_no_record(self) -> None:
        # The message at the end of a game already says what was kept.
        if self.game.keeps_records and not self.session.board.over:
            self.says_no_record = True
            self._no_record_until = perf_counter() + WARNING_SECONDS

    def _follow_change(self, event: Event) -> None:
        stepped, self.opened = event is Event.MOVE, None
        if event is Event.SWITCH:
            self._opponent = self._new_opponent()
            self.pointer.reset()
            self.says_no_record = False
        if self.driver.history is not self.session.history:  # a replay, or the game before
            self._use_usual_driver()
        if event is not Event.SWITCH:
            self.driver.board_changed(stepped)
            if self.driver.has_own_pause:
                self._pause.played_on()
            else:
                self._pause.board_changed(stepped)
        self.show_change(stepped)
        if stepped and self._sound and (cue := call_for_one(Cue | None, self.game.cue)):
            self._sound.play(cue)

    def _drop_notice(self) -> None:
        if perf_counter() >= self._notice_until:
            self.notice = None

    def _refresh_annotation(self, fallback: Annotation | None = None) -> None:
        """Evaluate the game's own values, or else the user's, which on an error give way."""
        annotation = call_for_one(Annotation | None, self.game.own_annotation) or self.annotation
        board, can_wait = self.driver.history.board, self.display().timers_run
        try:
            self.annotator.update(annotation, board, can_wait)
        except Exception:
            self.annotation = fallback
            if fallback:
                self._refresh_annotation()
            raise
        self._count_values_as_help()

    def _count_values_as_help(self) -> None:
        values, (history, _) = self.annotator.annotation, self._on_show
        if history is not self.driver.history:  # the values are still those of the game before
            return
        if values and self.session.history.under_way and not self.driver.hides_board:
            self.note_help(values.name)
