"""Agents in other processes, and the supervisor that starts those and holds them to the limits.

Where it can fork, a host starts in milliseconds with the slow libraries already imported, as a
copy of a process that has never seen a board.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from math import inf
from multiprocessing.connection import wait
from time import monotonic
from typing import Any, NoReturn, Self

import psutil

from .contestant import AgentSeeds, timeout_reason
from .errors import BadAgentError, ForfeitError, one_line, without_libraries
from .host import Channel, Clock, Job, read_reply, serve, write_question
from .parcel import Parcel

#: A host stops a late move itself, and says where it was. After this much longer it is killed.
GRACE_SECONDS = 1.0
#: The seconds between looks at a host's time, memory and output.
WATCH_SECONDS = 0.1
#: How much of the end of an agent's output goes with a forfeit, in characters.
OUTPUT_SHOWN = 2000
#: The longest reply that is read, in bytes.
LONGEST_REPLY = 64 * 10**6
_LATE = "late"
_PR_SET_CHILD_SUBREAPER = 36


class SupervisorLostError(BaseException):
    """The supervisor has ended, and only a new referee can have one that has seen no board."""


class Supervisor:
    """The referee's handle on a supervisor. `private` are files that a fork must not keep open."""

    def __init__(self, method: str, *private: Any) -> None:
        context: Any = multiprocessing.get_context(method)
        self._control, other_end = context.Pipe()
        _close_in_forks(self._control, *private)
        self.clock: Clock = context.RawValue(Clock, inf)
        self._process = context.Process(target=_supervise, args=(other_end, self.clock, context))
        self._process.start()
        other_end.close()

    def request(self, message: object) -> Any:
        """Send a job for a host, or "stop", and return what `_supervise` replies."""
        try:
            self._control.send(message)
            return self._control.recv()
        except (EOFError, OSError):
            raise SupervisorLostError from None

    def dismiss(self) -> None:
        """Have the supervisor clear up and exit, and wait for that."""
        with suppress(OSError):
            self._control.send(None)
        self._process.join()


