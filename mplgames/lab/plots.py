"""Pictures of results."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .comparison import Comparison
from .results import Results

#: Told apart with any colour vision.
ENDINGS = {"won": "#0072b2", "lost": "#e69f00", "forfeited": "#777777"}
BINS = 40


def plot_results(results: Results, ax: Axes | None) -> Axes:
    """Draw the scores, stacked by largest tile in 2048 and by ending in other games."""
    if not len(results):
        raise ValueError("no game finished, so there is nothing to plot")
    ax = _axes(ax, height=3.6)
    if tiles := list(results.tile_rates):
        groups = {str(tile): results.top_tiles == tile for tile in tiles}
        colours = [mpl.colormaps["viridis"](shade) for shade in np.linspace(0, 0.9, len(tiles))]
    else:
        forfeited = np.array(list(map(bool, results.reasons)))
        masks = (results.won, ~results.won & ~forfeited, forfeited)
        groups = {name: mask for name, mask in zip(ENDINGS, masks, strict=True) if mask.any()}
        colours = [mpl.colors.to_rgba(ENDINGS[name]) for name in groups]
    # Bins a whole number of points wide, counted down from the top score.
    low, high = int(results.scores.min()), int(results.scores.max())
    width = (high - low) // BINS + 1
    edges = np.arange(high + 0.5, low - width, -width)[::-1].tolist()
    scores = [results.scores[mask] for mask in groups.values()]
    ax.hist(scores, edges, stacked=True, color=colours, label=list(groups))
    ax.legend(title="largest tile" if tiles else None)
    ax.set(xlabel=results.score_name, ylabel="games")
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    outcome = f"mean {results.mean_score:,.0f}" if tiles else f"won {results.win_rate:.1%}"
    _title(ax, f"{results.name} on {results.board.label}: {outcome} in {len(results):,} games")
    return ax


def plot_comparison(comparison: Comparison, ax: Axes | None) -> Axes:
    """Draw a bar for each agent, with its confidence interval."""
    if not (played := [results for results in comparison.values() if len(results)]):
        raise ValueError("no game finished, so there is nothing to plot")
    ax = _axes(ax, height=1.3 + 0.45 * len(played))
    by_wins = comparison.measure == "won"
    for place, results in enumerate(played):
        value = results.win_rate if by_wins else results.mean_score
        interval = results.win_rate_interval if by_wins else results.score_interval
        ax.barh(place, value, height=0.6, color="#56b4e9")
        ax.plot(interval, [place, place], color=mpl.rcParams["text.color"], marker="|")
    names = [results.name for results in played]
    ax.set_yticks(range(len(played)), names, parse_math=False, usetex=False)
    ax.yaxis.set_inverted(True)
    ax.set_xlabel("win rate" if by_wins else f"mean {played[0].score_name}")
    if by_wins:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    _title(ax, f"{played[0].board.label}: {len(played[0]):,} games, with 95% intervals")
    return ax


def _axes(ax: Axes | None, height: float) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(6.4, height), layout="constrained").add_subplot()


def _title(ax: Axes, text: str) -> None:
    ax.set_title(text, fontsize="medium", parse_math=False, usetex=False)
