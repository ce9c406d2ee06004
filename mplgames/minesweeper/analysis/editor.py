"""The analysis board: a figure in which a position is set up, with live odds and hints."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ...core.grid import Cell
from ...core.storage.files import FilePath
from ...toolkit import CURSOR, ZOOM, Binding, Button, Message, Panel, Readout
from ..position import Position
from ..position_view import KEYS, PositionView
from . import files
from .draft import COVER, FLAG, NUMBERS, Draft
from .findings import Findings, Remark

_TYPED = {"f": FLAG, "F": FLAG, "": COVER, ".": COVER} | {digit: digit for digit in NUMBERS}
_PROMPTS = {
    None: "Click a cell to count up, or type its number.",
    FLAG: "Click a cell to flag it.",
    COVER: "Click a cell to cover it.",
}


class Editor(PositionView[Draft]):
    """An analysis board. `Position.edit` makes one.

    Parameters
    ----------
    position : Position, optional
        What to start from. By default, a covered board.
    path : path, optional
        The position's file, which Save offers to replace, or makes if there is none.
    **options
        Those of `Game`, such as ``ax``, ``theme`` and ``labels``.

    Attributes
    ----------
    path : pathlib.Path or None
        The file that was opened or saved last.
    brush : {"F", ".", None}
        What a click makes of a cell. With None, it counts up.
    """

    rules = Draft
    title = "Analysis board"
    goal = (
        "Set up a position, and see each covered cell's chance of a mine. Numbers that cannot "
        "be right are outlined in red. Flags are your own notes: the odds do not trust them.\n\n"
        "Settings has the size, the grid and the mine count."
    )
    mouse_help = (
        ("Click", "Count up from 0"),
        ("Right click", "Flag, or cover again"),
        ("0 to 8, F, Delete", "Number, flag, cover"),
    )
    bindings = (
        *CURSOR,
        Binding("space enter", "Count up", "confirm"),
        Binding("x", "Clicks flag", "toggle_brush", (FLAG,)),
        Binding("c", "Clicks cover", "toggle_brush", (COVER,)),
        Binding("[", "One mine fewer", "add_mines", (-1,)),
        Binding("]", "One mine more", "add_mines", (1,)),
        Binding("i", "Hints", "toggle_hints"),
        Binding("o", "Odds of a mine", "toggle_odds"),
        Binding("ctrl+o cmd+o", "Open a file", "choose_file"),
        Binding("ctrl+s cmd+s", "Save", "ask_to_save"),
        Binding("n f2 f5", "Clear the board", "new_game"),
        *(binding for binding in ZOOM if binding.keys not in NUMBERS),
        *KEYS,
    )

    brush: str | None = None
    _panel: Panel | None = None
    _has_users_values = False

    def __init__(
        self, position: Position | None = None, path: FilePath | None = None, **options: Any
    ) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self._paths: dict[str, Path | None] = {}  # by `History.id`, to go back with undo
        self._findings = Findings(odds=True, hint=False)
        if position is not None:
            options["board"] = Draft.of(position)
        super().__init__(**options)
        self._stored = [self.position]  # what the user has elsewhere

    @property
    def has_unsaved_edits(self) -> bool:
        """Whether the position has anything on it, and is none that was opened or saved."""
        return not (_is_empty(self.position) or self.position in self._stored)

    # Editing

    def click(self, row: int, col: int, button: str) -> None:
        """Count up, flag or cover."""
        now = self.position.symbols()[row, col]
        if button == "right":
            self.play("put", row, col, FLAG if now == COVER else COVER)
        elif button == "left" and self.brush:
            self.play("put", row, col, COVER if now == self.brush else self.brush)
        elif button == "left":
            most = len(self.position.grid.neighbours(row, col))
            following = dict(zip((COVER, *NUMBERS), NUMBERS[: most + 1], strict=False))
            self.play("put", row, col, following.get(now, COVER))

    def typed(self, row: int, col: int, text: str) -> None:
        """Set a cell to a digit or a flag, or cover it."""
        if symbol := _TYPED.get(text):
            is_unflagging = symbol == FLAG and self.position.flags[row, col]
            self.play("put", row, col, COVER if is_unflagging else symbol)

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cell under a pressed button."""
        return [(row, col)] if button else []

    def toggle_brush(self, brush: str) -> None:
        """Make clicks flag or cover, or count up again."""
        self.brush = None if brush == self.brush else brush

    def add_mines(self, more: int) -> None:
        """Change the mine count, as far as the board allows."""
        position = self.position
        self.play("set_mine_count", min(max(position.mine_count + more, 0), position.grid.size))

    def new_game(self, board: Draft | None = None, **changes: Any) -> None:
        """Cover every cell. `undo` takes this back."""
        was_empty = _is_empty(self.position)
        with self.updating():
            super().new_game(board, **changes)
            if _is_empty(self.position) and not was_empty:
                self.say("Cleared. Undo brings the position back.")

    # Odds and hints

    def toggle_odds(self) -> None:
        """Show or hide the odds."""
        self._find(not self._findings.wants_odds, self._findings.wants_hint)

    def toggle_hints(self) -> None:
        """Show a cell to open and its proof after every edit, or stop that."""
        self._find(self._findings.wants_odds, not self._findings.wants_hint)

    def annotate(self, values: Any, *args: Any, **options: Any) -> None:
        """Show your own values, as `Game.annotate` does, in place of what the solver finds."""
        self._has_users_values = values is not None
        super().annotate(values, *args, **options)

    def own_annotation(self) -> Findings | None:
        """Return the solver's findings."""
        return None if self._has_users_values else self._findings

    def _find(self, odds: bool, hint: bool) -> None:
        self._findings, self._has_users_values = Findings(odds, hint), False
        self.refresh()

    def _remark(self) -> Remark | None:
        return self._findings.remark_on(self.shown.position)

    # Files

    def save(self, path: FilePath) -> None:
        """Write the position as a ``.mine`` file, or as ``.txt``, which holds any grid."""
        files.write(self.position, path)
        self._note_stored(Path(path).expanduser().absolute())

    def open(self, path: FilePath) -> None:
        """Go to the position in a file, or say why not. `undo` takes this back."""
        path, had_edits = Path(path).expanduser().absolute(), self.has_unsaved_edits
        name, self._panel = files.shortened(path.name), None
        try:
            self.new_game(Draft.of(Position.read(path)))
        except (OSError, ValueError) as error:
            self.say(f"{name} was not opened: {_cause(error, path)}", "danger")
            return
        self._note_stored(path)
        if had_edits:
            self.say(f"Opened {name}. Undo brings back your edits, which are not saved.")

    def choose_file(self, page: int = 0) -> None:
        """List the positions in the folder of the last file, or else in the current one."""
        folder = self._file().parent
        try:
            self._ask(files.open_panel(folder, page))
        except OSError as error:
            self.say(f"The folder cannot be read: {_cause(error, folder)}", "danger")

    def ask_to_save(self) -> None:
        """Save to a new file, after asking if there is one that could be replaced instead."""
        if self.path and self.path.is_file() and files.can_hold(self.path, self.position):
            self._ask(files.save_panel(self.path, self.position))
        else:
            self.save_new()

    def save_new(self) -> None:
        """Save under a name that no file has."""
        self._save_and_say(files.unused_name(self._file(), self.position))

    def save_over(self) -> None:
        """Replace the file that was opened or saved last."""
        self._save_and_say(self._file())

    def _note_stored(self, path: Path) -> None:
        self.path = self._paths[self.history.id] = path
        self._stored.append(self.position)

    def _file(self) -> Path:
        return self.path or Path("position.mine").absolute()

    def _save_and_say(self, path: Path) -> None:
        self._panel = None
        try:
            self.save(path)
        except (OSError, ValueError) as error:
            self.say(f"Not saved: {_cause(error, path)}", "danger")
            return
        words = f"Saved as {files.shortened(path.name)}\nin {files.shortened(str(path.parent))}"
        if grid := self.position.grid.label:
            words += f"\nA .mine file cannot hold a {grid} board."
        self.say(words, "good")

    def _ask(self, panel: Panel) -> None:
        self.refresh()  # or a panel that was closed would stay so
        self._panel = panel

    # Appearance

    def changed(self, stepped: bool) -> None:
        """Close any panel, and follow the position to its file."""
        self.path = self._paths.setdefault(self.history.id, self.path)
        self._panel = None

    def overlay(self) -> Panel | None:
        """Return the question about a file, if one is being asked."""
        return self._panel

    def highlights(self) -> dict[Cell, str]:
        """Return the cells of a contradiction or a hint."""
        outlines = remark.outlines if (remark := self._remark()) else {}
        return {cell: getattr(self.theme, tone) for cell, tone in outlines.items()}

    def heading(self) -> str:
        """Return the word for what this is."""
        return "Analysis"

    def choices(self) -> tuple[Button, ...]:
        """Return the rows for the whole position."""
        return (
            Button("new_game", label="Clear the board"),
            Button("choose_file", label="Open"),
            Button("ask_to_save", label="Save"),
        )

    def tools(self) -> tuple[Button, ...]:
        """Return the brushes, hints and odds."""
        return (
            Button("toggle_brush", (FLAG,), icon="flag", lit=self.brush == FLAG),
            Button("toggle_brush", (COVER,), icon="■", lit=self.brush == COVER),
            Button("toggle_hints", icon="hint", lit=self._findings.wants_hint),
            Button("toggle_odds", icon="%", lit=self._findings.wants_odds),
        )

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for the mine count, and on a big board one that finds the outlines."""
        buttons = [Button("add_mines", (-1,), icon="−✹"), Button("add_mines", (1,), icon="+✹")]
        if self.ui.zoomable and (outlines := self.highlights()):
            buttons.append(Button("look_at", ([*outlines][-1],), icon="review"))
        return tuple(buttons)

    def readouts(self) -> tuple[Readout, ...]:
        """Return the mine count and the number of flags."""
        position = self.shown.position
        flags = np.count_nonzero(position.flags)
        return Readout("MINES", str(position.mine_count)), Readout("FLAGS", str(flags))

    def message(self) -> Message:
        """Return what is wrong, a hint, or what a click does."""
        if remark := self._remark():
            return remark.message
        position = self.shown.position
        if not (self.brush or _is_empty(position)):
            return Message("")
        wraps = " Opposite edges meet." if position.grid.wrap else ""
        return Message(_PROMPTS[self.brush] + wraps)


def _is_empty(position: Position) -> bool:
    return bool(position.covered.all() and not position.flags.any())


def _cause(error: OSError | ValueError, path: Path) -> str:
    """Return what went wrong, without the whole path."""
    return getattr(error, "strerror", None) or str(error).removeprefix(f"{path}: ")
