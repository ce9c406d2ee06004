"""Making JupyterLab save an ipympl figure as an up-to-date picture.

ipympl's output holds the picture from the time when it was displayed, beside a widget that a
reopened notebook cannot show. Python cannot change that output, so a widget with no view carries
a script to the browser. ipympl_pictures.js describes what the script does.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import anywidget
import traitlets

#: Keyed by the canvas's widget ID. ipywidgets keeps each keeper alive until it is closed.
_keepers: "WeakValueDictionary[str, PictureKeeper]" = WeakValueDictionary()


class PictureKeeper(anywidget.AnyWidget):
    """A hidden widget that makes the notebook save a canvas's outputs as pictures. See `of`."""

    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")
    canvas_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, canvas: Any, take_picture: Callable[[], str]) -> None:
        super().__init__(canvas_id=canvas.model_id)
        self._take_picture = take_picture
        self.on_msg(self._on_message)
        canvas.observe(self._close_with_canvas, "comm")

    @classmethod
    def of(cls, canvas: Any, take_picture: Callable[[], str]) -> "PictureKeeper":
        """Return a canvas's only keeper, creating it if needed.

        `take_picture` returns the figure as a PNG file in base 64.
        """
        keeper = _keepers.get(canvas.model_id) or cls(canvas, take_picture)
        _keepers[canvas.model_id] = keeper
        return keeper

    def _on_message(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        """Answer the script's request for a picture."""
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
            self.close()
            self.layout.close()
