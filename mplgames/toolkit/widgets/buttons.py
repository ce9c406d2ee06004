"""Drawing buttons, and finding the one under the mouse."""

from functools import lru_cache
from typing import NamedTuple

from ..draw.shapes import (
    Box,
    Drawing,
    Picture,
    PlacedPicture,
    bevelled,
    place,
    rectangle,
    transformed,
)
from ..draw.text import text
from ..draw.theme import Theme, ink_on, mix
from .icons import icon
from .values import Button


class ButtonState(NamedTuple):
    """The button under the mouse, and whether it is held down."""

    button: Button
    down: bool


class DrawnWidgets(NamedTuple):
    """Pictures to paint, and the buttons among them."""

    pictures: tuple[PlacedPicture, ...] = ()
    buttons: tuple[tuple[Box, Button], ...] = ()

    @classmethod
    def of(cls, *parts: "DrawnWidgets") -> "DrawnWidgets":
        """Stack widgets, the last on top."""
        pictures, buttons = zip(*parts, strict=True) if parts else ((), ())
        return cls(sum(pictures, ()), sum(buttons, ()))

    def button_at(self, x: int, y: int) -> tuple[Box, Button] | None:
        """Return the topmost button at a pixel, with its box."""
        return next((spot for spot in reversed(self.buttons) if spot[0].holds(x, y)), None)


def draw_button(
    theme: Theme,
    unit: float,
    box: Box,
    button: Button,
    state: ButtonState | None,
    flat: bool = False,
) -> DrawnWidgets:
    """Return a button in its box. A `flat` one has no face until the mouse is on it."""
    down = state.down if state and state.button == button and button.enabled else None
    return _draw_button(theme, unit, box, button, down, flat)


@lru_cache(maxsize=512)
def _draw_button(
    theme: Theme, unit: float, box: Box, button: Button, down: bool | None, flat: bool
) -> DrawnWidgets:
    if button.lit:
        color, ink = theme.accent, ink_on(theme.accent)
    elif theme.bevel:
        color, ink = theme.panel, theme.text
    else:
        color, ink = theme.background if flat else theme.readout, theme.text
    ink = ink if button.enabled else mix(color, ink, 0.28)
    shapes = [*button_face(theme, unit, box, color, down)]
    middle, size = box.height / 2, 19 * unit
    if button.icon:
        x = middle if button.label else box.width / 2
        shapes += transformed(icon(button.icon, ink), size, x, middle)
    if button.label:
        left, align = (box.height - 2 * unit, 0) if button.icon else (box.width / 2, 0.5)
        room = box.width - (left if button.icon else 6 * unit) - 6 * unit
        shapes.append(text(button.label, ink, 13 * unit, left, middle, align=align, fit=room))
    return DrawnWidgets((place(Picture(shapes), box.left, box.top),), ((box, button),))


def button_face(theme: Theme, unit: float, box: Box, color: str, down: bool | None) -> Drawing:
    """Return a button's background. `down` is False under the mouse and None away from it."""
    sides = (0, 0, box.width, box.height)
    if down is not None:
        color = mix(color, theme.text, 0.18 if down else 0.08)
    if not theme.bevel:
        return (rectangle(sides, color, 8 * unit),)
    edges = mix(color, "white", 0.9), mix(color, "black", 0.38)
    light, dark = edges[::-1] if down else edges
    return bevelled(sides, color, light, dark, max(round(2 * unit), 1))
