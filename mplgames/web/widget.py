"""A figure as a notebook's widget: when it is shown, where its prints go, and when it is freed."""

import asyncio
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache, partial
from itertools import count
from math import inf
from time import perf_counter
from typing import Any, ClassVar, cast
from uuid import uuid4

import anywidget
import ipywidgets
import matplotlib
import traitlets
from ipywidgets.widgets.widget import _instances as all_widgets
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure
from matplotlib.transforms import BboxBase

from . import kernel, outputs
from .canvas import Room, WebCanvas, WebManager, script
from .outputs import Output

#: A cell that is still drawing on a new figure after this many seconds shows it before it ends.
SHOW_AFTER = 0.15
#: The notebook's picture is renewed after this many seconds with no input, or with no change. While
#: changes keep coming with no input, as from a clock, it is renewed only now and then.
PICTURE_AFTER, PICTURE_AT_LEAST_EVERY = 2.0, 30.0
#: How many characters of what callbacks print stay under the figure.
PRINTED_LIMIT = 4000

_canvases: "weakref.WeakSet[WidgetCanvas]" = weakref.WeakSet()
#: The canvases that the notebook shows or is about to. Nothing else here keeps a canvas alive.
_on_show: "set[WidgetCanvas]" = set()
_numbers = count(1001)


def new_figure(title: str, **options: Any) -> Figure:
    """Return a figure on a widget, whatever pyplot's backend is.

    It is never pyplot's current figure, so later plots leave it alone. ``plt.close`` closes it.
    """
    figure = Figure(**options)
    vars(figure)["_number"] = number = next(_numbers)
    WidgetCanvas.new_manager(figure, number).set_window_title(title)
    return figure


class WidgetManager(WebManager):
    """Shows a figure in the notebook: when asked, or else at the end of the cell that made it."""

    canvas: "WidgetCanvas"

    def __init__(self, canvas: "WidgetCanvas", num: int | str) -> None:
        super().__init__(canvas, num)
        # A kernel turns interactive mode on only when its own backend is first used.
        if matplotlib.is_interactive() or "matplotlib_inline" not in sys.modules:
            canvas.display_soon()

    def show(self) -> None:
        """Show the figure, unless it has been shown. ``plt.show()`` calls this for each."""
        self.canvas.display_once()

    def reshow(self) -> None:
        """Show the figure. Under ``%matplotlib widget``, ``display(fig)`` calls this."""
        self.canvas.display()


