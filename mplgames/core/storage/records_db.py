"""The SQLite file of records: one row for each game, and the moves of as many as there is room for.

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
#: The room for the moves of finished games, compressed.
KEPT_MEGABYTES = 20

# Older files lack the later tables, and gain them when they are next written.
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
_TYPES = (str, str, str, str, float, str | None, float | None, _SCORE, str | None, int | None)
# A game's first result stands.
_UPSERT = """INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    timestamp = CASE WHEN result IS NULL THEN excluded.timestamp ELSE timestamp END,
    seconds = CASE WHEN result IS NULL THEN excluded.seconds ELSE seconds END,
    result = coalesce(result, excluded.result),
    score = excluded.score"""
# The oldest go first, but a game that holds a best time or score only after all others.
_FIRST_TO_DELETE = """SELECT id, size FROM games JOIN details USING (id) JOIN (
        SELECT game, settings, min(seconds) AS best_time, max(score) AS best_score
        FROM games GROUP BY game, settings) USING (game, settings)
    WHERE size > 0 ORDER BY coalesce(seconds = best_time OR score = best_score, 0), timestamp"""
#: The errors that a file's contents cause, unlike a lock or a full disk.
_DAMAGE = (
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
    """What to write of one game. With neither kind of moves, its stored moves stay as they are."""

    entry: Entry
    #: A compressed save, to take the place of the stored moves.
    save: bytes = b""
    #: The moves made since the save, each as its number and its line from `changes.move_line`.
    later_moves: tuple[tuple[int, bytes], ...] = ()


def read(path: Path, only: tuple[str, str] | None = None, timeout: float = TIMEOUT) -> list[Entry]:
    """Return the games, oldest first: all, or `only` those of one game and settings."""
    if not path.exists():
        return []
    where = "WHERE game = ? AND settings = ?" if only else ""
    with _transaction(path, writing=False, timeout=timeout) as connection:
        if not (tables := _tables(connection)):
            return []
        if "saves" in tables:
            source = "games.*, figures, size FROM games LEFT JOIN details USING (id)"
        else:
            source = "*, NULL, NULL FROM games"
        query = f"SELECT {source} {where} ORDER BY timestamp, games.rowid"
        rows = connection.execute(query, only or ()).fetchall()
    return list(map(_entry, rows))


def read_moves(
    path: Path, game_id: str, timeout: float = TIMEOUT
) -> tuple[bytes, list[bytes]] | None:
    """Return a game's compressed save and the lines of its later moves, if they are still there."""
    if not path.exists():
        return None
    with _transaction(path, writing=False, timeout=timeout) as connection:
        tables = _tables(connection)
        query = "SELECT CAST(data AS BLOB) FROM saves WHERE id = ?"
        row = connection.execute(query, (game_id,)).fetchone() if "saves" in tables else None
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
            _make_room(connection)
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

    # Look again under a lock, or two processes could set aside each other's new file.
    with FileLock(path.with_suffix(".lock"), timeout=TIMEOUT):
        if not (path.exists() and _is_damaged(path)):
            return None
        name = f"{path.stem}-damaged-{date.today()}-{secrets.token_hex(4)}{path.suffix}"
        return path.rename(path.with_name(name))


def _create_tables(connection: sqlite3.Connection) -> None:
    """Create the tables that a new or older file lacks."""
    if "disqualified" not in _tables(connection):
        for statement in _CREATE:
            connection.execute(statement)


def _write_game(connection: sqlite3.Connection, update: Update) -> None:
    entry = update.entry
    connection.execute(_UPSERT, entry[:-2])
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
    connection.execute("DELETE FROM saves WHERE id = ?", (game_id,))
    connection.execute("DELETE FROM later_moves WHERE id = ?", (game_id,))


def _make_room(connection: sqlite3.Connection) -> None:
    """Above `KEPT_MEGABYTES`, delete the moves of the oldest games. Their results stay."""
    (used,) = connection.execute("SELECT total(size) FROM details").fetchone()
    if used <= KEPT_MEGABYTES * 10**6:
        return
    for game_id, size in connection.execute(_FIRST_TO_DELETE).fetchall():
        if used <= 0.95 * KEPT_MEGABYTES * 10**6:  # a little more, so that this is seldom needed
            break
        _delete_moves(connection, game_id)
        connection.execute("UPDATE details SET size = 0 WHERE id = ?", (game_id,))
        used -= size


@lru_cache(maxsize=1 << 16)  # the same rows are read again after every game
def _entry(row: tuple[Any, ...]) -> Entry:
    if len(row) == len(_TYPES) and all(map(isinstance, row, _TYPES)):
        with suppress(ValueError, AttributeError):
            figures = json.loads(row[-2]) if row[-2] else {}
            is_date = 0 <= row[4] < 3e10  # which `Entry.date` can show on every system
            if is_date and all(isinstance(value, int | float) for value in figures.values()):
                return Entry._make((*row[:-2], figures, bool(row[-1])))
    raise DamagedError("a row has values of the wrong kind")


def _is_damaged(path: Path) -> bool:
    try:
        read(path)
        with _transaction(path, writing=False) as connection:
            return connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    except DamagedError:
        return True


def _tables(connection: sqlite3.Connection) -> set[str]:
    """Return the names of the file's tables and indexes, if it is ours. A new file has none."""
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
    # Even a reader needs "rw", to roll back what a killed writer left half done.
    mode = "rwc" if writing else "rw"
    # With its slashes quoted, a network path cannot pass for a host, which SQLite refuses.
    address = f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"
    try:
        connection = sqlite3.connect(address, timeout=timeout, uri=True)
        with closing(connection), connection:
            if not sync:
                connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise LockedError(str(error)) from None
        raise (DamagedError if code in _DAMAGE else OSError)(str(error)) from None
