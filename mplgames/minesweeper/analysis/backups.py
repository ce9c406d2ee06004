"""Backups of the analysis board's unsaved positions, in the data folder."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...core.storage.files import decode, home, read_bytes, write_atomically
from ...toolkit import Button, Panel
from ..formats.parsing import MAX_MEGABYTES
from ..position import Position
from .files import CANCEL, page_of, shortened, unused_name


def list_backups() -> list[Path]:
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


def backups_panel(backups: list[Path], page: int) -> Panel:
    """Return a page of backups to choose from."""
    shown, more = page_of(backups, page, "choose_backup")
    menu = tuple((Button("open", (path,), label=_title(path)), _date(path)) for path in shown)
    return Panel("Unsaved positions", menu=menu, buttons=(CANCEL, *more))


def offer_for_game() -> Panel | None:
    """Return a panel that offers the latest backup at the start of a game, but only once."""
    last_offer = home() / "positions" / "offered"
    try:
        backups = list_backups()
        if not backups:
            return None
        latest = backups[0]
        if last_offer.exists() and last_offer.stat().st_mtime_ns >= latest.stat().st_mtime_ns:
            return None
        last_offer.touch()
        date = _date(latest)
    except OSError:  # an offer is not worth stopping the game for
        return None
    rows = (
        ("A position that you did not save has been kept.", ""),
        (f"{_title(latest)}, {date}", ""),
    )
    buttons = (
        Button("open_backup", (latest,), label="Open", lit=True),
        Button("dismiss", label="Not now"),
    )
    return Panel("Analysis board", rows, buttons=buttons)


def _title(backup: Path) -> str:
    """Return the name of the file that a backup was kept for, or else its board's size."""
    try:
        original = Document.of_backup(backup).path
        if original:
            return shortened(original.name, 24)
        rows, cols = Position.read(backup).shape
    except (OSError, ValueError):
        return backup.name  # opening it will say what is wrong
    return f"{rows}x{cols} position"


def _date(backup: Path) -> str:
    return f"{datetime.fromtimestamp(backup.lstat().st_mtime):%Y-%m-%d %H:%M}"
