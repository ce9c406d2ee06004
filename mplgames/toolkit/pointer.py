"""Turning presses, motion and releases into clicks, drags and swipes."""

from dataclasses import dataclass
from math import hypot
from time import perf_counter
from typing import TYPE_CHECKING, Any

from matplotlib.backend_bases import MouseButton, MouseEvent

from . import backends
from .chrome import SLIDER
from .lattice import Cell
from .shapes import Box
from .widgets import Button, Touch

if TYPE_CHECKING:
    from .game import Game

#: How far the mouse must travel to pan and to swipe, in pixels at 100 dpi.
PAN, SWIPE = 10, 28
#: Two clicks within this many seconds, and this many pixels, are a double click.
DOUBLE_SECONDS, DOUBLE_PIXELS = 0.4, 5

_NAMES = {MouseButton.LEFT: "left", MouseButton.MIDDLE: "middle", MouseButton.RIGHT: "right"}


@dataclass
class Gesture:
    """What has happened since a mouse button went down."""

    x: int
    y: int
    held: set[str]
    name: str  # "middle" also stands for left and right together
    cell: Cell | None = None
    spot: tuple[Box, Button] | None = None
    on_target: bool = True
    panning: bool = False
    spent: bool = False  # it has acted, and only waits for its buttons to go up
    doubtful: bool = False


