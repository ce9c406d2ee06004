"""Turning any state into a hashable value, which is what `Rules.key` returns.

Values that are equal in Python give equal keys. Equal keys also come from a list and a tuple with
the same items, from two NaNs, and from two objects with the same class name and attributes.
"""

import copy
import copyreg
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from enum import Enum
from functools import cached_property, lru_cache
from itertools import chain, cycle, islice
from numbers import Number
from pathlib import PurePath
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

from .copying import is_plain_class
from .rng import StableRandom
from .validation import RulesError

#: The types whose values are their own keys. A float is not, because NaN differs from itself.
_SIMPLE = frozenset({NoneType, bool, int, str, bytes})
_SEQUENCES = frozenset({list, tuple})
_GENERATORS = (
    random.Random,
    StableRandom,
    np.random.Generator,
    np.random.BitGenerator,
    np.random.RandomState,
)
#: Integer arrays are converted to this type, because their default width depends on the machine.
_INT64 = np.dtype("<i8")
#: The key of an `itertools.cycle` is made from this many of its next items.
_CYCLE_ITEMS = 128
_CACHE_WORDS = frozenset({"cache", "cached", "memo"})
_ARRAY = np.ndarray
_NAN = (float, "nan")


def is_cache(owner: type, name: str) -> bool:
    """Return whether an attribute is a `cached_property`, or is named like ``_path_cache``."""
    if _CACHE_WORDS.intersection(name.lower().split("_")):
        return True
    return isinstance(getattr(owner, name, None), cached_property)


def attributes_key(
    owner: Any, left_out: frozenset[str], maker: "_KeyMaker | None" = None
) -> tuple[Hashable, ...]:
    """Return the names and keys of an object's attributes, except caches and those `left_out`."""
    kind: type = type(owner)
    values = owner.__dict__
    parts: list[Hashable] = []
    for name, default in _state_names(kind, left_out, *values):
        key = value = values[name]
        if type(value) not in _SIMPLE:
            key = _flat_key(value)
            if key is None:
                maker = maker or _KeyMaker(owner)
                key = maker.attribute(name, value)
        # With `count = 0` on the class, a board is the same before and after `self.count = 0`.
        if default is ... or key != default:  # `...` means that the class has no default
            parts += (name, key)
    return tuple(parts)


def key_of(value: Any) -> Hashable:
    """Return a hashable value that is equal for equal states, for any one value."""
    return _KeyMaker(None).key(value)


@lru_cache(maxsize=256)
def _state_names(owner: type, left_out: frozenset[str], *names: str) -> list[tuple[str, Hashable]]:
    """Return the sorted names of the attributes that are state, each with its default's key.

    The default is the class attribute of the same name. ``...`` stands for no plain default.
    """
    state = []
    for name in sorted(names):
        if name not in left_out and not is_cache(owner, name):
            default = getattr(owner, name, ...)
            is_plain = type(default) in _SIMPLE or type(default) in (float, tuple)
            state.append((name, key_of(default) if is_plain else ...))
    return state


