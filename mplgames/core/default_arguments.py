"""Catching a beginner's usual mistake: a default argument that is changed, as in ``seen=set()``."""

import copy
import inspect
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .keys import is_cache, key_of

_MUTABLE_TYPES = (list, set, dict, deque)


class DefaultArguments:
    """A snapshot of the lists, sets and dicts among a function's default arguments.

    An argument that is named like a cache, such as ``memo={}``, is left out.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        #: By name, each default and a copy of the value that it had.
        self._defaults: dict[str, tuple[Any, Any]] = {}
        positional = getattr(function, "__defaults__", None) or ()
        keywords = getattr(function, "__kwdefaults__", None) or {}
        if not any(
            isinstance(value, _MUTABLE_TYPES) for value in (*positional, *keywords.values())
        ):
            return  # the usual case, and much quicker than reading the signature
        for name, parameter in inspect.signature(function).parameters.items():
            if isinstance(parameter.default, _MUTABLE_TYPES) and not is_cache(object, name):
                with suppress(TypeError):  # it holds something that cannot be copied
                    self._defaults[name] = parameter.default, copy.deepcopy(parameter.default)

    def advice(self) -> str:
        """Return advice that names a default which has changed, or "" if none has."""
        for name, (default, original) in self._defaults.items():
            if key_of(default) != key_of(original):
                return (
                    f"Python keeps what is put in `{name}` for the next call: "
                    f"write {name}=None, and make a new one inside the function."
                )
        return ""

    def restore(self) -> None:
        """Give each default the contents that it had when the snapshot was taken."""
        for default, original in self._defaults.values():
            if key_of(default) == key_of(original):
                continue
            default.clear()
            if isinstance(default, set | dict):
                default.update(original)
            else:
                default.extend(original)
