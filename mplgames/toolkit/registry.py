"""The registry of which `Game` class displays the boards of each `Rules` class."""

from importlib import import_module
from typing import Any

from ..core.rules import Rules

#: The `Game` class for each `Rules` class. Defining a subclass of `Game` adds an entry.
VIEWS: dict[type[Rules], Any] = {}


def register_view(view: Any, parents: list[Any]) -> None:
    """Register the `Game` class `view` as the one that displays its ``rules``.

    Nothing is registered if one of its `parents` has the same rules, or if the rules name another
    module as their ``view_module``.
    """
    rules = getattr(view, "rules", None)
    if rules is None or any(getattr(parent, "rules", None) is rules for parent in parents):
        return
    if not (isinstance(rules, type) and issubclass(rules, Rules)):
        raise TypeError(f"{view.__name__}.rules must be a subclass of Rules, not {rules!r:.60}")
    if vars(rules).get("view_module", view.__module__) == view.__module__:
        VIEWS[rules] = view


def view_for(board: Rules) -> Any:
    """Return the `Game` class that displays a board. Raise ValueError if there is none."""
    for rules in type(board).__mro__:
        module = vars(rules).get("view_module")  # not an inherited one
        if module:
            import_module(module)
        if rules in VIEWS:
            return VIEWS[rules]
    # In a notebook, running the cell with the rules again makes a new class of the same name.
    for rules, view in VIEWS.items():
        if (rules.__module__, rules.name) == (type(board).__module__, board.name):
            raise ValueError(
                f"the class {rules.__name__} has been defined again since {view.__name__} was: "
                f"run the code that defines {view.__name__} again"
            )
    raise ValueError(f"no Game class shows {board.name} boards: define or import one first")
