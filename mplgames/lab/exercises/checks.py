"""The exercises: what each function is given, and what it must return."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import partial
from itertools import combinations, product
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.grid import Mask
from ...core.returned import (
    CLICKED_CELL_OPENS,
    WrongAnswerError,
    advice_on_format,
    as_array,
    read_cells,
    read_line,
    read_numbers,
    split_merge,
)
from ...game2048 import merge_line
from ...minesweeper import Board, Grid, probabilities
from ...minesweeper.mine_placement import choose
from .report import Examiner, Report

#: Every layout with at most this many cells and this many mines is tried.
_SMALL_CELLS = 9
_SMALL_MINES = 3
#: `check_safe_cells` asks about the positions after this many reveals on each layout.
_REVEALS = 4
#: An answer with this many numbers or more is not pictured in a report.
_TOO_MANY_TO_SHOW = 400


def check(
    function: Callable[..., Any], reference: Callable[..., Any], cases: Iterable[tuple[Any, ...]]
) -> Report:
    """Check an exercise of your own: that `function` answers each case as `reference` does.

    Lists, tuples and arrays are equal if their items are, and floats if they agree to nine digits.

    Parameters
    ----------
    function, reference : callable
        The student's function, and a correct function. Each gets its own copy of the arguments.
    cases : iterable of tuple
        The arguments of each call. The first that fails is reported, so begin with the simplest.
    """
    cases = list(cases)
    if not cases or not all(isinstance(case, tuple) for case in cases):
        raise ValueError(f"cases must be tuples of arguments, as in [(1,), (2,)]: {brief(cases)}")
    return Examiner(function, _test_against_reference).check(
        (case, _expected(reference, case)) for case in cases
    )


def check_neighbour_counts(function: Callable[..., Any]) -> Report:
    """Check ``function(mines)``, which returns how many mines touch each cell.

    `mines` is a boolean array. A mine's own cell has a count too, which excludes that mine.
    """
    return Examiner(function, _test_counts).check(_layouts(), _smaller_layouts)


def check_flood_fill(function: Callable[..., Any]) -> Report:
    """Check ``function(counts, row, col)``, which returns the cells that a safe click opens.

    `counts` is an array of neighbouring mines. The answer, the clicked cell included, is a boolean
    array or a collection of ``(row, col)`` pairs.
    """
    return Examiner(function, _test_flood).check(_layouts(), _smaller_layouts)


def check_safe_cells(function: Callable[..., Any], *, complete: bool = False) -> Report:
    """Check ``function(position)``, which returns covered cells that cannot be mines.

    The answer is a boolean array or a collection of ``(row, col)`` pairs. It must include no cell
    that could be a mine. It must include every cell that these two steps find:

    1. If a number has exactly that many covered neighbours, those neighbours are mines.
    2. If a number touches that many of those mines, its other neighbours are safe.

    With `complete`, the answer must include every cell that any reasoning proves safe.
    """
    return Examiner(function, partial(_test_safe, complete=complete)).check(
        _layouts(), _smaller_layouts
    )


def check_merge(function: Callable[..., Any]) -> Report:
    """Check ``function(line)``, which slides a 2048 line left and returns it and the points gained.

    `line` is a tuple, with 0 where empty: ``(2, 2, 4, 0)`` gives ``(4, 4, 0, 0), 4``.
    """
    lines = [line for length in range(2, 6) for line in product((0, 2, 4, 8), repeat=length)]
    lines.sort(key=lambda line: (len(line), np.count_nonzero(line), sum(line)))
    lines += [(1024, 1024, 2048, 2048), (2,) * 6, (65536, 0, 65536, 2, 0, 0, 2, 2)]
    return Examiner(function, _test_merge).check(lines)


def _expected(reference: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    """Return the reference function's answer to a case, with any iterator turned into a list."""
    answer = reference(*deepcopy(case))
    return list(answer) if isinstance(answer, Iterator) else answer


def _test_against_reference(examiner: Examiner, case: tuple[tuple[Any, ...], Any]) -> None:
    """Test one case of `check`: a pair of the arguments and the expected answer."""
    arguments, expected = case
    shown = "\n".join(f"{argument!r:.2000}" for argument in arguments)
    panels = {"arguments": shown, "expected": f"{expected!r:.2000}"}
    answer = examiner.ask(*arguments, panels=panels, may_be_none=expected is None)
    if not _are_same(answer, expected):
        panels["actual"] = f"{answer!r:.2000}"
        raise WrongAnswerError("the answer is wrong")


