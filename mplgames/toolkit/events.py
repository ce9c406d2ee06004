"""What a figure reports, as plain values, with every backend's quirks already dealt with."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.grid import Cell


class Mouse(NamedTuple):
    """A press, a release or motion, at a pixel from the game's top left."""

    x: int
    y: int
    cell: Cell | None = None  #: The cell there, if its patch accepts the pick.
    button: str = ""
    ctrl: bool = False
    double: bool = False  #: Whether the system calls this press part of a double click.
    #: Whether it may be the third press of a browser's double click, which is never released.
    maybe_phantom: bool = False


class Key(NamedTuple):
    """A key press."""

    name: str  #: What bindings call it, such as "w", "up" or "ctrl+Z".
    text: str | None = None  #: The character that it types, "" if it erases, or else None.


class DisplayInfo(NamedTuple):
    """What a figure can do at this moment. `Display` explains the fields that it shares."""

    has_timers: bool
    timers_run: bool
    can_animate: bool
    shows_hover: bool
    lacks_keys: bool  #: Whether a person could play here, but must click before keys arrive.
    uses_touch: bool
    touch_screen: bool  #: Whether buttons and cells should be big enough for a finger.
    is_taking_picture: bool  #: Whether a draw under way is for a notebook's saved picture.
    copy_text: Callable[[str, Callable[[], None]], None]
