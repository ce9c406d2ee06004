"""A canvas's outputs in a Jupyter notebook, and the picture that they keep of it.

An output starts as the widget together with a picture. A saved notebook cannot keep a widget, and
JupyterLab would show an error for it in place of the picture. So once the script has said that it
can lay its canvas over the picture, the output becomes the picture alone. The script knows the
picture by a label in the PNG file. Other notebooks, such as Colab, keep the widget in the output.

When a figure is displayed again, its earlier outputs keep the pictures that they have, like the
slides of a lecture. The label has the number of the slide, so the script can tell them apart.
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

#: The picture is renewed once a changed figure has rested for this many seconds.
REST = 1.0
#: A figure that never rests gets a picture this often, or less often if that takes long.
PICTURE_EVERY = 3.0
#: A canvas keeps the pictures of only its latest few outputs up to date.
MAX_OUTPUTS = 4
#: It remembers this many earlier ones that still have the widget, so as to take it out of them.
MAX_FROZEN_OUTPUTS = 100


@dataclass
class Output:
    """One place where a canvas was displayed."""

    place: tuple[object, ...]
    has_widget: bool
    #: "live" if the script is to play on the picture, or "spare" if it is to hide it.
    role: str = "live"
    handle: Any = field(default_factory=DisplayHandle)
    #: The canvas's `_picture` as it was when a later output took over.
    frozen_picture: dict[str, Any] | None = None


class OutputCanvas(WebCanvas, anywidget.AnyWidget):
    """A widget whose outputs keep a picture of the figure as it last came to rest.

    Attributes
    ----------
    holds_game : bool
        Whether the picture must be drawn apart, as ``savefig`` would draw it, because the screen
        may show tiles in mid-slide or "Click to play". `is_taking_picture` is True meanwhile.
    only_clock_moved : bool
        A game sets this in a callback whose frame is no reason for a new picture.
    """

    holds_game = only_clock_moved = is_taking_picture = False
    _label = traitlets.Unicode().tag(sync=True)  # by which the script knows the figure's pictures
    _picture: Any = traitlets.Dict().tag(sync=True)  # a PNG file for each role, width and slide

    def __init__(self, figure: Figure | None, loop: AbstractEventLoop) -> None:
        self._label = f"mplgames {uuid4().hex}"
        self._outputs: list[Output] = []
        self._frozen_outputs: list[Output] = []
        self._slide = 0
        self._changed = self._script_stores_picture = False
        self._rests_at = self._picture_due = inf
        self._picture_every = PICTURE_EVERY
        super().__init__(figure, loop)

    def is_saving(self) -> bool:
        """Return whether the figure is being drawn for a file or for the notebook's picture."""
        return self.is_taking_picture or super().is_saving()

    def _paint(self, bbox: BboxBase) -> None:
        self._changed = True
        super()._paint(bbox)

    def _flush(self) -> None:
        super()._flush()
        if (self._changed or self._draw_wanted) and not self.only_clock_moved:
            # On a slow link, a large picture would hold up the frames of the next drag.
            is_costly = self.stream.is_slow and len(self._picture.get("live", "")) > 300_000
            self._rests_at = perf_counter() + (self._picture_every if is_costly else REST)
            if self._picture_due == inf:
                self._picture_due = perf_counter() + self._picture_every
                self.call_later(REST, self._renew_at_rest)
        self._changed = self.only_clock_moved = False

    def _renew_at_rest(self) -> None:
        is_dragging = matplotlib_private.is_mouse_button_down(self)
        wait = REST if is_dragging else min(self._rests_at, self._picture_due) - perf_counter()
        if wait <= 0:
            self._renew_picture()
        elif self._picture_due < inf:
            self.call_later(wait, self._renew_at_rest)

    def _renew_picture(self, *new_roles: str) -> None:
        """Bring the picture up to date. An output that has the widget is then built anew."""
        if self._draw_wanted or self.figure.stale:
            self.draw()
        roles = {*new_roles, *(output.role for output in self._outputs)}
        is_old = self._changed or self._picture_due < inf
        is_missing = roles - self._picture.keys() or self._picture.get("slide") != self._slide
        if not (is_old or is_missing) or not self.stream.pixels.size:
            return
        began, image = perf_counter(), self._take_picture()
        self._changed, self._picture_due = False, inf
        files = {
            role: _encode_png(image, f"{self._label} {role} {self._slide};")
            for role in roles or {"live"}
        }
        self._picture_every = max(PICTURE_EVERY, 50 * (perf_counter() - began))
        width = round(image.width / self.settings["ratio"])
        old, self._picture = self._picture, files | {"width": width, "slide": self._slide}
        for output in self._outputs:
            is_stored = self._script_stores_picture and not output.has_widget
            if files[output.role] != old.get(output.role) and not is_stored:
                self._publish(output)

    def _take_picture(self) -> Image.Image:
        if not self.holds_game:
            return Image.fromarray(self.stream.pixels[..., np.newaxis].view(np.uint8))
        renderer = RendererAgg(*self.get_width_height(physical=True), self.figure.dpi)
        # The screen's buffer is left alone, so nothing that blits need hear of this draw.
        with self._callback(), self.callbacks.blocked(signal="draw_event"):
            self.is_taking_picture = True
            try:
                self.figure.draw(renderer)
            finally:
                self.is_taking_picture = False
        return Image.fromarray(np.asarray(renderer.buffer_rgba()))

    def _add_output(self, output: Output) -> None:
        self._renew_picture(output.role)
        self._outputs = [*self._outputs, output][-MAX_OUTPUTS:]
        self._publish(output, update=False)

    def _freeze_pictures(self) -> None:
        """Stop renewing the pictures of the outputs so far, and begin a new slide."""
        for output in self._outputs:
            output.frozen_picture = self._picture
            if output.has_widget:
                self._frozen_outputs.append(output)
        del self._frozen_outputs[:-MAX_FROZEN_OUTPUTS]
        self._outputs = []
        self._slide += 1

    def _remove_output(self, output: Output) -> None:
        self._outputs = [each for each in self._outputs if each is not output]
        output.handle.update({"text/plain": ""}, raw=True)

    def _leave_pictures(self) -> None:
        """Make each output its picture alone."""
        while self._frozen_outputs:
            output = self._frozen_outputs.pop()
            output.has_widget = False
            self._publish(output)
        for output in self._outputs:
            had_widget, output.has_widget = output.has_widget, False
            self._renew_picture()
            if had_widget:
                self._publish(output)

    def _publish(self, output: Output, update: bool = True) -> None:
        widget = self._repr_mimebundle_() if output.has_widget else None
        data, metadata = widget or ({"text/plain": repr(self)}, {})
        picture = output.frozen_picture or self._picture
        # With no height, a picture keeps its shape where a narrow page squeezes it.
        metadata |= {"image/png": {"width": picture["width"]}}
        data |= {"image/png": picture[output.role]}
        output.handle.display(data, raw=True, metadata=metadata, update=update)


def _encode_png(image: Image.Image, label: str) -> str:
    """Return a picture as a PNG file in base 64, with a label near its start."""
    notes, file = PngInfo(), io.BytesIO()
    notes.add_text("Comment", label)
    if image.getchannel("A").getextrema()[0] == 255:
        image = image.convert("RGB")
    image.save(file, "png", pnginfo=notes, compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
