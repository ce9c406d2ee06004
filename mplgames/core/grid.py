"""Which cells are neighbours. Counts, flood fill, chording and the solver all use `Grid`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .validation import boolean, one_of, whole_number

Cell = tuple[int, int]
Mask = NDArray[np.bool_]

#: The most rows or columns that a board with no figure may have.
MAX_SIDE = 4000

#: A 1 marks a neighbour of the middle cell. Hexagons sit in rows, odd ones pushed half a cell to
#: the right, so even and odd rows each have their own kernel.
KERNELS = {
    "square": np.array([[[1, 1, 1], [1, 0, 1], [1, 1, 1]]], np.int8),
    "hex": np.array(
        [[[1, 1, 0], [1, 0, 1], [1, 1, 0]], [[0, 1, 1], [1, 0, 1], [0, 1, 1]]], np.int8
    ),
}
#: For each kernel, the (row, col) steps from a cell to its neighbours.
_OFFSETS = {
    kind: np.array([np.argwhere(kernel) - 1 for kernel in kernels])
    for kind, kernels in KERNELS.items()
}

#: The distance between rows of hexagons whose width is 1.
HEX_PITCH = 3**0.5 / 2


def centre(row: Any, col: Any, hexagonal: bool) -> tuple[Any, Any]:
    """Return the ``(x, y)`` of a cell in a figure's data coordinates, or of arrays of cells."""
    if hexagonal:
        return col + (row % 2) / 2, row * HEX_PITCH
    return col, row


@dataclass(frozen=True)
class Grid:
    """The cells of a board and how they touch.

    Parameters
    ----------
    rows, cols : int
        From 1 to 4000.
    kind : {"square", "hex"}
        The shape of a cell.
    wrap : bool
        Whether opposite edges meet, as on a torus.

    Notes
    -----
    A cell's *index* is ``row * cols + col``, its place in a flattened array.
    """

    rows: int
    cols: int
    kind: str = "square"
    wrap: bool = False

    def __post_init__(self) -> None:
        # The dataclass is frozen, so plain assignment would raise.
        object.__setattr__(self, "rows", whole_number("rows", self.rows, 1, MAX_SIDE))
        object.__setattr__(self, "cols", whole_number("cols", self.cols, 1, MAX_SIDE))
        object.__setattr__(self, "kind", one_of("grid", self.kind, KERNELS))
        object.__setattr__(self, "wrap", boolean("wrap", self.wrap))
        if self.wrap and min(self.shape) < 3:
            raise ValueError(f"a torus is at least 3x3, not {self.rows}x{self.cols}")
        if self.wrap and self.rows % len(KERNELS[self.kind]):
            raise ValueError(f"a hex torus needs an even number of rows, not {self.rows}")

    def __deepcopy__(self, memo: Any) -> "Grid":
        return self

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.rows, self.cols

    @property
    def size(self) -> int:
        """The number of cells."""
        return self.rows * self.cols

    @property
    def centres(self) -> NDArray[np.float64]:
        """Each cell's ``(x, y)`` in a figure's data coordinates, with shape ``(rows, cols, 2)``."""
        rows, cols = np.indices(self.shape, float)
        return np.stack(centre(rows, cols, self.kind == "hex"), axis=-1)

    def count(self, mask: Mask) -> NDArray[np.int8]:
        """Return, for every cell, how many of its neighbours are set in `mask`."""
        from scipy.signal import convolve2d  # slower to import than pyplot, so not at start-up

        kernels = KERNELS[self.kind]
        counts = np.empty(self.shape, np.int8)
        for first, kernel in enumerate(kernels):  # hexagons: one for even rows, and one for odd
            # Convolution mirrors its kernel, so pass it the mirror image.
            every_row = convolve2d(
                mask.astype(np.int8), kernel[::-1, ::-1], "same", "wrap" if self.wrap else "fill"
            )
            counts[first :: len(kernels)] = every_row[first :: len(kernels)]
        return counts

    def around(self, indices: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return the indices of each given cell's neighbours, as one row for each cell.

        A neighbour that would be off the board is replaced by the cell's own index.
        """
        offsets = _OFFSETS[self.kind]
        rows, cols = np.divmod(indices[:, None], self.cols)
        steps = offsets if len(offsets) == 1 else offsets[rows[:, 0] % len(offsets)]
        rows = rows + steps[..., 0]
        cols = cols + steps[..., 1]
        if self.wrap:
            return np.asarray(rows % self.rows * self.cols + cols % self.cols)
        inside = (rows >= 0) & (rows < self.rows) & (cols >= 0) & (cols < self.cols)
        return np.where(inside, rows * self.cols + cols, indices[:, None])

    def neighbours(self, row: int, col: int) -> list[Cell]:
        """Return the cells that touch one cell."""
        index = row * self.cols + col
        others = self.around(np.array([index]))[0].tolist()
        return [divmod(other, self.cols) for other in others if other != index]

    def regions(self, mask: Mask) -> NDArray[np.int32]:
        """Label the connected regions of `mask` with numbers from 1. Other cells get 0."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        # The nodes of the graph are runs of cells along a row, numbered from 1. If two runs touch,
        # then the first cell of one run touches the other, so only first cells are examined.
        begins = mask.copy()
        begins[:, 1:] &= ~mask[:, :-1]
        starts = np.flatnonzero(begins)
        run = np.cumsum(begins, dtype=np.int32) * mask.ravel()
        touched = run[self.around(starts)]
        run_index, side = np.nonzero(touched)
        edges = (run_index + 1, touched[run_index, side])
        node_count = len(starts) + 1
        graph = coo_array((np.ones(len(run_index), bool), edges), (node_count, node_count))
        _, region = connected_components(graph, directed=False)
        return np.asarray(region[run], np.int32).reshape(self.shape)

    @property
    def label(self) -> str:
        """What is unusual about this grid, such as "hex torus", or an empty string."""
        words = [] if self.kind == "square" else [self.kind]
        return " ".join([*words, "torus"] if self.wrap else words)
