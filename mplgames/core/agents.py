"""Running an agent: the steps that evaluation, autoplay and opponents share."""

import copy
import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator

from .answers import action_for, is_number
from .global_random import AGENT_THREADS
from .rng import AGENT_STREAM, raw
from .rules import Move, Rules
from .validation import IllegalMoveError

#: A function from an observation to a move, or a callable instance, or the class of one.
Agent = Callable[..., Any]


class NoProgressError(ValueError):
    """An agent's answer changed nothing, so asking again could go on for ever."""


def random(
    observation: Any,
    *,
    legal_moves: Sequence[Any] | None = None,
    rng: np.random.Generator | None = None,
) -> Any:
    """Return a random legal move, in any game that has `Rules.actions`.

    Parameters
    ----------
    observation : object
        What a player sees.
    legal_moves : sequence, optional
        The actions to choose from. An evaluation or a figure passes them to every agent that has
        this keyword. Without `legal_moves`, `observation` must be a board.
    rng : numpy.random.Generator, optional
        The random number generator. By default, numpy's global one.
    """
    if legal_moves is None:
        if not isinstance(observation, Rules):
            raise ValueError("give `random` a board, or legal_moves=board.legal_moves")
        legal_moves = observation.legal_moves
    if callable(legal_moves):
        raise TypeError("put @property above `def legal_moves`")
    if not legal_moves:
        raise ValueError("there is no legal move: the rules list no `actions`, or refuse them all")
    return legal_moves[int(generator(rng).integers(len(legal_moves)))]


def generator(rng: np.random.Generator | None) -> np.random.Generator:
    """Return `rng` or, if it is None, numpy's global generator, which evaluations seed."""
    return np.random.default_rng(get_bit_generator() if rng is None else rng)


def name_of(agent: object) -> str:
    """Return an agent's name: that of its function or its class."""
    function = getattr(agent, "func", agent)  # see through functools.partial
    return str(getattr(function, "__name__", type(function).__name__))


def is_class(agent: Agent) -> bool:
    """Return whether `agent` is a class, or a partial of one, which must be instantiated first."""
    return isinstance(getattr(agent, "func", agent), type)


def agent_seed(seed: int) -> list[int]:
    """Return the seed of an agent's generator, derived so as not to reveal the board's `seed`."""
    numbers: list[int] = raw(seed, 2, AGENT_STREAM).tolist()
    return numbers


def start_agent(agent: Agent, rng_seed: list[int]) -> Callable[..., Any]:
    """Return the function that chooses the agent's moves in one game.

    A class is instantiated and an instance is copied, so that no game affects another. An agent
    with an ``rng`` parameter gets a generator that is seeded with `rng_seed`.
    """
    ask: Callable[..., Any] = agent() if is_class(agent) else copy.deepcopy(agent)
    if not callable(ask):
        raise ValueError(f"{name_of(agent)} needs a __call__ method, which returns its move")
    if "rng" in inspect.signature(ask).parameters:
        return partial(ask, rng=np.random.default_rng(rng_seed))
    return ask


def takes_legal_moves(ask: Callable[..., Any]) -> bool:
    """Return whether a function from `start_agent` has a ``legal_moves`` parameter."""
    return "legal_moves" in inspect.signature(ask).parameters


def look(board: Rules, previous: Any) -> Any:
    """Return the agent's observation, given its `previous` one in this game, or None at first."""
    return board.observation() if previous is None else board.observation_after(previous)


class Player:
    """One agent in one game, with no memory of any other.

    Parameters
    ----------
    agent : callable
        A class is instantiated, and an instance is copied.
    seed : int
        The game's seed. An agent with an ``rng`` keyword gets a generator derived from the seed.
    """

    def __init__(self, agent: Agent, seed: int) -> None:
        if not callable(agent):
            raise ValueError(f"an agent is a function of what a player sees, not {brief(agent)}")
        self.name = name_of(agent)
        self._ask = start_agent(agent, agent_seed(seed))
        self._keywords: dict[str, Any] = {"legal_moves": []} if takes_legal_moves(self._ask) else {}
        self._observation: Any = None

    def look(self, board: Rules) -> Any:
        """Return the agent's observation of the board, to pass to `ask`."""
        self._observation = look(board, self._observation)
        if self._keywords:
            self._keywords = {"legal_moves": board.legal_moves}
        return self._observation

    def ask(self, observation: Any) -> Any:
        """Call the agent with the observation that `look` last returned, and return its answer."""
        thread = threading.get_ident()
        try:
            AGENT_THREADS.add(thread)
            return self._ask(observation, **self._keywords)
        finally:
            AGENT_THREADS.discard(thread)


def play_answer(
    board: Rules, answer: Any, play: Callable[[Move], bool] | None = None
) -> Iterator[Move]:
    """Play an agent's answer one move at a time, and yield each move that changes the board.

    The answer may be a plan: a list of answers. The rest of a plan is dropped when the game ends
    or the turn passes to the other player. `play` makes one move, and is `Rules.play` by default.
    Raises `NoProgressError` if no move changed the board.
    """
    moved = False
    player = board.to_move
    for move in _moves_in(board, answer):
        if (play or board.play)(move):
            moved = True
            yield move
            if board.over or board.to_move != player:
                break
    if not moved:
        raise NoProgressError(f"no progress: {brief(answer)} changes nothing")


def _moves_in(board: Rules, answer: Any) -> Iterator[Move]:
    """Yield an answer's moves. Each step of a plan is converted only when its turn comes."""
    if board.over:
        return
    try:
        steps = list(answer) if board._is_plan(answer) else [answer]
        for step in steps:
            action = action_for(step, board.actions) if is_number(step) else step
            yield from board.moves_for(action)
    except ValueError:
        raise
    except Exception as error:  # reading an answer may run the agent's own code
        raise IllegalMoveError(f"it cannot be read as a move ({type(error).__name__})") from error
