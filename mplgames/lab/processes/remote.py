"""An agent in a process of its own, as the parent sees it."""

import os
import pickle
import shutil
import tempfile
from math import inf
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, NoReturn

import cloudpickle  # type: ignore[import-untyped, unused-ignore]

from ...core.agents import Agent
from ...core.storage.saves import _tuples as frozen
from ..agent_files import AgentFile
from ..contestant import AgentSeeds, timeout_reason
from ..errors import ForfeitError, one_line, without_library_lines
from .launcher import Launcher
from .messages import HostOrder, Limits, receive

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

#: A host stops a late move itself, and says where it was. After this much longer it is killed.
GRACE_SECONDS = 1.0
#: How much of the end of an agent's output goes with a forfeit, in characters.
OUTPUT_SHOWN = 2000


class RemoteAgent:
    """A `Contestant` whose process is started when needed, and again after a crash.

    Attributes
    ----------
    seconds : float
        Its thinking time in this game.
    standing_forfeit : ForfeitError or None
        Once this is set, as when it cannot be imported, it forfeits every game unasked.
    """

    def __init__(
        self, agent: Agent | AgentFile | ForfeitError, limits: Limits, launcher: Launcher
    ) -> None:
        self._limits, self._launcher = limits, launcher
        pickled = cloudpickle.dumps(agent)
        self._folder = Path(tempfile.mkdtemp(prefix="mplgames-"))
        scratch, self._output = self._folder / "scratch", self._folder / "output"
        scratch.mkdir()
        self._output.touch()
        self._order = HostOrder(pickled, limits, str(scratch), str(self._output))
        self._connection: Connection[Any, Any] | None = None
        self._seeds: AgentSeeds | None = None
        self.seconds = 0.0
        self.standing_forfeit = agent if isinstance(agent, ForfeitError) else None

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        self._seeds, self.seconds = seeds, 0.0

    def ask(self, seen: Any) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self.standing_forfeit is not None:
            raise self.standing_forfeit.with_traceback(None)
        if self._connection is None:
            self._load()
        seeds, self._seeds = self._seeds, None
        if seeds is not None and self._output.stat().st_size:
            os.truncate(self._output, 0)
        limits, before = self._limits, self.seconds
        wait = None if limits.move_timeout is None else limits.move_timeout + GRACE_SECONDS
        answer = self._exchange(_pickled(seeds, seen), wait, limits.move_timeout)
        if self.seconds > (limits.game_timeout or inf):
            self._forfeit(f"timeout: the game took over {limits.game_timeout:g} s")
        # Only a slow answer can have printed much, and looking costs as much as a quick one.
        if self.seconds - before > 0.001 and (reason := self._order.too_much_output()):
            self._stop()
            self._forfeit(reason)
        return frozen(answer) if type(answer) is list else answer

    def close(self) -> None:
        """Stop the agent's process, and remove its temporary files."""
        try:
            if self._connection is not None:
                self._stop()
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _load(self) -> None:
        os.truncate(self._output, 0)
        self._connection = self._launcher.start_host(self._order)
        try:
            self._exchange(None, self._limits.import_timeout, self._limits.import_timeout)
        except ForfeitError as error:
            self.standing_forfeit = ForfeitError(f"cannot import: {error}", error.details)
            raise self.standing_forfeit from None

    def _exchange(self, question: bytes | None, wait: float | None, limit: float | None) -> Any:
        """Send any question, and return what the host answers within `wait` seconds."""
        assert self._connection is not None
        start = perf_counter()
        self._launcher.set_deadline(wait)
        try:
            if question is not None:
                self._connection.send_bytes(question)
            reply = receive(self._connection)
        except (EOFError, OSError, ValueError, RecursionError):
            reply = None
        is_late = self._launcher.set_deadline(None)
        match None if is_late else reply:
            case ["answer", float(seconds), answer]:
                self.seconds = seconds
                return answer
            case ["ready"]:
                return None
            case ["forfeit", float(seconds), str(reason), str(details)]:
                self.seconds = seconds
                self._forfeit(reason, details)
        self.seconds += perf_counter() - start
        why_it_ended = self._stop()
        self._forfeit(timeout_reason(limit) if is_late else why_it_ended)

    def _stop(self) -> str:
        assert self._connection is not None
        connection, self._connection = self._connection, None
        with connection:
            return self._launcher.stop_host()

    def _forfeit(self, reason: str, details: str = "") -> NoReturn:
        if output := self._last_output():
            details += f"\nThe end of its output:\n{output}"
        raise ForfeitError(one_line(reason, 300), details.strip())

    def _last_output(self) -> str:
        with self._output.open("rb") as file:
            file.seek(max(self._output.stat().st_size - 10 * OUTPUT_SHOWN, 0))
            text = file.read(10 * OUTPUT_SHOWN).decode(errors="replace")
        return without_library_lines(text)[-OUTPUT_SHOWN:].strip()


def _pickled(seeds: AgentSeeds | None, seen: Any) -> bytes:
    # cloudpickle is slower, but can send a class that a script or a notebook defined.
    is_importable = type(seen).__module__.partition(".")[0] in ("mplgames", "numpy")
    data: bytes = (pickle if is_importable else cloudpickle).dumps((seeds, seen), protocol=5)
    return data
