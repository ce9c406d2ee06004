"""A browser's mouse, key and touch events, turned into ordinary matplotlib events.

Each arrives as a dict, which becomes the ``guiEvent``. Its ``x`` and ``y`` are fractions of the
canvas, from the top left corner.
"""

from math import dist, floor, log
from typing import Any

from matplotlib.backend_bases import (
    Event,
    FigureCanvasBase,
    KeyEvent,
    LocationEvent,
    MouseButton,
    MouseEvent,
)

Point = tuple[int, int]
BrowserEvent = dict[str, Any]

#: A finger that moves less than this many CSS pixels is still tapping.
TAP_RADIUS = 10
#: A pinch is one step of the wheel each time that it grows or shrinks by this factor.
PINCH_STEP = 1.15

_BUTTONS = dict(enumerate(MouseButton))
_BUTTON_BITS = {1: MouseButton.LEFT, 2: MouseButton.RIGHT, 4: MouseButton.MIDDLE}


class Input:
    """Fires a canvas's events.

    A tap is a left click, a long press a right click, a swipe a drag with the left button, and a
    pinch turns the wheel at its middle.
    """

    def __init__(self, canvas: FigureCanvasBase) -> None:
        self._canvas = canvas
        self._event: BrowserEvent = {}
        self._at: Point = (-1, -1)
        self._fingers: dict[int, Point] = {}
        self._gesture = "tap"  # or "drag", "pinch", or "done" until every finger has lifted
        self._origin: Point = (0, 0)
        self._spread = 1.0

    def handle(self, event: BrowserEvent) -> None:
        """Fire the matplotlib events that a browser's event stands for."""
        self._event = event
        if "x" in event:
            width, height = self._canvas.get_width_height(physical=True)
            self._at = floor(event["x"] * width), height - floor(event["y"] * height)
        match event["type"]:
            case "mousedown" if event["button"] in _BUTTONS:
                button, double = _BUTTONS[event["button"]], event["clicks"] == 2
                self._mouse("button_press_event", button=button, dblclick=double)
            case "mouseup" if event["button"] in _BUTTONS:
                self._mouse("button_release_event", button=_BUTTONS[event["button"]])
            case "mousemove":
                held = [button for bit, button in _BUTTON_BITS.items() if event["buttons"] & bit]
                self._mouse("motion_notify_event", buttons=held)
            case "wheel":
                self._mouse("scroll_event", step=event["step"])
            case "mouseenter":
                self._cross("figure_enter_event")
            case "mouseleave":
                self._cross("figure_leave_event")
            case "keydown":
                self._fire(KeyEvent("key_press_event", self._canvas, event["key"], *self._at))
            case "keyup":
                self._fire(KeyEvent("key_release_event", self._canvas, event["key"], *self._at))
            case "pointerdown":
                self._finger_down(event["finger"], event["first"])
            case "pointermove" if event["finger"] in self._fingers:
                self._finger_moved(event["finger"])
            case "longpress" if self._fingers and self._gesture == "tap":
                self._gesture = "done"
                self._click(MouseButton.RIGHT)
            case "pointerup" | "pointercancel" if event["finger"] in self._fingers:
                self._finger_up(event["finger"], cancelled=event["type"] == "pointercancel")

    def _finger_down(self, finger: int, first: bool) -> None:
        if first:
            self._fingers.clear()
            self._gesture, self._origin = "tap", self._at
        else:
            self._end_gesture()
        self._fingers[finger] = self._at
        if len(self._fingers) == 2:
            self._gesture, self._spread = "pinch", self._measure_spread()

    def _finger_moved(self, finger: int) -> None:
        here = self._fingers[finger] = self._at
        radius = TAP_RADIUS * self._canvas.device_pixel_ratio
        if self._gesture == "tap" and dist(here, self._origin) > radius:
            self._gesture, self._at = "drag", self._origin
            self._mouse("button_press_event", button=MouseButton.LEFT)
            self._at = here
        if self._gesture == "drag":
            self._mouse("motion_notify_event", buttons=[MouseButton.LEFT])
        elif self._gesture == "pinch":
            (x0, y0), (x1, y1) = self._fingers.values()
            self._at = (x0 + x1) // 2, (y0 + y1) // 2
            steps = int(log(self._measure_spread() / self._spread, PINCH_STEP))
            self._spread *= PINCH_STEP**steps
            for _ in range(abs(steps)):
                self._mouse("scroll_event", step=1 if steps > 0 else -1)

    def _finger_up(self, finger: int, cancelled: bool) -> None:
        if not cancelled:
            self._finger_moved(finger)
            if self._gesture == "tap":
                self._click(MouseButton.LEFT)
        self._end_gesture()
        del self._fingers[finger]

    def _end_gesture(self) -> None:
        """Leave the figure, since a finger never hovers, and only then let go of any drag.

        In that order, a swipe cannot be taken for a click at the place where it ends.
        """
        self._cross("figure_leave_event")
        if self._gesture == "drag":
            self._mouse("button_release_event", button=MouseButton.LEFT)
        self._gesture = "done"

    def _measure_spread(self) -> float:
        first, second = self._fingers.values()
        return max(dist(first, second), 1)

    def _click(self, button: MouseButton) -> None:
        self._at = self._origin
        self._mouse("button_press_event", button=button)
        self._mouse("button_release_event", button=button)

    def _mouse(self, name: str, **details: Any) -> None:
        modifiers = self._event.get("modifiers")
        self._fire(MouseEvent(name, self._canvas, *self._at, modifiers=modifiers, **details))

    def _cross(self, name: str) -> None:
        self._fire(LocationEvent(name, self._canvas, *self._at))

    def _fire(self, event: Event) -> None:
        event.guiEvent = self._event
        self._canvas.callbacks.process(event.name, event)
