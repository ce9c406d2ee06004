"""Waking a game up later, through its canvas's timers."""

from collections.abc import Callable
from math import ceil, inf
from time import perf_counter
from typing import Any, cast

from matplotlib.backend_bases import TimerBase
from matplotlib.figure import Figure


class OneShotTimer:
    """Calls `callback` once, at the earliest time that was asked for.

    Each wait has a timer of its own, because backends disagree on what it means to restart or
    retime one from inside its callback.
    """

    def __init__(self, fig: Figure, callback: Callable[[], object]) -> None:
        self._fig, self._callback = fig, callback
        self._due = inf
        self._timer: TimerBase | None = None

    def set(self, delay: float) -> None:
        """Call back within `delay` seconds. An infinite delay asks for nothing."""
        due = perf_counter() + delay
        if due < self._due - 0.002:
            self.cancel()
            self._due = due
            timer = self._timer = self._fig.canvas.new_timer(max(ceil(delay * 1000), 1))
            timer.single_shot = True
            timer.add_callback(self._fire)
            timer.start()

    def cancel(self) -> None:
        """Do not call back."""
        if self._timer is not None and self._due < inf:
            self._timer.stop()
        self._due = inf

    def _fire(self) -> None:
        self.cancel()
        self._fired = self._timer  # Qt must not free a timer inside its own callback
        try:
            self._callback()
        except Exception as error:  # report it as matplotlib does for any other callback
            cast(Any, self._fig.canvas.callbacks).exception_handler(error)
