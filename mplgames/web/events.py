"""Translating a browser's mouse, key and touch events into ordinary matplotlib events.

Each browser event arrives as a dict, which becomes the ``guiEvent``. Its ``x`` and ``y`` are
fractions of the canvas, measured from the top left corner, and its ``time`` is in seconds.
"""

from collections.abc import Sequence
from itertools import zip_longest
from math import dist, floor, inf, log
from time import perf_counter
from typing import Any

from matplotlib.backend_bases import Event, KeyEvent, LocationEvent, MouseButton, MouseEvent

Point = tuple[int, int]
BrowserEvent = dict[str, Any]

#: A finger that moves less than this many CSS pixels is still tapping.
TAP_RADIUS = 10
#: A second tap within this many seconds, and this many CSS pixels, makes a double click.
DOUBLE_TAP_SECONDS, DOUBLE_TAP_RADIUS = 0.4, 24
#: A pinch counts as one step of the wheel each time that it grows or shrinks by this factor.
PINCH_STEP = 1.15
#: Handlers that take fewer seconds than this can keep up with any mouse, so they get every move.
QUICK_HANDLER_SECONDS = 0.004

_MOVE_TYPES = ("mousemove", "pointermove")
#: matplotlib's button for each value of a browser event's ``button``.
_BUTTONS = dict(enumerate(MouseButton))
#: matplotlib's button for each bit of a browser event's ``buttons``.
_BUTTON_BITS = {1: MouseButton.LEFT, 2: MouseButton.RIGHT, 4: MouseButton.MIDDLE}


def has_scroll_handler(canvas: Any) -> bool:
    """Return whether the user's own code has connected a ``scroll_event`` handler."""
    # Every figure has matplotlib's handlers, and a game captures the wheel only while it can zoom.
    for reference in list(canvas.callbacks.callbacks.get("scroll_event", {}).values()):
        handler = reference()
        if not handler:
            continue
        function = getattr(handler, "func", handler)  # unwraps a functools.partial
        package = str(getattr(function, "__module__", "")).split(".")[0]
        if package not in ("matplotlib", "mplgames"):
            return True
    return False


