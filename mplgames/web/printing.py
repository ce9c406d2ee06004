"""Capturing what a figure's callbacks print, since they have no cell to print in."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from .containers import capturing_output


@contextmanager
def print_to(show: Callable[[str], None]) -> Iterator[None]:
    """Pass `show` the text that this thread prints in a block, unless an Output captures it."""
    out: Any = _Printer(sys.stdout, show)
    err: Any = _Printer(sys.stderr, show)
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        out.show = err.show = None  # a logging handler, say, may have kept one


class _Printer:
    """Stands in for a stream."""

    def __init__(self, stream: Any, show: Callable[[str], None]) -> None:
        self._stream = stream
        self._thread = threading.get_ident()
        self.show: Callable[[str], None] | None = show

    def write(self, text: str) -> int:
        if self.show and threading.get_ident() == self._thread and not capturing_output():
            self.show(text)
        else:
            self._stream.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
