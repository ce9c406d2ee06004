"""What `tournament` returns: the standings, and every pair's games."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import nan
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...core.tables import Table, Tabular
from ..results.intervals import rate_interval
from ..results.results import Results
from ..running.outcome import Outcome
from . import feedback
from .intake import Download
from .sheet import Marker, MarkSheet, mark_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: With more players than this, the plot's cells are too small for numbers.
_MAX_WITH_NUMBERS = 16
_LONGEST_LABEL = 24


class Standing(NamedTuple):
    """One player's record against all the others.

    `score` is the share of games won, from 0 to 1, with a draw as half. `low` and `high` are its
    95% confidence interval. Players with equal scores share a `rank`. A forfeit counts as a loss.
    """

    rank: int
    name: str
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    low: float
    high: float
    forfeits: int


class League(MarkSheet, Tabular, Mapping[tuple[str, str], Results]):
    """What `tournament` returns. It prints the standings.

    ``league["ann", "bo"]`` is Ann's `Results` against Bo, whose `replay` shows any of their games.

    Attributes
    ----------
    standings : list of Standing
        The players who played, best first.
    marks : dict
        Each player's mark by name. It is None for one who could not be loaded.
    rows : dict
        For each player, their row of `to_pandas` as a dict, best first.
    layout : str or None
        How the download was read, such as "canvas".
    shared, skipped : list of str
        What every submission could see, and the download's other files that are not submissions.
    interrupted : bool
        Whether Ctrl+C left some games unplayed. Nobody has a mark then.
    """

    def __init__(
        self,
        download: Download | None,
        outcomes: dict[str, Outcome],
        results: dict[tuple[str, str], Results],
        mark: Marker | None,
        interrupted: bool = False,
    ) -> None:
        super().__init__(download, outcomes)
        self._results = results
        self.interrupted = interrupted
        self._matches: dict[str, dict[str, Results]] = {name: {} for name in outcomes}
        for (name, other), match in results.items():
            self._matches[name][other] = match
        self.standings = _standings(self._matches)
        self._standing = {standing.name: standing for standing in self.standings}
        # Players who met different opponents cannot be marked against each other.
        marker = None if interrupted else mark or _default_mark
        for name in dict.fromkeys([*self._standing, *outcomes]):
            standing = self._standing.get(name)
            self._add_row(name, marker if standing else None, standing, self._result_columns(name))
        self.marks = {name: row["mark"] for name, row in self.rows.items()}

    def __getitem__(self, pair: tuple[str, str]) -> Results:
        if pair not in self._results:
            names = ", ".join(map(repr, self._standing))
            raise KeyError(f"no games of {pair!r}: give two different names out of {names}")
        return self._results[pair]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw who beat whom: each row's score against each column, best first. Return the Axes."""
        from matplotlib.ticker import PercentFormatter

        if not self.standings:
            raise ValueError("no game finished, so there is nothing to plot")
        names = list(self._standing)
        scores = np.full((len(names), len(names)), nan)
        for row, name in enumerate(names):
            for other, match in self._matches[name].items():
                scores[row, names.index(other)] = (match.wins + match.draws / 2) / len(match)
        has_numbers = len(names) <= _MAX_WITH_NUMBERS
        labels = [_shortened(name) for name in names]
        if ax is None:
            import matplotlib.pyplot as plt

            cells = np.clip((0.4 if has_numbers else 0.18) * len(names), 2.8, 40)
            side = cells + 0.7 + 0.08 * max(map(len, labels))  # in inches
            ax = plt.figure(figsize=(side + 0.8, side), layout="compressed").add_subplot()

        ax.set_facecolor("#bbbbbb")  # which shows where no games were played
        image = ax.imshow(scores, cmap="RdBu", vmin=0, vmax=1, interpolation="nearest")
        bar = ax.figure.colorbar(image, ax=ax, format=PercentFormatter(1), shrink=0.8)
        bar.set_label("the row's score")
        if has_numbers:
            for row, column in np.argwhere(~np.isnan(scores)):
                score = scores[row, column]
                colour = "white" if abs(score - 0.5) > 0.3 else "black"
                ax.text(column, row, f"{100 * score:.0f}", color=colour, ha="center", va="center")
        style: dict[str, Any] = {"parse_math": False, "usetex": False}
        ax.set_title(f"{self._title()}: who beat whom", fontsize="medium", **style)
        style["fontsize"] = "medium" if has_numbers else "small"
        ax.set_yticks(range(len(names)), labels, **style)
        ax.set_xticks(range(len(names)), labels, rotation=90, **style)
        ax.set_xlabel("opponent")
        ax.tick_params(length=0)
        ax.grid(False)
        return ax

    def _result_columns(self, name: str) -> dict[str, Any]:
        """Return the columns of a player's row that describe their games. With no games, None."""
        standing = self._standing.get(name)
        statistics = standing._asdict() if standing else dict.fromkeys(Standing._fields)
        del statistics["name"]
        columns = {
            f"score_{key}" if key in ("low", "high") else key: value
            for key, value in statistics.items()
        }
        reasons = filter(None, self._reasons(name))
        return columns | {"first_reason": next(reasons, self._outcomes[name].load_error)}

    def _title(self) -> str:
        return next((match.label for match in self.values()), "tournament")

    def _reasons(self, name: str) -> list[str]:
        return [reason for match in self._matches[name].values() for reason in match.reasons]

    def _statistics(self, name: str) -> dict[str, str]:
        standing = self._standing.get(name)
        if standing is None:
            return {}
        return {"rank": f"{standing.rank} of {len(self.standings)}", **_standing_cells(standing)}

    def _feedback_html(self, name: str) -> Iterator[str]:
        """Yield the HTML about a player's first forfeit. A page names no other student."""
        matches = self._matches[name].values()
        if matches:
            first = next((match for match in matches if match.forfeits), None)
            yield from feedback.first_forfeit(first)

    def _forfeit_notes(self, name: str) -> list[str]:
        """Return a line on a player's commonest reason for a forfeit, and where to see it."""
        matches = self._matches[name]
        counts = Counter(reason for match in matches.values() for reason in match.reasons if reason)
        if not counts:
            return []
        ((reason, count),) = counts.most_common(1)
        other = next(other for other, match in matches.items() if reason in match.reasons)
        where = f"first game {matches[other].reasons.index(reason)} against {other}"
        notes = [f"{name} forfeited {count:,}, {where}: {reason}"]
        if count < counts.total():
            notes.append(f"{name} forfeited {counts.total() - count:,} more, for other reasons")
        return notes

    def _table(self) -> Table:
        notes = self._table_notes(self._forfeit_notes)
        if self.interrupted:
            notes.append("Interrupted: some games were not played, so nobody has a mark")
        if not self.standings:
            return Table([["No game was played", ""]], notes)
        headings = list(_standing_cells(self.standings[0]))
        table = [[self._title(), "rank", "mark", *headings]]
        for name, mark in self.marks.items():
            standing = self._standing.get(name)
            cells = _standing_cells(standing).values() if standing else ["-"] * len(headings)
            table.append([name, str(standing.rank) if standing else "-", mark_text(mark), *cells])
        if self._download is None:
            return Table(table, notes)
        files = ["file", *map(self._file_cell, self.rows)]
        table = [[*row, file] for row, file in zip(table, files, strict=True)]
        return Table(table, notes, left=(0, len(table[0]) - 1))


