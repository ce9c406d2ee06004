"""What a game needs of a canvas, with the answers for one that only holds a picture."""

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
from ..draw.animation import FRAME
from ..events import DisplayInfo, Key, Mouse
from .keyboard import read_key

_BUTTONS = {MouseButton.LEFT: "left", MouseButton.MIDDLE: "middle", MouseButton.RIGHT: "right"}
#: The figures that have said that they are still pictures.
_advised: "WeakSet[Figure]" = WeakSet()


def backend_name() -> str:
    """Return the backend that new figures will have, or "" if none has been chosen yet."""
    return (matplotlib.get_backend(auto_select=False) or "").lower()


def draws_for_screen(canvas: FigureCanvasBase) -> bool:
    """Return whether a draw under way is for the canvas itself, and not for ``savefig``."""
    # For SVG and PDF, savefig swaps in another canvas, which does not know that it is saving.
    in_window = canvas.required_interactive_framework is not None
    return not canvas.is_saving() and (isinstance(canvas, FigureCanvasAgg) or in_window)


class Display:
    """One canvas, as one game uses it. It calls `on_change` when its state has changed."""

    takes_input = False  #: Whether a person can play on it.
    has_timers = False  #: Whether its timers ever fire.
    shows_hover = False  #: Whether frames are cheap enough to follow the mouse from cell to cell.
    #: Whether a double click may be followed by a third press that is never released.
    has_phantom_presses = True

    # Its state
    has_focus = True  #: Whether keys are thought to arrive.
    is_abandoned = False  #: Whether the player has gone away, so that the clock should stop.
    uses_touch = False  #: Whether the player last used a finger or a stylus.
    viewport = Viewport()  #: The space that there is for a figure.

    def __init__(self, canvas: FigureCanvasBase) -> None:
        self.canvas = canvas
        self.on_change: Callable[[], None] = lambda: None
        self._frame_at = inf
        self._wheel_turned = 0.0  # in notches, since the last step

    def info(self, in_event: bool, has_keys: bool) -> DisplayInfo:
        """Return what it can do now, for a game that `has_keys` if its figure has."""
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
        """Prepare the figure for a game. `on_close` is for a close that fires no event."""
        fig, advice = self.canvas.figure, _how_to_play(own_figure)
        if advice and self.canvas.manager is not None and fig not in _advised:
            _advised.add(fig)
            print(f"This is a still picture. To play, {advice}.")

    def close(self) -> None:
        """Undo `open`."""

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the figure as the result of a cell, or else print the `fallback`."""
        import matplotlib.pyplot as plt

        if "inline" not in backend_name():
            print(fallback)
        elif own_figure or not plt.fignum_exists(getattr(self.canvas.manager, "num", -1)):
            import_module("IPython.display").display(self.canvas.figure)
            plt.close(self.canvas.figure)  # or the end of the cell shows it again

    def as_value(self) -> object:
        """Return what a notebook that takes values, as marimo does, should show."""
        return self.canvas.figure

    def ask_for_width(self, width: float | None) -> None:
        """Say how wide a figure would be if it had room, or None if it is that wide."""

    # Pixels

    @property
    def can_blit(self) -> bool:
        """Whether changing the canvas's buffer and calling `show` shows the change."""
        return isinstance(self.canvas, FigureCanvasAgg) and self.canvas.supports_blit

    def show(self, boxes: list[Bbox]) -> None:
        """Show boxes of the buffer that were repainted."""

    def timers_run(self, in_event: bool) -> bool:
        """Return whether a timer that was set now would ring on time."""
        return self.has_timers

    def is_ready_for_frame(self) -> bool:
        """Return False if a frame should wait for one that is already planned."""
        return True

    def note_press(self, waiting: bool) -> None:
        """Take note of whether a button is down that has yet to act."""

    def note_frame(self, began: float, animating: bool) -> None:
        """Take note of a frame that has just been finished."""
        self._frame_at = began + FRAME if animating else inf

    def note_clock_tick(self) -> None:
        """Take note that the next frame will differ only in the clock."""

    def wake_in(self) -> float:
        """Return the seconds until the next frame is due."""
        return max(self._frame_at - perf_counter(), 0)

    def tick(self) -> None:
        """Do the display's own work when the timer rings, before the game does its."""

    # Input

    def set_focus(self, has_focus: bool) -> None:
        """Take note of whether keys reach the canvas."""
        if has_focus != self.has_focus:
            self.has_focus = has_focus
            self.on_change()

    def guess_focus(self, has_focus: bool) -> None:
        """Go by a key, a click or the mouse leaving, if the canvas does not report its focus."""

    def mouse_tool(self) -> str:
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
        """Return how many pixels right and down two fingers moved, if a motion event is theirs."""
        return None

    def read_mouse(self, event: MouseEvent, pixel: tuple[int, int], cell: Cell | None) -> Mouse:
        """Return what the mouse did at a pixel of the game, over a cell or none."""
        button = self.button_name(event) if event.name.startswith("button") else ""
        ctrl, double = "ctrl" in event.modifiers, bool(event.dblclick)
        maybe_phantom = double and self.has_phantom_presses
        return Mouse(*pixel, cell, button, ctrl, double, maybe_phantom)

    def wheel_notches(self, event: MouseEvent) -> float:
        """Return how far a ``scroll_event`` turns the wheel. A trackpad gives small fractions."""
        return event.step

    def read_wheel(self, event: MouseEvent) -> int:
        """Return 1 or -1 once the wheel has turned a whole notch up or down, and until then 0."""
        self._wheel_turned += self.wheel_notches(event)
        if round(abs(self._wheel_turned), 6) < 1:
            return 0
        step = 1 if self._wheel_turned > 0 else -1
        self._wheel_turned = 0.0
        return step

    def read_key(self, event: KeyEvent) -> Key | None:
        """Return the key that was pressed, or None if it is not the game's to take."""
        return read_key(event.key or "")

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel over the canvas leaves the page around it where it is."""

    def capture_keys(self, keys: Collection[str], has_keys: bool) -> None:
        """Choose which keys are the game's, where the rest are a browser's or a notebook's."""

    # The rest

    def announce(self, spoken: Callable[[], Sequence[str]]) -> None:
        """Have a screen reader say those of the sentences that are new, where that can be done."""

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Try to put text on the clipboard, and call `on_copied` if and when it is there."""

    def preload(self, modules: Sequence[str]) -> None:
        """Import slow modules while the player looks at the first frame."""

        def import_all() -> None:
            for name in modules:
                import_module(name)

        if kernel.in_notebook():  # where a thread could race the imports of the next cell
            import_all()
        elif set(modules) - sys.modules.keys():
            threading.Thread(target=import_all).start()


def _how_to_play(own_figure: bool) -> str | None:
    if "interagg" in backend_name():  # PyCharm's
        return 'call matplotlib.use("TkAgg") first, or turn off "Show plots in tool window"'
    if "inline" not in backend_name() or kernel.shell() is None or kernel.is_unattended():
        return None
    if kernel.in_spyder():
        return "run %matplotlib qt first"
    if own_figure or not kernel.has_widgets():
        return "run %pip install anywidget, and then restart the kernel"
    return 'run matplotlib.use("module://mplgames.web") first'
