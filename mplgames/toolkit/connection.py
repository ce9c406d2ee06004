"""Connecting a game to a figure: events go to the game's controller, and scenes are painted."""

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
from .figure.artist import BoardArtist
from .figure.key_focus import KeyListener, KeyRouter
from .figure.timer import OneShotTimer
from .input_values import DisplayInfo
from .view import GameView
from .widgets.layout import LayoutNeeds, natural_size, size_within
from .widgets.values import Message

#: Slow modules are imported this many seconds after the first frame.
PRELOAD_AFTER = 0.03
#: How much motion step of the wheel zooms.
WHEEL_ZOOM = 1.15
#: An error's message is cut to this many characters when the game displays it.
MAX_ERROR_LENGTH = 300


class FigureConnection:
    """Puts a game in `ax` or in a new figure, and repaints it once after each event or update.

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
        # A rough size, since the hooks that give the exact size cannot run without a figure.
        self._size = natural_size(LayoutNeeds(shape, False, game.cell_sizes, Box(0, 0, 0, 0), 0))
        if ax is None:
            ax = new_game_figure(_inches(self._size), game.title).add_axes((0, 0, 1, 1))
        self.ax = ax
        self.fig = cast(Figure, self.ax.get_figure(root=True))
        self._display = display_for(self.fig.canvas)
        # Under JupyterLab, events may arrive on another thread than the one that runs cells.
        self._lock = threading.RLock()
        self._is_updating = True  # there is nothing to repaint until the constructor ends
        self._in_event = False
        self._had_focus = self._display.has_focus
        self._timer = OneShotTimer(self.fig, partial(self._handle_event, self._on_timer, None))
        try:
            control = make_controller(self)
            self._control = control
            self._slow_imports = game.slow_imports
            self.composer = Composer(control)
            self._dispatcher = Dispatcher(control)
            if self.own_figure:
                self.fig.set_facecolor(game.theme.background)
            self._fit_figure()
            presenter = Presenter(control, self.composer)
            self.artist = BoardArtist(self.ax, presenter, self._remove_from_axes)
            control.session.observers.append(self._reset_patches)
            self._router = KeyRouter.of(self.fig)
            on_key = partial(self._handle_event, self._on_key)
            self._listener = KeyListener(self.ax, on_key, control.on_focus_lost)
            self._fills_figure = self.own_figure or self._router.main_game_is_hidden
            self._router.join(self._listener, self.own_figure)
            self._callback_ids = self._connect_events()
            self._open_display()
        except BaseException:
            self.close()
            raise
        self.is_open = True
        self._is_updating = False

    def close(self) -> None:
        """Close the game's own figure, or remove the game from the user's Axes."""
        if self.own_figure:
            import matplotlib.pyplot as plt

            plt.close(self.fig)
            self._disconnect()
        elif self.is_open:
            self._remove_from_axes()

    @property
    def display(self) -> Display:
        """The display of the figure's canvas. It is replaced if the figure gets a new canvas."""
        canvas = self.fig.canvas
        if self.is_open and canvas is not self._display.canvas and draws_for_screen(canvas):
            self._display.close()
            self._display = display_for(canvas)
            self._open_display()
        return self._display

    def info(self) -> DisplayInfo:
        """Return the current capabilities and state of the figure's display."""
        has_keys = self.is_open and self._router.focus is self._listener
        return self.display.info(self._in_event, has_keys)

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Hold the game's lock, and repaint when the outermost such block ends, even on error."""
        with self._lock:
            is_nested = self._is_updating
            self._is_updating = True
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
        """Connect the mouse, draw and close handlers to the canvas, and return their IDs."""
        handlers: dict[str, Callable[[Any], None]] = {
            "button_press_event": self._on_press,
            "button_release_event": self._on_release,
            "motion_notify_event": self._on_motion,
            "scroll_event": self._on_scroll,
            "figure_leave_event": self._on_mouse_leave,
        }
        # matplotlib holds a bound method weakly but anything else strongly. Either way the figure
        # alone keeps the game alive, and the two are freed together.
        connect = cast(Any, self.fig.canvas).mpl_connect
        callback_ids = [
            connect(name, partial(self._handle_event, handler))
            for name, handler in handlers.items()
        ]
        callback_ids.append(connect("draw_event", self._on_draw))
        callback_ids.append(connect("close_event", self._disconnect))
        return callback_ids

    def _open_display(self) -> None:
        """Subscribe to the display's changes, and have it prepare the canvas for the game."""
        self._display.on_change = self._on_display_changed
        self._display.open(self._fills_figure, self._remove_from_axes)

    def _on_display_changed(self) -> None:
        """Update the game after a change in the display's focus, visibility or available space."""
        with self.updating():
            had_focus = self._had_focus
            self._had_focus = self.display.has_focus
            self._control.set_away(self.display.is_abandoned)
            self._fit_figure()
            if had_focus and not self._had_focus:
                self._control.on_focus_lost()

    def _reset_patches(self, event: Event) -> None:
        """Undo the user's restyling of cell patches when the session switches to another game."""
        if event is Event.SWITCH:
            self.artist.patches.reset()

    def _handle_event(self, handler: Callable[[Any], object], event: Any) -> bool:
        """Call ``handler(event)``, display any error in the game, and then repaint.

        Return whether the handler's result is true, which for a key means that the game used it.
        """
        if not self.artist.attached:
            self._remove_from_axes()
            return False
        with self.updating():
            was_in_event = self._in_event
            self._in_event = True
            try:
                return bool(handler(event))
            except WrongAnswerError as error:  # its message is enough, without a traceback
                self._control.say(str(error), "danger")
                return True
            except Exception as error:
                summary = f"{type(error).__name__}: {error}"[:MAX_ERROR_LENGTH]
                notes = getattr(error, "__notes__", ())
                self._control.say(" ".join([summary, *notes]), "danger")
                raise
            finally:
                self._in_event = was_in_event

    def _on_key(self, event: KeyEvent) -> bool:
        """Pass a ``key_press_event`` to the game, and return whether the key was consumed."""
        self.display.guess_focus(True)
        self._control.set_advice(None)  # keys work during Pan, and their messages must show
        key = self.display.read_key(event)
        return key is None or self._dispatcher.key(key)

    def _dispatch_mouse(self, kind: str, event: MouseEvent) -> None:
        """Find the cell under a mouse event, and dispatch it as "press", "move" or "release"."""
        pixel = self.artist.locate(event)
        mouse = self.display.read_mouse(event, pixel, self.artist.picked_cell(event, pixel))
        self._dispatcher.mouse(kind, mouse)

    def _on_press(self, event: MouseEvent) -> None:
        """Pass a mouse press to the game, or explain that Pan or Zoom is blocking the mouse."""
        is_ours = event.inaxes is self.ax and self._is_mouse_available()
        if is_ours and self.display.button_name(event):
            self.display.guess_focus(True)
            self._dispatch_mouse("press", event)
            self.display.set_press_pending(self._control.pointer.is_pressing)
        else:
            self._control.pointer.reset()
            if event.inaxes is self.ax and not self._is_mouse_available():
                words = f"Turn off {self.display.mouse_tool_name()} to play"
                self._control.set_advice(Message(words, "accent"))

    def _is_mouse_available(self) -> bool:
        """Return False while a tool, such as the toolbar's Pan or Zoom, holds the mouse."""
        return self.fig.canvas.widgetlock.available(self)

    def _on_motion(self, event: MouseEvent) -> None:
        """Pass mouse motion to the game, or pan the board for a two-finger drag."""
        if not self._is_mouse_available():
            return
        shift = self.display.two_finger_drag(event)
        if shift is not None:
            if event.inaxes is self.ax:
                self._control.navigation.pan(*shift)
            return
        for motion in self.display.motion_path(event):
            self._dispatch_mouse("move", motion)

    def _on_release(self, event: MouseEvent) -> None:
        """Pass the release of a mouse button to the game."""
        self._dispatch_mouse("release", event)
        self.display.set_press_pending(False)

    def _on_scroll(self, event: MouseEvent) -> None:
        """Zoom the board about the pointer, if the board is zoomable."""
        if event.inaxes is not self.ax or not self._control.navigation.is_zoomable:
            return
        step = self.display.read_wheel(event)
        if step:
            self._control.pointer.reset()
            self._control.navigation.zoom(WHEEL_ZOOM**step, about=self.artist.locate(event))

    def _on_mouse_leave(self, event: Any) -> None:
        """Cancel any press or hover when the mouse leaves the figure."""
        self.display.guess_focus(False)
        self._control.pointer.reset()

    def _on_draw(self, event: Any) -> None:
        """After a full draw of the figure, capture the wheel and keys, and set the timer."""
        if not self.artist.attached:
            self._remove_from_axes()
            return
        self.artist.on_figure_drawn()
        if draws_for_screen(self.fig.canvas):
            is_zoomable = self._control.navigation.is_zoomable
            if self.ax.get_visible() and (self._fills_figure or is_zoomable):
                self.display.capture_wheel(is_zoomable)
            if self.ax.get_visible():  # a game may have just taken the place of another
                self._capture_keys()
            self._set_timer()

    # Frames and time

    def _fit_figure(self) -> None:
        """Resize the game's own figure to suit the board and the available space."""
        self._fitted_for = self._control.session.history, self._control.options["labels"]
        if not self.own_figure:
            return
        needs = self.composer.needs()
        viewport = self.display.viewport
        size = size_within(needs, viewport.width, viewport.height)
        full_width, _ = natural_size(needs)
        self.display.request_width(full_width if size[0] < full_width else None)
        if size != self._size:
            self._size = size
            self.fig.set_size_inches(_inches(size))

    def _repaint(self) -> None:
        """Advance any animation, paint what has changed, and set the timer for the next frame."""
        if not (self.is_open and self.artist.attached and self.ax.get_visible()):
            self.artist.stale = True
            return
        control = self._control
        display = self.display
        began = perf_counter()
        if self._fitted_for != (control.session.history, control.options["labels"]):
            self._fit_figure()
        if control.advice and self._is_mouse_available():
            control.set_advice(None)
        if display.is_ready_for_frame():
            if control.animation:
                control.animation.advance()
            self.artist.update_screen(display)
            self._capture_keys()
            display.announce(self.composer.spoken)
            display.frame_finished(began, self.artist.scene.animated)
        self._set_timer()

    def _capture_keys(self) -> None:
        """Tell the display which keys the game uses now, so that a browser passes them on."""
        self.display.capture_keys(self._dispatcher.keys(), self._router.focus is self._listener)

    def _set_timer(self) -> None:
        """Set the timer for the next frame, game tick or slow import, whichever is due first."""
        if (
            self.is_open
            and self.artist.was_drawn
            and self.display.has_timers
            and self.ax.get_visible()
        ):
            preload_in = PRELOAD_AFTER if self._slow_imports else inf
            self._timer.set(
                min(
                    self.display.seconds_until_tick(),
                    self._control.seconds_until_tick(),
                    preload_in,
                )
            )

    def _on_timer(self, event: None) -> None:
        """Run the work that is due: the display's tick, slow imports and the game's tick."""
        self.display.tick()
        modules = self._slow_imports
        self._slow_imports = ()
        self.display.preload(modules)
        if not self._control.tick():
            self.display.mark_clock_only_frame()

    # Closing

    def _disconnect(self, event: Any = None) -> None:
        """Stop the timer, disconnect every event handler and shut the controller down."""
        if self.is_open:
            self.is_open = False
            self._timer.cancel()
            self._display.close()
            for callback_id in self._callback_ids:
                self.fig.canvas.mpl_disconnect(callback_id)
            self._router.leave(self._listener)
            self._control.shut_down()

    def _remove_from_axes(self) -> None:
        """Disconnect the game, remove its artist and restore the Axes."""
        self._disconnect()
        self.artist.remove()


def _inches(pixels: tuple[int, int]) -> tuple[float, float]:
    """Convert a figure's width and height from pixels to inches, at 100 dpi."""
    # Rounded up, because matplotlib 3.10 would make 877 pixels of 8.78 inches.
    return nextafter(pixels[0] / 100, inf), nextafter(pixels[1] / 100, inf)
