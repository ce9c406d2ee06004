"""A sitting at one game after another, with undo across restarts."""

from collections import deque
from collections.abc import Callable
from typing import Any, Generic

from .history import B, History, Step
from .rules import Move

#: How many restarts can be undone.
KEPT_GAMES = 10


class Session(Generic[B]):
    """Follows every move on a board, and tells its listeners what happened.

    Parameters
    ----------
    history : History
        The game to begin with.

    Attributes
    ----------
    history : History
        The game being played.
    earlier : deque of History
        Games that a restart replaced, the latest last.
    listeners : list of callable
        Each is called with an event's name:

        ========  ==========================================================
        "move"    a step was appended; "win", "loss" and "end" may follow
        "win"     that step won
        "loss"    that step lost
        "end"     that step left no further move
        "seek"    undo or redo moved the cursor
        "switch"  `history` is another game: a restart, or its undo or redo
        "aid"     the game had its first help
        "pause"   `paused` changed
        "close"   the session is over
        ========  ==========================================================
    """

    def __init__(self, history: History[B]) -> None:
        self.history = history
        self.earlier: deque[History[B]] = deque(maxlen=KEPT_GAMES)
        self.listeners: list[Callable[[str], None]] = []
        self._later: list[History[B]] = []
        self._paused = False
        self._by_hand = False
        history.board.observe(self._moved)
        self._settle()

    @property
    def board(self) -> B:
        """The live board."""
        return self.history.board

    @property
    def paused(self) -> bool:
        """Whether the clock is held. Any move ends a pause."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._settle("pause")

    @property
    def can_undo(self) -> bool:
        """Whether there is a move or a restart to take back."""
        return self.history.cursor > 0 or bool(self.earlier)

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone move or restart to make again."""
        return self.history.cursor < len(self.history.steps) or bool(self._later)

    def play_by_hand(self, move: Move) -> bool:
        """Make a person's move. Moves that reach the board any other way count as help."""
        if not self.board.over:
            self.history.clicks += 1
        self._by_hand = True
        try:
            return self.board.play(move)
        finally:
            self._by_hand = False

    def note_aid(self, aid: str) -> None:
        """Bar this game from further records because of `aid`, such as "a hint"."""
        if self.history.aid is None:
            self.history.aid = aid
            self._tell("aid")

    def restart(self, board: B) -> None:
        """Begin a game on `board`. `undo` brings the present one back."""
        # An untouched game is not worth a place, or a few restarts would bury a long one.
        if self.history.steps or not self.earlier:
            self.earlier.append(self.history)
        self._later.clear()
        self._switch(History(board))

    def undo(self) -> bool:
        """Take back the last move or restart, and return whether there was one."""
        if self.history.cursor:
            self.note_aid("undo")
            self._seek(self.history.cursor - 1)
        elif self.earlier:
            self._later.append(self.history)
            self._switch(self.earlier.pop())
        else:
            return False
        return True

    def redo(self) -> bool:
        """Make the last undone move or restart again, and return whether there was one."""
        if self.history.cursor < len(self.history.steps):
            self._seek(self.history.cursor + 1)
        elif self._later:
            self.earlier.append(self.history)
            self._switch(self._later.pop())
        else:
            return False
        return True

    def close(self) -> None:
        """Stop the clock and let go of the board and the listeners."""
        self.history.clock.running = False
        self.board.unobserve(self._moved)
        self._tell("close")
        self.listeners.clear()

    def _moved(self, move: Move, outcomes: tuple[Any, ...]) -> None:
        # Cleared at once: a listener's own moves are not the person's.
        by_hand, self._by_hand = self._by_hand, False
        history, status = self.history, self.board.status
        history.append(Step(move, outcomes, round(history.clock.elapsed, 3)))
        if not by_hand:
            history.clicks += 1
            history.aid = history.aid or "moves made by code"
        self._later.clear()
        self._paused = False
        events = ["move"]
        if status != self._status and status in ("won", "lost"):
            history.ended = True
            events.append("win" if status == "won" else "loss")
        if self.board.over:
            events.append("end")
        self._settle(*events)

    def _seek(self, cursor: int) -> None:
        self.history.seek(cursor)
        self._paused = False
        self._settle("seek")

    def _switch(self, history: History[B]) -> None:
        self.history.clock.running = False
        self.board.unobserve(self._moved)
        self.history = history
        self.board.observe(self._moved)
        self._paused = False
        self._settle("switch")

    def _settle(self, *events: str) -> None:
        board, history = self.board, self.history
        self._status = board.status
        under_way = history.cursor > 0 and board.started and not board.over
        history.clock.running = under_way and not self._paused
        self._tell(*events)

    def _tell(self, *events: str) -> None:
        # Listener by listener: records and journals hear all of a move before a later
        # listener, such as a user's callback, can fail or restart the game.
        for listener in list(self.listeners):
            for event in events:
                listener(event)