class WidgetCanvas(WebCanvas, anywidget.AnyWidget):
    """A canvas that is also a widget, and so can go in an ipywidgets box."""

    manager_class = WidgetManager
    _esm = script()
    _label = traitlets.Unicode().tag(sync=True)  # by which the script knows the figure's pictures
    _last_room: ClassVar[Room] = Room()

    def __init__(self, figure: Figure | None = None) -> None:
        self._label = f"mplgames {uuid4().hex}"
        self._outputs: list[Output] = []
        self._displayed = self._gone = self._picture_is_old = self._picture_planned = False
        self._automatic: Output | None = None
        self._display_at = self._picture_at = self._picture_by = inf
        self._printed = ""
        self._made_by = kernel.request_id()
        super().__init__(figure, _running_loop())
        # A running cell cannot hear from the browser, so start with what the last canvas heard.
        self.room = self._last_room._replace(width=inf)
        self._own_layout = self.layout
        self.on_msg(_receive)
        self._let_go_of_registries()
        vars(self.figure)["_ipython_display_"] = partial(_display_figure, self.figure)
        _canvases.add(self)
        _install_hooks()

    def __repr__(self) -> str:
        return f"<{self._settings['title'] or 'Figure'}>"

    # Showing

    def display(self) -> None:
        """Show the figure here, unless it is here already."""
        self._display_at, self._automatic = inf, None
        if kernel.shell() is None:
            sys.modules["marimo"].output.append(self)
            self._start_showing()
            return
        place = (*kernel.output_place(), _capturing_output())
        if not any(output.place == place for output in self._outputs):
            self._add_output(Output(place, not (self.closed or kernel.is_unattended())))

    _ipython_display_ = display

    def display_once(self) -> None:
        """Show the figure, unless it has been shown or is in a box."""
        self._display_at = inf
        if self._is_in_box():
            self._start_showing()
        elif not self._displayed and not self.closed:
            self.display()
            self._automatic = self._outputs[-1] if self._outputs else None

    def display_soon(self) -> None:
        """Call `display_once` at the end of the cell, or sooner if the cell goes on drawing."""
        if kernel.shell() is None:  # marimo shows only a cell's last value
            return
        _on_show.add(self)
        self._display_at = perf_counter() + SHOW_AFTER
        if _capturing_output():  # as under @interact, which stops capturing before the cell ends
            self.display_once()

    def keep_picture(self) -> None:
        """Add an output that holds the figure's picture, for a canvas that is inside a box.

        A saved notebook cannot keep the box. The picture is hidden while the figure is live.
        """
        self._display_at = inf
        self._add_output(Output((), has_widget=False, role="spare"))

    def flush_events(self) -> None:
        """Bring the notebook up to date, from inside a running cell."""
        if perf_counter() > self._display_at:
            self.display_once()
        if (self._displayed or self.watched) and not self._gone:
            super().flush_events()

    def start_event_loop(self, timeout: float = 0) -> None:
        """Show the figure and wait. No events arrive, because the kernel is busy with this cell."""
        if self._display_at < inf:
            self.display_once()
        super().start_event_loop(timeout)

    def close(self) -> None:
        """Close the figure, which leaves its last picture in the notebook."""
        if self.closed:
            return
        if self in _canvases:  # if not, it is being freed, and no output shows it
            for output in self._outputs:
                self._picture_is_old |= output.has_widget
                output.has_widget = False
            self._renew_picture()
        _on_show.discard(self)
        WebCanvas.close(self)
        anywidget.AnyWidget.close(self)
        self._own_layout.close()

    def cell_ended(self) -> None:
        """Do what was left for the end of a cell, or of another widget's callback."""
        if kernel.request_id() == self._made_by:  # other messages may be handled while it runs
            if self._display_at < inf:
                self.display_once()
            elif self._automatic and self._is_in_box():  # shown early, before it was put there
                self._outputs.remove(self._automatic)
                outputs.publish(self._automatic, {"text/plain": ""}, 0, update=True)
            self._automatic = None
        if self._displayed and not self._gone:
            if self.figure.stale and not self._draw_wanted:
                self.draw_idle()
            if kernel.request().get("msg_type") == "execute_request":
                self._renew_picture()
                self._stream.flush(force=True)

    def _start_showing(self) -> None:
        self._displayed, self._gone = True, False
        if not self.closed:
            _on_show.add(self)
        with self.batch():
            self._stream.tell(settings=self._settings, roll_call=True)
            if self._stream.pixels is None or self._draw_wanted or self.figure.stale:
                self.draw()

    def _is_in_box(self) -> bool:
        boxes = (each for each in list(all_widgets.values()) if isinstance(each, ipywidgets.Box))
        return any(child is self for box in boxes for child in box.children)

    # The picture

    def _add_output(self, output: Output) -> None:
        self._start_showing()
        self._picture_is_old &= bool(self._outputs)
        self._outputs = [*self._outputs, output][-outputs.MAX_OUTPUTS :]
        self._publish([output], update=False)

    def _publish(self, these: list[Output], update: bool) -> None:
        pixels = self._stream.pixels
        if pixels is None:
            return
        view = {"version_major": 2, "version_minor": 0, "model_id": self._model_id}
        bundle = {"text/plain": repr(self), outputs.WIDGET_VIEW: view}
        for role in {output.role for output in these}:
            picture = {"image/png": outputs.encode_png(pixels, f"{self._label} {role}")}
            width = round(pixels.shape[1] / self._layout["ratio"])
            for output in these:
                if output.role == role:
                    outputs.publish(output, bundle | picture, width, update)

    def _renew_picture(self, widgets_too: bool = True) -> None:
        """Update the outputs. One that still has the widget is then built anew, and loses focus."""
        if self._outputs and (self._draw_wanted or self.figure.stale):
            self.draw()
        these = [each for each in self._outputs if widgets_too or not each.has_widget]
        if self._picture_is_old and these:
            self._picture_is_old = len(these) < len(self._outputs)
            self._publish(these, update=True)
        self._picture_at = self._picture_by = inf

    def _plan_picture(self) -> None:
        wait = min(self._picture_at, self._picture_by) - perf_counter()
        if wait <= 0:
            self._renew_picture(widgets_too=False)
        elif wait < inf and not self._picture_planned:
            self._picture_planned = True
            self.call_later(wait, self._picture_due)

    def _picture_due(self) -> None:
        self._picture_planned = False
        self._plan_picture()

    def _paint(self, bbox: BboxBase) -> None:
        super()._paint(bbox)
        self._picture_is_old = True
        if self._outputs and self.in_callback:
            self._picture_at = perf_counter() + PICTURE_AFTER
            self._picture_by = min(self._picture_by, perf_counter() + PICTURE_AT_LEAST_EVERY)
            if not self._picture_planned:
                self._picture_planned = True
                self.call_later(PICTURE_AFTER, self._picture_due)

    # The browser

    def receive(self, message: dict[str, Any]) -> None:
        """Act on a message from the browser."""
        had_focus = self.focused
        super().receive(message)
        kinds = {event["type"] for event in message["events"]}
        if self.closed:
            return
        if had_focus and not self.focused:
            self._renew_picture()
        elif kinds & {"mouseleave", "shortcut"}:  # the player may be about to save
            self._renew_picture(widgets_too=False)
        elif kinds:
            self._picture_by = perf_counter() + PICTURE_AFTER

    def _take_state(self, state: dict[str, Any]) -> None:
        super()._take_state(state)
        WidgetCanvas._last_room = self.room
        self._displayed, self._gone = True, state["gone"]
        if self._gone:
            _on_show.discard(self)
            for number in [n for n, manager in Gcf.figs.items() if manager is self.manager]:
                del Gcf.figs[number]
            return
        _on_show.add(self)
        if state["covers"] and any(output.has_widget for output in self._outputs):
            for output in self._outputs:
                output.has_widget = False
            self._picture_is_old = True
            self._renew_picture()

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        self.send(header, [data])

    def _flush(self) -> None:
        if self._displayed and not self._gone:
            super()._flush()

    @contextmanager
    def _redirect_output(self) -> Iterator[None]:
        out, err = (cast(Any, _Printer(each, self._print)) for each in (sys.stdout, sys.stderr))
        try:
            with redirect_stdout(out), redirect_stderr(err):
                yield
        finally:
            out.show = err.show = None  # a logging handler, say, may have kept one

    def _print(self, text: str) -> None:
        self._printed = (self._printed + text)[-PRINTED_LIMIT:]
        self._tell(printed=self._printed)

    def _let_go_of_registries(self) -> None:
        """Make weak the two references by which ipywidgets keeps every widget for ever."""
        handler = weakref.WeakMethod(self._handle_msg)
        all_widgets[self.model_id] = weakref.proxy(self)
        self.comm.on_msg(lambda message: (handle := handler()) and handle(message))


