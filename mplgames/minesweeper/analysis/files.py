"""The analysis board's files: writing them, naming them, and the panels that ask which."""

import os
from itertools import count
from pathlib import Path

from ...core.storage.files import FilePath, write_atomically
from ...toolkit import Button, Panel
from ..formats.text import need_plain_grid
from ..position import Position

#: How many files a page of the panel lists.
FILES_LISTED = 8
_CANCEL = Button("dismiss", label="Cancel")


def write(position: Position, path: FilePath) -> None:
    """Write a ``.mine`` file or, to a ``.txt`` file, a picture. `Position.read` reads either."""
    if _is_text(Path(path)):
        write_atomically(path, f"{position!r}\n".encode())
    else:
        need_plain_grid(position.grid, "a .mine file", instead="a name that ends in .txt")
        position.write(path)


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


def save_panel(path: Path, position: Position) -> Panel:
    """Return the question whether to replace a file. Enter does not."""
    rows = (
        ("New file", shortened(unused_name(path, position).name)),
        ("Replace", shortened(path.name)),
    )
    buttons = (
        Button("save_new", label="New file", lit=True),
        Button("save_over", label="Replace"),
        _CANCEL,
    )
    return Panel("Save", rows, buttons=buttons)


def open_panel(folder: Path, page: int) -> Panel:
    """Return a page of the files in a folder that may hold positions, ``.mine`` files first."""
    files = [path for path in folder.iterdir() if path.suffix.lower() in (".mine", ".txt")]
    files.sort(key=lambda path: (_is_text(path), path.name.casefold()))
    rows = [(shortened(str(folder)), "")]
    if not files:
        rows.append(("There is no .mine file in this folder.", ""))
    shown = files[page * FILES_LISTED :][:FILES_LISTED]
    menu = tuple((Button("open", (path,), label=shortened(path.name)), "") for path in shown)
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
