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

from .game_records import pack_games
from .game_runner import GameRunner
from .imports import is_library
from .jobs import Job
from .outcome import Outcome
from .pickling import PickledValue
from .remote import RemoteAgent
from .seeding import PlayerGenerators, replace_system_randomness
from .supervisor import Supervisor, close_in_forks
from .tracebacks import describe

#: What a referee reports after each game or check.
STEP_DONE = "step done"


class Setup(NamedTuple):
    """The settings with which a referee process starts."""

    start_method: str  # multiprocessing's
    preload: list[str]  # the slow modules that agents are likely to import
    supervisors: int  # how many agents it holds at once
    workers: int = 0  # how many processes of its own play games, in a tournament


class Referee:
    """The state of a referee process. Each task is a function that takes this first."""

    def __init__(self, installed: list[str], folder: Path, setup: Setup) -> None:
        self.folder, self.setup = folder, setup
        self._tasks = open(os.dup(0), "rb")  # noqa: SIM115
        self._reports = open(os.dup(1), "wb")  # noqa: SIM115
        # Keep the pipes to the caller private: printing goes to standard error, and input is empty.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        close_in_forks(self._tasks, self._reports)
        for name in setup.preload:
            import_module(name)
        gc.freeze()  # or a forked host's garbage collector would touch and copy the shared pages
        _allow_more_open_files()
        context: Any = multiprocessing.get_context(setup.start_method)
        self.supervisors = [
            Supervisor(context, folder / f"status{number}") for number in range(setup.supervisors)
        ]
        self._supervisor_processes = multiprocessing.active_children()
        if setup.workers:
            self.workers = start_workers(setup.workers, context)
        replace_system_randomness()  # not sooner: each worker needs the real thing once
        libraries = [path for path in sys.path if is_library(path) or path in installed]
        self._libraries = tuple(path for path in libraries if Path(path).resolve() != Path.cwd())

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
        """Run the tasks that arrive on standard input until that pipe closes, and then clean up."""
        with suppress(EOFError, pickle.UnpicklingError):
            # Tasks run in a thread, so that this loop notices at once when the pipe closes.
            while True:
                task_and_arguments = pickle.load(self._tasks)
                threading.Thread(
                    target=self._run_task, args=task_and_arguments, daemon=True
                ).start()
        for process in multiprocessing.active_children():
            if process not in self._supervisor_processes:
                process.kill()
        for supervisor in self.supervisors:
            supervisor.shut_down()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _run_task(self, task: Callable[..., object], *arguments: Any) -> None:
        """Run one task, and send its result, or its error as a ValueError, to the caller."""
        try:
            self.report(task(self, *arguments))
        except BaseException as error:  # from the rules, since an agent's error only forfeits
            problem = f"the games stopped, through no agent's fault, at {describe(error)}"
            self.report(ValueError(str(error) if isinstance(error, ValueError) else problem))


def main(installed: list[str], folder: str, setup: list[Any]) -> None:
    """Run a referee process.

    `installed` is the import path that Python began with, and `folder` is for temporary files.
    """
    Referee(installed, Path(folder), Setup(*setup)).serve()


def do_job(
    referee: Referee, job: Job, schedule: PickledValue | None, opponent: Job | None
) -> Outcome | None:
    """Load an agent, run its checks and play its games. Return None if a supervisor was lost."""
    with ExitStack() as stack:
        agents = []
        jobs = [job] if opponent is None else [job, opponent]
        for number, agent_job in enumerate(jobs):
            folder = TemporaryDirectory(dir=referee.folder, ignore_cleanup_errors=True)
            agent = referee.remote_agent(agent_job, number, Path(stack.enter_context(folder)))
            agents.append(stack.enter_context(agent))
        outcome = agents[0].outcome
        if opponent is not None and not agents[1].outcome.ran:  # or every student would win
            raise ValueError(f"the opponent {agents[1].outcome.load_error}")
        if schedule is not None:
            runner = GameRunner(
                stack.enter_context(schedule.in_use(0)), PlayerGenerators(), *agents
            )
            games = []
            for number in job.numbers:
                games.append(runner.play(number))
                referee.report(STEP_DONE)
            outcome.chunk = pack_games(games)
        for name in job.check_names:
            if outcome.ran:
                agents[0].check(name)
            referee.report(STEP_DONE)
    if any(supervisor.is_lost for supervisor in referee.supervisors):
        return None
    return outcome


def start_workers(count: int, context: Any) -> ProcessPoolExecutor:
    """Return a process pool whose workers have started, as forking is unsafe once threads run."""
    get_temp_dir()  # the workers then share this one, and leave none behind when they are killed
    workers = ProcessPoolExecutor(count, context, initializer=_prepare_worker)
    workers.submit(os.getpid).result()
    return workers


def _prepare_worker() -> None:
    """Make a new worker's randomness repeatable, and make the worker exit with its parent."""

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    # `tempfile` seeds its names when a process first uses it. That must come first, or every
    # worker would choose the same name for the socket that multiprocessing makes.
    TemporaryDirectory().cleanup()
    replace_system_randomness()
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _allow_more_open_files() -> None:
    """Raise the limit on open files, which may be 256. Each agent in a tournament needs several."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(10_000, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
