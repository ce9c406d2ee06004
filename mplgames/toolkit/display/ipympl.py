"""The display for a game in a figure of ``%matplotlib widget``, whose canvas is ipympl's."""

import io
import traceback
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image

from ...web import kernel, matplotlib_private, notebook_pyplot
from .browser import BorrowedCanvas, BrowserDisplay
from .overrides import Overrides

if TYPE_CHECKING:  # it needs anywidget, which is optional
    from ...web.ipympl_pictures import PictureKeeper


class BorrowedWidget(BorrowedCanvas):
    """Adapts an ipympl canvas while it holds games: its toolbar, outputs and saved picture."""

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        # ipympl lays its toolbar over the top left, where a game's menu is.
        self._moved_toolbar = canvas.toolbar_position == "left"
        if self._moved_toolbar:
            canvas.toolbar_position = "bottom"
        self._shell = kernel.shell()
        self._shown_at: object = None
        self._cell_header = kernel.request().get("header")  # errors are printed under this cell
        self._last_error = ""
        self._picture_handle: Any = None  # the latest output's DisplayHandle, with no browser
        self.keeper = keep_picture_in_notebook(canvas)
        if self._shell is None:
            return
        # Every way to show the figure leads here: ipympl's own, plt.show() and display().
        self._overrides.set(canvas, "_ipython_display_", self.display)
        self._overrides.set(canvas.manager, "reshow", self.display)
        self._overrides.set(canvas.callbacks, "exception_handler", self._print_traceback)
        self._shell.events.register("pre_run_cell", self._before_cell)
        self._shell.events.register("post_run_cell", self._after_cell)

    def display(self) -> None:
        """Display the figure in the current output area, unless it is already displayed there."""
        place = kernel.output_area_key()
        if place == self._shown_at:
            return
        self._shown_at = place
        self._cell_header = kernel.request().get("header")
        if kernel.is_unattended():
            self._picture_handle = import_module("IPython.display").DisplayHandle()
            self._publish_picture(update=False)
        elif self.keeper is not None:
            self.keeper.display()
        else:
            self._shell.display_pub.publish(self.canvas._repr_mimebundle_())

    def _restore(self) -> None:
        """Undo the changes to the canvas, its toolbar, IPython's events and pyplot."""
        super()._restore()
        if self._moved_toolbar and self.canvas.toolbar_position == "bottom":
            self.canvas.toolbar_position = "left"
        if self._shell is not None:
            self._shell.events.unregister("pre_run_cell", self._before_cell)
            self._shell.events.unregister("post_run_cell", self._after_cell)
            notebook_pyplot.put_back(self.canvas.figure)

    def _before_cell(self, info: object) -> None:
        """Stop the game's figure from being pyplot's current figure in the cell about to run."""
        # Not sooner: the cell that makes a game may go on to call plt.title.
        notebook_pyplot.set_aside(self.canvas.figure)

    def _after_cell(self, result: object) -> None:
        """Update the figure's static output, if it has one and the cell changed the figure."""
        if self._picture_handle is not None and self.canvas.figure.stale:
            self._publish_picture(update=True)

    def _publish_picture(self, update: bool) -> None:
        """Display the figure as a PNG in a new output, or `update` the latest such output."""
        figure = self.canvas.figure
        data = {"image/png": take_picture(self.canvas), "text/plain": repr(figure)}
        self._picture_handle.display(data, raw=True, update=update)
        figure.stale = False  # with no browser, the picture is all that there is to draw

    def _print_traceback(self, error: Exception) -> None:
        """Print a callback's traceback under the figure. Otherwise it would appear nowhere."""
        text = "".join(traceback.format_exception(error))
        if text != self._last_error:  # a handler of mouse motion fails very often
            self._last_error = text
            sender = self._shell.kernel
            content = {"name": "stderr", "text": text}
            sender.session.send(sender.iopub_socket, "stream", content, self._cell_header)


class IpymplDisplay(BrowserDisplay):
    """The display for ipympl's notebook widget."""

    _borrowed: BorrowedWidget
    _borrow = BorrowedWidget.borrow

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Prepare the canvas, and watch its comm, since closing the widget fires no event."""
        super().open(own_figure, on_close)
        self._on_close = on_close
        self.canvas.observe(self._on_comm_changed, "comm")
        if own_figure:
            hide_widget_controls(self.canvas.figure)

    def close(self) -> None:
        """Restore the canvas, and stop watching its comm."""
        super().close()
        self.canvas.unobserve(self._on_comm_changed, "comm")

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Display the widget as a cell's result, or print `fallback` if it has been closed."""
        if self.canvas.comm is None:
            print(fallback)
        else:
            import_module("IPython.display").display(self.canvas)

    def timers_run(self, in_event: bool) -> bool:
        """Return True only inside an event handler, since timers do not fire while a cell runs."""
        return in_event and super().timers_run(in_event)

    def capture_wheel(self, capture: bool) -> None:
        """Set whether the mouse wheel over the canvas is kept from scrolling the notebook."""
        self.canvas.capture_scroll = capture

    def _on_comm_changed(self, change: Any) -> None:
        """Close the game if the widget has been closed."""
        if change["new"] is None:
            self._on_close()


def hide_widget_controls(fig: Figure) -> None:
    """Hide the toolbar, header, footer and resize handle of a figure, if it is on ipympl."""
    canvas = cast(Any, fig.canvas)
    if hasattr(canvas, "toolbar_visible"):
        canvas.toolbar_visible = canvas.header_visible = canvas.footer_visible = False
        canvas.resizable = False


def keep_picture_in_notebook(canvas: Any) -> "PictureKeeper | None":
    """Make JupyterLab save an ipympl canvas as a picture, and return the widget that does so.

    Return None for any other canvas, or where no browser can run that widget.
    """
    if not hasattr(canvas, "get_diff_image") or getattr(canvas, "comm", None) is None:
        return None
    if kernel.shell() is None or not kernel.has_anywidget() or kernel.is_unattended():
        return None
    from ...web.ipympl_pictures import PictureKeeper

    return PictureKeeper.of(canvas, partial(take_picture, canvas))


def take_picture(canvas: Any) -> str:
    """Return the figure as a PNG file in base 64, with no tiles in mid-slide or "Click to play".

    ``savefig`` would draw over the screen's buffer, and so make the next move redraw everything.
    """
    figure = canvas.figure
    width, height = canvas.get_width_height(physical=True)
    renderer = RendererAgg(width, height, figure.dpi)
    was_stale = figure.stale
    was_saving = canvas.is_saving()
    matplotlib_private.set_is_saving(canvas, True)
    overrides = Overrides()
    overrides.set(canvas, "is_taking_picture", True)
    try:
        with canvas.callbacks.blocked(signal="draw_event"):
            figure.draw(renderer)
    finally:
        figure.stale = was_stale
        matplotlib_private.set_is_saving(canvas, was_saving)
        overrides.undo()
    file = io.BytesIO()
    Image.fromarray(np.asarray(renderer.buffer_rgba())).save(file, "png", compress_level=3)
    return b64encode(file.getvalue()).decode()
