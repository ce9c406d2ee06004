"""Teach a network 2048 by letting it play: temporal-difference learning on afterstates."""

from collections.abc import Callable, Iterator
from math import ceil
from reprlib import repr as brief

import numpy as np
from numpy.typing import NDArray

from ...core.progress import progress_bar
from ...core.validation import one_of, whole_number
from ..batch import Batch, Mask
from .network import MAX_LARGEST_TILE, Features, Network, Tuples, Values, scaled_down

#: Games played side by side. More would share numpy's overhead better, but learn less per move.
GAMES = 512
# With a focus, only the first 128 games start from the opening. The others copy a position from
# one of the first `_GAMES_TO_COPY`. If they may copy each other, they gather near the end.
_OPENING_GAMES = 128
_GAMES_TO_COPY = {"all": 0, "late": _OPENING_GAMES, "end": GAMES}
_CANDIDATES = 8
_CURVE_POINTS = 50


def train(
    moves: int = 5_000_000,
    *,
    tuples: Tuples | None = None,
    largest_tile: int | None = None,
    start: Network | None = None,
    focus: str = "all",
    keep: int | None = None,
    seed: int | None = None,
    progress: bool = True,
    callback: Callable[[Network], object] | None = None,
) -> Network:
    """Return a new network that has learnt 4x4 2048 from its own play.

    Parameters
    ----------
    moves : int
        How long to learn, rounded up to a multiple of 512. A million take a second or two.
    tuples : {"small", "large", "extra-large"} or list of lists of (row, col), optional
        What the network looks at. Small tuples learn soonest, and large ones furthest.
        By default those of `start`, or else "small".
    largest_tile : int, optional
        A game stops when it makes a larger tile. See `Network`. By default that of `start`, or
        else 32768.
    start : Network, optional
        Begin with what this network knows. Each new tuple must contain the old one in its place.
    focus : {"all", "late", "end"}
        Which part of the game to practise. With "late" or "end", three games in four start from
        an advanced position of another game, where play is hardest.
    keep : int, optional
        In the end, keep only this many of the most used weights. Each of the others takes an
        average that it shares, which ``save(path, rounded=True)`` stores in little space.
    seed : int, optional
        The same arguments and seed give the same weights.
    progress : bool
        Show a progress bar.
    callback : callable, optional
        Called with the network each time that its `curve` gains a point, at most 50 times.

    Notes
    -----
    Ctrl+C ends the training early, and returns what has been learnt.
    """
    steps = ceil(whole_number("moves", moves, 1) / GAMES)
    if keep is not None:
        keep = whole_number("keep", keep, 1)
    to_copy = _GAMES_TO_COPY[one_of("focus", focus, _GAMES_TO_COPY)]
    network = _new_network(tuples, largest_tile, start)
    learner = _Learner(network)
    play = _self_play(learner, Batch(GAMES, seed=seed), to_copy)
    steps_per_point = ceil(steps / _CURVE_POINTS)
    scores: list[int] = []
    with progress_bar(steps * GAMES, show=progress, unit=" moves", unit_scale=True) as bar:
        try:
            for step in range(1, steps + 1):
                scores += next(play).tolist()
                bar.update(GAMES)
                if scores and (step % steps_per_point == 0 or step == steps):
                    mean, scores = np.mean(scores), []
                    network.curve = np.vstack([network.curve, [step * GAMES, mean]])
                    bar.set_postfix_str(f"mean score {mean:,.0f}", refresh=False)
                    if callback:
                        callback(network)
        except KeyboardInterrupt:
            bar.set_postfix_str("interrupted")
    if keep is not None:
        learner.prune(keep)
    return network


