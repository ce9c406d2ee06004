"""The base class of the widget and page canvases, which sends Agg's pixels and receives events."""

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
from matplotlib.backend_bases import CloseEvent, ResizeEvent, TimerBase, key_press_handler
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

if TYPE_CHECKING:  # asyncio is slow to import, and a game in a window does not need it
    from asyncio import AbstractEventLoop

#: A figure has stopped moving after this many seconds with no drag and no animation step.
AT_REST_AFTER = 0.05
#: The smallest viewport width or height that is accepted from a browser, in CSS pixels.
MIN_VIEWPORT_SIDE = 50
#: The range of device pixel ratios that is accepted from a browser.
MIN_SCREEN_RATIO, MAX_SCREEN_RATIO = 0.25, 4
#: A figure is never drawn at a smaller scale than this, or FreeType would refuse to draw its text.
MIN_DRAWING_RATIO = 0.1
#: Keeps floating-point error from changing a whole number of pixels when it is rounded.
_EPSILON = 0.001

_CSS_CURSORS = {
    Cursors.HAND: "pointer",
    Cursors.SELECT_REGION: "crosshair",
    Cursors.MOVE: "move",
    Cursors.WAIT: "wait",
    Cursors.RESIZE_HORIZONTAL: "ew-resize",
    Cursors.RESIZE_VERTICAL: "ns-resize",
}
#: Lets one callback run at a time. JupyterLab may deliver events and timers on different threads.
_callback_lock = threading.RLock()


@cache
def bundle_scripts(*extra_files: str) -> str:
    """Return the canvas's JavaScript files and some extra ones, joined into a single module."""
    names = ("toolbar.js", "canvas.js", *extra_files)
    source = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)
    return re.sub(r"(?m)^import .*", "", source)


class Viewport(NamedTuple):
    """The space that a browser has for a figure."""

    width: float = inf  #: In CSS pixels, or infinity if the figure fits.
    height: float = inf
    ratio: float = 1  #: Screen pixels per CSS pixel. This changes with the browser's zoom.
    touch: bool = False  #: Whether the device's main pointer is a finger.


