"""The file of one unfinished game.

It begins with a save, on one line. Each later line is one of:

- a change, ``[step, cursor, clock, clicks, ended, aid]``, whose step is null unless it is a move;
- a snapshot, ``{"at": steps, ...}``, of the board, so that reading need not play every move again;
- ``{"crc": number}``, a checksum of all before it, without which no snapshot is trusted.
"""

import json
import os
import secrets
import zlib
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, Self

from ..history import History, Step
from ..values import to_line
from . import saves
from .boards import Document, board_from, state_document
from .files import Warn, home, read_bytes, without_garbage_collection, write_atomically

#: Room for some three million moves.
MAX_MEGABYTES = 250
#: One in so many of a history's checkpoints is written as a snapshot.
CHECKPOINTS_PER_SNAPSHOT = 8
#: What a line of change holds, after its step.
_PROGRESS = ("cursor", "clock", "clicks", "ended", "aid")
_CRC = b'{"crc":'


class GameFile:
    """A game, and the file that follows it.

    Attributes
    ----------
    history : History
    path : Path
    """

    def __init__(self, history: History[Any], path: Path) -> None:
        self.history, self.path = history, path
        self._note_place()
        self._crc = 0
        self._snapshots = 0  # how many the file has, of the present line of play

    @classmethod
    def read(cls, path: Path, warn: Warn) -> Self | None:
        """Read as much of a file as is sound. A damaged original is set aside, and `warn` told.

        Raises OSError or `saves.NewerFormatError` for a file that must be left as it is.
        """
        try:
            data = read_bytes(path, MAX_MEGABYTES)
        except ValueError as error:
            raise OSError(str(error)) from None
        try:
            with saves.checking_shape(), without_garbage_collection():
                history, snapshots, is_whole = _read_game(data)
        except saves.NewerFormatError:
            raise
        except ValueError as error:
            aside = _set_aside(data)
            path.unlink()
            warn(f"An unfinished game cannot be read ({error}), and is set aside as {aside}")
            return None
        file = cls(history, path)
        file._crc, file._snapshots = zlib.crc32(data), snapshots
        if not is_whole:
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
        line = to_line(saves.to_document(history) | {"id": history.id, "aid": history.aid})
        self._crc = self._snapshots = 0
        write_atomically(self.path, self._with_snapshots(line), sync=False)

    def append(self) -> None:
        """Add what has changed since the file was last written."""
        history, steps = self.history, self.history.steps
        moved = _step(steps, len(steps)) is not self._last_step
        if moved:
            is_next = history.cursor == len(steps) == self._cursor + 1
            if not is_next or _step(steps, self._cursor) is not self._step_at_cursor:
                self.write()  # a listener has answered a change with one of its own
                return
            self._snapshots = min(self._snapshots, self._cursor // _snapshot_spacing(history))
        with self.path.open("r+b") as file:  # "ab" would revive a deleted file
            file.seek(0, os.SEEK_END)
            file.write(self._with_snapshots(_change_line(history, moved)))

    def _with_snapshots(self, data: bytes) -> bytes:
        """Add any snapshots that are due to what is about to be written, and take note of it."""
        history, spacing = self.history, _snapshot_spacing(self.history)
        due = range((self._snapshots + 1) * spacing, len(history.steps) + 1, spacing)
        if due:
            # A board that cannot be described is reached by its moves.
            with suppress(ValueError, *saves.MISFITS):
                snapshots = [{"at": at} | state_document(history.board_at(at)) for at in due]
                data += b"".join(map(to_line, snapshots))
                data += to_line({"crc": zlib.crc32(data, self._crc)})
        self._snapshots += len(due)
        self._crc = zlib.crc32(data, self._crc)
        self._note_place()
        return data

    def _note_place(self) -> None:
        steps, self._cursor = self.history.steps, self.history.cursor
        self._last_step, self._step_at_cursor = _step(steps, len(steps)), _step(steps, self._cursor)


def _step(steps: list[Step], number: int) -> Step | None:
    return steps[number - 1] if number else None


def _snapshot_spacing(history: History[Any]) -> int:
    return history.spacing * CHECKPOINTS_PER_SNAPSHOT


def _change_line(history: History[Any], moved: bool) -> bytes:
    step = history.steps[history.cursor - 1] if moved else None
    clock = round(history.clock.elapsed, 3)
    return to_line([step, history.cursor, clock, history.clicks, history.ended, history.aid])


def _read_game(data: bytes) -> tuple[History[Any], int, bool]:
    """Return the game as far as it is sound, its number of snapshots, and whether that is all."""
    lines = _parse_lines(data)
    if not lines:
        raise ValueError("its first line is broken")
    # `aid` still bars this game from records, but the next must not follow from an old seed.
    document = lines[0] | {"known": False}
    history = saves.start_history(document)
    snapshots, applied = _apply_lines(document, lines[1:])
    steps, is_sound = document["steps"], _has_right_checksum(data)
    if is_sound and snapshots:
        start = {name: value for name, value in document.items() if name != "extra"}
        history.skip_ahead(
            [
                Step(saves.frozen(m), saves.frozen(o), time)
                for m, o, time in steps[: max(snapshots)]
            ],
            {at: board_from(start | snapshot) for at, snapshot in snapshots.items()},
        )
    try:
        saves.replay(history, steps[history.cursor :])
    except ValueError:
        is_sound = False
        history.seek(history.cursor)  # the illegal move may have been half made
        document["cursor"] = min(document["cursor"], history.cursor)
    saves.set_progress(history, document)
    history.id, history.aid = str(document["id"]), document["aid"] and str(document["aid"])
    is_sound = is_sound and 1 + applied == data.count(b"\n")
    if not is_sound:  # what was lost may have included help, and the clock has gone back
        history.aid = history.aid or "a damaged file"
    return history, len(snapshots), is_sound and data.endswith(b"\n")


def _parse_lines(data: bytes) -> list[Any]:
    """Return the values of the whole lines before the first broken one."""
    lines = data.split(b"\n")[:-1]
    with suppress(ValueError):  # all at once is several times faster
        if len(values := json.loads(b"[" + b",".join(lines) + b"]")) == len(lines):
            return list(values)
    values = []
    with suppress(ValueError):
        for line in lines:
            values.append(json.loads(line.decode()))
    return list(values)


def _apply_lines(document: Document, lines: list[Any]) -> tuple[dict[int, Document], int]:
    """Bring a save up to date, until a line makes no sense.

    Returns the snapshots that still hold and that a checksum follows, and how many lines were used.
    """
    steps, applied = document["steps"], 0
    snapshots: dict[int, Document] = {}
    unchecked: dict[int, Document] = {}
    cursor, latest = document["cursor"], None
    for line in lines:
        match line:
            case [None, int(at), _, _, _, _] if 0 <= at <= len(steps):
                cursor, latest = at, line
            case [step, at, _, _, _, _] if at == cursor + 1:
                if cursor < len(steps):
                    del steps[cursor:]
                    snapshots = {n: each for n, each in snapshots.items() if n <= cursor}
                    unchecked.clear()
                steps.append(step)
                cursor, latest = at, line
            case {"at": int(at)}:
                unchecked[at] = line
            case {"crc": _}:
                snapshots |= unchecked
            case _:
                break
        applied += 1
    if latest:
        document.update(zip(_PROGRESS, latest[1:], strict=True))
    return snapshots, applied


def _has_right_checksum(data: bytes) -> bool:
    """Return whether the last checksum on a whole line is right, if there is any."""
    place = data.rfind(b"\n" + _CRC, 0, data.rfind(b"\n")) + 1
    return not place or data.startswith(to_line({"crc": zlib.crc32(data[:place])}), place)


def _set_aside(data: bytes) -> Path:
    path = home() / f"unfinished-damaged-{date.today()}-{secrets.token_hex(4)}.jsonl"
    write_atomically(path, data)
    return path
