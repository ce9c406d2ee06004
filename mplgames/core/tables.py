"""Rows of text as a table, for a terminal or a notebook."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple


class Table(NamedTuple):
    """A table of text, with notes below it.

    Attributes
    ----------
    rows : list of list of str
        The cells. The first row holds the column headings.
    notes : list of str
        Lines to print below the table.
    left : tuple of int
        The indices of the left-aligned columns. Other columns hold numbers and are right-aligned.
    """

    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    left: tuple[int, ...] = (0,)

    def as_text(self) -> str:
        """Return the table as plain text with aligned columns."""
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = []
        for row in self.rows:
            cells = [
                text.ljust(widths[column]) if column in self.left else text.rjust(widths[column])
                for column, text in enumerate(row)
            ]
            lines.append("   ".join(cells).rstrip())
        return "\n".join([*lines, *self.notes])

    def as_html(self) -> str:
        """Return the table as HTML for a notebook, with all text escaped."""
        body = ""
        for row_index, row in enumerate(self.rows):
            body += "<tr>"
            for column, text in enumerate(row):
                is_heading = row_index == 0 or column == 0
                tag = "th" if is_heading else "td"
                style = ' style="text-align: left"' if column in self.left else ""
                body += f"<{tag}{style}>{escape(text)}</{tag}>"
            body += "</tr>"
        notes = "".join(f"<div>{escape(note)}</div>" for note in self.notes)
        # The classes keep MathJax away from any dollar signs in names and messages.
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{body}</table>{notes}</div>'


class Tabular:
    """A base class for objects that display as a table, in a terminal and in a notebook."""

    def __repr__(self) -> str:
        return self._table().as_text()

    def _repr_html_(self) -> str:
        return self._table().as_html()

    def _table(self) -> Table:
        """Return the table to display. Subclasses implement this."""
        raise NotImplementedError
