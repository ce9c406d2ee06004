"""An n-tuple network: tables of weights that add up to the worth of a 4x4 board."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from ...core.storage.files import FilePath, naming, read_bytes, write_atomically
from ...core.validation import cell_on, one_of
from .. import bitboards
from ..bitboards import Boards

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Features = NDArray[np.int64]
Values = NDArray[np.float32]
#: A name in `SHAPES`, or groups of ``(row, col)`` cells.
Tuples = str | Sequence[Sequence[Sequence[int]]]

#: Each tuple is read in all eight rotations and reflections, so a few cover the board.
SHAPES = {
    "small": [
        [(0, 0), (0, 1), (0, 2), (0, 3)],
        [(1, 0), (1, 1), (1, 2), (1, 3)],
        [(0, 0), (0, 1), (1, 0), (1, 1)],
        [(0, 1), (0, 2), (1, 1), (1, 2)],
    ],
    "large": [
        [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0)],
        [(1, 0), (1, 1), (1, 2), (1, 3), (2, 0)],
        [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)],
        [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1)],
    ],
}
MAX_TUPLES, MAX_CELLS = 8, 6
_MAX_MEGABYTES = 540  # a little over the weights of the largest network


class Network:
    """Estimates the points still to come from a board that has slid but not yet spawned.

    A tuple is a few cells, with a table that holds one weight for each way to fill them. A board
    is worth the sum of the weights that it selects. `train` returns a network that has learnt,
    and `agents.from_network` makes it play.

    Parameters
    ----------
    tuples : {"small", "large"} or list of lists of (row, col)
        Four 4-tuples, four 5-tuples, or up to 8 tuples of your own, of one length up to 6.

    Attributes
    ----------
    tuples : list of lists of (int, int)
    weights : numpy.ndarray of float32
        The tables, one after another. They start at zero.
    curve : numpy.ndarray, shape (points, 2)
        The moves trained so far, and the mean score of the games that ended since the last point.
    """

    def __init__(self, tuples: Tuples = "small") -> None:
        self.tuples = _checked_tuples(tuples)
        self._table_size = 16 ** len(self.tuples[0])
        self._runs = [_runs(cells) for cells in self.tuples]
        self.weights: Values = np.zeros(len(self.tuples) * self._table_size, np.float32)
        self.curve = np.zeros((0, 2))

    def __repr__(self) -> str:
        shape = f"{len(self.tuples)} {len(self.tuples[0])}-tuples"
        if not len(self.curve):
            return f"<Network of {shape}>"
        moves, score = self.curve[-1]
        return f"<Network of {shape}: mean score {score:,.0f} after {moves:,.0f} moves>"

    def features(self, boards: Boards) -> Features:
        """Return where in `weights` n packed boards look, with shape ``(8 * tuples, n)``."""
        views = bitboards.symmetries(boards).view(np.int64)
        found = np.empty((len(self.tuples), *views.shape), np.int64)
        for table, runs in enumerate(self._runs):
            found[table] = table * self._table_size
            for shift, mask in runs:
                found[table] |= (views >> shift) & mask
        return found.reshape(8 * len(self.tuples), len(boards))

    def total(self, features: Features) -> Values:
        """Return the worth of the boards that have these `features`."""
        values: Values = self.weights.take(features).sum(axis=0)
        return values

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the learning curve, in a new figure by default, and return its Axes."""
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.figure(layout="constrained").add_subplot()
        ax.plot(self.curve[:, 0] / 1e6, self.curve[:, 1], label=label)
        ax.set(xlabel="moves of training (millions)", ylabel="mean score")
        return ax

    def save(self, path: FilePath) -> None:
        """Write the network as a compressed ``.npz`` file, under exactly this name."""
        data = io.BytesIO()
        np.savez_compressed(data, tuples=self.tuples, weights=self.weights, curve=self.curve)
        write_atomically(path, data.getvalue())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a network that `save` wrote. Nothing in the file is run."""
        with naming(path):
            tuples, weights, curve = _read_arrays(read_bytes(path, _MAX_MEGABYTES))
            network = cls(tuples.tolist())
            if weights.shape != network.weights.shape or curve.shape[1:] != (2,):
                raise ValueError("its arrays do not fit its tuples")
            if not all(a.dtype.kind == "f" and np.isfinite(a).all() for a in (weights, curve)):
                raise ValueError("its weights and curve must be finite floating-point numbers")
        network.weights, network.curve = weights.astype(np.float32, copy=False), curve
        return network


def _read_arrays(data: bytes) -> list[np.ndarray]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_MEGABYTES * 10**6:
                raise ValueError(f"it unpacks to more than {_MAX_MEGABYTES} MB")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return [np.asarray(arrays[name]) for name in ("tuples", "weights", "curve")]
    except Exception as error:  # zipfile, zlib and numpy have a dozen ways to say "damaged"
        raise ValueError(f"this is not a saved network: {error}") from None


def _checked_tuples(tuples: Tuples) -> list[list[tuple[int, int]]]:
    if isinstance(tuples, str):
        tuples = SHAPES[one_of("network", tuples, SHAPES)]
    cells = np.array(tuples, object)
    if cells.shape[2:] != (2,) or not (len(cells) <= MAX_TUPLES and cells.shape[1] <= MAX_CELLS):
        raise ValueError(
            f"tuples must be 1 to {MAX_TUPLES} equally long lists of 1 to {MAX_CELLS} (row, col)"
        )
    groups = [sorted(cell_on((4, 4), *cell) for cell in group) for group in cells]
    if any(len(set(group)) < len(group) for group in groups):
        raise ValueError("a tuple cannot hold the same cell twice")
    return groups


def _runs(cells: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return shifts and masks that gather cells into one number. Neighbours share a shift."""
    masks: dict[int, int] = {}
    for place, (row, col) in enumerate(cells):
        shift = 4 * (4 * row + col - place)
        masks[shift] = masks.get(shift, 0) | 15 << 4 * place
    return list(masks.items())
