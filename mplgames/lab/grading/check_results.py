"""Deciding from a whole class's verdicts where a check itself is at fault."""

from typing import NamedTuple

from ..running.checking import Verdict


class CheckResult(NamedTuple):
    """Whether a student's function passed a check, and the explanation for the student.

    `passed` is None if the check could not decide. `review` is a line for the teacher, or empty.
    """

    passed: bool | None
    explanation: str
    review: str = ""


def check_results(verdicts: dict[str, dict[str, Verdict]]) -> dict[str, dict[str, CheckResult]]:
    """Return the result of each verdict. Both dicts are keyed by student, and then by function."""
    passes = [
        (function, verdict)
        for own_verdicts in verdicts.values()
        for function, verdict in own_verdicts.items()
        if verdict.passed
    ]
    passed_somebody = {function for function, _ in passes}
    returned_true = {function for function, verdict in passes if not verdict.returned_none}

    def result_of(function: str, verdict: Verdict) -> CheckResult:
        if verdict.problem and function not in passed_somebody:
            return _undecided(f"{verdict.problem}, and it passed nobody")
        if verdict.returned_none and function in returned_true:
            return _undecided(f"the check of {function} returned None here, but True for others")
        return CheckResult(verdict.passed, verdict.explanation, verdict.problem)

    return {
        student: {function: result_of(function, verdict) for function, verdict in own.items()}
        for student, own in verdicts.items()
    }


def _undecided(problem: str) -> CheckResult:
    explanation = f"The check could not decide: {problem}."
    return CheckResult(None, explanation, f"no mark, since {problem}")
