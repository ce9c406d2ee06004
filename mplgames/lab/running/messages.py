"""The messages between a referee and a host.

Questions are pickles. Replies are JSON, because unpickling a reply would run a student's code in
the process that holds the boards. Every move needs one question and one reply, so both are made as
cheaply as possible.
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
from .game_records import as_tuples
from .imports import is_library
from .pickling import PickledValue

_PROTOCOL = 5


class HostStatus(ctypes.Structure):
    """The memory that a referee, its supervisor and a host share."""

    _fields_ = (
        ("deadline", ctypes.c_double),  # when the host must have replied
        ("for_imports", ctypes.c_double),  # extra seconds that the host gets while importing
        ("thinking", ctypes.c_double),  # the seconds that the agent has used in this game
        ("cell", ctypes.c_char * 1000),  # which notebook cell is running, as text
    )

    @classmethod
    def in_file(cls, path: Path) -> Self:
        """Return a status that is memory-mapped from a file, so that processes can share it."""
        with path.open("r+b") as file:
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))


class PipePair:
    """Messages over two of multiprocessing's pipes.

    On POSIX they are used as plain files. Their own methods make a quick game a tenth slower.
    """

    def __init__(self, incoming: Any, outgoing: Any) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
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


def encode_question(command: AgentSeeds | str | None, observation: Any) -> bytes:
    """Pickle a question for a host.

    `command` is the agent's seeds for the first move of a game, and None for later moves. If it is
    "check", `observation` is the name of the check to run.
    """
    if _is_plain_array(observation):  # a fast path, for games such as 2048
        return pickle.dumps((command, None, _array_arguments(observation)), _PROTOCOL)
    file = io.BytesIO()
    _Pickler(file, _PROTOCOL).dump((command, observation, None))
    return file.getvalue()


def decode_question(data: bytes) -> tuple[Any, Any]:
    """Return the command and the observation that were given to `encode_question`."""
    command, observation, array = pickle.loads(data)
    return command, observation if array is None else np.ndarray(*array)


def encode_reply(kind: str, value: Any) -> bytes:
    """Return a host's reply as JSON."""
    return _ENCODER.encode([kind, value]).encode()


@lru_cache(maxsize=4)  # a game such as 2048 has only four answers
def decode_reply(data: bytes) -> Any:
    """Return the kind and the value of a host's reply."""
    return as_tuples(json.loads(data.decode()))


def _to_json_value(value: Any) -> object:
    """Convert an array, a numpy number, a tensor or a set in an answer for JSON."""
    if hasattr(value, "tolist"):  # an array, one of its numbers, or a tensor
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    raise TypeError("an answer is made of numbers, strings, and lists, sets or arrays of them")


_ENCODER = json.JSONEncoder(default=_to_json_value)
encode_cached_reply = lru_cache(encode_reply)


def _is_plain_array(item: Any) -> bool:
    """Return whether `item` is a numpy array of bools or numbers, and not a subclass."""
    return type(item) is np.ndarray and item.dtype.kind in "biuf"


def _array_arguments(array: Any) -> tuple[Any, ...]:
    """Return the arguments with which `numpy.ndarray` rebuilds this array."""
    data = array.tobytes()
    return array.shape, array.dtype.str, bytearray(data) if array.flags.writeable else data


class _Pickler(pickle.Pickler):
    """Pickles arrays quickly, and a user's classes and functions by value.

    The host cannot import the teacher's modules.
    """

    def reducer_override(self, item: Any) -> Any:
        if _is_plain_array(item):
            return np.ndarray, _array_arguments(item)
        if isinstance(item, type | FunctionType):
            pickled = _pickle_by_value(item)
            if pickled:
                return _find_or_unpickle, (item.__module__, item.__qualname__, pickled)
        return NotImplemented


@lru_cache(maxsize=256)
def _pickle_by_value(item: Any) -> bytes:
    """Pickle a user's class or function by value. Return empty bytes for a library's."""
    module = sys.modules.get(item.__module__)
    is_named = "<" not in item.__qualname__ and item.__module__ != "__main__"
    if module and is_named and is_library(getattr(module, "__file__", "<frozen>")):
        return b""
    return pickle.dumps(PickledValue(item))


@lru_cache(maxsize=256)
def _find_or_unpickle(module: str, name: str, pickled: bytes) -> Any:
    """Return a class or function from its module if that is imported, or else unpickle it.

    An agent that has imported the game's module then gets that module's own classes.
    """
    is_shared = module != "__main__"  # the teacher's notebook is not the student's
    found = getattr(sys.modules.get(module), name, None) if is_shared else None
    return found or pickle.loads(pickled).load()[0]
