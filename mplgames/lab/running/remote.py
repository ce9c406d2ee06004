"""The referee's proxy for an agent that runs in a host process."""

import multiprocessing
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from copy import deepcopy
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any, NoReturn, Self

from .checking import Verdict
from .contestant import AgentSeeds, timeout_reason
from .errors import ADAPTER_FAILED, BadAgentError, ForfeitError
from .host import LOADING_GRACE_SECONDS
from .jobs import Job
from .messages import PipePair, decode_reply, encode_question
from .outcome import Outcome
from .pickling import PickledValue
from .safe_text import one_line
from .supervisor import LATE, STOPPED, Supervisor
from .tracebacks import outermost_user_line, without_library_frames

#: A host stops a late move itself, and says where it was. After this much longer it is killed.
GRACE_SECONDS = 1.0
#: How much of the end of an agent's output goes with a forfeit, in characters.
OUTPUT_SHOWN = 2000
#: The longest reply that is read, in bytes.
LONGEST_REPLY = 64 * 10**6
#: An agent that breaks a limit in each of this many first games against one opponent forfeits its
#: other games against that opponent unplayed.
HOPELESS_GAMES = 5
_HOPELESS = f"not played: it broke a limit in each of its first {HOPELESS_GAMES} games"
_QUICK_ANSWER_SECONDS = 0.001
_LIMIT_REASONS = ("timeout", "out of memory", "too much output")


