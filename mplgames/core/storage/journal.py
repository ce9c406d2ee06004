"""Unfinished games, kept move by move so that the next start can pick them up."""

from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from ..history import B, Event, History
from ..session import Session
from .files import Warn, warn_of_disk
from .slots import Slot, kind_of

#: These follow an `Event.MOVE`, which has already been written.
_RESULTS = (Event.WIN, Event.LOSS, Event.DRAW, Event.END)


class ResumedSession(Session[B]):
    """A session read from a slot, whose lock it holds for a `Journal` to take over."""

    def __init__(self, slot: Slot) -> None:
        *earlier, latest = slot.games
        super().__init__(latest)
        self.earlier.extend(earlier)
        self.slot = slot


def resume(board: B, warn: Warn = print) -> Session[B] | None:
    """Return the latest unfinished game with the rules and settings of `board`, if there is one.

    Games that are open in another window are skipped, and `warn` is told of each damaged file.
    Give the session a `Journal` to go on storing its moves.
    """
    slot = Slot.find_unfinished(kind_of(board), warn)
    return ResumedSession(slot) if slot else None


class Journal:
    """Writes down each change to a session's games as it happens, and finds stored games for it.

    A restart shares the slot of the game that it replaces. Any other game has a slot of its own,
    so an unfinished game is lost only by restarting it and playing on.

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
        self._held: list[Slot] = []
        self._slot_of: WeakKeyDictionary[History[Any], Slot] = WeakKeyDictionary()
        self._behind: WeakSet[History[Any]] = WeakSet()  # games whose files missed a change
        if isinstance(session, ResumedSession):
            self._hold(session.slot)
        session.listeners.append(self._hear)
        session.find_stored = self._find_stored

    def write_clock(self) -> None:
        """Note a running clock, so that a killed game keeps the time since its last move."""
        if self._history.clock.running:
            self._write(self._history, Event.SEEK)

    def _hold(self, slot: Slot) -> None:
        self._held.append(slot)
        self._slot_of.update(dict.fromkeys(slot.games, slot))

    def _find_stored(self, board: B) -> History[B] | None:
        kind = kind_of(board)
        for held in reversed(self._held):
            if held.kind == kind and not held.is_finished:
                return held.latest
        if slot := Slot.find_unfinished(kind, self._warn):
            self._hold(slot)
            return slot.latest
        return None

    def _hear(self, event: Event) -> None:
        if self._session.history is not self._history:
            self._switch(self._history, self._session.history)
        if event not in _RESULTS:
            self._write(self._history, event)
        if event is Event.CLOSE:
            for slot in self._held:
                slot.close()

    def _switch(self, old: History[Any], new: History[Any]) -> None:
        self._history = new
        self._write(old, Event.SWITCH)
        if not (slot := self._slot_of.get(old)):
            return
        if slot.is_finished:  # the games that it replaced go too: the restart was no accident
            slot.delete()
            self._held.remove(slot)
            for game in [game for game, held in self._slot_of.items() if held is slot]:
                del self._slot_of[game]
        elif not new.steps and kind_of(new.board) == slot.kind:
            self._slot_of[new] = slot

    def _write(self, history: History[Any], event: Event) -> None:
        # Catching up rewrites the whole file, so a failing disk is not tried again at every move.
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
            self._held.append(Slot.new(kind_of(history.board)))
            self._slot_of[history] = self._held[-1]
        slot = self._slot_of[history]
        file = slot.games.get(history)
        if history is not slot.latest:
            slot.make_latest(history, keep=list(self._session.earlier))
        if file and history in self._behind:
            file.write()
        elif file:
            file.append()
