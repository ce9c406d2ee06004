"""The history of one game: its board, its moves, its clock, and any help that the player used."""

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

#: A checkpoint is a copy of the board. Undo replays the moves since the nearest checkpoint.
#: This is the number of moves between the checkpoints of a small board.
CHECKPOINT_INTERVAL = 64
#: A large board is copied less often, so that its checkpoints store only this many cells per move.
CELLS_PER_MOVE = 32


class ReplayError(ValueError):
    """Replaying a game's moves did not reproduce the original boards."""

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
    """A kind of change, passed to the callbacks of a `History` or a `Session`."""

    MOVE = "move"  # a move was made; WIN, LOSS, DRAW or END may follow
    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"
    END = "end"  # the game is over: no further move is possible
    SEEK = "seek"  # undo or redo moved the cursor
    HELP = "help"  # the player used help for the first time in this game
    PAUSE = "pause"  # `paused` changed
    SWITCH = "switch"  # the session changed to another game, as after a restart
    CLOSE = "close"  # the session was closed


_RESULT_EVENTS = {"won": Event.WIN, "lost": Event.LOSS, "drawn": Event.DRAW}
#: Moves made on the player's behalf count as help, under these descriptions.
_HELP_FROM = {Source.CODE: "moves made by code", Source.AGENT: "moves made by an agent"}


class Step(NamedTuple):
    """A move, the outcomes of its random events, and the clock's reading when it was made."""

    move: Move
    outcomes: tuple[Any, ...]
    time: float


class Stopwatch:
    """A stopwatch. It is created stopped, showing `elapsed` seconds."""

    def __init__(self, elapsed: float = 0.0) -> None:
        self._earlier_seconds = elapsed
        self._started_at: float | None = None

    @property
    def running(self) -> bool:
        """True while the clock is counting. Assign to this to start or stop the clock."""
        return self._started_at is not None

    @running.setter
    def running(self, running: bool) -> None:
        if running != self.running:
            self._earlier_seconds = round(self.elapsed, 3)  # a save stores whole milliseconds
            self._started_at = perf_counter() if running else None

    @property
    def elapsed(self) -> float:
        """The seconds counted so far."""
        if self._started_at is None:
            return self._earlier_seconds
        return self._earlier_seconds + (perf_counter() - self._started_at)


