"""Turning presses, motion and releases into clicks, drags, swipes and pans."""

from dataclasses import dataclass, field
from math import hypot, inf
from time import perf_counter
from typing import Any, NamedTuple

from ...core.grid import Cell
from ..draw.shapes import Box
from ..input_values import Mouse
from ..widgets.bars import SLIDER, SLIDER_GRIP
from ..widgets.buttons import ButtonState, DrawnWidgets
from ..widgets.layout import Layout
from ..widgets.values import Button

#: How far the mouse must travel to swipe or pan, in pixels at 100 dpi. A hurried click slips less.
SWIPE = 28
#: When cells are small, a pan starts sooner: after the mouse has travelled this many cells.
PAN = 1.5
#: Two clicks are a double click if they are within this many seconds and this many pixels.
DOUBLE_SECONDS = 0.4
DOUBLE_PIXELS = 5
#: The second tap of a finger lands further from the first.
DOUBLE_TAP_PIXELS = 24


class HitMap(NamedTuple):
    """Where the cells and the buttons of the latest scene are."""

    layout: Layout
    widgets: DrawnWidgets


class CellIntent(NamedTuple):
    """An intent to call one of the game's hooks "click", "drag" and "typed" for a cell."""

    hook: str
    cell: Cell
    argument: str  #: The mouse button, or the typed text.
    double: bool = False  #: Whether the same button clicked that cell a moment ago.
    start: Cell | None = None  #: Where a drag began.


class ActionIntent(NamedTuple):
    """An intent to run the named action, which comes from a button, a swipe or a pan."""

    action: str
    args: tuple[Any, ...] = ()


#: What the player meant.
Intent = CellIntent | ActionIntent


@dataclass
class _Gesture:
    """The state of one mouse gesture, from the first press until the last release."""

    start: Mouse
    latest: Mouse
    held: set[str]  # the mouse buttons that are down
    button: str  # the button to report; "middle" also stands for left and right together
    widget: tuple[Box, Button] | None = None  # the on-screen button where the gesture began
    double: bool = False  # the press may be the second half of a double click
    maybe_phantom: bool = False  # the press may be a browser's extra one, which is never released
    panning: bool = False
    dragged: set[Cell] = field(default_factory=set)  # the cells that a drag has crossed
    handled: bool = False  # the gesture has had its effect, so a release does not click


class _LastClick(NamedTuple):
    """The position, time and cell of the last left click, and the widgets that were visible."""

    x: int = 0
    y: int = 0
    time: float = -inf
    cell: Cell | None = None
    widgets: DrawnWidgets | None = None


