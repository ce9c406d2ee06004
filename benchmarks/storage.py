"""Time the storage of a game: a move with and without records and journal, a resume, a save."""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from mplgames.core.history import History
from mplgames.core.records import Recorder
from mplgames.core.session import Session
from mplgames.core.storage.journal import Journal, resume
from mplgames.core.storage.saves import read_save, write_save
from mplgames.game2048 import Board

SIZE = 8  # large enough for a simple strategy to last


def timed(function, *args):
    """Return the wall-clock milliseconds of a call, which include any wait for the disk."""
    start = perf_counter()
    function(*args)
    return (perf_counter() - start) * 1000


def choose_move(board):
    """Return the first legal move of down, left, right and up."""
    return ("move", min(board.legal_moves, key=("down", "left", "right", "up").index))


def play_side_by_side(moves):
    """Play one game without storage ("bare") and with records and a journal ("kept").

    Returns the kept session, the time of each bare move, and the time of each kept move.
    """
    board = Board(SIZE, seed=1)
    board._set(known=False)  # a board with a known seed would set no records
    bare = Session(History(board.copy()))
    kept = Session(History(board))
    Recorder(kept, print)
    Journal(kept, print)
    bare_times, kept_times = [], []
    while len(kept_times) < moves and not board.over:
        move = choose_move(board)
        bare_times.append(timed(bare.history.play, move))
        kept_times.append(timed(kept.history.play, move))
    kept.close()
    return kept, bare_times, kept_times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MPLGAMES_HOME"] = folder
        session, bare, kept = play_side_by_side(args.moves)
        save = Path(folder, "game.json")
        resumed = []
        resume_time = timed(lambda: resumed.append(resume(Board(SIZE))))
        recorder = Recorder(resumed[0], print)
        Journal(resumed[0], print)
        assert recorder.best_score  # a figure reads this before its first frame
        rows = {
            "move, bare (median of last 1,000)": median(bare[-1000:]),
            "move, kept (median of first 1,000)": median(kept[:1000]),
            "move, kept (median of last 1,000)": median(kept[-1000:]),
            "move, kept (99.9th percentile)": sorted(kept)[int(len(kept) * 0.999)],
            "first move, kept": kept[0],
            "resume": resume_time,
            "first undo after it": timed(resumed[0].undo),
            "write a save": timed(write_save, session.history, save),
            "read a save": timed(read_save, save),
        }
        resumed[0].close()
        print(f"2048 on {SIZE}x{SIZE}, {len(kept):,} moves, {save.stat().st_size:,} bytes saved")
    for name, milliseconds in rows.items():
        print(f"{name:36}{milliseconds:9.3f} ms")


if __name__ == "__main__":
    main()
