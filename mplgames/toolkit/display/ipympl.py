"""A game in a figure of ``%matplotlib widget``, whose canvas is ipympl's."""

import io
import traceback
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from importlib import import_module
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image

from ...web import kernel, notebook_pyplot
from ..draw.animation import FRAME
from .browser import BorrowedCanvas, BrowserDisplay
from .overrides import Overrides

if TYPE_CHECKING:  # it needs anywidget, which is optional
    from ...web.ipympl_pictures import PictureKeeper

#: An animation goes on after this many seconds, even if the browser has not painted its last frame.
PAINT_WAIT = 0.25


class BorrowedWidget(BorrowedCanvas):
    """ipympl's canvas while it has games: how it is shown, and what the notebook keeps of it."""

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        # ipympl lays its toolbar over the top left, where a game's menu is. Below is its footer.
        self._moved_toolbar = canvas.toolbar_position == "left"
        if self._moved_toolbar:
            canvas.toolbar_position = "bottom"
        self._shell = kernel.shell()
        self._shown_at: object = None
        self._cell = kernel.request().get("header")  # the cell under which errors are printed
        self._last_error = ""
        self._still: Any = None  # the handle of the latest output, if that is only a picture
        self.keeper: PictureKeeper | None = None
        if self._shell is None:
            return
        # Every way to show the figure leads here: ipympl's own, plt.show() and display().
        self._overrides.set(canvas, "_ipython_display_", self.display)
        self._overrides.set(canvas.manager, "reshow", self.display)
        self._overrides.set(canvas.callbacks, "exception_handler", self._report)
        self._shell.events.register("pre_run_cell", self._cell_began)
        self._shell.events.register("post_run_cell", self._cell_ended)
        if kernel.has_widgets() and canvas.comm is not None and not kernel.is_unattended():
            from ...web import ipympl_pictures

            self.keeper = ipympl_pictures.PictureKeeper.of(canvas, partial(take_picture, canvas))

    def display(self) -> None:
        """Show the figure here, unless it is here already."""
        place = kernel.output_place()
        if place == self._shown_at:
            return
        self._shown_at = place
        self._cell = kernel.request().get("header")
        if kernel.is_unattended():
            self._still = import_module("IPython.display").DisplayHandle()
            self._publish_still(update=False)
        else:
            self._shell.display_pub.publish(self.canvas._repr_mimebundle_())

    def _restore(self) -> None:
        super()._restore()
        if self._moved_toolbar and self.canvas.toolbar_position == "bottom":
            self.canvas.toolbar_position = "left"
        if self._shell is not None:
            self._shell.events.unregister("pre_run_cell", self._cell_began)
            self._shell.events.unregister("post_run_cell", self._cell_ended)
            notebook_pyplot.put_back(self.canvas.figure)

    def _cell_began(self, info: object) -> None:
        # Not sooner: the cell that makes a game may go on to call plt.title.
        notebook_pyplot.set_aside(self.canvas.figure)

    def _cell_ended(self, result: object) -> None:
        if self._still is not None and self.canvas.figure.stale:
            self._publish_still(update=True)

    def _publish_still(self, update: bool) -> None:
        figure = self.canvas.figure
        data = {"image/png": take_picture(self.canvas), "text/plain": repr(figure)}
        self._still.display(data, raw=True, update=update)
        figure.stale = False  # with no browser, the picture is all that there is to draw

    def _report(self, error: Exception) -> None:
        """Print a callback's traceback under the figure. Left alone, it would appear nowhere."""
        text = "".join(traceback.format_exception(error))
        if text != self._last_error:  # a handler of mouse motion fails very often
            self._last_error = text
            sender = self._shell.kernel
            content = {"name": "stderr", "text": text}
            sender.session.send(sender.iopub_socket, "stream", content, self._cell)


class IpymplDisplay(BrowserDisplay):
    """ipympl's widget."""

    _borrowed: BorrowedWidget
    _borrow = BorrowedWidget.borrow
    _earliest_frame = 0.0

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Watch the widget's comm as well, since closing it fires no event."""
        super().open(own_figure, on_close)
        self._on_close = on_close
        self.canvas.observe(self._comm_changed, "comm")
        if own_figure:
            hide_clutter(self.canvas.figure)

    def close(self) -> None:
        """Stop watching the comm."""
        super().close()
        self.canvas.unobserve(self._comm_changed, "comm")

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the widget, unless it has been closed."""
        if self.canvas.comm is None:
            print(fallback)
        else:
            import_module("IPython.display").display(self.canvas)

    def timers_run(self, in_event: bool) -> bool:
        """Return False while a cell runs, since timers stand still then."""
        return in_event and super().timers_run(in_event)

    def note_frame(self, began: float, animating: bool) -> None:
        """Hold an animation's next frame until this one is painted, if the browser can say when."""
        super().note_frame(began, animating)
        keeper = self._borrowed.keeper
        if animating and keeper and keeper.is_running:
            self._earliest_frame = began + FRAME
            self._frame_at = perf_counter() + PAINT_WAIT
            keeper.call_when_painted(self._painted)

    def _painted(self) -> None:
        if self._frame_at < inf:
            self._frame_at = self._earliest_frame
            self.on_change()

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the notebook where it is."""
        self.canvas.capture_scroll = capture

    def _comm_changed(self, change: Any) -> None:
        if change["new"] is None:
            self._on_close()


def hide_clutter(fig: Figure) -> None:
    """Take the toolbar, captions and resize handle off a widget."""
    canvas = cast(Any, fig.canvas)
    if hasattr(canvas, "toolbar_visible"):
        canvas.toolbar_visible = canvas.header_visible = canvas.footer_visible = False
        canvas.resizable = False


def take_picture(canvas: Any) -> str:
    """Return the figure as a PNG file in base 64, with no tiles in mid-slide or "Click to play".

    ``savefig`` would draw over the screen's buffer, and so make the next move redraw everything.
    """
    figure = canvas.figure
    width, height = canvas.get_width_height(physical=True)
    renderer = RendererAgg(width, height, figure.dpi)
    was_stale = figure.stale
    overrides = Overrides()
    overrides.set(canvas, "_is_saving", True)
    overrides.set(canvas, "is_taking_picture", True)
    try:
        with canvas.callbacks.blocked(signal="draw_event"):
            figure.draw(renderer)
    finally:
        figure.stale = was_stale
        overrides.undo()
    file = io.BytesIO()
    Image.fromarray(np.asarray(renderer.buffer_rgba())).save(file, "png", compress_level=3)
    return b64encode(file.getvalue()).decode()
