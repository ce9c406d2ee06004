"""Parametrizing a costly test so that only one of its cases is in the quick run."""

import pytest


def one_quick_case(names, cases, quick=0):
    """Like `pytest.mark.parametrize`, but every case except ``cases[quick]`` is marked slow."""
    params = []
    for index, case in enumerate(cases):
        values = [case] if isinstance(names, str) else case
        marks = [] if index == quick else [pytest.mark.slow]
        params.append(pytest.param(*values, marks=marks))
    return pytest.mark.parametrize(names, params)
