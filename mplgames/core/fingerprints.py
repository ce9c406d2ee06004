"""A short checksum of a board's key, which tells whether a replay reached the same board.

Saves hold fingerprints, so a state must keep its fingerprint in every later release, whatever the
process, the machine and the version of Python.
"""

import inspect
import zlib
from collections.abc import Callable, Hashable
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from .board_base import BoardBase, is_built_in
from .keys import key_of

#: Floats are rounded, since their last digits vary with the machine and the version of Python.
_DECIMAL_PLACES = 9
#: The limit for large floats. It still tells two readings of ``time.time()`` 0.1 ms apart.
_SIGNIFICANT_DIGITS = 14
_SIGNIFICANT_BITS = 45


def fingerprint(board: BoardBase) -> str:
    """Return a checksum of ``board.key()``, as eight hexadecimal digits."""
    rules: type = type(board)
    method = _key_method(rules)
    key = method(board)
    if not method.__module__.startswith("mplgames."):  # a user's key may hold objects
        key = key_of(key)
    return f"{zlib.crc32(_key_as_text(key).encode()):08x}"


@lru_cache(maxsize=64)
def _key_method(rules: type[BoardBase]) -> Callable[[Any], Hashable]:
    """Return a class's `key` method, skipping any `key` that is a move or another attribute.

    A game may use that name for something else, such as the key to a door.
    """
    if "key" in rules.move_names:
        parents = [parent for parent in rules.__mro__ if is_built_in(parent)]
    else:
        parents = list(rules.__mro__)
    members = [vars(parent).get("key") for parent in parents]
    methods = [member for member in members if inspect.isfunction(member)]
    return next(method for method in methods if len(inspect.signature(method).parameters) == 1)


def _key_as_text(key: Any) -> str:
    """Return a key as text. Equal keys give the same text, so True is 1 and a set is sorted."""
    if key is None:
        return "None"
    if type(key) is int:  # `str` refuses a huge integer
        return str(key) if key.bit_length() <= 64 else hex(key)
    if isinstance(key, str):
        return f"{len(key)}'{key.encode(errors='backslashreplace').decode()}"
    if isinstance(key, tuple):
        is_float_array = len(key) == 4 and key[0] is np.ndarray and key[1] is float
        if is_float_array:  # the last item is the array's bytes
            key = (*key[:3], _rounded_floats(key[3]))
        return f"({','.join(map(_key_as_text, key))})"
    if isinstance(key, frozenset):
        return f"{{{','.join(sorted(map(_key_as_text, key)))}}}"
    if isinstance(key, bytes):
        return f"<{len(key)} bytes {zlib.crc32(key)}>"
    if isinstance(key, int):
        return _key_as_text(int(key))
    if isinstance(key, float):
        number = round(key, _DECIMAL_PLACES) + 0.0  # adding 0.0 turns -0.0 into 0.0
        return f"{number:.{_SIGNIFICANT_DIGITS}g}"  # 1.0 is written as 1
    if isinstance(key, type):
        return f"<{key.__name__}>"
    if isinstance(key, CodeType):  # its bytecode depends on the version of Python
        return f"<{key.co_name}>"
    return str(key)  # another kind of number, such as a Fraction


def _rounded_floats(floats: bytes) -> bytes:
    """Round the bytes of an array of floats, about as much as a single float is rounded."""
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = np.frombuffer(floats, "<f8").round(_DECIMAL_PLACES) + 0.0
        mantissas, exponents = np.frexp(numbers)
        whole_mantissas = np.ldexp(mantissas, _SIGNIFICANT_BITS).round()
        numbers = np.ldexp(whole_mantissas, exponents - _SIGNIFICANT_BITS)
        return np.where(np.isnan(numbers), np.nan, numbers).astype("<f8").tobytes()
