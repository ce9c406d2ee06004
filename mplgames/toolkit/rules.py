"""The names needed to write a game's rules. Importing them does not import matplotlib."""

from ..core.rules import Rules, move
from ..core.settings import Chance, Choice, Number, Switch
from ..core.validation import IllegalMoveError, cell_on

__all__ = ["Chance", "Choice", "IllegalMoveError", "Number", "Rules", "Switch", "cell_on", "move"]
