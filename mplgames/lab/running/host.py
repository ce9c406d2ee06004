"""The process that holds one agent, and how it talks with the referee.

Questions are pickles. Replies are JSON, because reading a pickle would run a student's code beside
the boards. There is one of each for every move, so they are made as cheaply as can be.
"""

import ctypes
import faulthandler
import io
import json
import os
import pickle
import signal
import sys
from collections.abc import Set
from contextlib import ExitStack, suppress
from functools import lru_cache
from math import inf
from pathlib import Path
from reprlib import repr as brief
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .chance import GlobalChance, seed_the_system_too
from .contestant import AgentSeeds, LocalAgent, check_agent
from .errors import BadAgentError, ForfeitError, describe, is_library, own_traceback
from .parcel import Parcel
from .runner import as_tuples
from .timeout import TimeLimit

_PR_SET_PDEATHSIG = 1


class Limits(NamedTuple):
    """What an agent may use, in seconds and megabytes. None is no limit."""

    move_timeout: float | None = None
    game_timeout: float | None = None
    import_timeout: float | None = None
    memory_limit: float | None = None
    output_limit: float | None = None


class Clock(ctypes.Structure):
    """The memory that a referee, its supervisor and a host share."""

    _fields_ = (
        ("deadline", ctypes.c_double),  # when the host must have replied
        ("for_imports", ctypes.c_double),  # the seconds that it may add because it is importing
        ("thinking", ctypes.c_double),  # the seconds that its agent has taken in this game
    )


class Job(NamedTuple):
    """An agent, the numbers of its games, and any `fault` for which it forfeits them all.

    The referee fills in the `libraries` that a submission may import, and the file for `output`.
    """

    agent: Any  # a `Parcel`, or a `Student` that the referee unpacks to an `AgentFile`
    numbers: range
    limits: Limits
    adapter: Parcel | None = None
    fault: str = ""
    libraries: tuple[str, ...] = ()
    output: Path = Path()

    def too_much_output(self) -> str:
        """Return the reason for a forfeit if the `output` file is over its limit."""
        limit = self.limits.output_limit
        if limit is not None and os.path.getsize(self.output) > limit * 10**6:
            return f"too much output: over the limit of {limit:g} MB"
        return ""


class Channel:
    """Messages over two of multiprocessing's pipes, whose own methods cost a quick move's time."""

    def __init__(self, incoming: Any, outgoing: Any) -> None:
        self._pipes = incoming, outgoing
        if os.name == "posix":  # where they are plain files
            self._read = open(incoming.fileno(), "rb", closefd=False).read  # noqa: SIM115
            self._outgoing = outgoing.fileno()
        else:
            vars(self).update(send=outgoing.send_bytes, receive=incoming.recv_bytes)

    def send(self, data: bytes) -> None:
        """Send a message, after its length."""
        data = len(data).to_bytes(4) + data
        while data:
            data = data[os.write(self._outgoing, data) :]

    def receive(self, longest: int = 2**32) -> bytes:
        """Return the next message, or raise EOFError."""
        if not 0 < (size := int.from_bytes(self._read(4))) <= longest:
            raise EOFError
        return self._read(size)

    def close(self) -> None:
        """Close both pipes."""
        for pipe in self._pipes:
            pipe.close()


def serve(job: Job, questions: Any, replies: Any, clock: Clock) -> None:
    """Be a host: load the agent, say whether that worked, and answer until the referee hangs up."""
    channel = Channel(questions, replies)
    notes: list[str] = []  # which a move adds to, if it imports one of the student's files

    def reply(kind: str, value: Any = None) -> None:
        if notes:
            channel.send(_write_reply("notes", notes))
            notes.clear()
        channel.send((_cached_reply if type(value) is str else _write_reply)(kind, value))

    def legal_moves() -> Any:
        reply("legal_moves")
        return _read_question(channel.receive())[1]

    def allow_for_import(*arguments: Any) -> None:
        clock.for_imports = job.limits.import_timeout or inf

    _set_apart(job.output)
    with ExitStack() as stack, suppress(EOFError, OSError):
        try:
            player = _load(job, stack, notes)
        except BaseException as error:
            reason = str(error) if isinstance(error, BadAgentError) else describe(error)
            channel.send(_write_reply("forfeit", (reason, own_traceback(error))))
            return
        sys.meta_path.insert(0, SimpleNamespace(find_spec=allow_for_import))
        reply("loaded")
        while True:
            seeds, seen = _read_question(channel.receive())
            if seeds is not None:
                player.begin(seeds)
            try:
                kind, value = "answer", player.ask(seen, legal_moves)
            except ForfeitError as forfeit:
                kind, value = "forfeit", (str(forfeit), forfeit.details)
            clock.thinking = player.seconds
            try:
                reply(kind, value)
            except Exception as error:
                reply("forfeit", (f"illegal move {brief(value)}: {error}", ""))


def _set_apart(output: Path) -> None:
    """Leave the referee's process group, and send all output to a file, that of C code too."""
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    if sys.platform == "linux":  # never outlive the supervisor
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    sys.stdout = sys.stderr = output.open("a", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(sys.stdout.fileno(), 1)
    os.dup2(sys.stdout.fileno(), 2)
    faulthandler.enable()


def _load(job: Job, stack: ExitStack, notes: list[str]) -> LocalAgent:
    seed_the_system_too()
    chance = GlobalChance()
    adapter = job.adapter.unpack()[0] if job.adapter else None
    chance.begin(0, "import")  # a file may draw random weights as it is imported
    if isinstance(job.agent, Parcel):
        agent = stack.enter_context(job.agent.opened(job.numbers.start))
    else:
        os.environ["MPLGAMES_HOME"] = str(job.output.with_name("records"))
        agent = job.agent.load_alone(job.libraries, notes)
        check_agent(adapter(agent) if adapter else agent)
    limit = stack.enter_context(TimeLimit(job.limits.move_timeout))
    player = LocalAgent(agent, chance, limit, adapter)
    player.passes_on = ()  # no Ctrl+C reaches this process
    return player


def write_question(seeds: AgentSeeds | None, seen: Any) -> bytes:
    """Return a message of what a player sees, and of the seeds if a game begins."""
    if _is_plain_array(seen):  # the quickest games show one
        return pickle.dumps((seeds, None, _array_arguments(seen)), 5)
    _Pickler(file := io.BytesIO(), 5).dump((seeds, seen, None))
    return file.getvalue()


def _read_question(data: bytes) -> tuple[Any, Any]:
    seeds, seen, array = pickle.loads(data)
    return seeds, seen if array is None else np.ndarray(*array)


def _write_reply(kind: str, value: Any) -> bytes:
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
_cached_reply = lru_cache(_write_reply)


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
        if isinstance(item, type | FunctionType) and (parcel := _parcel_of(item)):
            return _found_or_unpacked, (item.__module__, item.__qualname__, parcel)
        return NotImplemented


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
