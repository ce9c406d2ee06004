"""Rows of text as a table, for a terminal or a notebook."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple


class Table(NamedTuple):
    """Rows of text, the first of them the headings, and notes to go below.

    Attributes
    ----------
    rows : list of list of str
    notes : list of str
    left : tuple of int
        The columns that hold words, and are aligned left. The rest hold numbers.
    """

    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    left: tuple[int, ...] = (0,)

    def as_text(self) -> str:
        """Return the table with its columns lined up."""
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = [
            "   ".join(
                cell.ljust(width) if place in self.left else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in self.rows
        ]
        return "\n".join([*lines, *self.notes])

    def as_html(self) -> str:
        """Return the table for a notebook."""
        body = ""
        for number, row in enumerate(self.rows):
            body += "<tr>"
            for place, text in enumerate(row):
                tag = "th" if 0 in (number, place) else "td"
                style = ' style="text-align: left"' if place in self.left else ""
                body += f"<{tag}{style}>{escape(text)}</{tag}>"
            body += "</tr>"
        notes = "".join(f"<div>{escape(note)}</div>" for note in self.notes)
        # The classes keep MathJax away from any dollar signs in names and messages.
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{body}</table>{notes}</div>'


class Tabular:
    """Something that prints as its `_table`, in a terminal and in a notebook."""

    def __repr__(self) -> str:
        return self._table().as_text()

    def _repr_html_(self) -> str:
        return self._table().as_html()

    def _table(self) -> Table:
        raise NotImplementedError
