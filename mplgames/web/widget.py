"""A figure as a notebook's widget: when it is shown, where its prints go, and when it is freed."""

import asyncio
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import count
from math import inf
from time import perf_counter
from typing import Any, ClassVar, NoReturn, cast

import anywidget
import traitlets
from matplotlib.figure import Figure

from . import kernel, matplotlib_private, notebook_pyplot, widget_manager
from .canvas import Viewport, script
from .containers import capturing_output, is_in_box, open_widgets
from .outputs import Output, OutputCanvas
from .printing import print_to
from .widget_manager import WidgetManager

#: A cell that is still drawing on a new figure after this many seconds shows it before it ends.
SHOW_AFTER = 0.15
#: How many characters of what callbacks print stay under the figure.
PRINTED_LIMIT = 4000

#: The canvases that the notebook shows or is about to. Nothing else here keeps a canvas alive.
_on_show: "set[WidgetCanvas]" = set()
_numbers = count(1001)


def new_figure(title: str, **options: Any) -> Figure:
    """Return a figure on a widget, whatever pyplot's backend is.

    It is never pyplot's current figure, so later plots leave it alone. ``plt.close`` closes it.
    """
    figure = Figure(**options)
    number = next(_numbers)
    matplotlib_private.set_figure_number(figure, number)
    WidgetCanvas.new_manager(figure, number).set_window_title(title)
    notebook_pyplot.close_with_pyplot(cast(WidgetCanvas, figure.canvas))
    return figure


class WidgetCanvas(OutputCanvas):
    """A canvas that is also a widget, and so can go in an ipywidgets box."""

    manager: WidgetManager | None
    manager_class = WidgetManager
    _esm = script("widget.js")
    _layout_css: Any = traitlets.Dict().tag(sync=True)  # `layout`, for an output that has no widget
    _last_viewport: ClassVar[Viewport] = Viewport()

    # Code that was written for ipympl reads and sets these. They change nothing here.
    header_visible = False
    footer_visible = True
    toolbar_position = "bottom"
    resizable = False
    capture_scroll = False
    pan_zoom_throttle = 33.0

    def __init__(self, figure: Figure | None = None) -> None:
        self._is_shown = False
        self._automatic: Output | None = None
        self._display_at = inf
        self._made_by = kernel.request_id()
        self._cell = kernel.callback_cell() or kernel.request()  # where its callbacks display
        super().__init__(figure, _running_loop())
        # A running cell cannot hear from the browser, so start with what the last canvas heard.
        self.viewport = self._last_viewport._replace(width=inf)
        self._own_layout = self.layout
        self._follow_layout({"new": self.layout})
        self.on_msg(lambda canvas, message, buffers: canvas.receive(message))
        # Make weak the two references by which ipywidgets keeps every widget for ever.
        handler = weakref.WeakMethod(self._handle_msg)
        open_widgets[self.model_id] = weakref.proxy(self)
        self.comm.on_msg(lambda message: (handle := handler()) and handle(message))
        _adapt_figure(self.figure)
        notebook_pyplot.set_aside(self.figure)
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
        if self.manager:
            self.manager.note_display()
        capturing = capturing_output()
        place = (*kernel.output_place(), id(capturing))
        for output in [each for each in self._outputs if each.place == place]:
            if kernel.reports_clears():
                return
            self._remove_output(output)  # it may have been cleared, or may not
        self._start_showing()
        if kernel.is_cell_running():
            self._cell = kernel.request()
            if not capturing:  # an Output's content is not saved, so it cannot take over
                self._freeze_pictures()
        with kernel.displaying_in(None if capturing else kernel.callback_cell()):
            self._add_output(Output(place, not (self.closed or kernel.is_unattended())))

    _ipython_display_ = display

    def display_once(self) -> None:
        """Show the figure, unless it has been shown or is in a box."""
        self._display_at = inf
        if is_in_box(self):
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
        if capturing_output():  # as under @interact, which ends before the cell does
            self.display_once()
        else:  # JupyterLite does not tell of the end of a cell that has %pip or await in it
            self.loop.call_soon_threadsafe(self._show_if_waiting)

    def keep_picture(self) -> None:
        """Add an output that holds the figure's picture, for a canvas that is inside a box.

        A saved notebook cannot keep the box. The picture is hidden while the figure is live.
        """
        self._display_at = inf
        self._start_showing()
        self._freeze_pictures()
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
        if self in _on_show:
            self._leave_pictures()
        _on_show.discard(self)
        notebook_pyplot.forget(self)
        try:
            super().close()
        finally:  # a close_event handler may raise
            anywidget.AnyWidget.close(self)
            self._own_layout.close()

    def stop_showing(self) -> None:
        """Take note that no output shows the figure, so that it can be freed."""
        self._is_shown = False
        _on_show.discard(self)
        if self.manager:
            self.manager.let_go()

    def _cell_ended(self) -> None:
        """Do what was left for the end of a cell, or of another widget's callback."""
        if kernel.request_id() == self._made_by:  # other messages may be handled while it runs
            if self._automatic and is_in_box(self):  # shown early, before it was put there
                self._remove_output(self._automatic)
            self._automatic = None
            self._show_if_waiting()
        if self._is_shown:
            if self.figure.stale and not self._draw_wanted:
                self.draw_idle()
            if kernel.is_cell_running():
                self._renew_picture()
                self.stream.send_frame()

    def _show_if_waiting(self) -> None:
        if self._display_at < inf and kernel.request_id() == self._made_by:
            self.display_once()

    def _start_showing(self) -> None:
        self._is_shown = True
        if not self.closed:
            _on_show.add(self)
            if self.manager:
                self.manager.take_back()
        with self.batch():
            self.stream.tell(roll_call=True)
            if not self.stream.pixels.size or self._draw_wanted or self.figure.stale:
                self.draw()

    @traitlets.observe("layout")
    def _follow_layout(self, change: Any) -> None:
        copy_layout = weakref.WeakMethod(self._copy_layout)  # a layout lives until it is closed
        change["new"].observe(lambda change: (copy := copy_layout()) and copy())
        self._copy_layout()

    def _copy_layout(self) -> None:
        state = self.layout.get_state().items()
        self._layout_css = {
            name.replace("_", "-"): value for name, value in state if name[0] != "_" and value
        }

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
            self.stop_showing()

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        self.send(header, [data])

    @contextmanager
    def _redirect_output(self) -> Iterator[None]:
        was_open, shown_before = not self.closed, set(_on_show)
        with kernel.on_behalf_of(self._cell):
            with print_to(self._print):
                yield
                for made in _waiting_in_order(_on_show - shown_before):
                    with self._reporting_errors():
                        made.display_once()
            if was_open and self.closed:
                self._keep_printed_text()

    def _print(self, text: str) -> None:
        self.configure(printed=(self.settings.get("printed", "") + text)[-PRINTED_LIMIT:])

    def _keep_printed_text(self) -> None:
        """Add what callbacks printed to the cell, since it goes from the page with the widget."""
        if self.settings.get("printed") and kernel.shell():
            with kernel.displaying_in(self._cell):
                kernel.shell().display_pub.publish(
                    {"text/plain": self.settings["printed"].rstrip()}
                )


