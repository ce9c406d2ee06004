"""A live game that runs on a student's own functions, with no class to write."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ... import game2048, minesweeper
from ...core.agents import name_of
from ...core.returned import answer_for_move
from ..running.timeout import TimeLimit
from .report import SECONDS, checked_function, explaining_failures

if TYPE_CHECKING:
    from ...toolkit import Game

Function = Callable[..., Any]


def play_with(
    *,
    count_neighbours: Function | None = None,
    flood: Function | None = None,
    merge: Function | None = None,
    **options: Any,
) -> "Game[Any]":
    """Return a live Minesweeper or 2048 that uses your own functions.

    If a function raises, returns the wrong kind of answer or runs for over 2 seconds, the move
    changes nothing and the figure explains why.

    Parameters
    ----------
    count_neighbours : callable, optional
        For Minesweeper: ``count_neighbours(mines)``, as for `check_neighbour_counts`.
    flood : callable, optional
        For Minesweeper: ``flood(counts, row, col)``, as for `check_flood_fill`.
    merge : callable, optional
        For 2048: ``merge(line)``, as for `check_merge`.
    **options
        Those of `Minesweeper` or `Game2048`, such as ``level``, ``size``, ``seed`` and ``theme``.
    """
    if merge is not None and (count_neighbours is not None or flood is not None):
        raise ValueError(
            "merge is for 2048, and the others for Minesweeper: play one game at a time"
        )
    if "board" in options:
        raise ValueError("play_with makes the board itself: give its settings, such as a seed")
    methods = {}
    if count_neighbours is not None:
        methods["count_neighbours"] = _as_board_method(
            count_neighbours, lambda board, mines: [mines.copy()]
        )
    if flood is not None:
        methods["flood"] = _as_board_method(
            flood, lambda board, row, col: [board.counts.astype(int), row, col]
        )
    if merge is not None:
        methods["merge"] = _as_board_method(merge, lambda board, line: [line])
    if not methods:
        raise ValueError("give play_with a function: count_neighbours, flood or merge")

    base_game: Any = minesweeper.Minesweeper if merge is None else game2048.Game2048
    # A save finds its rules by name, so the name includes the functions' names.
    functions = {"count_neighbours": count_neighbours, "flood": flood, "merge": merge}
    assignments = [f"{role}={name_of(functions[role])}" for role in methods]
    members = {
        "name": f"{base_game.rules.name} with {' and '.join(assignments)}",
        "__module__": "__main__",  # the rules are the student's, and do not count as built in
    }
    rules = type("Board", (base_game.rules,), members | methods)

    # The functions change from one run of a cell to the next, so records would mean nothing.
    game_class = type(base_game.__name__, (base_game,), {"rules": rules, "keeps_records": False})
    game: Game[Any] = game_class(**options)
    return game


def _as_board_method(function: Function, arguments_for: Callable[..., list[Any]]) -> Function:
    """Wrap a student's function as a method of a board, with the time limit of the checks.

    `arguments_for` converts the method's arguments, board first, to the function's arguments.
    """
    checked_function(function)

    def method(*board_and_arguments: Any) -> Any:
        """Call the student's function, and raise `WrongAnswerError` if it fails or is too slow."""
        arguments = arguments_for(*board_and_arguments)
        with explaining_failures(), TimeLimit(SECONDS) as limit:
            return limit.call(answer_for_move, function, *arguments)

    name = name_of(function)
    method.__name__ = "Your function" if name == "<lambda>" else name  # for explanations
    return method
