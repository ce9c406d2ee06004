"""The base class of displays, which also serves for a canvas that is only a still picture."""

import sys
import threading
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from math import inf
from time import perf_counter
from weakref import WeakSet

import matplotlib
from matplotlib.backend_bases import FigureCanvasBase, KeyEvent, MouseButton, MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ...core.grid import Cell
from ...web import kernel
from ...web.canvas import Viewport
from ..draw.animation import FRAME_SECONDS
from ..input_values import DisplayInfo, Key, Mouse
from .keyboard import read_key

_BUTTONS = {MouseButton.LEFT: "left", MouseButton.MIDDLE: "middle", MouseButton.RIGHT: "right"}
#: The figures for which "This is a still picture" has been printed.
_advised_figures: "WeakSet[Figure]" = WeakSet()


def backend_name() -> str:
    """Return the name of matplotlib's backend in lower case, or "" if none is chosen yet."""
    return (matplotlib.get_backend(auto_select=False) or "").lower()


def draws_for_screen(canvas: FigureCanvasBase) -> bool:
    """Return whether the draw in progress is for the screen, and not for ``savefig``."""
    # For SVG and PDF, savefig swaps in another canvas, which does not know that it is saving.
    in_window = canvas.required_interactive_framework is not None
    return not canvas.is_saving() and (isinstance(canvas, FigureCanvasAgg) or in_window)


