"""matplotlib's own canvases in a browser, WebAgg and ipympl, which are easily swamped."""

from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import Any, cast

from matplotlib.backend_bases import KeyEvent
from matplotlib.transforms import Bbox

from ...web.frames import HAS_THREADS
from ..draw.animation import FRAME
from ..events import Key
from .base import Display

#: A browser is shown a pressed cell only once the button has been down this long. A quicker click
#: then costs one frame, whose result does not have to queue behind its preview.
PREVIEW_AFTER = 0.05


class BrowserDisplay(Display):
    """A canvas that sends all of its pixels for every frame."""

    takes_input = needs_click_for_keys = True
    has_timers = HAS_THREADS  # JupyterLite has neither

    def open(self, own_figure: bool, on_close: Callable[[], None]) -> None:
        """Send only whole frames. A busy browser drops some, and differences would leave ghosts."""
        self._drawing = self.canvas.mpl_connect("draw_event", self._make_frame_whole)

    def close(self) -> None:
        """Let frames be differences again."""
        self.canvas.mpl_disconnect(self._drawing)

    @property
    def can_blit(self) -> bool:
        """True, although the canvas says that it cannot."""
        return True

    def show(self, boxes: list[Bbox]) -> None:
        """Send one frame, however many boxes there are."""
        self._make_frame_whole()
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
        now = perf_counter()
        # A browser needs about as long for a frame as encoding it took, so rest for as long again.
        self._frame_at = now + max(FRAME, now - began) if animating else inf

    def read_key(self, event: KeyEvent) -> Key | None:
        """Name a key. F5 reloads the page, and must not replace the game as well."""
        return None if event.key == "f5" else super().read_key(event)

    def capture_wheel(self, capture: bool) -> None:
        """Choose whether the wheel leaves the page where it is, where matplotlib can."""
        if hasattr(self.canvas, "set_capture_scroll"):
            self.canvas.set_capture_scroll(capture)

    def _make_frame_whole(self, event: object = None) -> None:
        cast(Any, self.canvas)._force_full = True
