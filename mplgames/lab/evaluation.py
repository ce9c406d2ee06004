"""`evaluate` and `compare`: many seeded games, in this process or on joblib's workers."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from reprlib import repr as brief
from typing import Any

from ..core.agents import Agent, name_of
from ..core.progress import progress_bar
from ..core.rules import Rules
from ..core.validation import boolean, real_number, whole_number
from .results.comparison import Comparison
from .results.results import Results
from .running.contestant import LocalAgent, check_agent
from .running.game_records import Chunk, pack_games
from .running.game_runner import GameRunner
from .running.jobs import Job, Limits
from .running.pickling import PickledValue, UnsendableError
from .running.schedule import Schedule
from .running.seeding import (
    PlayerGenerators,
    is_system_randomness_replaced,
    replace_system_randomness,
)
from .running.timeout import TimeLimit

#: The most games that a worker plays as one task.
LARGEST_CHUNK = 500


def evaluate(
    agent: Agent,
    board: Rules | Iterable[Rules],
    games: int | None = None,
    *,
    opponent: Agent | None = None,
    openings: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    move_timeout: float | None = None,
    max_moves: int = 100_000,
    progress: bool = True,
    name: str | None = None,
) -> Results:
    """Have an agent play many games, and return how it did.

    An agent that raises, answers with an illegal move or one that changes nothing, or runs out of
    time, forfeits that game. Ctrl+C returns the games that have finished.

    Parameters
    ----------
    agent : callable
        Given what a player sees, it returns a move. If it has an ``rng`` keyword, it is also given
        a `numpy.random.Generator` seeded for that game, and with a ``legal_moves`` keyword, the
        board's. A class gives a new instance for each game, and an instance is copied for each.
    board : Rules or list of Rules
        A board of any game, which gives the settings. One that was made from a picture, a file or
        tiles also gives the start. A list gives exactly these games, each as it stands.
    games : int, optional
        How many games to play. By default 100, or one on each board of a list.
    opponent : callable, optional
        The other agent, in a game for two. They take turns to begin.
    openings : int, optional
        How many random moves begin a game for two. Each opening is played from both sides. By
        default 2, or none if the rules have no `actions` or you gave a list of boards.
    seed : int
        Decides the games. A longer run with the same seed begins with the same ones.
    n_jobs : int, optional
        How many processes play, or -1 for one on each core. By default one, unless
        `joblib.parallel_config` says otherwise. It does not change the results.
    move_timeout : float, optional
        The seconds that the agent has for each answer.
    max_moves : int
        The most answers in one game, for games that an agent could keep up for ever.
    progress : bool
        Show a progress bar if the run takes more than a moment.
    name : str, optional
        What tables and plots call the agent. By default, the name of the function.

    Examples
    --------
    >>> from mplgames.minesweeper import Board, agents
    >>> len(evaluate(agents.simple, Board("beginner"), games=20))
    20
    """
    schedule = Schedule.from_arguments(board, games, seed, max_moves, opponent, openings)
    check_agent(agent)
    if move_timeout is not None:
        move_timeout = real_number("move_timeout", move_timeout, 0.001, 1e6)
    name = name_of(agent) if name is None else str(name)
    match = _Match(schedule, agent, opponent, move_timeout)
    workers = worker_count(n_jobs)
    chunks: list[Chunk] = []
    show = boolean("progress", progress)
    bar = progress_bar(schedule.games, show=show, desc=name, unit="game", delay=0.5, leave=False)
    with bar, suppress(KeyboardInterrupt):
        if workers > 1:
            try:
                _play_on_workers(match, workers, chunks, bar.update)
            except UnsendableError as error:
                problem = f"playing on one core, since workers cannot be sent everything: {error}"
                warnings.warn(problem, stacklevel=2)
                workers = 1
                chunks = []
        if workers == 1:
            _play_in_this_process(match, chunks, bar.update)
    return Results(name, schedule, chunks)


def compare(
    agents: Iterable[Agent] | Mapping[str, Agent],
    board: Rules | Iterable[Rules],
    games: int | None = None,
    **options: Any,
) -> Comparison:
    """Have several agents play the same games.

    Parameters
    ----------
    agents : list or dict
        The agents, or the agents by name.
    board, games, **options
        As for `evaluate`.
    """
    named = named_agents(agents)
    for agent in named.values():
        check_agent(agent)  # refuse a bad one before the others have played
    if isinstance(board, Iterator):  # each agent needs them all
        board = list(board)
    results = {}
    for name, agent in named.items():
        results[name] = evaluate(agent, board, games, name=name, **options)
        if results[name].interrupted:
            break
    return Comparison(results)


def named_agents(agents: Iterable[Agent] | Mapping[str, Agent]) -> dict[str, Agent]:
    """Return a list or a dict of agents as a dict by name, or raise ValueError if it is empty."""
    named: dict[str, Agent] = {}
    if isinstance(agents, Mapping):
        named = {str(name): agent for name, agent in agents.items()}
    elif isinstance(agents, Iterable):
        for number, agent in enumerate(agents, 1):
            name = name_of(agent)
            named[f"{name} ({number})" if name in named else name] = agent
    if not named:
        raise ValueError(f"agents must be a list or a dict of functions, not {brief(agents)}")
    return named


def worker_count(n_jobs: int | None) -> int:
    """Return how many processes `n_jobs` asks for."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1024, 1024) == 0:
        raise ValueError("n_jobs cannot be 0: use 1 for one process, or -1 for one on each core")
    if n_jobs is None and "joblib" not in sys.modules:  # then nobody has set another default
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(n_jobs))


