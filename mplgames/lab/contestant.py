"""An agent as the runner sees it: something to start for each game, and to ask for answers."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from reprlib import repr as brief
from time import perf_counter
from typing import Any, NamedTuple, Protocol, Self

from ..core.agents import Agent, agent_seed, is_class, name_of, start_agent
from ..core.rng import GLOBAL_STREAM, raw
from .agent_files import AgentFile
from .chance import AgentChance
from .errors import BadAgentError, ForfeitError, describe, own_traceback
from .timeout import OutOfTime, TimeLimit


class AgentSeeds(NamedTuple):
    """The seeds of an agent's ``rng``, and of its other generators, for one game."""

    rng: list[int]
    others: int

    @classmethod
    def of_game(cls, seed: int) -> Self:
        """Return the seeds that follow from a game's."""
        return cls(agent_seed(seed), int(raw(seed, 1, GLOBAL_STREAM)[0]) >> 32)


class Contestant(Protocol):
    """An agent in this process or in another. `seconds` is its thinking time in this game."""

    seconds: float

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""

    def ask(self, seen: Any) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""


class LocalAgent:
    """A `Contestant` in this process. `local_agent` makes one."""

    #: Ctrl+C ends the run. Whatever else an agent raises costs it only that game.
    passes_on: tuple[type[BaseException], ...] = (KeyboardInterrupt,)

    def __init__(self, agent: Agent, chance: AgentChance, limit: TimeLimit) -> None:
        self._agent, self._chance, self._limit = agent, chance, limit
        self._ask: Callable[[Any], Any] | None = None
        self.seconds = 0.0

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        self._seeds, self._ask, self.seconds = seeds, None, 0.0

    def ask(self, seen: Any) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        try:
            if self._ask is None:
                self._ask = self._start()
            modules, start = len(sys.modules), perf_counter()
            try:
                return self._limit.call(self._ask, seen)
            finally:
                if len(sys.modules) == modules:  # or whoever plays first would pay for imports
                    self.seconds += perf_counter() - start
        except self.passes_on:
            raise
        except OutOfTime as error:
            raise ForfeitError(timeout_reason(self._limit.seconds), own_traceback(error)) from None
        except BaseException as error:
            raise ForfeitError(f"raised {describe(error)}", own_traceback(error)) from None

    def _start(self) -> Callable[[Any], Any]:
        self._chance.seed(self._seeds.others)
        if not is_class(self._agent):
            return start_agent(self._agent, self._seeds.rng)
        ask: Callable[[Any], Any] = self._limit.call(start_agent, self._agent, self._seeds.rng)
        self._chance.seed_instance(getattr(ask, "func", ask), self._seeds.others)
        return ask


@contextmanager
def local_agent(source: Agent | AgentFile, limit: TimeLimit) -> Iterator[LocalAgent]:
    """Give an agent to play some games, and then undo what they did to this process."""
    with ExitStack() as stack:
        agent = stack.enter_context(source.opened()) if isinstance(source, AgentFile) else source
        chance = AgentChance(agent)
        stack.enter_context(chance.borrowed())
        yield LocalAgent(agent, chance, limit)


def timeout_reason(seconds: float | None) -> str:
    """Return the reason for a forfeit on time."""
    return f"timeout: no answer within {seconds:g} s"


def check_agent(agent: Any) -> None:
    """Raise a BadAgentError if `agent` could not even be asked for a move."""
    if isinstance(agent, AgentFile):
        return
    if not callable(agent):
        raise BadAgentError(f"an agent is a function or a class, not {brief(agent)}")
    name = name_of(agent)
    if is_class(agent):
        _check_arguments(agent, 0, f"the class {name} must need no arguments")
        if not any("__call__" in vars(base) for base in getattr(agent, "func", agent).__mro__):
            raise BadAgentError(f"the class {name} needs a __call__ method, which returns its move")
        return
    _check_arguments(agent, 1, f"an agent takes one argument, what the player sees: {name}")
    try:
        start_agent(agent, [0])
    except Exception as error:
        problem = f"{name} cannot be copied for each game, so pass its class: {describe(error)}"
        raise BadAgentError(problem) from None


def _check_arguments(function: Agent, count: int, problem: str) -> None:
    signature = inspect.signature(function)
    keywords = {"rng": None} if count and "rng" in signature.parameters else {}
    try:
        signature.bind(*[None] * count, **keywords)
    except TypeError as error:
        raise BadAgentError(f"{problem}: {error}") from None
