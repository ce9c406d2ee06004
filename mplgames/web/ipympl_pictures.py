"""Having JupyterLab save one of ipympl's figures as a picture of how it looks now.

ipympl's output holds the picture from the time when it was displayed, beside a widget that a
reopened notebook cannot show. Python cannot change that output, so a widget with no view carries
a script to the browser. ipympl_pictures.js says what the script does.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import anywidget
import traitlets

#: By the ID of the canvas's widget. ipywidgets keeps each one alive until it is closed.
_keepers: "WeakValueDictionary[str, _PictureKeeper]" = WeakValueDictionary()


def keep_pictures(canvas: Any, take_picture: Callable[[], str]) -> None:
    """Save a canvas's outputs as pictures until it closes. The function gives a PNG in base 64."""
    if canvas.comm is not None and canvas.model_id not in _keepers:
        _keepers[canvas.model_id] = _PictureKeeper(canvas, take_picture)


class _PictureKeeper(anywidget.AnyWidget):
    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")
    canvas_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, canvas: Any, take_picture: Callable[[], str]) -> None:
        super().__init__(canvas_id=canvas.model_id)
        self._take_picture = take_picture
        self.on_msg(self._send_picture)
        canvas.observe(self._close_with_canvas, "comm")

    def _send_picture(self, widget: object, message: object, buffers: object) -> None:
        self.send({"png": self._take_picture()})

    def _close_with_canvas(self, change: Any) -> None:
        if change["new"] is None:
            self.close()
            self.layout.close()
