"""Pictures of results."""

from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from .intervals import Interval

#: Told apart with any colour vision.
ENDINGS = {"won": "#0072b2", "drawn": "#009e73", "lost": "#e69f00", "forfeited": "#777777"}
BINS = 40


def histogram(
    ax: Axes | None,
    groups: Mapping[str, NDArray[Any]],
    xlabel: str,
    title: str,
    legend_title: str | None = None,
) -> Axes:
    """Draw groups of numbers, stacked. Groups are `ENDINGS`, or else in rising order."""
    ax = _axes(ax, height=3.6)
    shades = mpl.colormaps["viridis"](np.linspace(0, 0.9, len(groups)))
    colours = [ENDINGS.get(name, shade) for name, shade in zip(groups, shades, strict=True)]
    values = np.concatenate(list(groups.values()))
    edges = np.histogram_bin_edges(values, BINS).tolist()
    if values.dtype.kind == "i":  # bins a whole number wide, counted down from the top score
        width = np.ptp(values) // BINS + 1
        edges = np.arange(values.max() + 0.5, values.min() - width, -width)[::-1].tolist()
    ax.hist(list(groups.values()), edges, stacked=True, color=colours, label=list(groups))
    ax.legend(title=legend_title)
    ax.set(xlabel=xlabel, ylabel="games")
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    _title(ax, title)
    return ax


def bars(
    ax: Axes | None,
    estimates: Mapping[str, tuple[float, Interval]],
    xlabel: str,
    title: str,
    percent: bool = False,
) -> Axes:
    """Draw a bar for each name, with its confidence interval."""
    ax = _axes(ax, height=1.5 + 0.25 * len(estimates))
    for place, (value, interval) in enumerate(estimates.values()):
        ax.barh(place, value, height=0.6, color="#56b4e9")
        ax.plot(interval, [place, place], color=mpl.rcParams["text.color"], marker="|")
    ax.set_yticks(range(len(estimates)), list(estimates), parse_math=False, usetex=False)
    ax.set_ylim(len(estimates) - 0.4, -0.6)
    ax.set_xlabel(xlabel)
    if percent:
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=None))
    _title(ax, title)
    return ax


def _axes(ax: Axes | None, height: float) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(6.4, height), layout="constrained").add_subplot()


def _title(ax: Axes, text: str) -> None:
    ax.set_title(text, fontsize="medium", parse_math=False, usetex=False)