class Display:
    """A game's interface to one canvas. Subclasses adapt it to each kind of backend.

    The display calls `on_change` whenever its state, such as the keyboard focus, changes.
    """

    takes_input = False  #: Whether a person can play on the canvas.
    has_timers = False  #: Whether the canvas's timers ever fire.
    shows_hover = False  #: Whether frames are cheap enough to follow the mouse from cell to cell.
    #: Whether a double click may be followed by a third press that is never released.
    has_phantom_presses = True

    # State that changes while a game runs
    has_focus = True  #: Whether the canvas has the keyboard focus, as far as is known.
    is_abandoned = False  #: Whether the player has gone away, so that the clock should stop.
    uses_touch = False  #: Whether the player last used a finger or a stylus.
    viewport = Viewport()  #: The space that is available for the figure.

    def __init__(self, canvas: FigureCanvasBase) -> None:
        self.canvas = canvas
        self.on_change: Callable[[], None] = lambda: None
        self._next_frame_at = inf
        self._wheel_notches_so_far = 0.0  # since the last zoom step

    def info(self, in_event: bool, has_keys: bool) -> DisplayInfo:
        """Return the display's current capabilities and state.

        `in_event` is True while an event handler runs. `has_keys` is True if this game, and no
        other in the figure, receives the figure's key presses.
        """
        timers_run = self.timers_run(in_event)
        can_steer = self.uses_touch or (has_keys and self.has_focus)
        return DisplayInfo(
            has_timers=self.has_timers,
            timers_run=timers_run,
            can_animate=timers_run,
            shows_hover=self.shows_hover,
            lacks_keys=self.takes_input and not can_steer,
            uses_touch=self.uses_touch,
            touch_screen=self.viewport.touch,
            is_taking_picture=getattr(self.canvas, "is_taking_picture", False),
            copy_text=self.copy_text,
        )

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Prepare the canvas for a game. For a still picture, print how to play instead.

        A subclass calls `on_close` if its canvas closes without a ``close_event``.
        """
        fig = self.canvas.figure
        advice = _how_to_play(own_figure)
        if advice and self.canvas.manager is not None and fig not in _advised_figures:
            _advised_figures.add(fig)
            print(f"This is a still picture. To play, {advice}.")

    def close(self) -> None:
        """Undo what `open` did to the canvas."""

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Display the figure as a notebook cell's result, or print `fallback` if it cannot be."""
        import matplotlib.pyplot as plt

        if "inline" not in backend_name():
            print(fallback)
        elif own_figure or not plt.fignum_exists(getattr(self.canvas.manager, "num", -1)):
            import_module("IPython.display").display(self.canvas.figure)
            plt.close(self.canvas.figure)  # or the end of the cell shows it again

    def as_value(self) -> object:
        """Return the object to display in a notebook that renders values, such as marimo."""
        return self.canvas.figure

    def request_width(self, width: float | None) -> None:
        """Report the width in pixels that a shrunken figure wants, or None if it is full size."""

    # Pixels

    @property
    def can_blit(self) -> bool:
        """Whether changing the canvas's buffer and calling `show` shows the change."""
        return isinstance(self.canvas, FigureCanvasAgg) and self.canvas.supports_blit

    def show(self, boxes: list[Bbox]) -> None:
        """Copy repainted boxes of the canvas's buffer to the screen."""

    def timers_run(self, in_event: bool) -> bool:
        """Return whether a timer that was started now would fire on time."""
        return self.has_timers

    def is_ready_for_frame(self) -> bool:
        """Return False if a repaint should wait for a frame that is already scheduled."""
        return True

    def set_press_pending(self, is_pending: bool) -> None:
        """Record whether a mouse button is held that will act when it is released."""

    def frame_finished(self, began: float, animating: bool) -> None:
        """Schedule the next frame if `animating`. `began` is the time when this one started."""
        self._next_frame_at = began + FRAME_SECONDS if animating else inf

    def mark_clock_only_frame(self) -> None:
        """Record that the next frame will differ from the last only in the game's clock."""

    def seconds_until_tick(self) -> float:
        """Return the seconds until the next frame is due, or infinity if none is scheduled."""
        return max(self._next_frame_at - perf_counter(), 0)

    def tick(self) -> None:
        """Do the display's housekeeping when the game's timer fires, before the game's tick."""

    # Input

    def set_focus(self, has_focus: bool) -> None:
        """Record whether the canvas has the keyboard focus, and call `on_change` if that is new."""
        if has_focus != self.has_focus:
            self.has_focus = has_focus
            self.on_change()

    def guess_focus(self, has_focus: bool) -> None:
        """Set the keyboard focus from a guess, on a canvas that does not report its focus.

        A key press or a click suggests True, and the mouse leaving the figure suggests False.
        """

    def mouse_tool_name(self) -> str:
        """Name the tool that holds the canvas's ``widgetlock``, for a message to the player."""
        tools = getattr(self.canvas.manager, "toolmanager", None)
        if tools is not None:
            name = tools.active_toggle.get("default")
        else:
            name = self.canvas.toolbar and self.canvas.toolbar.mode.name.lower()
        return f"the toolbar's {name.title()}" if name in ("pan", "zoom") else "the other tool"

    def button_name(self, event: MouseEvent) -> str:
        """Return "left", "middle" or "right", or "" for any other button."""
        return _BUTTONS.get(event.button, "")  # type: ignore[arg-type]

    def motion_path(self, event: MouseEvent) -> list[MouseEvent]:
        """Return the moves that were merged into a motion event, and then the event."""
        return [event]

    def two_finger_drag(self, event: MouseEvent) -> tuple[int, int] | None:
        """Return the pixels moved right and down by a two-finger drag, or None for other motion."""
        return None

    def read_mouse(self, event: MouseEvent, pixel: tuple[int, int], cell: Cell | None) -> Mouse:
        """Convert a matplotlib mouse event to a `Mouse`, at a game's `pixel` and `cell`."""
        button = self.button_name(event) if event.name.startswith("button") else ""
        ctrl = "ctrl" in event.modifiers
        double = bool(event.dblclick)
        maybe_phantom = double and self.has_phantom_presses
        return Mouse(*pixel, cell, button, ctrl, double, maybe_phantom)

    def wheel_notches(self, event: MouseEvent) -> float:
        """Return how far a ``scroll_event`` turns the wheel. A trackpad gives small fractions."""
        return event.step

    def read_wheel(self, event: MouseEvent) -> int:
        """Add up scroll events. Return 1 or -1 for a whole notch up or down, and until then 0."""
        self._wheel_notches_so_far += self.wheel_notches(event)
        if round(abs(self._wheel_notches_so_far), 6) < 1:
            return 0
        step = 1 if self._wheel_notches_so_far > 0 else -1
        self._wheel_notches_so_far = 0.0
        return step

    def read_key(self, event: KeyEvent) -> Key | None:
        """Convert a key event to a `Key`, or return None if the game must ignore the key."""
        return read_key(event.key or "")

    def capture_wheel(self, capture: bool) -> None:
        """Set whether the mouse wheel over the canvas is kept from scrolling the web page."""

    def capture_keys(self, keys: Collection[str], has_keys: bool) -> None:
        """Set which keys go to the game. The browser or notebook keeps the other keys."""

    # Screen readers, the clipboard and imports

    def announce(self, spoken: Callable[[], Sequence[str]]) -> None:
        """Send the new sentences among ``spoken()`` to a screen reader, if the canvas can."""

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Try to copy text to the clipboard, and call `on_copied` once that has succeeded."""

    def preload(self, modules: Sequence[str]) -> None:
        """Import slow modules while the player looks at the first frame."""

        def import_all() -> None:
            for name in modules:
                import_module(name)

        if kernel.in_notebook():  # a thread could race with the imports of the next cell
            import_all()
        elif set(modules) - sys.modules.keys():
            threading.Thread(target=import_all).start()


def _how_to_play(own_figure: bool) -> str | None:
    """Return advice on making a still picture playable here, or None if there is none."""
    if "interagg" in backend_name():  # PyCharm's
        return 'call matplotlib.use("TkAgg") first, or turn off "Show plots in tool window"'
    if "inline" not in backend_name() or kernel.shell() is None or kernel.is_unattended():
        return None
    if kernel.in_spyder():
        return "run %matplotlib qt first"
    if own_figure or not kernel.has_anywidget():
        return "run %pip install anywidget, and then restart the kernel"
    return 'run matplotlib.use("module://mplgames.web") first'
