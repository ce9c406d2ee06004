"""Scheduling a callback with the timers of a figure's canvas."""

from collections.abc import Callable
from math import ceil, inf
from time import perf_counter
from typing import Any, cast

from matplotlib.backend_bases import TimerBase
from matplotlib.figure import Figure

#: A running timer is replaced only by one that is due at least this many seconds sooner.
_TOLERANCE = 0.002


class OneShotTimer:
    """Calls `callback` once, at the earliest time that was asked for.

    Each wait has a timer of its own, because backends disagree on what it means to restart or
    retime one from inside its callback.
    """

    def __init__(self, fig: Figure, callback: Callable[[], object]) -> None:
        self._fig = fig
        self._callback = callback
        self._due = inf
        self._timer: TimerBase | None = None
        self._fired: TimerBase | None = None

    def set(self, delay: float) -> None:
        """Schedule the callback in `delay` seconds, if that is finite and sooner than planned."""
        due = perf_counter() + delay
        if due < self._due - _TOLERANCE:
            self.cancel()
            self._due = due
            milliseconds = max(ceil(delay * 1000), 1)
            timer = self._fig.canvas.new_timer(milliseconds)
            self._timer = timer
            timer.single_shot = True
            timer.add_callback(self._fire)
            timer.start()

    def cancel(self) -> None:
        """Cancel the scheduled callback, if there is one."""
        if self._timer is not None and self._due < inf:
            self._timer.stop()
        self._due = inf

    def _fire(self) -> None:
        """Call the callback, and pass any exception to the canvas's exception handler."""
        self.cancel()
        self._fired = self._timer  # keep a reference: Qt must not free a timer in its callback
        try:
            self._callback()
        except Exception as error:  # report it as matplotlib does for any other callback
            cast(Any, self._fig.canvas.callbacks).exception_handler(error)
