"""The SQLite file of records: one row for each game.

Every call opens and closes its own connection, so threads and processes share nothing but the file.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

from .summary import Entry

VERSION = 1
#: How long to wait for another process that is using the file.
PATIENCE = 5.0

_CREATE = (
    """CREATE TABLE games (
        id TEXT PRIMARY KEY, game TEXT NOT NULL, settings TEXT NOT NULL, label TEXT NOT NULL,
        timestamp REAL NOT NULL, result TEXT, seconds REAL, score INTEGER)""",
    "CREATE INDEX by_settings ON games (game, settings)",
    f"PRAGMA user_version = {VERSION}",
)
_TYPES = (str, str, str, str, float, str | None, float | None, int | None)
# A game's first result stands, and its score only rises.
_UPSERT = """INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    timestamp = CASE WHEN result IS NULL THEN excluded.timestamp ELSE timestamp END,
    seconds = CASE WHEN result IS NULL THEN excluded.seconds ELSE seconds END,
    result = coalesce(result, excluded.result),
    score = max(score, excluded.score)"""
#: Failures that say nothing against the file's contents.
_NOT_DAMAGE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_NOLFS,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}


class DamagedError(Exception):
    """The file is not a sound database of records. All other failures are OSErrors."""


def read(path: Path, only: tuple[str, str] | None = None) -> list[Entry]:
    """Return the games, oldest first: all, or `only` those of one game and settings."""
    if not path.exists():
        return []
    where = "WHERE game = ? AND settings = ?" if only else ""
    with _transaction(path, writing=False) as connection:
        if _is_new(connection):
            return []
        query = f"SELECT * FROM games {where} ORDER BY timestamp, rowid"
        rows = connection.execute(query, only or ()).fetchall()
    if not all(len(row) == len(_TYPES) and all(map(isinstance, row, _TYPES)) for row in rows):
        raise DamagedError("a row has values of the wrong kind")
    return list(map(Entry._make, rows))


def write(path: Path, entries: list[Entry]) -> None:
    """Add games, or bring them up to date."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _transaction(path, writing=True) as connection:
        if _is_new(connection):
            for statement in _CREATE:
                connection.execute(statement)
        connection.executemany(_UPSERT, entries)


def set_aside(path: Path) -> Path | None:
    """Rename a damaged file and return its new path, or None if another process just did."""
    from filelock import FileLock

    # Look again under a lock, or two processes could set aside each other's new file.
    with FileLock(path.with_suffix(".lock"), timeout=PATIENCE):
        if not _is_damaged(path):
            return None
        name = f"{path.stem}-damaged-{date.today()}-{secrets.token_hex(4)}{path.suffix}"
        return path.rename(path.with_name(name))


def _is_damaged(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        read(path)
        with _transaction(path, writing=False) as connection:
            return connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    except DamagedError:
        return True


def _is_new(connection: sqlite3.Connection) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise OSError("the records are from a newer version of mplgames")
    if version < VERSION and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise DamagedError("it is some other database")
    return bool(version < VERSION)


@contextmanager
def _transaction(path: Path, writing: bool) -> Iterator[sqlite3.Connection]:
    # Even a reader needs "rw", to roll back what a killed writer left half done.
    address = f"{path.as_uri()}?mode={'rwc' if writing else 'rw'}"
    try:
        with closing(sqlite3.connect(address, PATIENCE, uri=True)) as connection, connection:
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
            raise OSError(str(error)) from None
        raise DamagedError(str(error)) from None
