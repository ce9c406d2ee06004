"""Capturing what a figure's callbacks print, since they have no cell to print in."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from .containers import capturing_output


@contextmanager
def redirect_prints(on_text: Callable[[str], None]) -> Iterator[None]:
    """Pass `on_text` what this thread prints in a block, unless an Output widget captures it."""
    stdout: Any = _RedirectedStream(sys.stdout, on_text)
    stderr: Any = _RedirectedStream(sys.stderr, on_text)
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            yield
    finally:
        # Something such as a logging handler may have kept a reference to one of the streams.
        stdout.on_text = None
        stderr.on_text = None


class _RedirectedStream:
    """A wrapper around stdout or stderr that passes one thread's text to a callback."""

    def __init__(self, stream: Any, on_text: Callable[[str], None]) -> None:
        self._stream = stream
        self._thread = threading.get_ident()
        self.on_text: Callable[[str], None] | None = on_text

    def write(self, text: str) -> int:
        """Pass text to the callback. Other threads' text, and an Output's, goes to the stream."""
        if self.on_text and threading.get_ident() == self._thread and not capturing_output():
            self.on_text(text)
        else:
            self._stream.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
