"""Plays an agent through games, holds it to the rules, and notes what happened."""

import json
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from itertools import zip_longest
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.agents import NoProgressError, look, play_answer
from ...core.rng import next_seed
from ...core.rules import ENDINGS, Move, Rules
from ...core.typed_json import to_line
from ...core.validation import IllegalMoveError, UnplayableError
from .blame import BAD_ARGUMENTS, check_failed_move, check_next_moves
from .chance import PlayerGenerators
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
    start_score: float
    details: str  # the traceback of the agent's forfeit
    course: int  # a digest of the start, the agent's side and the moves, which shows repeats
    ending: int  # a digest of the final board
    log: bytes  # every move, since asking the agent again might not give the same game
    line: int = 0  # which line of the log is this game's


#: Games packed small: an array with a row for each, whose fields are the `COLUMNS`.
Chunk = NDArray[np.void]
COLUMNS = GameResult.__annotations__ | Record.__annotations__
_DTYPES = {str: object, bytes: object, int: np.int64}  # numpy's `int` has 32 bits on some systems
_ROW = [(name, _DTYPES.get(kind, kind)) for name, kind in COLUMNS.items()]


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


@dataclass
class _Side:
    """One player's part in one game."""

    contestant: Contestant
    player: int | None  # the board's `to_move` on this player's turns
    seen: Any = None
    answers: int = 0
    forfeit: str = ""
    details: str = ""


@dataclass(frozen=True)
class GameRunner:
    """Has an agent, and any opponent, play the games of a schedule."""

    schedule: Schedule
    chance: PlayerGenerators
    agent: Contestant
    opponent: Contestant | None = None

    def play(self, number: int) -> tuple[GameResult, Record]:
        """Play one game. Against an opponent, the agent begins those with even numbers."""
        return self.play_for_all(number)[0]

    def play_for_all(self, number: int) -> list[tuple[GameResult, Record]]:
        """Play one game, and return it as the agent's and then as any opponent's."""
        game = GameInPlay(self.schedule, number, self.chance)
        board, seed = game.board, self.schedule.game_seed(number)
        start = board.get_state()
        start_score = board.evaluation_stats()["score"]
        shared = self.schedule.has_own_rules or self.opponent is not None
        self.agent.begin(AgentSeeds.of_game(seed, shared))
        if self.opponent is None:
            sides = [_Side(self.agent, None)]
        else:
            player = ((board.to_move or 0) + number) % 2
            sides = [_Side(self.agent, player), _Side(self.opponent, 1 - player)]
            self.opponent.begin(AgentSeeds.of_game(next_seed(seed), shared))
            game.play_opening()

        self._play_to_the_end(game, sides)

        stats, ending = board.evaluation_stats(), ending_of(board)
        # Column by column, because like beside like compresses well.
        log = to_line([list(map(len, game.moves)), *zip_longest(*game.moves)])
        rows = []
        for side in sides:
            opponent_forfeit = "".join(other.forfeit for other in sides if other is not side)
            winning_status = "lost" if side.player == 1 else "won"  # the status is player 0's
            result = GameResult(
                seed=board.seed % 2**63,
                won=board.status == winning_status or bool(opponent_forfeit),
                drawn=board.status == "drawn",
                score=stats["score"],
                top_tile=int(stats.get("top_tile", 0)),
                moves=side.answers,
                seconds=side.contestant.seconds,
                forfeit=side.forfeit,
                opponent_forfeit=opponent_forfeit,
            )
            course = _digest(start, side.player, log if game.moves else number)
            rows.append((result, Record(number, start_score, side.details, course, ending, log)))
        return rows

    def _play_to_the_end(self, game: GameInPlay, sides: list[_Side]) -> None:
        """Ask the players in turn, until the game is over or one of them forfeits."""
        board = game.board
        by_player = {side.player: side for side in sides}

        def play(move: Move) -> bool:
            try:
                return game.play(move)
            except UnplayableError:
                raise
            except Exception as error:
                check_failed_move(game, move, error)
                raise IllegalMoveError(str(error)) from error

        make_move = play if self.schedule.has_own_rules else game.play
        while not board.over:
            side = by_player.get(board.to_move)
            if side is None:
                allowed = "None" if self.opponent is None else "0 or 1"
                problem = f"to_move must be {allowed}, not {brief(board.to_move)}"
                raise UnplayableError(f"the rules of {board.name} are at fault: {problem}")
            try:
                if side.answers == self.schedule.max_moves:
                    if board.status in ENDINGS:  # some games go on after they are won
                        return
                    raise ForfeitError(f"no progress: not over after max_moves={side.answers}")
                side.answers += 1
                side.seen = look(board, side.seen)
                _carry_out(side.contestant.ask(side.seen, game.legal_moves), board, make_move)
            except ForfeitError as error:
                side.forfeit = sys.intern(str(error))  # one copy, however often it comes up
                side.details = error.details
                if self.schedule.has_own_rules and side.forfeit.startswith("raised"):
                    check_next_moves(game)
                return


def _carry_out(answer: Any, board: Rules, play: Callable[[Move], bool]) -> None:
    try:
        list(play_answer(board, answer, play))
    except UnplayableError:  # the fault of the rules or the settings, not of the agent
        raise
    except NoProgressError as error:
        raise ForfeitError(one_line(str(error))) from None
    except BAD_ARGUMENTS as error:
        raise ForfeitError(one_line(f"illegal move {brief(answer)}: {error}")) from None


def ending_of(board: Rules) -> int:
    """Return a digest of how a game ended."""
    return _digest(board.get_state(), board.status, board.evaluation_stats())


def _digest(*values: Any) -> int:
    return int.from_bytes(blake2b(repr(values).encode(), digest_size=7).digest())
