"""From input to its effect: where the mouse and the keys go, and what every game's actions do."""

from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...core.records import kept_game
from ...core.storage.saves import write_save
from ..draw.theme import THEMES
from ..events import Key, Mouse
from ..input.bindings import Binding
from ..input.pointer import OnCell
from . import menus
from .checks import check_board
from .controller import Controller
from .replay import Replay
from .settings_form import FIELD_STEPS, SettingsForm

#: With a panel open these only close it, since they would otherwise play blind.
_ONLY_CLOSE = ("steer", "confirm", "click_cursor", "dismiss")


def check_action(game_class: type, action: str) -> None:
    """Raise ValueError unless an action is a method of the game, or built in."""
    if not (callable(getattr(game_class, action, None)) or hasattr(Actions, action)):
        raise ValueError(f"{game_class.__name__} has no method {action!r} for a key or a button")


class Actions:
    """Performs actions. Its other methods are those that every game has, besides its own."""

    def __init__(self, control: Controller[Any]) -> None:
        self._control, self._game = control, control.game
        self._first_theme = control.options["theme"]

    def perform(self, action: str, args: tuple[Any, ...] = ()) -> None:
        """Do what a key or a button stands for: the driver's meaning, the game's, or the usual."""
        control, game = self._control, self._game
        control.drop_no_record()
        if control.form and (forms_own := control.form.actions().get(action)):
            forms_own(*args)
            return
        if control.opened and action not in ("open_panel", "apply_settings"):
            if action == "confirm" and self._press_chosen_button():
                return
            if action == "steer" and self._step_through_menu(*args):
                return
            control.open_panel(None)
            if action in _ONLY_CLOSE:
                return
        if action in control.driver.refused:
            control.say("Close this replay to go back to your game.")
        elif drivers_own := control.driver.actions().get(action):
            drivers_own(*args)
        elif callable(method := getattr(type(game), action, None)):
            method(game, *args)
        else:
            check_action(type(game), action)
            getattr(self, action)(*args)

    # The cursor and the camera

    def pan_by(self, dx: int, dy: int) -> None:
        """Drag a zoomed board by some pixels."""
        self._control.viewpoint.pan(dx, dy)

    def steer(self, direction: str) -> None:
        """Show the cursor, or move it."""
        self._control.viewpoint.steer(direction)

    def click_cursor(self, button: str) -> None:
        """Click the cursor's cell. If the cursor was hidden, just show it."""
        if cursor := self._control.viewpoint.cursor:
            self._control.act_on_cell(OnCell("click", cursor, button))
        else:
            self.steer("up")

    def type_text(self, text: str) -> bool:
        """Type at the cursor, and return whether the text was used."""
        control, cursor = self._control, self._control.viewpoint.cursor
        if cursor and control.takes_typing and control.driver.accepts_moves and not control.panel():
            return control.act_on_cell(OnCell("typed", cursor, text))
        return False

    def confirm(self) -> None:
        """Press a panel's chosen row or its first button, or click the cursor's cell."""
        if not (self._press_chosen_button() or self._game.swipes):
            self.click_cursor("left")

    def dismiss(self) -> None:
        """Leave a pause that hides the board, or close the game's own panel."""
        if self._control.driver.hides_board:
            self._control.toggle_pause()
        else:
            self._control.close_overlay()

    def _press_chosen_button(self) -> bool:
        panel = self._control.panel()
        button = self._control.chosen_row or (panel.buttons[0] if panel and panel.buttons else None)
        if button:
            self.perform(button.action, button.args)
        return button is not None

    def _step_through_menu(self, direction: str) -> bool:
        """Choose the row above or below, and return whether the open panel has any."""
        rows, chosen = self._control.menu_rows, self._control.chosen_row
        if rows and (step := FIELD_STEPS.get(direction)):
            place = rows.index(chosen) + step if chosen else min(step, 0)
            self._control.pointer.hovered_button = rows[place % len(rows)]
        return bool(rows)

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
        control, driver, reviewer = self._control, self._control.driver, self._game.reviewer()
        if reviewer is None:
            control.say("A game with these rules has no review.")
        elif not driver.can_review:
            control.say("Finish the game, or open its replay, to review it.")
        else:
            replay = driver if isinstance(driver, Replay) else control.start_replay()
            review = partial(reviewer, control.history_to_review())
            replay.next_mistake(review, in_background=control.display().has_timers)

    def open_kept_game(self, game_id: str) -> None:
        """Replay a game from the records."""
        try:
            self._control.start_replay(kept_game(game_id)).toggle()
        except ValueError as error:
            self._control.say(str(error), "danger")

    # Panels

    def open_panel(self, name: str, *args: Any) -> None:
        """Open the panel that a function of `menus` makes. The same key closes it again."""
        if name == "records" and not self._game.keeps_records:
            return
        panel = getattr(menus, name)(self._control, *args)
        self._control.open_panel(None if panel == self._control.opened and not args else panel)

    def next_theme(self) -> None:
        """Go on to the next theme. The game's first one stays among them."""
        theme = self._game.theme
        themes = list(dict.fromkeys([*THEMES.values(), self._first_theme, theme]))
        self._control.set_options(theme=themes[(themes.index(theme) + 1) % len(themes)])

    def copy_id(self) -> None:
        """Put the board's ID on the clipboard, and print it."""
        if board_id := self._game.board_id():
            print(board_id, flush=True)
            self._control.say("The ID has been printed.")
            on_copied = partial(self._control.say, "The ID is on the clipboard.")
            self._control.display().copy_text(board_id, on_copied)

    def save_here(self) -> None:
        """Save the game on show in the current folder, named after the time and the move."""
        history = self._control.driver.whole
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
        """Take on what the settings panel says, or leave it open with the reason why not."""
        control = self._control
        if not (form := control.form):
            return
        try:
            changes = form.changes()
            options = {name: changes.pop(name) for name in control.options.keys() & changes.keys()}
            board = self._game.board.fresh(**changes)
            check_board(self._game, board)
        except ValueError as error:
            form.refuse(error)
            return
        control.open_panel(None)
        if changes:
            control.restart(board, resume=True)
        if options:
            control.set_options(**options)


