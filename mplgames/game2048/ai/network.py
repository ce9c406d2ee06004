"""An n-tuple network: tables of weights that add up to the worth of a 4x4 board."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from ...core.storage.files import FilePath, naming, read_bytes, write_atomically
from ...core.validation import cell_on, one_of
from .. import bitboards
from ..bitboards import Boards
from ..settings import power_of_two
from .network_file import FLOATS, INTEGERS, MAX_MEGABYTES, read_array, read_weights, rounded_arrays

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Features = NDArray[np.intp]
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
    "extra-large": [
        [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1)],
        [(1, 0), (1, 1), (1, 2), (1, 3), (2, 0), (2, 1)],
        [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)],
        [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)],
    ],
}
MAX_TUPLES, MAX_CELLS = 8, 6
MAX_LARGEST_TILE = 32768
_MAX_CURVE_POINTS = 10**6


class Network:
    """Estimates the points still to come from a board that has slid but not yet spawned.

    A tuple is a few cells, with a table that holds one weight for each way to fill them. A board
    is worth the sum of the weights that it selects. `train` returns a network that has learnt,
    and `agents.from_network` makes it play.

    Parameters
    ----------
    tuples : {"small", "large", "extra-large"} or list of lists of (row, col)
        Four 4-tuples, 5-tuples or 6-tuples, or up to 8 tuples of your own, of one length up to 6.
    largest_tile : int
        The largest tile that has weights of its own, from 64 to 32768. Any larger one is read as
        this tile, so the points to come are those of a game in which tiles stop growing here.

    Attributes
    ----------
    tuples : list of lists of (int, int)
    largest_tile : int
    weights : numpy.ndarray of float32
        The tables, one after another. They start at zero.
    curve : numpy.ndarray, shape (points, 2)
        The moves trained so far, and the mean score of the games that ended since the last point.
    """

    def __init__(self, tuples: Tuples = "small", largest_tile: int = MAX_LARGEST_TILE) -> None:
        self.tuples = _checked_tuples(tuples)
        self.largest_tile = power_of_two("largest_tile", largest_tile, 64, MAX_LARGEST_TILE)
        self._ranks = self.largest_tile.bit_length()  # the ways to fill a cell
        self._cells = np.array([cells for group in self.tuples for cells in _eight_views(group)])
        table_size = self._ranks ** len(self.tuples[0])
        self._table_starts = np.repeat(np.arange(len(self.tuples)) * table_size, 8)[:, None]
        self.weights: Values = np.zeros(len(self.tuples) * table_size, np.float32)
        self.curve = np.zeros((0, 2))

    def __repr__(self) -> str:
        shape = f"{len(self.tuples)} {len(self.tuples[0])}-tuples"
        if not len(self.curve):
            return f"<Network of {shape}>"
        moves, score = self.curve[-1]
        return f"<Network of {shape}: mean score {score:,.0f} after {moves:,.0f} moves>"

    @property
    def tables(self) -> Values:
        """A view of `weights`, indexed by tuple and then by the ranks on its cells, last first."""
        return self.weights.reshape(len(self.tuples), *[self._ranks] * len(self.tuples[0]))

    def features(self, boards: Boards) -> Features:
        """Return the indices in `weights` that n packed boards select, as ``(8 * tuples, n)``."""
        ranks = np.minimum(bitboards.ranks(boards), self._ranks - 1).astype(np.int32)
        # The ranks on a tuple's cells are the digits of its place in its table.
        places = ranks[self._cells[:, -1]]
        for cells in self._cells.T[-2::-1]:
            places *= self._ranks
            places += ranks[cells]
        features: Features = places + self._table_starts
        return features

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

    def save(self, path: FilePath, *, rounded: bool = False) -> None:
        """Write the network as a compressed ``.npz`` file, under exactly this name.

        Parameters
        ----------
        path : str or path-like
        rounded : bool
            Round each weight to a multiple of 32, for a much smaller file that loads faster.
        """
        arrays: dict[str, Any] = {"tuples": self.tuples, "curve": self.curve}
        if self.largest_tile != MAX_LARGEST_TILE:
            arrays["largest_tile"] = self.largest_tile
        if rounded:
            arrays |= rounded_arrays(self._siblings())
        else:
            arrays["weights"] = self.weights
        data = io.BytesIO()
        np.savez_compressed(data, **arrays)
        write_atomically(path, data.getvalue())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a network that `save` wrote. Nothing in the file is run."""
        with naming(path):
            data = read_bytes(path, MAX_MEGABYTES)
            try:
                return cls._from_archive(ZipFile(io.BytesIO(data)))
            except Exception as error:  # zipfile, zlib and numpy have a dozen ways to say "damaged"
                raise ValueError(f"this is not a saved network: {error}") from None

    @classmethod
    def _from_archive(cls, archive: ZipFile) -> Self:
        tuples = read_array(archive, "tuples", INTEGERS, MAX_TUPLES, MAX_CELLS, 2).tolist()
        largest_tile = MAX_LARGEST_TILE
        if "largest_tile.npy" in archive.namelist():
            largest_tile = read_array(archive, "largest_tile", INTEGERS).item()
        network = cls(tuples, largest_tile)
        network.curve = read_array(archive, "curve", FLOATS, _MAX_CURVE_POINTS, 2)
        if network.curve.shape[1] != 2 or not np.isfinite(network.curve).all():
            raise ValueError("its curve must be pairs of finite numbers")
        read_weights(archive, network._siblings())
        return network

    def _siblings(self) -> Values:
        return self.weights.reshape(len(self.tuples), self._ranks, -1)


def scaled_down(ranks: NDArray[Any], largest_tile: int) -> NDArray[Any]:
    """Return groups of ranks, of shape ``(cells, ...)``, with no tile too large if that can be.

    While a group has one, its tiles above the largest missing value are halved. That keeps which
    tiles are equal, and so which moves are legal and which plans work: the way from 16384 to
    32768 looks, piece by piece, like the way from 8192 to 16384.
    """
    for too_large in range(ranks.max(), largest_tile.bit_length() - 1, -1):
        missing = np.full_like(ranks[0], ranks.max())  # if none is, nothing is above this
        for rank in range(1, too_large):
            missing[(ranks != rank).all(axis=0)] = rank
        ranks = ranks - ((ranks == too_large).any(axis=0) & (ranks > missing))
    return ranks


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


def _eight_views(cells: Sequence[tuple[int, int]]) -> list[list[int]]:
    """Return the numbers of the cells that a tuple covers, in each rotation and reflection."""
    board = np.arange(16).reshape(4, 4)
    views = [board, board.T]
    views += [np.fliplr(view) for view in views]
    views += [np.rot90(view, 2) for view in views]
    return [[view[cell] for cell in cells] for view in views]
