"""A canvas's outputs in a Jupyter notebook, and the still picture that each output keeps.

An output starts as the widget together with a picture. A saved notebook cannot keep a widget, and
JupyterLab would show an error in place of the picture. So once widget.js reports that it can lay
its canvas over the picture, the output is replaced by the picture alone. The script recognizes the
picture by a label in the PNG file. Other notebooks, such as Colab, keep the widget in the output.

When a figure is displayed again, its earlier outputs keep the pictures that they have, like the
slides of a lecture. The label includes the slide's number, so that the script can tell them apart.
"""

import base64
import io
from asyncio import AbstractEventLoop
from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import Any
from uuid import uuid4

import anywidget
import numpy as np
import traitlets
from IPython.display import DisplayHandle
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import BboxBase
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from . import matplotlib_private
from .canvas import WebCanvas

#: The picture is updated once a changed figure has been still for this many seconds.
IDLE_SECONDS = 1.0
#: A figure that keeps changing gets a new picture after this many seconds, at the soonest.
MIN_PICTURE_INTERVAL = 3.0
#: Such a figure spends at most this fraction of its time on taking pictures.
MAX_PICTURE_LOAD = 0.02
#: A picture of more base 64 characters than this would delay frames on a slow link.
LARGE_PICTURE = 300_000
#: A canvas updates the pictures of only this many of its latest outputs.
MAX_OUTPUTS = 4
#: A canvas remembers this many earlier outputs that still have the widget, to remove it later.
MAX_FROZEN_OUTPUTS = 100


@dataclass
class Output:
    """One place in the notebook where a canvas was displayed."""

    place: tuple[object, ...]
    has_widget: bool
    #: "live" if the script lays a canvas over the picture, or "spare" if it hides the picture.
    role: str = "live"
    handle: Any = field(default_factory=DisplayHandle)
    #: The canvas's `_picture` at the time when a later cell displayed the canvas again.
    frozen_picture: dict[str, Any] | None = None


