"""Where pyplot behaves differently in a notebook. pyplot has no hook for either difference.

A cell starts with no current figure, or its ``plt.plot`` would draw far above. Earlier figures
stay on pyplot's list. While a cell runs, and no longer, `Gcf.get_active` is wrapped to pass over
them, and `Gcf.set_active` to notice when the cell chooses one.

A game's own figure is not on the list at all, because the inline backend shows and closes every
listed figure. While such a figure is open, `Gcf.destroy_fig` and `Gcf.destroy_all` are wrapped so
that ``plt.close`` reaches it.
"""

import sys
import weakref
from dataclasses import dataclass, field
from typing import Any, cast

import matplotlib
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from . import kernel
from .canvas import WebCanvas

_BACKEND_NAMES = ("mplgames", "module://mplgames.web")
_ORIGINAL_METHODS = dict(vars(Gcf))
_get_active, _set_active = Gcf.get_active, Gcf.set_active
_destroy_fig, _destroy_all = Gcf.destroy_fig, Gcf.destroy_all


def _restore(*names: str) -> None:
    for name in names:
        setattr(Gcf, name, _ORIGINAL_METHODS[name])


# The current figure


@dataclass
class _RunningCell:
    """What a cell found in pyplot when it began."""

    #: The figures that were open, less those that the cell has chosen since.
    earlier: set[FigureManagerBase] = field(default_factory=lambda: set(Gcf.figs.values()))
    was_current: FigureManagerBase | None = field(default_factory=_get_active)
    #: How many runs have begun and not ended. ``%run`` starts one inside another.
    depth: int = 1


#: By the ID of the request, since a subshell handles widgets' messages while a cell runs.
_running: dict[str | None, _RunningCell] = {}
_set_aside: "weakref.WeakSet[Figure]" = weakref.WeakSet()


def set_aside(figure: Figure) -> None:
    """Keep a figure from being current when a cell starts, whatever pyplot's backend is."""
    _set_aside.add(figure)


def put_back(figure: Figure) -> None:
    """Undo `set_aside`."""
    _set_aside.discard(figure)


def start_new_figures() -> None:
    """Leave the rest of this cell, or of this widget's callback, with no current figure."""
    if kernel.shell() is None:
        return
    cell = _RunningCell()
    if before := _running.get(kernel.request_id()):
        cell.depth = before.depth
    _running[kernel.request_id()] = cell
    if cell.earlier:
        _wrap()


def _is_passed_over(manager: FigureManagerBase) -> bool:
    cell = _running.get(kernel.request_id())
    if cell is None or manager not in cell.earlier:
        return False
    if matplotlib.get_backend(auto_select=False) in _BACKEND_NAMES:
        return True
    # If the current figure is set aside, a still older one must not take its place.
    return any(each and each.canvas.figure in _set_aside for each in (manager, cell.was_current))


def _wrap() -> None:
    cast(Any, Gcf).get_active = _get_current
    cast(Any, Gcf).set_active = _choose


def _get_current() -> FigureManagerBase | None:
    managers = reversed(Gcf.get_all_fig_managers())
    return next((each for each in managers if not _is_passed_over(each)), None)


def _choose(manager: FigureManagerBase) -> None:
    if cell := _running.get(kernel.request_id()):
        cell.earlier.discard(manager)
    _set_active(manager)


def _begin_cell(info: object = None) -> None:
    if kernel.request_id() not in _running:
        _running.clear()  # JupyterLite does not tell of the end of every cell
        start_new_figures()


def _begin_run() -> None:
    if cell := _running.get(kernel.request_id()):
        cell.depth += 1


def _end_run() -> None:
    if cell := _running.get(kernel.request_id()):
        cell.depth -= 1
        if not cell.depth:
            del _running[kernel.request_id()]
    if not _running:
        _restore("get_active", "set_active")
        _unlist_again()


def follow_cells() -> None:
    """Begin to act on each cell of a Jupyter kernel, from the one that is running."""
    if shell := kernel.shell():
        shell.events.register("pre_execute", _begin_run)
        shell.events.register("pre_run_cell", _begin_cell)
        shell.events.register("post_execute", _end_run)
        _begin_cell()


# pyplot's list


def is_listed(manager: FigureManagerBase) -> bool:
    """Return whether pyplot holds a figure."""
    return Gcf.figs.get(cast(int, manager.num)) is manager


def unlist(manager: FigureManagerBase) -> None:
    """Take a figure off pyplot's list without closing it, so that it can be freed."""
    if is_listed(manager):
        del Gcf.figs[cast(int, manager.num)]


def relist(manager: FigureManagerBase) -> None:
    """Undo `unlist`, and leave the current figure as it is."""
    if is_listed(manager):
        return
    if manager.num in Gcf.figs:  # a newer figure has taken its number
        manager.num = cast(Any, manager.canvas.figure)._number = max(Gcf.figs) + 1
    Gcf.figs[cast(int, manager.num)] = manager
    Gcf.figs.move_to_end(cast(int, manager.num), last=False)
    if cell := _running.get(kernel.request_id()):
        cell.earlier.add(manager)
        _wrap()


# Figures that are not on the list

_unlisted: "weakref.WeakSet[WebCanvas]" = weakref.WeakSet()


def close_with_pyplot(canvas: WebCanvas) -> None:
    """Let ``plt.close`` close a canvas that is not on pyplot's list."""
    _unlisted.add(canvas)
    cast(Any, Gcf).destroy_fig = _close_one
    cast(Any, Gcf).destroy_all = _close_all


def forget(canvas: WebCanvas) -> None:
    """Undo `close_with_pyplot`."""
    _unlisted.discard(canvas)
    if not _unlisted:
        _restore("destroy_fig", "destroy_all")


def _unlist_again() -> None:
    """Undo the listing that is a side effect of ``plt.sca(game.ax)``."""
    for canvas in list(_unlisted):
        unlist(cast(FigureManagerBase, canvas.manager))


def _close_one(figure: Figure) -> None:
    _destroy_fig(figure)
    if figure.canvas in _unlisted:
        cast(WebCanvas, figure.canvas).close()


def _close_all() -> None:
    # marimo calls plt.close("all") after every cell. The inline backend calls it when it has
    # figures and has just shown them. Neither means to end a game.
    inline = sys.modules.get("matplotlib_inline.backend_inline")
    has_figures = any(type(each.canvas) is FigureCanvasAgg for each in Gcf.figs.values())
    is_tidying = kernel.in_marimo() or (inline and has_figures and not inline.show._to_draw)
    _unlist_again()
    _destroy_all()
    if not is_tidying:
        for canvas in list(_unlisted):
            canvas.close()
