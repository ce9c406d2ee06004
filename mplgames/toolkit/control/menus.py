"""The contents of the panels that every game has: the menu, the help, sharing and the records.

The action ``open_panel`` looks these functions up by name.
"""

import textwrap
from operator import attrgetter
from typing import Any

from ...core.records import Entry, format_score
from ..draw.text import wrap
from ..input.bindings import key_for, table
from ..widgets.values import Button, Panel
from .controller import Controller
from .hook_calls import call_tuple_hook, overrides_hook

#: How many games each page of the records lists.
GAMES_PER_PAGE = 5
#: How many of the latest games the chart in the records shows.
GAMES_CHARTED = 100
#: How many statistics, such as 3BV/s, are shown in a game's row of the records.
STATISTICS_PER_ROW = 2
_PARAGRAPH_WIDTH = 26  # in units of the font size
_MAX_ID_LENGTH = 200  # a longer board ID is shown cut short
_ID_LINE_LENGTH = 40
_BLANK_ROW = ("", "")
#: The touch gesture for each mouse gesture. On a touch screen the help omits all other gestures.
_TOUCH_GESTURES = {
    "click": "Tap",
    "right click": "Long press",
    "drag": "Drag",
    "middle drag": "Two-finger drag",
    "wheel": "Pinch",
}


def menu(control: Controller[Any]) -> Panel:
    """Return the main menu, with the standard rows and those from the game's `choices` hook."""
    game = control.game
    history = control.driver.full_history
    has_moves = history.cursor > 0
    choices = [
        Button("new_game", label="New game"),
        Button("retry", label="Retry this board", enabled=has_moves),
        *call_tuple_hook(Button, game.choices),
        Button("open_settings", label="Settings"),
    ]
    if game.agents():
        choices.append(Button("toggle_autoplay", label="Autoplay", enabled=not history.board.over))
    choices.append(Button("toggle_replay", label="Replay", enabled=has_moves))
    if game.keeps_records:
        choices.append(Button("open_panel", ("records",), label="Records"))
    choices += [
        Button("open_panel", ("share",), label="Share or save"),
        Button("next_theme", label="Next theme"),
    ]
    rows = []
    for button in call_tuple_hook(Button, game.menu, tuple(choices)):
        key, _ = key_for(game.bindings, button)
        enabled = button.enabled and button.action not in control.driver.refused_actions
        rows.append((button._replace(enabled=enabled), "" if game.ui.touch else key))
    return Panel(game.title, menu=tuple(rows))


def how_to_play(control: Controller[Any]) -> Panel:
    """Return the help panel, with the game's goal and its mouse or touch gestures.

    If the game has no `goal`, the panel lists the keys in its place.
    """
    game = control.game
    gestures = list(game.mouse_help)
    if game.ui.zoomable:
        gestures.append(("Wheel", "Zoom"))
        gestures.append(("Middle drag" if overrides_hook(game, "drag") else "Drag", "Pan"))
    if game.ui.touch:
        translated = [(_touch_gestures_for(names), effect) for names, effect in gestures]
        gestures = [(names, effect) for names, effect in translated if names]
    if not game.goal:
        return Panel("How to play", (*gestures, *keys(control).rows))
    rows = [(line, "") for line in wrap(game.goal, _PARAGRAPH_WIDTH)]
    if gestures:
        rows += [_BLANK_ROW, *gestures]
    buttons = (
        Button("open_panel", ("keys",), label="Keys", lit=True),
        Button("dismiss", label="Close"),
    )
    return Panel("How to play", tuple(rows), buttons=buttons)


def _touch_gestures_for(mouse_gestures: str) -> str:
    """Translate comma-separated mouse gestures to touch gestures, omitting those that have none."""
    names = [name.strip().lower() for name in mouse_gestures.split(",")]
    touch_gestures = [_TOUCH_GESTURES[name] for name in names if name in _TOUCH_GESTURES]
    return ", ".join(touch_gestures).capitalize()


