"""The progress bar of every long job."""

import sys
import threading
from typing import Any


def progress_bar(total: int, *, show: bool = True, **options: Any) -> Any:
    """Return a tqdm bar, to use as a context. `options` are tqdm's."""
    from tqdm import tqdm

    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})  # with no thread to watch it
    bar.set_lock(threading.RLock())  # tqdm's own lock can start a process that never ends
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if type(shell).__name__ == "ZMQInteractiveShell":
        options |= {"file": _NotebookLine(), "leave": False, "position": 0, "ncols": 80}
    return bar(total=total, disable=not show, miniters=1, **options)


class _NotebookLine:
    """A file whose last line shows in a notebook. A widget would be an error once reopened."""

    encoding = "utf-8"
    output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = {"text/plain": text.strip()}
        if self.output:
            self.output.update(line, raw=True)
        elif text.strip():
            self.output = display(line, raw=True, display_id=True)  # type: ignore[no-untyped-call]