class Pointer:
    """Tracks the mouse for one game. Each handler returns a list of the player's intents.

    The right button clicks when it is pressed. The other buttons click the cell where they are
    released. Left and right together count as the middle button, and click at the first release.

    Parameters
    ----------
    swipes : bool
        Whether a drag is a swipe, which calls the game's ``steer``.
    drags : bool
        Whether a drag acts on each cell that it crosses. Every button then clicks only on release,
        because until then a click cannot be distinguished from a drag.
    """

    def __init__(self, swipes: bool = False, drags: bool = False) -> None:
        self._swipes = swipes
        self._drags = drags
        self._gesture: _Gesture | None = None
        self.hovered_button: Button | None = None  #: In a menu, the arrow keys also set this.
        self._last_click = _LastClick()
        self.hovered: Cell | None = None  #: The cell under the mouse, while no button is down.

    @property
    def pressed(self) -> tuple[Cell, str] | None:
        """The cell that a release would click now and the mouse button, or None."""
        gesture = self._gesture
        if not gesture or gesture.widget or gesture.handled or gesture.maybe_phantom:
            return None
        cell = gesture.latest.cell
        return None if cell is None else (cell, gesture.button)

    @property
    def button_state(self) -> ButtonState | None:
        """The on-screen button under the mouse and whether it is held down, or None."""
        gesture = self._gesture
        if gesture and gesture.widget and not (gesture.handled or gesture.maybe_phantom):
            box, button = gesture.widget
            is_on_button = box.holds(gesture.latest.x, gesture.latest.y)
            return ButtonState(button, down=True) if is_on_button else None
        if self.hovered_button is None:
            return None
        return ButtonState(self.hovered_button, down=False)

    @property
    def is_dragging(self) -> bool:
        """Whether a drag across the cells is in progress."""
        return bool(self._gesture and self._gesture.dragged)

    @property
    def is_pressing(self) -> bool:
        """Whether a cell or an on-screen button is held down, and has not been clicked yet."""
        return bool(self.pressed or (self.button_state and self.button_state.down))

    def reset(self) -> None:
        """Forget any gesture, because the mouse has left or the board has been replaced."""
        self._gesture = None
        self.hovered_button = None
        self.hovered = None

    def press(self, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Handle the press of a mouse button, and return the intents that take effect at once."""
        gesture = self._gesture
        opposite = {"left": {"right"}, "right": {"left"}}.get(mouse.button)
        if gesture and gesture.held == opposite and not (gesture.widget or gesture.maybe_phantom):
            # Left and right are now both down.
            gesture.held.add(mouse.button)
            gesture.latest = mouse
            gesture.button = "middle"
            gesture.handled = gesture.panning or self.is_dragging
            return []

        self.reset()
        widget = hits.widgets.button_at(mouse.x, mouse.y)
        button = "right" if mouse.ctrl and mouse.button == "left" else mouse.button
        gesture = _Gesture(mouse, mouse, {mouse.button}, button, widget)
        self._gesture = gesture
        gesture.maybe_phantom = mouse.maybe_phantom and mouse.button == "left"
        gesture.double = button == "left" and self._repeats_last_click(mouse, hits, DOUBLE_PIXELS)
        # Ignore the second half of a double click if the first half changed what is under it.
        if button == "left" and self._repeats_last_click(mouse, hits, DOUBLE_TAP_PIXELS):
            before = self._last_click.widgets or hits.widgets
            gesture.handled = _action_at(before, mouse) != _action_at(hits.widgets, mouse)
        if widget:
            gesture.handled |= button != "left"
            return self._move_slider(gesture, hits)
        on_board = hits.layout.geometry.view.holds(mouse.x, mouse.y)
        gesture.handled |= not (on_board or self._swipes)
        if button == "right" and mouse.cell and not (self._drags or gesture.maybe_phantom):
            gesture.handled = True
            self._last_click = _LastClick()
            return [CellIntent("click", mouse.cell, "right")]
        return []

    def move(self, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Handle mouse motion: update what is hovered, or return a drag, pan, swipe or scrub."""
        gesture = self._gesture
        if gesture is None or gesture.maybe_phantom:
            widget = hits.widgets.button_at(mouse.x, mouse.y)
            self.hovered_button = widget[1] if widget else None
            self.hovered = None if widget else mouse.cell
            return []
        before = gesture.latest
        gesture.latest = mouse
        if gesture.widget:
            return self._move_slider(gesture, hits)
        if gesture.panning:
            return [ActionIntent("pan_by", (mouse.x - before.x, mouse.y - before.y))]
        if gesture.dragged:
            return self._drag_over_cells(gesture, before, hits)
        return [] if gesture.handled else self._begin_motion(gesture, hits)

    def release(self, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Handle the release of a mouse button, and return the intents, usually one click."""
        gesture = self._gesture
        if gesture is None:
            return []
        gesture.maybe_phantom = False
        # Motion events are throttled, so the release may be the first event at this position.
        intents = self.move(mouse, hits)
        if not gesture.handled:
            intents += self._finish_click(gesture, mouse, hits)
        gesture.handled = True
        # The last release ends the gesture, whatever its button: macOS may report another one.
        if len(gesture.held) == 1:
            self._gesture = None
        gesture.held.discard(mouse.button)
        return intents

    def _begin_motion(self, gesture: _Gesture, hits: HitMap) -> list[Intent]:
        """Turn a press into a drag, a pan or a swipe, once the mouse has moved far enough."""
        start, mouse = gesture.start, gesture.latest
        geometry = hits.layout.geometry
        dx, dy = mouse.x - start.x, mouse.y - start.y
        if self._drags and gesture.button != "middle":
            if start.cell is None or mouse.cell in (start.cell, None):
                return []
            gesture.handled = True
            return self._drag_over_cells(gesture, start, hits)
        if len(gesture.held) > 1:
            return []
        far_enough = SWIPE * hits.layout.frame.unit
        if geometry.cropped and hypot(dx, dy) > min(far_enough, PAN * geometry.size):
            gesture.panning = True
            gesture.handled = True
            return [ActionIntent("pan_by", (dx, dy))]
        if self._swipes and gesture.button == "left" and hypot(dx, dy) > far_enough:
            gesture.handled = True
            horizontal = "right" if dx > 0 else "left"
            vertical = "down" if dy > 0 else "up"
            direction = horizontal if abs(dx) > abs(dy) else vertical
            return [ActionIntent("steer", (direction,))]
        return []

    def _drag_over_cells(self, gesture: _Gesture, before: Mouse, hits: HitMap) -> list[Intent]:
        """Return a "drag" intent for each new cell on the line from `before` to the mouse.

        The whole line is checked, because a fast mouse skips cells between two events.
        """
        geometry = hits.layout.geometry
        mouse = gesture.latest
        dx, dy = mouse.x - before.x, mouse.y - before.y
        steps = int(2 * hypot(dx, dy) / geometry.size) + 1
        points = (
            (before.x + dx * i // steps, before.y + dy * i // steps) for i in range(steps + 1)
        )
        crossed = [gesture.start.cell, *(geometry.cell_at(*point) for point in points)]
        entered = [cell for cell in dict.fromkeys(crossed) if cell and cell not in gesture.dragged]
        gesture.dragged.update(entered)
        return [
            CellIntent("drag", cell, gesture.button, start=gesture.start.cell) for cell in entered
        ]

    def _move_slider(self, gesture: _Gesture, hits: HitMap) -> list[Intent]:
        """Return an intent to move the replay slider to the mouse, if the gesture holds it."""
        if gesture.widget is None or gesture.handled:
            return []
        box, button = gesture.widget
        if button != SLIDER or gesture.widget not in hits.widgets.buttons:
            return []
        track = box.grown(-round(SLIDER_GRIP * hits.layout.frame.unit))
        fraction = (gesture.latest.x - track.left) / max(track.width, 1)
        return [ActionIntent(SLIDER.action, (fraction,))]

    def _finish_click(self, gesture: _Gesture, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Return the click that a release makes on a button or a cell, and remember left clicks."""
        previous = self._last_click
        self._last_click = _LastClick()
        click = _LastClick(mouse.x, mouse.y, perf_counter(), mouse.cell, hits.widgets)
        if gesture.widget:
            box, button = gesture.widget
            act = ActionIntent(button.action, button.args)
            is_on_button = box.holds(mouse.x, mouse.y) and _action_at(hits.widgets, mouse) == act
            if not (is_on_button and button.enabled) or button == SLIDER:
                return []
            self._last_click = click
            return [act]
        if mouse.cell is None:
            return []
        if gesture.button == "left":
            self._last_click = click
        is_double = gesture.double and gesture.button == "left" and previous.cell == mouse.cell
        return [CellIntent("click", mouse.cell, gesture.button, is_double)]

    def _repeats_last_click(self, mouse: Mouse, hits: HitMap, pixels: int) -> bool:
        """Return whether a press is soon after the last click and within `pixels` of it.

        A press that the system reports as a double click always counts.
        """
        last = self._last_click
        near = hypot(mouse.x - last.x, mouse.y - last.y) <= pixels * hits.layout.frame.unit
        return mouse.double or (near and perf_counter() - last.time < DOUBLE_SECONDS)


def _action_at(widgets: DrawnWidgets, mouse: Mouse) -> ActionIntent | None:
    """Return the action of the on-screen button under the mouse, or None if there is no button."""
    found = widgets.button_at(mouse.x, mouse.y)
    if found is None:
        return None
    _, button = found
    return ActionIntent(button.action, button.args)
