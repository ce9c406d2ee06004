"""Unfinished games, kept move by move so that the next start can pick them up.

A game's file begins with a save, on one line. Each later line is one change to it.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..history import B, History
from ..session import Session
from .files import Warn, read_bytes, warn_of_disk, write_atomically
from .saves import MISFITS, from_document, to_document, to_line
from .slots import Shelf, folders_of, kind_of

#: Room for some three million moves.
MAX_MEGABYTES = 250
#: What a line of change holds, after the step that it adds, if any.
_PROGRESS = ("cursor", "clock", "clicks", "ended", "aid")


class Stack:
    """The games on a shelf, each with its file. The last is the one being played."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.files: dict[History[Any], Path] = {}

    @property
    def top(self) -> History[Any] | None:
        """The game being played."""
        return next(reversed(self.files), None)

    @property
    def is_finished(self) -> bool:
        """Whether there is nothing here to come back to."""
        return not self.top or self.top.board.over or not any(game.steps for game in self.files)

    def put_on_top(self, history: History[Any]) -> None:
        """Make `history` the game being played, and write it if it has no file."""
        path = self.shelf.next_file()
        if history in self.files:
            self.files[history].rename(path)
            del self.files[history]
        else:
            write_atomically(path, _first_line(history), sync=False)
        self.files[history] = path

    def keep_only(self, games: list[History[Any]]) -> None:
        """Delete the replaced games that undo cannot reach, or that are not worth reaching."""
        replaced = list(self.files)[:-1]
        # Playing a game to its end shows that the restarts before it were meant.
        meant = any(game.board.over for game in replaced)
        for game in replaced:
            if meant or game not in games or not game.steps:
                self.files.pop(game).unlink(missing_ok=True)


class ResumedSession(Session[B]):
    """A session read from a shelf, whose lock it holds for a `Journal` to take over."""

    def __init__(self, stack: Stack) -> None:
        *earlier, latest = stack.files
        super().__init__(latest)
        self.earlier.extend(earlier)
        self.stack = stack


def resume(board: B) -> Session[B] | None:
    """Return the latest unfinished game with the rules and settings of `board`, if there is one.

    Games that an open window has are passed over. Give the session a `Journal` to go on keeping it.
    """
    for folder in folders_of(kind_of(board)):
        try:
            stack = _read_stack(Shelf(folder))
        except (OSError, ValueError):  # in use, unreadable or from a newer version: leave it be
            continue
        if not stack.is_finished:
            return ResumedSession(stack)
        stack.shelf.discard()
    return None


class Journal:
    """Writes down each change to a session's games as it happens.

    Parameters
    ----------
    session : Session
        The journal adds itself to its listeners.
    warn : callable
        Told once if the disk is read-only or full.
    """

    def __init__(self, session: Session[Any], warn: Warn) -> None:
        self._session, self._warn = session, warn
        self._kind = kind_of(session.board)
        self._stacks = {self._kind: session.stack} if isinstance(session, ResumedSession) else {}
        self._history = session.history
        self._cursor = session.history.cursor
        self._behind: set[History[Any]] = set()  # games whose files missed a change
        session.listeners.append(self._hear)

    def _hear(self, event: str) -> None:
        if self._session.history is not self._history:
            self._write(self._history, "leave")
            self._history, self._kind = self._session.history, kind_of(self._session.board)
        if event not in ("win", "loss", "end"):
            self._write(self._history, event)
        self._cursor = self._history.cursor
        if event == "close":
            for stack in self._stacks.values():
                (stack.shelf.discard if stack.is_finished else stack.shelf.release)()

    def _write(self, history: History[Any], event: str) -> None:
        # Catching up costs a whole file, so a failing disk is not tried again at every move.
        if history in self._behind and event in ("move", "seek"):
            return
        try:
            self._bring_up_to_date(history, moved=event == "move")
            self._behind.discard(history)
        except (OSError, ValueError) as error:
            self._behind.add(history)
            failure = error if isinstance(error, OSError) else OSError(str(error))
            warn_of_disk(self._session, self._warn, failure)

    def _bring_up_to_date(self, history: History[Any], moved: bool) -> None:
        if self._kind not in self._stacks:
            if not history.steps:
                return
            self._stacks[self._kind] = Stack(Shelf.new(self._kind))
        stack = self._stacks[self._kind]
        if history is not stack.top:
            stack.put_on_top(history)
            stack.keep_only(list(self._session.earlier))
        elif history in self._behind or (moved and history.cursor != self._cursor + 1):
            # The second case: a listener before this one answered a move with its own.
            write_atomically(stack.files[history], _first_line(history), sync=False)
        else:
            with stack.files[history].open("r+b") as file:  # "ab" would revive a deleted file
                file.seek(0, os.SEEK_END)
                file.write(_change_line(history, moved))


def _first_line(history: History[Any]) -> bytes:
    return to_line(to_document(history) | {"id": history.id, "aid": history.aid})


def _change_line(history: History[Any], moved: bool) -> bytes:
    step = history.steps[history.cursor - 1] if moved else None
    clock = round(history.clock.elapsed, 3)
    return to_line([step, history.cursor, clock, history.clicks, history.ended, history.aid])


def _read_stack(shelf: Shelf) -> Stack:
    stack = Stack(shelf)
    try:
        paths = shelf.files()
        for path in paths[:-1]:
            with suppress(ValueError):  # a damaged old game must not cost the latest one
                stack.files[_read_game(path)] = path
        stack.files |= {_read_game(path): path for path in paths[-1:]}
    except (OSError, ValueError):
        shelf.release()
        raise
    return stack


def _read_game(path: Path) -> History[Any]:
    """Read a game's file, and cut off any end that a crash left half written."""
    data = read_bytes(path, MAX_MEGABYTES)
    try:
        (document, *changes), length = _whole_lines(data)
        steps = document["steps"]
        for change in changes:
            if change[0] is not None:
                steps[change[1] - 1 :] = change[:1]
        if changes:
            document.update(zip(_PROGRESS, changes[-1][1:], strict=True))
        # `aid` still bars this game from records, but the next must not follow from an old seed.
        history = from_document(document | {"known": False})
        history.id, history.aid = str(document["id"]), document["aid"] and str(document["aid"])
    except MISFITS as error:
        raise ValueError(f"the journal has the wrong shape: {error}") from None
    if length < len(data):
        write_atomically(path, data[:length])
    return history


def _whole_lines(data: bytes) -> tuple[list[Any], int]:
    """Return the values of the lines before the first broken one, and their length in bytes."""
    values, length = [], 0
    with suppress(ValueError):
        for line in data.split(b"\n")[:-1]:
            values.append(json.loads(line.decode()))
            length += len(line) + 1
    return values, length
