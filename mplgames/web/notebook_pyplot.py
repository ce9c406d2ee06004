"""How pyplot sees a notebook's widgets. This is the one place that uses its list of figures.

A widget outlives its cell, but must not be pyplot's current figure after it, or a later
``plt.plot`` would draw far above. So it leaves the list. ``plt.close`` finds only listed figures
and has no hook, so two of its helpers are wrapped for as long as any widget is open.
"""

import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from . import kernel
from .canvas import WebCanvas

open_canvases: "weakref.WeakSet[WebCanvas]" = weakref.WeakSet()
_destroy_fig, _destroy_all = Gcf.destroy_fig, Gcf.destroy_all


def opened(canvas: WebCanvas) -> None:
    """Let ``plt.close`` close a canvas, whether or not it is listed."""
    open_canvases.add(canvas)
    cast(Any, Gcf).destroy_fig, cast(Any, Gcf).destroy_all = _close_one, _close_all


def closed(canvas: WebCanvas) -> None:
    """Undo `opened`."""
    open_canvases.discard(canvas)
    if not open_canvases:
        cast(Any, Gcf).destroy_fig, cast(Any, Gcf).destroy_all = _destroy_fig, _destroy_all


def unlist(canvas: WebCanvas) -> None:
    """Take a figure off pyplot's list without closing it."""
    if canvas.manager and Gcf.figs.get(cast(int, canvas.manager.num)) is canvas.manager:
        del Gcf.figs[cast(int, canvas.manager.num)]


@contextmanager
def as_current(canvas: WebCanvas) -> Iterator[None]:
    """List one of pyplot's figures again while its callback runs, so that ``plt.draw`` works."""
    manager = cast(Any, canvas.manager)
    if not hasattr(manager, "_cidgcf") or (other := Gcf.figs.get(manager.num)) is manager:
        yield
        return
    Gcf.set_active(manager)
    try:
        yield
    finally:
        unlist(canvas)
        if other:  # a newer figure has taken its number
            Gcf.set_active(other)


def _close_one(figure: Figure) -> None:
    _destroy_fig(figure)
    if isinstance(figure.canvas, WebCanvas):
        figure.canvas.close()


def _close_all() -> None:
    # marimo calls plt.close("all") after every cell. The inline backend calls it when it has
    # figures and has just shown them. Neither means to end a game.
    inline = sys.modules.get("matplotlib_inline.backend_inline")
    has_figures = any(type(each.canvas) is FigureCanvasAgg for each in Gcf.figs.values())
    is_tidying = kernel.in_marimo() or (inline and has_figures and not inline.show._to_draw)
    _destroy_all()
    for canvas in [] if is_tidying else list(open_canvases):
        canvas.close()
