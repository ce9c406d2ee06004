"""What keys and buttons do in every game."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ...core.records import kept_game
from ...core.storage.saves import write_save
from ..draw.theme import THEMES
from ..widgets.values import Message, Panel
from . import menus
from .controller import Controller, check_board
from .settings_form import SettingsForm

_Action = TypeVar("_Action", bound=Callable[..., None])
_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
#: With a panel open these only close it, since they would otherwise play blind.
_ONLY_CLOSE = ("steer", "confirm", "click_cursor", "dismiss")
#: These leave the panel open, or deal with it themselves.
_ON_PANELS = ("open_panel", "open_settings", "select_setting", "step_setting", "apply_settings")

#: The actions that every game has, besides its own methods.
BUILT_IN: dict[str, Callable[..., None]] = {}


def built_in(action: _Action) -> _Action:
    """Add a function of the controller to `BUILT_IN`."""
    BUILT_IN[action.__name__] = action
    return action


def check_action(game_class: type, action: str) -> None:
    """Raise ValueError unless an action is a method of the game, or built in."""
    if not callable(getattr(game_class, action, None)) and action not in BUILT_IN:
        raise ValueError(f"{game_class.__name__} has no method {action!r} for a key or a button")


def perform(control: Controller[Any], action: str, *args: Any) -> None:
    """Do what a key or a button stands for. A method of the game comes before a built-in action."""
    game, ui = control.game, control.ui
    check_action(type(game), action)
    if ui.panel and action not in _ON_PANELS:
        panel, ui.panel = ui.panel, None
        if action == "confirm" and isinstance(panel, Panel) and panel.buttons:
            ui.panel = panel
            perform(control, panel.buttons[0].action, *panel.buttons[0].args)
        if action in _ONLY_CLOSE:
            return
    if ui.replay and action == "steer":
        ui.replay.steer(*args)
    elif callable(method := getattr(type(game), action, None)):
        method(game, *args)
    else:
        BUILT_IN[action](control, *args)


# The cursor


@built_in
def steer(control: Controller[Any], direction: str) -> None:
    """Show the cursor, or move it."""
    ui, (rows, cols) = control.ui, control.session.board.shape
    row, col = ui.cursor or (rows // 2, cols // 2)
    if ui.cursor_shows:
        row, col = row + _STEPS[direction][0], col + _STEPS[direction][1]
    ui.cursor, ui.cursor_shows = (min(max(row, 0), rows - 1), min(max(col, 0), cols - 1)), True
    control.look_at(ui.cursor)


@built_in
def click_cursor(control: Controller[Any], button: str) -> None:
    """Click the cursor's cell. If the cursor was hidden, just show it."""
    if control.ui.cursor and control.ui.cursor_shows:
        control.game.click(*control.ui.cursor, button)
    else:
        steer(control, "up")


@built_in
def confirm(control: Controller[Any]) -> None:
    """Play or pause a replay, press a panel's first button, or click the cursor's cell."""
    if control.ui.replay:
        control.ui.replay.toggle()
    elif (panel := control.composer.panel()) and panel.buttons:
        perform(control, panel.buttons[0].action, *panel.buttons[0].args)
    elif not control.game.swipes:
        click_cursor(control, "left")


@built_in
def dismiss(control: Controller[Any]) -> None:
    """Leave a replay, autoplay or a pause, or close the game's own panel."""
    if control.ui.replay:
        control.ui.replay.close()
    elif control.autoplay:
        control.autoplay.stop()
    elif control.session.history.paused:
        control.pause()
    else:
        control.ui.overlay_closed = True


# Drivers


@built_in
def toggle_autoplay(control: Controller[Any]) -> None:
    """Start, pause or resume autoplay."""
    if control.autoplay:
        control.pause()
    elif not control.session.board.over:
        perform(control, "autoplay")


@built_in
def step_autoplay(control: Controller[Any]) -> None:
    """Let the agent make one move."""
    if not control.autoplay:
        perform(control, "autoplay")
    if control.autoplay:
        control.autoplay.step()


