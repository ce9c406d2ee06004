"""A change to a saved game as one short line of JSON, so that a move need not rewrite the save.

A line is ``[step, cursor, clock, clicks, ended, aid]``. ``step`` is null unless the change is a
move, and ``aid`` is the game's `History.help_used`. A move that is joined to the previous move has
one more item, ``true``.
"""

import json
from typing import Any

from ..history import History
from ..typed_json import to_line
from .boards import Document
from .saves import step_as_json

#: The fields of a save that a line holds, after the step.
_PROGRESS_FIELDS = ("cursor", "clock", "clicks", "ended", "aid")


def move_line(history: History[Any], number: int) -> bytes:
    """Return the line that records move `number` of a game. Moves are numbered from 1."""
    line = [step_as_json(history, number), number, *_progress_values(history)]
    if number - 1 in history.joined:
        line.append(True)
    return to_line(line)


def progress_line(history: History[Any]) -> bytes:
    """Return the line for a change that is not a move, such as an undo, a hint or a later time."""
    return to_line([None, history.cursor, *_progress_values(history)])


def apply_line(document: Document, line: bytes) -> bool:
    """Apply a line to a save in place. Return False if the line is malformed or out of order."""
    try:
        change = json.loads(line.decode())
    except ValueError:
        return False
    steps = document["steps"]
    joined = document.setdefault("joined", [])
    match change:
        case {"at": _} | {"crc": _}:  # a snapshot or a checksum, from an earlier release
            return True
        case [None, int(cursor), _, _, _, _] if 0 <= cursor <= len(steps):
            pass
        case [step, int(cursor), _, _, _, _, *joins] if cursor == document["cursor"] + 1:
            index = cursor - 1
            steps[index:] = [step]  # a new move discards any undone moves
            while joined and joined[-1] >= index:
                joined.pop()
            if joins:
                joined.append(index)
        case _:
            return False
    document.update(zip(_PROGRESS_FIELDS, change[1:], strict=False))
    return True


def _progress_values(history: History[Any]) -> list[Any]:
    """Return the items that follow the cursor in a line: clock, clicks, ended and aid."""
    return [round(history.clock.elapsed, 3), history.clicks, history.ended, history.help_used]
