"""Frames: the pixels that a browser lacks, sent no faster than it takes them.

A frame is a JSON header and a buffer. The header has the frame's ``number``, the ``bands`` of rows
that changed, the count of ``runs`` in the buffer (see `find_runs`) and, in a whole frame, the
picture's ``size``. It also carries the ``settings`` that changed, and any other news. The browser
answers with the number of the last frame that it painted.

Runs are slow to pack and to send where most pixels differ from their neighbours. While such a
picture moves, the buffer is a ``jpeg`` of all of it. A whole, exact frame follows when it stops.
"""

import io
import sys
import threading
import zlib
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

#: A picture with each RGBA pixel as one number.
Pixels = NDArray[np.int32]
Mask = NDArray[np.bool_]

#: No frame is sent while this many frames, or this many bytes, await an answer. On a fast link a
#: whole animation fits. Answers in its midst would make TCP hold back frames, by Nagle's algorithm.
ON_FAST_LINK, ON_SLOW_LINK = (32, 800_000), (6, 12_000)
#: A link is slow if its last two round trips both took more than this many seconds, beyond the
#: time that a frame takes at this many bytes a second.
SLOW, FAST_BYTES_PER_SECOND = 0.08, 5_000_000
#: A running cell keeps answers from being heard, so its frames go at this pace instead, or at as
#: many bytes a second as the link is known to carry.
FRAMES_PER_SECOND, BYTES_PER_SECOND = 30, 200_000
#: A browser that has not answered this many seconds after a frame was due is taken to have gone.
PATIENCE = 5.0
#: A picture is noisy if this share of its pixels is new and unlike those above and to the left.
NOISY = 0.12
#: JupyterLite has none.
HAS_THREADS = sys.platform != "emscripten"


def find_runs(pixels: Pixels, changed: Mask, rows: NDArray[np.intp]) -> Pixels:
    """Return the changed pixels of some rows as runs, which are stretches of a row in one colour.

    The result holds all gaps from one run to the next, then all lengths, then all colours.
    """
    pixels, changed, width = pixels[rows], changed[rows], pixels.shape[1]
    begins = np.ones(pixels.shape, bool)
    begins[:, 1:] = (pixels[:, 1:] != pixels[:, :-1]) | (changed[:, 1:] != changed[:, :-1])
    starts = np.flatnonzero(begins)
    keep = changed.ravel()[starts]
    row, col = np.divmod(starts[keep], width)
    lengths = np.diff(starts, append=pixels.size)[keep]
    gaps = np.diff(rows[row] * width + col + lengths, prepend=0) - lengths
    return np.array([gaps, lengths, pixels[row, col]], "<i4")


def suits_jpeg(pixels: Pixels, changed: Mask) -> bool:
    """Return whether a picture is noisy where it changed, going by some rows, and is opaque."""
    rows = pixels[1::16, 1:]
    detail = changed[1::16, 1:] & (rows != pixels[1::16, :-1]) & (rows != pixels[:-1:16, 1:])
    is_noisy = np.count_nonzero(detail) > NOISY * detail.size
    return bool(is_noisy and pixels.view("<u4").min() >> 24 == 255)


def encode_jpeg(pixels: Pixels, quality: int) -> bytes:
    """Return a picture as a JPEG file."""
    image = Image.frombuffer("RGBX", pixels.shape[::-1], pixels.tobytes(), "raw", "RGBX", 0, 1)
    image.save(file := io.BytesIO(), "jpeg", quality=quality)
    return file.getvalue()


