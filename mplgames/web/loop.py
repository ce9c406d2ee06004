"""Running a script's event loop in short spells, so that Ctrl+C and ``sys.exit`` end it cleanly."""

import asyncio
import signal
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

#: The exit status that shells report for a program that Ctrl+C has stopped.
INTERRUPTED_STATUS = 128 + signal.SIGINT


class QuietInterrupt(KeyboardInterrupt):
    """Ctrl+C. If nothing catches it, the script ends with no traceback."""

    def __init__(self) -> None:
        super().__init__()
        usual_hook = sys.excepthook

        def exit_quietly(kind: type[BaseException], *details: Any) -> None:
            if kind is QuietInterrupt:
                sys.exit(INTERRUPTED_STATUS)
            usual_hook(kind, *details)

        def restore_hook() -> None:
            if sys.excepthook is exit_quietly:
                sys.excepthook = usual_hook

        # The hook lasts only as long as this exception, which a program may catch and drop.
        sys.excepthook = exit_quietly
        weakref.finalize(self, restore_hook)


@contextmanager
def quiet_interrupt() -> Iterator[None]:
    """Make Ctrl+C inside a block end the script with no traceback."""
    try:
        yield
    except KeyboardInterrupt:
        if hasattr(sys, "ps1"):  # this is an interactive prompt, which SystemExit would end
            raise
        raise QuietInterrupt from None


class LoopRunner:
    """Runs an event loop for a limited time on each call.

    asyncio and tornado log any exception that passes through them. So a `KeyboardInterrupt` or a
    `SystemExit` is deferred until the loop has stopped, and `run` raises it then.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._is_running = False
        self._in_user_code = False
        #: The exception that `run` is about to raise.
        self.deferred_exception: BaseException | None = None

    def run(self, seconds: float) -> None:
        """Run the loop for some seconds. Do nothing if the loop is running already."""
        if self._loop.is_running():
            return
        time_limit = self._loop.call_later(seconds, self._loop.stop)
        self._is_running = True
        try:
            with self._handling_ctrl_c():
                self._loop.run_forever()
        finally:
            self._is_running = False
            time_limit.cancel()
        exception = self.deferred_exception
        self.deferred_exception = None
        if exception:
            raise exception

    @contextmanager
    def running_user_code(self) -> Iterator[None]:
        """Let Ctrl+C interrupt a block at once, and defer that or a `SystemExit` to `run`."""
        was_in_user_code = self._in_user_code
        try:
            self._in_user_code = True
            yield
        except (KeyboardInterrupt, SystemExit) as exception:
            if not self._is_running:
                raise
            self._defer(exception)
        finally:
            self._in_user_code = was_in_user_code

    def _defer(self, exception: BaseException) -> None:
        """Stop the loop, and store an exception for `run` to raise."""
        self.deferred_exception = exception
        self._loop.stop()

    def _on_ctrl_c(self, signal_number: int, frame: object) -> None:
        """Raise `KeyboardInterrupt` now in the user's code, or else once the loop has stopped."""
        if self._in_user_code:
            raise KeyboardInterrupt
        self._defer(KeyboardInterrupt())

    @contextmanager
    def _handling_ctrl_c(self) -> Iterator[None]:
        """Handle SIGINT with `_on_ctrl_c` in a block, unless the program has its own handler."""
        is_main_thread = threading.current_thread() is threading.main_thread()
        if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._on_ctrl_c)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
