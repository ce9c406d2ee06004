"""From input to its effect: the mouse's intents, typing, and the table of keys."""

from typing import Any

from ..events import Key, Mouse
from ..input.bindings import by_key
from ..input.intents import Act, Click, Drag, Intent, Pan, Zoom
from .actions import perform
from .controller import Controller, has_hook
from .settings_form import SettingsForm

#: A game that has no cursor has its whole board read out, if it has at most this many cells.
MOST_CELLS_SPOKEN = 36


class Dispatcher:
    """Takes a figure's input, and has the controller or the game act on it."""

    def __init__(self, control: Controller[Any]) -> None:
        self._control, self._ui = control, control.ui
        self._bindings = by_key(control.game.bindings)
        self._takes_typing = has_hook(control.game, "typed")

    @property
    def is_pressing(self) -> bool:
        """Whether a button is down that has yet to act."""
        pointer = self._ui.pointer
        return bool(pointer.pressed or (pointer.button_state and pointer.button_state.down))

    @property
    def keys(self) -> set[str]:
        """The keys that the game has a use for now. Esc is one only if it would close something."""
        ui, keys = self._ui, set(self._bindings)
        if self._takes_typing or isinstance(ui.panel, SettingsForm):
            keys |= {"backspace", "delete", "space"}
        if panel := self._control.composer.panel():
            keys.add("enter")
        if not (panel or ui.replay or self._control.autoplay):
            keys.discard("escape")
        return keys

    def spoken(self) -> list[str]:
        """Return what a screen reader should know: the message, and a panel or the cursor."""
        game, ui, composer = self._control.game, self._ui, self._control.composer
        sentences, (rows, cols) = [composer.message(live=False).words], game.shown.shape
        if panel := composer.panel():
            lines = [" ".join(row) for row in panel.rows]
            lines += [f"{button.label} {key}" for button, key in panel.menu]
            sentences += [". ".join([panel.title, *lines]) + ".", panel.error]
        elif ui.cursor and ui.cursor_shows:
            row, col = ui.cursor
            sentences.append(f"{game.describe(row, col)}, row {row}, column {col}.")
        elif game.swipes and rows * cols <= MOST_CELLS_SPOKEN:
            cells = [[game.describe(row, col) for col in range(cols)] for row in range(rows)]
            sentences.append(". ".join(", ".join(line) for line in cells) + ".")
        return sentences

    def mouse(self, kind: str, mouse: Mouse) -> bool:
        """Handle a "press", "move", "release" or "scroll". Return whether the scene may differ."""
        ui, hits, before = self._ui, self._control.hits, self._feedback()
        if hits is None:
            return False
        if kind == "press":
            ui.cursor_shows &= self._takes_typing
        if mouse.cell and not self._control.game.swipes:
            ui.cursor = mouse.cell
            ui.cursor_shows |= self._takes_typing
        intents = getattr(ui.pointer, kind)(mouse, hits)
        for intent in intents:
            self._act_on(intent)
        return bool(intents) or self._feedback() != before

    def mouse_left(self) -> bool:
        """Forget any gesture, and return whether the scene may differ."""
        before = self._feedback()
        self._ui.pointer.reset()
        return self._feedback() != before

    def keys_left(self) -> None:
        """Show that the keys have gone elsewhere."""
        self._ui.cursor_shows = False

    def key(self, key: Key) -> bool:
        """Act on a key, and return whether the game has a use for it."""
        if isinstance(self._ui.panel, SettingsForm) and self._edit(self._ui.panel, key):
            return True
        if self._type(key):
            return True
        if binding := self._bindings.get(key.name):
            perform(self._control, binding.action, *binding.args)
        return binding is not None

    def _feedback(self) -> tuple[object, ...]:
        """Return all that the mouse changes in a scene without acting."""
        ui, surface = self._ui, self._control.surface
        return (
            ui.pointer.pressed,
            ui.pointer.button_state,
            ui.pointer.hovered if surface.shows_hover else None,
            ui.cursor if ui.cursor_shows else None,
        )

    def _act_on(self, intent: Intent) -> None:
        control, ui = self._control, self._ui
        try:
            match intent:
                case Click(cell, button, double):
                    ui.double_click = double
                    control.game.click(*cell, button)
                case Drag(cell, button, start):
                    ui.drag_start = start
                    control.game.drag(*cell, button)
                case Act(action, args):
                    perform(control, action, *args)
                case Pan(dx, dy) if control.hits:
                    ui.camera = ui.camera.panned(control.hits.layout.geometry, dx, dy)
                case Zoom(factor, x, y):
                    control.zoom(factor, (x, y))
        finally:
            ui.double_click, ui.drag_start = False, None

    def _type(self, key: Key) -> bool:
        control, ui = self._control, self._ui
        if key.text is None or not (self._takes_typing and ui.cursor and ui.cursor_shows):
            return False
        if ui.replay or control.composer.panel():
            return False
        plays = control.plays
        return bool(control.game.typed(*ui.cursor, key.text)) or control.plays != plays

    def _edit(self, form: SettingsForm, key: Key) -> bool:
        if key.text is not None and key.text != " ":
            form.type(key.text)
        elif key.name in ("up", "down", "tab"):
            form.select(form.selected + (-1 if key.name == "up" else 1))
        elif key.name in ("left", "right", "space"):
            form.step(form.selected, -1 if key.name == "left" else 1)
        elif key.name in ("enter", "escape"):
            perform(self._control, "apply_settings" if key.name == "enter" else "dismiss")
        else:
            return False
        return True
