"""The verdict on an exercise, with expected beside actual."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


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


def picture(cells: ArrayLike) -> str:
    """Return a grid of values as text, with its columns lined up."""
    values = np.atleast_2d(np.asarray(cells)).tolist()
    rows = [[f"{x:g}" if isinstance(x, float) else str(x) for x in row] for row in values]
    width = max((len(text) for row in rows for text in row), default=0)
    return "\n".join(" ".join(text.rjust(width) for text in row) for row in rows)
