"""A figure as a notebook widget: when it is displayed and freed, and where its callbacks print."""

import asyncio
import sys
import weakref
from collections.abc import Callable, Iterator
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
from .canvas import Viewport, bundle_scripts
from .containers import capturing_output, is_in_box, open_widgets
from .outputs import Output, OutputCanvas
from .printing import redirect_prints
from .widget_manager import WidgetManager

#: If a cell is still drawing on a new figure after this many seconds, the figure is displayed
#: before the cell ends.
SHOW_AFTER = 0.15
#: How many characters of the callbacks' printed text are kept under the figure.
PRINTED_LIMIT = 4000

#: The canvases that are displayed or are about to be. Nothing else here keeps a canvas alive.
_displayed_canvases: "set[WidgetCanvas]" = set()
#: The numbers of figures that are not on pyplot's list, well clear of pyplot's own numbers.
_figure_numbers = count(1001)


def new_figure(title: str, **options: Any) -> Figure:
    """Return a new figure on a widget canvas, whatever pyplot's backend is.

    It is never pyplot's current figure, so later plots do not draw on it. ``plt.close`` closes it.
    """
    figure = Figure(**options)
    number = next(_figure_numbers)
    matplotlib_private.set_figure_number(figure, number)
    WidgetCanvas.new_manager(figure, number).set_window_title(title)
    notebook_pyplot.register_unlisted(cast(WidgetCanvas, figure.canvas))
    return figure


