"""Work that must not hold up a figure."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_T = TypeVar("_T")

#: A figure waits this many seconds for an answer. After that it goes on, and looks again as often.
PATIENCE = 0.03


def start(work: Callable[[], _T], in_background: bool) -> "Future[_T]":
    """Begin some work. Only a caller that cannot wait needs it `in_background`."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # or an agent that exits would be awaited for ever
            future.set_exception(error)

    if in_background:  # a daemon, so that an endless loop cannot keep Python from exiting
        threading.Thread(target=run, daemon=True).start()
    else:
        run()
    return future
