"""Buttons, counters and panels, described as plain values. `bars` and `panels` draw them."""

from typing import Any, NamedTuple


class Button(NamedTuple):
    """Something to click, which calls the game's method named `action` with `args`.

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


def keypad_buttons(characters: str) -> tuple[Button, ...]:
    """Return a button for each character and one that erases, for typing with a finger."""
    keys = (Button("type_text", (each,), label=each) for each in characters)
    return *keys, Button("type_text", ("",), "erase")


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


class Slider(NamedTuple):
    """How far through a replay is, and where its mistakes are, as shares from 0 to 1."""

    share: float
    marks: tuple[float, ...] = ()


class Field(NamedTuple):
    """A setting in a panel, between buttons that step it."""

    title: str
    value: str
    selected: bool = False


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
    fields : tuple of Field
    chart : tuple of float
        Values to plot in order, under the table.
    error : str
        What is wrong with the fields.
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
