"""Running a script's event loop in turns, so that Ctrl+C and ``sys.exit`` leave it cleanly."""

import asyncio
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class QuietInterrupt(SystemExit, KeyboardInterrupt):
    """Ctrl+C. ``except KeyboardInterrupt`` catches it, and uncaught it prints no traceback."""


@contextmanager
def quiet_interrupt() -> Iterator[None]:
    """Let Ctrl+C in a block end a script with no traceback."""
    try:
        yield
    except KeyboardInterrupt:
        if hasattr(sys, "ps1"):  # an interactive prompt, which SystemExit would end
            raise
        raise QuietInterrupt(128 + signal.SIGINT) from None


class LoopRunner:
    """Runs an event loop for a while at a time.

    asyncio and tornado log any exception that passes through them. So a `KeyboardInterrupt` or a
    `SystemExit` is held until the loop has stopped, and `run` raises it then.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._is_running = self._in_handler = False
        self.held: BaseException | None = None  #: The exception that `run` is about to raise.

    def run(self, seconds: float) -> None:
        """Run the loop, unless it is running anyway."""
        if self._loop.is_running():
            return
        time_limit = self._loop.call_later(seconds, self._loop.stop)
        self._is_running = True
        try:
            with self._catching_ctrl_c():
                self._loop.run_forever()
        finally:
            self._is_running = False
            time_limit.cancel()
        held, self.held = self.held, None
        if held:
            raise held

    @contextmanager
    def handler(self) -> Iterator[None]:
        """Run a block of the user's code, which Ctrl+C interrupts at once."""
        outer = self._in_handler
        try:
            self._in_handler = True
            yield
        except (KeyboardInterrupt, SystemExit) as exception:
            if not self._is_running:
                raise
            self._hold(exception)
        finally:
            self._in_handler = outer

    def _hold(self, exception: BaseException) -> None:
        self.held = exception
        self._loop.stop()

    def _on_ctrl_c(self, number: int, frame: object) -> None:
        if self._in_handler:
            raise KeyboardInterrupt
        self._hold(KeyboardInterrupt())

    @contextmanager
    def _catching_ctrl_c(self) -> Iterator[None]:
        is_main_thread = threading.current_thread() is threading.main_thread()
        if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._on_ctrl_c)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
