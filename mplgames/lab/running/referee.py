"""The process that holds the boards, and runs the games of agents that live in other processes."""

import gc
import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, NoReturn, Protocol

from .chance import GlobalChance, seed_the_system_too
from .channel import Channel
from .contestant import AgentSeeds, timeout_reason
from .errors import BadAgentError, ForfeitError, describe, is_library, one_line, without_libraries
from .host import DEADLINE, IMPORT_ALLOWANCE, THINKING, Limits, Order
from .parcel import Parcel
from .runner import Chunk, GameRunner, PlayedGame, pack
from .scripts import AgentFile
from .supervisor import LATE, Supervisor, SupervisorLostError

#: A host stops a late move itself, and says where it was. After this much longer it is killed.
GRACE_SECONDS = 1.0
#: How much of the end of an agent's output goes with a forfeit, in characters.
OUTPUT_SHOWN = 2000
#: A submission that goes over a limit in each of this many first games forfeits the rest unplayed.
HOPELESS_GAMES = 5
_PRIVATE = "submission"
_LIMIT_REASONS = ("timeout", "out of memory", "too much output")


class Submission(Protocol):
    """A student's files."""

    def unpack(self, folder: Path) -> AgentFile:
        """Put them in an empty folder and return their agent, or raise `BadAgentError`."""


class Job(NamedTuple):
    """An agent, the numbers of its games, and any reason why it forfeits them all."""

    agent: Parcel | Submission
    numbers: range
    fault: str = ""


class Terms(NamedTuple):
    """What all the jobs of a run share. `schedule` holds a `Schedule`."""

    schedule: Parcel
    limits: Limits
    opponent: Parcel | None
    opponent_limits: Limits
    adapter: Parcel | None = None


class Outcome(NamedTuple):
    """A job as it was left, its games, and whether its agent could be loaded at all.

    `details` has the traceback and output of the first forfeit. `notes` tell which statements
    failed and were passed over.
    """

    job: Job
    chunk: Chunk
    ran: bool
    details: str
    notes: list[str]


def main(installed: list[str], folder: str, method: str, preload: list[str], players: int) -> None:
    """Play the jobs that come on standard input, until the caller hangs up or dies.

    `installed` is the path that Python began with, `folder` is for temporary files, and `method`
    is how to start a process.
    """
    orders, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for name in preload:
        import_module(name)
    gc.freeze()  # or a host's garbage collector would touch, and so copy, all that it shares
    supervisors = [Supervisor(method, orders, replies) for _ in range(players)]
    seed_the_system_too()
    libraries = [each for each in sys.path if is_library(each) or each in installed]
    libraries = [each for each in libraries if Path(each).resolve() != Path.cwd()]
    jobs: queue.SimpleQueue[tuple[Job, Terms]] = queue.SimpleQueue()

    def leave() -> NoReturn:
        try:
            for supervisor in supervisors:
                supervisor.dismiss()
            shutil.rmtree(folder, ignore_errors=True)
        finally:
            os._exit(0)

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(orders))
        finally:
            leave()

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    threading.Thread(target=listen, daemon=True).start()
    with suppress(SupervisorLostError, BrokenPipeError):
        while True:
            job, terms = jobs.get()
            try:
                with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as place:
                    reply(_play(job, terms, supervisors, Path(place), libraries, reply))
            except Exception as error:  # of the rules, since an agent's only forfeits
                reply(ValueError(str(error) if isinstance(error, ValueError) else describe(error)))
    leave()


def _play(
    job: Job,
    terms: Terms,
    supervisors: list[Supervisor],
    folder: Path,
    libraries: list[str],
    report_games: Callable[[int], None],
) -> Outcome:
    details: list[str] = []

    def remote(agent: Any, limits: Limits, adapter: Parcel | None, side: int) -> RemoteAgent:
        output = folder / f"output{side}"
        output.touch()
        order = Order(agent, adapter, job.numbers.start, libraries, limits, output)
        return stack.enter_context(closing(RemoteAgent(order, supervisors[side])))

    def games(agent: RemoteAgent, runner: GameRunner) -> Iterator[PlayedGame]:
        over_limit, reported, next_report = 0, 0, 0.0
        for count, number in enumerate(job.numbers, 1):
            game = runner.play(number)
            if game.reason and not game.opponent_forfeited:
                over_limit += game.reason.startswith(_LIMIT_REASONS)
                details[:] = details or [game.details]
            if isinstance(source, AgentFile) and over_limit == count == HOPELESS_GAMES:
                reason = f"not played: it broke a limit in each of its first {count} games"
                agent.standing_forfeit = ForfeitError(reason)
            if monotonic() > next_report or count == len(job.numbers):
                report_games(count - reported)
                reported, next_report = count, monotonic() + 0.2
            yield game

    source: Any = ForfeitError(job.fault) if job.fault else job.agent
    if not isinstance(source, Parcel | ForfeitError):
        try:
            source = source.unpack(folder / _PRIVATE)
        except BadAgentError as error:
            source = ForfeitError(one_line(f"cannot import: {error}", 300))
    with terms.schedule.opened(0) as schedule, ExitStack() as stack:
        players = [agent := remote(source, terms.limits, terms.adapter, 0)]
        if terms.opponent is not None:
            players.append(remote(terms.opponent, terms.opponent_limits, None, 1))
            if not players[1].load():  # which must not hand everyone a win
                raise ValueError(f"the opponent {players[1].standing_forfeit}")
        ran = agent.load()
        chunk = pack(games(agent, GameRunner(schedule, GlobalChance(), *players)))
    return Outcome(job, chunk, ran, "".join(details), agent.notes)


