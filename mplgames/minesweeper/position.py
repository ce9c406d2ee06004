"""What a Minesweeper player can see, and nothing more."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.grid import Cell, Mask
from ..core.grid import Grid as Grid
from ..core.rules import read_only
from ..core.storage.files import FilePath, decode, naming, read_bytes, write_atomically
from ..core.validation import one_of, whole_number
from .formats import positions
from .formats.parsing import MAX_MEGABYTES, unindented
from .settings import FIRST_CLICKS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A code for what a cell shows. An open cell's code is its number.
COVERED, FLAG, QUESTION, MINE, EXPLODED, WRONG_FLAG = range(-1, -7, -1)
Codes = NDArray[np.signedinteger[Any]]
#: A character for each code. "+" is a number above 9, and negative codes count from the end.
_SYMBOLS = np.array([*"0123456789", *"+" * 118, *"X!*?F."])


class Position:
    """The open numbers, the player's flags and the total number of mines.

    Each parameter but `wrap` is also an attribute. The arrays are read-only copies, and `grid` is
    always a `Grid`.

    Parameters
    ----------
    numbers : array_like of int, shape (rows, cols)
        0 to 8 on open cells and -1 on covered ones.
    mine_count : int
        How many mines the whole board has.
    flags : array_like of bool, optional
        The player's flags, which may be wrong.
    grid : {"square", "hex"} or Grid
        The shape of a cell, or the whole geometry.
    wrap : bool
        Whether opposite edges meet.
    first_click : {"opening", "safe", "unprotected"}
        The rule for the first cell, which tells an agent where to begin. It is unprotected where
        the mines were laid beforehand.
    usual_numbers : bool
        False where a subclass of `Board` counts in its own way. The numbers may then pass 8, and
        the solver refuses the position.
    """

    def __init__(
        self,
        numbers: ArrayLike,
        mine_count: int,
        flags: ArrayLike | None = None,
        *,
        grid: str | Grid = "square",
        wrap: bool = False,
        first_click: str = "opening",
        usual_numbers: bool = True,
    ) -> None:
        seen = np.asarray(numbers)
        if seen.ndim != 2 or seen.dtype.kind not in "iu":
            raise ValueError("numbers must be a 2-D array of whole numbers")
        self.grid = grid if isinstance(grid, Grid) else Grid(len(seen), seen.shape[1], grid, wrap)
        marked = np.zeros(seen.shape, bool) if flags is None else np.array(flags, bool)
        if not seen.shape == marked.shape == self.grid.shape:
            raise ValueError("numbers, flags and grid must have the same shape")
        most = 8 if usual_numbers else 127
        if seen.min() < COVERED or seen.max() > most:
            row, col = np.argwhere((seen < COVERED) | (seen > most))[0]
            advice = f"use 0 to {most}, or -1 if covered"
            raise ValueError(f"cell ({row}, {col}) is {seen[row, col]}: {advice}")
        self.numbers: NDArray[np.int8] = read_only(seen.astype(np.int8))
        self.flags: Mask = read_only(marked)
        self.first_click = one_of("first_click", first_click, (*FIRST_CLICKS, "unprotected"))
        self.usual_numbers = usual_numbers
        self._earlier_numbers: NDArray[np.int8] | None = None
        self.mine_count = whole_number("mine_count", mine_count, 0, self.grid.size)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.grid.shape

    @property
    def covered(self) -> Mask:
        """The cells that are not open, flagged or not."""
        return np.asarray(self.numbers == COVERED)

    @property
    def newly_open(self) -> list[Cell]:
        """The cells that have opened since an agent was last asked. At first, all open cells."""
        new = ~self.covered
        if self._earlier_numbers is not None:
            new &= self._earlier_numbers == COVERED
        return [(row, col) for row, col in np.argwhere(new).tolist()]

    @classmethod
    def from_text(cls, picture: str, mine_count: int | None = None, **options: Any) -> "Position":
        """Return the position that ``print`` or ``repr`` showed, or a textbook's pattern.

        Parameters
        ----------
        picture : str
            A digit is an open cell, and a covered one is any of ``. H ? # _ -``. ``F`` is a flag,
            and so is ``*``, a known mine.
            If every other row is pushed half a cell to the right, the cells are hexagons.
        mine_count : int, optional
            How many mines the whole board has. It is needed unless the text settles it.
        **options
            ``grid``, ``wrap`` and ``first_click``.
        """
        return cls(**positions.read(unindented(picture), mine_count, **options))

    @classmethod
    def read(cls, path: FilePath, mine_count: int | None = None, **options: Any) -> "Position":
        """Read a ``.mine`` file, or a file of what `from_text` takes."""
        with naming(path):
            picture = decode(read_bytes(path, MAX_MEGABYTES))
            return cls(**positions.read(picture, mine_count, **options))

    def write(self, path: FilePath) -> None:
        """Write a ``.mine`` file."""
        write_atomically(path, mine_file_text(self).encode())

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the position as a still picture, and return its Axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        **options
            Those of `Board.plot`; ``odds=True`` to show each cell's chance of a mine; and
            ``step``, one of a hint's ``steps`` to draw, with its words as the caption.
        """
        # What draws a position imports this module, so it is looked up by name.
        still_of_position = resolve_name("mplgames.minesweeper.appearance:still_of_position")
        axes: Axes = still_of_position(self, **options).show(ax)
        return axes

    def edit(self, **figure_options: Any) -> Any:
        """Open a copy on an analysis board, whose ``position`` follows the edits.

        Parameters
        ----------
        **figure_options
            Those of `Game`, such as ``ax``, ``theme`` and ``labels``. With ``keep=True``, edits
            that are not saved are kept in the data folder, and offered at the next start.

        Returns
        -------
        mplgames.minesweeper.analysis.editor.Editor
        """
        return resolve_name("mplgames.minesweeper.analysis.editor:Editor")(self, **figure_options)

    def _repr_png_(self, steps: Sequence[Any] = ()) -> bytes | None:
        """Return the picture for a notebook or, for a hint, one for each of its `steps`."""
        notebook_picture = resolve_name("mplgames.minesweeper.appearance:notebook_picture")
        picture: bytes | None = notebook_picture(self, steps)
        return picture

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)  # numpy's copies, as for undo or another process, are writable
        self.numbers, self.flags = read_only(self.numbers), read_only(self.flags)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Position)
            and (self.grid, self.mine_count) == (other.grid, other.mine_count)
            and np.array_equal(self.numbers, other.numbers)
            and np.array_equal(self.flags, other.flags)
        )

    def __str__(self) -> str:
        return as_text(self.codes(), self.grid)

    def __repr__(self) -> str:
        size = f"{self.grid.rows}x{self.grid.cols} {self.grid.label}".strip()
        return f"<Position {size}, {self.mine_count} mines>\n{self}"

    def codes(self) -> Codes:
        """Return a code for each cell: its number, `FLAG` or `COVERED`."""
        return np.where(self.flags, np.int8(FLAG), self.numbers)

    def symbols(self) -> NDArray[np.str_]:
        """Return a character for each cell: its number, ``F`` if flagged, or ``.`` if covered."""
        return _SYMBOLS[self.codes()]


def mine_file_text(position: Position) -> str:
    """Return the text of a ``.mine`` file."""
    grid = position.grid
    if grid.label:
        instead = "save its repr under a name that ends in .txt"
        raise ValueError(f"a .mine file cannot hold a {grid.label} board: {instead}")
    rows = str(position).replace(" ", "").replace(".", "H")
    return f"{grid.cols}x{grid.rows}x{position.mine_count}\n{rows}\n"


def as_text(codes: Codes, grid: Grid) -> str:
    """Return a character for each cell, in lines of text."""
    indent = " " if grid.kind == "hex" else ""
    rows = (" ".join(_SYMBOLS[row].tolist()) for row in codes)
    return "\n".join(indent * (index % 2) + row for index, row in enumerate(rows))
