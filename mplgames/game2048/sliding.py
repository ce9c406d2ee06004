"""How tiles slide, merge and appear, as pure functions."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Final, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.rules import action_for
from ..core.validation import IllegalMoveError, one_of, real_number

Line = tuple[int, ...]
Rows = tuple[Line, ...]
Tiles = NDArray[np.int64]
Merge = Callable[[Line], tuple[Sequence[int], int]]

DIRECTIONS = ("up", "right", "down", "left")
MIN_SIDE, MAX_SIDE = 2, 16
#: The usual chance that a new tile is a 4.
FOUR_ODDS = 0.1
#: The largest tile that may be given. A whole board of them still merges within 64 bits.
MAX_TILE = 2**50


def merge_line(line: Line) -> tuple[Line, int]:
    """Slide a line towards its start, and return the new line and the points gained.

    This is the one statement of the merge rule.

    Examples
    --------
    >>> merge_line((2, 2, 4, 0))
    ((4, 4, 0, 0), 4)
    """
    waiting = [tile for tile in line if tile]
    merged, points = [], 0
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
            points += tile
        merged.append(tile)
    return (*merged, *[0] * (len(line) - len(merged))), points


#: A line and the points gained, after a slide towards its start and after one towards its end.
#: Then which of the two change it, as a sum of flags. A named tuple is slower to index.
Slides = tuple[tuple[Line, int], tuple[Line, int], int]
_TO_START: Final = 0
_TO_END: Final = 1
_MOBILITY: Final = 2
_MOVES_TO_START, _MOVES_TO_END, _MOVES_BOTH_WAYS = 1, 2, 3
#: Whether each direction slides columns, and which way along them.
_WAYS: dict[str, tuple[bool, Literal[0, 1]]] = {
    "up": (True, _TO_START),
    "right": (False, _TO_END),
    "down": (True, _TO_END),
    "left": (False, _TO_START),
}

#: The lines that have been seen lately. A dict answers twice as fast as `lru_cache`.
_SLIDES: dict[Line, Slides] = {}
_MAX_LINES = 1 << 15


def _slid(line: Line, way: int, merge: Merge) -> tuple[Line, int]:
    """Return a line slid `_TO_START` or `_TO_END`, and the points gained."""
    order = 1 if way == _TO_START else -1
    merged, points = merge(line[::order])
    if merge is not merge_line:  # a subclass may answer with a list, or with numpy's numbers
        merged, points = tuple(map(int, merged)), np.asarray(points).item()
    return tuple(merged[::order]), points


def _slides_of(line: Line, merge: Merge) -> Slides:
    """Work out both slides of a line, and note them in `_SLIDES` if the rule is the usual one."""
    to_start, to_end = _slid(line, _TO_START, merge), _slid(line, _TO_END, merge)
    mobility = _MOVES_TO_START if to_start[0] != line else 0
    mobility += _MOVES_TO_END if to_end[0] != line else 0
    if merge is merge_line:  # another rule may depend on more than the line
        if len(_SLIDES) >= _MAX_LINES:
            _SLIDES.clear()
        _SLIDES[line] = to_start, to_end, mobility
    return to_start, to_end, mobility


def slide_rows(rows: Rows, direction: str, merge: Merge = merge_line) -> tuple[Rows, int]:
    """Do what `slide` does on tuples, which at this size are several times faster than arrays."""
    vertical, way = _WAYS[direction]
    is_usual = merge is merge_line
    lines, total = [], 0
    for line in zip(*rows) if vertical else rows:  # noqa: B905
        if is_usual:
            merged, points = (_SLIDES.get(line) or _slides_of(line, merge))[way]
        else:
            merged, points = _slid(line, way, merge)
        lines.append(merged)
        total += points
    return tuple(zip(*lines) if vertical else lines), total  # noqa: B905


def legal_directions(rows: Rows, merge: Merge = merge_line) -> list[str]:
    """Return the directions that would change a board."""
    known = _SLIDES if merge is merge_line else {}
    across = down = 0
    for line in rows:
        across |= (known.get(line) or _slides_of(line, merge))[_MOBILITY]
        if across == _MOVES_BOTH_WAYS:
            break
    for line in zip(*rows):  # noqa: B905
        down |= (known.get(line) or _slides_of(line, merge))[_MOBILITY]
        if down == _MOVES_BOTH_WAYS:
            break
    return _LEGAL[down][across].copy()


def _directions_for(down: int, across: int) -> list[str]:
    """Return the legal directions, given which ways some column can move, and some row."""
    up, left = down & _MOVES_TO_START, across & _MOVES_TO_START
    return list(compress(DIRECTIONS, (up, across & _MOVES_TO_END, down & _MOVES_TO_END, left)))


_LEGAL = [[_directions_for(down, across) for across in range(4)] for down in range(4)]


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
            if type(tile) not in (int, float) or tile not in _TILES:
                raise ValueError(f"a tile is 0 or a power of two from 2 to 2**50, not {tile!r:.40}")
    return tuple(tuple(map(int, row)) for row in rows)


_TILES = {0} | {2**power for power in range(1, MAX_TILE.bit_length())}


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
