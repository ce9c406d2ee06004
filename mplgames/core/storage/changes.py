"""A change to a saved game as one short line, so that a move need not rewrite the whole save.

A line is ``[step, cursor, clock, clicks, ended, aid]``. Its step is null unless the change is a
move, and its aid is the game's `History.help_used`. A move that is joined to the one before has a
last item, ``true``.
"""

import json
from typing import Any

from ..history import History
from ..typed_json import to_line
from .boards import Document
from .saves import step_as_json

#: The fields of a save that a line holds, after its step.
_PROGRESS = ("cursor", "clock", "clicks", "ended", "aid")


def move_line(history: History[Any], number: int) -> bytes:
    """Return the line for a game's move of this `number`, counted from 1."""
    line = [step_as_json(history, number), number, *_counts(history)]
    if number - 1 in history.joined:
        line.append(True)
    return to_line(line)


def progress_line(history: History[Any]) -> bytes:
    """Return the line for any other change, such as an undo, a hint or the passing of time."""
    return to_line([None, history.cursor, *_counts(history)])


def apply_line(document: Document, line: bytes) -> bool:
    """Update a save with a line, and return whether the line made sense at this point."""
    try:
        change = json.loads(line.decode())
    except ValueError:
        return False
    steps = document["steps"]
    joined = document.setdefault("joined", [])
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


def _counts(history: History[Any]) -> list[Any]:
    return [round(history.clock.elapsed, 3), history.clicks, history.ended, history.help_used]
