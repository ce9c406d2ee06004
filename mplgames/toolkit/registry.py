"""Which `Game` class shows which rules."""

from importlib import import_module
from typing import Any

from ..core.rules import Rules

#: The `Game` class for each `Rules` class. Defining a game adds it.
VIEWS: dict[type[Rules], Any] = {}


def register_view(view: Any, parents: list[Any]) -> None:
    """Make a `Game` class the one that shows its rules, unless another has a better claim.

    That is one of its `parents` with the same rules, or the class in the rules' ``view_module``.
    """
    rules = getattr(view, "rules", None)
    if rules is None or any(getattr(parent, "rules", None) is rules for parent in parents):
        return
    if not (isinstance(rules, type) and issubclass(rules, Rules)):
        raise TypeError(f"{view.__name__}.rules must be a subclass of Rules, not {rules!r:.60}")
    if vars(rules).get("view_module", view.__module__) == view.__module__:
        VIEWS[rules] = view


def view_for(board: Rules) -> Any:
    """Return the `Game` class that shows a board, or raise ValueError if none has been defined."""
    for rules in type(board).__mro__:
        if module := vars(rules).get("view_module"):
            import_module(module)
        if rules in VIEWS:
            return VIEWS[rules]
    for rules, view in VIEWS.items():
        if (rules.__module__, rules.name) == (type(board).__module__, board.name):
            raise ValueError(
                f"the class {rules.__name__} has been defined again since {view.__name__} was: "
                f"run the code that defines {view.__name__} again"
            )
    raise ValueError(f"no Game class shows {board.name} boards: define or import one first")
