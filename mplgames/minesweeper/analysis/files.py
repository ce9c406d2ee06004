"""Reading and writing the analysis board's files, and the Open and Save panels."""

import os
import re
from pathlib import Path
from typing import Any

from ...core.storage.files import (
    FilePath,
    decode,
    prefix_errors_with_path,
    read_bytes,
    write_atomically,
)
from ...toolkit import Button, Panel
from ..board import Board
from ..formats import positions
from ..formats.parsing import MAX_MEGABYTES
from ..position import Position, mine_file_text
from ..reading import READERS, read_game

#: The suffixes of files that hold a whole game, whose last position can be opened.
_GAME_FILES = (".json", *READERS)
#: How many files a page of the panel lists.
FILES_PER_PAGE = 8
CANCEL = Button("dismiss", label="Cancel")
#: Matches the header, such as "30x16x99", that `write` puts in any file except a ``.txt``.
_MINE_HEADER = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\d+x\d+x\d+\s", re.MULTILINE)
#: How many bytes at the start of a file are searched for that header.
_HEADER_SEARCH_BYTES = 4096


def read(path: Path, mine_count: int | None = None, **options: Any) -> Position:
    """Return the position in a file, or what the player saw at the end of a saved game."""
    if path.suffix.lower() not in _GAME_FILES:
        return Position.read(path, mine_count, **options)
    board = read_game(path).board
    with prefix_errors_with_path(path):
        if not isinstance(board, Board):
            raise ValueError(f"this is a game of {board.name}, not of Minesweeper")
        if mine_count is not None or options:
            raise ValueError("a saved game has its own mines and grid")
    return board.position


def write(position: Position, path: FilePath) -> None:
    """Write a position as ``.txt`` or else in ``.mine`` format, keeping the file's notes."""
    path = Path(path)
    text = f"{position!r}\n" if _has_txt_suffix(path) else mine_file_text(position)
    try:
        old_text = decode(read_bytes(path, MAX_MEGABYTES))
        positions.read(old_text, 0)
    except (OSError, ValueError):
        pass  # the file holds no position, so it has no notes to keep
    else:
        text = positions.with_notes(text, old_text)
        positions.read(text, None)  # raises if a note could now be mistaken for a row of cells
    write_atomically(path, text.encode())


def with_suitable_suffix(path: Path, position: Position) -> Path:
    """Return `path`, with its suffix changed if that file format cannot hold the position."""
    if position.grid.label and not _has_txt_suffix(path):
        return path.with_suffix(".txt")
    return path.with_suffix(".mine") if path.suffix.lower() in _GAME_FILES else path


def unused_name(path: Path) -> Path:
    """Return `path` if no such file exists, or else a free name such as ``name-2.mine``."""
    stem = re.sub(r"(?<=.)-\d\d?$", "", path.stem)  # without any number added before
    number = 2
    while os.path.lexists(path):
        path = path.with_stem(f"{stem}-{number}")
        number += 1
    return path


def save_panel(path: Path, new: Path) -> Panel:
    """Return a panel that asks whether to save to `new`, the default, or to replace `path`."""
    rows = ("New file", shortened(new.name)), ("Replace", shortened(path.name))
    buttons = (
        Button("save_and_say", (new,), label="New file", lit=True),
        Button("save_and_say", (path,), label="Replace"),
        CANCEL,
    )
    return Panel("Save", rows, buttons=buttons)


def open_panel(folder: Path, page: int, has_backups: bool) -> Panel:
    """Return the Open panel, which lists one page of a folder's files, ``.mine`` files first."""
    files = [path for path in folder.iterdir() if _can_be_opened(path)]
    files.sort(key=lambda path: (path.suffix.lower() != ".mine", path.stem.casefold()))
    rows = [(shortened(str(folder)), "")]
    if not files:
        rows.append(("There is no position or saved game in this folder.", ""))
    listed, more_buttons = paginate(files, page, "choose_file")
    menu = tuple((Button("open", (path,), label=shortened(path.name)), "") for path in listed)
    buttons = [CANCEL, *more_buttons]
    if has_backups:
        buttons.append(Button("choose_backup", label="Unsaved"))
    return Panel("Open", tuple(rows), menu, tuple(buttons))


def paginate(paths: list[Path], page: int, action: str) -> tuple[list[Path], tuple[Button, ...]]:
    """Return one page of paths and, if there are other pages, a button for the next page."""
    start = page * FILES_PER_PAGE
    stop = start + FILES_PER_PAGE
    if len(paths) <= FILES_PER_PAGE:
        return paths, ()
    next_page = page + 1 if stop < len(paths) else 0
    return paths[start:stop], (Button(action, (next_page,), label="More"),)


def _can_be_opened(path: Path) -> bool:
    """Return whether a file has a suffix that we read, or else a ``.mine`` file's header."""
    try:
        if not path.is_file():
            return False
        if path.suffix.lower() in (".mine", ".txt", *_GAME_FILES):
            return True
        with path.open("rb") as file:
            return _MINE_HEADER.search(file.read(_HEADER_SEARCH_BYTES)) is not None
    except OSError:
        return False


def shortened(name: str, max_length: int = 40) -> str:
    """Return a name, with "…" in place of its middle if it is longer than `max_length`."""
    if len(name) <= max_length:
        return name
    half = max_length // 2
    return f"{name[:half]}…{name[1 - half :]}"


def _has_txt_suffix(path: Path) -> bool:
    return path.suffix.lower() == ".txt"
