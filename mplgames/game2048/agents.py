"""2048 players, from the weakest to the strongest.

Each agent is a plain function. It takes the tiles, as face values with 0 where empty, and returns
"up", "right", "down" or "left". It raises ValueError if there is no legal move.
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
from .ai.expectimax import heuristic_values, search_directions
from .ai.network import Network
from .ai.network_search import network_values
from .board import FOUR_ODDS, Rows, Tiles, checked_rows, options, slide_rows

__all__ = ["best", "expectimax", "from_network", "greedy", "move_values", "random", "shipped"]

Agent = Callable[[ArrayLike], str]
MAX_DEPTH = 5


def random(tiles: ArrayLike, *, rng: np.random.Generator | None = None) -> str:
    """Return a legal direction, chosen at random.

    Parameters
    ----------
    tiles : array_like of int
    rng : numpy.random.Generator, optional
        The random number generator. By default, numpy's global one is used.
    """
    draw = generator(rng).random
    return best_direction({direction: draw() for direction in options(checked_rows(tiles))})


def greedy(tiles: ArrayLike) -> str:
    """Return the legal direction that scores the most points on this move."""
    rows = checked_rows(tiles)
    return best_direction(
        {direction: slide_rows(rows, direction)[1] for direction in options(rows)}
    )


def expectimax(
    heuristic: Callable[[Tiles], Any], depth: int = 2, *, four_odds: float = FOUR_ODDS
) -> Agent:
    """Return an agent that runs an expectimax search, and rates boards with `heuristic`.

    The agent first minimises its probability of losing within the search. Among equally safe
    moves it takes the highest expected heuristic, so the heuristic may have any sign and scale.

    Parameters
    ----------
    heuristic : callable
        Takes the tiles after a slide, or those of a lost game, and returns a number.
        Higher is better.
    depth : int
        How many moves to look ahead, from 1 to 5. Each extra move takes about 20 times as long.
    four_odds : float
        The probability that a new tile is a 4.
    """
    if not callable(heuristic):
        raise ValueError(f"heuristic must be a function of the tiles, not {brief(heuristic)}")
    depth = whole_number("depth", depth, 1, MAX_DEPTH)
    four_odds = real_number("four_odds", four_odds, 0, 1)

    def evaluate_boards(boards: Tiles) -> list[float]:
        """Return the user's heuristic for each board of a stack."""
        return [_checked_number(heuristic(tiles)) for tiles in boards]

    def agent(tiles: ArrayLike) -> str:
        """Return the direction that the expectimax search rates highest."""
        return best_direction(
            search_directions(checked_rows(tiles), evaluate_boards, depth, four_odds)
        )

    name = getattr(heuristic, "__name__", type(heuristic).__name__)
    agent.__name__ = agent.__qualname__ = f"expectimax({name}, {depth})"
    return agent


def from_network(network: Network, depth: int = 1) -> Agent:
    """Return an agent for 4x4 boards that maximises a network's estimate of the future score.

    Parameters
    ----------
    network : Network
        From `train` or `Network.load`.
    depth : int
        How many moves to look ahead, from 1 to 5.
    """
    if not isinstance(network, Network):
        raise ValueError(f"network must come from train or Network.load, not {brief(network)}")
    depth = whole_number("depth", depth, 1, MAX_DEPTH)

    def agent(tiles: ArrayLike) -> str:
        """Return the direction that the network rates highest."""
        rows = checked_rows(tiles)
        if np.shape(rows) != (4, 4):
            raise ValueError(f"a network plays only 4x4 boards, not {len(rows)}x{len(rows[0])}")
        [values] = network_values(network, [rows], depth)  # empty if the tiles are too large
        return best_direction(values or heuristic_values(rows))

    agent.__name__ = agent.__qualname__ = f"network(depth={depth})"
    return agent


def best(tiles: ArrayLike) -> str:
    """Return the direction that `move_values` rates highest."""
    return best_direction(move_values(tiles))


def move_values(tiles: ArrayLike) -> dict[str, float]:
    """Return the value of each legal direction. Higher is better.

    On 4x4 a value is the `shipped` network's estimate of the points still to come, searched three
    to seven moves deep: the deepest on a crowded board late in a game. Other sizes use expectimax
    on a built-in heuristic: its values are never positive, and only their order has a meaning.
    Both assume the usual rules.
    """
    rows = checked_rows(tiles)
    [values] = shipped_values([rows])
    return values or heuristic_values(rows)


@cache
def shipped() -> Network:
    """Return the trained network that `best` uses. Its weights are read-only."""
    network = Network.load(Path(__file__).with_name("weights.npz"))
    network.weights.setflags(write=False)
    return network


def shipped_values(positions: Sequence[Rows]) -> list[dict[str, float]]:
    """Return, for each position, the future points that `shipped` expects in each legal direction.

    All positions must have one size. The dict is empty for a position that the network cannot
    evaluate, because the board is not 4x4 or its tiles are too large.
    """
    first = positions[0]
    if (len(first), len(first[0])) != (4, 4):
        return [{} for _ in positions]
    return network_values(shipped(), positions)


def best_direction(values: Mapping[str, Any]) -> str:
    """Return the direction that has the highest value."""
    if not values:
        raise ValueError("there is no legal move: the game is over")
    return max(values, key=values.__getitem__)


def _checked_number(answer: Any) -> float:
    """Return a heuristic's result as a float. Raise ValueError if it is NaN or not one number."""
    if not hasattr(answer, "__float__") or getattr(answer, "shape", None) or math.isnan(answer):
        raise ValueError(f"the heuristic must return one number, not {brief(answer)}")
    return float(answer)
