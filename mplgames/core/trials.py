"""Finding the legal moves by trying each action on a copy of the board."""

from reprlib import repr as brief
from typing import Any

from .global_random import move_seed, seeded
from .guards import tables_of
from .moves import history_of
from .validation import RulesError, UnknownMoveError, UnplayableError


def legal_by_trial(board: Any) -> list[Any]:
    """Return the `actions` that would change a board."""
    actions = board.actions
    if not hasattr(actions, "__len__"):
        raise TypeError(f"{board.name}.actions must be a list, or a @property that returns one")
    if board._on_trial:  # `status` or a move asks too, and trying again would never end
        return list(actions)
    tables = tables_of(board.__class__)
    tables.note()
    try:
        if board._observers and history_of(board) is not None:
            with seeded(move_seed(board.seed, -board.turn - 1)):  # not the dice of the real move
                return _try_each(board, actions)
        return _try_each(board, actions)
    finally:
        tables.check()


def _try_each(board: Any, actions: Any) -> list[Any]:
    legal: list[Any] = []
    trial = _copy_for_trial(board)
    if trial.over:
        return legal
    turn = board.turn
    is_untouched = True
    for action in actions:
        if not is_untouched:
            trial = _copy_for_trial(board)
        try:
            for each in trial.moves_for(action):
                trial._make(each)
            is_untouched = trial.turn == turn  # a move that returns False has changed nothing
        except (UnknownMoveError, UnplayableError):  # the fault of the rules or of the settings
            raise
        except ValueError:
            is_untouched = False
        if trial.turn != turn:
            legal.append(action)
        elif trial._has_drawn:  # whether it is legal would give away the luck to come
            raise RulesError(
                f"{brief(action)} drew on chance and was then refused. Bad luck is still a "
                "move: return False only before drawing"
            )
    return legal


def _copy_for_trial(board: Any) -> Any:
    trial = board.copy()
    trial.__dict__["_on_trial"] = True  # quicker than an assignment, which a user's board checks
    return trial
