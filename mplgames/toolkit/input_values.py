"""Mouse events, key events and a display's capabilities, as values that suit any backend."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.grid import Cell


class Mouse(NamedTuple):
    """A mouse press, release or motion. `x` and `y` are pixels from the game's top left."""

    x: int
    y: int
    cell: Cell | None = None  #: The cell under the mouse, if its patch accepts the pick.
    button: str = ""
    ctrl: bool = False
    double: bool = False  #: Whether the system calls this press part of a double click.
    #: Whether it may be the third press of a browser's double click, which is never released.
    maybe_phantom: bool = False


class Key(NamedTuple):
    """A key press."""

    name: str  #: The key's name in bindings, such as "w", "up" or "ctrl+Z".
    text: str | None = None  #: The character that it types, "" if it erases, or else None.


class DisplayInfo(NamedTuple):
    """A figure's current capabilities. `Display` documents the fields that have no comment."""

    has_timers: bool
    timers_run: bool
    can_animate: bool
    shows_hover: bool
    lacks_keys: bool  #: Whether the figure is interactive, but needs a click to get key events.
    uses_touch: bool
    touch_screen: bool  #: Whether buttons and cells should be big enough for a finger.
    is_taking_picture: bool  #: Whether the current draw is for a notebook's saved picture.
    #: Copies text to the clipboard, and calls its second argument if that worked.
    copy_text: Callable[[str, Callable[[], None]], None]
