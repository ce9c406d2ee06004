"""An agent as the runner sees it: something to start for each game, and to ask for answers."""

import inspect
import sys
from collections.abc import Callable
from reprlib import repr as brief
from time import perf_counter
from typing import Any, NamedTuple, Protocol, Self

from ...core.agents import Agent, agent_seed, is_class, name_of, start_agent, takes_legal_moves
from ...core.rng import GLOBAL_STREAM, raw
from .chance import PlayerGenerators
from .errors import BadAgentError, ForfeitError, describe, own_traceback
from .timeout import OutOfTime, TimeLimit

#: A teacher's function that turns what a student wrote into an agent.
Adapter = Callable[[Any], Agent]


class AgentSeeds(NamedTuple):
    """The seeds of an agent's ``rng``, and of the global generators, for one game.

    With `shared`, the rules or an opponent may use those between its answers.
    """

    rng: list[int]
    others: int
    shared: bool

    @classmethod
    def of_game(cls, seed: int, shared: bool) -> Self:
        """Return the seeds that follow from a game's."""
        return cls(agent_seed(seed), int(raw(seed, 1, GLOBAL_STREAM)[0]) >> 32, shared)


class Contestant(Protocol):
    """An agent in this process or in another. `seconds` is its thinking time in this game."""

    seconds: float

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""

    def ask(self, seen: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""


class LocalAgent:
    """A `Contestant` in this process. Any adapter is applied anew for each game."""

    #: Ctrl+C ends the run. Whatever else an agent raises costs it only that game.
    passes_on: tuple[type[BaseException], ...] = (KeyboardInterrupt,)

    def __init__(
        self,
        agent: Agent,
        chance: PlayerGenerators,
        limit: TimeLimit,
        adapter: Adapter | None = None,
    ) -> None:
        self._agent, self._chance, self._limit, self._adapter = agent, chance, limit, adapter
        self.seconds = 0.0

    def begin(self, seeds: AgentSeeds) -> None:
        """Get ready for a new game."""
        self._seeds, self.seconds = seeds, 0.0
        self._ask: Callable[..., Any] | None = None

    def ask(self, seen: Any, legal_moves: Callable[[], Any]) -> Any:
        """Return the agent's answer, or raise `ForfeitError`."""
        if self._ask is None:
            self._chance.begin(self._seeds.others, self)
            self._ask = self._call(self._start)
            self._takes_legal_moves = takes_legal_moves(self._ask)
        keywords = {"legal_moves": legal_moves()} if self._takes_legal_moves else {}
        if self._seeds.shared:  # in a host too, so that it draws the same numbers
            self._chance.resume(self)
        modules, start = len(sys.modules), perf_counter()
        try:
            return self._call(self._ask, seen, **keywords)
        finally:
            if len(sys.modules) == modules:  # or whoever plays first would pay for imports
                self.seconds += perf_counter() - start

    def _start(self) -> Callable[..., Any]:
        agent = self._agent if self._adapter is None else self._adapter(self._agent)
        return start_agent(agent, self._seeds.rng)

    def _call(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        try:
            return self._limit.call(function, *args, **keywords)
        except self.passes_on:
            raise
        except OutOfTime as error:
            raise ForfeitError(timeout_reason(self._limit.seconds), own_traceback(error)) from None
        except BaseException as error:
            raise ForfeitError(f"raised {describe(error)}", own_traceback(error)) from None


def timeout_reason(seconds: float | None) -> str:
    """Return the reason for a forfeit on time."""
    return f"timeout: no answer within {seconds:g} s"


def check_agent(agent: Any) -> None:
    """Raise a BadAgentError if `agent` could not even be asked for a move."""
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
    keywords = {"rng", "legal_moves"} & signature.parameters.keys() if count else ()
    try:
        signature.bind(*[None] * count, **dict.fromkeys(keywords))
    except TypeError as error:
        raise BadAgentError(f"{problem}: {error}") from None
