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
from ..core.returned import WrongAnswerError
from .control.actions import Dispatcher
from .control.compose import Composer, Presenter
from .control.controller import Controller
from .display.base import Display, draws_for_screen
from .display.choose import display_for, new_game_figure
from .draw.shapes import Box
from .events import DisplayInfo
from .figure.artist import BoardArtist
from .figure.key_focus import KeyRouter, Listener
from .figure.timer import OneShotTimer
from .view import GameView
from .widgets.layout import Needs, natural_size, size_within

#: Slow modules are imported this many seconds after the first frame.
PRELOAD_AFTER = 0.03
#: How much each step of the wheel zooms.
WHEEL_ZOOM = 1.15


class FigureConnection:
    """Puts a game in `ax` or in a new figure, and repaints once after each thing that happens.

    The game's hooks need a figure, and the layout needs the hooks. So `make_controller` is called
    as soon as `fig`, `ax`, `info` and `updating` work, with this connection as its argument.
    """

    def __init__(
        self,
        game: GameView[Any],
        shape: tuple[int, int],
        ax: Axes | None,
        make_controller: Callable[["FigureConnection"], Controller[Any]],
    ) -> None:
        if ax is not None and not (isinstance(ax, Axes) and ax.name == "rectilinear"):
            raise ValueError(f"ax must be one ordinary matplotlib Axes, not {ax!r:.60}")
        self.own_figure = ax is None
        self.is_open = False
        # A rough size, since the hooks that know the exact one cannot be asked without a figure.
        self._size = natural_size(Needs(shape, False, game.cell_sizes, Box(0, 0, 0, 0), 0))
        self.ax = ax or new_game_figure(_inches(self._size), game.title).add_axes((0, 0, 1, 1))
        self.fig = cast(Figure, self.ax.get_figure(root=True))
        self._display = display_for(self.fig.canvas)
        # Under JupyterLab, events may arrive on another thread than the one that runs cells.
        self._lock = threading.RLock()
        self._is_updating = True  # there is nothing to repaint until the constructor ends
        self._in_event = False
        self._had_focus = self._display.has_focus
        self._tool_advice = ""  # what the player was last told about Pan or Zoom
        self._timer = OneShotTimer(self.fig, partial(self._handle, self._tick, None))
        try:
            self._control = control = make_controller(self)
            self._slow_imports = game.slow_imports
            self.composer = Composer(control)
            self._dispatcher = Dispatcher(control)
            if self.own_figure:
                self.fig.set_facecolor(game.theme.background)
            self._fit_figure()
            self.artist = BoardArtist(self.ax, Presenter(control, self.composer), self._leave_axes)
            control.session.observers.append(self._reset_patches)
            self._router = KeyRouter.of(self.fig)
            self._listener = Listener(self.ax, partial(self._handle, self._key), control.keys_lost)
            self._fills_figure = self.own_figure or self._router.main_is_hidden
            self._router.join(self._listener, self.own_figure)
            self._connections = self._connect_events()
            self._open_display()
        except BaseException:
            self.close()
            raise
        self.is_open = True
        self._is_updating = False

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

    def info(self) -> DisplayInfo:
        """Return what the figure can do now."""
        has_keys = self.is_open and self._router.focus is self._listener
        return self.display.info(self._in_event, has_keys)

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Repaint once, at the end of the outermost such block, even after an error."""
        with self._lock:
            is_nested, self._is_updating = self._is_updating, True
            try:
                yield
            finally:
                try:
                    if not is_nested:
                        self._repaint()
                finally:
                    self._is_updating = is_nested

    # Events

    def _connect_events(self) -> list[int]:
        handlers: dict[str, Callable[[Any], None]] = {
            "button_press_event": self._press,
            "button_release_event": self._release,
            "motion_notify_event": self._move,
            "scroll_event": self._scroll,
            "figure_leave_event": self._leave,
        }
        # matplotlib holds a bound method weakly but anything else strongly. Either way the figure
        # alone keeps the game alive, and the two are freed together.
        connect = cast(Any, self.fig.canvas).mpl_connect
        return [
            *(connect(name, partial(self._handle, each)) for name, each in handlers.items()),
            connect("draw_event", self._figure_drawn),
            connect("close_event", self._disconnect),
        ]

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

    def _reset_patches(self, event: Event) -> None:
        if event is Event.SWITCH:
            self.artist.patches.reset()

    def _handle(self, handler: Callable[[Any], object], event: Any) -> bool:
        """Call an event's handler, show any error, and return whether a key was used."""
        if not self.artist.attached:
            self._leave_axes()
            return False
        with self.updating():
            outer, self._in_event = self._in_event, True
            try:
                return bool(handler(event))
            except WrongAnswerError as error:  # it explains itself, and a traceback adds nothing
                self._control.say(str(error), "danger")
                return True
            except Exception as error:
                self._control.say(f"{type(error).__name__}: {error}"[:300], "danger")
                raise
            finally:
                self._in_event = outer

    def _key(self, event: KeyEvent) -> bool:
        """Act on a ``key_press_event``, and return whether the game has a use for it."""
        self.display.guess_focus(True)
        key = self.display.read_key(event)
        return key is None or self._dispatcher.key(key)

    def _send_mouse(self, kind: str, event: MouseEvent) -> None:
        pixel = self.artist.locate(event)
        mouse = self.display.read_mouse(event, pixel, self.artist.picked_cell(event, pixel))
        self._dispatcher.mouse(kind, mouse)

    def _press(self, event: MouseEvent) -> None:
        is_ours = event.inaxes is self.ax and self._has_mouse()
        if is_ours and self.display.button_name(event):
            self.display.guess_focus(True)
            self._send_mouse("press", event)
            self.display.note_press(self._control.pointer.is_pressing)
        else:
            self._control.pointer.reset()
            if event.inaxes is self.ax and not self._has_mouse():
                self._tool_advice = f"Turn off {self.display.mouse_tool()} to play"
                self._control.say(self._tool_advice, "accent")

    def _has_mouse(self) -> bool:
        """Return False while a tool, such as the toolbar's Pan or Zoom, holds the mouse."""
        return self.fig.canvas.widgetlock.available(self)

    def _move(self, event: MouseEvent) -> None:
        if not self._has_mouse():
            return
        shift = self.display.two_finger_drag(event)
        if shift is not None:
            if event.inaxes is self.ax:
                self._control.viewpoint.pan(*shift)
            return
        for each in self.display.motion_path(event):
            self._send_mouse("move", each)

    def _release(self, event: MouseEvent) -> None:
        self._send_mouse("release", event)
        self.display.note_press(False)

    def _scroll(self, event: MouseEvent) -> None:
        if event.inaxes is not self.ax or not self._control.viewpoint.is_zoomable:
            return
        if step := self.display.read_wheel(event):
            self._control.pointer.reset()
            self._control.viewpoint.zoom(WHEEL_ZOOM**step, about=self.artist.locate(event))

    def _leave(self, event: Any) -> None:
        self.display.guess_focus(False)
        self._control.pointer.reset()

    def _figure_drawn(self, event: Any) -> None:
        if not self.artist.attached:
            self._leave_axes()
            return
        self.artist.figure_drawn()
        if draws_for_screen(self.fig.canvas):
            is_zoomable = self._control.viewpoint.is_zoomable
            if self.ax.get_visible() and (self._fills_figure or is_zoomable):
                self.display.capture_wheel(is_zoomable)
            if self.ax.get_visible():  # a game may have just taken the place of another
                self._capture_keys()
            self._set_timer()

    # Frames and time

    def _fit_figure(self) -> None:
        """Give the game's own figure the size that suits it, if that has changed."""
        self._fitted_to = self._control.session.history, self._control.options["labels"]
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
            self.artist.stale = True
            return
        control, display, began = self._control, self.display, perf_counter()
        if self._fitted_to != (control.session.history, control.options["labels"]):
            self._fit_figure()
        if self._tool_advice and self._has_mouse():
            control.unsay(self._tool_advice)
            self._tool_advice = ""
        if display.is_ready_for_frame():
            if control.animation:
                control.animation.advance()
            self.artist.update_screen(display)
            self._capture_keys()
            display.announce(self.composer.spoken)
            display.note_frame(began, self.artist.scene.animated)
        self._set_timer()

    def _capture_keys(self) -> None:
        self.display.capture_keys(self._dispatcher.keys(), self._router.focus is self._listener)

    def _set_timer(self) -> None:
        if (
            self.is_open
            and self.artist.was_drawn
            and self.display.has_timers
            and self.ax.get_visible()
        ):
            preload_in = PRELOAD_AFTER if self._slow_imports else inf
            self._timer.set(min(self.display.wake_in(), self._control.wake_in(), preload_in))

    def _tick(self, event: None) -> None:
        self.display.tick()
        modules, self._slow_imports = self._slow_imports, ()
        self.display.preload(modules)
        if not self._control.tick():
            self.display.note_clock_tick()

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
