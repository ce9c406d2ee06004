"""The `Position` class: the part of a Minesweeper board that the player can see."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.grid import Cell, Mask
from ..core.grid import Grid as Grid
from ..core.rules import read_only
from ..core.storage.files import (
    FilePath,
    decode,
    prefix_errors_with_path,
    read_bytes,
    write_atomically,
)
from ..core.validation import one_of, whole_number
from .formats import positions
from .formats.parsing import MAX_MEGABYTES, unindented
from .settings import FIRST_CLICKS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The codes, from -1 down, for what a cell shows. An open cell's code is its number.
COVERED, FLAG, QUESTION, MINE, EXPLODED, WRONG_FLAG = range(-1, -7, -1)
Codes = NDArray[np.signedinteger[Any]]
# The highest number in a variant with its own way of counting, as numbers are stored in an int8.
_MAX_CUSTOM_NUMBER = 127
#: The character for each code, indexed by the code, so the negative codes count from the end.
#: Every number above 9 is shown as "+".
_SYMBOLS = np.array(list("0123456789".ljust(_MAX_CUSTOM_NUMBER + 1, "+") + "X!*?F."))


class Position:
    """The open numbers, the player's flags and the total number of mines.

    Each parameter except `wrap` is also an attribute. The arrays are read-only copies, and `grid`
    is always a `Grid`.

    Parameters
    ----------
    numbers : array_like of int, shape (rows, cols)
        0 to 8 on open cells and -1 on covered ones.
    mine_count : int
        How many mines the whole board has.
    flags : array_like of bool, optional
        The player's flags, which may be wrong.
    grid : {"square", "hex"} or Grid
        The shape of a cell, or a `Grid` that gives the whole geometry.
    wrap : bool
        Whether opposite edges meet.
    first_click : {"opening", "safe", "unprotected"}
        The rule for the first click, which helps an agent to choose where to begin. The rule is
        "unprotected" if the mines were placed before the first click.
    usual_numbers : bool
        False if a subclass of `Board` counts mines differently. The numbers may then be above 8,
        and the solver refuses the position.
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
        numbers = np.asarray(numbers)
        if numbers.ndim != 2 or numbers.dtype.kind not in "iu":
            raise ValueError("numbers must be a 2-D array of whole numbers")
        rows, cols = numbers.shape
        self.grid = grid if isinstance(grid, Grid) else Grid(rows, cols, grid, wrap)
        flag_mask = np.zeros(numbers.shape, bool) if flags is None else np.array(flags, bool)
        if not numbers.shape == flag_mask.shape == self.grid.shape:
            raise ValueError("numbers, flags and grid must have the same shape")
        highest = 8 if usual_numbers else _MAX_CUSTOM_NUMBER
        if numbers.min() < COVERED or numbers.max() > highest:
            row, col = np.argwhere((numbers < COVERED) | (numbers > highest))[0]
            advice = f"use 0 to {highest}, or -1 if covered"
            raise ValueError(f"cell ({row}, {col}) is {numbers[row, col]}: {advice}")
        self.numbers: NDArray[np.int8] = read_only(numbers.astype(np.int8))
        self.flags: Mask = read_only(flag_mask)
        self.first_click = one_of("first_click", first_click, (*FIRST_CLICKS, "unprotected"))
        self.usual_numbers = usual_numbers
        # The numbers that an agent saw on its previous turn. `Board` sets them for `newly_open`.
        self._earlier_numbers: NDArray[np.int8] | None = None
        self.mine_count = whole_number("mine_count", mine_count, 0, self.grid.size)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.grid.shape

    @property
    def covered(self) -> Mask:
        """The mask of the cells that are not open, including the flagged cells."""
        return np.asarray(self.numbers == COVERED)

    @property
    def newly_open(self) -> list[Cell]:
        """The cells opened since the agent's previous turn. On its first turn, every open cell."""
        new = ~self.covered
        if self._earlier_numbers is not None:
            new &= self._earlier_numbers == COVERED
        return [(row, col) for row, col in np.argwhere(new).tolist()]

    @classmethod
    def from_text(cls, picture: str, mine_count: int | None = None, **options: Any) -> "Position":
        """Parse a position from text: the output of ``print`` or ``repr``, or a typed pattern.

        Parameters
        ----------
        picture : str
            A digit is an open cell, and a covered one is any of ``. H ? # _ -``. ``F`` is a flag,
            and so is ``*``, a known mine.
            If every other row is pushed half a cell to the right, the cells are hexagons.
        mine_count : int, optional
            How many mines the whole board has. It is required unless the text has a header, or
            shows every mine.
        **options
            ``grid``, ``wrap`` and ``first_click``.
        """
        return cls(**positions.read(unindented(picture), mine_count, **options))

    @classmethod
    def read(cls, path: FilePath, mine_count: int | None = None, **options: Any) -> "Position":
        """Read a position from a ``.mine`` file, or from a text file that `from_text` accepts."""
        with prefix_errors_with_path(path):
            picture = decode(read_bytes(path, MAX_MEGABYTES))
            return cls(**positions.read(picture, mine_count, **options))

    def write(self, path: FilePath) -> None:
        """Save the position as a ``.mine`` file."""
        write_atomically(path, mine_file_text(self).encode())

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the position as a still picture, and return its Axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The Axes to draw on. By default, a new figure is created.
        **options
            The options of `Board.plot`, and two more. ``odds=True`` shows each cell's probability
            of a mine. ``step`` is one of a hint's ``steps`` to draw, with its words as the caption.
        """
        # The drawing code imports this module, so it is looked up by name to avoid a cycle.
        position_picture = resolve_name("mplgames.minesweeper.appearance:position_picture")
        axes: Axes = position_picture(self, **options).show(ax)
        return axes

    def edit(self, **figure_options: Any) -> Any:
        """Open a copy of the position on an analysis board, where it can be edited.

        Parameters
        ----------
        **figure_options
            The options of `Game`, such as ``ax``, ``theme`` and ``labels``. With ``keep=True``,
            unsaved edits are kept in the data folder, and offered at the next start.

        Returns
        -------
        mplgames.minesweeper.analysis.editor.Editor
            The analysis board. Its ``position`` attribute is the edited position.
        """
        editor_class = resolve_name("mplgames.minesweeper.analysis.editor:Editor")
        return editor_class(self, **figure_options)

    def _repr_png_(self, steps: Sequence[Any] = ()) -> bytes | None:
        """Return a PNG for a notebook: of the position, or of each of a hint's `steps`."""
        notebook_picture = resolve_name("mplgames.minesweeper.appearance:notebook_picture")
        picture: bytes | None = notebook_picture(self, steps)
        return picture

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a copied or unpickled position, and make its arrays read-only again."""
        self.__dict__.update(state)
        self.numbers = read_only(self.numbers)
        self.flags = read_only(self.flags)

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
    """Return the contents of a ``.mine`` file for a position on a plain square grid."""
    grid = position.grid
    if grid.label:
        instead = "save its repr under a name that ends in .txt"
        raise ValueError(f"a .mine file cannot hold a {grid.label} board: {instead}")
    rows = str(position).replace(" ", "").replace(".", "H")
    return f"{grid.cols}x{grid.rows}x{position.mine_count}\n{rows}\n"


def as_text(codes: Codes, grid: Grid) -> str:
    """Format an array of cell codes as lines of text, with odd rows indented on a hex grid."""
    odd_row_indent = " " if grid.kind == "hex" else ""
    lines = []
    for index, row in enumerate(codes):
        indent = odd_row_indent if index % 2 else ""
        lines.append(indent + " ".join(_SYMBOLS[row].tolist()))
    return "\n".join(lines)
