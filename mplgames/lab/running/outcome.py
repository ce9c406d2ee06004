"""The result of running one submission, as plain data."""

from dataclasses import dataclass, field
from typing import Any

from .checking import Verdict
from .game_records import Chunk, pack_games


@dataclass
class Outcome:
    """The result of loading one submission, playing its games and running its checks.

    Attributes
    ----------
    agent : object
        The `Student`, with the file that was chosen. Or a pickled agent that was given directly.
    chunk : Chunk
        Its games. If it was not loaded, each is a forfeit.
    load_error : str
        Why it could not be loaded, in one line. Empty if it was loaded.
    load_details : str
        The traceback and the last output that go with `load_error`.
    review : list of str
        A line for each error or skipped command while loading. Empty for clean work.
    checks : dict
        The verdict of each check, by the name of the function. Empty if it was not loaded.
    """

    agent: Any
    chunk: Chunk = field(default_factory=lambda: pack_games([]))
    load_error: str = ""
    load_details: str = ""
    review: list[str] = field(default_factory=list)
    checks: dict[str, Verdict] = field(default_factory=dict)

    @property
    def ran(self) -> bool:
        """Whether the submission was loaded, so that it can be marked."""
        return not self.load_error
