"""Playing every agent against every other.

One referee holds a host for each agent, and lends two at a time to one of its workers. So an agent
is loaded once, unless it crashes or memory runs short. Between its matches a host is paused.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

import psutil

from .game_records import Chunk, pack_games
from .game_runner import GameRunner
from .jobs import Job
from .outcome import Outcome
from .pickling import PickledValue
from .referee import Referee
from .referee_pool import run_task, start_referee, wait_for
from .remote import RemoteAgent
from .schedule import Schedule
from .seeding import PlayerGenerators

#: With less free memory than this, waiting agents are unloaded before another is loaded.
SPARE_MEGABYTES = 500
_FINISHED = "finished"


class Loaded(NamedTuple):
    """A report that the agent with this number has been loaded, or has failed to load."""

    number: int
    outcome: Outcome


class Match(NamedTuple):
    """A report of two agents' games. `chunks` has the same games from each agent's side."""

    pair: tuple[int, ...]
    chunks: list[Chunk]


def play_round_robin(
    jobs: list[Job],
    schedule: Schedule,
    workers: int,
    preload: Sequence[str],
    receive: Callable[[Loaded | Match], object],
) -> bool:
    """Play a tournament, and call `receive` with each report. Return False after Ctrl+C."""
    arguments = jobs, PickledValue(schedule), SPARE_MEGABYTES

    def forward_reports() -> None:
        for report in run_task(process, _run_tournament, *arguments):
            if report == _FINISHED:
                return
            receive(report)
        raise OSError("the process that ran the tournament has stopped: see any error above")

    workers = min(workers, len(jobs))
    with (
        suppress(KeyboardInterrupt),
        ThreadPoolExecutor(1) as thread,
        start_referee(schedule, preload, len(jobs), workers) as process,
    ):
        wait_for({thread.submit(forward_reports)})
        return True
    return False


def _run_tournament(referee: Referee, jobs: list[Job], schedule: PickledValue, spare: float) -> str:
    """In the referee's process, load every agent and then play every pair."""
    round_robin = _RoundRobin(referee, jobs, spare)
    round_robin.load_all()
    round_robin.play_all(schedule)
    return _FINISHED


class _RoundRobin:
    """Schedules a tournament's loading and matches on the referee's workers.

    `_waiting` holds the agents that no worker is using, by their numbers.
    """

    def __init__(self, referee: Referee, jobs: list[Job], spare_megabytes: float) -> None:
        self._referee = referee
        self._spare_megabytes = spare_megabytes
        self._waiting: dict[int, RemoteAgent] = {}
        self._submitted: dict[Future[_WorkerResult], tuple[int, ...]] = {}
        for number, job in enumerate(jobs):
            folder = referee.folder / str(number)
            folder.mkdir()
            self._waiting[number] = referee.remote_agent(job, number, folder)

    def load_all(self) -> None:
        """Load every agent, several at once."""
        to_load = deque(self._waiting)
        while to_load or self._submitted:
            if to_load and self._has_free_worker():
                self._submit((to_load.popleft(),), _load)
            else:
                (number,), _ = self._collect()
                self._referee.report(Loaded(number, self._waiting[number].outcome))

    def play_all(self, schedule: PickledValue) -> None:
        """Play every pair of the agents that could be loaded.

        Each meets the others in the order of their numbers. So even an agent that remembers its
        earlier games gets the same results with any number of workers.
        """
        players = sorted(number for number, agent in self._waiting.items() if agent.outcome.ran)
        to_meet = {one: deque(other for other in players if other != one) for one in players}
        while self._submitted or any(to_meet.values()):
            # A pair is ready if both agents are waiting, and each is the other's next opponent.
            next_opponent = {
                one: to_meet[one][0] for one in sorted(self._waiting) if to_meet.get(one)
            }
            ready = [
                (one, other)
                for one, other in next_opponent.items()
                if next_opponent.get(other) == one
            ]
            if ready and self._has_free_worker():
                pair = ready[0]
                for number in pair:
                    to_meet[number].popleft()
                self._submit(pair, _play, schedule)
            else:
                self._referee.report(Match(*self._collect()))

    def _has_free_worker(self) -> bool:
        return len(self._submitted) < self._referee.setup.workers

    def _submit(
        self, numbers: tuple[int, ...], task: "Callable[..., _WorkerResult]", *arguments: object
    ) -> None:
        """Have a worker run `task` on the agents with these numbers."""
        agents = [self._waiting.pop(number) for number in numbers]
        if any(not agent.is_running and agent.permanent_forfeit is None for agent in agents):
            self._free_memory()
        self._submitted[self._referee.workers.submit(task, agents, *arguments)] = numbers

    def _collect(self) -> tuple[tuple[int, ...], list[Chunk]]:
        """Wait for a worker to finish, and return the numbers of its agents and their games."""
        finished = wait(self._submitted, return_when=FIRST_COMPLETED).done.pop()
        numbers = self._submitted.pop(finished)
        agents, chunks = finished.result()
        self._waiting.update(zip(numbers, agents, strict=True))
        return numbers, chunks

    def _free_memory(self) -> None:
        """Stop the hosts of waiting agents until enough memory is free to load another agent."""
        for number in sorted(self._waiting, reverse=True):  # the last will be needed last
            if psutil.virtual_memory().available > self._spare_megabytes * 10**6:
                return
            if self._waiting[number].is_running:
                self._waiting[number].stop()


#: What a worker returns: the agents as they are now, and each one's games.
_WorkerResult = tuple[list[RemoteAgent], list[Chunk]]


def _load(agents: list[RemoteAgent]) -> _WorkerResult:
    """In a worker, load agents and leave their hosts paused."""
    for agent in agents:
        agent.load()
    _send_to_supervisors(agents, "pause")
    return agents, []


def _play(agents: list[RemoteAgent], pickled_schedule: PickledValue) -> _WorkerResult:
    """In a worker, play all the games between two agents, and leave their hosts paused."""
    _send_to_supervisors(agents, "resume")
    for agent in agents:
        agent.begin_match()
    with pickled_schedule.in_use(0) as schedule:
        runner = GameRunner(schedule, PlayerGenerators(), *agents)
        games = [runner.play_for_both_sides(number) for number in range(schedule.games)]
    _send_to_supervisors(agents, "pause")
    return agents, [pack_games(list(side)) for side in zip(*games, strict=True)]


def _send_to_supervisors(agents: list[RemoteAgent], request: str) -> None:
    """Send "pause" or "resume" to the supervisor of each agent whose host is running."""
    for agent in agents:
        if agent.is_running:
            agent.supervisor.request(request)
