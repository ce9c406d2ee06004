"""The analysis board's files, and the panels that ask which file."""

import os
import re
from pathlib import Path
from typing import Any

from ...core.storage.files import FilePath, decode, naming, read_bytes, write_atomically
from ...toolkit import Button, Panel
from ..board import Board
from ..formats import positions
from ..formats.parsing import MAX_MEGABYTES
from ..position import Position, mine_file_text
from ..reading import READERS, read_game

#: The suffixes of files that hold a whole game, whose last position can be opened.
_GAME_FILES = (".json", *READERS)
#: How many files a page of the panel lists.
FILES_LISTED = 8
CANCEL = Button("dismiss", label="Cancel")
#: The line that `write` puts above the rows of any file but a ``.txt``, such as "30x16x99".
_MINE_HEADER = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\d+x\d+x\d+\s", re.MULTILINE)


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
        CANCEL,
    )
    return Panel("Save", rows, buttons=buttons)


def open_panel(folder: Path, page: int, has_backups: bool) -> Panel:
    """Return a page of a folder's files, ``.mine`` first, and a button that lists backups."""
    files = [path for path in folder.iterdir() if _can_be_opened(path)]
    files.sort(key=lambda path: (path.suffix.lower() != ".mine", path.stem.casefold()))
    rows = [(shortened(str(folder)), "")]
    if not files:
        rows.append(("There is no position or saved game in this folder.", ""))
    shown, more = page_of(files, page, "choose_file")
    menu = tuple((Button("open", (path,), label=shortened(path.name)), "") for path in shown)
    buttons = [CANCEL, *more]
    if has_backups:
        buttons.append(Button("choose_backup", label="Unsaved"))
    return Panel("Open", tuple(rows), menu, tuple(buttons))


def page_of(paths: list[Path], page: int, action: str) -> tuple[list[Path], tuple[Button, ...]]:
    """Return one page of paths and, if there are other pages, a button that turns to the next."""
    start, stop = page * FILES_LISTED, (page + 1) * FILES_LISTED
    if len(paths) <= FILES_LISTED:
        return paths, ()
    following = page + 1 if stop < len(paths) else 0
    return paths[start:stop], (Button(action, (following,), label="More"),)


def _can_be_opened(path: Path) -> bool:
    """Return whether a file has a suffix that we read, or else a ``.mine`` file's header."""
    try:
        if not path.is_file():
            return False
        if path.suffix.lower() in (".mine", ".txt", *_GAME_FILES):
            return True
        with path.open("rb") as file:
            return _MINE_HEADER.search(file.read(4096)) is not None
    except OSError:
        return False


def shortened(name: str, most: int = 40) -> str:
    """Return a name with its middle left out, if it is too long to show."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt"
