"""Keeping the values on the cells in step with the board."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

import numpy as np

from ...core.rules import Rules
from ..draw.annotation import Annotated, Annotation
from .driver import PATIENCE, start_work

_Values = tuple[np.ndarray, str]


class Annotator:
    """Evaluates an annotation once for each position. A slow one skips those that it misses."""

    def __init__(self) -> None:
        self.annotation: Annotation | None = None
        self.shown: Annotated | None = None  #: The layer and legend, once they are ready.
        self._running: Future[_Values] | None = None
        self._waiting: Callable[[], _Values] | None = None

    @property
    def is_busy(self) -> bool:
        """Whether the values for the present position are still to come."""
        return self.annotation is not None and self.shown is None

    def update(self, annotation: Annotation | None, board: Rules, can_wait: bool) -> None:
        """Evaluate an annotation for a board. `can_wait` says that `collect` will be called."""
        self.annotation, self.shown, self._waiting = annotation, None, None
        if annotation:
            self._waiting = partial(annotation.checked_values, board.observation(), board.shape)
            self.collect(PATIENCE if annotation.is_slow and can_wait else None)

    def collect(self, patience: float | None) -> None:
        """Take in the values if they are ready within `patience` seconds, or however long if None.

        An annotation that fails is dropped, and its error raised.
        """
        is_overtaken = self._running and not self._running.done() and patience is not None
        if not self.is_busy or (self._waiting and is_overtaken):
            return
        if self._waiting:
            work, self._waiting = self._waiting, None
            self._running = start_work(work, in_background=patience is not None)
        if self.annotation and self._running and wait([self._running], patience).done:
            annotation, self.annotation = self.annotation, None
            self.shown = annotation.show(*self._running.result())
            self.annotation = annotation
