"""What can be learned of the notebook, if any, that Python is running in."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

#: Functions to call at each ``clear_output``, in the threads that have called `watch_clears`.
clear_listeners: list[Callable[[], None]] = []
_this_thread = threading.local()


def shell() -> Any:
    """Return the IPython shell if this is a Jupyter kernel, or else None."""
    found = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return found if hasattr(found, "kernel") else None


def in_marimo() -> bool:
    """Return whether this is a marimo notebook."""
    return "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook()


def in_spyder() -> bool:
    """Return whether this is Spyder's console, which is a kernel but cannot show widgets."""
    return type(shell()).__module__.startswith("spyder_kernels")


def in_notebook() -> bool:
    """Return whether figures can be shown as widgets."""
    return in_marimo() or (shell() is not None and not in_spyder())


def has_widgets() -> bool:
    """Return whether the library is installed that carries a figure to a notebook."""
    return find_spec("anywidget") is not None


def is_under_ioff() -> bool:
    """Return whether the user has turned interactive mode off, which makes new figures wait."""
    # It is off to begin with, too, until the kernel sets up matplotlib_inline.
    inline = sys.modules.get("matplotlib_inline.backend_inline")
    was_on = inline is not None and hasattr(inline.configure_inline_support, "current_backend")
    return was_on and not sys.modules["matplotlib"].is_interactive()


def request() -> dict[str, Any]:
    """Return the message that the kernel is acting on: a cell to run, or a widget's event."""
    return dict(getattr(getattr(shell(), "kernel", None), "get_parent", dict)() or {})


def request_id() -> str | None:
    """Return the ID of that message."""
    found: str | None = request().get("header", {}).get("msg_id")
    return found


@contextmanager
def on_behalf_of(cell: dict[str, Any]) -> Iterator[None]:
    """Run a figure's callback, which has no cell of its own, for the cell that shows the figure."""
    outer = callback_cell()
    _this_thread.cell = cell
    try:
        yield
    finally:
        _this_thread.cell = outer


def callback_cell() -> dict[str, Any] | None:
    """Return the request that was given to `on_behalf_of`, or None outside a figure's callback."""
    return getattr(_this_thread, "cell", None)


@contextmanager
def displaying_in(cell: dict[str, Any] | None) -> Iterator[None]:
    """Add what a block displays to the outputs of an earlier request, if one is given."""
    publisher = shell().display_pub
    if not cell or not hasattr(publisher, "set_parent"):  # JupyterLite's has no such method
        yield
        return
    usual = publisher.parent_header
    publisher.set_parent(cell)
    try:
        yield
    finally:
        publisher.parent_header = usual


def is_cell_running() -> bool:
    """Return whether the calling code is a cell's, and not a callback's."""
    is_cell = request().get("header", {}).get("msg_type") == "execute_request"
    return is_cell and callback_cell() is None


def cell_id() -> str:
    """Return the notebook's ID for the cell, or the ID of the request if the notebook gave none."""
    cell = callback_cell() or request()
    return str(cell.get("metadata", {}).get("cellId") or cell.get("header", {}).get("msg_id"))


def is_unattended() -> bool:
    """Return whether a program such as nbconvert is running the cell, with nobody to play."""
    # Such a program cannot answer input(). Nor can Voilà, but it shows the widgets afterwards.
    is_voila = os.environ.get("SERVER_SOFTWARE", "").startswith("voila")
    return request().get("content", {}).get("allow_stdin") is False and not is_voila


def reports_clears() -> bool:
    """Return whether `output_place` changes at ``clear_output``: not in Colab or JupyterLite."""
    return getattr(sys.modules.get("ipykernel"), "version_info", ()) >= (6, 29)


def output_place() -> tuple[object, ...]:
    """Return a key that identifies the current output area, until the area is cleared."""
    watch_clears()
    return request_id(), _this_thread.clears


def watch_clears() -> None:
    """Begin to notice this thread's calls of ``clear_output``."""
    if not hasattr(_this_thread, "clears"):
        _this_thread.clears = 0
        if register := getattr(shell().display_pub, "register_hook", None):
            register(_notice_clear)


def _notice_clear(message: dict[str, Any]) -> dict[str, Any]:
    if message["header"]["msg_type"] == "clear_output":
        _this_thread.clears += 1
        for listener in clear_listeners:
            listener()
    return message
