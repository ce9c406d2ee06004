"""One game from its first move: the board, the moves, the clock, and whether play was unaided."""

import secrets
from typing import Any, Generic, NamedTuple, TypeVar

from .clock import Clock
from .rules import Move, Rules

B = TypeVar("B", bound=Rules)

#: Moves between kept copies of the board. Undo replays from the nearest one.
CHECKPOINT = 64


class Step(NamedTuple):
    """A move, what chance decided in it, and the clock's reading when it was made."""

    move: Move
    outcomes: tuple[Any, ...]
    time: float


class History(Generic[B]):
    """The course of one game, from the state that `board` is in now.

    Attributes
    ----------
    board : Rules
        The live board. It stays the same object through undo and redo.
    steps : list of Step
        Every move, those that were undone and can be redone included.
    cursor : int
        How many of the steps the board has had.
    clock : Clock
        Playing time.
    clicks : int
        The player's attempts at a move, wasted ones included.
    aid : str or None
        The first help that the game had, which bars records from then on.
    ended : bool
        Whether the game has ever been won or lost, whatever was undone since.
    id : str
        Tells this game from all others, in records and journals.
    """

    def __init__(self, board: B) -> None:
        self.board = board
        self.steps: list[Step] = []
        self.cursor = 0
        self.clock = Clock()
        self.clicks = 0
        self.aid = board.aid
        self.ended = board.status in ("won", "lost")
        self.id = secrets.token_hex(8)
        self._checkpoints = [board.copy()]

    @property
    def start(self) -> B:
        """The board before the first step. Copy it before playing on it."""
        return self._checkpoints[0]

    def append(self, step: Step) -> None:
        """Note a step that the board has just had, in place of any that were undone."""
        del self.steps[self.cursor :]
        del self._checkpoints[self.cursor // CHECKPOINT + 1 :]
        self.steps.append(step)
        self.cursor += 1
        if self.cursor % CHECKPOINT == 0:
            self._checkpoints.append(self.board.copy())

    def board_at(self, cursor: int) -> B:
        """Return a separate board as it stood after `cursor` steps."""
        board = self._checkpoints[cursor // CHECKPOINT].copy()
        for step in self.steps[cursor - cursor % CHECKPOINT : cursor]:
            board.play(step.move, step.outcomes)
        return board

    def seek(self, cursor: int) -> None:
        """Put the live board where it stood after `cursor` steps."""
        self.board.restore(self.board_at(cursor))
        self.cursor = cursor
