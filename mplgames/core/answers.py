"""Reading an agent's answer: an action, an action's number, or a plan of several."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from .validation import whole_number


def is_number(answer: Any) -> bool:
    """Return whether an answer is one integer, which may be an array or a tensor with no axes."""
    return hasattr(answer, "__index__") and np.ndim(answer) == 0


def action_for(answer: Any, actions: Sequence[Any]) -> Any:
    """Return ``actions[answer]`` if the answer is an index, and otherwise the answer itself.

    If the actions are numbers themselves, a number is an action and not an index.
    """
    if not is_number(answer) or callable(actions) or not len(actions) or is_number(actions[0]):
        return answer
    number = np.asarray(answer).item()
    return actions[whole_number("an action's number", number, 0, len(actions) - 1)]


def is_plan(answer: Any, board: Any) -> bool:
    """Return whether an answer is a list of moves or actions, not one move like ``["drop", 3]``."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if not isinstance(answer, list | tuple | deque):
        return False
    if not answer:
        return not isinstance(answer, tuple)
    first = answer[0]
    if isinstance(first, str) and first in board.move_names:
        # Either a move and its arguments, or the bare names of several moves.
        are_names = all(isinstance(item, str) and item in board.move_names for item in answer)
        starts_with_step = are_names and len(answer) > 1 and not isinstance(answer, tuple)
    elif isinstance(first, list | tuple) and first and isinstance(first[0], str):
        starts_with_step = first[0] in board.move_names or _is_action(first, board.actions)
    elif is_number(first):  # but a pair of numbers may be a cell
        starts_with_step = not isinstance(answer, tuple) and _numbers_are_indices(board.actions)
    else:
        starts_with_step = _is_action(first, board.actions)
    return starts_with_step and not _is_action(answer, board.actions)


def _is_action(answer: Any, actions: Sequence[Any]) -> bool:
    """Return whether an answer is one of `actions`. A list, a tuple and an array count alike."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if isinstance(answer, list | tuple):
        if any(isinstance(item, np.ndarray) and item.ndim for item in answer):
            return False
        return tuple(answer) in actions or list(answer) in actions
    return answer in actions


def _numbers_are_indices(actions: Sequence[Any]) -> bool:
    """Return whether a list of numbers must be a list of indices into `actions`.

    That is false if there are no actions, or if an action is itself a sequence of numbers.
    """
    if not len(actions):
        return False
    first = actions[0]
    return not (isinstance(first, list | tuple) and first and is_number(first[0]))
