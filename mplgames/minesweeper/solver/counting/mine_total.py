"""Sharing the board's mines between the components and the interior, which no number touches.

Components are independent but for the total. If they hold ``t`` mines between them, the interior
has ``comb(interior, mines - t)`` layouts, and that favours some totals over others.

For example, take a component with 2 layouts of 2 mines and 2 layouts of 3, an interior of 5 cells,
and 4 mines in all. The board has ``2 * comb(5, 2) = 20`` layouts of the first kind and
``2 * comb(5, 1) = 10`` of the second, so the component holds 2 mines with a chance of 2/3.

With several components, the counts for their joint total are the convolution of their own. On a
large board those overflow floats, so each list of counts is scaled to sum to 1. Totals are counted
in *extra* mines: those above the fewest that a component can hold.
"""

from math import exp, inf, lgamma, log
from operator import mul
from typing import NamedTuple

import numpy as np

from .sweep import Component, chance_from

#: Weights for no extra mine, for one, and so on.
Weights = list[float]

# No weight is let fall below this, so that no product of two rounds to 0 and passes for a proof.
_TINY = 1e-150
# With no more extra mines than this, the weights fit in floats with no tilt.
_FEW_EXTRA = 12


class BoardOdds(NamedTuple):
    """The layouts of a whole board: those of its components and of its interior, taken together."""

    components: list[Component]
    #: For each component, weights in proportion to the chance of each number of mines.
    totals: list[dict[int, float]]
    #: How many cells the interior has, and the chance of a mine in one of them.
    interior: int
    interior_chance: float
    #: How many mines the components and the interior hold between them.
    mines: int
    #: The logarithm of the number of layouts.
    log_layouts: float

    def chances(self) -> dict[int, float]:
        """Return the chance of a mine in each cell of the components."""
        chances: dict[int, float] = {}
        for component, totals in zip(self.components, self.totals, strict=True):
            chances |= component.chances(totals)
        return chances


def share_mines(components: list[Component], interior: int, mines: int) -> BoardOdds | None:
    """Share `mines` between components and `interior` other cells. None if they do not fit."""
    layouts = [component.layouts for component in components]
    fewest = [min(counts) for counts in layouts]
    spare = mines - sum(fewest)  # for the components' extra mines and the interior
    # A component with one possible total has no say in the sharing.
    varying = [place for place, counts in enumerate(layouts) if len(counts) > 1]
    logs = [_logs(layouts[place]) for place in varying]
    most_extra = sum(map(len, logs)) - len(logs)
    if not 0 <= spare <= most_extra + interior:
        return None

    # Turn counts into weights, and keep in `log_layouts` all that is divided out on the way.
    log_layouts, interior_logs = _interior_logs(interior, spare, most_extra)
    log_layouts += sum([log(*counts.values()) for counts in layouts if len(counts) == 1])
    tilt = _find_tilt(logs, interior_logs) if most_extra > _FEW_EXTRA else 0.0
    log_sum, outside = _to_weights(interior_logs, -tilt)
    log_layouts += log_sum
    leaves = []
    for component_logs in logs:
        log_sum, weights = _to_weights(component_logs, tilt)
        log_layouts += log_sum
        leaves.append(weights)

    # Weigh each joint total by the layouts that it leaves to the interior.
    tree = _Tree(leaves)
    whole = mine = safe = 0.0
    for extra, weight in enumerate(map(mul, tree.weights, outside)):
        whole += weight
        mine += weight * (spare - extra)
        safe += weight * (interior - (spare - extra))
    if not whole:
        return None
    totals = [{least: 1.0} for least in fewest]
    for place, weights in zip(varying, tree.hand_down(outside), strict=False):
        totals[place] = dict(enumerate(weights, fewest[place]))
    chance = chance_from(mine, safe) if interior else 0.0
    return BoardOdds(components, totals, interior, chance, mines, log_layouts + log(whole))


def _logs(counts: dict[int, int]) -> list[float]:
    """Return the log of a component's layouts, for each number of extra mines."""
    return [log(counts[n]) if n in counts else -inf for n in range(min(counts), max(counts) + 1)]


def _interior_logs(cells: int, spare: int, most_extra: int) -> tuple[float, list[float]]:
    """Return the logs of ``comb(cells, spare - extra)``, as one of them and each one's offset.

    Offsets built from ratios keep the digits that differences of huge logarithms would lose.
    """
    most = min(spare, cells)
    offsets, offset = [-inf] * (most_extra + 1), 0.0
    for mines in range(most, max(spare - most_extra, 0) - 1, -1):
        offsets[spare - mines] = offset
        offset += log(mines / (cells - mines + 1)) if mines else 0.0
    return lgamma(cells + 1) - lgamma(most + 1) - lgamma(cells - most + 1), offsets


def _to_weights(logs: list[float], tilt: float) -> tuple[float, Weights]:
    """Tilt some counts, given as logs. Return the log of their sum, and each one's share."""
    tilted = [value + tilt * extra for extra, value in enumerate(logs)] if tilt else logs
    peak = max(tilted)
    weights = [exp(value - peak) + _TINY if value > -inf else 0.0 for value in tilted]
    whole = sum(weights)
    return peak + log(whole), [weight / whole for weight in weights]


def _find_tilt(logs: list[list[float]], interior_logs: list[float]) -> float:
    """Find the tilt at which the components and the interior expect the same total.

    Multiplying by ``exp(tilt)`` for each mine in a component, and dividing the interior's weight
    likewise, changes no answer. But it moves the totals that matter to where floats are exact.
    """
    # All the lists in one array, so that each round of the bisection is a few numpy calls.
    flat = np.concatenate([*logs, interior_logs])
    sizes = [*map(len, logs), len(interior_logs)]
    starts = np.cumsum([0, *sizes[:-1]])
    extras = np.arange(len(flat)) - np.repeat(starts, sizes)
    extras[starts[-1] :] *= -1  # the interior counts against the components
    low, high = -64.0, 64.0
    # The more extra mines there can be, the more a small error in the tilt moves the totals.
    while (high - low) * len(interior_logs) > 32:
        tilt = (low + high) / 2
        tilted = flat + tilt * extras
        weights = np.exp(tilted - np.repeat(np.maximum.reduceat(tilted, starts), sizes))
        surplus = np.sum(
            np.add.reduceat(weights * extras, starts) / np.add.reduceat(weights, starts)
        )
        low, high = (low, tilt) if surplus > 0 else (tilt, high)
    return (low + high) / 2


class _Tree:
    """The weights of some components' joint total, convolved by halves that `hand_down` reuses."""

    def __init__(self, leaves: list[Weights]) -> None:
        self.weights = leaves[0] if leaves else [1.0]
        self.halves: list[_Tree] = []
        if middle := len(leaves) // 2:
            self.halves = left, right = [_Tree(leaves[:middle]), _Tree(leaves[middle:])]
            self.weights = _floored(np.convolve(left.weights, right.weights).tolist())

    def hand_down(self, outside: Weights) -> list[Weights]:
        """Weigh each leaf's totals, given the weight that all else gives to each joint total."""
        leaves = []
        for half, other in zip(self.halves, reversed(self.halves), strict=True):
            leaves += half.hand_down(_floored(np.correlate(outside, other.weights).tolist()))
        return leaves or [_floored(list(map(mul, self.weights, outside)))]


def _floored(weights: Weights) -> Weights:
    """Keep each weight that is not 0 above `_TINY`."""
    return [weight + _TINY if weight else 0.0 for weight in weights]
