"""Playing one game: asking each agent for its moves, and checking them against the rules."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from reprlib import repr as brief
from typing import Any

from ...core.agents import NoProgressError, look, play_answer
from ...core.rng import next_seed
from ...core.rules import ENDINGS, Move, Rules
from ...core.typed_json import to_line
from ...core.validation import IllegalMoveError, UnplayableError
from .blame import BAD_ARGUMENTS, check_failed_move, check_next_moves
from .contestant import AgentSeeds, Contestant
from .errors import ForfeitError
from .game_in_play import GameInPlay
from .game_records import GameDetails, GameResult, digest, ending_digest_of
from .safe_text import one_line
from .schedule import Schedule
from .seeding import PlayerGenerators


@dataclass
class _Side:
    """The state of one player during one game."""

    contestant: Contestant
    player: int | None  # the board's `to_move` on this player's turns
    observation: Any = None
    answers: int = 0
    forfeit: str = ""
    details: str = ""


@dataclass(frozen=True)
class GameRunner:
    """Plays the games of a schedule with an agent and, in a game for two, its opponent."""

    schedule: Schedule
    generators: PlayerGenerators
    agent: Contestant
    opponent: Contestant | None = None

    def play(self, number: int) -> tuple[GameResult, GameDetails]:
        """Play one game, and return the agent's result. The agent begins even-numbered games."""
        return self.play_for_both_sides(number)[0]

    def play_for_both_sides(self, number: int) -> list[tuple[GameResult, GameDetails]]:
        """Play one game. Return the agent's result, followed by the opponent's if there is one."""
        game = GameInPlay(self.schedule, number, self.generators)
        board = game.board
        seed = self.schedule.game_seed(number)
        start = board.get_state()
        start_score = board.evaluation_stats()["score"]
        is_shared = self.schedule.has_user_rules or self.opponent is not None
        self.agent.begin(AgentSeeds.of_game(seed, is_shared))
        if self.opponent is None:
            sides = [_Side(self.agent, None)]
        else:
            player = ((board.to_move or 0) + number) % 2
            sides = [_Side(self.agent, player), _Side(self.opponent, 1 - player)]
            self.opponent.begin(AgentSeeds.of_game(next_seed(seed), is_shared))
            game.play_opening()

        self._play_to_the_end(game, sides)

        stats = board.evaluation_stats()
        ending_digest = ending_digest_of(board)
        # The moves are stored by column, because similar values side by side compress well.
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
            moves_digest = digest(start, side.player, log if game.moves else number)
            details = GameDetails(
                number, start_score, side.details, moves_digest, ending_digest, log
            )
            rows.append((result, details))
        return rows

    def _play_to_the_end(self, game: GameInPlay, sides: list[_Side]) -> None:
        """Ask the players in turn, until the game is over or one of them forfeits."""
        board = game.board
        by_player = {side.player: side for side in sides}

        def play_and_assign_blame(move: Move) -> bool:
            """Make a move. Turn its error into one that blames either the rules or the agent."""
            try:
                return game.play(move)
            except UnplayableError:
                raise
            except Exception as error:
                check_failed_move(game, move, error)
                raise IllegalMoveError(str(error)) from error

        make_move = play_and_assign_blame if self.schedule.has_user_rules else game.play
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
                side.observation = look(board, side.observation)
                answer = side.contestant.ask(side.observation, game.legal_moves)
                _apply_answer(answer, board, make_move)
            except ForfeitError as error:
                side.forfeit = sys.intern(str(error))  # the same reason may recur in many games
                side.details = error.details
                if self.schedule.has_user_rules and side.forfeit.startswith("raised"):
                    check_next_moves(game)
                return


def _apply_answer(answer: Any, board: Rules, play: Callable[[Move], bool]) -> None:
    """Make the moves in an agent's answer. Raise ForfeitError if one is illegal or useless."""
    try:
        list(play_answer(board, answer, play))
    except UnplayableError:  # the fault of the rules or the settings, not of the agent
        raise
    except NoProgressError as error:
        raise ForfeitError(one_line(str(error))) from None
    except BAD_ARGUMENTS as error:
        raise ForfeitError(one_line(f"illegal move {brief(answer)}: {error}")) from None
