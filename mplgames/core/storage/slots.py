"""Where unfinished games are kept, who may touch them, and when they are thrown away.

A *slot* is a folder that holds one window's games of one set of settings, in numbered files.
The highest number is the game being played, and the others are those that restarts replaced.
A slot's lock belongs to the operating system, which lets go of it when the process dies.
"""

import hashlib
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Self

from ..rules import Rules
from ..values import settings_key
from .files import home

#: A slot is kept while it is among the most recent or the largest with its settings. So neither
#: a run of short games nor any play at other settings can push out a long game.
KEPT_RECENT, KEPT_LARGE = 20, 10

_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}")


class ResumeSlot:
    """A locked slot. Making one raises OSError if another window has it."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock  # slow to import, and most starts need no lock

        self.folder = folder
        self.kind = folder.name.partition("-")[0]
        self._lock = FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)
        self._lock.acquire()

    @classmethod
    def new(cls, kind: str) -> Self:
        """Make an empty slot, and room for it."""
        _root().mkdir(parents=True, exist_ok=True)
        _throw_out_old_slots(kind)
        slot = cls(_root() / f"{kind}-{secrets.token_hex(8)}")
        slot.folder.mkdir()
        return slot

    def files(self) -> list[Path]:
        """Return the games' files, with the one being played last."""
        numbered = (path for path in self.folder.glob("*.jsonl") if path.stem.isdecimal())
        return sorted(numbered, key=lambda path: int(path.stem))

    def next_file(self) -> Path:
        """Return the name that makes a game the one being played."""
        number = max((int(path.stem) for path in self.files()), default=0) + 1
        return self.folder / f"{number}.jsonl"

    def release(self) -> None:
        """Leave the slot for another window to take."""
        self._lock.release()

    def discard(self) -> None:
        """Delete the slot. Its name is never used again, so its lock file can go too."""
        with suppress(OSError):
            for path in self.files():  # oldest first: a crash must not bring back a replaced game
                path.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()
        with suppress(OSError):
            self.folder.with_suffix(".lock").unlink()


def kind_of(board: Rules) -> str:
    """Return the part of a slot's name that stands for a board's rules and settings."""
    words = f"{board.name} {settings_key(board.settings)}"
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def folders_of(kind: str) -> list[Path]:
    """Return the folders of the slots of one kind, the most recently played first."""
    try:
        folders = [path for path in _root().glob(f"{kind}-*") if _NAME.fullmatch(path.name)]
    except OSError:
        return []
    return sorted(folders, key=_last_played, reverse=True)


def _root() -> Path:
    return home() / "unfinished"


def _throw_out_old_slots(kind: str) -> None:
    # By stem, to find the lock of a process that died before it made its folder.
    paths = _root().glob(f"{kind}-*")
    folders = {path.with_suffix("") for path in paths if _NAME.fullmatch(path.stem)}
    older = set(sorted(folders, key=_last_played)[:-KEPT_RECENT])
    for folder in older - set(sorted(folders, key=_size)[-KEPT_LARGE:]):
        with suppress(OSError):  # an open window has it
            ResumeSlot(folder).discard()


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
