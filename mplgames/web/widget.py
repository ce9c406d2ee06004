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
from typing import Any, ClassVar, NoReturn, cast

import anywidget
import ipywidgets
from matplotlib.figure import Figure

from . import kernel, notebook_pyplot
from .canvas import Viewport, WebManager, script
from .outputs import Output, OutputCanvas

#: A cell that is still drawing on a new figure after this many seconds shows it before it ends.
SHOW_AFTER = 0.15
#: How many characters of what callbacks print stay under the figure.
PRINTED_LIMIT = 4000

#: Every open widget by its ID. ipywidgets 7, which Colab has, keeps them in the class.
_widgets: dict[str, Any] = vars(ipywidgets.widgets.widget).get(
    "_instances", vars(ipywidgets.Widget)["widgets"]
)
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


def start_new_figures(*cell: object) -> None:
    """Have pyplot draw on a new figure from now on, and leave alone those that are on show."""
    for canvas in list(_on_show):
        if canvas._is_shown:
            notebook_pyplot.unlist(canvas)


class WidgetManager(WebManager):
    """Shows a figure in the notebook: when asked, or else at the end of the cell that made it."""

    canvas: "WidgetCanvas"

    def __init__(self, canvas: "WidgetCanvas", num: int | str) -> None:
        super().__init__(canvas, num)
        if not kernel.is_under_ioff():
            canvas.display_soon()

    def show(self) -> None:
        """Show the figure, unless it has been shown. ``plt.show()`` calls this for each."""
        self.canvas.display_once()

    def reshow(self) -> None:
        """Show the figure. Under ``%matplotlib widget``, ``display(fig)`` calls this."""
        self.canvas.display()