class FrameStream:
    """Keeps a browser's copy of a picture up to date. Changes that must wait are merged.

    Parameters
    ----------
    send : callable
        Takes a frame's header and buffer to the browser. It may be called from any thread.
    loop : asyncio.AbstractEventLoop
        The event loop on which answers arrive.
    on_silence : callable
        Called when the browser has stopped answering.
    """

    _known_rate = 0.0  # in bytes a second, and shared, since all figures use one link

    def __init__(
        self,
        send: Callable[[dict[str, Any], bytes], None],
        loop: "AbstractEventLoop",
        on_silence: Callable[[], None],
    ) -> None:
        self._send, self._loop, self._on_silence = send, loop, on_silence
        self._lock = threading.RLock()
        self.pixels: Pixels = np.zeros((0, 0), np.int32)  #: The latest picture.
        self.is_moving = False  #: Whether another picture follows, so this one need not be exact.
        self._changed: Mask = np.zeros((0, 0), bool)  # the pixels that have yet to be sent
        self._send_whole = self._sent_jpeg = False
        self._news: dict[str, Any] = {}
        self._settings: dict[str, Any] = {}  # as the browser has them, or will from the news
        self._number = 0
        self._unanswered: dict[int, tuple[int, float]] = {}  # each frame's size and time, by number
        self._urgent = 0  # the last frame that asked for an answer at once
        self._round_trips = 0.0, 0.0
        self._next_unheard_at = 0.0
        self._thread_waits = False

    @property
    def ready(self) -> bool:
        """Whether the browser has room for another frame."""
        with self._lock:
            return self._backlog() < 1 or self._urgent not in self._unanswered

    @property
    def is_slow(self) -> bool:
        """Whether frames take too long to arrive for an animation to be worth its delay."""
        return min(self._round_trips) > SLOW

    def paint(self, pixels: Pixels, box: tuple[slice, slice]) -> None:
        """Take a copy of a box of a picture, or all of a picture that has a new size."""
        with self._lock:
            if self.pixels.shape != pixels.shape:
                self.pixels, self._changed = pixels.copy(), np.ones(pixels.shape, bool)
                self._send_whole = True
            self._changed[box] |= self.pixels[box] != pixels[box]
            self.pixels[box] = pixels[box]
            self._send_whole |= self._sent_jpeg and not self.is_moving

    def tell(self, **news: Any) -> None:
        """Put news in the next frame's header, in place of older news of the same name."""
        with self._lock:
            self._news |= news

    def start_over(self) -> None:
        """Make the next frame a whole one, for a browser that is new or has missed a frame."""
        with self._lock:
            self._send_whole, self._settings, self._unanswered = self.pixels.size > 0, {}, {}

    def answered(self, number: int, waited: float) -> None:
        """Take note that the browser painted all frames up to one, and `waited` to say so."""
        with self._lock:
            if number in self._unanswered:
                size, sent_at = self._unanswered[number]
                trip = perf_counter() - sent_at - waited
                self._round_trips = self._round_trips[1], trip - size / FAST_BYTES_PER_SECOND
                if size > ON_SLOW_LINK[1]:
                    FrameStream._known_rate = size / max(trip, 0.005)
            self._unanswered = {n: frame for n, frame in self._unanswered.items() if n > number}

    def flush(self, settings: dict[str, Any]) -> None:
        """Send the pixels and settings that have changed: now if the browser has room, or later."""
        with self._lock:
            old, self._settings = self._settings.items(), settings
            if new := {key: each for key, each in settings.items() if (key, each) not in old}:
                self.tell(settings=self._news.get("settings", {}) | new)
            self._send_whole |= self._sent_jpeg and not (self.is_moving or self._unanswered)
            if self.ready:
                self.send_frame()
            elif HAS_THREADS and not self._thread_waits and (self._news or self._has_new_pixels()):
                self._send_if_loop_is_held_up()

    def send_frame(self, wants_answer: bool = True) -> None:
        """Send what has changed, if anything has, whether or not the browser has room."""
        with self._lock:
            header, self._news = self._news, {}
            data = self._encode_changes(header) if self._has_new_pixels() else b""
            if not header:
                return
            self._number += 1
            if wants_answer:
                self._unanswered[self._number] = len(data), perf_counter()
                # Each message costs a kernel several more, so an answer rides on input if it can.
                if self._backlog() > 0.5 or self._sent_jpeg:
                    self._urgent = self._number
                header["answer"] = "now" if self._urgent == self._number else "later"
                self._expect_answer(self._number)
            self._send(header | {"number": self._number}, data)
            pause = max(1 / FRAMES_PER_SECOND, len(data) / max(BYTES_PER_SECOND, self._known_rate))
            self._next_unheard_at = perf_counter() + pause

    def _has_new_pixels(self) -> bool:
        return self._send_whole or bool(self._changed.any())

    def _encode_changes(self, header: dict[str, Any]) -> bytes:
        """Return the buffer of a frame, and describe it in the header."""
        pixels, changed = self.pixels, self._changed
        level, quality = (6, 30) if self.is_slow else (2, 75)
        if self.is_moving and not self._send_whole and suits_jpeg(pixels, changed):
            header["jpeg"] = self._sent_jpeg = True
            changed[:] = False
            return encode_jpeg(pixels, quality)
        if self._send_whole or self._sent_jpeg:
            header["size"] = pixels.shape[::-1]
            changed[:] = True
            self._send_whole = self._sent_jpeg = False
        rows = changed.any(axis=1)
        runs = find_runs(pixels, changed, np.flatnonzero(rows))
        changed[rows] = False
        edges = np.flatnonzero(np.diff(rows, prepend=False, append=False))
        header |= {"bands": edges.reshape(-1, 2).tolist(), "runs": runs.shape[1]}
        # Squeezing a small frame harder costs next to no time.
        return zlib.compress(runs.tobytes(), 6 if header["runs"] < 10_000 else level)

    def _backlog(self) -> float:
        """Return how much of the browser's room the unanswered frames take, where 1 is all."""
        most_frames, most_bytes = ON_SLOW_LINK if self.is_slow else ON_FAST_LINK
        sizes = [size for size, _ in self._unanswered.values()]
        return max(len(sizes) / most_frames, sum(sizes) / most_bytes)

    def _send_if_loop_is_held_up(self) -> None:
        """Send the frame from a thread, if it turns out that a running cell blocks the answers."""
        loop_turned = threading.Event()

        def wait() -> None:
            turned = loop_turned.wait(max(self._next_unheard_at - perf_counter(), 0.01))
            self._thread_waits = False
            if not turned:
                self.send_frame(wants_answer=False)

        self._thread_waits = True
        self._loop.call_soon_threadsafe(loop_turned.set)
        threading.Thread(target=wait, daemon=True).start()

    def _expect_answer(self, number: int) -> None:
        """Call `on_silence` if a frame is not answered in time."""
        wait = PATIENCE + sum(size for size, _ in self._unanswered.values()) / BYTES_PER_SECOND
        due = perf_counter() + wait

        def check() -> None:
            with self._lock:
                if number not in self._unanswered:
                    return
                if perf_counter() > due + 0.2:  # the loop was held up, and so may the answer be
                    return self._expect_answer(number)
                self._unanswered.clear()
            self._on_silence()

        self._loop.call_soon_threadsafe(self._loop.call_later, wait, check)
