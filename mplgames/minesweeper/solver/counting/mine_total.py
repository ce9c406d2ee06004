"""Sharing the board's mines between the components and the interior.

A *component* is a set of clues that are connected through shared cells. The *interior* is the
unknown cells that no number touches.

Components are independent of each other, except that the total number of mines is fixed. If they
hold ``t`` mines between them, the interior has ``comb(interior, mines - t)`` layouts, which makes
some totals likelier than others.

For example, take a component with 2 layouts of 2 mines and 2 layouts of 3, an interior of 5 cells,
and 4 mines in all. The board has ``2 * comb(5, 2) = 20`` layouts of the first kind and
``2 * comb(5, 1) = 10`` of the second, so the component holds 2 mines with probability 2/3.

With several components, the layout counts for their joint total are the convolution of each
component's counts. On a large board the counts overflow floats, so each list of counts is scaled
to sum to 1. The lists are indexed by *extra* mines: the number of mines above the fewest that the
component can hold.
"""

from math import exp, inf, lgamma, log
from operator import mul
from typing import NamedTuple

import numpy as np

from .sweep import Component, mine_probability

#: Relative probabilities, indexed by the number of extra mines.
Weights = list[float]

# The smallest nonzero weight. A product of two smaller ones could underflow to 0, which would be
# mistaken for a proof.
_MIN_WEIGHT = 1e-150
# With no more extra mines than this, the weights fit in floats without a tilt (see `_find_tilt`).
_MAX_EXTRA_WITHOUT_TILT = 12
# The bisection looks for a tilt between minus this value and plus this value.
_MAX_TILT = 64.0
# The bisection stops when its interval, times the number of possible totals, is no more than this.
_TILT_TOLERANCE = 32


class BoardOdds(NamedTuple):
    """The mine probabilities of a whole board, from its components and its interior together."""

    components: list[Component]
    #: For each component, the relative probability of each number of mines in the component.
    totals: list[dict[int, float]]
    #: The number of cells in the interior.
    interior: int
    #: The probability of a mine in any one cell of the interior.
    interior_chance: float
    #: How many mines the components and the interior hold between them.
    mines: int
    #: The natural logarithm of the number of layouts.
    log_layouts: float

    def chances(self) -> dict[int, float]:
        """Return the probability of a mine in each cell of the components."""
        chances: dict[int, float] = {}
        for component, totals in zip(self.components, self.totals, strict=True):
            chances |= component.chances(totals)
        return chances


def share_mines(components: list[Component], interior: int, mines: int) -> BoardOdds | None:
    """Return the odds when `mines` are spread over `components` and `interior` other cells.

    Return None if no layout has that many mines.
    """
    layouts = [component.layouts for component in components]
    fewest = [min(counts) for counts in layouts]
    spare = mines - sum(fewest)  # for the components' extra mines and the interior
    # A component with only one possible total does not affect how the spare mines are shared.
    varying = [index for index, counts in enumerate(layouts) if len(counts) > 1]
    logs = [_log_counts(layouts[index]) for index in varying]
    most_extra = sum(map(len, logs)) - len(logs)
    if not 0 <= spare <= most_extra + interior:
        return None

    # Scale the counts into weights, and add the log of every scale factor to `log_layouts`.
    log_layouts, interior_logs = _interior_log_counts(interior, spare, most_extra)
    log_layouts += sum([log(*counts.values()) for counts in layouts if len(counts) == 1])
    tilt = _find_tilt(logs, interior_logs) if most_extra > _MAX_EXTRA_WITHOUT_TILT else 0.0
    log_sum, interior_weights = _to_weights(interior_logs, -tilt)
    log_layouts += log_sum
    component_weights = []
    for component_logs in logs:
        log_sum, weights = _to_weights(component_logs, tilt)
        log_layouts += log_sum
        component_weights.append(weights)

    # Weight each joint total of the components by the layouts that it leaves to the interior.
    tree = _ConvolutionTree(component_weights)
    total_weight = mine_weight = safe_weight = 0.0
    for extra, weight in enumerate(map(mul, tree.weights, interior_weights)):
        interior_mines = spare - extra
        total_weight += weight
        mine_weight += weight * interior_mines
        safe_weight += weight * (interior - interior_mines)
    if not total_weight:
        return None
    totals = [{least: 1.0} for least in fewest]
    for index, weights in zip(varying, tree.marginals(interior_weights), strict=False):
        totals[index] = dict(enumerate(weights, fewest[index]))
    chance = mine_probability(mine_weight, safe_weight) if interior else 0.0
    return BoardOdds(components, totals, interior, chance, mines, log_layouts + log(total_weight))


