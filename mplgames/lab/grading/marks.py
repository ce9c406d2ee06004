"""What `grade` returns: a mark for each student, from games, checks or both."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from ...core.tables import Table
from ..results.comparison import Comparison
from ..results.output import titled_axes
from ..results.results import Results
from ..running.outcome import Outcome
from ..running.schedule import Schedule
from . import feedback
from .check_results import check_results
from .intake import Download
from .sheet import Marker as Marker
from .sheet import MarkSheet, mark_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The names that a check's column must not take.
_RESERVED_COLUMNS = {
    "submission",
    "student_id",
    "late",
    "file",
    "mark",
    "review",
    "first_reason",
    "notes",
}
_VERDICT_WORDS = {True: "passed", False: "failed", None: "undecided"}
_UNFAIR = "no default mark, since scores can fall in this game and a forfeit would stop the fall"


class Marks(MarkSheet, Comparison):
    """What `grade` returns: each student's `Results` by name. It prints a row for each.

    With a board, it is a `Comparison` too. With none, ``marks[name]`` is ``marks.checks[name]``.

    Attributes
    ----------
    rows : dict
        For each student, their row of `to_pandas` as a dict. Its "mark" may be None.
    checks : dict
        For each student, the result of each check by name, with `passed` and `explanation`.
        `passed` is None if the check could not decide.
    details : dict
        For each student, the traceback and last output of their first forfeit, if any.
    layout : str
        How the download was read, such as "canvas".
    shared, skipped : list of str
        What every submission could see, and the download's other files that are not submissions.
    interrupted : bool
        Whether Ctrl+C left some students without a row.
    """

    def __init__(
        self,
        download: Download,
        outcomes: list[Outcome],
        schedule: Schedule | None,
        mark: Marker | None,
        checks: Sequence[str] = (),
    ) -> None:
        by_name = {outcome.agent.name: outcome for outcome in outcomes}
        MarkSheet.__init__(self, download, by_name)
        Comparison.__init__(self, {})
        self._schedule = schedule
        self._check_names = checks
        self._unfinished = len(download.students) - len(outcomes)
        self.interrupted = self._unfinished > 0
        self.checks = check_results({name: outcome.checks for name, outcome in by_name.items()})
        self.details = {name: outcome.load_details for name, outcome in by_name.items()}
        if schedule:
            for name, outcome in by_name.items():
                self._results[name] = Results(name, schedule, [outcome.chunk])
                self.details[name] = self.details[name] or self._results[name].details

        is_by_games = mark is None and not checks
        unranked = self.unranked if is_by_games and outcomes else []
        for name, outcome in by_name.items():
            passed = {check: result.passed for check, result in self.checks[name].items()}
            review = [result.review for result in self.checks[name].values() if result.review]
            columns = self._result_columns(name, passed)
            if None in passed.values():
                self._add_row(name, None, None, columns, review)
            elif mark:
                self._add_row(name, mark, self._results.get(name, passed), columns, review)
            elif checks:
                self._add_row(name, _percentage_passed, passed, columns, review)
            elif name in unranked and outcome.ran:
                self._add_row(name, None, None, columns, [_UNFAIR])
            else:
                self._add_row(name, _default_mark, self._results[name], columns)

    def __getitem__(self, name: str) -> Any:
        return self._results[name] if self._schedule else self.checks[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outcomes)

    def __len__(self) -> int:
        return len(self._outcomes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each student's result with its interval, or with no board, who passed each check."""
        if self._schedule:
            return super().plot(ax)
        names = self._check_names
        loaded = [results for results in self.checks.values() if results]
        counts = [sum(bool(results[name].passed) for results in loaded) for name in names]
        ax = titled_axes(ax, "Students who passed each check", 1.5 + 0.3 * len(names))
        ax.bar_label(ax.barh(range(len(names)), counts, 0.6, color="#56b4e9"), padding=3)
        ax.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
        ax.set(xlim=(0, max(len(self), 1)), ylim=(len(names) - 0.4, -0.6))
        ax.set_xlabel(f"students, of {len(self):,}")
        ax.locator_params(axis="x", integer=True)
        ax.spines[["top", "right"]].set_visible(False)
        return ax

    def _result_columns(self, name: str, passed: dict[str, bool | None]) -> dict[str, Any]:
        """Return the columns of a student's row that describe their checks and games."""
        outcome = self._outcomes[name]
        games = _game_columns(self._results[name], outcome.ran) if self._schedule else {}
        taken = _RESERVED_COLUMNS | games.keys()
        checks = {
            f"{check} (check)" if check in taken else check: passed.get(check)
            for check in self._check_names
        }
        return checks | (games or {"first_reason": outcome.load_error})

    def _rankable_results(self) -> list[Results]:
        return [
            results for results in super()._rankable_results() if self._outcomes[results.name].ran
        ]

    def _title(self) -> str:
        count = len(self._check_names)
        checks = f"{count} {'check' if count == 1 else 'checks'}"
        return self._schedule.label if self._schedule else checks

    def _reasons(self, name: str) -> list[str]:
        return self._results[name].reasons if self._schedule else []

    def _statistics(self, name: str) -> dict[str, str]:
        return self._check_cells(name) | (self._results[name].summary() if self._schedule else {})

    def _check_cells(self, name: str) -> dict[str, str]:
        """Return "passed", "failed" or "undecided" for each of a student's checks."""
        results = self.checks[name].items()
        return {check: _VERDICT_WORDS[result.passed] for check, result in results}

    def _feedback_html(self, name: str) -> Iterator[str]:
        for check, verdict in self._check_cells(name).items():
            explanation = self.checks[name][check].explanation
            yield from feedback.section(f"{check}: {verdict}", [], explanation)
        if self._schedule:
            yield from (f"<p>{escape(note)}</p>" for note in self._notes_on_games(name))
            yield from feedback.first_forfeit(self._results[name])

    def _notes_on_games(self, name: str) -> list[str]:
        """Return the notes on a student's forfeits and repeated games, if games were played."""
        return self._results[name].notes() if self._schedule else []

    def _table(self) -> Table:
        notes = self._table_notes(self._notes_on_games)
        if self.interrupted:
            notes.append(f"Interrupted: {self._unfinished:,} more are not graded")
        if not self:
            return Table([["No submission is graded", ""]], notes)
        if self._schedule:
            games = self._table_rows("forfeits")
        else:
            games = [[self._title()], *([name] for name in self)]
        title, *headings = games[0]
        table = [[title, "mark", *self._check_names, *headings, "file"]]
        for name, *statistics in games[1:]:
            cells = [*self._check_cells(name).values(), *statistics]
            if not self._outcomes[name].ran:
                cells = ["-"] * (len(self._check_names) + len(statistics))
            table.append([name, mark_text(self.rows[name]["mark"]), *cells, self._file_cell(name)])
        return Table(table, notes, left=(0, len(table[0]) - 1))


