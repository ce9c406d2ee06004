"""Build a game on matplotlib. A `Rules` class holds its state, and a `Game` class shows it."""

from typing import TYPE_CHECKING

from ..core.checks import IllegalMoveError, cell_on
from ..core.lazy import lazy_names
from ..core.rules import Rules, move

if TYPE_CHECKING:
    from .animation import Sprite
    from .bindings import COMMON, CURSOR, Binding, steering
    from .game import Game
    from .lettering import text
    from .shapes import circle, lines, polygon, rectangle
    from .theme import Theme, mix
    from .tiles import Cut, Look
    from .widgets import Button, Message, Panel, Readout

__all__ = [
    "COMMON",
    "CURSOR",
    "Binding",
    "Button",
    "Cut",
    "Game",
    "IllegalMoveError",
    "Look",
    "Message",
    "Panel",
    "Readout",
    "Rules",
    "Sprite",
    "Theme",
    "cell_on",
    "circle",
    "lines",
    "mix",
    "move",
    "polygon",
    "rectangle",
    "steering",
    "text",
]
_HOMES = {
    ".animation": "Sprite",
    ".bindings": "COMMON CURSOR Binding steering",
    ".game": "Game",
    ".lettering": "text",
    ".shapes": "circle lines polygon rectangle",
    ".theme": "Theme mix",
    ".tiles": "Cut Look",
    ".widgets": "Button Message Panel Readout",
}
__getattr__ = lazy_names(
    __name__, {name: home for home, names in _HOMES.items() for name in names.split()}
)
