"""The process that holds one agent, and answers the referee's questions."""

import ctypes
import faulthandler
import os
import signal
import sys
from contextlib import ExitStack, suppress
from math import inf
from pathlib import Path
from reprlib import repr as brief
from types import SimpleNamespace
from typing import Any, NamedTuple

from .chance import GlobalChance, seed_the_system_too
from .channel import Channel
from .contestant import LocalAgent, check_agent
from .errors import BadAgentError, ForfeitError, describe, own_traceback
from .parcel import Parcel
from .scripts import AgentFile
from .timeout import TimeLimit

#: The places in a `clock`, which the three processes share: when the host must have replied,
#: the seconds that it may add because it is importing, and its thinking time in this game.
DEADLINE, IMPORT_ALLOWANCE, THINKING = range(3)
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

    def legal_moves() -> Any:
        channel.answer("legal_moves")
        return channel.question()[1]

    def allow_for_import(*arguments: Any) -> None:
        clock[IMPORT_ALLOWANCE] = order.limits.import_timeout or inf

    _set_apart(order.output)
    channel = Channel(connection, is_host=True)
    with ExitStack() as stack, suppress(EOFError, OSError):
        try:
            player, notes = _load(order, stack)
        except BaseException as error:
            reason = str(error) if isinstance(error, BadAgentError) else describe(error)
            channel.answer("forfeit", (reason, own_traceback(error)))
            return
        sys.meta_path.insert(0, SimpleNamespace(find_spec=allow_for_import))
        channel.answer("answer", notes)
        while True:
            seeds, seen = channel.question()
            if seeds is not None:
                player.begin(seeds)
            try:
                kind, value = "answer", player.ask(seen, legal_moves)
            except ForfeitError as forfeit:
                kind, value = "forfeit", (str(forfeit), forfeit.details)
            clock[THINKING] = player.seconds
            try:
                channel.answer(kind, value)
            except Exception as error:
                channel.answer("forfeit", (f"illegal move {brief(value)}: {error}", ""))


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
    adapter = order.adapter.unpack()[0] if order.adapter else None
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
