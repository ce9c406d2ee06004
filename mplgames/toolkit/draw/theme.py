"""The colours of a game."""

import dataclasses
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb
from matplotlib.typing import ColorType

from ...core.validation import boolean, one_of
from . import palettes


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Theme:
    """A set of colours, each in any form that matplotlib knows. The defaults are the light theme.

    Parameters
    ----------
    background, text, muted : color
        The figure, its text, and its less important text.
    panel : color
        Buttons and pop-up panels.
    readout, readout_text : color
        The counters in the status bar.
    accent, good, danger : color
        Highlights: neutral, safe and fatal.
    tray : color
        What shows between cells.
    covered, opened : color
        Cells that stand out, and cells that lie flat.
    flag, mine : color
        A bright mark on a cell, and a plain one.
    digits : sequence of 8 colors
        The numbers 1 to 8. The built-in ones stay distinct with any kind of colour blindness.
    tiles : sequence of colors
        Kinds of tile, from the lowest up. A game with more kinds uses them again.
    bevel : bool
        Whether cells and buttons are slabs with lit and shaded edges.

    Examples
    --------
    >>> Theme.named("dark").replace(accent="gold").accent
    '#ffd700'
    """

    background: Any = "#f3f5f9"
    text: Any = "#1f2733"
    muted: Any = "#5d6879"
    panel: Any = "#ffffff"
    readout: Any = "#e2e7f0"
    readout_text: Any = "#1f2733"
    accent: Any = "#2160d8"
    good: Any = "#087a4f"
    danger: Any = "#d42f2f"
    tray: Any = "#dce2ec"
    covered: Any = "#a5b7d4"
    opened: Any = "#fafbfd"
    flag: Any = "#d81f26"
    mine: Any = "#1f2733"
    digits: Sequence[Any] = (
        *("#315bdd", "#028459", "#d8321b", "#451e87"),
        *("#70201c", "#004056", "#15171c", "#727084"),
    )
    tiles: Sequence[Any] = (
        *("#ffffff", "#fde9a9", "#ffbd63", "#fb8b47", "#d13f2b", "#a81a55", "#8a43cc", "#2c3fae"),
        *("#45b4f0", "#0a7a6e", "#ffd21f", "#2f7d1f", "#16335c", "#ee86c8", "#6b3a1e", "#7fe0d0"),
        "#17191f",
    )
    bevel: bool = False

    def __post_init__(self) -> None:
        values = vars(self)
        for name, value in values.items():
            if name == "bevel":
                values[name] = boolean(name, value)
            elif name not in ("digits", "tiles"):
                values[name] = _color(name, value)
            elif isinstance(value, str) or not np.iterable(value) or not list(value):
                raise ValueError(f"{name} must be a list of colours, not {value!r}")
            else:
                values[name] = tuple(_color(name, each) for each in value)
        if len(self.digits) != 8:
            raise ValueError(f"digits must be 8 colours, not {len(self.digits)}")

    @classmethod
    def named(cls, theme: "str | Theme") -> "Theme":
        """Return the "light", "dark" or "classic" theme. A `Theme` is returned as it is."""
        return theme if isinstance(theme, Theme) else THEMES[one_of("theme", theme, THEMES)]

    def replace(self, **colors: Any) -> "Theme":
        """Return this theme with some colours changed."""
        return dataclasses.replace(self, **colors)


def _color(name: str, value: ColorType) -> str:
    if not is_color_like(value):
        raise ValueError(f"{name} must be a colour, not {value!r}")
    return to_hex(value)


@lru_cache(maxsize=1024)
def mix(color: str, other: str, share: float) -> str:
    """Return `color` with a `share` of `other` stirred in."""
    return to_hex(tuple(np.multiply(to_rgb(color), 1 - share) + np.multiply(to_rgb(other), share)))


def faded(color: str, alpha: float) -> str:
    """Return a see-through colour."""
    return to_hex((color, alpha), keep_alpha=True)


@lru_cache(maxsize=1024)
def ink_on(color: str) -> str:
    """Return black or white, whichever has more contrast with `color`: always 4.5 to 1 or more."""
    rgb = np.array(to_rgb(color))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    luminance = linear @ (0.2126, 0.7152, 0.0722)
    if luminance < 0.18:
        return "#ffffff"
    return "#000000" if luminance < 0.3 else "#23262e"  # softer, where there is contrast to spare


THEMES = {"light": Theme(), "dark": Theme(**palettes.DARK), "classic": Theme(**palettes.CLASSIC)}
