"""Putting a student's function to one of the teacher's checks, in a host."""

from collections.abc import Callable
from typing import Any

from .errors import BadAgentError, describe, last_own_file
from .loading import CodeFile, Program

#: Given a student's function, it returns a `Report` or a bool, or raises AssertionError.
Check = Callable[[Any], Any]
_LONGEST_EXPLANATION = 20_000


def run_check(check: Check, name: str, program: Program, file: CodeFile) -> tuple[bool, str, str]:
    """Return whether the function passed, the explanation, and any line for the review."""
    try:
        function = program.get(name)
    except BadAgentError as error:
        return False, f"Not yet: {error}.", ""
    try:
        verdict = check(function)
        passed = verdict is None or bool(verdict)  # a check made of asserts returns nothing
    except BaseException as error:
        if isinstance(error, AssertionError) and str(error):
            return False, str(error)[:_LONGEST_EXPLANATION], ""
        if isinstance(error, AssertionError):
            return False, f"Not yet: {name} fails its check.", ""
        if last_own_file(error).startswith(str(file.root)):
            return False, f"Not yet: {name} raised {describe(error)}.", ""
        # A strange answer may have caused this, or a mistake in the check.
        problem = f"the check of {name} raised {describe(error)}"
        return False, f"Not yet: {problem}.", problem
    if hasattr(verdict, "message"):  # a Report
        return passed, repr(verdict)[:_LONGEST_EXPLANATION], ""
    return passed, f"Correct: {name} passed." if passed else f"Not yet: {name} fails its check.", ""
