"""One game from its first move: the board, the moves, the clock, and whether it had help."""

import copy
import secrets
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from math import prod
from reprlib import repr as brief
from time import perf_counter
from typing import Any, Generic, NamedTuple, Self, TypeVar

from .fingerprints import fingerprint
from .rules import ENDINGS, Move, Rules, is_built_in

B = TypeVar("B", bound=Rules)

#: Moves between kept copies of a small board. Undo replays from the nearest one.
CHECKPOINT = 64
#: A large board is copied less often, so that the copies hold only this many cells for each move.
CELLS_PER_MOVE = 32


class ReplayError(ValueError):
    """Playing a game's moves again did not give the boards that they gave at first."""

    def __init__(self, number: int, move: Move | None, fault: str = "gives another board") -> None:
        super().__init__(number, move, fault)
        self.number = number  #: The number of the move, from 1. It is 0 for the starting board.

    def __str__(self) -> str:
        number, move, fault = self.args
        if move is None:
            return "the rules now set up another board than this game began with: were they edited?"
        return (
            f"move {number}, {brief(move)}, {fault} when it is played again. Were the rules "
            "edited, or the board changed outside a move? A move must not depend on the time, the "
            "order of a set, a global variable or a random generator with no seed, such as "
            "default_rng(): use self.stable_rng(). A cache needs `cache` in its name"
        )


class Source(StrEnum):
    """Who made a move."""

    HAND = "hand"
    CODE = "code"
    AGENT = "agent"
    OPPONENT = "opponent"
    CLOCK = "clock"


class Event(StrEnum):
    """What the listeners of a history or a session are told."""

    MOVE = "move"  # a step was appended; a result and END may follow
    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"
    END = "end"  # that step left no further move
    SEEK = "seek"  # undo or redo moved the cursor
    HELP = "help"  # the game is about to have its first help
    PAUSE = "pause"  # `paused` changed
    SWITCH = "switch"  # the session went to another game: a restart, or its undo or redo
    CLOSE = "close"  # the session is over


_RESULT_EVENTS = {"won": Event.WIN, "lost": Event.LOSS, "drawn": Event.DRAW}
#: Moves that are made in the player's place count as help.
_HELP_FROM = {Source.CODE: "moves made by code", Source.AGENT: "moves made by an agent"}


class Step(NamedTuple):
    """A move, what chance decided in it, and the clock's reading when it was made."""

    move: Move
    outcomes: tuple[Any, ...]
    time: float


class Clock:
    """A stopwatch that starts out stopped, at `elapsed` seconds."""

    def __init__(self, elapsed: float = 0.0) -> None:
        self._banked = elapsed
        self._since: float | None = None

    @property
    def running(self) -> bool:
        """Whether time is being counted. Set it to start or stop."""
        return self._since is not None

    @running.setter
    def running(self, running: bool) -> None:
        if running != self.running:
            self._banked = round(self.elapsed, 3)  # as a save holds it
            self._since = perf_counter() if running else None

    @property
    def elapsed(self) -> float:
        """The seconds counted so far."""
        return self._banked + (0.0 if self._since is None else perf_counter() - self._since)


