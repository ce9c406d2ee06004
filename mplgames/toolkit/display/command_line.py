"""Choosing where a command shows its figure, and showing it there."""

import os
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def choose_backend(named: str | None, drawing_only: bool) -> None:
    """Use the backend that was asked for, or else a window, or else a page on this computer."""
    named = named or os.environ.get("MPLBACKEND")
    import matplotlib.pyplot as plt
    from matplotlib.backends.registry import backend_registry

    try:
        if drawing_only or named:
            plt.switch_backend("agg" if drawing_only else str(named))
        name, framework = backend_registry.resolve_backend(plt.get_backend())
    except (ImportError, RuntimeError) as error:
        raise ValueError(f"cannot use the backend {named}: {error}") from None
    if framework is None and not drawing_only:
        if named:
            raise ValueError(f"the {name} backend has no window: use --snapshot FILE for a picture")
        plt.switch_backend("webagg")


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
            toolbar.toolitems = [item for item in toolbar.toolitems if item[3] == "download"]
        server: Any = WebAggApplication
        server.initialize(address="127.0.0.1")
        print(f"Open http://127.0.0.1:{server.port}/{fig.number} in a browser", flush=True)
        server.start()
    else:
        plt.show(block=True)
