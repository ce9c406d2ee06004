"""Turning presses, motion and releases into clicks, drags, swipes and pans."""

from dataclasses import dataclass, field
from math import hypot, inf
from time import perf_counter
from typing import Any, NamedTuple

from ...core.grid import Cell
from ..draw.shapes import Box
from ..events import Mouse
from ..widgets.bars import SLIDER, SLIDER_GRIP
from ..widgets.buttons import ButtonState, DrawnWidgets
from ..widgets.layout import Layout
from ..widgets.values import Button

#: How far the mouse must travel to swipe or pan, in pixels at 100 dpi. A hurried click slips less.
SWIPE = 28
#: Among small cells, it pans sooner: after this many cells.
PAN = 1.5
#: Two clicks within this many seconds are a double click, if they are this many pixels apart.
DOUBLE_SECONDS, DOUBLE_PIXELS = 0.4, 5
#: The second tap of a finger lands further from the first.
DOUBLE_TAP_PIXELS = 24


class HitMap(NamedTuple):
    """Where the cells and the buttons of the latest scene are."""

    layout: Layout
    widgets: DrawnWidgets


class OnCell(NamedTuple):
    """Call one of the game's hooks "click", "drag" and "typed" for a cell."""

    hook: str
    cell: Cell
    argument: str  #: The button, or the text.
    double: bool = False  #: Whether the same button clicked that cell a moment ago.
    start: Cell | None = None  #: Where a drag began.


class Act(NamedTuple):
    """Do what a button, a swipe or a pan stands for."""

    action: str
    args: tuple[Any, ...] = ()


#: What the player meant.
Intent = OnCell | Act


@dataclass
class _Gesture:
    """What has happened since the first of the held buttons went down."""

    start: Mouse
    latest: Mouse
    held: set[str]
    button: str  # what a release clicks with: "middle" also stands for left and right together
    widget: tuple[Box, Button] | None = None  # where it began, if not on the board
    double: bool = False
    maybe_phantom: bool = False
    panning: bool = False
    dragged: set[Cell] = field(default_factory=set)
    handled: bool = False  # it has acted, so a release does nothing more


class _LastClick(NamedTuple):
    """Where and when the left button last acted, on which cell, and which buttons were on show."""

    x: int = 0
    y: int = 0
    time: float = -inf
    cell: Cell | None = None
    widgets: DrawnWidgets | None = None


