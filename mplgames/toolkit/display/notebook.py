"""A game in a figure of a notebook's own backend: a still picture, or ipympl's widget."""

import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from matplotlib.figure import Figure

from ...web import kernel
from .base import Display, backend_name
from .browser import BrowserDisplay


class StillDisplay(Display):
    """A canvas that only holds a picture, as a notebook's does by default."""

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Say once how to play, where a person might expect to."""
        fig, advice = self.canvas.figure, _how_to_play(own_figure)
        if advice and self.canvas.manager is not None and not hasattr(fig, "_mplgames_shown"):
            vars(fig)["_mplgames_shown"] = None
            print(f"This is a still picture. To play, {advice}.")

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the picture, unless the end of the cell will."""
        import matplotlib.pyplot as plt
        from IPython.display import display

        if "inline" not in backend_name():
            print(fallback)
        elif own_figure or not plt.fignum_exists(getattr(self.canvas.manager, "num", -1)):
            cast(Any, display)(self.canvas.figure)
            plt.close(self.canvas.figure)  # or the end of the cell shows it again


class NotebookDisplay(BrowserDisplay):
    """ipympl's widget."""

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Show the widget once however it is asked for, and watch its comm for a close."""
        super().open(own_figure, on_close)
        canvas, fig = cast(Any, self.canvas), self.canvas.figure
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
        cast(Any, self.canvas).unobserve(self._check_comm, "comm")

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the widget."""
        _show_widget(self.canvas.figure)

    def timers_run(self, in_event: bool) -> bool:
        """Return False while a cell runs, since timers stand still then."""
        return in_event and super().timers_run(in_event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the notebook where it is."""
        cast(Any, self.canvas).capture_scroll = capture


def hide_clutter(fig: Figure) -> None:
    """Take the toolbar, captions and resize handle off a widget."""
    if hasattr(canvas := cast(Any, fig.canvas), "toolbar_visible"):
        canvas.toolbar_visible = canvas.header_visible = canvas.footer_visible = False
        canvas.resizable = False


def _how_to_play(own_figure: bool) -> str | None:
    if "interagg" in backend_name():  # PyCharm's
        return 'call matplotlib.use("TkAgg") first, or turn off "Show plots in tool window"'
    if "inline" not in backend_name() or kernel.shell() is None or kernel.is_unattended():
        return None
    if kernel.in_spyder():
        return "run %matplotlib qt first"
    if own_figure or not kernel.has_widgets():
        return "run %pip install anywidget, and then restart the kernel"
    return 'run matplotlib.use("module://mplgames.web") first'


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
