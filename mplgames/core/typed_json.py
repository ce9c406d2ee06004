"""Converting Python values to JSON and back, with their types. Decoding runs no code."""

import json
import random
import re
from collections import Counter, deque
from collections.abc import Callable
from reprlib import repr as brief
from typing import Any

import numpy as np

#: Booleans, integers, floats and short strings. A file may ask for no other kind of array.
_DTYPE = re.compile(r"[<>|]([biuf][1248]|U\d{1,2})")


def to_line(value: Any) -> bytes:
    """Encode numbers, strings, lists and dicts as one line of JSON, with its newline."""
    return _ENCODER.encode(value).encode() + b"\n"


def encode(value: Any) -> Any:
    """Convert a value to JSON-compatible data that keeps its type, or raise ValueError.

    Numbers, strings and lists stand for themselves. Anything else becomes ``{kind: contents}``.

    Examples
    --------
    >>> encode([1, (2, 3)])
    [1, {'tuple': [2, 3]}]
    """
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [encode(item) for item in value]
    if kind is tuple:
        return {"tuple": encode(list(value))}
    if kind in (set, frozenset):
        return {kind.__name__: sorted(encode(list(value)), key=repr)}
    if kind in (dict, Counter):
        return {kind.__name__: [[encode(key), encode(item)] for key, item in value.items()]}
    if kind is deque:
        return {"deque": [encode(list(value)), value.maxlen]}
    if kind is range:
        return {"range": [value.start, value.stop, value.step]}
    if kind is bytes:
        return {"bytes": value.hex()}
    if kind is np.ndarray and _DTYPE.fullmatch(value.dtype.str):
        return {"array": [value.dtype.str, list(value.shape), value.ravel().tolist()]}
    if isinstance(value, np.generic):
        return {"scalar": encode(np.asarray(value))}
    if kind is random.Random:
        return {"Random": encode(value.getstate())}
    if kind is np.random.Generator and type(value.bit_generator) is np.random.PCG64:
        return {"Generator": encode(value.bit_generator.state)}
    raise ValueError(f"a save cannot hold a {kind.__name__}")


def decode(data: Any) -> Any:
    """Rebuild a value from the data that `encode` returned."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, inside),) = data.items()  # an encoded value is a dict of exactly one item
    if kind not in _DECODERS:
        raise ValueError(f"unknown kind of value {brief(kind)}")
    return _DECODERS[kind](decode(inside))


def _decode_array(parts: list[Any]) -> Any:
    """Build an array from its encoded dtype, shape and items."""
    dtype, shape, items = parts
    if not _DTYPE.fullmatch(dtype):
        raise ValueError(f"unknown kind of array {brief(dtype)}")
    return np.array(items, dtype).reshape(shape)


def _python_generator(state: Any) -> random.Random:
    """Build a `random.Random` that has this state."""
    generator = random.Random()
    generator.setstate(state)
    return generator


def _numpy_generator(state: Any) -> np.random.Generator:
    """Build a numpy generator whose PCG64 bit generator has this state."""
    generator = np.random.Generator(np.random.PCG64())
    generator.bit_generator.state = state
    return generator


def _numpy_to_python(value: Any) -> Any:
    """Convert a numpy value for the JSON encoder, or raise ValueError for any other object."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ValueError(
        f"a save holds only numbers, strings and lists of them, not {brief(value)}: "
        "give the move an index or a name for it"
    )


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_numpy_to_python)
_DECODERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "Counter": lambda pairs: Counter(dict(pairs)),
    "deque": lambda parts: deque(*parts),
    "range": lambda parts: range(*parts),
    "bytes": bytes.fromhex,
    "array": _decode_array,
    "scalar": lambda array: array[()],
    "Random": _python_generator,
    "Generator": _numpy_generator,
}
