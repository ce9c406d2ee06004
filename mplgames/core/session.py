"""One game after another, with undo across restarts."""

from collections import deque
from collections.abc import Callable
from typing import Generic

from .history import B, Event, History
from .values import settings_key

#: How many restarts can be undone.
KEPT_GAMES = 10


class Session(Generic[B]):
    """Follows one game at a time, and tells its listeners what happened.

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
        Each is called with every `Event`.
    find_stored : callable
        Given a board, returns a stored unfinished game with its settings, or None.
    """

    def __init__(self, history: History[B]) -> None:
        self.history = history
        self.earlier: deque[History[B]] = deque(maxlen=KEPT_GAMES)
        self.listeners: list[Callable[[Event], None]] = []
        self.find_stored: Callable[[B], History[B] | None] = lambda board: None
        self._later: list[History[B]] = []
        self._settings_just_changed = False  # then undo takes back that, and not a move
        # The game with moves that was left last, for each set of settings.
        self._left: dict[str, History[B]] = {}
        history.listen(self._announce)

    @property
    def board(self) -> B:
        """The live board."""
        return self.history.board

    @property
    def can_undo(self) -> bool:
        """Whether there is a move or a restart to take back."""
        return self.history.cursor > 0 or bool(self.earlier)

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone move or restart to make again."""
        return self.history.cursor < len(self.history.steps) or bool(self._later)

    @property
    def is_latest_view(self) -> bool:
        """Whether no later session follows the same board."""
        return self.history.listeners[-1:] == [self._announce]

    def restart(self, board: B) -> None:
        """Begin a game on `board`. `undo` brings the present one back."""
        self.open(History.of(board))

    def retry(self, game: History[B]) -> None:
        """Begin a game again from its start. It sets no record."""
        again = History(game.board.same_game_from(game.start))
        again.help_used = "a retry"
        if game.id == self.history.id and not game.board.over:
            # Undo can bring the first try back, after the second has shown what it hides.
            self.history.help_used = self.history.help_used or again.help_used
        self.open(again)

    def change_settings(self, board: B) -> None:
        """Go back to the unfinished game with the settings of a new `board`, or begin on it."""
        key = settings_key(board.settings)
        if key == settings_key(self.board.settings):
            if self.board.over:
                self.restart(board)
            return
        if (left := self._left.get(key)) and left.under_way:
            self.open(left)
        else:
            stored = None if board.known else self.find_stored(board)
            self.open(stored or History.of(board))
        self._settings_just_changed = True

    def open(self, history: History[B]) -> None:
        """Go on to another game. `undo` brings the present one back."""
        if history is self.history:
            return
        if history in self.earlier:
            self.earlier.remove(history)
        # An untouched game is not worth a place, or a few restarts would bury a long one.
        if self.history.steps or not self.earlier:
            self.earlier.append(self.history)
        self._later.clear()
        self._switch(history)

    def undo(self, player: int | None = None) -> bool:
        """Take back the last move or restart, and return whether there was one.

        Given a `player`, go back to that player's last turn.
        """
        if self.history.cursor and not self._settings_just_changed:
            self.history.check_moves()
            self.history.note_help("undo")
            self._seek_turn(range(self.history.cursor - 1, -1, -1), player)
        elif self.earlier:
            self._later.append(self.history)
            self._switch(self.earlier.pop())
        else:
            return False
        return True

    def redo(self, player: int | None = None) -> bool:
        """Make the last undone move or restart again, and return whether there was one.

        Given a `player`, go on to that player's next turn.
        """
        if self.history.cursor < len(self.history.steps):
            self._seek_turn(range(self.history.cursor + 1, len(self.history.steps) + 1), player)
        elif self._later:
            self.earlier.append(self.history)
            self._switch(self._later.pop())
        else:
            return False
        return True

    def close(self) -> None:
        """Stop the clock and let go of the listeners. The history still follows its board."""
        self.history.stop_listening(self._announce)
        self._announce(Event.CLOSE)
        self.listeners.clear()

    def _seek_turn(self, cursors: range, player: int | None) -> None:
        """Seek the first of `cursors` that is outside a drag and `player`'s, or else the last."""
        history = self.history
        stops = (n for n in cursors if n not in history.joined)
        turns = (n for n in stops if player is None or history.board_at(n).to_move == player)
        history.seek(next(turns, cursors[-1]))

    def _switch(self, history: History[B]) -> None:
        if self.history.steps:
            self._left[settings_key(self.board.settings)] = self.history
        self.history.stop_listening(self._announce)
        self.history = history
        history.listen(self._announce)
        self._announce(Event.SWITCH)

    def _announce(self, *events: Event) -> None:
        if Event.MOVE in events:
            self._later.clear()
        if {Event.MOVE, Event.SEEK, Event.SWITCH}.intersection(events):
            self._settings_just_changed = False
        # Listener by listener: records and journals hear all of a move before a later
        # listener, such as a user's callback, can fail or restart the game.
        for listener in list(self.listeners):
            for event in events:
                listener(event)
