"""Sharing jobs among referees, each of which is a process."""

import json
import os
import pickle
import queue
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from ...core.grid import Grid
from ...core.rules import Rules
from ...games import GAMES
from .referee import Job, Outcome, Terms

#: Elsewhere a fork is unsafe or impossible, and each host imports its libraries anew.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
#: How many seconds a referee may take to clear up, before it is killed.
PATIENCE = 10.0

_PROGRAM = f"""
import json, sys
installed, (sys.path[:], *arguments) = sys.path[:], json.loads(sys.argv[1])
from {__package__}.referee import main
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


def play_jobs(
    jobs: Sequence[Job], terms: Terms, board: Rules, workers: int, advance: Callable[[int], object]
) -> list[Outcome]:
    """Return the outcome of each job, or of those that finish before Ctrl+C."""
    referees = [_Referee(terms, _slow_modules(board)) for _ in jobs[:workers]]
    free: queue.SimpleQueue[_Referee] = queue.SimpleQueue()
    for referee in referees:
        free.put(referee)

    def play(job: Job) -> Outcome:
        referee = free.get()
        try:
            return referee.play(job, advance)
        finally:
            free.put(referee)

    threads, futures = ThreadPoolExecutor(workers), []
    try:
        for job in jobs:
            futures.append(threads.submit(play, job))
        for future in futures:
            while not wait([future], 0.1).done:  # on Windows, Ctrl+C cannot end a longer wait
                pass
            future.result()
    except KeyboardInterrupt:
        pass
    finally:
        finished = [future for future in futures if future.done() and not future.exception()]
        threads.shutdown(wait=False, cancel_futures=True)
        for referee in referees:
            referee.is_dismissed = True
            referee.stop()
        threads.shutdown()
    return [future.result() for future in finished]


class _Referee:
    """The caller's handle on a referee, whose process is started when it is needed."""

    def __init__(self, terms: Terms, preload: list[str]) -> None:
        self._terms, self._preload = terms, preload
        self._process: subprocess.Popen[bytes] | None = None
        self.is_dismissed = False

    def play(self, job: Job, advance: Callable[[int], object]) -> Outcome:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        reply = None
        with suppress(EOFError, OSError, ValueError):
            if not self.is_dismissed:
                process.stdin.write(pickle.dumps((job, self._terms)))
                process.stdin.flush()
                while isinstance(message := pickle.load(process.stdout), int):  # so many more games
                    advance(message)
                reply = message
        if isinstance(reply, Outcome):
            return reply
        self.stop()
        if reply is None and not (self.is_dismissed or job.fault):
            fault = "crashed: the process that ran its games was stopped"
            return self.play(job._replace(fault=fault), advance)
        raise reply or OSError("cannot start a process for the games: see the error above")

    def stop(self) -> None:
        """Hang up, which makes the referee stop all that it started and exit."""
        process, self._process = self._process, None
        if process is not None:
            assert process.stdin
            with self._folder, process, suppress(OSError, subprocess.TimeoutExpired):
                try:
                    process.stdin.close()
                    process.wait(PATIENCE)
                finally:
                    process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._folder = tempfile.TemporaryDirectory(prefix="mplgames-", ignore_cleanup_errors=True)
        path = [os.path.abspath(folder) for folder in sys.path]
        players = 1 if self._terms.opponent is None else 2
        arguments = [path, self._folder.name, START_METHOD, self._preload, players]
        process = self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, json.dumps(arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            # Out of the terminal's reach, so that Ctrl+C goes to the caller alone.
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        return process


def _slow_modules(board: Rules) -> list[str]:
    """Return what a game and its agents are likely to import."""
    names = {getattr(rules, "name", None) for rules in type(board).__mro__}
    modules = [game.module("agents").__name__ for game in GAMES if game.name in names]
    if isinstance(getattr(board, "grid", None), Grid):
        modules.append("scipy.signal")
    return modules
