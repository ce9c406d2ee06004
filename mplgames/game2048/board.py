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
from ..core.returned import Blame, WrongAnswerError, answer_for_move, read_line, split_merge
from ..core.rng import nth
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

    This is the one statement of the merge rule.

    Examples
    --------
    >>> merge_line((2, 2, 4, 0))
    ((4, 4, 0, 0), 4)
    """
    merged: list[int] = []
    points = unpaired = 0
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
        One side, in place of that in `size`.
    seed : int, optional
        The same seed and moves always give the same game.
    target : int
        The tile that wins, a power of two from 8 up. Play may go on afterwards.
    four_odds : float
        The chance that a new tile is a 4.

    Attributes
    ----------
    score : int
        The sum of all merged tiles.
    target : int

    Notes
    -----
    A subclass may override `merge`, `spawn` and `move`. If it overrides ``__init__``, it must
    accept the same keywords, and may add its own.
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
        self._fours_below = math.ceil(self.settings["four_odds"] * 2**32)
        height, width = self.settings["size"]
        self.score = self._spawned = 0
        self._rows: Rows = ((0,) * width,) * height
        for _ in range(2):
            self._add_tile(self._rows)

    @property
    def tiles(self) -> Tiles:
        """Face values, 0 where empty."""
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
        # One draw for each tile, found by its number, so undo cannot change what comes next.
        draw = nth(self.seed, self._spawned)
        where, which = draw >> 32, draw & 0xFFFFFFFF  # its high and low halves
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
        """Return what an agent is shown: its own copy of the tiles."""
        return np.array(self._rows, np.int64)

    def moves_for(self, answer: Any) -> list[rules.Move]:
        """Turn an agent's direction, or its place in `actions`, into a move."""
        if type(answer) is not str or answer not in DIRECTIONS:
            answer = checked_direction(action_for(answer, self.actions))
        return [("move", answer)]

    def key(self) -> Hashable:
        """Return a hashable value that tells states apart: by the tiles, score and settings."""
        return self._rows, self.score, super().key()

    def evaluation_stats(self) -> dict[str, float]:
        """Return the score and the largest tile."""
        return {"score": self.score, "top_tile": max(map(max, self._rows))}

    # Given boards and saves

    @classmethod
    def from_tiles(cls, tiles: ArrayLike, **options: Any) -> Self:
        """Return a board that has these face values, 0 where empty."""
        rows = checked_rows(tiles)
        board = cls((len(rows), len(rows[0])), **options)
        board._rows = rows
        board._set(known=True, _is_given=True)
        return board

    _unchanging = frozenset({"_rows"})
    _restored = frozenset({"target", "score", "_rows", "_spawned", "_fours_below"})
    _not_in_key = rules.Rules._not_in_key | _restored

    def get_state(self) -> dict[str, Any]:
        """Return the tiles, the score and how many tiles have appeared, as JSON values."""
        return {"tiles": self.tiles.tolist(), "score": self.score, "spawned": self._spawned}

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on a state that `get_state` gave, or raise ValueError."""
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
        self._rows, self.score, self._spawned = rows, score, spawned

    # What must be checked when a file or a subclass deals the tiles

    @property
    def has_usual_rules(self) -> bool:
        """Whether tiles move, merge and appear as the built-in agents assume."""
        usual_moves = type(self).move is Board.move and self._has_usual_tiles()
        return usual_moves and self.settings["four_odds"] == FOUR_ODDS

    def _has_usual_tiles(self) -> bool:
        """Whether tiles are powers of two. A subclass may deal and merge others."""
        return type(self).spawn is Board.spawn and type(self).merge is Board.merge

    def _add_tile(self, rows: Rows) -> None:
        """Take on `rows` with a new tile, which is checked if a file or a subclass deals it."""
        if type(self) is Board and self._move_script is None and not self._observers:
            row, col, value = self.spawn(rows)  # nothing to check, and no history to tell
        else:
            row, col, value = self.chance(self._draw_tile, rows)
            row, col = cell_on(self.shape, row, col)
            value = whole_number("a new tile", value, 1, MAX_TILE)
            if rows[row][col] or (value not in (2, 4) and self._has_usual_tiles()):
                raise IllegalMoveError(f"a {value} cannot appear at ({row}, {col})")
        self._rows = with_tile(rows, row, col, value)
        self._spawned += 1

    def _draw_tile(self, rows: Rows) -> tuple[int, int, int]:
        if self._move_script is not None and type(self).spawn is Board.spawn:
            return 0, 0, 0  # the kept tile will be used, and drawing one doubles the time to load
        if type(self).spawn is Board.spawn and all(map(all, rows)):
            with Blame(self.merge):
                raise WrongAnswerError("it left no room for a new tile", "An empty cell is 0.")
        return self.spawn(rows)


# The same rules as functions of the tiles, for agents


def slide(tiles: ArrayLike, direction: str | int) -> tuple[Tiles, int]:
    """Slide and merge, with no new tile.

    Parameters
    ----------
    tiles : array_like of int
        Face values, 0 where empty. It is not changed, and may have a single row.
    direction : {"up", "right", "down", "left"} or int
        A number from 0 to 3 counts in that order.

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
        The chance that the new tile is a 4.
    """
    outcomes = spawn_rows(checked_rows(tiles), real_number("four_odds", four_odds, 0, 1))
    return [(odds, np.array(rows, np.int64)) for odds, rows in outcomes]


def spawn_rows(rows: Rows, four_odds: float) -> Iterator[tuple[float, Rows]]:
    """Do what `spawns` does, on tuples."""
    empty = [(r, c) for r, row in enumerate(rows) for c, tile in enumerate(row) if not tile]
    for row, col in empty:
        for value, odds in ((2, 1 - four_odds), (4, four_odds)):
            if odds:
                yield odds / len(empty), with_tile(rows, row, col, value)


def with_tile(rows: Rows, row: int, col: int, value: int) -> Rows:
    """Return `rows` with one cell set."""
    lines, line = list(rows), list(rows[row])
    line[col] = value
    lines[row] = tuple(line)
    return tuple(lines)


def checked_direction(direction: object) -> str:
    """Return one of `DIRECTIONS`, given in any letter case."""
    try:
        return one_of("direction", direction, DIRECTIONS)
    except ValueError as error:
        raise IllegalMoveError(str(error)) from None


def checked_rows(tiles: ArrayLike, min_side: int = MIN_SIDE) -> Rows:
    """Return tiles as tuples if they form a board of zeros and powers of two."""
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


# Fast slides, which remember what `merge_line` made of each line

#: Whether each direction slides columns, and whether towards their end (1) or their start (0).
_WAYS = {"up": (True, 0), "right": (False, 1), "down": (True, 1), "left": (False, 0)}


def _slid(line: Line, way: int, merge: Merge) -> tuple[Line, int]:
    """Return a line slid towards its start (0) or its end (1), and the points gained."""
    order = -1 if way else 1
    if merge is merge_line:
        merged, points = merge(line[::order])
    else:  # a subclass may answer with a list, with numpy's numbers or with a mistake
        with Blame(merge):
            tiles, points = split_merge(answer_for_move(merge, line[::order]))
            merged = tuple(map(int, read_line(tiles, len(line))))
    return tuple(merged[::order]), points


def _remember(line: Line) -> Any:
    """Note in `_SLIDES` a line slid both ways, then a bit for each way that changes it."""
    if len(_SLIDES) >= 2**15:
        _SLIDES.clear()
    start, end = _slid(line, 0, merge_line), _slid(line, 1, merge_line)
    _SLIDES[line] = slides = start, end, (start[0] != line) + 2 * (end[0] != line)
    return slides


#: The lines that have been seen lately. A dict answers twice as fast as `lru_cache`.
_SLIDES: dict[Line, Any] = {}
#: The legal directions, given those bits for all the columns and for all the rows.
_LEGAL = [
    [list(compress(DIRECTIONS, (cols & 1, rows & 2, cols & 2, rows & 1))) for rows in range(4)]
    for cols in range(4)
]


def slide_rows(rows: Rows, direction: str, merge: Merge = merge_line) -> tuple[Rows, int]:
    """Do what `slide` does on tuples, which at this size are several times faster than arrays."""
    vertical, way = _WAYS[direction]
    if merge is merge_line and len(rows) == 4 == len(rows[0]):
        try:
            return _slide_4x4(rows, vertical, way)
        except KeyError:
            pass  # it has a line that is not remembered yet
    lines, total = [], 0
    for line in zip(*rows) if vertical else rows:  # noqa: B905
        if merge is merge_line:
            merged, points = (_SLIDES.get(line) or _remember(line))[way]
        else:  # another rule may depend on more than the line, so it is asked each time
            merged, points = _slid(line, way, merge)
        lines.append(merged)
        total += points
    return tuple(zip(*lines) if vertical else lines), total  # noqa: B905


def _slide_4x4(rows: Rows, vertical: bool, way: int) -> tuple[Rows, int]:
    """Do what `slide_rows` does for the usual size, with no loop and no `zip`."""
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
    """Return the board that each legal direction leaves, before the spawn."""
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
            pass  # it has a line that is not remembered yet
    across = down = 0
    for line in rows:
        across |= (_SLIDES.get(line) or _remember(line))[2]
        if across == 3:
            break
    for line in zip(*rows):  # noqa: B905
        down |= (_SLIDES.get(line) or _remember(line))[2]
        if down == 3:
            break
    return _LEGAL[down][across].copy()


def _legal_4x4(rows: Rows) -> list[str]:
    """Do what `legal_directions` does for the usual size, with no loop."""
    a, b, c, d = rows
    across: int = _SLIDES[a][2] | _SLIDES[b][2]
    if across != 3:
        across |= _SLIDES[c][2] | _SLIDES[d][2]
    down: int = _SLIDES[a[0], b[0], c[0], d[0]][2] | _SLIDES[a[1], b[1], c[1], d[1]][2]
    if down != 3:
        down |= _SLIDES[a[2], b[2], c[2], d[2]][2] | _SLIDES[a[3], b[3], c[3], d[3]][2]
    return _LEGAL[down][across].copy()
