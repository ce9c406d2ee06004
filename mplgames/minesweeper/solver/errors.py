"""The ways in which the solver can fail to answer."""

from ...core.grid import Cell
from ...core.validation import UnplayableError


class ContradictionError(ValueError):
    """No layout of mines fits the position. The message says where it goes wrong.

    Attributes
    ----------
    cells : tuple of (int, int)
        The numbers where it goes wrong. Empty if the fault is in the mine count.
    on_screen : str
        The message with no coordinates, for a figure that outlines those cells.
    """

    def __init__(self, message: str, cells: tuple[Cell, ...] = (), on_screen: str = "") -> None:
        super().__init__(message)
        self.cells, self.on_screen = cells, on_screen or message


class TooTangledError(ValueError):
    """Counting the position's layouts would take more than the work limit."""


class NoBoardFoundError(UnplayableError):
    """No board that needs no guess was found within the work limit."""