class History(Generic[B]):
    """The moves of one game, starting from the current state of `board`.

    After the first call of `listen`, the history records every move made on the board, for as
    long as the board exists. With user-defined rules it also stores a fingerprint (a checksum) of
    the board after each move. Any operation that replays moves, such as undo, raises
    `ReplayError` if the replayed board has a different fingerprint.

    Parameters
    ----------
    board : Rules
    help_used : str, optional
        An advantage that the player has from the start, such as "a retry". The default is the
        board's ``help_used``.

    Attributes
    ----------
    board : Rules
        The live board. Undo and redo change this object in place.
    steps : list of Step
        Every move, including the moves that were undone and can be redone.
    cursor : int
        How many of the steps are currently applied to the board.
    fingerprints : list of str or None
        The board's fingerprint at the start and after each step. Each is None for built-in rules.
    joined : set of int
        The indices in `steps` of the moves that are undone together with the previous move, such
        as the moves of one drag.
    clock : Stopwatch
        The playing time. The clock runs only while the history has a listener.
    clicks : int
        The player's attempts at a move, including attempts that changed nothing.
    opponent : str or None
        The name of the agent that the person plays against. Set by `play_against`.
    player : int
        The person's side against that opponent: 0 or 1. Set by `play_against`.
    under_way : bool
        True if the game had begun and was not over, as of the last completed move.
    ended : bool
        True if the game has ever had a result, even if that result was undone.
    id : str
        A unique identifier of this game, used in records and journals.
    listeners : list of callable
        The callbacks passed to `listen`, oldest first.
    """

    def __init__(self, board: B, help_used: str | None = None) -> None:
        self.board = board
        self.steps: list[Step] = []
        self.cursor = 0
        self.fingerprints = [_fingerprint_of(board)]
        self.joined: set[int] = set()
        self.clock = Stopwatch()
        self.clicks = 0
        self.opponent: str | None = None
        self.player = 0
        self.under_way = False
        self.ended = board.status in ENDINGS
        self.id = secrets.token_hex(8)
        self.listeners: list[Callable[..., None]] = []
        self._checkpoint_interval = max(CHECKPOINT_INTERVAL, prod(board.shape) // CELLS_PER_MOVE)
        self._checkpoints = {0: board.copy()}  # by cursor
        self._to_move = [board.to_move]  # at the start, and after each step
        self._help_used = help_used or board.help_used
        self._paused = False
        # The arguments of `play`, for the move in progress.
        self._move_source = Source.CODE
        self._move_joins = False

    @classmethod
    def of(cls, board: B) -> "History[B]":
        """Return the history that is recording `board`, or a new history if there is none."""
        for observer in board._observers:
            if isinstance(observer, cls):
                return observer
        return cls(board)

    @property
    def start(self) -> B:
        """The board before the first step. Copy this board before playing on it."""
        return self._checkpoints[0]

    @property
    def figures(self) -> dict[str, float]:
        """The game's current statistics, such as 3BV/s, from `Rules.record_figures`."""
        return self.board.record_figures(self.clock.elapsed, self.clicks, self.start)

    @property
    def opening(self) -> int:
        """The number of moves that the opponent made before the person's first turn."""
        if self.opponent is None:
            return 0
        opponents_side = 1 - self.player
        for cursor, side in enumerate(self._to_move):
            if side != opponents_side:
                return cursor
        return len(self.steps)

    @property
    def has_begun(self) -> bool:
        """True if a move is applied to the board, not counting the opponent's `opening`."""
        return self.cursor > self.opening

    @property
    def is_untouched(self) -> bool:
        """True if the person has no move, even an undone one, so the game can be discarded."""
        return len(self.steps) <= self.opening

    @property
    def help_used(self) -> str | None:
        """The first help that the player used, such as "a hint". After help, no record is set."""
        return self._help_used

    @property
    def paused(self) -> bool:
        """True while the clock is paused. In a figure, only `control.pause.Pause` sets this."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._update_and_notify(Event.PAUSE)

    def listen(self, listener: Callable[..., None], paused: bool = False) -> None:
        """Call ``listener(*events)`` after each change, with every `Event` that the change caused.

        The first listener starts the clock, unless `paused` is True.
        """
        if self not in self.board._observers:
            self.board.observe(self)
        if not self.listeners:
            self._paused = paused
        self.listeners.append(listener)
        self._update_and_notify()

    def stop_listening(self, listener: Callable[..., None]) -> None:
        """Remove a listener. Removing the last listener stops the clock and ends any pause."""
        self.listeners = [other for other in self.listeners if other != listener]
        if not self.listeners:
            self._paused = False
        self._update_and_notify()

    def play(self, move: Move, source: Source = Source.HAND, joins: bool = False) -> bool:
        """Make a move on behalf of `source`, and return True if the move changed the board.

        If `joins` is True, the move is undone and redone together with the previous move. A move
        made directly on the board, without this method, has the source `Source.CODE`.
        """
        if source is Source.HAND and not self.board.over:
            self.clicks += 1
        self._move_source = source
        self._move_joins = joins
        try:
            return self.board.play(move)
        finally:
            self._move_source = Source.CODE
            self._move_joins = False

    def note_help(self, words: str) -> None:
        """Disqualify this game from further records because of help, such as "a hint".

        The listeners receive `Event.HELP`, so a game in progress is recorded as played.
        """
        if self._help_used is None:
            self.disqualify(words)
            call_all([partial(listener, Event.HELP) for listener in self.listeners])

    def disqualify(self, words: str) -> None:
        """Disqualify this game from further records, without recording the game as played."""
        self._help_used = self._help_used or words

    def play_against(self, opponent: str | None, player: int) -> None:
        """Set the opponent's name and the person's side. A change in mid-game disqualifies it."""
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
        """Record a step that was just played on the board, and discard any undone steps."""
        # Do everything that can raise first, so that an error leaves the history unchanged.
        board_fingerprint = _fingerprint_of(self.board)
        to_move = self.board.to_move
        needs_checkpoint = (self.cursor + 1) % self._checkpoint_interval == 0
        checkpoint = self.board.copy() if needs_checkpoint else None

        if self.cursor < len(self.steps):
            del self.steps[self.cursor :]
            del self.fingerprints[self.cursor + 1 :]
            del self._to_move[self.cursor + 1 :]
            self._checkpoints = self._checkpoints_up_to_cursor()
            self.joined = {index for index in self.joined if index < self.cursor}
        self.steps.append(step)
        self.fingerprints.append(board_fingerprint)
        self._to_move.append(to_move)
        if checkpoint is not None:
            self._checkpoints[self.cursor + 1] = checkpoint
        self.cursor += 1

    def keep_every_board(self) -> None:
        """Store a copy of the board after every step, so that seeking never replays a move.

        Call this before the first step, if replaying a move might give a different board.
        """
        self._checkpoint_interval = 1

    def board_at(self, cursor: int) -> B:
        """Return a new board in the state that the game had after `cursor` steps."""
        nearest_checkpoint = cursor - cursor % self._checkpoint_interval
        return self._replay_from(nearest_checkpoint, cursor)

    def check_replay(self) -> None:
        """For user-defined rules, replay the whole game and raise `ReplayError` if it differs."""
        if not is_built_in(type(self.board)):
            self._replay_from(0, len(self.steps))

    def seek(self, cursor: int, help_words: str | None = None) -> None:
        """Restore the live board to the state that it had after `cursor` steps.

        If `help_words` is given, such as "undo", a successful seek counts as that help.
        """
        board = self.board_at(cursor)
        if help_words:
            self.note_help(help_words)
        self.board.restore(board)
        self.cursor = cursor
        self._update_and_notify(Event.SEEK)

    def copy(self) -> Self:
        """Return a copy of the game up to the cursor, with a stopped clock and no listeners."""
        clone = copy.copy(self)
        clone.board = self.board.copy()
        clone.clock = Stopwatch(self.clock.elapsed)
        clone.steps = self.steps[: self.cursor]
        clone.fingerprints = self.fingerprints[: self.cursor + 1]
        clone.joined = {index for index in self.joined if index < self.cursor}
        clone.listeners = []
        clone._checkpoints = self._checkpoints_up_to_cursor()
        clone._to_move = self._to_move[: self.cursor + 1]
        clone._paused = False
        return clone

    def __call__(self, move: Move, outcomes: tuple[Any, ...]) -> None:
        """Record a move and notify the listeners. The board calls this after each move."""
        source = self._move_source
        joins = self._move_joins
        # Reset these now, because any move that a listener makes is not the player's move.
        self._move_source = Source.CODE
        self._move_joins = False
        if source in _HELP_FROM:
            self.note_help(_HELP_FROM[source])
            self.clicks += 1
        self.append(Step(move, outcomes, round(self.clock.elapsed, 3)))
        if joins:
            self.joined.add(self.cursor - 1)

        events = [Event.MOVE]
        status = self.board.status
        if status != self._previous_status and status in ENDINGS:
            self.ended = True
            events.append(_RESULT_EVENTS[status])
        if self.board.over:
            events.append(Event.END)
        self._update_and_notify(*events)

    def _replay_from(self, checkpoint: int, cursor: int) -> B:
        """Copy the checkpoint made after `checkpoint` steps, and replay it up to `cursor`."""
        board = self._checkpoints[checkpoint].copy()
        for number in range(checkpoint + 1, cursor + 1):
            replay_step(board, self.steps[number - 1], number, self.fingerprints[number])
        return board

    def _checkpoints_up_to_cursor(self) -> dict[int, B]:
        """Return the checkpoints, without those that were made after undone steps."""
        return {
            cursor: board for cursor, board in self._checkpoints.items() if cursor <= self.cursor
        }

    def _update_and_notify(self, *events: Event) -> None:
        """Update `under_way`, start or stop the clock, and pass `events` to the listeners."""
        board = self.board
        self._previous_status = board.status
        self.under_way = self.has_begun and board.started and not board.over
        self.clock.running = self.under_way and not self._paused and bool(self.listeners)
        call_all([partial(listener, *events) for listener in self.listeners])


def replay_step(board: Rules, step: Step, number: int, expected: str | None) -> bool:
    """Play a recorded step on `board`, and return True if the step changed the board.

    If the `expected` fingerprint is given and the step does not produce it, raise a `ReplayError`
    that names the step by its `number`.
    """
    if expected is None:
        return board.play(step.move, step.outcomes)
    try:
        moved = board.play(step.move, step.outcomes)
    except Exception as error:  # raised by the user's code, which may have been edited
        raise ReplayError(number, step.move, f"raises {error!r:.100}") from error
    if not moved or fingerprint(board) != expected:
        raise ReplayError(number, step.move)
    return True


def status_for(board: Rules, player: int) -> str:
    """Return the board's status from the side of `player`. `Rules.status` is from side 0."""
    status = board.status
    if player == 1:
        return {"won": "lost", "lost": "won"}.get(status, status)
    return status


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
    """Return the board's fingerprint, or None for built-in rules, which always replay alike."""
    return None if is_built_in(type(board)) else fingerprint(board)
