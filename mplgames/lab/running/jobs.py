"""What a host is asked to do, and within which limits."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...core.validation import real_number
from .pickling import PickledValue


class Limits(NamedTuple):
    """What an agent may use, in seconds and megabytes. None is no limit."""

    move_timeout: float | None = None
    game_timeout: float | None = None
    import_timeout: float | None = None
    memory_limit: float | None = None
    output_limit: float | None = None

    def validated(self) -> Self:
        """Return these limits as floats, or raise ValueError."""
        floats = {
            name: real_number(name, value, 0.001, 1e6)
            for name, value in self._asdict().items()
            if value is not None
        }
        return self._replace(**floats)


class Job(NamedTuple):
    """One agent, and what to do with it.

    Attributes
    ----------
    agent : PickledValue or Student
        The agent itself, or a submission. A host is given a dict instead of the `Student`, with the
        `CodeFile` for each function's name.
    numbers : range
        The games to play.
    agent_name : str
        What the agent is called in a submission. Empty if there are only checks to run.
    adapter, checks : PickledValue or None
        The teacher's adapter, and the teacher's dict of checks.
    check_names : tuple of str
        The keys of that dict.
    skips_hopeless_games : bool
        Whether to stop asking an agent that breaks a limit in each of its first games.
    fault : str
        If not empty, the agent is not loaded, and forfeits every game with this reason.
    libraries, output
        The folders that a submission may import from, and the file for what it prints. The referee
        fills these in.
    """

    agent: Any
    numbers: range
    limits: Limits
    agent_name: str = ""
    adapter: PickledValue | None = None
    checks: PickledValue | None = None
    check_names: tuple[str, ...] = ()
    skips_hopeless_games: bool = False
    fault: str = ""
    libraries: tuple[str, ...] = ()
    output: Path = Path()

    @property
    def stack_file(self) -> Path:
        """Where a host writes its call stack if it runs out of time to load."""
        return self.output.with_name("stack")

    def too_much_output(self) -> str:
        """Return the reason for a forfeit if the `output` file is over its limit, or else ""."""
        limit = self.limits.output_limit
        if limit is not None and os.path.getsize(self.output) > limit * 10**6:
            return f"too much output: over the limit of {limit:g} MB"
        return ""
