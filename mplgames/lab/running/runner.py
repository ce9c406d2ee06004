"""Plays an agent through games, holds it to the rules, and notes what happened."""

import json
import sys
import zlib
from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b
from itertools import zip_longest
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.agents import NoProgressError, look
from ...core.rng import next_seed
from ...core.rules import ENDINGS, Move, Rules
from ...core.validation import UnplayableError
from ...core.values import to_line
from .chance import GlobalChance
from .contestant import AgentSeeds, Contestant
from .errors import ForfeitError, one_line
from .schedule import GameInPlay, Schedule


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


class Record(NamedTuple):
    """What else is kept of each game."""

    number: int
    details: str  # the traceback of the agent's forfeit
    course: int  # a digest of the start, the agent's side and the moves, which shows repeats
    ending: int  # a digest of the final board
    log: bytes  # every move, since asking the agent again might not give the same game
    line: int = 0  # which line of the log is this game's


#: Games packed small: an array with a row for each, whose fields are the `COLUMNS`.
Chunk = NDArray[np.void]
COLUMNS = GameResult.__annotations__ | Record.__annotations__
_ROW = [(name, object if kind in (str, bytes) else kind) for name, kind in COLUMNS.items()]


def pack(games: list[tuple[GameResult, Record]]) -> Chunk:
    """Return games that share one compressed log. Only the first forfeit keeps its details."""
    rows = np.array([(*result, *record) for result, record in games], _ROW)
    rows["log"].fill(zlib.compress(b"".join(rows["log"])))
    rows["line"] = range(len(rows))
    rows["details"][np.flatnonzero(rows["forfeit"])[1:]] = ""
    return rows


def moves_in(log: bytes, line: int) -> list[Move]:
    """Return the moves of one of the games in a compressed log."""
    lengths, *columns = as_tuples(json.loads(zlib.decompress(log).splitlines()[line]))
    moves = zip(*columns, strict=True)
    return [move[:length] for move, length in zip(moves, lengths, strict=True)]


def as_tuples(value: Any) -> Any:
    """Turn JSON's lists back into the tuples that moves and answers are made of."""
    return tuple(map(as_tuples, value)) if type(value) is list else value


@dataclass(frozen=True)
class GameRunner:
    """Has an agent, and any opponent, play the games of a schedule."""

    schedule: Schedule
    chance: GlobalChance
    agent: Contestant
    opponent: Contestant | None = None

    def play(self, number: int) -> tuple[GameResult, Record]:
        """Play one game. Against an opponent, the agent begins those with even numbers."""
        game = GameInPlay(self.schedule, number, self.chance)
        board, seed = game.board, self.schedule.game_seed(number)
        start, side = board.get_state(), board.to_move
        shared = self.schedule.has_own_rules or self.opponent is not None
        self.agent.begin(AgentSeeds.of_game(seed, shared))
        if self.opponent is not None:
            side = ((side or 0) + number) % 2
            self.opponent.begin(AgentSeeds.of_game(next_seed(seed), shared))
            game.play_opening()

        seen: dict[int | None, Any] = {}
        answers: Counter[int | None] = Counter()
        forfeit = opponent_forfeit = details = ""
        try:
            while not board.over:
                player = board.to_move
                if answers[player] == self.schedule.max_moves:
                    if board.status in ENDINGS:  # some games go on after they are won
                        break
                    raise ForfeitError(f"no progress: not over after max_moves={answers[player]}")
                answers[player] += 1
                seen[player] = look(board, seen.get(player))
                asked = self.agent if player == side or self.opponent is None else self.opponent
                _carry_out(asked.ask(seen[player], game.legal_moves), game)
        except ForfeitError as error:
            reason = sys.intern(str(error))  # one copy, however often it comes up
            if player == side:
                forfeit, details = reason, error.details
            else:
                opponent_forfeit = reason

        stats = board.evaluation_stats()
        # Column by column, because like beside like compresses well.
        log = to_line([list(map(len, game.moves)), *zip_longest(*game.moves)])
        result = GameResult(
            seed=board.seed % 2**63,
            # The status is player 0's.
            won=board.status == ("lost" if side == 1 else "won") or bool(opponent_forfeit),
            drawn=board.status == "drawn",
            score=stats["score"],
            top_tile=int(stats.get("top_tile", 0)),
            moves=answers[side],
            seconds=self.agent.seconds,
            forfeit=forfeit,
            opponent_forfeit=opponent_forfeit,
        )
        course = _digest(start, side, log if game.moves else number)
        return result, Record(number, details, course, ending_of(board), log)


def _carry_out(answer: Any, game: GameInPlay) -> None:
    try:
        game.answer(answer)
    except UnplayableError:  # the fault of the settings, not of the agent
        raise
    except NoProgressError as error:
        raise ForfeitError(one_line(str(error))) from None
    except (ValueError, TypeError, LookupError) as error:
        raise ForfeitError(one_line(f"illegal move {brief(answer)}: {error}")) from None


def ending_of(board: Rules) -> int:
    """Return a digest of how a game ended."""
    return _digest(board.get_state(), board.status, board.evaluation_stats())


def _digest(*values: Any) -> int:
    return int.from_bytes(blake2b(repr(values).encode(), digest_size=7).digest())
