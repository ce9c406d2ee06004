"""The state of a game's interface, such as its open panel, its message and its driver."""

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
from ..input.pointer import CellIntent, HitMap, Pointer
from ..input_values import DisplayInfo
from ..sound import Sound
from ..view import GameView, UiInfo
from ..widgets.values import Button, Message, Panel
from .annotator import Annotator
from .autoplay import AgentDriver, Autoplay
from .driver import POLL_SECONDS, Driver, Ticker, UpdateContext
from .hook_calls import call_hook, check_board, checked_look, overrides_hook
from .navigation import Navigation
from .pause import Pause
from .replay import Replay
from .settings_form import SettingsForm

#: The events that `Game.on` accepts. A change is any move, undo, redo or restart.
EVENTS = ("move", "win", "loss", "draw", "end", "change", "options")
#: A warning stays for at least this many seconds, even if the board changes.
WARNING_SECONDS = 5
#: The message that is shown when the player first uses help, such as a hint, in a game.
NO_RECORD = "This game now sets no record."
#: A timer that fires up to this many seconds early counts as on time.
TIMER_TOLERANCE = 0.003
#: How many results of the game's `look` hook are cached.
LOOK_CACHE_SIZE = 1024
PAUSED_PANEL = Panel("Paused", buttons=(Button("pause", label="Resume", lit=True),), on_board=True)
#: A board reports results from player 0's side, so win and loss are swapped for player 1.
_EVENT_FOR_PLAYER_1 = {Event.WIN: Event.LOSS, Event.LOSS: Event.WIN}


