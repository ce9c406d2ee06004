"""Making JupyterLab save an ipympl figure as an up-to-date picture.

ipympl's output holds the picture from the time when it was displayed, beside a widget that a
reopened notebook cannot show. Python cannot change what is saved without removing the live widget,
so a widget with no view carries a script to the browser. ipympl_pictures.js describes what the
script does. If the figure closes before the script has started, Python replaces the outputs.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import anywidget
import traitlets
from IPython.display import DisplayHandle

#: Keyed by the canvas's widget ID. ipywidgets keeps each keeper alive until it is closed.
_keepers: "WeakValueDictionary[str, PictureKeeper]" = WeakValueDictionary()


class PictureKeeper(anywidget.AnyWidget):
    """A hidden widget that makes the notebook save a canvas's outputs as pictures. See `of`."""

    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")
    canvas_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, canvas: Any, take_picture: Callable[[], str]) -> None:
        super().__init__(canvas_id=canvas.model_id)
        self._canvas = canvas
        self._take_picture = take_picture
        self._has_script_started = False
        #: Each output that `display` made, with its picture from that time.
        self._outputs: list[tuple[Any, str]] = []
        self.on_msg(self._on_message)
        canvas._ipython_display_ = self.display
        canvas.observe(self._close_with_canvas, "comm")

    @classmethod
    def of(cls, canvas: Any, take_picture: Callable[[], str]) -> "PictureKeeper":
        """Return a canvas's only keeper, creating it if needed.

        `take_picture` returns the figure as a PNG file in base 64.
        """
        keeper = _keepers.get(canvas.model_id) or cls(canvas, take_picture)
        _keepers[canvas.model_id] = keeper
        return keeper

    def display(self) -> None:
        """Display the canvas as ipympl does, but in an output that can be replaced later."""
        data = self._canvas._repr_mimebundle_()
        handle: Any = DisplayHandle()  # type: ignore[no-untyped-call]
        handle.display(data, raw=True)
        if not self._has_script_started:
            self._outputs.append((handle, data["image/png"]))

    def _on_message(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        """Answer the script's request for a picture. Any message shows that it has started."""
        self._has_script_started = True
        self._outputs.clear()
        if message["type"] == "picture":
            self.send({"type": "picture", "png": self._take_picture()})

    def _close_with_canvas(self, change: Any) -> None:
        """Send a final picture and close this widget, if the canvas has just been closed."""
        if change["new"] is None:
            # The browser's last frame may be out of date, and it cannot ask for a picture later.
            png = None
            with suppress(Exception):  # a figure that fails to draw must still close
                png = self._take_picture()
            self.send({"type": "closed", "png": png})
            self._replace_outputs(png)
            self.close()
            self.layout.close()

    def _replace_outputs(self, final_png: str | None) -> None:
        """Turn the outputs into plain pictures. The last one shows the figure as it was closed."""
        width, _ = self._canvas.get_width_height()
        for number, (handle, png) in enumerate(self._outputs, start=1):
            if number == len(self._outputs):
                png = final_png or png
            data = {"image/png": png, "text/plain": repr(self._canvas.figure)}
            handle.update(data, raw=True, metadata={"image/png": {"width": width}})
