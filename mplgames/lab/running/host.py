"""The process that holds one agent or one submission, and answers the referee's questions."""

import ctypes
import faulthandler
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path
from reprlib import repr as brief
from time import monotonic
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from .checking import run_check
from .contestant import Adapter, LocalAgent, check_agent
from .errors import ADAPTER_FAILED, BadAgentError, ForfeitError
from .jobs import Job
from .loading import CodeFile, Program, run_file
from .messages import HostStatus, PipePair, decode_question, encode_cached_reply, encode_reply
from .pickling import PickledValue
from .seeding import PlayerGenerators, replace_system_randomness
from .timeout import TimeLimit
from .tracebacks import describe, passes_through, user_traceback

#: A host ends itself when its time to load is up. After this much longer it is killed.
LOADING_GRACE_SECONDS = 10.0
#: An environment variable that is set while a student's file runs.
IN_SUBMISSION = "MPLGAMES_IN_SUBMISSION"
_PR_SET_PDEATHSIG = 1


def serve(job: Job, questions: Connection, replies: Connection, status_file: Path) -> None:
    """Run a host process: load the agent, and answer until the referee closes the pipe."""
    _detach_process(job.output)
    with ExitStack() as stack, suppress(EOFError, OSError):
        host = _Host(job, PipePair(questions, replies), HostStatus.in_file(status_file))
        try:
            review = host.load(stack)
        except BaseException as error:
            reason = str(error) if isinstance(error, BadAgentError) else describe(error)
            host.reply("forfeit", (reason, user_traceback(error)))
            return
        host.reply("loaded", review)
        host.answer_questions()


class _LoadedFile(NamedTuple):
    """A student's file that has run, and the state in which it left the process."""

    file: CodeFile
    program: Program
    working_folder: str
    import_path: list[str]
    main: ModuleType

    def restore_surroundings(self) -> None:
        """Put back this file's working folder, import path and ``__main__`` module."""
        os.chdir(self.working_folder)
        sys.path[:] = self.import_path
        sys.modules["__main__"] = self.main