class WidgetCanvas(OutputCanvas):
    """A canvas that is also a widget, and so can go in an ipywidgets box."""

    manager_class = WidgetManager
    _esm = script("widget.js")
    _last_viewport: ClassVar[Viewport] = Viewport()

    def __init__(self, figure: Figure | None = None) -> None:
        self._is_shown = False
        self._automatic: Output | None = None
        self._display_at = inf
        self._made_by = kernel.request_id()
        super().__init__(figure, _running_loop())
        # A running cell cannot hear from the browser, so start with what the last canvas heard.
        self.viewport = self._last_viewport._replace(width=inf)
        self._own_layout = self.layout
        self.on_msg(lambda canvas, message, buffers: canvas.receive(message))
        # Make weak the two references by which ipywidgets keeps every widget for ever.
        handler = weakref.WeakMethod(self._handle_msg)
        _widgets[self.model_id] = weakref.proxy(self)
        self.comm.on_msg(lambda message: (handle := handler()) and handle(message))
        vars(self.figure).update(
            _ipython_display_=partial(_display_figure, self.figure),
            ginput=_refuse_to_wait,
            waitforbuttonpress=_refuse_to_wait,
        )
        notebook_pyplot.opened(self)
        _follow_cells()

    def __repr__(self) -> str:
        return f"<{self.settings['title'] or 'Figure'}>"

    # Showing

    def display(self) -> None:
        """Show the figure here, unless it is here already."""
        self._display_at, self._automatic = inf, None
        if kernel.shell() is None:
            sys.modules["marimo"].output.append(self)
            self._start_showing()
            return
        place = (*kernel.output_place(), id(_capturing_output()))
        for output in [each for each in self._outputs if each.place == place]:
            if kernel.reports_clears():
                return
            self._remove_output(output)  # it may have been cleared, or may not
        self._start_showing()
        self._add_output(Output(place, not (self.closed or kernel.is_unattended())))

    _ipython_display_ = display

    def display_once(self) -> None:
        """Show the figure, unless it has been shown or is in a box."""
        self._display_at = inf
        if self._is_in_box():
            self._start_showing()
        elif not self._is_shown and not self.closed:
            self.display()
            self._automatic = self._outputs[-1] if self._outputs else None

    def display_soon(self) -> None:
        """Call `display_once` at the end of the cell, or sooner if the cell goes on drawing."""
        if kernel.shell() is None:  # marimo shows only a cell's last value
            return
        _on_show.add(self)
        self._display_at = perf_counter() + SHOW_AFTER
        if output := _capturing_output():  # as under @interact, which ends before the cell does
            self.display_once()
            output.observe(_output_reused, "msg_id")
        else:  # JupyterLite does not tell of the end of a cell that has %pip or await in it
            self.loop.call_soon_threadsafe(self._show_if_waiting)

    def keep_picture(self) -> None:
        """Add an output that holds the figure's picture, for a canvas that is inside a box.

        A saved notebook cannot keep the box. The picture is hidden while the figure is live.
        """
        self._display_at = inf
        self._start_showing()
        self._add_output(Output((), has_widget=False, role="spare"))

    def flush_events(self) -> None:
        """Bring the notebook up to date, from inside a running cell."""
        if perf_counter() > self._display_at:
            self.display_once()
        has_rested = perf_counter() > self._drawn_at + 2 * self._draw_seconds
        if self._is_shown and self._draw_wanted and has_rested:  # or drawing would slow the cell
            self.draw()

    def start_event_loop(self, timeout: float = 0) -> None:
        """Show the figure and wait. No events arrive, because the kernel is busy with this cell."""
        if timeout <= 0:
            _refuse_to_wait()
        if self._display_at < inf:
            self.display_once()
        super().start_event_loop(timeout)

    def close(self) -> None:
        """Close the figure, which leaves its last picture in the notebook."""
        if self.closed:
            return
        if self in notebook_pyplot.open_canvases:  # if not, it is being freed, and is not on show
            self._leave_pictures()
        _on_show.discard(self)
        notebook_pyplot.closed(self)
        super().close()
        anywidget.AnyWidget.close(self)
        self._own_layout.close()

    def _cell_ended(self) -> None:
        """Do what was left for the end of a cell, or of another widget's callback."""
        if kernel.request_id() == self._made_by:  # other messages may be handled while it runs
            if self._automatic and self._is_in_box():  # shown early, before it was put there
                self._remove_output(self._automatic)
            self._automatic = None
            self._show_if_waiting()
        if self._is_shown:
            if self.figure.stale and not self._draw_wanted:
                self.draw_idle()
            if kernel.request().get("header", {}).get("msg_type") == "execute_request":
                self._renew_picture()
                self.stream.send_frame()

    def _show_if_waiting(self) -> None:
        if self._display_at < inf and kernel.request_id() == self._made_by:
            self.display_once()

    def _start_showing(self) -> None:
        self._is_shown = True
        if not self.closed:
            _on_show.add(self)
        with self.batch():
            self.stream.tell(roll_call=True)
            if not self.stream.pixels.size or self._draw_wanted or self.figure.stale:
                self.draw()

    def _is_in_box(self) -> bool:
        boxes = (each for each in list(_widgets.values()) if isinstance(each, ipywidgets.Box))
        return any(child is self for box in boxes for child in box.children)

    # The browser

    def _take_message(self, message: dict[str, Any]) -> None:
        if "notebook" in message:
            return self._hear_from_notebook(message["notebook"])
        super()._take_message(message)
        WidgetCanvas._last_viewport = self.viewport
        if not self._is_shown and (self.watched or message.get("lost")):
            self._start_showing()  # a browser has a place for the figure, and wants its pixels

    def _hear_from_notebook(self, news: dict[str, Any]) -> None:
        """Act on what the script says of the notebook around the figure."""
        if news.get("renew"):
            self._renew_picture()
            self.send({"renewed": True})
        elif not news.get("gone"):
            self._script_stores_picture = bool(news.get("stores"))
            if news.get("covers"):
                self._leave_pictures()
        elif not self.watched:  # if it is, then by another tab
            self._is_shown = False
            _on_show.discard(self)
            notebook_pyplot.unlist(self)

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        self.send(header, [data])

    @contextmanager
    def _redirect_output(self) -> Iterator[None]:
        out, err = (cast(Any, _Printer(each, self._print)) for each in (sys.stdout, sys.stderr))
        try:
            with redirect_stdout(out), redirect_stderr(err), notebook_pyplot.as_current(self):
                yield
        finally:
            out.show = err.show = None  # a logging handler, say, may have kept one

    def _print(self, text: str) -> None:
        self.configure(printed=(self.settings.get("printed", "") + text)[-PRINTED_LIMIT:])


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


def _capturing_output() -> Any:
    """Return the Output widget whose ``with`` block is running, or None."""
    outputs = (each for each in list(_widgets.values()) if isinstance(each, ipywidgets.Output))
    return next((output for output in outputs if output.msg_id), None)


def _output_reused(change: Any) -> None:
    if change.new:  # each call of an @interact function starts a new figure, as each cell does
        start_new_figures()


def _running_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:  # the figure then works, but its timers do not
        return asyncio.new_event_loop()


def _display_figure(figure: Figure) -> None:
    cast(WidgetCanvas, figure.canvas).display()


def _refuse_to_wait(*args: object, **options: object) -> NoReturn:
    raise RuntimeError(
        "a notebook cannot wait for clicks or keys, because they arrive only after the cell has "
        'ended. Collect them with fig.canvas.mpl_connect("button_press_event", callback), and use '
        "them in a later cell."
    )


def _end_cell() -> None:
    for canvas in sorted(_on_show, key=lambda each: each._display_at):
        canvas._cell_ended()


@cache
def _follow_cells() -> None:
    if shell := kernel.shell():
        shell.events.register("pre_run_cell", start_new_figures)
        shell.events.register("post_execute", _end_cell)
