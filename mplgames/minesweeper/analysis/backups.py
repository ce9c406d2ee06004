"""Backups of the analysis board's unsaved positions, in the data folder."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...core.storage.files import decode, home, read_bytes, write_atomically
from ...toolkit import Button, Panel
from ..formats.parsing import MAX_MEGABYTES
from ..position import Position
from .files import CANCEL, paginate, shortened, unused_name


def list_backups() -> list[Path]:
    """Return the backups of unsaved positions, the latest first."""
    paths = (home() / "positions").glob("unsaved*")
    return sorted(paths, key=lambda path: path.lstat().st_mtime, reverse=True)


@dataclass(eq=False)
class Document:
    """The paths of a position that is being edited: its file, and its backup in the data folder.

    Either is None while there is no such file.
    """

    path: Path | None = None
    backup: Path | None = None

    @classmethod
    def of_backup(cls, backup: Path) -> "Document":
        """Return the document of a backup, whose first line ends with the original file's path."""
        text = decode(read_bytes(backup, MAX_MEGABYTES))
        first_line = text.partition("\n")[0]
        path_as_json = first_line.partition("> from ")[2]
        path = Path(json.loads(path_as_json)) if path_as_json else None
        return cls(path, backup)

    def back_up(self, position: Position) -> None:
        """Write a position to this document's backup file, replacing any earlier backup."""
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


def backups_panel(backups: list[Path], page: int) -> Panel:
    """Return a panel that lists one page of backups to open."""
    listed, more_buttons = paginate(backups, page, "choose_backup")
    menu = tuple(
        (Button("open", (path,), label=_backup_label(path)), _modified_at(path)) for path in listed
    )
    return Panel("Unsaved positions", menu=menu, buttons=(CANCEL, *more_buttons))


def offer_for_game() -> Panel | None:
    """Return a panel that offers the latest backup at the start of a game.

    Returns None if there is no backup, or if the latest was offered before. The modification time
    of an empty file records the last offer.
    """
    last_offer = home() / "positions" / "offered"
    try:
        backups = list_backups()
        if not backups:
            return None
        latest = backups[0]
        if last_offer.exists() and last_offer.stat().st_mtime_ns >= latest.stat().st_mtime_ns:
            return None
        last_offer.touch()
        date = _modified_at(latest)
    except OSError:  # an offer is not worth stopping the game for
        return None
    rows = (
        ("A position that you did not save has been kept.", ""),
        (f"{_backup_label(latest)}, {date}", ""),
    )
    buttons = (
        Button("open_backup", (latest,), label="Open", lit=True),
        Button("dismiss", label="Not now"),
    )
    return Panel("Analysis board", rows, buttons=buttons)


def _backup_label(backup: Path) -> str:
    """Return a label for a backup: the name of its original file, or else its board's size."""
    try:
        original = Document.of_backup(backup).path
        if original:
            return shortened(original.name, 24)
        rows, cols = Position.read(backup).shape
    except (OSError, ValueError):
        return backup.name  # opening it will say what is wrong
    return f"{rows}x{cols} position"


def _modified_at(backup: Path) -> str:
    """Return the date and time when a backup was last written, as text."""
    return f"{datetime.fromtimestamp(backup.lstat().st_mtime):%Y-%m-%d %H:%M}"