class WebCanvas(FigureCanvasAgg):
    """An Agg canvas that a browser shows. A figure too big for its `viewport` is drawn smaller.

    Attributes
    ----------
    watched : bool
        Whether a browser is showing the figure. While this is False, the figure's timers wait.
    focused : bool
        Whether the figure has the keyboard focus.
    viewport : Viewport
    uses_touch : bool
        Whether the most recently used pointer is a finger or a stylus.
    changes : matplotlib.cbook.CallbackRegistry
        Emits "change", with no arguments, when one of the four attributes above may have changed.
    closed : bool
    """

    toolbar: Toolbar | None
    is_displayed = True  #: Whether there is a page or a notebook output to send frames to.
    _toolbar_visible = True

    def __init__(self, figure: Figure | None, loop: "AbstractEventLoop") -> None:
        self.loop = loop
        self.watched = False
        self.focused = False
        self.uses_touch = False
        self.closed = False
        self.viewport = Viewport()
        self.changes = CallbackRegistry(self._report_error, signals=["change"])
        self.settings: dict[str, Any] = {"keys": None, "wheel": False, "width": None, "title": ""}
        self.stream = FrameStream(self._transmit, loop, self.mark_unwatched)
        #: Fires each timer that came due while no browser was showing the figure.
        self.overdue_timers: list[Callable[[], None]] = []
        self.last_drawn_at = 0.0  #: The ``perf_counter()`` time when the last full draw ended.
        self._translator = EventTranslator(self)
        self._rest_timer = Timer(self, round(1000 * AT_REST_AFTER), [(self.set_moving, (), {})])
        self._rest_timer.single_shot = True
        self._on_copied: dict[str, Callable[[], None]] = {}  # keyed by the text being copied
        # The serial number of the latest input message. A tab recognizes its replies by this.
        self._last_input_serial: int | None = None
        self._physical_size: tuple[int, int] | None = None
        self._callback_thread: int | None = None
        self._batch_depth = 0
        self._draw_pending = False
        self._is_drawing = False
        self._draw_seconds = 0.0
        self._last_error = ""
        super().__init__(figure)
        default_handler = self.callbacks.exception_handler
        self.callbacks.exception_handler = _ErrorHandler(self._report_error, default_handler)

    # For the code that draws on the figure

    @property
    def toolbar_visible(self) -> bool:
        """Whether to show the toolbar. It is hidden anyway if no Axes can be panned or zoomed."""
        return self._toolbar_visible

    @toolbar_visible.setter
    def toolbar_visible(self, visible: bool) -> None:
        with self.batch():
            self._toolbar_visible = visible

    def configure(self, **settings: Any) -> None:
        """Change the `settings`, which control how the browser treats the figure.

        Parameters
        ----------
        keys : list of str or None
            The keys to capture, so that the browser and the notebook do not act on them. Use
            matplotlib's key names. With the default, None, every key is sent to Python, and all
            are captured except shortcuts, function keys and Esc. F5 is never captured, nor in a
            notebook are Tab, Shift+Enter and the keys that save. Plain characters are always sent.
            ``guiEvent["code"]`` is a key's physical position, such as "KeyW".
        escape : bool
            Whether Esc is captured too when `keys` is None.
        wheel : bool
            Whether to capture the wheel even if the figure has no ``scroll_event`` handler.
        width : float or None
            The width to request in a notebook, in CSS pixels. By default, the figure's width.
        title : str
            The page's title, which is also the figure's name for a screen reader.
        """
        with self.batch():
            self.settings |= settings

    def tell(self, **commands: Any) -> None:
        """Send the browser a command: ``announce`` to a screen reader, ``copy`` or ``download``."""
        with self.batch():
            # Only the tab that sent the latest input copies or downloads.
            self.stream.add_to_header(**commands, to=self._last_input_serial)

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Ask the browser to put text on the clipboard, and call `on_copied` if that succeeds.

        A browser that refuses shows the text in a dialog, to be copied by hand.
        """
        self._on_copied = {text: on_copied}
        self.tell(copy=text)

    @property
    def in_callback(self) -> bool:
        """Whether the calling code runs inside one of this canvas's event or timer callbacks."""
        return self._callback_thread == threading.get_ident()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Send everything that is drawn or blitted in a ``with`` block as one frame."""
        self._batch_depth += 1
        try:
            yield
        finally:
            self._batch_depth -= 1
            if self.is_displayed and not self._batch_depth and not self.closed:
                self._send_changes()

    # matplotlib's canvas interface

    def draw(self) -> None:
        """Draw the figure, and send the pixels that have changed."""
        if self.is_saving():
            FigureCanvasAgg.draw(self)
            return
        began = perf_counter()
        with self.batch():
            self._fit_to_viewport()
            self._is_drawing = True
            try:
                FigureCanvasAgg.draw(self)
            finally:
                self._draw_pending = False
                self._is_drawing = False
            self._copy_to_stream(self.figure.bbox)
        self.last_drawn_at = perf_counter()
        self._draw_seconds = self.last_drawn_at - began

    def draw_idle(self) -> None:
        """Request a draw, which happens once the browser is ready for another frame."""
        if self._is_drawing or self.is_saving():
            return
        was_pending = self._draw_pending
        self._draw_pending = True
        if not was_pending and not self.in_callback:
            self.call_later(0, lambda: None)  # every callback ends by doing the pending draw

    def blit(self, bbox: BboxBase | None = None) -> None:
        """Send one region of the buffer to the browser, or by default the whole buffer."""
        if self._is_drawing or self.is_saving():
            return
        if self.stream.pixels.shape != self.renderer.buffer_rgba().shape[:2]:
            self.draw()  # nothing has been drawn yet, or savefig has replaced the buffer
        else:
            with self.batch():
                self._copy_to_stream(self.figure.bbox if bbox is None else bbox)

    def copy_from_bbox(self, bbox: BboxBase) -> Any:
        """Return a copy of one region of the buffer, for use as the background of a blit."""
        # While a draw is pending, the buffer holds the old view with the animated artists on top.
        if self._draw_pending and not (self._is_drawing or self.is_saving()):
            self.draw()
        return cast(Any, super()).copy_from_bbox(bbox)

    def new_timer(self, interval: int | None = None, callbacks: Any = None) -> TimerBase:
        """Return a timer, which fires only while the figure is `watched`."""
        return Timer(self, interval, callbacks)

    def set_cursor(self, cursor: Cursors) -> None:
        """Choose the mouse cursor that is shown over the figure."""
        self.settings["cursor"] = _CSS_CURSORS.get(cursor, "")

    # What the widget and page subclasses call or override

    def receive(self, message: Any) -> None:
        """Handle a message from the browser, and send the frame that results."""
        if self.closed:
            return
        with self._as_callback():
            try:
                self._handle_browser_message(message)
            except Exception as error:  # a malformed message: handlers report their own errors
                self._print_error(f"Could not act on a message from the browser: {error!r}\n")

    def mark_unwatched(self) -> None:
        """Record that the browser has disconnected or stopped answering, which pauses timers."""
        if self.watched:
            with self._as_callback():
                self._update_view_state({"visible": False, "focused": False})

    def set_moving(self, moving: bool = False) -> None:
        """Set whether another frame will follow at once. True lapses after `AT_REST_AFTER`."""
        self.stream.is_moving = moving
        if moving:
            self._rest_timer.start()

    def call_later(self, seconds: float, function: Callable[[], object]) -> None:
        """Schedule a function on the event loop, to run as one of this canvas's callbacks."""

        def call_unless_closed() -> None:
            if not self.closed:
                with self._as_callback():
                    function()

        self.loop.call_soon_threadsafe(self.loop.call_later, seconds, call_unless_closed)

    def close(self) -> None:
        """Fire ``close_event``, and stop all events and timers."""
        if not self.closed:
            self.closed = True
            self.watched = False
            self.overdue_timers.clear()
            self.callbacks.process("close_event", CloseEvent("close_event", self))

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        """Send one encoded frame to the browser. Each subclass has its own transport."""
        raise NotImplementedError

    def _redirect_output(self) -> AbstractContextManager[None]:
        """Return a context manager that sends a callback's output to where the user can see it."""
        return nullcontext()

    def _send_changes(self) -> None:
        """Send the changed pixels, settings and toolbar state, as soon as the browser is ready."""
        controls = {
            "toolbar": self.toolbar.describe() if self.toolbar and self.toolbar_visible else None,
            "scrolls": has_scroll_handler(self),
            "zooms": self.toolbar is not None and self.toolbar.zooms_by_wheel(),
        }
        self.stream.flush(self.settings | controls)

    def _copy_to_stream(self, bbox: BboxBase) -> None:
        """Copy one region of Agg's buffer to the frame stream, to be sent in the next frame."""
        pixels = np.asarray(self.renderer.buffer_rgba()).view(np.int32)[..., 0]
        (x0, y0), (x1, y1) = bbox.get_points().tolist()
        height = len(pixels)
        rows = slice(max(height - ceil(y1), 0), max(height - floor(y0), 0))
        columns = slice(max(floor(x0), 0), max(ceil(x1), 0))
        if not self.in_callback:  # a running cell blocks the timer that would reset this
            self.stream.is_moving = False
        self.stream.update_pixels(pixels, (rows, columns))

    def _handle_browser_message(self, message: dict[str, Any]) -> None:
        """Process each part of a message: its acknowledgement, view state and input events."""
        began = perf_counter()
        self.stream.acknowledge(message["painted"], message.get("waited", 0))
        if "serial" in message:
            self._last_input_serial = int(message["serial"])
        if message.get("lost"):
            self.stream.resend_everything()
            if not self.stream.pixels.size:
                self._draw_pending = True
        if "state" in message:
            self._update_view_state(message["state"])
        if message.get("copied") in self._on_copied:
            on_copied = self._on_copied.pop(message["copied"])
            on_copied()
        for event in message["events"]:
            is_finger = event["type"] == "pointerdown"
            if event["type"] in ("pointerdown", "mousedown") and is_finger != self.uses_touch:
                self.uses_touch = is_finger
                self.changes.process("change")
        if message["events"] or message.get("holding"):  # "holding": more events are on the way
            self._translator.handle(message["events"])
            self.set_moving(self._translator.is_moving)
        if message.get("reply"):  # the browser holds back further input until it gets the reply
            self._draw_if_pending()
            seconds = perf_counter() - began
            if self._draw_pending:
                seconds += self._draw_seconds
            self.stream.add_to_header(handled=[self._last_input_serial, round(1000 * seconds)])

    def _update_view_state(self, state: dict[str, Any]) -> None:
        """Store the visibility, focus and viewport that the browser reports, and resume timers."""
        if state["visible"]:
            viewport = Viewport(
                width=max(MIN_VIEWPORT_SIDE, state["width"] or inf),
                height=max(MIN_VIEWPORT_SIDE, state["height"] or inf),
                ratio=min(MAX_SCREEN_RATIO, max(MIN_SCREEN_RATIO, state["ratio"])),
                touch=state["touch"],
            )
            if viewport != self.viewport:
                self._draw_pending = True
            self.viewport = viewport
            if self._last_input_serial is None:
                self.uses_touch = viewport.touch
        elif self.watched:
            self.stream.add_to_header(report_state=True)  # another tab may still show the figure
        self.watched = bool(state["visible"])
        self.focused = bool(state["focused"])
        self.changes.process("change")
        while self.watched and self.overdue_timers:
            self.call_later(0, self.overdue_timers.pop(0))

    # Helpers

    @contextmanager
    def _as_callback(self) -> Iterator[None]:
        """Run a block as a callback: print its errors, then do any pending draw and send once."""
        with _callback_lock, self.batch(), self._redirect_output():
            outer_thread = self._callback_thread
            self._callback_thread = threading.get_ident()
            try:
                with self._reporting_errors():
                    yield
                self._draw_if_pending()
            finally:
                self._callback_thread = outer_thread

    def _draw_if_pending(self) -> None:
        """Do the draw that `draw_idle` requested, if a browser is watching and is ready."""
        if self._draw_pending and self.watched and self.stream.ready:
            with self._reporting_errors():
                self.draw()

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Pass any exception that a block raises to `_report_error`."""
        try:
            yield
        except Exception as error:
            self._report_error(error)

    def _report_error(self, error: Exception) -> None:
        """Print an exception's traceback inside a callback. Anywhere else, raise it again."""
        if not self.in_callback:
            raise error
        self._print_error("".join(traceback.format_exception(error)))

    def _print_error(self, text: str) -> None:
        """Print text to stderr, unless it is the same as the previous error."""
        if text != self._last_error:  # a broken mouse motion handler fails very often
            self._last_error = text
            print(text, end="", file=sys.stderr)

    def _fit_to_viewport(self) -> None:
        """Choose the resolution at which the figure is sharp and fits its viewport."""
        width, height = (float(side) / self.device_pixel_ratio for side in self.figure.bbox.size)
        viewport = self.viewport
        # The room in whole screen pixels. Agg rounds a size down, so half a pixel more still fits.
        room = np.floor(np.multiply([viewport.width, viewport.height], viewport.ratio) + _EPSILON)
        largest_ratio_that_fits = float(np.min((room + 0.5) / [width, height]))
        ratio = min(viewport.ratio, largest_ratio_that_fits)
        matplotlib_private.set_device_pixel_ratio(self, max(ratio, MIN_DRAWING_RATIO))
        self.settings |= {"figure_width": ceil(width - _EPSILON), "ratio": viewport.ratio}
        # Store the size before the event, or a handler that draws would fire the event again.
        old_size = self._physical_size
        self._physical_size = self.get_width_height(physical=True)
        if old_size is not None and old_size != self._physical_size:
            self.callbacks.process("resize_event", ResizeEvent("resize_event", self))


