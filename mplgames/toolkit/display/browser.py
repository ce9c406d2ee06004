"""matplotlib's own canvases in a browser, WebAgg and ipympl, which are easily swamped."""

from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import Any, Self, cast
from weakref import WeakValueDictionary

import numpy as np
from matplotlib.backend_bases import KeyEvent
from matplotlib.transforms import Bbox

from ...web.frames import HAS_THREADS
from ..draw.animation import FRAME
from ..events import Key
from .base import Display
from .overrides import Overrides
from .png import PngEncoder

#: A browser is shown a pressed cell only once the button has been down this long. An ordinary
#: click, of about 0.1 s, then costs one frame, which does not have to queue behind a preview.
PREVIEW_AFTER = 0.15
#: About how long a browser takes over a frame. It drops a frame if the next one comes sooner.
SECONDS_PER_MEGAPIXEL = 0.02

#: By the ``id`` of each canvas. Only its games keep an entry alive.
_borrowed: "WeakValueDictionary[int, BorrowedCanvas]" = WeakValueDictionary()


class BorrowedCanvas:
    """A canvas that sends whole frames, and encodes them quickly, for as long as it has games.

    Its own frames are differences. A busy browser drops some, and those would leave ghosts.
    """

    def __init__(self, canvas: Any) -> None:
        self.canvas = canvas
        self._games = 0
        self._encoder = PngEncoder()
        self._overrides = Overrides()
        self._overrides.set(canvas, "get_diff_image", self._next_frame)

    @classmethod
    def borrow(cls, canvas: Any) -> Self:
        """Return the one that a canvas's games share. Each game calls `give_back` once."""
        borrowed = _borrowed.get(id(canvas)) or cls(canvas)
        _borrowed[id(canvas)] = borrowed
        borrowed._games += 1
        return cast(Self, borrowed)

    def give_back(self) -> None:
        """Leave the canvas as it was found, if this was its last game."""
        self._games -= 1
        if not self._games:
            del _borrowed[id(self.canvas)]
            self._restore()

    def _restore(self) -> None:
        self._overrides.undo()
        self.canvas._force_full = True

    def _next_frame(self) -> bytes | None:
        canvas = self.canvas
        if not canvas._png_is_old:
            return None
        canvas.set_image_mode("full")
        png = self._encoder.encode(np.asarray(canvas.get_renderer().buffer_rgba()))
        canvas._last_buff = self._encoder.pixels  # ipympl reads this until a browser answers
        canvas._png_is_old = False
        return png


class BrowserDisplay(Display):
    """A canvas that sends all of its pixels for every frame."""

    canvas: Any
    takes_input = True
    has_focus = False  # keys arrive only after a click, and may go elsewhere without notice
    has_timers = HAS_THREADS  # JupyterLite has neither
    _borrow = BorrowedCanvas.borrow

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Borrow the canvas."""
        self._borrowed = self._borrow(self.canvas)

    def close(self) -> None:
        """Give the canvas back."""
        self._borrowed.give_back()

    @property
    def can_blit(self) -> bool:
        """True, although the canvas says that it cannot."""
        return True

    def show(self, boxes: list[Bbox]) -> None:
        """Send one frame, however many boxes there are."""
        self.canvas.blit()

    def is_ready_for_frame(self) -> bool:
        """Return False until a frame that is already planned is due."""
        return self._frame_at == inf or perf_counter() >= self._frame_at - 0.002

    def note_press(self, waiting: bool) -> None:
        """Put off a frame that would only show a press."""
        if self.has_timers:
            self._frame_at = min(self._frame_at, perf_counter() + PREVIEW_AFTER) if waiting else inf

    def note_frame(self, began: float, animating: bool) -> None:
        """Plan the next frame of an animation."""
        width, height = self.canvas.get_width_height(physical=True)
        browser_needs = SECONDS_PER_MEGAPIXEL * width * height / 1e6
        self._frame_at = max(began + FRAME, perf_counter() + browser_needs) if animating else inf

    def guess_focus(self, has_focus: bool) -> None:
        """Go by the guess, since the canvas does not report its focus."""
        self.set_focus(has_focus)

    def read_key(self, event: KeyEvent) -> Key | None:
        """Name a key. F5 reloads the page, and must not replace the game as well."""
        return None if event.key == "f5" else super().read_key(event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the page where it is, where matplotlib can."""
        if hasattr(self.canvas, "set_capture_scroll"):
            self.canvas.set_capture_scroll(capture)
