"""Finding the legal moves by trying each action on a copy of the board."""

from reprlib import repr as brief
from typing import Any

from .global_random import move_seed, seeded
from .guards import tables_of
from .moves import history_of
from .validation import RulesError, UnknownMoveError, UnplayableError


def legal_by_trial(board: Any) -> list[Any]:
    """Return the `actions` that would change a board, by playing each one on a copy."""
    actions = board.actions
    if not hasattr(actions, "__len__"):
        raise TypeError(f"{board.name}.actions must be a list, or a @property that returns one")
    if board._on_trial:  # `status` or a move reads `legal_moves`: do not recurse for ever
        return list(actions)
    tables = tables_of(board.__class__)
    tables.snapshot()
    try:
        if board._observers and history_of(board) is not None:
            # The trials must not get the random numbers that the real move will get.
            with seeded(move_seed(board.seed, -board.turn - 1)):
                return _try_each_action(board, actions)
        return _try_each_action(board, actions)
    finally:
        tables.check()


def _try_each_action(board: Any, actions: Any) -> list[Any]:
    """Return the actions that change a copy of `board`. An unchanged copy is used again."""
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
            for move in trial.moves_for(action):
                trial._make(move)
            is_untouched = trial.turn == turn  # a move that returns False has changed nothing
        except (UnknownMoveError, UnplayableError):  # the fault of the rules or of the settings
            raise
        except ValueError:
            is_untouched = False
        if trial.turn != turn:
            legal.append(action)
        elif trial._has_used_random:  # the list of legal moves would reveal future random numbers
            raise RulesError(
                f"{brief(action)} used a random number and was then refused. Bad luck is still a "
                "move: return False only before drawing"
            )
    return legal


def _copy_for_trial(board: Any) -> Any:
    """Return a copy of a board that is marked as a trial, so that trials do not nest."""
    trial = board.copy()
    trial.__dict__["_on_trial"] = True  # bypasses the slow `__setattr__` of a user's board
    return trial
