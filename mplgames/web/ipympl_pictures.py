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
_keepers: "WeakValueDictionary[str, PictureKeeper]" = WeakValueDictionary()


class PictureKeeper(anywidget.AnyWidget):
    """Saves a canvas's outputs as pictures until the canvas closes. A canvas has one: see `of`."""

    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")
    canvas_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, canvas: Any, take_picture: Callable[[], str]) -> None:
        super().__init__(canvas_id=canvas.model_id)
        self.is_running = False  #: Whether the script runs, which takes JupyterLab or Notebook 7.
        self._take_picture = take_picture
        self._waiting: list[Callable[[], None]] = []
        self.on_msg(self._take_message)
        canvas.observe(self._close_with_canvas, "comm")

    @classmethod
    def of(cls, canvas: Any, take_picture: Callable[[], str]) -> "PictureKeeper":
        """Return an open canvas's keeper. `take_picture` returns a PNG file in base 64."""
        keeper = _keepers.get(canvas.model_id) or cls(canvas, take_picture)
        _keepers[canvas.model_id] = keeper
        return keeper

    def call_when_painted(self, callback: Callable[[], None]) -> None:
        """Call back once the browser has painted the latest frame. ipympl does not tell of that."""
        if callback not in self._waiting:
            self._waiting.append(callback)
        self.send({"type": "frame"})

    def _take_message(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        self.is_running = True
        if message["type"] == "picture":
            self.send({"type": "picture", "png": self._take_picture()})
        elif message["type"] == "painted":
            callbacks = self._waiting
            self._waiting = []
            for callback in callbacks:
                callback()

    def _close_with_canvas(self, change: Any) -> None:
        if change["new"] is None:
            self.close()
            self.layout.close()
