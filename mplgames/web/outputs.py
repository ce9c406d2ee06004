"""A canvas's outputs in a Jupyter notebook, and the picture that they keep of it.

An output starts as the widget together with a picture. A saved notebook cannot keep a widget, and
JupyterLab would show an error for it in place of the picture. So once the script has said that it
can lay its canvas over the picture, the output becomes the picture alone. The script knows the
picture by a label in the PNG file. Other notebooks, such as Colab, keep the widget in the output.
"""

import base64
import io
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from . import kernel


@dataclass
class Output:
    """One place where a canvas was displayed."""

    place: tuple[object, ...]
    has_widget: bool
    #: "live" if the script is to play on the picture, or "spare" if it is to hide it.
    role: str = "live"
    display_id: str = field(default_factory=lambda: uuid4().hex)

    def publish(self, data: dict[str, Any], metadata: dict[str, Any], update: bool = True) -> None:
        """Send the output to the notebook, in place of what it held unless `update` is False."""
        transient = {"display_id": self.display_id}
        kernel.shell().display_pub.publish(data, metadata, transient=transient, update=update)


def encode_png(rgba: NDArray[np.uint8], label: str) -> str:
    """Return a picture as a PNG file in base 64, with a label near its start."""
    image, notes, file = Image.fromarray(rgba), PngInfo(), io.BytesIO()
    notes.add_text("Comment", label)
    if rgba[..., 3].min() == 255:
        image = image.convert("RGB")
    image.save(file, "png", pnginfo=notes, compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