class OutputCanvas(WebCanvas, anywidget.AnyWidget):
    """A widget whose outputs keep a picture of the figure from when it was last still.

    Attributes
    ----------
    holds_game : bool
        Whether the picture must be drawn separately, as ``savefig`` would draw it, because the
        screen may show sliding tiles or "Click to play".
    is_taking_picture : bool
        True during that separate draw.
    only_clock_moved : bool
        A game sets this in a callback whose frame does not call for a new picture.
    """

    holds_game = False
    is_taking_picture = False
    only_clock_moved = False
    #: The text by which the script recognizes this figure's pictures.
    _label = traitlets.Unicode().tag(sync=True)
    #: A PNG file in base 64 for each role, along with the "width" and the "slide" number.
    _picture: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, figure: Figure | None, loop: AbstractEventLoop) -> None:
        self._label = f"mplgames {uuid4().hex}"
        self._outputs: list[Output] = []
        self._frozen_outputs: list[Output] = []
        self._slide = 0
        self._pixels_changed = False
        self._script_stores_picture = False
        # The picture is updated at the earlier of these times. Each change postpones the first.
        self._idle_at = inf
        self._picture_deadline = inf
        self._picture_interval = MIN_PICTURE_INTERVAL
        super().__init__(figure, loop)

    def is_saving(self) -> bool:
        """Return whether the figure is being drawn for a file or for the notebook's picture."""
        return self.is_taking_picture or super().is_saving()

    def _copy_to_stream(self, bbox: BboxBase) -> None:
        """Copy a region of the buffer to the frame stream, and mark the picture as out of date."""
        self._pixels_changed = True
        super()._copy_to_stream(bbox)

    def _send_changes(self) -> None:
        """Send the changes to the browser, and schedule a new picture if the figure changed."""
        super()._send_changes()
        if (self._pixels_changed or self._draw_pending) and not self.only_clock_moved:
            # On a slow link, a large picture would delay the frames of the next drag.
            is_costly = self.stream.is_slow and len(self._picture.get("live", "")) > LARGE_PICTURE
            self._idle_at = perf_counter() + (self._picture_interval if is_costly else IDLE_SECONDS)
            if self._picture_deadline == inf:
                self._picture_deadline = perf_counter() + self._picture_interval
                self.call_later(IDLE_SECONDS, self._update_picture_when_idle)
        self._pixels_changed = False
        self.only_clock_moved = False

    def _update_picture_when_idle(self) -> None:
        """Update the picture if that is due and no drag is under way, or else try again later."""
        if matplotlib_private.is_mouse_button_down(self):
            wait = IDLE_SECONDS
        else:
            wait = min(self._idle_at, self._picture_deadline) - perf_counter()
        if wait <= 0:
            self._update_picture()
        elif self._picture_deadline < inf:
            self.call_later(wait, self._update_picture_when_idle)

    def _update_picture(self, *new_roles: str) -> None:
        """Take a new picture if the last one is out of date, and put it in the outputs.

        The notebook then rebuilds each output that has the widget.
        """
        if self._draw_pending or self.figure.stale:
            self.draw()
        roles = set(new_roles) | {output.role for output in self._outputs}
        is_old = self._pixels_changed or self._picture_deadline < inf
        is_missing = roles - self._picture.keys() or self._picture.get("slide") != self._slide
        if not (is_old or is_missing) or not self.stream.pixels.size:
            return
        began = perf_counter()
        image = self._take_picture()
        self._pixels_changed = False
        self._picture_deadline = inf
        files = {
            role: _encode_png(image, f"{self._label} {role} {self._slide};")
            for role in roles or {"live"}
        }
        seconds = perf_counter() - began
        self._picture_interval = max(MIN_PICTURE_INTERVAL, seconds / MAX_PICTURE_LOAD)
        width = round(image.width / self.settings["ratio"])
        old_picture = self._picture
        self._picture = files | {"width": width, "slide": self._slide}
        for output in self._outputs:
            is_stored_by_script = self._script_stores_picture and not output.has_widget
            if files[output.role] != old_picture.get(output.role) and not is_stored_by_script:
                self._publish(output)

    def _take_picture(self) -> Image.Image:
        """Return the figure as an image. A game is drawn again, as ``savefig`` would draw it."""
        if not self.holds_game:
            return Image.fromarray(self.stream.pixels[..., np.newaxis].view(np.uint8))
        width, height = self.get_width_height(physical=True)
        renderer = RendererAgg(width, height, self.figure.dpi)
        # The screen's buffer does not change, so code that blits needs no draw_event.
        with self._as_callback(), self.callbacks.blocked(signal="draw_event"):
            self.is_taking_picture = True
            try:
                self.figure.draw(renderer)
            finally:
                self.is_taking_picture = False
        return Image.fromarray(np.asarray(renderer.buffer_rgba()))

    def _add_output(self, output: Output) -> None:
        """Display a new output, and keep its picture up to date from now on."""
        self._update_picture(output.role)
        self._outputs = [*self._outputs, output][-MAX_OUTPUTS:]
        self._publish(output, update=False)

    def _freeze_pictures(self) -> None:
        """Stop updating the pictures of the outputs so far, and begin a new slide."""
        for output in self._outputs:
            output.frozen_picture = self._picture
            if output.has_widget:
                self._frozen_outputs.append(output)
        del self._frozen_outputs[:-MAX_FROZEN_OUTPUTS]
        self._outputs = []
        self._slide += 1

    def _remove_output(self, output: Output) -> None:
        """Blank an output in the notebook, and stop updating it."""
        self._outputs = [other for other in self._outputs if other is not output]
        output.handle.update({"text/plain": ""}, raw=True)

    def _replace_widgets_with_pictures(self) -> None:
        """Remove the widget from every output, which leaves only the picture."""
        while self._frozen_outputs:
            output = self._frozen_outputs.pop()
            output.has_widget = False
            self._publish(output)
        for output in self._outputs:
            had_widget = output.has_widget
            output.has_widget = False
            self._update_picture()
            if had_widget:
                self._publish(output)

    def _publish(self, output: Output, update: bool = True) -> None:
        """Send an output's content to the notebook, as an update or as a new display."""
        widget_bundle = self._repr_mimebundle_() if output.has_widget else None
        data, metadata = widget_bundle or ({"text/plain": repr(self)}, {})
        picture = output.frozen_picture or self._picture
        # No height is given, so that the picture keeps its aspect ratio on a narrow page.
        metadata |= {"image/png": {"width": picture["width"]}}
        data |= {"image/png": picture[output.role]}
        output.handle.display(data, raw=True, metadata=metadata, update=update)


def _encode_png(image: Image.Image, label: str) -> str:
    """Return an image as a PNG file in base 64, with a label in a comment near its start."""
    png_info = PngInfo()
    png_info.add_text("Comment", label)
    lowest_alpha = image.getchannel("A").getextrema()[0]
    if lowest_alpha == 255:
        image = image.convert("RGB")
    file = io.BytesIO()
    image.save(file, "png", pnginfo=png_info, compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
