"""The file of one unfinished game: a save on its first line, and then a line for each change."""

import secrets
from datetime import date
from pathlib import Path
from typing import Any, Self

from ..history import History, ReplayError, Step
from ..typed_json import to_line
from . import changes, saves
from .files import Warn, home, read_bytes, write_atomically

#: Room for some three million moves.
MAX_MEGABYTES = 250


class GameFile:
    """The `history` of a game, and the file at `path` that is kept up to date with it.

    Lines wait in memory until `flush` has written them, so a write that fails costs little to try
    again. `size` is the length of a file that already holds the game.
    """

    def __init__(self, history: History[Any], path: Path, size: int = 0) -> None:
        self.history = history
        self.path = path
        self._size = size  # how many bytes of the file are good
        self._unwritten = bytearray()  # what must follow them
        if size:
            self._remember_steps()
        else:
            self._start_again()

    @classmethod
    def read(cls, path: Path, warn: Warn) -> Self | None:
        """Read a file up to any damage. A damaged original is set aside, and `warn` is told.

        Raises OSError, `ReplayError` or `saves.NewerFormatError` for a file that must be left as
        it is.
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
        except ReplayError as error:  # the rules as they were can still resume it
            place = f"move {error.number:,}" if error.number else "its start"
            warn(f"An unfinished game now differs at {place}, so it waits. Were the rules edited?")
            raise
        except ValueError as error:
            aside = _set_aside(data)
            path.unlink()
            warn(f"An unfinished game cannot be read ({error}), and is set aside as {aside}")
            return None
        if is_intact:
            # Moves with fingerprints must not be appended under an older version number, since
            # the release that wrote the file would take them for damage.
            is_outdated = history.fingerprints[0] is not None and not has_fingerprints
            return cls(history, path, size=0 if is_outdated else len(data))
        aside = _set_aside(data)
        file = cls(history, path)
        file.flush()
        warn(
            f"An unfinished game was damaged, and goes on from move {history.cursor:,}. "
            f"The original is set aside as {aside}"
        )
        return file

    def update(self) -> None:
        """Add what has changed in the game."""
        history, steps = self.history, self.history.steps
        if _step(steps, len(steps)) is self._last_step:
            self._unwritten += changes.progress_line(history)
        elif self._has_one_new_move():
            self._unwritten += changes.move_line(history, history.cursor)
        else:  # changes were missed, as when code plays on a board that is not on show
            self._start_again()
        self._remember_steps()
        self.flush()

    def flush(self) -> None:
        """Write the lines that are waiting, or raise OSError and keep them for the next try."""
        if not self._unwritten:
            return
        if self._size:
            try:
                self._append()
            except FileNotFoundError:
                self._start_again()
        if not self._size:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, bytes(self._unwritten), sync=False)
        self._size += len(self._unwritten)
        self._unwritten.clear()

    def rename(self, path: Path) -> None:
        """Move the file. If it is missing, the next `flush` writes it."""
        try:
            self.path.rename(path)
        except FileNotFoundError:
            self._start_again()
        self.path = path

    def _append(self) -> None:
        with self.path.open("r+b") as file:  # "ab" would make a file with no first line
            file.seek(self._size)  # over any part of these lines that a failed write left
            file.write(self._unwritten)

    def _start_again(self) -> None:
        """Have the next `flush` write the whole game."""
        history = self.history
        for_records = {"id": history.id, "aid": history.help_used, "opponent": history.opponent}
        self._unwritten = bytearray(to_line(saves.to_document(history) | for_records))
        self._size = 0
        self._remember_steps()

    def _has_one_new_move(self) -> bool:
        steps = self.history.steps
        is_next = self.history.cursor == len(steps) == self._cursor + 1
        return is_next and _step(steps, self._cursor) is self._step_at_cursor

    def _remember_steps(self) -> None:
        steps = self.history.steps
        self._cursor = self.history.cursor
        self._last_step = _step(steps, len(steps))
        self._step_at_cursor = _step(steps, self._cursor)


def _step(steps: list[Step], number: int) -> Step | None:
    return steps[number - 1] if number else None


def _read_game(data: bytes) -> tuple[History[Any], bool, bool]:
    """Return the game up to any damage, whether the file is intact, and if it has fingerprints."""
    *lines, unfinished_line = data.split(b"\n")
    if not lines:
        raise ValueError("its first line is broken")
    # The next game must not follow from an old seed. "aid" still keeps this one out of records.
    document = saves.parse(lines[0])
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
    if not is_intact:  # what was lost may have included help, and the clock has gone back
        history.disqualify("a damaged file")
    return history, is_intact and not unfinished_line, "fingerprint" in document


def _set_aside(data: bytes) -> Path:
    path = home() / f"unfinished-damaged-{date.today()}-{secrets.token_hex(4)}.jsonl"
    write_atomically(path, data)
    return path
