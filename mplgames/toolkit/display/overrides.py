"""Temporarily replacing attributes of a user's objects, where matplotlib has no hook."""

_ABSENT = object()


class Overrides:
    """Sets instance attributes, and remembers how to undo that. No class is ever changed."""

    def __init__(self) -> None:
        # Each entry is an object, an attribute name, and the old instance attribute or _ABSENT.
        self._changes: list[tuple[object, str, object]] = []

    def set(self, owner: object, name: str, value: object) -> None:
        """Set an instance attribute of `owner`, which may shadow a method of its class."""
        old_value = getattr(owner, name) if name in owner.__dict__ else _ABSENT
        self._changes.append((owner, name, old_value))
        setattr(owner, name, value)

    def undo(self) -> None:
        """Restore every attribute that `set` changed, latest first."""
        while self._changes:
            owner, name, old_value = self._changes.pop()
            if old_value is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, old_value)
