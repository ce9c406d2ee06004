"""Sharing the board's mines between the components and the interior, which no number touches.

Components are independent but for the total. If they hold ``t`` mines between them, the interior
has ``comb(interior, mines - t)`` layouts, and that favours some totals over others.

On a large board these counts overflow floats, so each becomes a distribution that sums to 1.
"""

from collections.abc import Sequence
from math import exp, inf, lgamma, log
from typing import NamedTuple

import numpy as np

from .sweep import chance_from

#: Weights for the fewest mines possible, for one more, and so on.
Weights = list[float]

# No weight is let fall below this, so that no product of two rounds to 0 and passes for a proof.
_TINY = 1e-150
# Totals that span no more than this fit in floats as they are.
_NARROW = 12


class Shares(NamedTuple):
    """How the mines are shared out."""

    #: For each component, the chance of each number of mines.
    totals: list[dict[int, float]]
    #: The chance of a mine in one cell of the interior.
    interior: float
    #: The logarithm of the number of layouts of the whole board.
    log_layouts: float


def share_mines(layouts: Sequence[dict[int, int]], interior: int, mines: int) -> Shares | None:
    """Share out `mines`, given each component's layouts by total. None if that cannot be done."""
    fewest = [min(counts) for counts in layouts]
    spare = mines - sum(fewest)
    # A component with one possible total has no say in the sharing.
    loose = [place for place, counts in enumerate(layouts) if len(counts) > 1]
    logs = [_logs(layouts[place]) for place in loose]
    span = sum(map(len, logs)) - len(logs)
    if not 0 <= spare <= span + interior:
        return None
    log_layouts, interior_logs = _interior_logs(interior, spare, span)
    log_layouts += sum([log(*counts.values()) for counts in layouts if len(counts) == 1])

    tilt = _balance(logs, interior_logs) if span > _NARROW else 0.0
    scale, outside = _distribution(interior_logs, -tilt)
    log_layouts += scale
    leaves = []
    for component_logs in logs:
        scale, leaf = _distribution(component_logs, tilt)
        log_layouts += scale
        leaves.append(_Tree(leaf, ()))
    tree = _join(leaves)

    mine = safe = 0.0
    for extra, (inner, outer) in enumerate(zip(tree.weights, outside, strict=True)):
        mine += inner * outer * (spare - extra)
        safe += inner * outer * (interior - spare + extra)
    whole = sum(map(float.__mul__, tree.weights, outside))
    if not whole:
        return None
    totals = [{least: 1.0} for least in fewest]
    for place, weights in zip(loose, _hand_down(tree, outside), strict=False):
        totals[place] = dict(enumerate(weights, fewest[place]))
    return Shares(totals, chance_from(mine, safe) if interior else 0.0, log_layouts + log(whole))


def _logs(counts: dict[int, int]) -> list[float]:
    return [log(counts[n]) if n in counts else -inf for n in range(min(counts), max(counts) + 1)]


def _interior_logs(cells: int, spare: int, span: int) -> tuple[float, list[float]]:
    """Return the logs of ``comb(cells, spare - extra)``, as the first and the others' offsets.

    Offsets built from ratios keep the digits that differences of huge logarithms would lose.
    """
    most = min(spare, cells)
    offsets, offset = [-inf] * (span + 1), 0.0
    for mines in range(most, max(spare - span, 0) - 1, -1):
        offsets[spare - mines] = offset
        offset += log(mines / (cells - mines + 1)) if mines else 0.0
    return lgamma(cells + 1) - lgamma(most + 1) - lgamma(cells - most + 1), offsets


def _distribution(logs: list[float], tilt: float) -> tuple[float, Weights]:
    """Tilt some logarithms, and return the log of their sum and each one's share of it."""
    tilted = [value + tilt * extra for extra, value in enumerate(logs)] if tilt else logs
    peak = max(tilted)
    weights = [exp(value - peak) + _TINY if value > -inf else 0.0 for value in tilted]
    whole = sum(weights)
    return peak + log(whole), [weight / whole for weight in weights]


def _balance(logs: list[list[float]], interior_logs: list[float]) -> float:
    """Find the tilt at which the components and the interior expect the same total.

    Multiplying by ``exp(tilt)`` for each mine in a component, and dividing the interior's weight
    likewise, changes no answer. But it moves the totals that matter to where floats are exact.
    """
    flat = np.concatenate([*logs, interior_logs])
    sizes = [*map(len, logs), len(interior_logs)]
    starts = np.cumsum([0, *sizes[:-1]])
    extras = np.arange(len(flat)) - np.repeat(starts, sizes)
    extras[starts[-1] :] *= -1
    low, high = -64.0, 64.0
    # The longer the span, the more a small error in the tilt moves the totals.
    while (high - low) * len(interior_logs) > 32:
        tilt = (low + high) / 2
        tilted = flat + tilt * extras
        weights = np.exp(tilted - np.repeat(np.maximum.reduceat(tilted, starts), sizes))
        surplus = np.sum(
            np.add.reduceat(weights * extras, starts) / np.add.reduceat(weights, starts)
        )
        low, high = (low, tilt) if surplus > 0 else (tilt, high)
    return (low + high) / 2


class _Tree(NamedTuple):
    """The weights of some components' joint total, and the two halves that it was made from."""

    weights: Weights
    halves: tuple["_Tree", ...]


def _join(leaves: list[_Tree]) -> _Tree:
    if len(leaves) < 2:
        return leaves[0] if leaves else _Tree([1.0], ())
    left, right = _join(leaves[: len(leaves) // 2]), _join(leaves[len(leaves) // 2 :])
    return _Tree(_floored(np.convolve(left.weights, right.weights).tolist()), (left, right))


def _hand_down(tree: _Tree, outside: Weights) -> list[Weights]:
    """Weigh each leaf's totals, given the weight that all else gives to each of the tree's."""
    if not tree.halves:
        return [_floored(list(map(float.__mul__, tree.weights, outside)))]
    return [
        weights
        for half, other in (tree.halves, tree.halves[::-1])
        for weights in _hand_down(half, _floored(np.correlate(outside, other.weights).tolist()))
    ]


def _floored(weights: Weights) -> Weights:
    return [weight and weight + _TINY for weight in weights]
