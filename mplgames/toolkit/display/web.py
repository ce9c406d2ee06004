"""The canvases of `mplgames.web`: a page, and a notebook's widget."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.transforms import Bbox

from ...web import WebCanvas, kernel
from ...web.frames import HAS_THREADS
from ..events import DisplayInfo, Key
from .base import Display
from .keyboard import read_key


class PageDisplay(Display):
    """A canvas that is a page of its own."""

    canvas: WebCanvas
    takes_input = shows_hover = True
    has_timers = HAS_THREADS  # JupyterLite has neither
    has_phantom_presses = False
    _pauses_unwatched = True

    def __init__(self, canvas: WebCanvas) -> None:
        super().__init__(canvas)
        self._spoken: Sequence[str] = ()
        self._own_figure = self._had_keys = False
        self._follow_canvas()

    def info(self, in_event: bool, has_keys: bool) -> DisplayInfo:
        """Add what the canvas knows. Timers stand still while a cell runs or nobody watches."""
        info, canvas = super().info(in_event, has_keys), self.canvas
        on_time = self.has_timers and canvas.in_callback and canvas.watched
        animates = on_time and not canvas.stream.is_slow
        return info._replace(timers_run=on_time, can_animate=animates)

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Follow how the browser shows the figure."""
        self._own_figure = own_figure
        self._connection = self.canvas.changes.connect("change", self._follow_canvas)

    def close(self) -> None:
        """Give the keys and the wheel back."""
        self.canvas.changes.disconnect(self._connection)
        self.canvas.configure(keys=None, escape=False, wheel=False)

    def ask_for_width(self, width: float | None) -> None:
        """Have the browser say when it has that much room again."""
        self.canvas.configure(width=width)

    def show(self, boxes: list[Bbox]) -> None:
        """Send the boxes as one frame."""
        with self.canvas.batch():
            for box in boxes:
                self.canvas.blit(box)

    def motion_path(self, event: MouseEvent) -> list[MouseEvent]:
        """Return the moves that the canvas merged into a motion event, and then the event."""
        points = (event.guiEvent or {}).get("skipped", ())
        moves = [MouseEvent(event.name, self.canvas, x, y) for x, y in points]
        return [*moves, event]

    def two_finger_drag(self, event: MouseEvent) -> tuple[int, int] | None:
        """Return how many pixels right and down two fingers moved, if a motion event is theirs."""
        shift: tuple[int, int] | None = (event.guiEvent or {}).get("two_finger_drag")
        return shift

    def read_key(self, event: KeyEvent) -> Key | None:
        """Name a key. Those in the places of W, A, S and D go by these letters on any layout."""
        code = (event.guiEvent or {}).get("code", "")
        place = code.removeprefix("Key").lower() if code.startswith("Key") else None
        key = read_key(event.key or "", place, code.startswith("Numpad"))
        return Key(place, key.text) if key.text and place in ("w", "a", "s", "d") else key

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the page where it is."""
        self.canvas.configure(wheel=capture)

    def capture_keys(self, keys: Collection[str], has_keys: bool) -> None:
        """Take just the game's keys, unless it shares the figure with others who want some."""
        if self._own_figure:
            self.canvas.configure(keys=sorted(" " if key == "space" else key for key in keys))
        elif has_keys or self._had_keys:  # Esc must close a panel, and not leave the figure too
            self.canvas.configure(escape=has_keys and "escape" in keys)
        self._had_keys = has_keys

    def announce(self, spoken: Callable[[], Sequence[str]]) -> None:
        """Pass on the new sentences, while the player is at this figure."""
        before, self._spoken = self._spoken, spoken() if self.has_focus else ()
        if new := [each for each in self._spoken if each and each not in before]:
            self.canvas.tell(announce=" ".join(new))

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Ask the browser to copy text. Its answer comes later, and Safari's is no."""

        def copied() -> None:
            on_copied()
            self.on_change()

        self.canvas.copy_text(text, copied)

    def _follow_canvas(self) -> None:
        self.viewport = self.canvas.viewport
        self.has_focus, self.uses_touch = self.canvas.focused, self.canvas.uses_touch
        self.is_abandoned = self._pauses_unwatched and not self.canvas.watched
        self.on_change()


class WidgetDisplay(PageDisplay):
    """A canvas in a notebook."""

    canvas: Any  # a WidgetCanvas, whose module needs anywidget
    _pauses_unwatched = False  # a pause would hide the board in the notebook's picture

    def __init__(self, canvas: WebCanvas) -> None:
        super().__init__(canvas)
        self.canvas.holds_game = True
        if kernel.is_unattended():
            self.takes_input = self.has_timers = False

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the widget."""
        self.canvas.display()

    def as_value(self) -> object:
        """Return the widget."""
        return self.canvas

    def note_frame(self, began: float, animating: bool) -> None:
        """Let a move that a running cell has made show at once."""
        super().note_frame(began, animating)
        if not self.canvas.in_callback:
            self.canvas.flush_events()

    def note_clock_tick(self) -> None:
        """Keep a frame that only moves the clock from marking the notebook as unsaved."""
        self.canvas.only_clock_moved = True
