"""pyplot's side of a widget: ``plt.show()``, and how long pyplot holds the figure.

pyplot holds a figure until it is closed, or until no output area has it any more. An output area
is a cell's outputs or an Output widget. Letting go does not close the figure: it is freed if
nothing names it, and pyplot takes it back if it is shown again.
"""

from contextlib import nullcontext, suppress
from functools import cache
from math import inf
from time import perf_counter
from typing import Any
from weakref import WeakSet

from matplotlib.backend_bases import Event, NonGuiException

from . import kernel, matplotlib_private, notebook_pyplot
from .canvas import WebManager
from .containers import capturing_output, is_in_box


class WidgetManager(WebManager):
    """Shows a figure in the notebook: when asked, or else at the end of the cell that made it."""

    canvas: Any  # a WidgetCanvas

    def __init__(self, canvas: Any, num: int | str) -> None:
        super().__init__(canvas, num)
        self._made_in = _current_area()
        #: Each area that has the figure, and the ID of the request that put it there.
        self._areas = {self._made_in: kernel.request_id()}
        self._is_finished = False  # whether plt.show() has shown it
        self._was_let_go = False
        self._cleared_by: str | None = None  # the request that last cleared one of its areas
        self._cleared_at = inf  # when that was, if it was the area that made the figure
        self._cell_ran_again = False
        #: The Outputs of the ``@interact`` functions that began with this as the current figure.
        self._interact_outputs: WeakSet[Any] = WeakSet()
        canvas.mpl_connect("key_press_event", self._become_current)
        for other in _listed():
            if not other._is_drawn_on():
                other._let_go_if_nowhere()
        if output := capturing_output():
            output.observe(_output_entered, "msg_id")
        if not kernel.is_under_ioff():
            canvas.display_soon()
        _follow_cells()

    def show(self) -> None:
        """Show the figure, unless it has been shown."""
        self.canvas.display_once()

    def reshow(self) -> None:
        """Show the figure. Under ``%matplotlib widget``, ``display(fig)`` calls this."""
        self.canvas.display()

    def note_display(self) -> None:
        """Take note that the figure is being displayed."""
        self._areas[_current_area()] = kernel.request_id()
        self._cleared_at = inf

    def let_go(self) -> None:
        """Take the figure off pyplot's list, because nothing shows it."""
        self._was_let_go |= matplotlib_private.is_in_pyplot(self)
        matplotlib_private.remove_from_pyplot(self)

    def take_back(self) -> None:
        """Undo `let_go`."""
        if self._was_let_go:
            self._was_let_go = False
            notebook_pyplot.relist(self)

    def _become_current(self, event: Event) -> None:
        # pyplot does this at a click, but a figure can also get the keys by Tab.
        if matplotlib_private.is_in_pyplot(self):
            matplotlib_private.make_current(self)

    def _note_clear(self, area: Any) -> None:
        del self._areas[area]
        self._cleared_by = kernel.request_id()
        if area == self._made_in and self.canvas._is_shown:
            if self.canvas.figure.stale:
                self.canvas.draw_idle()
                self.canvas.figure.stale = False  # so that only later changes count
            self._cleared_at = perf_counter()

    def _is_drawn_on(self) -> bool:
        """Return whether the figure has changed since the area that made it was cleared."""
        if self._cleared_at == inf:
            return False
        return bool(self.canvas.figure.stale or self.canvas._drawn_at > self._cleared_at)

    def _settle(self) -> None:
        if self._is_drawn_on() and not is_in_box(self.canvas):
            with nullcontext() if isinstance(self._made_in, str) else self._made_in:
                self.reshow()
        elif self._cell_ran_again:  # after clear_output(wait=True), only the browser can tell
            self._let_go_if_nowhere()
        self._cleared_at = inf
        self._cell_ran_again = False

    def _let_go_if_nowhere(self) -> None:
        if not self._areas and not is_in_box(self.canvas):
            self.canvas.lose_browser()  # a browser that does still show it will say so
            self.canvas.stop_showing()


def show_figures(block: bool | None) -> None:
    """Do ``plt.show()``: show the current figure here, and any that has not been shown yet."""
    current = matplotlib_private.current_manager()
    is_pause = block is False  # plt.pause says so, and goes on drawing
    is_final = not is_pause and _has_area()
    for manager in sorted(_listed(), key=lambda each: each.num):
        if manager is current and is_final and not is_in_box(manager.canvas):
            manager.reshow()
            manager._is_finished = True
        else:
            manager.show()
        if kernel.in_marimo() and not is_pause:  # marimo closes every listed figure after each cell
            matplotlib_private.remove_from_pyplot(manager)
            notebook_pyplot.close_with_pyplot(manager.canvas)
    if current and not isinstance(current, WidgetManager) and is_final:
        with suppress(NonGuiException):
            current.show()
    if is_final:
        notebook_pyplot.start_new_figures()


def _listed() -> list[WidgetManager]:
    managers = matplotlib_private.pyplot_managers()
    return [each for each in managers if isinstance(each, WidgetManager)]


def _has_area() -> bool:
    """Return whether the calling code has an output area of its own. A bare callback has none."""
    return kernel.is_cell_running() or capturing_output() is not None


def _current_area() -> Any:
    """Return the Output widget, or else the ID of the cell, that a display would go to."""
    return capturing_output() or kernel.cell_id()


def _output_entered(change: Any) -> None:
    if change.new:
        kernel.watch_clears()  # a subshell has a thread of its own
        if not kernel.reports_clears():
            _area_cleared()


def _area_cleared() -> None:
    if not _has_area():
        return
    area = _current_area()
    cleared = [each for each in _listed() if area in each._areas and each.canvas._is_shown]
    if capturing_output():
        _choose_figure_for_interact(area, cleared)
    for manager in cleared:
        manager._note_clear(area)


def _choose_figure_for_interact(output: Any, cleared: list[WidgetManager]) -> None:
    """Choose the current figure for a call of an ``@interact`` function, which clears its Output.

    That is the figure that the function made last, unless it ended with ``plt.show()``. If the
    function made none, it is the figure that was current at the first call, in the function's cell.
    """
    made_here = [manager for manager in cleared if manager._made_in == output]
    if made_here:
        latest = made_here[-1]
        if latest._is_finished and not latest.canvas.figure.stale:
            notebook_pyplot.start_new_figures()
        else:
            matplotlib_private.make_current(latest)
    elif kernel.is_cell_running():
        current = matplotlib_private.current_manager()
        if isinstance(current, WidgetManager):
            current._interact_outputs.add(output)
    else:
        for manager in _listed():
            if output in manager._interact_outputs:
                matplotlib_private.make_current(manager)


def _begin_cell(info: object = None) -> None:
    """Take note that a notebook clears a cell's outputs when it runs the cell again."""
    cell = kernel.cell_id()
    for manager in _listed():
        if cell in manager._areas and manager._areas[cell] != kernel.request_id():
            manager._note_clear(cell)
            manager._cell_ran_again = True


def end_run() -> None:
    """Show again, or let go of, the figures whose outputs this cell or callback has cleared."""
    for manager in _listed():
        if manager._cleared_by == kernel.request_id():
            manager._settle()


@cache
def _follow_cells() -> None:
    if shell := kernel.shell():
        shell.events.register("pre_run_cell", _begin_cell)
        kernel.clear_listeners.append(_area_cleared)
        kernel.watch_clears()
