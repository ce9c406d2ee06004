"""2048: its rules, its figure, thousands of boards at once, and agents."""

from typing import TYPE_CHECKING

from ..core.lazy import lazy_names
from .board import Board
from .sliding import DIRECTIONS, merge_line, slide, spawns

if TYPE_CHECKING:
    from . import agents
    from .batch import Batch
    from .network import Network
    from .training import train
    from .view import Game2048

__all__ = [
    "DIRECTIONS",
    "Batch",
    "Board",
    "Game2048",
    "Network",
    "agents",
    "merge_line",
    "slide",
    "spawns",
    "train",
]
__getattr__ = lazy_names(
    __name__,
    {
        "Game2048": ".view",
        "agents": ".agents",
        "Batch": ".batch",
        "Network": ".network",
        "train": ".training",
    },
)
