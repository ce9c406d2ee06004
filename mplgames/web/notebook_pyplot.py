"""The two ways in which pyplot behaves differently in a notebook. pyplot has no hook for either.

A cell starts with no current figure, or else its ``plt.plot`` would draw on a figure far above.
Earlier figures stay on pyplot's list. Only while a cell runs, the method that gets the current
figure is replaced to skip them, and the method that sets it is wrapped to see the cell select one.

A game's own figure is not on the list at all, because the inline backend shows and closes every
listed figure. While such a figure is open, the methods behind ``plt.close`` are wrapped so that
they close it too.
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
    """The state of pyplot when a cell began."""

    #: The figures that were open, except those that the cell has selected since.
    earlier: set[FigureManagerBase] = field(default_factory=lambda: set(pyplot_managers()))
    was_current: FigureManagerBase | None = field(default_factory=get_current_hook.original)
    #: How many executions have begun and not ended. ``%run`` starts one inside another.
    depth: int = 1


#: Keyed by the request's ID, since a subshell may handle widgets' messages while a cell runs.
_running_cells: dict[str | None, _RunningCell] = {}
_set_aside: "weakref.WeakSet[Figure]" = weakref.WeakSet()


def set_aside(figure: Figure) -> None:
    """Keep a figure from being current at the start of a cell, whatever pyplot's backend is."""
    _set_aside.add(figure)


def put_back(figure: Figure) -> None:
    """Undo `set_aside`, so that the figure may be current at the start of a cell."""
    _set_aside.discard(figure)


def clear_current_figure() -> None:
    """Leave the rest of this cell or widget callback with no current figure. None is closed."""
    if kernel.shell() is None:
        return
    cell = _RunningCell()
    previous = _this_cell()
    if previous:
        cell.depth = previous.depth
    _running_cells[kernel.request_id()] = cell
    if cell.earlier:
        _install_current_figure_hooks()


def relist(manager: FigureManagerBase) -> None:
    """Put a figure back on pyplot's list, without making it the current figure."""
    if matplotlib_private.is_in_pyplot(manager):
        return
    matplotlib_private.add_to_pyplot(manager)
    cell = _this_cell()
    if cell:
        cell.earlier.add(manager)
        _install_current_figure_hooks()


def _this_cell() -> _RunningCell | None:
    """Return the record of the cell that the calling code is running in, or None."""
    return _running_cells.get(kernel.request_id())


def _is_skipped(manager: FigureManagerBase) -> bool:
    """Return whether a figure dates from before this cell, and so must not be current in it."""
    cell = _this_cell()
    if cell is None or manager not in cell.earlier:
        return False
    if matplotlib.get_backend(auto_select=False) in _BACKEND_NAMES:
        return True
    if manager.canvas.figure in _set_aside:
        return True
    # If the figure that was current is set aside, an even older one must not take its place.
    return cell.was_current is not None and cell.was_current.canvas.figure in _set_aside


def _install_current_figure_hooks() -> None:
    """Make pyplot use `_get_current` and `_set_current`, until the cell ends."""
    get_current_hook.replace(_get_current)
    set_current_hook.replace(_set_current)


def _get_current() -> FigureManagerBase | None:
    """Return the current figure's manager, skipping the figures from before this cell."""
    for manager in reversed(pyplot_managers()):
        if not _is_skipped(manager):
            return manager
    return None


def _set_current(manager: FigureManagerBase) -> None:
    """Make a figure current, even if it dates from before this cell."""
    cell = _this_cell()
    if cell:
        cell.earlier.discard(manager)
    set_current_hook.original(manager)


def _on_pre_run_cell(info: object = None) -> None:
    """Start a cell with no current figure, unless the cell is nested inside another."""
    if _this_cell() is None:
        _running_cells.clear()  # JupyterLite does not report the end of every cell
        clear_current_figure()


def _on_pre_execute() -> None:
    """Count an execution that begins inside a running cell."""
    cell = _this_cell()
    if cell:
        cell.depth += 1


def _on_post_execute() -> None:
    """Count the end of an execution, and restore pyplot's methods once no cell is running."""
    cell = _this_cell()
    if cell:
        cell.depth -= 1
        if not cell.depth:
            del _running_cells[kernel.request_id()]
    if not _running_cells:
        get_current_hook.restore()
        set_current_hook.restore()
        _remove_unlisted_from_pyplot()


def register_cell_hooks() -> None:
    """Make each cell of a Jupyter kernel start with no current figure, including this cell."""
    shell = kernel.shell()
    if shell:
        shell.events.register("pre_execute", _on_pre_execute)
        shell.events.register("pre_run_cell", _on_pre_run_cell)
        shell.events.register("post_execute", _on_post_execute)
        _on_pre_run_cell()


# Figures that are not on pyplot's list

_unlisted: "weakref.WeakSet[WebCanvas]" = weakref.WeakSet()


def register_unlisted(canvas: WebCanvas) -> None:
    """Let ``plt.close`` close a canvas that is not on pyplot's list."""
    _unlisted.add(canvas)
    close_figure_hook.replace(_close_figure)
    close_all_hook.replace(_close_all)


def unregister_unlisted(canvas: WebCanvas) -> None:
    """Undo `register_unlisted`, and restore pyplot's methods if this was the last such canvas."""
    _unlisted.discard(canvas)
    if not _unlisted:
        close_figure_hook.restore()
        close_all_hook.restore()


def _remove_unlisted_from_pyplot() -> None:
    """Take games' figures off pyplot's list again, since ``plt.sca(game.ax)`` adds them to it."""
    for canvas in list(_unlisted):
        matplotlib_private.remove_from_pyplot(cast(FigureManagerBase, canvas.manager))


def _close_figure(figure: Figure) -> None:
    """Do ``plt.close(figure)``, whether or not the figure is on pyplot's list."""
    close_figure_hook.original(figure)
    if figure.canvas in _unlisted:
        cast(WebCanvas, figure.canvas).close()


def _close_all() -> None:
    """Do ``plt.close("all")``. Unlisted figures close too, unless the call is automatic."""
    # marimo calls plt.close("all") after every cell. The inline backend calls it when it has
    # figures and has just shown them. Neither call is meant to end a game.
    has_inline_figures = any(type(each.canvas) is FigureCanvasAgg for each in pyplot_managers())
    is_inline_cleanup = has_inline_figures and matplotlib_private.inline_has_shown_all()
    is_automatic = kernel.in_marimo() or is_inline_cleanup
    _remove_unlisted_from_pyplot()
    close_all_hook.original()
    if not is_automatic:
        for canvas in list(_unlisted):
            canvas.close()
