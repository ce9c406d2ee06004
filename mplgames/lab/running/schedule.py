"""The list of games that an evaluation plays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from reprlib import repr as brief
from typing import Any, Self

from ...core import agents
from ...core.rng import nth_raw
from ...core.rules import Rules, is_built_in
from ...core.validation import whole_number
from .contestant import check_agent
from .seeding import PlayerGenerators

DEFAULT_GAMES = 100
DEFAULT_GAMES_PER_PAIR = 10
DEFAULT_OPENINGS = 2


@dataclass(frozen=True)
class Schedule:
    """Games numbered from 0, each of which can be set up in any process.

    `template` is a board with the settings to play. If the caller gave a list of boards,
    `given_boards` has the board for each game. `openings` is the number of random first moves.
    """

    games: int
    seed: int
    template: Rules
    given_boards: tuple[Rules, ...]
    max_moves: int
    openings: int

    @classmethod
    def from_arguments(
        cls, board: Any, games: Any, seed: Any, max_moves: Any, opponent: Any, openings: Any
    ) -> Self:
        """Return the schedule that the arguments of `evaluate` ask for, or raise ValueError."""
        seed = whole_number("seed", seed, 0)
        max_moves = whole_number("max_moves", max_moves, 1)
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
        openings = whole_number("openings", openings, 0)
        if openings and not can_open:
            raise ValueError("openings are for a game for two whose rules list their `actions`")
        if not is_list:
            if first.over:
                raise ValueError("the game on this board is already over")
            games = whole_number("games", DEFAULT_GAMES if games is None else games, 1)
            return cls(games, seed, first, (), max_moves, openings)
        if games not in (None, len(boards)):
            raise ValueError(f"games is {games!r}, but there are {len(boards)} boards: drop games")
        for number, other in enumerate(boards):
            if other.over:
                raise ValueError(f"the game on board {number} is already over")
            same_player_count = (other.to_move is None) == (first.to_move is None)
            if other.score_name != first.score_name or not same_player_count:
                raise ValueError(f"the boards are of two games: {first.name} and {other.name}")
        given_boards = tuple(each.copy() for each in boards)
        return cls(len(given_boards), seed, first, given_boards, max_moves, openings)

    @classmethod
    def for_tournament(
        cls, board: Any, games: Any, seed: Any, max_moves: Any, openings: Any
    ) -> Self:
        """Return the schedule for one pair, in which each player begins half the games.

        Raise ValueError if an argument is wrong.
        """
        if isinstance(board, Iterable) and not isinstance(board, Rules):
            board = [each for each in board for _side in range(2)]
        elif games is None:
            games = DEFAULT_GAMES_PER_PAIR
        first = board[0] if isinstance(board, list) and board else board
        if isinstance(first, Rules) and first.to_move is None:
            raise ValueError(f"{first.name} is a game for one: use `grade` or `compare` for it")
        schedule = cls.from_arguments(board, games, seed, max_moves, agents.random, openings)
        if schedule.games % 2:
            raise ValueError(f"games must be even, so that each player begins half, not {games}")
        return schedule

    @cached_property
    def label(self) -> str:
        """The games' settings in a few words."""
        labels = {board.label or board.name for board in self.given_boards or [self.template]}
        return labels.pop() if len(labels) == 1 else "mixed boards"

    @cached_property
    def has_user_rules(self) -> bool:
        """Whether a user wrote the rules, which may then draw from the global generators."""
        return not all(is_built_in(type(each)) for each in self.given_boards or [self.template])

    @property
    def is_for_points(self) -> bool:
        """Whether agents are judged by their score, as in 2048, and not by their wins."""
        return self.template.score is not None and self.template.to_move is None

    def game_seed(self, number: int) -> int:
        """Return the seed of a game's agents, and of its board unless the caller gave the board."""
        return nth_raw(self.seed, number) >> 11  # the top 53 bits, which a float holds exactly
