"""The SQLite database of records: one row per game, and the games' moves up to a size limit.

Every call opens and closes its own connection, so threads and processes share nothing but the file.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from .summary import Entry

VERSION = 1
#: How many seconds to wait for another process that is using the file.
TIMEOUT = 5.0
#: The size limit for the compressed moves of all games together.
KEPT_MEGABYTES = 20
#: Deleting moves stops at this fraction of the limit, so that it is not needed after every game.
_PRUNE_TO = 0.95
#: `Entry.date` can convert any timestamp below this on every system.
_MAX_TIMESTAMP = 3e10

# Older files lack the later tables, which are created at the next write.
_CREATE = (
    f"PRAGMA user_version = {VERSION}",
    """CREATE TABLE IF NOT EXISTS games (
        id TEXT PRIMARY KEY, game TEXT NOT NULL, settings TEXT NOT NULL, label TEXT NOT NULL,
        timestamp REAL NOT NULL, result TEXT, seconds REAL, score INTEGER)""",
    "CREATE INDEX IF NOT EXISTS by_settings ON games (game, settings)",
    """CREATE TABLE IF NOT EXISTS details (
        id TEXT PRIMARY KEY, figures TEXT NOT NULL, size INTEGER NOT NULL DEFAULT 0)""",
    "CREATE TABLE IF NOT EXISTS saves (id TEXT PRIMARY KEY, data BLOB NOT NULL)",
    """CREATE TABLE IF NOT EXISTS later_moves (
        id TEXT NOT NULL, number INTEGER NOT NULL, line BLOB NOT NULL,
        PRIMARY KEY (id, number)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS disqualified (id TEXT PRIMARY KEY, help TEXT NOT NULL)",
)
_SCORE = int | float | None
# The type of each column that `read` selects, in the order of the fields of `Entry`.
_COLUMN_TYPES = (
    str,
    str,
    str,
    str,
    float,
    str | None,
    float | None,
    _SCORE,
    str | None,
    int | None,
)
# Inserts or updates a game. Once a game has a result, only its score can change.
_UPSERT = """INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    timestamp = CASE WHEN result IS NULL THEN excluded.timestamp ELSE timestamp END,
    seconds = CASE WHEN result IS NULL THEN excluded.seconds ELSE seconds END,
    result = coalesce(result, excluded.result),
    score = excluded.score"""
# Orders the games oldest first, except that games with a best time or score come last.
_FIRST_TO_DELETE = """SELECT id, size FROM games JOIN details USING (id) JOIN (
        SELECT game, settings, min(seconds) AS best_time, max(score) AS best_score
        FROM games GROUP BY game, settings) USING (game, settings)
    WHERE size > 0 ORDER BY coalesce(seconds = best_time OR score = best_score, 0), timestamp"""
#: The error codes that mean a damaged file, as opposed to a lock or a full disk.
_DAMAGE_CODES = (
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_MISMATCH,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_TOOBIG,
)


class DamagedError(Exception):
    """The file is not a valid database of records. All other failures are OSErrors."""


class LockedError(OSError):
    """Another process held the database's lock for longer than the timeout."""


class Update(NamedTuple):
    """The data to write for one game. With only an `entry`, the stored moves are unchanged."""

    entry: Entry
    #: A compressed save that replaces the stored moves.
    save: bytes = b""
    #: The moves made since the save, each as its number and its line from `changes.move_line`.
    later_moves: tuple[tuple[int, bytes], ...] = ()


def read(path: Path, only: tuple[str, str] | None = None, timeout: float = TIMEOUT) -> list[Entry]:
    """Return the recorded games, oldest first. `only` is a ``(game, settings)`` pair to match."""
    if not path.exists():
        return []
    where = "WHERE game = ? AND settings = ?" if only else ""
    with _transaction(path, writing=False, timeout=timeout) as connection:
        tables = _table_names(connection)
        if not tables:
            return []
        if "saves" in tables:
            source = "games.*, figures, size FROM games LEFT JOIN details USING (id)"
        else:
            source = "*, NULL, NULL FROM games"
        query = f"SELECT {source} {where} ORDER BY timestamp, games.rowid"
        rows = connection.execute(query, only or ()).fetchall()
    return list(map(_entry_from_row, rows))


def read_moves(
    path: Path, game_id: str, timeout: float = TIMEOUT
) -> tuple[bytes, list[bytes]] | None:
    """Return a game's compressed save and the lines of its later moves, or None if not stored."""
    if not path.exists():
        return None
    with _transaction(path, writing=False, timeout=timeout) as connection:
        tables = _table_names(connection)
        if "saves" not in tables:
            return None
        query = "SELECT CAST(data AS BLOB) FROM saves WHERE id = ?"
        row = connection.execute(query, (game_id,)).fetchone()
        if row is None:
            return None
        query = "SELECT CAST(line AS BLOB) FROM later_moves WHERE id = ? ORDER BY number"
        lines = connection.execute(query, (game_id,)) if "later_moves" in tables else ()
        return row[0], [line for (line,) in lines]


def write(
    path: Path, updates: list[Update], sync: bool = True, timeout: float = TIMEOUT
) -> dict[str, str]:
    """Add games or bring them up to date. Without `sync`, do not wait for the disk.

    A game that was passed to `disqualify` is skipped. Returns the help of each such game, by id.
    """
    skipped = {}
    path.parent.mkdir(parents=True, exist_ok=True)
    with _transaction(path, writing=True, sync=sync, timeout=timeout) as connection:
        _create_tables(connection)
        for update in updates:
            query = "SELECT help FROM disqualified WHERE id = ?"
            row = connection.execute(query, (update.entry.id,)).fetchone()
            if row:
                skipped[update.entry.id] = str(row[0])
            else:
                _write_game(connection, update)
        if any(update.save for update in updates):
            _prune_moves(connection)
    return skipped


