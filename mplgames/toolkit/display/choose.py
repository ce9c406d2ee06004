"""Choosing a canvas's display, and making a figure for a game."""

import sys

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ...web import WebCanvas, kernel
from .base import Display, backend_name
from .browser import BrowserDisplay
from .ipympl import IpymplDisplay, hide_widget_controls
from .web import PageDisplay, WidgetDisplay
from .window import WindowDisplay

#: Parts of the names of the backends that draw in a notebook. Under any other, as after
#: ``%matplotlib qt``, a game gets an ordinary pyplot figure.
_NOTEBOOK_BACKENDS = "inline", "widget", "ipympl", "mplgames", "marimo"
_NO_WINDOW = (
    "matplotlib found no display or GUI toolkit, so this game is a still picture. To play in a "
    'browser, run matplotlib.use("module://mplgames.web") first.'
)


def display_for(canvas: FigureCanvasBase) -> Display:
    """Return the display that suits a canvas."""
    is_widget = hasattr(canvas, "comm")
    if isinstance(canvas, WebCanvas):
        return WidgetDisplay(canvas) if is_widget else PageDisplay(canvas)
    if hasattr(canvas, "get_diff_image"):  # WebAgg, or ipympl, which is built on it
        return IpymplDisplay(canvas) if is_widget else BrowserDisplay(canvas)
    if canvas.required_interactive_framework is not None:
        return WindowDisplay(canvas)
    return Display(canvas)


def new_game_figure(inches: tuple[float, float], title: str) -> Figure:
    """Return a new figure for a game: our own widget in a notebook, or else a pyplot figure."""
    draws_in_notebook = any(part in backend_name() for part in _NOTEBOOK_BACKENDS)
    if not (draws_in_notebook and kernel.in_notebook() and kernel.has_anywidget()):
        was_chosen = bool(backend_name())
        fig = new_figure(inches, title)
        if not was_chosen and backend_name() == "agg":  # plt.show() may give no warning
            print(_NO_WINDOW, file=sys.stderr)
        return fig
    from ...web import widget

    return widget.new_figure(title, figsize=inches, dpi=100, layout="none", frameon=True)


def new_figure(inches: tuple[float, float], title: str) -> Figure:
    """Return a new pyplot figure with no toolbar, except on WebAgg, whose page needs one."""
    import matplotlib.pyplot as plt

    # The first figure loads the backend, and rc_context would undo the rcParams that it sets.
    old_toolbar = matplotlib.rcParams["toolbar"]
    if backend_name() != "webagg":
        matplotlib.rcParams["toolbar"] = "None"
    try:
        fig = plt.figure(None, inches, 100, layout="none", frameon=True)
    finally:
        matplotlib.rcParams["toolbar"] = old_toolbar
    if fig.canvas.manager is not None:
        fig.canvas.manager.set_window_title(title)
    hide_widget_controls(fig)
    return fig


def offscreen_axes(inches: tuple[float, float]) -> Axes:
    """Return an Axes that fills a new off-screen Agg figure, which pyplot does not manage."""
    fig = FigureCanvasAgg(Figure(inches, 100)).figure
    fig.set_layout_engine("none")
    return fig.add_axes((0, 0, 1, 1))
