"""When to send frames. A window takes them as they come, but a browser is easily swamped."""

from math import inf
from time import perf_counter

from matplotlib.figure import Figure

from . import backends
from .animation import FRAME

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


class Pacer:
    """Times a figure's frames.

    Attributes
    ----------
    lagging : bool
        Whether the browser was far behind when last heard from.
    """

    def __init__(self, fig: Figure) -> None:
        self._fig = fig
        self._frame_at = self._settle_at = inf
        self._settle_by = inf
        self._sent_at = self._whole_at = -inf
        self._asked_at: float | None = None
        self.lagging = False

    def too_soon(self) -> bool:
        """Return whether a browser's frame should wait for one that is already planned."""
        waits = self._frame_at < inf and backends.in_browser(self._fig.canvas)
        return waits and perf_counter() < self._frame_at - 0.002

    def hold_preview(self, hold: bool) -> None:
        """Put off a browser's next frame, which would only show a press, or stop doing so."""
        canvas = self._fig.canvas
        if backends.in_browser(canvas) and backends.has_timers(canvas):
            self._frame_at = min(self._frame_at, perf_counter() + PREVIEW_AFTER) if hold else inf

    def note_frame(self, began: float, animating: bool) -> None:
        """Take note of a frame that was begun at a time and has just been finished."""
        now, in_browser = perf_counter(), backends.in_browser(self._fig.canvas)
        # A browser needs about as long for a frame as encoding it took, so rest for as long again.
        next_frame = now + max(FRAME, now - began) if in_browser else began + FRAME
        self._frame_at = next_frame if animating else inf

    def note_sent(self, by_clock: bool) -> None:
        """Take note that pixels changed."""
        now = perf_counter()
        idle = by_clock and now - self._sent_at > SETTLE and now - self._whole_at < WHILE_IDLE
        if backends.in_browser(self._fig.canvas) and not idle:
            self._settle_by = min(self._settle_by, now + AT_THE_LATEST)
            self._settle_at = min(now + SETTLE, self._settle_by)
        self._sent_at = now

    def note_full_draw(self) -> None:
        """Take note that the figure was drawn, as a browser asks when it has caught up."""
        now, asked_at = perf_counter(), self._asked_at
        if asked_at is not None:
            self.lagging = now - asked_at > LAGGING
        # Only a whole frame for a browser that is keeping up is sure to have been shown.
        self._whole_at = -inf if asked_at is None or self.lagging else now
        self._sent_at, self._asked_at = now, None

    def wake_in(self) -> float:
        """Return the seconds until the next frame or `tick` is due."""
        return max(min(self._frame_at, self._settle_at) - perf_counter(), 0)

    def tick(self) -> None:
        """Send the whole frame, if it is due."""
        if perf_counter() >= self._settle_at:
            self._settle_at = self._settle_by = inf
            self._asked_at = self._asked_at or perf_counter()
            backends.resend(self._fig.canvas)
