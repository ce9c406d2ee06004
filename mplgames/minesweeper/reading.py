"""Reading a game of Minesweeper from a save or from another program's replay."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core.history import Clock, History, Step
from ..core.storage.files import FilePath, naming
from ..core.storage.saves import read_save
from ..toolkit.draw.geometry import MAX_SIDE
from .board import Board
from .formats.replays import READERS, parse_replay
from .mine_placement import to_hex


def read_game(path: FilePath) -> History[Any]:
    """Read a save of any game, or another program's replay, as the file's suffix says."""
    if Path(path).suffix.lower() not in READERS:
        return read_save(path, MAX_SIDE)
    with naming(path):
        return _history_of(parse_replay(path))


def _history_of(game: dict[str, Any]) -> History[Board]:
    mines = np.array(game["mines"], bool)
    reveals = [action for action in game["actions"] if not action[1]]
    if not reveals:
        raise ValueError("the replay opens no cell")
    start_time, _, *first_cell = reveals[0]
    if mines[tuple(first_cell)]:
        board = Board.from_mines(mines)
    else:  # the first reveal lays the mines, so that a review does not count it as a guess
        rows, cols = mines.shape
        board = Board(rows=rows, cols=cols, mines=int(mines.sum()), first_click="safe")
    history = History(board)
    for time, is_flag, row, col in game["actions"]:
        if is_flag:
            name = "flag"
        elif board.clicked[row, col]:
            name = "chord"
        else:
            name = "reveal"
        outcomes = (to_hex(mines),) if name == "reveal" and board.status == "ready" else ()
        if board.play((name, row, col), outcomes):
            seconds = round(max(time - start_time, 0.0), 3)
            history.append(Step((name, row, col), outcomes, seconds))
    if game["won"] and board.status != "won":
        raise ValueError("the replay is damaged: it claims a win, but its clicks do not win")
    history.clock, history.clicks = Clock(game["seconds"]), game["clicks"]
    history.ended, history.aid = board.over, "another program's replay"
    return history
