"""Reading a game of Minesweeper from a save or from another program's replay."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..core.history import History, Step, Stopwatch
from ..core.storage.files import FilePath, prefix_errors_with_path, read_bytes
from ..core.storage.saves import read_save
from ..toolkit.draw.geometry import MAX_SIDE
from .board import Board
from .mine_placement import to_hex

#: For each file suffix, the name of the ms_toollib class that reads it.
READERS = {".avf": "AvfVideo", ".evf": "EvfVideo", ".rmv": "RmvVideo", ".mvf": "MvfVideo"}
#: The limits on a replay's size and on the time that parsing it may take.
MAX_MEGABYTES = 10
MAX_SECONDS = 30


def read_game(path: FilePath) -> History[Any]:
    """Return the history in a save of any game or, by its suffix, in another program's replay."""
    if Path(path).suffix.lower() not in READERS:
        return read_save(path, MAX_SIDE)
    with prefix_errors_with_path(path):
        return _history_from_replay(_parse_replay(path))


def _parse_replay(path: FilePath) -> dict[str, Any]:
    """Parse another program's replay, and return the dict that `replay_script` prints as JSON.

    The script runs in a subprocess, because a damaged file can crash ms_toollib.
    """
    data = read_bytes(path, MAX_MEGABYTES)
    suffix = Path(path).suffix.lower()
    if not importlib.util.find_spec("ms_toollib"):
        raise ValueError('replays of other programs need an extra: pip install "mplgames[replays]"')
    script = Path(__file__).parent / "formats" / "replay_script.py"
    command = [sys.executable, "-P", str(script), READERS[suffix]]
    try:
        with TemporaryDirectory() as folder:  # a crash leaves a crash.log in the working folder
            result = subprocess.run(
                command, input=data, capture_output=True, timeout=MAX_SECONDS, cwd=folder
            )
    except subprocess.TimeoutExpired:
        raise ValueError(f"the replay takes too long to read: over {MAX_SECONDS} s") from None
    if result.returncode:
        kind = suffix[1:].upper()
        raise ValueError(f"this is no {kind} replay of a known version, or it is cut short")
    return dict(json.loads(result.stdout.splitlines()[-1]))


def _history_from_replay(game: dict[str, Any]) -> History[Board]:
    """Play the actions of a parsed replay on a new board, and return the resulting history."""
    mines = np.array(game["mines"], bool)
    reveals = [(time, (row, col)) for time, is_flag, row, col in game["actions"] if not is_flag]
    if not reveals:
        raise ValueError("the replay opens no cell")
    start_time, first_cell = reveals[0]
    if mines[first_cell]:
        board = Board.from_mines(mines)
    else:  # the first reveal lays the mines, so that a review does not count it as a guess
        rows, cols = mines.shape
        board = Board(rows=rows, cols=cols, mines=int(mines.sum()), first_click="safe")
    history = History(board, help_used="another program's replay")
    for time, is_flag, row, col in game["actions"]:
        if is_flag:
            name = "flag"
        elif board.clicked[row, col]:
            name = "chord"
        else:
            name = "reveal"
        lays_mines = name == "reveal" and board.status == "ready"
        outcomes = (to_hex(mines),) if lays_mines else ()
        if board.play((name, row, col), outcomes):
            seconds = round(max(time - start_time, 0.0), 3)
            history.append(Step((name, row, col), outcomes, seconds))
    if game["won"] and board.status != "won":
        raise ValueError("the replay is damaged: it claims a win, but its clicks do not win")
    history.clock = Stopwatch(game["seconds"])
    history.clicks = game["clicks"]
    history.ended = board.over
    return history
