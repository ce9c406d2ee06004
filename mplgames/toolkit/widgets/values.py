"""Buttons, counters and panels, described as plain data. `bars` and `panels` draw them."""

from typing import Any, NamedTuple


class Button(NamedTuple):
    """An on-screen button, which calls the game's method named `action` with `args`.

    Attributes
    ----------
    action : str
    args : tuple
    icon, label : str
        The name of the button's icon, and its text. Either may be empty.
    lit : bool
        Whether the button is highlighted, as a switch that is on or as the default choice.
    enabled : bool
    """

    action: str
    args: tuple[Any, ...] = ()
    icon: str = ""
    label: str = ""
    lit: bool = False
    enabled: bool = True


def keypad_buttons(characters: str) -> tuple[Button, ...]:
    """Return the buttons of an on-screen keypad: one for each character, and one that erases."""
    keys = (Button("type_text", (character,), label=character) for character in characters)
    return *keys, Button("type_text", ("",), icon="erase")


class Readout(NamedTuple):
    """A counter in the status bar, with a `note` beside it such as the points just gained."""

    caption: str
    value: str
    note: str = ""


class Message(NamedTuple):
    """A message under the board.

    Attributes
    ----------
    words : str
    tone : str
        The name of the `Theme` colour for the text, such as "muted" or "danger".
    legend : tuple of (str, str)
        Colours and their meanings, shown under the text.
    """

    words: str
    tone: str = "muted"
    legend: tuple[tuple[str, str], ...] = ()


class Slider(NamedTuple):
    """A replay's slider: the current position and those of the mistakes, each from 0 to 1."""

    share: float
    marks: tuple[float, ...] = ()


class Field(NamedTuple):
    """One setting in a panel, shown between buttons that decrease and increase it."""

    title: str
    value: str
    selected: bool = False


class Panel(NamedTuple):
    """A dialog box that is drawn over the game.

    Attributes
    ----------
    title : str
    rows : tuple of (str, str)
        A table of two columns. A row with an empty second column is centred.
    menu : tuple of (Button, str)
        Clickable rows, each with its keyboard shortcut.
    buttons : tuple of Button
        Shown side by side. Enter presses the first.
    on_board : bool
        Whether the panel covers only the board, so that the status bar can still be used.
    fields : tuple of Field
        Settings that the player can change.
    chart : tuple of float
        Values to plot in order, under the table.
    error : str
        The error message to show under the fields.
    keypad : tuple of Button
        Keys under the fields, for typing with a finger.
    """

    title: str
    rows: tuple[tuple[str, str], ...] = ()
    menu: tuple[tuple[Button, str], ...] = ()
    buttons: tuple[Button, ...] = ()
    on_board: bool = False
    fields: tuple[Field, ...] = ()
    chart: tuple[float, ...] = ()
    error: str = ""
    keypad: tuple[Button, ...] = ()