class WidgetCanvas(OutputCanvas):
    """A canvas that is also a widget, and so can be put in an ipywidgets box."""

    manager: WidgetManager | None
    manager_class = WidgetManager
    _esm = bundle_scripts("widget.js")
    #: `layout` as CSS, for an output that has only the picture and no widget.
    _layout_css: Any = traitlets.Dict().tag(sync=True)
    _last_viewport: ClassVar[Viewport] = Viewport()

    # Code that was written for ipympl reads and sets these. They change nothing here.
    header_visible = False
    footer_visible = True
    toolbar_position = "bottom"
    resizable = False
    capture_scroll = False
    pan_zoom_throttle = 33.0

    def __init__(self, figure: Figure | None = None) -> None:
        self.is_displayed = False
        self._automatic_output: Output | None = None  # an output that the user did not ask for
        self._display_due = inf  # finite while the figure is waiting to be displayed
        self._creating_request = kernel.request_id()
        # The request of the cell under which this figure's callbacks display things.
        self._cell = kernel.callback_cell() or kernel.request()
        super().__init__(figure, _running_loop())
        # No browser message arrives while a cell runs, so start with the last reported viewport.
        self.viewport = self._last_viewport._replace(width=inf)
        self._initial_layout = self.layout
        self._observe_layout({"new": self.layout})
        self.on_msg(lambda canvas, message, buffers: canvas.receive(message))
        # ipywidgets keeps every widget alive through these two references, so make them weak.
        open_widgets[self.model_id] = weakref.proxy(self)
        self.comm.on_msg(_weak_callback(self._handle_msg))
        _adapt_figure_to_notebook(self.figure)
        notebook_pyplot.set_aside(self.figure)
        _register_cell_hook()

    def __repr__(self) -> str:
        return f"<{self.settings['title'] or 'Figure'}>"

    # Displaying

    def display(self) -> None:
        """Display the figure in the current output area, unless it is there already."""
        self._display_due = inf
        self._automatic_output = None
        if kernel.shell() is None:
            sys.modules["marimo"].output.append(self)
            self._mark_displayed()
            return
        if self.manager:
            self.manager.record_display()
        output_widget = capturing_output()
        place = (*kernel.output_area_key(), id(output_widget))
        outputs_here = [output for output in self._outputs if output.place == place]
        if outputs_here and kernel.reports_clears():
            return
        for output in outputs_here:
            self._remove_output(output)  # this kernel cannot tell whether it has been cleared
        self._mark_displayed()
        if kernel.is_cell_running():
            self._cell = kernel.request()
            # An Output widget's content is not saved, so the earlier pictures must stay live.
            if not output_widget:
                self._freeze_pictures()
        has_widget = not self.closed and not kernel.is_unattended()
        with kernel.displaying_in(None if output_widget else kernel.callback_cell()):
            self._add_output(Output(place, has_widget))

    _ipython_display_ = display

    def display_once(self) -> None:
        """Display the figure, unless it has been displayed already or is in a box."""
        self._display_due = inf
        if is_in_box(self):
            self._mark_displayed()
        elif not self.is_displayed and not self.closed:
            self.display()
            self._automatic_output = self._outputs[-1] if self._outputs else None

    def display_soon(self) -> None:
        """Call `display_once` at the end of the cell, or sooner if the cell goes on drawing."""
        if kernel.shell() is None:  # marimo displays only a cell's last value
            return
        _displayed_canvases.add(self)
        self._display_due = perf_counter() + SHOW_AFTER
        if capturing_output():  # for example under @interact, whose block ends before the cell
            self.display_once()
        else:  # JupyterLite does not report the end of a cell that contains %pip or await
            self.loop.call_soon_threadsafe(self._display_if_waiting)

    def keep_picture(self) -> None:
        """Add an output that holds the figure's picture, for a canvas that is inside a box.

        A saved notebook cannot keep the box. The picture is hidden while the figure is live.
        """
        self._display_due = inf
        self._mark_displayed()
        self._freeze_pictures()
        self._add_output(Output((), has_widget=False, role="spare"))

    def flush_events(self) -> None:
        """Display or redraw the figure from inside a running cell, if that is due."""
        if perf_counter() > self._display_due:
            self.display_once()
        # Leave time between draws, or drawing would slow the cell down.
        may_draw = perf_counter() > self.last_drawn_at + 2 * self._draw_seconds
        if self.is_displayed and self._draw_pending and may_draw:
            self.draw()

    def start_event_loop(self, timeout: float = 0) -> None:
        """Display the figure and wait. No events arrive, because the kernel is running a cell."""
        if timeout <= 0:
            _refuse_to_wait()
        if self._display_due < inf:
            self.display_once()
        super().start_event_loop(timeout)

    def close(self) -> None:
        """Close the figure and its widget, and leave its last picture in the notebook."""
        if self.closed:
            return
        if self in _displayed_canvases:
            self._replace_widgets_with_pictures()
        _displayed_canvases.discard(self)
        notebook_pyplot.unregister_unlisted(self)
        try:
            super().close()
        finally:  # a close_event handler may raise
            anywidget.AnyWidget.close(self)
            self._initial_layout.close()

    def mark_not_displayed(self) -> None:
        """Record that no output has the figure, and drop the references that keep it alive."""
        self.is_displayed = False
        _displayed_canvases.discard(self)
        if self.manager:
            self.manager.release_from_pyplot()

    def _mark_displayed(self) -> None:
        """Record that an output has the figure, keep the figure alive, and draw it if needed."""
        self.is_displayed = True
        if not self.closed:
            _displayed_canvases.add(self)
            if self.manager:
                self.manager.return_to_pyplot()
        with self.batch():
            self.stream.add_to_header(report_state=True)
            if not self.stream.pixels.size or self._draw_pending or self.figure.stale:
                self.draw()

    def _update_after_execution(self) -> None:
        """Display or redraw the figure as needed, after a cell or another widget's callback."""
        # The kernel may handle other requests while the cell that made the figure is running.
        if kernel.request_id() == self._creating_request:
            if self._automatic_output and is_in_box(self):  # displayed before it was put in the box
                self._remove_output(self._automatic_output)
            self._automatic_output = None
            self._display_if_waiting()
        if self.is_displayed:
            if self.figure.stale and not self._draw_pending:
                self.draw_idle()
            if kernel.is_cell_running():
                self._update_picture()
                self.stream.send_frame()

    def _display_if_waiting(self) -> None:
        """Do the display that `display_soon` deferred, if this request made the figure."""
        if self._display_due < inf and kernel.request_id() == self._creating_request:
            self.display_once()

    @traitlets.observe("layout")
    def _observe_layout(self, change: Any) -> None:
        """Keep `_layout_css` in step with a newly assigned `layout`."""
        # A layout lives until it is closed, so it must not keep the canvas alive.
        change["new"].observe(_weak_callback(self._update_layout_css))
        self._update_layout_css()

    def _update_layout_css(self, change: object = None) -> None:
        """Copy the properties that are set on `layout` to `_layout_css`, under their CSS names."""
        self._layout_css = {
            name.replace("_", "-"): value
            for name, value in self.layout.get_state().items()
            if value and not name.startswith("_")
        }

    # Messages to and from the browser

    def _handle_browser_message(self, message: dict[str, Any]) -> None:
        """Process a message, which is about either the canvas or the notebook around it."""
        if "notebook" in message:
            self._handle_notebook_report(message["notebook"])
            return
        super()._handle_browser_message(message)
        WidgetCanvas._last_viewport = self.viewport
        if not self.is_displayed and (self.watched or message.get("lost")):
            self._mark_displayed()  # a browser has a view of the figure, and needs its pixels

    def _handle_notebook_report(self, report: dict[str, Any]) -> None:
        """Handle widget.js's request for a new picture, or its report on the figure's outputs."""
        if report.get("renew"):
            self._update_picture()
            self.send({"renewed": True})
        elif not report.get("gone"):
            self._script_stores_picture = bool(report.get("stores"))
            if report.get("covers"):
                self._replace_widgets_with_pictures()
        elif not self.watched:  # if it is still watched, then another tab is showing it
            self.mark_not_displayed()

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        """Send one frame as a widget message."""
        self.send(header, [data])

    @contextmanager
    def _redirect_output(self) -> Iterator[None]:
        """Show what a callback prints, and any figure that it makes, under this figure."""
        was_open = not self.closed
        displayed_before = set(_displayed_canvases)
        with kernel.on_behalf_of(self._cell):
            with redirect_prints(self._append_printed_text):
                yield
                for new_canvas in _waiting_for_display(_displayed_canvases - displayed_before):
                    with self._reporting_errors():
                        new_canvas.display_once()
            if was_open and self.closed:
                self._publish_printed_text()

    def _append_printed_text(self, text: str) -> None:
        """Add to the text under the figure, which keeps the last `PRINTED_LIMIT` characters."""
        printed = self.settings.get("printed", "") + text
        self.configure(printed=printed[-PRINTED_LIMIT:])

    def _publish_printed_text(self) -> None:
        """Add what callbacks printed to the cell's outputs, since it vanishes with the widget."""
        printed = self.settings.get("printed")
        if printed and kernel.shell():
            with kernel.displaying_in(self._cell):
                kernel.shell().display_pub.publish({"text/plain": printed.rstrip()})


