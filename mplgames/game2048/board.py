"""The rules of 2048: slide every line, merge equal neighbours, and add a tile.

Read as far as `Board.status` to understand the game. The rest serves figures, agents and saves,
and makes slides fast.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core import rules
from ..core.answers import action_for
from ..core.returned import NameInErrors, WrongAnswerError, answer_for_move, read_line, split_merge
from ..core.rng import nth_raw
from ..core.validation import IllegalMoveError, cell_on, one_of, real_number, whole_number
from .settings import FOUR_ODDS as FOUR_ODDS
from .settings import MAX_SIDE, MAX_TILE, MIN_SIDE, SETTINGS, SIZE, TILES

Line = tuple[int, ...]
Rows = tuple[Line, ...]
Tiles = NDArray[np.int64]
Merge = Callable[[Line], tuple[Sequence[int], int]]

DIRECTIONS = ("up", "right", "down", "left")


def merge_line(line: Line) -> tuple[Line, int]:
    """Slide a line towards its start, and return the new line and the points gained.

    This is the only definition of the merge rule. The faster code caches its results.

    Examples
    --------
    >>> merge_line((2, 2, 4, 0))
    ((4, 4, 0, 0), 4)
    """
    merged: list[int] = []
    points = 0
    unpaired = 0  # the last tile, if it can still merge
    for tile in filter(None, line):
        if tile == unpaired:
            merged[-1] += tile
            points += merged[-1]
            unpaired = 0  # a tile merges only once in a move
        else:
            merged.append(tile)
            unpaired = tile
    return tuple(merged) + (0,) * (len(line) - len(merged)), points


class Board(rules.Rules):
    """A game of 2048 with no figure.

    Parameters
    ----------
    size : int or (int, int)
        The side, or rows and columns, from 2 to 16.
    rows, cols : int, optional
        Override the rows or the columns of `size`.
    seed : int, optional
        The same seed and moves always give the same game.
    target : int
        The tile that wins, a power of two from 8 up. Play may go on afterwards.
    four_odds : float
        The probability that a new tile is a 4.

    Attributes
    ----------
    score : int
        The sum of all merged tiles.
    target : int

    Notes
    -----
    A subclass may override `merge`, `spawn` and `move`. A subclass's ``__init__`` must accept the
    same keywords, and may add more.
    """

    name = "2048"
    setting_table = SETTINGS
    view_module = "mplgames.game2048.view"
    score: int

    def __init__(
        self,
        size: int | Sequence[int] = 4,
        *,
        rows: int | None = None,
        cols: int | None = None,
        seed: int | None = None,
        target: int = 2048,
        four_odds: float = FOUR_ODDS,
    ) -> None:
        height, width = SIZE.check(size)
        size = (height if rows is None else rows, width if cols is None else cols)
        super().__init__(seed, size=size, target=target, four_odds=four_odds)
        self.target: int = self.settings["target"]
        # A new tile is a 4 if a random 32-bit number is below this.
        self._fours_below = math.ceil(self.settings["four_odds"] * 2**32)
        height, width = self.settings["size"]
        self.score = 0
        self._spawned = 0  # how many tiles have appeared
        self._rows: Rows = ((0,) * width,) * height
        for _ in range(2):
            self._add_tile(self._rows)

    @property
    def tiles(self) -> Tiles:
        """A read-only array of the tiles' values, with 0 where a cell is empty."""
        return rules.read_only(np.array(self._rows, np.int64))

    @rules.move
    def move(self, direction: str) -> bool:
        """Slide "up", "right", "down" or "left", then add a tile.

        Returns False, and adds no tile, if nothing moved.
        """
        if type(direction) is not str or direction not in _WAYS:
            direction = checked_direction(direction)
        rows, points = slide_rows(self._rows, direction, self.merge)
        if rows == self._rows:
            return False
        self._add_tile(rows)
        self.score += points
        return True

    #: Returns a line slid towards its start, and the points gained. Override it as a method.
    merge: Merge = staticmethod(merge_line)

    def spawn(self, rows: Rows) -> tuple[int, int, int]:
        """Return the row, column and value of the tile to add to `rows`."""
        # The nth tile uses the seed's nth random number, so undo cannot change what comes next.
        draw = nth_raw(self.seed, self._spawned)
        where = draw >> 32  # the high 32 bits choose the cell
        which = draw & 0xFFFFFFFF  # the low 32 bits choose the value
        value = 4 if which < self._fours_below else 2
        cells = sum(rows, ())
        index = cells.index(0)
        skip = (where * cells.count(0)) >> 32  # how many empty cells to pass over
        while skip:
            index = cells.index(0, index + 1)
            skip -= 1
        width = len(rows[0])
        return index // width, index % width, value

    @property
    def legal_moves(self) -> list[str]:
        """The directions that would change the board."""
        if type(self).move is Board.move or self._on_trial:
            return legal_directions(self._rows, self.merge)
        return super().legal_moves

    @property
    def over(self) -> bool:
        """Whether no direction changes the board."""
        if type(self).move is Board.move:
            for row in self._rows:
                if 0 in row and any(row):  # the usual case, seen without trying a move
                    return False
        return not self.legal_moves

    @property
    def status(self) -> str:
        """One of "playing", "won" (from the target on, even when `over`) and "lost"."""
        if max(map(max, self._rows)) >= self.target:
            return "won"
        return "lost" if self.over else "playing"

    # What figures and records show

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return len(self._rows), len(self._rows[0])

    @property
    def label(self) -> str:
        """The settings in a few words, such as "4x4, to 512"."""
        return ", ".join(filter(None, ["{}x{}".format(*self.shape), super().label]))

    def __str__(self) -> str:
        width = len(str(max(map(max, self._rows))))
        return "\n".join(" ".join(f"{tile or '.':>{width}}" for tile in row) for row in self._rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: {self.status}, score {self.score}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Print the summary and the tiles in IPython."""
        printer.text(f"{self!r}\n{self}")

    def record_figures(
        self, seconds: float, clicks: int, start: Self | None = None
    ) -> dict[str, float]:
        """Return the largest tile and the number of moves."""
        return {"Top tile": max(map(max, self._rows)), "Moves": self.turn}

    # Agents

    @rules.default_property
    def actions(self) -> list[str]:
        """The four directions, clockwise from "up"."""
        return list(DIRECTIONS)

    def observation(self) -> Tiles:
        """Return what an agent sees: a copy of the tiles."""
        return np.array(self._rows, np.int64)

    def moves_for(self, answer: Any) -> list[rules.Move]:
        """Convert an agent's direction, or its index in `actions`, to a list of one move."""
        if type(answer) is not str or answer not in DIRECTIONS:
            answer = checked_direction(action_for(answer, self.actions))
        return [("move", answer)]

    def key(self) -> Hashable:
        """Return a hashable value that identifies the state: the tiles, score and settings."""
        return self._rows, self.score, super().key()

    def evaluation_stats(self) -> dict[str, float]:
        """Return the score and the largest tile."""
        return {"score": self.score, "top_tile": max(map(max, self._rows))}

    # Given boards and saves

    @classmethod
    def from_tiles(cls, tiles: ArrayLike, **options: Any) -> Self:
        """Return a board that has these tiles, with 0 for an empty cell."""
        rows = checked_rows(tiles)
        board = cls((len(rows), len(rows[0])), **options)
        board._rows = rows
        board._set(known=True, _is_given=True)
        return board

    _shared_by_copies = frozenset({"_rows"})
    _restored = frozenset({"target", "score", "_rows", "_spawned", "_fours_below"})
    _not_in_key = rules.Rules._not_in_key | _restored

    def get_state(self) -> dict[str, Any]:
        """Return the tiles, the score and how many tiles have appeared, as JSON values."""
        return {"tiles": self.tiles.tolist(), "score": self.score, "spawned": self._spawned}

    def set_state(self, state: dict[str, Any]) -> None:
        """Put the board in a state that `get_state` returned, or raise ValueError."""
        if np.shape(state["tiles"]) != self.shape:
            raise ValueError("the tiles do not fit a {}x{} board".format(*self.shape))
        rows = tuple(
            tuple(whole_number("tile", tile, 0, MAX_TILE) for tile in row) for row in state["tiles"]
        )
        if self._has_usual_tiles():
            checked_rows(rows)
        score = state["score"]
        real_number("score", score, -(2**63), 2**63)  # a subclass may give or take any points
        spawned = whole_number("spawned", state["spawned"], 0, 2**63)
        self._rows = rows
        self.score = score
        self._spawned = spawned

    # Checks on tiles that come from a file or a subclass

    @property
    def has_usual_rules(self) -> bool:
        """Whether tiles move, merge and appear as the built-in agents assume."""
        usual_moves = type(self).move is Board.move and self._has_usual_tiles()
        return usual_moves and self.settings["four_odds"] == FOUR_ODDS

    def _has_usual_tiles(self) -> bool:
        """Return whether `spawn` and `merge` are standard, so that tiles are powers of two."""
        return type(self).spawn is Board.spawn and type(self).merge is Board.merge

    def _add_tile(self, rows: Rows) -> None:
        """Set the board to `rows` plus a new tile. A tile from a file or a subclass is checked."""
        if type(self) is Board and self._recorded_outcomes is None and not self._observers:
            row, col, value = self.spawn(rows)  # nothing to check, and no history to record
        else:
            row, col, value = self.chance(self._random_tile, rows)
            row, col = cell_on(self.shape, row, col)
            value = whole_number("a new tile", value, 1, MAX_TILE)
            if rows[row][col] or (value not in (2, 4) and self._has_usual_tiles()):
                raise IllegalMoveError(f"a {value} cannot appear at ({row}, {col})")
        self._rows = with_tile(rows, row, col, value)
        self._spawned += 1

    def _random_tile(self, rows: Rows) -> tuple[int, int, int]:
        """Call `spawn` for `chance`, and return the row, column and value of the new tile."""
        if self._recorded_outcomes is not None and type(self).spawn is Board.spawn:
            return 0, 0, 0  # a replay uses the recorded tile, and `spawn` would halve its speed
        if type(self).spawn is Board.spawn and all(map(all, rows)):
            with NameInErrors(self.merge):
                raise WrongAnswerError("it left no room for a new tile", "An empty cell is 0.")
        return self.spawn(rows)


# The same rules as functions of the tiles, for agents


def slide(tiles: ArrayLike, direction: str | int) -> tuple[Tiles, int]:
    """Slide and merge, with no new tile.

    Parameters
    ----------
    tiles : array_like of int
        The tiles' values, 0 where empty. The array is not changed, and may have a single row.
    direction : {"up", "right", "down", "left"} or int
        A number from 0 to 3 is an index into those four.

    Returns
    -------
    tiles : numpy.ndarray
    points : int
        The sum of the merged tiles.
    """
    way = checked_direction(action_for(direction, DIRECTIONS))
    rows, points = slide_rows(checked_rows(tiles, min_side=1), way)
    return np.array(rows, np.int64), points


def spawns(tiles: ArrayLike, four_odds: float = FOUR_ODDS) -> list[tuple[float, Tiles]]:
    """Return ``(probability, tiles)`` for each way that a new tile can appear.

    Parameters
    ----------
    tiles : array_like of int
        The board after a slide.
    four_odds : float
        The probability that the new tile is a 4.
    """
    outcomes = spawn_rows(checked_rows(tiles), real_number("four_odds", four_odds, 0, 1))
    return [(odds, np.array(rows, np.int64)) for odds, rows in outcomes]


def spawn_rows(rows: Rows, four_odds: float) -> Iterator[tuple[float, Rows]]:
    """Yield ``(probability, rows)`` for each possible new tile, like `spawns` but on tuples."""
    empty = [(r, c) for r, row in enumerate(rows) for c, tile in enumerate(row) if not tile]
    for row, col in empty:
        for value, odds in ((2, 1 - four_odds), (4, four_odds)):
            if odds:
                yield odds / len(empty), with_tile(rows, row, col, value)


def with_tile(rows: Rows, row: int, col: int, value: int) -> Rows:
    """Return a copy of `rows` in which one cell has a new value."""
    lines = list(rows)
    line = list(rows[row])
    line[col] = value
    lines[row] = tuple(line)
    return tuple(lines)


def checked_direction(direction: object) -> str:
    """Return a direction in lower case, or raise `IllegalMoveError` if it is not one."""
    try:
        return one_of("direction", direction, DIRECTIONS)
    except ValueError as error:
        raise IllegalMoveError(str(error)) from None


def checked_rows(tiles: ArrayLike, min_side: int = MIN_SIDE) -> Rows:
    """Return tiles as tuples, or raise ValueError unless they are zeros and powers of two."""
    try:
        array = np.asarray(tiles)
    except ValueError:
        raise ValueError("tiles must be a grid whose rows are all of one length") from None
    if array.ndim != 2 or min(array.shape) < min_side or max(array.shape) > MAX_SIDE:
        raise ValueError(
            f"tiles must be a grid from {min_side}x{min_side} to 16x16, not of shape {array.shape}"
        )
    rows = array.tolist()
    for row in rows:
        for tile in row:
            if type(tile) not in (int, float) or (tile and tile not in TILES):
                raise ValueError(f"a tile is 0 or a power of two from 2 to 2**50, not {tile!r:.40}")
    return tuple(tuple(map(int, row)) for row in rows)


# Fast slides, which cache the result of `merge_line` for each line

#: For each direction: whether it slides columns, and its way, which is 0 towards the start of a
#: line and 1 towards the end.
_WAYS = {"up": (True, 0), "right": (False, 1), "down": (True, 1), "left": (False, 0)}


def _slide_line(line: Line, way: int, merge: Merge) -> tuple[Line, int]:
    """Slide one line, and return the new line and the points gained.

    `way` is 0 to slide towards the start of the line, and 1 to slide towards the end.
    """
    order = -1 if way else 1
    if merge is merge_line:
        merged, points = merge(line[::order])
    else:  # a subclass may answer with a list, with numpy's numbers or with a mistake
        with NameInErrors(merge):
            tiles, points = split_merge(answer_for_move(merge, line[::order]))
            merged = tuple(map(int, read_line(tiles, len(line))))
    return tuple(merged[::order]), points


def _cache_line(line: Line) -> Any:
    """Slide a line both ways, store the results in `_SLIDES`, and return that entry."""
    if len(_SLIDES) >= _MAX_CACHED_LINES:
        _SLIDES.clear()
    to_start = _slide_line(line, 0, merge_line)
    to_end = _slide_line(line, 1, merge_line)
    movable = (to_start[0] != line) + 2 * (to_end[0] != line)
    entry = to_start, to_end, movable
    _SLIDES[line] = entry
    return entry


_MAX_CACHED_LINES = 2**15
#: A cache, as a dict because that is twice as fast as `lru_cache`. Each line has three items:
#: ``(line, points)`` after a slide to the start, the same after a slide to the end, and a bit mask.
#: In the mask, 1 means that the line can slide to the start, 2 to the end, and 3 both ways.
_SLIDES: dict[Line, Any] = {}
#: The legal directions, indexed by the combined mask of the columns and then by that of the rows.
_LEGAL = [
    [list(compress(DIRECTIONS, (cols & 1, rows & 2, cols & 2, rows & 1))) for rows in range(4)]
    for cols in range(4)
]


def slide_rows(rows: Rows, direction: str, merge: Merge = merge_line) -> tuple[Rows, int]:
    """Slide and merge a board of tuples, and return the new rows and the points gained.

    This is `slide` on tuples, which at this size are several times faster than arrays.
    """
    vertical, way = _WAYS[direction]
    if merge is merge_line and len(rows) == 4 == len(rows[0]):
        try:
            return _slide_4x4(rows, vertical, way)
        except KeyError:
            pass  # a line is not in the cache yet
    lines = []
    total = 0
    for line in zip(*rows) if vertical else rows:  # noqa: B905
        if merge is merge_line:
            merged, points = (_SLIDES.get(line) or _cache_line(line))[way]
        else:  # a subclass's merge may depend on more than the line, so it is not cached
            merged, points = _slide_line(line, way, merge)
        lines.append(merged)
        total += points
    return tuple(zip(*lines) if vertical else lines), total  # noqa: B905


def _slide_4x4(rows: Rows, vertical: bool, way: int) -> tuple[Rows, int]:
    """Slide a 4x4 board like `slide_rows`, unrolled for speed.

    Raises KeyError if a line is not in the cache.
    """
    if vertical:
        (a0, a1, a2, a3), (b0, b1, b2, b3), (c0, c1, c2, c3), (d0, d1, d2, d3) = rows
        (a0, b0, c0, d0), points0 = _SLIDES[a0, b0, c0, d0][way]
        (a1, b1, c1, d1), points1 = _SLIDES[a1, b1, c1, d1][way]
        (a2, b2, c2, d2), points2 = _SLIDES[a2, b2, c2, d2][way]
        (a3, b3, c3, d3), points3 = _SLIDES[a3, b3, c3, d3][way]
        rows = (a0, a1, a2, a3), (b0, b1, b2, b3), (c0, c1, c2, c3), (d0, d1, d2, d3)
    else:
        row0, points0 = _SLIDES[rows[0]][way]
        row1, points1 = _SLIDES[rows[1]][way]
        row2, points2 = _SLIDES[rows[2]][way]
        row3, points3 = _SLIDES[rows[3]][way]
        rows = row0, row1, row2, row3
    return rows, points0 + points1 + points2 + points3


def options(rows: Rows, merge: Merge = merge_line) -> dict[str, Rows]:
    """Return, for each legal direction, the rows after the slide and before the new tile."""
    slid = ((way, slide_rows(rows, way, merge)[0]) for way in DIRECTIONS)
    return {way: after for way, after in slid if after != rows}


def legal_directions(rows: Rows, merge: Merge = merge_line) -> list[str]:
    """Return the directions that would change a board."""
    if merge is not merge_line:
        return list(options(rows, merge))
    if len(rows) == 4 == len(rows[0]):
        try:
            return _legal_4x4(rows)
        except KeyError:
            pass  # a line is not in the cache yet
    across = down = 0
    for line in rows:
        across |= (_SLIDES.get(line) or _cache_line(line))[2]
        if across == 3:  # both ways already
            break
    for line in zip(*rows):  # noqa: B905
        down |= (_SLIDES.get(line) or _cache_line(line))[2]
        if down == 3:
            break
    return _LEGAL[down][across].copy()


def _legal_4x4(rows: Rows) -> list[str]:
    """Return the legal directions of a 4x4 board, unrolled for speed.

    Raises KeyError if a line is not in the cache.
    """
    a, b, c, d = rows
    across: int = _SLIDES[a][2] | _SLIDES[b][2]
    if across != 3:
        across |= _SLIDES[c][2] | _SLIDES[d][2]
    down: int = _SLIDES[a[0], b[0], c[0], d[0]][2] | _SLIDES[a[1], b[1], c[1], d[1]][2]
    if down != 3:
        down |= _SLIDES[a[2], b[2], c[2], d[2]][2] | _SLIDES[a[3], b[3], c[3], d[3]][2]
    return _LEGAL[down][across].copy()
