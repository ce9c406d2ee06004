"""How a referee and a host talk, once for each move, and so as cheaply as can be.

Questions are pickles. Replies are JSON, because reading a pickle would run a student's code beside
the boards.
"""

import io
import json
import os
import pickle
import sys
from collections.abc import Set
from functools import lru_cache
from multiprocessing.reduction import recv_handle, send_handle
from types import FunctionType
from typing import Any

import numpy as np

from .errors import is_library
from .parcel import Parcel
from .runner import as_tuples

#: The longest reply that the referee reads, in bytes.
LONGEST_REPLY = 64 * 10**6


class Channel:
    """One end of a `multiprocessing` connection."""

    def __init__(self, connection: Any, is_host: bool = False) -> None:
        self._connection = _Pipes(connection, is_host) if sys.platform == "linux" else connection
        self.close = self._connection.close
        self._send, self._receive = self._connection.send_bytes, self._connection.recv_bytes

    def ask(self, seeds: Any, seen: Any) -> None:
        """Send what a player sees, and the seeds if a game begins."""
        if _is_plain_array(seen):  # the quickest games show one
            data = pickle.dumps((seeds, None, _taken_apart(seen)))
        else:
            _Pickler(file := io.BytesIO(), 5).dump((seeds, seen, None))
            data = file.getvalue()
        try:  # noqa: SIM105  # `suppress` is slower
            self._send(data)
        except OSError:  # the host has gone, which `reply` will find
            pass

    def question(self) -> tuple[Any, Any]:
        """Wait for `ask`, and return its arguments."""
        seeds, seen, parts = pickle.loads(self._receive())
        return seeds, seen if parts is None else _array(*parts)

    def answer(self, kind: str, value: Any = None) -> None:
        """Send a reply, which is made of plain values."""
        self._send((_remembered_text if type(value) is str else _text)(kind, value))

    def reply(self) -> Any:
        """Wait for `answer`, and return its arguments."""
        data = self._receive(LONGEST_REPLY)
        return (_remembered_value if len(data) < 40 else _value)(data)


class _Pipes:
    """Swaps a connection for two plain pipes, which saves as much time as a quick move takes."""

    def __init__(self, connection: Any, sends_first: bool) -> None:
        ours, theirs = os.pipe()
        with connection:  # one end after the other, since a send may wait to be received
            if sends_first:
                send_handle(connection, theirs, 0)
            self._incoming, self._outgoing = open(ours, "rb"), recv_handle(connection)  # noqa: SIM115
            if not sends_first:
                send_handle(connection, theirs, 0)
        os.close(theirs)

    def send_bytes(self, data: bytes) -> None:
        data = len(data).to_bytes(4) + data
        while data:
            data = data[os.write(self._outgoing, data) :]

    def recv_bytes(self, longest: int = 2**32) -> bytes:
        size = int.from_bytes(self._incoming.read(4))
        if not 0 < size <= longest:
            raise EOFError
        return self._incoming.read(size)

    def close(self) -> None:
        self._incoming.close()
        os.close(self._outgoing)


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # an array, one of its numbers, or a tensor
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    raise TypeError("an answer is made of numbers, strings, and lists, sets or arrays of them")


def _text(*message: Any) -> bytes:
    return _ENCODER.encode(message).encode()


def _value(data: bytes) -> Any:
    return as_tuples(json.loads(data.decode()))


_ENCODER = json.JSONEncoder(default=_plain)
_remembered_text, _remembered_value = lru_cache(_text), lru_cache(1024)(_value)


class _Pickler(pickle.Pickler):
    """Sends a user's classes and functions too, which the host cannot import."""

    def reducer_override(self, item: Any) -> Any:
        if _is_plain_array(item):
            return _array, _taken_apart(item)
        if isinstance(item, type | FunctionType) and (parcel := _parcel_of(item)):
            return _found_or_unpacked, (item.__module__, item.__qualname__, parcel)
        return NotImplemented


def _is_plain_array(item: Any) -> bool:
    return type(item) is np.ndarray and item.dtype.kind in "biuf"


def _taken_apart(array: Any) -> tuple[Any, ...]:
    return array.tobytes(), array.shape, array.dtype.str, array.flags.writeable


def _array(data: bytes, shape: tuple[int, ...], dtype: str, writeable: bool) -> Any:
    return np.ndarray(shape, dtype, bytearray(data) if writeable else data)


@lru_cache(maxsize=256)
def _parcel_of(item: Any) -> bytes:
    """Return a pickled parcel of a class or a function, or nothing if it is a library's."""
    module = sys.modules.get(item.__module__)
    is_named = "<" not in item.__qualname__ and item.__module__ != "__main__"
    if module and is_named and is_library(getattr(module, "__file__", "<frozen>")):
        return b""
    return pickle.dumps(Parcel(item))


@lru_cache(maxsize=256)
def _found_or_unpacked(module: str, name: str, parcel: bytes) -> Any:
    """Return the agent's own class of this name if it has imported one, as it would at home."""
    return getattr(sys.modules.get(module), name, None) or pickle.loads(parcel).unpack()[0]
