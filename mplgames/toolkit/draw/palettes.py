"""The colours of the built-in themes. The light theme is the defaults of `Theme`."""

from typing import Any

DARK: dict[str, Any] = {
    "background": "#14171d",
    "text": "#e8ecf3",
    "muted": "#9aa5b6",
    "panel": "#2a303c",
    "readout": "#252b36",
    "readout_text": "#e8ecf3",
    "accent": "#6aa8ff",
    "good": "#4fd69c",
    "danger": "#ff6b62",
    "tray": "#0c0e12",
    "covered": "#4b5870",
    "opened": "#1d222b",
    "flag": "#ff6b62",
    "mine": "#e8ecf3",
    "digits": (
        *("#1d8ef6", "#99de94", "#ff6959", "#c7a9ff"),
        *("#ffd23f", "#69d2db", "#fffffb", "#7e8c94"),
    ),
    "tiles": (
        *("#46516a", "#c9bd98", "#ffbd63", "#fb8b47", "#d13f2b", "#a81a55"),
        *("#8a43cc", "#2c3fae", "#45b4f0", "#0a7a6e", "#ffd21f", "#2f7d1f"),
        *("#a9c2ff", "#ee86c8", "#6b3a1e", "#7fe0d0", "#ffffff"),
    ),
}

CLASSIC: dict[str, Any] = {
    "background": "#c6c6c6",
    "text": "#000000",
    "muted": "#444444",
    "panel": "#c6c6c6",
    "readout": "#000000",
    "readout_text": "#ff3b30",
    "accent": "#000f9e",
    "good": "#00600f",
    "danger": "#a80000",
    "tray": "#808080",
    "covered": "#c0c0c0",
    "opened": "#c6c6c6",
    "flag": "#ee0000",
    "mine": "#000000",
    "digits": (
        *("#0000ff", "#117e10", "#db0304", "#00007b"),
        *("#780000", "#005161", "#000000", "#6c6a6a"),
    ),
    "tiles": (
        *("#eee4da", "#e6cf9a", "#f2a561", "#e8793a", "#c9402a", "#8f1616"),
        *("#edcf72", "#9cb83a", "#23803f", "#1f9fb5", "#f5c211", "#2648b0"),
        *("#8a3fb5", "#e07ab8", "#5b3a1e", "#8fdcc8", "#202020"),
    ),
    "bevel": True,
}
