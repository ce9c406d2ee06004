"""Running a student's function on test cases, and reporting expected beside actual results."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from ...core.default_arguments import DefaultArguments
from ...core.returned import WrongAnswerError, answer_of
from ..running.timeout import OutOfTime, TimeLimit
from ..running.tracebacks import describe

#: The time limit, in seconds, for one call of a student's function.
SECONDS = 2.0


@dataclass(frozen=True, repr=False)
class Report:
    """The result of a check. A report is true if the function passed, and prints an explanation.

    Attributes
    ----------
    passed : bool
    message : str
        The verdict in a sentence.
    arguments : tuple
        The arguments of the failing case. Call the function with these to see for yourself.
    panels : dict
        Text pictures of the case and of the expected and actual answers, by title.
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
    """Return `function`, or raise ValueError if it is not callable."""
    if not callable(function):
        raise ValueError(f"pass the function itself, without (), not {function!r:.40}")
    return function


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Convert any error or timeout of a student's function to a `WrongAnswerError`."""
    try:
        yield
    except WrongAnswerError:
        raise
    except OutOfTime:
        raise StuckError(f"it was still running after {SECONDS:g} s") from None
    except (Exception, SystemExit) as error:
        raise WrongAnswerError(f"it raised {describe(error)}") from error


class Examiner:
    """Runs a student's `function` on test cases.

    `test` is called with the examiner and one case. It calls `ask`, adds a picture of the answer to
    `panels`, and raises a `WrongAnswerError` if the answer is wrong.
    """

    def __init__(
        self, function: Callable[..., Any], test: Callable[["Examiner", Any], None]
    ) -> None:
        self._function = checked_function(function)
        self._test = test
        self._name = getattr(function, "__name__", "The function")
        self._defaults = DefaultArguments(function)
        self._arguments: tuple[Any, ...] = ()
        self._call_count = 0
        self._has_timed_out = False
        self.panels: dict[str, str] = {}
        #: Advice on the type or shape of the last answer. It replaces any other advice.
        self.format_advice = ""

    def ask(self, *arguments: Any, panels: dict[str, str], may_be_none: bool = False) -> Any:
        """Call the function on a copy of `arguments`, with a time limit, and return its answer.

        `panels` show the arguments and the expected answer, in case this call is reported.
        """
        self._arguments = arguments
        self.panels = panels
        self.format_advice = ""
        self._call_count += 1
        arguments = deepcopy(arguments)
        return self._limit.call(answer_of, self._function, *arguments, may_be_none=may_be_none)

    def probe(self, *arguments: Any) -> Any:
        """Return the function's answer, or None if it fails. The call does not count as a case."""
        try:
            with explaining_failures():
                return self._limit.call(answer_of, self._function, *arguments)
        except WrongAnswerError:
            return None

    def check(
        self, cases: Iterable[Any], smaller: Callable[[Any], Iterable[Any]] | None = None
    ) -> Report:
        """Run the cases in order, and return a `Report` of the first failure, or of success.

        `smaller` yields simpler versions of a case. A failing case is shrunk for as long as a
        simpler version fails too.
        """
        with TimeLimit(SECONDS) as self._limit:
            for case in cases:
                failure = self._run_case(case)
                if failure is not None:
                    break
            else:
                passed = (
                    f"all {self._call_count:,} cases" if self._call_count != 1 else "its one case"
                )
                return Report(True, f"Correct: {self._name} passed {passed}.")
        if smaller is None or self._has_timed_out:  # each further try would cost seconds
            return failure
        shrunk = self.check(smaller(case), smaller)
        return failure if shrunk.passed else shrunk

    def _run_case(self, case: Any) -> Report | None:
        """Test one case, and return a `Report` if the function fails on it, or else None."""
        try:
            with explaining_failures():
                self._test(self, case)
        except WrongAnswerError as wrong:
            self._has_timed_out |= isinstance(wrong, StuckError)
            verdict = f"Not yet: {self._name} fails on this case: {wrong.problem}."
            advice = self.format_advice or self._defaults.advice() or wrong.mistake
            message = f"{verdict}\n{advice}"
            return Report(False, message.rstrip(), self._arguments, self.panels)
        return None
