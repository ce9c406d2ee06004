"""One game after another, with undo across restarts."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic
from weakref import WeakKeyDictionary, ref

from .history import B, Event, History, call_all
from .labels import settings_key

#: How many restarts can be undone, and how many games with the same settings can wait.
KEPT_GAMES = 10

Listener = Callable[[Event], None]


class Session(Generic[B]):
    """Follows one game at a time, and tells its observers and listeners what happened.

    An unfinished game that is left waits to be played on. The player gives a game up only by
    restarting it, and then making a move in the new game.

    Parameters
    ----------
    history : History
        The game to begin with.
    paused : bool
        Whether that game begins paused.

    Attributes
    ----------
    history : History
        The game being played.
    earlier : deque of History
        The games that undo goes back to, the latest last.
    waiting : list of History
        Unfinished games that were left but not given up, the latest last.
    opponent : str or None
        The name of the agent that the person plays against.
    player : int
        The person's side against that opponent: 0 or 1.
    observers : list of callable
        Each is called with every `Event`, and must not change the game. So all observers, such as
        the records and the journal, see the same state, and their order does not matter.
    listeners : list of callable
        Each is called after the observers. A listener may move, restart or raise.
    find_stored : callable
        Given a board, returns a stored unfinished game with its settings, or None.
    disqualify_stored : callable
        Given a game's id and the name of some help, bars that game in the stored records.
    """

    def __init__(self, history: History[B], paused: bool = False) -> None:
        self.history = history
        self.earlier: deque[History[B]] = deque(maxlen=KEPT_GAMES)
        self.waiting: list[History[B]] = []
        self.opponent: str | None = None
        self.player = 0
        self.observers: list[Listener] = []
        self.listeners: list[Listener] = []
        self.find_stored: Callable[[B], History[B] | None] = lambda board: None
        self.disqualify_stored: Callable[[str, str], None] = lambda game_id, words: None
        self._later: list[History[B]] = []
        self._settings_just_changed = False  # then undo takes back that, and not a move
        # The game that each restart replaced. Both are weak, or every game would stay in memory.
        self._replaced: WeakKeyDictionary[History[B], ref[History[B]]] = WeakKeyDictionary()
        history.listen(self._announce, paused)

    @property
    def board(self) -> B:
        """The live board."""
        return self.history.board

    @property
    def can_undo(self) -> bool:
        """Whether there is a move or a restart to take back."""
        return self.history.has_begun or bool(self.earlier)

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone move or restart to make again."""
        return self.history.cursor < len(self.history.steps) or bool(self._later)

    @property
    def is_latest_view(self) -> bool:
        """Whether no later session follows the same board."""
        return self.history.listeners[-1:] == [self._announce]

    def play_against(self, opponent: str | None, player: int = 0) -> None:
        """Name the opponent, and the person's side, in this game and in those to come."""
        self.opponent = opponent
        self.player = player
        self.history.play_against(opponent, player)

    def replaced_by(self, history: History[B]) -> History[B] | None:
        """Return the game that was restarted to make `history`, if there is one."""
        reference = self._replaced.get(history)
        return reference() if reference else None

    def disqualify(self, game: History[B], words: str) -> None:
        """Bar an unfinished game from further records, given that game or a record of it.

        The game may be in this session, in a journal, or open in another window. `words` names
        the help, such as "a review".
        """
        for known in (self.history, *self.earlier, *self._later, *self.waiting):
            if known.id == game.id and not known.board.over:
                known.disqualify(words)
        if game.id != self.history.id and not game.board.over:
            self.disqualify_stored(game.id, words)

    # Going to another game

    def restart(self, board: B) -> None:
        """Begin a game on `board`. `undo` brings the present one back."""
        self._replace_with(History.of(board))

    def retry(self, game: History[B]) -> None:
        """Begin any game again from its start. The retry sets no record.

        Retrying the current game is a restart. Retrying any other `History`, even the record of
        the current game, leaves the current game waiting.
        """
        # Undo can bring the first try back, after the second has shown what the board hides.
        self.disqualify(game, "a retry")
        again = History(game.board.same_game_from(game.start), help_used="a retry")
        if game is self.history:
            self._replace_with(again)
        else:
            self.open(again)

    def change_settings(self, board: B) -> None:
        """Go back to the unfinished game with the settings of a new `board`, or begin on it."""
        if _same_settings(board, self.board) and not self.board.over:
            return
        waiting = self._waiting_like(board)
        unfinished = waiting[-1] if waiting else None
        if unfinished is None and not board.known:
            unfinished = self.find_stored(board)
        game = unfinished or History.of(board)
        self.open(game)
        self._settings_just_changed = self.history is game and not game.is_untouched

    def open(self, history: History[B]) -> None:
        """Go on to another game. `undo` brings the present one back."""
        present = self.history
        if history is present:
            return
        if history in self.earlier:
            self.earlier.remove(history)
        # Untouched games must not bury a long one. One is kept only as the way back from a game
        # under way, or if there is no other game to go back to.
        if not present.is_untouched or not self.earlier:
            self.earlier.append(present)
        elif not history.is_untouched:
            for game in [game for game in self.earlier if game.is_untouched]:
                self.earlier.remove(game)
            self.earlier.append(present)
        self._later.clear()
        self._switch(history)

    def undo(self) -> bool:
        """Take back the last move or restart, and return whether there was one.

        Against an opponent, go back to the person's last turn.
        """
        history = self.history
        if history.has_begun and not self._settings_just_changed:
            cursors = range(history.cursor - 1, history.opening - 1, -1)
            history.seek(self._first_stop(cursors), help_words="undo")
        elif self.earlier:
            self._later.append(history)
            self._switch(self.earlier.pop())
        else:
            return False
        return True

    def redo(self) -> bool:
        """Make the last undone move or restart again, and return whether there was one.

        Against an opponent, go on to the person's next turn.
        """
        history = self.history
        if history.cursor < len(history.steps):
            history.seek(self._first_stop(range(history.cursor + 1, len(history.steps) + 1)))
        elif self._later:
            self.earlier.append(history)
            self._switch(self._later.pop())
        else:
            return False
        return True

    def close(self) -> None:
        """Stop the clock and let go of the listeners. The history still follows its board."""
        self.history.stop_listening(self._announce)
        try:
            self._announce(Event.CLOSE)
        finally:
            self.observers.clear()
            self.listeners.clear()

    def _first_stop(self, cursors: range) -> int:
        """Return the first of `cursors` that is the person's turn outside a drag, or the last."""
        for cursor in cursors:
            is_own_turn = self.opponent is None or self.history.to_move_at(cursor) == self.player
            if is_own_turn and cursor not in self.history.joined:
                return cursor
        return cursors[-1]

    def _replace_with(self, history: History[B]) -> None:
        """Go on to a new game. With the same settings, it takes the place of the present one."""
        present = self.history
        old = self.replaced_by(present) if present.is_untouched else present
        if old and history.is_untouched and _same_settings(history.board, present.board):
            self._note_restart(old, history)
        self.open(history)

    def _note_restart(self, old: History[B], new: History[B]) -> None:
        self._replaced[new] = ref(old)

    def _waiting_like(self, board: B) -> list[History[B]]:
        return [game for game in self.waiting if _same_settings(game.board, board)]

    def _switch(self, history: History[B]) -> None:
        old = self.history
        old.stop_listening(self._announce)
        if history in self.waiting:
            self.waiting.remove(history)
        if old.has_begun and not old.board.over:
            self.waiting.append(old)
            for game in self._waiting_like(old.board)[:-KEPT_GAMES]:
                self.waiting.remove(game)
        self.history = history
        history.play_against(self.opponent, self.player)
        history.listen(self._announce)
        self._announce(Event.SWITCH)

    def _note_what_is_given_up(self, has_moved: bool) -> None:
        """Give up the game that the present one replaced. A move takes a replaced game back."""
        replaced = self.replaced_by(self.history)
        if replaced in self.waiting and not self.history.is_untouched:
            self.waiting.remove(replaced)
        if has_moved:
            for game in [game for game, old in self._replaced.items() if old() is self.history]:
                del self._replaced[game]

    def _announce(self, *events: Event) -> None:
        # An opponent's opening is no choice of the player's, so it leaves a restart to be redone.
        if Event.MOVE in events and self.history.has_begun:
            self._later.clear()
        if {Event.MOVE, Event.SEEK, Event.SWITCH}.intersection(events):
            self._settings_just_changed = False
            self._note_what_is_given_up(has_moved=Event.MOVE in events)
        callbacks = [*self.observers, *self.listeners]
        call_all([partial(callback, event) for callback in callbacks for event in events])


def _same_settings(board: B, other: B) -> bool:
    return settings_key(board.settings) == settings_key(other.settings)
