"""Showing a figure in a notebook: once, with no clutter, and with errors where they can be seen."""

import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, cast

from matplotlib.figure import Figure

from .base import Display, backend_name
from .browser import BrowserDisplay

STILL_PICTURE = "This is a still picture. To play, install ipympl and run %matplotlib widget first."


class StillDisplay(Display):
    """A canvas that only holds a picture, as a notebook's does by default."""

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """In a notebook, say once how to play."""
        fig = self.canvas.figure
        is_new = self.canvas.manager is not None and not hasattr(fig, "_mplgames_shown")
        if is_new and _shell() and "inline" in backend_name():
            vars(fig)["_mplgames_shown"] = None
            print(STILL_PICTURE)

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
        canvas, fig = cast(Any, self.canvas), self.canvas.figure
        self._check_comm = lambda change: on_close() if change["new"] is None else None
        canvas.observe(self._check_comm, "comm")
        if hasattr(fig, "_mplgames_shown") or _shell() is None:
            return
        # Every way to show the figure leads here: ipympl's own, plt.show() and display().
        canvas._ipython_display_ = partial(_show_widget, fig)
        vars(fig).update(_mplgames_shown=None, _ipython_display_=canvas._ipython_display_)
        if canvas.manager is not None:  # what IPython calls to show a figure
            canvas.manager.reshow = canvas._ipython_display_
        canvas.callbacks.exception_handler = partial(_report, fig)
        if own_figure:
            hide_clutter(fig)
            vars(fig)["gca"] = partial(_axes_for_pyplot, fig)

    def close(self) -> None:
        """Stop watching the comm."""
        cast(Any, self.canvas).unobserve(self._check_comm, "comm")

    def show_as_result(self, own_figure: bool, fallback: str) -> None:
        """Show the widget."""
        _show_widget(self.canvas.figure)

    def can_animate(self, in_event: bool) -> bool:
        """Return False while a cell runs, since timers stand still then."""
        return in_event and super().can_animate(in_event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the notebook where it is."""
        cast(Any, self.canvas).capture_scroll = capture

    def preload(self, modules: Sequence[str]) -> None:
        """Import modules with no thread, which could race the imports of the next cell."""
        for module in modules:
            import_module(module)


def hide_clutter(fig: Figure) -> None:
    """Take the toolbar, captions and resize handle off a widget."""
    if hasattr(canvas := cast(Any, fig.canvas), "toolbar_visible"):
        canvas.toolbar_visible = canvas.header_visible = canvas.footer_visible = False
        canvas.resizable = False


def _shell() -> Any:
    """Return the IPython shell if this is a notebook's kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _show_widget(fig: Figure) -> None:
    publisher = _shell().display_pub
    cell = dict(publisher.parent_header)
    if vars(fig)["_mplgames_shown"] != cell:
        vars(fig)["_mplgames_shown"] = cell
        publisher.publish(cast(Any, fig.canvas)._repr_mimebundle_())


def _report(fig: Figure, error: Exception) -> None:
    """Print a callback's traceback under the figure. Left alone, it would appear nowhere."""
    words, cell = "".join(traceback.format_exception(error)), vars(fig)["_mplgames_shown"]
    if words != vars(fig).get("_mplgames_error"):  # a handler of mouse motion fails very often
        vars(fig)["_mplgames_error"] = words
        kernel = _shell().kernel
        kernel.session.send(kernel.iopub_socket, "stream", {"name": "stderr", "text": words}, cell)


def _axes_for_pyplot(fig: Figure) -> Any:
    """Send a later ``plt.plot()`` to a new figure, since a widget stays pyplot's current one."""
    import matplotlib.pyplot as plt

    is_current = bool(plt.get_fignums()) and plt.gcf() is fig
    return plt.figure().gca() if is_current else Figure.gca(fig)
