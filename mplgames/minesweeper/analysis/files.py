"""The analysis board's files and backups, and the panels that ask which file."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.storage.files import FilePath, decode, home, naming, read_bytes, write_atomically
from ...toolkit import Button, Panel
from ..board import Board
from ..formats import positions
from ..formats.text import MAX_MEGABYTES
from ..position import Position, mine_file_text
from ..reading import READERS, read_game

#: The suffixes of files that hold a whole game, whose last position can be opened.
_GAME_FILES = (".json", *READERS)
#: How many files a page of the panel lists.
FILES_LISTED = 8
_CANCEL = Button("dismiss", label="Cancel")


def backups() -> list[Path]:
    """Return the backups of unsaved positions, the latest first."""
    return sorted((home() / "positions").glob("unsaved*"), key=lambda path: -path.lstat().st_mtime)


@dataclass(eq=False)
class Document:
    """The file of the position that is being edited, and its backup in the data folder."""

    path: Path | None = None
    backup: Path | None = None

    @classmethod
    def of_backup(cls, backup: Path) -> "Document":
        """Return the document that a backup was kept for. Its first line has the path."""
        name = decode(read_bytes(backup, MAX_MEGABYTES)).partition("\n")[0].partition("> from ")[2]
        return cls(Path(json.loads(name)) if name else None, backup)

    def back_up(self, position: Position) -> None:
        """Write the backup, over any earlier one."""
        if self.backup is None:
            self.backup = unused_name(home() / "positions" / "unsaved.txt")
        self.backup.parent.mkdir(parents=True, exist_ok=True)
        origin = f" from {json.dumps(str(self.path))}" if self.path else ""
        text = f"{position!r}\n".replace(">", f">{origin}", 1)
        write_atomically(self.backup, text.encode(), sync=False)

    def drop_backup(self) -> None:
        """Delete the backup, if there is one."""
        if self.backup:
            self.backup.unlink(missing_ok=True)
        self.backup = None


def read(path: Path, mine_count: int | None = None, **options: Any) -> Position:
    """Return the position in a file, or what the player saw at the end of a saved game."""
    if path.suffix.lower() not in _GAME_FILES:
        return Position.read(path, mine_count, **options)
    board = read_game(path).board
    with naming(path):
        if not isinstance(board, Board):
            raise ValueError(f"this is a game of {board.name}, not of Minesweeper")
        if mine_count is not None or options:
            raise ValueError("a saved game has its own mines and grid")
    return board.position


def write(position: Position, path: FilePath) -> None:
    """Write a ``.mine`` file or a ``.txt`` picture, among any notes that the file already has."""
    path = Path(path)
    text = f"{position!r}\n" if _is_text(path) else mine_file_text(position)
    try:
        positions.read(old := decode(read_bytes(path, MAX_MEGABYTES)), 0)
    except (OSError, ValueError):
        pass  # no position is there, so there are no notes around one
    else:
        text = positions.with_notes(text, old)
        positions.read(text, None)  # refuses notes that could now pass for rows
    write_atomically(path, text.encode())


def suited(path: Path, position: Position) -> Path:
    """Return the path, with another suffix if `write` cannot put this position there."""
    if position.grid.label and not _is_text(path):
        return path.with_suffix(".txt")
    return path.with_suffix(".mine") if path.suffix.lower() in _GAME_FILES else path


def unused_name(path: Path) -> Path:
    """Return the path if it holds nothing yet, or else one like it with the next free number."""
    stem, number = re.sub(r"(?<=.)-\d\d?$", "", path.stem), 2
    while os.path.lexists(path):
        path, number = path.with_stem(f"{stem}-{number}"), number + 1
    return path


def save_panel(path: Path, new: Path) -> Panel:
    """Return the question whether to replace a file, or to make a `new` one as Enter does."""
    rows = ("New file", shortened(new.name)), ("Replace", shortened(path.name))
    buttons = (
        Button("save_and_say", (new,), label="New file", lit=True),
        Button("save_and_say", (path,), label="Replace"),
        _CANCEL,
    )
    return Panel("Save", rows, buttons=buttons)


def open_panel(folder: Path, kept: list[Path], page: int) -> Panel:
    """Return a page of the `kept` positions, then a folder's ``.mine`` files, then its others."""
    suffixes = (".mine", ".txt", *_GAME_FILES)
    found = [path for path in folder.iterdir() if path.suffix.lower() in suffixes]
    found.sort(key=lambda path: (path.suffix.lower() != ".mine", path.stem.casefold()))
    rows, files = [(shortened(str(folder)), "")], kept + found
    if not found:
        rows.append(("There is no position or saved game in this folder.", ""))
    menu = tuple(
        (Button("open", (path,), label=shortened(path.name)), "kept" if path in kept else "")
        for path in files[page * FILES_LISTED :][:FILES_LISTED]
    )
    buttons = [_CANCEL]
    if len(files) > FILES_LISTED:
        following = page + 1 if len(files) > (page + 1) * FILES_LISTED else 0
        buttons.append(Button("choose_file", (following,), label="More"))
    return Panel("Open", tuple(rows), menu, tuple(buttons))


def shortened(name: str, most: int = 40) -> str:
    """Return a name with its middle left out, if it is too long to show."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt"
