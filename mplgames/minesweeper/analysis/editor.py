"""The analysis board: a figure in which a position is set up, with live odds and hints."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...core.grid import Cell
from ...core.storage.files import FilePath, warn_not_saved
from ...toolkit import CURSOR, ZOOM, Binding, Button, Message, Readout
from .. import solver
from ..appearance import Odds
from ..position import Position
from ..position_view import POSITION_KEYS, PositionView
from ..proof_view import Explanation
from . import files
from .backups import Document, backups_panel, list_backups
from .draft import CODES, Draft

# The symbols that a cell can be set to.
DIGITS = "012345678"
FLAG = "F"
COVER = "."
#: What a click does with each brush, in the words of the message under the board.
_BRUSH_EFFECTS = {None: "count up from 0", FLAG: "flag it", COVER: "cover it"}


class Findings(Odds):
    """An annotation that computes the odds, and also explains a contradiction or gives a hint.

    It looks for contradictions even if `wanted` is empty.
    """

    name = "the position"
    #: Which of "odds" and "hint" are switched on.
    wanted = frozenset({"odds"})
    #: The last cell that was edited. A contradiction is blamed on this cell if possible.
    edited: Cell | None = None
    #: The last position that was evaluated, and its explanation. They are one tuple so that the
    #: solver's thread can replace both atomically.
    latest: tuple[Position | None, Explanation | None] = None, None

    def evaluate(self, position: Position) -> tuple[np.ndarray, str]:
        """Return the odds and their caption, and store the position's explanation in `latest`.

        The odds are all NaN if they are switched off or the position is impossible.
        """
        no_odds = np.full(position.shape, np.nan), ""
        try:
            odds = super().evaluate(position)
            hint = _hint_explanation(position) if "hint" in self.wanted else None
        except solver.ContradictionError as error:
            at_edit = solver.contradiction_at(position, self.edited) if self.edited else None
            contradiction = at_edit or error
            words = f"Impossible: {contradiction.on_screen}."
            outlines = dict.fromkeys(reversed(contradiction.cells), "danger")
            self.latest = position, Explanation(words, outlines, tone="danger")
            return no_odds
        self.latest = position, hint
        return odds if "odds" in self.wanted else no_odds


def _hint_explanation(position: Position) -> Explanation:
    """Return the explanation of a safe cell or of the best guess, or say that none is left."""
    if np.count_nonzero(position.covered) == position.mine_count:
        return Explanation("Every safe cell is open.", {}, tone="good")
    hint = solver.hint(position, want="safe")
    if hint.kind == "guess":
        # A guess's usual outline has the colour of the cursor, which is always visible here.
        return Explanation(hint.on_screen, {hint.cell: "accent"})
    return Explanation.of(hint)


class Editor(PositionView[Draft]):
    """An analysis board. `Position.edit` makes one.

    Parameters
    ----------
    position : Position
        The position to start from, unless a ``board`` is given.
    path : path, optional
        The position's file. Save creates the file, or offers to replace it if it exists.
    keep : bool
        Whether to back up unsaved edits in the data folder, and offer earlier backups.
    on_leave : callable, optional
        If given, a Back button closes the analysis board and then calls this function.
    **options
        The options of `Game`, such as ``ax``, ``theme`` and ``labels``.

    Attributes
    ----------
    brush : {"F", ".", None}
        The symbol that a click puts in a cell. With None, a click increases the cell's number.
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
    cursor_follows_mouse = True  # a click edits its cell, so pointing has to move the cursor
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
    _offered_backup: Path | None = None  # an earlier run's backup, offered until the first change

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
        # Each document by `History.id`, so that undoing Open also returns to the earlier file.
        self._documents: dict[str, Document] = {}
        # The position that each file holds. The key None is for a position given without a file.
        self._saved_positions = {self.path: position}
        self._keeps_backups = keep
        self._on_leave = on_leave
        self._findings = Findings()
        if position is not None:
            options["board"] = Draft.of(position)
        super().__init__(**options)
        earlier = self._earlier_backups()
        if earlier:
            self._offered_backup = earlier[0]
            self.say("A position that you did not save has been kept.", "accent")

    @property
    def path(self) -> Path | None:
        """The file that was opened or saved last."""
        return self._document.path

    @property
    def has_unsaved_edits(self) -> bool:
        """Whether the position is not blank, and differs from every saved or opened position."""
        return not (_is_empty(self.position) or self.position in self._saved_positions.values())

    @property
    def backups(self) -> list[Path]:
        """The files in the data folder that hold this board's unsaved positions."""
        paths = [document.backup for document in self._documents.values() if document.backup]
        return list(dict.fromkeys(paths))  # without duplicates

    # Editing

    def click(self, row: int, col: int, button: str) -> None:
        """Edit the clicked cell: increase its number, flag it or cover it."""
        symbol = self.position.symbols()[row, col]
        if button == "right":
            self.play("put", row, col, FLAG if symbol == COVER else COVER)
        elif button == "left" and self.brush:
            self.play("put", row, col, COVER if symbol == self.brush else self.brush)
        elif button == "left":
            neighbour_count = len(self.position.grid.neighbours(row, col))
            next_symbols = dict(pairwise(COVER + DIGITS[: neighbour_count + 1]))
            self.play("put", row, col, next_symbols.get(symbol, COVER))

    def confirm(self) -> None:
        """Handle Enter or Space: open the backup that is on offer, or click the cursor's cell."""
        cursor = self.ui.cursor
        if self._offered_backup:
            self.open(self._offered_backup)
        elif cursor:
            self.click(*cursor, "left")
        else:
            self.say("First choose a cell, with the arrows or by pointing at it.")

    def typed(self, row: int, col: int, text: str) -> None:
        """Set a cell to the typed digit, toggle its flag for "F", or cover it for Delete."""
        symbol = text.upper() or COVER
        if symbol in CODES:
            is_unflagging = symbol == FLAG and self.position.flags[row, col]
            self.play("put", row, col, COVER if is_unflagging else symbol)

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cell under a pressed button."""
        return [(row, col)] if button else []

    def toggle_brush(self, brush: str) -> None:
        """Select a brush, so that clicks flag or cover cells, or deselect it if it is selected."""
        self.brush = None if brush == self.brush else brush

    def add_mines(self, more: int) -> None:
        """Add `more` to the mine count, keeping it between 0 and the number of cells."""
        position = self.position
        self.play("set_mine_count", min(max(position.mine_count + more, 0), position.grid.size))

    def leave(self) -> None:
        """Close the analysis board and return to the game that opened it, if a game did."""
        if self._on_leave:
            self.close()
            self._on_leave()

    # Odds and hints

    def toggle_finding(self, name: str) -> None:
        """Switch the live "odds" or the live "hint" on or off."""
        self._findings.wanted ^= {name}
        if self.ui.annotated:
            self.annotate(None)
        self.refresh()

    def own_annotation(self) -> Findings | None:
        """Return the solver's findings, unless `annotate` has put other values in their place."""
        return None if self.ui.annotated else self._findings

    def explanation(self) -> Explanation | None:
        """Return the position's contradiction or hint, or None until the solver has finished."""
        evaluated, explanation = self._findings.latest
        return explanation if evaluated == self.position else None

    # Files

    def save(self, path: FilePath) -> None:
        """Write the position as a ``.mine`` file, or as ``.txt``, which holds any grid.

        Titles and notes around the position that the file already has stay in it.
        """
        files.write(self.position, path)
        self._document.path = Path(path).expanduser().absolute()
        self._saved_positions[self.path] = self.position
        self._update_backup()

    def open(self, path: FilePath) -> None:
        """Load the position from a file or a saved game. `undo` returns to the previous position.

        If the file cannot be read, the reason is shown under the board and nothing is raised.
        """
        path = Path(path).expanduser().absolute()
        had_edits = self.has_unsaved_edits
        name = files.shortened(path.name)
        try:
            draft = Draft.of(files.read(path))
            self._document = Document.of_backup(path) if path in list_backups() else Document(path)
        except (OSError, ValueError) as error:
            self.say(f"{name} was not opened: {_error_message(error, path)}", "danger")
            return
        if not self._document.backup:
            self._saved_positions[path] = draft.position
        self.new_game(draft)
        if had_edits:
            self.say(f"Opened {name}. Undo brings back your edits, which are not saved.")

    def discard(self) -> None:
        """Delete the backup that was offered at the start."""
        if self._offered_backup:
            self._offered_backup.unlink(missing_ok=True)
        self.refresh()

    def choose_file(self, page: int = 0) -> None:
        """Show the Open panel, for the folder of the last file or else the current folder."""
        folder = self._path_or_default().parent
        try:
            self.show_panel(files.open_panel(folder, page, bool(self._earlier_backups())))
        except OSError as error:
            self.say(f"The folder cannot be read: {_error_message(error, folder)}", "danger")

    def choose_backup(self, page: int = 0) -> None:
        """Show the panel that lists the backups of unsaved positions."""
        self.show_panel(backups_panel(self._earlier_backups(), page))

    def ask_to_save(self) -> None:
        """Save under an unused name. If the position has a file, offer to replace it."""
        path = files.with_suitable_suffix(self._path_or_default(), self.position)
        new = files.unused_name(path)
        if path == self.path and path.is_file():
            self.show_panel(files.save_panel(path, new))
        else:
            self.save_and_say(new)

    def save_and_say(self, path: Path) -> None:
        """Call `save`, and report its success or its error under the board."""
        try:
            self.save(path)
        except (OSError, ValueError) as error:
            self.say(f"Not saved: {_error_message(error, path)}", "danger")
            return
        words = f"Saved as {files.shortened(path.name)}\nin {files.shortened(str(path.parent))}"
        grid_label = self.position.grid.label  # empty for the usual square grid
        if grid_label:
            words += f"\nA .mine file cannot hold a {grid_label} board."
        self.say(words, "good")

    def _update_backup(self) -> None:
        """Write a backup if there are unsaved edits, and otherwise delete the backup.

        A board that was just cleared keeps its backup, since Clear may have been an accident.
        """
        if not self._keeps_backups:
            return
        was_just_cleared = not self.history.steps and _is_empty(self.position)
        try:
            if self.has_unsaved_edits:
                self._document.back_up(self.position)
            elif not was_just_cleared:
                self._document.drop_backup()
        except OSError as error:
            warn_not_saved(self, self.warn, error)

    def _earlier_backups(self) -> list[Path]:
        """Return the backups left by earlier analysis boards, or none if backups are off."""
        if not self._keeps_backups:
            return []
        return [path for path in list_backups() if path not in self.backups]

    def _path_or_default(self) -> Path:
        """Return the position's file, or ``position.mine`` in the current folder if it has none."""
        return self.path or Path("position.mine").absolute()

    # Appearance

    def changed(self, stepped: bool) -> None:
        """Track the position's file and the last edited cell, and back up unsaved edits."""
        super().changed(stepped)
        self._offered_backup = None
        self._document = self._documents.setdefault(self.history.id, self._document)
        name, *arguments = self._last_move()
        self._findings.edited = (arguments[0], arguments[1]) if name == "put" else None
        self._update_backup()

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
        """Return the toolbar's buttons: Back if there is a game, the brushes, hints and odds."""
        back = [Button("leave", icon="left")] if self._on_leave else []
        return (
            *back,
            Button("toggle_brush", (FLAG,), icon="flag", lit=self.brush == FLAG),
            Button("toggle_brush", (COVER,), icon="■", lit=self.brush == COVER),
            Button("toggle_finding", ("hint",), icon="hint", lit="hint" in self._findings.wanted),
            Button("toggle_finding", ("odds",), icon="%", lit="odds" in self._findings.wanted),
        )

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons under the board: for an offered backup, a proof or the mine count."""
        if self._offered_backup:
            accept = Button("open", (self._offered_backup,), label="Open", lit=True)
            return accept, Button("discard", label="Discard")
        fewer = Button("add_mines", (-1,), icon="−✹")
        more = Button("add_mines", (1,), icon="+✹")
        buttons = super().controls() or (fewer, more)
        if self.ui.zoomable and self.highlights() and fewer in buttons:
            # Moving 0 steps through the proof just pans to the outlined cells.
            return *buttons, Button("step_proof", (0,), icon="review")
        return buttons

    def readouts(self) -> tuple[Readout, ...]:
        """Return the mine count and the number of flags."""
        position = self.shown.position
        flags = np.count_nonzero(position.flags)
        return Readout("MINES", str(position.mine_count)), Readout("FLAGS", str(flags))

    def message(self) -> Message:
        """Return the text of a contradiction or a hint, or else say what a click does."""
        if self.explanation() or not (self.brush or _is_empty(self.position)):
            return super().message()
        wraps = " Opposite edges meet." if self.position.grid.wrap else ""
        return Message(f"{self.click_word} a cell to {_BRUSH_EFFECTS[self.brush]}.{wraps}")


def _is_empty(position: Position) -> bool:
    """Return whether every cell is covered and none is flagged."""
    return bool(position.covered.all() and not position.flags.any())


def _error_message(error: OSError | ValueError, path: Path) -> str:
    """Return an error's message without the file's path, which is too long to display."""
    return getattr(error, "strerror", None) or str(error).removeprefix(f"{path}: ")
