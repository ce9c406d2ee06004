"""What a referee and a host say to each other.

Questions are pickles. Replies are JSON, because reading a pickle would run a student's code beside
the boards. There is one of each for every move, so they are made as cheaply as can be.
"""

import ctypes
import io
import json
import mmap
import os
import pickle
import sys
from collections.abc import Set
from functools import lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any, Self

import numpy as np

from .contestant import AgentSeeds
from .errors import is_library
from .pickling import PickledValue
from .runner import as_tuples


class HostStatus(ctypes.Structure):
    """The memory that a referee, its supervisor and a host share."""

    _fields_ = (
        ("deadline", ctypes.c_double),  # when the host must have replied
        ("for_imports", ctypes.c_double),  # the seconds that it may add because it is importing
        ("thinking", ctypes.c_double),  # the seconds that its agent has taken in this game
        ("cell", ctypes.c_char * 1000),  # the place of the notebook's cell that is running
    )

    @classmethod
    def in_file(cls, path: Path) -> Self:
        """Return the status that a file holds. Any process can share it by the file's name."""
        with path.open("r+b") as file:
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))


class PipePair:
    """Messages over two of multiprocessing's pipes.

    On POSIX they are used as plain files. Their own methods make a quick game a tenth slower.
    """

    def __init__(self, incoming: Any, outgoing: Any) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._are_files = os.name == "posix"
        if self._are_files:
            self._read = open(incoming.fileno(), "rb", closefd=False).read  # noqa: SIM115
            self._descriptor = outgoing.fileno()

    def __reduce__(self) -> tuple[Any, ...]:
        return PipePair, (self._incoming, self._outgoing)

    def send(self, data: bytes) -> None:
        """Send a message."""
        if not self._are_files:
            self._outgoing.send_bytes(data)
            return
        data = len(data).to_bytes(4) + data
        while data:
            data = data[os.write(self._descriptor, data) :]

    def receive(self, longest: int = 2**32) -> bytes:
        """Return the next message, or raise EOFError or OSError."""
        if not self._are_files:
            return bytes(self._incoming.recv_bytes(longest))
        size = int.from_bytes(self._read(4))
        if not 0 < size <= longest:
            raise EOFError
        return self._read(size)

    def close(self) -> None:
        """Close both pipes."""
        self._incoming.close()
        self._outgoing.close()


def write_question(order: AgentSeeds | str | None, seen: Any) -> bytes:
    """Return a message of what a player sees. `order` holds the seeds if a game begins.

    With the order "check", `seen` is the name of the check to run.
    """
    if _is_plain_array(seen):  # the quickest games show one
        return pickle.dumps((order, None, _array_arguments(seen)), 5)
    _Pickler(file := io.BytesIO(), 5).dump((order, seen, None))
    return file.getvalue()


def read_question(data: bytes) -> tuple[Any, Any]:
    """Return what was given to `write_question`."""
    order, seen, array = pickle.loads(data)
    return order, seen if array is None else np.ndarray(*array)


def write_reply(kind: str, value: Any) -> bytes:
    """Return a host's reply as JSON."""
    return _ENCODER.encode([kind, value]).encode()


@lru_cache(maxsize=4)  # the quickest games have few answers
def read_reply(data: bytes) -> Any:
    """Return the kind and the value of a host's reply."""
    return as_tuples(json.loads(data.decode()))


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # an array, one of its numbers, or a tensor
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    raise TypeError("an answer is made of numbers, strings, and lists, sets or arrays of them")


_ENCODER = json.JSONEncoder(default=_plain)
write_cached_reply = lru_cache(write_reply)


def _is_plain_array(item: Any) -> bool:
    return type(item) is np.ndarray and item.dtype.kind in "biuf"


def _array_arguments(array: Any) -> tuple[Any, ...]:
    data = array.tobytes()
    return array.shape, array.dtype.str, bytearray(data) if array.flags.writeable else data


class _Pickler(pickle.Pickler):
    """Sends arrays quickly, and a user's classes and functions, which the host cannot import."""

    def reducer_override(self, item: Any) -> Any:
        if _is_plain_array(item):
            return np.ndarray, _array_arguments(item)
        if isinstance(item, type | FunctionType) and (pickled := _pickled(item)):
            return _found_or_unpickled, (item.__module__, item.__qualname__, pickled)
        return NotImplemented


@lru_cache(maxsize=256)
def _pickled(item: Any) -> bytes:
    """Return a class or a function as bytes, or nothing if it is a library's."""
    module = sys.modules.get(item.__module__)
    is_named = "<" not in item.__qualname__ and item.__module__ != "__main__"
    if module and is_named and is_library(getattr(module, "__file__", "<frozen>")):
        return b""
    return pickle.dumps(PickledValue(item))


@lru_cache(maxsize=256)
def _found_or_unpickled(module: str, name: str, pickled: bytes) -> Any:
    """Return the agent's own class of this name if it has imported one, as it would at home."""
    is_shared = module != "__main__"  # the teacher's notebook is not the student's
    found = getattr(sys.modules.get(module), name, None) if is_shared else None
    return found or pickle.loads(pickled).load()[0]
