"""The figure manager of a widget: ``plt.show()``, and how long pyplot keeps a figure.

pyplot keeps a figure until the figure is closed, or until it is in no output area. An output area
is a cell's outputs or an Output widget. A figure that is in no area is released: it is taken off
pyplot's list, but not closed. It is then garbage collected if no variable refers to it, and it goes
back on the list if it is displayed again.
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
    """Displays a figure in the notebook on request, or else at the end of the cell that made it."""

    canvas: Any  # a WidgetCanvas

    def __init__(self, canvas: Any, num: int | str) -> None:
        super().__init__(canvas, num)
        self._home_area = _current_area()  # the area in which the figure was made
        #: Each area that has the figure, and the ID of the request that put the figure there.
        self._areas = {self._home_area: kernel.request_id()}
        self._was_shown_by_pyplot = False  # by plt.show()
        self._was_released = False
        self._cleared_by: str | None = None  # the request that last cleared one of the areas
        self._home_cleared_at = inf
        self._cell_ran_again = False
        #: The Outputs of the ``@interact`` functions that began with this as the current figure.
        self._interact_outputs: WeakSet[Any] = WeakSet()
        canvas.mpl_connect("key_press_event", self._become_current)
        for other in _widget_managers():
            if not other._has_changed_since_clear():
                other._release_if_in_no_area()
        output = capturing_output()
        if output:
            output.observe(_on_output_entered, "msg_id")
        if not kernel.is_under_ioff():
            canvas.display_soon()
        _register_cell_hooks()

    def show(self) -> None:
        """Display the figure, unless it has been displayed already."""
        self.canvas.display_once()

    def reshow(self) -> None:
        """Display the figure again. Under ``%matplotlib widget``, ``display(fig)`` calls this."""
        self.canvas.display()

    def record_display(self) -> None:
        """Record that the figure is being displayed in the current output area."""
        self._areas[_current_area()] = kernel.request_id()
        self._home_cleared_at = inf

    def release_from_pyplot(self) -> None:
        """Take the figure off pyplot's list without closing it, because nothing displays it."""
        if matplotlib_private.is_in_pyplot(self):
            self._was_released = True
            matplotlib_private.remove_from_pyplot(self)

    def return_to_pyplot(self) -> None:
        """Put the figure back on pyplot's list, if `release_from_pyplot` took it off."""
        if self._was_released:
            self._was_released = False
            notebook_pyplot.relist(self)

    def _become_current(self, event: Event) -> None:
        """Make this pyplot's current figure when it gets a key press."""
        # pyplot does this for a click, but the Tab key can also give a figure the focus.
        if matplotlib_private.is_in_pyplot(self):
            matplotlib_private.make_current(self)

    def _record_clear(self, area: Any) -> None:
        """Record that an output area has been cleared, and so no longer has the figure."""
        del self._areas[area]
        self._cleared_by = kernel.request_id()
        if area == self._home_area and self.canvas.is_displayed:
            if self.canvas.figure.stale:
                self.canvas.draw_idle()
                self.canvas.figure.stale = False  # so that only later changes count
            self._home_cleared_at = perf_counter()

    def _has_changed_since_clear(self) -> bool:
        """Return whether the figure has changed since the area where it was made was cleared."""
        if self._home_cleared_at == inf:
            return False
        return bool(self.canvas.figure.stale or self.canvas.last_drawn_at > self._home_cleared_at)

    def _redisplay_or_release(self) -> None:
        """Display a cleared figure again if it has changed. If its cell ran again, release it."""
        if self._has_changed_since_clear() and not is_in_box(self.canvas):
            home_is_cell = isinstance(self._home_area, str)
            with nullcontext() if home_is_cell else self._home_area:
                self.reshow()
        elif self._cell_ran_again:  # after clear_output(wait=True), only the browser can tell
            self._release_if_in_no_area()
        self._home_cleared_at = inf
        self._cell_ran_again = False

    def _release_if_in_no_area(self) -> None:
        """Take the figure off pyplot's list if no output area and no box has it."""
        if not self._areas and not is_in_box(self.canvas):
            self.canvas.mark_unwatched()  # a browser that still shows the figure will report that
            self.canvas.mark_not_displayed()