class Pointer:
    """The mouse, as one game sees it.

    The right button acts as it goes down. The others act when they go up where they went down.

    Attributes
    ----------
    hovered : (int, int) or None
        The cell under a mouse that has no button down. Browsers would pay a frame for each, so
        there it is always None.
    """

    def __init__(self, game: "Game[Any]") -> None:
        self._game = game
        self._gesture: Gesture | None = None
        self._over: Button | None = None
        self._guard: tuple[int, int, float] | None = None
        self.hovered: Cell | None = None

    @property
    def pressed(self) -> tuple[Cell, str] | None:
        """The cell that a release would click now, and with which button."""
        gesture = self._gesture
        if (
            gesture
            and gesture.cell
            and gesture.on_target
            and not (gesture.spent or gesture.doubtful)
        ):
            return gesture.cell, gesture.name
        return None

    @property
    def touch(self) -> Touch | None:
        """The button that the mouse is on."""
        gesture = self._gesture
        if gesture and gesture.spot and gesture.on_target and not gesture.doubtful:
            return Touch(gesture.spot[1], True)
        return self._over and Touch(self._over, False)

    def reset(self) -> bool:
        """Forget any gesture. In a browser, a release outside the canvas never arrives."""
        active = bool(self._gesture or self._over or self.hovered)
        self._gesture = self._over = self.hovered = None
        return active

    def ignore_double_click(self) -> None:
        """Drop the second half of a double click, because the first changed what lies under it."""
        if self._gesture:
            self._guard = self._gesture.x, self._gesture.y, perf_counter()

    def press(self, event: MouseEvent) -> bool:
        """Handle a press. Like the other handlers, return whether the picture may have changed."""
        game, name = self._game, _NAMES.get(event.button)  # type: ignore[arg-type]
        if (
            event.inaxes is not game.ax
            or name is None
            or not event.canvas.widgetlock.available(game)
        ):
            return self.reset()
        if name == "left" and "ctrl" in event.modifiers:
            name = "right"
        gesture = self._gesture
        if (
            gesture
            and not gesture.doubtful
            and gesture.held | {name} == {"left", "right"} != gesture.held
        ):
            gesture.held.add(name)
            gesture.name, gesture.spent = "middle", gesture.panning
            return True

        self.reset()
        x, y = game.stage.locate(event)
        cell, spot = game.stage.lattice.cell_at(x, y), game.screen.layer.button_at(x, y)
        gesture = self._gesture = Gesture(x, y, {name}, name, None if spot else cell)
        # A browser follows a double click with a third press that is never released. A window's
        # looks the same and is real. So show nothing for it, but honour its release.
        gesture.doubtful = (
            bool(event.dblclick) and name == "left" and not backends.in_window(event.canvas)
        )
        game.commands.cursor = None
        if self._is_unwanted_double(gesture):
            gesture.spent = True
        elif spot and name == "left":
            gesture.spot = spot
            self._scrub(gesture, x)
        elif gesture.cell and name == "right":
            gesture.spent = True
            game.click(*gesture.cell, name)
        return True

    def move(self, event: MouseEvent) -> bool:
        """Handle motion."""
        game, gesture = self._game, self._gesture
        if gesture is None or gesture.doubtful:
            return self._hover(event)
        x, y = game.stage.locate(event)
        lattice, before = game.stage.lattice, gesture.on_target
        if gesture.spot:
            gesture.on_target = gesture.spot[0].holds(x, y)
            return self._scrub(gesture, x) or gesture.on_target != before
        gesture.on_target = lattice.cell_at(x, y) == gesture.cell
        dx, dy = x - gesture.x, y - gesture.y
        travel = hypot(dx, dy) / game.screen.unit
        if gesture.panning or (
            lattice.cropped and gesture.cell and not gesture.on_target and travel > PAN
        ):
            game.screen.camera.pan(lattice, dx, dy)
            gesture.x, gesture.y, gesture.panning, gesture.spent = x, y, True, True
            return True
        if game.swipes and gesture.name == "left" and not gesture.spent and travel > SWIPE:
            gesture.spent = True
            across, down = "right" if dx > 0 else "left", "down" if dy > 0 else "up"
            game.commands.perform("steer", across if abs(dx) > abs(dy) else down)
            return True
        return gesture.on_target != before

    def release(self, event: MouseEvent) -> bool:
        """Handle a release."""
        gesture = self._gesture
        if gesture is None:
            return False
        gesture.doubtful = False
        self.move(event)  # motion is throttled, so this may be the first news of a drag
        try:
            if gesture.on_target and not gesture.spent:
                gesture.spent = True
                self._act(gesture)
        finally:
            gesture.held.discard(_NAMES.get(event.button, ""))  # type: ignore[arg-type]
            if gesture.name != "middle" or not gesture.held:
                self._gesture = None
        return True

    def scroll(self, event: MouseEvent) -> bool:
        """Handle the wheel."""
        game = self._game
        if event.inaxes is not game.ax or not event.step or not game.screen.camera.zoomable:
            return False
        factor = 1.15 if event.step > 0 else 1 / 1.15
        game.screen.camera.magnify(game.stage.lattice, factor, *game.stage.locate(event))
        self.reset()
        return True

    def _act(self, gesture: Gesture) -> None:
        game = self._game
        if gesture.spot:
            button = gesture.spot[1]
            if button.enabled and button != SLIDER:
                panel = game.screen.panel()
                game.commands.perform(button.action, *button.args)
                if game.screen.panel() != panel:
                    self.ignore_double_click()
        elif gesture.cell:
            game.click(*gesture.cell, gesture.name)

    def _scrub(self, gesture: Gesture, x: int) -> bool:
        if gesture.spot is None or gesture.spot[1] != SLIDER or self._game.replayer is None:
            return False
        track = gesture.spot[0].grown(-round(8 * self._game.screen.unit))
        self._game.replayer.scrub((x - track.left) / max(track.width, 1))
        return True

    def _hover(self, event: MouseEvent) -> bool:
        game, before = self._game, (self._over, self.hovered)
        self._over = self.hovered = None
        if event.inaxes is game.ax and backends.has_timers(event.canvas):
            x, y = game.stage.locate(event)
            if spot := game.screen.layer.button_at(x, y):
                self._over = spot[1]
            elif backends.in_window(event.canvas):
                self.hovered = game.stage.lattice.cell_at(x, y)
        return (self._over, self.hovered) != before

    def _is_unwanted_double(self, gesture: Gesture) -> bool:
        guard, self._guard = self._guard, None
        if guard is None or gesture.name != "left":
            return False
        x, y, when = guard
        near = hypot(gesture.x - x, gesture.y - y) <= DOUBLE_PIXELS * self._game.screen.unit
        return near and perf_counter() - when < DOUBLE_SECONDS
