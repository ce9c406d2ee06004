"""The canvas that a widget and a page share: Agg's pixels go out, and events come in."""

import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from math import ceil, floor, inf
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import matplotlib
import numpy as np
from matplotlib.backend_bases import (
    CloseEvent,
    ResizeEvent,
    TimerBase,
    key_press_handler,
)
from matplotlib.backend_tools import Cursors
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cbook import CallbackRegistry
from matplotlib.figure import Figure
from matplotlib.transforms import BboxBase

from . import matplotlib_private
from .events import EventTranslator, has_scroll_handler
from .frames import FrameStream
from .kernel import in_notebook
from .toolbar import Toolbar

if TYPE_CHECKING:  # slow to import, and a window has no use for it
    from asyncio import AbstractEventLoop

#: A figure has stopped moving after this many seconds with no drag or step of an animation.
AT_REST_AFTER = 0.05

_CSS_CURSORS = {
    Cursors.HAND: "pointer",
    Cursors.SELECT_REGION: "crosshair",
    Cursors.MOVE: "move",
    Cursors.WAIT: "wait",
    Cursors.RESIZE_HORIZONTAL: "ew-resize",
    Cursors.RESIZE_VERTICAL: "ns-resize",
}
#: JupyterLab can be set to deliver events on another thread than the one that runs timers.
_one_callback_at_a_time = threading.RLock()


@cache
def script(*extra: str) -> str:
    """Return the canvas's scripts and some extra ones as one module, since a widget takes one."""
    files = (Path(__file__).with_name(name) for name in ("toolbar.js", "canvas.js", *extra))
    return re.sub(r"(?m)^import .*", "", "".join(file.read_text("utf-8") for file in files))


class Viewport(NamedTuple):
    """The space that a browser has for a figure."""

    width: float = inf  #: In CSS pixels, or infinite where there is enough.
    height: float = inf
    ratio: float = 1  #: The screen's pixels for each CSS pixel, which follows the browser's zoom.
    touch: bool = False  #: Whether the main pointer is a finger.


