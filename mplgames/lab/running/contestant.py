"""The interface through which `GameRunner` uses an agent, and checks of a user's agent."""

import inspect
import sys
from collections.abc import Callable
from reprlib import repr as brief
from time import perf_counter
from typing import Any, NamedTuple, Protocol, Self

from ...core.agents import Agent, agent_seed, is_class, name_of, start_agent, takes_legal_moves
from ...core.rng import GLOBAL_STREAM, raw
from .errors import BadAgentError, ForfeitError
from .seeding import PlayerGenerators
from .timeout import OutOfTime, TimeLimit
from .tracebacks import describe, user_traceback

#: A teacher's function that turns what a student wrote into an agent.
Adapter = Callable[[Any], Agent]


class AgentSeeds(NamedTuple):
    """The seeds of an agent's ``rng``, and of the global generators, for one game.

    `is_shared` is true if the rules or an opponent may use the global generators between the
    agent's answers.
    """

    rng: list[int]
    global_seed: int
    is_shared: bool

    @classmethod
    def of_game(cls, seed: int, is_shared: bool) -> Self:
        """Return the agent's seeds for the game that has this `seed`."""
        global_seed = int(raw(seed, 1, GLOBAL_STREAM)[0]) >> 32  # numpy takes only 32 bits
        return cls(agent_seed(seed), global_seed, is_shared)


class Contestant(Protocol):
    """An agent in this process or in another. `seconds` is its thinking time in this game."""

    seconds: float

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""

    def ask(self, observation: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""


class LocalAgent:
    """A `Contestant` in this process. Any adapter is applied anew for each game."""

    #: Ctrl+C ends the run. Whatever else an agent raises costs it only that game.
    uncaught_errors: tuple[type[BaseException], ...] = (KeyboardInterrupt,)

    def __init__(
        self,
        agent: Agent,
        generators: PlayerGenerators,
        limit: TimeLimit,
        adapter: Adapter | None = None,
    ) -> None:
        self._agent = agent
        self._generators = generators
        self._limit = limit
        self._adapter = adapter
        self.seconds = 0.0

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        self._seeds = seeds
        self.seconds = 0.0
        self._function: Callable[..., Any] | None = None

    def ask(self, observation: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self._function is None:
            self._generators.start_stream(self._seeds.global_seed, self)
            self._function = self._call_or_forfeit(self._start_agent)
            self._takes_legal_moves = takes_legal_moves(self._function)
        keywords = {"legal_moves": legal_moves()} if self._takes_legal_moves else {}
        if self._seeds.is_shared:  # also in a host, so that the agent draws the same numbers
            self._generators.resume_stream(self)
        module_count = len(sys.modules)
        start = perf_counter()
        try:
            return self._call_or_forfeit(self._function, observation, **keywords)
        finally:
            # A move that imports is not timed, or the agent that plays first would look slower.
            if len(sys.modules) == module_count:
                self.seconds += perf_counter() - start

    def _start_agent(self) -> Callable[..., Any]:
        """Apply any adapter, and return a fresh callable that plays this game."""
        agent = self._agent if self._adapter is None else self._adapter(self._agent)
        return start_agent(agent, self._seeds.rng)

    def _call_or_forfeit(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """Call a function within the time limit. Turn an error or a timeout into a forfeit."""
        try:
            return self._limit.call(function, *args, **keywords)
        except self.uncaught_errors:
            raise
        except OutOfTime as error:
            raise ForfeitError(timeout_reason(self._limit.seconds), user_traceback(error)) from None
        except BaseException as error:
            raise ForfeitError(f"raised {describe(error)}", user_traceback(error)) from error


def timeout_reason(seconds: float | None) -> str:
    """Return the message for a forfeit because a move took longer than `seconds`."""
    return f"timeout: no answer within {seconds:g} s"


def check_agent(agent: Any) -> None:
    """Raise a BadAgentError if `agent` could not even be asked for a move."""
    if not callable(agent):
        raise BadAgentError(f"an agent is a function or a class, not {brief(agent)}")
    name = name_of(agent)
    if is_class(agent):
        _check_arguments(agent, 0, f"the class {name} must need no arguments")
        agent_class = getattr(agent, "func", agent)  # it may be wrapped in functools.partial
        if not any("__call__" in vars(base) for base in agent_class.__mro__):
            raise BadAgentError(f"the class {name} needs a __call__ method, which returns its move")
        return
    _check_arguments(agent, 1, f"an agent takes one argument, what the player sees: {name}")
    try:
        start_agent(agent, [0])
    except Exception as error:
        problem = f"{name} cannot be copied for each game, so pass its class: {describe(error)}"
        raise BadAgentError(problem) from None


def _check_arguments(function: Agent, count: int, problem: str) -> None:
    """Raise BadAgentError with `problem` unless `function` accepts `count` arguments."""
    signature = inspect.signature(function)
    keywords = {"rng", "legal_moves"} & signature.parameters.keys() if count else ()
    try:
        signature.bind(*[None] * count, **dict.fromkeys(keywords))
    except TypeError as error:
        raise BadAgentError(f"{problem}: {error}") from None
