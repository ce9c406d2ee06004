"""Showing a figure in a notebook: once, with no clutter, and with errors where they can be seen."""

import sys
import traceback
from functools import partial
from typing import Any, cast

from matplotlib.figure import Figure

from . import backends

STILL_PICTURE = "This is a still picture. To play, install ipympl and run %matplotlib widget first."


def is_inline() -> bool:
    """Return whether figures are shown as the still pictures that notebooks default to."""
    return "inline" in backends.backend_name()


def is_widget_backend() -> bool:
    """Return whether new figures will be ipympl's widgets."""
    return backends.backend_name() == "widget" or "ipympl" in backends.backend_name()


def prepare(fig: Figure, own: bool) -> None:
    """Fit out a game's figure for a notebook. Elsewhere, do nothing."""
    canvas = cast(Any, fig.canvas)
    if hasattr(fig, "_mplgames_shown") or _shell() is None:
        return
    if is_inline() and canvas.manager is not None:
        vars(fig)["_mplgames_shown"] = None
        print(STILL_PICTURE)
    elif backends.is_widget(canvas):
        # Every way to show the figure leads here: ipympl's own, plt.show() and display().
        canvas._ipython_display_ = partial(_show_widget, fig)
        vars(fig).update(_mplgames_shown=None, _ipython_display_=canvas._ipython_display_)
        if canvas.manager is not None:  # what IPython calls to show a figure
            canvas.manager.reshow = canvas._ipython_display_
        canvas.callbacks.exception_handler = partial(_report, fig)
        if own:
            hide_clutter(fig)
            vars(fig)["gca"] = partial(_axes_for_pyplot, fig)


def hide_clutter(fig: Figure) -> None:
    """Take the toolbar, captions and resize handle off a widget."""
    if backends.is_widget(canvas := cast(Any, fig.canvas)):
        canvas.toolbar_visible = canvas.header_visible = canvas.footer_visible = False
        canvas.resizable = False


def show(fig: Figure, own: bool, fallback: str) -> None:
    """Show a game as a cell's result."""
    import matplotlib.pyplot as plt
    from IPython.display import display

    if backends.is_widget(fig.canvas):
        _show_widget(fig)
    elif not is_inline():
        print(fallback)
    elif own or not plt.fignum_exists(getattr(fig.canvas.manager, "num", -1)):
        cast(Any, display)(fig)
        plt.close(fig)  # or the end of the cell shows it again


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
