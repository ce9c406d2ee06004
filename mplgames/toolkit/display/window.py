"""The display for desktop windows, such as Tk's and Qt's."""

import gc
import sys
from collections.abc import Callable
from math import copysign, inf
from time import perf_counter
from typing import Any, cast

from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.transforms import Bbox

from ..input_values import Key
from .base import Display
from .keyboard import read_key

#: The letters of a US keyboard, by the scan code of each key.
_LETTERS_BY_SCAN_CODE = {
    first + offset: letter
    for first, row in ((16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm"))
    for offset, letter in enumerate(row)
}
_X11_KEYCODE_OFFSET = 8  # X11 and Wayland add this to a scan code
_WINDOWS_NUMPAD = range(0x60, 0x6A)  # the virtual key codes of the number pad's digits
_TK_SHIFT = 1  # a bit of the `state` of a Tk event
_QT_ANGLE_PER_NOTCH = 120  # in eighths of a degree
_MAC_TOOLKITS = ("macos", "macosx")
#: Where scroll events have no size, a stream of them counts as one notch in this many seconds.
SECONDS_PER_NOTCH = 0.12


class WindowDisplay(Display):
    """The display for a desktop window, which can show frames at any rate."""

    takes_input = True
    has_timers = True
    shows_hover = True
    has_phantom_presses = False
    _has_tk_garbage = False
    _scrolled_at = -inf

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Track the keyboard focus through Tk or Qt, since matplotlib has no event for it."""
        if hasattr(self.canvas, "get_tk_widget"):
            bind = self.canvas.get_tk_widget().bind
            bind("<FocusIn>", lambda event: self.set_focus(True), add="+")
            bind("<FocusOut>", lambda event: self.set_focus(False), add="+")
        elif hasattr(self.canvas, "focusWidget"):
            _qt().QtWidgets.QApplication.instance().focusChanged.connect(self._on_qt_focus_changed)

    def close(self) -> None:
        """Stop calling `on_change`. For Tk, have the next `tick` run the garbage collector."""
        self.on_change = lambda: None
        if self._toolkit == "tk":
            WindowDisplay._has_tk_garbage = True

    def tick(self) -> None:
        """Garbage-collect closed Tk windows, because Tk forbids a background thread to do so."""
        if WindowDisplay._has_tk_garbage:
            WindowDisplay._has_tk_garbage = False
            gc.collect()

    @property
    def can_blit(self) -> bool:
        """Whether blitting works. The macOS canvases claim to support it, but have had bugs."""
        return super().can_blit and self._toolkit not in _MAC_TOOLKITS

    def show(self, boxes: list[Bbox]) -> None:
        """Blit each repainted box to the window."""
        # Qt rounds a box to logical pixels. On a HiDPI screen that would leave a sliver out, and
        # at a ratio such as 1.5 no box lines up, so there the whole canvas is shown.
        ratio = self.canvas.device_pixel_ratio if self._toolkit == "qt" else 1
        if ratio % 1:
            boxes = [Bbox(self.canvas.figure.bbox.get_points())]
        elif ratio > 1:
            boxes = [box.padded(2 * ratio) for box in boxes]
        for box in boxes:
            self.canvas.blit(box)

    def button_name(self, event: MouseEvent) -> str:
        """Return "left", "middle", "right" or "" for the button of a mouse event.

        On a Mac, matplotlib swaps the middle and right buttons, which is wrong from Tk 8.7 on.
        """
        if self._toolkit == "tk" and event.guiEvent is not None and _tk_version() >= 8.7:
            return {1: "left", 2: "middle", 3: "right"}.get(event.guiEvent.num, "")
        return super().button_name(event)

    def wheel_notches(self, event: MouseEvent) -> float:
        """Return a scroll event's size in notches. The unit of ``event.step`` varies by toolkit."""
        if self._toolkit == "qt" and event.guiEvent is not None:  # a step may be a pixel
            return float(event.guiEvent.angleDelta().y()) / _QT_ANGLE_PER_NOTCH
        is_old_mac_tk = self._toolkit == "tk" and sys.platform == "darwin" and _tk_version() < 8.7
        if event.step and (self._toolkit in _MAC_TOOLKITS or is_old_mac_tk):
            # A notch of a wheel and a tiny trackpad move look alike, but the moves come quickly.
            now = perf_counter()
            pause = now - self._scrolled_at
            self._scrolled_at = now
            return copysign(min(pause / SECONDS_PER_NOTCH, 1), event.step)
        return event.step

    def read_key(self, event: KeyEvent) -> Key:
        """Convert a key event to a `Key`, using the key's position from the Tk or Qt event."""
        name = event.key or ""
        native = event.guiEvent
        if native is not None and self._toolkit == "tk":
            return _read_tk_key(name, native)
        if native is not None and self._toolkit == "qt":
            return _read_qt_key(name, native)
        return read_key(name)

    def copy_text(self, text: str, on_copied: Callable[[], None]) -> None:
        """Put text on Tk's or Qt's clipboard."""
        if self._toolkit == "tk":
            widget = cast(Any, self.canvas).get_tk_widget()
            widget.clipboard_clear()
            widget.clipboard_append(text)
            on_copied()
        elif self._toolkit == "qt":
            _qt().QtWidgets.QApplication.clipboard().setText(text)
            on_copied()

    @property
    def _toolkit(self) -> str | None:
        """The name of the canvas's GUI toolkit, such as "tk" or "qt"."""
        return self.canvas.required_interactive_framework

    def _on_qt_focus_changed(self, old: object, new: object) -> None:
        """Record whether the Qt widget that now has the keyboard focus is the canvas."""
        self.set_focus(new is self.canvas)


def _qt() -> Any:
    """Return matplotlib's ``qt_compat`` module, which a Qt canvas has already imported."""
    return sys.modules["matplotlib.backends.qt_compat"]


def _tk_version() -> float:
    return float(sys.modules["tkinter"].TkVersion)


def _read_qt_key(name: str, native: Any) -> Key:
    """Return the `Key` for matplotlib's key `name`, using the position in Qt's `native` event."""
    scan_code = native.nativeScanCode()
    if sys.platform != "win32":
        scan_code -= _X11_KEYCODE_OFFSET
    numpad = bool(native.modifiers() & _qt().QtCore.Qt.KeyboardModifier.KeypadModifier)
    return read_key(name, _LETTERS_BY_SCAN_CODE.get(scan_code), numpad)


def _read_tk_key(name: str, native: Any) -> Key:
    """Return the `Key` for matplotlib's key `name`, using Tk's `native` event to correct it."""
    if sys.platform == "win32":  # where a letter's code is that of its Latin capital
        place = chr(native.keycode).lower() if ord("A") <= native.keycode <= ord("Z") else None
        numpad = native.keycode in _WINDOWS_NUMPAD
    else:
        place = _LETTERS_BY_SCAN_CODE.get(native.keycode - _X11_KEYCODE_OFFSET)
        numpad = native.keysym.startswith("KP_")
    key = read_key(name, place, numpad)
    modifiers, _, last = key.name.rpartition("+")
    if modifiers and len(last) == 1 and native.state & _TK_SHIFT:  # matplotlib leaves Shift out
        return Key(f"{modifiers}+{last.upper()}")
    return key