def show_figures(block: bool | None) -> None:
    """Do ``plt.show()``: display the current figure here, and any figure not yet displayed."""
    current = matplotlib_private.current_manager()
    is_pause = block is False  # plt.pause passes False, and the caller goes on drawing
    is_final = not is_pause and _has_output_area()
    for manager in sorted(_widget_managers(), key=lambda manager: manager.num):
        if manager is current and is_final and not is_in_box(manager.canvas):
            manager.reshow()
            manager._was_shown_by_pyplot = True
        else:
            manager.show()
        if kernel.in_marimo() and not is_pause:  # marimo closes every listed figure after each cell
            matplotlib_private.remove_from_pyplot(manager)
            notebook_pyplot.register_unlisted(manager.canvas)
    if current and not isinstance(current, WidgetManager) and is_final:
        with suppress(NonGuiException):
            current.show()
    if is_final:
        notebook_pyplot.clear_current_figure()


def redisplay_or_release_cleared() -> None:
    """Display again, or release, each figure whose output this cell or callback has cleared."""
    for manager in _widget_managers():
        if manager._cleared_by == kernel.request_id():
            manager._redisplay_or_release()


def _widget_managers() -> list[WidgetManager]:
    """Return the managers on pyplot's list that belong to this backend's widgets."""
    managers = matplotlib_private.pyplot_managers()
    return [manager for manager in managers if isinstance(manager, WidgetManager)]


def _has_output_area() -> bool:
    """Return whether the calling code runs in a cell or in an Output. A bare callback does not."""
    return kernel.is_cell_running() or capturing_output() is not None


def _current_area() -> Any:
    """Return the Output widget, or else the ID of the cell, in which a display would appear."""
    return capturing_output() or kernel.cell_id()


def _on_output_entered(change: Any) -> None:
    """Watch for clears when a ``with output:`` block begins. On an old kernel, assume one."""
    if change.new:
        kernel.watch_clears()  # a subshell has a thread of its own
        if not kernel.reports_clears():
            _on_clear_output()


def _on_clear_output() -> None:
    """Record that the figures in the current output area have been cleared from it."""
    if not _has_output_area():
        return
    area = _current_area()
    cleared = [
        manager
        for manager in _widget_managers()
        if area in manager._areas and manager.canvas.is_displayed
    ]
    if capturing_output():
        _choose_figure_for_interact(area, cleared)
    for manager in cleared:
        manager._record_clear(area)


def _choose_figure_for_interact(output: Any, cleared: list[WidgetManager]) -> None:
    """Choose the current figure for a call of an ``@interact`` function, which clears its Output.

    That is the figure that the function made last, unless it ended with ``plt.show()``. If the
    function made none, it is the figure that was current at the first call, in the function's cell.
    """
    made_here = [manager for manager in cleared if manager._home_area == output]
    if made_here:
        latest = made_here[-1]
        if latest._was_shown_by_pyplot and not latest.canvas.figure.stale:
            notebook_pyplot.clear_current_figure()
        else:
            matplotlib_private.make_current(latest)
    elif kernel.is_cell_running():
        current = matplotlib_private.current_manager()
        if isinstance(current, WidgetManager):
            current._interact_outputs.add(output)
    else:
        for manager in _widget_managers():
            if output in manager._interact_outputs:
                matplotlib_private.make_current(manager)


def _on_pre_run_cell(info: object = None) -> None:
    """If this cell has run before, record that the notebook has cleared the cell's figures."""
    cell = kernel.cell_id()
    for manager in _widget_managers():
        if cell in manager._areas and manager._areas[cell] != kernel.request_id():
            manager._record_clear(cell)
            manager._cell_ran_again = True


@cache
def _register_cell_hooks() -> None:
    """Register the callbacks for the start of each cell and for ``clear_output``, once."""
    shell = kernel.shell()
    if shell:
        shell.events.register("pre_run_cell", _on_pre_run_cell)
        kernel.clear_listeners.append(_on_clear_output)
        kernel.watch_clears()
