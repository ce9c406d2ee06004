"""Encoding changed pixels as frames, and sending them no faster than the browser can paint them.

A frame is a JSON header and a binary buffer. The header has the frame's ``number``, the ``bands``
of rows that changed, the number of ``runs`` in the buffer (see `find_runs`) and, in a whole frame,
the image's ``size``. It also carries the ``settings`` that changed, and any other commands. The
browser acknowledges frames by sending the number of the last frame that it painted.

Run-length encoding is slow and large for a noisy image, in which most pixels differ from their
neighbours. While such an image moves, the buffer is a ``jpeg`` of the whole image. A whole,
lossless frame follows when the image stops moving.
"""

import io
import sys
import threading
import zlib
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

#: An image in which each RGBA pixel is one 32-bit number.
Pixels = NDArray[np.int32]
Mask = NDArray[np.bool_]


class LinkSettings(NamedTuple):
    """How frames are compressed, and how many may be unacknowledged, on one kind of connection."""

    max_frames: int  #: No frame is sent while this many frames are unacknowledged.
    max_bytes: int  #: Nor while this many bytes are unacknowledged.
    zlib_level: int
    jpeg_quality: int


#: On a fast link, a whole animation fits within the limits. Acknowledgements in the middle of an
#: animation would make TCP delay its frames, because of Nagle's algorithm.
ON_FAST_LINK = LinkSettings(max_frames=32, max_bytes=800_000, zlib_level=2, jpeg_quality=75)
ON_SLOW_LINK = LinkSettings(max_frames=6, max_bytes=12_000, zlib_level=6, jpeg_quality=30)
#: A link is slow if its last two round trips both took more than this many seconds. The time to
#: transfer the frame at `FAST_BYTES_PER_SECOND` is not counted.
SLOW = 0.08
FAST_BYTES_PER_SECOND = 5_000_000
#: A running cell blocks acknowledgements, so its frames are limited to these rates instead. The
#: limit on bytes rises to the link's measured rate.
FRAMES_PER_SECOND = 30
BYTES_PER_SECOND = 200_000
#: A browser is assumed to have gone if an acknowledgement is overdue by this many seconds.
ACK_TIMEOUT = 5.0
#: A timer that fires this many seconds late shows that something was blocking the event loop.
LATE_TIMER = 0.2
#: An image is noisy if this fraction of its pixels has changed, and differs from the pixels above
#: and to the left.
NOISY_FRACTION = 0.12
#: A frame with fewer runs than this is always compressed hard, which takes almost no time.
SMALL_FRAME_RUNS = 10_000
#: False in JupyterLite.
HAS_THREADS = sys.platform != "emscripten"


def find_runs(pixels: Pixels, changed: Mask, rows: NDArray[np.intp]) -> Pixels:
    """Run-length encode the changed pixels in some rows. A run is part of a row in one colour.

    The result has three rows: the gap before each run, each run's length, and each run's colour.
    """
    width = pixels.shape[1]
    pixels = pixels[rows]
    changed = changed[rows]
    is_start = np.ones(pixels.shape, bool)
    is_start[:, 1:] = (pixels[:, 1:] != pixels[:, :-1]) | (changed[:, 1:] != changed[:, :-1])
    starts = np.flatnonzero(is_start)
    is_changed_run = changed.ravel()[starts]
    row, col = np.divmod(starts[is_changed_run], width)
    lengths = np.diff(starts, append=pixels.size)[is_changed_run]
    gaps = np.diff(rows[row] * width + col + lengths, prepend=0) - lengths
    return np.array([gaps, lengths, pixels[row, col]], "<i4")


def suits_jpeg(pixels: Pixels, changed: Mask) -> bool:
    """Return whether an image is opaque and its changes are noisy, judging by every 16th row."""
    sample = pixels[1::16, 1:]
    left = pixels[1::16, :-1]
    above = pixels[:-1:16, 1:]
    is_detail = changed[1::16, 1:] & (sample != left) & (sample != above)
    if np.count_nonzero(is_detail) <= NOISY_FRACTION * is_detail.size:
        return False
    lowest_alpha = pixels.view("<u4").min() >> 24
    return bool(lowest_alpha == 255)


def encode_jpeg(pixels: Pixels, quality: int) -> bytes:
    """Return an image as the bytes of a JPEG file."""
    image = Image.frombuffer("RGBX", pixels.shape[::-1], pixels.tobytes(), "raw", "RGBX", 0, 1)
    file = io.BytesIO()
    image.save(file, "jpeg", quality=quality)
    return file.getvalue()


