"""Records in memory, so that play goes on whatever happens to their file."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from . import records_db
from .summary import Entry

T = TypeVar("T")

#: Seconds until a rising best score is written, by a thread, so that no move waits for the disk.
SCORE_DELAY = 0.2


class Ledger:
    """The records in memory, kept in step with the file as far as the disk allows.

    Attributes
    ----------
    entries : dict
        Every game that was read or noted, by id.
    trouble : list
        Errors from the disk, and the new paths of damaged files, for the owner to report.
    """

    def __init__(self, path: Path) -> None:
        self.entries: dict[str, Entry] = {}
        self.trouble: list[OSError | Path] = []
        self._path = path
        self._noted: dict[str, Entry] = {}
        self._saved: dict[str, Entry] = {}
        self._using_file = threading.Lock()
        self._save_is_due = False

    def games(self, game: str, settings: str) -> list[Entry]:
        """Read the file again, and return the games that have these settings."""
        with self._using_file:
            stored = self._attempt(lambda: records_db.read(self._path, (game, settings))) or []
        self.entries |= {entry.id: entry for entry in stored} | self._noted
        return [e for e in self.entries.values() if (e.game, e.settings) == (game, settings)]

    def note(self, entry: Entry) -> None:
        """Add or replace a game, in memory only."""
        self.entries[entry.id] = self._noted[entry.id] = entry

    def save(self) -> None:
        """Write what has changed. Whatever fails is tried again next time."""
        with self._using_file:
            self._save_is_due = False
            changed = {
                key: entry
                for key, entry in self._noted.copy().items()
                if entry is not self._saved.get(key)
            }
            if changed:
                self._attempt(lambda: self._write(changed))

    def save_soon(self) -> None:
        """Have a thread `save` in a moment. Python waits for it before it exits."""
        if not self._save_is_due:
            self._save_is_due = True
            threading.Timer(SCORE_DELAY, self.save).start()

    def _write(self, changed: dict[str, Entry]) -> None:
        records_db.write(self._path, list(changed.values()))
        self._saved |= changed

    def _attempt(self, action: Callable[[], T]) -> T | None:
        """Use the file, setting it aside first if it proves damaged."""
        try:
            try:
                return action()
            except records_db.DamagedError:
                if new_path := records_db.set_aside(self._path):
                    self.trouble.append(new_path)
                self._saved.clear()
                return action()
        except (OSError, records_db.DamagedError) as error:
            self.trouble.append(error if isinstance(error, OSError) else OSError(str(error)))
            return None