def _new_network(tuples: Tuples | None, largest_tile: int | None, start: Network | None) -> Network:
    """Return a network of this shape, which gives each board the worth that `start` does."""
    if start is not None and not isinstance(start, Network):
        raise ValueError(f"start must come from train or Network.load, not {brief(start)}")
    if tuples is None:
        tuples = start.tuples if start else "small"
    if largest_tile is None:
        largest_tile = start.largest_tile if start else MAX_LARGEST_TILE
    network = Network(tuples, largest_tile)
    if start:
        pairs = list(zip(start.tuples, network.tuples, strict=False))
        if len(pairs) < len(start.tuples) or not all(set(old) <= set(new) for old, new in pairs):
            raise ValueError("each tuple of start must be part of the new tuple in its place")
        # Each way to fill an old tuple starts out like the most alike one that `start` knows.
        ranks = np.indices(network.tables.shape[1 : start.tables.ndim], np.int8)
        ranks = scaled_down(ranks, start.largest_tile)
        for index, (old, new) in enumerate(pairs):
            # The same weights serve whatever tiles the added cells hold.
            added = [axis for axis, cell in enumerate(reversed(new)) if cell not in old]
            network.tables[index] = np.expand_dims(start.tables[index][*ranks], added)
    return network


class _Learner:
    """Corrects a network's weights, each at its own rate (temporal coherence learning).

    A weight whose errors all have one sign is far from right, and moves at the full rate. One
    whose errors cancel has settled, and hardly moves. So there is no learning rate to tune.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        # Each weight's sum of errors (real part) and of their sizes (imaginary part). Side by
        # side in memory they cost one cache miss, and those take most of the training time.
        self._errors = np.full(len(network.weights), 1e-9 + 1e-9j, np.complex64)

    def correct(self, features: Features, targets: Values, *, skip: Mask) -> None:
        """Move the worth of each board towards its target."""
        weights, past = self.network.weights.take(features), self._errors.take(features)
        error = np.where(skip, 0, targets - weights.sum(axis=0)) / len(features)
        # Where boards share a weight, one correction stands. Their sum would overshoot.
        self.network.weights[features] = weights + error * np.abs(past.real) / past.imag
        self._errors[features] = past + (error + 1j * np.abs(error))

    def prune(self, keep: int) -> None:
        """Merge all but the `keep` most used weights with those that differ in the last cell."""
        tables = self.network.tables
        use = self._errors.imag.reshape(tables.shape)  # each use adds the size of an error
        if keep < use.size:
            is_rare = use <= np.partition(use, -keep - 1, axis=None)[-keep - 1]
            shares = use * is_rare
            totals = shares.sum(axis=1, keepdims=True)
            sums = (shares * tables).sum(axis=1, keepdims=True)
            np.divide(sums, totals, out=tables, where=is_rare)


def _self_play(learner: _Learner, batch: Batch, to_copy: int) -> Iterator[NDArray[np.int64]]:
    """Make a move on every board and learn from it, for ever. Yield the scores of whole games."""
    network = learner.network
    too_large = min(2 * network.largest_tile, Batch.TILE_LIMIT)
    starts_late = np.arange(GAMES) >= (_OPENING_GAMES if to_copy else GAMES)
    actions, _, features = _choose(network, batch)
    while True:
        _, lost = batch.step(actions, restart=False)
        stopped = (batch.tiles == too_large).any(axis=(1, 2))
        ended = lost | stopped
        scores = batch.scores[ended & ~starts_late]
        batch.restart(ended)
        _start_late(batch, ended & starts_late, to_copy)
        last_features = features
        actions, worth, features = _choose(network, batch)
        # The board that we chose last was worth what the best move after it is worth, or nothing
        # if the game was lost there. If we stopped the game, we cannot tell.
        learner.correct(last_features, np.where(lost, 0, worth), skip=stopped)
        yield scores


def _choose(network: Network, batch: Batch) -> tuple[NDArray[np.intp], Values, Features]:
    """Return the best action in each game, its worth, and the features of the board it leaves."""
    after, points = batch.afterstates
    features = network.features(after.ravel())
    worth = points.astype(np.float32) + network.total(features).reshape(after.shape)
    actions = np.where(batch.legal.T, worth, -np.inf).argmax(axis=0)
    chosen = actions * len(batch) + np.arange(len(batch))
    return actions, worth.take(chosen), features.take(chosen, axis=1)


def _start_late(batch: Batch, which: Mask, to_copy: int) -> None:
    """Start each of these games from the most advanced of a few among the first `to_copy`."""
    if which.any():
        candidates = batch.tiles[:to_copy].reshape(_CANDIDATES, -1, 4, 4)
        groups = np.flatnonzero(which) % candidates.shape[1]
        furthest = candidates[:, groups].sum(axis=(2, 3)).argmax(axis=0)
        batch.restart(which, candidates[furthest, groups])