@dataclass(frozen=True)
class _Match:
    """Which games are played, by whom, and how many seconds they have for a move."""

    schedule: Schedule
    agent: Agent
    opponent: Agent | None
    move_timeout: float | None

    @contextmanager
    def runner(self) -> Iterator[GameRunner]:
        """Yield a `GameRunner` for these agents, with its time limit and generators set up."""
        with TimeLimit(self.move_timeout) as limit, PlayerGenerators() as generators:
            agents = [self.agent] if self.opponent is None else [self.agent, self.opponent]
            players = [LocalAgent(agent, generators, limit) for agent in agents]
            yield GameRunner(self.schedule, generators, *players)

    def play(self, numbers: range) -> Chunk:
        """Play the games with these numbers, and return them packed."""
        with self.runner() as runner:
            return pack_games([runner.play(number) for number in numbers])

    def split(self, workers: int) -> Iterator[range]:
        """Yield ranges of game numbers that cover the schedule.

        The first are short, so that Ctrl+C loses little. So are the last, so that the workers
        finish together.
        """
        games = self.schedule.games
        start = 0
        while start < games:
            size = 1 + min(start // (2 * workers), (games - start) // (2 * workers), LARGEST_CHUNK)
            yield range(start, start + size)
            start += size


def _play_in_this_process(
    match: _Match, chunks: list[Chunk], advance: Callable[[int], object]
) -> None:
    """Play every game and add it to `chunks`. Call `advance` with 1 after each game."""
    with match.runner() as runner:
        for numbers in match.split(1):
            games = []
            try:
                for number in numbers:
                    games.append(runner.play(number))
                    advance(1)
            finally:  # Ctrl+C loses no finished game
                chunks.append(pack_games(games))


def _play_on_workers(
    match: _Match, workers: int, chunks: list[Chunk], advance: Callable[[int], object]
) -> None:
    """Play every game on joblib's workers, and add each finished batch to `chunks`."""
    from joblib import Parallel, delayed, parallel
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    if getattr(parallel.get_active_backend()[0], "uses_threads", False):
        task = delayed(match.play)
    else:
        task = partial(delayed(_play_pickled), PickledValue(match), is_system_randomness_replaced())
    # Only local workers run the initializer. joblib starts new workers when its arguments change,
    # so the workers always inherit the caller's current folder and environment.
    start = {
        "initializer": _exit_with_caller,
        "initargs": (os.getpid(), os.getcwd(), dict(os.environ)),
    }
    pool = Parallel(workers, return_as="generator_unordered", batch_size=1, **start)
    finished = pool(map(task, match.split(workers)))
    try:
        for chunk in finished:
            chunks.append(chunk)
            advance(len(chunk))
    except TerminatedWorkerError:  # go on as `grade` does, where a crash costs only its own game
        from .running.referee_pool import run_jobs

        agent = PickledValue(match.agent)
        limits = Limits(match.move_timeout)
        done = {chunk["number"][0] for chunk in chunks}
        jobs = [
            Job(agent, numbers, limits)
            for numbers in match.split(workers)
            if numbers.start not in done
        ]
        outcomes = run_jobs(jobs, match.schedule, match.opponent, limits, workers, advance)
        chunks += [outcome.chunk for outcome in outcomes]
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of cancelled tasks
            finished.close()


def _play_pickled(pickled: PickledValue, replaces_system_randomness: bool, numbers: range) -> Chunk:
    """In a worker, unpickle a `_Match` and play the games with these numbers."""
    if replaces_system_randomness:
        replace_system_randomness()
    with pickled.in_use(numbers.start) as match:
        return _Match.play(match, numbers)


def _exit_with_caller(caller: int, *surroundings: object) -> None:
    """Make this worker exit when the process `caller` does, which joblib does not arrange.

    `surroundings` is unused here. It only makes joblib restart its workers when it changes.
    """
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while any(parent.pid == caller for parent in psutil.Process().parents()):
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
