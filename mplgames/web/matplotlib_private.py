"""Every use of a private name of matplotlib, or of its backends, in the whole package.

Each function does one thing for which matplotlib has no public API. If a new release of matplotlib
renames something private, this is the only file to change.
"""

import sys
from collections.abc import Callable
from typing import Any, ClassVar, cast

from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.backend_bases import (
    FigureCanvasBase,
    FigureManagerBase,
    NavigationToolbar2,
    TimerBase,
)
from matplotlib.figure import Figure

# pyplot's list of open figures. It holds each figure's manager, and the current one comes last.


def pyplot_managers() -> list[FigureManagerBase]:
    """Return the manager of each figure on pyplot's list, with the current figure's last."""
    return Gcf.get_all_fig_managers()


def current_manager() -> FigureManagerBase | None:
    """Return the manager of pyplot's current figure, or None. No figure is created."""
    return Gcf.get_active()


def make_current(manager: FigureManagerBase) -> None:
    """Make a figure pyplot's current figure."""
    Gcf.set_active(manager)


def destroy_manager(manager: FigureManagerBase) -> None:
    """Close a figure, and remove it from pyplot's list if it is there."""
    Gcf.destroy(manager)


def is_in_pyplot(manager: FigureManagerBase) -> bool:
    """Return whether a figure is on pyplot's list."""
    return Gcf.figs.get(cast(int, manager.num)) is manager


def remove_from_pyplot(manager: FigureManagerBase) -> None:
    """Remove a figure from pyplot's list without closing it, so that it can be freed."""
    if is_in_pyplot(manager):
        del Gcf.figs[cast(int, manager.num)]


def add_to_pyplot(manager: FigureManagerBase) -> None:
    """Add a figure to the start of pyplot's list, so that the current figure stays the same."""
    if manager.num in Gcf.figs:  # a newer figure has taken its number
        manager.num = max(Gcf.figs) + 1
        set_figure_number(manager.canvas.figure, manager.num)
    number = cast(int, manager.num)
    Gcf.figs[number] = manager
    Gcf.figs.move_to_end(number, last=False)


def set_figure_number(figure: Figure, number: int) -> None:
    """Set ``figure.number``, whose public setter is deprecated."""
    cast(Any, figure)._number = number


class PyplotHook:
    """One method of pyplot's list of figures, which can be replaced for a while."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._classmethod = vars(Gcf)[name]
        self.original: Callable[..., Any] = getattr(Gcf, name)  #: matplotlib's own method.

    def replace(self, function: Callable[..., Any]) -> None:
        """Make pyplot call a function in place of the method."""
        setattr(Gcf, self._name, function)

    def restore(self) -> None:
        """Put matplotlib's own method back."""
        setattr(Gcf, self._name, self._classmethod)


get_current_hook = PyplotHook("get_active")  #: Called by ``plt.gcf()``.
set_current_hook = PyplotHook("set_active")  #: Called by ``plt.figure(number)`` and ``plt.sca``.
close_figure_hook = PyplotHook("destroy_fig")  #: Called by ``plt.close(figure)``.
close_all_hook = PyplotHook("destroy_all")  #: Called by ``plt.close("all")``.


def inline_has_shown_all() -> bool:
    """Return whether the inline backend is loaded and has no figure waiting to be shown."""
    inline = sys.modules.get("matplotlib_inline.backend_inline")
    return inline is not None and not inline.show._to_draw


# Canvases, toolbars and Axes


def set_device_pixel_ratio(canvas: FigureCanvasBase, ratio: float) -> None:
    """Set a canvas's physical pixels per logical pixel, which scales its figure's dpi."""
    cast(Any, canvas)._set_device_pixel_ratio(ratio)


def is_mouse_button_down(canvas: FigureCanvasBase) -> bool:
    """Return whether a canvas has had a button press with no release since."""
    return bool(getattr(canvas, "_button", None))


def set_is_saving(canvas: FigureCanvasBase, is_saving: bool) -> None:
    """Set what ``canvas.is_saving()`` returns, as ``savefig`` does while it draws."""
    cast(Any, canvas)._is_saving = is_saving


def view_history(toolbar: NavigationToolbar2) -> tuple[int, int]:
    """Return the index of the current view in a toolbar's history, and the number of views."""
    views = cast(Any, toolbar)._nav_stack
    return views._pos, len(views)


def shared_axes_group(ax: Axes, axis_name: str) -> Any:
    """Return the mutable `~matplotlib.cbook.Grouper` of the Axes that share "x" or "y" limits."""
    return cast(Any, ax)._shared_axes[axis_name]


# The canvases of WebAgg and ipympl


def webagg_has_unsent_frame(canvas: Any) -> bool:
    """Return whether a WebAgg canvas has been drawn on since its last frame was encoded."""
    return bool(canvas._png_is_old)


def webagg_mark_frame_sent(canvas: Any, pixels: Any) -> None:
    """Record that a WebAgg canvas's frame is encoded. ipympl reads the pixels back later."""
    canvas._last_buff = pixels
    canvas._png_is_old = False


def webagg_force_whole_frame(canvas: Any) -> None:
    """Make a WebAgg canvas's next frame a whole image, not a difference from the last one."""
    canvas._force_full = True


# Base classes that give public names to what a backend must override


class BackendTimer(TimerBase):
    """A timer whose subclass implements `schedule` and `cancel`, and calls `run_callbacks`."""

    def schedule(self) -> None:
        """Start waiting for one interval."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Stop waiting."""
        raise NotImplementedError

    def run_callbacks(self) -> None:
        """Call the timer's callbacks, and drop each one that returns False or 0."""
        cast(Any, self)._on_timer()

    def _timer_start(self) -> None:
        self.schedule()

    def _timer_stop(self) -> None:
        self.cancel()


class BackendManager(FigureManagerBase):
    """A figure manager that makes a `toolbar_class` when ``rcParams["toolbar"]`` asks for one."""

    toolbar_class: ClassVar[type[NavigationToolbar2]]

    @property
    def _toolbar2_class(self) -> type[NavigationToolbar2]:
        return self.toolbar_class
