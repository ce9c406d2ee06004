"""Reading a game of Minesweeper from a save or from another program's replay."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..core.history import Clock, History, Step
from ..core.storage.files import FilePath, naming, read_bytes
from ..core.storage.saves import read_save
from ..toolkit.draw.geometry import MAX_SIDE
from .board import Board
from .mine_placement import to_hex

#: The class of ms_toollib that reads each suffix.
READERS = {".avf": "AvfVideo", ".evf": "EvfVideo", ".rmv": "RmvVideo", ".mvf": "MvfVideo"}
MAX_MEGABYTES = 10
MAX_SECONDS = 30


def read_game(path: FilePath) -> History[Any]:
    """Read a save of any game, or another program's replay, as the file's suffix says."""
    if Path(path).suffix.lower() not in READERS:
        return read_save(path, MAX_SIDE)
    with naming(path):
        return _history_of(_parse_replay(path))


def _parse_replay(path: FilePath) -> dict[str, Any]:
    """Return what `replay_script` prints. It has its own process, as a bad file crashes it."""
    data, suffix = read_bytes(path, MAX_MEGABYTES), Path(path).suffix.lower()
    if not importlib.util.find_spec("ms_toollib"):
        raise ValueError('replays of other programs need an extra: pip install "mplgames[replays]"')
    script = Path(__file__).parent / "formats" / "replay_script.py"
    command = [sys.executable, "-P", str(script), READERS[suffix]]
    try:
        with TemporaryDirectory() as folder:  # for the crash.log that an abort leaves
            result = subprocess.run(
                command, input=data, capture_output=True, timeout=MAX_SECONDS, cwd=folder
            )
    except subprocess.TimeoutExpired:
        raise ValueError(f"the replay takes too long to read: over {MAX_SECONDS} s") from None
    if result.returncode:
        kind = suffix[1:].upper()
        raise ValueError(f"this is no {kind} replay of a known version, or it is cut short")
    return dict(json.loads(result.stdout.splitlines()[-1]))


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
    history = History(board, help_used="another program's replay")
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
    history.ended = board.over
    return history
