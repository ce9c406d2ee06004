"""Plays an agent through games, holds it to the rules, and notes what happened."""

import json
import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from reprlib import repr as brief
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import game2048, minesweeper
from ..core.agents import Player
from ..core.rng import nth, raw
from ..core.rules import Move, Rules
from ..core.storage.saves import frozen, to_line
from ..minesweeper.solver import NoBoardFoundError
from .timeout import OutOfTime, TimeLimit, describe

Agent = Callable[..., Any]

#: What is noted of each game, besides its moves.
ROW = np.dtype(
    [
        ("seed", np.int64),
        ("won", bool),
        ("score", np.int64),
        ("top_tile", np.int64),
        ("moves", np.int64),
        ("seconds", np.float64),
    ]
)
_GLOBAL_STREAM = 1002  # beside those of core.chance


@dataclass(frozen=True)
class Round:
    """Some consecutive games, packed small.

    Attributes
    ----------
    first : int
        The number of the first game.
    rows : numpy.ndarray
        A `ROW` for each game.
    reasons : list of str
        Why each game was forfeited, or an empty string.
    log : bytes
        Every move, compressed. Asking the agent again might not give the same game.
    duration : float
        The seconds that it all took.
    interrupted : bool
        Whether Ctrl+C cut the round short.
    """

    first: int
    rows: NDArray[np.void]
    reasons: list[str]
    log: bytes
    duration: float
    interrupted: bool

    def moves(self, index: int) -> list[Move]:
        """Return the moves of one of this round's games."""
        lengths, *columns = frozen(json.loads(zlib.decompress(self.log).splitlines()[index]))
        moves = zip(*columns, strict=True)
        return [move[:length] for move, length in zip(moves, lengths, strict=True)]


class ForfeitError(Exception):
    """The agent loses this game, for the reason given."""


@dataclass(frozen=True)
class Referee:
    """All that a worker needs to play any of an evaluation's games."""

    agent: Agent
    rules: type[Rules]
    settings: dict[str, Any]
    seed: int
    move_timeout: float | None
    max_moves: int

    def play_round(self, numbers: range) -> Round:
        """Play the games that have these numbers."""
        games, interrupted, start = [], False, perf_counter()
        try:
            with TimeLimit(self.move_timeout) as limit, _global_chance_restored():
                for number in numbers:
                    games.append(self._play_game(nth(self.seed, number) >> 11, limit))
        except KeyboardInterrupt:
            interrupted = True
        rows, reasons, lines = zip(*games, strict=True) if games else ((), (), ())
        shared: dict[str, str] = {}  # one copy of each reason, however often it comes up
        return Round(
            numbers.start,
            np.array(list(rows), ROW),
            [shared.setdefault(reason, reason) for reason in reasons],
            zlib.compress(b"".join(lines)),
            perf_counter() - start,
            interrupted,
        )

    def _play_game(self, seed: int, limit: TimeLimit) -> tuple[tuple[Any, ...], str, bytes]:
        _seed_global_chance(seed)
        board, agent = self.rules(**self.settings, seed=seed), Player(self.agent, seed).ask
        made: list[Move] = []
        answers, seconds, reason = 0, 0.0, ""
        try:
            while not board.over:
                if answers == self.max_moves:
                    raise ForfeitError(f"no progress: not over after max_moves={answers}")
                answers += 1
                seen, start = board.observation(), perf_counter()
                try:
                    answer = _ask(agent, seen, limit)
                finally:
                    seconds += perf_counter() - start
                _carry_out(answer, board, made)
        except ForfeitError as forfeit:
            reason = str(forfeit)
        won = board.status == "won" and not reason
        # Column by column, because like beside like compresses well.
        line = to_line([list(map(len, made)), *zip_longest(*made)])
        return (seed, won, score_of(board), _top_tile(board), answers, seconds), reason, line


def score_of(board: Rules) -> int:
    """Return a game's points. Minesweeper has none, so there it is the safe cells opened."""
    if isinstance(board, minesweeper.Board):
        return int(np.count_nonzero(board.clicked & ~board.mines))
    return board.score or 0


def _top_tile(board: Rules) -> int:
    return int(board.tiles.max()) if isinstance(board, game2048.Board) else 0


def _ask(agent: Agent, seen: Any, limit: TimeLimit) -> Any:
    try:
        return limit.call(agent, seen)
    except OutOfTime:
        raise ForfeitError(f"timeout: no answer within {limit.seconds:g} s") from None
    except (Exception, SystemExit) as error:
        raise ForfeitError(f"raised {describe(error)}") from None


def _carry_out(answer: Any, board: Rules, made: list[Move]) -> None:
    """Make the moves that an answer stands for, and add those that count to `made`."""
    before = len(made)
    try:
        for move in board.moves_for(answer):
            if not board.over and board.play(move):
                made.append(move)
    except NoBoardFoundError:  # the fault of the settings, not of the agent
        raise
    except (ValueError, TypeError, LookupError) as error:
        raise ForfeitError(f"illegal move {brief(answer)}: {error}") from None
    if len(made) == before:
        raise ForfeitError(f"no progress: {brief(answer)} changes nothing")


def _seed_global_chance(seed: int) -> None:
    """Make an agent that uses `random` or `numpy.random` play the same in any process."""
    number = int(raw(seed, 1, _GLOBAL_STREAM)[0]) >> 32
    random.seed(number)
    np.random.seed(number)  # noqa: NPY002


@contextmanager
def _global_chance_restored() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
