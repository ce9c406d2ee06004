"""Several agents' results on the same games."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.validation import one_of
from .intervals import mean, mean_interval
from .results import Results
from .tables import Table, tabulate

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


class Difference(NamedTuple):
    """One agent's mean lead over another, and its 95% confidence interval."""

    mean: float
    low: float
    high: float


class Comparison(Mapping[str, Results]):
    """What `compare` returns: each agent's `Results` by name. It prints as one table."""

    def __init__(self, results: dict[str, Results]) -> None:
        self._results = results

    def __getitem__(self, name: str) -> Results:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return self._table().as_text()

    def _repr_html_(self) -> str:
        return self._table().as_html()

    @property
    def measure(self) -> str:
        """What agents are ranked by: "scores" in a game that has points, or else "won"."""
        return "won" if next(iter(self.values())).board.score is None else "scores"

    def difference(self, name: str, other: str, measure: str | None = None) -> Difference:
        """Return how far one agent leads another in "won" or "scores". By default, in `measure`.

        The agents are compared game by game, so the luck of the boards that they share cancels.
        """
        measure = one_of("measure", measure or self.measure, ("won", "scores"))
        first, second = self[name], self[other]
        _, here, there = np.intersect1d(first.seeds, second.seeds, return_indices=True)
        leads = getattr(first, measure)[here].astype(float) - getattr(second, measure)[there]
        return Difference(mean(leads), *mean_interval(leads))

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each agent and game. Needs pandas."""
        import pandas

        frames = {name: results.to_pandas() for name, results in self.items()}
        return pandas.concat(frames, names=["agent"]).reset_index()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each agent's `measure` with its confidence interval, and return the Axes."""
        from .plots import plot_comparison

        return plot_comparison(self, ax)

    def _table(self) -> Table:
        played = [name for name in self if len(self[name]) > 1]
        ranked = sorted(played, key=lambda name: -mean(getattr(self[name], self.measure)))
        return tabulate(list(self.values()), [self._verdict(*ranked[:2])] if ranked[1:] else [])

    def _verdict(self, leader: str, second: str) -> str:
        difference = self.difference(leader, second)
        if difference.mean == 0:
            return f"{leader} and {second} are level"
        lead, low, high = (
            format(x, ".1%" if self.measure == "won" else ",.1f") for x in difference
        )
        doubt = "" if difference.low > 0 else ", which may be luck"
        return f"{leader} leads {second} by {lead} (95% interval {low} to {high}){doubt}"
