"""The caller's side: starting referees, and sharing jobs among them."""

import json
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from ...core.agents import Agent
from ...core.grid import Grid
from ...games import GAMES
from . import referee
from .host import IN_SUBMISSION
from .jobs import Job, Limits
from .outcome import Outcome
from .pickling import PickledValue
from .schedule import Schedule
from .supervisor import STOPPED

#: Elsewhere a fork is unsafe or impossible, and each host imports its libraries anew.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
#: How many seconds a referee may take to clear up, before it is killed.
SHUTDOWN_SECONDS = 10.0
_PROGRAM = f"""
import json, sys
installed, (sys.path[:], *arguments) = sys.path[:], json.loads(sys.argv[1])
from {referee.__name__} import main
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


def run_jobs(
    jobs: list[Job],
    schedule: Schedule | None,
    opponent: Agent | None,
    opponent_limits: Limits,
    workers: int,
    advance: Callable[[int], object],
    preload: Sequence[str] = (),
) -> list[Outcome]:
    """Run jobs on up to `workers` referees. Return the outcomes that are complete before Ctrl+C.

    `advance` is called with 1 after each game or check. `preload` names modules to import once.
    """
    pickled_schedule = None if schedule is None else PickledValue(schedule)
    pickled_opponent = None if opponent is None else PickledValue(opponent)
    waiting = deque(enumerate(jobs))
    outcomes = {}

    def feed_referee(process: Any) -> None:
        """Give waiting jobs to one referee, until none is left or the referee has died."""
        while waiting:
            try:
                number, job = waiting.popleft()
            except IndexError:  # another thread was quicker
                return
            opponent_job = (
                None
                if pickled_opponent is None
                else Job(pickled_opponent, job.numbers, opponent_limits)
            )
            outcome = None
            for report in run_task(process, referee.do_job, job, pickled_schedule, opponent_job):
                if report != referee.STEP_DONE:
                    outcome = report
                    break
                advance(1)
            if outcome is None and job.fault:
                raise OSError("cannot start a process for the games: see the error above")
            if outcome is None:
                waiting.appendleft((number, job._replace(fault=STOPPED)))
                return
            outcomes[number] = outcome

    players = 1 if opponent is None else 2
    with suppress(KeyboardInterrupt):
        while waiting:  # once, unless submissions have stopped every referee
            with ThreadPoolExecutor(workers) as threads, ExitStack() as stack:
                processes = [
                    stack.enter_context(start_referee(schedule, preload, players))
                    for _ in range(min(workers, len(waiting)))
                ]
                wait_for({threads.submit(feed_referee, process) for process in processes})
    return [outcomes[number] for number in sorted(outcomes)]


def wait_for(running: set[Future[None]]) -> None:
    """Wait until these futures have finished, and raise the first error of any."""
    while running:
        ended, running = wait(running, 0.1)  # on Windows, Ctrl+C cannot end a longer wait
        for thread in ended:
            thread.result()


def run_task(process: Any, task: Callable[..., object], *arguments: object) -> Iterator[Any]:
    """Send a task to a referee, and yield its reports until the referee's process ends."""
    with suppress(OSError, ValueError):  # it has ended, as reading will show
        process.stdin.write(pickle.dumps((task, *arguments)))
        process.stdin.flush()
    while True:
        try:
            report = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return
        if process.stdin.closed:  # Ctrl+C may have cut the task short
            return
        if isinstance(report, ValueError):
            raise report
        yield report


@contextmanager
def start_referee(
    schedule: Schedule | None, preload: Sequence[str], agents: int, workers: int = 0
) -> Iterator[Any]:
    """Start a referee process, and yield it.

    On exit its input is closed, which makes it stop every process that it started and exit.
    """
    if IN_SUBMISSION in os.environ:  # a notebook that grades itself would do so without end
        raise ValueError("this cannot run while grading: begin the cell with '# grade: skip'")
    modules = [*_modules_for(schedule), *preload] if START_METHOD == "fork" else []
    setup = referee.Setup(START_METHOD, modules, agents, workers)
    path = [os.path.abspath(folder) for folder in sys.path]
    with TemporaryDirectory(prefix="mplgames-", ignore_cleanup_errors=True) as folder:
        process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, json.dumps([path, folder, setup])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            # In a process group of its own, so that Ctrl+C goes to the caller alone.
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        try:
            yield process
        finally:
            with process:
                with suppress(OSError, subprocess.TimeoutExpired):
                    process.stdin.close()
                    process.wait(SHUTDOWN_SECONDS)
                process.kill()


def _modules_for(schedule: Schedule | None) -> list[str]:
    """Return the slow modules that this game's agents are likely to import."""
    if schedule is None:
        return ["mplgames.lab.exercises", "scipy.signal"]
    board = schedule.template
    names = {getattr(rules, "name", None) for rules in type(board).__mro__}
    modules = [game.module("agents").__name__ for game in GAMES if game.name in names]
    if isinstance(getattr(board, "grid", None), Grid):
        modules.append("scipy.signal")
    return modules
