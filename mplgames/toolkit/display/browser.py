"""Displays for WebAgg and ipympl, matplotlib's browser canvases, which need a low frame rate."""

from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import Any, Self, cast
from weakref import WeakValueDictionary

import numpy as np
from matplotlib.backend_bases import KeyEvent
from matplotlib.transforms import Bbox

from ...web import matplotlib_private
from ...web.frames import HAS_THREADS
from ..draw.animation import FRAME_SECONDS
from ..input_values import Key
from .base import Display
from .overrides import Overrides
from .png import PngEncoder

#: A browser is shown a pressed cell only once the button has been down this long. An ordinary
#: click, of about 0.1 s, then costs one frame, which does not have to queue behind a preview.
PREVIEW_AFTER = 0.15
#: Roughly how long a browser needs to paint a frame. It drops a frame if the next one comes sooner.
SECONDS_PER_MEGAPIXEL = 0.02
#: A frame counts as due this many seconds early, since timers are not exact.
_TIMER_TOLERANCE = 0.002

#: Keyed by the ``id`` of the canvas. An entry lasts as long as a game refers to it.
_borrowed_canvases: "WeakValueDictionary[int, BorrowedCanvas]" = WeakValueDictionary()


class BorrowedCanvas:
    """Makes a WebAgg canvas send whole, quickly encoded frames while it holds any game.

    Normally each frame is a difference from the last. A busy browser drops some frames, and a lost
    difference would leave stale pixels on the screen.
    """

    def __init__(self, canvas: Any) -> None:
        self.canvas = canvas
        self._game_count = 0
        self._encoder = PngEncoder()
        self._overrides = Overrides()
        self._overrides.set(canvas, "get_diff_image", self._encode_frame)

    @classmethod
    def borrow(cls, canvas: Any) -> Self:
        """Return the instance that a canvas's games share. Each game must call `release` once."""
        borrowed = _borrowed_canvases.get(id(canvas)) or cls(canvas)
        _borrowed_canvases[id(canvas)] = borrowed
        borrowed._game_count += 1
        return cast(Self, borrowed)

    def release(self) -> None:
        """Count one game fewer, and restore the canvas if no game is left."""
        self._game_count -= 1
        if not self._game_count:
            del _borrowed_canvases[id(self.canvas)]
            self._restore()

    def _restore(self) -> None:
        """Make the canvas encode its own frames again, beginning with a whole one."""
        self._overrides.undo()
        matplotlib_private.webagg_force_whole_frame(self.canvas)

    def _encode_frame(self) -> bytes | None:
        """Return the whole canvas as a PNG file, or None if it is unchanged since the last call."""
        canvas = self.canvas
        if not matplotlib_private.webagg_has_unsent_frame(canvas):
            return None
        canvas.set_image_mode("full")
        png = self._encoder.encode(np.asarray(canvas.get_renderer().buffer_rgba()))
        matplotlib_private.webagg_mark_frame_sent(canvas, self._encoder.pixels)
        return png


class BrowserDisplay(Display):
    """The display for a WebAgg canvas, which sends all of its pixels in every frame."""

    canvas: Any
    takes_input = True
    has_focus = False  # keys arrive only after a click, and no event reports a loss of focus
    has_timers = HAS_THREADS  # JupyterLite has neither threads nor timers
    _borrow = BorrowedCanvas.borrow

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Make the canvas send whole frames."""
        self._borrowed = self._borrow(self.canvas)

    def close(self) -> None:
        """Restore the canvas, unless another game is still using it."""
        self._borrowed.release()

    @property
    def can_blit(self) -> bool:
        """True, because blitting works although the canvas's ``supports_blit`` is False."""
        return True

    def show(self, boxes: list[Bbox]) -> None:
        """Send the browser one whole frame, however many boxes were repainted."""
        self.canvas.blit()

    def is_ready_for_frame(self) -> bool:
        """Return False while a frame is scheduled and is not yet due."""
        return (
            self._next_frame_at == inf or perf_counter() >= self._next_frame_at - _TIMER_TOLERANCE
        )

    def set_press_pending(self, is_pending: bool) -> None:
        """Delay the frame that shows a pressed cell, or cancel that delay on the release."""
        if not self.has_timers:
            return
        if is_pending:
            self._next_frame_at = min(self._next_frame_at, perf_counter() + PREVIEW_AFTER)
        else:
            self._next_frame_at = inf

    def frame_finished(self, began: float, animating: bool) -> None:
        """Schedule an animation's next frame, leaving the browser time to paint this one."""
        if not animating:
            self._next_frame_at = inf
            return
        width, height = self.canvas.get_width_height(physical=True)
        paint_seconds = SECONDS_PER_MEGAPIXEL * width * height / 1e6
        self._next_frame_at = max(began + FRAME_SECONDS, perf_counter() + paint_seconds)

    def guess_focus(self, has_focus: bool) -> None:
        """Accept the guess as the keyboard focus, since the canvas does not report its focus."""
        self.set_focus(has_focus)

    def read_key(self, event: KeyEvent) -> Key | None:
        """Convert a key event to a `Key`, but ignore F5, which reloads the page."""
        return None if event.key == "f5" else super().read_key(event)

    def capture_wheel(self, capture: bool) -> None:
        """Set whether the wheel is kept from scrolling the page, if matplotlib supports that."""
        if hasattr(self.canvas, "set_capture_scroll"):
            self.canvas.set_capture_scroll(capture)
