"""An n-tuple network: tables of weights that add up to the value of a 4x4 board.

A tile's *rank* is its base-2 logarithm, or 0 for an empty cell.

A network's ``.npz`` file holds `tuples`, `curve` and, unless it is 32768, `largest_tile`. The
weights are either the one array `weights`, or rounded to multiples of `STEP` and kept in three:

- `usual`: the median of each set of weights that differ only in the tile on a tuple's last cell.
- `differs`: one bit for each weight, set if it is not the usual one.
- `offsets`: for each set bit, how far the weight is from the usual one.
"""

import io
import math
from collections.abc import Sequence
from operator import contains
from typing import TYPE_CHECKING, Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...core.storage.files import FilePath, prefix_errors_with_path, read_bytes, write_atomically
from ...core.validation import cell_on, one_of, whole_number
from .. import bitboards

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
MAX_MEGABYTES = 540  # a little over the weights of the largest network
#: Rounded weights are multiples of this.
STEP = 32
#: The values of ``dtype.kind`` that are accepted for an array in a file.
INTEGERS, FLOATS = "iu", "f"
_MAX_CURVE_POINTS = 10**6


class Network:
    """Estimates the future points of an afterstate: a board after a slide, before the new tile.

    A tuple is a few cells, with a table that holds one weight for each way to fill them. The value
    of a board is the sum of the weights that it selects. `train` returns a trained network, and
    `agents.from_network` turns a network into an agent.

    Parameters
    ----------
    tuples : {"small", "large", "extra-large"} or list of lists of (row, col)
        Four 4-tuples, 5-tuples or 6-tuples, or up to 8 tuples of your own, of one length up to 6.
    largest_tile : int
        The largest tile that has weights of its own, from 64 to 32768. Any larger one is read as
        this tile, so the estimate is for a game in which tiles stop growing at this value.

    Attributes
    ----------
    tuples : list of lists of (int, int)
    largest_tile : int
    weights : numpy.ndarray of float32
        The tables, one after another. They start at zero.
    curve : numpy.ndarray, shape (points, 2)
        The learning curve. Each row holds the number of moves trained so far, and the mean score
        of the games that ended since the previous row.
    """

    def __init__(self, tuples: Tuples = "small", largest_tile: int = MAX_LARGEST_TILE) -> None:
        self.tuples = _checked_tuples(tuples)
        self.largest_tile = whole_number("largest_tile", largest_tile, 64, MAX_LARGEST_TILE)
        if self.largest_tile.bit_count() != 1:
            raise ValueError(f"largest_tile must be a power of two, not {largest_tile}")
        self._rank_count = self.largest_tile.bit_length()  # the ways to fill a cell
        self._cells = np.array([cells for group in self.tuples for cells in _symmetries(group)])
        table_size = self._rank_count ** len(self.tuples[0])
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
        return self.weights.reshape(len(self.tuples), *[self._rank_count] * len(self.tuples[0]))

    def features(self, boards: bitboards.Boards) -> Features:
        """Return the indices in `weights` that n packed boards select, as ``(8 * tuples, n)``."""
        ranks = np.minimum(bitboards.ranks(boards), self._rank_count - 1).astype(np.int32)
        # The ranks on a tuple's cells are the digits of an index into the tuple's table.
        indices = ranks[self._cells[:, -1]]
        for cells in self._cells.T[-2::-1]:
            indices *= self._rank_count
            indices += ranks[cells]
        features: Features = indices + self._table_starts
        return features

    def total(self, features: Features) -> Values:
        """Return the value of each board, by summing the weights that its `features` select."""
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
        arrays |= _rounded_arrays(self.tables) if rounded else {"weights": self.weights}
        data = io.BytesIO()
        np.savez_compressed(data, **arrays)
        write_atomically(path, data.getvalue())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a network that `save` wrote. The file is never unpickled or executed."""
        with prefix_errors_with_path(path):
            data = read_bytes(path, MAX_MEGABYTES)
            try:
                archive = ZipFile(io.BytesIO(data))
                largest_tile = MAX_LARGEST_TILE
                if "largest_tile.npy" in archive.namelist():
                    largest_tile = _read_array(archive, "largest_tile", INTEGERS).item()
                tuples = _read_array(
                    archive, "tuples", INTEGERS, range(MAX_TUPLES + 1), range(MAX_CELLS + 1), 2
                )
                network = cls(tuples.tolist(), largest_tile)
                curve_lengths = range(_MAX_CURVE_POINTS + 1)
                network.curve = _read_array(archive, "curve", FLOATS, curve_lengths, 2)
                _read_weights(archive, network.tables)
                if not np.isfinite(network.curve).all():
                    raise ValueError("its curve must be finite")
            except Exception as error:  # zipfile, zlib and numpy raise many types for a bad file
                raise ValueError(f"this is not a saved network: {error}") from None
        return network


def scale_down_ranks(ranks: NDArray[Any], largest_tile: int) -> NDArray[Any]:
    """Reduce ranks, of shape ``(cells, ...)``, so that if possible no tile exceeds `largest_tile`.

    While a group of cells has too large a tile, its tiles above the largest missing value are
    halved. Equal tiles stay equal, so the same moves are legal and the same plans work: going from
    16384 to 32768 then looks like going from 8192 to 16384.
    """
    for too_large in range(ranks.max(), largest_tile.bit_length() - 1, -1):
        missing = np.full_like(ranks[0], ranks.max())  # with no rank missing, halve nothing
        for rank in range(1, too_large):
            missing[(ranks != rank).all(axis=0)] = rank
        ranks = ranks - ((ranks == too_large).any(axis=0) & (ranks > missing))
    return ranks


def _checked_tuples(tuples: Tuples) -> list[list[tuple[int, int]]]:
    """Return a named or custom set of tuples as sorted lists of cells, or raise ValueError."""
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


def _symmetries(cells: Sequence[tuple[int, int]]) -> list[list[int]]:
    """Return the flat indices of a tuple's cells in each of the 8 rotations and reflections."""
    board = np.arange(16).reshape(4, 4)
    views = [board, board.T]
    views += [np.fliplr(view) for view in views]
    views += [np.rot90(view, 2) for view in views]
    return [[view[cell] for cell in cells] for view in views]


