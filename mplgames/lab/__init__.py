"""Measure agents over many seeded games, and check exercises."""

from .comparison import Comparison
from .evaluation import compare, evaluate
from .results import Forfeit, Game, Results

__all__ = ["Comparison", "Forfeit", "Game", "Results", "compare", "evaluate"]
