"""The gradebook: a row and a page of feedback for each student."""

import base64
import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from html import escape
from math import isnan
from numbers import Real
from pathlib import Path
from pprint import pformat
from typing import TYPE_CHECKING, Any

from ...core.rules import Rules
from ...core.storage.files import FilePath, write_atomically
from ...core.tables import Table
from ..results.comparison import Comparison
from ..results.output import write_csv
from ..results.results import Results
from ..running.errors import describe, one_line
from ..running.schedule import Schedule
from .intake import Download

if TYPE_CHECKING:
    import pandas

    from ..running.referee import Outcome

#: A teacher's function from a submission's results to its mark.
Marker = Callable[[Results], Any]
_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; margin-bottom: 1em }}
th, td {{ padding: 0.15em 1.5em 0.15em 0; border-bottom: 1px solid #ddd }}
th {{ font-weight: normal }}
tr:first-child th {{ font-weight: bold }}
pre {{ background: #f4f4f4; padding: 1em; overflow-x: auto; font-size: 14px }}
img {{ max-width: 100% }}
</style>
<h1>{name}</h1>
{body}
</html>
"""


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
        self, download: Download, outcomes: "list[Outcome]", schedule: Schedule, mark: Marker | None
    ) -> None:
        super().__init__({})
        self.shared, self.skipped = download.shared, download.skipped
        self._unfinished = len(download.students) - len(outcomes)
        self.interrupted = self._unfinished > 0
        self.rows: dict[str, dict[str, Any]] = {}
        self.details: dict[str, str] = {}
        self._never_ran = {outcome.agent.name for outcome in outcomes if not outcome.ran}
        for outcome in outcomes:
            name = outcome.agent.name
            self._results[name] = Results(name, schedule, [outcome.chunk])
            self.details[name] = "".join(outcome.chunk["details"])
            self.rows[name] = _row(outcome, self[name], mark or _default_mark)

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each student, with the columns of `to_csv`. Needs pandas."""
        import pandas

        return pandas.DataFrame(list(self.rows.values()))

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each student, rounded. Names and reasons stay text in a spreadsheet."""
        cells = (map(_cell, row, row.values()) for row in self.rows.values())
        write_csv(path, [next(iter(self.rows.values()), ()), *cells])

    def write_feedback(self, folder: FilePath) -> None:
        """Write NAME.html for each student: the mark, the figures, and what first went wrong."""
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        for name in self:
            page = _PAGE.format(name=escape(name), body="\n".join(self._feedback(name)))
            stem = re.sub(r'[<>:"|?*]', "_", name) if os.name == "nt" else name
            write_atomically(folder / f"{stem}.html", page.encode(errors="replace"), sync=False)

    def _feedback(self, name: str) -> Iterator[str]:
        """Yield the HTML of a student's page. It gives away neither the seed nor the mines."""
        results, row = self[name], self.rows[name]
        rows = [(results.label, ""), ("mark", _mark_text(row["mark"])), ("file", row["file"])]
        rows += [("notes", row["notes"])] if row["notes"] else []
        if name in self._never_ran:
            yield Table(rows, left=(0, 1)).as_html()
        else:
            yield Table([*rows, *results.summary().items()], results.notes(), (0, 1)).as_html()
        if not results.forfeits:
            yield "<p>Your agent played every game to its end.</p>"
            return
        first = results.forfeits[0]
        yield f"<h2>What first went wrong</h2>\n<p>{escape(first.reason)}</p>"
        if self.details[name]:
            yield f"<pre>{escape(self.details[name])}</pre>"
        if name not in self._never_ran:
            with suppress(ValueError):  # rules that cannot be replayed
                picture = _picture(results.history(first.game).board)
                yield f"<p>It was game {first.game}, in this position:</p>\n{picture}"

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


def _default_mark(results: Results) -> float:
    if results._schedule.is_for_points:
        return results.mean_score
    return 100 * (results.win_rate + results.draws / len(results) / 2)


def _row(outcome: "Outcome", results: Results, marker: Marker) -> dict[str, Any]:
    student, mark, notes = outcome.agent, None, [one_line(each, 10**4) for each in outcome.notes]
    if files := student.passed_over:
        more = f"; and {len(files) - 5:,} more" if files[5:] else ""
        notes.insert(0, f"passed over {'; '.join(map(one_line, files[:5]))}{more}")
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
        # The zeros of a submission that never ran would pass for results.
        **(_figures(results) if outcome.ran else dict.fromkeys(_figures(results))),
        "forfeits": len(results.forfeits),
        "first_reason": next(filter(None, results.reasons), ""),
        "opponent_forfeits": sum(map(bool, results.opponent_reasons)),
        "notes": "; ".join(notes),
    }


def _figures(results: Results) -> dict[str, Any]:
    return {
        **{name: getattr(results, name) for name in ("wins", "draws", "losses", "win_rate")},
        "win_rate_low": results.win_rate_interval.low,
        "win_rate_high": results.win_rate_interval.high,
        "mean_score": results.mean_score,
        "score_low": results.score_interval.low,
        "score_high": results.score_interval.high,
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


def _picture(board: Rules) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4))
    try:
        board.plot(ax=figure.add_axes((0, 0, 1, 1)))
    except ValueError:  # rules that no figure shows, or a board too large for one
        text = pformat(board.get_state()) if str(board) == object.__repr__(board) else str(board)
        return f"<pre>{escape(text[:10_000])}</pre>"
    figure.savefig(image := io.BytesIO(), format="png", bbox_inches="tight")
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img alt="The board" src="data:image/png;base64,{data}">'
