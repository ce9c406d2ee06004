"""Where pyplot behaves differently in a notebook. pyplot has no hook for either difference.

A cell starts with no current figure, or its ``plt.plot`` would draw far above. Earlier figures
stay on pyplot's list. While a cell runs, and no longer, `Gcf.get_active` is wrapped to pass over
them, and `Gcf.set_active` to notice when the cell chooses one.

A game's own figure is not on the list at all, because the inline backend shows and closes every
listed figure. While such a figure is open, `Gcf.destroy_fig` and `Gcf.destroy_all` are wrapped so
that ``plt.close`` reaches it.
"""

import weakref
from dataclasses import dataclass, field
from typing import cast

import matplotlib
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from . import kernel, matplotlib_private
from .canvas import WebCanvas
from .matplotlib_private import (
    close_all_hook,
    close_figure_hook,
    get_current_hook,
    pyplot_managers,
    set_current_hook,
)

_BACKEND_NAMES = ("mplgames", "module://mplgames.web")


# The current figure


@dataclass
class _RunningCell:
    """What a cell found in pyplot when it began."""

    #: The figures that were open, less those that the cell has chosen since.
    earlier: set[FigureManagerBase] = field(default_factory=lambda: set(pyplot_managers()))
    was_current: FigureManagerBase | None = field(default_factory=get_current_hook.original)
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
    get_current_hook.replace(_get_current)
    set_current_hook.replace(_choose)


def _get_current() -> FigureManagerBase | None:
    managers = reversed(pyplot_managers())
    return next((each for each in managers if not _is_passed_over(each)), None)


def _choose(manager: FigureManagerBase) -> None:
    if cell := _running.get(kernel.request_id()):
        cell.earlier.discard(manager)
    set_current_hook.original(manager)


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
        get_current_hook.restore()
        set_current_hook.restore()
        _unlist_again()


def follow_cells() -> None:
    """Begin to act on each cell of a Jupyter kernel, from the one that is running."""
    if shell := kernel.shell():
        shell.events.register("pre_execute", _begin_run)
        shell.events.register("pre_run_cell", _begin_cell)
        shell.events.register("post_execute", _end_run)
        _begin_cell()


# pyplot's list


def relist(manager: FigureManagerBase) -> None:
    """Put a figure back on pyplot's list, and leave the current figure as it is."""
    if matplotlib_private.is_in_pyplot(manager):
        return
    matplotlib_private.add_to_pyplot(manager)
    if cell := _running.get(kernel.request_id()):
        cell.earlier.add(manager)
        _wrap()


# Figures that are not on the list

_unlisted: "weakref.WeakSet[WebCanvas]" = weakref.WeakSet()


def close_with_pyplot(canvas: WebCanvas) -> None:
    """Let ``plt.close`` close a canvas that is not on pyplot's list."""
    _unlisted.add(canvas)
    close_figure_hook.replace(_close_one)
    close_all_hook.replace(_close_all)


def forget(canvas: WebCanvas) -> None:
    """Undo `close_with_pyplot`."""
    _unlisted.discard(canvas)
    if not _unlisted:
        close_figure_hook.restore()
        close_all_hook.restore()


def _unlist_again() -> None:
    """Undo the listing that is a side effect of ``plt.sca(game.ax)``."""
    for canvas in list(_unlisted):
        matplotlib_private.remove_from_pyplot(cast(FigureManagerBase, canvas.manager))


def _close_one(figure: Figure) -> None:
    close_figure_hook.original(figure)
    if figure.canvas in _unlisted:
        cast(WebCanvas, figure.canvas).close()


def _close_all() -> None:
    # marimo calls plt.close("all") after every cell. The inline backend calls it when it has
    # figures and has just shown them. Neither means to end a game.
    has_figures = any(type(each.canvas) is FigureCanvasAgg for each in pyplot_managers())
    is_tidying = kernel.in_marimo() or (has_figures and matplotlib_private.inline_has_shown_all())
    _unlist_again()
    close_all_hook.original()
    if not is_tidying:
        for canvas in list(_unlisted):
            canvas.close()
