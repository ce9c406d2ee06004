"""The journal file of one unfinished game: a save on the first line, then one line per change."""

import secrets
from datetime import date
from pathlib import Path
from typing import Any, Self

from ..history import History, ReplayError, Step
from ..typed_json import to_line
from . import changes, saves
from .files import Warn, home, read_bytes, write_atomically

#: The size limit of a journal file, enough for about three million moves.
MAX_MEGABYTES = 250


class GameFile:
    """Keeps the journal file at `path` up to date with the game `history`.

    Lines stay in a buffer until `flush` has written them, so a failed write is cheap to retry.
    If the file already holds the game, `size` is its length in bytes. If `size` is 0, the first
    `flush` writes the whole game.
    """

    def __init__(self, history: History[Any], path: Path, size: int = 0) -> None:
        self.history = history
        self.path = path
        self._size = size  # how many bytes at the start of the file are valid
        self._unwritten = bytearray()  # the bytes to write after the valid part
        if size:
            self._remember_steps()
        else:
            self._buffer_whole_game()

    @classmethod
    def read(cls, path: Path, warn: Warn) -> Self | None:
        """Read a journal file as far as it is undamaged. Return None if no game can be read.

        A damaged file is copied to the data folder, and `warn` is called with the copy's path.
        Raises OSError, `ReplayError` or `saves.NewerFormatError` for a file that is unreadable
        now but may be readable later, and leaves that file unchanged.
        """
        try:
            data = read_bytes(path, MAX_MEGABYTES)
        except ValueError as error:
            raise OSError(str(error)) from None
        try:
            with saves.checking_shape():
                history, is_intact, has_fingerprints = _read_game(data)
        except saves.NewerFormatError:
            raise
        except ReplayError as error:  # keep the file, since the original rules can still resume it
            place = f"move {error.number:,}" if error.number else "its start"
            warn(f"An unfinished game now differs at {place}, so it waits. Were the rules edited?")
            raise
        except ValueError as error:
            copy_path = _set_aside(data)
            path.unlink()
            warn(f"An unfinished game cannot be read ({error}), and is set aside as {copy_path}")
            return None
        if is_intact:
            # Moves with fingerprints must not be appended under an older version number, since
            # the release that wrote the file would take them for damage.
            is_outdated = history.fingerprints[0] is not None and not has_fingerprints
            return cls(history, path, size=0 if is_outdated else len(data))
        copy_path = _set_aside(data)
        file = cls(history, path)
        file.flush()
        warn(
            f"An unfinished game was damaged, and goes on from move {history.cursor:,}. "
            f"The original is set aside as {copy_path}"
        )
        return file

    def update(self) -> None:
        """Write the changes made to the game since the last update."""
        history = self.history
        steps = history.steps
        if _step_or_none(steps, len(steps)) is self._last_step:
            self._unwritten += changes.progress_line(history)
        elif self._has_one_new_move():
            self._unwritten += changes.move_line(history, history.cursor)
        else:  # changes were missed, as when code plays on a board that is not displayed
            self._buffer_whole_game()
        self._remember_steps()
        self.flush()

    def flush(self) -> None:
        """Write the buffered lines, or raise OSError and keep them for the next try."""
        if not self._unwritten:
            return
        if self._size:
            try:
                self._append()
            except FileNotFoundError:
                self._buffer_whole_game()
        if not self._size:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, bytes(self._unwritten), sync=False)
        self._size += len(self._unwritten)
        self._unwritten.clear()

    def rename(self, path: Path) -> None:
        """Move the file to `path`. If the file is missing, the next `flush` recreates it."""
        try:
            self.path.rename(path)
        except FileNotFoundError:
            self._buffer_whole_game()
        self.path = path

    def _append(self) -> None:
        """Write the buffered lines after the valid part of the existing file."""
        # Mode "ab" would recreate a deleted file without its first line.
        with self.path.open("r+b") as file:
            file.seek(self._size)  # overwrite any partial line left by a failed write
            file.write(self._unwritten)

    def _buffer_whole_game(self) -> None:
        """Replace the buffer with a save of the whole game, so that `flush` rewrites the file."""
        history = self.history
        journal_fields = {"id": history.id, "aid": history.help_used, "opponent": history.opponent}
        self._unwritten = bytearray(to_line(saves.to_document(history) | journal_fields))
        self._size = 0
        self._remember_steps()

    def _has_one_new_move(self) -> bool:
        """Return True if exactly one move was made since the last update, and no other step."""
        steps = self.history.steps
        is_next = self.history.cursor == len(steps) == self._cursor + 1
        return is_next and _step_or_none(steps, self._cursor) is self._step_at_cursor

    def _remember_steps(self) -> None:
        """Remember the cursor and the latest steps, so that `update` can tell what changed."""
        steps = self.history.steps
        self._cursor = self.history.cursor
        self._last_step = _step_or_none(steps, len(steps))
        self._step_at_cursor = _step_or_none(steps, self._cursor)


def _step_or_none(steps: list[Step], number: int) -> Step | None:
    """Return step `number`, counted from 1, or None if `number` is 0."""
    return steps[number - 1] if number else None


def _read_game(data: bytes) -> tuple[History[Any], bool, bool]:
    """Parse a journal file, and return ``(history, is_intact, has_fingerprints)``.

    If the file is damaged, the history ends just before the damage.
    """
    *lines, unfinished_line = data.split(b"\n")
    if not lines:
        raise ValueError("its first line is broken")
    document = saves.parse(lines[0])
    # The games after this one must not be derived from a seed that was chosen in an earlier run.
    # If the seed was known, the "aid" field still keeps this game out of the records.
    document["known"] = False
    is_intact = all(changes.apply_line(document, line) for line in lines[1:])
    history = saves.start_history(document, str(document["aid"] or ""))
    try:
        saves.replay(history, document["steps"])
    except ReplayError:
        raise
    except ValueError:
        is_intact = False
        history.seek(history.cursor)  # the illegal move may have been half made
        document["cursor"] = min(document["cursor"], history.cursor)
    saves.set_progress(history, document)
    history.id = str(document["id"])
    if not is_intact:  # the lost lines may have included help, and the clock has gone back
        history.disqualify("a damaged file")
    return history, is_intact and not unfinished_line, "fingerprint" in document


def _set_aside(data: bytes) -> Path:
    """Save the contents of a damaged file in the data folder, and return the new path."""
    path = home() / f"unfinished-damaged-{date.today()}-{secrets.token_hex(4)}.jsonl"
    write_atomically(path, data)
    return path