class RemoteAgent:
    """A `Contestant` in a host, which is started again after a crash.

    As a context, it starts the host and stops it. It can be sent to another of the referee's
    processes, and its host stays loaded. `folder` is for its temporary files.

    Attributes
    ----------
    outcome : Outcome
        How loading went.
    permanent_forfeit : tuple of str, or None
        The reason and the details with which the agent forfeits every remaining game, as when it
        cannot be loaded.
    """

    def __init__(self, job: Job, supervisor: Supervisor, folder: Path) -> None:
        self._job = job._replace(output=folder / "output")
        self._job.output.touch()
        self.supervisor = supervisor
        self._submission_folder = folder / "submission"
        self.begin_match()
        self.is_running = False
        self.seconds = 0.0
        self.outcome = Outcome(job.agent, load_error=job.fault)
        self.permanent_forfeit = (job.fault, "") if job.fault else None

    def __enter__(self) -> Self:
        self.load()
        return self

    def __exit__(self, *error: object) -> None:
        if self.is_running:
            self.stop()

    def load(self) -> None:
        """Start the host for the first time, and record any errors in `outcome`."""
        self.outcome.review = self._ensure_host()
        if self.permanent_forfeit is not None:
            self.outcome.load_error, self.outcome.load_details = self.permanent_forfeit

    def stop(self) -> str:
        """Kill the host and its child processes. Return the reason why the host ended."""
        self.is_running = False
        with closing(self._pipes):
            reason = self.supervisor.request("stop")
        del self._pipes  # closed pipes cannot be sent to another process
        if self.supervisor.is_lost:
            self.permanent_forfeit = STOPPED, ""
        return reason

    def begin_match(self) -> None:
        """Forget the limits that the agent broke against earlier opponents."""
        self._games_asked = self._games_over_limit = 0
        self._is_hopeless = False

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        if (
            self._job.skips_hopeless_games
            and self._games_over_limit == self._games_asked == HOPELESS_GAMES
        ):
            self._is_hopeless = True
        if self._is_hopeless:
            self.seconds = 0.0
        else:
            self._prepare_host()
        self._seeds: AgentSeeds | None = seeds

    def ask(self, observation: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self.permanent_forfeit is not None:
            raise ForfeitError(*self.permanent_forfeit)
        if self._is_hopeless:
            raise ForfeitError(_HOPELESS)
        seeds = self._seeds  # sent only with the first question of a game
        if seeds is not None:
            self._seeds = None
            self._games_asked += 1
        limits = self._job.limits
        seconds_before = self.seconds
        limit = limits.move_timeout or limits.game_timeout
        kind, answer = self._exchange(encode_question(seeds, observation), limit)
        if kind == "legal_moves":
            kind, answer = self._exchange(encode_question(None, legal_moves()), limit)
        if self.seconds > (limits.game_timeout or inf):
            self._forfeit(f"timeout: the game took over {limits.game_timeout:g} s")
        # Only a slow answer can have printed much, and the check costs as much as a quick answer.
        if self.seconds - seconds_before > _QUICK_ANSWER_SECONDS:
            reason = self._job.too_much_output()
            if reason:
                self.stop()
                self._forfeit(reason)
        return answer

    def check(self, name: str) -> None:
        """Run one of the teacher's checks, with a game's limits, and add it to `outcome`."""
        self._prepare_host()
        try:
            if self.permanent_forfeit is not None:
                raise ForfeitError(*self.permanent_forfeit)
            reply = self._exchange(encode_question("check", name), self._job.limits.game_timeout)
            verdict = Verdict(*reply[1])
        except ForfeitError as error:
            verdict = Verdict(False, f"Not yet: {error}.\n{error.details}")
        self.outcome.checks[name] = verdict._replace(
            explanation=self._hide_temporary_folder(verdict.explanation).strip(),
            problem=one_line(self._hide_temporary_folder(verdict.problem), 300),
        )

    def _prepare_host(self) -> None:
        """Start a host if none is running, and reset its thinking time and its output."""
        self._ensure_host()
        self.seconds = self.supervisor.status.thinking = 0.0
        if os.path.getsize(self._job.output):
            os.truncate(self._job.output, 0)

    def _ensure_host(self) -> list[str]:
        """Start a host if none is running, and return the review lines from its loading.

        If the agent cannot be loaded, set `permanent_forfeit`.
        """
        if self.is_running or self.permanent_forfeit is not None:
            return []
        try:
            review = self._start_host(self._unpacked_job())
        except BadAgentError as error:
            self.permanent_forfeit = one_line(str(error), 300), ""
        except ForfeitError as error:
            reason = str(error)
            if not reason.startswith(ADAPTER_FAILED):
                reason = f"cannot import: {reason}"
            self.permanent_forfeit = reason, error.details
            if self.is_running:
                self.stop()
        else:
            return [one_line(self._hide_temporary_folder(line), 400) for line in review]
        return []

    def _unpacked_job(self) -> Job:
        """Return the job for a new host. A submission's files are unpacked afresh for it."""
        if isinstance(self._job.agent, PickledValue):
            return self._job
        # Each start gets fresh files, so that it cannot see what an earlier one wrote.
        shutil.rmtree(self._submission_folder, ignore_errors=True)
        student = self.outcome.agent = deepcopy(self._job.agent)
        return self._job._replace(agent=student.unpack(self._submission_folder))

    def _start_host(self, job: Job) -> Any:
        """Have the supervisor start a host. Wait until it has loaded; return its review lines."""
        job.stack_file.write_text("")
        status = self.supervisor.status
        status.cell = b""
        status.deadline = inf
        # Two pipes are quicker than one socket.
        host_questions, questions = multiprocessing.Pipe(duplex=False)
        replies, host_replies = multiprocessing.Pipe(duplex=False)
        self._pipes = PipePair(replies, questions)
        with host_questions, host_replies:
            self.supervisor.request((job, host_questions, host_replies))
        self.is_running = True
        return self._exchange(b"", job.limits.import_timeout, LOADING_GRACE_SECONDS)[1]

    def _exchange(self, question: bytes, limit: float | None, grace: float = GRACE_SECONDS) -> Any:
        """Send a question, unless it is empty, and return the kind and the value of the reply.

        Raise ForfeitError if the host forfeits, crashes or takes over `limit` plus `grace` seconds.
        """
        status = self.supervisor.status
        start = monotonic()
        status.deadline = start + (limit or inf) + grace
        status.for_imports = 0
        try:
            if question:
                self._pipes.send(question)
            kind, value = decode_reply(self._pipes.receive(LONGEST_REPLY))
        except (EOFError, OSError, ValueError, TypeError, RecursionError):
            self.seconds += monotonic() - start
            self._forfeit_for_no_reply(limit)
        finally:
            status.deadline = inf
        self.seconds = status.thinking
        if kind == "forfeit":
            self._forfeit(*map(str, value))
        return kind, value

    def _forfeit_for_no_reply(self, limit: float | None) -> NoReturn:
        """Stop a host that gave no reply, and raise ForfeitError with the cause and the place."""
        reason = self.stop()
        cell = self.supervisor.status.cell.decode(errors="replace")
        stack = self._job.stack_file.read_text(errors="replace")
        if stack:
            place = cell or outermost_user_line(stack) or "it"
            reason = f"timeout: {place} was still running after {limit:g} s"
            self._forfeit(reason, without_library_frames(stack)[-OUTPUT_SHOWN:])
        reason = timeout_reason(limit) if reason == LATE else reason
        self._forfeit(f"{reason}, in {cell}" if cell else reason)

    def _forfeit(self, reason: str, details: str = "") -> NoReturn:
        """Raise ForfeitError, with the end of the host's output added to the details."""
        tail_bytes = 10 * OUTPUT_SHOWN  # more than is shown, since library frames are dropped
        with self._job.output.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - tail_bytes, 0))
            text = file.read(tail_bytes).decode(errors="replace")
        output = without_library_frames(text)[-OUTPUT_SHOWN:].strip()
        if output:
            details += f"\nThe end of its output:\n{output}"
        if reason.startswith(_LIMIT_REASONS):
            self._games_over_limit += 1
        raise ForfeitError(
            one_line(self._hide_temporary_folder(reason), 600),
            self._hide_temporary_folder(details).strip(),
        )

    def _hide_temporary_folder(self, text: object) -> str:
        """Return text without the name of the temporary folder."""
        return str(text).replace(f"{self._submission_folder}{os.sep}", "")
