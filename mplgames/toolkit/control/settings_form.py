"""The settings panel: what has been entered, and whether it is valid."""

from dataclasses import replace
from typing import Any

from ...core.rules import Rules
from ...core.settings import Choice, Number, Setting, Switch
from ..draw.geometry import MAX_SIDE
from ..events import Key
from ..widgets.values import Button, Field, Panel, keypad_buttons
from .driver import ActionTable
from .options import SWITCHES

#: How far each key moves the selection.
FIELD_STEPS = {"up": -1, "shift+tab": -1, "down": 1, "tab": 1}
_LONGEST_TEXT = 16


class SettingsForm:
    """A field for each of a board's settings, and for each of a figure's switches."""

    def __init__(self, board: Rules, options: dict[str, Any]) -> None:
        self._settings = [_for_figure(each) for each in board.setting_table if not each.shorthand]
        self._settings += SWITCHES
        self._before = board.settings | options
        self._texts = [each.show(self._before[each.name]) for each in self._settings]
        self._has_typed = False  # the first character replaces the field's text
        self._has_keypad = False
        self._selected, self._error = 0, ""

    def actions(self) -> ActionTable:
        """Return what the buttons of the fields and of the keypad do."""
        return {
            "select_setting": self._tap,
            "step_setting": self._step,
            "show_setting": self._select,
            "type_text": self._type,
        }

    def edit(self, key: Key) -> bool:
        """Select, step or type into a field, and return whether the key does any of those."""
        if key.text not in (None, " "):  # first, because a digit of the number pad is no arrow here
            self._type(key.text or "")
        elif key.name in FIELD_STEPS:
            self._select(self._selected + FIELD_STEPS[key.name])
        elif key.name in ("left", "right", "space"):
            self._step(self._selected, -1 if key.name == "left" else 1)
        else:
            return False
        return True

    def changes(self) -> dict[str, Any]:
        """Return the values that differ from before, or select a bad one and raise ValueError."""
        values = {}
        for index, (setting, text) in enumerate(zip(self._settings, self._texts, strict=True)):
            try:
                values[setting.name] = setting.parse(text)
            except ValueError:
                self._select(index)
                raise
        return {name: value for name, value in values.items() if value != self._before[name]}

    def refuse(self, error: ValueError) -> None:
        """Show an error, with each setting called by the title of its field."""
        words = str(error)
        for setting, field in zip(self._settings, self._fields(), strict=True):
            words = words.replace(setting.name, field.title.lower())
        self._error = words[:1].upper() + words[1:]

    def panel(self) -> Panel:
        """Return the panel that shows the fields."""
        buttons = (
            Button("apply_settings", label="Apply", lit=True),
            Button("dismiss", label="Cancel"),
        )
        keys = keypad_buttons("1234567890.") if self._has_keypad else ()
        fields = self._fields()
        return Panel("Settings", buttons=buttons, fields=fields, error=self._error, keypad=keys)

    def _select(self, index: int) -> None:
        self._selected, self._has_typed = index % len(self._settings), False

    def _tap(self, index: int) -> None:
        """Go on to a field's next choice, or show a keypad on which to type its value."""
        self._select(index)
        if isinstance(self._settings[index], Choice | Switch):
            self._step(index, 1)
        else:
            self._has_keypad = True

    def _step(self, index: int, direction: int) -> None:
        self._select(index)
        setting = self._settings[index]
        try:
            value = setting.step(setting.parse(self._texts[index]), direction)
        except ValueError:
            value = self._before[setting.name]
        self._texts[index], self._error = setting.show(value), ""

    def _type(self, text: str) -> None:
        """Add a character to the selected field, or erase one for ""."""
        old = self._texts[self._selected]
        new = (old if self._has_typed else "") + text if text else old[:-1]
        self._texts[self._selected], self._has_typed, self._error = new[:_LONGEST_TEXT], True, ""

    def _fields(self) -> tuple[Field, ...]:
        return tuple(
            Field(each.title or each.name.replace("_", " ").capitalize(), text, i == self._selected)
            for i, (each, text) in enumerate(zip(self._settings, self._texts, strict=True))
        )


def _for_figure(setting: Setting) -> Setting:
    """Keep the sides of a board within what a figure shows."""
    if isinstance(setting, Number) and setting.name in ("rows", "cols"):
        return replace(setting, high=min(setting.high or MAX_SIDE, MAX_SIDE))
    return setting
