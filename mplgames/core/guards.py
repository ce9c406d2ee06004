"""Catching an author's usual mistakes: using a reserved name, and keeping state on the class."""

import inspect
from collections import deque
from dataclasses import is_dataclass
from functools import lru_cache
from reprlib import repr as brief
from typing import Any

import numpy as np

from .board_base import BoardBase, is_built_in
from .copying import copied
from .keys import is_cache, key_of
from .validation import RulesError

#: The names of `Rules` that a board may assign to. Assigning to any other is a clash.
_ASSIGNABLE = {"shape", "status", "score", "to_move", "actions", "legal_moves", "key"}
#: The names that a subclass may not define either, because undo and saves depend on them.
_FINAL = {"turn", "seed", "known", "settings", "chance", "stable_rng"}
_FINAL |= {"play", "observe", "unobserve", "restore"}

_CONTAINERS = (list, dict, set, deque, bytearray, np.ndarray)
#: A larger table on a class is assumed to be constant, since comparing it would slow every search.
_MOST_ITEMS_WATCHED = 10_000

_set_attribute = object.__setattr__


def reserved_names(base: type) -> frozenset[str]:
    """Return the names that a board may not assign to, given the `Rules` class as `base`."""
    public = {name for name in dir(base) if not name.startswith("_")}
    return frozenset((public - _ASSIGNABLE) | _FINAL)


def guard_names(rules: type[BoardBase], base: type) -> None:
    """Raise if a new subclass of `base` defines a reserved name or forgets ``@property``.

    A user's subclass also gets a ``__setattr__`` that refuses the reserved names.
    """
    members = vars(rules)
    for name, member in members.items():
        is_move = getattr(member, "is_move", False)
        if name in _FINAL or (is_move and name != "key" and hasattr(base, name)):
            raise ValueError(_clash_message(rules, name))
        if inspect.isfunction(member) and name in ("shape", "status", "to_move", "over"):
            raise ValueError(f"put @property above `def {name}` in {rules.__name__}")
    if is_built_in(rules):  # a built-in board's properties are reserved too
        rules._reserved |= {name for name in members if isinstance(members[name], property)}
    else:  # only a user's assignments are checked, because the check takes time
        rules._reserved -= set(members)
        if rules.__setattr__ is object.__setattr__:
            rules.__setattr__ = _checked_setattr  # type: ignore[method-assign, assignment]


def _checked_setattr(board: BoardBase, name: str, value: Any) -> None:
    """Set a board's attribute, unless the name is reserved or the value of `to_move` is wrong."""
    if name in board._reserved:
        raise AttributeError(_clash_message(type(board), name))
    if name == "to_move" and value not in (0, 1, None):
        raise RulesError(f"to_move must be 0 or 1, not {brief(value)}")
    _set_attribute(board, name, value)


def _clash_message(rules: type, name: str) -> str:
    """Return the error message for a class that uses a reserved name."""
    hint = " (it counts the moves; `to_move` says whose turn it is)" if name == "turn" else ""
    return f"`{name}` clashes with a name that Rules uses{hint}: rename it in {rules.__name__}"


class ClassTables:
    """The lists, dicts and arrays on a user's class, which all boards share and no move may change.

    Call `snapshot` before some moves, and `check` after them.
    """

    def __init__(self, rules: type) -> None:
        self._tables = [
            _Table(owner, name)
            for owner in rules.__mro__
            if not is_built_in(owner)
            for name, value in vars(owner).items()
            if _is_watched(owner, name, value)
        ]

    def snapshot(self) -> None:
        """Copy each table that has changed since the last check, as a user may edit one."""
        for table in self._tables:
            if table.has_changed():
                table.snapshot()

    def check(self) -> None:
        """If a table has changed, restore every table and raise a `RulesError` that names it."""
        for table in self._tables:
            if table.has_changed():
                for other in self._tables:
                    other.restore()
                raise RulesError(
                    f"a move changed `{table.name}`, which is kept on the class "
                    f"{table.owner.__name__} and so is shared by every board and copy. "
                    f"Make a new one for each board in __init__: self.{table.name} = ..."
                )


@lru_cache(maxsize=64)
def tables_of(rules: Any) -> ClassTables:
    """Return the `ClassTables` that watches a class's lists, dicts and arrays. It is cached."""
    return ClassTables(rules)


class _Table:
    """One attribute of a class, and a snapshot of its value."""

    def __init__(self, owner: type, name: str) -> None:
        self.owner = owner
        self.name = name
        self.snapshot()

    def snapshot(self) -> None:
        """Copy the attribute's present value, to compare with later."""
        value = getattr(self.owner, self.name, None)
        self._copy = copied(value, {})
        # `==` is far quicker than a key, but only plain containers can be compared with it.
        is_plain = type(value) in (list, dict, set, deque) and _are_equal(value, self._copy)
        self._key = None if is_plain else key_of(value)

    def has_changed(self) -> bool:
        """Return whether the attribute differs from the snapshot."""
        value = getattr(self.owner, self.name, None)
        if self._key is None:
            return not _are_equal(value, self._copy)
        return key_of(value) != self._key

    def restore(self) -> None:
        """Give the attribute the value of the snapshot, if it has changed."""
        if self.has_changed():
            setattr(self.owner, self.name, copied(self._copy, {}))


def _are_equal(first: Any, second: Any) -> bool:
    """Return ``first == second``, or False if the two cannot be compared that way."""
    try:
        return bool(first == second)
    except (ValueError, RecursionError):  # a container holds arrays, or holds itself
        return False


def _is_watched(owner: type, name: str, value: Any) -> bool:
    """Return whether a class attribute is a small, mutable, copyable table and not a cache."""
    is_dataclass_instance = is_dataclass(value) and not isinstance(value, type)
    if name.startswith("__") or not (isinstance(value, _CONTAINERS) or is_dataclass_instance):
        return False
    if is_cache(owner, name) or _is_large(value):
        return False
    try:
        key_of(copied(value, {}))
    except Exception:  # such as a list of open files. Each type raises a different error
        return False
    return True


def _is_large(value: Any) -> bool:
    """Return whether a container has too many items to watch, counting nested items too."""
    items = 0
    waiting = [value]
    while waiting and items <= _MOST_ITEMS_WATCHED:
        value = waiting.pop()
        if isinstance(value, np.ndarray):
            items += value.size
        elif isinstance(value, (*_CONTAINERS, tuple)):
            items += len(value)
            waiting += value.values() if isinstance(value, dict) else value
    return items > _MOST_ITEMS_WATCHED
