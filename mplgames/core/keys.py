"""Turning any state into a hashable value, which is what `Rules.key` returns.

Values that Python calls equal give equal keys. So do a list and a tuple with the same items, two
NaNs, and two objects with the same class name and attributes.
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

from .rng import StableRandom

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
#: Arrays of whole numbers are widened to this, as their default width depends on the machine.
_WHOLE = np.dtype("<i8")
#: How many of the next items of an `itertools.cycle` stand for it.
_CYCLE_ITEMS = 128
_CACHE_WORDS = frozenset({"cache", "cached", "memo"})
_NAN = (float, "nan")


def is_cache(owner: type, name: str) -> bool:
    """Return whether an attribute is a `cached_property`, or is named like ``_path_cache``."""
    if _CACHE_WORDS.intersection(name.lower().split("_")):
        return True
    return isinstance(getattr(owner, name, None), cached_property)


def attributes_key(owner: Any, left_out: frozenset[str]) -> tuple[Hashable, ...]:
    """Return the names and keys of a board's attributes, apart from caches and those `left_out`."""
    return _KeyMaker(owner).attributes(owner, left_out)


def key_of(value: Any) -> Hashable:
    """Return the key of one value."""
    return _KeyMaker(None).key(value)


@lru_cache(maxsize=256)
def _state_names(
    owner: type, names: tuple[str, ...], left_out: frozenset[str]
) -> list[tuple[str, Hashable]]:
    """Return the names that are state in sorted order, each with the key of its class's default."""
    state = []
    for name in sorted(names):
        if name not in left_out and not is_cache(owner, name):
            default = getattr(owner, name, ...)
            is_plain = type(default) in _SIMPLE or type(default) in (float, tuple)
            state.append((name, key_of(default) if is_plain else ...))
    return state


class _KeyMaker:
    """Makes the keys of one board's attributes, which may refer to the board or to each other.

    A key that is not plain data is a tuple that starts with a type, which tells its kind.
    """

    __slots__ = ("_board", "_loops", "_visited")

    def __init__(self, board: Any) -> None:
        self._board = board
        #: By id, the objects being looked into and those in a loop, each with its number.
        self._visited: dict[int, tuple[int, Any]] = {}
        self._loops = 0

    def attributes(self, owner: Any, left_out: frozenset[str]) -> tuple[Hashable, ...]:
        """Return each attribute's name followed by its key."""
        values = owner.__dict__
        parts: list[Hashable] = []
        for name, default in _state_names(type(owner), tuple(values), left_out):
            value = values[name]
            if type(value) not in _SIMPLE:
                try:
                    value = self.key(value)
                except (TypeError, RecursionError) as error:
                    raise ValueError(
                        f"cannot compare the board's `{name}`: {error}. "
                        "Keep only data on a board, such as numbers, lists and arrays"
                    ) from error
            # With `count = 0` on the class, a board is the same before and after `self.count = 0`.
            if value != default:
                parts += (name, value)
        return tuple(parts)

    def key(self, value: Any) -> Hashable:
        """Return the key of any value."""
        kind = type(value)
        if kind in _SIMPLE:
            return value  # type: ignore[no-any-return]
        if kind is np.ndarray and value.dtype.kind in "biuf":
            return _array_key(value)
        if kind is float:
            return value if value == value else _NAN
        if kind in _SEQUENCES:
            if _SIMPLE.issuperset(map(type, value)):
                return tuple(value)
            is_table = _SEQUENCES.issuperset(map(type, value))
            if is_table and _SIMPLE.issuperset(map(type, chain.from_iterable(value))):
                return tuple(map(tuple, value))
        elif kind is dict and _SIMPLE.issuperset(map(type, chain(value, value.values()))):
            return dict, frozenset(value.items())
        if value is self._board:
            return object, "board"
        return self._visit(value)

    def _visit(self, value: Any) -> Hashable:
        """Look into a value. One that leads back to itself is from then on given by its number."""
        if id(value) in self._visited:
            self._loops += 1
            return object, self._visited[id(value)][0]
        self._visited[id(value)] = len(self._visited), value
        loops = self._loops
        key = self._contents(value)
        if self._loops == loops:
            del self._visited[id(value)]
        return key

    def _contents(self, value: Any) -> Hashable:
        match value:
            case Enum():
                return Enum, type(value).__name__, value.name or self.key(value.value)
            case list() | tuple() | deque():
                return self._with_attributes(value, tuple(map(self.key, value)))
            case OrderedDict():
                return self.key(list(value.items()))
            case Mapping():
                pairs = frozenset((self.key(k), self.key(v)) for k, v in _real_items(value))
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
            case cycle():  # a copy keeps its place in another form than the original
                return cycle, self.key(list(islice(copy.deepcopy(value), _CYCLE_ITEMS)))
        if isinstance(value, _GENERATORS):  # the luck to come is like the seed, and is not state
            return (random.Random,)
        return self._code_or_object(value)

    def _code_or_object(self, value: Any) -> Hashable:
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
        # Take it apart as the `copy` module does.
        reducer = copyreg.dispatch_table.get(kind)
        recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return object, recipe
        if recipe[1] == (kind,) and hasattr(value, "__dict__") and not hasattr(kind, "__slots__"):
            return object, kind.__name__, self.attributes(value, frozenset())
        parts = [list(part) if isinstance(part, Iterator) else part for part in recipe[2:]]
        return object, kind.__name__, self.key([recipe[1], *parts])

    def _with_attributes(self, container: Any, key: Hashable) -> Hashable:
        """Add to a container's key the attributes that a subclass of its type gave it."""
        if getattr(container, "__dict__", None):
            return object, key, self.attributes(container, frozenset())
        return key


def _array_key(array: np.ndarray) -> Hashable:
    kind = array.dtype.kind
    if kind == "b":
        return np.ndarray, bool, array.shape, array.tobytes()
    if kind != "f":
        whole = array if array.dtype is _WHOLE else array.astype(_WHOLE)
        return np.ndarray, int, array.shape, whole.tobytes()
    # Zero has two bit patterns, and NaN has many. Adding 0.0 turns -0.0 into 0.0.
    numbers = np.where(np.isnan(array), np.nan, array + 0.0).astype("<f8", copy=False)
    return np.ndarray, float, array.shape, numbers.tobytes()


def _real_items(mapping: Mapping[Any, Any]) -> Iterable[tuple[Any, Any]]:
    """Return a mapping's items, less any that hold what a missing key gives.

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
    """Return whether a function is like ``int`` or ``lambda: "."``, and so is safe to call."""
    if isinstance(factory, FunctionType):
        return not factory.__code__.co_names and not factory.__closure__
    return factory in (bool, int, float, str, list, tuple, set, dict)
