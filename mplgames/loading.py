"""Opening a saved game with the `Game` class that displays its rules."""

import os
from typing import Any

from .core.history import History
from .core.session import Session
from .minesweeper.reading import read_game
from .toolkit.game import Game
from .toolkit.registry import view_for


def load(path: str | os.PathLike[str], **options: Any) -> Game[Any]:
    """Open a file that `Game.save` wrote, ready to play on, undo or replay.

    Parameters
    ----------
    path : path
        A save, or an AVF, EVF, RMV or MVF replay, which needs the ``replays`` extra.
    **options
        Options of the figure, such as ``ax`` and ``theme``.

    Raises
    ------
    ValueError
        If the file is not a valid save, or is of a game whose classes are not defined.
    """
    return show(read_game(path), **options)


def show(history: History[Any], **options: Any) -> Game[Any]:
    """Open an existing `history` in the `Game` class that displays its board, and return that."""
    game: Game[Any] = view_for(history.board)(board=Session(history), **options)
    return game
