"""A class's marks: a row for each submission."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.storage.files import FilePath, write_atomically
from ...core.tables import Table
from ..comparison import Comparison
from ..results import Results
from ..spreadsheet import write_csv

if TYPE_CHECKING:
    import pandas

#: A printed table cuts reasons short to fit this width, but never to less than `_SHORTEST_REASON`.
WIDTH, _SHORTEST_REASON = 110, 40
COLUMNS = (
    "submission",
    "games",
    "wins",
    "draws",
    "losses",
    "win_rate",
    "win_rate_low",
    "win_rate_high",
    "mean_score",
    "score_low",
    "score_high",
    "forfeits",
    "first_reason",
)


class Marks(Comparison):
    """What `grade` returns: each submission's `Results` by name. It prints a row for each.

    Attributes
    ----------
    details : dict
        For each submission, the traceback and last output of its first forfeit, if any.
    skipped : list of str
        The files in the folder that are no submission.
    interrupted : bool
        Whether Ctrl+C left some submissions without a row.
    """

    def __init__(
        self,
        results: dict[str, Results],
        details: dict[str, str],
        skipped: list[str],
        unfinished: int,
    ) -> None:
        super().__init__(results)
        self.details, self.skipped = details, skipped
        self._unfinished = unfinished
        self.interrupted = unfinished > 0

    def __repr__(self) -> str:
        rows, notes, left = self._table()
        before_reasons = Table([row[:-1] for row in rows]).as_text().splitlines()[0]
        room = max(WIDTH - len(before_reasons) - len("   "), _SHORTEST_REASON)
        rows = [[*row[:-1], _shortened(row[-1], room)] for row in rows]
        return Table(rows, notes, left).as_text()

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each submission, with the columns of `to_csv`. Needs pandas."""
        import pandas

        return pandas.DataFrame(map(_record, self.values()), columns=list(COLUMNS))

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each submission. Names and reasons stay text in a spreadsheet."""
        write_csv(path, [COLUMNS, *map(_record, self.values())])

    def write_feedback(self, folder: FilePath) -> None:
        """Write NAME.html for each submission: its marks, and what first went wrong."""
        from .feedback import feedback_page

        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        for name, results in self.items():
            page = feedback_page(results, self.details[name])
            write_atomically(folder / f"{name}.html", page.encode(errors="replace"), sync=False)

    def _table(self) -> Table:
        notes = [note for results in self.values() for note in results.opponent_notes()]
        if self.skipped:
            notes.append(f"Skipped, as neither .py files nor folders: {', '.join(self.skipped)}")
        if self.interrupted:
            notes.append(f"Interrupted: {self._unfinished:,} more are not graded")
        if not self:
            return Table([["No submission is graded", ""]], notes)
        reasons = ["first reason", *map(_first_reason, self.values())]
        rows = [[*row, reason] for row, reason in zip(self._rows("forfeits"), reasons, strict=True)]
        return Table(rows, notes, left=(0, len(rows[0]) - 1))


def _record(results: Results) -> tuple[Any, ...]:
    return (
        results.name,
        len(results),
        results.wins,
        results.draws,
        results.losses,
        results.win_rate,
        *results.win_rate_interval,
        results.mean_score,
        *results.score_interval,
        len(results.forfeits),
        _first_reason(results),
    )


def _first_reason(results: Results) -> str:
    return next(filter(None, results.reasons), "")


def _shortened(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 3] + "..."
