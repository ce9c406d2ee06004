"""Updates that wait in files of their own while another program has the records locked.

Every reader and writer of the records calls `flush` first. So a queued update reaches the database
before any newer one, even if the process that queued it has ended.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import records_db
from .files import write_atomically
from .records_db import LockedError, Update
from .summary import Entry


def put(database: Path, updates: Iterable[Update], timeout: float) -> None:
    """Queue updates for a database. Each replaces any queued update of the same game."""
    folder = _folder(database)
    with _lock(database, timeout):
        folder.mkdir(exist_ok=True)
        for update in updates:
            name = update.entry.id.encode().hex()  # an id read from a file may hold any character
            write_atomically(folder / f"{name}.json", _encode(update), sync=False)


def flush(database: Path, timeout: float) -> None:
    """Move any queued updates into the database. If that raises, they stay in the queue."""
    folder = _folder(database)
    if not folder.is_dir():
        return
    with _lock(database, timeout):
        updates = {}
        for path in folder.glob("*.json"):
            with suppress(ValueError, TypeError, LookupError):  # a damaged file is left as it is
                updates[path] = _decode(path.read_bytes())
        if updates:
            records_db.write(database, list(updates.values()), timeout=timeout)
        for path in updates:
            path.unlink()
        with suppress(OSError):
            folder.rmdir()


def _folder(database: Path) -> Path:
    """Return the folder of queued updates, which is next to the database."""
    return database.with_name(f"{database.stem}-queue")


@contextmanager
def _lock(database: Path, timeout: float) -> Iterator[None]:
    """Keep other processes out of the queue, or raise `LockedError` after `timeout` seconds."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(database.with_suffix(".lock"), timeout=timeout):
            yield
    except Timeout:
        raise LockedError("database is locked") from None


def _encode(update: Update) -> bytes:
    """Return an update as the JSON contents of a queue file."""
    document = {
        "entry": update.entry._asdict(),
        "save": b64encode(update.save).decode(),
        "later_moves": [(number, line.decode()) for number, line in update.later_moves],
    }
    return json.dumps(document).encode()


def _decode(data: bytes) -> Update:
    """Return the update that `_encode` wrote."""
    document = json.loads(data)
    later_moves = tuple((number, str.encode(line)) for number, line in document["later_moves"])
    return Update(Entry(**document["entry"]), b64decode(document["save"]), later_moves)
