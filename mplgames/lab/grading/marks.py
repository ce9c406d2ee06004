"""The gradebook: a row for each student."""

import os
import re
from collections.abc import Callable
from math import isnan
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.storage.files import FilePath, write_atomically
from ...core.tables import Table
from ..results.comparison import Comparison
from ..results.results import Results
from ..results.spreadsheet import write_csv
from ..running.errors import describe, one_line
from ..running.schedule import Schedule
from .intake import Download, Student

if TYPE_CHECKING:
    import pandas

    from ..running.referee import Outcome

#: A teacher's function from a submission's results to its mark.
Marker = Callable[[Results], Any]


def default_mark(results: Results) -> float:
    """Return the mean score in a game for one with points, or else the percentage won.

    A draw counts as half a win.
    """
    if results.board.score is not None and results.board.to_move is None:
        return results.mean_score
    return 100 * (results.win_rate + results.draws / len(results) / 2)


class Marks(Comparison):
    """What `grade` returns: each student's `Results` by name. It prints a row for each.

    Attributes
    ----------
    rows : dict
        For each student, their row of `to_pandas` as a dict. Its "mark" may be None.
    details : dict
        For each student, the traceback and last output of their first forfeit, if any.
    shared, skipped : list of str
        What every submission could see, and what else in the download is no submission.
    interrupted : bool
        Whether Ctrl+C left some students without a row.
    """

    def __init__(
        self, download: Download, outcomes: "list[Outcome]", schedule: Schedule, mark: Marker
    ) -> None:
        super().__init__({})
        self.shared, self.skipped = download.shared, download.skipped
        self._unfinished = len(download.students) - len(outcomes)
        self.interrupted = self._unfinished > 0
        self.rows: dict[str, dict[str, Any]] = {}
        self.details: dict[str, str] = {}
        self._never_ran: set[str] = set()
        for outcome in outcomes:
            student = outcome.agent
            assert isinstance(student, Student)
            results = self._results[student.name] = Results(student.name, schedule, [outcome.chunk])
            self.details[student.name] = "".join(outcome.chunk["details"])
            self.rows[student.name] = _row(student, results, outcome, mark)
            if not outcome.ran:
                self._never_ran.add(student.name)

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each student, with the columns of `to_csv`. Needs pandas."""
        import pandas

        return pandas.DataFrame(list(self.rows.values()))

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each student, rounded. Names and reasons stay text in a spreadsheet."""
        rows = ([_cell(*item) for item in row.items()] for row in self.rows.values())
        write_csv(path, [next(iter(self.rows.values()), ()), *rows])

    def write_feedback(self, folder: FilePath) -> None:
        """Write NAME.html for each student: the mark, the figures, and what first went wrong."""
        from .feedback import feedback_page

        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        for name, row in self.rows.items():
            heading = [("mark", _mark_text(row["mark"])), ("file", row["file"])]
            heading += [("notes", row["notes"])] if row["notes"] else []
            page = feedback_page(self[name], heading, self.details[name])
            stem = re.sub(r'[<>:"|?*]', "_", name) if os.name == "nt" else name
            write_atomically(folder / f"{stem}.html", page.encode(errors="replace"), sync=False)

    def _played(self) -> list[Results]:
        return [each for each in super()._played() if each.name not in self._never_ran]

    def _table(self) -> Table:
        notes = []
        for name, row in self.rows.items():
            never_ran = [f"{name} has no mark: {row['first_reason']}"]
            notes += never_ran if name in self._never_ran else self[name].notes()
            notes += [f"{name}: {row['notes']}"] if row["notes"] else []
        if self.shared:
            notes.append(f"Shared with every submission: {', '.join(self.shared)}")
        if self.skipped:
            notes.append(f"Skipped, as no submission: {', '.join(self.skipped)}")
        if self.interrupted:
            notes.append(f"Interrupted: {self._unfinished:,} more are not graded")
        if not self:
            return Table([["No submission is graded", ""]], notes)
        (label, *headings), *figures = self._rows("forfeits")
        table = [[label, "mark", *headings, "file"]]
        for (name, *cells), row in zip(figures, self.rows.values(), strict=True):
            cells = ["-"] * len(cells) if name in self._never_ran else cells
            file = row["file"] + (" (late)" if row["late"] else "")
            table.append([name, _mark_text(row["mark"]), *cells, file])
        return Table(table, notes, left=(0, len(table[0]) - 1))


def _row(student: Student, results: Results, outcome: "Outcome", marker: Marker) -> dict[str, Any]:
    mark, notes = None, []
    if passed_over := student.passed_over + outcome.notes:
        more = f"; and {len(passed_over) - 5:,} more" if passed_over[5:] else ""
        notes.append(f"passed over {'; '.join(map(one_line, passed_over[:5]))}{more}")
    try:
        mark = marker(results) if outcome.ran else None
    except Exception as error:  # which must not cost the rest of the class their games
        notes.append(f"the mark function raised {describe(error)}")
    return {
        "submission": student.name,
        "student_id": student.id,
        "late": student.late,
        "file": one_line(student.file),
        "mark": mark,
        "games": len(results),
        **{name: getattr(results, name) for name in ("wins", "draws", "losses", "win_rate")},
        "win_rate_low": results.win_rate_interval.low,
        "win_rate_high": results.win_rate_interval.high,
        "mean_score": results.mean_score,
        "score_low": results.score_interval.low,
        "score_high": results.score_interval.high,
        "forfeits": len(results.forfeits),
        "first_reason": next(filter(None, results.reasons), ""),
        "opponent_forfeits": sum(map(bool, results.opponent_reasons)),
        "notes": "; ".join(notes),
    }


def _cell(column: str, value: Any) -> Any:
    if column == "student_id" and re.fullmatch(r"[1-9][0-9]{0,10}", value):
        return int(value)  # which a spreadsheet keeps whole, and a gradebook must match
    if isinstance(value, Real) and not isinstance(value, int):
        return None if isnan(value) else round(float(value), 2 if column == "mark" else 4)
    return value


def _mark_text(mark: Any) -> str:
    mark = _cell("mark", mark)
    return "none" if mark is None else f"{mark:,.2f}" if isinstance(mark, float) else str(mark)
