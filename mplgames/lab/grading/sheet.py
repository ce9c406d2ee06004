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
from ..running.errors import ADAPTER_FAILED
from ..running.outcome import Outcome
from ..running.safe_text import one_line
from ..running.tracebacks import describe
from . import feedback
from .gradebook import FilledGradebook, Gradebook
from .intake import Download

if TYPE_CHECKING:
    import pandas

#: A teacher's function that returns a submission's mark.
Marker = Callable[[Any], Any]
#: How many errors, or files that were passed over, one cell lists.
MAX_LISTED = 5


class MarkSheet:
    """The base of `Marks` and `League`. `download` is None if agents were passed directly."""

    def __init__(self, download: Download | None, outcomes: dict[str, Outcome]) -> None:
        self._download = download
        self._outcomes = outcomes
        self.layout = download.layout if download else None
        self.shared = download.shared if download else []
        self.skipped = download.skipped if download else []
        self.rows: dict[str, dict[str, Any]] = {}

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each student, with the columns of `to_csv`. Needs pandas."""
        import pandas

        return pandas.DataFrame(self._rows_by_person())

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each student, rounded. Names and reasons stay text in a spreadsheet.

        This file is for you to read. For Canvas or Moodle, use `fill_gradebook`.
        """
        headings = list(next(iter(self.rows.values()), ()))
        rows = [
            [self._csv_cell(column, value) for column, value in row.items()]
            for row in self._rows_by_person()
        ]
        write_csv(path, [headings, *rows])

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
        """Write NAME.html for each student: the mark, the statistics, and what went wrong.

        If `folder` ends in ".zip", the pages go into one zip. For a Moodle download, they are then
        named so that Moodle's upload of feedback files gives each page to its student.
        """
        path = Path(folder).expanduser()
        if path.suffix.lower() != ".zip":
            path.mkdir(parents=True, exist_ok=True)
            for name, file_name in self._page_names().items():
                write_atomically(path / file_name, self._feedback_page(name), sync=False)
            return
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file_name in self._page_names().items():
                prefix = self._outcomes[name].agent.prefix if self._download else ""
                archive.writestr(
                    f"{prefix}_feedback.html" if prefix else file_name,
                    self._feedback_page(name),
                )
        write_atomically(path, data.getvalue())

    def _rows_by_person(self) -> list[dict[str, Any]]:
        """Return the rows, with a team's row repeated under the ID of each member."""
        rows = []
        for name, row in self.rows.items():
            member_ids = self._outcomes[name].agent.member_ids if self._download else []
            for student_id in member_ids or [row["student_id"]]:
                rows.append(row | {"student_id": student_id})
        return rows

    def _page_names(self) -> dict[str, str]:
        """Return a file name for each student, which is valid and unique on any system."""
        names = {}
        taken = set()
        for name in self.rows:
            stem = re.sub(r'[<>:"/\\|?*]', "_", name)
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            names[name] = f"{stem}.html"
        return names

    def _feedback_page(self, name: str) -> bytes:
        """Return one student's page of feedback, as encoded HTML."""
        row = self.rows[name]
        outcome = self._outcomes[name]
        facts = [(self._title(), ""), ("mark", mark_text(row["mark"]))]
        facts += [(column, row[column]) for column in ("file", "notes") if row[column]]
        if outcome.ran:
            facts += self._statistics(name).items()
        parts = [Table(facts, left=(0, 1)).as_html()]
        if outcome.review:
            parts += feedback.section("Errors and warnings", outcome.review)
        if outcome.ran:
            parts += self._feedback_html(name)
        else:
            heading = "Your work could not be loaded"
            parts += feedback.section(heading, [outcome.load_error], outcome.load_details)
        if row["file"]:
            parts.append(feedback.how_it_ran(row["file"]))
        return feedback.page(name, parts)

    def _title(self) -> str:
        """Return what was marked, in a few words."""
        raise NotImplementedError

    def _reasons(self, name: str) -> list[str]:
        """Return the reason for a student's forfeit, or "", for each of their games."""
        raise NotImplementedError

    def _statistics(self, name: str) -> dict[str, str]:
        """Return the statistics, by heading, for the page of a student whose work was loaded."""
        raise NotImplementedError

    def _feedback_html(self, name: str) -> Iterator[str]:
        """Yield the HTML that follows the statistics on a student's page."""
        raise NotImplementedError

    def _add_row(
        self,
        name: str,
        marker: Marker | None,
        basis: Any,
        statistics: dict[str, Any],
        review: Sequence[str] = (),
    ) -> None:
        """Add a student's row. The mark is `marker(basis)`, and `review` adds to that column."""
        outcome = self._outcomes[name]
        student = outcome.agent if self._download else None
        notes = []
        if student and student.passed_over:
            notes.append(f"passed over {_join_some(student.passed_over)}")
        missing = [function for function, verdict in outcome.checks.items() if verdict.is_missing]
        if missing:
            notes.append(f"did not define {', '.join(missing)}")
        if student:
            review = [*review, *student.review]
        faults = [reason for reason in self._reasons(name) if reason.startswith(ADAPTER_FAILED)]
        if faults and outcome.ran:
            marker = None
            review = [f"no mark, since {faults[0]}", *review]
        mark = None
        try:
            if marker and outcome.ran:
                mark = marker(basis)
        except Exception as error:  # one failure must not lose the whole class's results
            notes.append(f"the mark function raised {describe(error)}")
        self.rows[name] = {
            "submission": name,
            "student_id": student.id if student else "",
            "late": student.late if student else None,
            "file": one_line(student.file) if student else "",
            "mark": mark,
            "review": _join_some([*review, *outcome.review]),
            **statistics,
            "notes": "; ".join(notes),
        }

    def _csv_cell(self, column: str, value: Any) -> Any:
        """Return a row's value as it is written to the CSV file."""
        if column == "student_id" and value and self.layout == "moodle":
            # As a bare number, Moodle's gradebook would take it for another user's ID.
            return f"Participant {value}"
        if column == "student_id" and re.fullmatch(r"[1-9][0-9]{0,10}", value):
            return int(value)  # which a spreadsheet keeps whole
        return _rounded(value, 2 if column == "mark" else 4)

    def _file_cell(self, name: str) -> str:
        """Return the table's cell with a student's file names, and "(late)" if they were late."""
        row = self.rows[name]
        return f"{row['file']} (late)" if row["late"] else str(row["file"])

    def _table_notes(self, notes_on_games: Callable[[str], list[str]]) -> list[str]:
        """Return the lines under the table: the layout, students' problems, and other files."""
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
    """Return a float rounded to `digits`, None for NaN, and any other value unchanged."""
    if isinstance(value, Real) and not isinstance(value, int):
        return None if isnan(value) else round(float(value), digits)
    return value


def _join_some(items: list[str]) -> str:
    """Join the first few items with semicolons, and say how many more there are."""
    texts = [one_line(item, 300) for item in items[:MAX_LISTED]]
    if len(items) > MAX_LISTED:
        texts.append(f"and {len(items) - MAX_LISTED:,} more")
    return "; ".join(texts)
