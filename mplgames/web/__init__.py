"""A matplotlib backend for browsers, which sends only the pixels that change.

Choose it with ``matplotlib.use("module://mplgames.web")``. In a notebook a figure is then a
widget. Anywhere else it is a page, served to this computer alone.
"""

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.figure import Figure

from . import notebook_pyplot
from .canvas import Viewport, WebCanvas
from .kernel import in_notebook

__all__ = ["FigureCanvas", "Viewport", "WebCanvas", "in_notebook"]

# pyplot does not say when it switches to a backend, so be ready from now on.
notebook_pyplot.follow_cells()


class _Manager(FigureManagerBase):
    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        if in_notebook():
            from .widget_manager import show_figures

            show_figures(block)
        else:
            super().pyplot_show(block=block)

    @classmethod
    def start_main_loop(cls) -> None:
        from .page import serve

        serve()


class FigureCanvas(WebCanvas):
    """What matplotlib looks for in a backend. It makes a widget or a page."""

    manager_class = _Manager

    @classmethod
    def new_manager(cls, figure: Figure, num: int | str) -> FigureManagerBase:
        """Give a figure the canvas that suits the place where Python is running."""
        if in_notebook():
            from .widget import WidgetCanvas

            return WidgetCanvas.new_manager(figure, num)
        from .page import PageCanvas

        return PageCanvas.new_manager(figure, num)
