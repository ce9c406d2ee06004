"""What the parent, a supervisor and a host tell each other."""

import json
import os
from collections.abc import Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

#: The longest message that the parent reads, in bytes.
LONGEST_MESSAGE = 64 * 10**6


@dataclass(frozen=True)
class Limits:
    """What an agent may use, in seconds and megabytes. None is no limit."""

    move_timeout: float | None = None
    game_timeout: float | None = None
    import_timeout: float | None = None
    memory_limit: float | None = None
    output_limit: float | None = None


@dataclass(frozen=True)
class HostOrder:
    """All that a host is told. `agent` is a pickle, which the supervisor does not open."""

    agent: bytes
    limits: Limits
    scratch: str
    output: str

    def too_much_output(self) -> str:
        """Return the reason for a forfeit if the `output` file is over its limit."""
        limit = self.limits.output_limit
        if limit is not None and os.path.getsize(self.output) > limit * 10**6:
            return f"too much output: over the limit of {limit:g} MB"
        return ""


def encode(*message: Any) -> bytes:
    """Return a message for the parent."""
    return _ENCODER.encode(message).encode()


def receive(connection: "Connection[Any, Any]") -> Any:
    """Wait for a message that `encode` made."""
    return json.loads(connection.recv_bytes(LONGEST_MESSAGE).decode())


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    raise TypeError("an answer is made of numbers, strings, and lists, sets or arrays of them")


_ENCODER = json.JSONEncoder(default=_plain)
