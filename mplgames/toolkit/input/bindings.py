"""Which key does what. The same tables drive the games, the key help and the manual."""

from collections.abc import Iterable
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

from ..widgets.values import Button


class Binding(NamedTuple):
    """Keys that call the game's method named `action` with `args`.

    Attributes
    ----------
    keys : str
        matplotlib's names for the keys, split by spaces, the best known first.
    label : str
        What the key help says. Bindings that share a label share a row.
    action : str
    args : tuple
    """

    keys: str
    label: str
    action: str
    args: tuple[Any, ...] = ()


def steering(label: str) -> tuple[Binding, ...]:
    """Bind the arrows, WASD and hjkl to the game's ``steer``."""
    keys = {"up": "w k", "left": "a h", "down": "s j", "right": "d l"}
    return tuple(Binding(f"{way} {more}", label, "steer", (way,)) for way, more in keys.items())


#: The keys that move the cursor.
CURSOR = steering("Move the cursor")
#: The keys that zoom a big board.
ZOOM = (
    Binding("+ =", "Zoom a big board", "zoom", (1.25,)),
    Binding("-", "Zoom a big board", "zoom", (0.8,)),
    Binding("0", "Show the whole board", "zoom", (0,)),
)
#: The keys of autoplay, for a game that has `agents`.
AGENT = (
    Binding("g", "Autoplay", "toggle_autoplay"),
    Binding(".", "One move of autoplay", "step_autoplay"),
)
#: The key of the review, for a game that has a `reviewer`.
REVIEW = (Binding("c", "Review, next mistake", "next_mistake"),)
#: New game, undo, redo, pause, replay, themes and the panels.
COMMON = (
    Binding("n f2 f5", "New game", "new_game"),
    Binding("u z ctrl+z cmd+z", "Undo", "undo"),
    Binding("r y ctrl+y ctrl+Z cmd+Z", "Redo", "redo"),
    Binding("p", "Play or pause", "pause"),
    Binding("v", "Replay", "toggle_replay"),
    Binding("b", "Records", "open_panel", ("records",)),
    Binding("t", "Next theme", "next_theme"),
    Binding(",", "Settings", "open_settings"),
    Binding("m", "Menu", "open_panel", ("menu",)),
    Binding("? f1", "How to play", "open_panel", ("how_to_play",)),
    Binding("escape", "Close a panel", "dismiss"),
)

_SPELLING = {"up": "↑", "left": "←", "down": "↓", "right": "→", "escape": "Esc", "-": "−"}
_SPELLING |= {",": "Comma", ".": "Period", "pageup": "PageUp", "pagedown": "PageDown"}
_FAMILIAR = {"↑ ← ↓ →": "Arrows", "W A S D": "WASD", "K H J L": "HJKL"}


def key_for(bindings: Iterable[Binding], button: Button) -> tuple[str, str]:
    """Return the key that does what a button does and its label, or two empty strings."""
    for binding in bindings:
        if (binding.action, binding.args) == (button.action, button.args):
            return key_label(binding.keys.split()[0]), binding.label
    return "", ""


def key_label(key: str) -> str:
    """Return a key as a keyboard shows it."""
    *held, last = key.split("+") if key != "+" else [key]
    if len(last) == 1 and last.isupper():
        held.append("shift")
    return "+".join(_SPELLING.get(part, part.title()) for part in (*held, last))


def table(bindings: Iterable[Binding], width: int = 28) -> list[tuple[str, str]]:
    """Return a row for each label: as many of its keys as fit in `width` letters, and the label."""
    by_label: dict[str, list[list[str]]] = {}
    for binding in bindings:
        by_label.setdefault(binding.label, []).append([*map(key_label, binding.keys.split())])
    rows = []
    for label, spelled in by_label.items():
        # Read across bindings, so that the four arrows come together, then W A S D.
        sets = [" ".join(keys).strip() for keys in zip_longest(*spelled, fillvalue="")]
        joined = accumulate((_FAMILIAR.get(keys, keys) for keys in sets), "{}, {}".format)
        first, *longer = joined
        rows.append(([first, *(keys for keys in longer if len(keys) <= width)][-1], label))
    return rows
