"""The process that starts hosts one after another, watches them, and clears up after them.

It imports the slow libraries once. Where it can fork, a host then starts in milliseconds, and is a
copy of a process that has never seen a board.
"""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Listener, wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any

import psutil

from . import host
from .messages import HostOrder, encode

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

#: The seconds between looks at a host's memory and output.
WATCH_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


def main(key: bytes, start_method: str, preload: list[str]) -> None:
    """Print the address to connect to, then take orders until the parent hangs up or dies."""
    if sys.platform == "linux":  # adopt orphans, so that they can be found and stopped
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for name in preload:
        import_module(name)
    gc.freeze()  # or a host's garbage collector would touch, and so copy, all that it shares
    context: Any = multiprocessing.get_context(start_method)
    with Listener(authkey=key) as listener, suppress(EOFError, OSError):
        print(listener.address, flush=True)
        control = listener.accept()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=control.close)
        while True:
            order = control.recv()
            with listener.accept() as connection:
                process = context.Process(target=host.serve, args=(connection, order))
                process.start()
            try:
                reason = _watch(process, order, control)
            finally:
                _stop_all(process)
            control.recv()  # the parent asks for the reason once it has finished with the host
            control.send_bytes(encode(reason or _exit_reason(process.exitcode)))
            process.close()


def _watch(process: BaseProcess, order: HostOrder, control: "Connection[Any, Any]") -> str:
    """Wait until a host ends, breaks a limit or is no longer wanted. Return any limit broken."""
    memory = order.limits.memory_limit
    while not wait([control, process.sentinel], WATCH_SECONDS) and process.is_alive():
        if memory is not None and _megabytes_in_use() > memory:
            return f"out of memory: over the limit of {memory:g} MB"
        if reason := order.too_much_output():
            return reason
    return ""


def _megabytes_in_use() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 10**6


def _exit_reason(code: int | None) -> str:
    if code is not None and code < 0:
        return f"crashed: {signal.strsignal(-code)} (signal {-code})"
    return f"crashed: its process exited with status {code}"


def _stop_all(process: BaseProcess) -> None:
    """Kill a host and whatever it started."""
    while others := psutil.Process().children(recursive=True):
        for other in others:
            with suppress(psutil.Error):
                other.kill()
        process.join()
        psutil.wait_procs([other for other in others if other.pid != process.pid], timeout=1)
    process.join()
