"""Buttons, counters and panels, described as plain values. `chrome` and `panels` draw them."""

from functools import lru_cache
from typing import Any, NamedTuple

from .icons import icon
from .lettering import text
from .shapes import Box, Drawing, Picture, Stamp, bevelled, placed, rectangle, stamp
from .theme import Theme, ink_on, mix


class Button(NamedTuple):
    """Something to click, which calls ``getattr(game, action)(*args)``.

    Attributes
    ----------
    action : str
    args : tuple
    icon, label : str
        What it shows. Either may be empty.
    lit : bool
        Whether it is a switch that is on, or the default choice.
    enabled : bool
    """

    action: str
    args: tuple[Any, ...] = ()
    icon: str = ""
    label: str = ""
    lit: bool = False
    enabled: bool = True


class Readout(NamedTuple):
    """A counter in the status bar, with a `note` beside it such as the points just gained."""

    caption: str
    value: str
    note: str = ""


class Message(NamedTuple):
    """Words under the board.

    Attributes
    ----------
    words : str
    tone : str
        The name of the colour of the theme that they take.
    legend : tuple of (str, str)
        Colours and their meanings, shown under the words.
    """

    words: str
    tone: str = "muted"
    legend: tuple[tuple[str, str], ...] = ()


class Panel(NamedTuple):
    """A card laid over the game.

    Attributes
    ----------
    title : str
    rows : tuple of (str, str)
        A table of two columns. A row with an empty second column is centred.
    menu : tuple of (Button, str)
        Rows to click, each with its key.
    buttons : tuple of Button
        Shown side by side. Enter presses the first.
    on_board : bool
        Whether it covers just the board, and leaves the status bar in use.
    """

    title: str
    rows: tuple[tuple[str, str], ...] = ()
    menu: tuple[tuple[Button, str], ...] = ()
    buttons: tuple[Button, ...] = ()
    on_board: bool = False


class Touch(NamedTuple):
    """The button under the mouse, and whether it is held down."""

    button: Button
    down: bool


class Layer(NamedTuple):
    """Stamps to paint, and the buttons among them."""

    stamps: tuple[Stamp, ...] = ()
    buttons: tuple[tuple[Box, Button], ...] = ()

    @classmethod
    def of(cls, *layers: "Layer") -> "Layer":
        """Stack layers, the last on top."""
        stamps, buttons = zip(*layers, strict=True) if layers else ((), ())
        return cls(sum(stamps, ()), sum(buttons, ()))

    def button_at(self, x: int, y: int) -> tuple[Box, Button] | None:
        """Return the topmost button at a pixel, with its box."""
        return next((spot for spot in reversed(self.buttons) if spot[0].holds(x, y)), None)


def button_layer(
    theme: Theme, unit: float, box: Box, button: Button, touch: Touch | None, flat: bool = False
) -> Layer:
    """Return a button in its box. A `flat` one has no face until it is touched."""
    down = touch.down if touch and touch.button == button and button.enabled else None
    return _button_layer(theme, unit, box, button, down, flat)


@lru_cache(maxsize=512)
def _button_layer(
    theme: Theme, unit: float, box: Box, button: Button, down: bool | None, flat: bool
) -> Layer:
    color = theme.accent if button.lit else theme.background if flat else theme.readout
    color = theme.panel if theme.bevel and not button.lit else color
    ink = ink_on(color) if button.lit else theme.text
    ink = ink if button.enabled else mix(color, ink, 0.28)
    shapes = [*button_face(theme, unit, box, color, down)]
    middle, size = box.height / 2, 19 * unit
    if button.icon:
        x = middle if button.label else box.width / 2
        shapes += placed(icon(button.icon, ink), size, x, middle)
    if button.label:
        left, align = (box.height - 2 * unit, 0) if button.icon else (box.width / 2, 0.5)
        room = box.width - (left if button.icon else 6 * unit) - 6 * unit
        shapes.append(text(button.label, ink, 13 * unit, left, middle, align=align, fit=room))
    return Layer((stamp(Picture(shapes), box.left, box.top),), ((box, button),))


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
