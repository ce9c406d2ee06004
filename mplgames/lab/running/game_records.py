"""What is recorded of each finished game, and how many such records are packed into an array."""

import json
import zlib
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.rules import Move, Rules


class GameResult(NamedTuple):
    """One game of an evaluation.

    `top_tile` is 0 in a game without tiles. `forfeit` and `opponent_forfeit` say why that player
    forfeited, and are otherwise empty.
    """

    seed: int
    won: bool
    score: float
    top_tile: int
    moves: int
    seconds: float
    forfeit: str
    drawn: bool
    opponent_forfeit: str


class GameDetails(NamedTuple):
    """What is recorded of each game besides its `GameResult`, for replays and statistics."""

    number: int
    start_score: float
    details: str  # the traceback of the agent's forfeit
    moves_digest: int  # a hash of the start, the agent's side and the moves, to detect repeats
    ending_digest: int  # a hash of the final board
    log: bytes  # every move, since asking the agent again might not give the same game
    line: int = 0  # which line of the log is this game's


#: A batch of games: a structured array with a row for each game, whose fields are the `COLUMNS`.
Chunk = NDArray[np.void]
COLUMNS = GameResult.__annotations__ | GameDetails.__annotations__
_DTYPES = {str: object, bytes: object, int: np.int64}  # numpy's `int` has 32 bits on some systems
_ROW = [(name, _DTYPES.get(kind, kind)) for name, kind in COLUMNS.items()]


def pack_games(games: list[tuple[GameResult, GameDetails]]) -> Chunk:
    """Return games as an array, with one compressed log of moves that all the rows share.

    Only the first forfeit keeps its traceback.
    """
    rows = np.array([(*result, *details) for result, details in games], _ROW)
    # Every row refers to the same bytes object, and each game is one line of it.
    rows["log"].fill(zlib.compress(b"".join(rows["log"])))
    rows["line"] = range(len(rows))
    rows["details"][np.flatnonzero(rows["forfeit"])[1:]] = ""
    return rows


def moves_from_log(log: bytes, line: int) -> list[Move]:
    """Return the moves of the game that is on this `line` of a compressed log."""
    lengths, *columns = as_tuples(json.loads(zlib.decompress(log).splitlines()[line]))
    moves = zip(*columns, strict=True)
    return [move[:length] for move, length in zip(moves, lengths, strict=True)]


def as_tuples(value: Any) -> Any:
    """Turn JSON's lists back into the tuples that moves and answers are made of."""
    return tuple(map(as_tuples, value)) if type(value) is list else value


def ending_digest_of(board: Rules) -> int:
    """Return a hash of a finished board's state, status and statistics."""
    return digest(board.get_state(), board.status, board.evaluation_stats())


def digest(*values: Any) -> int:
    """Return a 56-bit hash of the values' `repr`, which is the same in every process."""
    return int.from_bytes(blake2b(repr(values).encode(), digest_size=7).digest())
