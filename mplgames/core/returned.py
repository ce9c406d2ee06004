"""Reading what a student's flood, count or merge returned, and explaining the usual mistakes.

The exercise checks, `play_with` and subclasses of the built-in boards all read answers here.
"""

import sys
from collections.abc import Callable, Iterator
from numbers import Real
from reprlib import repr as brief
from traceback import walk_tb
from types import TracebackType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .default_arguments import DefaultArguments
from .grid import Cell
from .validation import IllegalMoveError, RulesError, cell_on

CLICKED_CELL_OPENS = "The clicked cell opens too, whatever its number."
#: A correct recursive flood may nest this many calls for each cell, with helpers and generators.
_MOST_CALLS_PER_CELL = 4
#: An explanation quotes at most this many characters of an answer.
_LONGEST_ANSWER = 80


class WrongAnswerError(RulesError):
    """A user's function failed.

    `problem` says what is wrong, `mistake` gives the likely cause if one is known, and `function`
    is the function's name.
    """

    def __init__(self, problem: str, mistake: str = "", function: str = "") -> None:
        super().__init__(problem, mistake, function)
        self.problem = problem
        self.mistake = mistake
        self.function = function

    def __str__(self) -> str:
        name = f"{self.function} failed: " if self.function else ""
        return f"{name}{self.problem}. {self.mistake}".rstrip()


class TooDeepError(WrongAnswerError):
    """A function reached Python's limit on recursion."""


class NameInErrors:
    """A context that names a user's function in any error that is raised inside the context.

    A `WrongAnswerError` gets the name in its message. Any other error keeps its type, and gets a
    note with the name and the line.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if not isinstance(error, Exception):
            return
        name = getattr(self._function, "__name__", "The function")
        if isinstance(error, WrongAnswerError):
            error.function = error.function or name
            return
        code = getattr(self._function, "__code__", None)
        places = [
            f" (in {frame.f_code.co_name}, line {line})"
            for frame, line in walk_tb(traceback)
            if code is not None and frame.f_code.co_filename == code.co_filename
        ]
        innermost_place = places[-1] if places else ""
        error.add_note(f"{name} failed{innermost_place}.")


def answer_of(function: Callable[..., Any], *arguments: Any, may_be_none: bool = False) -> Any:
    """Call a student's function and return its answer, with any iterator turned into a list.

    Raises `WrongAnswerError` if the function is unwritten, recurses too deeply or returns nothing.
    """
    try:
        answer = function(*arguments)
        if isinstance(answer, Iterator):
            answer = list(answer)
    except NotImplementedError:
        raise WrongAnswerError("it is not written yet") from None
    except RecursionError:
        problem = f"it calls itself too deeply: Python stops at {sys.getrecursionlimit():,} calls"
        raise TooDeepError(problem, "Does it visit a cell twice?") from None
    if answer is ... or (answer is None and not may_be_none):
        raise WrongAnswerError("it returned nothing", "Does it end in a return?")
    return answer


def answer_for_move(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a student's function as `answer_of` does, but raise if it changes a default argument.

    Undo replays a move, and such a function would then give another answer.
    """
    defaults = DefaultArguments(function)
    try:
        answer = answer_of(function, *arguments)
    except BaseException:
        defaults.restore()
        raise
    advice = defaults.advice()
    if advice:
        defaults.restore()
        raise WrongAnswerError("it changes a default argument", advice)
    return answer


def as_array(answer: Any) -> NDArray[Any]:
    """Return an answer as an array, or as ``np.asarray(None)`` if its rows differ in length."""
    try:
        return np.asarray(answer)
    except ValueError:
        return np.asarray(None)


def read_numbers(answer: Any, shape: tuple[int, ...], advice: str = "") -> NDArray[Any]:
    """Return an answer as a numeric array of this `shape`, or raise `WrongAnswerError`.

    `advice` is added to the error if the shape is wrong.
    """
    array = as_array(answer)
    if array.dtype.kind not in "biuf":
        if array.shape == shape:  # name the item, as the whole answer would hide it
            for item in np.asarray(answer, object).flat:
                if not isinstance(item, Real | np.bool_):
                    raise WrongAnswerError(f"it should return only numbers, not {_short(item)}")
        raise WrongAnswerError(f"it should return numbers in shape {shape}, not {_short(answer)}")
    if array.shape != shape:
        raise WrongAnswerError(f"the answer has shape {array.shape}, not {shape}", advice)
    return array


