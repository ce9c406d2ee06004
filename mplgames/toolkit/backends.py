"""Everything that differs between matplotlib's backends, apart from display in a notebook."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox

#: JupyterLite has neither threads nor working timers.
THREADS = sys.platform != "emscripten"


def backend_name() -> str:
    """Return the backend that new figures will have, or "" if none has been chosen yet."""
    return (matplotlib.get_backend(auto_select=False) or "").lower()


def in_browser(canvas: FigureCanvasBase) -> bool:
    """Return whether frames travel to a browser, as with ipympl and WebAgg."""
    return hasattr(canvas, "get_diff_image")


def in_window(canvas: FigureCanvasBase) -> bool:
    """Return whether the canvas is part of a desktop window."""
    return canvas.required_interactive_framework is not None


def is_widget(canvas: FigureCanvasBase) -> bool:
    """Return whether the canvas is ipympl's."""
    return in_browser(canvas) and hasattr(canvas, "comm")


def takes_input(canvas: FigureCanvasBase) -> bool:
    """Return whether a person can play on the canvas."""
    return in_window(canvas) or in_browser(canvas)


def has_timers(canvas: FigureCanvasBase) -> bool:
    """Return whether the canvas's timers ever fire."""
    return THREADS and takes_input(canvas)


def draws_for_screen(canvas: FigureCanvasBase) -> bool:
    """Return whether a draw under way is for the canvas itself, and not for ``savefig``."""
    # For SVG and PDF, savefig swaps in another canvas, which does not know that it is saving.
    return not canvas.is_saving() and (isinstance(canvas, FigureCanvasAgg) or in_window(canvas))


def can_blit(canvas: FigureCanvasBase) -> bool:
    """Return whether changing the canvas's buffer and calling ``blit`` shows the change."""
    # Browser canvases say that they cannot, but they can. The macOS one has had faults.
    return isinstance(canvas, FigureCanvasAgg) and (
        in_browser(canvas)
        or (canvas.supports_blit and canvas.required_interactive_framework != "macosx")
    )


@contextmanager
def no_toolbar() -> Iterator[None]:
    """Make figures with no toolbar, except on WebAgg, whose page would offer buttons that fail."""
    # Not rc_context: the first figure loads the backend, whose own settings must stay.
    usual = matplotlib.rcParams["toolbar"]
    if backend_name() != "webagg":
        matplotlib.rcParams["toolbar"] = "None"
    try:
        yield
    finally:
        matplotlib.rcParams["toolbar"] = usual


def present(canvas: FigureCanvasBase, boxes: list[Bbox], whole_frame: bool) -> None:
    """Show boxes of the buffer that were repainted."""
    if in_window(canvas):
        # Qt rounds a box to logical pixels. On a HiDPI screen that would leave a sliver out, and
        # at a ratio such as 1.5 no box lines up, so there the whole canvas is shown.
        ratio = canvas.device_pixel_ratio if canvas.required_interactive_framework == "qt" else 1
        for box in [canvas.figure.bbox] if ratio % 1 else boxes:
            canvas.blit(box if ratio == 1 or ratio % 1 else box.padded(2 * ratio))
    elif in_browser(canvas):
        # Frames are differences, and a busy browser drops some, which leaves ghosts. So blit just
        # once. A buffer with any pixel that is not opaque is sent whole.
        corner = np.asarray(cast(FigureCanvasAgg, canvas).buffer_rgba())[-1, -1]
        alpha = corner[3]
        if whole_frame or not THREADS:
            corner[3] = min(alpha, 254)
        canvas.blit()
        corner[3] = alpha


def resend(canvas: FigureCanvasBase) -> None:
    """Have a browser fetch one whole frame, which cures any ghosts."""
    cast(Any, canvas).handle_refresh({})


def capture_wheel(canvas: FigureCanvasBase, capture: bool) -> None:
    """Choose whether the wheel over a browser's canvas leaves the page where it is."""
    if is_widget(canvas):
        cast(Any, canvas).capture_scroll = capture
    elif hasattr(canvas, "set_capture_scroll"):
        canvas.set_capture_scroll(capture)


def on_close(canvas: FigureCanvasBase, callback: Callable[[], None]) -> Callable[[], None]:
    """Call back when a widget is closed, which fires no ``close_event``. Returns how to cancel."""
    if not is_widget(canvas):
        return lambda: None
    widget = cast(Any, canvas)

    def check(change: Any) -> None:
        if change["new"] is None:
            callback()

    widget.observe(check, "comm")
    return lambda: widget.unobserve(check, "comm")


def preload(canvas: FigureCanvasBase, modules: Sequence[str]) -> None:
    """Import slow modules while the player looks at the first frame."""

    def load() -> None:
        for module in modules:
            import_module(module)

    if is_widget(canvas):  # a thread could race the imports of the next cell
        load()
    elif set(modules) - sys.modules.keys():
        threading.Thread(target=load).start()
