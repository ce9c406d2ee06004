"""Teach a network 2048 by letting it play: temporal-difference learning on afterstates."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from ...core.validation import whole_number
from ..batch import Batch
from .network import Features, Network, Tuples, Values

#: Games played side by side. More would share numpy's overhead better, but learn less per move.
GAMES = 512
_CURVE_POINTS = 50


def train(
    moves: int = 5_000_000,
    *,
    tuples: Tuples = "small",
    seed: int | None = None,
    progress: bool = True,
    callback: Callable[[Network], object] | None = None,
) -> Network:
    """Return a new network that has learnt 4x4 2048 from its own play.

    Parameters
    ----------
    moves : int
        How long to learn, rounded up to a multiple of 512. A million take a second or two.
    tuples : {"small", "large"} or list of lists of (row, col)
        What the network looks at. "small" learns soonest, and "large" furthest.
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
    steps = -(-whole_number("moves", moves, 1) // GAMES)
    network = Network(tuples)
    play = _self_play(network, Batch(GAMES, seed=seed))
    steps_per_point = -(-steps // _CURVE_POINTS)
    scores: list[int] = []
    with tqdm(total=steps * GAMES, unit=" moves", unit_scale=True, disable=not progress) as bar:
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
    return network


def _self_play(network: Network, batch: Batch) -> Iterator[NDArray[np.int64]]:
    """Make a move on every board and learn from it, for ever. Yield the scores of ended games."""
    learner = _Learner(network)
    actions, _, features = _choose(network, batch)
    while True:
        _, done = batch.step(actions)
        actions, worth, next_features = _choose(network, batch)
        # The board that we chose last was worth what the best move after it is worth, or
        # nothing if the game ended there.
        learner.correct(features, np.where(done, 0, worth))
        features = next_features
        yield batch.final_scores[done]


def _choose(network: Network, batch: Batch) -> tuple[NDArray[np.intp], Values, Features]:
    """Return each board's best action, its worth, and the features of the board that it leaves."""
    after, points = batch.afterstates
    features = network.features(after.ravel())
    worth = points.astype(np.float32) + network.total(features).reshape(after.shape)
    actions = np.where(batch.legal.T, worth, -np.inf).argmax(axis=0)
    chosen = actions * len(batch) + np.arange(len(batch))
    return actions, worth.take(chosen), features.take(chosen, axis=1)


class _Learner:
    """Corrects a network's weights, each at its own rate (temporal coherence learning).

    A weight whose errors all have one sign is far from right, and moves at the full rate. One
    whose errors cancel has settled, and hardly moves. So there is no learning rate to tune.
    """

    def __init__(self, network: Network) -> None:
        self._weights = network.weights
        # Each weight's sum of errors (real part) and of their sizes (imaginary part). Side by
        # side in memory they cost one cache miss, and those take most of the training time.
        self._errors = np.full(len(network.weights), 1e-9 + 1e-9j, np.complex64)

    def correct(self, features: Features, targets: Values) -> None:
        """Move the worth of each board towards its target."""
        weights, past = self._weights.take(features), self._errors.take(features)
        error = (targets - weights.sum(axis=0)) / len(features)
        # Where boards share a weight, one correction stands. Their sum would overshoot.
        self._weights[features] = weights + error * np.abs(past.real) / past.imag
        self._errors[features] = past + (error + 1j * np.abs(error))
