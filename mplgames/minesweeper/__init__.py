"""Minesweeper: its rules, its figure, a solver that explains itself, and agents."""

from typing import TYPE_CHECKING

from ..core.lazy import lazy_names
from .board import Board
from .grid import Grid
from .position import Position

if TYPE_CHECKING:
    from . import agents
    from .solver import hint, probabilities
    from .view import Minesweeper

__all__ = ["Board", "Grid", "Minesweeper", "Position", "agents", "hint", "probabilities"]
__getattr__ = lazy_names(
    __name__,
    {"Minesweeper": ".view", "agents": ".agents", "hint": ".solver", "probabilities": ".solver"},
)
