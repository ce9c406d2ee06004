"""The process that starts hosts one after another, watches them, and clears up after them.

Where it can fork, a host starts in milliseconds with the slow libraries already imported, as a
copy of a process that has never seen a board.
"""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
from contextlib import suppress
from math import inf
from multiprocessing.connection import Client, Listener, wait
from time import monotonic
from typing import Any

import psutil

from .channel import Channel
from .host import DEADLINE, IMPORT_ALLOWANCE, Order, serve

#: The seconds between looks at a host's time, memory and output.
WATCH_SECONDS = 0.1
#: Why a host was stopped, if it missed its deadline.
LATE = "late"
_PR_SET_CHILD_SUBREAPER = 36


class SupervisorLostError(BaseException):
    """The supervisor has ended, and only a new referee can have one that has seen no board."""


class Supervisor:
    """The referee's handle on a supervisor. `private` are files that a fork must not keep open."""

    def __init__(self, method: str, *private: Any) -> None:
        context: Any = multiprocessing.get_context(method)
        self._control, other_end = context.Pipe()
        _close_in_forks(self._control, *private)
        self.clock = context.RawArray("d", [inf, 0, 0])
        self._process = context.Process(target=_supervise, args=(other_end, self.clock, context))
        self._process.start()
        other_end.close()
        self._address = self._control.recv()

    def start_host(self, order: Order) -> Channel:
        """Start a host, and return the channel to it."""
        try:
            self._control.send(order)
            return Channel(Client(self._address, authkey=multiprocessing.current_process().authkey))
        except (EOFError, OSError):
            raise SupervisorLostError from None

    def stop_host(self) -> str:
        """Stop the host and all that it started. Return why it ended, if it already had."""
        try:
            self._control.send("stop")
            return str(self._control.recv())
        except (EOFError, OSError):
            raise SupervisorLostError from None

    def dismiss(self) -> None:
        """Have the supervisor clear up and exit, and wait for that. Any thread may call this."""
        with suppress(OSError):
            self._control.send(None)
        self._process.join()


def _supervise(control: Any, clock: Any, context: Any) -> None:
    if sys.platform == "linux":  # adopt orphans, so that they can be found and stopped
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _close_in_forks(control)
    key = multiprocessing.current_process().authkey
    with Listener(authkey=key) as listener, suppress(EOFError, OSError, pickle.UnpicklingError):
        control.send(listener.address)
        while order := control.recv():
            with listener.accept() as connection:
                host = context.Process(target=serve, args=(connection, order, clock))
                host.start()
            try:
                reason = _watch(host, order, control, clock)
            finally:
                _stop_all(host)
            if not control.recv():  # the referee asks for the reason once it is done with the host
                break
            control.send(reason or _exit_reason(host.exitcode))
            host.close()


def _close_in_forks(*files: Any) -> None:
    for file in files if hasattr(os, "register_at_fork") else ():
        os.register_at_fork(after_in_child=file.close)


def _watch(host: Any, order: Order, control: Any, clock: Any) -> str:
    """Wait until a host ends, breaks a limit or is no longer wanted. Return any limit broken."""
    memory = order.limits.memory_limit
    while not wait([control, host.sentinel], WATCH_SECONDS) and host.is_alive():
        if monotonic() > clock[DEADLINE] + clock[IMPORT_ALLOWANCE]:
            return LATE
        # The quick sum is too high, as it counts shared pages for each process that has them.
        if memory is not None and _megabytes(quick=True) > memory and _megabytes() > memory:
            return f"out of memory: over the limit of {memory:g} MB"
        if reason := order.too_much_output():
            return reason
    return ""


def _descendants() -> list[psutil.Process]:
    """Return a host and all that it started. Any resource tracker is the referee's child."""
    return psutil.Process().children(recursive=True)


def _megabytes(quick: bool = False) -> float:
    total = 0
    for process in _descendants():
        with suppress(psutil.Error):
            size = process.memory_info().rss
            with suppress(psutil.AccessDenied):  # as on macOS
                if not quick:
                    full = process.memory_full_info()
                    size = getattr(full, "pss", full.uss)
            total += size
    return total / 10**6


def _exit_reason(code: int | None) -> str:
    if code is not None and code < 0:
        return f"crashed: {signal.strsignal(-code)} (signal {-code})"
    return f"crashed: its process exited with status {code}"


def _stop_all(host: Any) -> None:
    while others := _descendants():
        for other in others:
            with suppress(psutil.Error):
                other.kill()
        host.join()
        psutil.wait_procs([other for other in others if other.pid != host.pid], timeout=1)
    host.join()
