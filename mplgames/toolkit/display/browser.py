"""matplotlib's own canvases in a browser, WebAgg and ipympl, which are easily swamped."""

import traceback
from collections.abc import Callable
from functools import partial
from math import inf
from time import perf_counter
from typing import Any, cast

from matplotlib.backend_bases import KeyEvent
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ...web import kernel
from ...web.frames import HAS_THREADS
from ..draw.animation import FRAME
from ..events import Key
from .base import Display

#: A browser is shown a pressed cell only once the button has been down this long. A quicker click
#: then costs one frame, whose result does not have to queue behind its preview.
PREVIEW_AFTER = 0.05


class BrowserDisplay(Display):
    """A canvas that sends all of its pixels for every frame."""

    canvas: Any
    takes_input = True
    has_focus = False  # keys arrive only after a click, and may go elsewhere without notice
    has_timers = HAS_THREADS  # JupyterLite has neither

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Send only whole frames. A busy browser drops some, and differences would leave ghosts."""
        self._drawing = self.canvas.mpl_connect("draw_event", self._make_frame_whole)

    def close(self) -> None:
        """Let frames be differences again."""
        self.canvas.mpl_disconnect(self._drawing)

    @property
    def can_blit(self) -> bool:
        """True, although the canvas says that it cannot."""
        return True

    def show(self, boxes: list[Bbox]) -> None:
        """Send one frame, however many boxes there are."""
        self._make_frame_whole()
        self.canvas.blit()

    def is_ready_for_frame(self) -> bool:
        """Return False until a frame that is already planned is due."""
        return self._frame_at == inf or perf_counter() >= self._frame_at - 0.002

    def note_press(self, waiting: bool) -> None:
        """Put off a frame that would only show a press."""
        if self.has_timers:
            self._frame_at = min(self._frame_at, perf_counter() + PREVIEW_AFTER) if waiting else inf

    def note_frame(self, began: float, animating: bool) -> None:
        """Plan the next frame of an animation."""
        now = perf_counter()
        # A browser needs about as long for a frame as encoding it took, so rest for as long again.
        self._frame_at = now + max(FRAME, now - began) if animating else inf

    def guess_focus(self, has_focus: bool) -> None:
        """Go by the guess, since the canvas does not report its focus."""
        self.set_focus(has_focus)

    def read_key(self, event: KeyEvent) -> Key | None:
        """Name a key. F5 reloads the page, and must not replace the game as well."""
        return None if event.key == "f5" else super().read_key(event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the page where it is, where matplotlib can."""
        if hasattr(self.canvas, "set_capture_scroll"):
            self.canvas.set_capture_scroll(capture)

    def _make_frame_whole(self, event: object = None) -> None:
        self.canvas._force_full = True


class IpymplDisplay(BrowserDisplay):
    """ipympl's widget."""

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Show the widget once however it is asked for, and watch its comm for a close."""
        super().open(own_figure, on_close)
        canvas, fig = self.canvas, self.canvas.figure
        self._check_comm = lambda change: on_close() if change["new"] is None else None
        canvas.observe(self._check_comm, "comm")
        if hasattr(fig, "_mplgames_shown") or kernel.shell() is None:
            return
        # Every way to show the figure leads here: ipympl's own, plt.show() and display().
        canvas._ipython_display_ = partial(_show_widget, fig)
        vars(fig).update(_mplgames_shown=None, _ipython_display_=canvas._ipython_display_)
        if canvas.manager is not None:  # what IPython calls to show a figure
            canvas.manager.reshow = canvas._ipython_display_
        canvas.callbacks.exception_handler = partial(_report, fig)
        if own_figure:
            hide_clutter(fig)

    def close(self) -> None:
        """Stop watching the comm."""
        super().close()
        self.canvas.unobserve(self._check_comm, "comm")

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the widget."""
        _show_widget(self.canvas.figure)

    def timers_run(self, in_event: bool) -> bool:
        """Return False while a cell runs, since timers stand still then."""
        return in_event and super().timers_run(in_event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the notebook where it is."""
        self.canvas.capture_scroll = capture


def hide_clutter(fig: Figure) -> None:
    """Take the toolbar, captions and resize handle off a widget."""
    if hasattr(canvas := cast(Any, fig.canvas), "toolbar_visible"):
        canvas.toolbar_visible = canvas.header_visible = canvas.footer_visible = False
        canvas.resizable = False


def _show_widget(fig: Figure) -> None:
    if vars(fig)["_mplgames_shown"] != (place := kernel.output_place()):
        vars(fig).update(_mplgames_shown=place, _mplgames_cell=kernel.request().get("header"))
        kernel.shell().display_pub.publish(cast(Any, fig.canvas)._repr_mimebundle_())


def _report(fig: Figure, error: Exception) -> None:
    """Print a callback's traceback under the figure. Left alone, it would appear nowhere."""
    words, cell = "".join(traceback.format_exception(error)), vars(fig).get("_mplgames_cell")
    if words != vars(fig).get("_mplgames_error"):  # a handler of mouse motion fails very often
        vars(fig)["_mplgames_error"] = words
        sender = kernel.shell().kernel
        sender.session.send(sender.iopub_socket, "stream", {"name": "stderr", "text": words}, cell)
