"""Unfinished games, kept move by move so that the next start can pick them up."""

import sys
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from ..history import B, Event, History
from ..session import Session
from .files import Warn, warn_of_disk
from .game_file import GameFile
from .slots import ResumeSlot, folders_of, kind_of

#: These come with a `Event.MOVE`, whose line already tells of them.
_RESULTS = (Event.WIN, Event.LOSS, Event.DRAW, Event.END)


class SlotGames:
    """The games in a slot, each with its file. The last replaced all the others."""

    def __init__(self, slot: ResumeSlot) -> None:
        self.slot = slot
        self.files: dict[History[Any], GameFile] = {}

    @property
    def latest(self) -> History[Any] | None:
        """The game that a resume gives."""
        return next(reversed(self.files), None)

    @property
    def is_finished(self) -> bool:
        """Whether there is nothing here to come back to."""
        return not self.latest or self.latest.board.over

    def make_latest(self, history: History[Any]) -> None:
        """Put `history` after the others, and write it if it has no file."""
        path = self.slot.next_file()
        if file := self.files.get(history):
            file.path = file.path.rename(path)
            del self.files[history]
        else:
            file = GameFile(history, path)
            file.write()
        self.files[history] = file

    def keep_only(self, games: list[History[Any]]) -> None:
        """Delete the replaced games that are not among `games`."""
        for game in list(self.files)[:-1]:
            if game not in games:
                self.files.pop(game).path.unlink(missing_ok=True)


class ResumedSession(Session[B]):
    """A session read from a slot, whose lock it holds for a `Journal` to take over."""

    def __init__(self, games: SlotGames) -> None:
        *earlier, latest = games.files
        super().__init__(latest)
        self.earlier.extend(earlier)
        self.games = games


def resume(board: B, warn: Warn | None = None) -> Session[B] | None:
    """Return the latest unfinished game with the rules and settings of `board`, if there is one.

    Games that an open window has are passed over. Give the session a `Journal` to go on keeping it.

    Parameters
    ----------
    board : Rules
    warn : callable, optional
        Told of each damaged file that is set aside. By default, that goes to standard error.
    """
    games = _take_stored(kind_of(board), warn or _print_warning)
    return ResumedSession(games) if games else None


class Journal:
    """Writes down each change to a session's games as it happens, and finds it stored ones.

    A restart shares the slot of the game that it replaces. Any other game has a slot of its own,
    so only a restart that is then played can cost an unfinished game.

    Parameters
    ----------
    session : Session
        The journal adds itself to its listeners, and sets its `Session.find_stored`.
    warn : callable
        Told once if the disk is read-only or full, and of each damaged file.
    """

    def __init__(self, session: Session[Any], warn: Warn) -> None:
        self._session, self._warn = session, warn
        self._history = session.history
        self._held: list[SlotGames] = []
        self._slot_of: WeakKeyDictionary[History[Any], SlotGames] = WeakKeyDictionary()
        self._behind: WeakSet[History[Any]] = WeakSet()  # games whose files missed a change
        if isinstance(session, ResumedSession):
            self._hold(session.games)
        session.listeners.append(self._hear)
        session.find_stored = self._find_stored

    def write_clock(self) -> None:
        """Note a running clock, so that a killed game keeps the time since its last move."""
        if self._history.clock.running:
            self._write(self._history, Event.SEEK)

    def _hold(self, games: SlotGames) -> None:
        self._held.append(games)
        self._slot_of.update(dict.fromkeys(games.files, games))

    def _find_stored(self, board: B) -> History[B] | None:
        kind = kind_of(board)
        for held in reversed(self._held):
            if held.slot.kind == kind and not held.is_finished:
                return held.latest
        if games := _take_stored(kind, self._warn):
            self._hold(games)
            return games.latest
        return None

    def _hear(self, event: Event) -> None:
        if self._session.history is not self._history:
            self._switch(self._history, self._session.history)
        if event not in _RESULTS:
            self._write(self._history, event)
        if event is Event.CLOSE:
            for games in self._held:
                if games.is_finished:
                    games.slot.discard()
                else:
                    games.slot.release()

    def _switch(self, old: History[Any], new: History[Any]) -> None:
        self._history = new
        self._write(old, Event.SWITCH)
        if not (games := self._slot_of.get(old)):
            return
        if games.is_finished:  # playing a game to its end shows that its restart was meant
            games.slot.discard()
            self._held.remove(games)
            for game in [game for game, held in self._slot_of.items() if held is games]:
                del self._slot_of[game]
        elif not new.steps and kind_of(new.board) == games.slot.kind:
            self._slot_of[new] = games

    def _write(self, history: History[Any], event: Event) -> None:
        # Catching up costs a whole file, so a failing disk is not tried again at every move.
        if not history.steps or (history in self._behind and event in (Event.MOVE, Event.SEEK)):
            return
        try:
            self._bring_up_to_date(history)
            self._behind.discard(history)
        except (OSError, ValueError) as error:
            self._behind.add(history)
            warn_of_disk(self._session, self._warn, error)

    def _bring_up_to_date(self, history: History[Any]) -> None:
        if history not in self._slot_of:
            if history.board.over:
                return
            self._held.append(SlotGames(ResumeSlot.new(kind_of(history.board))))
            self._slot_of[history] = self._held[-1]
        games = self._slot_of[history]
        had_file = history in games.files
        if history is not games.latest:
            games.make_latest(history)
            games.keep_only(list(self._session.earlier))
        if had_file and history in self._behind:
            games.files[history].write()
        elif had_file:
            games.files[history].append()


def _take_stored(kind: str, warn: Warn) -> SlotGames | None:
    """Lock and read the latest slot of this kind that has an unfinished game."""
    for folder in folders_of(kind):
        try:
            games = _read_slot(ResumeSlot(folder), warn)
        except (OSError, ValueError):  # in use, unreadable or from a newer version: leave it be
            continue
        if not games.is_finished:
            return games
        games.slot.discard()
    return None


def _read_slot(slot: ResumeSlot, warn: Warn) -> SlotGames:
    games = SlotGames(slot)
    try:
        for path in slot.files():
            if (file := GameFile.read(path, warn)) and file.history.steps:
                games.files[file.history] = file
    except (OSError, ValueError):
        slot.release()
        raise
    return games


def _print_warning(words: str) -> None:
    print(f"mplgames: {words}", file=sys.stderr)
