"""CSV files in which names and messages stay text."""

import csv
import io
import re
from collections.abc import Iterable

from ...core.storage.files import FilePath, write_atomically

#: What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_READ_AS_TEXT = re.compile(r"\s*[=+\-@]|[\d\s.,:/%eE+-]*\d[\s%]*$")


def write_csv(path: FilePath, rows: Iterable[Iterable[object]]) -> None:
    """Write rows of numbers and text, with an apostrophe before any text that needs one."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_cell, row) for row in rows)
    # Excel reads UTF-8 only after a byte order mark.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    write_atomically(path, text.getvalue().encode(encoding, "replace"))


def _as_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _NOT_READ_AS_TEXT.match(value) else value