def _rounded_arrays(tables: Values) -> dict[str, np.ndarray]:
    """Round the weights, and return the arrays "usual", "differs" and "offsets" that store them."""
    steps = np.rint(tables / STEP)
    if not np.abs(steps).max() < 2**14:  # so that their differences fit 16 bits too
        raise ValueError(f"only weights below {2**14 * STEP:,} can be saved rounded")
    whole = steps.astype(np.int16)
    usual = np.sort(whole, axis=1)[:, whole.shape[1] // 2]
    offsets = (whole - usual[:, None]).ravel()
    differs = offsets != 0
    return {"usual": usual.ravel(), "differs": np.packbits(differs), "offsets": offsets[differs]}


def _read_weights(archive: ZipFile, tables: Values) -> None:
    """Read the weights, stored either in full or rounded, from an archive into `tables`."""
    weights = tables.reshape(-1)
    if "weights.npy" in archive.namelist():
        with np.errstate(over="ignore"):  # what does not fit becomes infinite, and is refused
            weights[:] = _read_array(archive, "weights", FLOATS, weights.size)
        if not np.isfinite(weights).all():
            raise ValueError("its weights must be finite")
        return
    usual = _read_array(archive, "usual", INTEGERS, tables[:, 0].size).reshape(tables[:, :1].shape)
    tables[:] = usual.astype(np.float32) * STEP
    differs = _read_array(archive, "differs", INTEGERS, math.ceil(weights.size / 8)).astype(
        np.uint8
    )
    indices = np.flatnonzero(np.unpackbits(differs, count=weights.size).view(bool))
    offsets = _read_array(archive, "offsets", INTEGERS, len(indices))
    np.add.at(weights, indices, offsets.astype(np.float32) * STEP)


def _read_array(archive: ZipFile, name: str, kinds: str, *sides: int | range) -> np.ndarray:
    """Read the named array from an ``.npz`` archive, after checking its header.

    Raise ValueError unless its ``dtype.kind`` is in `kinds` and its shape matches `sides`, which
    gives a length or a range of lengths for each axis.
    """
    entry = archive.getinfo(f"{name}.npy")
    with archive.open(entry) as file:
        # Other compressions, and other versions of the header, could use unlimited memory.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or npy.read_magic(file) != (1, 0):
            raise ValueError(f"{name} is not a plain array, compressed as numpy does it")
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.kind not in kinds:
            raise ValueError(f"{name} cannot be of type {dtype.name}")
        allowed = [side if isinstance(side, range) else [side] for side in sides]
        if len(shape) != len(sides) or not all(map(contains, allowed, shape)):
            raise ValueError(f"{name} has the shape {shape}, and must have {sides}")
        if math.prod(shape) * dtype.itemsize > MAX_MEGABYTES * 10**6:
            raise ValueError(f"{name} unpacks to more than {MAX_MEGABYTES} MB")
        file.seek(0)
        array: np.ndarray = npy.read_array(file, allow_pickle=False)
        if file.read(1):  # reading to the end also checks the checksum
            raise ValueError(f"{name} is longer than its shape")
        return array
