"""Having an agent play: the steps that evaluation, autoplay and opponents share."""

import copy
import inspect
from collections.abc import Callable, Iterator
from functools import partial
from reprlib import repr as brief
from typing import Any

import numpy as np

from .rng import AGENT_STREAM, raw
from .rules import Move, Rules

#: A function of what a player sees, or a class or an instance that is called like one.
Agent = Callable[..., Any]


class NoProgressError(ValueError):
    """An agent's answer changed nothing, so asking again could go on for ever."""


def name_of(agent: Agent) -> str:
    """Return what to call an agent."""
    function = getattr(agent, "func", agent)  # see through functools.partial
    return str(getattr(function, "__name__", type(function).__name__))


class Player:
    """One agent in one game, with no memory of any other.

    Parameters
    ----------
    agent : callable
        A class gives a new instance, and an instance is copied.
    seed : int
        The game's seed. An agent with an ``rng`` keyword is given a generator that follows from it.
    """

    def __init__(self, agent: Agent, seed: int) -> None:
        if not callable(agent):
            raise ValueError(f"an agent is a function of what a player sees, not {brief(agent)}")
        self.name = name_of(agent)
        self.ask: Callable[[Any], Any] = (
            agent() if isinstance(agent, type) else copy.deepcopy(agent)
        )
        if "rng" in inspect.signature(self.ask).parameters:
            # Seeded by drawn numbers, so that the generator does not carry the board's seed.
            self.ask = partial(self.ask, rng=np.random.default_rng(raw(seed, 2, AGENT_STREAM)))
        self._seen: Any = None

    def look(self, board: Rules) -> Any:
        """Return what the agent is shown now, to pass to `ask`."""
        self._seen = (
            board.observation() if self._seen is None else board.observation_after(self._seen)
        )
        return self._seen


def play_answer(
    board: Rules, answer: Any, play: Callable[[Move], bool] | None = None
) -> Iterator[Move]:
    """Make the moves that an answer stands for one by one, and yield each that changes the board.

    `play` makes a move, and is `Rules.play` by default.
    """
    moved = False
    for move in board.moves_for(answer):
        if not board.over and (play or board.play)(move):
            moved = True
            yield move
    if not moved:
        raise NoProgressError(f"no progress: {brief(answer)} changes nothing")
