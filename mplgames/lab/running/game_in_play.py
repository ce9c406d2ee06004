"""One game of a schedule, with the seeding that makes it repeatable."""

from typing import Any

from ...core.agents import play_answer
from ...core.global_random import move_seed
from ...core.rng import StableRandom
from ...core.rules import Move
from .schedule import Schedule
from .seeding import PlayerGenerators

#: The first `StableRandom` stage for opening moves. A board's own random events use lower ones.
_FIRST_OPENING_STAGE = 2**32


class GameInPlay:
    """One game of a schedule: its `board`, and the `moves` that have been made on it.

    The global generators are seeded before each move of a user's rules. So the random numbers that
    the rules draw are the same for every agent, and in a replay.
    """

    def __init__(self, schedule: Schedule, number: int, generators: PlayerGenerators) -> None:
        self._schedule = schedule
        self._number = number
        self._generators = generators
        # An opening is played twice on the same board, once from each side.
        self._seed = schedule.game_seed(number - number % 2 if schedule.openings else number)
        self.moves: list[Move] = []
        self._seed_rules(0)
        if schedule.given_boards:
            self.board = schedule.given_boards[number].copy()
        else:
            self.board = schedule.template.for_seed(self._seed)

    def play(self, move: Move) -> bool:
        """Make a move, and return whether it changed the board."""
        self._seed_rules(len(self.moves) + 1)
        changed = self.board.play(move)
        if changed:
            self.moves.append(move)
        return changed

    def replayed(self) -> "GameInPlay":
        """Return this game on a new board, with the same moves made."""
        again = GameInPlay(self._schedule, self._number, self._generators)
        for move in self.moves:
            again.play(move)
        return again

    def legal_moves(self) -> list[Any]:
        """Return the board's legal moves. The generators are seeded, as the rules may draw here."""
        self._seed_rules(-len(self.moves) - 1)
        return self.board.legal_moves

    def play_opening(self) -> None:
        """Make the schedule's random first moves. None of them ends the game."""
        for turn in range(self._schedule.openings):
            random = StableRandom(self._seed, _FIRST_OPENING_STAGE + turn)
            for action in random.permutation(self.legal_moves()):
                self._seed_rules(len(self.moves) + 1)
                trial = self.board.copy()
                if trial.play(action) and not trial.over:
                    list(play_answer(self.board, action, self.play))
                    break

    def _seed_rules(self, step: int) -> None:
        """Seed the global generators for one step of this game, if a user wrote the rules."""
        if self._schedule.has_user_rules:
            self._generators.start_stream(move_seed(self._seed, step))
