"""The actions that every game has, and the routing of mouse and key input to actions and hooks.

An action is the name of a method, as it is given to a `Binding` or a `Button`.
"""

from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...core.records import kept_game
from ...core.storage.saves import write_save
from ..draw.theme import THEMES
from ..input.bindings import Binding
from ..input.pointer import CellIntent
from ..input_values import Key, Mouse
from . import menus
from .controller import Controller
from .hook_calls import check_board
from .replay import Replay
from .settings_form import SELECTION_STEPS, SettingsForm

#: While a panel is open these actions only close it, so that they make no move on a hidden board.
_ONLY_CLOSE_PANEL = ("steer", "confirm", "click_cursor", "dismiss")


def check_action(game_class: type, action: str) -> None:
    """Raise ValueError unless `action` names a method of the game or a built-in action."""
    if not (callable(getattr(game_class, action, None)) or hasattr(Actions, action)):
        raise ValueError(f"{game_class.__name__} has no method {action!r} for a key or a button")


class Actions:
    """Runs actions by name with `perform`. Each other public method is a built-in action."""

    def __init__(self, control: Controller[Any]) -> None:
        self._control = control
        self._game = control.game
        self._initial_theme = control.options["theme"]

    def perform(self, action: str, args: tuple[Any, ...] = ()) -> None:
        """Run the action of a key or a button.

        The first of these that handles the action runs it: the open panel, the driver, a method of
        the game, and a built-in action.
        """
        control = self._control
        control.hide_no_record()
        if self._perform_in_panel(action, args):
            return
        driver_action = control.driver.actions().get(action)
        game_class = type(self._game)
        game_method = getattr(game_class, action, None)
        if action in control.driver.refused_actions:
            control.say("Close this replay to go back to your game.")
        elif driver_action:
            driver_action(*args)
        elif callable(game_method):
            game_method(self._game, *args)
        else:
            check_action(game_class, action)
            getattr(self, action)(*args)

    def _perform_in_panel(self, action: str, args: tuple[Any, ...]) -> bool:
        """Let the open panel handle an action, and return True if nothing else should.

        An action that is not for the panel closes the panel.
        """
        control = self._control
        form_action = control.form.actions().get(action) if control.form else None
        if form_action:
            form_action(*args)
            return True
        if not control.opened_panel or action in ("open_panel", "apply_settings"):
            return False
        if action == "confirm" and self._press_selected_button():
            return True
        if action == "steer" and self._move_menu_selection(*args):
            return True
        control.open_panel(None)
        return action in _ONLY_CLOSE_PANEL

    # The cursor and the camera

    def pan_by(self, dx: int, dy: int) -> None:
        """Pan a zoomed board by `dx` and `dy` pixels."""
        self._control.navigation.pan(dx, dy)

    def steer(self, direction: str) -> None:
        """Move the keyboard cursor by one cell. If the cursor is hidden, only show it."""
        self._control.navigation.steer(direction)

    def click_cursor(self, button: str) -> None:
        """Click the cell under the keyboard cursor. If the cursor is hidden, only show it."""
        cursor = self._control.navigation.cursor
        if cursor:
            self._control.call_cell_hook(CellIntent("click", cursor, button))
        else:
            self.steer("up")

    def type_text(self, text: str) -> bool:
        """Pass a character to the game's `typed` hook, and return whether the hook used it."""
        control = self._control
        cursor = control.navigation.cursor
        if cursor and control.takes_typing and control.driver.accepts_moves and not control.panel():
            return control.call_cell_hook(CellIntent("typed", cursor, text))
        return False

    def confirm(self) -> None:
        """Press a panel's selected row or first button. With no panel, click the cursor's cell."""
        pressed = self._press_selected_button()
        if not pressed and not self._game.swipes:
            self.click_cursor("left")

    def dismiss(self) -> None:
        """Resume from a pause that hides the board, or else close the game's `overlay` panel."""
        if self._control.driver.hides_board:
            self._control.toggle_pause()
        else:
            self._control.close_overlay()

    def _press_selected_button(self) -> bool:
        """Press the panel's selected row, or else its first button. Return False if it has none."""
        panel = self._control.panel()
        button = self._control.selected_row
        if button is None and panel and panel.buttons:
            button = panel.buttons[0]
        if button is None:
            return False
        self.perform(button.action, button.args)
        return True

    def _move_menu_selection(self, direction: str) -> bool:
        """Select the menu row above or below, and return whether the open panel has menu rows."""
        rows = self._control.menu_rows
        selected = self._control.selected_row
        step = SELECTION_STEPS.get(direction)
        if rows and step:
            # With no row selected, Down goes to the first row and Up to the last.
            index = rows.index(selected) + step if selected else min(step, 0)
            self._control.pointer.hovered_button = rows[index % len(rows)]
        return bool(rows)

    # Actions that start a driver. While that driver is active, it overrides them.

    def toggle_autoplay(self) -> None:
        """Start autoplay, unless the game is over."""
        if not self._control.session.board.over:
            self.perform("autoplay")

    def step_autoplay(self) -> None:
        """Start autoplay, and pause it after one move."""
        self.perform("autoplay")
        self.step_once()

    def step_once(self) -> None:
        """Pause a real-time game or autoplay, and advance it by one tick or move."""
        self._control.driver.step()

    def toggle_replay(self) -> None:
        """Start playing back the game, if it has any moves."""
        if self._game.history.cursor:
            self._control.start_replay().toggle()

    def next_mistake(self) -> None:
        """Review a finished game or a replay. Once it is reviewed, go to its next mistake."""
        control = self._control
        driver = control.driver
        reviewer = self._game.reviewer()
        if reviewer is None:
            control.say("A game with these rules has no review.")
        elif not driver.can_review:
            control.say("Finish the game, or open its replay, to review it.")
        else:
            replay = driver if isinstance(driver, Replay) else control.start_replay()
            review = partial(reviewer, control.history_to_review())
            replay.next_mistake(review, in_background=control.display().has_timers)

    def open_kept_game(self, game_id: str) -> None:
        """Play back the game that is stored in the records under `game_id`."""
        try:
            self._control.start_replay(kept_game(game_id)).toggle()
        except ValueError as error:
            self._control.say(str(error), "danger")

    # Panels

    def open_panel(self, name: str, *args: Any) -> None:
        """Open the panel from the function `name` in `menus`, or close it if it is already open."""
        if name == "records" and not self._game.keeps_records:
            return
        panel = getattr(menus, name)(self._control, *args)
        is_already_open = panel == self._control.opened_panel and not args
        self._control.open_panel(None if is_already_open else panel)

    def next_theme(self) -> None:
        """Switch to the next theme, in a cycle of the built-in themes and the game's first one."""
        theme = self._game.theme
        themes = list(dict.fromkeys([*THEMES.values(), self._initial_theme, theme]))
        next_index = (themes.index(theme) + 1) % len(themes)
        self._control.set_options(theme=themes[next_index])

    def copy_id(self) -> None:
        """Print the board's ID, and copy it to the clipboard if the display can."""
        board_id = self._game.board_id()
        if board_id:
            print(board_id, flush=True)
            self._control.say("The ID has been printed.")
            on_copied = partial(self._control.say, "The ID is on the clipboard.")
            self._control.display().copy_text(board_id, on_copied)

    def save_here(self) -> None:
        """Save the displayed game in the current folder, named after the time and the move."""
        history = self._control.driver.full_history
        name = "".join(filter(str.isalnum, history.board.name.lower()))
        path = Path(f"{name}-{datetime.now():%Y%m%d-%H%M%S}-move{history.cursor}.json").absolute()
        try:
            write_save(history, path)
        except (OSError, ValueError) as error:
            self._control.say(f"Not saved: {getattr(error, 'strerror', error)}", "danger")
        else:
            self._control.say(f"Saved as {path.name}\nin {path.parent}", "good")

    def open_settings(self) -> None:
        """Open the settings panel."""
        self._control.open_panel(SettingsForm(self._game.board, self._control.options))

    def apply_settings(self) -> None:
        """Apply the settings panel's values and close it. If they are invalid, show the error."""
        control = self._control
        form = control.form
        if form is None:
            return
        try:
            changes = form.changes()
            options = {name: value for name, value in changes.items() if name in control.options}
            settings = {name: value for name, value in changes.items() if name not in options}
            board = self._game.board.fresh(**settings)
            check_board(self._game, board)
        except ValueError as error:
            form.show_error(error)
            return
        control.open_panel(None)
        if settings:
            control.restart(board, resume=True)
        if options:
            control.set_options(**options)


