"""What a figure reports, as plain values, with every backend's quirks already dealt with."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.grid import Cell


class Mouse(NamedTuple):
    """A press, a release, motion or a turn of the wheel.

    Attributes
    ----------
    x, y : int
        The pixel, from the top left corner of the game.
    cell : (int, int) or None
        The cell there, if its patch accepts the pick.
    double : bool
        Whether the system calls this press part of a double click.
    maybe_phantom : bool
        Whether it may be the third press of a browser's double click, which is never released.
    wheel : float
        The steps that the wheel turned. Up is positive.
    """

    x: int
    y: int
    cell: Cell | None = None
    button: str = ""
    ctrl: bool = False
    double: bool = False
    maybe_phantom: bool = False
    wheel: float = 0


class Key(NamedTuple):
    """A key press.

    Attributes
    ----------
    name : str
        What bindings call it, such as "w", "up" or "ctrl+Z".
    text : str or None
        The character that it types, "" if it erases, or None if it does neither.
    """

    name: str
    text: str | None = None


class DisplayInfo(NamedTuple):
    """What a figure can do at this moment. `Display` explains the fields that it shares.

    Attributes
    ----------
    lacks_keys : bool
        Whether a person could play here, but must click before keys arrive.
    touch_screen : bool
        Whether buttons and cells should be big enough for a finger.
    """

    has_timers: bool
    timers_run: bool
    can_animate: bool
    shows_hover: bool
    lacks_keys: bool
    uses_touch: bool
    touch_screen: bool
    is_taking_picture: bool
    copy_text: Callable[[str], bool]
