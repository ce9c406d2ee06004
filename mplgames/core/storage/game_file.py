"""The file of one unfinished game.

It begins with a save, on one line. Each later line is a change,
``[step, cursor, clock, clicks, ended, aid]``, whose step is null unless it is a move. A move that
is joined to the one before has a last item, ``true``. Later lines that are objects are skipped.
"""

import json
import os
import secrets
from datetime import date
from pathlib import Path
from typing import Any, Self

from ..history import History, Step
from ..values import to_line
from . import saves
from .boards import Document
from .files import Warn, home, read_bytes, write_atomically

#: Room for some three million moves.
MAX_MEGABYTES = 250
#: What a line of change holds, after its step.
_PROGRESS = ("cursor", "clock", "clicks", "ended", "aid")


class GameFile:
    """The `history` of a game, and the file at `path` that is kept up to date with it."""

    def __init__(self, history: History[Any], path: Path) -> None:
        self.history, self.path = history, path
        self._mark_written()

    @classmethod
    def read(cls, path: Path, warn: Warn) -> Self | None:
        """Read a file up to any damage. A damaged original is set aside, and `warn` is told.

        Raises OSError or `saves.NewerFormatError` for a file that must be left as it is.
        """
        try:
            data = read_bytes(path, MAX_MEGABYTES)
        except ValueError as error:
            raise OSError(str(error)) from None
        try:
            with saves.checking_shape():
                history, is_intact = _read_game(data)
        except saves.NewerFormatError:
            raise
        except ValueError as error:
            aside = _set_aside(data)
            path.unlink()
            warn(f"An unfinished game cannot be read ({error}), and is set aside as {aside}")
            return None
        file = cls(history, path)
        if not is_intact:
            aside = _set_aside(data)
            file.write()
            warn(
                f"An unfinished game was damaged, and goes on from move {history.cursor:,}. "
                f"The original is set aside as {aside}"
            )
        return file

    def write(self) -> None:
        """Write the whole game."""
        history = self.history
        for_records = {"id": history.id, "aid": history.help_used, "opponent": history.opponent}
        write_atomically(self.path, to_line(saves.to_document(history) | for_records), sync=False)
        self._mark_written()

    def append(self) -> None:
        """Add what has changed since the file was last written."""
        history, steps = self.history, self.history.steps
        moved = _step(steps, len(steps)) is not self._last_step
        if moved:
            is_next = history.cursor == len(steps) == self._cursor + 1
            if not is_next or _step(steps, self._cursor) is not self._step_at_cursor:
                self.write()  # there were several changes, as when a listener makes a move too
                return
        with self.path.open("r+b") as file:  # "ab" would revive a deleted file
            file.seek(0, os.SEEK_END)
            file.write(_change_line(history, moved))
        self._mark_written()

    def _mark_written(self) -> None:
        steps, self._cursor = self.history.steps, self.history.cursor
        self._last_step, self._step_at_cursor = _step(steps, len(steps)), _step(steps, self._cursor)


def _step(steps: list[Step], number: int) -> Step | None:
    return steps[number - 1] if number else None


def _change_line(history: History[Any], moved: bool) -> bytes:
    step = saves.step_as_json(history.steps[history.cursor - 1]) if moved else None
    clock = round(history.clock.elapsed, 3)
    line = [step, history.cursor, clock, history.clicks, history.ended, history.help_used]
    return to_line([*line, True] if moved and history.cursor - 1 in history.joined else line)


def _read_game(data: bytes) -> tuple[History[Any], bool]:
    """Return the game up to any damage, and whether the file was undamaged."""
    *lines, unfinished_line = data.split(b"\n")
    if not lines or (save := _parse(lines[0])) is None:
        raise ValueError("its first line is broken")
    # The next game must not follow from an old seed. "aid" still keeps this one out of records.
    document = save | {"known": False}
    history = saves.start_history(document)
    is_intact = all(_apply_change(document, _parse(line)) for line in lines[1:])
    try:
        saves.replay(history, document["steps"])
    except ValueError:
        is_intact = False
        history.seek(history.cursor)  # the illegal move may have been half made
        document["cursor"] = min(document["cursor"], history.cursor)
    saves.set_progress(history, document)
    history.id, history.help_used = str(document["id"]), document["aid"] and str(document["aid"])
    history.opponent = document.get("opponent")
    if not is_intact:  # what was lost may have included help, and the clock has gone back
        history.help_used = history.help_used or "a damaged file"
    return history, is_intact and not unfinished_line


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line.decode())
    except ValueError:
        return None


def _apply_change(document: Document, change: Any) -> bool:
    """Update a save with one of the later lines, and return whether that line made sense."""
    steps, joined = document["steps"], document.setdefault("joined", [])
    match change:
        case {"at": _} | {"crc": _}:  # a snapshot or a checksum, from an earlier release
            return True
        case [None, int(at), _, _, _, _] if 0 <= at <= len(steps):
            pass
        case [step, int(at), _, _, _, _, *joins] if at == document["cursor"] + 1:
            steps[at - 1 :] = [step]
            while joined and joined[-1] >= at - 1:
                joined.pop()
            if joins:
                joined.append(at - 1)
        case _:
            return False
    document.update(zip(_PROGRESS, change[1:], strict=False))
    return True


def _set_aside(data: bytes) -> Path:
    path = home() / f"unfinished-damaged-{date.today()}-{secrets.token_hex(4)}.jsonl"
    write_atomically(path, data)
    return path