def _are_same(first: Any, second: Any) -> bool:
    """Compare two answers. Lists, tuples and arrays count alike, and floats need only be close."""
    if hasattr(first, "__array__"):
        first = np.asarray(first).tolist()
    if hasattr(second, "__array__"):
        second = np.asarray(second).tolist()
    match first, second:
        case [*_], [*_]:
            return len(first) == len(second) and all(map(_are_same, first, second))
        case {}, {}:
            return first.keys() == second.keys() and all(
                _are_same(first[k], second[k]) for k in first
            )
        case (float(), Real()) | (Real(), float()):
            close = np.isclose(float(first), float(second), rtol=1e-9, atol=1e-12, equal_nan=True)
            return bool(close)
    return bool(first == second)


def _test_counts(examiner: Examiner, mines: Mask) -> None:
    """Test the neighbour counts of one layout, and name the likely mistake if they are wrong."""
    counts = Grid(len(mines), mines.shape[1]).count(mines)
    panels = {"mines": _picture(np.where(mines, "*", ".")), "expected": _picture(counts)}
    answer = examiner.ask(mines, panels=panels)
    _show_numbers(examiner, answer)
    actual = read_numbers(answer, counts.shape)
    for cell in _cells(actual != counts):
        mistake = ""
        padded = np.pad(mines, 1).astype(int)
        sides = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
        if _wraps_round(examiner):
            mistake = "A cell at the edge counts too many: does an index of -1 wrap round?"
        elif (actual == counts + mines).all():
            mistake = "Does a mine count itself?"
        elif (actual == (counts > 0)).all():
            mistake = "No count is over 1: are you adding booleans? Use mines.astype(int)."
        elif (actual == sides).all():
            mistake = "Are the diagonal neighbours left out?"
        problem = f"cell {cell} should be {counts[cell]}, not {actual[cell]:g}"
        raise WrongAnswerError(problem, mistake)


def _wraps_round(examiner: Examiner) -> bool:
    """Return whether the function counts a mine in the bottom right corner in another corner."""
    mines = np.zeros((5, 5), bool)
    mines[-1, -1] = True
    counts = as_array(examiner.probe(mines))
    if counts.shape != (5, 5) or counts.dtype.kind not in "biuf":
        return False
    far_corners = counts[0, 0], counts[0, -1], counts[-1, 0]
    return any(far_corners) and not counts[0, 1] and not counts[1, 0]


def _test_flood(examiner: Examiner, mines: Mask) -> None:
    """Test the flood on one layout, with clicks on its first and last 0 and on a number."""
    if mines.all():
        return
    board = Board.from_mines(mines)
    counts = board.counts.astype(int)
    blanks = _cells(~mines & (counts == 0))
    numbers = _cells(~mines & (counts > 0))
    for start in dict.fromkeys(blanks[:1] + blanks[-1:] + numbers[:1]):
        played = board.copy()
        played.reveal(*start)
        opened = played.clicked
        panels = {f"counts, click at {start}": _picture(counts)}
        panels["expected"] = _picture(np.where(opened, counts.astype(str), "."))
        actual = _as_mask(examiner, examiner.ask(counts, *start, panels=panels), mines.shape)
        for cell in _cells(actual != opened):
            panels["actual"] = _picture(np.where(actual, counts.astype(str), "."))
            mistake = ""
            if not actual[start] and actual.sum() == opened.sum():
                mistake = "The clicked cell is missing: are the pairs (col, row)?"
            elif not actual[start]:
                mistake = CLICKED_CELL_OPENS
            elif (actual == opened & (counts == 0)).all():
                mistake = "The numbers around the zeros open too."
            elif counts[start]:
                mistake = "Only a 0 opens its neighbours."
            should = "open" if opened[cell] else "stay covered"
            raise WrongAnswerError(f"cell {cell} should {should}", mistake)


def _test_safe(examiner: Examiner, mines: Mask, complete: bool) -> None:
    """Test the safe cells in each position of a short game on one layout.

    The game opens safe cells from the top left.
    """
    if mines.all():
        return
    board = Board.from_mines(mines)
    for _ in range(_REVEALS):
        board.reveal(*_cells(~mines & ~board.clicked)[0])
        if board.over:
            return
        position = board.position
        count = position.grid.count
        covered = position.covered
        numbers = position.numbers
        provable = needed = covered & (probabilities(position) == 0)
        if not complete:
            plain_mines = covered & (count(count(covered) == numbers) > 0)
            needed = covered & ~plain_mines & (count(count(plain_mines) == numbers) > 0)
        panels = {f"position, mine_count {position.mine_count}": str(position)}
        panels["expected (S is safe)"] = _picture(np.where(needed, "S", position.symbols()))
        actual = _as_mask(examiner, examiner.ask(position, panels=panels), mines.shape)
        panels["actual"] = _picture(np.where(actual, "S", position.symbols()))
        for cell in _cells(actual & ~provable):
            fault = "could be a mine" if covered[cell] else "is open already"
            raise WrongAnswerError(f"cell {cell} {fault}")
        for cell in _cells(needed & ~actual):
            raise WrongAnswerError(f"cell {cell} is safe, but is missing")


