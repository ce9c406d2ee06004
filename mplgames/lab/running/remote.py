"""An agent in a host, as the referee sees it."""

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
from .errors import BadAgentError, ForfeitError, one_line, outermost_line, without_libraries
from .host import LOADING_GRACE_SECONDS
from .jobs import Job
from .messages import PipePair, read_reply, write_question
from .outcome import Outcome
from .pickling import PickledValue
from .supervisor import LATE, STOPPED, Supervisor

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
_LIMIT_REASONS = ("timeout", "out of memory", "too much output")


class RemoteAgent:
    """A `Contestant` in a host, which is started again after a crash.

    As a context, it starts the host and stops it. It can be sent to another of the referee's
    processes, and its host stays loaded. `folder` is for its temporary files.

    Attributes
    ----------
    outcome : Outcome
        How loading went.
    standing_forfeit : tuple of str, or None
        The reason and the details with which it forfeits every game unasked, as when it cannot be
        loaded.
    """

    def __init__(self, job: Job, supervisor: Supervisor, folder: Path) -> None:
        self._job = job._replace(output=folder / "output")
        self._job.output.touch()
        self.supervisor = supervisor
        self._private = folder / "submission"
        self.begin_match()
        self.is_running = False
        self.seconds = 0.0
        self.outcome = Outcome(job.agent, load_error=job.fault)
        self.standing_forfeit = (job.fault, "") if job.fault else None

    def __enter__(self) -> Self:
        self.load()
        return self

    def __exit__(self, *error: object) -> None:
        if self.is_running:
            self.stop()

    def load(self) -> None:
        """Start the host for the first time, and note in `outcome` how that went."""
        self.outcome.review = self._start()
        if self.standing_forfeit is not None:
            self.outcome.load_error, self.outcome.load_details = self.standing_forfeit

    def stop(self) -> str:
        """Stop the host and all that it started. Return why it ended, if it already had."""
        self.is_running = False
        with closing(self._pipes):
            reason = self.supervisor.request("stop")
        del self._pipes  # closed pipes cannot be sent to another process
        if self.supervisor.is_lost:
            self.standing_forfeit = STOPPED, ""
        return reason

    def begin_match(self) -> None:
        """Forget the limits that the agent broke against earlier opponents."""
        self._games_asked = self._games_over_limit = 0
        self._is_hopeless = False

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        if self._job.gives_up and self._games_over_limit == self._games_asked == HOPELESS_GAMES:
            self._is_hopeless = True
        if self._is_hopeless:
            self.seconds = 0.0
        else:
            self._get_ready()
        self._seeds: AgentSeeds | None = seeds

    def ask(self, seen: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self.standing_forfeit is not None:
            raise ForfeitError(*self.standing_forfeit)
        if self._is_hopeless:
            raise ForfeitError(_HOPELESS)
        seeds, self._seeds = self._seeds, None
        self._games_asked += seeds is not None
        limits, before = self._job.limits, self.seconds
        limit = limits.move_timeout or limits.game_timeout
        kind, answer = self._exchange(write_question(seeds, seen), limit)
        if kind == "legal_moves":
            kind, answer = self._exchange(write_question(None, legal_moves()), limit)
        if self.seconds > (limits.game_timeout or inf):
            self._forfeit(f"timeout: the game took over {limits.game_timeout:g} s")
        # Only a slow answer can have printed much, and looking costs as much as a quick one.
        if self.seconds - before > 0.001 and (reason := self._job.too_much_output()):
            self.stop()
            self._forfeit(reason)
        return answer

    def check(self, name: str) -> None:
        """Run one of the teacher's checks, with a game's limits, and add it to `outcome`."""
        self._get_ready()
        try:
            if self.standing_forfeit is not None:
                raise ForfeitError(*self.standing_forfeit)
            reply = self._exchange(write_question("check", name), self._job.limits.game_timeout)
            verdict = Verdict(*reply[1])
        except ForfeitError as error:
            verdict = Verdict(False, f"Not yet: {error}.\n{error.details}")
        self.outcome.checks[name] = verdict._replace(
            explanation=self._public(verdict.explanation).strip(),
            problem=one_line(self._public(verdict.problem), 300),
        )

    def _get_ready(self) -> None:
        self._start()
        self.seconds = self.supervisor.status.thinking = 0.0
        if os.path.getsize(self._job.output):
            os.truncate(self._job.output, 0)

    def _start(self) -> list[str]:
        """Start a host if none is running. Return the errors that its loading went on past."""
        if self.is_running or self.standing_forfeit is not None:
            return []
        try:
            review = self._start_host(self._unpacked_job())
        except BadAgentError as error:
            self.standing_forfeit = one_line(str(error), 300), ""
        except ForfeitError as error:
            self.standing_forfeit = f"cannot import: {error}", error.details
            if self.is_running:
                self.stop()
        else:
            return [one_line(self._public(line), 400) for line in review]
        return []

    def _unpacked_job(self) -> Job:
        if isinstance(self._job.agent, PickledValue):
            return self._job
        # Each start gets fresh files, so that it cannot see what an earlier one wrote.
        shutil.rmtree(self._private, ignore_errors=True)
        student = self.outcome.agent = deepcopy(self._job.agent)
        return self._job._replace(agent=student.unpack(self._private))

    def _start_host(self, job: Job) -> Any:
        job.stack_file.write_text("")
        status = self.supervisor.status
        status.cell, status.deadline = b"", inf
        # Two pipes are quicker than one socket.
        their_questions, questions = multiprocessing.Pipe(duplex=False)
        replies, their_replies = multiprocessing.Pipe(duplex=False)
        self._pipes = PipePair(replies, questions)
        with their_questions, their_replies:
            self.supervisor.request((job, their_questions, their_replies))
        self.is_running = True
        return self._exchange(b"", job.limits.import_timeout, LOADING_GRACE_SECONDS)[1]

    def _exchange(self, question: bytes, limit: float | None, grace: float = GRACE_SECONDS) -> Any:
        """Send any question, and return the kind and value of what the host replies in time."""
        status, start = self.supervisor.status, monotonic()
        status.deadline = start + (limit or inf) + grace
        status.for_imports = 0
        try:
            if question:
                self._pipes.send(question)
            kind, value = read_reply(self._pipes.receive(LONGEST_REPLY))
        except (EOFError, OSError, ValueError, TypeError, RecursionError):
            self.seconds += monotonic() - start
            self._explain_silence(limit)
        finally:
            status.deadline = inf
        self.seconds = status.thinking
        if kind == "forfeit":
            self._forfeit(*map(str, value))
        return kind, value

    def _explain_silence(self, limit: float | None) -> NoReturn:
        """Forfeit because the host gave no reply. If it was loading, say how far it had come."""
        reason = self.stop()
        cell = self.supervisor.status.cell.decode(errors="replace")
        stack = self._job.stack_file.read_text(errors="replace")
        if stack:
            place = cell or outermost_line(stack) or "it"
            reason = f"timeout: {place} was still running after {limit:g} s"
            self._forfeit(reason, without_libraries(stack)[-OUTPUT_SHOWN:])
        reason = timeout_reason(limit) if reason == LATE else reason
        self._forfeit(f"{reason}, in {cell}" if cell else reason)

    def _forfeit(self, reason: str, details: str = "") -> NoReturn:
        with self._job.output.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 10 * OUTPUT_SHOWN, 0))
            text = file.read(10 * OUTPUT_SHOWN).decode(errors="replace")
        if output := without_libraries(text)[-OUTPUT_SHOWN:].strip():
            details += f"\nThe end of its output:\n{output}"
        self._games_over_limit += reason.startswith(_LIMIT_REASONS)
        raise ForfeitError(one_line(self._public(reason), 600), self._public(details).strip())

    def _public(self, text: object) -> str:
        """Return text without the name of the temporary folder."""
        return str(text).replace(f"{self._private}{os.sep}", "")
