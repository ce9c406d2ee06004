"""Computing an annotation, which is a value for each cell, whenever the board changes."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

import numpy as np

from ...core.rules import Rules
from ..draw.annotation import Annotation, AnnotationLayer
from .driver import POLL_SECONDS, start_task

#: The value of each cell, and the legend's caption.
_Values = tuple[np.ndarray, str]


class Annotator:
    """Computes an annotation once for each position.

    A slow annotation runs on a thread. If the board changes several times meanwhile, only the
    latest position is computed next.
    """

    def __init__(self) -> None:
        self.annotation: Annotation | None = None
        self.result: AnnotationLayer | None = (
            None  #: The cell layer and legend, once they are ready.
        )
        self._running: Future[_Values] | None = None  # the computation that was started last
        self._queued: Callable[[], _Values] | None = None  # the computation to start next

    @property
    def is_busy(self) -> bool:
        """Whether there is an annotation whose values for the current position are not ready."""
        return self.annotation is not None and self.result is None

    def update(self, annotation: Annotation | None, board: Rules, will_poll: bool) -> None:
        """Discard the previous result, and compute `annotation` for `board`.

        If `will_poll`, the caller promises to call `collect` later, so a slow annotation may
        finish in the background.
        """
        self.annotation = annotation
        self.result = None
        self._queued = None
        if annotation:
            self._queued = partial(annotation.checked_values, board.observation(), board.shape)
            self.collect(POLL_SECONDS if annotation.is_slow and will_poll else None)

    def collect(self, timeout: float | None) -> None:
        """Start any queued computation, and set `result` if it finishes within `timeout` seconds.

        A `timeout` of None waits for as long as it takes. If the annotation raises, it is removed
        and the error is raised here.
        """
        annotation = self.annotation
        if annotation is None or self.result is not None:
            return
        if self._queued:
            in_background = timeout is not None
            if in_background and self._running and not self._running.done():
                return  # let the thread finish an older position first
            task = self._queued
            self._queued = None
            self._running = start_task(task, in_background)
        if self._running and wait([self._running], timeout).done:
            self.annotation = None  # stays None if either of the next two lines raises
            values, caption = self._running.result()
            self.result = annotation.show(values, caption)
            self.annotation = annotation
