"""Comparing two values exactly, types and random generators included, as a save must."""

import copyreg
from collections.abc import Iterator
from contextlib import suppress
from operator import methodcaller
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .typed_json import encode, to_line


def contents(value: Any, seen: dict[int, Any]) -> Any:
    """Return what a value is made of, in a form to compare. Its own class may lack ``==``.

    `seen` holds, by id, the objects not to look into.
    """
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value.dtype, value.shape, value.tobytes()  # far quicker than JSON
    with suppress(ValueError, RecursionError):
        return to_line(encode(value))
    if id(value) in seen:
        return type(value)
    if isinstance(value, type | ModuleType | FunctionType):
        return getattr(value, "__code__", value)
    seen[id(value)] = value
    if type(value) in (list, tuple, dict):
        parts = value.items() if type(value) is dict else value
    else:  # as the `copy` module sees it
        reduce = copyreg.dispatch_table.get(type(value), methodcaller("__reduce_ex__", 4))
        parts = [list(part) if isinstance(part, Iterator) else part for part in reduce(value)]
    return [type(value), *(contents(part, seen) for part in parts)]