def disqualify(path: Path, game_id: str, words: str, timeout: float = TIMEOUT) -> None:
    """Freeze a game's record, if it has one, because of help such as "a retry"."""
    if not path.exists():
        return
    with _transaction(path, writing=True, timeout=timeout) as connection:
        _create_tables(connection)
        statement = "INSERT OR IGNORE INTO disqualified SELECT id, ? FROM games WHERE id = ?"
        connection.execute(statement, (words, game_id))


def set_aside(path: Path) -> Path | None:
    """Rename a damaged file and return its new path, or None if another process just did."""
    from filelock import FileLock

    # Check again under a lock, or two processes could each set aside the other's new file.
    with FileLock(path.with_suffix(".lock"), timeout=TIMEOUT):
        if not (path.exists() and _is_damaged(path)):
            return None
        name = f"{path.stem}-damaged-{date.today()}-{secrets.token_hex(4)}{path.suffix}"
        return path.rename(path.with_name(name))


def _create_tables(connection: sqlite3.Connection) -> None:
    """Create the tables that a new or older file lacks."""
    if "disqualified" not in _table_names(connection):
        for statement in _CREATE:
            connection.execute(statement)


def _write_game(connection: sqlite3.Connection, update: Update) -> None:
    """Write one game's row, statistics and moves."""
    entry = update.entry
    connection.execute(_UPSERT, entry[:-2])  # all fields but `figures` and `kept`
    if update.save:
        _delete_moves(connection, entry.id)
        connection.execute("INSERT INTO saves VALUES (?, ?)", (entry.id, update.save))
        size = len(update.save)
    else:
        query = "SELECT coalesce(max(size), 0) FROM details WHERE id = ?"
        (size,) = connection.execute(query, (entry.id,)).fetchone()
    if size:  # later moves are of no use without a save
        for number, line in update.later_moves:
            connection.execute(
                "REPLACE INTO later_moves VALUES (?, ?, ?)", (entry.id, number, line)
            )
            size += len(line)
    details = entry.id, json.dumps(entry.figures), size
    connection.execute("REPLACE INTO details VALUES (?, ?, ?)", details)


def _delete_moves(connection: sqlite3.Connection, game_id: str) -> None:
    """Delete a game's stored save and later moves."""
    connection.execute("DELETE FROM saves WHERE id = ?", (game_id,))
    connection.execute("DELETE FROM later_moves WHERE id = ?", (game_id,))


def _prune_moves(connection: sqlite3.Connection) -> None:
    """If the moves exceed `KEPT_MEGABYTES`, delete the oldest games' moves but keep the results."""
    (used,) = connection.execute("SELECT total(size) FROM details").fetchone()
    if used <= KEPT_MEGABYTES * 10**6:
        return
    for game_id, size in connection.execute(_FIRST_TO_DELETE).fetchall():
        if used <= _PRUNE_TO * KEPT_MEGABYTES * 10**6:
            break
        _delete_moves(connection, game_id)
        connection.execute("UPDATE details SET size = 0 WHERE id = ?", (game_id,))
        used -= size


@lru_cache(maxsize=1 << 16)  # the same rows are read again after every game
def _entry_from_row(row: tuple[Any, ...]) -> Entry:
    """Convert a row to an `Entry`, or raise `DamagedError` if any value is invalid."""
    if len(row) == len(_COLUMN_TYPES) and all(map(isinstance, row, _COLUMN_TYPES)):
        *game_columns, figures_json, size = row
        with suppress(ValueError, AttributeError):
            figures = json.loads(figures_json) if figures_json else {}
            entry = Entry._make((*game_columns, figures, bool(size)))
            are_numbers = all(isinstance(value, int | float) for value in figures.values())
            if are_numbers and 0 <= entry.timestamp < _MAX_TIMESTAMP:
                return entry
    raise DamagedError("a row has values of the wrong kind")


def _is_damaged(path: Path) -> bool:
    """Return True if the database has an invalid row or fails SQLite's integrity check."""
    try:
        read(path)
        with _transaction(path, writing=False) as connection:
            return connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    except DamagedError:
        return True


def _table_names(connection: sqlite3.Connection) -> set[str]:
    """Return the names of the database's tables and indexes. A new file has none.

    Raises OSError for a newer version, and `DamagedError` for another program's database.
    """
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise OSError("the records are from a newer version of mplgames")
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if version < VERSION and names:
        raise DamagedError("it is some other database")
    return names


@contextmanager
def _transaction(
    path: Path, writing: bool, sync: bool = True, timeout: float = TIMEOUT
) -> Iterator[sqlite3.Connection]:
    """Yield a new connection inside a transaction, then commit and close the connection.

    SQLite's errors are raised as `LockedError`, `DamagedError` or OSError.
    """
    # Even a reader needs "rw", to roll back the unfinished transaction of a killed writer.
    mode = "rwc" if writing else "rw"
    # Quote the slashes, or SQLite would read the start of a network path as a host and refuse it.
    address = f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"
    try:
        connection = sqlite3.connect(address, timeout=timeout, uri=True)
        with closing(connection), connection:
            if not sync:
                connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        extended_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        code = extended_code & 0xFF  # the low byte is the primary result code
        if code == sqlite3.SQLITE_BUSY:
            raise LockedError(str(error)) from None
        if code in _DAMAGE_CODES:
            raise DamagedError(str(error)) from None
        raise OSError(str(error)) from None
