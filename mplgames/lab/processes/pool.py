"""Playing several agents at once, each in its own process."""

import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from importlib import import_module
from itertools import chain
from typing import NamedTuple

from ...core.agents import Agent
from ...core.grid import Grid
from ...core.rules import Rules
from ...games import GAMES
from ..agent_files import AgentFile
from ..errors import ForfeitError
from ..runner import Chunk, GameRunner, PlayedGame, pack
from ..schedule import Schedule
from .launcher import Launcher
from .messages import Limits
from .remote import RemoteAgent

#: An agent that goes over a limit in each of this many first games forfeits the rest unplayed.
HOPELESS_GAMES = 5
_LIMIT_REASONS = ("timeout", "out of memory", "too much output")


class Job(NamedTuple):
    """An agent and its games.

    With `gives_up`, a hopeless agent does not play them all. Where no agent was found, the error
    stands in its place, and every game is forfeited.
    """

    agent: Agent | AgentFile | ForfeitError
    schedule: Schedule
    gives_up: bool = False


class Opponent(NamedTuple):
    """The other player of every job, and its own limits."""

    agent: Agent
    limits: Limits


class Outcome(NamedTuple):
    """A job's games, and the traceback and output of its first forfeit."""

    chunk: Chunk
    details: str


def play_jobs(
    jobs: Sequence[Job],
    opponent: Opponent | None,
    limits: Limits,
    workers: int,
    advance: Callable[[int], object],
) -> dict[int, Outcome]:
    """Return the outcome of each job by its place, or of those that finish before Ctrl+C."""
    if not jobs:
        return {}
    workers = min(workers, len(jobs))
    preload = _slow_modules(jobs[0].schedule.template)
    # A launcher for each player at each of the tables where games are played.
    tables = [[Launcher(preload), Launcher(preload)] for _ in range(workers)]
    free_tables: queue.SimpleQueue[list[Launcher]] = queue.SimpleQueue()

    def play(job: Job) -> Outcome:
        launchers = free_tables.get()
        try:
            return _play(job, opponent, limits, launchers, advance)
        finally:
            free_tables.put(launchers)

    threads, futures = ThreadPoolExecutor(workers), []
    try:
        for launchers in tables:
            launchers[0].prepare()
            free_tables.put(launchers)
        for name in preload:  # the boards need them too, and so import them at the same time
            import_module(name)
        for job in jobs:
            futures.append(threads.submit(play, job))
        for future in futures:
            while not wait([future], 0.05).done:
                for launcher in chain(*tables):
                    launcher.enforce_deadline()
            future.result()
    except KeyboardInterrupt:
        pass
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for launcher in chain(*tables):
            launcher.close()
        threads.shutdown()
    return {
        place: future.result()
        for place, future in enumerate(futures)
        if not future.cancelled() and future.exception() is None
        if not future.result().chunk.interrupted
    }


def _play(
    job: Job,
    opponent: Opponent | None,
    limits: Limits,
    launchers: list[Launcher],
    advance: Callable[[int], object],
) -> Outcome:
    details: list[str] = []

    def games(agent: RemoteAgent, runner: GameRunner) -> Iterator[PlayedGame]:
        over_limit = 0
        for count, number in enumerate(job.schedule.numbers, 1):
            game = runner.play(number)
            if game.reason and not game.opponent_forfeited:
                over_limit += game.reason.startswith(_LIMIT_REASONS)
                if not details:
                    details.append(game.details)
            if job.gives_up and over_limit == count == HOPELESS_GAMES:
                reason = f"not played: it broke a limit in each of its first {count} games"
                agent.standing_forfeit = ForfeitError(reason)
            advance(1)
            yield game

    with ExitStack() as stack:
        agent = stack.enter_context(closing(RemoteAgent(job.agent, limits, launchers[0])))
        other = None
        if opponent is not None:
            other = stack.enter_context(closing(RemoteAgent(*opponent, launchers[1])))
        chunk = pack(games(agent, GameRunner(job.schedule, agent, other)))
    return Outcome(chunk, "".join(details))


def _slow_modules(board: Rules) -> list[str]:
    """Return what the agents of a game are likely to import."""
    names = {getattr(rules, "name", None) for rules in type(board).__mro__}
    modules = [game.module("agents").__name__ for game in GAMES if game.name in names]
    if isinstance(getattr(board, "grid", None), Grid):
        modules.append("scipy.signal")
    return modules
