"""Playing an evaluation's games in this process, or sharing them among joblib's workers."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ...core.agents import Agent
from ...core.validation import whole_number
from .chance import GlobalChance, is_seeding_the_system, seed_the_system_too
from .contestant import LocalAgent
from .parcel import Parcel, UnsendableError
from .runner import Chunk, GameRunner, pack
from .schedule import Schedule
from .timeout import TimeLimit

LARGEST_CHUNK = 500
#: Told how many more games have finished.
Advance = Callable[[int], object]


class Match(NamedTuple):
    """Which games are played, by whom, and how many seconds they have for a move."""

    schedule: Schedule
    agent: Agent
    opponent: Agent | None
    move_timeout: float | None

    def play(self, numbers: Iterable[int]) -> Chunk:
        """Play some of the games in this process."""
        with TimeLimit(self.move_timeout) as limit, GlobalChance() as chance:
            agents = (each for each in (self.agent, self.opponent) if each is not None)
            players = (LocalAgent(each, chance, limit) for each in agents)
            return pack(map(GameRunner(self.schedule, chance, *players).play, numbers))


def worker_count(n_jobs: int | None) -> int:
    """Return how many processes `n_jobs` asks for."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1024, 1024) == 0:
        raise ValueError("n_jobs cannot be 0: use 1 for one process, or -1 for one on each core")
    if n_jobs is None and "joblib" not in sys.modules:  # then nobody has set another default
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(n_jobs))


def play_match(match: Match, n_jobs: int | None, advance: Advance) -> list[Chunk]:
    """Play all games, or those that finish before Ctrl+C."""
    workers, chunks = worker_count(n_jobs), list[Chunk]()
    try:
        if workers > 1:
            try:
                _play_on_workers(match, workers, chunks, advance)
                return chunks
            except UnsendableError as error:
                problem = f"playing on one core, since workers cannot be sent everything: {error}"
                warnings.warn(problem, stacklevel=3)
                chunks.clear()
        for numbers in _split(match.schedule.games, 1):
            chunks.append(match.play(_announced(numbers, advance)))
            if chunks[-1].interrupted:
                break
    except KeyboardInterrupt:
        pass
    return chunks


def _split(games: int, workers: int) -> Iterator[range]:
    """Yield chunks that start small, so Ctrl+C loses little, and end small, to end together."""
    start = 0
    while start < games:
        size = 1 + min(start // (2 * workers), (games - start) // (2 * workers), LARGEST_CHUNK)
        yield range(start, start + size)
        start += size


def _announced(numbers: range, advance: Advance) -> Iterator[int]:
    for number in numbers:
        yield number
        advance(1)


def _play_on_workers(match: Match, workers: int, chunks: list[Chunk], advance: Advance) -> None:
    from joblib import Parallel, delayed, parallel
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    if getattr(parallel.get_active_backend()[0], "uses_threads", False):
        task = delayed(match.play)
    else:
        task = partial(delayed(_play_task), Parcel(match), is_seeding_the_system())
    start = {"initializer": _end_with, "initargs": (os.getpid(),)}  # only local workers get this
    pool = Parallel(workers, return_as="generator_unordered", batch_size=1, **start)
    finished = pool(map(task, _split(match.schedule.games, workers)))
    try:
        for chunk in finished:
            chunks.append(chunk)
            advance(len(chunk.rows))
            if chunk.interrupted:
                break
    except TerminatedWorkerError:
        chunks += _play_the_rest_apart(match, chunks, workers, advance)
    finally:
        with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
            finished.close()


def _play_task(parcel: Parcel, seeds_the_system: bool, numbers: range) -> Chunk:
    if seeds_the_system:
        seed_the_system_too()
    with parcel.opened(numbers.start) as match:
        return Match.play(match, numbers)


def _end_with(caller: int) -> None:
    """Have this worker exit when the process that started it does, which joblib leaves undone."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while any(parent.pid == caller for parent in psutil.Process().parents()):
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _play_the_rest_apart(
    match: Match, played: list[Chunk], workers: int, advance: Advance
) -> list[Chunk]:
    """Finish a run in which a worker crashed. It is slower, but a crash costs only its own game."""
    from .host import Limits
    from .pool import play_jobs
    from .referee import Job, Terms

    done = {chunk.rows["number"][0] for chunk in played}
    agent, limits = Parcel(match.agent), Limits(match.move_timeout)
    opponent = None if match.opponent is None else Parcel(match.opponent)
    jobs = [Job(agent, each) for each in _split(match.schedule.games, workers)]
    terms = Terms(Parcel(match.schedule), limits, opponent, limits)
    rest = [job for job in jobs if job.numbers.start not in done]
    outcomes = play_jobs(rest, terms, match.schedule.template, workers, advance)
    return [outcome.chunk for outcome in outcomes]