class FrameStream:
    """Keeps a browser's copy of an image up to date. Changes that must wait are merged.

    Parameters
    ----------
    send : callable
        Sends a frame's header and buffer to the browser. It may be called from any thread.
    loop : asyncio.AbstractEventLoop
        The event loop on which acknowledgements arrive.
    on_timeout : callable
        Called when the browser has stopped acknowledging frames.
    """

    _measured_rate = 0.0  # in bytes per second, and shared because all figures use one link

    def __init__(
        self,
        send: Callable[[dict[str, Any], bytes], None],
        loop: "AbstractEventLoop",
        on_timeout: Callable[[], None],
    ) -> None:
        self._send = send
        self._loop = loop
        self._on_timeout = on_timeout
        self._lock = threading.RLock()
        self.pixels: Pixels = np.zeros((0, 0), np.int32)  #: The latest image.
        self.is_moving = False  #: Whether another frame will follow, so this one may be lossy.
        self._changed: Mask = np.zeros((0, 0), bool)  # the pixels that have not been sent yet
        self._send_whole = False
        self._sent_jpeg = False
        self._next_header: dict[str, Any] = {}
        self._settings: dict[str, Any] = {}  # as the browser will have them after the next frame
        self._frame_number = 0
        # The size in bytes and the time of sending of each frame, keyed by the frame's number.
        self._unacknowledged: dict[int, tuple[int, float]] = {}
        self._urgent_frame = 0  # the last frame that asked to be acknowledged at once
        self._last_round_trips = 0.0, 0.0
        self._next_thread_send_at = 0.0
        self._thread_is_waiting = False

    @property
    def ready(self) -> bool:
        """Whether another frame may be sent now."""
        with self._lock:
            return self._backlog() < 1 or self._urgent_frame not in self._unacknowledged

    @property
    def is_slow(self) -> bool:
        """Whether frames take so long to arrive that an animation is not worth its delay."""
        return min(self._last_round_trips) > SLOW

    def update_pixels(self, pixels: Pixels, box: tuple[slice, slice]) -> None:
        """Copy a region of an image for the next frame, or the whole image if its size is new."""
        with self._lock:
            if self.pixels.shape != pixels.shape:
                self.pixels = pixels.copy()
                self._changed = np.ones(pixels.shape, bool)
                self._send_whole = True
            self._changed[box] |= self.pixels[box] != pixels[box]
            self.pixels[box] = pixels[box]
            if self._sent_jpeg and not self.is_moving:
                self._send_whole = True

    def add_to_header(self, **fields: Any) -> None:
        """Add fields to the next frame's header, replacing unsent fields of the same names."""
        with self._lock:
            self._next_header |= fields

    def resend_everything(self) -> None:
        """Make the next frame a whole one, for a browser that is new or has missed a frame."""
        with self._lock:
            self._send_whole = self.pixels.size > 0
            self._settings = {}
            self._unacknowledged = {}

    def acknowledge(self, number: int, waited: float) -> None:
        """Record that the browser has painted every frame up to `number`, and time the link.

        `waited` is how many seconds the browser held the acknowledgement before sending it.
        """
        with self._lock:
            if number in self._unacknowledged:
                size, sent_at = self._unacknowledged[number]
                round_trip = perf_counter() - sent_at - waited
                latency = round_trip - size / FAST_BYTES_PER_SECOND
                self._last_round_trips = self._last_round_trips[1], latency
                if size > ON_SLOW_LINK.max_bytes:  # a small frame says little about bandwidth
                    FrameStream._measured_rate = size / max(round_trip, 0.005)
            frames = self._unacknowledged.items()
            self._unacknowledged = {later: frame for later, frame in frames if later > number}

    def flush(self, settings: dict[str, Any]) -> None:
        """Send the changed pixels and settings now if the browser is `ready`, or else later."""
        with self._lock:
            old_items = self._settings.items()
            self._settings = settings
            new = {key: value for key, value in settings.items() if (key, value) not in old_items}
            if new:
                self.add_to_header(settings=self._next_header.get("settings", {}) | new)
            if self._sent_jpeg and not self.is_moving and not self._unacknowledged:
                self._send_whole = True
            if self.ready:
                self.send_frame()
            elif HAS_THREADS and not self._thread_is_waiting and self._has_unsent_changes():
                self._send_if_loop_is_blocked()

    def send_frame(self, wants_ack: bool = True) -> None:
        """Send a frame if anything has changed, whether or not the browser is `ready`."""
        with self._lock:
            header = self._next_header
            self._next_header = {}
            data = self._encode_changes(header) if self._has_new_pixels() else b""
            if not header:
                return
            self._frame_number += 1
            number = self._frame_number
            if wants_ack:
                self._unacknowledged[number] = len(data), perf_counter()
                # Each message costs a kernel several more, so an acknowledgement that is not
                # urgent waits to be sent along with the next input.
                if self._backlog() > 0.5 or self._sent_jpeg:
                    self._urgent_frame = number
                header["answer"] = "now" if self._urgent_frame == number else "later"
                self._start_ack_timeout(number)
            self._send(header | {"number": number}, data)
            transfer_seconds = len(data) / max(BYTES_PER_SECOND, self._measured_rate)
            pause = max(1 / FRAMES_PER_SECOND, transfer_seconds)
            self._next_thread_send_at = perf_counter() + pause

    def _has_new_pixels(self) -> bool:
        """Return whether the next frame has any pixels to carry."""
        return self._send_whole or bool(self._changed.any())

    def _has_unsent_changes(self) -> bool:
        """Return whether the next frame has any header fields or pixels to carry."""
        return bool(self._next_header) or self._has_new_pixels()

    def _link_settings(self) -> LinkSettings:
        """Return the limits and compression that suit the link's measured speed."""
        return ON_SLOW_LINK if self.is_slow else ON_FAST_LINK

    def _encode_changes(self, header: dict[str, Any]) -> bytes:
        """Return the changed pixels as a frame's buffer, and add their description to `header`."""
        pixels = self.pixels
        changed = self._changed
        link = self._link_settings()
        if self.is_moving and not self._send_whole and suits_jpeg(pixels, changed):
            header["jpeg"] = True
            self._sent_jpeg = True
            changed[:] = False
            return encode_jpeg(pixels, link.jpeg_quality)
        if self._send_whole or self._sent_jpeg:
            header["size"] = pixels.shape[::-1]
            changed[:] = True
            self._send_whole = False
            self._sent_jpeg = False
        row_changed = changed.any(axis=1)
        runs = find_runs(pixels, changed, np.flatnonzero(row_changed))
        changed[row_changed] = False
        band_edges = np.flatnonzero(np.diff(row_changed, prepend=False, append=False))
        header["bands"] = band_edges.reshape(-1, 2).tolist()
        header["runs"] = runs.shape[1]
        level = ON_SLOW_LINK.zlib_level if header["runs"] < SMALL_FRAME_RUNS else link.zlib_level
        return zlib.compress(runs.tobytes(), level)

    def _unacknowledged_bytes(self) -> int:
        """Return the total size of the frames that the browser has not acknowledged."""
        return sum(size for size, _ in self._unacknowledged.values())

    def _backlog(self) -> float:
        """Return the unacknowledged frames as a fraction of the link's limit, where 1 is full."""
        link = self._link_settings()
        fraction_of_frames = len(self._unacknowledged) / link.max_frames
        return max(fraction_of_frames, self._unacknowledged_bytes() / link.max_bytes)

    def _send_if_loop_is_blocked(self) -> None:
        """Send the frame from a thread, if a running cell is blocking the event loop."""
        loop_has_run = threading.Event()

        def send_unless_loop_runs() -> None:
            timeout = max(self._next_thread_send_at - perf_counter(), 0.01)
            is_blocked = not loop_has_run.wait(timeout)
            self._thread_is_waiting = False
            if is_blocked:
                self.send_frame(wants_ack=False)

        self._thread_is_waiting = True
        self._loop.call_soon_threadsafe(loop_has_run.set)
        threading.Thread(target=send_unless_loop_runs, daemon=True).start()

    def _start_ack_timeout(self, number: int) -> None:
        """Arrange to call `on_timeout` if this frame is not acknowledged in time."""
        timeout = ACK_TIMEOUT + self._unacknowledged_bytes() / BYTES_PER_SECOND
        due = perf_counter() + timeout

        def check_for_ack() -> None:
            with self._lock:
                if number not in self._unacknowledged:
                    return
                if perf_counter() > due + LATE_TIMER:  # the acknowledgement may be queued too
                    self._start_ack_timeout(number)
                    return
                self._unacknowledged.clear()
            self._on_timeout()

        self._loop.call_soon_threadsafe(self._loop.call_later, timeout, check_for_ack)
