"""Reading an agent's answer: an action, an action's number, or a plan of several."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from .validation import whole_number


def is_number(answer: Any) -> bool:
    """Return whether an answer is one number. A model's may be an array or a tensor of one."""
    return hasattr(answer, "__index__") and np.ndim(answer) == 0


def action_for(answer: Any, actions: Sequence[Any]) -> Any:
    """Return the action that a number stands for, unless the actions are numbers themselves."""
    if not is_number(answer) or callable(actions) or not len(actions) or is_number(actions[0]):
        return answer
    number = np.asarray(answer).item()
    return actions[whole_number("an action's number", number, 0, len(actions) - 1)]


def is_plan(answer: Any, board: Any) -> bool:
    """Return whether an answer is a list of moves or actions, and not one like ``["drop", 3]``."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if not isinstance(answer, list | tuple | deque):
        return False
    if not answer:
        return not isinstance(answer, tuple)
    first = answer[0]
    if isinstance(first, str) and first in board.move_names:
        # Either a move and its arguments, or the bare names of several moves.
        are_names = all(isinstance(each, str) and each in board.move_names for each in answer)
        is_step = are_names and len(answer) > 1 and not isinstance(answer, tuple)
    elif isinstance(first, list | tuple) and first and isinstance(first[0], str):
        is_step = first[0] in board.move_names or _is_action(first, board.actions)
    elif is_number(first):  # but a pair of numbers may be a cell
        is_step = not isinstance(answer, tuple) and _are_numbered(board.actions)
    else:
        is_step = _is_action(first, board.actions)
    return is_step and not _is_action(answer, board.actions)


def _is_action(answer: Any, actions: Sequence[Any]) -> bool:
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if isinstance(answer, list | tuple):
        if any(isinstance(each, np.ndarray) and each.ndim for each in answer):
            return False
        return tuple(answer) in actions or list(answer) in actions
    return answer in actions


def _are_numbered(actions: Sequence[Any]) -> bool:
    """Return whether there are actions, and a list of numbers cannot be meant as one of them."""
    if not len(actions):
        return False
    first = actions[0]
    return not (isinstance(first, list | tuple) and first and is_number(first[0]))