def _log_counts(counts: dict[int, int]) -> list[float]:
    """Return the logs of a component's layout counts, indexed by the number of extra mines."""
    totals = range(min(counts), max(counts) + 1)
    return [log(counts[total]) if total in counts else -inf for total in totals]


def _interior_log_counts(cells: int, spare: int, most_extra: int) -> tuple[float, list[float]]:
    """Return ``log(comb(cells, spare - extra))`` for each `extra`, as a base and a list of offsets.

    The offsets are built from ratios of consecutive counts. Subtracting huge logarithms from each
    other would lose precision.
    """
    most_mines = min(spare, cells)
    fewest_mines = max(spare - most_extra, 0)
    offsets = [-inf] * (most_extra + 1)
    offset = 0.0
    for mines in range(most_mines, fewest_mines - 1, -1):
        offsets[spare - mines] = offset
        if mines:
            offset += log(mines / (cells - mines + 1))
    base = lgamma(cells + 1) - lgamma(most_mines + 1) - lgamma(cells - most_mines + 1)
    return base, offsets


def _to_weights(logs: list[float], tilt: float) -> tuple[float, Weights]:
    """Normalize counts that are given as logs, after multiplying each by ``exp(tilt * extra)``.

    Return the log of the counts' sum, and the counts scaled to sum to 1.
    """
    tilted = [value + tilt * extra for extra, value in enumerate(logs)] if tilt else logs
    peak = max(tilted)
    weights = [exp(value - peak) + _MIN_WEIGHT if value > -inf else 0.0 for value in tilted]
    total = sum(weights)
    return peak + log(total), [weight / total for weight in weights]


def _find_tilt(logs: list[list[float]], interior_logs: list[float]) -> float:
    """Find by bisection the tilt at which the components and the interior expect the same total.

    This is exponential tilting. Multiplying a component's weight by ``exp(tilt)`` for each extra
    mine, and dividing the interior's weight by the same factor, changes no probability. But with
    the right tilt the likely totals have the largest weights, so they do not underflow.
    """
    # Join all the lists in one array, so that each round of the bisection is a few numpy calls.
    flat = np.concatenate([*logs, interior_logs])
    sizes = [*map(len, logs), len(interior_logs)]
    starts = np.cumsum([0, *sizes[:-1]])
    extras = np.arange(len(flat)) - np.repeat(starts, sizes)
    extras[starts[-1] :] *= -1  # the interior is tilted the opposite way
    low, high = -_MAX_TILT, _MAX_TILT
    # The more extra mines there can be, the more a small error in the tilt moves the totals.
    while (high - low) * len(interior_logs) > _TILT_TOLERANCE:
        tilt = (low + high) / 2
        tilted = flat + tilt * extras
        peaks = np.maximum.reduceat(tilted, starts)
        weights = np.exp(tilted - np.repeat(peaks, sizes))
        mean_extras = np.add.reduceat(weights * extras, starts) / np.add.reduceat(weights, starts)
        if np.sum(mean_extras) > 0:
            high = tilt
        else:
            low = tilt
    return (low + high) / 2


class _ConvolutionTree:
    """A binary tree whose leaves are the components' weights.

    Each node's `weights` are the convolution of its two children's, so the root has the weights
    of the joint total. `marginals` reuses the convolutions of the inner nodes.
    """

    def __init__(self, leaves: list[Weights]) -> None:
        self.weights = leaves[0] if leaves else [1.0]
        self.children: list[_ConvolutionTree] = []
        if len(leaves) > 1:
            middle = len(leaves) // 2
            left = _ConvolutionTree(leaves[:middle])
            right = _ConvolutionTree(leaves[middle:])
            self.children = [left, right]
            self.weights = _avoid_underflow(np.convolve(left.weights, right.weights).tolist())

    def marginals(self, outside: Weights) -> list[Weights]:
        """Return, for each leaf, the relative probability of each of its numbers of extra mines.

        `outside` is the weight that the rest of the board gives to each joint total of this tree.
        """
        if not self.children:
            return [_avoid_underflow(list(map(mul, self.weights, outside)))]
        marginals = []
        for child, sibling in zip(self.children, reversed(self.children), strict=True):
            outside_child = _avoid_underflow(np.correlate(outside, sibling.weights).tolist())
            marginals += child.marginals(outside_child)
        return marginals


def _avoid_underflow(weights: Weights) -> Weights:
    """Return the weights with `_MIN_WEIGHT` added to each one that is not 0."""
    return [weight + _MIN_WEIGHT if weight else 0.0 for weight in weights]
