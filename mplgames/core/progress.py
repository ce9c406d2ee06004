"""The progress bar of every long job."""

import sys
import threading
from functools import cache
from importlib.util import find_spec
from typing import Any


def progress_bar(total: int, *, show: bool = True, **options: Any) -> Any:
    """Return a tqdm bar, to use as a context manager. In Jupyter the bar is a widget.

    `options` are passed to tqdm.
    """
    from tqdm import tqdm

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if show and type(shell).__name__ == "ZMQInteractiveShell" and find_spec("ipywidgets"):
        return _with_thread_lock(_notebook_bar_class())(total=total, display=False, **options)
    return _with_thread_lock(tqdm)(total=total, disable=not show, **options)


@cache
def _with_thread_lock(bar: type) -> Any:
    """Return a subclass of a tqdm class that uses a plain thread lock.

    tqdm's default is a multiprocessing lock, which can start a process that never ends.
    """
    subclass: Any = type(bar.__name__, (bar,), {})
    subclass.set_lock(threading.RLock())
    return subclass


@cache
def _notebook_bar_class() -> Any:
    """Return a tqdm class for notebooks whose widget is removed when the bar closes.

    A widget that stayed in the notebook would show an error when the notebook is reopened.
    """
    from IPython.display import DisplayHandle
    from tqdm.notebook import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        output: Any = None
        container: Any

        def display(self, *args: Any, **options: Any) -> None:
            """Update the bar, and display its widget the first time."""
            options["check_delay"] = False
            super().display(*args, **options)
            if self.output is None and not self.disable:
                self.output = DisplayHandle()  # type: ignore[no-untyped-call]
                self.output.display(self.container)

        def close(self) -> None:
            """Close the bar, and replace its widget with empty output."""
            was_open = not self.disable
            super().close()
            if was_open:
                self.container.close()
                if self.output:
                    self.output.update({"text/plain": ""}, raw=True)

    return Bar
