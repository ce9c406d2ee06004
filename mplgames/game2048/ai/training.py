"""Training a network by self-play, with temporal-difference learning on afterstates."""

from collections.abc import Callable, Iterator
from math import ceil
from reprlib import repr as brief

import numpy as np
from numpy.typing import NDArray

from ...core.progress import progress_bar
from ...core.validation import one_of, whole_number
from ..batch import Batch, Mask
from .network import MAX_LARGEST_TILE, Features, Network, Tuples, Values, scale_down_ranks

#: Games played side by side. More would share numpy's overhead better, but learn less per move.
GAMES = 512
# With a focus of "late" or "end", only the first 128 games start from the opening. The others copy
# a position from one of the first `_GAMES_TO_COPY` games. With "end" they may also copy each other,
# so their positions drift towards the end of a game.
_OPENING_GAMES = 128
_GAMES_TO_COPY = {"all": 0, "late": _OPENING_GAMES, "end": GAMES}
# A game that starts late copies the most advanced of this many positions.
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
    """Train a new network by playing 4x4 games of 2048, and return it.

    Parameters
    ----------
    moves : int
        How many moves to train for, rounded up to a multiple of 512. A million take a second
        or two.
    tuples : {"small", "large", "extra-large"} or list of lists of (row, col), optional
        The groups of cells. Small tuples learn fastest, and large ones play best in the end.
        By default those of `start`, or else "small".
    largest_tile : int, optional
        A game stops when it makes a larger tile. See `Network`. By default that of `start`, or
        else 32768.
    start : Network, optional
        A network whose weights to start from. Each new tuple must contain the tuple of `start`
        that has the same index.
    focus : {"all", "late", "end"}
        Which part of the game to practise. With "late" or "end", three games in four start from
        an advanced position of another game, where play is hardest.
    keep : int, optional
        After training, keep only this many of the most used weights. The others are replaced by
        shared averages, which ``save(path, rounded=True)`` stores in little space.
    seed : int, optional
        The same arguments and seed give the same weights.
    progress : bool
        Show a progress bar.
    callback : callable, optional
        Called with the network each time that its `curve` gains a point, at most 50 times.

    Notes
    -----
    Ctrl+C ends the training early, and returns the network as trained so far.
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
                    mean = np.mean(scores)
                    scores = []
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
    """Return the network to train: all zeros, or with weights that give the values of `start`."""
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
        # Tiles that are too large for `start` take the weights of the same pattern scaled down.
        ranks = np.indices(network.tables.shape[1 : start.tables.ndim], np.int8)
        ranks = scale_down_ranks(ranks, start.largest_tile)
        for index, (old, new) in enumerate(pairs):
            # Repeat the old weights for every tile that the added cells may hold.
            added = [axis for axis, cell in enumerate(reversed(new)) if cell not in old]
            network.tables[index] = np.expand_dims(start.tables[index][*ranks], added)
    return network


class _Learner:
    """Updates a network's weights, each with its own learning rate (temporal coherence learning).

    A weight whose errors all have one sign is far from right, and moves at the full rate. A weight
    whose errors cancel has settled, and hardly moves. So there is no learning rate to tune.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        # For each weight, the sum of its errors (real part) and of their absolute values (imaginary
        # part). Stored together they cost one cache miss, and cache misses dominate training time.
        self._errors = np.full(len(network.weights), 1e-9 + 1e-9j, np.complex64)

    def update(self, features: Features, targets: Values, *, skip: Mask) -> None:
        """Move each board's value towards its target, except for the boards masked by `skip`."""
        weights = self.network.weights.take(features)
        past = self._errors.take(features)
        error = np.where(skip, 0, targets - weights.sum(axis=0)) / len(features)
        # Where boards share a weight, only one update is kept. Their sum would overshoot.
        self.network.weights[features] = weights + error * np.abs(past.real) / past.imag
        self._errors[features] = past + (error + 1j * np.abs(error))

    def prune(self, keep: int) -> None:
        """Keep the `keep` most used weights, and replace the others with averages.

        Each average is over the rare weights that differ only in the tile on a tuple's last cell.
        """
        tables = self.network.tables
        usage = self._errors.imag.reshape(tables.shape)  # each use adds an absolute error
        if keep < usage.size:
            is_rare = usage <= np.partition(usage, -keep - 1, axis=None)[-keep - 1]
            rare_usage = usage * is_rare
            totals = rare_usage.sum(axis=1, keepdims=True)
            sums = (rare_usage * tables).sum(axis=1, keepdims=True)
            np.divide(sums, totals, out=tables, where=is_rare)


def _self_play(learner: _Learner, batch: Batch, to_copy: int) -> Iterator[NDArray[np.int64]]:
    """Make a move on every board and learn from it, in an endless loop.

    After each move, yield the scores of the games that just ended and had started from the opening.
    """
    network = learner.network
    too_large = min(2 * network.largest_tile, Batch.TILE_LIMIT)
    starts_late = np.arange(GAMES) >= (_OPENING_GAMES if to_copy else GAMES)
    actions, _, features = _best_actions(network, batch)
    while True:
        _, lost = batch.step(actions, restart=False)
        stopped = (batch.tiles == too_large).any(axis=(1, 2))
        ended = lost | stopped
        scores = batch.scores[ended & ~starts_late]
        batch.restart(ended)
        _restart_from_late_positions(batch, ended & starts_late, to_copy)
        last_features = features
        actions, values, features = _best_actions(network, batch)
        # The target for the previous afterstate is the value of the best move that follows it, or
        # 0 if the game was lost. A game that was stopped at the largest tile gives no target.
        learner.update(last_features, np.where(lost, 0, values), skip=stopped)
        yield scores


def _best_actions(network: Network, batch: Batch) -> tuple[NDArray[np.intp], Values, Features]:
    """Return the best action in each game, its value, and the features of its afterstate."""
    after, points = batch.afterstates
    features = network.features(after.ravel())
    values = points.astype(np.float32) + network.total(features).reshape(after.shape)
    actions = np.where(batch.legal.T, values, -np.inf).argmax(axis=0)
    chosen = actions * len(batch) + np.arange(len(batch))
    return actions, values.take(chosen), features.take(chosen, axis=1)


def _restart_from_late_positions(batch: Batch, which: Mask, to_copy: int) -> None:
    """Restart the games in the mask `which` from positions of other games.

    Each game copies the board with the largest tile sum among a few of the first `to_copy` games.
    """
    if which.any():
        candidates = batch.tiles[:to_copy].reshape(_CANDIDATES, -1, 4, 4)
        groups = np.flatnonzero(which) % candidates.shape[1]
        furthest = candidates[:, groups].sum(axis=(2, 3)).argmax(axis=0)
        batch.restart(which, candidates[furthest, groups])