def _waiting_in_order(canvases: set[WidgetCanvas]) -> list[WidgetCanvas]:
    waiting = (each for each in canvases if each._display_at < inf)
    return sorted(waiting, key=lambda each: each._display_at)


def _running_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:  # the figure then works, but its timers do not
        return asyncio.new_event_loop()


def _adapt_figure(figure: Figure) -> None:
    """Make a figure display as its widget, and refuse to wait. A copy of it gets none of this."""
    methods: dict[str, Any] = {
        "_ipython_display_": partial(_display_figure, figure),
        "ginput": _refuse_to_wait,
        "waitforbuttonpress": _refuse_to_wait,
    }

    def get_state() -> dict[str, Any]:
        state = cast(Any, type(figure)).__getstate__(figure)
        return {name: value for name, value in state.items() if name not in methods}

    methods["__getstate__"] = get_state
    for name, method in methods.items():
        setattr(figure, name, method)


def _display_figure(figure: Figure) -> None:
    if not isinstance(figure.canvas, WidgetCanvas):
        raise NotImplementedError  # which tells IPython to display it in the usual way
    figure.canvas.display()


def _refuse_to_wait(*args: object, **options: object) -> NoReturn:
    raise RuntimeError(
        "a notebook cannot wait for clicks or keys, because they arrive only after the cell has "
        'ended. Collect them with fig.canvas.mpl_connect("button_press_event", callback), and use '
        "them in a later cell."
    )


def _end_cell() -> None:
    widget_manager.end_run()
    for canvas in sorted(_on_show, key=lambda each: each._display_at):
        canvas._cell_ended()


@cache
def _follow_cells() -> None:
    if shell := kernel.shell():
        shell.events.register("post_execute", _end_cell)
