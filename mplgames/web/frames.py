"""Frames: the pixels that a browser lacks, sent no faster than it takes them.

A frame is a JSON header and a buffer. The header has the frame's ``number``, the ``boxes`` that
changed, the count of ``runs`` in the buffer (see `find_runs`) and, in a whole frame, the picture's
``size``. It also carries any other news for the browser. The browser answers with the number of the
last frame that it painted.

Runs are slow to pack and to send where most pixels differ from their neighbours. While such a
picture moves, the buffer is a ``jpeg`` of all of it. A whole, exact frame follows when it stops.
"""

import io
import sys
import threading
import zlib
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

#: Left, top, right and bottom, in pixels from the top left corner.
Box = tuple[int, int, int, int]
#: A picture with each RGBA pixel as one number.
Pixels = NDArray[np.int32]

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
#: More changed boxes than this are joined into one.
MAX_BOXES = 32
#: A picture is noisy if this share of its pixels is new and unlike those above and to the left.
NOISY = 0.12
#: JupyterLite has none.
HAS_THREADS = sys.platform != "emscripten"


def find_runs(new: Pixels, old: Pixels | None, box: Box) -> NDArray[np.int32]:
    """Return the changed pixels in a box, as a row of (start, length, colour) for each run.

    A run is a stretch of one row in one colour. Its start counts pixels in reading order, over
    the whole picture. With no `old` picture, every pixel has changed.
    """
    left, top, right, bottom = box
    part = new[top:bottom, left:right]
    changed = np.ones(part.shape, bool) if old is None else part != old[top:bottom, left:right]
    begins = np.ones(part.shape, bool)
    begins[:, 1:] = (part[:, 1:] != part[:, :-1]) | (changed[:, 1:] != changed[:, :-1])
    starts = np.flatnonzero(begins)
    lengths = np.diff(starts, append=part.size)
    keep = changed.ravel()[starts]
    rows, cols = np.divmod(starts[keep], right - left)
    runs = (rows + top) * new.shape[1] + cols + left, lengths[keep], part[rows, cols]
    return np.stack(runs, axis=1, dtype=np.int32)


def pack(runs: NDArray[np.int32], level: int) -> bytes:
    """Compress runs, as all gaps from one to the next, then all lengths, then all colours."""
    gaps = runs.astype("<i4")
    gaps[1:, 0] -= runs[:-1, 0] + runs[:-1, 1]
    # Squeezing a small frame harder costs next to no time.
    return zlib.compress(gaps.T.tobytes(), 6 if len(runs) < 10_000 else level)


