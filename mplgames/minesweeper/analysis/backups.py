"""Positions that are not saved, which are kept in the data folder from each edit on."""

from dataclasses import dataclass
from pathlib import Path

from ...core.storage.files import home, write_atomically
from ..position import Position
from .files import unused_name


def backups() -> list[Path]:
    """Return the positions that were kept, the latest first."""
    return sorted((home() / "positions").glob("unsaved*"), key=lambda path: -path.lstat().st_mtime)


@dataclass(eq=False)
class Document:
    """What is edited from one Open to the next: its own file, and its backup in the data folder."""

    path: Path | None = None
    backup: Path | None = None

    def back_up(self, position: Position) -> None:
        """Write the backup, over any earlier one."""
        if self.backup is None:
            self.backup = unused_name(home() / "positions" / "unsaved.txt", position)
        self.backup.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.backup, f"{position!r}\n".encode(), sync=False)

    def drop_backup(self) -> None:
        """Delete the backup, if there is one."""
        if self.backup:
            self.backup.unlink(missing_ok=True)
        self.backup = None
