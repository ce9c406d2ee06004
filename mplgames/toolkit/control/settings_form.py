"""The settings panel: what has been entered, and whether it is sound."""

from dataclasses import replace
from typing import Any

from ...core.rules import Rules
from ...core.settings import Choice, Number, Setting, Switch
from ..draw.geometry import MAX_SIDE
from ..widgets.values import Button, Field, Panel
from .options import SWITCHES

_LONGEST_TEXT = 16


def keypad(action: str, characters: str) -> tuple[Button, ...]:
    """Return a button for each character and one that erases, for typing with a finger."""
    return *(Button(action, (c,), label=c) for c in characters), Button(action, ("",), "erase")


class SettingsForm:
    """A field for each of a board's settings, and for each of a figure's switches.

    Attributes
    ----------
    selected : int
        The field that keys change.
    error : str
        Why the fields were refused.
    """

    def __init__(self, board: Rules, **options: bool) -> None:
        self._settings = [_for_figure(each) for each in board.setting_table if not each.shorthand]
        self._settings += SWITCHES
        self._before = board.settings | options
        self._texts = [each.show(self._before[each.name]) for each in self._settings]
        self._has_typed = False  # the first character replaces the field's text
        self._has_keypad = False
        self.selected, self.error = 0, ""

    def select(self, index: int) -> None:
        """Choose the field that keys change."""
        self.selected, self._has_typed = index % len(self._settings), False

    def tap(self, index: int) -> None:
        """Go on to a field's next choice, or show a keypad on which to type its value."""
        self.select(index)
        if isinstance(self._settings[index], Choice | Switch):
            self.step(index, 1)
        else:
            self._has_keypad = True

    def step(self, index: int, direction: int) -> None:
        """Give a field its next value, for a `direction` of 1, or the one before, for -1."""
        self.select(index)
        setting = self._settings[index]
        try:
            value = setting.step(setting.parse(self._texts[index]), direction)
        except ValueError:
            value = self._before[setting.name]
        self._texts[index], self.error = setting.show(value), ""

    def type(self, text: str) -> None:
        """Add a character to the selected field, or erase one for ""."""
        old = self._texts[self.selected]
        new = (old if self._has_typed else "") + text if text else old[:-1]
        self._texts[self.selected], self._has_typed, self.error = new[:_LONGEST_TEXT], True, ""

    def changes(self) -> dict[str, Any]:
        """Return the values that differ from before, or select a bad one and raise ValueError."""
        values = {}
        for index, (setting, text) in enumerate(zip(self._settings, self._texts, strict=True)):
            try:
                values[setting.name] = setting.parse(text)
            except ValueError:
                self.select(index)
                raise
        return {name: value for name, value in values.items() if value != self._before[name]}

    def refuse(self, error: ValueError) -> None:
        """Show an error, with each setting called by the title of its field."""
        words = str(error)
        for setting, field in zip(self._settings, self._fields(), strict=True):
            words = words.replace(setting.name, field.title.lower())
        self.error = words[:1].upper() + words[1:]

    def panel(self) -> Panel:
        """Return the panel that shows the fields."""
        buttons = (
            Button("apply_settings", label="Apply", lit=True),
            Button("dismiss", label="Cancel"),
        )
        keys = keypad("type_text", "1234567890.") if self._has_keypad else ()
        fields = self._fields()
        return Panel("Settings", buttons=buttons, fields=fields, error=self.error, keypad=keys)

    def _fields(self) -> tuple[Field, ...]:
        return tuple(
            Field(each.title or each.name.replace("_", " ").capitalize(), text, i == self.selected)
            for i, (each, text) in enumerate(zip(self._settings, self._texts, strict=True))
        )


def _for_figure(setting: Setting) -> Setting:
    """Keep the sides of a board within what a figure shows."""
    if isinstance(setting, Number) and setting.name in ("rows", "cols"):
        return replace(setting, high=min(setting.high or MAX_SIDE, MAX_SIDE))
    return setting
