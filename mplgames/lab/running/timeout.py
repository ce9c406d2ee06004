"""A time limit for calling a student's function, which may never return."""

import ctypes
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from time import perf_counter
from types import FrameType
from typing import Any, Self

#: The alarm repeats until the call ends, but no more often than once in this many seconds.
_SHORTEST_REPEAT = 0.01
#: How often the watching thread looks at the clock, where there is no alarm.
_POLL_SECONDS = 0.05


class OutOfTime(BaseException):
    """A call exceeded its time limit. As a BaseException, it escapes ``except Exception``."""


class _StillOutOfTime(OutOfTime):
    """Raised after a bare ``except:`` has swallowed `OutOfTime`.

    It installs a trace function that raises again inside the ``except`` clause.
    """

    def __init__(self) -> None:
        # This runs in the thread that timed out, since only a thread can turn on its own tracing.
        sys.settrace(lambda *event: None)
        for frame in _frames_of_call(sys._getframe(1)):
            frame.f_trace = _raise_at_next_line


class TimeLimit(ExitStack):
    """A context in which `call` limits a function to `seconds`. None means no limit.

    On POSIX, in the main thread, an alarm signal interrupts the function. Elsewhere a second thread
    interrupts it, which cannot cut a sleep short. A call that imports modules is given more time,
    since only the first call in a process has that cost.
    """

    def __init__(self, seconds: float | None) -> None:
        super().__init__()
        self.seconds = seconds
        self._has_alarm = False
        self._is_calling = False
        self._module_count = 0
        self._interruptions = 0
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
            watcher = threading.Thread(
                target=self._interrupt_from_thread, args=arguments, daemon=True
            )
            with suppress(RuntimeError):  # JupyterLite has no threads, so a call runs to its end
                watcher.start()
                self.callback(watcher.join)
                self.callback(done.set)
        return self

    def call(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """Return ``function(*args, **keywords)``, or raise `OutOfTime`."""
        if self.seconds is None:
            return function(*args, **keywords)
        module_count = self._module_count = len(sys.modules)
        self._interruptions = 0
        tracer = sys.gettrace()
        start = self._start = perf_counter()
        try:
            self._is_calling = True
            if self._has_alarm:
                signal.setitimer(
                    signal.ITIMER_REAL, self.seconds, max(self.seconds, _SHORTEST_REPEAT)
                )
            answer = function(*args, **keywords)
        finally:
            self._is_calling = False
            if self._has_alarm:
                signal.setitimer(signal.ITIMER_REAL, 0)
            with self._interrupting:  # an interruption that is under way must arrive in here
                if self._interruptions > 1:
                    sys.settrace(tracer)
        late = perf_counter() - start > self.seconds and len(sys.modules) == module_count
        if late or self._interruptions:
            raise OutOfTime
        return answer

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        """Handle SIGALRM by raising `OutOfTime` in the running call, unless the call is excused."""
        error = self._error_to_raise(frame)
        if error:
            raise error

    def _interrupt_from_thread(self, thread: int, seconds: float, done: threading.Event) -> None:
        """Until `done` is set, raise `OutOfTime` in `thread` whenever its call runs too long."""
        while not done.wait(min(seconds, _POLL_SECONDS)):
            with self._interrupting:
                if perf_counter() - self._start <= seconds:
                    continue
                error = self._error_to_raise(sys._current_frames().get(thread))
                if error:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(error)
                    )

    def _error_to_raise(self, frame: FrameType | None) -> type[OutOfTime] | None:
        """Return the exception for a call that is late, or None if it has ended or is importing."""
        if not self._is_calling:
            return None
        is_importing = any(f.f_code.co_name == "_find_and_load" for f in _frames_of_call(frame))
        if is_importing or len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            self._start = perf_counter()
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
    """Act as a trace function that raises `OutOfTime` when the next line is about to run."""
    if event == "line":
        raise OutOfTime
    return _raise_at_next_line
