"""From input to its effect: the mouse's intents, typing, and the table of keys."""

from typing import Any

from ..events import Key, Mouse
from ..input.bindings import by_key
from ..input.intents import Act, Click, Drag, Pan, Zoom
from .actions import Actions
from .controller import Controller
from .settings_form import SettingsForm

#: How far each key moves the selection in the settings panel.
_FIELD_STEPS = {"up": -1, "shift+tab": -1, "down": 1, "tab": 1}


class Dispatcher:
    """Takes a figure's input, and has the controller or the game act on it."""

    def __init__(self, control: Controller[Any]) -> None:
        self._control, self._pointer = control, control.pointer
        self._actions, self._bindings = Actions(control), by_key(control.game.bindings)

    def keys(self) -> set[str]:
        """Return the keys that have a use now. Esc has one only if it would close something."""
        control, keys = self._control, set(self._bindings)
        is_in_settings = isinstance(control.opened, SettingsForm)
        if is_in_settings:
            keys.update(_FIELD_STEPS)
        if control.takes_typing or is_in_settings:
            keys |= {"backspace", "delete", "space"}
        if control.panel():
            keys.add("enter")
        elif "dismiss" not in control.driver.actions():
            keys.discard("escape")
        return keys

    def mouse(self, kind: str, mouse: Mouse) -> bool:
        """Handle a "press", "move", "release" or "scroll". Return whether the scene may differ."""
        control, viewpoint, before = self._control, self._control.viewpoint, self._feedback()
        if viewpoint.hits is None:
            return False
        if kind == "press" and not control.takes_typing:
            viewpoint.hide_cursor()
        if mouse.cell and not control.game.swipes:
            viewpoint.point_at(mouse.cell, show=control.takes_typing)
        intents = getattr(self._pointer, kind)(mouse, viewpoint.hits)
        for intent in intents:
            match intent:
                case Click() | Drag():
                    control.act_on_cell(intent)
                case Act(action, args):
                    self._actions.perform(action, args)
                case Pan(dx, dy):
                    viewpoint.pan(dx, dy)
                case Zoom(factor, about):
                    viewpoint.zoom(factor, about)
        return bool(intents) or self._feedback() != before

    def mouse_left(self) -> bool:
        """Forget any gesture, and return whether the scene may differ."""
        before = self._feedback()
        self._pointer.reset()
        return self._feedback() != before

    def key(self, key: Key) -> bool:
        """Act on a key, and return whether the game has a use for it."""
        if isinstance(form := self._control.opened, SettingsForm) and self._edit(form, key):
            return True
        if key.text is not None and self._actions.type_text(key.text):
            return True
        if binding := self._bindings.get(key.name):
            self._actions.perform(binding.action, binding.args)
        return binding is not None

    def _feedback(self) -> tuple[object, ...]:
        """Return all that the mouse changes without acting."""
        pointer, cursor = self._pointer, self._control.viewpoint.cursor
        hovered = pointer.hovered if self._control.display().shows_hover else None
        return pointer.pressed, pointer.button_state, pointer.is_dragging, hovered, cursor

    def _edit(self, form: SettingsForm, key: Key) -> bool:
        if key.text not in (None, " "):  # a digit of the number pad is no arrow here
            return False
        if key.name in _FIELD_STEPS:
            form.select(form.selected + _FIELD_STEPS[key.name])
        elif key.name in ("left", "right", "space"):
            form.step(form.selected, -1 if key.name == "left" else 1)
        elif key.name in ("enter", "escape"):
            self._actions.perform("apply_settings" if key.name == "enter" else "dismiss")
        else:
            return False
        return True
