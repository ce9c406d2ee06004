"""Drawing buttons, and finding the one under the mouse."""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from ..draw.shapes import Box, Drawing, Picture, Shape, bevelled, place, rectangle
from ..draw.text import measure, text_with_placeholders
from ..draw.theme import Theme, faded, ink_on, mix
from .icons import icon
from .values import Button

# Lengths are in pixels at 100 dpi.
FONT_SIZE = 13
MIN_KEY_WIDTH = 50


class ButtonState(NamedTuple):
    """The button under the mouse, and whether it is held down."""

    button: Button
    down: bool


class DrawnWidgets(NamedTuple):
    """Widgets that are ready to paint: their pictures, and the box of each clickable button."""

    pictures: tuple[Picture, ...] = ()
    buttons: tuple[tuple[Box, Button], ...] = ()

    @classmethod
    def of(cls, *parts: "DrawnWidgets") -> "DrawnWidgets":
        """Combine several sets of widgets into one, with the last on top."""
        pictures, buttons = zip(*parts, strict=True) if parts else ((), ())
        return cls(sum(pictures, ()), sum(buttons, ()))

    @classmethod
    def at(cls, box: Box, shapes: Iterable[Shape], button: Button | None = None) -> "DrawnWidgets":
        """Return one widget, with its shapes' origin at the top left of `box`.

        If a `button` is given, a click anywhere in the box presses that button.
        """
        picture = place(shapes, box.left, box.top)
        buttons = ((box, button),) if button else ()
        return cls((picture,), buttons)

    def button_at(self, x: int, y: int) -> tuple[Box, Button] | None:
        """Return ``(box, button)`` for the topmost button at a pixel, or None."""
        for box, button in reversed(self.buttons):
            if box.holds(x, y):
                return box, button
        return None

    def under_mouse(self, theme: Theme, unit: float, state: ButtonState | None) -> "DrawnWidgets":
        """Return these widgets with the hovered or pressed button tinted.

        A button that is disabled, or has neither icon nor label, is not tinted.
        """
        if not (state and state.button.enabled and (state.button.icon or state.button.label)):
            return self
        tint = faded(theme.text, 0.18 if state.down else 0.08)
        boxes = (box for box, button in self.buttons if button == state.button)
        faces = (self.at(box, button_face(theme, unit, box, tint, state.down)) for box in boxes)
        return self.of(self, *faces)


def button_width(button: Button, height: int, unit: float = 1) -> int:
    """Return the width of a button: a square, widened to hold its label."""
    label_width = measure(button.label, bold=True) * FONT_SIZE
    # A label goes beside an icon. With no icon, a short label fits inside the square.
    extra = label_width + 10 if button.icon and label_width else max(label_width - 14, 0)
    return height + round(extra * unit)


def keypad_rows(keys: int, width: float) -> int:
    """Return how many rows a keypad of `keys` keys needs, given its width at 100 dpi."""
    return ceil(keys / max(width // MIN_KEY_WIDTH, 1))


def draw_grid(
    theme: Theme, unit: float, box: Box, buttons: tuple[Button, ...], rows: int
) -> DrawnWidgets:
    """Draw equally sized buttons that fill a box, in `rows` rows."""
    cols = ceil(len(buttons) / max(rows, 1))
    gap = round(6 * unit)
    parts = []
    for index, button in enumerate(buttons):
        row, col = divmod(index, cols)
        left = box.left + (box.width + gap) * col // cols
        right = box.left + (box.width + gap) * (col + 1) // cols - gap
        top = box.top + (box.height + gap) * row // rows
        bottom = box.top + (box.height + gap) * (row + 1) // rows - gap
        parts.append(draw_button(theme, unit, Box(left, top, right, bottom), button))
    return DrawnWidgets.of(*parts)


@lru_cache(maxsize=512)
def draw_button(
    theme: Theme, unit: float, box: Box, button: Button, flat: bool = False
) -> DrawnWidgets:
    """Draw a button in its box. A `flat` button blends into the background until hovered."""
    if button.lit:
        color = theme.accent
    elif theme.bevel:
        color = theme.panel
    else:
        color = theme.background if flat else theme.readout
    ink = ink_on(color) if button.lit else theme.text
    if not button.enabled:
        ink = mix(color, ink, 0.28)

    shapes = list(button_face(theme, unit, box, color))
    middle = box.height / 2
    if button.icon:
        x = middle if button.label else box.width / 2
        shapes += icon(button.icon, ink, 19 * unit, x, middle)
    if button.label:
        x = box.height - 2 * unit if button.icon else box.width / 2
        align = 0 if button.icon else 0.5
        room = box.width - (x if button.icon else 6 * unit) - 6 * unit
        label = text_with_placeholders(
            button.label, ink, FONT_SIZE * unit, x, middle, align=align, fit=room
        )
        shapes.append(label)
    return DrawnWidgets.at(box, shapes, button)


def button_face(theme: Theme, unit: float, box: Box, color: str, down: bool = False) -> Drawing:
    """Return a button's background."""
    sides = (0, 0, box.width, box.height)
    if theme.bevel:
        return bevelled(sides, color, max(round(2 * unit), 1), sunken=down)
    return (rectangle(sides, color, 8 * unit),)
