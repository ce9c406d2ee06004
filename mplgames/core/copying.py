"""Fast deep copies of a board's attributes, and reseeding the random generators in a copy."""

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

#: The types whose values a copy shares with the original: immutable values, classes and modules.
_IMMUTABLE = frozenset({NoneType, bool, int, float, str, type, ModuleType})
_IMMUTABLE |= {np.bool_, np.int8, np.int32, np.int64, np.uint8, np.float32, np.float64}
_are_immutable = _IMMUTABLE.issuperset
_ARRAY = np.ndarray
#: The special names by which a class customises how its instances are copied.
_COPY_HOOKS = frozenset(
    {"__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__slots__"}
)


def copied_attributes(
    values: dict[str, Any], copies: dict[int, Any], shared: frozenset[str] = frozenset()
) -> dict[str, Any]:
    """Deep-copy a dict of attributes or settings, except the names in `shared`.

    `copies` is the memo, as in `copied`. Raises a ValueError that names any uncopyable attribute.
    """
    result = values.copy()
    for name, value in values.items():
        if type(value) in _IMMUTABLE or name in shared:
            continue
        try:
            result[name] = copied(value, copies)
        except Exception as error:  # each type raises a different error
            raise RulesError(
                f"cannot copy the board's `{name}`, as undo and agents need to: {error}. "
                "Keep only data on a board, such as numbers, lists and arrays"
            ) from error
    return result


def copied(value: Any, copies: dict[int, Any]) -> Any:
    """Return a deep copy of `value`. `copies` is the memo: each copy, by the id of its original.

    This is faster than `copy.deepcopy`, and differs from it in two ways. A local function, or a
    method such as ``deck.pop``, is bound to the copy and not to the original. A view of an array
    stays a view of the copied array.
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
    clone: Any
    if kind is _ARRAY and value.base is None and not value.dtype.hasobject:
        clone = copies[identity] = value.copy("K")
        return clone
    if kind is dict:
        clone = copies[identity] = value.copy()  # first, as an item may refer to the dict
        for key in value:
            if type(key) not in _IMMUTABLE or type(value[key]) not in _IMMUTABLE:
                clone.clear()
                clone |= {copied(key, copies): copied(item, copies) for key, item in value.items()}
                break
        return clone
    if kind is _ARRAY and not value.dtype.hasobject:
        clone = _copied_view(value, copies)
    elif kind in _IMMUTABLE:
        return value
    elif kind is list:
        if _is_flat(value):
            clone = value.copy()
        else:
            clone = copies[identity] = []
            clone += [copied(item, copies) for item in value]
    elif kind is FunctionType and "<locals>" in value.__qualname__:
        cells = tuple(CellType() for _ in value.__closure__ or ())
        clone = copies[identity] = FunctionType(value.__code__, value.__globals__, closure=cells)
        for name in ("__defaults__", "__kwdefaults__", "__name__"):
            setattr(clone, name, copied(getattr(value, name), copies))
        for cell, original in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = copied(original.cell_contents, copies)
    elif kind is BuiltinMethodType and type(value.__self__) not in _IMMUTABLE:
        return getattr(copied(value.__self__, copies), value.__name__)
    elif is_plain_class(kind):
        clone = copies[identity] = object.__new__(kind)
        clone.__dict__.update({name: copied(item, copies) for name, item in vars(value).items()})
    else:
        return copy.deepcopy(value, copies)
    copies[identity] = clone
    return clone


@lru_cache(maxsize=256)
def is_plain_class(kind: Any) -> bool:
    """Return whether a class's instances consist only of a ``__dict__``, like a dataclass's."""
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
    """Copy a view of an array. If the base array is copied too, return a view of that copy."""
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
    """Reseed each Python or numpy random generator among `values`, each with a different seed."""
    for value in values:
        if isinstance(value, np.random.Generator):
            value = value.bit_generator
        if isinstance(value, np.random.BitGenerator):
            seed = unrelated_seed(seed)
            value.state = type(value)(seed).state
        elif isinstance(value, random.Random | np.random.RandomState):
            seed = unrelated_seed(seed)
            value.seed(seed % 2**32)
