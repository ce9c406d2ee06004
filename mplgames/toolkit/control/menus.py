"""What the panels that every game has say: the menu, the help, the records and sharing."""

import textwrap
from operator import attrgetter
from typing import Any

from ...core.records import Entry, format_score
from ..draw.text import wrap
from ..input.bindings import key_for, table
from ..widgets.values import Button, Panel
from .checks import call_for_many, overrides
from .controller import Controller

#: How many games a page of the records lists, and how many its chart shows.
GAMES_LISTED, GAMES_CHARTED = 5, 100
_PARAGRAPH_WIDTH = 26  # in units of the font size
#: What a finger does in place of each of the mouse's gestures. The help leaves out any other.
_BY_FINGER = {
    "click": "Tap",
    "right click": "Long press",
    "drag": "Drag",
    "middle drag": "Two-finger drag",
    "wheel": "Pinch",
}


def menu(control: Controller[Any]) -> Panel:
    """Return the game's own choices among those of every game."""
    game, driver = control.game, control.driver
    has_moves, is_over = driver.whole.cursor > 0, driver.whole.board.over
    choices = [
        Button("new_game", label="New game"),
        Button("retry", label="Retry this board", enabled=has_moves),
        *call_for_many(Button, game.choices),
        Button("open_settings", label="Settings"),
    ]
    if game.agents():
        choices.append(Button("toggle_autoplay", label="Autoplay", enabled=not is_over))
    choices.append(Button("toggle_replay", label="Replay", enabled=has_moves))
    if game.keeps_records:
        choices.append(Button("open_panel", ("records",), label="Records"))
    choices += [
        Button("open_panel", ("share",), label="Share or save"),
        Button("next_theme", label="Next theme"),
    ]
    rows = []
    for row in call_for_many(Button, game.menu, tuple(choices)):
        key = "" if game.ui.touch else key_for(game.bindings, row)[0]
        rows.append((row._replace(enabled=row.enabled and row.action not in driver.refused), key))
    return Panel(game.title, menu=tuple(rows))


def how_to_play(control: Controller[Any]) -> Panel:
    """Return the goal and what the mouse or a finger does, or the keys if there is no goal."""
    game = control.game
    mouse = [*game.mouse_help]
    if game.ui.zoomable:
        mouse.append(("Wheel", "Zoom"))
        mouse.append(("Middle drag" if overrides(game, "drag") else "Drag", "Pan"))
    if game.ui.touch:
        mouse = [(words, effect) for each, effect in mouse if (words := _by_finger(each))]
    if not game.goal:
        return Panel("How to play", (*mouse, *keys(control).rows))
    goal = [(line, "") for line in wrap(game.goal, _PARAGRAPH_WIDTH)]
    rows = (*goal, ("", ""), *mouse) if mouse else tuple(goal)
    to_keys = Button("open_panel", ("keys",), label="Keys", lit=True)
    return Panel("How to play", rows, buttons=(to_keys, Button("dismiss", label="Close")))


def _by_finger(gestures: str) -> str:
    found = (_BY_FINGER.get(each.strip().lower()) for each in gestures.split(","))
    return ", ".join(filter(None, found)).capitalize()


def keys(control: Controller[Any]) -> Panel:
    """Return what the keys do, apart from those that this game has no use for."""
    game = control.game
    is_useful = {"zoom": game.ui.zoomable, "step_once": game.tick_seconds}
    bindings = [each for each in game.bindings if is_useful.get(each.action, True)]
    if not game.keeps_records:
        bindings = [each for each in bindings if each.args != ("records",)]
    return Panel("Keys", tuple(table(bindings)))


def share(control: Controller[Any]) -> Panel:
    """Return the board's ID, and the ways to take it or the whole game away."""
    rows = ["A save holds every move, to play on or to replay."]
    buttons = [Button("save_here", label="Save game", lit=True)]
    if board_id := control.game.board_id():
        rows += ["The ID gives anyone this board:", *textwrap.wrap(board_id[:200], 40)]
        if len(board_id) > 200:
            rows[-1] = rows[-1][:-1] + "…"
        buttons.append(Button("copy_id", label="Copy ID"))
    return Panel("Share or save", tuple((row, "") for row in rows), buttons=tuple(buttons))


def records(control: Controller[Any], order: str = "best", page: int = 0) -> Panel:
    """Return the records for the present settings, with a page of the "best" or "latest" games."""
    summary = control.recorder.summary()
    on_show = control.driver.whole
    rows = []
    if on_show.help_used or on_show.ended:  # set apart from the list, which has other games
        rows += [(f"This game · {control.recorder.outcome_of(on_show)}", ""), ("", "")]
    if summary.label:
        rows.append((summary.label[:1].upper() + summary.label[1:], ""))
    if summary.played:
        wins = f"Won {summary.won:,} of {summary.played:,} ({summary.win_rate:.0%})"
        rows.append((f"{wins} · {summary.streak:,} in a row (best {summary.best_streak:,})", ""))
    if not summary.games:
        return Panel("Records", (*rows, ("No finished games yet.", "")))

    by_score = summary.best_score is not None
    figure = attrgetter("score" if by_score else "seconds")
    ranked = [entry for entry in summary.games if figure(entry) is not None]
    chart = tuple(float(figure(entry)) for entry in ranked)
    if len(chart) > 1:
        rows.append(("Scores, game by game" if by_score else "Winning times, game by game", ""))
    ranked.sort(key=figure, reverse=by_score)
    listed = ranked if order == "best" and ranked else summary.games[::-1]
    shown = listed[page * GAMES_LISTED :][:GAMES_LISTED]
    has_more = len(listed) > (page + 1) * GAMES_LISTED
    buttons = (
        Button("open_panel", ("records", "best"), label="Best", lit=listed is ranked),
        Button("open_panel", ("records", "latest"), label="Latest", lit=listed is not ranked),
        Button("open_panel", ("records", order, page + 1), label="More", enabled=has_more),
    )
    return Panel(
        "Records",
        tuple(rows),
        menu=tuple(_game_row(entry, entry.id == on_show.id) for entry in shown),
        buttons=buttons,
        chart=chart[-GAMES_CHARTED:] if len(chart) > 1 else (),
    )


def _game_row(entry: Entry, is_on_show: bool) -> tuple[Button, str]:
    """Return a row that opens a recorded game, if its moves are still kept."""
    if entry.score is not None:
        words = [format_score(entry.score)]
    else:
        words = [f"{entry.seconds:.2f} s" if entry.seconds else str(entry.result).capitalize()]
    for name, value in list(entry.figures.items())[:2]:
        words.append(f"{name} {round(value, 2):,g}")
    button = Button("open_kept_game", (entry.id,), label=" · ".join(words), enabled=entry.kept)
    return button, "This game" if is_on_show else f"{entry.date:%Y-%m-%d}"
