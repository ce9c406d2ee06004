"""Displays for the canvases of `mplgames.web`: a web page, and a notebook widget."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.transforms import Bbox

from ...web import WebCanvas, kernel
from ...web.frames import HAS_THREADS
from ..input_values import DisplayInfo, Key
from .base import Display
from .keyboard import read_key


class PageDisplay(Display):
    """The display for a canvas that has a web page to itself."""

    canvas: WebCanvas
    takes_input = True
    shows_hover = True
    has_timers = HAS_THREADS  # JupyterLite has neither threads nor timers
    has_phantom_presses = False
    _pauses_when_unwatched = True

    def __init__(self, canvas: WebCanvas) -> None:
        super().__init__(canvas)
        self._spoken: Sequence[str] = ()
        self._own_figure = False
        self._had_keys = False
        self._read_canvas_state()

    def info(self, in_event: bool, has_keys: bool) -> DisplayInfo:
        """Return the display's state. Timers stop while a cell runs or the figure is not seen."""
        info = super().info(in_event, has_keys)
        canvas = self.canvas
        on_time = self.has_timers and canvas.in_callback and canvas.watched
        animates = on_time and not canvas.stream.is_slow
        return info._replace(timers_run=on_time, can_animate=animates)

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Subscribe to changes in the browser's focus, visibility and available space."""
        self._own_figure = own_figure
        self._connection = self.canvas.changes.connect("change", self._read_canvas_state)

    def close(self) -> None:
        """Unsubscribe from the canvas, and stop capturing keys and the mouse wheel."""
        self.canvas.changes.disconnect(self._connection)
        self.canvas.configure(keys=None, escape=False, wheel=False)

    def request_width(self, width: float | None) -> None:
        """Ask the browser to report when it has room for a figure of this width again."""
        self.canvas.configure(width=width)

    def show(self, boxes: list[Bbox]) -> None:
        """Send the repainted boxes to the browser as one frame."""
        with self.canvas.batch():
            for box in boxes:
                self.canvas.blit(box)

    def motion_path(self, event: MouseEvent) -> list[MouseEvent]:
        """Return the moves that the canvas merged into a motion event, and then the event."""
        points = (event.guiEvent or {}).get("skipped", ())
        moves = [MouseEvent(event.name, self.canvas, x, y) for x, y in points]
        return [*moves, event]

    def two_finger_drag(self, event: MouseEvent) -> tuple[int, int] | None:
        """Return the pixels moved right and down by a two-finger drag, or None for other motion."""
        shift: tuple[int, int] | None = (event.guiEvent or {}).get("two_finger_drag")
        return shift

    def read_key(self, event: KeyEvent) -> Key | None:
        """Convert a key event to a `Key`. W, A, S and D go by their position on any layout."""
        code = (event.guiEvent or {}).get("code", "")
        place = code.removeprefix("Key").lower() if code.startswith("Key") else None
        key = read_key(event.key or "", place, code.startswith("Numpad"))
        return Key(place, key.text) if key.text and place in ("w", "a", "s", "d") else key

    def capture_wheel(self, capture: bool) -> None:
        """Set whether the mouse wheel over the canvas is kept from scrolling the page."""
        self.canvas.configure(wheel=capture)

    def capture_keys(self, keys: Collection[str], has_keys: bool) -> None:
        """Capture only the game's keys. In a user's figure, which gets all keys, add only Esc."""
        if self._own_figure:
            self.canvas.configure(keys=sorted(" " if key == "space" else key for key in keys))
        elif has_keys or self._had_keys:  # Esc must close a panel, and not leave the figure too
            self.canvas.configure(escape=has_keys and "escape" in keys)
        self._had_keys = has_keys

    def announce(self, spoken: Callable[[], Sequence[str]]) -> None:
        """Send the new sentences to a screen reader, while the figure has the keyboard focus."""
        previous = self._spoken
        self._spoken = spoken() if self.has_focus else ()
        new = [sentence for sentence in self._spoken if sentence and sentence not in previous]
        if new:
            self.canvas.tell(announce=" ".join(new))

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Ask the browser to copy text, and call `on_copied` if it does. Safari refuses."""

        def copied() -> None:
            on_copied()
            self.on_change()

        self.canvas.copy_text(text, copied)

    def _read_canvas_state(self) -> None:
        """Copy the viewport, focus, touch and visibility from the canvas, and call `on_change`."""
        self.viewport = self.canvas.viewport
        self.has_focus = self.canvas.focused
        self.uses_touch = self.canvas.uses_touch
        self.is_abandoned = self._pauses_when_unwatched and not self.canvas.watched
        self.on_change()


class WidgetDisplay(PageDisplay):
    """The display for a canvas that is a widget in a notebook."""

    canvas: Any  # a WidgetCanvas, whose module needs anywidget
    _pauses_when_unwatched = False  # a pause would hide the board in the notebook's picture

    def __init__(self, canvas: WebCanvas) -> None:
        super().__init__(canvas)
        self.canvas.holds_game = True
        if kernel.is_unattended():
            self.takes_input = False
            self.has_timers = False

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Display the widget as a notebook cell's result."""
        self.canvas.display()

    def as_value(self) -> object:
        """Return the widget, for a notebook that renders values."""
        return self.canvas

    def frame_finished(self, began: float, animating: bool) -> None:
        """Schedule the next frame, and send this one at once if a running cell made the move."""
        super().frame_finished(began, animating)
        if not self.canvas.in_callback:
            self.canvas.flush_events()

    def mark_clock_only_frame(self) -> None:
        """Keep a frame that only moves the clock from marking the notebook as unsaved."""
        self.canvas.only_clock_moved = True
