"""Turning what an agent answered into moves."""

from collections.abc import Set
from typing import Any

import numpy as np

from ..core.grid import Cell, Mask
from ..core.rules import Move
from ..core.validation import IllegalMoveError, cell_on


def moves_for(answer: Any, flags: Mask, questions: Mask) -> list[Move]:
    """Return the moves that carry out an answer on a board with these marks: flags first."""
    flagged, opened = _cells_in(answer, (len(flags), flags.shape[1]))
    moves: list[Move] = []
    for cell in flagged:
        if not flags[cell] and cell not in opened:
            moves += [("flag", *cell)] * (2 if questions[cell] else 1)
    for cell in opened:
        if flags[cell]:
            moves.append(("flag", *cell))
        moves.append(("reveal", *cell))
    return moves


def _cells_in(answer: Any, shape: Cell) -> tuple[dict[Cell, None], dict[Cell, None]]:
    """Return the cells that an agent's answer flags and those that it opens, each in order."""
    flagged: dict[Cell, None] = {}
    opened: dict[Cell, None] = {}
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    elif isinstance(answer, Set):
        answer = sorted(answer, key=repr)  # a set's own order may differ from run to run
    is_many = isinstance(answer, list | tuple) and all(np.ndim(item) for item in answer[:1])
    for item in answer if is_many else [answer]:
        match item.tolist() if isinstance(item, np.ndarray) else item:
            case [row, col]:
                opened[cell_on(shape, row, col)] = None
            case ["flag", row, col]:
                flagged[cell_on(shape, row, col)] = None
            case _:
                expected = 'a (row, col), a ("flag", row, col) or several of them'
                raise IllegalMoveError(f"expected {expected}, not {answer!r:.60}")
    return flagged, opened
