"""The exercises: what each function is given, and what it must return."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import partial
from itertools import product
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.grid import Mask
from ...core.validation import IllegalMoveError, cell_on
from ...game2048 import merge_line
from ...minesweeper import Board, Grid, Position, probabilities
from ..running.errors import one_line
from . import mistakes
from .report import Report, picture
from .shrink import Case, CaseRunner, WrongAnswerError


def check(
    function: Callable[..., Any], reference: Callable[..., Any], cases: Iterable[tuple[Any, ...]]
) -> Report:
    """Check an exercise of your own: that `function` answers each case as `reference` does.

    Lists, tuples and arrays are equal if their items are, and floats if they agree to nine digits.

    Parameters
    ----------
    function, reference : callable
        The student's function, and one that is right. Each gets its own copy of the arguments.
    cases : iterable of tuple
        The arguments of each call. The first that fails is reported, so begin with the simplest.
    """
    cases = list(cases)
    if not cases or not all(isinstance(case, tuple) for case in cases):
        raise ValueError(f"cases must be tuples of arguments, as in [(1,), (2,)]: {brief(cases)}")
    return CaseRunner(function).check(_own_case(reference, case) for case in cases)


def check_neighbour_counts(function: Callable[..., Any]) -> Report:
    """Check ``function(mines)``, which returns how many mines touch each cell.

    `mines` is a boolean array. A mine's own cell has a count too, which leaves itself out.
    """
    return CaseRunner(function).check_boards(_count_cases)


def check_flood_fill(function: Callable[..., Any]) -> Report:
    """Check ``function(counts, row, col)``, which returns the cells that a safe click opens.

    `counts` is an array of neighbouring mines. The answer, the clicked cell included, is a boolean
    array or a collection of ``(row, col)`` pairs.
    """
    return CaseRunner(function).check_boards(_flood_cases)


def check_safe_cells(function: Callable[..., Any], *, complete: bool = False) -> Report:
    """Check ``function(position)``, which returns covered cells that cannot be mines.

    The answer is a boolean array or a collection of ``(row, col)`` pairs. It must have no cell that
    could be a mine, and every cell that these two steps find: a number with just that many covered
    neighbours makes them mines, and a number that touches all its mines makes the rest safe.

    With `complete`, it must have every cell that any reasoning proves safe.
    """
    return CaseRunner(function).check_boards(partial(_safe_cases, complete=complete))


def check_merge(function: Callable[..., Any]) -> Report:
    """Check ``function(line)``, which slides a 2048 line left and returns it and the points gained.

    `line` is a tuple, with 0 where empty: ``(2, 2, 4, 0)`` gives ``(4, 4, 0, 0), 4``.
    """
    lines = [line for length in range(2, 6) for line in product((0, 2, 4, 8), repeat=length)]
    lines.sort(key=lambda line: (len(line), np.count_nonzero(line), sum(line)))
    lines += [(1024, 1024, 2048, 2048), (2,) * 6, (65536, 0, 65536, 2, 0, 0, 2, 2)]
    return CaseRunner(function).check(map(_merge_case, lines))


def _own_case(reference: Callable[..., Any], arguments: tuple[Any, ...]) -> Case:
    expected = reference(*deepcopy(arguments))
    if isinstance(expected, Iterator):
        expected = list(expected)

    def judge(answer: Any) -> None:
        if not _same(answer, expected):
            raise WrongAnswerError("the answer is wrong", _shown(answer))

    def panels() -> dict[str, str]:
        return {"arguments": "\n".join(map(_shown, arguments)), "expected": _shown(expected)}

    return Case(arguments, panels, judge, may_be_none=expected is None)


def _same(*pair: Any) -> bool:
    first, second = (
        np.asarray(each).tolist() if hasattr(each, "__array__") else each for each in pair
    )
    match first, second:
        case [*_], [*_]:
            return len(first) == len(second) and all(map(_same, first, second))
        case {}, {}:
            return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
        case (float(), Real()) | (Real(), float()):
            return bool(np.isclose(float(first), float(second), 1e-9, 1e-12, equal_nan=True))
    return bool(first == second)


def _shown(value: Any) -> str:
    return repr(value)[:2000]


def _count_cases(mines: Mask) -> Iterator[Case]:
    counts = Grid(len(mines), mines.shape[1]).count(mines)

    def judge(answer: Any) -> None:
        actual = _numbers(answer, counts.shape)
        for cell in _cells(actual != counts):
            message = f"cell {cell} should be {counts[cell]}, not {actual[cell]:g}"
            raise WrongAnswerError(message, picture(actual), mistakes.in_counts(mines, actual))

    yield Case(
        (mines,),
        lambda: {"mines": picture(np.where(mines, "*", ".")), "expected": picture(counts)},
        judge,
    )


def _flood_cases(mines: Mask) -> Iterator[Case]:
    if mines.all():
        return
    board = Board.from_mines(mines)
    blanks, numbers = (_cells(~mines & kind) for kind in (board.counts == 0, board.counts > 0))
    for start in dict.fromkeys(blanks[:1] + blanks[-1:] + numbers[:1]):
        yield _flood_case(
            board.counts.astype(int), start, _as_mask(board.flood(*start), mines.shape)
        )


def _flood_case(counts: NDArray[Any], start: tuple[int, int], opened: Mask) -> Case:
    def draw(cells: Mask) -> str:
        return picture(np.where(cells, counts.astype(str), "."))

    def judge(actual: Mask) -> None:
        for cell in _cells(actual != opened):
            should = "open" if opened[cell] else "stay covered"
            mistake = mistakes.in_flood(counts, start, opened, actual)
            raise WrongAnswerError(f"cell {cell} should {should}", draw(actual), mistake)

    return Case(
        (counts, *start),
        lambda: {f"counts, click at {start}": picture(counts), "expected": draw(opened)},
        partial(_judge_cells, judge, opened.shape),
    )


def _safe_cases(mines: Mask, complete: bool) -> Iterator[Case]:
    """Yield the positions of a short game, which opens safe cells from the top left."""
    if mines.all():
        return
    board = Board.from_mines(mines)
    for _ in range(4):
        board.reveal(*_cells(~mines & ~board.clicked)[0])
        if board.over:
            return
        yield _safe_case(board.position, complete)


def _safe_case(position: Position, complete: bool) -> Case:
    provable = position.covered & (probabilities(position) == 0)
    needed = provable if complete else _plainly_safe(position)

    def draw(cells: Mask) -> str:
        return picture(np.where(cells, "S", position.symbols()))

    def judge(actual: Mask) -> None:
        for cell in _cells(actual & ~provable):
            fault = "could be a mine" if position.covered[cell] else "is open already"
            raise WrongAnswerError(f"cell {cell} {fault}", draw(actual))
        for cell in _cells(needed & ~actual):
            raise WrongAnswerError(f"cell {cell} is safe, but is missing", draw(actual))

    title = f"position, mine_count {position.mine_count}"
    return Case(
        (position,),
        lambda: {title: str(position), "expected (S is safe)": draw(needed)},
        partial(_judge_cells, judge, position.shape),
    )


def _plainly_safe(position: Position) -> Mask:
    count, covered, numbers = position.grid.count, position.covered, position.numbers
    mines = covered & (count(count(covered) == numbers) > 0)
    return np.asarray(covered & ~mines & (count(count(mines) == numbers) > 0))


def _merge_case(line: tuple[int, ...]) -> Case:
    merged, points = merge_line(line)

    def judge(answer: Any) -> None:
        match answer:
            case [tiles, Real() as gained] if not isinstance(tiles, Real):
                actual = _numbers(tiles, (len(line),), "Fill the line up with zeros to its length")
            case _:
                raise WrongAnswerError(f"it should return (line, points), not {brief(answer)}")
        shown = f"{picture(actual)}\n{gained} points"
        if (actual != merged).any():
            raise WrongAnswerError("the line is wrong", shown, mistakes.in_merge(line, actual))
        if gained != points:
            rule = "They are the sum of the tiles that merging makes"
            raise WrongAnswerError("the points are wrong", shown, rule)

    return Case(
        (line,),
        lambda: {"line": picture(line), "expected": f"{picture(merged)}\n{points} points"},
        judge,
    )


def _cells(mask: Any) -> list[tuple[int, int]]:
    return [(row, col) for row, col in np.argwhere(mask).tolist()]


def _numbers(answer: Any, shape: tuple[int, ...], if_misshapen: str = "") -> NDArray[Any]:
    try:
        array = np.asarray(answer)
    except ValueError:  # rows of different lengths
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise WrongAnswerError(f"it should return numbers in shape {shape}, not {brief(answer)}")
    if array.shape != shape:
        actual = picture(array) if array.ndim <= 2 and array.size < 400 else ""
        raise WrongAnswerError(
            f"the answer has shape {array.shape}, not {shape}", actual, if_misshapen
        )
    return array


def _judge_cells(judge: Callable[[Mask], None], shape: tuple[int, ...], answer: Any) -> None:
    try:
        judge(_as_mask(answer, shape))
    except WrongAnswerError as wrong:
        wrong.mistake = mistakes.in_form_of_cells(answer, shape) or wrong.mistake
        raise


def _as_mask(answer: Any, shape: tuple[int, ...]) -> Mask:
    """Read a boolean array or a collection of cells."""
    mask = np.zeros(shape, bool)
    try:
        items = list(answer)
        if items and np.asarray(items).dtype == bool:
            return _numbers(items, shape)
        for row, col in items:
            mask[cell_on(shape, row, col)] = True
    except IllegalMoveError as error:
        raise WrongAnswerError(
            str(error), mistake="Check the edges, and that pairs are (row, col)"
        ) from None
    except (TypeError, ValueError):
        expected = "a boolean array or (row, col) pairs"
        raise WrongAnswerError(
            f"it should return {expected}, not {one_line(brief(answer))}"
        ) from None
    return mask
