"""The rules of Minesweeper: three boolean arrays, three moves and a flood.

Read `Board` as far as `Board.flood` to understand the game. The rest serves figures, agents and
files.
"""

from collections.abc import Hashable, Set
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.answers import action_for, is_number
from ..core.grid import Cell, Grid, Mask
from ..core.returned import (
    NameInErrors,
    WrongAnswerError,
    answer_for_move,
    call_flood,
    read_numbers,
)
from ..core.rules import Move, Rules, default_property, move, read_only
from ..core.storage.files import FilePath, prefix_errors_with_path
from ..core.validation import IllegalMoveError, cell_on, whole_number
from .formats import boards, ids
from .formats.parsing import unindented
from .mine_placement import choose, from_hex, place_mines, to_hex
from .position import COVERED, EXPLODED, FLAG, MINE, QUESTION, WRONG_FLAG, Codes, Position, as_text
from .settings import LEVELS, SETTINGS, dimensions

#: The largest number that a cell can show, since the counts are 8-bit integers.
_MAX_COUNT = 127
#: IPython prints the cells of a board with at most this many rows and columns.
_MAX_PRINTED_SIDE = 60


class Board(Rules):
    """A game of Minesweeper with no figure.

    Parameters
    ----------
    level : {"beginner", "intermediate", "expert", "advanced"}, optional
        8x8 with 10 mines (the default), 16x16 with 40, or 16x30 with 99.
    rows, cols, mines : int, optional
        A custom size, up to 4000x4000.
    seed : int, optional
        The same seed and first cell always give the same game.
    first_click : {"opening", "safe"}
        Keep mines off the first cell and its neighbours, or off that cell alone.
    no_guess : bool
        Generate only boards that logic can solve from the first cell.
    question_marks : bool
        Let `flag` turn a flag into a question mark. A question mark does not protect its cell.
    head_start : int
        Begin with this many safe cells open.
    grid : {"square", "hex"}
        The shape of a cell.
    wrap : bool
        Join opposite edges, as on a torus.

    Attributes
    ----------
    mine_count : int
        The total number of mines.
    grid : Grid
        Which cells are neighbours.
    start : (int, int) or None
        The first cell that was revealed.
    has_usual_numbers : bool
        Whether each number counts the mines around it, as the solver assumes.

    Notes
    -----
    A subclass may override `lay_mines`, `count_neighbours` and `flood`, and the moves `reveal`,
    `flag` and `chord`. A subclass's ``__init__`` must accept the same keywords, and may add more.
    """

    name = "minesweeper"
    setting_table = SETTINGS
    view_module = "mplgames.minesweeper.view"
    score_name = "cells opened"
    start: Cell | None

    def __init__(
        self,
        level: str | None = None,
        *,
        rows: int | None = None,
        cols: int | None = None,
        mines: int | None = None,
        seed: int | None = None,
        first_click: str = "opening",
        no_guess: bool = False,
        question_marks: bool = False,
        head_start: int = 0,
        grid: str = "square",
        wrap: bool = False,
    ) -> None:
        rows, cols, self.mine_count = dimensions(level, rows, cols, mines)
        super().__init__(
            seed,
            rows=rows,
            cols=cols,
            mines=self.mine_count,
            first_click=first_click,
            no_guess=no_guess,
            question_marks=question_marks,
            head_start=head_start,
            grid=grid,
            wrap=wrap,
        )
        self.grid = Grid(rows, cols, grid, wrap)
        whole_number("head_start", head_start, 0, self.grid.size - self.mine_count - 1)
        if no_guess and head_start:
            raise ValueError("no_guess boards are built around the first click: drop head_start")
        self._clear()
        if head_start:
            self._give_head_start(head_start)

    # The arrays, which only moves may change

    def _clear(self) -> None:
        """Reset the board, so that every cell is covered and no mines are laid."""
        self._mines = read_only(np.zeros(self.shape, bool))  # laid at the first reveal
        self._clicked = np.zeros(self.shape, bool)
        self._flags = np.zeros(self.shape, bool)
        self._questions = np.zeros(self.shape, bool)
        self._counts = read_only(np.zeros(self.shape, np.int8))
        self._status = "ready"
        self.start = None
        self.has_usual_numbers = True
        self._safe_left = 0  # a running total, so that no move has to count a huge board

    @property
    def mines(self) -> Mask:
        """A boolean array that is True where the mines are."""
        return self._mines

    @property
    def clicked(self) -> Mask:
        """A boolean array of the open cells, including a mine that went off."""
        return read_only(self._clicked)

    @property
    def flags(self) -> Mask:
        """A boolean array of the flagged cells."""
        return read_only(self._flags)

    @property
    def questions(self) -> Mask:
        """A boolean array of the cells that have a question mark."""
        return read_only(self._questions)

    @property
    def counts(self) -> NDArray[np.int8]:
        """How many mines touch each cell."""
        return self._counts

    @property
    def status(self) -> str:
        """One of "ready" (no mines laid yet), "playing", "won" and "lost"."""
        return self._status

    # The moves

    @move
    def reveal(self, row: int, col: int) -> bool:
        """Open a covered cell that has no flag, and return whether anything changed."""
        cell = cell_on(self.shape, row, col)
        if self.over or self._clicked[cell] or self._flags[cell]:
            return False
        if self._status == "ready":
            self._lay_mines_away_from(cell)  # only now, so that the first click is safe
        self.start = self.start or cell
        self._open([cell])
        return True

    @move
    def flag(self, row: int, col: int) -> bool:
        """Put a flag on a covered cell or take it off, and return whether anything changed."""
        cell = cell_on(self.shape, row, col)
        if self.over or self._clicked[cell]:
            return False
        had_flag = self._flags[cell]
        self._flags[cell] = not had_flag and not self._questions[cell]
        self._questions[cell] = had_flag and self.settings["question_marks"]
        return True

    @move
    def chord(self, row: int, col: int) -> bool:
        """Open the unflagged neighbours of a number that has exactly that many flags around it.

        Returns whether anything changed.
        """
        cell = cell_on(self.shape, row, col)
        if self.over or not self._clicked[cell]:
            return False
        covered = [other for other in self.grid.neighbours(*cell) if not self._clicked[other]]
        unflagged = [other for other in covered if not self._flags[other]]
        if not unflagged or len(covered) - len(unflagged) != self._counts[cell]:
            return False
        self._open(unflagged)
        return True

    def _open(self, cells: list[Cell]) -> None:
        """Open cells. A mine loses, a safe cell floods, and the last safe cell wins."""
        for cell in cells:
            if self._mines[cell]:
                self._clicked[cell] = True
                self._questions[cell] = False
                self._status = "lost"
            elif not self._clicked[cell]:
                self._uncover(self._flooded_from(cell))
        if self._safe_left == 0 and self._status != "lost":
            self._status = "won"
            self._flags[:] = self._mines
            self._questions[:] = False

    # The steps of a reveal, which a subclass may replace

    def lay_mines(self, row: int, col: int) -> Mask:
        """Return a boolean array of where the mines go, given the first cell to be revealed."""
        if self.settings["no_guess"]:
            from .solver import no_guess_mines

            return no_guess_mines(self.grid, self.mine_count, self.seed, (row, col))
        opening = self.settings["first_click"] == "opening"
        return place_mines(self.grid, self.mine_count, self.seed, (row, col), opening)

    def count_neighbours(self, mines: Mask) -> ArrayLike:
        """Return the number that each cell shows when it is open."""
        return self.grid.count(mines)  # `convolve2d`, with a 3x3 kernel of ones around a zero

    def flood(self, row: int, col: int) -> ArrayLike:
        """Return the cells that open when a safe cell is revealed, that cell included.

        The answer is a boolean array, or a collection of ``(row, col)`` pairs. Any mine or flag
        among those cells stays covered.
        """
        if self._counts[row, col]:
            return [(row, col)]
        counts = self._counts.ravel()
        blocked = (self._clicked | self._flags).ravel()
        reached = np.zeros(self.grid.size, bool)
        # A breadth-first search, one ring of cells at a time. Only a 0 opens its neighbours.
        ring = np.array([row * self.grid.cols + col])
        while len(ring):
            reached[ring] = blocked[ring] = True
            touched = self.grid.around(ring[counts[ring] == 0])
            ring = np.unique(touched[~blocked[touched]])
        return reached.reshape(self.shape)

    def _flooded_from(self, cell: Cell) -> NDArray[Any]:
        """Call `flood`, and return its cells as a mask or as an array of pairs.

        If a subclass's `flood` makes a mistake, the error explains it.
        """
        if type(self).flood is Board.flood:
            return np.asarray(self.flood(*cell))
        with NameInErrors(self.flood):
            return call_flood(self.flood, self.shape, cell)

    def _uncover(self, cells: NDArray[Any]) -> None:
        """Open the cells of a mask or an array of pairs, skipping mines, flags and open cells."""
        if cells.dtype == bool:
            opened = cells & ~(self._clicked | self._flags | self._mines)
            self._clicked |= opened
            self._questions &= ~opened
            self._safe_left -= int(np.count_nonzero(opened))
            return
        for row, col in cells.tolist():
            if not (self._clicked[row, col] or self._flags[row, col] or self._mines[row, col]):
                self._clicked[row, col] = True
                self._questions[row, col] = False
                self._safe_left -= 1

    def _lay_mines_away_from(self, cell: Cell) -> None:
        """Lay the mines at the first reveal, so that `cell` is safe."""
        # `chance` records the layout with this move, as text, for undo and saves.
        self._set_mines(from_hex(self.chance(self._random_layout, cell), self.grid))

    def _random_layout(self, cell: Cell) -> str:
        """Return a random layout of mines as hexadecimal text, given the first cell."""
        if self._recorded_outcomes is not None and not self._overrides("lay_mines"):
            return ""  # a replay uses the recorded layout, and a no-guess layout is slow to find
        return to_hex(np.asarray(self.lay_mines(*cell), bool))

    def _set_mines(self, mines: Mask) -> None:
        """Put the mines on the board, compute the counts and set the status to "playing"."""
        laid = np.count_nonzero(mines)
        if laid != self.mine_count:
            raise ValueError(f"the layout has {laid} mines, but the board has {self.mine_count}")
        if self._overrides("count_neighbours"):
            counts = self._checked_counts(mines)
            self.has_usual_numbers = bool((counts == self.grid.count(mines))[~mines].all())
        else:
            counts = np.array(self.count_neighbours(read_only(mines)), np.int8)
        self._mines = read_only(mines)
        self._counts = read_only(counts)
        self._status = "playing"
        self._safe_left = self.grid.size - self.mine_count

    def _checked_counts(self, mines: Mask) -> NDArray[np.int8]:
        """Return the result of a subclass's `count_neighbours`, or raise to explain a mistake."""
        with NameInErrors(self.count_neighbours):
            answer = answer_for_move(self.count_neighbours, read_only(mines))
            numbers = read_numbers(answer, self.shape)
            shown = numbers[~mines]
            if not (shown.min() >= 0 and shown.max() <= _MAX_COUNT):
                raise WrongAnswerError(f"it must give numbers from 0 to {_MAX_COUNT}")
        return numbers.astype(np.int8)

    def _set_open(self, cells: Mask) -> None:
        """Open exactly these cells of a covered board, with no flood."""
        self._uncover(cells)
        self._open([(row, col) for row, col in np.argwhere(cells & self._mines)])

    def _give_head_start(self, count: int) -> None:
        """Lay the mines now, and open `count` safe cells at random."""
        mines = choose(np.ones(self.shape, bool), self.mine_count, self.seed)
        self._set_mines(mines)
        # Numbers first: they tell the player something, and need no flood around them.
        numbers = ~mines & (self._counts > 0)
        blanks = ~mines & (self._counts == 0)
        from_numbers = min(count, int(numbers.sum()))
        self._uncover(choose(numbers, from_numbers, self.seed, stream=1))
        self._uncover(choose(blanks, count - from_numbers, self.seed, stream=1))

    # What figures and records show

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.grid.shape

    @property
    def mines_left(self) -> int:
        """The number of mines minus the number of flags, which may be negative."""
        return self.mine_count - int(np.count_nonzero(self._flags))

    @property
    def started(self) -> bool:
        """Whether a cell has been revealed. Flags alone start no clock."""
        return self.start is not None

    @property
    def help_used(self) -> str | None:
        """The advantage that this board gives from the start, which rules out a record, or None."""
        return "a head start" if self.settings["head_start"] else super().help_used

    @property
    def level(self) -> str:
        """The name of the level that has this size, or "custom"."""
        size = (*self.shape, self.mine_count)
        return next((name for name, usual in LEVELS.items() if usual == size), "custom")

    @property
    def label(self) -> str:
        """The settings in a few words, such as "expert, no guess"."""
        size = f"{self.grid.rows}x{self.grid.cols}/{self.mine_count}"
        words = [size if self.level == "custom" else self.level, self.grid.label, super().label]
        return ", ".join(filter(None, words))

    def cell_codes(self, view: tuple[slice, slice] = np.s_[:, :]) -> Codes:
        """Return a code for what each cell shows, in the slices `view`. A loss shows the mines."""
        clicked = self._clicked[view]
        flags = self._flags[view]
        codes = np.where(clicked, self._counts[view], np.int8(COVERED))
        codes[flags] = FLAG
        codes[self._questions[view]] = QUESTION
        if self._status == "lost":
            mines = self._mines[view]
            codes[mines & ~flags] = MINE
            codes[mines & clicked] = EXPLODED
            codes[flags & ~mines] = WRONG_FLAG
        return codes

    def __str__(self) -> str:
        return as_text(self.cell_codes(), self.grid)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: {self._status}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Print the summary in IPython, with the cells too unless the board is large."""
        is_small = max(self.shape) <= _MAX_PRINTED_SIDE
        printer.text(f"{self!r}\n{self}" if is_small else repr(self))

    # Agents

    @property
    def position(self) -> Position:
        """What the player sees: the open numbers and the flags, but not the mines."""
        numbers = np.where(self._clicked & ~self._mines, self._counts, np.int8(COVERED))
        is_laid_at_first_click = self._status == "ready" or self.started
        is_protected = is_laid_at_first_click and not self._overrides("lay_mines")
        return Position(
            numbers,
            self.mine_count,
            self._flags,
            grid=self.grid,
            first_click=self.settings["first_click"] if is_protected else "unprotected",
            usual_numbers=self.has_usual_numbers,
        )

    @default_property
    def actions(self) -> list[Cell]:
        """Every cell, row by row, so that action number ``row * cols + col`` opens that cell."""
        return list(product(range(self.grid.rows), range(self.grid.cols)))

    @default_property
    def legal_moves(self) -> list[Any]:
        """The covered cells, flagged or not."""
        if self._overrides("actions", "reveal", "moves_for") or "actions" in vars(self):
            return super().legal_moves
        rows, cols = np.nonzero(~self._clicked)
        return [] if self.over else list(zip(rows.tolist(), cols.tolist(), strict=True))

    def observation(self) -> Position:
        """Return what an agent sees: the `position`."""
        return self.position

    def observation_after(self, previous: Position) -> Position:
        """Return the `position`, with `Position.newly_open` measured from the `previous` one."""
        position = self.position
        position._earlier_numbers = previous.numbers
        return position

    def moves_for(self, answer: Any) -> list[Move]:
        """Turn an agent's answer into moves.

        The answer is a ``(row, col)`` to open, a ``("flag", row, col)``, or a list, set or array
        of those. A flagged cell is unflagged before it is opened, because agents ignore flags.
        A move such as ``("chord", row, col)`` stands for itself.
        """
        if self._is_named_move(answer):
            return [tuple(answer)]
        if is_number(answer):
            answer = action_for(answer, self.actions)
        to_flag, to_open = _cells_in(answer, self.shape)
        moves: list[Move] = []
        for cell in to_flag:
            if not self._flags[cell] and cell not in to_open:
                if self._questions[cell]:
                    moves.append(("flag", *cell))  # this only removes the question mark
                moves.append(("flag", *cell))
        for cell in to_open:
            if self._flags[cell]:
                moves.append(("flag", *cell))
            moves.append(("reveal", *cell))
        return moves

    def _is_plan(self, answer: Any) -> bool:
        """Return whether an answer is a list that holds a named move, such as a chord."""
        # `moves_for` reads a list of cells and flags as a whole, and sets the flags first.
        return isinstance(answer, list | tuple) and any(map(self._is_named_move, answer))

    def _is_named_move(self, answer: Any) -> bool:
        """Return whether an answer is a move such as ``("chord", 3, 4)``, other than a flag."""
        name = answer[0] if isinstance(answer, list | tuple) and answer else None
        return isinstance(name, str) and name != "flag" and name in self.move_names

    def key(self) -> Hashable:
        """Return a hashable value that tells states apart. It covers the hidden mines too."""
        masks = self._mines, self._clicked, self._flags, self._questions
        packed = tuple(np.packbits(mask).tobytes() for mask in masks)
        custom_counts = None if self.has_usual_numbers else self._counts.tobytes()
        return self._status, packed, custom_counts, super().key()

    def evaluation_stats(self) -> dict[str, float]:
        """Return the safe cells opened as the score, since Minesweeper has no points."""
        return {"score": int(np.count_nonzero(self._clicked & ~self._mines))}

    # Other boards, files and saves

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a new game with the same settings, apart from `changes` such as a level."""
        if "level" in changes:
            size = dimensions(changes.pop("level"))
            changes = dict(zip(("rows", "cols", "mines"), size, strict=True)) | changes
        return super().fresh(seed, **changes)

    def same_game_from(self, start: Self) -> Self:
        """Return a board on which to retry this game: a copy of `start`, with this game's mines.

        A no-guess board is solvable only from its first cell, so that cell is opened.
        """
        board = start.copy()
        if board.status == "ready" and self._status != "ready":
            if self.start and self._overrides("lay_mines"):
                board.lay_mines(*self.start)  # for its side effects
            board._set_mines(self._mines)
            if self.needs_no_guess and self.start:
                board.reveal(*self.start)
        return board

    @classmethod
    def from_mines(cls, mines: ArrayLike, **options: Any) -> Self:
        """Return a board, all covered, with the mines of a 2-D boolean array."""
        mask = np.asarray(mines)
        if mask.ndim != 2 or (mask.dtype != bool and not np.isin(mask, (0, 1)).all()):
            raise ValueError("mines must be a 2-D array of True and False")
        if options.get("head_start") or options.get("no_guess"):
            raise ValueError("head_start and no_guess cannot apply to a board that is given")
        board = cls(rows=len(mask), cols=mask.shape[1], mines=int(mask.sum()), **options)
        board._set_mines(mask.astype(bool))
        board._set(known=True, _is_given=True)
        return board

    @classmethod
    def from_text(cls, picture: str, **options: Any) -> Self:
        """Return the board that a picture shows, which may be a game under way.

        ``*`` is a covered mine and ``.`` a covered safe cell. A digit is an open cell, ``F`` a
        flagged mine, ``X`` a wrong flag and ``!`` a mine that went off. Spaces are not cells.
        """
        return cls._from_picture(unindented(picture), **options)

    @classmethod
    def _from_picture(cls, picture: str, **options: Any) -> Self:
        """Return the board that a text picture shows, once its indentation has been removed."""
        mines, symbols, kind = boards.read_picture(picture)
        board = cls.from_mines(mines, **{"grid": kind} | options)
        clicked, board._flags = boards.read_marks(symbols, board.counts)
        board._set_open(clicked)
        return board

    @classmethod
    def from_id(cls, text: str, **options: Any) -> Self:
        """Return the board of an `id`, or of a game ID from Tatham's Mines, with its start open."""
        mines, grid, start = ids.read(text)
        board = cls.from_mines(mines, **{"grid": grid.kind, "wrap": grid.wrap} | options)
        if board.grid != grid:
            raise ValueError(f"this ID is of a {grid.label or 'plain'} board: drop grid and wrap")
        if start:
            board.reveal(*start)
        return board

    @classmethod
    def read(cls, path: FilePath, **options: Any) -> Self:
        """Read a board from an MBF, MBF hex or text file."""
        with prefix_errors_with_path(path):
            content = boards.read(path)
            if not isinstance(content, str):
                return cls.from_mines(content, **options)
            if ids.is_id(content):
                return cls.from_id(content, **options)
            return cls._from_picture(content, **options)

    def write(self, path: FilePath) -> None:
        """Write the mines to a file, in the format that its suffix names."""
        self._require_mines("be written")
        boards.write(path, self.mines, self.grid)

    @property
    def id(self) -> str:
        """One line of text from which `from_id` rebuilds this board and its start cell."""
        self._require_mines("have an id")
        return ids.write(self.mines, self.grid, self.start)

    def _require_mines(self, purpose: str) -> None:
        """Raise ValueError if the mines are not laid yet. `purpose` completes the message."""
        if self._status == "ready":
            raise ValueError(f"the board cannot {purpose} until the first reveal lays its mines")

    _shared_by_copies = frozenset({"grid", "_mines", "_counts"})
    _restored = _shared_by_copies | {"_clicked", "_flags", "_questions", "_status", "start"}
    _restored |= {"mine_count", "_safe_left", "has_usual_numbers"}
    _not_in_key = Rules._not_in_key | _restored

    def get_state(self) -> dict[str, Any]:
        """Return the mines and the marks on the board, as JSON values."""
        return {
            "mines": None if self._status == "ready" else to_hex(self._mines),
            "clicked": to_hex(self._clicked),
            "flags": to_hex(self._flags),
            "questions": to_hex(self._questions),
            "start": self.start and list(self.start),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        """Put the board in a state that `get_state` returned, or raise ValueError."""
        clicked = from_hex(state["clicked"], self.grid)
        flags = from_hex(state["flags"], self.grid)
        questions = from_hex(state["questions"], self.grid)
        mines = None if state["mines"] is None else from_hex(state["mines"], self.grid)
        start = None if state["start"] is None else cell_on(self.shape, *state["start"])
        if ((clicked & flags) | (clicked & questions) | (flags & questions)).any():
            raise ValueError("a cell can be only one of open, flagged and questioned")
        if mines is None and clicked.any():
            raise ValueError("cells are open, but no mines are laid")
        self._clear()
        self._flags = flags
        self._questions = questions
        self.start = start
        if mines is not None:
            self._set_mines(mines)
            self._set_open(clicked)

    # 3BV, the usual measure of a board's difficulty

    @property
    def bbbv(self) -> int:
        """The board's 3BV: the fewest clicks that clear it without flags."""
        self._require_mines("have a 3BV")
        if not self.has_bbbv:
            raise ValueError(f"{self.name} has no 3BV: its clicks open other cells than usual")
        return self._clicks_to_open(~self._mines)

    @property
    def bbbv_done(self) -> int:
        """The part of `bbbv` that has been cleared."""
        return self.bbbv - self._clicks_to_open(~self._mines & ~self._clicked)

    def record_figures(
        self, seconds: float, clicks: int, start: Self | None = None
    ) -> dict[str, float]:
        """Return the 3BV, and how fast and in how few clicks it was cleared.

        What was already open on the `start` board does not count.
        """
        if not self.has_bbbv:
            return {}
        done_at_start = start.bbbv_done if start is not None and start.has_bbbv else 0
        cleared = self.bbbv - done_at_start
        figures: dict[str, float] = {"3BV": cleared}
        if self._status != "won":
            cleared = self.bbbv_done - done_at_start
            figures["3BV cleared"] = cleared
        if seconds:
            figures["3BV/s"] = round(cleared / seconds, 2)
        if clicks:
            figures["Efficiency %"] = round(100 * cleared / clicks)
        return figures

    def _clicks_to_open(self, cells: Mask) -> int:
        """Return the fewest clicks that open the safe `cells`.

        Each connected region of zeros takes a click, and so does each number that touches no zero.
        """
        blanks = ~self._mines & (self._counts == 0)
        lone_numbers = cells & ~blanks & (self.grid.count(blanks) == 0)
        return int(self.grid.regions(cells & blanks).max()) + int(np.count_nonzero(lone_numbers))

    # Which advice still holds under a subclass's rules

    @property
    def has_usual_odds(self) -> bool:
        """Whether the counts and the laying of mines are standard, as the probabilities assume."""
        return self.has_usual_numbers and not self._overrides("lay_mines")

    @property
    def has_usual_moves(self) -> bool:
        """Whether `has_usual_odds` holds and the moves are standard too, as verdicts assume."""
        return self.has_usual_odds and not self._overrides("reveal", "chord")

    @property
    def needs_no_guess(self) -> bool:
        """Whether logic alone solves the board: `no_guess` is set, and no subclass defeats it."""
        return self.settings["no_guess"] and not self._overrides("lay_mines", "count_neighbours")

    @property
    def has_bbbv(self) -> bool:
        """Whether the mines are laid and a click opens what it usually does, as 3BV assumes."""
        usual = self.has_usual_numbers and not self._overrides("flood", "reveal")
        return usual and self._status != "ready"

    def _overrides(self, *methods: str) -> bool:
        """Return whether this board's class overrides any of the named methods of `Board`."""
        return any(getattr(type(self), name) is not getattr(Board, name) for name in methods)


def _cells_in(answer: Any, shape: Cell) -> tuple[dict[Cell, None], dict[Cell, None]]:
    """Return the cells that an agent's answer flags, and the cells that it opens.

    Each result is a dict that serves as an ordered set.
    """
    to_flag: dict[Cell, None] = {}
    to_open: dict[Cell, None] = {}
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    elif isinstance(answer, Set):
        answer = sorted(answer, key=repr)  # a set's own order may differ from run to run
    is_many = isinstance(answer, list | tuple) and all(map(np.ndim, answer[:1]))
    items = answer if is_many else [answer]
    for item in items:
        if isinstance(item, np.ndarray):
            item = item.tolist()
        match item:
            case [row, col]:
                to_open[cell_on(shape, row, col)] = None
            case ["flag", row, col]:
                to_flag[cell_on(shape, row, col)] = None
            case _:
                expected = 'a (row, col), a ("flag", row, col) or several of them'
                raise IllegalMoveError(f"expected {expected}, not {answer!r:.60}")
    return to_flag, to_open