class EventTranslator:
    """Fires matplotlib events on a `WebCanvas` for the events that its browser sends.

    A tap is a left click, a long press is a right click, and a swipe is a drag with the left
    button. A stylus counts as a finger. A pinch fires scroll events at its middle. It pans and
    zooms through the toolbar instead if a tool is on, or if nothing handles the wheel. Over a game
    that zooms, a pinch also fires motion events, whose ``guiEvent["two_finger_drag"]`` is how many
    pixels its middle moved right and down.

    While handlers are too slow to keep up with the pointer, moves are merged. The motion event that
    replaces several moves has the skipped points in ``guiEvent["skipped"]``.
    """

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self.is_moving = False  #: Whether the latest event was part of a drag, pinch or scroll.
        self._event: BrowserEvent = {}
        self._position: Point = (-1, -1)  # in matplotlib's display coordinates
        self._fingers: dict[int, Point] = {}
        self._gesture = "tap"  # or "hold", "drag", "pinch", or "done" until every finger has lifted
        self._gesture_start: Point = (0, 0)
        self._last_tap_time = -inf
        self._last_tap_position: Point = (0, 0)
        # The distance between two fingers when the pinch began, and at its last scroll event.
        self._first_spread = 1.0
        self._wheel_spread = 1.0
        self._pinch_middle: Point = (0, 0)
        self._skipped: list[Point] = []
        self._next_move_at = -inf
        self._may_skip = False

    def handle(self, events: Sequence[BrowserEvent]) -> None:
        """Fire the matplotlib events for a batch of browser events, merging moves if necessary."""
        for event, following in zip_longest(events, events[1:]):
            if self._canvas.closed:
                return
            kind = event["type"]
            is_move = kind in _MOVE_TYPES
            has_newer_move = is_move and following is not None and following["type"] == kind
            self._may_skip = has_newer_move and event.get("time", inf) < self._next_move_at
            is_drag = kind == "mousemove" and bool(event["buttons"])
            self.is_moving = is_drag or kind in ("pointermove", "wheel")
            began = perf_counter()
            self._translate(event)
            if is_move and not self._may_skip:
                # Skip enough moves that slow handlers are busy for at most half of the time.
                seconds = perf_counter() - began
                pause = 2 * seconds if seconds > QUICK_HANDLER_SECONDS else -inf
                self._next_move_at = event.get("time", 0) + pause

    def _translate(self, event: BrowserEvent) -> None:
        """Fire the matplotlib events for one browser event."""
        self._event = event
        if "x" in event:
            width, height = self._canvas.get_width_height(physical=True)
            self._position = floor(event["x"] * width), height - floor(event["y"] * height)
        match event["type"]:
            case "mousedown" if event["button"] in _BUTTONS:
                button = _BUTTONS[event["button"]]
                self._fire_mouse("button_press_event", button=button, dblclick=event["clicks"] == 2)
            case "mouseup" if event["button"] in _BUTTONS:
                self._fire_mouse("button_release_event", button=_BUTTONS[event["button"]])
            case "mousemove":
                held = [button for bit, button in _BUTTON_BITS.items() if event["buttons"] & bit]
                self._fire_motion(held)
            case "wheel":
                # matplotlib zooms if the Control key is down, but only a focused figure gets keys.
                key = "control" if event.get("modifiers") == ["ctrl"] else None
                self._fire_mouse("scroll_event", step=event["step"], key=key)
            case "mouseenter":
                self._fire_enter_or_leave("figure_enter_event")
            case "mouseleave":
                self._fire_enter_or_leave("figure_leave_event")
            case "keydown":
                self._fire_key("key_press_event", event["key"])
            case "keyup":
                self._fire_key("key_release_event", event["key"])
            case "pointerdown":
                self._on_finger_down(event["finger"], event["first"])
            case "pointermove" if event["finger"] in self._fingers:
                self._on_finger_move(event["finger"])
            case "longpress" if self._fingers and self._gesture == "tap":
                self._gesture = "hold"
                self._fire_click(MouseButton.RIGHT)
            case "pointerup" | "pointercancel" if event["finger"] in self._fingers:
                self._on_finger_up(event["finger"], cancelled=event["type"] == "pointercancel")
            case "toolbar" if self._canvas.toolbar:
                self._canvas.toolbar.press(event["name"])

    # Touch gestures

    def _on_finger_down(self, finger: int, is_first: bool) -> None:
        """End any gesture, then begin a tap for a first finger or a pinch for a second."""
        if self._fingers:
            self._end_gesture()
        if is_first:
            self._fingers.clear()
            self._gesture = "tap"
            self._gesture_start = self._position
        self._fingers[finger] = self._position
        if len(self._fingers) == 2:
            self._gesture = "pinch"
            self._gesture_start, self._first_spread = self._measure_pinch()
            self._wheel_spread = self._first_spread
            self._pinch_middle = self._gesture_start

    def _on_finger_move(self, finger: int) -> None:
        """Continue a drag or a pinch. A tap becomes a drag once the finger moves far enough."""
        position = self._position
        self._fingers[finger] = position
        if self._gesture in ("tap", "hold") and not self._is_near(self._gesture_start, TAP_RADIUS):
            self._gesture = "drag"
            self._position = self._gesture_start
            self._fire_mouse("button_press_event", button=MouseButton.LEFT)
            self._position = position
        if self._gesture == "drag":
            self._fire_motion([MouseButton.LEFT])
        elif self._gesture == "pinch" and not self._may_skip:
            self._continue_pinch()

    def _continue_pinch(self) -> None:
        """Apply the two fingers' new positions, as a pan and zoom or as scroll events."""
        self._position, spread = self._measure_pinch()
        toolbar = self._canvas.toolbar
        handles_wheel = self._canvas.settings["wheel"] or has_scroll_handler(self._canvas)
        if toolbar and (toolbar.mode or not handles_wheel):
            toolbar.pinch(self._gesture_start, self._position, spread / self._first_spread)
        else:
            if self._canvas.settings["wheel"]:
                self._fire_two_finger_drag()
            steps = int(log(spread / self._wheel_spread, PINCH_STEP))
            self._wheel_spread *= PINCH_STEP**steps
            for _ in range(abs(steps)):
                self._fire_mouse("scroll_event", step=1 if steps > 0 else -1)

    def _on_finger_up(self, finger: int, cancelled: bool) -> None:
        """End the gesture, with a click if it was a tap that the browser did not cancel."""
        if not cancelled:
            self._on_finger_move(finger)
            if self._gesture == "tap":
                self._fire_tap()
        self._end_gesture()
        del self._fingers[finger]

    def _end_gesture(self) -> None:
        """Fire a leave event, because a finger never hovers, and then release any drag.

        In that order, a swipe cannot be mistaken for a click at the place where it ends.
        """
        self._fire_enter_or_leave("figure_leave_event")
        if self._gesture == "drag":
            self._fire_mouse("button_release_event", button=MouseButton.LEFT)
        self._gesture = "done"

    def _measure_pinch(self) -> tuple[Point, float]:
        """Return the midpoint of the two fingers, and the distance between them."""
        first, second = self._fingers.values()
        middle = (first[0] + second[0]) // 2, (first[1] + second[1]) // 2
        return middle, max(dist(first, second), 1)

    def _is_near(self, point: Point, css_pixels: float) -> bool:
        """Return whether the pointer is within a distance of a point."""
        return bool(dist(self._position, point) <= css_pixels * self._canvas.device_pixel_ratio)

    # Firing matplotlib's events

    def _fire_motion(self, buttons: list[MouseButton]) -> None:
        """Fire a motion event, or save the position for the next one if this move is skipped."""
        if self._may_skip:
            self._skipped.append(self._position)
            return
        self._event["skipped"] = self._skipped
        self._skipped = []
        self._fire_mouse("motion_notify_event", buttons=buttons)

    def _fire_two_finger_drag(self) -> None:
        """Fire a motion event that says how far the middle of a pinch has moved."""
        old_x, old_y = self._pinch_middle
        x, y = self._position
        self._pinch_middle = self._position
        self._event["two_finger_drag"] = x - old_x, old_y - y
        self._fire_mouse("motion_notify_event", buttons=[])

    def _fire_tap(self) -> None:
        """Fire a left click, which is a double click if the last tap was recent and close by."""
        now = self._event.get("time", inf)
        is_soon = now - self._last_tap_time < DOUBLE_TAP_SECONDS
        is_double = is_soon and self._is_near(self._last_tap_position, DOUBLE_TAP_RADIUS)
        self._last_tap_time = -inf if is_double else now
        self._last_tap_position = self._gesture_start
        self._fire_click(MouseButton.LEFT, is_double)

    def _fire_click(self, button: MouseButton, is_double: bool = False) -> None:
        """Fire a press and a release at the place where the gesture began."""
        self._position = self._gesture_start
        self._fire_mouse("button_press_event", button=button, dblclick=is_double)
        self._fire_mouse("button_release_event", button=button)

    def _fire_mouse(self, name: str, **details: Any) -> None:
        """Fire a `MouseEvent` at the pointer's position, with the modifier keys that are held."""
        x, y = self._position
        modifiers = self._event.get("modifiers")
        self._fire(MouseEvent(name, self._canvas, x, y, modifiers=modifiers, **details))

    def _fire_key(self, name: str, key: str) -> None:
        """Fire a `KeyEvent` at the pointer's position."""
        x, y = self._position
        self._fire(KeyEvent(name, self._canvas, key, x, y))

    def _fire_enter_or_leave(self, name: str) -> None:
        """Fire ``figure_enter_event`` or ``figure_leave_event`` at the pointer's position."""
        x, y = self._position
        self._fire(LocationEvent(name, self._canvas, x, y))

    def _fire(self, event: Event) -> None:
        """Call a matplotlib event's handlers, with the browser's event as its ``guiEvent``."""
        event.guiEvent = self._event
        self._canvas.callbacks.process(event.name, event)