class _Host:
    """Loads one agent or submission, and answers the referee's requests for moves and checks."""

    def __init__(self, job: Job, pipes: PipePair, status: HostStatus) -> None:
        self._job = job
        self._pipes = pipes
        self._status = status
        self._generators = PlayerGenerators()
        self._submissions: dict[str, _LoadedFile] = {}  # by the name of the function
        self._agent_problem = ""  # why a submission that has checks cannot play

    def load(self, stack: ExitStack) -> list[str]:
        """Load the agent, and return the lines for the review. `stack` keeps the agent usable."""
        job = self._job
        review = []
        replace_system_randomness()
        adapter = job.adapter.load()[0] if job.adapter else None
        self._has_adapter = adapter is not None
        self._checks = job.checks.load()[0] if job.checks else {}
        self._generators.start_stream(
            0, "import"
        )  # a file may draw random weights as it is imported
        with self._time_limit_for_loading():
            if isinstance(job.agent, PickledValue):
                agent = stack.enter_context(job.agent.in_use(job.numbers.start))
            else:
                review = self._run_submission()
                if not job.agent_name:
                    return review
                try:
                    agent = self._submissions[job.agent_name].program.get(job.agent_name)
                    if adapter:
                        self._try_adapter(adapter, agent)
                    else:
                        check_agent(agent)
                except BadAgentError as error:
                    if not job.check_names:
                        raise
                    self._agent_problem = str(error)  # the checks can still be marked
                    return [f"it could not play: {error}", *review]
        limit = stack.enter_context(TimeLimit(job.limits.move_timeout))
        self._player = LocalAgent(agent, self._generators, limit, adapter)
        self._player.uncaught_errors = ()  # no Ctrl+C reaches this process
        return review

    def answer_questions(self) -> None:
        """Answer requests for moves and checks. EOFError ends this when the pipe closes."""
        sys.meta_path.insert(0, SimpleNamespace(find_spec=self._allow_time_for_import))
        while True:
            command, observation = decode_question(self._pipes.receive())
            if command == "check":
                self._generators.start_stream(0, "check")
                loaded = self._submissions[observation]
                loaded.restore_surroundings()
                self.reply(
                    "checked",
                    run_check(self._checks[observation], observation, loaded.program, loaded.file),
                )
                continue
            if self._agent_problem:
                self.reply("forfeit", (self._agent_problem, ""))
                continue
            if command is not None:
                self._player.begin(command)
            try:
                kind = "answer"
                value = self._player.ask(observation, self._legal_moves)
            except ForfeitError as forfeit:
                kind = "forfeit"
                value = self._adapter_fault(forfeit.__cause__) or str(forfeit), forfeit.details
            self._status.thinking = self._player.seconds
            try:
                self.reply(kind, value)
            except Exception as error:
                self.reply("forfeit", (f"illegal move {brief(value)}: {error}", ""))

    def reply(self, kind: str, value: Any = None) -> None:
        """Send a message to the referee."""
        encode = encode_cached_reply if type(value) is str else encode_reply
        self._pipes.send(encode(kind, value))

    def _try_adapter(self, adapter: Adapter, function: Any) -> None:
        """Apply the teacher's adapter once. Raise BadAgentError if the adapter is at fault."""
        try:
            agent = adapter(function)
        except Exception as error:
            fault = self._adapter_fault(error)
            if fault:
                raise BadAgentError(fault) from None
            raise
        try:
            check_agent(agent)
        except BadAgentError as error:
            raise BadAgentError(f"{ADAPTER_FAILED} to return an agent: {error}") from None

    def _adapter_fault(self, error: BaseException | None) -> str:
        """Return a reason that blames any adapter, if none of the student's code raised `error`."""
        if error is None or not self._has_adapter:
            return ""
        if passes_through(error, self._submissions[self._job.agent_name].file.root):
            return ""
        return f"{ADAPTER_FAILED}: {describe(error)}"

    def _run_submission(self) -> list[str]:
        """Run each of the student's files that is marked. Return the lines for the review."""
        job = self._job

        def publish_cell(place: str) -> None:
            """Record which cell is running, so that the referee can name it after a crash."""
            self._status.cell = place.encode()

        os.environ["MPLGAMES_HOME"] = str(job.output.with_name("records"))
        os.environ[IN_SUBMISSION] = "1"
        tempfile.tempdir = str(job.output.parent)  # which is cleared up even after a crash
        files: dict[str, CodeFile] = job.agent
        distinct_files = dict.fromkeys(files.values())
        review: list[str] = []
        failures = []
        # The agent's file is listed first and runs last, so that the process stays as it leaves it.
        for file in reversed(distinct_files):
            names = [name for name in files if files[name] == file]
            self._generators.start_stream(0, "import")
            file.isolate_process(job.libraries)
            try:
                program = run_file(file, names, publish_cell)
            except (Exception, SystemExit) as error:
                if len(distinct_files) == 1:
                    raise
                # The student's other files can still be marked.
                problem = f"{file.path.name} could not be imported: {describe(error)}"
                program = Program(file.path, review=[problem])
                failures.append(problem)
            publish_cell("")
            loaded = _LoadedFile(file, program, os.getcwd(), sys.path[:], sys.modules["__main__"])
            self._submissions |= dict.fromkeys(names, loaded)
            review = program.review + review
        if len(failures) == len(distinct_files):
            raise BadAgentError("; ".join(reversed(failures)))
        return review

    @contextmanager
    def _time_limit_for_loading(self) -> Iterator[None]:
        """If the time runs out, write the call stack and exit. No code can catch that."""
        seconds = self._job.limits.import_timeout
        if seconds is None:
            yield
            return
        self._status.deadline = monotonic() + seconds + LOADING_GRACE_SECONDS
        with self._job.stack_file.open("w") as file:
            faulthandler.dump_traceback_later(seconds, file=file, exit=True)
            try:
                yield
            finally:
                faulthandler.cancel_dump_traceback_later()

    def _legal_moves(self) -> Any:
        """Request the current legal moves from the referee, and return them."""
        self.reply("legal_moves")
        return decode_question(self._pipes.receive())[1]

    def _allow_time_for_import(self, *arguments: Any) -> None:
        """Extend the deadline of the current move. As an import finder, this finds nothing."""
        self._status.for_imports = self._job.limits.import_timeout or inf


def _detach_process(output: Path) -> None:
    """Leave the referee's process group, and redirect all output, even from C, to a file."""
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    if sys.platform == "linux":  # never outlive the supervisor
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    sys.stdout = sys.stderr = output.open("a", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(sys.stdout.fileno(), 1)
    os.dup2(sys.stdout.fileno(), 2)
    faulthandler.enable()
