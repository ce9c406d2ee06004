"""A still picture of a position."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..toolkit.still import Still
from ..toolkit.theme import Theme
from . import appearance
from .position import Position


def plot_position(
    position: Position,
    ax: Axes | None,
    *,
    theme: str | Theme = "light",
    labels: bool = False,
    odds: bool = False,
) -> Axes:
    """Do the work of `Position.plot`."""
    theme = Theme.named(theme)
    covered = appearance.odds_codes(position)[0] if odds else appearance.COVERED
    codes = np.where(position.covered, covered, position.numbers.astype(np.int16))
    codes[position.flags] = appearance.FLAG
    look = partial(appearance.look, theme=theme)
    return Still(codes, look, theme, appearance.CUT, position.grid.kind == "hex", labels).show(ax)
