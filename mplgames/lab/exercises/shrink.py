"""Trying a function on case after case, from the smallest up."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ...core.grid import Mask
from ...minesweeper.mine_placement import choose
from ..running.errors import describe
from ..running.timeout import OutOfTime, TimeLimit
from .report import Report

#: How long a function may take on one small case before it is thought to be stuck.
SECONDS = 2.0
#: Up to so many cells and mines, every layout is tried.
_SMALL_CELLS, _SMALL_MINES = 9, 3


class WrongAnswerError(Exception):
    """What is wrong with an answer, and a picture of it, and the likely mistake if one is known."""

    def __init__(self, message: str, actual: str = "", mistake: str = "") -> None:
        super().__init__(message)
        self.actual, self.mistake = actual, mistake


@dataclass(frozen=True)
class Case:
    """Arguments for the function, pictures of them and of what is expected, and a judge."""

    arguments: tuple[Any, ...]
    panels: Callable[[], dict[str, str]]
    judge: Callable[[Any], None]
    may_be_none: bool = False


class CaseRunner:
    """Puts cases to one function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise ValueError(f"pass the function itself, without (), not {function!r:.40}")
        self._function = function
        self._name = getattr(function, "__name__", "The function")
        self._passes = 0
        self._stuck = False

    def check(self, cases: Iterable[Case]) -> Report:
        """Return the report of the first case that fails, or a pass."""
        with TimeLimit(SECONDS) as limit:
            for case in cases:
                if (failure := self._try(case, limit)) is not None:
                    return failure
                self._passes += 1
        passed = f"all {self._passes:,} cases" if self._passes != 1 else "its one case"
        return Report(True, f"Correct: {self._name} passed {passed}.")

    def check_boards(self, cases_of: Callable[[Mask], Iterable[Case]]) -> Report:
        """Check the cases of many layouts of mines, and make a failing one as small as can be."""
        for mines in layouts():
            if not (report := self.check(cases_of(mines))):
                return self._shrink(mines, report, cases_of)
        return report

    def _shrink(
        self, mines: Mask, report: Report, cases_of: Callable[[Mask], Iterable[Case]]
    ) -> Report:
        if self._stuck:  # each further try would cost seconds
            return report
        for smaller in _smaller(mines):
            if not (failure := self.check(cases_of(smaller))):
                return self._shrink(smaller, failure, cases_of)
        return report

    def _try(self, case: Case, limit: TimeLimit) -> Report | None:
        actual, mistake = {}, ""
        try:
            answer = limit.call(self._answer, copy.deepcopy(case.arguments))
            if (answer is None and not case.may_be_none) or answer is ...:
                raise WrongAnswerError("it returned nothing", mistake="Does it end in a return?")
            case.judge(answer)
        except WrongAnswerError as wrong:
            problem, mistake = str(wrong), wrong.mistake
            if wrong.actual:
                actual["actual"] = wrong.actual
        except OutOfTime:
            problem, self._stuck = f"it was still running after {SECONDS:g} s", True
        except NotImplementedError:
            problem = "it is not written yet"
        except RecursionError:
            problem, mistake = "it calls itself without end", "Does it visit a cell twice?"
        except (Exception, SystemExit) as error:
            problem = f"it raised {describe(error)}"
        else:
            return None
        message = f"Not yet: {self._name} fails on this case: {problem}."
        if mistake:
            message += f"\n{mistake}" if mistake.endswith("?") else f"\n{mistake}."
        return Report(False, message, case.arguments, case.panels() | actual)

    def _answer(self, arguments: tuple[Any, ...]) -> Any:
        answer = self._function(*arguments)
        return list(answer) if isinstance(answer, Iterator) else answer


def layouts() -> Iterator[Mask]:
    """Yield every layout of a few mines on tiny boards, smallest first, then larger ones."""
    shapes = [(r, c) for r in range(1, 6) for c in range(1, 6) if r * c <= _SMALL_CELLS]
    for rows, cols in sorted(shapes, key=lambda shape: shape[0] * shape[1]):
        for count in range(_SMALL_MINES + 1):
            for places in combinations(range(rows * cols), count):
                yield np.isin(np.arange(rows * cols), places).reshape(rows, cols)
    yield np.ones((3, 3), bool)
    for seed in range(150):
        rows, cols = 3 + seed // 20, 4 + seed // 20 + seed % 3
        percent = (6, 12, 18, 25, 50)[seed % 5]
        yield choose(np.ones((rows, cols), bool), 1 + rows * cols * percent // 100, seed)


def _smaller(mines: Mask) -> Iterator[Mask]:
    """Yield the layouts that lack one row, one column or one mine."""
    for axis, length in enumerate(mines.shape):
        for line in range(length if length > 1 else 0):
            yield np.delete(mines, line, axis)
    for index in np.flatnonzero(mines):
        fewer = mines.copy()
        fewer.flat[index] = False
        yield fewer
