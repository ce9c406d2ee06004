"""Opening a saved game in the figure that suits its rules."""

import os
from typing import Any

from .core.history import History
from .core.session import Session
from .core.storage.saves import read_save
from .game2048 import view as _game2048  # noqa: F401  (importing a game registers it)
from .minesweeper import view as _minesweeper  # noqa: F401
from .toolkit.game import VIEWS, Game


def load(path: str | os.PathLike[str], **options: Any) -> Game[Any]:
    """Open a file that `Game.save` wrote, ready to play on, undo or replay.

    Parameters
    ----------
    path : path
    **options
        Options of the figure, such as ``ax`` and ``theme``.

    Raises
    ------
    ValueError
        If the file is not a sound save, or is of a game whose classes are not defined.
    """
    return show(read_save(path), **options)


def show(history: History[Any], **options: Any) -> Game[Any]:
    """Return a figure for a game and its history."""
    for rules in type(history.board).__mro__:
        if rules in VIEWS:
            return VIEWS[rules](board=Session(history), **options)
    raise ValueError(f"no Game class shows {history.board.name} boards: define or import one first")