def _test_merge(examiner: Examiner, line: tuple[int, ...]) -> None:
    """Test the merge of one line, and name the likely mistake if the answer is wrong."""
    merged, points = merge_line(line)
    panels = {"line": _picture(line), "expected": f"{_picture(merged)}\n{points} points"}
    tiles, gained = split_merge(examiner.ask(line, panels=panels))
    _show_numbers(examiner, tiles)
    actual = read_line(tiles, len(line))
    panels["actual"] += f"\n{gained} points"
    if actual != list(merged):
        mistake = ""
        merged_backwards, _ = merge_line(line[::-1])
        from_the_end = [tile for tile in reversed(merged_backwards) if tile]
        if actual == list(merge_line(merged)[0]):
            mistake = "A tile that was just made must not merge again in the same move."
        elif actual == from_the_end + [0] * (len(line) - len(from_the_end)):
            mistake = "The pair nearest the start merges first."
        raise WrongAnswerError("the line is wrong", mistake)
    if gained != points:
        rule = "They are the sum of the tiles that merging makes."
        raise WrongAnswerError("the points are wrong", rule)


def _layouts() -> Iterator[Mask]:
    """Yield every layout of a few mines on tiny boards, smallest first, then larger ones."""
    shapes = [(r, c) for r in range(1, 6) for c in range(1, 6) if r * c <= _SMALL_CELLS]
    for rows, cols in sorted(shapes, key=lambda shape: shape[0] * shape[1]):
        for count in range(_SMALL_MINES + 1):
            for places in combinations(range(rows * cols), count):
                yield np.isin(np.arange(rows * cols), places).reshape(rows, cols)
    yield np.ones((3, 3), bool)
    for seed in range(150):  # from 3x4 up to 10x13, with five densities of mines
        rows = 3 + seed // 20
        cols = 4 + seed // 20 + seed % 3
        percent = (6, 12, 18, 25, 50)[seed % 5]
        yield choose(np.ones((rows, cols), bool), 1 + rows * cols * percent // 100, seed)


def _smaller_layouts(mines: Mask) -> Iterator[Mask]:
    """Yield each layout that is `mines` with one row, one column or one mine removed."""
    for axis, length in enumerate(mines.shape):
        for line in range(length if length > 1 else 0):
            yield np.delete(mines, line, axis)
    for index in np.flatnonzero(mines):
        fewer = mines.copy()
        fewer.flat[index] = False
        yield fewer


def _cells(mask: Any) -> list[tuple[int, int]]:
    """Return the ``(row, col)`` of each True cell of a mask, row by row."""
    return [(row, col) for row, col in np.argwhere(mask).tolist()]


def _picture(cells: ArrayLike) -> str:
    """Return a grid of values as text, with its columns lined up."""
    values = np.atleast_2d(np.asarray(cells)).tolist()
    rows = [[f"{x:g}" if isinstance(x, float) else str(x) for x in row] for row in values]
    width = max((len(text) for row in rows for text in row), default=0)
    return "\n".join(" ".join(text.rjust(width) for text in row) for row in rows)


def _show_numbers(examiner: Examiner, answer: Any) -> None:
    """Add an answer to the report as the "actual" panel, if it is a small array of numbers."""
    array = as_array(answer)
    if array.dtype.kind in "biuf" and array.ndim <= 2 and 0 < array.size < _TOO_MANY_TO_SHOW:
        examiner.panels["actual"] = _picture(array)


def _as_mask(examiner: Examiner, answer: Any, shape: Any) -> Any:
    """Convert an answer to a boolean mask, or raise `WrongAnswerError` if it is not cells."""
    examiner.format_advice = advice_on_format(answer, shape)
    if as_array(answer).dtype == bool:
        _show_numbers(examiner, answer)
    cells = read_cells(answer, shape)
    if cells.dtype == bool:
        return cells
    mask = np.zeros(shape, bool)
    mask[cells[:, 0], cells[:, 1]] = True
    return mask
