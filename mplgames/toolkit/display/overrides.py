"""Changing attributes of a user's objects where matplotlib has no hook, and changing them back."""

from typing import Any


class Overrides:
    """A list of changes to single objects. Their classes are never touched."""

    def __init__(self) -> None:
        # Each object and name, with a list of the value that the object itself had, if any.
        self._changes: list[tuple[object, str, list[Any]]] = []

    def set(self, owner: object, name: str, value: object) -> None:
        """Give an object an attribute, or a method in place of its class's."""
        before = [getattr(owner, name)] if name in owner.__dict__ else []
        self._changes.append((owner, name, before))
        setattr(owner, name, value)

    def undo(self) -> None:
        """Undo every change."""
        while self._changes:
            owner, name, before = self._changes.pop()
            if before:
                setattr(owner, name, before[0])
            else:
                delattr(owner, name)