class _Printer:
    """Stands in for a stream during a callback, which has no cell to print in."""

    def __init__(self, stream: Any, show: Callable[[str], None]) -> None:
        self._stream, self._thread = stream, threading.get_ident()
        self.show: Callable[[str], None] | None = show

    def write(self, text: str) -> int:
        if self.show and threading.get_ident() == self._thread and not _capturing_output():
            self.show(text)
        else:
            self._stream.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _capturing_output() -> str | None:
    """Return the ID of the Output widget whose ``with`` block is running, if there is one."""
    for key, widget in list(all_widgets.items()):
        if isinstance(widget, ipywidgets.Output) and widget.msg_id:
            return str(key)
    return None


def _running_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:  # the figure then works, but its timers do not
        return asyncio.new_event_loop()


def _receive(canvas: WidgetCanvas, message: dict[str, Any], buffers: object) -> None:
    canvas.receive(message)


def _display_figure(figure: Figure) -> None:
    cast(WidgetCanvas, figure.canvas).display()


def _end_cell() -> None:
    for canvas in sorted(_on_show, key=lambda each: each._display_at):
        canvas.cell_ended()


@cache
def _install_hooks() -> None:
    """Learn when cells end, and let ``plt.close`` find the figures that pyplot does not list."""
    if shell := kernel.shell():
        shell.events.register("post_execute", _end_cell)
    destroy_fig, destroy_all = Gcf.destroy_fig, Gcf.destroy_all

    def close_one(figure: Figure) -> None:
        destroy_fig(figure)
        if isinstance(figure.canvas, WidgetCanvas):
            figure.canvas.close()

    def close_all() -> None:
        destroy_all()
        # The inline backend and marimo call plt.close("all") after each cell, to tidy their own.
        caller = sys._getframe(2).f_globals.get("__name__", "")
        if not caller.startswith(("matplotlib_inline", "marimo")):
            for canvas in list(_canvases):
                canvas.close()

    cast(Any, Gcf).destroy_fig, cast(Any, Gcf).destroy_all = close_one, close_all
