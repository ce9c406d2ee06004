"""Records in memory, so that play goes on whatever happens to their file."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ..history import History
from . import records_db, saves
from .summary import Entry

T = TypeVar("T")

#: Seconds until a rising best score is written, by a thread, so that no move waits for the disk.
SCORE_DELAY = 0.2


class RecordCache:
    """The records in memory, kept in step with the file as far as the disk allows.

    Attributes
    ----------
    entries : dict
        Every game that was read or noted, by id.
    trouble : list
        Errors from the disk, and the new paths of damaged files, for the owner to report.
    is_failing : bool
        Whether the last attempt to write failed.
    """

    def __init__(self, path: Path) -> None:
        self.entries: dict[str, Entry] = {}
        self.trouble: list[OSError | Path] = []
        self.is_failing = False
        self._path = path
        self._at_hand: tuple[str, str] | None = None
        self._to_keep: dict[str, History[Any]] = {}
        self._noted: dict[str, Entry] = {}
        self._saved: dict[str, Entry] = {}
        self._using_file = threading.Lock()
        self._save_is_due = False

    def games(self, game: str, settings: str) -> list[Entry]:
        """Return the games that have these settings, reading the file if they are not at hand."""
        if self._at_hand != (game, settings):
            with self._using_file:
                stored = self._attempt(lambda: records_db.read(self._path, (game, settings))) or []
                self.entries |= {entry.id: entry for entry in stored} | self._unsaved()
            self._at_hand = (game, settings)
        return [e for e in self.entries.values() if e.settings == settings and e.game == game]

    def expire(self) -> None:
        """Have `games` read the file again, to which other windows may have added."""
        self._at_hand = None

    def note(self, entry: Entry, history: History[Any] | None = None) -> None:
        """Add or replace a game, in memory only, with its moves so far if they are to be kept."""
        if history:
            self._to_keep[entry.id] = history.copy()
        self.entries[entry.id] = self._noted[entry.id] = entry

    def save(self) -> None:
        """Write what has changed. Whatever fails is tried again next time."""
        with self._using_file:
            self._save_is_due = False
            if self._unsaved():
                self.is_failing = not self._attempt(self._write)

    def save_soon(self) -> None:
        """Have a thread `save` in a moment. Python waits for it before it exits."""
        if not self._save_is_due:
            self._save_is_due = True
            threading.Timer(SCORE_DELAY, self.save).start()

    def _unsaved(self) -> dict[str, Entry]:
        noted = self._noted.copy()  # the player's thread may be adding to it
        return {key: entry for key, entry in noted.items() if entry is not self._saved.get(key)}

    def _write(self) -> bool:
        changed = self._unsaved()
        games = {key: self._to_keep[key] for key in changed if key in self._to_keep}
        packed = {}
        for key, history in games.items():
            with suppress(ValueError):  # a game that cannot be saved still has its record
                packed[key] = zlib.compress(saves.to_bytes(history))
        records_db.write(self._path, list(changed.values()), packed)
        self._saved |= changed
        if packed:  # which games are kept has changed
            self.expire()
        for key, history in games.items():
            if self._to_keep[key] is history:
                del self._to_keep[key]
        return True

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