@built_in
def toggle_replay(control: Controller[Any]) -> None:
    """Start or leave a replay."""
    if control.ui.replay:
        control.ui.replay.close()
    elif control.session.history.cursor:
        control.start_replay().toggle()


@built_in
def scrub(control: Controller[Any], share: float) -> None:
    """Move a replay's slider."""
    if control.ui.replay:
        control.ui.replay.scrub(share)


@built_in
def next_mistake(control: Controller[Any]) -> None:
    """Review a finished game or a replay, or go on to its next mistake."""
    own, reviewer = control.session.history, control.game.reviewer()
    if reviewer is None:
        control.say(Message("A game with these rules has no review."))
    elif not (control.ui.replay or (own.cursor and own.board.over)):
        control.say(Message("Finish the game, or open its replay, to review it."))
    else:
        replay = control.ui.replay or control.start_replay()
        review = partial(reviewer, control.history_to_review())
        replay.next_mistake(review, in_background=control.surface.has_timers)


@built_in
def open_kept_game(control: Controller[Any], game_id: str) -> None:
    """Replay a game from the records."""
    try:
        control.start_replay(kept_game(game_id)).toggle()
    except ValueError as error:
        control.say(Message(str(error), "danger"))


# Panels


@built_in
def open_panel(control: Controller[Any], name: str, *args: Any) -> None:
    """Open one of `menus.PANELS`. The key that opened a panel closes it again."""
    panel = menus.PANELS[name](control.game, *args)
    control.ui.panel = None if panel == control.ui.panel and not args else panel


@built_in
def next_theme(control: Controller[Any]) -> None:
    """Go on to the next theme. The game's first one stays among them."""
    themes = list(dict.fromkeys([*THEMES.values(), control.first_theme, control.ui.theme]))
    control.set_theme(themes[(themes.index(control.ui.theme) + 1) % len(themes)])


@built_in
def copy_id(control: Controller[Any]) -> None:
    """Put the board's ID on the clipboard, and print it."""
    if board_id := control.game.board_id():
        print(board_id, flush=True)
        copied = control.surface.copy_text(board_id)
        control.say(
            Message("The ID is on the clipboard." if copied else "The ID has been printed.")
        )


@built_in
def save_here(control: Controller[Any]) -> None:
    """Save the game in the current folder, under a name that has the time and the move in it."""
    name = "".join(filter(str.isalnum, control.session.board.name.lower()))
    path = Path(
        f"{name}-{datetime.now():%Y%m%d-%H%M%S}-move{control.history.cursor}.json"
    ).absolute()
    try:
        write_save(control.history, path)
    except (OSError, ValueError) as error:
        control.say(Message(f"Not saved: {getattr(error, 'strerror', error)}", "danger"))
    else:
        control.say(Message(f"Saved as {path.name}\nin {path.parent}", "good"))


@built_in
def open_settings(control: Controller[Any]) -> None:
    """Open the settings panel."""
    ui = control.info()
    control.ui.panel = SettingsForm(control.session.board, labels=ui.labels, sound=ui.sound)


@built_in
def select_setting(control: Controller[Any], index: int) -> None:
    """Have keys change a field of the settings panel."""
    if isinstance(form := control.ui.panel, SettingsForm):
        form.select(index)


@built_in
def step_setting(control: Controller[Any], index: int, direction: int) -> None:
    """Step a field of the settings panel."""
    if isinstance(form := control.ui.panel, SettingsForm):
        form.step(index, direction)


@built_in
def apply_settings(control: Controller[Any]) -> None:
    """Take on what the settings panel says, or leave it open with the reason why not."""
    ui = control.ui
    if not isinstance(form := ui.panel, SettingsForm):
        return
    try:
        changes = form.changes()
        labels, sound = changes.pop("labels", ui.labels), changes.pop("sound", None)
        board = control.session.board.fresh(**changes)
        check_board(control.game, board)
    except ValueError as error:
        form.refuse(error)
        return
    ui.panel, ui.labels = None, labels
    if changes:
        control.restart(board, resume=True)
    if sound is not None:
        control.set_sound(sound)
    control.surface.fit_figure()
