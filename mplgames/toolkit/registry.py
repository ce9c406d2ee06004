"""Which `Game` class shows which rules."""

from importlib import import_module
from typing import Any

from ..core.rules import Rules

#: The `Game` class for each `Rules` class. Defining a game adds it.
VIEWS: dict[type[Rules], Any] = {}


def view_for(board: Rules) -> Any:
    """Return the `Game` class that shows a board, or raise ValueError if none has been defined."""
    for rules in type(board).__mro__:
        if module := vars(rules).get("view_module"):
            import_module(module)
        if rules in VIEWS:
            return VIEWS[rules]
    raise ValueError(f"no Game class shows {board.name} boards: define or import one first")
