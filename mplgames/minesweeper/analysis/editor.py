"""The analysis board: a figure in which a position is set up, with live odds and hints."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...core.grid import Cell
from ...core.storage.files import FilePath, warn_of_disk
from ...toolkit import CURSOR, ZOOM, Binding, Button, Message, Readout
from .. import solver
from ..appearance import Odds
from ..position import Position
from ..position_view import POSITION_KEYS, PositionView
from ..proof_view import Explanation
from . import files
from .backups import Document, backups_panel, list_backups
from .draft import CODES, Draft

DIGITS, FLAG, COVER = "012345678", "F", "."
_BRUSHES = {None: "count up from 0", FLAG: "flag it", COVER: "cover it"}


class Findings(Odds):
    """The odds, and with them an explanation: where the position is impossible, or else a hint.

    It looks for contradictions even if nothing is `wanted`.
    """

    name = "the position"
    #: Which of "odds" and "hint" are switched on.
    wanted = frozenset({"odds"})
    #: The cell that was set last, which is the first to be blamed for a contradiction.
    edited: Cell | None = None
    #: The position that was evaluated last, and its explanation. Another thread sets both at once.
    latest: tuple[Position | None, Explanation | None] = None, None

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the odds if they are wanted and there are any, and keep the explanation."""
        no_odds = np.full(position.shape, np.nan), ""
        try:
            odds = super().evaluate(position)
            self.latest = position, _hint(position) if "hint" in self.wanted else None
        except solver.ContradictionError as error:
            fault = (self.edited and solver.contradiction_at(position, self.edited)) or error
            words, cells = f"Impossible: {fault.on_screen}.", reversed(fault.cells)
            self.latest = position, Explanation(words, dict.fromkeys(cells, "danger"), (), "danger")
            return no_odds
        return odds if "odds" in self.wanted else no_odds


def _hint(position: Position) -> Explanation:
    if np.count_nonzero(position.covered) == position.mine_count:
        return Explanation("Every safe cell is open.", {}, tone="good")
    hint = solver.hint(position, want="safe")
    if hint.kind == "guess":  # its usual outline is that of the cursor, which always shows here
        return Explanation(hint.on_screen, {hint.cell: "accent"})
    return Explanation.of(hint)


