"""What keys and buttons do in every game."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from ...core.records import kept_game
from ...core.storage.saves import write_save
from ..draw.theme import THEMES
from ..input.intents import Click, Typed
from ..widgets.values import Message
from . import menus
from .controller import Controller, check_board
from .settings_form import SettingsForm

#: With a panel open these only close it, since they would otherwise play blind.
_ONLY_CLOSE = ("steer", "confirm", "click_cursor", "dismiss")
#: These leave the panel open, or deal with it themselves.
_ON_PANELS = ("open_panel", "select_setting", "step_setting", "apply_settings", "type_text")


def check_action(game_class: type, action: str) -> None:
    """Raise ValueError unless an action is a method of the game, or built in."""
    if not (callable(getattr(game_class, action, None)) or hasattr(Actions, action)):
        raise ValueError(f"{game_class.__name__} has no method {action!r} for a key or a button")


class Actions:
    """Performs actions. Its other methods are those that every game has, besides its own."""

    def __init__(self, control: Controller[Any]) -> None:
        self._control, self._game = control, control.game

    def perform(self, action: str, args: tuple[Any, ...] = ()) -> None:
        """Do what a key or a button stands for: the driver's meaning, the game's, or the usual."""
        control, game = self._control, self._game
        if control.opened and action not in _ON_PANELS:
            if action == "confirm" and self._press_first_button():
                return
            control.open_panel(None)
            if action in _ONLY_CLOSE:
                return
        if action in control.driver.refused:
            control.say(Message("Close this replay to go back to your game."))
        elif drivers_own := control.driver.actions().get(action):
            drivers_own(*args)
        elif callable(method := getattr(type(game), action, None)):
            method(game, *args)
        else:
            check_action(type(game), action)
            getattr(self, action)(*args)

    # The cursor

    def steer(self, direction: str) -> None:
        """Show the cursor, or move it."""
        self._control.viewpoint.steer(direction)

    def click_cursor(self, button: str) -> None:
        """Click the cursor's cell. If the cursor was hidden, just show it."""
        if cursor := self._control.viewpoint.cursor:
            self._control.act_on_cell(Click(cursor, button))
        else:
            self.steer("up")

    def type_text(self, text: str) -> bool:
        """Type into the settings or at the cursor, and return whether the text was used."""
        control, cursor = self._control, self._control.viewpoint.cursor
        if isinstance(control.opened, SettingsForm):
            control.opened.type(text)
            return True
        if cursor and control.takes_typing and control.driver.accepts_moves and not control.panel():
            return control.act_on_cell(Typed(cursor, text))
        return False

    def confirm(self) -> None:
        """Press a panel's first button, or click the cursor's cell."""
        if not (self._press_first_button() or self._game.swipes):
            self.click_cursor("left")

    def dismiss(self) -> None:
        """Leave a pause that hides the board, or close the game's own panel."""
        if self._control.driver.hides_board:
            self._control.driver.toggle()
        else:
            self._control.close_overlay()

    def _press_first_button(self) -> bool:
        if (panel := self._control.panel()) and panel.buttons:
            self.perform(panel.buttons[0].action, panel.buttons[0].args)
        return bool(panel and panel.buttons)

    # Starting a driver, which then gives these actions its own meaning

    def toggle_autoplay(self) -> None:
        """Start autoplay."""
        if not self._control.session.board.over:
            self.perform("autoplay")

    def step_autoplay(self) -> None:
        """Let the agent make one move."""
        self.perform("autoplay")
        self.step_once()

    def step_once(self) -> None:
        """Pause a game in real time, and let one tick pass."""
        self._control.driver.step()

    def toggle_replay(self) -> None:
        """Start a replay."""
        if self._game.history.cursor:
            self._control.start_replay().toggle()

    def next_mistake(self) -> None:
        """Review a finished game or a replay, or go on to its next mistake."""
        control, history, reviewer = self._control, self._game.history, self._game.reviewer()
        if reviewer is None:
            control.say(Message("A game with these rules has no review."))
        elif not (control.replay or (history.cursor and history.board.over)):
            control.say(Message("Finish the game, or open its replay, to review it."))
        else:
            replay = control.replay or control.start_replay()
            review = partial(reviewer, control.history_to_review())
            replay.next_mistake(review, in_background=control.display().has_timers)

    def open_kept_game(self, game_id: str) -> None:
        """Replay a game from the records."""
        try:
            self._control.start_replay(kept_game(game_id)).toggle()
        except ValueError as error:
            self._control.say(Message(str(error), "danger"))

    # Panels

    def open_panel(self, name: str, *args: Any) -> None:
        """Open one of `menus.PANELS`. The key that opened a panel closes it again."""
        if name == "records" and not self._game.keeps_records:
            return
        panel = menus.PANELS[name](self._control, *args)
        self._control.open_panel(None if panel == self._control.opened and not args else panel)

    def next_theme(self) -> None:
        """Go on to the next theme. The game's first one stays among them."""
        control, theme = self._control, self._game.theme
        themes = list(dict.fromkeys([*THEMES.values(), control.first_theme, theme]))
        following = themes[(themes.index(theme) + 1) % len(themes)]
        control.set_options(control.options._replace(theme=following))

    def copy_id(self) -> None:
        """Put the board's ID on the clipboard, and print it."""
        if board_id := self._game.board_id():
            print(board_id, flush=True)
            is_copied = self._control.display().copy_text(board_id)
            words = "The ID is on the clipboard." if is_copied else "The ID has been printed."
            self._control.say(Message(words))

    def save_here(self) -> None:
        """Save the game on show in the current folder, named after the time and the move."""
        history = self._control.driver.whole
        name = "".join(filter(str.isalnum, history.board.name.lower()))
        path = Path(f"{name}-{datetime.now():%Y%m%d-%H%M%S}-move{history.cursor}.json").absolute()
        try:
            write_save(history, path)
        except (OSError, ValueError) as error:
            self._control.say(Message(f"Not saved: {getattr(error, 'strerror', error)}", "danger"))
        else:
            self._control.say(Message(f"Saved as {path.name}\nin {path.parent}", "good"))

    def open_settings(self) -> None:
        """Open the settings panel."""
        control = self._control
        control.open_panel(SettingsForm(control.session.board, **control.options.switches()))

    def select_setting(self, index: int) -> None:
        """Respond to a tap on a value in the settings panel."""
        if isinstance(form := self._control.opened, SettingsForm):
            form.tap(index)

    def step_setting(self, index: int, direction: int) -> None:
        """Step a field of the settings panel."""
        if isinstance(form := self._control.opened, SettingsForm):
            form.step(index, direction)

    def apply_settings(self) -> None:
        """Take on what the settings panel says, or leave it open with the reason why not."""
        control = self._control
        if not isinstance(form := control.opened, SettingsForm):
            return
        try:
            changes = form.changes()
            switched = {
                key: changes.pop(key) for key in control.options.switches() & changes.keys()
            }
            board = control.session.board.fresh(**changes)
            check_board(self._game, board)
        except ValueError as error:
            form.refuse(error)
            return
        control.open_panel(None)
        if changes:
            control.restart(board, resume=True)
        if switched:
            control.set_options(control.options._replace(**switched))
