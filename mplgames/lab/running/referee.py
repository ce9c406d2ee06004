"""Referees: processes that hold the boards, and run the games of agents in other processes."""

import gc
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ...core.agents import Agent
from ...core.grid import Grid
from ...core.rules import Rules
from ...games import GAMES
from .chance import GlobalChance, seed_the_system_too
from .errors import ForfeitError, describe, is_library
from .host import Job, Limits
from .parcel import Parcel
from .runner import Chunk, GameRunner, pack
from .schedule import Schedule
from .supervisor import RemoteAgent, Supervisor, SupervisorLostError

#: Elsewhere a fork is unsafe or impossible, and each host imports its libraries anew.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
#: How many seconds a referee may take to clear up, before it is killed.
PATIENCE = 10.0
#: A submission that goes over a limit in each of this many first games forfeits the rest unplayed.
HOPELESS_GAMES = 5
_LIMIT_REASONS = ("timeout", "out of memory", "too much output")
_HOPELESS = f"not played: it broke a limit in each of its first {HOPELESS_GAMES} games"
_STOPPED = "crashed: the process that ran its games was stopped"
#: What a referee reports after each game.
_GAME_OVER = "game over"
_PROGRAM = f"""
import json, sys
installed, (sys.path[:], *arguments) = sys.path[:], json.loads(sys.argv[1])
from {__name__} import main
main(installed, *arguments)
"""
_ENVIRONMENT = {
    "MPLBACKEND": "agg",  # plt.show() must not wait for anyone
    "PYTHONHASHSEED": "0",  # sets of strings have the same order in every run
    # Each agent gets one core, and a process with no threads is safe to fork.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
}


class Outcome(NamedTuple):
    """A job's agent as it was left, its games, whether it could be loaded, and notes on that."""

    agent: Any
    chunk: Chunk
    ran: bool
    notes: list[str]


def play_jobs(
    jobs: list[Job],
    schedule: Schedule,
    opponent: Agent | None,
    opponent_limits: Limits,
    workers: int,
    advance: Callable[[int], object],
) -> list[Outcome]:
    """Share jobs among referees, and return the outcomes of those that finish before Ctrl+C."""
    terms = Parcel(schedule), None if opponent is None else Parcel(opponent), opponent_limits
    waiting, outcomes = deque(enumerate(jobs)), {}

    def keep_busy(referee: Any) -> None:
        while waiting:
            try:
                number, job = waiting.popleft()
            except IndexError:  # another thread was quicker
                return
            reply = None
            with suppress(EOFError, OSError, ValueError):  # the referee has ended
                referee.stdin.write(pickle.dumps((job, *terms)))
                referee.stdin.flush()
                while (message := pickle.load(referee.stdout)) == _GAME_OVER:
                    advance(1)
                reply = None if referee.stdin.closed else message  # Ctrl+C may have cut it short
            if reply is None and not job.fault:
                waiting.appendleft((number, job._replace(fault=_STOPPED)))
                return
            if not isinstance(reply, Outcome):
                raise reply or OSError("cannot start a process for the games: see the error above")
            outcomes[number] = reply

    with suppress(KeyboardInterrupt):
        while waiting:  # once, unless submissions have stopped every referee
            with ThreadPoolExecutor(workers) as threads, ExitStack() as stack:
                referees = [stack.enter_context(_start(schedule.template)) for _ in jobs[:workers]]
                running = {threads.submit(keep_busy, referee) for referee in referees}
                while running:
                    ended, running = wait(running, 0.1)  # on Windows, Ctrl+C cannot end a wait
                    for thread in ended:
                        thread.result()
    return [outcomes[number] for number in sorted(outcomes)]


@contextmanager
def _start(board: Rules) -> Iterator[Any]:
    """Start a referee. In the end hang up, which makes it stop all that it started and exit."""
    names = {getattr(rules, "name", None) for rules in type(board).__mro__}
    preload = [game.module("agents").__name__ for game in GAMES if game.name in names]
    if isinstance(getattr(board, "grid", None), Grid):
        preload.append("scipy.signal")
    path, players = list(map(os.path.abspath, sys.path)), 1 if board.to_move is None else 2
    with TemporaryDirectory(prefix="mplgames-", ignore_cleanup_errors=True) as folder:
        arguments = json.dumps([path, folder, START_METHOD, preload, players])
        process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            # Out of the terminal's reach, so that Ctrl+C goes to the caller alone.
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        try:
            yield process
        finally:
            with process:
                with suppress(OSError, subprocess.TimeoutExpired):
                    process.stdin.close()
                    process.wait(PATIENCE)
                process.kill()


def main(installed: list[str], folder: str, method: str, preload: list[str], players: int) -> None:
    """Be a referee: play the jobs that come on standard input, until the caller hangs up or dies.

    `installed` is the path that Python began with, `folder` is for temporary files, `method` is how
    to start a process, and `preload` names the slow modules that agents are likely to import.
    """
    orders, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for name in preload:
        import_module(name)
    gc.freeze()  # or a host's garbage collector would touch, and so copy, all that it shares
    supervisors = [Supervisor(method, orders, replies) for _ in range(players)]
    seed_the_system_too()
    libraries = [each for each in sys.path if is_library(each) or each in installed]
    libraries = [each for each in libraries if Path(each).resolve() != Path.cwd()]

    def reply(message: object) -> None:
        with suppress(OSError):  # the caller has gone
            pickle.dump(message, replies)
            replies.flush()

    def play(job: Job, schedule: Parcel, opponent: Parcel | None, limits: Limits) -> Outcome:
        with ExitStack() as stack:
            place = stack.enter_context(TemporaryDirectory(dir=folder, ignore_cleanup_errors=True))
            job = job._replace(libraries=tuple(libraries), output=Path(place, "output"))
            agent = stack.enter_context(RemoteAgent(job, supervisors[0]))
            agents = [agent]
            if opponent is not None:
                other = Job(opponent, job.numbers, limits, output=Path(place, "opponent"))
                agents.append(stack.enter_context(RemoteAgent(other, supervisors[1])))
                if agents[1].standing_forfeit:  # which must not hand everyone a win
                    raise ValueError(f"the opponent {agents[1].standing_forfeit}")
            runner = GameRunner(stack.enter_context(schedule.opened(0)), GlobalChance(), *agents)
            games, over_limit, ran = [], 0, agent.standing_forfeit is None
            for number in job.numbers:
                games.append(runner.play(number))
                reply(_GAME_OVER)
                over_limit += games[-1][0].forfeit.startswith(_LIMIT_REASONS)
                if over_limit == len(games) == HOPELESS_GAMES and not isinstance(job.agent, Parcel):
                    agent.standing_forfeit = ForfeitError(_HOPELESS)
        return Outcome(job.agent, pack(games), ran, agent.notes)

    def answer(*request: Any) -> None:
        try:
            reply(play(*request))
        except SupervisorLostError:
            reply(None)
        except BaseException as error:  # of the rules, since an agent's only forfeits
            reply(ValueError(str(error) if isinstance(error, ValueError) else describe(error)))

    with suppress(EOFError, pickle.UnpicklingError):
        while True:  # a thread plays, so that this one notices at once when the caller hangs up
            threading.Thread(target=answer, args=pickle.load(orders), daemon=True).start()
    for supervisor in supervisors:
        supervisor.dismiss()
    shutil.rmtree(folder, ignore_errors=True)
