"""Comparing two values exactly, including types and random generators, to verify a save."""

import copyreg
from collections.abc import Iterator
from contextlib import suppress
from operator import methodcaller
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .typed_json import encode, to_line


def contents(value: Any, seen: dict[int, Any]) -> Any:
    """Return a value's types and data, in a form that can be compared with ``==``.

    The value's own class may lack ``==``. `seen` holds, by id, the objects not to visit again.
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
    else:  # use the pickle protocol, as the `copy` module does
        reduce = copyreg.dispatch_table.get(type(value), methodcaller("__reduce_ex__", 4))
        parts = [list(part) if isinstance(part, Iterator) else part for part in reduce(value)]
    return [type(value), *(contents(part, seen) for part in parts)]
