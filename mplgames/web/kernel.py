"""Information about the notebook, if any, in which Python is running.

A "request" is a message from the notebook to the kernel: a cell to run, or a widget's event.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

#: Callbacks for each ``clear_output``, in the threads that have called `watch_clears`.
clear_listeners: list[Callable[[], None]] = []
_this_thread = threading.local()


def shell() -> Any:
    """Return the IPython shell if this is a Jupyter kernel, or else None."""
    if "IPython" not in sys.modules:
        return None
    ipython = sys.modules["IPython"].get_ipython()
    return ipython if hasattr(ipython, "kernel") else None


def in_marimo() -> bool:
    """Return whether this is a marimo notebook."""
    return "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook()


def in_spyder() -> bool:
    """Return whether this is Spyder's console, which is a kernel but cannot show widgets."""
    return type(shell()).__module__.startswith("spyder_kernels")


def in_notebook() -> bool:
    """Return whether this is a Jupyter or marimo notebook, where figures can be widgets."""
    return in_marimo() or (shell() is not None and not in_spyder())


def has_anywidget() -> bool:
    """Return whether anywidget is installed, which a figure needs to appear in a notebook."""
    return find_spec("anywidget") is not None


def is_under_ioff() -> bool:
    """Return whether the user has turned off interactive mode, as ``plt.ioff()`` does."""
    # Interactive mode is also off in a new kernel, until matplotlib_inline is configured.
    inline = sys.modules.get("matplotlib_inline.backend_inline")
    was_on = inline is not None and hasattr(inline.configure_inline_support, "current_backend")
    return was_on and not sys.modules["matplotlib"].is_interactive()


def request() -> dict[str, Any]:
    """Return the request that the kernel is handling, or an empty dict if there is none."""
    kernel = getattr(shell(), "kernel", None)
    get_parent = getattr(kernel, "get_parent", None)
    if get_parent is None:
        return {}
    return dict(get_parent() or {})


def request_id() -> str | None:
    """Return the message ID of the request that the kernel is handling, or None."""
    message_id: str | None = request().get("header", {}).get("msg_id")
    return message_id


@contextmanager
def on_behalf_of(cell: dict[str, Any]) -> Iterator[None]:
    """Mark a block as a figure's callback, which belongs to the cell that displayed the figure."""
    outer_cell = callback_cell()
    _this_thread.cell = cell
    try:
        yield
    finally:
        _this_thread.cell = outer_cell


def callback_cell() -> dict[str, Any] | None:
    """Return the request that was given to `on_behalf_of`, or None outside a figure's callback."""
    return getattr(_this_thread, "cell", None)


@contextmanager
def displaying_in(cell: dict[str, Any] | None) -> Iterator[None]:
    """Add whatever a block displays to the outputs of an earlier request, if one is given."""
    publisher = shell().display_pub
    if not cell or not hasattr(publisher, "set_parent"):  # JupyterLite has no such method
        yield
        return
    old_header = publisher.parent_header
    publisher.set_parent(cell)
    try:
        yield
    finally:
        publisher.parent_header = old_header


def is_cell_running() -> bool:
    """Return whether the calling code was run by a cell, and not by a callback."""
    is_cell = request().get("header", {}).get("msg_type") == "execute_request"
    return is_cell and callback_cell() is None


def cell_id() -> str:
    """Return the notebook's ID for the current cell, or else the ID of the cell's request."""
    cell = callback_cell() or request()
    return str(cell.get("metadata", {}).get("cellId") or cell.get("header", {}).get("msg_id"))


def is_unattended() -> bool:
    """Return whether a program such as nbconvert is running the cell, so that nobody can play."""
    # Such a program does not allow input(). Nor does Voilà, but it shows the widgets afterwards.
    is_voila = os.environ.get("SERVER_SOFTWARE", "").startswith("voila")
    return request().get("content", {}).get("allow_stdin") is False and not is_voila


def reports_clears() -> bool:
    """Return whether calls of ``clear_output`` can be detected. In Colab and JupyterLite, not."""
    return getattr(sys.modules.get("ipykernel"), "version_info", ()) >= (6, 29)


def output_area_key() -> tuple[object, ...]:
    """Return a key that identifies the current output area, until the area is cleared."""
    watch_clears()
    return request_id(), _this_thread.clear_count


def watch_clears() -> None:
    """Register a display hook that detects this thread's calls of ``clear_output``, once."""
    if not hasattr(_this_thread, "clear_count"):
        _this_thread.clear_count = 0
        publisher = shell().display_pub
        if hasattr(publisher, "register_hook"):
            publisher.register_hook(_on_display_message)


def _on_display_message(message: dict[str, Any]) -> dict[str, Any]:
    """Count a ``clear_output`` message and call the listeners. Every message is passed on."""
    if message["header"]["msg_type"] == "clear_output":
        _this_thread.clear_count += 1
        for listener in clear_listeners:
            listener()
    return message
