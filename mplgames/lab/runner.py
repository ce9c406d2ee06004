"""Plays an agent through games, holds it to the rules, and notes what happened."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from reprlib import repr as brief
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.agents import NoProgressError, look, play_answer
from ..core.rng import next_seed
from ..core.rules import ENDINGS, Move, Rules
from ..core.storage.saves import _tuples as frozen
from ..core.storage.saves import to_line
from ..core.validation import UnplayableError
from .contestant import AgentSeeds, Contestant
from .errors import ForfeitError, one_line
from .schedule import Schedule

#: What is noted of each game, besides its moves.
ROW = np.dtype(
    [
        ("number", np.int64),
        ("seed", np.int64),
        ("won", bool),
        ("drawn", bool),
        ("opponent_forfeited", bool),
        ("score", np.int64),
        ("top_tile", np.int64),
        ("moves", np.int64),
        ("seconds", np.float64),
    ]
)


class PlayedGame(NamedTuple):
    """A `ROW`, why and by whom it was forfeited, the traceback of that, and the moves."""

    row: tuple[Any, ...]
    reason: str
    opponent_forfeited: bool
    details: str
    line: bytes


@dataclass(frozen=True)
class Chunk:
    """Some consecutive games, packed small.

    Attributes
    ----------
    rows : numpy.ndarray
        A `ROW` for each game.
    reasons : list of str
        Why each game was forfeited, or an empty string.
    log : bytes
        Every move, compressed. Asking the agent again might not give the same game.
    duration : float
        The seconds that it all took.
    interrupted : bool
        Whether Ctrl+C cut the chunk short.
    """

    rows: NDArray[np.void]
    reasons: list[str]
    log: bytes
    duration: float
    interrupted: bool


def pack(games: Iterable[PlayedGame]) -> Chunk:
    """Collect games as they are played, until they end or Ctrl+C is pressed."""
    played, interrupted, start = [], False, perf_counter()
    try:
        for game in games:
            played.append(game._replace(details=""))
    except KeyboardInterrupt:
        interrupted = True
    shared: dict[str, str] = {}  # one copy of each reason, however often it comes up
    return Chunk(
        np.array([game.row for game in played], ROW),
        [shared.setdefault(game.reason, game.reason) for game in played],
        zlib.compress(b"".join(game.line for game in played)),
        perf_counter() - start,
        interrupted,
    )


def moves_in(log: bytes, index: int) -> list[Move]:
    """Return the moves of one of the games in a chunk's log."""
    lengths, *columns = frozen(json.loads(zlib.decompress(log).splitlines()[index]))
    moves = zip(*columns, strict=True)
    return [move[:length] for move, length in zip(moves, lengths, strict=True)]


@dataclass(frozen=True)
class GameRunner:
    """Has an agent, and any opponent, play the games of a schedule."""

    schedule: Schedule
    agent: Contestant
    opponent: Contestant | None = None

    def play(self, number: int) -> PlayedGame:
        """Play one game. Against an opponent, the agent begins those with even numbers."""
        board, seed = self.schedule.board(number), self.schedule.game_seed(number)
        side = board.to_move
        self.agent.begin(AgentSeeds.of_game(seed))
        if self.opponent is not None:
            side = ((side or 0) + number) % 2
            self.opponent.begin(AgentSeeds.of_game(next_seed(seed)))

        made: list[Move] = []
        seen: dict[int | None, Any] = {}
        answers: Counter[int | None] = Counter()
        own_turn, reason, details = True, "", ""
        try:
            while not board.over:
                player = board.to_move
                own_turn = player == side
                if answers[player] == self.schedule.max_moves:
                    if board.status in ENDINGS:  # some games go on after they are won
                        break
                    raise ForfeitError(f"no progress: not over after max_moves={answers[player]}")
                answers[player] += 1
                seen[player] = look(board, seen.get(player))
                contestant = self.agent if own_turn or self.opponent is None else self.opponent
                _carry_out(contestant.ask(seen[player]), board, made)
        except ForfeitError as forfeit:
            reason, details = str(forfeit), forfeit.details

        opponent_forfeited = bool(reason) and not own_turn
        stats = board.evaluation_stats()
        # A board's status is that of player 0.
        row = (
            number,
            board.seed % 2**63,
            board.status == ("lost" if side == 1 else "won") or opponent_forfeited,
            board.status == "drawn",
            opponent_forfeited,
            stats["score"],
            stats.get("top_tile", 0),
            answers[side],
            self.agent.seconds,
        )
        # Column by column, because like beside like compresses well.
        line = to_line([list(map(len, made)), *zip_longest(*made)])
        return PlayedGame(row, reason, opponent_forfeited, details, line)


def _carry_out(answer: Any, board: Rules, made: list[Move]) -> None:
    """Make the moves that an answer stands for, and add those that count to `made`."""
    try:
        made.extend(play_answer(board, answer))
    except UnplayableError:  # the fault of the settings, not of the agent
        raise
    except NoProgressError as error:
        raise ForfeitError(one_line(str(error))) from None
    except (ValueError, TypeError, LookupError) as error:
        raise ForfeitError(one_line(f"illegal move {brief(answer)}: {error}")) from None