class WebCanvas(FigureCanvasAgg):
    """An Agg canvas that a browser shows. A figure too big for its `viewport` is drawn smaller.

    Attributes
    ----------
    watched : bool
        Whether a browser is showing the figure. While none is, its timers wait.
    focused : bool
        Whether key presses come to the figure.
    viewport : Viewport
    uses_touch : bool
        Whether the pointer that was used last is a finger or a stylus.
    changes : matplotlib.cbook.CallbackRegistry
        Signals "change", with no arguments, when one of those four may have changed.
    closed : bool
    """

    toolbar: Toolbar | None
    _toolbar_visible = True
    _is_shown = True  # whether there is a page or an output to send frames to

    def __init__(self, figure: Figure | None, loop: "AbstractEventLoop") -> None:
        self.loop = loop
        self.watched = self.focused = self.uses_touch = self.closed = False
        self.viewport = Viewport()
        self.changes = CallbackRegistry(self._report, signals=["change"])
        self.settings: dict[str, Any] = {"keys": None, "wheel": False, "width": None, "title": ""}
        self.stream = FrameStream(self._transmit, loop, self.lose_browser)
        self.overdue_timers: list[Callable[[], None]] = []
        self._translator = EventTranslator(self)
        self._rest_timer = Timer(self, round(1000 * AT_REST_AFTER), [(self.set_moving, (), {})])
        self._rest_timer.single_shot = True
        self._on_copied: dict[str, Callable[[], None]] = {}  # by the text that is being copied
        self._last_input: int | None = None  # its serial number, by which its tab knows a reply
        self._size: tuple[int, int] | None = None
        self._callback_thread: int | None = None
        self._batches = 0
        self._draw_wanted = self._drawing = False
        self._drawn_at = self._draw_seconds = 0.0
        self._last_error = ""
        super().__init__(figure)
        usual_handler = self.callbacks.exception_handler
        self.callbacks.exception_handler = _ErrorHandler(self._report, usual_handler)

    # What a figure's code may use

    @property
    def toolbar_visible(self) -> bool:
        """Whether to show the toolbar. It is hidden anyway if no Axes can be panned or zoomed."""
        return self._toolbar_visible

    @toolbar_visible.setter
    def toolbar_visible(self, visible: bool) -> None:
        with self.batch():
            self._toolbar_visible = visible

    def configure(self, **settings: Any) -> None:
        """Change the `settings`, which say how the browser treats the figure.

        Parameters
        ----------
        keys : list of str or None
            The keys to take from the browser and the notebook, by matplotlib's names. With the
            default, None, every key arrives, and all but shortcuts, function keys and Esc are
            taken. F5 is left alone, and in a notebook so are Tab, Shift+Enter and the keys that
            save. Plain characters always arrive. ``guiEvent["code"]`` is a key's place, as "KeyW".
        escape : bool
            Whether the default for `keys` takes Esc too.
        wheel : bool
            Whether to take the wheel from the page even with no ``scroll_event`` handler.
        width : float or None
            The CSS pixels to ask of a notebook. By default, the figure's width.
        title : str
            The name of the page, and of the figure to a screen reader.
        """
        with self.batch():
            self.settings |= settings

    def tell(self, **news: Any) -> None:
        """Have the browser ``announce`` text to a screen reader, ``copy`` it, or ``download``."""
        with self.batch():
            self.stream.tell(**news, to=self._last_input)  # only the tab in use copies or downloads

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Ask the browser to put text on its clipboard, and call `on_copied` if it does.

        A browser that refuses shows the text in a box, to be copied by hand.
        """
        self._on_copied = {text: on_copied}
        self.tell(copy=text)

    @property
    def in_callback(self) -> bool:
        """Whether the calling code was set off by one of this canvas's events or timers."""
        return self._callback_thread == threading.get_ident()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Send all that is drawn or blitted in a block as one frame."""
        self._batches += 1
        try:
            yield
        finally:
            self._batches -= 1
            if self._is_shown and not self._batches and not self.closed:
                self._flush()

    # What matplotlib asks of a canvas

    def draw(self) -> None:
        """Draw the figure, and send what has changed."""
        if self.is_saving():
            FigureCanvasAgg.draw(self)
            return
        began = perf_counter()
        with self.batch():
            self._fit()
            self._drawing = True
            try:
                FigureCanvasAgg.draw(self)
            finally:
                self._draw_wanted = self._drawing = False
            self._paint(self.figure.bbox)
        self._drawn_at, self._draw_seconds = perf_counter(), perf_counter() - began

    def draw_idle(self) -> None:
        """Draw the figure when the browser is ready for it."""
        if self._drawing or self.is_saving():
            return
        was_wanted, self._draw_wanted = self._draw_wanted, True
        if not was_wanted and not self.in_callback:
            self.call_later(0, lambda: None)  # every callback ends with any draw that is wanted

    def blit(self, bbox: BboxBase | None = None) -> None:
        """Send a box of the buffer, or all of it."""
        if self._drawing or self.is_saving():
            return
        if self.stream.pixels.shape != self.renderer.buffer_rgba().shape[:2]:
            self.draw()  # there is no picture yet, or savefig has replaced the buffer
        else:
            with self.batch():
                self._paint(self.figure.bbox if bbox is None else bbox)

    def copy_from_bbox(self, bbox: BboxBase) -> Any:
        """Return a box of the buffer, for use as the background of a blit."""
        # While a draw waits, the buffer holds the old view with the animated artists on top.
        if self._draw_wanted and not (self._drawing or self.is_saving()):
            self.draw()
        return cast(Any, super()).copy_from_bbox(bbox)

    def new_timer(self, interval: int | None = None, callbacks: Any = None) -> TimerBase:
        """Return a timer, which runs only while the figure is `watched`."""
        return Timer(self, interval, callbacks)

    def set_cursor(self, cursor: Cursors) -> None:
        """Choose the mouse's cursor over the figure."""
        self.settings["cursor"] = _CSS_CURSORS.get(cursor, "")

    # What a widget and a page use, and fill in

    def receive(self, message: Any) -> None:
        """Act on a message from the browser."""
        if self.closed:
            return
        with self._callback():
            try:
                self._take_message(message)
            except Exception as error:  # a malformed one, since handlers report their own errors
                self._print_once(f"Could not act on a message from the browser: {error!r}\n")

    def lose_browser(self) -> None:
        """Take note that a browser has gone, or no longer answers."""
        if self.watched:
            with self._callback():
                self._take_state({"visible": False, "focused": False})

    def set_moving(self, moving: bool = False) -> None:
        """Say whether another picture will follow at once. That lapses unless it is said again."""
        self.stream.is_moving = moving
        if moving:
            self._rest_timer.start()

    def call_later(self, seconds: float, function: Callable[[], object]) -> None:
        """Call a function on the event loop, as one of this canvas's callbacks."""

        def call() -> None:
            if not self.closed:
                with self._callback():
                    function()

        self.loop.call_soon_threadsafe(self.loop.call_later, seconds, call)

    def close(self) -> None:
        """Fire ``close_event``, and stop all events and timers."""
        if not self.closed:
            self.closed, self.watched = True, False
            self.overdue_timers.clear()
            self.callbacks.process("close_event", CloseEvent("close_event", self))

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        """Take a frame to the browser."""
        raise NotImplementedError

    def _redirect_output(self) -> AbstractContextManager[None]:
        """Return a context that sends what callbacks print to where it can be read."""
        return nullcontext()

    def _flush(self) -> None:
        toolbar = self.toolbar.describe() if self.toolbar and self.toolbar_visible else None
        zooms = self.toolbar is not None and self.toolbar.zooms_by_wheel()
        controls = {"toolbar": toolbar, "scrolls": has_scroll_handler(self), "zooms": zooms}
        self.stream.flush(self.settings | controls)

    def _paint(self, bbox: BboxBase) -> None:
        pixels = np.asarray(self.renderer.buffer_rgba()).view(np.int32)[..., 0]
        (x0, y0), (x1, y1) = bbox.get_points().tolist()
        edges = len(pixels) - ceil(y1), len(pixels) - floor(y0), floor(x0), ceil(x1)
        top, bottom, left, right = (max(edge, 0) for edge in edges)
        self.stream.is_moving &= self.in_callback  # a running cell would keep it from lapsing
        self.stream.paint(pixels, np.s_[top:bottom, left:right])

    def _take_message(self, message: dict[str, Any]) -> None:
        began = perf_counter()
        self.stream.answered(message["painted"], message.get("waited", 0))
        if "serial" in message:
            self._last_input = int(message["serial"])
        if message.get("lost"):
            self.stream.start_over()
            self._draw_wanted |= not self.stream.pixels.size
        if "state" in message:
            self._take_state(message["state"])
        if message.get("copied") in self._on_copied:
            self._on_copied.pop(message["copied"])()
        for event in message["events"]:
            is_finger = event["type"] == "pointerdown"
            if event["type"] in ("pointerdown", "mousedown") and is_finger != self.uses_touch:
                self.uses_touch = is_finger
                self.changes.process("change")
        if message["events"] or message.get("holding"):  # which says that more are to come
            self._translator.handle(message["events"])
            self.set_moving(self._translator.is_moving)
        if message.get("reply"):  # the browser holds back further input until it has this
            self._draw_if_wanted()
            took = perf_counter() - began + self._draw_wanted * self._draw_seconds
            self.stream.tell(heard=[self._last_input, round(1000 * took)])

    def _take_state(self, state: dict[str, Any]) -> None:
        """Take note of how the browser is showing the figure."""
        if state["visible"]:
            width, height = (max(50, state[side] or inf) for side in ("width", "height"))
            viewport = Viewport(width, height, min(4, max(0.25, state["ratio"])), state["touch"])
            self._draw_wanted |= viewport != self.viewport
            self.viewport = viewport
            if self._last_input is None:
                self.uses_touch = viewport.touch
        elif self.watched:
            self.stream.tell(roll_call=True)  # another tab may still be showing it
        self.watched, self.focused = bool(state["visible"]), bool(state["focused"])
        self.changes.process("change")
        while self.watched and self.overdue_timers:
            self.call_later(0, self.overdue_timers.pop(0))

    # The rest

    @contextmanager
    def _callback(self) -> Iterator[None]:
        """Run a block as a callback: report its errors, then draw and send once."""
        with _one_callback_at_a_time, self.batch(), self._redirect_output():
            outer, self._callback_thread = self._callback_thread, threading.get_ident()
            try:
                with self._reporting_errors():
                    yield
                self._draw_if_wanted()
            finally:
                self._callback_thread = outer

    def _draw_if_wanted(self) -> None:
        if self._draw_wanted and self.watched and self.stream.ready:
            with self._reporting_errors():
                self.draw()

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        if not self.in_callback:
            raise error
        self._print_once("".join(traceback.format_exception(error)))

    def _print_once(self, error: str) -> None:
        if error != self._last_error:  # a handler of mouse motion would fail very often
            self._last_error = error
            print(error, end="", file=sys.stderr)

    def _fit(self) -> None:
        """Choose the resolution at which the figure is sharp and fits its viewport."""
        width, height = (float(side) / self.device_pixel_ratio for side in self.figure.bbox.size)
        viewport = self.viewport
        # The room in whole pixels of the screen. Agg rounds a size down, so half a pixel is spare.
        room = np.floor(np.multiply([viewport.width, viewport.height], viewport.ratio) + 0.001)
        ratio = min(viewport.ratio, *((room + 0.5) / [width, height]).tolist())
        # Any smaller, and FreeType would refuse to draw the text.
        matplotlib_private.set_device_pixel_ratio(self, max(ratio, 0.1))
        self.settings |= {"figure_width": ceil(width - 0.001), "ratio": viewport.ratio}
        before, self._size = self._size, self.get_width_height(physical=True)
        if before not in (None, self._size):  # only once, since a handler may draw
            self.callbacks.process("resize_event", ResizeEvent("resize_event", self))