class Dispatcher(Actions):
    """Routes a figure's key and mouse events to actions and to the game's hooks."""

    @cached_property
    def _bindings(self) -> dict[str, Binding]:
        """The bindings by key name. If several bindings have the same key, the first one wins."""
        bindings: dict[str, Binding] = {}
        for binding in self._game.bindings:
            for key in binding.keys.split():
                bindings.setdefault(key, binding)
        return bindings

    def keys(self) -> set[str]:
        """Return the names of the keys that the game handles now.

        Esc is included only if it would close something.
        """
        control = self._control
        keys = set(self._bindings)
        if control.form:
            keys.update(SELECTION_STEPS)
        if control.takes_typing or control.form:
            keys |= {"backspace", "delete", "space"}
        if control.panel():
            keys.add("enter")
        elif "dismiss" not in control.driver.actions():
            keys.discard("escape")
        return keys

    def key(self, key: Key) -> bool:
        """Handle a key press, and return whether the game used it."""
        form = self._control.form
        if form:
            if key.name in ("enter", "escape"):  # even if the game has no bindings for them
                self.perform("confirm" if key.name == "enter" else "dismiss")
                return True
            if form.handle_key(key):
                return True
        if key.text is not None and self.type_text(key.text):
            return True
        binding = self._bindings.get(key.name)
        if binding is None:
            return False
        self.perform(binding.action, binding.args)
        return True

    def mouse(self, kind: str, mouse: Mouse) -> None:
        """Handle a mouse event, whose `kind` is "press", "move" or "release"."""
        control = self._control
        navigation = control.navigation
        if navigation.hits is None:  # nothing has been drawn yet
            return
        if kind == "press" and not control.takes_typing:
            navigation.hide_cursor()
        is_hovering = kind != "press" and not control.pointer.pressed
        cursor_stays = is_hovering and control.takes_typing and not self._game.cursor_follows_mouse
        if mouse.cell and not (self._game.swipes or cursor_stays):
            navigation.set_cursor(mouse.cell, show=control.takes_typing)
        intents = getattr(control.pointer, kind)(mouse, navigation.hits)
        for intent in intents:
            if isinstance(intent, CellIntent):
                control.call_cell_hook(intent)
            else:
                self.perform(intent.action, intent.args)
