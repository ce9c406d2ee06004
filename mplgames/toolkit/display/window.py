"""Desktop windows: Tk, Qt and the rest."""

import gc
import sys
from collections.abc import Callable
from math import copysign, inf
from time import perf_counter
from typing import Any, cast

from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.transforms import Bbox

from ..events import Key
from .base import Display
from .keyboard import read_key

#: The letters of an American keyboard by scan code. X11 and Wayland add 8 to each.
_PLACES = {
    first + offset: letter
    for first, row in ((16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm"))
    for offset, letter in enumerate(row)
}
_WINDOWS_NUMPAD = range(0x60, 0x6A)
_TK_SHIFT = 1
_MAC_TOOLKITS = ("macos", "macosx")
#: Where scroll events have no size, a stream of them counts as one notch in this many seconds.
SECONDS_PER_NOTCH = 0.12


class WindowDisplay(Display):
    """A window, which takes frames as they come."""

    takes_input = has_timers = shows_hover = True
    has_phantom_presses = False
    _tk_garbage = False
    _scrolled_at = -inf

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Follow the keyboard's focus, for which matplotlib has no event."""
        if hasattr(self.canvas, "get_tk_widget"):
            bind = self.canvas.get_tk_widget().bind
            bind("<FocusIn>", lambda event: self.set_focus(True), add="+")
            bind("<FocusOut>", lambda event: self.set_focus(False), add="+")
        elif hasattr(self.canvas, "focusWidget"):
            _qt().QtWidgets.QApplication.instance().focusChanged.connect(self._qt_focus_changed)

    def close(self) -> None:
        """Stop reporting changes, and take note that Tk's objects may soon be garbage."""
        self.on_change = lambda: None
        WindowDisplay._tk_garbage |= self._toolkit == "tk"

    def tick(self) -> None:
        """Free a closed Tk window here, because Tk forbids a background thread to do it."""
        if WindowDisplay._tk_garbage:
            WindowDisplay._tk_garbage = False
            gc.collect()

    @property
    def can_blit(self) -> bool:
        """Whether boxes can be shown. The macOS canvases say so, but have had faults."""
        return super().can_blit and self._toolkit not in _MAC_TOOLKITS

    def show(self, boxes: list[Bbox]) -> None:
        """Blit each box."""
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
        """Name a button. On a Mac, matplotlib swaps two that Tk 9 no longer swaps."""
        if self._toolkit == "tk" and event.guiEvent is not None and _tk_version() >= 8.7:
            return {1: "left", 2: "middle", 3: "right"}.get(event.guiEvent.num, "")
        return super().button_name(event)

    def wheel_notches(self, event: MouseEvent) -> float:
        """Return how far the wheel has turned. ``event.step`` has no one unit."""
        if self._toolkit == "qt" and event.guiEvent is not None:  # a step may be a pixel
            return float(event.guiEvent.angleDelta().y()) / 120
        is_old_mac_tk = self._toolkit == "tk" and sys.platform == "darwin" and _tk_version() < 8.7
        if event.step and (self._toolkit in _MAC_TOOLKITS or is_old_mac_tk):
            # A notch of a wheel and a twitch on a trackpad look alike, but twitches come quickly.
            now = perf_counter()
            pause = now - self._scrolled_at
            self._scrolled_at = now
            return copysign(min(pause / SECONDS_PER_NOTCH, 1), event.step)
        return event.step

    def read_key(self, event: KeyEvent) -> Key:
        """Name a key, with what only the toolkit's own event knows of it."""
        name, native = event.key or "", event.guiEvent
        if native is not None and self._toolkit == "tk":
            return _read_tk_key(name, native)
        if native is not None and self._toolkit == "qt":
            scan_code = native.nativeScanCode() - (0 if sys.platform == "win32" else 8)
            modifiers = native.modifiers()
            keypad = _qt().QtCore.Qt.KeyboardModifier
            return read_key(name, _PLACES.get(scan_code), bool(modifiers & keypad.KeypadModifier))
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
        return self.canvas.required_interactive_framework

    def _qt_focus_changed(self, old: object, new: object) -> None:
        self.set_focus(new is self.canvas)


def _qt() -> Any:
    return sys.modules["matplotlib.backends.qt_compat"]


def _tk_version() -> float:
    return float(sys.modules["tkinter"].TkVersion)


def _read_tk_key(name: str, native: Any) -> Key:
    if sys.platform == "win32":  # where a letter's code is that of its Latin capital
        place = chr(native.keycode).lower() if ord("A") <= native.keycode <= ord("Z") else None
        numpad = native.keycode in _WINDOWS_NUMPAD
    else:
        place, numpad = _PLACES.get(native.keycode - 8), native.keysym.startswith("KP_")
    key = read_key(name, place, numpad)
    held, _, last = key.name.rpartition("+")
    if held and len(last) == 1 and native.state & _TK_SHIFT:  # which matplotlib leaves out
        return Key(f"{held}+{last.upper()}")
    return key
