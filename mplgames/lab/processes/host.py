"""The process that holds one agent, and answers the parent's questions."""

import faulthandler
import os
import pickle
import sys
from contextlib import ExitStack, suppress
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from ..agent_files import AgentFile
from ..chance import AgentChance
from ..contestant import LocalAgent, check_agent, local_agent
from ..errors import BadAgentError, ForfeitError, describe, own_traceback
from ..timeout import TimeLimit
from .messages import HostOrder, encode

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def serve(connection: "Connection[Any, Any]", order: HostOrder) -> None:
    """Load the agent, say "ready" or "forfeit", and answer until the parent hangs up."""
    _redirect_output(order.output)
    if hasattr(os, "register_at_fork"):  # or the agent's own child could hide this one's death
        os.register_at_fork(after_in_child=connection.close)
    with ExitStack() as stack:
        try:
            player = _load(order, stack)
        except BadAgentError as error:
            connection.send_bytes(encode("forfeit", 0.0, str(error), ""))
            return
        except BaseException as error:
            connection.send_bytes(encode("forfeit", 0.0, describe(error), own_traceback(error)))
            return
        connection.send_bytes(encode("ready"))
        with suppress(EOFError, OSError):
            while True:
                seeds, seen = pickle.loads(connection.recv_bytes())
                if seeds is not None:
                    player.begin(seeds)
                connection.send_bytes(_reply(player, seen))


def _redirect_output(path: str) -> None:
    """Send all output to a file, that of C code and of child processes too."""
    file = os.open(path, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    os.close(file)
    sys.stdout = sys.stderr = open(  # noqa: SIM115
        1, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False
    )
    faulthandler.enable()


def _load(order: HostOrder, stack: ExitStack) -> LocalAgent:
    agent = pickle.loads(order.agent)
    if isinstance(agent, AgentFile):
        sys.dont_write_bytecode = True
        sys.argv = [str(agent.path)]
        os.environ["MPLGAMES_HOME"] = order.scratch
        os.chdir(agent.path.parent if agent.owns_folder else order.scratch)
        chance = AgentChance(None)
        with chance.borrowed():  # a file may draw random weights as it is imported
            chance.seed(0)
            agent = stack.enter_context(agent.opened())
        check_agent(agent)
    limit = stack.enter_context(TimeLimit(order.limits.move_timeout))
    player = stack.enter_context(local_agent(agent, limit))
    player.passes_on = ()  # no Ctrl+C reaches this process
    return player


def _reply(player: LocalAgent, seen: Any) -> bytes:
    try:
        answer = player.ask(seen)
    except ForfeitError as forfeit:
        return encode("forfeit", player.seconds, str(forfeit), forfeit.details)
    try:
        return encode("answer", player.seconds, answer)
    except Exception as error:
        return encode("forfeit", player.seconds, f"illegal move {brief(answer)}: {error}", "")
