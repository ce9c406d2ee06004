"""What a game's rules are written with. None of it needs matplotlib."""

from ..core.rules import Rules, move
from ..core.validation import IllegalMoveError, cell_on

__all__ = ["IllegalMoveError", "Rules", "cell_on", "move"]