class RemoteAgent:
    """A `Contestant` in a host, which is started again after a crash. Use it as a context.

    Once it has a `standing_forfeit`, as when it cannot be loaded, it forfeits every game unasked.
    """

    def __init__(self, job: Job, supervisor: Supervisor) -> None:
        self._job, self._supervisor, self._clock = job, supervisor, supervisor.clock
        self._private = job.output.with_name("submission")
        self._is_running = False
        self.seconds = 0.0
        self.notes: list[str] = []
        self.standing_forfeit = ForfeitError(job.fault) if job.fault else None
        job.output.touch()
        if not (job.fault or isinstance(job.agent, Parcel)):
            try:
                self._job = job._replace(agent=job.agent.unpack(self._private))
            except BadAgentError as error:
                self.standing_forfeit = ForfeitError(one_line(f"cannot import: {error}", 300))

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._is_running:
            self._stop()

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        self._start()
        self._seeds: AgentSeeds | None = seeds
        self.seconds = self._clock.thinking = 0.0
        if os.path.getsize(self._job.output):
            os.truncate(self._job.output, 0)

    def ask(self, seen: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self.standing_forfeit is not None:
            raise self.standing_forfeit.with_traceback(None)
        seeds, self._seeds = self._seeds, None
        limits, before = self._job.limits, self.seconds
        limit = limits.move_timeout or limits.game_timeout
        kind, answer = self._exchange(write_question(seeds, seen), limit)
        if kind == "legal_moves":
            kind, answer = self._exchange(write_question(None, legal_moves()), limit)
        if self.seconds > (limits.game_timeout or inf):
            self._forfeit(f"timeout: the game took over {limits.game_timeout:g} s")
        # Only a slow answer can have printed much, and looking costs as much as a quick one.
        if self.seconds - before > 0.001 and (reason := self._job.too_much_output()):
            self._stop()
            self._forfeit(reason)
        return answer

    def _start(self) -> None:
        if self._is_running or self.standing_forfeit is not None:
            return
        # Two pipes are quicker than one socket.
        their_questions, questions = multiprocessing.Pipe(duplex=False)
        replies, their_replies = multiprocessing.Pipe(duplex=False)
        with their_questions, their_replies:
            self._supervisor.request((self._job, their_questions, their_replies))
        self._channel, self._is_running = Channel(replies, questions), True
        try:
            self._exchange(b"", self._job.limits.import_timeout, grace=0)
        except ForfeitError as error:
            self.standing_forfeit = ForfeitError(f"cannot import: {error}", error.details)

    def _stop(self) -> str:
        """Stop the host and all that it started. Return why it ended, if it already had."""
        self._is_running = False
        with closing(self._channel):
            return str(self._supervisor.request("stop"))

    def _exchange(self, question: bytes, limit: float | None, grace: float = GRACE_SECONDS) -> Any:
        """Send any question, and return the kind and value of what the host replies in time."""
        clock, start = self._clock, monotonic()
        clock.deadline, clock.for_imports = start + (limit or inf) + grace, 0
        try:
            if question:
                self._channel.send(question)
            kind, value = read_reply(self._channel.receive(LONGEST_REPLY))
        except (EOFError, OSError, ValueError, TypeError, RecursionError):
            self.seconds += monotonic() - start
            reason = self._stop()
            self._forfeit(timeout_reason(limit) if reason == _LATE else reason)
        finally:
            clock.deadline = inf
        self.seconds = clock.thinking
        if kind == "notes":
            self.notes += [note for note in value if note not in self.notes]
            return self._exchange(b"", limit, grace)
        if kind == "forfeit":
            self._forfeit(*map(str, value))
        return kind, value

    def _forfeit(self, reason: str, details: str = "") -> NoReturn:
        with self._job.output.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 10 * OUTPUT_SHOWN, 0))
            text = file.read(10 * OUTPUT_SHOWN).decode(errors="replace")
        if output := without_libraries(text)[-OUTPUT_SHOWN:].strip():
            details += f"\nThe end of its output:\n{output}"
        private = f"{self._private}{os.sep}"
        reason, details = reason.replace(private, ""), details.replace(private, "")
        raise ForfeitError(one_line(reason, 300), details.strip())


def _supervise(control: Any, clock: Clock, context: Any) -> None:
    """Be a supervisor: for each job start a host, and at "stop" say why it ended."""
    if sys.platform == "linux":  # adopt orphans, so that they can be found and stopped
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _close_in_forks(control)
    with suppress(EOFError, OSError):
        while request := control.recv():
            job, questions, replies = request
            with questions, replies:
                host = context.Process(target=serve, args=(job, questions, replies, clock))
                host.start()
            try:
                control.send("started")
                reason = _watch(host, job, control, clock)
            finally:
                _stop_all(host)
            if not control.recv():
                break
            control.send(reason or _exit_reason(host.exitcode))
            host.close()


def _close_in_forks(*files: Any) -> None:
    for file in files if hasattr(os, "register_at_fork") else ():
        os.register_at_fork(after_in_child=file.close)


def _watch(host: Any, job: Job, control: Any, clock: Clock) -> str:
    """Wait until a host ends, breaks a limit or is no longer wanted. Return any limit broken."""
    memory = job.limits.memory_limit
    while not wait([control, host.sentinel], WATCH_SECONDS) and host.is_alive():
        if monotonic() > clock.deadline + clock.for_imports:
            return _LATE
        # The quick sum is too high, as it counts shared pages for each process that has them.
        if memory is not None and _megabytes(quick=True) > memory and _megabytes() > memory:
            return f"out of memory: over the limit of {memory:g} MB"
        if reason := job.too_much_output():
            return reason
    return ""


def _megabytes(quick: bool = False) -> float:
    """Return the memory of a host and of all that it started."""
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
    if code < 0:
        return f"crashed: {signal.strsignal(-code)} (signal {-code})"
    return f"crashed: its process exited with status {code}"


def _stop_all(host: Any) -> None:
    while others := psutil.Process().children(recursive=True):
        for other in others:
            with suppress(psutil.Error):
                other.kill()
        host.join()
        psutil.wait_procs([other for other in others if other.pid != host.pid], timeout=1)
    host.join()
