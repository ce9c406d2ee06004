"""2048 players, from the weakest to the strongest.

Each is a plain function of the tiles, as face values with 0 where empty, and returns "up",
"right", "down" or "left". Each raises ValueError if there is no legal move.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.agents import generator
from ..core.validation import real_number, whole_number
from .ai.expectimax import outlooks, quick_values
from .ai.network import Network
from .ai.network_search import network_values
from .board import FOUR_ODDS, Rows, Tiles, checked_rows, options, slide_rows

__all__ = ["best", "expectimax", "from_network", "greedy", "move_values", "random", "shipped"]

Agent = Callable[[ArrayLike], str]
MAX_DEPTH = 5


def random(tiles: ArrayLike, *, rng: np.random.Generator | None = None) -> str:
    """Make any legal move.

    Parameters
    ----------
    tiles : array_like of int
    rng : numpy.random.Generator, optional
        The source of chance.
    """
    draw = generator(rng).random
    return highest({way: draw() for way in options(checked_rows(tiles))})


def greedy(tiles: ArrayLike) -> str:
    """Make the legal move that scores the most at once."""
    rows = checked_rows(tiles)
    return highest({way: slide_rows(rows, way)[1] for way in options(rows)})


def expectimax(
    heuristic: Callable[[Tiles], Any], depth: int = 2, *, four_odds: float = FOUR_ODDS
) -> Agent:
    """Return an agent that looks ahead, and heads for the boards that `heuristic` likes.

    It first keeps its chance of losing within the search as low as it can. Among equally safe
    moves it takes the highest expected heuristic, so the heuristic may have any sign and scale.

    Parameters
    ----------
    heuristic : callable
        Takes the tiles after a slide, or those of a lost game, and returns a number.
        Higher is better.
    depth : int
        How many of its own moves it looks ahead, from 1 to 5. Each takes about 20 times as long.
    four_odds : float
        The chance that a new tile is a 4.
    """
    if not callable(heuristic):
        raise ValueError(f"heuristic must be a function of the tiles, not {brief(heuristic)}")
    depth = whole_number("depth", depth, 1, MAX_DEPTH)
    four_odds = real_number("four_odds", four_odds, 0, 1)

    def judge(boards: Tiles) -> list[float]:
        return [_checked_number(heuristic(tiles)) for tiles in boards]

    def agent(tiles: ArrayLike) -> str:
        return highest(outlooks(checked_rows(tiles), judge, depth, four_odds))

    name = getattr(heuristic, "__name__", type(heuristic).__name__)
    agent.__name__ = agent.__qualname__ = f"expectimax({name}, {depth})"
    return agent


def from_network(network: Network, depth: int = 1) -> Agent:
    """Return an agent for 4x4 boards that trusts a network's estimate of the points to come.

    Parameters
    ----------
    network : Network
        From `train` or `Network.load`.
    depth : int
        How many of its own moves it looks ahead, from 1 to 5.
    """
    if not isinstance(network, Network):
        raise ValueError(f"network must come from train or Network.load, not {brief(network)}")
    depth = whole_number("depth", depth, 1, MAX_DEPTH)

    def agent(tiles: ArrayLike) -> str:
        rows = checked_rows(tiles)
        if np.shape(rows) != (4, 4):
            raise ValueError(f"a network plays only 4x4 boards, not {len(rows)}x{len(rows[0])}")
        return highest(network_values(network, [rows], depth)[0] or quick_values(rows))

    agent.__name__ = agent.__qualname__ = f"network(depth={depth})"
    return agent


def best(tiles: ArrayLike) -> str:
    """Make the move that `move_values` rates highest."""
    return highest(move_values(tiles))


def move_values(tiles: ArrayLike) -> dict[str, float]:
    """Return the value of each legal direction. Higher is better.

    On 4x4 a value is the `shipped` network's estimate of the points still to come, searched three
    to seven moves deep: the deepest on a crowded board late in a game. Other sizes use expectimax
    on a built-in heuristic: its values are never positive, and only their order has a meaning.
    Both assume the usual rules.
    """
    rows = checked_rows(tiles)
    return points_to_come([rows])[0] or quick_values(rows)


@cache
def shipped() -> Network:
    """Return the trained network that `best` uses. Its weights are read-only."""
    network = Network.load(Path(__file__).with_name("weights.npz"))
    network.weights.setflags(write=False)
    return network


def points_to_come(positions: Sequence[Rows]) -> list[dict[str, float]]:
    """Return the `shipped` network's values in positions of one size: none if it cannot judge."""
    if (len(positions[0]), len(positions[0][0])) != (4, 4):
        return [{} for _ in positions]
    return network_values(shipped(), positions)


def highest(values: Mapping[str, Any]) -> str:
    """Return the direction that has the highest value."""
    if not values:
        raise ValueError("there is no legal move: the game is over")
    return max(values, key=values.__getitem__)


def _checked_number(answer: Any) -> float:
    if not hasattr(answer, "__float__") or getattr(answer, "shape", None) or math.isnan(answer):
        raise ValueError(f"the heuristic must return one number, not {brief(answer)}")
    return float(answer)
