"""Helpers for the tables, plots and CSV files of results. Users' text always stays plain text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.storage.files import FilePath, write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_READ_AS_TEXT = re.compile(r"\s*[=+\-@]|[\d\s.,:/%eE+-]*\d[\s%]*$")


def format_mean(value: float, beside: float | None = None) -> str:
    """Return a mean with one decimal, or with three if it, or the mean `beside` it, is small."""
    size = abs(value if beside is None else beside)
    decimals = 1 if size >= 10 else 3
    return f"{value:,.{decimals}f}"


def titled_axes(ax: "Axes | None", title: str, height: float) -> "Axes":
    """Set the title of `ax` and return it. If it is None, use a new figure `height` inches high."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=(6.4, height), layout="constrained").add_subplot()
    ax.set_title(title, fontsize="medium", parse_math=False, usetex=False)
    return ax


def write_csv(path: FilePath, rows: Iterable[Iterable[object]]) -> None:
    """Write rows of numbers and text, with an apostrophe before any text that needs one."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_cell, row) for row in rows)
    # Excel reads UTF-8 only after a byte order mark.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    write_atomically(path, text.getvalue().encode(encoding, "replace"))


def _as_cell(value: object) -> object:
    """Return a value for a CSV cell, with an apostrophe before text that a spreadsheet converts."""
    return f"'{value}" if isinstance(value, str) and _NOT_READ_AS_TEXT.match(value) else value
