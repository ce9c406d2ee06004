"""A sequence of games, with undo and redo across restarts."""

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
    """Holds the current game and the earlier games, and sends each `Event` to callbacks.

    When the player leaves an unfinished game, that game *waits*: it can be continued later. The
    player gives a game up only by restarting it and then making a move in the new game.

    Parameters
    ----------
    history : History
        The first game.
    paused : bool
        If True, the first game begins paused.

    Attributes
    ----------
    history : History
        The current game.
    earlier : deque of History
        The games that undo goes back to, oldest first.
    waiting : list of History
        Unfinished games that were left but not given up, oldest first.
    opponent : str or None
        The name of the agent that the person plays against.
    player : int
        The person's side against that opponent: 0 or 1.
    observers : list of callable
        Callbacks that receive every `Event` and must not change the game. All observers, such as
        the records and the journal, therefore see the same state, whatever their order.
    listeners : list of callable
        Callbacks that run after the observers. A listener may make a move, restart or raise.
    find_stored : callable
        Given a board, returns a stored unfinished game with the same settings, or None.
    disqualify_stored : callable
        Given a game's id and a description of some help, freezes that game's stored record.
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
        self._later: list[History[B]] = []  # the games that redo goes forward to
        # If True, undo takes back the change of settings instead of the current game's last move.
        self._settings_just_changed = False
        # Maps each game begun by a restart to the game that it replaced. Keys and values are weak
        # references, or every game would stay in memory.
        self._replaced: WeakKeyDictionary[History[B], ref[History[B]]] = WeakKeyDictionary()
        history.listen(self._notify, paused)

    @property
    def board(self) -> B:
        """The live board."""
        return self.history.board

    @property
    def can_undo(self) -> bool:
        """True if there is a move or a restart to undo."""
        return self.history.has_begun or bool(self.earlier)

    @property
    def can_redo(self) -> bool:
        """True if there is an undone move or restart to redo."""
        return self.history.cursor < len(self.history.steps) or bool(self._later)

    @property
    def is_newest_on_board(self) -> bool:
        """True if this session is the most recent of the sessions that share its board."""
        return self.history.listeners[-1:] == [self._notify]

    def play_against(self, opponent: str | None, player: int = 0) -> None:
        """Set the opponent's name and the person's side, for the current game and later games."""
        self.opponent = opponent
        self.player = player
        self.history.play_against(opponent, player)

    def replaced_by(self, history: History[B]) -> History[B] | None:
        """Return the game that `history` replaced in a restart, or None."""
        reference = self._replaced.get(history)
        return reference() if reference else None

    def disqualify(self, game: History[B], words: str) -> None:
        """Disqualify an unfinished game from further records, given that game or a record of it.

        The game may be in this session, in a journal, or open in another window. `words`
        describes the help, such as "a review".
        """
        for known in (self.history, *self.earlier, *self._later, *self.waiting):
            if known.id == game.id and not known.board.over:
                known.disqualify(words)
        if game.id != self.history.id and not game.board.over:
            self.disqualify_stored(game.id, words)

    # Switching games

    def restart(self, board: B) -> None:
        """Begin a new game on `board`. `undo` brings the current game back."""
        self._replace_with(History.of(board))

    def retry(self, game: History[B]) -> None:
        """Begin any game again from its start. The retry sets no record.

        Retrying the current game is a restart. Retrying any other `History`, even the record of
        the current game, leaves the current game waiting.
        """
        # Undo can bring the first try back, after the second try has revealed the board.
        self.disqualify(game, "a retry")
        second_try = History(game.board.same_game_from(game.start), help_used="a retry")
        if game is self.history:
            self._replace_with(second_try)
        else:
            self.open(second_try)

    def change_settings(self, board: B) -> None:
        """Switch to an unfinished game with the settings of `board`, or else play on `board`."""
        if _same_settings(board, self.board) and not self.board.over:
            return
        waiting = self._waiting_with_settings(board)
        unfinished = waiting[-1] if waiting else None
        if unfinished is None and not board.known:
            unfinished = self.find_stored(board)
        game = unfinished or History.of(board)
        self.open(game)
        self._settings_just_changed = self.history is game and not game.is_untouched

    def open(self, history: History[B]) -> None:
        """Switch to another game without giving up the current game, which `undo` brings back."""
        current = self.history
        if history is current:
            return
        if history in self.earlier:
            self.earlier.remove(history)
        # Untouched games must not push a long game out of `earlier`. So an untouched game is kept
        # only if `earlier` is empty, or as the way back from a game that has moves.
        if not current.is_untouched or not self.earlier:
            self.earlier.append(current)
        elif not history.is_untouched:
            untouched = [game for game in self.earlier if game.is_untouched]
            for game in untouched:
                self.earlier.remove(game)
            self.earlier.append(current)
        self._later.clear()
        self._switch_to(history)

    def undo(self) -> bool:
        """Undo the last move or restart. Return False if there is nothing to undo.

        Against an opponent, go back to the person's last turn.
        """
        history = self.history
        if history.has_begun and not self._settings_just_changed:
            cursors = range(history.cursor - 1, history.opening - 1, -1)
            history.seek(self._first_stop(cursors), help_words="undo")
        elif self.earlier:
            self._later.append(history)
            self._switch_to(self.earlier.pop())
        else:
            return False
        return True

    def redo(self) -> bool:
        """Redo the last undone move or restart. Return False if there is nothing to redo.

        Against an opponent, go forward to the person's next turn.
        """
        history = self.history
        if history.cursor < len(history.steps):
            cursors = range(history.cursor + 1, len(history.steps) + 1)
            history.seek(self._first_stop(cursors))
        elif self._later:
            self.earlier.append(history)
            self._switch_to(self._later.pop())
        else:
            return False
        return True

    def close(self) -> None:
        """Stop the clock, send `Event.CLOSE` and remove the callbacks. Moves are still recorded."""
        self.history.stop_listening(self._notify)
        try:
            self._notify(Event.CLOSE)
        finally:
            self.observers.clear()
            self.listeners.clear()

    def _first_stop(self, cursors: range) -> int:
        """Return the first of `cursors` at which undo or redo may stop, or else the last cursor.

        Undo and redo stop on the person's turn, and never between two joined moves.
        """
        for cursor in cursors:
            is_own_turn = self.opponent is None or self.history.to_move_at(cursor) == self.player
            if is_own_turn and cursor not in self.history.joined:
                return cursor
        return cursors[-1]

    def _replace_with(self, history: History[B]) -> None:
        """Switch to a new game. If the settings are the same, the switch counts as a restart."""
        current = self.history
        old = self.replaced_by(current) if current.is_untouched else current
        if old and history.is_untouched and _same_settings(history.board, current.board):
            self._remember_restart(old, history)
        self.open(history)

    def _remember_restart(self, old: History[B], new: History[B]) -> None:
        """Remember that a restart replaced the game `old` with the game `new`."""
        self._replaced[new] = ref(old)

    def _waiting_with_settings(self, board: B) -> list[History[B]]:
        """Return the waiting games that have the settings of `board`, oldest first."""
        return [game for game in self.waiting if _same_settings(game.board, board)]

    def _switch_to(self, history: History[B]) -> None:
        """Make `history` the current game. If the previous game is unfinished, it waits."""
        old = self.history
        old.stop_listening(self._notify)
        if history in self.waiting:
            self.waiting.remove(history)
        if old.has_begun and not old.board.over:
            self.waiting.append(old)
            for game in self._waiting_with_settings(old.board)[:-KEPT_GAMES]:
                self.waiting.remove(game)
        self.history = history
        history.play_against(self.opponent, self.player)
        history.listen(self._notify)
        self._notify(Event.SWITCH)

    def _give_up_replaced_game(self, has_moved: bool) -> None:
        """Drop the game that the current game replaced, once the current game has a move.

        If the player `has_moved` in a game that was itself replaced, that restart is forgotten.
        """
        replaced = self.replaced_by(self.history)
        if replaced in self.waiting and not self.history.is_untouched:
            self.waiting.remove(replaced)
        if has_moved:
            replacements = [new for new, old in self._replaced.items() if old() is self.history]
            for game in replacements:
                del self._replaced[game]

    def _notify(self, *events: Event) -> None:
        """Update the session after `events`, then call the observers and then the listeners."""
        # A move discards the undone restarts, unless the move is the opponent's opening.
        if Event.MOVE in events and self.history.has_begun:
            self._later.clear()
        if {Event.MOVE, Event.SEEK, Event.SWITCH}.intersection(events):
            self._settings_just_changed = False
            self._give_up_replaced_game(has_moved=Event.MOVE in events)
        callbacks = [*self.observers, *self.listeners]
        call_all([partial(callback, event) for callback in callbacks for event in events])


def _same_settings(board: B, other: B) -> bool:
    """Return True if two boards have equal settings."""
    return settings_key(board.settings) == settings_key(other.settings)
