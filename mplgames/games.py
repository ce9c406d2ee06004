"""The list of the built-in games. Each game is imported only when it is needed."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class BuiltInGame(NamedTuple):
    """A game's name in saves and on the command line, its package, and a short description."""

    name: str
    package: str
    about: str

    def module(self, name: str) -> ModuleType:
        """Import and return the game's "board", "agents", "view" or "__main__" module."""
        return import_module(f"mplgames.{self.package}.{name}")


GAMES = (
    BuiltInGame("minesweeper", "minesweeper", "Find the mines by logic"),
    BuiltInGame("2048", "game2048", "Slide and merge tiles up to 2048"),
)