class _KeyMaker:
    """Makes the keys of one board's attributes, which may refer to the board or to each other.

    The key of anything but plain data is a tuple whose first item is a type, used as a tag.
    """

    __slots__ = ("_board", "_cycles", "_visited")

    def __init__(self, board: Any) -> None:
        self._board = board
        #: By id, the objects that are being visited or are in a reference cycle, each numbered.
        self._visited: dict[int, tuple[int, Any]] = {}
        self._cycles = 0

    def attribute(self, name: str, value: Any) -> Hashable:
        """Return the key of an attribute, or raise a ValueError that names it."""
        try:
            return self.key(value)
        except (TypeError, RecursionError) as error:
            raise RulesError(
                f"cannot compare the board's `{name}`: {error}. "
                "Keep only data on a board, such as numbers, lists and arrays"
            ) from error

    def key(self, value: Any) -> Hashable:
        """Return the key of any value."""
        if type(value) in _SIMPLE:
            return value  # type: ignore[no-any-return]
        key = _flat_key(value)
        if key is not None:
            return key
        if value is self._board:
            return object, "board"
        return self._visit(value)

    def _visit(self, value: Any) -> Hashable:
        """Return the key of a container or object, without following a reference cycle for ever.

        An object that is reached again through a cycle is represented by its number.
        """
        if id(value) in self._visited:
            self._cycles += 1
            return object, self._visited[id(value)][0]
        self._visited[id(value)] = len(self._visited), value
        cycles_before = self._cycles
        key = self._key_by_type(value)
        if self._cycles == cycles_before:
            del self._visited[id(value)]
        return key

    def _key_by_type(self, value: Any) -> Hashable:
        """Return the key of a value from its contents, according to its type."""
        kind: type = type(value)
        if _has_only_attributes(kind):
            return object, kind.__name__, attributes_key(value, frozenset(), self)
        match value:
            case Enum():
                return Enum, type(value).__name__, value.name or self.key(value.value)
            case list() | tuple() | deque():
                return self._with_attributes(value, tuple(map(self.key, value)))
            case OrderedDict():
                return self.key(list(value.items()))
            case Mapping():
                pairs = frozenset((self.key(k), self.key(v)) for k, v in _non_default_items(value))
                return self._with_attributes(value, (dict, pairs))
            case Set():
                return frozenset(map(self.key, value))
            case np.ndarray():
                return np.ndarray, object, value.shape, self.key(value.tolist())
            case np.generic() if not isinstance(value, np.longdouble):
                return self.key(value.item())
            case Number() | str():
                return value if value == value else _NAN
            case bytearray():
                return bytes(value)
            case PurePath():
                return PurePath, value.as_posix()
            case cycle():  # a copy of a cycle stores its position differently from the original
                return cycle, self.key(list(islice(copy.deepcopy(value), _CYCLE_ITEMS)))
        if isinstance(value, _GENERATORS):  # like the seed, a generator's state is not in the key
            return (random.Random,)
        return self._code_or_object_key(value)

    def _code_or_object_key(self, value: Any) -> Hashable:
        """Return the key of a class, module, function or method, or of any other object."""
        match value:
            case type() | ModuleType():
                return type, value.__name__
            case FunctionType():
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                return FunctionType, value.__code__, self.key([value.__defaults__, *cells])
            case MethodType() | BuiltinMethodType():
                return MethodType, value.__name__, self.key(value.__self__)
        kind = type(value)
        if hasattr(kind, "__array__"):  # such as a DataFrame, whose copy is laid out differently
            return object, kind.__name__, self.key(np.asarray(value))
        # Take the object apart with the pickle protocol, as the `copy` module does.
        reducer = copyreg.dispatch_table.get(kind)
        recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return object, recipe
        if recipe[1] == (kind,) and hasattr(value, "__dict__") and not hasattr(kind, "__slots__"):
            return object, kind.__name__, attributes_key(value, frozenset(), self)
        parts = [list(part) if isinstance(part, Iterator) else part for part in recipe[2:]]
        return object, kind.__name__, self.key([recipe[1], *parts])

    def _with_attributes(self, container: Any, key: Hashable) -> Hashable:
        """Add a container's instance attributes, which a subclass may have, to its `key`."""
        if getattr(container, "__dict__", None):
            return object, key, attributes_key(container, frozenset(), self)
        return key


@lru_cache(maxsize=256)
def _has_only_attributes(kind: type) -> bool:
    """Return whether a class's instances are compared by their attributes alone."""
    return is_plain_class(kind) and not issubclass(kind, (*_GENERATORS, Mapping, Set, Number))


def _flat_key(value: Any) -> Hashable | None:
    """Return the key of a float, a numeric array or a container of simple values, or else None.

    This is the fast path, and covers most attributes.
    """
    kind = type(value)
    if kind is dict:
        for name in value:
            if type(name) not in _SIMPLE or type(value[name]) not in _SIMPLE:
                return None
        return dict, frozenset(value.items())
    if kind is _ARRAY:
        return _array_key(value)
    if kind in _SEQUENCES:
        for item in value:
            if type(item) not in _SIMPLE:
                return _table_key(value)
        return tuple(value)
    if kind is float:
        return value if value == value else _NAN
    return None


def _table_key(rows: Any) -> Hashable | None:
    """Return a list of lists of simple values as a tuple of tuples, or None for anything else."""
    is_table = _SEQUENCES.issuperset(map(type, rows))
    if is_table and _SIMPLE.issuperset(map(type, chain.from_iterable(rows))):
        return tuple(map(tuple, rows))
    return None


def _array_key(array: np.ndarray) -> Hashable | None:
    """Return the key of an array of booleans, integers or floats, or None for any other array."""
    dtype = array.dtype
    if dtype is _INT64:
        return _ARRAY, int, array.shape, array.tobytes()
    if dtype.kind == "b":
        return _ARRAY, bool, array.shape, array.tobytes()
    if dtype.kind in "iu":
        return _ARRAY, int, array.shape, array.astype(_INT64).tobytes()
    if dtype.kind != "f":
        return None
    # Zero has two bit patterns, and NaN has many. Adding 0.0 turns -0.0 into 0.0.
    numbers = np.where(np.isnan(array), np.nan, array + 0.0).astype("<f8", copy=False)
    return _ARRAY, float, array.shape, numbers.tobytes()


def _non_default_items(mapping: Mapping[Any, Any]) -> Iterable[tuple[Any, Any]]:
    """Return a mapping's items, except those whose value is the default for a missing key.

    Merely reading a `defaultdict`, as a figure does, adds such items.
    """
    if isinstance(mapping, Counter):
        missing = 0
    elif isinstance(mapping, defaultdict) and _is_constant(mapping.default_factory):
        missing = mapping.default_factory()  # type: ignore[misc]
    else:
        return mapping.items()
    return [(k, v) for k, v in mapping.items() if type(v) is not type(missing) or v != missing]


def _is_constant(factory: Any) -> bool:
    """Return whether a default factory is like ``int`` or ``lambda: "."``, so safe to call."""
    if isinstance(factory, FunctionType):
        return not factory.__code__.co_names and not factory.__closure__
    return factory in (bool, int, float, str, list, tuple, set, dict)
