"""Running one of the teacher's checks on a student's function, in a host."""

from collections.abc import Callable
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from .errors import BadAgentError
from .loading import CodeFile, Program
from .tracebacks import describe, last_user_file

#: Given a student's function, it returns a `Report` or a bool, or raises AssertionError.
Check = Callable[[Any], Any]
_LONGEST_EXPLANATION = 20_000


class Verdict(NamedTuple):
    """What one run of a check found, with the explanation for the student.

    `problem` is set if the check itself raised an error or returned a value of the wrong type. A
    strange answer from the student may cause that, and so may a mistake in the check.
    """

    passed: bool
    explanation: str
    problem: str = ""
    returned_none: bool = False
    is_missing: bool = False  # the student's program has no function of this name


def run_check(check: Check, name: str, program: Program, file: CodeFile) -> Verdict:
    """Run a check on the function that is called `name` in the student's program."""
    try:
        function = program.get(name)
    except BadAgentError as error:
        return Verdict(False, f"Not yet: {error}.", is_missing=True)
    failed = f"Not yet: {name} fails its check."
    try:
        returned = check(function)
    except AssertionError as error:
        return Verdict(False, str(error)[:_LONGEST_EXPLANATION] or failed)
    except BaseException as error:
        if last_user_file(error).startswith(str(file.root)):
            return Verdict(False, f"Not yet: {name} raised {describe(error)}.")
        return _without_answer(f"the check of {name} raised {describe(error)}")
    if returned is None:  # a check made of asserts returns nothing
        return Verdict(True, f"Correct: {name} passed.", returned_none=True)
    if isinstance(returned, bool | np.bool_):
        return Verdict(bool(returned), f"Correct: {name} passed." if returned else failed)
    if hasattr(returned, "passed") and hasattr(returned, "message"):  # a Report
        return Verdict(bool(returned.passed), repr(returned)[:_LONGEST_EXPLANATION])
    return _without_answer(
        f"the check of {name} returned {brief(returned)}, not a Report or a bool"
    )


def _without_answer(problem: str) -> Verdict:
    """Return the verdict of a check that gave no proper answer."""
    return Verdict(False, f"Not yet: {problem}.", problem)
