"""Borrowing an Axes for a board, and giving it back as it was.

All that a board does to an Axes beyond matplotlib's public API is here.
"""

from functools import partial
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes

from .overrides import Overrides


class BorrowedAxes:
    """An Axes with no ticks, no navigation and limits of its own, until `give_back`."""

    def __init__(self, ax: Axes) -> None:
        self._ax = ax
        self._limits = ax.viewLim.get_points().copy()
        self._autoscale = ax.get_autoscalex_on(), ax.get_autoscaley_on()
        self._axis_on, self._navigate = ax.axison, ax.get_navigate()
        self._overrides = Overrides()
        # An axis works out its ticks for every pick, even while it is hidden.
        self._overrides.set(ax.xaxis, "pick", _ignore)
        self._overrides.set(ax.yaxis, "pick", _ignore)
        # Every mouse event asks this, and the general answer is a fifth of a click's time.
        self._overrides.set(ax.patch, "contains_point", partial(_is_inside, ax))
        # Axes that share limits also share autoscaling, which the board must turn off.
        self._siblings = {}
        for name, group in self._share_groups():
            self._siblings[name] = [other for other in group.get_siblings(ax) if other is not ax]
            group.remove(ax)
        ax.set_axis_off()
        ax.set_navigate(False)

    def set_limits(self, left: float, right: float, bottom: float, top: float) -> None:
        """Set the limits without asking for a redraw."""
        self._ax.set_autoscale_on(False)
        self._ax.viewLim.set_points(np.array([[left, bottom], [right, top]]))

    def give_back(self, was_cleared: bool) -> None:
        """Undo everything. An Axes that `was_cleared` has new limits and ticks, which stay."""
        ax = self._ax
        self._overrides.undo()
        ax.set_navigate(self._navigate)
        if not was_cleared:
            ax.axison = self._axis_on
            ax.viewLim.set_points(self._limits)
            ax.set_autoscalex_on(self._autoscale[0])
            ax.set_autoscaley_on(self._autoscale[1])
        for name, group in self._share_groups():
            siblings = self._siblings[name]
            if siblings and ax.get_figure() is not None:
                group.join(ax, *siblings)
                limits = getattr(siblings[0], f"get_{name}lim")()
                getattr(ax, f"set_{name}lim")(limits, emit=False, auto=None)

    def _share_groups(self) -> list[tuple[str, Any]]:
        return [(name, cast(Any, self._ax)._shared_axes[name]) for name in "xy"]


def _ignore(event: object) -> None:
    pass


def _is_inside(ax: Axes, point: tuple[float, float], radius: float | None = None) -> bool:
    (left, bottom), (right, top) = ax.bbox.get_points().tolist()
    return bool(left <= point[0] <= right and bottom <= point[1] <= top)
