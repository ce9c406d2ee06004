"""Where unfinished games are kept, which window may use them, and when they are deleted.

A *slot* is a folder that holds one window's games of one set of settings, in numbered files.
The highest number is the game being played, and the others are those that restarts replaced.
The operating system releases a slot's lock when its process dies.
"""

import hashlib
import os
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from ..history import History
from ..labels import settings_key
from ..rules import Rules
from .files import Warn, home
from .game_file import GameFile

#: A slot is kept while it is among the most recent or the largest with its settings. So neither
#: a run of short games nor any play at other settings can push out a long game.
KEPT_RECENT, KEPT_LARGE = 20, 10

_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}")


class Slot:
    """A locked slot and its games. Making one raises OSError if another window has it."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock  # slow to import, and most starts need no lock

        self.folder = folder
        self.kind = folder.name.partition("-")[0]
        self.games: dict[History[Any], GameFile] = {}
        self._lock = FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)
        self._lock.acquire()

    @classmethod
    def new(cls, kind: str) -> Self:
        """Make an empty slot, and delete the old ones of its kind."""
        root = home() / "unfinished"
        root.mkdir(parents=True, exist_ok=True)
        folders = _folders(kind)
        for folder in set(folders[:-KEPT_RECENT]) - set(sorted(folders, key=_size)[-KEPT_LARGE:]):
            with suppress(OSError):  # an open window has it
                cls(folder).delete()
        slot = cls(root / f"{kind}-{secrets.token_hex(8)}")
        slot.folder.mkdir()
        return slot

    @classmethod
    def find_unfinished(cls, kind: str, warn: Warn, player: int | None) -> Self | None:
        """Lock and read the latest slot of this kind that has an unfinished game.

        Unless `player` is None, the person must have that side in the game.
        """
        for folder in filter(os.path.isdir, reversed(_folders(kind))):
            # A slot that is in use, unreadable or from a newer version is left as it is.
            with suppress(OSError, ValueError):
                slot = cls(folder)
                slot._read(warn)
                if slot.has_unfinished(player):
                    return slot
                slot.close()
        return None

    @property
    def latest(self) -> History[Any] | None:
        """The game to resume."""
        return next(reversed(self.games), None)

    @property
    def is_finished(self) -> bool:
        """Whether there is no game here to resume."""
        return not self.latest or self.latest.board.over

    def has_unfinished(self, player: int | None) -> bool:
        """Return whether there is a game to resume, in which the person has this side if given."""
        latest = self.latest
        return latest is not None and not self.is_finished and player in (None, latest.player)

    def make_latest(self, history: History[Any], keep: list[History[Any]]) -> None:
        """Put `history` last, writing it if it has no file. Delete the others, except to `keep`."""
        paths = [*self._paths(), *(file.path for file in self.games.values())]
        number = max((int(path.stem) for path in paths), default=0) + 1
        path = self.folder / f"{number}.jsonl"
        if history in self.games:
            self.games[history].rename(path)
            self.games[history] = self.games.pop(history)
        else:
            self.games[history] = GameFile(history, path)
        self.games[history].flush()
        for game in [game for game in self.games if game is not history and game not in keep]:
            self.remove(game)

    def remove(self, history: History[Any]) -> None:
        """Delete a game's file, if this slot has one."""
        if history in self.games:
            self.games.pop(history).path.unlink(missing_ok=True)

    def close(self) -> None:
        """Leave the slot for another window to take, or delete it if it is finished."""
        if self.is_finished:
            self.delete()
        self._lock.release()

    def delete(self) -> None:
        """Delete the slot. Its name is never used again, so its lock file can go too."""
        with suppress(OSError):
            for path in self._paths():  # oldest first: a crash must not bring back a replaced game
                path.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.release()
        with suppress(OSError):
            self.folder.with_suffix(".lock").unlink()

    def _paths(self) -> list[Path]:
        numbered = (path for path in self.folder.glob("*.jsonl") if path.stem.isdecimal())
        return sorted(numbered, key=lambda path: int(path.stem))

    def _read(self, warn: Warn) -> None:
        try:
            for path in self._paths():
                if (file := GameFile.read(path, warn)) and file.history.steps:
                    self.games[file.history] = file
        except (OSError, ValueError):
            self._lock.release()
            raise


def kind_of(board: Rules) -> str:
    """Return the part of a slot's name that stands for a board's rules and settings."""
    words = f"{board.name} {settings_key(board.settings)}"
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def _folders(kind: str) -> list[Path]:
    """Return the folders of the slots of one kind, the most recently played last."""
    try:
        paths = list((home() / "unfinished").glob(f"{kind}-*"))
    except OSError:
        return []
    # By stem, to find the lock of a process that died before it made its folder.
    folders = {path.with_suffix("") for path in paths if _NAME.fullmatch(path.stem)}
    return sorted(folders, key=_last_played)


def _last_played(folder: Path) -> int:
    try:
        paths = list(folder.glob("*.jsonl")) or [folder.with_suffix(".lock")]
        return max(path.stat().st_mtime_ns for path in paths)
    except OSError:  # its window is changing it just now
        return 0


def _size(folder: Path) -> int:
    try:
        return sum(path.stat().st_size for path in folder.glob("*.jsonl"))
    except OSError:
        return 0
