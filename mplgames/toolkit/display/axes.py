"""Setting up an Axes to hold a board, and restoring the Axes afterwards."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ...web import matplotlib_private
from .overrides import Overrides


class BorrowedAxes:
    """Turns off an Axes' ticks, navigation and shared limits, until `restore` is called."""

    def __init__(self, ax: Axes) -> None:
        self._ax = ax
        self._limits = ax.viewLim.get_points().copy()
        self._autoscale_x = ax.get_autoscalex_on()
        self._autoscale_y = ax.get_autoscaley_on()
        self._axis_on = ax.axison
        self._navigate = ax.get_navigate()
        self._overrides = Overrides()
        # An axis computes its ticks for every pick, even while it is hidden.
        self._overrides.set(ax.xaxis, "pick", _ignore)
        self._overrides.set(ax.yaxis, "pick", _ignore)
        # Every mouse event calls this, and matplotlib's version takes a fifth of a click's time.
        self._overrides.set(ax.patch, "contains_point", partial(_is_inside, ax))
        # Axes that share limits also share autoscaling, which the board must turn off.
        self._siblings = {}
        for name in ("x", "y"):
            group = matplotlib_private.shared_axes_group(ax, name)
            self._siblings[name] = [other for other in group.get_siblings(ax) if other is not ax]
            group.remove(ax)
        ax.set_axis_off()
        ax.set_navigate(False)

    def set_limits(self, left: float, right: float, bottom: float, top: float) -> None:
        """Set the data limits of the Axes without requesting a redraw."""
        self._ax.set_autoscale_on(False)
        self._ax.viewLim.set_points(np.array([[left, bottom], [right, top]]))

    def restore(self, was_cleared: bool) -> None:
        """Undo every change to the Axes. If it `was_cleared`, keep its new limits and ticks."""
        ax = self._ax
        self._overrides.undo()
        ax.set_navigate(self._navigate)
        if not was_cleared:
            ax.axison = self._axis_on
            ax.viewLim.set_points(self._limits)
            ax.set_autoscalex_on(self._autoscale_x)
            ax.set_autoscaley_on(self._autoscale_y)
        for name, siblings in self._siblings.items():
            if siblings and ax.get_figure() is not None:
                matplotlib_private.shared_axes_group(ax, name).join(ax, *siblings)
                limits = getattr(siblings[0], f"get_{name}lim")()
                getattr(ax, f"set_{name}lim")(limits, emit=False, auto=None)


def _ignore(event: object) -> None:
    """Do nothing, in place of an axis's ``pick`` method."""


def _is_inside(ax: Axes, point: tuple[float, float], radius: float | None = None) -> bool:
    """Return whether a point in display coordinates lies in the bounding box of an Axes."""
    (left, bottom), (right, top) = ax.bbox.get_points().tolist()
    return bool(left <= point[0] <= right and bottom <= point[1] <= top)
