"""Sharing an evaluation's games among joblib's workers."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..core.agents import Agent
from ..core.validation import whole_number
from .agent_files import AgentFile
from .contestant import local_agent
from .runner import Chunk, GameRunner, pack
from .schedule import Schedule
from .timeout import TimeLimit

#: The work in one task: enough to dwarf the cost of sending it, too little to miss after Ctrl+C.
CHUNK_SECONDS = 0.25
MAX_CHUNK = 2000


@dataclass(frozen=True)
class Match:
    """Who plays, and how many seconds they have for a move."""

    agent: Agent | AgentFile
    opponent: Agent | None
    move_timeout: float | None

    def play(self, schedule: Schedule) -> Chunk:
        """Play some games in this process."""
        with ExitStack() as stack:
            limit = stack.enter_context(TimeLimit(self.move_timeout))
            sources = [each for each in (self.agent, self.opponent) if each is not None]
            players = [stack.enter_context(local_agent(each, limit)) for each in sources]
            return pack(map(GameRunner(schedule, *players).play, schedule.numbers))


class ChunkSizer:
    """Splits the games' numbers into chunks, sized by how long games have been taking.

    joblib's own batching would make a task of each game, and so pay for a chunk's set-up each time.
    """

    def __init__(self, games: int, workers: int) -> None:
        self._games, self._workers, self._size = games, workers, 1

    def __iter__(self) -> Iterator[range]:
        start = 0
        while start < self._games:
            # Smaller towards the end, so that the workers finish together.
            size = max(1, min(self._size, (self._games - start) // (2 * self._workers)))
            yield range(start, start + size)
            start += size

    def learn_from(self, done: Chunk) -> None:
        """Adjust the size of the chunks to come. A few quick games may be luck, so grow slowly."""
        fitting = int(len(done.rows) * CHUNK_SECONDS / max(done.duration, 1e-6))
        self._size = min(fitting, 4 * len(done.rows), MAX_CHUNK)


def checked_jobs(n_jobs: int | None) -> int | None:
    """Return `n_jobs` if joblib could take it."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1024, 1024) == 0:
        raise ValueError("n_jobs cannot be 0: use 1 for one process, or -1 for one on each core")
    return n_jobs


def play_on_workers(
    match: Match, schedule: Schedule, n_jobs: int | None, advance: Callable[[int], object]
) -> list[Chunk]:
    """Play all games, or those that finish before Ctrl+C. `advance` is told how many more did."""
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    # Workers share an agent's large arrays through a file, and "c" lets them write to their own.
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    sizer = ChunkSizer(len(schedule.numbers), effective_n_jobs(n_jobs))
    chunks: list[Chunk] = []
    finished = None
    try:
        finished = parallel(delayed(match.play)(schedule.part(numbers)) for numbers in sizer)
        for done in finished:
            chunks.append(done)
            if done.interrupted:
                break
            sizer.learn_from(done)
            advance(len(done.rows))
    except KeyboardInterrupt:
        pass
    except TerminatedWorkerError:
        chunks += _play_the_rest_apart(match, schedule, chunks, effective_n_jobs(n_jobs), advance)
    finally:
        if finished is not None:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                finished.close()
    return chunks


def _play_the_rest_apart(
    match: Match,
    schedule: Schedule,
    played: list[Chunk],
    workers: int,
    advance: Callable[[int], object],
) -> list[Chunk]:
    """Finish a run in which a worker crashed, with the boards here and the agents elsewhere.

    That is slower, but a crash then costs only its own game.
    """
    from .processes.messages import Limits
    from .processes.pool import Job, Opponent, play_jobs

    done = {number for chunk in played for number in chunk.rows["number"].tolist()}
    jobs = []
    for is_done, run in groupby(schedule.numbers, done.__contains__):
        if not is_done:
            numbers = list(run)
            for piece in np.array_split(numbers, min(len(numbers), 8 * workers)):
                jobs.append(Job(match.agent, schedule.part(range(piece[0], piece[-1] + 1))))
    limits = Limits(match.move_timeout)
    opponent = None if match.opponent is None else Opponent(match.opponent, limits)
    outcomes = play_jobs(jobs, opponent, limits, workers, advance)
    return [outcome.chunk for outcome in outcomes.values()]