def _weak_callback(method: Callable[[Any], object]) -> Callable[[Any], None]:
    """Return a callback that calls a bound method, but does not keep the method's object alive."""
    reference = weakref.WeakMethod(method)

    def call_if_alive(argument: Any) -> None:
        live_method = reference()
        if live_method is not None:
            live_method(argument)

    return call_if_alive


def _waiting_for_display(canvases: set[WidgetCanvas]) -> list[WidgetCanvas]:
    """Return those of the canvases that are waiting to be displayed, oldest first."""
    waiting = [canvas for canvas in canvases if canvas._display_due < inf]
    return sorted(waiting, key=lambda canvas: canvas._display_due)


def _running_loop() -> asyncio.AbstractEventLoop:
    """Return the running event loop, or a new, idle loop if none is running."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:  # the figure then works, but its timers never fire
        return asyncio.new_event_loop()


def _adapt_figure_to_notebook(figure: Figure) -> None:
    """Make a figure display as its widget, and make its methods that wait for input raise.

    The methods are set on this one figure, and are left out when it is pickled or copied.
    """
    methods: dict[str, Any] = {
        "_ipython_display_": partial(_display_figure, figure),
        "ginput": _refuse_to_wait,
        "waitforbuttonpress": _refuse_to_wait,
    }

    def get_state_without_methods() -> dict[str, Any]:
        state = cast(Any, type(figure)).__getstate__(figure)
        return {name: value for name, value in state.items() if name not in methods}

    methods["__getstate__"] = get_state_without_methods
    for name, method in methods.items():
        setattr(figure, name, method)


def _display_figure(figure: Figure) -> None:
    """Display a figure as its widget, unless the figure has been given another kind of canvas."""
    if not isinstance(figure.canvas, WidgetCanvas):
        raise NotImplementedError  # IPython then displays the figure in the usual way
    figure.canvas.display()


def _refuse_to_wait(*args: object, **options: object) -> NoReturn:
    """Raise an error that explains why a cell cannot wait for clicks or keys."""
    raise RuntimeError(
        "a notebook cannot wait for clicks or keys, because they arrive only after the cell has "
        'ended. Collect them with fig.canvas.mpl_connect("button_press_event", callback), and use '
        "them in a later cell."
    )


def _on_post_execute() -> None:
    """Bring every displayed figure up to date, after a cell or a widget's callback has run."""
    widget_manager.redisplay_or_release_cleared()
    for canvas in sorted(_displayed_canvases, key=lambda canvas: canvas._display_due):
        canvas._update_after_execution()


@cache
def _register_cell_hook() -> None:
    """Register `_on_post_execute` with IPython, once."""
    shell = kernel.shell()
    if shell:
        shell.events.register("post_execute", _on_post_execute)