class Dispatcher(Actions):
    """Takes a figure's input to the action or the hook that it stands for."""

    @cached_property
    def _bindings(self) -> dict[str, Binding]:
        """The binding of each key. Where several have it, the first counts."""
        return {key: each for each in reversed(self._game.bindings) for key in each.keys.split()}

    def keys(self) -> set[str]:
        """Return the keys that have a use now. Esc has one only if it would close something."""
        control, keys = self._control, set(self._bindings)
        if control.form:
            keys.update(FIELD_STEPS)
        if control.takes_typing or control.form:
            keys |= {"backspace", "delete", "space"}
        if control.panel():
            keys.add("enter")
        elif "dismiss" not in control.driver.actions():
            keys.discard("escape")
        return keys

    def key(self, key: Key) -> bool:
        """Act on a key, and return whether the game has a use for it."""
        if form := self._control.form:
            if key.name in ("enter", "escape"):  # whatever the game's bindings are
                self.perform("confirm" if key.name == "enter" else "dismiss")
                return True
            if form.edit(key):
                return True
        if key.text is not None and self.type_text(key.text):
            return True
        if binding := self._bindings.get(key.name):
            self.perform(binding.action, binding.args)
        return binding is not None

    def mouse(self, kind: str, mouse: Mouse) -> None:
        """Act on a "press", a "move" or a "release"."""
        control, viewpoint = self._control, self._control.viewpoint
        if viewpoint.hits is None:
            return
        if kind == "press" and not control.takes_typing:
            viewpoint.hide_cursor()
        is_hovering = kind != "press" and not control.pointer.pressed
        keeps_cell = is_hovering and control.takes_typing and not self._game.cursor_follows_mouse
        if mouse.cell and not (self._game.swipes or keeps_cell):
            viewpoint.point_at(mouse.cell, show=control.takes_typing)
        for intent in getattr(control.pointer, kind)(mouse, viewpoint.hits):
            if isinstance(intent, OnCell):
                control.act_on_cell(intent)
            else:
                self.perform(intent.action, intent.args)