class Pointer:
    """The mouse, as one game sees it. Each handler returns what the player meant.

    The right button acts as it goes down. The others act on the cell where they go up, and so do
    left and right together, at the first release.

    Parameters
    ----------
    swipes : bool
        Whether a drag steers.
    drags : bool
        Whether a drag acts on each cell that it crosses. Every button then waits for its release,
        since until then a click cannot be told from a drag.
    """

    def __init__(self, swipes: bool = False, drags: bool = False) -> None:
        self._swipes, self._drags = swipes, drags
        self._gesture: _Gesture | None = None
        self.hovered_button: Button | None = None  #: The arrow keys move this too, in a menu.
        self._last = _LastClick()
        self.hovered: Cell | None = None  #: The cell under a mouse that has no button down.

    @property
    def pressed(self) -> tuple[Cell, str] | None:
        """The cell that a release would click now, and with which button."""
        gesture = self._gesture
        if not gesture or gesture.widget or gesture.handled or gesture.maybe_phantom:
            return None
        return gesture.latest.cell and (gesture.latest.cell, gesture.button)

    @property
    def button_state(self) -> ButtonState | None:
        """The button that the mouse is on."""
        gesture = self._gesture
        if gesture and gesture.widget and not (gesture.handled or gesture.maybe_phantom):
            box, button = gesture.widget
            return ButtonState(button, True) if box.holds(*gesture.latest[:2]) else None
        return self.hovered_button and ButtonState(self.hovered_button, False)

    @property
    def is_dragging(self) -> bool:
        """Whether a stroke across the cells is under way."""
        return bool(self._gesture and self._gesture.dragged)

    @property
    def is_pressing(self) -> bool:
        """Whether a button is down that has yet to act."""
        return bool(self.pressed or (self.button_state and self.button_state.down))

    def reset(self) -> None:
        """Forget any gesture, because the mouse has left or the board has been replaced."""
        self._gesture = self.hovered_button = self.hovered = None

    def press(self, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Handle a press."""
        gesture = self._gesture
        other = {"left": {"right"}, "right": {"left"}}.get(mouse.button)
        if gesture and gesture.held == other and not (gesture.widget or gesture.maybe_phantom):
            gesture.held.add(mouse.button)
            gesture.latest, gesture.button = mouse, "middle"
            gesture.handled = gesture.panning or self.is_dragging
            return []

        self.reset()
        widget = hits.widgets.button_at(mouse.x, mouse.y)
        button = "right" if mouse.ctrl and mouse.button == "left" else mouse.button
        gesture = self._gesture = _Gesture(mouse, mouse, {mouse.button}, button, widget)
        gesture.maybe_phantom = mouse.maybe_phantom and mouse.button == "left"
        gesture.double = button == "left" and self._follows_last_click(mouse, hits, DOUBLE_PIXELS)
        # The first half of a double click may have put something else under the second.
        if button == "left" and self._follows_last_click(mouse, hits, DOUBLE_TAP_PIXELS):
            before = self._last.widgets or hits.widgets
            gesture.handled = _action_at(before, mouse) != _action_at(hits.widgets, mouse)
        if widget:
            gesture.handled |= button != "left"
            return self._scrub(gesture, hits)
        on_board = hits.layout.geometry.view.holds(mouse.x, mouse.y)
        gesture.handled |= not (on_board or self._swipes)
        if button == "right" and mouse.cell and not (self._drags or gesture.maybe_phantom):
            gesture.handled, self._last = True, _LastClick()
            return [OnCell("click", mouse.cell, "right")]
        return []

    def move(self, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Handle motion."""
        gesture = self._gesture
        if gesture is None or gesture.maybe_phantom:
            widget = hits.widgets.button_at(mouse.x, mouse.y)
            self.hovered_button, self.hovered = (widget[1], None) if widget else (None, mouse.cell)
            return []
        before, gesture.latest = gesture.latest, mouse
        if gesture.widget:
            return self._scrub(gesture, hits)
        if gesture.panning:
            return [Act("pan_by", (mouse.x - before.x, mouse.y - before.y))]
        if gesture.dragged:
            return self._drag(gesture, before, hits)
        return [] if gesture.handled else self._begin_motion(gesture, hits)

    def release(self, mouse: Mouse, hits: HitMap) -> list[Intent]:
        """Handle a release."""
        gesture = self._gesture
        if gesture is None:
            return []
        gesture.maybe_phantom = False
        intents = self.move(mouse, hits)  # motion is throttled, so this may be the first news
        if not gesture.handled:
            intents += self._click(gesture, mouse, hits)
        gesture.handled = True
        # The last release ends the gesture, whatever its button: a Mac can name another one.
        if len(gesture.held) == 1:
            self._gesture = None
        gesture.held.discard(mouse.button)
        return intents

    def _begin_motion(self, gesture: _Gesture, hits: HitMap) -> list[Intent]:
        """Turn a press into a drag, a pan or a swipe, once it has gone far enough."""
        start, mouse, geometry = gesture.start, gesture.latest, hits.layout.geometry
        dx, dy = mouse.x - start.x, mouse.y - start.y
        if self._drags and gesture.button != "middle":
            if start.cell is None or mouse.cell in (start.cell, None):
                return []
            gesture.handled = True
            return self._drag(gesture, start, hits)
        if len(gesture.held) > 1:
            return []
        far_enough = SWIPE * hits.layout.frame.unit
        if geometry.cropped and hypot(dx, dy) > min(far_enough, PAN * geometry.size):
            gesture.panning = gesture.handled = True
            return [Act("pan_by", (dx, dy))]
        if self._swipes and gesture.button == "left" and hypot(dx, dy) > far_enough:
            gesture.handled = True
            across, down = "right" if dx > 0 else "left", "down" if dy > 0 else "up"
            return [Act("steer", (across if abs(dx) > abs(dy) else down,))]
        return []

    def _drag(self, gesture: _Gesture, before: Mouse, hits: HitMap) -> list[Intent]:
        """Return the new cells on the line from `before`, since a quick mouse jumps over some."""
        geometry, mouse = hits.layout.geometry, gesture.latest
        dx, dy = mouse.x - before.x, mouse.y - before.y
        steps = int(2 * hypot(dx, dy) / geometry.size) + 1
        points = (
            (before.x + dx * i // steps, before.y + dy * i // steps) for i in range(steps + 1)
        )
        crossed = [gesture.start.cell, *(geometry.cell_at(*point) for point in points)]
        entered = [cell for cell in dict.fromkeys(crossed) if cell and cell not in gesture.dragged]
        gesture.dragged.update(entered)
        return [OnCell("drag", cell, gesture.button, start=gesture.start.cell) for cell in entered]

    def _scrub(self, gesture: _Gesture, hits: HitMap) -> list[Intent]:
        widget = gesture.widget
        is_still_there = widget in hits.widgets.buttons
        if not (widget and widget[1] == SLIDER and is_still_there) or gesture.handled:
            return []
        track = widget[0].grown(-round(SLIDER_GRIP * hits.layout.frame.unit))
        return [Act(SLIDER.action, ((gesture.latest.x - track.left) / max(track.width, 1),))]

    def _click(self, gesture: _Gesture, mouse: Mouse, hits: HitMap) -> list[Intent]:
        last, self._last = self._last, _LastClick()
        this = _LastClick(mouse.x, mouse.y, perf_counter(), mouse.cell, hits.widgets)
        if gesture.widget:
            box, button = gesture.widget
            act = Act(button.action, button.args)
            is_on_it = box.holds(mouse.x, mouse.y) and _action_at(hits.widgets, mouse) == act
            if not (is_on_it and button.enabled) or button == SLIDER:
                return []
            self._last = this
            return [act]
        if mouse.cell is None:
            return []
        if gesture.button == "left":
            self._last = this
        is_double = gesture.double and gesture.button == "left" and last.cell == mouse.cell
        return [OnCell("click", mouse.cell, gesture.button, is_double)]

    def _follows_last_click(self, mouse: Mouse, hits: HitMap, pixels: int) -> bool:
        last = self._last
        near = hypot(mouse.x - last.x, mouse.y - last.y) <= pixels * hits.layout.frame.unit
        return mouse.double or (near and perf_counter() - last.time < DOUBLE_SECONDS)


def _action_at(widgets: DrawnWidgets, mouse: Mouse) -> Act | None:
    found = widgets.button_at(mouse.x, mouse.y)
    return found and Act(found[1].action, found[1].args)
