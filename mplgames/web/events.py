"""A browser's mouse, key and touch events, turned into ordinary matplotlib events.

Each arrives as a dict, which becomes the ``guiEvent``. Its ``x`` and ``y`` are fractions of the
canvas, from the top left corner, and its ``time`` is in seconds.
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
#: A pinch is one step of the wheel each time that it grows or shrinks by this factor.
PINCH_STEP = 1.15
#: Handlers that take fewer seconds than this keep up with any mouse, and get every move.
QUICK_HANDLERS = 0.004

_MOVES = ("mousemove", "pointermove")
_BUTTONS = dict(enumerate(MouseButton))
_BUTTON_BITS = {1: MouseButton.LEFT, 2: MouseButton.RIGHT, 4: MouseButton.MIDDLE}


def has_scroll_handler(canvas: Any) -> bool:
    """Return whether a user's code listens to the wheel."""
    # Every figure has matplotlib's own handlers, and a game takes the wheel only while it can zoom.
    references = list(canvas.callbacks.callbacks.get("scroll_event", {}).values())
    handlers = [reference() for reference in references]
    modules = [getattr(getattr(each, "func", each), "__module__", "") for each in handlers if each]
    return any(str(name).split(".")[0] not in ("matplotlib", "mplgames") for name in modules)


