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

from .chance import PlayerGenerators
from .jobs import Job
from .outcome import Outcome
from .pickling import PickledValue
from .referee import Referee
from .referee_pool import run_task, start_referee, wait_for
from .remote import RemoteAgent
from .runner import Chunk, GameRunner, pack
from .schedule import Schedule

#: With less free memory than this, waiting agents are unloaded before another is loaded.
SPARE_MEGABYTES = 500
_FINISHED = "finished"


class Loaded(NamedTuple):
    """How the loading of the agent with this number went."""

    number: int
    outcome: Outcome


class Match(NamedTuple):
    """The games of two agents, by their numbers, and the same games from each one's side."""

    pair: tuple[int, ...]
    chunks: list[Chunk]


def play_round_robin(
    jobs: list[Job],
    schedule: Schedule,
    workers: int,
    preload: Sequence[str],
    receive: Callable[[Loaded | Match], object],
) -> bool:
    """Pass `receive` each report as it comes. Return False if Ctrl+C ended the run."""
    arguments = jobs, PickledValue(schedule), SPARE_MEGABYTES

    def follow() -> None:
        for report in run_task(process, _run, *arguments):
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
        wait_for({thread.submit(follow)})
        return True
    return False


def _run(referee: Referee, jobs: list[Job], schedule: PickledValue, spare: float) -> str:
    round_robin = _RoundRobin(referee, jobs, spare)
    round_robin.load_all()
    round_robin.play_all(schedule)
    return _FINISHED


class _RoundRobin:
    """The referee's side. `_waiting` holds the agents that no worker has, by their numbers."""

    def __init__(self, referee: Referee, jobs: list[Job], spare_megabytes: float) -> None:
        self._referee, self._spare_megabytes = referee, spare_megabytes
        self._waiting: dict[int, RemoteAgent] = {}
        self._lent: dict[Future[_Returned], tuple[int, ...]] = {}
        for number, job in enumerate(jobs):
            folder = referee.folder / str(number)
            folder.mkdir()
            self._waiting[number] = referee.remote_agent(job, number, folder)

    def load_all(self) -> None:
        """Load every agent, several at once."""
        to_load = deque(self._waiting)
        while to_load or self._lent:
            if to_load and self._has_free_worker():
                self._lend((to_load.popleft(),), _load)
            else:
                (number,), _ = self._take_back()
                self._referee.report(Loaded(number, self._waiting[number].outcome))

    def play_all(self, schedule: PickledValue) -> None:
        """Play every pair of the agents that could be loaded.

        Each meets the others in the order of their numbers. So even an agent that remembers its
        earlier games gets the same results with any number of workers.
        """
        players = sorted(number for number, agent in self._waiting.items() if agent.outcome.ran)
        to_meet = {one: deque(other for other in players if other != one) for one in players}
        while self._lent or any(to_meet.values()):
            free = {one: to_meet[one][0] for one in sorted(self._waiting) if to_meet.get(one)}
            ready = [(one, other) for one, other in free.items() if free.get(other) == one]
            if ready and self._has_free_worker():
                pair = ready[0]
                for number in pair:
                    to_meet[number].popleft()
                self._lend(pair, _play, schedule)
            else:
                self._referee.report(Match(*self._take_back()))

    def _has_free_worker(self) -> bool:
        return len(self._lent) < self._referee.setup.workers

    def _lend(
        self, numbers: tuple[int, ...], task: "Callable[..., _Returned]", *arguments: object
    ) -> None:
        agents = [self._waiting.pop(number) for number in numbers]
        if any(not agent.is_running and agent.standing_forfeit is None for agent in agents):
            self._make_room()
        self._lent[self._referee.workers.submit(task, agents, *arguments)] = numbers

    def _take_back(self) -> tuple[tuple[int, ...], list[Chunk]]:
        """Wait for a worker to finish, and return the numbers of its agents and their games."""
        finished = wait(self._lent, return_when=FIRST_COMPLETED).done.pop()
        numbers = self._lent.pop(finished)
        agents, chunks = finished.result()
        self._waiting.update(zip(numbers, agents, strict=True))
        return numbers, chunks

    def _make_room(self) -> None:
        for number in sorted(self._waiting, reverse=True):  # the last will be needed last
            if psutil.virtual_memory().available > self._spare_megabytes * 10**6:
                return
            if self._waiting[number].is_running:
                self._waiting[number].stop()


#: What a worker hands back: the agents as they are now, and each one's games.
_Returned = tuple[list[RemoteAgent], list[Chunk]]


def _load(agents: list[RemoteAgent]) -> _Returned:
    for agent in agents:
        agent.load()
    _tell_hosts(agents, "pause")
    return agents, []


def _play(agents: list[RemoteAgent], pickled_schedule: PickledValue) -> _Returned:
    _tell_hosts(agents, "resume")
    for agent in agents:
        agent.begin_match()
    with pickled_schedule.in_use(0) as schedule:
        runner = GameRunner(schedule, PlayerGenerators(), *agents)
        games = [runner.play_for_all(number) for number in range(schedule.games)]
    _tell_hosts(agents, "pause")
    return agents, [pack(list(side)) for side in zip(*games, strict=True)]


def _tell_hosts(agents: list[RemoteAgent], request: str) -> None:
    for agent in agents:
        if agent.is_running:
            agent.supervisor.request(request)
