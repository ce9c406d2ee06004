"""Copies that share nothing which can change."""

import copy
import copyreg
import random
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from types import BuiltinMethodType, CellType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from .rng import unrelated_seed
from .validation import RulesError

#: The types whose values are shared: those that cannot change, and code.
_IMMUTABLE = frozenset({NoneType, bool, int, float, str, type, ModuleType})
_IMMUTABLE |= {np.bool_, np.int8, np.int32, np.int64, np.uint8, np.float32, np.float64}
_are_immutable = _IMMUTABLE.issuperset
_ARRAY = np.ndarray
#: What a class can define to change how it is copied.
_COPY_HOOKS = frozenset(
    {"__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__slots__"}
)


def copied_attributes(
    values: dict[str, Any], copies: dict[int, Any], shared: frozenset[str] = frozenset()
) -> dict[str, Any]:
    """Copy a board's attributes or settings, or raise a ValueError that names the one at fault."""
    result = values.copy()
    for name, value in values.items():
        if type(value) in _IMMUTABLE or name in shared:
            continue
        try:
            result[name] = copied(value, copies)
        except Exception as error:  # each type refuses in its own way
            raise RulesError(
                f"cannot copy the board's `{name}`, as undo and agents need to: {error}. "
                "Keep only data on a board, such as numbers, lists and arrays"
            ) from error
    return result


def copied(value: Any, copies: dict[int, Any]) -> Any:
    """Do what `copy.deepcopy` does, with `copies` as its memo.

    That would leave a local function, or a method such as ``deck.pop``, working on the original.
    It would also part a view from its array. These are copied here.
    """
    kind: type = type(value)
    if kind is tuple:
        for item in value:
            if type(item) not in _IMMUTABLE:
                return tuple([copied(item, copies) for item in value])
        return value
    identity = id(value)
    if identity in copies:
        return copies[identity]
    twin: Any
    if kind is _ARRAY and value.base is None and not value.dtype.hasobject:
        twin = copies[identity] = value.copy("K")
        return twin
    if kind is dict:
        twin = copies[identity] = value.copy()  # noted before its items, which may lead back to it
        for key in value:
            if type(key) not in _IMMUTABLE or type(value[key]) not in _IMMUTABLE:
                twin.clear()
                twin |= {copied(key, copies): copied(item, copies) for key, item in value.items()}
                break
        return twin
    if kind is _ARRAY and not value.dtype.hasobject:
        twin = _copied_view(value, copies)
    elif kind in _IMMUTABLE:
        return value
    elif kind is list:
        if _is_flat(value):
            twin = value.copy()
        else:
            twin = copies[identity] = []
            twin += [copied(item, copies) for item in value]
    elif kind is FunctionType and "<locals>" in value.__qualname__:
        cells = tuple(CellType() for _ in value.__closure__ or ())
        twin = copies[identity] = FunctionType(value.__code__, value.__globals__, closure=cells)
        for name in ("__defaults__", "__kwdefaults__", "__name__"):
            setattr(twin, name, copied(getattr(value, name), copies))
        for cell, original in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = copied(original.cell_contents, copies)
    elif kind is BuiltinMethodType and type(value.__self__) not in _IMMUTABLE:
        return getattr(copied(value.__self__, copies), value.__name__)
    elif is_plain_class(kind):
        twin = copies[identity] = object.__new__(kind)
        twin.__dict__.update({name: copied(item, copies) for name, item in vars(value).items()})
    else:
        return copy.deepcopy(value, copies)
    copies[identity] = twin
    return twin


@lru_cache(maxsize=256)
def is_plain_class(kind: Any) -> bool:
    """Return whether a class, such as a dataclass, has instances that are only their attributes."""
    if kind is object or kind.__new__ is not object.__new__ or kind in copyreg.dispatch_table:
        return False
    is_customised = any(_COPY_HOOKS.intersection(vars(parent)) for parent in kind.__mro__[:-1])
    return not is_customised and kind.__basicsize__ == _Plain.__basicsize__


class _Plain:
    """A class whose instances have a ``__dict__`` and nothing else."""


def _is_flat(items: list[Any]) -> bool:
    """Return whether a list holds only numbers and strings, or only tuples of them."""
    kinds = set(map(type, items))
    if kinds == {tuple}:
        return _are_immutable(map(type, chain.from_iterable(items)))
    return _are_immutable(kinds)


def _copied_view(array: Any, copies: dict[int, Any]) -> Any:
    """Copy a view. If the array that it shows is copied too, it stays a view of that."""
    base = array.base
    is_view = type(base) is np.ndarray and base.flags.forc and array.size
    if not is_view or (id(base) not in copies and base.size != array.size):
        return array.copy("K")
    is_reshaped = array.size == base.size and array.dtype is base.dtype
    if is_reshaped and array.flags.c_contiguous and base.flags.c_contiguous:
        return copied(base, copies).reshape(array.shape)
    offset = array.ctypes.data - base.ctypes.data
    return np.ndarray(array.shape, array.dtype, copied(base, copies), offset, array.strides)


def reseed(values: Iterable[Any], seed: int) -> None:
    """Start each of Python's and numpy's random generators among `values` on a new stream."""
    for value in values:
        if isinstance(value, np.random.Generator):
            value = value.bit_generator
        if isinstance(value, np.random.BitGenerator):
            value.state = type(value)(seed := unrelated_seed(seed)).state
        elif isinstance(value, random.Random | np.random.RandomState):
            value.seed((seed := unrelated_seed(seed)) % 2**32)