class _ErrorHandler:
    """A callback registry's exception handler, which pickles and copies as the default handler."""

    def __init__(self, report_error: Callable[[Exception], None], default_handler: Any) -> None:
        self._report_error = report_error
        self._default_handler = default_handler

    def __call__(self, error: Exception) -> None:
        self._report_error(error)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the default handler, because `report_error` refers to the whole canvas."""
        return partial, (self._default_handler,)


class WebManager(matplotlib_private.BackendManager):
    """The figure manager of a `WebCanvas`, which plays the part of a window for pyplot."""

    canvas: WebCanvas
    toolbar_class = Toolbar

    def __init__(self, canvas: WebCanvas, num: int | str) -> None:
        super().__init__(canvas, num)
        if self.key_press_handler_id is not None:
            canvas.mpl_disconnect(self.key_press_handler_id)
            self.key_press_handler_id = canvas.mpl_connect("key_press_event", self.handle_key)

    @staticmethod
    def handle_key(event: Any) -> None:
        """Handle matplotlib's default keys. In a notebook, the quit keys are ignored."""
        quit_keys = matplotlib.rcParams["keymap.quit"] + matplotlib.rcParams["keymap.quit_all"]
        if not (event.key in quit_keys and in_notebook()):
            key_press_handler(event)

    def get_window_title(self) -> str:
        """Return the title of the figure's page or widget."""
        return str(self.canvas.settings["title"])

    def set_window_title(self, title: str) -> None:
        """Set the title of the figure's page or widget."""
        self.canvas.configure(title=title)

    def resize(self, w: int, h: int) -> None:
        """Redraw the figure at its new size."""
        self.canvas.draw_idle()

    def destroy(self) -> None:
        """Close the canvas."""
        self.canvas.close()


