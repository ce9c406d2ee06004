"""Calling a student's function, which may never return."""

import ctypes
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from time import perf_counter
from types import FrameType
from typing import Any, Self


class OutOfTime(BaseException):
    """A call went over its limit. It is no Exception, so that ``except Exception`` lets it by."""


class _StillOutOfTime(OutOfTime):
    """Raised once a bare ``except:`` has swallowed `OutOfTime`. It breaks out of that clause."""

    def __init__(self) -> None:
        # This runs in the late thread, which alone can switch on its own tracing.
        sys.settrace(lambda *event: None)
        for frame in _frames_of_call(sys._getframe(1)):
            frame.f_trace = _raise_at_next_line


class TimeLimit(ExitStack):
    """A context in which `call` allows a function so many seconds, or for ever if None.

    On POSIX, in the main thread, an alarm interrupts the function. Elsewhere a second thread does,
    which cannot cut a sleep short. A call that imports modules is given more time, as only a
    process's first pays that.
    """

    def __init__(self, seconds: float | None) -> None:
        super().__init__()
        self.seconds = seconds
        self._has_alarm = self._calling = False
        self._modules = self._interruptions = 0
        self._start = 0.0
        self._interrupting = threading.Lock()

    def __enter__(self) -> Self:
        if self.seconds is None:
            return self
        in_main_thread = threading.current_thread() is threading.main_thread()
        self._has_alarm = in_main_thread and hasattr(signal, "setitimer")
        if self._has_alarm:
            old_timer = signal.setitimer(signal.ITIMER_REAL, 0)
            old_handler = signal.signal(signal.SIGALRM, self._on_alarm)
            self.callback(signal.setitimer, signal.ITIMER_REAL, *old_timer)
            self.callback(signal.signal, signal.SIGALRM, old_handler or signal.SIG_DFL)
        else:
            done = threading.Event()
            arguments = (threading.get_ident(), self.seconds, done)
            watcher = threading.Thread(target=self._watch, args=arguments, daemon=True)
            with suppress(RuntimeError):  # JupyterLite has no threads, so a call runs to its end
                watcher.start()
                self.callback(watcher.join)
                self.callback(done.set)
        return self

    def call(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """Return ``function(*args, **keywords)``, or raise `OutOfTime`."""
        if self.seconds is None:
            return function(*args, **keywords)
        modules = self._modules = len(sys.modules)
        self._interruptions, tracer = 0, sys.gettrace()
        start = self._start = perf_counter()
        try:
            self._calling = True
            if self._has_alarm:
                signal.setitimer(signal.ITIMER_REAL, self.seconds, max(self.seconds, 0.01))
            answer = function(*args, **keywords)
        finally:
            self._calling = False
            if self._has_alarm:
                signal.setitimer(signal.ITIMER_REAL, 0)
            with self._interrupting:  # an interruption that is under way must arrive in here
                if self._interruptions > 1:
                    sys.settrace(tracer)
        late = perf_counter() - start > self.seconds and len(sys.modules) == modules
        if late or self._interruptions:
            raise OutOfTime
        return answer

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        if error := self._error_to_raise(frame):
            raise error

    def _watch(self, thread: int, seconds: float, done: threading.Event) -> None:
        while not done.wait(min(seconds, 0.05)):
            with self._interrupting:
                if perf_counter() - self._start > seconds and (
                    error := self._error_to_raise(sys._current_frames().get(thread))
                ):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(error)
                    )

    def _error_to_raise(self, frame: FrameType | None) -> type[OutOfTime] | None:
        """Return what to raise in a call whose time is up, or None if it is excused."""
        if not self._calling:
            return None
        is_importing = any(f.f_code.co_name == "_find_and_load" for f in _frames_of_call(frame))
        if is_importing or len(sys.modules) != self._modules:
            self._modules, self._start = len(sys.modules), perf_counter()
            return None
        self._interruptions += 1
        return OutOfTime if self._interruptions == 1 else _StillOutOfTime


def _frames_of_call(frame: FrameType | None) -> list[FrameType]:
    """Return the frames from this one out to, but not including, that of `TimeLimit.call`."""
    frames = []
    while frame is not None and frame.f_code is not TimeLimit.call.__code__:
        frames.append(frame)
        frame = frame.f_back
    return [] if frame is None else frames


def _raise_at_next_line(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        raise OutOfTime
    return _raise_at_next_line
