"""A matplotlib backend for browsers, which sends only the pixels that change.

Choose it with ``matplotlib.use("module://mplgames.web")``. In a notebook, each figure is then a
widget. Anywhere else, each figure is a web page that only this computer can open.
"""

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.figure import Figure

from . import notebook_pyplot
from .canvas import Viewport, WebCanvas
from .kernel import in_notebook

__all__ = ["FigureCanvas", "Viewport", "WebCanvas", "in_notebook"]

# A backend is not notified when pyplot switches to it, so the hooks are registered at import.
notebook_pyplot.register_cell_hooks()


class _Manager(FigureManagerBase):
    """Implements ``plt.show()``, for both widgets and pages."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        """Display the figures in the notebook, or else serve them as pages."""
        if in_notebook():
            from .widget_manager import show_figures

            show_figures(block)
        else:
            super().pyplot_show(block=block)

    @classmethod
    def start_main_loop(cls) -> None:
        """Serve the pages until their figures are closed."""
        from .page import serve

        serve()


class FigureCanvas(WebCanvas):
    """The class that matplotlib looks for in a backend. It creates a widget or a page."""

    manager_class = _Manager

    @classmethod
    def new_manager(cls, figure: Figure, num: int | str) -> FigureManagerBase:
        """Give a figure a widget canvas in a notebook, and a page canvas anywhere else."""
        if in_notebook():
            from .widget import WidgetCanvas

            return WidgetCanvas.new_manager(figure, num)
        from .page import PageCanvas

        return PageCanvas.new_manager(figure, num)
