"""Minesweeper, 2048 and a toolkit for interactive matplotlib figures."""

from typing import TYPE_CHECKING

from .core.lazy import lazy_names

if TYPE_CHECKING:
    from .game2048.view import Game2048
    from .lab import compare, evaluate
    from .loading import load
    from .minesweeper.view import Minesweeper
    from .toolkit.theme import Theme

__all__ = ["Game2048", "Minesweeper", "Theme", "compare", "evaluate", "load"]
__getattr__ = lazy_names(
    __name__,
    {
        "Game2048": ".game2048.view",
        "Minesweeper": ".minesweeper.view",
        "Theme": ".toolkit.theme",
        "compare": ".lab",
        "evaluate": ".lab",
        "load": ".loading",
    },
)
