"""The toolbar. matplotlib has its logic, and toolbar.js shows what `Toolbar.describe` returns."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import Event, LocationEvent, NavigationToolbar2

from . import matplotlib_private
from .events import Point


class Toolbar(NavigationToolbar2):
    """Home, back, forward, pan, zoom and save, and the coordinates under the pointer."""

    canvas: Any  # a WebCanvas

    def __init__(self, canvas: Any) -> None:
        self._message = ""
        self._band: list[float] | None = None
        #: Each Axes under a pinch, with its transform and its limits from before the pinch.
        self._pinched: list[tuple[Axes, Any, list[Any]]] = []
        super().__init__(canvas)
        canvas.mpl_connect("figure_leave_event", self._pointer_left)

    def describe(self) -> dict[str, Any] | None:
        """Return what the browser should show, or None if no Axes can be panned or zoomed."""
        if not self._has_plot():
            return None
        position, view_count = matplotlib_private.view_history(self)
        at_end = {"back": position <= 0, "forward": position >= view_count - 1}
        return {
            "tool": self.mode.name.lower(),
            "disabled": [name for name in at_end if at_end[name]],
            "message": self._message,
            "band": self._band,
        }

    def zooms_by_wheel(self) -> bool:
        """Return whether Ctrl+wheel zooms, which matplotlib's own handler does from 3.11 on."""
        handlers = self.canvas.callbacks.callbacks.get("scroll_event", {})
        is_connected = getattr(self.canvas.manager, "scroll_handler_id", None) in handlers
        return is_connected and self._has_plot()

    def press(self, button: str) -> None:
        """Do what a button stands for."""
        if button in ("home", "back", "forward", "pan", "zoom", "save_figure"):
            getattr(self, button)()

    def set_message(self, s: str) -> None:
        """Show text beside the buttons."""
        self._message = s.replace("\n", " ")

    def draw_rubberband(self, event: Event, x0: float, y0: float, x1: float, y1: float) -> None:
        """Outline the box to zoom to. The browser draws it, so it costs no frame."""
        width, height = self.canvas.get_width_height(physical=True)
        left, top = min(x0, x1) / width, 1 - max(y0, y1) / height
        self._band = [left, top, abs(x1 - x0) / width, abs(y1 - y0) / height]

    def remove_rubberband(self) -> None:
        """Take the outline away."""
        self._band = None

    def save_figure(self, *args: Any) -> Any:
        """Have the browser download the figure, as ``savefig`` would write it."""
        file = io.BytesIO()
        self.canvas.figure.savefig(file)
        name, content = self.canvas.get_default_filename(), b64encode(file.getvalue()).decode()
        self.canvas.tell(download=[name, content])
        self.canvas.draw_idle()  # savefig has drawn over the buffer, which blitting relies on
        return self.UNKNOWN_SAVED_STATUS

    def pinch(self, start: Point, middle: Point, scale: float) -> None:
        """Pan and zoom the Axes under two fingers, so that its data stays under them.

        Their middle has moved from `start` to `middle`, and their distance has grown by `scale`.
        """
        if not self._pinched:
            self._begin_pinch(LocationEvent("pinch", self.canvas, *start))
        for ax, to_pixels, limits in self._pinched:
            if ax.name == "3d":  # it has no point under the fingers, so zoom on its middle
                middles = np.mean(limits, axis=1, keepdims=True)
                x, y, z = middles + (limits - middles) / scale
                ax.set(xlim=x, ylim=y, zlim=z)
            else:
                corners = start + (ax.bbox.get_points() - middle) / scale
                x, y = to_pixels.inverted().transform(corners).T
                ax.set(xlim=x, ylim=y)
            self.canvas.draw_idle()

    def _has_plot(self) -> bool:
        return any(ax.get_navigate() for ax in self.canvas.figure.axes)

    def _begin_pinch(self, at: Any) -> None:
        for ax in self.canvas.figure.axes:
            is_plot = ax.get_navigate() and ax.can_zoom() and ax.get_label() != "<colorbar>"
            if is_plot and ax.in_axes(at):
                limits = [getattr(ax, f"get_{name}lim")() for name in "xyz" if ax.name == "3d"]
                self._pinched.append((ax, ax.transData.frozen(), limits))
        _, view_count = matplotlib_private.view_history(self)
        if self._pinched and not view_count:
            self.push_current()  # the view that Home returns to

    def _pointer_left(self, event: Event) -> None:
        self._message = ""
        if self._pinched:  # a finger that lifts leaves the figure
            self._pinched = []
            self.push_current()
