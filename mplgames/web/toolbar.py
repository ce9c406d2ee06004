"""The toolbar. The logic is matplotlib's, and toolbar.js shows what `Toolbar.describe` returns."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import Event, LocationEvent, NavigationToolbar2

from . import matplotlib_private
from .events import Point


class Toolbar(NavigationToolbar2):
    """Buttons for home, back, forward, pan, zoom and save, with the pointer's coordinates."""

    canvas: Any  # a WebCanvas

    def __init__(self, canvas: Any) -> None:
        self._message = ""
        self._rubberband: list[float] | None = None
        #: Each Axes under a pinch, with its transform and any 3D limits from before the pinch.
        self._pinched: list[tuple[Axes, Any, list[Any]]] = []
        super().__init__(canvas)
        canvas.mpl_connect("figure_leave_event", self._on_figure_leave)

    def describe(self) -> dict[str, Any] | None:
        """Return the toolbar's state for the browser, or None if no Axes can be navigated."""
        if not self._has_navigable_axes():
            return None
        position, view_count = matplotlib_private.view_history(self)
        at_end = {"back": position <= 0, "forward": position >= view_count - 1}
        return {
            "tool": self.mode.name.lower(),
            "disabled": [name for name in at_end if at_end[name]],
            "message": self._message,
            "band": self._rubberband,
        }

    def zooms_by_wheel(self) -> bool:
        """Return whether Ctrl+wheel zooms, which matplotlib's own handler does from 3.11 on."""
        handlers = self.canvas.callbacks.callbacks.get("scroll_event", {})
        is_connected = getattr(self.canvas.manager, "scroll_handler_id", None) in handlers
        return is_connected and self._has_navigable_axes()

    def press(self, button: str) -> None:
        """Run the action of the toolbar button with this name."""
        if button in ("home", "back", "forward", "pan", "zoom", "save_figure"):
            getattr(self, button)()

    def set_message(self, s: str) -> None:
        """Show text beside the buttons."""
        self._message = s.replace("\n", " ")

    def draw_rubberband(self, event: Event, x0: float, y0: float, x1: float, y1: float) -> None:
        """Outline the rectangle to zoom to. The browser draws it, so the figure is not redrawn."""
        width, height = self.canvas.get_width_height(physical=True)
        left = min(x0, x1) / width
        top = 1 - max(y0, y1) / height
        self._rubberband = [left, top, abs(x1 - x0) / width, abs(y1 - y0) / height]

    def remove_rubberband(self) -> None:
        """Remove the outline of the rectangle to zoom to."""
        self._rubberband = None

    def save_figure(self, *args: Any) -> Any:
        """Have the browser download the figure, as ``savefig`` would write it."""
        file = io.BytesIO()
        self.canvas.figure.savefig(file)
        name = self.canvas.get_default_filename()
        content = b64encode(file.getvalue()).decode()
        self.canvas.tell(download=[name, content])
        self.canvas.draw_idle()  # savefig has drawn over the buffer, which blitting relies on
        return self.UNKNOWN_SAVED_STATUS

    def pinch(self, start: Point, middle: Point, scale: float) -> None:
        """Pan and zoom the Axes under two fingers, so that the data follows the fingers.

        The fingers' midpoint has moved from `start` to `middle`, and the distance between them has
        been multiplied by `scale`.
        """
        if not self._pinched:
            self._begin_pinch(LocationEvent("pinch", self.canvas, *start))
        for ax, to_pixels, limits in self._pinched:
            if ax.name == "3d":  # no single 3D point is under the fingers, so zoom on the centre
                middles = np.mean(limits, axis=1, keepdims=True)
                x, y, z = middles + (limits - middles) / scale
                ax.set(xlim=x, ylim=y, zlim=z)
            else:
                corners = start + (ax.bbox.get_points() - middle) / scale
                x, y = to_pixels.inverted().transform(corners).T
                ax.set(xlim=x, ylim=y)
            self.canvas.draw_idle()

    def _has_navigable_axes(self) -> bool:
        """Return whether the figure has an Axes that can be panned or zoomed."""
        return any(ax.get_navigate() for ax in self.canvas.figure.axes)

    def _begin_pinch(self, event: Any) -> None:
        """Record the views of the zoomable Axes at the place where a pinch begins."""
        for ax in self.canvas.figure.axes:
            is_plot = ax.get_navigate() and ax.can_zoom() and ax.get_label() != "<colorbar>"
            if is_plot and ax.in_axes(event):
                limits = [ax.get_xlim(), ax.get_ylim(), ax.get_zlim()] if ax.name == "3d" else []
                self._pinched.append((ax, ax.transData.frozen(), limits))
        _, view_count = matplotlib_private.view_history(self)
        if self._pinched and not view_count:
            self.push_current()  # the view that Home returns to

    def _on_figure_leave(self, event: Event) -> None:
        """Clear the coordinates. If a pinch has ended, add the new view to the history."""
        self._message = ""
        if self._pinched:  # lifting a finger fires a leave event
            self._pinched = []
            self.push_current()
