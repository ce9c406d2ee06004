"""Which key does what. The same tables drive the games, the key help and the manual."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

from ..widgets.values import Button


class Binding(NamedTuple):
    """Keys that call the game's method named `action` with `args`.

    Attributes
    ----------
    keys : str
        matplotlib's names for the keys, separated by spaces, with the best known first.
    label : str
        The description in the key help. Bindings with the same label share a row.
    action : str
    args : tuple
    """

    keys: str
    label: str
    action: str
    args: tuple[Any, ...] = ()


def steering(label: str) -> tuple[Binding, ...]:
    """Return bindings that call the game's ``steer`` from the arrows, WASD and hjkl."""
    letters = {"up": "w k", "left": "a h", "down": "s j", "right": "d l"}
    return tuple(
        Binding(f"{direction} {keys}", label, "steer", (direction,))
        for direction, keys in letters.items()
    )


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

#: The keys whose label is not simply matplotlib's name with a capital.
_KEY_LABELS = {
    "up": "↑",
    "left": "←",
    "down": "↓",
    "right": "→",
    "escape": "Esc",
    "-": "−",
    ",": "Comma",
    ".": "Period",
    "pageup": "PageUp",
    "pagedown": "PageDown",
}
#: Groups of keys that have a well-known name.
_GROUP_NAMES = {"↑ ← ↓ →": "Arrows", "W A S D": "WASD", "K H J L": "HJKL"}


def key_for(bindings: Iterable[Binding], button: Button) -> tuple[str, str]:
    """Return the key and label of the binding with a button's action, or two empty strings."""
    for binding in bindings:
        if (binding.action, binding.args) == (button.action, button.args):
            return key_label(binding.keys.split()[0]), binding.label
    return "", ""


def key_label(key: str) -> str:
    """Turn matplotlib's name for a key into a label, such as "ctrl+Z" into "Ctrl+Shift+Z"."""
    *modifiers, last = key.split("+") if key != "+" else [key]
    if len(last) == 1 and last.isupper():
        modifiers.append("shift")
    return "+".join(_KEY_LABELS.get(part, part.title()) for part in (*modifiers, last))


def table(bindings: Iterable[Binding], width: int = 28) -> list[tuple[str, str]]:
    """Return the rows of the key help as ``(keys, label)``, one row for each distinct label.

    A row lists its best known keys, and then as many alternatives as fit in `width` characters.
    """
    keys_by_label: dict[str, list[list[str]]] = {}
    for binding in bindings:
        keys = [key_label(key) for key in binding.keys.split()]
        keys_by_label.setdefault(binding.label, []).append(keys)
    rows = []
    for label, key_lists in keys_by_label.items():
        # Read across bindings, so that the four arrows come together, then W A S D.
        groups = [" ".join(group).strip() for group in zip_longest(*key_lists, fillvalue="")]
        listed, *alternatives = (_GROUP_NAMES.get(group, group) for group in groups)
        for alternative in alternatives:
            longer = f"{listed}, {alternative}"
            if len(longer) > width:
                break
            listed = longer
        rows.append((listed, label))
    return rows
