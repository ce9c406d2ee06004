"""Which games an evaluation plays."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from reprlib import repr as brief
from typing import Any, Self

from ..core.rng import nth
from ..core.rules import Rules
from ..core.validation import whole_number

DEFAULT_GAMES = 100


@dataclass(frozen=True)
class Schedule:
    """Numbered games, each of which can be set up in any process.

    Attributes
    ----------
    numbers : range
    seed : int
    template : Rules
        A board with the settings to play.
    exact : tuple of Rules
        A board for each number, if they were handed in.
    max_moves : int
        The most answers in one game.
    """

    numbers: range
    seed: int
    template: Rules
    exact: tuple[Rules, ...]
    max_moves: int

    @classmethod
    def checked(cls, board: Any, games: Any, seed: Any, max_moves: Any, opponent: Any) -> Self:
        """Return the schedule that the arguments of `evaluate` ask for, or raise ValueError."""
        seed, max_moves = whole_number("seed", seed, 0), whole_number("max_moves", max_moves, 1)
        is_list = isinstance(board, Iterable) and not isinstance(board, Rules)
        boards = list(board) if is_list else [board]
        if not boards or not all(isinstance(each, Rules) for each in boards):
            expected = "a Board, such as Board('expert'), or a list of them"
            raise ValueError(f"board must be {expected}, not {brief(board)}")
        first = boards[0]
        if first.to_move is None and opponent is not None:
            raise ValueError(f"{first.name} is a game for one, so it takes no opponent")
        if first.to_move is not None and opponent is None:
            raise ValueError(f"{first.name} is a game for two: give an opponent, which is an agent")
        if not is_list:
            count = whole_number("games", DEFAULT_GAMES if games is None else games, 1)
            if (template := first.for_seed(seed)).over:
                raise ValueError("the game on this board is already over")
            return cls(range(count), seed, template, (), max_moves)
        if games not in (None, len(boards)):
            raise ValueError(f"games is {games!r}, but there are {len(boards)} boards: drop games")
        for number, each in enumerate(boards):
            if each.over:
                raise ValueError(f"the game on board {number} is already over")
            if (each.score_name, each.to_move is None) != (first.score_name, opponent is None):
                raise ValueError(f"the boards are of two games: {first.name} and {each.name}")
        exact = tuple(each.copy() for each in boards)
        return cls(range(len(exact)), seed, exact[0], exact, max_moves)

    @property
    def label(self) -> str:
        """The games' settings in a few words."""
        labels = {board.label or board.name for board in self.exact or [self.template]}
        return labels.pop() if len(labels) == 1 else "mixed boards"

    def part(self, numbers: range) -> Self:
        """Return some of the games, without the boards of the rest."""
        start = numbers.start - self.numbers.start
        return replace(self, numbers=numbers, exact=self.exact[start : start + len(numbers)])

    def game_seed(self, number: int) -> int:
        """Return the seed of a game's agents, and of its board unless that was handed in."""
        return nth(self.seed, number) >> 11

    def board(self, number: int) -> Rules:
        """Return a new board, ready for a game to begin."""
        if self.exact:
            return self.exact[number - self.numbers.start].copy()
        return self.template.for_seed(self.game_seed(number))
