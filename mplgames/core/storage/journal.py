"""The journal, which saves unfinished games move by move so that a later run can resume them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from ..history import B, Event, History
from ..session import Session
from .files import Warn, warn_not_saved
from .slots import Slot, kind_of

#: These events need no write, since they follow an `Event.MOVE` that was already written.
_RESULT_EVENTS = (Event.WIN, Event.LOSS, Event.DRAW, Event.END)


class ResumedSession(Session[B]):
    """A session of the games in a slot. It holds the slot's lock until a `Journal` takes over."""

    def __init__(self, slot: Slot, paused: bool) -> None:
        *earlier, latest = slot.games
        super().__init__(latest, paused)
        self.earlier.extend(earlier)
        for old, new in pairwise(slot.games):
            self._remember_restart(old, new)
        self.slot = slot


def resume(
    board: B, warn: Warn = print, *, player: int | None = None, paused: bool = False
) -> Session[B] | None:
    """Return the latest unfinished game with the rules and settings of `board`, if there is one.

    Games that are open in another window are skipped. Create a `Journal` for the returned session
    to continue saving its moves.

    Parameters
    ----------
    board : Rules
    warn : callable
        Called with a message for each file that cannot be resumed in full.
    player : int, optional
        If given, resume only a game in which the person plays this side.
    paused : bool
        If True, the game begins paused.
    """
    slot = Slot.find_unfinished(kind_of(board), warn, player)
    return ResumedSession(slot, paused) if slot else None


class Journal:
    """Saves each change to a session's games as it happens, and finds stored games to resume.

    A restart shares the slot of the game that it replaces. Any other game gets a new slot. So
    every game in `Session.waiting` is the latest game of some slot, where a later run will find
    it. A failed write is retried at each later change.

    Parameters
    ----------
    session : Session
        The journal adds itself to the session's observers, and sets `Session.find_stored`.
    warn : callable
        Called with a message once if the disk is read-only or full, and for each damaged file.
    """

    def __init__(self, session: Session[Any], warn: Warn) -> None:
        self._session = session
        self._warn = warn
        self._history = session.history
        self._held: list[Slot] = []  # the slots that this journal has locked
        self._slot_of: WeakKeyDictionary[History[Any], Slot] = WeakKeyDictionary()
        self._unsavable: WeakSet[History[Any]] = WeakSet()  # games that hold what JSON cannot
        self._has_failed = False  # True if a failed write has not been retried yet
        if isinstance(session, ResumedSession):
            self._adopt_slot(session.slot)
        session.observers.append(self._observe)
        session.find_stored = self._find_stored

    def write_clock(self) -> None:
        """Save the clock if it is running, so that a kill loses little of the playing time."""
        if self._history.clock.running or self._has_failed:
            self._retry_failed_writes()
            self._write_game(self._history)

    def _adopt_slot(self, slot: Slot) -> None:
        """Take charge of a locked slot and of the games in it."""
        self._held.append(slot)
        self._slot_of.update(dict.fromkeys(slot.games, slot))

    def _find_stored(self, board: B) -> History[B] | None:
        """Return the latest stored unfinished game with the settings of `board`, or None."""
        kind = kind_of(board)
        player = self._session.player
        for held in reversed(self._held):
            if held.kind == kind and held.has_unfinished(player):
                return held.latest
        slot = Slot.find_unfinished(kind, self._warn, player)
        if slot:
            self._adopt_slot(slot)
            return slot.latest
        return None

    def _observe(self, event: Event) -> None:
        """Update the journal in response to one of the session's events."""
        if event in _RESULT_EVENTS:
            return
        if event is not Event.MOVE:  # an undo may have removed what could not be saved
            self._unsavable.discard(self._history)
        self._retry_failed_writes()
        if event is Event.SWITCH:
            self._leave_game(self._history)
            self._history = self._session.history
        self._write_game(self._history)
        if event is Event.CLOSE:
            for slot in self._held:
                slot.close()

    def _leave_game(self, history: History[Any]) -> None:
        """Write the last changes of a game that the player left. Delete its slot if it is over."""
        self._write_game(history)
        slot = self._slot_of.get(history)
        if slot and history.board.over:  # this also deletes the games that were given up for it
            slot.delete()
            self._held.remove(slot)
            deleted_games = [game for game, held in self._slot_of.items() if held is slot]
            for game in deleted_games:
                del self._slot_of[game]

    def _retry_failed_writes(self) -> None:
        """After a failed write, try again for every game, including those that the player left."""
        if not self._has_failed:
            return
        self._has_failed = False
        for game in self._session.waiting:
            if game not in self._slot_of:
                self._write_game(game)
        for slot in self._held:
            for game, file in slot.games.items():
                with self._warning_on_failure(game):
                    file.flush()

    def _write_game(self, history: History[Any]) -> None:
        """Bring a game's file up to date, and make that game the latest in its slot."""
        if history.is_untouched or history in self._unsavable:
            return
        with self._warning_on_failure(history):
            slot = self._slot_for(history)
            if slot is None:
                return
            has_file = history in slot.games
            if history is not slot.latest:
                slot.make_latest(history, keep=list(self._session.earlier))
            if has_file:
                slot.games[history].update()

    def _slot_for(self, history: History[Any]) -> Slot | None:
        """Return a game's slot. If it has none, create one, or return None if the game is over."""
        slot = self._slot_of.get(history)
        if slot is None:
            replaced = self._session.replaced_by(history)
            if replaced:
                slot = self._slot_of.get(replaced)
        if slot and slot.latest is not history and slot.latest in self._session.waiting:
            # In this slot the game would hide a waiting game, so move it to a new slot.
            self._slot_of.pop(history, None)
            slot.remove(history)
            slot = None
        if slot is None:
            if history.board.over:
                return None
            slot = Slot.new(kind_of(history.board))
            self._held.append(slot)
        self._slot_of[history] = slot
        return slot

    @contextmanager
    def _warning_on_failure(self, history: History[Any]) -> Iterator[None]:
        """Turn a failure to save `history` into a warning.

        An OSError is retried later. A ValueError marks the game as impossible to save.
        """
        try:
            yield
        except OSError as error:
            self._has_failed = True
            warn_not_saved(self._session, self._warn, error)
        except ValueError as error:
            self._unsavable.add(history)
            warn_not_saved(self._session, self._warn, error)
