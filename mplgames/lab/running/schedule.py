"""Which games an evaluation plays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from reprlib import repr as brief
from typing import Any, Self

from ...core import agents
from ...core.agents import play_answer
from ...core.global_random import move_seed
from ...core.rng import StableRandom, nth
from ...core.rules import Move, Rules, is_built_in
from ...core.validation import whole_number
from .chance import PlayerGenerators
from .contestant import check_agent

DEFAULT_GAMES, DEFAULT_GAMES_PER_PAIR, DEFAULT_OPENINGS = 100, 10, 2


@dataclass(frozen=True)
class Schedule:
    """Games numbered from 0, each of which can be set up in any process.

    `template` has the settings to play. If boards were handed in, `exact` has one for each game.
    """

    games: int
    seed: int
    template: Rules
    exact: tuple[Rules, ...]
    max_moves: int
    openings: int

    @classmethod
    def checked(
        cls, board: Any, games: Any, seed: Any, max_moves: Any, opponent: Any, openings: Any
    ) -> Self:
        """Return the schedule that the arguments of `evaluate` ask for, or raise ValueError."""
        seed, max_moves = whole_number("seed", seed, 0), whole_number("max_moves", max_moves, 1)
        is_list = isinstance(board, Iterable) and not isinstance(board, Rules)
        boards = list(board) if is_list else [board]
        if not boards or not all(isinstance(each, Rules) for each in boards):
            example = f"{board.__name__}()" if isinstance(board, type) else "Board('expert')"
            expected = f"a Board, such as {example}, or a list of them"
            raise ValueError(f"board must be {expected}, not {brief(board)}")
        with PlayerGenerators():
            first = boards[0].copy() if is_list else boards[0].for_seed(seed)
        if first.to_move is None and opponent is not None:
            raise ValueError(f"{first.name} is a game for one, so it takes no opponent")
        if first.to_move is not None and opponent is None:
            raise ValueError(f"{first.name} is a game for two: give an opponent, which is an agent")
        if opponent is not None:
            check_agent(opponent)
        can_open = opponent is not None and len(first.actions) > 0
        if openings is None:
            openings = DEFAULT_OPENINGS if can_open and not (is_list or first.turn) else 0
        if (openings := whole_number("openings", openings, 0)) and not can_open:
            raise ValueError("openings are for a game for two whose rules list their `actions`")
        if not is_list:
            if first.over:
                raise ValueError("the game on this board is already over")
            games = whole_number("games", DEFAULT_GAMES if games is None else games, 1)
            return cls(games, seed, first, (), max_moves, openings)
        if games not in (None, len(boards)):
            raise ValueError(f"games is {games!r}, but there are {len(boards)} boards: drop games")
        for number, each in enumerate(boards):
            if each.over:
                raise ValueError(f"the game on board {number} is already over")
            if (each.score_name, each.to_move is None) != (first.score_name, opponent is None):
                raise ValueError(f"the boards are of two games: {first.name} and {each.name}")
        exact = tuple(each.copy() for each in boards)
        return cls(len(exact), seed, first, exact, max_moves, openings)

    @classmethod
    def for_tournament(
        cls, board: Any, games: Any, seed: Any, max_moves: Any, openings: Any
    ) -> Self:
        """Return the games of one pair, in which each player begins half, or raise ValueError."""
        if isinstance(board, Iterable) and not isinstance(board, Rules):
            board = [each for each in board for _side in range(2)]
        elif games is None:
            games = DEFAULT_GAMES_PER_PAIR
        first = board[0] if isinstance(board, list) and board else board
        if isinstance(first, Rules) and first.to_move is None:
            raise ValueError(f"{first.name} is a game for one: use `grade` or `compare` for it")
        schedule = cls.checked(board, games, seed, max_moves, agents.random, openings)
        if schedule.games % 2:
            raise ValueError(f"games must be even, so that each player begins half, not {games}")
        return schedule

    @cached_property
    def label(self) -> str:
        """The games' settings in a few words."""
        labels = {board.label or board.name for board in self.exact or [self.template]}
        return labels.pop() if len(labels) == 1 else "mixed boards"

    @cached_property
    def has_own_rules(self) -> bool:
        """Whether a user wrote the rules, which may then draw from the global generators."""
        return not all(is_built_in(type(each)) for each in self.exact or [self.template])

    @property
    def is_for_points(self) -> bool:
        """Whether agents are judged by their score, as in 2048, and not by their wins."""
        return self.template.score is not None and self.template.to_move is None

    def game_seed(self, number: int) -> int:
        """Return the seed of a game's agents, and of its board unless that was handed in."""
        return nth(self.seed, number) >> 11


class GameInPlay:
    """One game of a schedule: its `board`, and the `moves` that have been made on it.

    The global generators are seeded before each move of a user's rules, so that whatever those
    draw is the same for every agent, and in a replay.
    """

    def __init__(self, schedule: Schedule, number: int, chance: PlayerGenerators) -> None:
        self._schedule, self._number, self._chance = schedule, number, chance
        # An opening is played twice on the same board, once from each side.
        self._seed = schedule.game_seed(number - number % 2 if schedule.openings else number)
        self.moves: list[Move] = []
        self._seed_rules(0)
        exact = schedule.exact
        self.board = exact[number].copy() if exact else schedule.template.for_seed(self._seed)

    def play(self, move: Move) -> bool:
        """Make a move, and return whether it changed the board."""
        self._seed_rules(len(self.moves) + 1)
        if changed := self.board.play(move):
            self.moves.append(move)
        return changed

    def replayed(self) -> "GameInPlay":
        """Return this game on a new board, with the same moves made."""
        again = GameInPlay(self._schedule, self._number, self._chance)
        for move in self.moves:
            again.play(move)
        return again

    def legal_moves(self) -> list[Any]:
        """Return the board's, whose working out may draw chance too."""
        self._seed_rules(-len(self.moves) - 1)
        return self.board.legal_moves

    def play_opening(self) -> None:
        """Make the schedule's random first moves. None of them ends the game."""
        for turn in range(self._schedule.openings):
            # Stages from 2**32 on are clear of those that the board's own chance uses.
            for action in StableRandom(self._seed, 2**32 + turn).permutation(self.legal_moves()):
                self._seed_rules(len(self.moves) + 1)
                trial = self.board.copy()
                if trial.play(action) and not trial.over:
                    list(play_answer(self.board, action, self.play))
                    break

    def _seed_rules(self, step: int) -> None:
        if self._schedule.has_own_rules:
            self._chance.begin(move_seed(self._seed, step))