class Timer(matplotlib_private.BackendTimer):
    """A matplotlib timer that runs on a `WebCanvas`'s event loop."""

    def __init__(self, canvas: WebCanvas, interval: int | None, callbacks: Any) -> None:
        self._canvas = canvas
        self._due: float | None = None
        super().__init__(interval, callbacks)

    def schedule(self) -> None:
        """Make the timer fire one interval from now."""
        self._schedule_at(perf_counter() + self.interval / 1000)

    def cancel(self) -> None:
        """Keep the timer from firing."""
        self._due = None

    def _schedule_at(self, due: float) -> None:
        """Make the timer fire when ``perf_counter()`` reaches `due`."""
        self._due = due
        self._canvas.call_later(due - perf_counter(), partial(self._fire, due))

    def _fire(self, due: float) -> None:
        """Schedule the next tick and run the callbacks, or wait until the figure is watched."""
        if due != self._due:  # the timer has been stopped or restarted since
            return
        if not self._canvas.watched:
            self._canvas.overdue_timers.append(partial(self._fire, due))
            return
        self._due = None
        if not self.single_shot:
            self._schedule_at(max(due + self.interval / 1000, perf_counter()))
            if self.interval <= 1000 * AT_REST_AFTER:
                self._canvas.set_moving(True)
        self.run_callbacks()