class RemoteAgent:
    """A `Contestant` in a host, which is started again after a crash.

    Once it has a `standing_forfeit`, as when it cannot be loaded, it forfeits every game unasked.
    """

    def __init__(self, order: Order, supervisor: Supervisor) -> None:
        self._order, self._limits, self._supervisor = order, order.limits, supervisor
        self._channel: Channel | None = None
        self._seeds: AgentSeeds | None = None
        self.seconds = 0.0
        self.notes: list[str] = []
        self.standing_forfeit = order.agent if isinstance(order.agent, ForfeitError) else None

    def load(self) -> bool:
        """Start the host if need be, and return whether the agent can be asked."""
        if self._channel is None and self.standing_forfeit is None:
            self._channel = self._supervisor.start_host(self._order)
            try:
                self.notes = list(self._exchange(None, self._limits.import_timeout, grace=0)[1])
            except ForfeitError as error:
                self.standing_forfeit = ForfeitError(f"cannot import: {error}", error.details)
        return self.standing_forfeit is None

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        self.load()
        self._seeds = seeds
        self.seconds = self._supervisor.clock[THINKING] = 0.0
        if os.path.getsize(self._order.output):
            os.truncate(self._order.output, 0)

    def ask(self, seen: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self.standing_forfeit is not None:
            raise self.standing_forfeit.with_traceback(None)
        seeds, self._seeds = self._seeds, None
        limits, before = self._limits, self.seconds
        wait = limits.move_timeout or limits.game_timeout
        kind, answer = self._exchange((seeds, seen), wait, GRACE_SECONDS)
        if kind == "legal_moves":
            kind, answer = self._exchange((None, legal_moves()), wait, GRACE_SECONDS)
        if self.seconds > (limits.game_timeout or inf):
            self._forfeit(f"timeout: the game took over {limits.game_timeout:g} s")
        # Only a slow answer can have printed much, and looking costs as much as a quick one.
        if self.seconds - before > 0.001 and (reason := self._order.too_much_output()):
            self.close()
            self._forfeit(reason)
        return answer

    def close(self) -> str:
        """Stop the agent's process. Return why it ended, if it already had."""
        channel, self._channel = self._channel, None
        if channel is None:
            return ""
        with closing(channel):
            return self._supervisor.stop_host()

    def _exchange(self, question: Any, limit: float | None, grace: float) -> Any:
        """Send any question, and return the kind and value of what the host replies in time."""
        assert self._channel is not None
        clock, start = self._supervisor.clock, monotonic()
        clock[DEADLINE], clock[IMPORT_ALLOWANCE] = start + (limit or inf) + grace, 0
        if question:
            self._channel.ask(*question)
        try:
            kind, value = self._channel.reply()
        except (EOFError, OSError, ValueError, TypeError, RecursionError):
            self.seconds += monotonic() - start
            reason = self.close()
            self._forfeit(timeout_reason(limit) if reason == LATE else reason)
        finally:
            clock[DEADLINE] = inf
        self.seconds = clock[THINKING]
        if kind == "forfeit":
            self._forfeit(*map(str, value))
        return kind, value

    def _forfeit(self, reason: str, details: str = "") -> NoReturn:
        with self._order.output.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 10 * OUTPUT_SHOWN, 0))
            text = file.read(10 * OUTPUT_SHOWN).decode(errors="replace")
        if output := without_libraries(text)[-OUTPUT_SHOWN:].strip():
            details += f"\nThe end of its output:\n{output}"
        private = f"{self._order.output.with_name(_PRIVATE)}{os.sep}"
        raise ForfeitError(
            one_line(reason.replace(private, ""), 300), details.replace(private, "").strip()
        )