def read_cells(answer: Any, shape: Cell) -> NDArray[Any]:
    """Return an answer as a boolean mask or an array of pairs, or raise `WrongAnswerError`.

    A mask stays a mask. Any other collection of cells becomes an array of ``(row, col)`` pairs.
    """
    array = as_array(answer)
    if array.dtype == bool and array.ndim and len(array):
        return read_numbers(array, shape)
    try:
        cells = [cell_on(shape, row, col) for row, col in answer]
    except IllegalMoveError as error:
        problem = str(error)
        advice = "Check the edges, and that pairs are (row, col)."
    except (TypeError, ValueError):
        problem = "it should return a boolean array or (row, col) pairs"
        advice = ""
        if not advice_on_format(answer, shape):
            problem += f", not {_short(answer)}"
    else:
        return np.array(cells, np.intp).reshape(-1, 2)
    raise WrongAnswerError(problem, advice_on_format(answer, shape) or advice)


def call_flood(flood: Callable[[int, int], Any], shape: Cell, clicked: Cell) -> NDArray[Any]:
    """Call a user's flood, and return its cells as `read_cells` does.

    Raises `WrongAnswerError` if the `clicked` cell is not among them.
    """
    try:
        answer = answer_for_move(flood, *clicked)
    except TooDeepError as error:
        if shape[0] * shape[1] * _MOST_CALLS_PER_CELL > sys.getrecursionlimit():
            error.mistake += " If not, this board is too large for recursion: use a while loop."
        raise
    cells = read_cells(answer, shape)
    is_mask = cells.dtype == bool
    has_clicked = cells[clicked] if is_mask else (cells == clicked).all(axis=1).any()
    if has_clicked:
        return cells
    mistake = CLICKED_CELL_OPENS
    if not is_mask and (cells == clicked[::-1]).all(axis=1).any():
        mistake = "The clicked cell is missing: are the pairs (col, row)?"
    raise WrongAnswerError(
        f"cell {clicked} should open", advice_on_format(answer, shape) or mistake
    )


def advice_on_format(answer: Any, shape: Cell) -> str:
    """Return advice if an answer looks like cells in a form that cannot be read, or else ""."""
    if isinstance(answer, tuple) and [getattr(part, "ndim", 0) for part in answer] == [1, 1]:
        return "This looks like what np.where or np.nonzero returns: use np.argwhere."
    array = as_array(answer)
    if array.dtype.kind not in "iuf":
        return ""
    if array.shape == shape and np.isin(array, (0, 1)).all():
        return "If this is a mask of 0 and 1, make it boolean with .astype(bool)."
    return "This looks like one cell: put it in a list." if array.shape == (2,) else ""


def split_merge(answer: Any) -> tuple[Any, Any]:
    """Split a merge's answer into the line and the points, or raise `WrongAnswerError`."""
    match answer:
        case [tiles, Real() | np.ndarray(ndim=0) as points] if not isinstance(tiles, Real):
            line = list(tiles) if isinstance(tiles, Iterator) else tiles
            return line, np.asarray(points).item()
    raise WrongAnswerError(f"it should return (line, points), not {_short(answer)}")


def read_line(tiles: Any, length: int) -> list[Any]:
    """Return a merge's line as a list of `length` numbers, or raise `WrongAnswerError`."""
    advice = "Fill the line up with zeros to its length."
    line: list[Any] = read_numbers(tiles, (length,), advice).tolist()
    return line


def _short(answer: Any) -> str:
    """Return an answer as one short line."""
    text = " ".join(brief(answer).split())
    return text if len(text) <= _LONGEST_ANSWER else f"{text[:_LONGEST_ANSWER]}..."
