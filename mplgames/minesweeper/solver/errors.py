"""The ways in which the solver can fail to answer."""

from ...core.grid import Cell
from ...core.validation import UnplayableError


class ContradictionError(ValueError):
    """No layout of mines fits the position. The message says where it goes wrong.

    Attributes
    ----------
    cells : tuple of (int, int)
        The numbers where it goes wrong. Empty if the fault is in the mine count.
    """

    def __init__(self, message: str, cells: tuple[Cell, ...] = ()) -> None:
        super().__init__(message)
        self.cells = cells


class TooTangledError(ValueError):
    """Counting the position's layouts would take more than the work limit."""


class NoBoardFoundError(UnplayableError):
    """No board that needs no guess was found within the work limit."""
