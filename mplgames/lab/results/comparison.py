"""Several agents' results on the same games."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.tables import Table, Tabular
from ...core.validation import one_of
from .intervals import mean, mean_interval
from .output import format_mean, titled_axes
from .results import Results

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


class Difference(NamedTuple):
    """One agent's mean lead over another, and its 95% confidence interval."""

    mean: float
    low: float
    high: float


class Comparison(Tabular, Mapping[str, Results]):
    """What `compare` returns: each agent's `Results` by name. It prints a row for each."""

    def __init__(self, results: dict[str, Results]) -> None:
        self._results = results

    def __getitem__(self, name: str) -> Results:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    @property
    def measure(self) -> str:
        """What agents are ranked by: "scores" in a game for one with points, or else "won"."""
        return "scores" if next(iter(self.values()))._schedule.is_for_points else "won"

    @property
    def unranked(self) -> list[str]:
        """The agents that are not ranked, since a forfeit may have saved them from losing points.

        If any agent's game ended below its starting score, these are all the agents that forfeited.
        """
        if (
            not any(results.ended_below_start for results in self.values())
            or self.measure != "scores"
        ):
            return []
        return [name for name, results in self.items() if any(results.reasons)]

    def difference(self, name: str, other: str, measure: str | None = None) -> Difference:
        """Return how far one agent leads another in "won" or "scores". By default, in `measure`.

        The agents are compared game by game, so the luck of the boards that they share cancels.
        """
        measure = one_of("measure", measure or self.measure, ("won", "scores"))
        first, second = self[name], self[other]
        if measure == "scores" and {name, other} & set(self.unranked):
            raise ValueError(self._why_unranked(name if name in self.unranked else other))
        _, first_rows, second_rows = np.intersect1d(
            first.numbers, second.numbers, return_indices=True
        )
        leads = (
            getattr(first, measure)[first_rows].astype(float)
            - getattr(second, measure)[second_rows]
        )
        pairs = np.stack([first.originals[first_rows], second.originals[second_rows]], axis=1)
        low, high = mean_interval(leads, len(np.unique(pairs, axis=0)))
        if measure == "won":
            low, high = max(low, -1.0), min(high, 1.0)
        return Difference(mean(leads), low, high)

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each agent and game. Needs pandas."""
        import pandas

        frames = {name: results.to_pandas() for name, results in self.items()}
        return pandas.concat(frames, names=["agent"]).reset_index()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each agent's `measure` with its confidence interval, and return the Axes."""
        from matplotlib import rcParams
        from matplotlib.ticker import PercentFormatter

        played = self._rankable_results()
        if not played:
            raise ValueError("no agent has games that can be ranked, so there is nothing to plot")
        title = f"{played[0].label}: {len(played[0]):,} games, with 95% intervals"
        ax = titled_axes(ax, title, 1.5 + 0.25 * len(played))
        by_wins = self.measure == "won"
        for place, results in enumerate(played):
            interval = results.win_rate_interval if by_wins else results.score_interval
            ax.barh(
                place, results.win_rate if by_wins else results.mean_score, 0.6, color="#56b4e9"
            )
            ax.plot(interval, [place, place], color=rcParams["text.color"], marker="|")
        names = [results.name for results in played]
        ax.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
        ax.set_ylim(len(names) - 0.4, -0.6)
        if not any((results.scores < 0).any() for results in played):
            ax.set_xlim(left=0)  # the interval of a few games may reach below any possible score
        ax.set_xlabel("win rate" if by_wins else f"mean {played[0].score_name}")
        if by_wins:
            ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=None))
        return ax

    def _rankable_results(self) -> list[Results]:
        """Return the results that can be ranked."""
        unranked = self.unranked
        return [results for name, results in self.items() if len(results) and name not in unranked]

    def _why_unranked(self, name: str) -> str:
        return f"{name} is not ranked: points can be lost here, so its forfeits may raise its score"

    def _table(self) -> Table:
        unranked = self.unranked
        played = [name for name in self if len(self[name]) > 1 and name not in unranked]
        ranked = sorted(played, key=lambda name: -mean(getattr(self[name], self.measure)))
        notes = [self._describe_lead(*ranked[:2])] if len(ranked) > 1 else []
        notes += map(self._why_unranked, unranked)
        notes += [note for results in self.values() for note in results.notes()]
        return Table(self._table_rows("time per move", "forfeits"), notes)

    def _table_rows(self, *last_headings: str) -> list[list[str]]:
        """Return the headings and a row for each agent: main statistics, then `last_headings`."""
        first = next(iter(self.values()))
        headings = ["win rate", "95% interval"]
        if first.board.to_move is not None:
            headings += ["wins", "draws", "losses"]
        elif self.measure == "scores":
            headings.insert(0, f"mean {first.score_name}")
        headings += last_headings
        rows = [[f"{first.label}, {len(first):,} games", *headings]]
        for name, results in self.items():
            summary = results.summary()
            rows.append([name, *(summary[heading] for heading in headings)])
        return rows

    def _describe_lead(self, leader: str, second: str) -> str:
        """Return a sentence on how far the best agent leads the second, with the interval."""
        difference = self.difference(leader, second)
        if difference.mean == 0:
            return f"{leader} and {second} are level"
        as_text = "{:.1%}".format if self.measure == "won" else format_mean
        lead, low, high = map(as_text, difference)
        doubt = "" if difference.low > 0 else ", which may be luck"
        return f"{leader} leads {second} by {lead} (95% interval {low} to {high}){doubt}"