def keys(control: Controller[Any]) -> Panel:
    """Return the panel that lists the key bindings, except those that do nothing in this game."""
    game = control.game
    applies = {"zoom": game.ui.zoomable, "step_once": bool(game.tick_seconds)}
    bindings = [binding for binding in game.bindings if applies.get(binding.action, True)]
    if not game.keeps_records:
        bindings = [binding for binding in bindings if binding.args != ("records",)]
    return Panel("Keys", tuple(table(bindings)))


def share(control: Controller[Any]) -> Panel:
    """Return the "Share or save" panel, with buttons to save the game and copy the board's ID."""
    lines = ["A save holds every move, to play on or to replay."]
    buttons = [Button("save_here", label="Save game", lit=True)]
    board_id = control.game.board_id()
    if board_id:
        lines.append("The ID gives anyone this board:")
        lines += textwrap.wrap(board_id[:_MAX_ID_LENGTH], _ID_LINE_LENGTH)
        if len(board_id) > _MAX_ID_LENGTH:
            lines[-1] = lines[-1][:-1] + "…"
        buttons.append(Button("copy_id", label="Copy ID"))
    return Panel("Share or save", tuple((line, "") for line in lines), buttons=tuple(buttons))


def records(control: Controller[Any], order: str = "best", page: int = 0) -> Panel:
    """Return the records panel for the current settings, with totals, a chart and a page of games.

    `order` is "best" or "latest", and `page` counts from 0.
    """
    summary = control.recorder.summary()
    displayed = control.driver.full_history
    rows = []
    if displayed.help_used or displayed.ended:
        # The blank row separates this note from the list, which has other games too.
        rows += [(f"This game · {control.recorder.outcome_of(displayed)}", ""), _BLANK_ROW]
    if summary.label:
        rows.append((summary.label[:1].upper() + summary.label[1:], ""))
    if summary.played:
        wins = f"Won {summary.won:,} of {summary.played:,} ({summary.win_rate:.0%})"
        rows.append((f"{wins} · {summary.streak:,} in a row (best {summary.best_streak:,})", ""))
    if not summary.games:
        return Panel("Records", (*rows, ("No finished games yet.", "")))

    by_score = summary.best_score is not None
    value_of = attrgetter("score" if by_score else "seconds")
    rankable = [entry for entry in summary.games if value_of(entry) is not None]
    chart: tuple[float, ...] = ()
    if len(rankable) > 1:
        chart = tuple(float(value_of(entry)) for entry in rankable[-GAMES_CHARTED:])
        rows.append(("Scores, game by game" if by_score else "Winning times, game by game", ""))

    lists_best = order == "best" and bool(rankable)
    games = sorted(rankable, key=value_of, reverse=by_score) if lists_best else summary.games[::-1]
    start = page * GAMES_PER_PAGE
    end = start + GAMES_PER_PAGE
    buttons = (
        Button("open_panel", ("records", "best"), label="Best", lit=lists_best),
        Button("open_panel", ("records", "latest"), label="Latest", lit=not lists_best),
        Button("open_panel", ("records", order, page + 1), label="More", enabled=len(games) > end),
    )
    return Panel(
        "Records",
        tuple(rows),
        menu=tuple(_record_row(entry, entry.id == displayed.id) for entry in games[start:end]),
        buttons=buttons,
        chart=chart,
    )


def _record_row(entry: Entry, is_displayed: bool) -> tuple[Button, str]:
    """Return a recorded game's menu row: a button that replays it, and its date or "This game".

    The button is disabled if the game's moves are no longer stored.
    """
    if entry.score is not None:
        parts = [format_score(entry.score)]
    elif entry.seconds:
        parts = [f"{entry.seconds:.2f} s"]
    else:
        parts = [str(entry.result).capitalize()]
    for name, value in list(entry.figures.items())[:STATISTICS_PER_ROW]:
        parts.append(f"{name} {round(value, 2):,g}")
    button = Button("open_kept_game", (entry.id,), label=" · ".join(parts), enabled=entry.kept)
    return button, "This game" if is_displayed else f"{entry.date:%Y-%m-%d}"
