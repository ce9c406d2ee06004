"""The ipywidgets that can hold a figure: boxes, and the Output of ``with`` or ``@interact``."""

from typing import Any

import ipywidgets

#: Every open widget by its ID. ipywidgets 7, which Colab has, keeps them in the class.
open_widgets: dict[str, Any] = vars(ipywidgets.widgets.widget).get(
    "_instances", vars(ipywidgets.Widget)["widgets"]
)


def is_in_box(widget: object) -> bool:
    """Return whether a widget is a child of some box."""
    return any(child is widget for box in _open(ipywidgets.Box) for child in box.children)


def capturing_output() -> Any:
    """Return the Output widget whose ``with`` block is running, or None."""
    return next((output for output in _open(ipywidgets.Output) if output.msg_id), None)


def _open(kind: type) -> list[Any]:
    # Not isinstance: a canvas is listed by a weak proxy, which raises once the canvas is freed.
    return [each for each in list(open_widgets.values()) if issubclass(type(each), kind)]
