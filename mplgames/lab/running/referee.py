"""A referee: a process that holds the boards, and runs the games of agents in other processes.

`referee_pool` starts it, and sends it tasks.
"""

import gc
import multiprocessing
import os
import pickle
import shutil
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing.util import get_temp_dir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from .chance import PlayerGenerators, seed_the_system_too
from .errors import describe, is_library
from .jobs import Job
from .outcome import Outcome
from .pickling import PickledValue
from .remote import RemoteAgent
from .runner import GameRunner, pack
from .supervisor import Supervisor, close_in_forks

#: What a referee reports after each game or check.
STEP_DONE = "step done"


class Setup(NamedTuple):
    """How a referee starts."""

    start_method: str  # multiprocessing's
    preload: list[str]  # the slow modules that agents are likely to import
    supervisors: int  # how many agents it holds at once
    workers: int = 0  # how many processes of its own play games, in a tournament


class Referee:
    """What a task may use. A task is a function of this and of the task's own arguments."""

    def __init__(self, installed: list[str], folder: Path, setup: Setup) -> None:
        self.folder, self.setup = folder, setup
        self._orders = open(os.dup(0), "rb")  # noqa: SIM115
        self._reports = open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        close_in_forks(self._orders, self._reports)
        for name in setup.preload:
            import_module(name)
        gc.freeze()  # or a host's garbage collector would touch, and so copy, all that it shares
        _allow_more_open_files()
        context: Any = multiprocessing.get_context(setup.start_method)
        self.supervisors = [
            Supervisor(context, folder / f"status{number}") for number in range(setup.supervisors)
        ]
        self._not_workers = multiprocessing.active_children()
        seed_the_system_too()
        if setup.workers:
            self.workers = start_workers(setup.workers, context)
        libraries = [each for each in sys.path if is_library(each) or each in installed]
        self._libraries = tuple(each for each in libraries if Path(each).resolve() != Path.cwd())

    def remote_agent(self, job: Job, number: int, folder: Path) -> RemoteAgent:
        """Return an agent that is not loaded yet, under the supervisor of this number."""
        job = job._replace(libraries=self._libraries)
        return RemoteAgent(job, self.supervisors[number], folder)

    def report(self, message: object) -> None:
        """Send a message to the caller."""
        with suppress(OSError):  # the caller has gone
            pickle.dump(message, self._reports)
            self._reports.flush()

    def serve(self) -> None:
        """Do the tasks that come on standard input, until the caller hangs up or dies."""
        with suppress(EOFError, pickle.UnpicklingError):
            while True:  # a thread works, so that this one notices at once when the caller hangs up
                order = pickle.load(self._orders)
                threading.Thread(target=self._do, args=order, daemon=True).start()
        for process in multiprocessing.active_children():
            if process not in self._not_workers:
                process.kill()
        for supervisor in self.supervisors:
            supervisor.dismiss()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _do(self, task: Callable[..., object], *arguments: Any) -> None:
        try:
            self.report(task(self, *arguments))
        except BaseException as error:  # of the rules, since an agent's only forfeits
            problem = f"the games stopped, through no agent's fault, at {describe(error)}"
            self.report(ValueError(str(error) if isinstance(error, ValueError) else problem))


def main(installed: list[str], folder: str, setup: list[Any]) -> None:
    """Be a referee.

    `installed` is the path that Python began with, and `folder` is for temporary files.
    """
    Referee(installed, Path(folder), Setup(*setup)).serve()


def do_job(
    referee: Referee, job: Job, schedule: PickledValue | None, opponent: Job | None
) -> Outcome | None:
    """Load an agent, run its checks and play its games. Return None if a supervisor was lost."""
    with ExitStack() as stack:
        agents = []
        for number, each in enumerate([job] if opponent is None else [job, opponent]):
            folder = TemporaryDirectory(dir=referee.folder, ignore_cleanup_errors=True)
            agent = referee.remote_agent(each, number, Path(stack.enter_context(folder)))
            agents.append(stack.enter_context(agent))
        outcome = agents[0].outcome
        if opponent is not None and not agents[1].outcome.ran:  # which must not hand out wins
            raise ValueError(f"the opponent {agents[1].outcome.load_error}")
        if schedule is not None:
            runner = GameRunner(
                stack.enter_context(schedule.in_use(0)), PlayerGenerators(), *agents
            )
            games = []
            for number in job.numbers:
                games.append(runner.play(number))
                referee.report(STEP_DONE)
            outcome.chunk = pack(games)
        for name in job.check_names:
            if outcome.ran:
                agents[0].check(name)
            referee.report(STEP_DONE)
    return None if any(each.is_lost for each in referee.supervisors) else outcome


def start_workers(count: int, context: Any) -> ProcessPoolExecutor:
    """Return a pool whose processes are running, since a fork is unsafe once there are threads."""
    get_temp_dir()  # the workers then share this one, and leave none behind when they are killed
    workers = ProcessPoolExecutor(count, context, initializer=_prepare_worker)
    workers.submit(os.getpid).result()
    return workers


def _prepare_worker() -> None:
    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    seed_the_system_too()
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _allow_more_open_files() -> None:
    """Raise the limit, which may be as low as 256. Each agent in a tournament takes several."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(10_000, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