class EventTranslator:
    """Fires the events of a `WebCanvas`.

    A tap is a left click, a long press a right click, and a swipe a drag with the left button. A
    pinch turns the wheel at its middle, or goes to the toolbar if a tool is on or nothing has a use
    for the wheel. A stylus is a finger. Over a game that zooms, the middle of a pinch also fires
    motion events, with the pixels that it went right and down in ``guiEvent["two_finger_drag"]``.

    While handlers are too slow for the pointer, its moves are merged. The motion event that stands
    for several has the points of the others in ``guiEvent["skipped"]``.
    """

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self.is_moving = False  #: Whether the latest event was of a drag, a pinch or the wheel.
        self._event: BrowserEvent = {}
        self._at: Point = (-1, -1)
        self._fingers: dict[int, Point] = {}
        self._gesture = "tap"  # or "hold", "drag", "pinch", or "done" until every finger has lifted
        self._origin: Point = (0, 0)
        self._last_tap = -inf, self._origin
        self._first_spread = self._wheel_spread = 1.0
        self._pinch_middle: Point = (0, 0)
        self._skipped: list[Point] = []
        self._next_move_at = -inf
        self._may_skip = False

    def handle(self, events: Sequence[BrowserEvent]) -> None:
        """Fire the matplotlib events that a browser's events stand for."""
        for event, following in zip_longest(events, events[1:]):
            if self._canvas.closed:
                return
            has_newer = following and following["type"] == event["type"] in _MOVES
            self._may_skip = bool(has_newer) and event.get("time", inf) < self._next_move_at
            is_drag = event["type"] == "mousemove" and bool(event["buttons"])
            self.is_moving = is_drag or event["type"] in ("pointermove", "wheel")
            began = perf_counter()
            self._translate(event)
            if event["type"] in _MOVES and not self._may_skip:
                # Let slow handlers take at most half of the time that the pointer does.
                took = perf_counter() - began
                pause = 2 * took if took > QUICK_HANDLERS else -inf
                self._next_move_at = event.get("time", 0) + pause

    def _translate(self, event: BrowserEvent) -> None:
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
                self._move([each for bit, each in _BUTTON_BITS.items() if event["buttons"] & bit])
            case "wheel":
                # matplotlib zooms by the key that is down, but only a focused figure hears keys.
                key = "control" if event.get("modifiers") == ["ctrl"] else None
                self._mouse("scroll_event", step=event["step"], key=key)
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
                self._gesture = "hold"
                self._click(MouseButton.RIGHT)
            case "pointerup" | "pointercancel" if event["finger"] in self._fingers:
                self._finger_up(event["finger"], cancelled=event["type"] == "pointercancel")
            case "toolbar" if self._canvas.toolbar:
                self._canvas.toolbar.press(event["name"])

    def _move(self, buttons: list[MouseButton]) -> None:
        if self._may_skip:
            self._skipped.append(self._at)
            return
        self._event["skipped"], self._skipped = self._skipped, []
        self._mouse("motion_notify_event", buttons=buttons)

    def _finger_down(self, finger: int, first: bool) -> None:
        if self._fingers:
            self._end_gesture()
        if first:
            self._fingers.clear()
            self._gesture, self._origin = "tap", self._at
        self._fingers[finger] = self._at
        if len(self._fingers) == 2:
            self._gesture = "pinch"
            self._origin, self._first_spread = self._measure_pinch()
            self._wheel_spread = self._first_spread
            self._pinch_middle = self._origin

    def _finger_moved(self, finger: int) -> None:
        here = self._fingers[finger] = self._at
        if self._gesture in ("tap", "hold") and not self._is_near(self._origin, TAP_RADIUS):
            self._gesture, self._at = "drag", self._origin
            self._mouse("button_press_event", button=MouseButton.LEFT)
            self._at = here
        if self._gesture == "drag":
            self._move([MouseButton.LEFT])
        elif self._gesture == "pinch" and not self._may_skip:
            self._pinch()

    def _pinch(self) -> None:
        self._at, spread = self._measure_pinch()
        toolbar = self._canvas.toolbar
        takes_wheel = self._canvas.settings["wheel"] or has_scroll_handler(self._canvas)
        if toolbar and (toolbar.mode or not takes_wheel):
            toolbar.pinch(self._origin, self._at, spread / self._first_spread)
        else:
            if self._canvas.settings["wheel"]:
                self._drag_with_two_fingers()
            steps = int(log(spread / self._wheel_spread, PINCH_STEP))
            self._wheel_spread *= PINCH_STEP**steps
            for _ in range(abs(steps)):
                self._mouse("scroll_event", step=1 if steps > 0 else -1)

    def _drag_with_two_fingers(self) -> None:
        (x0, y0), (x1, y1) = self._pinch_middle, self._at
        self._pinch_middle = self._at
        self._event["two_finger_drag"] = x1 - x0, y0 - y1
        self._mouse("motion_notify_event", buttons=[])

    def _finger_up(self, finger: int, cancelled: bool) -> None:
        if not cancelled:
            self._finger_moved(finger)
            if self._gesture == "tap":
                self._tap()
        self._end_gesture()
        del self._fingers[finger]

    def _tap(self) -> None:
        now, (then, place) = self._event.get("time", inf), self._last_tap
        double = now - then < DOUBLE_TAP_SECONDS and self._is_near(place, DOUBLE_TAP_RADIUS)
        self._last_tap = -inf if double else now, self._origin
        self._click(MouseButton.LEFT, double)

    def _end_gesture(self) -> None:
        """Leave the figure, since a finger never hovers, and only then let go of any drag.

        In that order, a swipe cannot be taken for a click at the place where it ends.
        """
        self._cross("figure_leave_event")
        if self._gesture == "drag":
            self._mouse("button_release_event", button=MouseButton.LEFT)
        self._gesture = "done"

    def _measure_pinch(self) -> tuple[Point, float]:
        """Return the middle of the two fingers, and the distance between them."""
        (x0, y0), (x1, y1) = first, second = self._fingers.values()
        return ((x0 + x1) // 2, (y0 + y1) // 2), max(dist(first, second), 1)

    def _is_near(self, point: Point, css_pixels: float) -> bool:
        return bool(dist(self._at, point) <= css_pixels * self._canvas.device_pixel_ratio)

    def _click(self, button: MouseButton, double: bool = False) -> None:
        self._at = self._origin
        self._mouse("button_press_event", button=button, dblclick=double)
        self._mouse("button_release_event", button=button)

    def _mouse(self, name: str, **details: Any) -> None:
        modifiers = self._event.get("modifiers")
        self._fire(MouseEvent(name, self._canvas, *self._at, modifiers=modifiers, **details))

    def _cross(self, name: str) -> None:
        self._fire(LocationEvent(name, self._canvas, *self._at))

    def _fire(self, event: Event) -> None:
        event.guiEvent = self._event
        self._canvas.callbacks.process(event.name, event)
