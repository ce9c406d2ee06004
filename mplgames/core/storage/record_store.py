"""Access to the records database during play, where a failure must not stop the game."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import records_db, records_queue
from .files import Warn, warn_not_saved
from .records_db import DamagedError, LockedError, Update
from .summary import Entry

#: How long a game waits for a locked database. It waits again only after a write has succeeded.
LOCK_WAIT_SECONDS = 2.0

_T = TypeVar("_T")


class RecordStore:
    """Reads and writes the records for one session. Failures give a warning, not an exception.

    Parameters
    ----------
    path : Path
        The database file.
    session : Session
        Identifies the session, which is warned of a failing disk only once.
    warn : callable
        Called with the text of each warning.

    Attributes
    ----------
    unwritten : dict
        The updates that are not yet known to be in the database, by game id.
    is_queued : bool
        True if the last `write` found the database locked, and saved its updates in the queue.
    """

    def __init__(self, path: Path, session: object, warn: Warn) -> None:
        self.unwritten: dict[str, Update] = {}
        self.is_queued = False
        self._path = path
        self._session = session
        self._warn = warn
        self._lock_wait = LOCK_WAIT_SECONDS

    def read(self, game: str, settings: str) -> dict[str, Entry]:
        """Return the entries with these rules and settings by id, including unwritten entries."""
        stored = self._run_or_warn(partial(records_db.read, self._path, (game, settings)))
        entries = {entry.id: entry for entry in stored or []}
        for game_id, update in self.unwritten.items():
            if update.entry.game == game and update.entry.settings == settings:
                entries[game_id] = update.entry
        return entries

    def read_moves(self, game_id: str) -> tuple[bytes, list[bytes]] | None:
        """Return a game's compressed save and later moves, or None if they cannot be read."""
        return self._run_or_warn(partial(records_db.read_moves, self._path, game_id))

    def disqualify(self, game_id: str, words: str) -> None:
        """Freeze a game's record in the database, because of the help that `words` describes."""
        self._run_or_warn(partial(records_db.disqualify, self._path, game_id, words))

    def add(self, update: Update) -> None:
        """Hold an update for the next `write`, merged with any unwritten update of that game."""
        earlier = self.unwritten.get(update.entry.id)
        if earlier and not update.save:
            update = Update(update.entry, earlier.save, earlier.later_moves + update.later_moves)
        self.unwritten[update.entry.id] = update

    def write(self, sync: bool = True) -> dict[str, str]:
        """Write the unwritten updates. If that fails, keep the updates for the next call.

        While the database is locked, the updates are also saved in `records_queue`, so that they
        outlast this process. Returns the games that were skipped, as `records_db.write` does.
        """
        if not self.unwritten:
            return {}
        updates = list(self.unwritten.values())
        self.is_queued = False
        try:
            try:
                skipped = self._run(partial(records_db.write, self._path, updates, sync))
            except LockedError:
                records_queue.put(self._path, updates, timeout=records_db.TIMEOUT)
                self.is_queued = True
                return {}
        except (OSError, DamagedError) as error:
            warn_not_saved(self._session, self._warn, error)
            return {}
        self.unwritten.clear()
        self._lock_wait = LOCK_WAIT_SECONDS
        return skipped

    def _run_or_warn(self, action: Callable[..., _T]) -> _T | None:
        """Return ``action(timeout=...)``. If the database cannot be used, warn and return None."""
        was_locked = self._lock_wait == 0
        try:
            return self._run(action)
        except LockedError:
            if not was_locked:
                self._warn("Another program has the records locked. New results are still kept.")
        except (OSError, DamagedError) as error:
            warn_not_saved(self._session, self._warn, error)
        return None

    def _run(self, action: Callable[..., _T]) -> _T:
        """Return ``action(timeout=...)``. If the database is damaged, set it aside and retry."""

        def flush_queue_and_run() -> _T:
            records_queue.flush(self._path, self._lock_wait)
            return action(timeout=self._lock_wait)

        try:
            return flush_queue_and_run()
        except LockedError:
            self._lock_wait = 0
            raise
        except DamagedError:
            new_path = records_db.set_aside(self._path)
            if new_path:
                self._warn(f"The records were damaged, and have been set aside as {new_path}")
            return flush_queue_and_run()
