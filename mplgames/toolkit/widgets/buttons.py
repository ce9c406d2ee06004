"""Drawing buttons, and finding the one under the mouse."""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from ..draw.shapes import Box, Drawing, Picture, Shape, bevelled, place, rectangle
from ..draw.text import any_text, measure
from ..draw.theme import Theme, faded, ink_on, mix
from .icons import icon
from .values import Button

#: The size of a button's label, and the least width of a key on a keypad, in pixels at 100 dpi.
FONT, KEY = 13, 50


class ButtonState(NamedTuple):
    """The button under the mouse, and whether it is held down."""

    button: Button
    down: bool


class DrawnWidgets(NamedTuple):
    """Pictures to paint, and the buttons among them."""

    pictures: tuple[Picture, ...] = ()
    buttons: tuple[tuple[Box, Button], ...] = ()

    @classmethod
    def of(cls, *parts: "DrawnWidgets") -> "DrawnWidgets":
        """Stack widgets, the last on top."""
        pictures, buttons = zip(*parts, strict=True) if parts else ((), ())
        return cls(sum(pictures, ()), sum(buttons, ()))

    @classmethod
    def at(cls, box: Box, shapes: Iterable[Shape], button: Button | None = None) -> "DrawnWidgets":
        """Return shapes drawn from the top left corner of a box, which may be a button."""
        return cls((place(shapes, box.left, box.top),), ((box, button),) if button else ())

    def button_at(self, x: int, y: int) -> tuple[Box, Button] | None:
        """Return the topmost button at a pixel, with its box."""
        return next((spot for spot in reversed(self.buttons) if spot[0].holds(x, y)), None)

    def under_mouse(self, theme: Theme, unit: float, state: ButtonState | None) -> "DrawnWidgets":
        """Return these with a tint on the button under the mouse, unless that is blank."""
        if not (state and state.button.enabled and (state.button.icon or state.button.label)):
            return self
        tint = faded(theme.text, 0.18 if state.down else 0.08)
        boxes = (box for box, button in self.buttons if button == state.button)
        faces = (self.at(box, button_face(theme, unit, box, tint, state.down)) for box in boxes)
        return self.of(self, *faces)


def button_width(button: Button, height: int, unit: float = 1) -> int:
    """Return the width of a button: a square, widened to hold its label."""
    label = measure(button.label, True) * FONT
    return height + round((label + 10 if button.icon and label else max(label - 14, 0)) * unit)


def keypad_rows(keys: int, width: float) -> int:
    """Return how many rows some keys take in a width, which is in pixels at 100 dpi."""
    return ceil(keys / max(width // KEY, 1))


def draw_grid(
    theme: Theme, unit: float, box: Box, buttons: tuple[Button, ...], rows: int
) -> DrawnWidgets:
    """Return buttons of one size that fill a box, row by row."""
    cols, gap, parts = ceil(len(buttons) / max(rows, 1)), round(6 * unit), []
    for index, button in enumerate(buttons):
        row, col = divmod(index, cols)
        left, right = (box.left + (box.width + gap) * n // cols for n in (col, col + 1))
        top, bottom = (box.top + (box.height + gap) * n // rows for n in (row, row + 1))
        parts.append(draw_button(theme, unit, Box(left, top, right - gap, bottom - gap), button))
    return DrawnWidgets.of(*parts)


@lru_cache(maxsize=512)
def draw_button(
    theme: Theme, unit: float, box: Box, button: Button, flat: bool = False
) -> DrawnWidgets:
    """Return a button in its box. A `flat` one has no face until the mouse is on it."""
    if button.lit:
        color, ink = theme.accent, ink_on(theme.accent)
    elif theme.bevel:
        color, ink = theme.panel, theme.text
    else:
        color, ink = theme.background if flat else theme.readout, theme.text
    ink = ink if button.enabled else mix(color, ink, 0.28)
    shapes = [*button_face(theme, unit, box, color)]
    middle, size = box.height / 2, 19 * unit
    if button.icon:
        x = middle if button.label else box.width / 2
        shapes += icon(button.icon, ink, size, x, middle)
    if button.label:
        left, align = (box.height - 2 * unit, 0) if button.icon else (box.width / 2, 0.5)
        room = box.width - (left if button.icon else 6 * unit) - 6 * unit
        shapes.append(any_text(button.label, ink, FONT * unit, left, middle, align=align, fit=room))
    return DrawnWidgets.at(box, shapes, button)


def button_face(theme: Theme, unit: float, box: Box, color: str, down: bool = False) -> Drawing:
    """Return a button's background."""
    sides = (0, 0, box.width, box.height)
    if theme.bevel:
        return bevelled(sides, color, max(round(2 * unit), 1), sunken=down)
    return (rectangle(sides, color, 8 * unit),)
