"""A game's place in a figure: its Axes, its event connections, its timer and its end."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf, nextafter
from time import perf_counter
from typing import Any, Protocol, cast

from matplotlib.axes import Axes
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.figure import Figure

from ..display.base import Display, draws_for_screen
from ..display.choose import display_for, new_game_figure
from ..events import Key, Mouse
from ..widgets.layout import Needs, natural_size, size_within
from .artist import SceneSource
from .key_focus import KeyRouter
from .live import LiveBoardArtist
from .timer import OneShotTimer

#: Slow modules are imported this many seconds after the first frame.
PRELOAD_AFTER = 0.03


class Content(SceneSource, Protocol):
    """What a figure needs of the game that it shows."""

    @property
    def is_zoomable(self) -> bool:
        """Whether the game has a use for the wheel."""

    def needs(self) -> Needs:
        """Return what the game asks of its layout."""

    def advance_animation(self) -> None:
        """Bring any animation up to the clock."""

    def wake_in(self) -> float:
        """Return the seconds until `tick` has something to do."""

    def tick(self) -> None:
        """Do what is due."""

    def set_abandoned(self, abandoned: bool) -> None:
        """Take note of whether the player has gone away."""

    def show_error(self, error: Exception) -> None:
        """Show what went wrong while an event was handled."""

    def shut_down(self) -> None:
        """Let go of everything, because the figure is gone."""


class Input(Protocol):
    """Where a figure sends the mouse and the keys."""

    @property
    def is_pressing(self) -> bool:
        """Whether a button is down that has yet to act."""

    @property
    def keys(self) -> Collection[str]:
        """The names of the keys that the game has a use for now."""

    def spoken(self) -> Sequence[str]:
        """Return the sentences that a screen reader should know."""

    def mouse(self, kind: str, mouse: Mouse) -> bool:
        """Handle a "press", "move", "release" or "scroll". Return whether the scene may differ."""

    def mouse_left(self) -> bool:
        """Forget any gesture, and return whether the scene may differ."""

    def key(self, key: Key) -> bool:
        """Act on a key, and return whether the game has a use for it."""

    def keys_left(self) -> None:
        """Show that the keys have gone elsewhere."""


class FigureConnection:
    """Connects a game to a figure, and repaints once after each thing that happens.

    Parameters
    ----------
    ax : matplotlib.axes.Axes or None
        By default, a new figure of the size that `needs` asks for, with this `title`.

    Attributes
    ----------
    fig : matplotlib.figure.Figure
    ax : matplotlib.axes.Axes
    own_figure : bool
        Whether the figure was made for this game.
    artist : LiveBoardArtist
    is_open : bool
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
        self._timer = OneShotTimer(self.fig, self._ring)

    def open(self, content: Content, input: Input, slow_imports: Sequence[str]) -> None:
        """Take over the Axes, from any game that had it, and start listening."""
        self._content, self._input, self._slow_imports = content, input, slow_imports
        self.fit_figure()
        self.artist = LiveBoardArtist(self.ax, content, self._leave_axes)
        self._router = KeyRouter.of(self.fig)
        self._router.join(self, self.own_figure)
        self._keys_arrive = self.own_figure and not self._display.needs_click_for_keys
        handlers: dict[str, Callable[[Any], bool]] = {
            "button_press_event": self._press,
            "button_release_event": self._release,
            "motion_notify_event": partial(self._send_mouse, "move"),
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

    # What control asks of a figure

    @property
    def has_timers(self) -> bool:
        """Whether the game can be woken up later."""
        return self.display.has_timers

    @property
    def timers_run(self) -> bool:
        """Whether a timer that was set now would ring on time."""
        return self.display.timers_run(self._in_event)

    @property
    def can_animate(self) -> bool:
        """Whether a timer could drive an animation that began now."""
        return self.timers_run and not self.display.is_far

    @property
    def shows_hover(self) -> bool:
        """Whether frames are cheap enough to follow the mouse from cell to cell."""
        return self.display.shows_hover

    @property
    def lacks_keys(self) -> bool:
        """Whether a person could play here, but must click before keys arrive."""
        has_keys = self._keys_arrive and self.display.has_focus and self._router.focus is self
        return self.display.takes_input and not has_keys and not self.is_touched

    @property
    def is_touched(self) -> bool:
        """Whether the game is played with fingers."""
        return self.display.room.touch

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

    def fit_figure(self) -> None:
        """Give the game's own figure the size that suits it, if that has changed."""
        if not self.own_figure:
            return
        needs, room = self._content.needs(), self.display.room
        size, (full_width, _) = size_within(needs, room.width, room.height), natural_size(needs)
        self.display.ask_for_width(full_width if size[0] < full_width else None)
        if size != self._size:
            self._size = size
            self.fig.set_size_inches(_inches(size))

    def reset_patches(self) -> None:
        """Undo the user's restyling of cells."""
        self.artist.patches.reset()

    def copy_text(self, text: str) -> bool:
        """Put text on the clipboard, and return whether there is one."""
        return self.display.copy_text(text)

    # What the key router asks of a game

    def key(self, event: KeyEvent) -> bool:
        """Act on a key press, and return whether the game has a use for it."""
        used = False

        def act(event: KeyEvent) -> bool:
            nonlocal used
            self._keys_arrive = True
            key = self.display.read_key(event)
            used = key is None or self._input.key(key)
            return True

        self._handle(act, event)
        return used

    def focus_lost(self) -> None:
        """Show that the keys have gone elsewhere."""
        with self.updating():
            self._input.keys_left()

    # Events

    def _open_display(self) -> None:
        self._display.on_change = self._display_changed
        self._display.open(self.own_figure, self._leave_axes)

    def _display_changed(self) -> None:
        with self.updating():
            self._content.set_abandoned(self.display.is_abandoned)
            self.fit_figure()
            if not self.display.has_focus:
                self._input.keys_left()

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
                self._content.show_error(error)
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
        return self._input.mouse(kind, mouse)

    def _press(self, event: MouseEvent) -> bool:
        is_ours = event.inaxes is self.ax and event.canvas.widgetlock.available(self)
        if not (is_ours and self.display.button_name(event)):
            return self._input.mouse_left()
        self._keys_arrive = True
        self._send_mouse("press", event)
        self.display.note_press(self._input.is_pressing)
        return True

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
        return self._input.mouse_left() or in_doubt

    def _figure_drawn(self, event: Any) -> None:
        if not self.artist.attached:
            self._leave_axes()
            return
        self.artist.figure_drawn()
        if draws_for_screen(self.fig.canvas):
            if self.own_figure or self._content.is_zoomable:
                self.display.capture_wheel(self._content.is_zoomable)
            self._set_timer()

    # Frames and time

    def _repaint(self) -> None:
        if not (self.is_open and self.artist.attached):
            if hasattr(self, "artist"):
                self.artist.stale = True
            return
        display, began = self.display, perf_counter()
        if display.is_ready_for_frame():
            self._content.advance_animation()
            self.artist.update_screen(display)
            display.capture_keys(self._input.keys)
            display.announce(self._input.spoken)
            display.note_frame(began, self.artist.scene.animated)
        self._set_timer()

    def _set_timer(self) -> None:
        if self.is_open and self.artist.seen and self.has_timers:
            waits = [self.display.wake_in(), self._content.wake_in()]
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
        self._content.tick()
        return True

    # The end

    def _disconnect(self, event: Any = None) -> None:
        if self.is_open:
            self.is_open = False
            self._timer.cancel()
            self._display.close()
            for connection in self._connections:
                self.fig.canvas.mpl_disconnect(connection)
            self._router.leave(self)
            self._content.shut_down()

    def _leave_axes(self) -> None:
        self._disconnect()
        self.artist.remove()


def _inches(pixels: tuple[int, int]) -> tuple[float, float]:
    # Rounded up, because matplotlib 3.10 would make 877 pixels of 8.78 inches.
    return nextafter(pixels[0] / 100, inf), nextafter(pixels[1] / 100, inf)