def _default_mark(results: Results) -> float:
    """Return the mean score in a game for points, or the percentage won with a draw as half."""
    if results._schedule.is_for_points:
        return results.mean_score
    return 100 * (results.win_rate + results.draws / len(results) / 2)


def _percentage_passed(passed: dict[str, bool]) -> float:
    return 100 * sum(passed.values()) / len(passed)


def _game_columns(results: Results, ran: bool) -> dict[str, Any]:
    """Return a row's columns of game statistics. They are None unless the submission `ran`."""
    statistics: dict[str, Any] = {
        "wins": results.wins,
        "draws": results.draws,
        "losses": results.losses,
        "win_rate": results.win_rate,
        "win_rate_low": results.win_rate_interval.low,
        "win_rate_high": results.win_rate_interval.high,
    }
    if results.board.to_move is None:  # in a game for two, the score is the board's
        statistics["mean_score"] = results.mean_score
        statistics["score_low"], statistics["score_high"] = results.score_interval
    return {
        "games": len(results),
        # The zeros of a submission that never ran would pass for results.
        **(statistics if ran else dict.fromkeys(statistics)),
        "forfeits": len(results.forfeits),
        "first_reason": next(filter(None, results.reasons), ""),
        "opponent_forfeits": sum(map(bool, results.opponent_reasons)),
    }
