"""What the player meant, and the map of the screen that tells."""

from typing import Any, NamedTuple

from ...core.grid import Cell
from ..widgets.buttons import DrawnWidgets
from ..widgets.layout import Layout


class HitMap(NamedTuple):
    """Where the cells and the buttons of the latest scene are."""

    layout: Layout
    widgets: DrawnWidgets


class Click(NamedTuple):
    """Click a cell. It is `double` if the same button clicked that cell a moment ago."""

    cell: Cell
    button: str
    double: bool = False


class Drag(NamedTuple):
    """Pass over a cell with a button held, in a stroke that began at `start`."""

    cell: Cell
    button: str
    start: Cell | None


class Typed(NamedTuple):
    """Type a character into a cell, or erase with ""."""

    cell: Cell
    text: str


class Act(NamedTuple):
    """Do what a button or a swipe stands for."""

    action: str
    args: tuple[Any, ...] = ()


class Pan(NamedTuple):
    """Drag a zoomed board by some pixels."""

    dx: int
    dy: int


class Zoom(NamedTuple):
    """Zoom by a factor about a pixel."""

    factor: float
    about: tuple[int, int]


Intent = Click | Drag | Act | Pan | Zoom
