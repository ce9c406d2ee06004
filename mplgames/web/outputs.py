"""A canvas's outputs in a Jupyter notebook, and the picture that they keep of it.

An output starts as the widget together with a picture. A saved notebook cannot keep a widget, and
JupyterLab would show an error for it in place of the picture. So once the script has said that it
can lay its canvas over the picture, the output becomes the picture alone. The script knows the
picture by a label in the PNG file.
"""

import base64
import io
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from . import kernel
from .frames import Pixels

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
#: A canvas keeps the pictures of only its latest few outputs up to date.
MAX_OUTPUTS = 4


@dataclass
class Output:
    """One place where a canvas was displayed."""

    place: tuple[object, ...]
    has_widget: bool
    #: "live" if the script is to play on the picture, or "spare" if it is to hide it.
    role: str = "live"
    display_id: str = field(default_factory=lambda: uuid4().hex)


def publish(output: Output, bundle: dict[str, Any], width: int, update: bool) -> None:
    """Send an output to the notebook. `width` is its picture's, in CSS pixels."""
    data = {kind: each for kind, each in bundle.items() if output.has_widget or kind != WIDGET_VIEW}
    # With no height, a picture keeps its shape where a narrow page squeezes it.
    metadata = {"image/png": {"width": width}} if "image/png" in data else {}
    transient = {"display_id": output.display_id}
    kernel.shell().display_pub.publish(data, metadata, transient=transient, update=update)


def encode_png(pixels: Pixels, label: str) -> str:
    """Return a picture as a PNG file in base 64, with a label near its start."""
    rgba = pixels[..., np.newaxis].view(np.uint8)
    image, notes, file = Image.fromarray(rgba), PngInfo(), io.BytesIO()
    notes.add_text("Comment", label)
    if rgba[..., 3].min() == 255:
        image = image.convert("RGB")
    image.save(file, "png", pnginfo=notes, compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
