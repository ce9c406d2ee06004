"""The ipywidgets that can hold a figure: boxes, and the Output of ``with`` or ``@interact``."""

from typing import Any

import ipywidgets

#: ipywidgets's dict of every open widget, keyed by ID. Version 7, in Colab, has it on the class.
open_widgets: dict[str, Any] = vars(ipywidgets.widgets.widget).get(
    "_instances", vars(ipywidgets.Widget)["widgets"]
)


def is_in_box(widget: object) -> bool:
    """Return whether a widget is a child of some box."""
    return any(
        child is widget for box in _open_widgets_of(ipywidgets.Box) for child in box.children
    )


def capturing_output() -> Any:
    """Return the Output widget whose ``with`` block is running, or None."""
    return next((output for output in _open_widgets_of(ipywidgets.Output) if output.msg_id), None)


def _open_widgets_of(kind: type) -> list[Any]:
    """Return every open widget that is an instance of a class."""
    # A canvas is listed as a weak proxy, on which isinstance raises once the canvas is freed.
    return [each for each in list(open_widgets.values()) if issubclass(type(each), kind)]
