"""Choosing the backend for a command, and showing its figure.

matplotlib is imported inside the functions, so that ``--help`` is quick.
"""

import os
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "module://mplgames.web"
#: The backends that have windows, in matplotlib's own order of choice. "macos" is planned to
#: succeed "macosx", and is skipped where matplotlib lacks it.
_WINDOW_BACKENDS = "macos", "macosx", "qtagg", "gtk4agg", "gtk3agg", "tkagg", "wxagg"
#: Notebooks, Spyder and PyCharm set MPLBACKEND to one of these for every program that they start.
_INHERITED_BACKENDS = "inline", "interagg"


def choose_backend(named: str | None, drawing_only: bool) -> None:
    """Switch to the `named` backend, or else to a window, or else to a local web page.

    A command that is `drawing_only` writes a file, and so gets Agg.
    """
    import matplotlib.pyplot as plt

    from ...web import in_notebook

    if drawing_only:
        plt.switch_backend("agg")
        return
    if in_notebook() and not named:
        raise ValueError("a notebook needs no command: make the game in a cell, and it shows there")
    configured = plt.get_backend(auto_select=False)
    if configured and any(part in configured for part in _INHERITED_BACKENDS):
        configured = None
    if not named and os.environ.get("MPLBACKEND"):
        named = configured
    if named:
        _switch_backend(named)
        return
    candidates = (configured, *_WINDOW_BACKENDS) if configured else _WINDOW_BACKENDS
    for name in candidates:
        with suppress(ValueError):
            _switch_backend(name)
            return
    _switch_backend(PAGE)


def _switch_backend(name: str) -> None:
    """Switch to a backend, or raise ValueError if it is unavailable or not interactive."""
    import matplotlib.pyplot as plt
    from matplotlib.backends.registry import backend_registry

    name = PAGE if name.lower() == "mplgames" else name
    try:
        plt.switch_backend(name)
        _, framework = backend_registry.resolve_backend(name)
    except (ImportError, RuntimeError) as error:
        raise ValueError(f"cannot use the backend {name}: {error}") from None
    if framework is None and name != PAGE:
        raise ValueError(f"the {name} backend has no window: use --snapshot FILE for a picture")
    reason = why_qt_cannot_show() if framework == "qt" else None
    if reason:
        raise ValueError(f"cannot use the backend {name}: {reason}")


def why_qt_cannot_show() -> str | None:
    """Return the reason why Qt cannot open a window, or None if it can.

    Without this check, Qt would draw off the screen or abort the process.
    """
    from matplotlib.backends import qt_compat

    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return None
    plugin = cast(Any, qt_compat).QtCore.QPluginLoader("platforms/libqxcb")
    if plugin.load() or os.environ.get("WAYLAND_DISPLAY"):
        return None
    return f"Qt's xcb plugin lacks a system library. {plugin.errorString()}"


def present(fig: "Figure", snapshot: str | None) -> None:
    """Write a figure to the `snapshot` file, or else show it until it is closed."""
    import matplotlib.pyplot as plt

    if snapshot:
        fig.savefig(snapshot, dpi=100)
    elif plt.get_backend().lower() == "webagg":
        from matplotlib.backends.backend_webagg import WebAggApplication
        from matplotlib.backends.backend_webagg_core import NavigationToolbar2WebAgg

        if not any(ax.get_navigate() for ax in fig.axes):  # nothing to pan or zoom
            toolbar = cast(Any, NavigationToolbar2WebAgg)
            # Each item is (text, tooltip, image, method name).
            toolbar.toolitems = [item for item in toolbar.toolitems if item[3] == "download"]
        server: Any = WebAggApplication
        server.initialize(address="127.0.0.1")
        print(f"Open http://127.0.0.1:{server.port}/{fig.number} in a browser", flush=True)
        server.start()
    else:
        address = getattr(fig.canvas, "address", None)
        if address:
            _open_in_browser(address)
        plt.show(block=True)


def _open_in_browser(address: str) -> None:
    """Open a URL in the user's web browser from a background thread, if there is a desktop."""
    import webbrowser

    # With no desktop, this would start a text browser in the terminal.
    desktop_variables = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    if sys.platform != "linux" or any(map(os.environ.get, desktop_variables)):
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
