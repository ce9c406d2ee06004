"""A row with a mark for each student, and the files that are written from the rows."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from math import isnan
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.storage.files import FilePath, write_atomically
from ...core.tables import Table
from ..results.output import write_csv
from ..running.errors import describe, one_line
from ..running.outcome import Outcome
from . import feedback
from .gradebook import FilledGradebook, Gradebook
from .intake import Download

if TYPE_CHECKING:
    import pandas

#: A teacher's function that returns a submission's mark.
Marker = Callable[[Any], Any]
#: How many errors, or files that were passed over, one cell lists.
MOST_LISTED = 5


class MarkSheet:
    """What `Marks` and `League` have in common. `download` is None for agents that were given."""

    def __init__(self, download: Download | None, outcomes: dict[str, Outcome]) -> None:
        self._download, self._outcomes = download, outcomes
        self.layout = download.layout if download else None
        self.shared = download.shared if download else []
        self.skipped = download.skipped if download else []
        self.rows: dict[str, dict[str, Any]] = {}

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each student, with the columns of `to_csv`. Needs pandas."""
        import pandas

        return pandas.DataFrame(list(self.rows.values()))

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each student, rounded. Names and reasons stay text in a spreadsheet.

        This file is for you to read. For Canvas or Moodle, use `fill_gradebook`.
        """
        cells = (map(self._cell, row, row.values()) for row in self.rows.values())
        write_csv(path, [next(iter(self.rows.values()), ()), *cells])

    def fill_gradebook(
        self, export: FilePath, upload: FilePath, column: str | None = None
    ) -> FilledGradebook:
        """Copy an export from Canvas or Moodle, with the marks in one column and no other change.

        A cell is left alone where there is no mark. A submission that has no row gives a warning.

        Parameters
        ----------
        export : path
            Canvas's gradebook, or the grading worksheet of the assignment in Moodle, as CSV.
        upload : path
            The file to write, which you then import.
        column : str, optional
            The heading of the column to fill, such as "Agents (1234)". Moodle's is usually found.

        Returns
        -------
        FilledGradebook
            A summary to print. It names whoever is in only the download or only the gradebook.
        """
        marks = {name: row["mark"] for name, row in self.rows.items()}
        report = Gradebook(export, column).fill(upload, self._download, marks)
        report.to_review = [name for name in report.filled if self.rows[name]["review"]]
        return report

    def write_feedback(self, folder: FilePath) -> None:
        """Write NAME.html for each student: the mark, the figures, and what went wrong.

        If `folder` ends in ".zip", the pages go into one zip. For a Moodle download, they are then
        named so that Moodle's upload of feedback files gives each page to its student.
        """
        path = Path(folder).expanduser()
        if path.suffix.lower() != ".zip":
            path.mkdir(parents=True, exist_ok=True)
            for name, file_name in self._page_names().items():
                write_atomically(path / file_name, self._page(name), sync=False)
            return
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file_name in self._page_names().items():
                prefix = self._outcomes[name].agent.prefix if self._download else ""
                archive.writestr(
                    f"{prefix}_feedback.html" if prefix else file_name, self._page(name)
                )
        write_atomically(path, data.getvalue())

    def _page_names(self) -> dict[str, str]:
        """Return a file name for each student, which is valid and unique on any system."""
        names, taken = {}, set()
        for name in self.rows:
            stem = re.sub(r'[<>:"/\\|?*]', "_", name)
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            names[name] = f"{stem}.html"
        return names

    def _page(self, name: str) -> bytes:
        row, outcome = self.rows[name], self._outcomes[name]
        facts = [(self._title(), ""), ("mark", mark_text(row["mark"]))]
        facts += [(column, row[column]) for column in ("file", "notes") if row[column]]
        facts += self._figures(name).items() if outcome.ran else []
        parts = [Table(facts, left=(0, 1)).as_html()]
        if outcome.review:
            parts += feedback.section("Errors and warnings", outcome.review)
        if outcome.ran:
            parts += self._feedback(name)
        else:
            heading = "Your work could not be loaded"
            parts += feedback.section(heading, [outcome.load_error], outcome.load_details)
        if row["file"]:
            parts.append(feedback.how_it_ran(row["file"]))
        return feedback.page(name, parts)

    def _title(self) -> str:
        """Return what was marked, in a few words."""
        raise NotImplementedError

    def _figures(self, name: str) -> dict[str, str]:
        """Return the figures for the page of a student whose work was loaded."""
        raise NotImplementedError

    def _feedback(self, name: str) -> Iterator[str]:
        """Yield the rest of that page, as HTML."""
        raise NotImplementedError

    def _add_row(
        self,
        name: str,
        marker: Marker | None,
        basis: Any,
        figures: dict[str, Any],
        review: Sequence[str] = (),
    ) -> None:
        """Add a student's row. The mark is `marker(basis)`, and `review` adds to that column."""
        outcome = self._outcomes[name]
        student = outcome.agent if self._download else None
        notes = []
        if student and student.passed_over:
            notes.append(f"passed over {_listed(student.passed_over)}")
        if student:
            review = [*review, *student.review]
        mark = None
        try:
            if marker and outcome.ran:
                mark = marker(basis)
        except Exception as error:  # which must not cost the rest of the class their games
            notes.append(f"the mark function raised {describe(error)}")
        self.rows[name] = {
            "submission": name,
            "student_id": student.id if student else "",
            "late": student.late if student else None,
            "file": one_line(student.file) if student else "",
            "mark": mark,
            "review": _listed([*review, *outcome.review]),
            **figures,
            "notes": "; ".join(notes),
        }

    def _cell(self, column: str, value: Any) -> Any:
        if column == "student_id" and value and self.layout == "moodle":
            # As a bare number, Moodle's gradebook would take it for another user's ID.
            return f"Participant {value}"
        if column == "student_id" and re.fullmatch(r"[1-9][0-9]{0,10}", value):
            return int(value)  # which a spreadsheet keeps whole
        return _rounded(value, 2 if column == "mark" else 4)

    def _file_text(self, name: str) -> str:
        row = self.rows[name]
        return f"{row['file']} (late)" if row["late"] else str(row["file"])

    def _notes(self, notes_on_games: Callable[[str], list[str]]) -> list[str]:
        """Return the lines under the table: the layout, each student's troubles, and the rest."""
        notes = [self._download.describe()] if self._download else []
        for name, row in self.rows.items():
            outcome = self._outcomes[name]
            if outcome.ran:
                notes += notes_on_games(name)
            else:
                notes.append(f"{name} has no mark: {outcome.load_error}")
            if row["review"]:
                notes.append(f"Review {name}: {row['review']}")
            if row["notes"]:
                notes.append(f"{name}: {row['notes']}")
        if self.shared:
            notes.append(f"Shared with every submission: {', '.join(self.shared)}")
        if self.skipped:
            notes.append(f"Skipped, as no submission: {', '.join(self.skipped)}")
        return notes


def mark_text(mark: Any) -> str:
    """Return a mark as tables show it."""
    mark = _rounded(mark, 2)
    if mark is None:
        return "none"
    return f"{mark:,.2f}" if isinstance(mark, float) else str(mark)


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, Real) and not isinstance(value, int):
        return None if isnan(value) else round(float(value), digits)
    return value


def _listed(items: list[str]) -> str:
    texts = [one_line(item, 300) for item in items[:MOST_LISTED]]
    if len(items) > MOST_LISTED:
        texts.append(f"and {len(items) - MOST_LISTED:,} more")
    return "; ".join(texts)