class Controller(Generic[B]):
    """The state of one game's interface. Other classes read it, and only this class writes it.

    The constructor calls none of the game's hooks, because hooks read from the controller. Call
    `start` once the game has a reference to its controller.

    Parameters
    ----------
    game : GameView
    session : Session
    options : dict
        The value of each of the `FIGURE_OPTIONS`.
    opponent : callable or None
        The agent that plays the other side of a two-player game.
    updating : callable
        Returns a context manager that repaints the figure on exit.
    display : callable
        Returns the figure's current capabilities, such as whether it has timers.
    """

    def __init__(
        self,
        game: GameView[B],
        session: Session[B],
        options: dict[str, Any],
        opponent: Agent | None,
        updating: UpdateContext,
        display: Callable[[], DisplayInfo],
    ) -> None:
        self.game = game
        self.session = session
        self.options = options
        self.updating = updating
        self.display = display
        self.callbacks: dict[str, list[Callable[[Any], object]]] = {name: [] for name in EVENTS}

        # Input
        self.takes_typing = overrides_hook(game, "typed")
        self.pointer = Pointer(game.swipes, drags=overrides_hook(game, "drag"))
        self.navigation = Navigation(session.board.shape)
        self._intent: CellIntent | None = None  # the click, drag or key whose hook is running
        self._moves_tried = 0  # how often that hook has called `make_move`
        self._cursor_after_drag: int | None = None  # `history.cursor` after a drag's latest move

        # Panels and messages
        self.opened_panel: Panel | SettingsForm | None = None  #: The panel that the player opened.
        self._overlay_closed = False
        self.notice: Message | None = None  #: The latest message from `say` or `warn`.
        self._notice_until = 0.0
        #: Advice for the player at the screen, which a saved picture leaves out.
        self.advice: Message | None = None
        self.shows_no_record = False  #: Whether `NO_RECORD` is appended to the message.
        self._no_record_until = 0.0
        self._disqualified_ids: set[str] = set()  # so that each is written to the records once

        # Annotations, animation and sound
        self.annotator = Annotator()
        #: The annotation from `Game.annotate`. The game's `own_annotation` takes precedence.
        self.annotation: Annotation | None = None
        self.animation: Animation | None = None
        self._sound: Sound | None = None

        # Drivers and time
        self._waiting_since = inf  # when the driver's current delay began, by `perf_counter`
        self._is_away = False
        self._pause = Pause(session, real_time=bool(game.tick_seconds))
        self._opponent_agent = opponent
        self._opponent = self._new_opponent()
        self.driver = self._new_default_driver()
        # The position for which the game's `changed` hook was last called.
        self._shown_history = session.history
        self._shown_cursor = session.history.cursor

    def start(self) -> None:
        """Call the game's hooks for the first time, and subscribe to the session's events."""
        game = self.game
        self._pause.on_figure_opened(game.timed)
        self._pause.on_game_shown()
        self.set_options()
        self.recorder = Recorder(self.session, self.warn, listen=game.keeps_records)
        self.show_change(stepped=False)
        self.session.listeners.append(self._on_session_event)
        self._sync_with_driver()
        if overrides_hook(game, "tick") and not overrides_hook(game, "tick_seconds"):
            self.warn(f"{type(game).__name__}.tick is never called: set `tick_seconds` too.")

    def shut_down(self) -> None:
        """Stop the driver, the clock and the sound, because the figure has been closed."""
        self._use_idle_driver()
        self.session.close()
        # Code may still restart a closed game and save it, so the driver must follow the session.
        self.session.listeners.append(self._use_idle_driver)
        if self._sound:
            self._sound.close()

    # What is displayed

    @property
    def form(self) -> SettingsForm | None:
        """The settings form, or None if the settings panel is not open."""
        return self.opened_panel if isinstance(self.opened_panel, SettingsForm) else None

    @property
    def menu_rows(self) -> list[Button]:
        """The enabled menu rows of the open panel."""
        if not isinstance(self.opened_panel, Panel):
            return []
        return [row for row, _ in self.opened_panel.menu if row.enabled]

    @property
    def selected_row(self) -> Button | None:
        """The menu row that the mouse or the arrow keys have selected, if any."""
        row = self.pointer.hovered_button
        return row if row in self.menu_rows else None

    @property
    def waits_for_focus(self) -> bool:
        """Whether a keyboard game has not begun, and needs a click to get the keyboard focus."""
        has_begun = self.driver.history.cursor or self.driver.has_own_pause
        return self.game.needs_keys and not has_begun and self.display().lacks_keys

    def panel(self) -> Panel | None:
        """Return the panel to draw: one that the player opened, "Paused", or the game's overlay."""
        if isinstance(self.opened_panel, SettingsForm):
            return self.opened_panel.panel()
        if self.opened_panel or not self.driver.shows_overlay:
            return self.opened_panel
        if self.driver.hides_board:
            return PAUSED_PANEL
        if self._overlay_closed:
            return None
        return call_hook(Panel | None, self.game.overlay)

    def ui_info(self) -> UiInfo:
        """Return a snapshot of the interface's state, which hooks read as ``self.ui``."""
        intent = self._intent
        driver = self.driver
        display = self.display()
        return UiInfo(
            cursor=self.navigation.cursor,
            pressed=self.pointer.pressed,
            double_click=bool(intent and intent.double),
            drag_start=intent.start if intent else None,
            paused=driver.history.paused,
            replaying=driver.replaying,
            autoplaying=driver.autoplaying,
            labels=self.options["labels"],
            sound=self.options["sound"],
            annotated=self.annotation is not None,
            zoomable=self.navigation.is_zoomable,
            can_animate=display.can_animate,
            opponent=self.session.opponent,
            touch=display.uses_touch,
            remark=driver.remark,
            player=self.session.player,
        )

    def set_options(self, **changes: Any) -> None:
        """Change the theme, the labels or the sound, and call the "options" callbacks."""
        options = self.options | changes
        with self.updating():
            if options["sound"] and self._sound is None:
                self._sound = Sound(self.warn, options["music"])
                # A finalizer also runs at exit, and the sound must be closed before Python ends.
                weakref.finalize(self, self._sound.close)
            if self._sound:
                self._sound.muted = not options["sound"]
            self.options = options
            # Looks depend on the theme, so start a new cache.
            self.look = lru_cache(LOOK_CACHE_SIZE)(partial(checked_look, self.game.look))
            for callback in list(self.callbacks["options"]):
                callback(self.game)

    def open_panel(self, panel: Panel | SettingsForm | None) -> None:
        """Show a panel over the game. None closes the open panel."""
        self.opened_panel = panel
        self.pointer.hovered_button = None

    def close_overlay(self) -> None:
        """Hide the panel from the game's `overlay` hook until the board changes."""
        self._overlay_closed = True

    def say(self, words: str, tone: str = "muted", min_seconds: float = 0) -> None:
        """Show a message under the board until the board changes, for at least `min_seconds`."""
        self.notice = Message(words, tone)
        self._notice_until = perf_counter() + min_seconds

    def set_advice(self, advice: Message | None) -> None:
        """Show a message on the screen only, in place of any other. None removes it."""
        self.advice = advice

    def hide_no_record(self) -> None:
        """Stop showing "This game now sets no record" under the board."""
        self.shows_no_record = False

    def warn(self, words: str) -> None:
        """Report a problem that does not stop play, under the board and on standard error."""
        print(f"mplgames: {words}", file=sys.stderr)
        self.say(words, "danger", WARNING_SECONDS)

    def animate(self, animation: Animation) -> None:
        """Show an animation's frames in place of the board."""
        self.animation = animation

    def prepare_for_screen(self) -> None:
        """End an animation whose timers have stalled, so that a redraw shows the board itself."""
        if self.animation:
            self.animation.end_if_stalled()

    def prepare_for_savefig(self) -> None:
        """Wait until the annotation has been computed, because a file is drawn only once.

        The picture that a notebook stores does not wait.
        """
        if not self.display().is_taking_picture:
            self.annotator.collect(None)

    def on_scene_shown(self, hits: HitMap, animated: bool) -> None:
        """Store the hit map of the scene on the screen, and discard an animation that has ended."""
        self.navigation.hits = hits
        if not animated:
            self.animation = None

    def annotate(self, annotation: Annotation | None) -> None:
        """Show the user's annotation. If computing it raises, keep the previous annotation."""
        previous = self.annotation
        self.annotation = annotation
        self._refresh_annotation(fallback=previous)

    def show_change(self, stepped: bool) -> None:
        """Update the interface for a new position, and call the game's `changed` hook.

        The previous position's message and animation are cleared, and the annotation is computed
        again. `stepped` is True if the position is exactly one move after the previous one.
        """
        history = self.driver.history
        self._shown_history = history
        self._shown_cursor = history.cursor
        self.animation = None
        self._overlay_closed = False
        self._clear_expired_notice()
        if perf_counter() >= self._no_record_until:
            self.shows_no_record = False
        if history.board.shape != self.navigation.shape:
            self.navigation = Navigation(history.board.shape)
            if self.annotation and not callable(self.annotation.values):
                self.annotation = None  # its array has the old board's shape
        remark = self.driver.remark
        outlined_cells = remark.outlines if remark else ()
        self.navigation.look_at(*outlined_cells)
        try:
            self.game.changed(stepped)
        finally:
            self._refresh_annotation()

    # Moves

    def call_cell_hook(self, intent: CellIntent) -> bool:
        """Call the game's `click`, `drag` or `typed` hook for an input on a cell.

        Returns True if the hook used the input: it tried a move, or it returned True.
        """
        self._intent = intent
        self._moves_tried = 0
        if intent.cell == intent.start:  # a new drag begins
            self._cursor_after_drag = None
        row, col = intent.cell
        try:
            used = getattr(self.game, intent.hook)(row, col, intent.argument)
        finally:
            self._intent = None
        return bool(used or self._moves_tried)

    def make_move(self, move: Move) -> bool:
        """Play a move from one of the game's hooks, and return whether the board changed.

        The move is recorded as the player's, or as the clock's during `tick`. Nothing happens while
        a panel is open or the driver accepts no moves.
        """
        self._moves_tried += 1
        if not self.driver.accepts_moves or self.panel():
            return False
        history = self.session.history
        source = self.driver.source
        # Only a real-time game gets here while paused. Steering resumes the game, but editing a
        # cell by a click, a drag or typing does not.
        if source is Source.HAND and not self._intent and history.board.has_ending:
            self._pause.resume()
        if history.paused:
            self.note_help("moves in a pause")
        annotation = self.annotator.annotation
        if annotation:
            self.note_help(annotation.name)
        is_drag = bool(self._intent and self._intent.start)
        continues_drag = is_drag and self._cursor_after_drag == history.cursor
        moved = history.play(move, source, continues_drag)
        if moved and is_drag:
            self._cursor_after_drag = history.cursor
        return moved

    def note_help(self, words: str) -> None:
        """Mark the displayed game as helped if it is unfinished, so that it sets no record.

        Help with a stored copy of a game counts against the game itself, wherever that is.
        """
        history = self.session.history
        displayed = self.driver.full_history
        if displayed.id == history.id:
            if not history.board.over:
                history.note_help(words)
        elif displayed.id not in self._disqualified_ids:
            self._disqualified_ids.add(displayed.id)
            self.session.disqualify(displayed, words)

    def history_to_review(self) -> History[B]:
        """Return a copy of the displayed game's history. Reviewing an unfinished game is help."""
        self.note_help("a review")
        return self.driver.full_history.copy()

    def restart(self, board: B, resume: bool = False) -> None:
        """Start a game on `board`. With `resume`, prefer an unfinished game with its settings.

        The player gives up only a game that they can see. One behind a record's replay waits.
        """
        check_board(self.game, board)
        if resume:
            self.session.change_settings(board)
        elif self.driver.full_history is self.session.history:
            self.session.restart(board)
        else:
            self.session.open(History.of(board))

    def undo(self) -> bool:
        """Undo a move or a restart if the driver allows that, and return whether there was one."""
        return "undo" not in self.driver.refused_actions and self.session.undo()

    def redo(self) -> bool:
        """Redo a move or a restart if the driver allows that, and return whether there was one."""
        return "redo" not in self.driver.refused_actions and self.session.redo()

    # Drivers and time

    def start_autoplay(self, agent: Agent, interval: float) -> Autoplay:
        """Let an agent play in place of the player, with `interval` seconds between moves."""
        if "autoplay" in self.driver.refused_actions:
            raise ValueError("another game is being replayed: close its replay first")
        # The built-in agents assume the standard rules. If one fails on a user's variant, that is
        # not a bug, so the player gets a message and no traceback.
        is_built_in_agent = str(getattr(agent, "__module__", "")).startswith("mplgames.")
        is_variant = not is_built_in(type(self.session.board))
        may_fail = is_built_in_agent and is_variant and agent in self.game.agents().values()
        show_error = self.say if may_fail else None
        autoplay = Autoplay(
            self.session, self._opponent, self._updating_driver, agent, interval, show_error
        )
        with self._updating_driver():
            self._set_driver(autoplay)
            self._waiting_since = -inf  # the first move is due at once
        return autoplay

    def start_replay(self, history: History[B] | None = None) -> Replay:
        """Open a paused replay of `history` at its start. The default is the displayed game."""
        if history is None:
            history = self.driver.full_history
        is_players_game = history.id == self.session.history.id
        replay = Replay(history, self._updating_driver, is_other_game=not is_players_game)
        if is_players_game and self.driver.hides_board and self.game.timed:
            # The replay shows the board while the clock is stopped.
            self.note_help("a replay in a pause")
        with self._updating_driver():
            self._set_driver(replay)
        return replay

    def toggle_pause(self) -> None:
        """Pause or resume autoplay or a replay if one is active, and otherwise the game."""
        if self.driver.has_own_pause:
            self.driver.toggle()
        else:
            self._pause.toggle()

    def set_away(self, away: bool) -> None:
        """Stop the clock when the player leaves the page, and restart it when they return."""
        self._is_away = away
        if away:
            self._pause_real_time_game()
        self._update_absence()

    def on_focus_lost(self) -> None:
        """Hide the cursor and pause a real-time game, because the keyboard focus has left it."""
        with self.updating():
            self.navigation.hide_cursor()
            self._pause_real_time_game()

    def seconds_until_tick(self) -> float:
        """Return the seconds until `tick` has work to do, or the displayed clock changes."""
        clock = self.driver.history.clock
        until_driver = max(self._seconds_until_driver_tick(), 0)
        until_next_second = 1 - clock.elapsed % 1 if clock.running and self.game.timed else inf
        until_annotation_poll = POLL_SECONDS if self.annotator.is_busy else inf
        return min(until_driver, until_next_second, until_annotation_poll)

    def tick(self) -> bool:
        """Handle a timer event: poll the annotation, and tick the driver if its delay has passed.

        Returns whether anything other than the clock's digits may have changed.
        """
        remaining = self._seconds_until_driver_tick()
        was_annotating = self.annotator.is_busy
        self.annotator.collect(0)
        if remaining < TIMER_TOLERANCE:
            # Count the next delay from when this tick was due, so that the rate stays steady.
            # After a stall count it from now, so that ticks do not race to catch up.
            lateness = -remaining
            self._waiting_since = perf_counter()
            if lateness < self.driver.delay() / 2:
                self._waiting_since -= lateness
            with self._updating_driver():
                self.driver.tick()
        return remaining < inf or was_annotating or self.animation is not None

    def _seconds_until_driver_tick(self) -> float:
        """Return the seconds until the driver's next tick, or `inf` while it is idle or blocked.

        After any such stop, the driver's delay starts again from the beginning.
        """
        delay = self.driver.delay()
        now = perf_counter()
        if delay == inf or self._is_driver_blocked():
            self._waiting_since = inf
            return inf
        self._waiting_since = min(self._waiting_since, now)
        return self._waiting_since + delay - now

    def _is_driver_blocked(self) -> bool:
        """Return whether ticks must wait for the player to close a panel, click or end a drag."""
        if self.opened_panel:
            return True
        if self.driver.has_own_pause:
            return False
        return bool(self.panel() or self.waits_for_focus or self.pointer.is_dragging)

    def _new_opponent(self) -> Player | None:
        """Return the opponent's agent set up for the current game, or None if there is none."""
        if self._opponent_agent is None:
            return None
        return Player(self._opponent_agent, self.session.board.seed)

    def _new_default_driver(self) -> Driver:
        """Return the driver for ordinary play, when neither autoplay nor a replay is active."""
        if self.game.tick_seconds:
            return Ticker(self.session, self.game, self._pause)
        return AgentDriver(self.session, self._opponent)

    def _use_default_driver(self) -> None:
        """Return to ordinary play of the session's current game."""
        self._set_driver(self._new_default_driver())
        self._pause.on_game_shown()

    def _use_idle_driver(self, event: Event | None = None) -> None:
        """Switch to a driver that never ticks, for a game whose figure has been closed."""
        self.animation = None
        self._set_driver(Driver(self.session.history))

    def _set_driver(self, driver: Driver) -> None:
        """End the current driver, and make `driver` the active one."""
        self.driver.end()
        self.driver = driver
        self._waiting_since = inf
        self._update_absence()

    def _pause_real_time_game(self) -> None:
        """Pause a real-time game, unless autoplay or a replay is active."""
        if not self.driver.has_own_pause:
            self._pause.interrupt()

    def _update_absence(self) -> None:
        """Keep the player's clock stopped while they are away or are watching another game."""
        self._pause.set_absent(self._is_away or self._watches_other_game)

    @property
    def _watches_other_game(self) -> bool:
        """Whether the displayed game is a replay of another game than the player's."""
        return self.driver.history.id != self.session.history.id

    @contextmanager
    def _updating_driver(self) -> Iterator[None]:
        """Return a context for changing the driver's state. On exit, sync with it and repaint."""
        with self.updating():
            try:
                yield
            finally:
                self._sync_with_driver()

    def _sync_with_driver(self) -> None:
        """Replace a driver that has finished, and show the driver's position if it has changed."""
        if self.driver.is_finished:
            self._use_default_driver()
        history = self.driver.history
        if history is not self._shown_history:
            self.show_change(stepped=False)
        elif history.cursor != self._shown_cursor and history is not self.session.history:
            # The session sends events for the moves of its game, but a replay sends none.
            self.show_change(stepped=history.cursor == self._shown_cursor + 1)
        if not self.display().has_timers:
            self.driver.catch_up()

    # The session's events

    def _on_session_event(self, event: Event) -> None:
        """Update the interface after an event in the session, and call the user's callbacks."""
        if event is Event.HELP:
            self._show_no_record()
        elif event is Event.PAUSE:
            with self.updating():
                if self.driver.hides_board:  # a message may give away what is in the cells
                    self._clear_expired_notice()
                    self.shows_no_record = False
                self._count_annotation_as_help()
        elif event is not Event.CLOSE:
            with self.updating():
                call_all(self._handlers_for(event))

    def _handlers_for(self, event: Event) -> list[Callable[[], object]]:
        """Return the functions to call, in order, after a move, a result, an undo or a restart.

        The list has the controller's own updates and the user's callbacks.
        """
        if self.session.player == 1:
            event = _EVENT_FOR_PLAYER_1.get(event, event)
        handlers: list[Callable[[], object]] = []
        callbacks = list(self.callbacks.get(event, []))
        if event in (Event.MOVE, Event.SEEK, Event.SWITCH):
            handlers.append(partial(self._on_board_changed, event))
            callbacks += self.callbacks["change"]
        handlers += [partial(callback, self.game) for callback in callbacks]
        handlers.append(self._sync_with_driver)
        return handlers

    def _show_no_record(self) -> None:
        """Show "This game now sets no record" under the board, if the game keeps records."""
        # The message at the end of a game already says what was recorded.
        if self.game.keeps_records and not self.session.board.over:
            self.shows_no_record = True
            self._no_record_until = perf_counter() + WARNING_SECONDS

    def _on_board_changed(self, event: Event) -> None:
        """Update the panel, driver, pause and sound after a move, an undo, a redo or a restart."""
        stepped = event is Event.MOVE
        self.opened_panel = None
        if event is Event.SWITCH:
            self._opponent = self._new_opponent()
            self.pointer.reset()
            self.shows_no_record = False
            history = self.session.history
            # A board that could never set a record, such as one from a chosen seed, needs no word.
            if history.help_used not in (None, history.start.help_used):
                self._show_no_record()
        if self.driver.history is not self.session.history:  # a replay, or the previous game
            self._use_default_driver()
        if event is not Event.SWITCH:
            self.driver.board_changed(stepped)
            if self.driver.has_own_pause:
                self._pause.resume()
            else:
                self._pause.on_board_changed(stepped)
        self.show_change(stepped)
        if stepped and self._sound:
            cue = call_hook(Cue | None, self.game.cue)
            if cue:
                self._sound.play(cue)

    def _clear_expired_notice(self) -> None:
        """Remove the message from `say` or `warn`, if its minimum time has passed."""
        if perf_counter() >= self._notice_until:
            self.notice = None

    def _refresh_annotation(self, fallback: Annotation | None = None) -> None:
        """Compute the game's own annotation, or else the user's, for the displayed board.

        If that raises, replace the user's annotation with `fallback` and raise the error again.
        """
        annotation = call_hook(Annotation | None, self.game.own_annotation) or self.annotation
        board = self.driver.history.board
        will_poll = self.display().timers_run
        try:
            self.annotator.update(annotation, board, will_poll)
        except Exception:
            self.annotation = fallback
            if fallback:
                self._refresh_annotation()
            raise
        self._count_annotation_as_help()

    def _count_annotation_as_help(self) -> None:
        """Mark the displayed game as helped if it has begun and an annotation is visible."""
        if self._shown_history is not self.driver.history:
            return  # the annotation still belongs to the previous game
        annotation = self.annotator.annotation
        has_begun = self._watches_other_game or self.session.history.under_way
        if annotation and has_begun and not self.driver.hides_board:
            self.note_help(annotation.name)
