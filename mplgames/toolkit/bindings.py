"""Which key does what. The same tables drive the games, the key help and the manual."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Binding(NamedTuple):
    """Keys that call ``getattr(game, action)(*args)``.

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


CURSOR = steering("Move the cursor")
ZOOM = (
    Binding("+ =", "Zoom a big board", "zoom", (1.25,)),
    Binding("-", "Zoom a big board", "zoom", (0.8,)),
    Binding("0", "Show the whole board", "zoom", (0,)),
)
AGENT = (
    Binding("g", "Autoplay", "toggle_autoplay"),
    Binding(".", "One move of autoplay", "step"),
)
COMMON = (
    Binding("n f2 f5", "New game", "new_game"),
    Binding("u z ctrl+z cmd+z", "Undo", "undo"),
    Binding("r y ctrl+y ctrl+Z cmd+Z", "Redo", "redo"),
    Binding("p", "Pause", "pause"),
    Binding("v", "Replay", "toggle_replay"),
    Binding("b", "Records", "open_panel", ("records",)),
    Binding("t", "Next theme", "next_theme"),
    Binding("m", "Menu", "open_panel", ("menu",)),
    Binding("? f1", "Key help", "open_panel", ("help",)),
    Binding("escape", "Close a panel", "dismiss"),
)

_SPELLING = {"up": "↑", "left": "←", "down": "↓", "right": "→", "escape": "Esc", "-": "−"}


def plain(key: str) -> str:
    """Return the name that bindings use for a key event's key. Caps Lock changes nothing."""
    if len(key) == 1:
        return "space" if key == " " else key.lower()
    return key


def spell(key: str) -> str:
    """Return a key as a keyboard shows it."""
    *held, last = key.split("+") if key != "+" else [key]
    held += ["shift"] * (len(last) == 1 and last.isupper())
    return "+".join(_SPELLING.get(part, part.title()) for part in (*held, last))


def table(bindings: Iterable[Binding], most: int = 3) -> list[tuple[str, str]]:
    """Return a row of keys and a label for each label, with at most `most` keys or sets of keys."""
    by_label: dict[str, list[list[str]]] = {}
    for binding in bindings:
        by_label.setdefault(binding.label, []).append([*map(spell, binding.keys.split())])
    rows = []
    for label, spelled in by_label.items():
        # Read across bindings, so that the four arrows come together, then W A S D.
        sets = [
            ("" if all(len(key) == 1 for key in keys) and len(keys) > 3 else " ").join(keys)
            for keys in zip(*spelled, strict=False)
        ]
        rows.append((", ".join(sets[:most]).replace("KHJL", "HJKL"), label))
    return rows
