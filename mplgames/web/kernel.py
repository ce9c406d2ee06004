"""What can be learned of the notebook, if any, that Python is running in."""

import os
import sys
import threading
from importlib.util import find_spec
from typing import Any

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


def is_unattended() -> bool:
    """Return whether a program such as nbconvert is running the cell, with nobody to play."""
    # Such a program cannot answer input(). Nor can Voilà, but it shows the widgets afterwards.
    is_voila = os.environ.get("SERVER_SOFTWARE", "").startswith("voila")
    return request().get("content", {}).get("allow_stdin") is False and not is_voila


def reports_clears() -> bool:
    """Return whether `output_place` changes at ``clear_output``: not in Colab or JupyterLite."""
    return getattr(sys.modules.get("ipykernel"), "version_info", ()) >= (6, 29)


def output_place() -> tuple[object, ...]:
    """Return something that stays the same while displays would end up side by side."""
    if not hasattr(_this_thread, "clears"):
        _this_thread.clears = 0
        if register := getattr(shell().display_pub, "register_hook", None):
            register(_count_clears)
    return request_id(), _this_thread.clears


def _count_clears(message: dict[str, Any]) -> dict[str, Any]:
    if message["header"]["msg_type"] == "clear_output":
        _this_thread.clears += 1
    return message
