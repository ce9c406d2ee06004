"""The folders that hold unfinished games: finding, locking and deleting them.

A *slot* is a folder that holds one window's games with one set of settings, in numbered files.
The file with the highest number is the current game, and the others are games that restarts
replaced. A slot's *kind* is a hash of the rules' name and the settings.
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

#: A slot is kept while it is among the most recent or the largest slots of its kind. So neither a
#: run of short games nor play with other settings can cause a long game to be deleted.
KEPT_RECENT = 20
KEPT_LARGE = 10

# A slot's folder is named after its kind and a random token.
_SLOT_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}")


class Slot:
    """A locked slot and its games. The constructor raises OSError if the slot is in use."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock  # slow to import, and most starts need no lock

        self.folder = folder
        self.kind = folder.name.partition("-")[0]
        self.games: dict[History[Any], GameFile] = {}
        self._lock = FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)
        self._lock.acquire()

    @classmethod
    def new(cls, kind: str) -> Self:
        """Create and lock an empty slot, and delete the surplus old slots of the same kind."""
        root = home() / "unfinished"
        root.mkdir(parents=True, exist_ok=True)
        folders = _slot_folders(kind)
        old = folders[:-KEPT_RECENT]
        largest = sorted(folders, key=_total_size)[-KEPT_LARGE:]
        for folder in set(old) - set(largest):
            with suppress(OSError):  # another window has locked the slot
                cls(folder).delete()
        slot = cls(root / f"{kind}-{secrets.token_hex(8)}")
        slot.folder.mkdir()
        return slot

    @classmethod
    def find_unfinished(cls, kind: str, warn: Warn, player: int | None) -> Self | None:
        """Lock and read the latest slot of this kind that has an unfinished game.

        If `player` is given, the person must play that side. Returns None if no slot matches.
        """
        for folder in filter(os.path.isdir, reversed(_slot_folders(kind))):
            # A slot that is in use, unreadable or from a newer version is left as it is.
            with suppress(OSError, ValueError):
                slot = cls(folder)
                slot._load_games(warn)
                if slot.has_unfinished(player):
                    return slot
                slot.close()
        return None

    @property
    def latest(self) -> History[Any] | None:
        """The most recently played game in the slot, or None if the slot is empty."""
        return next(reversed(self.games), None)

    @property
    def is_finished(self) -> bool:
        """True if the slot is empty or its latest game is over."""
        return not self.latest or self.latest.board.over

    def has_unfinished(self, player: int | None) -> bool:
        """Return True if the latest game is unfinished and, if `player` is given, on that side."""
        latest = self.latest
        return latest is not None and not self.is_finished and player in (None, latest.player)

    def make_latest(self, history: History[Any], keep: list[History[Any]]) -> None:
        """Make `history` the slot's latest game, and delete other games that are not in `keep`.

        If the game has no file yet, this writes one.
        """
        paths = [*self._game_paths(), *(file.path for file in self.games.values())]
        number = max((int(path.stem) for path in paths), default=0) + 1
        path = self.folder / f"{number}.jsonl"
        if history in self.games:
            self.games[history].rename(path)
            self.games[history] = self.games.pop(history)  # move it to the end of the dict
        else:
            self.games[history] = GameFile(history, path)
        self.games[history].flush()
        unwanted = [game for game in self.games if game is not history and game not in keep]
        for game in unwanted:
            self.remove(game)

    def remove(self, history: History[Any]) -> None:
        """Delete a game's file, if this slot has one."""
        if history in self.games:
            self.games.pop(history).path.unlink(missing_ok=True)

    def close(self) -> None:
        """Unlock the slot so that another window can resume it, or delete it if it is finished."""
        if self.is_finished:
            self.delete()
        self._lock.release()

    def delete(self) -> None:
        """Delete the slot's folder and lock file. That is safe, since no name is used twice."""
        with suppress(OSError):
            for (
                path
            ) in self._game_paths():  # oldest first: a crash must not bring back a replaced game
                path.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.release()
        with suppress(OSError):
            self.folder.with_suffix(".lock").unlink()

    def _game_paths(self) -> list[Path]:
        """Return the paths of the slot's game files, oldest first."""
        numbered = (path for path in self.folder.glob("*.jsonl") if path.stem.isdecimal())
        return sorted(numbered, key=lambda path: int(path.stem))

    def _load_games(self, warn: Warn) -> None:
        """Load the slot's files into `games`. If that raises, unlock the slot."""
        try:
            for path in self._game_paths():
                file = GameFile.read(path, warn)
                if file and file.history.steps:
                    self.games[file.history] = file
        except (OSError, ValueError):
            self._lock.release()
            raise


def kind_of(board: Rules) -> str:
    """Return a hash of a board's rules name and settings, which begins the names of its slots."""
    description = f"{board.name} {settings_key(board.settings)}"
    return hashlib.sha256(description.encode()).hexdigest()[:16]


def _slot_folders(kind: str) -> list[Path]:
    """Return the folders of the slots of one kind, the most recently played last."""
    try:
        paths = list((home() / "unfinished").glob(f"{kind}-*"))
    except OSError:
        return []
    # Include lock files, since a process may have died after locking but before making its folder.
    folders = {path.with_suffix("") for path in paths if _SLOT_NAME.fullmatch(path.stem)}
    return sorted(folders, key=_last_played)


def _last_played(folder: Path) -> int:
    """Return when a slot was last written, in nanoseconds, or 0 if that cannot be read."""
    try:
        paths = list(folder.glob("*.jsonl")) or [folder.with_suffix(".lock")]
        return max(path.stat().st_mtime_ns for path in paths)
    except OSError:  # another window is changing the slot right now
        return 0


def _total_size(folder: Path) -> int:
    """Return the total bytes of a slot's game files, or 0 if they cannot be read."""
    try:
        return sum(path.stat().st_size for path in folder.glob("*.jsonl"))
    except OSError:
        return 0
