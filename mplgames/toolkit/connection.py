"""A game's place in a figure: events go in to its controller, and scenes come out."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import inf, nextafter
from time import perf_counter
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.figure import Figure

from ..core.history import Event
from .control.compose import Composer
from .control.controller import Controller
from .control.dispatch import Dispatcher
from .display.base import Display, draws_for_screen
from .display.choose import display_for, new_game_figure
from .events import DisplayInfo, Mouse
from .figure.key_focus import KeyRouter, Listener
from .figure.live import LiveBoardArtist
from .figure.timer import OneShotTimer
from .widgets.layout import Needs, natural_size, size_within
from .widgets.values import Message

#: Slow modules are imported this many seconds after the first frame.
PRELOAD_AFTER = 0.03


class FigureConnection:
    """Connects a game to a figure, and repaints once after each thing that happens.

    Parameters
    ----------
    ax : matplotlib.axes.Axes or None
        By default, a new figure of the size that `needs` asks for, with this `title`.

    Attributes
    ----------
    own_figure : bool
        Whether the figure was made for this game.
    """

    def __init__(self, ax: Axes | None, needs: Needs, title: str) -> None:
        if ax is not None and not (isinstance(ax, Axes) and ax.name == "rectilinear"):
            raise ValueError(f"ax must be one ordinary matplotlib Axes, not {ax!r:.60}")
        self.own_figure, self.is_open = ax is None, False
        self._size = natural_size(needs)
        self.ax = ax or new_game_figure(_inches(self._size), title).add_axes((0, 0, 1, 1))
        self.fig = cast(Figure, self.ax.get_figure(root=True))
        self._display = display_for(self.fig.canvas)
        # Under JupyterLab, events may arrive on another thread than the one that runs cells.
        self._lock = threading.RLock()
        self._depth = 0
        self._in_event = self._keys_arrive = False
        self._had_focus = True
        self._timer = OneShotTimer(self.fig, self._ring)

    def open(self, control: Controller[Any]) -> None:
        """Take over the Axes, from any game that had it, and start listening."""
        self._control, self._slow_imports = control, control.game.slow_imports
        self.composer, self._dispatcher = Composer(control), Dispatcher(control)
        if self.own_figure:
            self.fig.set_facecolor(control.options.theme.background)
        self._fit_figure()
        self.artist = LiveBoardArtist(self.ax, self.composer, self._leave_axes)
        control.session.listeners.insert(0, self._hear)  # before a user's callback restyles cells
        self._router = KeyRouter.of(self.fig)
        self._listener = Listener(self.ax, self._key, self._keys_lost)
        self._fills_figure = self.own_figure or self._router.home_is_hidden
        self._router.join(self._listener, self.own_figure)
        self._keys_arrive = self._fills_figure and not self._display.needs_click_for_keys
        handlers: dict[str, Callable[[Any], bool]] = {
            "button_press_event": self._press,
            "button_release_event": self._release,
            "motion_notify_event": self._move,
            "scroll_event": self._scroll,
            "figure_leave_event": self._leave,
        }
        # matplotlib holds a bound method weakly but anything else strongly. Either way the figure
        # alone keeps the game alive, and the two are freed together.
        connect = cast(Any, self.fig.canvas).mpl_connect
        self._connections = [
            *(connect(name, partial(self._handle, each)) for name, each in handlers.items()),
            connect("draw_event", self._figure_drawn),
            connect("close_event", self._disconnect),
        ]
        self._open_display()
        self.is_open = True

    def close(self) -> None:
        """Close the game's own figure, or leave an Axes that it was given."""
        if self.own_figure:
            import matplotlib.pyplot as plt

            plt.close(self.fig)
            self._disconnect()
        elif self.is_open:
            self._leave_axes()

    @property
    def display(self) -> Display:
        """The display of the figure's canvas. An application may put a figure on a new canvas."""
        canvas = self.fig.canvas
        if self.is_open and canvas is not self._display.canvas and draws_for_screen(canvas):
            self._display.close()
            self._display = display_for(canvas)
            self._open_display()
        return self._display

    def display_info(self) -> DisplayInfo:
        """Return what the figure can do now."""
        display = self.display
        timers_run = display.timers_run(self._in_event)
        has_keys = self._keys_arrive and display.has_focus and self._router.focus is self._listener
        return DisplayInfo(
            has_timers=display.has_timers,
            timers_run=timers_run,
            can_animate=timers_run and not display.has_slow_link,
            shows_hover=display.shows_hover,
            lacks_keys=display.takes_input and not has_keys and not display.uses_touch,
            uses_touch=display.uses_touch,
            touch_screen=display.viewport.touch,
            is_taking_picture=getattr(display.canvas, "is_taking_picture", False),
            copy_text=display.copy_text,
        )

    @contextmanager
    def updating(self, repaint: bool = True) -> Iterator[None]:
        """Repaint once, at the end of the outermost such block, even after an error."""
        with self._lock:
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if self._depth == 0 and repaint:
                    self._repaint()

    # Events

    def _open_display(self) -> None:
        self._display.on_change = self._display_changed
        self._display.open(self._fills_figure, self._leave_axes)

    def _display_changed(self) -> None:
        with self.updating():
            had_focus, self._had_focus = self._had_focus, self.display.has_focus
            self._control.set_away(self.display.is_abandoned)
            self._fit_figure()
            if had_focus and not self._had_focus:
                self._control.keys_lost()

    def _hear(self, event: Event) -> None:
        if event is Event.SWITCH:
            self.artist.patches.reset()

    def _key(self, event: KeyEvent) -> bool:
        """Act on a ``key_press_event``, and return whether the game has a use for it."""
        used = False

        def act(event: KeyEvent) -> bool:
            nonlocal used
            self._keys_arrive = True
            key = self.display.read_key(event)
            used = key is None or self._dispatcher.key(key)
            return True

        self._handle(act, event)
        return used

    def _keys_lost(self) -> None:
        with self.updating():
            self._control.keys_lost()

    def _handle(self, handler: Callable[[Any], bool], event: Any) -> None:
        """Call a handler, which returns whether there may be something to repaint."""
        if not self.artist.attached:
            self._leave_axes()
            return
        changed = True
        with self.updating(repaint=False):
            outer, self._in_event = self._in_event, True
            try:
                changed = handler(event)
            except Exception as error:
                self._control.say(Message(f"{type(error).__name__}: {error}"[:300], "danger"))
                raise
            finally:
                self._in_event = outer
                if changed and self._depth == 1:
                    self._repaint()

    def _send_mouse(self, kind: str, event: MouseEvent) -> bool:
        display = self.display
        mouse = Mouse(
            *self.artist.locate(event),
            cell=self.artist.picked_cell(event),
            button=display.button_name(event) if kind in ("press", "release") else "",
            ctrl="ctrl" in event.modifiers,
            double=bool(event.dblclick),
            maybe_phantom=bool(event.dblclick) and display.has_phantom_presses,
            wheel=event.step,
        )
        return self._dispatcher.mouse(kind, mouse)

    def _press(self, event: MouseEvent) -> bool:
        is_ours = event.inaxes is self.ax and event.canvas.widgetlock.available(self)
        if not (is_ours and self.display.button_name(event)):
            return self._dispatcher.mouse_left()
        self._keys_arrive = True
        self._send_mouse("press", event)
        self.display.note_press(self._control.pointer.is_pressing)
        return True

    def _move(self, event: MouseEvent) -> bool:
        changes = [self._send_mouse("move", each) for each in self.display.motion_path(event)]
        return any(changes)

    def _release(self, event: MouseEvent) -> bool:
        changed = self._send_mouse("release", event)
        self.display.note_press(False)
        return changed

    def _scroll(self, event: MouseEvent) -> bool:
        return event.inaxes is self.ax and self._send_mouse("scroll", event)

    def _leave(self, event: Any) -> bool:
        # A browser does not say when a click elsewhere takes the keys away, so assume that it may.
        in_doubt = self._keys_arrive and self.display.needs_click_for_keys
        if in_doubt:
            self._keys_arrive = False
            self._control.keys_lost()
        return self._dispatcher.mouse_left() or in_doubt

    def _figure_drawn(self, event: Any) -> None:
        if not self.artist.attached:
            self._leave_axes()
            return
        self.artist.figure_drawn()
        if draws_for_screen(self.fig.canvas):
            is_zoomable = self._control.viewpoint.is_zoomable
            if self.ax.get_visible() and (self._fills_figure or is_zoomable):
                self.display.capture_wheel(is_zoomable)
            self._set_timer()

    # Frames and time

    def _fit_figure(self) -> None:
        """Give the game's own figure the size that suits it, if that has changed."""
        self._fitted_to = self._control.session.history, self._control.options.labels
        if not self.own_figure:
            return
        needs, room = self.composer.needs(), self.display.viewport
        size, (full_width, _) = size_within(needs, room.width, room.height), natural_size(needs)
        self.display.ask_for_width(full_width if size[0] < full_width else None)
        if size != self._size:
            self._size = size
            self.fig.set_size_inches(_inches(size))

    def _repaint(self) -> None:
        if not (self.is_open and self.artist.attached and self.ax.get_visible()):
            if hasattr(self, "artist"):
                self.artist.stale = True
            return
        control, display, began = self._control, self.display, perf_counter()
        if self._fitted_to != (control.session.history, control.options.labels):
            self._fit_figure()
        if display.is_ready_for_frame():
            if control.animation:
                control.animation.advance()
            self.artist.update_screen(display)
            display.capture_keys(self._dispatcher.keys())
            display.announce(self.composer.spoken)
            display.note_frame(began, self.artist.scene.animated)
        self._set_timer()

    def _set_timer(self) -> None:
        if self.is_open and self.artist.seen and self.display.has_timers and self.ax.get_visible():
            control = self._control
            waits = [self.display.wake_in(), control.wake_in(), control.next_second_in()]
            self._timer.set(min([*waits, PRELOAD_AFTER] if self._slow_imports else waits))

    def _ring(self) -> None:
        try:
            self._handle(self._tick, None)
        except Exception as error:  # report it as matplotlib does for any other callback
            cast(Any, self.fig.canvas.callbacks).exception_handler(error)

    def _tick(self, event: None) -> bool:
        self.display.tick()
        modules, self._slow_imports = self._slow_imports, ()
        self.display.preload(modules)
        if self._control.wake_in() == inf and not self._control.animation:
            self.display.note_clock_tick()
        self._control.tick()
        return True

    # The end

    def _disconnect(self, event: Any = None) -> None:
        if self.is_open:
            self.is_open = False
            self._timer.cancel()
            self._display.close()
            for connection in self._connections:
                self.fig.canvas.mpl_disconnect(connection)
            self._router.leave(self._listener)
            self._control.shut_down()

    def _leave_axes(self) -> None:
        self._disconnect()
        self.artist.remove()


def _inches(pixels: tuple[int, int]) -> tuple[float, float]:
    # Rounded up, because matplotlib 3.10 would make 877 pixels of 8.78 inches.
    return nextafter(pixels[0] / 100, inf), nextafter(pixels[1] / 100, inf)