class Editor(PositionView[Draft]):
    """An analysis board. `Position.edit` makes one.

    Parameters
    ----------
    position : Position
        What to start from, unless a ``board`` is given.
    path : path, optional
        The position's file, which Save offers to replace, or makes if there is none.
    keep : bool
        Whether to keep edits that are not saved in the data folder, and offer those kept before.
    on_leave : callable, optional
        With this, a Back button closes the board and then calls it.
    **options
        Those of `Game`, such as ``ax``, ``theme`` and ``labels``.

    Attributes
    ----------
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
    keypad = DIGITS + FLAG
    cursor_follows_mouse = True  # a click changes its cell, so it cannot just choose one
    bindings = (
        *CURSOR,
        Binding("space enter", "Count up", "confirm"),
        Binding("x", "Clicks flag", "toggle_brush", (FLAG,)),
        Binding("c", "Clicks cover", "toggle_brush", (COVER,)),
        Binding("[", "One mine fewer", "add_mines", (-1,)),
        Binding("]", "One mine more", "add_mines", (1,)),
        Binding("i", "Hints", "toggle_finding", ("hint",)),
        Binding("o", "Odds of a mine", "toggle_finding", ("odds",)),
        Binding("ctrl+o cmd+o", "Open a file", "choose_file"),
        Binding("ctrl+s cmd+s", "Save", "ask_to_save"),
        Binding("n f2 f5", "Clear the board", "new_game"),
        Binding("q", "Back to the game", "leave"),
        *(binding for binding in ZOOM if binding.keys not in CODES),
        *POSITION_KEYS,
    )

    brush: str | None = None
    _offered: Path | None = None  # a backup from an earlier run, until the first change

    def __init__(
        self,
        position: Position | None = None,
        path: FilePath | None = None,
        *,
        keep: bool = False,
        on_leave: Callable[[], None] | None = None,
        **options: Any,
    ) -> None:
        self._document = Document(None if path is None else Path(path).expanduser().absolute())
        self._documents: dict[str, Document] = {}  # by `History.id`, to go back with undo
        self._stored = {self.path: position}  # what each file holds, or the caller for None
        self._keeps, self._on_leave, self._findings = keep, on_leave, Findings()
        if position is not None:
            options["board"] = Draft.of(position)
        super().__init__(**options)
        earlier = self._other_backups()
        if earlier:
            self._offered = earlier[0]
            self.say("A position that you did not save has been kept.", "accent")

    @property
    def path(self) -> Path | None:
        """The file that was opened or saved last."""
        return self._document.path

    @property
    def has_unsaved_edits(self) -> bool:
        """Whether the position has anything on it, and is not what a file holds now."""
        return not (_is_empty(self.position) or self.position in self._stored.values())

    @property
    def backups(self) -> list[Path]:
        """The files in the data folder that hold this board's unsaved positions."""
        return [*dict.fromkeys(each.backup for each in self._documents.values() if each.backup)]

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
            following = dict(pairwise(COVER + DIGITS[: most + 1]))
            self.play("put", row, col, following.get(now, COVER))

    def confirm(self) -> None:
        """Handle Enter or Space: open the backup that is on offer, or click the cursor's cell."""
        cursor = self.ui.cursor
        if self._offered:
            self.open(self._offered)
        elif cursor:
            self.click(*cursor, "left")
        else:
            self.say("First choose a cell, with the arrows or by pointing at it.")

    def typed(self, row: int, col: int, text: str) -> None:
        """Set a cell to a digit or a flag, or cover it."""
        symbol = text.upper() or COVER
        if symbol in CODES:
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

    def leave(self) -> None:
        """Go back to the game that sent its position here, if one did."""
        if self._on_leave:
            self.close()
            self._on_leave()

    # Odds and hints

    def toggle_finding(self, name: str) -> None:
        """Show the "odds" or a "hint" after every edit, or stop that."""
        self._findings.wanted ^= {name}
        if self.ui.annotated:
            self.annotate(None)
        self.refresh()

    def own_annotation(self) -> Findings | None:
        """Return the solver's findings, unless `annotate` has put other values in their place."""
        return None if self.ui.annotated else self._findings

    def explanation(self) -> Explanation | None:
        """Return what is wrong with the position, or a hint, once the solver has found it."""
        evaluated, explanation = self._findings.latest
        return explanation if evaluated == self.position else None

    # Files

    def save(self, path: FilePath) -> None:
        """Write the position as a ``.mine`` file, or as ``.txt``, which holds any grid.

        Titles and notes around the position that the file already has stay in it.
        """
        files.write(self.position, path)
        self._document.path = Path(path).expanduser().absolute()
        self._stored[self.path] = self.position
        self._back_up()

    def open(self, path: FilePath) -> None:
        """Go to the position in a file or a saved game, or say why not. `undo` takes this back."""
        path, had_edits = Path(path).expanduser().absolute(), self.has_unsaved_edits
        name = files.shortened(path.name)
        try:
            draft = Draft.of(files.read(path))
            self._document = Document.of_backup(path) if path in list_backups() else Document(path)
        except (OSError, ValueError) as error:
            self.say(f"{name} was not opened: {_cause(error, path)}", "danger")
            return
        if not self._document.backup:
            self._stored[path] = draft.position
        self.new_game(draft)
        if had_edits:
            self.say(f"Opened {name}. Undo brings back your edits, which are not saved.")

    def discard(self) -> None:
        """Delete the backup that was offered at the start."""
        if self._offered:
            self._offered.unlink(missing_ok=True)
        self.refresh()

    def choose_file(self, page: int = 0) -> None:
        """List the positions in the folder of the last file, or else in the current one."""
        folder = self._file().parent
        try:
            self.show_panel(files.open_panel(folder, page, bool(self._other_backups())))
        except OSError as error:
            self.say(f"The folder cannot be read: {_cause(error, folder)}", "danger")

    def choose_backup(self, page: int = 0) -> None:
        """List the positions that were kept because they had not been saved."""
        self.show_panel(backups_panel(self._other_backups(), page))

    def ask_to_save(self) -> None:
        """Save to a new file, after asking if there is one that could be replaced instead."""
        path = files.suited(self._file(), self.position)
        new = files.unused_name(path)
        if path == self.path and path.is_file():
            self.show_panel(files.save_panel(path, new))
        else:
            self.save_and_say(new)

    def save_and_say(self, path: Path) -> None:
        """Do what `save` does, and say under the board how it went."""
        try:
            self.save(path)
        except (OSError, ValueError) as error:
            self.say(f"Not saved: {_cause(error, path)}", "danger")
            return
        words = f"Saved as {files.shortened(path.name)}\nin {files.shortened(str(path.parent))}"
        if grid := self.position.grid.label:
            words += f"\nA .mine file cannot hold a {grid} board."
        self.say(words, "good")

    def _back_up(self) -> None:
        """Back up unsaved edits, or delete the backup. Clear may be an accident, so keeps it."""
        try:
            if self._keeps and self.has_unsaved_edits:
                self._document.back_up(self.position)
            elif self._keeps and (self.history.steps or not _is_empty(self.position)):
                self._document.drop_backup()
        except OSError as error:
            warn_of_disk(self, self.warn, error)

    def _other_backups(self) -> list[Path]:
        """Return the backups that earlier analysis boards left, if this one keeps any."""
        return [each for each in list_backups() if each not in self.backups] if self._keeps else []

    def _file(self) -> Path:
        return self.path or Path("position.mine").absolute()

    # Appearance

    def changed(self, stepped: bool) -> None:
        """Note which file the position is from, and back up unsaved edits."""
        super().changed(stepped)
        self._offered = None
        self._document = self._documents.setdefault(self.history.id, self._document)
        name, *arguments = self._last_move()
        self._findings.edited = (arguments[0], arguments[1]) if name == "put" else None
        self._back_up()

    def heading(self) -> str:
        """Return the label of the menu button."""
        return "Analysis"

    def choices(self) -> tuple[Button, ...]:
        """Return the menu's rows for Clear, Open and Save."""
        return (
            Button("new_game", label="Clear the board"),
            Button("choose_file", label="Open"),
            Button("ask_to_save", label="Save"),
        )

    def tools(self) -> tuple[Button, ...]:
        """Return Back if there is a game to go back to, the brushes, hints and odds."""
        return (
            *([Button("leave", icon="left")] if self._on_leave else []),
            Button("toggle_brush", (FLAG,), icon="flag", lit=self.brush == FLAG),
            Button("toggle_brush", (COVER,), icon="■", lit=self.brush == COVER),
            Button("toggle_finding", ("hint",), icon="hint", lit="hint" in self._findings.wanted),
            Button("toggle_finding", ("odds",), icon="%", lit="odds" in self._findings.wanted),
        )

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons for a kept position, for a proof, or else for the mine count."""
        if self._offered:
            accept = Button("open", (self._offered,), label="Open", lit=True)
            return accept, Button("discard", label="Discard")
        fewer, more = Button("add_mines", (-1,), icon="−✹"), Button("add_mines", (1,), icon="+✹")
        buttons = super().controls() or (fewer, more)
        if self.ui.zoomable and self.highlights() and fewer in buttons:  # this pans to the outlines
            return *buttons, Button("step_proof", (0,), icon="review")
        return buttons

    def readouts(self) -> tuple[Readout, ...]:
        """Return the mine count and the number of flags."""
        position = self.shown.position
        flags = np.count_nonzero(position.flags)
        return Readout("MINES", str(position.mine_count)), Readout("FLAGS", str(flags))

    def message(self) -> Message:
        """Return what is wrong, a hint, or what a click does."""
        if self.explanation() or not (self.brush or _is_empty(self.position)):
            return super().message()
        wraps = " Opposite edges meet." if self.position.grid.wrap else ""
        return Message(f"{self.click_word} a cell to {_BRUSHES[self.brush]}.{wraps}")


def _is_empty(position: Position) -> bool:
    return bool(position.covered.all() and not position.flags.any())


def _cause(error: OSError | ValueError, path: Path) -> str:
    """Return what went wrong, without the whole path."""
    return getattr(error, "strerror", None) or str(error).removeprefix(f"{path}: ")
