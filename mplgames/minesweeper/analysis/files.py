"""The analysis board's files: reading, writing and naming them, and the panels that ask which."""

import os
from itertools import count
from pathlib import Path
from typing import Any

from ...core.storage.files import FilePath, decode, naming, read_bytes, write_atomically
from ...toolkit import Button, Panel
from ..board import Board
from ..formats.positions import position_from_text, position_to_text, with_notes
from ..formats.replays import READERS
from ..formats.text import MAX_MEGABYTES, need_plain_grid
from ..position import Position
from ..reading import read_game

#: The suffixes of files that hold a whole game, whose last position can be opened.
GAME_FILES = (".json", *READERS)
#: How many files a page of the panel lists.
FILES_LISTED = 8
_CANCEL = Button("dismiss", label="Cancel")


def read(path: Path, mine_count: int | None = None, **options: Any) -> Position:
    """Return the position in a file, or what the player saw at the end of a saved game."""
    if path.suffix.lower() not in GAME_FILES:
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
    path, grid = Path(path).expanduser(), position.grid
    if not _is_text(path):
        need_plain_grid(grid, "a .mine file", instead="a name that ends in .txt")
    arrays = position.numbers, position.flags, position.mine_count, grid
    text = f"{position!r}\n" if _is_text(path) else position_to_text(*arrays)
    if path.is_file():
        text = with_notes(text, decode(read_bytes(path, MAX_MEGABYTES)))
        position_from_text(text, None)  # refuses notes that could now pass for rows
    write_atomically(path, text.encode())


def can_hold(path: Path, position: Position) -> bool:
    """Return whether `write` can put a position in a file of this name."""
    return _is_text(path) or not position.grid.label


def unused_name(like: Path, position: Position) -> Path:
    """Return a path that suits a position and holds nothing yet: `like`, or one with a number."""
    path = like if can_hold(like, position) else like.with_suffix(".txt")
    stem, _, number = path.stem.rpartition("-")
    if not (stem and number.isdigit() and len(number) < 3):
        stem = path.stem
    numbers = count(2)
    while os.path.lexists(path):
        path = path.with_stem(f"{stem}-{next(numbers)}")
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
    suffixes = (".mine", ".txt", *GAME_FILES)
    found = [path for path in folder.iterdir() if path.suffix.lower() in suffixes]
    found.sort(key=lambda path: (path.suffix.lower() != ".mine", path.name.casefold()))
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