def _standings(matches: dict[str, dict[str, Results]]) -> list[Standing]:
    """Return the ranked standings, best first, given each player's results by opponent."""
    records = [_unranked_standing(name, list(own.values())) for name, own in matches.items() if own]
    records.sort(key=lambda record: -record.score)
    scores = [record.score for record in records]
    return [record._replace(rank=scores.index(record.score) + 1) for record in records]


def _unranked_standing(name: str, matches: list[Results]) -> Standing:
    """Return a player's `Standing` over these matches, with 0 for the rank."""
    games = sum(map(len, matches))
    wins = sum(match.wins for match in matches)
    draws = sum(match.draws for match in matches)
    score = (wins + draws / 2) / games
    # A game that repeats another of the same pair, move for move, is no new evidence.
    distinct = sum(len(np.unique(match._columns["moves_digest"])) for match in matches)
    low, high = rate_interval(score * distinct, distinct)
    forfeits = sum(len(match.forfeits) for match in matches)
    return Standing(0, name, games, wins, draws, games - wins - draws, score, low, high, forfeits)


def _standing_cells(standing: Standing) -> dict[str, str]:
    """Return a standing's statistics as text, by heading."""
    counts = ("wins", "draws", "losses", "forfeits")
    return {
        "score": f"{standing.score:.1%}",
        "95% interval": f"{standing.low:.1%} to {standing.high:.1%}",
        **{heading: f"{getattr(standing, heading):,}" for heading in counts},
    }


def _default_mark(standing: Standing) -> float:
    return 100 * standing.score


def _shortened(name: str) -> str:
    """Shorten a name to fit beside a plot. Its end is kept, since namesakes differ there."""
    if len(name) <= _LONGEST_LABEL:
        return name
    return f"{name[: _LONGEST_LABEL - 9]}…{name[-8:]}"
