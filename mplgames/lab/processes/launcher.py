"""The parent's handle on a supervisor."""

import json
import os
import secrets
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from math import inf
from multiprocessing.connection import Client
from time import perf_counter
from typing import TYPE_CHECKING, Any

import psutil

from .messages import HostOrder, receive

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

#: Elsewhere a fork is unsafe or impossible, and each host imports its libraries anew.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
#: How long a supervisor may take to clear up, before it is killed too.
PATIENCE = 5.0

_PROGRAM = f"""
import json, sys
sys.path[:], key, *arguments = json.loads(input())
from {__package__}.supervisor import main
main(key.encode(), *arguments)
"""
_ENVIRONMENT = {
    "MPLBACKEND": "agg",  # plt.show() must not wait for anyone
    "PYTHONHASHSEED": "0",  # sets of strings have the same order in every run
    # Each agent gets one core, and a process with no threads is safe to fork.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class Launcher:
    """Starts and stops hosts, one at a time. Its supervisor first imports `preload`."""

    def __init__(self, preload: list[str]) -> None:
        self._preload = preload
        self._key = secrets.token_hex()
        self._supervisor: psutil.Popen | None = None
        self._control: Connection[Any, Any] | None = None
        self._lock = threading.Lock()  # `enforce_deadline` and `close` come from another thread
        self._closed = self._told_to_stop = False
        self._deadline = inf

    def prepare(self) -> None:
        """Start the supervisor if it is not running, and do not wait for it."""
        with self._lock:
            if self._closed:
                raise KeyboardInterrupt
            if self._supervisor is not None:
                return
            self._supervisor = psutil.Popen(
                [sys.executable, "-P", "-c", _PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ENVIRONMENT,
                text=True,
                # Out of the terminal's reach, so that Ctrl+C goes to the parent alone.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            path = [os.path.abspath(folder) for folder in sys.path]
            with self._supervisor.stdin as file:
                print(json.dumps([path, self._key, START_METHOD, self._preload]), file=file)

    def start_host(self, order: HostOrder) -> "Connection[Any, Any]":
        """Start a host, and return the connection to it."""
        self.prepare()
        with self._lock:
            if self._supervisor is None:
                raise KeyboardInterrupt
            if self._control is None:
                self._address = self._supervisor.stdout.readline().strip()
                if not self._address:
                    raise OSError("cannot start a process for the agent: see the error above")
                self._control = Client(self._address, authkey=self._key.encode())
            self._told_to_stop = False
            self._control.send(order)
            return Client(self._address, authkey=self._key.encode())

    def set_deadline(self, seconds: float | None) -> bool:
        """Give the host so long from now, or for ever. Return whether it missed its last."""
        with self._lock:
            self._deadline = inf if seconds is None else perf_counter() + seconds
            return self._told_to_stop

    def enforce_deadline(self) -> None:
        """Have a host that is late stopped, which ends the wait of the thread that asked it."""
        if perf_counter() < self._deadline:
            return
        with self._lock:
            if perf_counter() > self._deadline + PATIENCE:  # the supervisor itself is stuck or gone
                self._kill()
            elif perf_counter() > self._deadline:
                with suppress(OSError):
                    self._tell_to_stop()

    def stop_host(self) -> str:
        """Stop the host and all that it started. Return why it ended, if it already had."""
        with self._lock:
            if self._closed:
                raise KeyboardInterrupt
            with suppress(EOFError, OSError):
                self._tell_to_stop()
                if self._control is not None and self._control.poll(PATIENCE):
                    return str(receive(self._control)[0])
            self._kill()
            return "crashed: it stopped the process that started it"

    def close(self) -> None:
        """Stop everything, for good. A thread that is using this gets a KeyboardInterrupt."""
        self._closed = True
        with self._lock:
            if self._control is not None and self._supervisor is not None:
                self._control.close()
                with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                    self._supervisor.wait(PATIENCE)
            self._kill()

    def _tell_to_stop(self) -> None:
        if self._control is not None and not self._told_to_stop:
            self._told_to_stop = True
            self._control.send("stop")

    def _kill(self) -> None:
        supervisor, self._supervisor = self._supervisor, None
        control, self._control = self._control, None
        if control is not None:
            control.close()
        if supervisor is None:
            return
        with suppress(psutil.Error):
            for process in [*supervisor.children(recursive=True), supervisor]:
                with suppress(psutil.Error):
                    process.kill()
        if hasattr(os, "killpg"):  # any whose parents have gone
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(supervisor.pid, signal.SIGKILL)
        supervisor.wait()
        supervisor.stdout.close()
