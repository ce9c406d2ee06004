"""Calling a student's function, which may fail or never return."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, Self


class OutOfTime(BaseException):
    """A call went over its limit. It is no Exception, so that ``except Exception`` lets it by."""


class TimeLimit:
    """A context in which `call` allows a function so many seconds, or for ever if None.

    On POSIX, in the main thread, an alarm interrupts the function. Elsewhere it is judged when it
    returns. A call that imports modules is given more time, as only a process's first pays that.
    """

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self._has_alarm = False
        self._caller: FrameType | None = None  # the frame of the `call` under way
        self._modules = self._alarms = 0

    def __enter__(self) -> Self:
        in_main_thread = threading.current_thread() is threading.main_thread()
        if self.seconds and in_main_thread and hasattr(signal, "setitimer"):
            self._has_alarm = True
            self._old_timer = signal.setitimer(signal.ITIMER_REAL, 0)
            self._old_handler = signal.signal(signal.SIGALRM, self._on_alarm)
        return self

    def __exit__(self, *error: object) -> None:
        if self._has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self._old_handler or signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, *self._old_timer)

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """Return ``function(*args)``, or raise `OutOfTime`."""
        if self.seconds is None:
            return function(*args)
        modules = self._modules = len(sys.modules)
        self._alarms, tracer, start = 0, sys.gettrace(), perf_counter()
        try:
            if self._has_alarm:
                self._caller = sys._getframe()
                signal.setitimer(signal.ITIMER_REAL, self.seconds, max(self.seconds, 0.01))
            answer = function(*args)
        finally:
            self._caller = None
            if self._has_alarm:
                signal.setitimer(signal.ITIMER_REAL, 0)
            if self._alarms > 1:
                sys.settrace(tracer)
        late = perf_counter() - start > self.seconds and len(sys.modules) == modules
        if late or self._alarms:
            raise OutOfTime
        return answer

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        if self._caller is None:
            return
        frames = list(self._frames_of_call(frame))
        importing = any(inner.f_code.co_name == "_find_and_load" for inner in frames)
        if importing or len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            return
        self._alarms += 1
        if self._alarms > 1:
            # A bare `except:` swallowed the first. Raise again from inside that clause.
            sys.settrace(lambda *event: None)
            for inner in frames:
                inner.f_trace = _raise_at_next_line
        raise OutOfTime

    def _frames_of_call(self, frame: FrameType | None) -> Iterator[FrameType]:
        for inner, _ in walk_stack(frame):
            if inner is self._caller:
                return
            yield inner


def _raise_at_next_line(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        raise OutOfTime
    return _raise_at_next_line


def describe(error: BaseException) -> str:
    """Return an error in one line, with the last place in the student's code that it passed."""
    text = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())[:200]
    package = str(Path(__file__).parents[1])
    places = [
        f" (in {frame.f_code.co_name}, line {line})"
        for frame, line in walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((package, "<frozen"))
        and "site-packages" not in frame.f_code.co_filename
    ]
    return text + "".join(places[-1:])
