"""The process that holds one agent, and how it and the referee talk.

Its messages are JSON, because reading a pickle would run a student's code beside the boards.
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
from .scripts import AgentFile as AgentFile
from .timeout import TimeLimit

#: The longest message that the referee reads, in bytes.
LONGEST_MESSAGE = 64 * 10**6
_PR_SET_PDEATHSIG = 1


class Limits(NamedTuple):
    """What an agent may use, in seconds and megabytes. None is no limit."""

    move_timeout: float | None = None
    game_timeout: float | None = None
    import_timeout: float | None = None
    memory_limit: float | None = None
    output_limit: float | None = None


class Order(NamedTuple):
    """All that a host is told. `libraries` are the folders from which a submission may import."""

    agent: Parcel | AgentFile | ForfeitError
    adapter: Parcel | None
    first_game: int
    libraries: list[str]
    limits: Limits
    output: Path

    def too_much_output(self) -> str:
        """Return the reason for a forfeit if the `output` file is over its limit."""
        limit = self.limits.output_limit
        if limit is not None and os.path.getsize(self.output) > limit * 10**6:
            return f"too much output: over the limit of {limit:g} MB"
        return ""


def serve(connection: Any, order: Order, clock: Any) -> None:
    """Load the agent, say whether that worked, and answer until the referee hangs up."""

    def send(*message: Any) -> None:
        connection.send_bytes(_ENCODER.encode(message).encode())

    def legal_moves() -> Any:
        send("legal_moves")
        return pickle.loads(connection.recv_bytes())[1]

    def allow_for_import(*arguments: Any) -> None:
        clock[1] = order.limits.import_timeout or inf

    _set_apart(order.output)
    if hasattr(os, "register_at_fork"):  # or the agent's own child could hide this one's death
        os.register_at_fork(after_in_child=connection.close)
    with ExitStack() as stack, suppress(EOFError, OSError):
        try:
            player, notes = _load(order, stack)
        except BaseException as error:
            reason = str(error) if isinstance(error, BadAgentError) else describe(error)
            send("forfeit", 0.0, reason, own_traceback(error.__cause__ or error))
            return
        sys.meta_path.insert(0, SimpleNamespace(find_spec=allow_for_import))
        send("answer", 0.0, notes)
        while True:
            seeds, seen = pickle.loads(connection.recv_bytes())
            if seeds is not None:
                player.begin(seeds)
            try:
                answer = player.ask(seen, legal_moves)
            except ForfeitError as forfeit:
                send("forfeit", player.seconds, str(forfeit), forfeit.details)
                continue
            try:
                send("answer", player.seconds, answer)
            except Exception as error:
                send("forfeit", player.seconds, f"illegal move {brief(answer)}: {error}", "")


def _set_apart(output: Path) -> None:
    """Leave the referee's process group, and send all output to a file, that of C code too."""
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    if sys.platform == "linux":  # never outlive the supervisor
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    file = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    os.close(file)
    sys.stdout = sys.stderr = open(  # noqa: SIM115
        1, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False
    )
    faulthandler.enable()


def _load(order: Order, stack: ExitStack) -> tuple[LocalAgent, list[str]]:
    seed_the_system_too()
    chance, notes = GlobalChance(), list[str]()
    adapter = order.adapter and order.adapter.unpack()[0]
    chance.begin(0, "import")  # a file may draw random weights as it is imported
    if isinstance(order.agent, AgentFile):
        os.environ["MPLGAMES_HOME"] = str(order.output.with_name("records"))
        agent = order.agent.load_alone(order.libraries, notes)
        check_agent(adapter(agent) if adapter else agent)
    else:
        assert isinstance(order.agent, Parcel)
        agent = stack.enter_context(order.agent.opened(order.first_game))
    limit = stack.enter_context(TimeLimit(order.limits.move_timeout))
    player = LocalAgent(agent, chance, limit, adapter)
    player.passes_on = ()  # no Ctrl+C reaches this process
    return player, notes


def receive(connection: Any) -> Any:
    """Wait for a host's message."""
    return json.loads(connection.recv_bytes(LONGEST_MESSAGE).decode())


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # an array, one of its numbers, or a tensor
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    raise TypeError("an answer is made of numbers, strings, and lists, sets or arrays of them")


_ENCODER = json.JSONEncoder(default=_plain)


def question(seeds: AgentSeeds | None, seen: Any) -> bytes:
    """Return the message that shows a host what a player sees, with the seeds of a new game."""
    _QuestionPickler(file := io.BytesIO(), 5).dump((seeds, seen))
    return file.getvalue()


class _QuestionPickler(pickle.Pickler):
    """Sends a user's classes and functions too, which the host cannot import."""

    def reducer_override(self, item: Any) -> Any:
        if type(item) is np.ndarray and item.dtype.kind in "biuf":  # 3 times as fast as its own way
            return _array, (item.tobytes(), item.dtype.str, item.shape, item.flags.writeable)
        if isinstance(item, type | FunctionType) and (parcel := _parcel_of(item)):
            return _found_or_unpacked, (item.__module__, item.__qualname__, parcel)
        return NotImplemented


def _array(data: bytes, dtype: str, shape: tuple[int, ...], writeable: bool) -> Any:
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
