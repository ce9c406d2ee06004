"""The supervisor: a process that starts a host, and enforces the host's limits.

Where it can fork, a host starts in milliseconds with the slow libraries already imported, as a
copy of a process that has never seen a board.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from time import monotonic
from typing import Any

import psutil

from .host import serve
from .jobs import Job
from .messages import HostStatus

#: The seconds between checks of a host's time, memory and output.
WATCH_SECONDS = 0.1
#: Why a host ended: it missed its deadline.
LATE = "late"
#: Why a host ended: its supervisor has died.
STOPPED = "crashed: the process that ran its games was stopped"
_PR_SET_CHILD_SUBREAPER = 36


class Supervisor:
    """The referee's handle on a supervisor process. It can be sent to the referee's workers.

    `is_lost` is true once the process has died. A replacement would be forked from a process that
    has seen boards, so only a new referee can start one.
    """

    def __init__(self, context: multiprocessing.context.DefaultContext, status_file: Path) -> None:
        self._control, other_end = context.Pipe()
        close_in_forks(self._control)
        self._status_file = status_file
        status_file.write_bytes(bytes(HostStatus()))
        self._process = context.Process(target=_supervise, args=(other_end, status_file, context))
        self._process.start()
        other_end.close()
        self.status = HostStatus.in_file(status_file)
        self.is_lost = False

    def __getstate__(self) -> tuple[Any, Path, bool]:
        return self._control, self._status_file, self.is_lost

    def __setstate__(self, state: tuple[Any, Path, bool]) -> None:
        self._control, self._status_file, self.is_lost = state
        self.status = HostStatus.in_file(self._status_file)

    def request(self, message: object) -> str:
        """Send a job for a new host, "pause", "resume" or "stop".

        Return the reason why the host ended, or "" if it has not.
        """
        try:
            self._control.send(message)
            return str(self._control.recv())
        except (EOFError, OSError):
            self.is_lost = True
            return STOPPED

    def shut_down(self) -> None:
        """Have the supervisor clear up and exit, and wait for that."""
        with suppress(OSError):
            self._control.send("exit")
        self._process.join()


def close_in_forks(*files: Any) -> None:
    """Have every process that is forked from now on close these files."""
    if hasattr(os, "register_at_fork"):
        for file in files:
            os.register_at_fork(after_in_child=file.close)


def _supervise(control: Any, status_file: Path, context: Any) -> None:
    """Run a supervisor process: start a host for each job, and at "stop" report why it ended."""
    if sys.platform == "linux":  # adopt orphans, so that they can be found and stopped
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    close_in_forks(control)
    status = HostStatus.in_file(status_file)
    with suppress(EOFError, OSError):
        while True:
            job, questions, replies = _next_request(control)
            with questions, replies:
                host = context.Process(target=serve, args=(job, questions, replies, status_file))
                host.start()
            try:
                control.send("")
                reason = _supervise_host(host, job, control, status)
            finally:
                _kill_descendants(host)
            control.send(reason or _exit_reason(host.exitcode))
            host.close()


def _next_request(control: Any) -> Any:
    """Wait for the referee's next request. Raise EOFError if the request is to exit."""
    request = control.recv()
    if request == "exit":
        raise EOFError
    return request


def _supervise_host(host: Any, job: Job, control: Any, status: HostStatus) -> str:
    """Enforce a host's limits, and pause or resume it, until "stop" is requested.

    Return the reason for a forfeit if the host broke a limit, or else "".
    """
    reason = ""
    is_paused = False
    while True:
        if not is_paused and not reason:
            reason = _wait_and_check_limits(host, job, control, status)
        if reason or not host.is_alive():
            _kill_descendants(host)
        request = _next_request(control)
        if request == "stop":
            return reason
        is_paused = request == "pause"
        if host.is_alive():
            with suppress(psutil.Error):
                process = psutil.Process(host.pid)
                if is_paused:
                    process.suspend()
                else:
                    process.resume()
        control.send(reason)


def _wait_and_check_limits(host: Any, job: Job, control: Any, status: HostStatus) -> str:
    """Wait for the host's end or a request, and return "". Return a broken limit at once."""
    memory = job.limits.memory_limit
    while not wait([control, host.sentinel], WATCH_SECONDS) and host.is_alive():
        if monotonic() > status.deadline + status.for_imports:
            return LATE
        # The quick sum is too high, as it counts shared pages for each process that has them.
        if (
            memory is not None
            and _memory_megabytes(quick=True) > memory
            and _memory_megabytes() > memory
        ):
            return f"out of memory: over the limit of {memory:g} MB"
        reason = job.too_much_output()
        if reason:
            return reason
    return ""


def _memory_megabytes(quick: bool = False) -> float:
    """Return the memory of the host and its children. `quick` counts shared pages repeatedly."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            size = process.memory_info().rss
            with suppress(psutil.AccessDenied):  # as on macOS
                if not quick:
                    full = process.memory_full_info()
                    size = getattr(full, "pss", full.uss)
            total += size
    return total / 10**6


def _exit_reason(code: int) -> str:
    """Return the reason for a forfeit, given the exit code of a host that crashed."""
    if code < 0:
        return f"crashed: {signal.strsignal(-code)} (signal {-code})"
    return f"crashed: its process exited with status {code}"


def _kill_descendants(host: Any) -> None:
    """Kill the host and every process that it started, and wait until they have ended."""
    while True:  # a process may start another just before it is killed
        descendants = psutil.Process().children(recursive=True)
        if not descendants:
            break
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        host.join()
        psutil.wait_procs(
            [process for process in descendants if process.pid != host.pid], timeout=1
        )
    host.join()
