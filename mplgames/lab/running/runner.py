"""Plays an agent through games, holds it to the rules, and notes what happened."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable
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

#: What is noted of each game, besides its moves. `course` is a digest of its start, the agent's
#: side and the moves, and `ending` of the final board. They show which games are repeats.
ROW = np.dtype(
    [
        ("number", np.int64),
        ("seed", np.int64),
        ("won", bool),
        ("drawn", bool),
        ("opponent_forfeited", bool),
        ("score", np.float64),
        ("top_tile", np.int64),
        ("moves", np.int64),
        ("seconds", np.float64),
        ("course", np.uint64),
        ("ending", np.uint64),
    ]
)


class PlayedGame(NamedTuple):
    """A `ROW`, why and by whom it was forfeited, the traceback of that, and the moves."""

    row: tuple[Any, ...]
    reason: str
    opponent_forfeited: bool
    details: str
    line: bytes


class Chunk(NamedTuple):
    """Some consecutive games, packed small.

    Each has a `ROW`, and the reason for any forfeit. The `log` holds every move, compressed, since
    asking the agent again might not give the same game.
    """

    rows: NDArray[np.void]
    reasons: list[str]
    log: bytes
    interrupted: bool


def pack(games: Iterable[PlayedGame]) -> Chunk:
    """Collect games as they are played, until they end or Ctrl+C is pressed."""
    played, interrupted = [], False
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
        interrupted,
    )


def moves_in(log: bytes, index: int) -> list[Move]:
    """Return the moves of one of the games in a chunk's log."""
    lengths, *columns = as_tuples(json.loads(zlib.decompress(log).splitlines()[index]))
    moves = zip(*columns, strict=True)
    return [move[:length] for move, length in zip(moves, lengths, strict=True)]


def as_tuples(value: Any) -> Any:
    """Turn JSON's lists back into the tuples that moves and answers are made of."""
    if type(value) is not list:
        return value
    return tuple([as_tuples(each) if type(each) is list else each for each in value])


@dataclass(frozen=True)
class GameRunner:
    """Has an agent, and any opponent, play the games of a schedule."""

    schedule: Schedule
    chance: GlobalChance
    agent: Contestant
    opponent: Contestant | None = None

    def play(self, number: int) -> PlayedGame:
        """Play one game. Against an opponent, the agent begins those with even numbers."""
        game = GameInPlay(self.schedule, number, self.chance)
        board, seed = game.board, self.schedule.game_seed(number)
        start = board.get_state()
        side = board.to_move
        shared = self.schedule.has_own_rules or self.opponent is not None
        self.agent.begin(AgentSeeds.of_game(seed, shared))
        if self.opponent is not None:
            side = ((side or 0) + number) % 2
            self.opponent.begin(AgentSeeds.of_game(next_seed(seed), shared))
            game.play_opening()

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
                _carry_out(contestant.ask(seen[player], game.legal_moves), game)
        except ForfeitError as forfeit:
            reason, details = str(forfeit), forfeit.details

        opponent_forfeited = bool(reason) and not own_turn
        stats = board.evaluation_stats()
        # Column by column, because like beside like compresses well.
        line = to_line([list(map(len, game.moves)), *zip_longest(*game.moves)])
        row = (
            number,
            board.seed % 2**63,
            board.status == ("lost" if side == 1 else "won") or opponent_forfeited,  # player 0's
            board.status == "drawn",
            opponent_forfeited,
            stats["score"],
            stats.get("top_tile", 0),
            answers[side],
            self.agent.seconds,
            _digest(start, side, line if game.moves else number),
            ending_of(board),
        )
        return PlayedGame(row, reason, opponent_forfeited, details, line)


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
    return int.from_bytes(blake2b(repr(values).encode(), digest_size=8).digest())
