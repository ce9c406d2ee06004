"""Unfinished games, kept move by move so that the next start can pick them up."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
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

    def __init__(self, slot: Slot, paused: bool) -> None:
        *earlier, latest = slot.games
        super().__init__(latest, paused)
        self.earlier.extend(earlier)
        for old, new in pairwise(slot.games):
            self._note_restart(old, new)
        self.slot = slot


def resume(
    board: B, warn: Warn = print, *, player: int | None = None, paused: bool = False
) -> Session[B] | None:
    """Return the latest unfinished game with the rules and settings of `board`, if there is one.

    Games that are open in another window are skipped. Give the session a `Journal` to go on
    storing its moves.

    Parameters
    ----------
    board : Rules
    warn : callable
        Told of each file that cannot be resumed whole.
    player : int, optional
        The side that the person must have in the game.
    paused : bool
        Whether the game begins paused.
    """
    slot = Slot.find_unfinished(kind_of(board), warn, player)
    return ResumedSession(slot, paused) if slot else None


class Journal:
    """Writes down each change to a session's games as it happens, and finds stored games for it.

    A restart shares the slot of the game that it replaces. Any other game has a slot of its own,
    so every game in `Session.waiting` is the latest of a slot, where the next start will find it.
    After a write has failed, each change tries again.

    Parameters
    ----------
    session : Session
        The journal adds itself to its observers, and sets its `Session.find_stored`.
    warn : callable
        Told once if the disk is read-only or full, and of each damaged file.
    """

    def __init__(self, session: Session[Any], warn: Warn) -> None:
        self._session, self._warn = session, warn
        self._history = session.history
        self._held: list[Slot] = []
        self._slot_of: WeakKeyDictionary[History[Any], Slot] = WeakKeyDictionary()
        self._unsavable: WeakSet[History[Any]] = WeakSet()  # games that hold what JSON cannot
        self._has_failed = False  # whether the disk has refused something that is still unwritten
        if isinstance(session, ResumedSession):
            self._hold(session.slot)
        session.observers.append(self._observe)
        session.find_stored = self._find_stored

    def write_clock(self) -> None:
        """Note a running clock, so that a killed game keeps the time since its last move."""
        if self._history.clock.running or self._has_failed:
            self._catch_up()
            self._write(self._history)

    def _hold(self, slot: Slot) -> None:
        self._held.append(slot)
        self._slot_of.update(dict.fromkeys(slot.games, slot))

    def _find_stored(self, board: B) -> History[B] | None:
        kind, player = kind_of(board), self._session.player
        for held in reversed(self._held):
            if held.kind == kind and held.has_unfinished(player):
                return held.latest
        if slot := Slot.find_unfinished(kind, self._warn, player):
            self._hold(slot)
            return slot.latest
        return None

    def _observe(self, event: Event) -> None:
        if event in _RESULTS:
            return
        if event is not Event.MOVE:  # an undo may have removed what could not be saved
            self._unsavable.discard(self._history)
        self._catch_up()
        if event is Event.SWITCH:
            self._leave(self._history)
            self._history = self._session.history
        self._write(self._history)
        if event is Event.CLOSE:
            for slot in self._held:
                slot.close()

    def _leave(self, history: History[Any]) -> None:
        """Write the last changes of a game that was left. If it is finished, delete its slot."""
        self._write(history)
        slot = self._slot_of.get(history)
        if slot and history.board.over:  # the games that it replaced go too, as they were given up
            slot.delete()
            self._held.remove(slot)
            for game in [game for game, held in self._slot_of.items() if held is slot]:
                del self._slot_of[game]

    def _catch_up(self) -> None:
        """Write what the disk has refused of games that have been left since."""
        if not self._has_failed:
            return
        self._has_failed = False
        for game in self._session.waiting:
            if game not in self._slot_of:
                self._write(game)
        for slot in self._held:
            for game, file in slot.games.items():
                with self._noting_failure(game):
                    file.flush()

    def _write(self, history: History[Any]) -> None:
        if history.is_untouched or history in self._unsavable:
            return
        with self._noting_failure(history):
            slot = self._slot_for(history)
            if slot is None:
                return
            has_file = history in slot.games
            if history is not slot.latest:
                slot.make_latest(history, keep=list(self._session.earlier))
            if has_file:
                slot.games[history].update()

    def _slot_for(self, history: History[Any]) -> Slot | None:
        """Return the slot in which a game belongs. A finished game is given no new one."""
        slot = self._slot_of.get(history)
        if slot is None and (replaced := self._session.replaced_by(history)):
            slot = self._slot_of.get(replaced)
        if slot and slot.latest is not history and slot.latest in self._session.waiting:
            # This game would hide one that the player has not given up, so it moves out.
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
    def _noting_failure(self, history: History[Any]) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._has_failed = True
            warn_of_disk(self._session, self._warn, error)
        except ValueError as error:
            self._unsavable.add(history)
            warn_of_disk(self._session, self._warn, error)