class _ErrorHandler:
    """Reports a callback's error. A pickle or a copy of the figure gets the `usual` handler."""

    def __init__(self, report: Callable[[Exception], None], usual: Any) -> None:
        self._report, self._usual = report, usual

    def __call__(self, error: Exception) -> None:
        self._report(error)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (self._usual,)  # `report` would bring the whole canvas along


class WebManager(matplotlib_private.BackendManager):
    """Passes on to a `WebCanvas` what pyplot asks of a window."""

    canvas: WebCanvas
    toolbar_class = Toolbar

    def __init__(self, canvas: WebCanvas, num: int | str) -> None:
        super().__init__(canvas, num)
        if self.key_press_handler_id is not None:
            canvas.mpl_disconnect(self.key_press_handler_id)
            self.key_press_handler_id = canvas.mpl_connect("key_press_event", self.handle_key)

    @staticmethod
    def handle_key(event: Any) -> None:
        """Act on matplotlib's usual keys, except that none closes a figure in a notebook."""
        quit_keys = matplotlib.rcParams["keymap.quit"] + matplotlib.rcParams["keymap.quit_all"]
        if not (event.key in quit_keys and in_notebook()):
            key_press_handler(event)

    def get_window_title(self) -> str:
        """Return the figure's name."""
        return str(self.canvas.settings["title"])

    def set_window_title(self, title: str) -> None:
        """Name the figure."""
        self.canvas.configure(title=title)

    def resize(self, w: int, h: int) -> None:
        """Show the figure at its new size."""
        self.canvas.draw_idle()

    def destroy(self) -> None:
        """Close the canvas."""
        self.canvas.close()


class Timer(matplotlib_private.BackendTimer):
    """A timer on a `WebCanvas`'s event loop."""

    def __init__(self, canvas: WebCanvas, interval: int | None, callbacks: Any) -> None:
        self._canvas = canvas
        self._due: float | None = None
        super().__init__(interval, callbacks)

    def schedule(self) -> None:
        """Start waiting for one interval."""
        self._wait_until(perf_counter() + self.interval / 1000)

    def cancel(self) -> None:
        """Stop waiting."""
        self._due = None

    def _wait_until(self, due: float) -> None:
        self._due = due
        self._canvas.call_later(due - perf_counter(), partial(self._ring, due))

    def _ring(self, due: float) -> None:
        if due != self._due:  # it has been stopped or started again since
            return
        if not self._canvas.watched:
            self._canvas.overdue_timers.append(partial(self._ring, due))
            return
        self._due = None
        if not self.single_shot:
            self._wait_until(max(due + self.interval / 1000, perf_counter()))
            if self.interval <= 1000 * AT_REST_AFTER:
                self._canvas.set_moving(True)
        self.run_callbacks()
