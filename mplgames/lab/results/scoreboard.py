"""A player's records as a table, and their progress as a plot."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from ...core.records import Summary, format_score
from ...core.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: Only the most played sets of settings are plotted, so that each plot stays readable.
MAX_PLOTS = 6
_HEADINGS = "Game,Settings,Played,Won,Streak,Best streak,Best time,Best score"


def table(records: Sequence[Summary]) -> str:
    """Return the records as a text table, with a line for each game and set of settings."""
    return Table([_HEADINGS.split(","), *map(_row, records)], left=(0, 1)).as_text()


def plot(records: Sequence[Summary]) -> "Figure":
    """Return a figure of every score or winning time, and of the record as it improved."""
    import matplotlib.pyplot as plt

    shown = sorted(records, key=lambda summary: -len(summary.games))[:MAX_PLOTS]
    cols = 1 if len(shown) < 3 else 2
    rows = ceil(len(shown) / cols)
    fig = plt.figure("Progress", (5.5 * cols, 2.8 * rows), layout="constrained")
    for place, summary in enumerate(shown, 1):
        _plot_one(fig.add_subplot(rows, cols, place), summary)
    return fig


def _row(summary: Summary) -> tuple[str, ...]:
    """Return the table's cells for one game and set of settings."""
    return (
        summary.game,
        summary.label,
        f"{summary.played:,}",
        f"{summary.won:,} ({summary.win_rate:.0%})",
        f"{summary.streak:,}",
        f"{summary.best_streak:,}",
        "-" if summary.best_time is None else f"{summary.best_time:.2f} s",
        "-" if summary.best_score is None else format_score(summary.best_score),
    )


def _plot_one(ax: "Axes", summary: Summary) -> None:
    """Plot each game's score or time for one set of settings, and the best so far."""
    scored = summary.best_score is not None
    values = np.array([game.score if scored else game.seconds for game in summary.games], float)
    numbers = np.arange(1, len(values) + 1)
    better_of = np.fmax if scored else np.fmin
    record = better_of.accumulate(values)
    ax.plot(numbers, values, "o", markersize=4, alpha=0.6, label="game" if scored else "win")
    ax.step(numbers, record, where="post", label="record")
    ax.set_title(f"{summary.game}: {summary.label}", parse_math=False, usetex=False)
    ax.set(xlabel="games played", ylabel="score" if scored else "seconds")
    ax.set_ylim(bottom=None if (values < 0).any() else 0)
    ax.set_xlim(0, len(values) + 1)
    ax.locator_params(axis="x", integer=True)
    ax.legend()
