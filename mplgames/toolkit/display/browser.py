"""matplotlib's own canvases in a browser, WebAgg and ipympl, which are easily swamped."""

from math import inf
from time import perf_counter
from typing import Any, cast

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase, KeyEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox

from ..draw.animation import FRAME
from ..events import Key
from .base import THREADS, Display

#: A browser drops a frame that the next one overtakes. So it is sent a whole frame after this many
#: quiet seconds, and this soon at the latest while frames keep coming.
SETTLE, AT_THE_LATEST = 0.3, 2.0
#: Ticks of the clock alone are far apart, and get one only this often.
WHILE_IDLE = 5.0
#: A browser that takes this many seconds to ask for that frame is too far behind for animation.
LAGGING = 0.4
#: A browser is shown a pressed cell only once the button has been down this long. A quicker click
#: then costs one frame, whose result does not have to queue behind its preview.
PREVIEW_AFTER = 0.05


class BrowserDisplay(Display):
    """A canvas whose frames travel to a browser as differences."""

    takes_input = needs_click_for_keys = True
    has_timers = THREADS

    def __init__(self, canvas: FigureCanvasBase) -> None:
        super().__init__(canvas)
        self._settle_at = self._settle_by = inf
        self._sent_at = self._whole_at = -inf
        self._asked_at: float | None = None
        self._lagging = self._only_clock = False

    @property
    def can_blit(self) -> bool:
        """True, although the canvas says that it cannot."""
        return True

    def show(self, boxes: list[Bbox], busy: bool) -> None:
        """Blit just once, and if `busy` send all pixels: a dropped difference leaves ghosts."""
        # A buffer with any pixel that is not opaque is sent whole.
        corner = np.asarray(cast(FigureCanvasAgg, self.canvas).buffer_rgba())[-1, -1]
        alpha = corner[3]
        if busy or not THREADS:
            corner[3] = min(alpha, 254)
        self.canvas.blit()
        corner[3] = alpha

    def can_animate(self, in_event: bool) -> bool:
        """Return whether the browser is keeping up."""
        return self.has_timers and not self._lagging

    def is_ready_for_frame(self) -> bool:
        """Return False until a frame that is already planned is due."""
        return self._frame_at == inf or perf_counter() >= self._frame_at - 0.002

    def note_press(self, waiting: bool) -> None:
        """Put off a frame that would only show a press."""
        if self.has_timers:
            self._frame_at = min(self._frame_at, perf_counter() + PREVIEW_AFTER) if waiting else inf

    def note_frame(self, began: float, sent: bool, animating: bool) -> None:
        """Plan the next frame of an animation, and the whole frame that cures any ghosts."""
        now = perf_counter()
        # A browser needs about as long for a frame as encoding it took, so rest for as long again.
        self._frame_at = now + max(FRAME, now - began) if animating else inf
        only_clock, self._only_clock = self._only_clock, False
        if sent:
            idle = only_clock and now - self._sent_at > SETTLE and now - self._whole_at < WHILE_IDLE
            if not idle:
                self._settle_by = min(self._settle_by, now + AT_THE_LATEST)
                self._settle_at = min(now + SETTLE, self._settle_by)
            self._sent_at = now

    def note_full_draw(self) -> None:
        """Take note that the figure was drawn, as a browser asks when it has caught up."""
        now, asked_at = perf_counter(), self._asked_at
        if asked_at is not None:
            self._lagging = now - asked_at > LAGGING
        # Only a whole frame for a browser that is keeping up is sure to have been shown.
        self._whole_at = -inf if asked_at is None or self._lagging else now
        self._sent_at, self._asked_at = now, None

    def wake_in(self) -> float:
        """Return the seconds until the next frame or `tick` is due."""
        return max(min(self._frame_at, self._settle_at) - perf_counter(), 0)

    def tick(self, busy: bool) -> None:
        """Have the browser fetch a whole frame, if that is due."""
        self._only_clock = not busy
        if perf_counter() >= self._settle_at:
            self._settle_at = self._settle_by = inf
            self._asked_at = self._asked_at or perf_counter()
            cast(Any, self.canvas).handle_refresh({})

    def read_key(self, event: KeyEvent) -> Key | None:
        """Name a key. F5 reloads the page, and must not replace the game as well."""
        return None if event.key == "f5" else super().read_key(event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the page where it is, where matplotlib can."""
        if hasattr(self.canvas, "set_capture_scroll"):
            self.canvas.set_capture_scroll(capture)
