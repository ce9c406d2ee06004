"""The colours of a game."""

import dataclasses
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb, to_rgba
from matplotlib.typing import ColorType

from ...core.validation import boolean, one_of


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
        The gaps between cells.
    covered, opened : color
        Raised cells, and flat cells.
    flag, mine : color
        A bright symbol on a cell, and a plain symbol.
    digits : sequence of 8 colors
        The numbers 1 to 8. The built-in ones stay distinct with any kind of colour blindness.
    tiles : sequence of colors
        One for each kind of tile, from the lowest up. They repeat if a game has more kinds.
    bevel : bool
        Whether cells and buttons look three-dimensional, with light and dark edges.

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
        """Validate every field, and convert each colour to a hex string."""
        for field in dataclasses.fields(self):
            checked = _checked_field(field.name, getattr(self, field.name))
            object.__setattr__(self, field.name, checked)  # the dataclass is frozen
        if len(self.digits) != 8:
            raise ValueError(f"digits must be 8 colours, not {len(self.digits)}")

    @classmethod
    def named(cls, theme: "str | Theme") -> "Theme":
        """Return the "light", "dark" or "classic" theme. A `Theme` is returned as it is."""
        return theme if isinstance(theme, Theme) else THEMES[one_of("theme", theme, THEMES)]

    def replace(self, **colors: Any) -> "Theme":
        """Return a copy of this theme with some colours changed."""
        return dataclasses.replace(self, **colors)


def _checked_field(name: str, value: Any) -> bool | str | tuple[str, ...]:
    """Return the value of a `Theme` field with its colours as hex strings, or raise ValueError."""
    if name == "bevel":
        return boolean(name, value)
    if name not in ("digits", "tiles"):
        return _checked_color(name, value)
    if isinstance(value, str) or not np.iterable(value) or not list(value):
        raise ValueError(f"{name} must be a list of colours, not {value!r}")
    return tuple(_checked_color(name, color) for color in value)


def _checked_color(name: str, value: ColorType) -> str:
    """Return a colour as a hex string, or raise a ValueError that names the field."""
    if not is_color_like(value):
        raise ValueError(f"{name} must be a colour, not {value!r}")
    return to_hex(value)


@lru_cache(maxsize=1024)
def mix(color: str, other: str, share: float) -> str:
    """Return a blend of two colours. `share` is the fraction of `other`, from 0 to 1."""
    return to_hex(tuple(np.multiply(to_rgb(color), 1 - share) + np.multiply(to_rgb(other), share)))


def faded(color: str, alpha: float) -> str:
    """Return a colour with the opacity `alpha`, as a hex string."""
    return to_hex((color, alpha), keep_alpha=True)


def bevel_edges(color: str) -> tuple[str, str]:
    """Return the light and dark edge colours for a bevel. They are translucent if `color` is."""
    if to_rgba(color)[3] < 1:
        return faded("white", 0.9), faded("black", 0.38)
    return mix(color, "white", 0.9), mix(color, "black", 0.38)


@lru_cache(maxsize=1024)
def ink_on(color: str) -> str:
    """Return black or white, whichever is more legible on `color`: 4.5:1 contrast or more."""
    # The relative luminance of an sRGB colour, as WCAG defines it.
    rgb = np.array(to_rgb(color))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    luminance = linear @ (0.2126, 0.7152, 0.0722)
    if luminance < 0.18:
        return "#ffffff"
    return "#000000" if luminance < 0.3 else "#23262e"  # softer, where there is contrast to spare


_DARK = Theme(
    background="#14171d",
    text="#e8ecf3",
    muted="#9aa5b6",
    panel="#2a303c",
    readout="#252b36",
    readout_text="#e8ecf3",
    accent="#6aa8ff",
    good="#4fd69c",
    danger="#ff6b62",
    tray="#0c0e12",
    covered="#4b5870",
    opened="#1d222b",
    flag="#ff6b62",
    mine="#e8ecf3",
    digits=(
        *("#1d8ef6", "#99de94", "#ff6959", "#c7a9ff"),
        *("#ffd23f", "#69d2db", "#fffffb", "#7e8c94"),
    ),
    tiles=(
        *("#46516a", "#c9bd98", "#ffbd63", "#fb8b47", "#d13f2b", "#a81a55"),
        *("#8a43cc", "#2c3fae", "#45b4f0", "#0a7a6e", "#ffd21f", "#2f7d1f"),
        *("#a9c2ff", "#ee86c8", "#6b3a1e", "#7fe0d0", "#ffffff"),
    ),
)
_CLASSIC = Theme(
    background="#c6c6c6",
    text="#000000",
    muted="#444444",
    panel="#c6c6c6",
    readout="#000000",
    readout_text="#ff3b30",
    accent="#000f9e",
    good="#00600f",
    danger="#a80000",
    tray="#808080",
    covered="#c0c0c0",
    opened="#c6c6c6",
    flag="#ee0000",
    mine="#000000",
    digits=(
        *("#0000ff", "#117e10", "#db0304", "#00007b"),
        *("#780000", "#005161", "#000000", "#6c6a6a"),
    ),
    tiles=(
        *("#eee4da", "#e6cf9a", "#f2a561", "#e8793a", "#c9402a", "#8f1616"),
        *("#edcf72", "#9cb83a", "#23803f", "#1f9fb5", "#f5c211", "#2648b0"),
        *("#8a3fb5", "#e07ab8", "#5b3a1e", "#8fdcc8", "#202020"),
    ),
    bevel=True,
)
THEMES = {"light": Theme(), "dark": _DARK, "classic": _CLASSIC}