def suits_jpeg(new: Pixels, old: Pixels) -> bool:
    """Return whether a picture is noisy where it changed, going by some rows, and is opaque."""
    rows = new[1::16, 1:]
    detail = (rows != old[1::16, 1:]) & (rows != new[1::16, :-1]) & (rows != new[:-1:16, 1:])
    is_noisy = np.count_nonzero(detail) > NOISY * detail.size
    return bool(is_noisy and new.view("<u4").min() >> 24 == 255)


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
    describe : callable
        Returns what else the browser must know. An item goes in a header whenever it has changed.
    loop : asyncio.AbstractEventLoop
        The event loop on which answers arrive.
    on_silence : callable
        Called when the browser has stopped answering.

    Attributes
    ----------
    pixels : ndarray or None
        The latest picture.
    is_moving : bool
        Whether another picture is about to follow, so that this one need not be exact.
    """

    _known_rate = 0.0  # in bytes a second, and shared, since all figures use one link

    def __init__(
        self,
        send: Callable[[dict[str, Any], bytes], None],
        describe: Callable[[], dict[str, Any]],
        loop: "AbstractEventLoop",
        on_silence: Callable[[], None],
    ) -> None:
        self._send, self._describe, self._loop, self._on_silence = send, describe, loop, on_silence
        self._lock = threading.RLock()
        self.pixels: Pixels | None = None
        self._sent: Pixels | None = None  # what the browser has, once all frames have arrived
        self.is_moving = self._sent_jpeg = False
        self._boxes: list[Box] = []
        self._news: dict[str, Any] = {}
        self._told: dict[str, Any] = {}
        self._number = 0
        self._unanswered: dict[int, tuple[int, float]] = {}  # each frame's size and time, by number
        self._urgent = 0  # the last frame that asked for an answer at once
        self._round_trips = deque([0.0, 0.0], maxlen=2)
        self._next_unheard_at = 0.0
        self._waiting = self._watching = False

    @property
    def ready(self) -> bool:
        """Whether the browser has room for another frame."""
        with self._lock:
            return self._backlog() < 1 or self._urgent not in self._unanswered

    @property
    def is_slow(self) -> bool:
        """Whether the link to the browser has been found to be slow."""
        with self._lock:
            return min(self._round_trips) > SLOW

    def paint(self, pixels: Pixels, box: Box) -> None:
        """Take a copy of a box of a picture, or all of a picture that has a new size."""
        with self._lock:
            if self.pixels is None or self.pixels.shape != pixels.shape:
                self.pixels, self._sent = pixels.copy(), None
                return
            left, top, right, bottom = box
            self.pixels[top:bottom, left:right] = pixels[top:bottom, left:right]
            self._boxes.append(box)
            if len(self._boxes) > MAX_BOXES:
                lefts, tops, rights, bottoms = zip(*self._boxes, strict=True)
                self._boxes = [(min(lefts), min(tops), max(rights), max(bottoms))]

    def tell(self, **news: Any) -> None:
        """Put news in the next frame's header, in place of older news of the same name."""
        with self._lock:
            self._news |= news

    def start_over(self) -> None:
        """Make the next frame a whole one, for a browser that is new or has missed a frame."""
        with self._lock:
            self._sent, self._told = None, {}
            self._unanswered.clear()

    def answered(self, number: int, waited: float) -> None:
        """Take note that the browser painted all frames up to one, and `waited` to say so."""
        with self._lock:
            if number in self._unanswered:
                size, sent_at = self._unanswered[number]
                trip = perf_counter() - sent_at - waited
                self._round_trips.append(trip - size / FAST_BYTES_PER_SECOND)
                if size > ON_SLOW_LINK[1]:
                    FrameStream._known_rate = size / max(trip, 0.005)
            self._unanswered = {n: frame for n, frame in self._unanswered.items() if n > number}

    def flush(self, force: bool = False) -> None:
        """Send what has changed, now if the browser has room or `force` is set, or else later."""
        with self._lock:
            told, self._told = self._told, self._describe()
            self._news |= {key: each for key, each in self._told.items() if each != told.get(key)}
            if self._sent_jpeg and not (self.is_moving or self._unanswered):
                self._sent = None
            if not (self._boxes or self._news or (self._sent is None and self.pixels is not None)):
                return
            if force or self.ready:
                self._send_frame(wants_answer=True)
            elif HAS_THREADS and not self._waiting:
                self._wait_for_loop()

    def _wait_for_loop(self) -> None:
        """Send the frame from a thread, if it turns out that other code is holding up the loop."""
        loop_turned = threading.Event()

        def wait() -> None:
            turned = loop_turned.wait(max(self._next_unheard_at - perf_counter(), 0.01))
            with self._lock:
                self._waiting = False
                if not turned:
                    self._send_frame(wants_answer=False)

        self._waiting = True
        self._loop.call_soon_threadsafe(loop_turned.set)
        threading.Thread(target=wait, daemon=True).start()

    def _send_frame(self, wants_answer: bool) -> None:
        header, self._news = self._news, {}
        data = self._take_changes(header)
        if not header:
            return
        self._number += 1
        if wants_answer:
            self._unanswered[self._number] = len(data), perf_counter()
            # Each message costs a kernel several more, so an answer that can wait rides on input.
            if self._backlog() > 0.5 or self._sent_jpeg:
                self._urgent = self._number
            header["answer"] = "now" if self._urgent == self._number else "later"
        self._send(header | {"number": self._number}, data)
        pause = max(1 / FRAMES_PER_SECOND, len(data) / max(BYTES_PER_SECOND, self._known_rate))
        self._next_unheard_at = perf_counter() + pause
        if wants_answer:
            self._watch()

    def _backlog(self) -> float:
        """Return how much of the browser's room the unanswered frames take, where 1 is all."""
        most_frames, most_bytes = ON_SLOW_LINK if self.is_slow else ON_FAST_LINK
        sizes = [size for size, _ in self._unanswered.values()]
        return max(len(sizes) / most_frames, sum(sizes) / most_bytes)

    def _take_changes(self, header: dict[str, Any]) -> bytes:
        """Return the buffer of a frame, and describe it in the header."""
        boxes, self._boxes = self._boxes, []
        if self.pixels is None:
            return b""
        height, width = self.pixels.shape
        level, quality = (6, 30) if self.is_slow else (2, 75)
        if self._sent is not None and boxes:
            if self.is_moving and suits_jpeg(self.pixels, self._sent):
                header["jpeg"] = self._sent_jpeg = True
                self._sent[:] = self.pixels
                return encode_jpeg(self.pixels, quality)
            if self._sent_jpeg and not (self.is_moving and np.array_equal(self.pixels, self._sent)):
                self._sent = None
        if self._sent is None:
            runs = find_runs(self.pixels, None, (0, 0, width, height))
            header |= {"size": (width, height), "boxes": [(0, 0, width, height)], "runs": len(runs)}
            self._sent, self._sent_jpeg = self.pixels.copy(), False
            return pack(runs, level)
        found = []
        for box in boxes:
            runs = find_runs(self.pixels, self._sent, box)
            if len(runs):
                left, top, right, bottom = box
                self._sent[top:bottom, left:right] = self.pixels[top:bottom, left:right]
                header.setdefault("boxes", []).append(box)
                header["runs"] = header.get("runs", 0) + len(runs)
                found.append(runs)
        return pack(np.concatenate(found), level) if found else b""

    def _watch(self) -> None:
        """Check later that the latest frame has been answered."""
        if not self._watching:
            self._watching = True
            wait = PATIENCE + sum(size for size, _ in self._unanswered.values()) / BYTES_PER_SECOND
            check = self._check, self._number, perf_counter() + wait
            self._loop.call_soon_threadsafe(self._loop.call_later, wait, *check)

    def _check(self, number: int, due: float) -> None:
        with self._lock:
            self._watching = False
            loop_was_free = perf_counter() - due < 0.2
            silent = loop_was_free and number in self._unanswered
            if silent:
                # If frames were only lost, the gap in their numbers makes the browser speak up.
                self._unanswered.clear()
                self.tell(roll_call=True)
                self._send_frame(wants_answer=False)
            elif self._unanswered:
                self._watch()
        if silent:
            self._on_silence()
