"""Trying a student's function on case after case, and the verdict with expected beside actual."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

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


class WrongAnswerError(Exception):
    """What is wrong with an answer, and the likely mistake if one is known."""

    def __init__(self, message: str, mistake: str = "") -> None:
        super().__init__(message)
        self.mistake = mistake


class Examiner:
    """Puts cases to one function.

    A test is given the examiner and a case. It calls `ask`, adds a picture of the answer to
    `panels`, and raises a `WrongAnswerError` if that is wrong.
    """

    def __init__(
        self, function: Callable[..., Any], test: Callable[["Examiner", Any], None]
    ) -> None:
        if not callable(function):
            raise ValueError(f"pass the function itself, without (), not {function!r:.40}")
        self._function, self._test = function, test
        self._name = getattr(function, "__name__", "The function")
        self._arguments: tuple[Any, ...] = ()
        self._asked, self._stuck = 0, False
        self.panels: dict[str, str] = {}
        #: A mistake in the form of the last answer, which explains whatever else is wrong with it.
        self.misshapen = ""

    def ask(self, *arguments: Any, panels: dict[str, str], may_be_none: bool = False) -> Any:
        """Return the function's answer. `panels` show the arguments and what is expected."""
        self._arguments, self.panels, self.misshapen = arguments, panels, ""
        self._asked += 1
        answer = self._limit.call(answer_of, self._function, arguments)
        if (answer is None and not may_be_none) or answer is ...:
            raise WrongAnswerError("it returned nothing", "Does it end in a return?")
        return answer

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
        mistake = ""
        try:
            self._test(self, case)
        except WrongAnswerError as wrong:
            problem, mistake = str(wrong), self.misshapen or wrong.mistake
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
        message = f"Not yet: {self._name} fails on this case: {problem}.\n{mistake}"
        return Report(False, message.rstrip(), self._arguments, self.panels)


def answer_of(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call a function with its own copy of the arguments. What it yields is made a list."""
    answer = function(*deepcopy(arguments))
    return list(answer) if isinstance(answer, Iterator) else answer
