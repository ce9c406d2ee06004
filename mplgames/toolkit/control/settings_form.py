"""The state of the settings panel: the text in each field, the selection and any error."""

from dataclasses import replace
from typing import Any

from ...core.rules import Rules
from ...core.settings import Choice, Number, Setting, Switch
from ..draw.geometry import MAX_SIDE
from ..input_values import Key
from ..widgets.values import Button, Field, Panel, keypad_buttons
from .driver import ActionTable
from .options import SWITCHES

#: How many rows each key moves the selection by, in a form or a menu.
SELECTION_STEPS = {"up": -1, "shift+tab": -1, "down": 1, "tab": 1}
_MAX_TEXT_LENGTH = 16


class SettingsForm:
    """A form with a field for each of a board's settings and each boolean option of the figure."""

    def __init__(self, board: Rules, options: dict[str, Any]) -> None:
        self._settings = [
            _limit_board_size(setting) for setting in board.setting_table if not setting.shorthand
        ]
        self._settings += SWITCHES
        self._initial_values = board.settings | options
        self._texts = [
            setting.show(self._initial_values[setting.name]) for setting in self._settings
        ]
        self._selected = 0  # the index of the selected field
        self._has_typed = False  # the first character that is typed replaces the field's text
        self._shows_keypad = False
        self._error = ""

    def actions(self) -> ActionTable:
        """Return the actions of the fields' buttons and of the keypad, by name."""
        return {
            "select_setting": self._click_field,
            "step_setting": self._step_field,
            "show_setting": self._select_field,
            "type_text": self._type_character,
        }

    def handle_key(self, key: Key) -> bool:
        """Select, step or type into a field with a key, and return whether the key was used."""
        # Text is tested first, so that a digit on the number pad does not act as an arrow.
        if key.text is not None and key.text != " ":
            self._type_character(key.text)
        elif key.name in SELECTION_STEPS:
            self._select_field(self._selected + SELECTION_STEPS[key.name])
        elif key.name in ("left", "right", "space"):
            self._step_field(self._selected, -1 if key.name == "left" else 1)
        else:
            return False
        return True

    def changes(self) -> dict[str, Any]:
        """Parse the fields, and return the values that the player has changed, by name.

        If a field is invalid, select it and raise ValueError.
        """
        values = {}
        for index, setting in enumerate(self._settings):
            try:
                values[setting.name] = setting.parse(self._texts[index])
            except ValueError:
                self._select_field(index)
                raise
        initial = self._initial_values
        return {name: value for name, value in values.items() if value != initial[name]}

    def show_error(self, error: ValueError) -> None:
        """Show an error in the panel, with each setting's name replaced by its field's title."""
        text = str(error)
        for setting, field in zip(self._settings, self._fields(), strict=True):
            text = text.replace(setting.name, field.title.lower())
        self._error = text[:1].upper() + text[1:]

    def panel(self) -> Panel:
        """Return the panel that displays this form."""
        buttons = (
            Button("apply_settings", label="Apply", lit=True),
            Button("dismiss", label="Cancel"),
        )
        keys = keypad_buttons("1234567890.") if self._shows_keypad else ()
        fields = self._fields()
        return Panel("Settings", buttons=buttons, fields=fields, error=self._error, keypad=keys)

    def _select_field(self, index: int) -> None:
        """Select the field at `index`, which wraps around at either end."""
        self._selected = index % len(self._settings)
        self._has_typed = False

    def _click_field(self, index: int) -> None:
        """Select a field. Step a choice or a switch to its next value, or else show the keypad."""
        self._select_field(index)
        if isinstance(self._settings[index], Choice | Switch):
            self._step_field(index, 1)
        else:
            self._shows_keypad = True

    def _step_field(self, index: int, direction: int) -> None:
        """Change a field to its next value (`direction` 1) or its previous value (-1).

        A field with invalid text goes back to its initial value.
        """
        self._select_field(index)
        setting = self._settings[index]
        try:
            value = setting.step(setting.parse(self._texts[index]), direction)
        except ValueError:
            value = self._initial_values[setting.name]
        self._texts[index] = setting.show(value)
        self._error = ""

    def _type_character(self, character: str) -> None:
        """Type a character into the selected field. An empty string erases the last character."""
        text = self._texts[self._selected]
        if not character:
            text = text[:-1]
        elif self._has_typed:
            text += character
        else:
            text = character
        self._texts[self._selected] = text[:_MAX_TEXT_LENGTH]
        self._has_typed = True
        self._error = ""

    def _fields(self) -> tuple[Field, ...]:
        """Return a `Field` for each setting, with its title, text and whether it is selected."""
        fields = []
        for index, setting in enumerate(self._settings):
            title = setting.title or setting.name.replace("_", " ").capitalize()
            fields.append(Field(title, self._texts[index], index == self._selected))
        return tuple(fields)


def _limit_board_size(setting: Setting) -> Setting:
    """Cap a "rows" or "cols" setting at the most that a figure shows. Return others unchanged."""
    if isinstance(setting, Number) and setting.name in ("rows", "cols"):
        return replace(setting, high=min(setting.high or MAX_SIDE, MAX_SIDE))
    return setting
