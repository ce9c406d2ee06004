"""What the panels that every game has say: the menu, the key help and the records."""

from typing import TYPE_CHECKING, Any

from .bindings import spell, table
from .widgets import Button, Panel

if TYPE_CHECKING:
    from .game import Game

PAUSED = Panel("Paused", buttons=(Button("pause", label="Resume", lit=True),), on_board=True)


def key_for(game: "Game[Any]", button: Button) -> tuple[str, str]:
    """Return the key that does what a button does and its label, or two empty strings."""
    for binding in game.bindings:
        if (binding.action, binding.args) == (button.action, button.args):
            return spell(binding.keys.split()[0]), binding.label
    return "", ""


def menu(game: "Game[Any]") -> Panel:
    """Return the game's own choices, then those of every game."""
    choices = [Button("new_game", label="New game"), *game.choices()]
    if game.agents():
        choices.append(Button("toggle_autoplay", label="Autoplay", enabled=not game.board.over))
    choices += [
        Button("toggle_replay", label="Replay", enabled=game.session.history.cursor > 0),
        Button("open_panel", ("records",), label="Records"),
        Button("next_theme", label="Next theme"),
    ]
    if game.sound is not None:
        choices.append(Button("toggle_sound", label="Sound", lit=not game.sound.muted))
    return Panel(game.title, menu=tuple((each, key_for(game, each)[0]) for each in choices))


def key_help(game: "Game[Any]") -> Panel:
    """Return what the mouse and the keys do."""
    zoomable = game.screen.camera.zoomable
    bindings = (each for each in game.bindings if zoomable or each.action != "zoom")
    mouse = (*game.mouse_help, *[("Wheel, drag", "Zoom, pan")] * zoomable)
    return Panel("How to play", (*mouse, *table(bindings)))


def records(game: "Game[Any]") -> Panel:
    """Return the records for the present settings."""
    summary = game.recorder.summary()
    rows = [(summary.label, "")]
    if summary.played:
        rows += [
            (f"{summary.played:,}", "played"),
            (f"{summary.won:,}", f"won ({summary.win_rate:.0%})"),
            (f"{summary.streak:,}", f"won in a row (best {summary.best_streak:,})"),
        ]
    scores = [f"{score:,}" for score in summary.top_scores]
    if best := scores or [f"{seconds:.2f} s" for seconds in summary.top_times]:
        rows += [("", ""), ("Best scores" if scores else "Best times", "")]
        rows += [(f"{place}.", each) for place, each in enumerate(best, 1)]
    elif not summary.played:
        rows.append(("No finished games yet.", ""))
    if aid := game.session.history.aid:
        rows += [("", ""), (f"No records from this game: it had {aid}.", "")]
    return Panel("Records", tuple(rows))


PANELS = {"menu": menu, "help": key_help, "records": records}