class History(Generic[B]):
    """The course of one game, from the state that `board` is in now.

    From its first `listen` on, it follows every move on the board for as long as the board lives.
    It keeps a fingerprint of a user's board after each move. Whatever plays moves again, such as
    undo, raises a `ReplayError` if it reaches another board.

    Parameters
    ----------
    board : Rules
    help_used : str, optional
        An advantage that the game has from its start, such as "a retry". By default, the board's.

    Attributes
    ----------
    board : Rules
        The live board. It stays the same object through undo and redo.
    steps : list of Step
        Every move, those that were undone and can be redone included.
    cursor : int
        How many of the steps the board has had.
    fingerprints : list of str or None
        Of the board at the start and after each step. Built-in rules need none.
    joined : set of int
        The places in `steps` of moves that are undone with the move before, as in one drag.
    clock : Clock
        Playing time. It runs only while something listens.
    clicks : int
        The player's attempts at a move, wasted ones included.
    opponent : str or None
        The name of the agent that it is played against. `play_against` sets this and the next.
    player : int
        The person's side against that opponent: 0 or 1.
    under_way : bool
        Whether play had begun and was not over, when the last move was finished.
    ended : bool
        Whether the game has ever had a result, whatever was undone since.
    id : str
        Tells this game from all others, in records and journals.
    listeners : list of callable
        What `listen` was given, the latest last.
    """

    def __init__(self, board: B, help_used: str | None = None) -> None:
        self.board = board
        self.steps: list[Step] = []
        self.cursor = 0
        self.fingerprints = [_fingerprint_of(board)]
        self.joined: set[int] = set()
        self.clock = Clock()
        self.clicks = 0
        self.opponent: str | None = None
        self.player = 0
        self.under_way = False
        self.ended = board.status in ENDINGS
        self.id = secrets.token_hex(8)
        self._spacing = max(CHECKPOINT, prod(board.shape) // CELLS_PER_MOVE)
        self._checkpoints = {0: board.copy()}
        self.listeners: list[Callable[..., None]] = []
        self._to_move = [board.to_move]  # at the start, and after each step
        self._help_used = help_used or board.help_used
        self._paused = False
        self._source, self._joins = Source.CODE, False  # of the move under way

    @classmethod
    def of(cls, board: B) -> "History[B]":
        """Return the history that follows `board`, or else a new one. A board has only one."""
        following = [each for each in board._observers if isinstance(each, cls)]
        return following[0] if following else cls(board)

    @property
    def start(self) -> B:
        """The board before the first step. Copy it before playing on it."""
        return self._checkpoints[0]

    @property
    def figures(self) -> dict[str, float]:
        """The board's `Rules.record_figures`, such as 3BV/s, for the present time and clicks."""
        return self.board.record_figures(self.clock.elapsed, self.clicks, self.start)

    @property
    def opening(self) -> int:
        """How many steps the opponent made before the person's first turn."""
        if self.opponent is None:
            return 0
        turns = (n for n, mover in enumerate(self._to_move) if mover != 1 - self.player)
        return next(turns, len(self.steps))

    @property
    def has_begun(self) -> bool:
        """Whether the board has had a move, apart from the opponent's `opening`."""
        return self.cursor > self.opening

    @property
    def is_untouched(self) -> bool:
        """Whether the game has never begun, so that nothing is lost by forgetting it."""
        return len(self.steps) <= self.opening

    @property
    def help_used(self) -> str | None:
        """The first help that the game had, such as "a hint". From then on it sets no record."""
        return self._help_used

    @property
    def paused(self) -> bool:
        """Whether the clock is held. In a figure, only `control.pause.Pause` sets this."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._announce(Event.PAUSE)

    def listen(self, listener: Callable[..., None], paused: bool = False) -> None:
        """Call ``listener(*events)`` after each change, with every `Event` that it caused.

        The clock starts with the first listener, unless that asks for the game to begin `paused`.
        """
        if self not in self.board._observers:
            self.board.observe(self)
        if not self.listeners:
            self._paused = paused
        self.listeners.append(listener)
        self._announce()

    def stop_listening(self, listener: Callable[..., None]) -> None:
        """Undo `listen`."""
        self.listeners = [other for other in self.listeners if other != listener]
        self._paused = self._paused and bool(self.listeners)
        self._announce()

    def play(self, move: Move, source: Source = Source.HAND, joins: bool = False) -> bool:
        """Make a move on behalf of `source`. Moves made straight on the board count as code's.

        A move that `joins` the one before is undone and redone with it.
        """
        if source is Source.HAND and not self.board.over:
            self.clicks += 1
        self._source, self._joins = source, joins
        try:
            return self.board.play(move)
        finally:
            self._source, self._joins = Source.CODE, False

    def note_help(self, words: str) -> None:
        """Bar this game from further records because of help, such as "a hint".

        The listeners are told, so a game that is under way counts as played.
        """
        if self._help_used is None:
            self.disqualify(words)
            call_all([partial(listener, Event.HELP) for listener in self.listeners])

    def disqualify(self, words: str) -> None:
        """Bar this game from further records, without counting it as played."""
        self._help_used = self._help_used or words

    def play_against(self, opponent: str | None, player: int) -> None:
        """Name the opponent and the person's side. A game counts only with those it began with."""
        is_same = opponent == self.opponent and (opponent is None or player == self.player)
        if self.steps and not is_same:
            self.disqualify("another opponent")
        if opponent is not None or not self.steps:
            self.opponent = opponent
            self.player = player

    def to_move_at(self, cursor: int) -> int | None:
        """Return whose turn it was after `cursor` steps."""
        return self._to_move[cursor]

    def append(self, step: Step) -> None:
        """Note a step that the board has just had, in place of any that were undone."""
        # First what can fail, so that an error leaves the history as it was.
        board_fingerprint, to_move = _fingerprint_of(self.board), self.board.to_move
        checkpoint = self.board.copy() if (self.cursor + 1) % self._spacing == 0 else None
        if self.cursor < len(self.steps):
            del self.steps[self.cursor :]
            del self.fingerprints[self.cursor + 1 :]
            del self._to_move[self.cursor + 1 :]
            self._checkpoints = self._checkpoints_so_far()
            self.joined = {at for at in self.joined if at < self.cursor}
        self.steps.append(step)
        self.fingerprints.append(board_fingerprint)
        self._to_move.append(to_move)
        if checkpoint is not None:
            self._checkpoints[self.cursor + 1] = checkpoint
        self.cursor += 1

    def board_at(self, cursor: int) -> B:
        """Return a separate board as it stood after `cursor` steps."""
        return self._played(cursor - cursor % self._spacing, cursor)

    def check_replay(self) -> None:
        """Raise `ReplayError` unless a user's rules can play every step again from the start."""
        if not is_built_in(type(self.board)):
            self._played(0, len(self.steps))

    def seek(self, cursor: int, help_words: str | None = None) -> None:
        """Put the live board where it stood after `cursor` steps.

        With `help_words`, such as "undo", that counts as help unless it fails.
        """
        board = self.board_at(cursor)
        if help_words:
            self.note_help(help_words)
        self.board.restore(board)
        self.cursor = cursor
        self._announce(Event.SEEK)

    def copy(self) -> Self:
        """Return the game so far on a board of its own, with a stopped clock and no listeners."""
        twin = copy.copy(self)
        twin.board, twin.clock = self.board.copy(), Clock(self.clock.elapsed)
        twin.steps, twin._checkpoints = self.steps[: self.cursor], self._checkpoints_so_far()
        twin.fingerprints = self.fingerprints[: self.cursor + 1]
        twin._to_move = self._to_move[: self.cursor + 1]
        twin.joined = {at for at in self.joined if at < self.cursor}
        twin.listeners, twin._paused = [], False
        return twin

    def __call__(self, move: Move, outcomes: tuple[Any, ...]) -> None:
        """Take note of a move, as an observer of the board."""
        # Reset at once, because a listener's own moves are not the player's.
        source, joins = self._source, self._joins
        self._source, self._joins = Source.CODE, False
        if source in _HELP_FROM:
            self.note_help(_HELP_FROM[source])
            self.clicks += 1
        self.append(Step(move, outcomes, round(self.clock.elapsed, 3)))
        if joins:
            self.joined.add(self.cursor - 1)
        events, status = [Event.MOVE], self.board.status
        if status != self._status and status in ENDINGS:
            self.ended = True
            events.append(_RESULT_EVENTS[status])
        if self.board.over:
            events.append(Event.END)
        self._announce(*events)

    def _played(self, checkpoint: int, cursor: int) -> B:
        board = self._checkpoints[checkpoint].copy()
        for number in range(checkpoint + 1, cursor + 1):
            play_again(board, self.steps[number - 1], number, self.fingerprints[number])
        return board

    def _checkpoints_so_far(self) -> dict[int, B]:
        return {at: board for at, board in self._checkpoints.items() if at <= self.cursor}

    def _announce(self, *events: Event) -> None:
        """Start or stop the clock to suit the board, then tell the listeners."""
        board = self.board
        self._status = board.status
        self.under_way = self.has_begun and board.started and not board.over
        self.clock.running = self.under_way and not self._paused and bool(self.listeners)
        call_all([partial(listener, *events) for listener in self.listeners])


def play_again(board: Rules, step: Step, number: int, expected: str | None) -> bool:
    """Play a game's step of this `number` again, and return whether it changed the board.

    Raises `ReplayError` unless the board then has the `expected` fingerprint, if there is one.
    """
    if expected is None:
        return board.play(step.move, step.outcomes)
    try:
        moved = board.play(step.move, step.outcomes)
    except Exception as error:  # the user's own code, which may have been edited
        raise ReplayError(number, step.move, f"raises {error!r:.100}") from error
    if not moved or fingerprint(board) != expected:
        raise ReplayError(number, step.move)
    return True


def status_for(board: Rules, player: int) -> str:
    """Return a board's status as one player sees it. The board's own is player 0's."""
    status = board.status
    return {"won": "lost", "lost": "won"}.get(status, status) if player == 1 else status


def call_all(callbacks: Sequence[Callable[[], object]]) -> None:
    """Call every function in order, even if one raises, and then raise the first error."""
    first_error: BaseException | None = None
    for callback in callbacks:
        try:
            callback()
        except BaseException as error:
            first_error = first_error or error
    if first_error:
        raise first_error


def _fingerprint_of(board: Rules) -> str | None:
    return None if is_built_in(type(board)) else fingerprint(board)
