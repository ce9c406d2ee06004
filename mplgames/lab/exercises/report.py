"""Trying a student's function on case after case, and the verdict with expected beside actual."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from ...core.default_arguments import DefaultArguments
from ...core.returned import WrongAnswerError, answer_of
from ..running.errors import describe
from ..running.timeout import OutOfTime, TimeLimit

#: How long a function may take on one small case before it is thought to be stuck.
SECONDS = 2.0


@dataclass(frozen=True, repr=False)
class Report:
    """What a check found. It is true if the function passed, and prints as an explanation.

    Attributes
    ----------
    passed : bool
    message : str
        The verdict in a sentence.
    arguments : tuple
        What the function failed on. Call it with these to see for yourself.
    panels : dict
        Pictures in text, by their titles.
    """

    passed: bool
    message: str
    arguments: tuple[Any, ...] = ()
    panels: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.passed

    def assert_passed(self) -> None:
        """Raise an AssertionError that holds the explanation, unless the function passed.

        This is the line for a test cell in nbgrader or otter.
        """
        if not self.passed:
            raise AssertionError(repr(self))

    def __repr__(self) -> str:
        columns = [[title, *picture.splitlines()] for title, picture in self.panels.items()]
        widths = [max(map(len, column)) for column in columns]
        rows = zip_longest(*columns, fillvalue="")
        lines = ["     ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.message, "", *lines]).rstrip()


class StuckError(WrongAnswerError):
    """A function ran out of time."""


def checked_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function` if it can be called."""
    if not callable(function):
        raise ValueError(f"pass the function itself, without (), not {function!r:.40}")
    return function


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Turn whatever a student's function raises, or its running late, into a `WrongAnswerError`."""
    try:
        yield
    except WrongAnswerError:
        raise
    except OutOfTime:
        raise StuckError(f"it was still running after {SECONDS:g} s") from None
    except (Exception, SystemExit) as error:
        raise WrongAnswerError(f"it raised {describe(error)}") from error


class Examiner:
    """Puts cases to one function.

    A test is given the examiner and a case. It calls `ask`, adds a picture of the answer to
    `panels`, and raises a `WrongAnswerError` if that is wrong.
    """

    def __init__(
        self, function: Callable[..., Any], test: Callable[["Examiner", Any], None]
    ) -> None:
        self._function, self._test = checked_function(function), test
        self._name = getattr(function, "__name__", "The function")
        self._defaults = DefaultArguments(function)
        self._arguments: tuple[Any, ...] = ()
        self._asked, self._stuck = 0, False
        self.panels: dict[str, str] = {}
        #: A mistake in the form of the last answer, which explains whatever else is wrong with it.
        self.misshapen = ""

    def ask(self, *arguments: Any, panels: dict[str, str], may_be_none: bool = False) -> Any:
        """Return the function's answer. `panels` show the arguments and what is expected."""
        self._arguments, self.panels, self.misshapen = arguments, panels, ""
        self._asked += 1
        arguments = deepcopy(arguments)
        return self._limit.call(answer_of, self._function, *arguments, may_be_none=may_be_none)

    def probe(self, *arguments: Any) -> Any:
        """Return the function's answer, or None if it fails. This is no case of the report."""
        try:
            with explaining_failures():
                return self._limit.call(answer_of, self._function, *arguments)
        except WrongAnswerError:
            return None

    def check(
        self, cases: Iterable[Any], smaller: Callable[[Any], Iterable[Any]] | None = None
    ) -> Report:
        """Report the first case that fails. While a `smaller` one fails too, that is taken."""
        with TimeLimit(SECONDS) as self._limit:
            for case in cases:
                if (failure := self._failure(case)) is not None:
                    break
            else:
                passed = f"all {self._asked:,} cases" if self._asked != 1 else "its one case"
                return Report(True, f"Correct: {self._name} passed {passed}.")
        if smaller is None or self._stuck:  # each further try would cost seconds
            return failure
        shrunk = self.check(smaller(case), smaller)
        return failure if shrunk.passed else shrunk

    def _failure(self, case: Any) -> Report | None:
        try:
            with explaining_failures():
                self._test(self, case)
        except WrongAnswerError as wrong:
            self._stuck |= isinstance(wrong, StuckError)
            verdict = f"Not yet: {self._name} fails on this case: {wrong.problem}."
            advice = self.misshapen or self._defaults.advice() or wrong.mistake
            message = f"{verdict}\n{advice}"
            return Report(False, message.rstrip(), self._arguments, self.panels)
        return None
